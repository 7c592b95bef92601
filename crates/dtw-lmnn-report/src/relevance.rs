//! The relevance profiles.

use dtw_lmnn::{ChannelRelevance, Explanation};
use maud::{Markup, html};

use crate::figure::{Figure, header, row, table};
use crate::plot::{GREY, GRID, INK, PALE, Scale, bar, colour, dashed, label, legend, line, shortened, stack, swatch};
use crate::text::{joints, leading, percent, some, views};

/// The most bars in a profile. Its CSV has all channels.
const BARS: usize = 70;

pub(crate) fn ranked(found: &Explanation, by: impl Fn(&ChannelRelevance) -> f64) -> Vec<&ChannelRelevance> {
    let mut channels: Vec<_> = found.channels.iter().collect();
    channels.sort_by(|a, b| by(b).total_cmp(&by(a)));
    channels
}

/// Whether a channel, less one deviation, is a quarter of the way from the level that no learning gives to the top.
pub(crate) fn rises(channel: &ChannelRelevance, found: &Explanation) -> bool {
    found.evaluation.methods[0].beats_chance
        && channel.relevance - channel.std > found.even_relevance + (1.0 - found.even_relevance) / 4.0 + 1e-9
}

struct Profile {
    id: &'static str,
    title: &'static str,
    caption: String,
    mean_and_deviation: fn(&ChannelRelevance) -> [f64; 2],
    /// Whether it is the regularised profile, which the views, the level of no learning and the p-values belong to.
    main: bool,
}

pub(crate) fn profiles(found: &Explanation) -> Vec<Figure> {
    let star = if found.permutations > 0 { " A star marks those that stand out from shuffled labels." } else { "" };
    let regularized = Profile {
        id: "relevance",
        title: "Regularised",
        caption: format!(
            "Mean and deviation over folds; total variance {:.3}. Bars are pale up to the level that no learning gives, \
             and names are bold where they clearly pass it.{star}",
            found.total_variance
        ),
        mean_and_deviation: |channel| [channel.relevance, channel.std],
        main: true,
    };
    let plain = Profile {
        id: "relevance-unregularized",
        title: "Without regularising",
        caption: format!(
            "The weights as the solver left them; total variance {:.3}.",
            found.total_variance_unregularized
        ),
        mean_and_deviation: |channel| [channel.relevance_unregularized, channel.std_unregularized],
        main: false,
    };
    let scale_free = found.unequal_scales.then(|| Profile {
        id: "relevance-scale-free",
        title: "Scale-free",
        caption: "Each regularised weight times its feature's mean square, so that units do not matter.".into(),
        mean_and_deviation: |channel| [channel.relevance_scale_free, channel.std_scale_free],
        main: false,
    });
    [regularized, plain].into_iter().chain(scale_free).map(|profile| profile.figure(found)).collect()
}

impl Profile {
    fn figure(self, found: &Explanation) -> Figure {
        let order = ranked(found, |channel| (self.mean_and_deviation)(channel)[0]);
        let by_view = self.main && found.views.len() > 1;
        let views: Vec<&str> = found.views.iter().filter(|_| by_view).map(|view| view.name.as_str()).collect();
        let (drawing, height) = self.draw(found, &order[..order.len().min(BARS)], &views);
        let tested = self.main && found.permutations > 0;
        let columns = [&["channel", "mean", "std"][..], &views, &["p_value"][..usize::from(tested)]].concat();
        let numbers = order.iter().map(|channel| {
            let more = channel.by_view[..views.len()].iter().copied().chain(channel.p_value.filter(|_| tested));
            row(&[&channel.name], (self.mean_and_deviation)(channel).into_iter().chain(more))
        });
        let numbers = [header(&columns)].into_iter().chain(numbers).collect();
        let cut = if order.len() > BARS { format!(": the first {BARS} of {}", order.len()) } else { String::new() };
        Figure { id: self.id, title: format!("{}{cut}", self.title), caption: self.caption, height, drawing, numbers }
    }

