//! Findings in plain sentences, for the report and for front ends that must agree with it.

use dtw_lmnn::curves::{Contrast, DifferingPhase, Effect};
use dtw_lmnn::{Adjustment, ChannelRelevance, Evaluation, Explanation, Movement};

use crate::text::{amount, listed, percent, shuffled_p_value, signed};

/// The most differences that a summary states.
const STATED: usize = 4;
/// The most spans that a sentence gives one by one.
const NAMED_SPANS: usize = 3;
/// Weights are nearly equal while the largest is under this many times what equal weights would give.
const NEARLY_EQUAL: f64 = 1.5;

/// How well the first method does, and the others beside it.
pub fn accuracy(evaluation: &Evaluation) -> String {
    let (first, chance) = (&evaluation.methods[0], percent(evaluation.chance));
    let (name, accuracy, [low, high]) = (&first.name, percent(first.accuracy), first.interval.map(percent));
    let conclusion = match first.beats_chance {
        true => String::new(),
        false => format!(" The method is not clearly better than that (p\u{a0}=\u{a0}{:.3}).", first.p_value_chance),
    };
    let mut text = format!(
        "{name} recognises {accuracy} of the samples that it was not trained on (95% interval: {low} to {high}). \
         Chance is {chance}.{conclusion}"
    );
    for other in &evaluation.methods[1..] {
        let conclusion = match other.p_value_corrected <= 0.05 {
            true if other.accuracy > first.accuracy => "which is better",
            true => "which is worse",
            false => "a difference that may be luck",
        };
        let (name, accuracy, p) = (&other.name, percent(other.accuracy), with_p(other.p_value_corrected));
        text += &format!(" {name} recognises {accuracy}, {conclusion} (corrected {p}).");
    }
    text
}

/// What learning the weights gained over equal ones.
pub fn learning(found: &Explanation) -> String {
    let (equal, p) = (percent(found.accuracy_unlearned), with_p(found.p_value_unlearned));
    match found.p_value_unlearned <= 0.05 {
        _ if !gains(found) => format!("Learning the weights gains nothing here: equal weights give {equal}."),
        true => format!("Learning the weights helps: equal weights give {equal} ({p})."),
        false => format!("Equal weights give {equal}, so the gain from learning may be luck ({p})."),
    }
}

fn gains(found: &Explanation) -> bool {
    found.evaluation.methods[0].accuracy > found.accuracy_unlearned
}

/// Whether learning has left the channels' weights much as they were.
pub(crate) fn are_nearly_equal(found: &Explanation) -> bool {
    found.channels.iter().all(|channel| channel.relevance < NEARLY_EQUAL * found.even_relevance)
}

/// Where the weights lean, and how far the accuracy bears them out.
pub fn weights(found: &Explanation) -> String {
    let score = &found.evaluation.methods[0];
    if !score.beats_chance {
        return "So the weights say nothing: some channel has the largest even when labels are random.".into();
    }
    let Some(first) = found.evidence.first() else {
        let untested = "No joint or channel was tested by itself, so the weights are only a hint.";
        return if are_nearly_equal(found) { "The weights are nearly equal." } else { untested }.into();
    };
    let leading = listed(found.evidence.iter().map(|test| &test.joint), usize::MAX);
    let doubt = match are_nearly_equal(found) {
        true => ", but the weights are nearly equal, so that is only a hint",
        false if found.unequal_scales => ", but a weight is large wherever values are small, so that is only a hint",
        false if !gains(found) => ", but as learning gains no accuracy, that is only a hint",
        false => "",
    };
    let needed = found.evidence.iter().filter(|test| test.accuracy_without < score.interval[0]);
    let conclusion =
        match listed(needed.map(|test| format!("{} without {}", percent(test.accuracy_without), test.joint)), 9) {
            none if none.is_empty() => {
                let least = found.evidence.iter().map(|test| test.accuracy_without).fold(1.0, f64::min);
                format!(
                    "None of them is shown to be needed: without any one, the accuracy is still at least {}.",
                    percent(least)
                )
            }
            losses => format!("The accuracy falls to {losses}."),
        };
    let alone = percent(first.accuracy_alone);
    format!(
        "The most weight goes to {leading}{doubt}. {conclusion} {} alone gives {alone}.{}",
        first.joint,
        in_part(found)
    )
}

/// A sentence for when joints were tested on a part of a large study.
pub(crate) fn in_part(found: &Explanation) -> String {
    let all = found.evaluation.methods[0].predictions.len();
    let part = found.evidence.first().map(|test| test.tested).filter(|&part| part < all);
    part.map(|part| format!(" Those are estimates, from {part} of the {all} held-out answers.")).unwrap_or_default()
}

/// What the tests of the curves found, whether of classes or of a target's halves.
pub(crate) struct Curves<'a> {
    pub(crate) channels: &'a [ChannelRelevance],
    pub(crate) movement: &'a Movement,
    pub(crate) classes: Vec<&'a str>,
}

