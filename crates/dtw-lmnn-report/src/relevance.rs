//! The relevance profiles.

use dtw_lmnn::{ChannelRelevance, Explanation};
use maud::{Markup, html};

use crate::figure::{Figure, header, row, table};
use crate::plot::{GREY, GRID, INK, Scale, colour, dashed, label, legend, line, shortened, stack, swatch};
use crate::text::{self, is_shrunk, joints, listed, percent, views};

/// The most bars in a profile. Its CSV has all channels.
const BARS: usize = 70;

/// The bars in the figure that leads the page.
const LEADING: usize = 10;

fn ranked(found: &Explanation, by: impl Fn(&ChannelRelevance) -> f64) -> Vec<&ChannelRelevance> {
    let mut channels: Vec<_> = found.channels.iter().collect();
    channels.sort_by(|a, b| by(b).total_cmp(&by(a)));
    channels
}

struct Profile {
    id: &'static str,
    title: &'static str,
    caption: String,
    mean_and_deviation: fn(&ChannelRelevance) -> [f64; 2],
    /// Whether it is the regularised profile, which the level of equal weights and the p-values belong to.
    main: bool,
    by_view: bool,
    bars: usize,
}

impl Profile {
    fn main(found: &Explanation) -> Self {
        let star =
            if found.permutations > 0 { " A star marks a channel that stands out from shuffled labels." } else { "" };
        Self {
            id: "relevance",
            title: "Every channel",
            caption: format!("Mean and standard deviation over the splits. Each split's largest weight is 1.{star}"),
            mean_and_deviation: |channel| [channel.relevance, channel.std],
            main: true,
            by_view: found.views.len() > 1,
            bars: BARS,
        }
    }
}

pub(crate) fn leading(found: &Explanation) -> Figure {
    Profile {
        id: "leading",
        title: "The channels with most weight",
        by_view: false,
        bars: LEADING,
        ..Profile::main(found)
    }
    .figure(found)
}

/// The profiles that say more than the leading one.
pub(crate) fn profiles(found: &Explanation) -> Vec<Figure> {
    let other = |id, title, caption, mean_and_deviation| Profile {
        id,
        title,
        caption,
        mean_and_deviation,
        main: false,
        by_view: false,
        bars: BARS,
    };
    let all = Some(Profile::main(found)).filter(|all| all.by_view || found.channels.len() > LEADING);
    let is_changed = found.channels.iter().any(|one| (one.relevance - one.relevance_unregularized).abs() > 0.01);
    let plain = is_changed.then(|| {
        let (before, after) = (found.total_variance_unregularized, found.total_variance);
        let caption = format!(
            "The weights as the solver left them. Their total variance is {before:.3}, and {after:.3} once regularised."
        );
        other("relevance-unregularized", "Without regularising", caption, |one| {
            [one.relevance_unregularized, one.std_unregularized]
        })
    });
    let scale_free = found.unequal_scales.then(|| {
        let caption = "Each weight times its feature's mean square, so that units do not matter.".into();
        other("relevance-scale-free", "Scale-free", caption, |one| [one.relevance_scale_free, one.std_scale_free])
    });
    [all, plain, scale_free].into_iter().flatten().map(|profile| profile.figure(found)).collect()
}

impl Profile {
    fn figure(self, found: &Explanation) -> Figure {
        let order = ranked(found, |channel| (self.mean_and_deviation)(channel)[0]);
        let views: Vec<&str> = found.views.iter().filter(|_| self.by_view).map(|view| view.name.as_str()).collect();
        let (drawing, height) = self.draw(found, &order[..order.len().min(self.bars)], &views);
        let tested = self.main && found.permutations > 0;
        let columns = [&["channel", "mean", "std"][..], &views, &["p_value"][..usize::from(tested)]].concat();
        let numbers = order.iter().map(|channel| {
            let more = channel.by_view[..views.len()].iter().copied().chain(channel.p_value.filter(|_| tested));
            row(&[&channel.name], (self.mean_and_deviation)(channel).into_iter().chain(more))
        });
        let numbers = [header(&columns)].into_iter().chain(numbers).collect();
        let cut = if order.len() > self.bars { format!(": {} of {}", self.bars, order.len()) } else { String::new() };
        Figure {
            id: self.id.into(),
            title: format!("{}{cut}", self.title),
            caption: self.caption,
            height,
            drawing,
            numbers,
        }
    }