    fn draw(&self, found: &Explanation, channels: &[&ChannelRelevance], views: &[&str]) -> (Markup, f64) {
        let trusted = found.evaluation.methods[0].beats_chance;
        let fill = |view| if trusted { colour(view) } else { GREY };
        let reach = channels.iter().map(|channel| (self.mean_and_deviation)(channel).iter().sum()).fold(1.0, f64::max);
        let (x, step) =
            (Scale { values: [0.0, reach], places: [125.0, 505.0] }, if channels.len() > 16 { 12.0 } else { 24.0 });
        let (top, bottom) = (18.0, 18.0 + step * channels.len() as f64);
        let middle = |at: usize| top + step * (at as f64 + 0.5);
        let (key, key_height) = legend(views, bottom + 36.0, |place, view| swatch(place, fill(view)));
        let drawing = html! {
            @for tick in (0..=4).map(|tick| f64::from(tick) / 4.0) {
                (line([x.at(tick), top], [x.at(tick), bottom], GRID))
                (label([x.at(tick), bottom + 9.0], "middle", &tick.to_string()))
            }
            (label([x.at(reach / 2.0), bottom + 24.0], "middle", "relevance"))
            @for (at, channel) in channels.iter().enumerate() {
                @let [mean, _] = (self.mean_and_deviation)(channel);
                @let (floor, parts) = if self.main { (found.even_relevance, channel.gain_by_view.clone()) } else { (0.0, vec![mean]) };
                (bar([x.at(0.0), x.at(floor.min(mean))], middle(at), 0.8 * step, PALE))
                (stack(x, floor, &parts, middle(at), 0.8 * step, fill))
            }
            @if self.main {
                @let level = x.at(found.even_relevance);
                (dashed([level, top - 3.0], [level, bottom])) (label([level.min(485.0), 7.0], "middle", "no learning"))
            }
            @for (at, channel) in channels.iter().enumerate() {
                @let [mean, deviation] = (self.mean_and_deviation)(channel);
                @let star = if self.main && channel.significant { "★ " } else { "" };
                (line([x.at((mean - deviation).max(0.0)), middle(at)], [x.at(mean + deviation), middle(at)], INK))
                g font-weight=[(self.main && rises(channel, found)).then_some("bold")] {
                    title { (channel.name) }
                    (label([119.0, middle(at)], "end", &format!("{star}{}", shortened(&channel.name, 18))))
                }
            }
            (key)
        };
        (drawing, bottom + 36.0 + key_height)
    }
}

/// Relevance by view and by joint, near-copies, and what each selected joint is worth.
pub(crate) fn tables(found: &Explanation) -> Markup {
    let (measure, joints) = joints(found);
    let tests = found.joint_tests.iter().map(|test| {
        let mirror = [test.mirror.clone(), test.accuracy_mirrored.map(percent)].map(Option::unwrap_or_default);
        [[test.joint.clone(), percent(test.accuracy_dropped)], mirror].concat()
    });
    html! {
        @if found.evaluation.methods[0].beats_chance && !joints.is_empty() {
            p { strong { "Joints by " (measure) ": " } (leading(&joints)) "." }
        }
        @if found.evaluation.methods[0].beats_chance && found.views.len() > 1 {
            p {
                strong { "Views by " (measure) ": " } (views(found))
                ". Values compare a channel's level, z-scores its shape, and the derivative its speed. A shared view "
                "aligns all channels along one path."
            }
        }
        @if !found.near_copies.is_empty() {
            p {
                strong { "Near-copies, which share their relevance: " }
                (some(found.near_copies.iter().map(|set| format!("({})", some(set, 10))), 30)) "."
            }
        }
        @if !found.joint_tests.is_empty() {
            @let caption = format!("Accuracy with one selected joint changed; {} with none.", percent(found.selected_accuracy));
            (table(&caption, &["Joint", "Dropped", "Its mirror", "Swapped for that"], tests))
        }
    }
}