impl<'a> Curves<'a> {
    pub(crate) fn of(found: &'a Explanation) -> Option<Self> {
        let classes = found.evaluation.methods[0].confusion.classes().iter().map(String::as_str).collect();
        Some(Self { channels: &found.channels, movement: found.movement.as_ref()?, classes })
    }
}

/// What the covariates are, and how well they alone tell the class.
fn covariates(adjustment: &Adjustment) -> String {
    let (alone, names) = (&adjustment.alone, listed(adjustment.covariates.iter().map(|one| &one.name), usize::MAX));
    let ([low, high], auc) = (alone.interval.map(percent), alone.auc.map(|auc| format!(", and an AUC of {auc:.2}")));
    format!(
        "The differences below allow for {names}, in the {} of {} people who have every covariate. The covariates alone \
         tell the class for {} of people, each held out in turn (95% interval: {low} to {high}; chance is {}){}. The \
         classifier does not allow for them and is scored by sample, so this does not show whether the recordings add to \
         them. A covariate that the class itself changes takes that part of the difference away; the unadjusted report has it.",
        adjustment.kept,
        adjustment.kept + adjustment.left_out,
        percent(alone.accuracy),
        percent(alone.chance),
        auc.unwrap_or_default()
    )
}

/// An interval and an effect size, for a difference that is stated as a size in its own direction.
fn sureness(effect: &Effect, factor: f64) -> String {
    let mut ends = effect.interval.map(|end| end * factor * effect.effect_size.signum());
    ends.sort_by(f64::total_cmp);
    format!(
        "uncorrected 95%\u{a0}interval {}, d\u{a0}=\u{a0}{:.2}",
        ends.map(|end| signed(end, None)).join(" to "),
        effect.effect_size.abs()
    )
}

/// The clearest differences in the movement, each in another channel, and in its duration.
pub fn differences(found: &Explanation) -> Vec<String> {
    Curves::of(found).iter().flat_map(differences_in).collect()
}

pub(crate) fn differences_in(found: &Curves<'_>) -> Vec<String> {
    let movement = found.movement;
    let per_class = if found.classes.len() == 2 { 3 } else { 1 };
    let mut clearest: Vec<(&ChannelRelevance, &str)> = Vec::new();
    for one in movement.classes.iter().filter(|one| one.significant) {
        let channels = one.channels.iter().take(per_class).filter_map(|name| channel(found, name));
        clearest.extend(channels.map(|channel| (channel, one.class.as_str())));
    }
    // Only a finding whose curves are drawn goes into the summary.
    clearest.retain(|(channel, _)| !channel.curves.is_empty() || movement.leading.is_empty());
    clearest.sort_by(|a, b| largest_t(b.0, b.1).total_cmp(&largest_t(a.0, a.1)));
    let is_first = |at: &usize| clearest[..*at].iter().all(|earlier| earlier.0.name != clearest[*at].0.name);
    let stated = (0..clearest.len()).filter(is_first).take(STATED).map(|at| clearest[at]);
    let mut sentences: Vec<String> =
        stated.filter_map(|(one, class)| of_channel(found, one, class).into_iter().next()).collect();
    let differing = found.channels.iter().filter(|one| !one.when.is_empty() || !one.range.is_empty()).count();
    if (1..differing).contains(&sentences.len()) {
        sentences.push(format!("Those are the clearest of {differing} channels that differ."));
    }
    if movement.is_of_cycles && !sentences.is_empty() {
        sentences.push(
            "The cycle starts at a phase that was found from the data, and not at an event such as a heel strike."
                .into(),
        );
    }
    if !movement.uncut.is_empty() {
        sentences.push(format!(
            "The recordings of {} hold several cycles each, so nothing is said of when in the movement they differ. \
             To learn that, use --cycles, which cuts them first.",
            listed(movement.uncut.iter().map(|class| format!("“{class}”")), 4)
        ));
    } else if sentences.is_empty() {
        sentences.push("No channel's curve or range differs between the classes by more than chance allows.".into());
    }
    sentences.push(movement.duration.first().map_or_else(
        || {
            let adjusted = if movement.adjustment.is_some() { ", at equal covariates" } else { "" };
            format!("No class clearly takes more or less time than the others{adjusted}.")
        },
        |contrast| {
            format!("In “{}”, the {} takes {}.", contrast.class, whole(found), duration(found, movement, contrast))
        },
    ));
    movement.adjustment.iter().map(covariates).chain(sentences).collect()
}

pub(crate) fn channel<'a>(found: &Curves<'a>, name: &str) -> Option<&'a ChannelRelevance> {
    found.channels.iter().find(|channel| channel.name == name)
}

/// How clearly one class differs in a channel; 0 if it does not.
pub(crate) fn largest_t(channel: &ChannelRelevance, class: &str) -> f64 {
    let spans = channel.when.iter().map(|span| (&span.class, span.t));
    let all = spans.chain(channel.range.iter().map(|range| (&range.class, range.t)));
    all.filter(|(own, _)| *own == class).map(|(_, t)| t).fold(0.0, f64::max)
}