    fn draw(&self, found: &Explanation, channels: &[&ChannelRelevance], views: &[&str]) -> (Markup, f64) {
        let trusted = found.evaluation.methods[0].beats_chance;
        let fill = |view| if trusted { colour(view) } else { GREY };
        let reach = channels.iter().map(|channel| (self.mean_and_deviation)(channel).iter().sum()).fold(1.0, f64::max);
        let (x, step) =
            (Scale { values: [0.0, reach], places: [145.0, 505.0] }, if channels.len() > 16 { 12.0 } else { 20.0 });
        let (top, bottom) = (18.0, 18.0 + step * channels.len() as f64);
        let middle = |at: usize| top + step * (at as f64 + 0.5);
        let (key, key_height) = legend(views, bottom + 36.0, |place, view| swatch(place, fill(view)));
        let drawing = html! {
            @for tick in (0..=4).map(|tick| f64::from(tick) / 4.0) {
                (line([x.at(tick), top], [x.at(tick), bottom], GRID))
                (label([x.at(tick), bottom + 9.0], "middle", &tick.to_string()))
            }
            (label([x.at(reach / 2.0), bottom + 24.0], "middle", "weight (relevance)"))
            @for (at, channel) in channels.iter().enumerate() {
                @let [mean, _] = (self.mean_and_deviation)(channel);
                @let parts = if self.by_view { channel.by_view.clone() } else { vec![mean] };
                (stack(x, &parts, middle(at), 0.8 * step, fill))
            }
            @if self.main {
                @let level = x.at(found.even_relevance);
                (dashed([level, top - 3.0], [level, bottom])) (label([level.min(480.0), 7.0], "middle", "equal weights"))
            }
            @for (at, channel) in channels.iter().enumerate() {
                @let [mean, deviation] = (self.mean_and_deviation)(channel);
                @let star = if self.main && channel.significant { "★ " } else { "" };
                (line([x.at((mean - deviation).max(0.0)), middle(at)], [x.at(mean + deviation), middle(at)], INK))
                g {
                    title { (channel.name) }
                    (label([139.0, middle(at)], "end", &format!("{star}{}", shortened(&channel.caption.title, 24))))
                }
            }
            (key)
        };
        (drawing, bottom + 36.0 + key_height)
    }
}

/// The accuracy that bears the weights out, or does not.
pub(crate) fn evidence(found: &Explanation) -> Markup {
    let row = |name: &str, accuracies: &[f64]| {
        [name.into()].into_iter().chain(accuracies.iter().copied().map(percent)).collect()
    };
    let joints = found.evidence.iter().map(|test| row(&test.joint, &[test.accuracy_alone, test.accuracy_without]));
    let [learned, equal] = [found.evaluation.methods[0].accuracy, found.accuracy_unlearned].map(percent);
    let caption = format!(
        "With everything, it is {learned}, or {equal} with equal weights. These were picked on all the data, which flatters \
         them a little.{}",
        crate::sentences::in_part(found)
    );
    html! { @if !found.evidence.is_empty() { (table(&caption, &["Held-out accuracy", "Alone", "Without it"], joints)) } }
}

/// Relevance by joint and by view, and near-copies.
pub(crate) fn totals(found: &Explanation) -> Markup {
    let (trusted, (measure, joints)) = (found.evaluation.methods[0].beats_chance, joints(found));
    html! {
        @if is_shrunk(found) { p { "The gain is how far a weight rises above the level of equal weights." } }
        @if trusted && !joints.is_empty() { p { strong { "Joints by " (measure) ": " } (text::leading(&joints)) "." } }
        @if trusted && found.views.len() > 1 {
            p {
                strong { "Views by " (measure) ": " } (views(found))
                ". A view is one way to compare a channel. Values compare its level, z-scores its shape, the derivative its "
                "speed, and the direction where it heads. Shared and guided views align all channels along one path. "
                "Quantiles, roughness and correlations ignore the order of frames."
            }
        }
        @if !found.near_copies.is_empty() {
            p {
                strong { "Near-copies, which share their weight: " }
                (listed(found.near_copies.iter().map(|set| format!("({})", listed(set, 10))), 30)) "."
            }
        }
    }
}

/// The selected channels, and what each of their joints is worth.
pub(crate) fn selection(found: &Explanation) -> Markup {
    let tests = found.joint_tests.iter().map(|test| {
        let mirror = [test.mirror.clone(), test.accuracy_mirrored.map(percent)].map(Option::unwrap_or_default);
        [[test.joint.clone(), percent(test.accuracy_dropped)], mirror].concat()
    });
    let accuracy = percent(found.selected_accuracy);
    html! {
        @if !found.selected.is_empty() {
            p {
                "On the training data, " (found.selected.len()) " of the " (found.channels.len()) " channels did as well as "
                "all: " (listed(&found.selected, 12)) ". When each split selects its own, " (accuracy) " of its test samples are recognised."
            }
        }
        @if !found.joint_tests.is_empty() {
            @let caption = format!("Accuracy with one selected joint changed; {accuracy} with none.");
            (table(&caption, &["Joint", "Dropped", "Its mirror", "Swapped for that"], tests))
        }
    }
}
