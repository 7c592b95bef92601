//! Numbers and findings in words, for the report and for front ends that must agree with it.

use dtw_lmnn::{Evaluation, Explanation, JointRelevance, ViewRelevance, validation::Protocol};

pub use crate::escape::{printable, safe_json};
pub use dtw_lmnn::listed;

/// A share from 0 to 1, as a percentage.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A p-value, to three decimals.
pub fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".into() } else { format!("{p:.3}") }
}

/// The p-value of a test by so many `shuffles`. The least that they can give is only an upper bound.
pub fn shuffled_p_value(p: f64, shuffles: usize) -> String {
    let floor = 1.0 / (shuffles + 1) as f64;
    if p <= floor { format!("at most {:.3}", (1000.0 * floor).ceil() / 1000.0) } else { p_value(p) }
}

/// A size to two significant digits, or as a whole number, with its unit.
pub(crate) fn amount(size: f64, unit: Option<&str>) -> String {
    let decimals = if size > 0.0 { (1.0 - size.log10().floor()).max(0.0) as usize } else { 0 };
    let number = if decimals > 5 || size >= 1e6 { format!("{size:.1e}") } else { format!("{size:.decimals$}") };
    match unit {
        Some("degrees") => number + "°",
        Some(unit) => format!("{number} {unit}"),
        None => number,
    }
}

/// The same for a number that may be negative.
pub fn signed(value: f64, unit: Option<&str>) -> String {
    format!("{}{}", if value < 0.0 { "−" } else { "" }, amount(value.abs(), unit))
}

/// What to bear in mind when no groups were kept apart.
pub fn caveat(evaluation: &Evaluation) -> Option<&'static str> {
    (evaluation.groups == 0).then_some(match evaluation.protocol {
        Protocol::FixedTest => "Unless the test set has other subjects, the figures may not hold for new subjects.",
        _ => "With no groups kept apart, the figures may not hold for new subjects.",
    })
}

/// Whether shrinkage has given every channel much the same relevance, so that only the gain tells.
pub fn is_shrunk(found: &Explanation) -> bool {
    found.evaluation.methods[0].settings.shrinkage > 0.0
}

/// What joints are best judged by, and each joint's value, highest first.
pub fn joints(found: &Explanation) -> (&'static str, Vec<(&str, f64)>) {
    let value = |joint: &JointRelevance| if is_shrunk(found) { joint.gain } else { joint.relevance };
    let mut joints: Vec<_> = found.joints.iter().map(|joint| (joint.name.as_str(), value(joint))).collect();
    joints.sort_by(|a, b| b.1.total_cmp(&a.1));
    (if is_shrunk(found) { "gain" } else { "relevance" }, joints)
}

/// The first of [`joints`], each with its value.
pub fn leading(joints: &[(&str, f64)]) -> String {
    listed(joints.iter().map(|(name, value)| format!("{name} {value:.2}")), 8)
}

/// Each view's share of what [`joints`] are judged by.
pub fn views(found: &Explanation) -> String {
    let share = |view: &ViewRelevance| percent(if is_shrunk(found) { view.gain_share } else { view.share });
    listed(found.views.iter().map(|view| format!("{} {}", view.name, share(view))), 12)
}

/// The number of false alarms, and how often they came.
pub fn false_alarms(found: &dtw_lmnn::stream::SpottingResults) -> String {
    let rate = match found.false_alarms_per_minute {
        Some(rate) => format!("{rate:.2} a minute"),
        None => format!("{:.2} in 1,000 frames (the takes give no frame rate)", found.false_alarms_per_1000_frames),
    };
    format!("{}, or {rate}", found.score.false_alarms)
}