/// How one class differs in a channel: in its curve, and in its range. The curve leads, unless it is far less clear, or
/// differs in so many spans that the movement seems to repeat.
pub(crate) fn of_channel(found: &Curves<'_>, channel: &ChannelRelevance, class: &str) -> Vec<String> {
    let spans: Vec<&DifferingPhase> = channel.when.iter().filter(|span| span.class == class).collect();
    let range = channel.range.iter().find(|range| range.class == class);
    let mut sentences = [of_spans(found, channel, &spans), range.map(|range| of_range(found, channel, range))];
    if spans.len() > NAMED_SPANS || spans.first().zip(range).is_some_and(|(span, range)| 2.0 * span.t < range.t) {
        sentences.reverse();
    }
    sentences.into_iter().flatten().collect()
}

/// The `spans` of one class, the clearest first.
fn of_spans(found: &Curves<'_>, channel: &ChannelRelevance, spans: &[&DifferingPhase]) -> Option<String> {
    let ((main, rest), caption) = (spans.split_first()?, &channel.caption);
    let (class, others, p) = (&main.class, others(found, &main.class), with_shuffled_p(found, main.p_value));
    let size = |size: f64| amount(size.abs(), caption.unit.as_deref());
    let sense = |span: &DifferingPhase| caption.senses[usize::from(span.mean < 0.0)];
    let share = |share: f64| format!("{:.0}%", 100.0 * share);
    let time = |span: &DifferingPhase| match [span.from, span.to].map(share) {
        [from, to] if from == to => format!("at {from}"),
        [from, to] => format!("from {from} to {to}"),
    };
    if spans.len() > NAMED_SPANS {
        let covered = share(spans.iter().map(|span| span.to - span.from + 0.01).sum::<f64>().min(1.0));
        let (count, peak) = (spans.len(), size(spans.iter().map(|span| span.peak.abs()).fold(0.0, f64::max)));
        return Some(format!(
            "In “{class}”, {} differs from {others} by up to {peak}, in {count} spans that cover {covered} of the {} ({p}).",
            caption.title,
            whole(found)
        ));
    }
    // "Hand is further left" needs no direction in its subject.
    let subject = channel.joint.as_ref().filter(|_| sense(main).starts_with("further")).unwrap_or(&caption.title);
    let (mean, peak) = (size(main.mean), size(main.peak));
    let most = if peak == mean { String::new() } else { format!(", and by up to {peak} at {}", share(main.peak_at)) };
    let also: Vec<String> =
        rest.iter().map(|span| format!("{} {} {}", size(span.mean), sense(span), time(span))).collect();
    let also = if also.is_empty() { String::new() } else { format!(" It is also {}.", also.join(", and ")) };
    Some(format!(
        "In “{class}”, {subject} is {mean} {} than in {others} {} of the {} ({}, {p}){most}.{also}",
        sense(main),
        time(main),
        whole(found),
        sureness(&main.effect, 1.0)
    ))
}

/// What times are shares of.
pub(crate) fn whole(found: &Curves<'_>) -> &'static str {
    if found.movement.is_of_cycles { "cycle" } else { "movement" }
}

/// A p-value that stays on one line.
pub(crate) fn with_p(p: f64) -> String {
    if p < 0.001 { "p\u{a0}<\u{a0}0.001".into() } else { format!("p\u{a0}=\u{a0}{p:.3}") }
}

/// The same for a test of the movement, which is by shuffles.
fn with_shuffled_p(found: &Curves<'_>, p: f64) -> String {
    let shown = shuffled_p_value(p, found.movement.shuffles);
    if shown.starts_with("at most") { format!("p {shown}") } else { with_p(p) }
}

fn of_range(found: &Curves<'_>, channel: &ChannelRelevance, range: &Contrast) -> String {
    let size = compared(found, range, 1.0, channel.caption.unit.as_deref());
    format!("In “{}”, {} has a range of {size}.", range.class, channel.caption.title)
}

/// A class's duration, beside the others'.
pub(crate) fn duration(found: &Curves<'_>, movement: &Movement, contrast: &Contrast) -> String {
    let (factor, unit) = movement.frame_rate.map_or((1.0, "frames"), |rate| (rate.recip(), "s"));
    compared(found, contrast, factor, Some(unit))
}

fn compared(found: &Curves<'_>, contrast: &Contrast, factor: f64, unit: Option<&str>) -> String {
    let [mean, difference] = [contrast.mean, contrast.difference.abs()].map(|size| amount(factor * size, unit));
    let (sense, p) =
        (if contrast.difference > 0.0 { "more" } else { "less" }, with_shuffled_p(found, contrast.p_value));
    format!(
        "{mean}, which is {difference} {sense} than in {} ({}, {p})",
        others(found, &contrast.class),
        sureness(&contrast.effect, factor)
    )
}

/// What a class is compared with.
pub(crate) fn others(found: &Curves<'_>, class: &str) -> String {
    match found.classes[..] {
        [first, second] => format!("“{}”", if first == class { second } else { first }),
        [_, _, _] => "the other classes".into(),
        _ => "most other classes".into(),
    }
}
