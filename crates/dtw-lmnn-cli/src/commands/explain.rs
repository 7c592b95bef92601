use dtw_lmnn::{ChannelRelevance, Explanation, JointTest, Method};

use super::{Context, evaluate::scores, regression};
use crate::args::{Learning, Reading, Sources, Testing, one_of};
use crate::text::{joints, leading, listed, percent, shuffled_p_value, table, views};
use crate::{failure::Failure, input::Input, output::Output, report::sentences};

/// The channels that are listed; the JSON and the report have all.
const LISTED: usize = 15;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    data: Sources,
    /// A method that learns [default: dtw-lmnn; lmnn for a feature table]
    #[arg(long, value_parser = one_of(&[Method::DtwLmnn, Method::EuclideanLmnn, Method::Lmnn], Method::name))]
    method: Option<Method>,
    /// Mark the channels that stand out from this many shuffles of the labels; at least 19 for p = 0.05
    #[arg(long, value_name = "N", default_value_t = 0)]
    permutations: usize,
    /// Also score each selected joint dropped, and swapped for its mirror
    #[arg(long)]
    joint_tests: bool,
    /// First cut each recording into its cycles, such as a walk into strides
    #[arg(long)]
    cycles: bool,
    /// Allow for these columns of the manifest in the tests of the curves, such as speed,site
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    adjust: Vec<String>,
    /// Name a unit that the files do not state, such as 'left_*,right_*=N'; may be repeated
    #[arg(long, value_name = "CHANNELS=UNIT", value_parser = unit)]
    unit: Vec<(String, String)>,
    #[command(flatten)]
    testing: Testing,
    #[command(flatten)]
    learning: Learning,
    #[command(flatten)]
    reading: Reading,
}

fn unit(text: &str) -> Result<(String, String), &'static str> {
    let both = text.rsplit_once('=').filter(|(channels, unit)| !channels.is_empty() && !unit.is_empty());
    both.map(|(channels, unit)| (channels.into(), unit.into()))
        .ok_or("give channels and their unit, such as 'left_*=N'")
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    let (report, settings_file) = (args.testing.reporting.claim(context)?, args.learning.claim_settings(context)?);
    let settings = args.learning.settings(args.method, context)?;
    let input = Input::labelled(&args.reading.reader(context)?, &args.data.paths)?;
    let experiment = args.testing.experiment(settings.params().seed).with_cycles(args.cycles);
    let experiment =
        experiment.with_permutations(args.permutations).with_joint_tests(args.joint_tests).with_evidence(true);
    let name_units = |channels: &mut [ChannelRelevance]| {
        let mut all =
            args.unit.iter().flat_map(|(patterns, unit)| patterns.split(',').map(move |pattern| (pattern, unit)));
        all.try_for_each(|(pattern, unit)| ChannelRelevance::name_unit(channels, pattern.trim(), unit))
    };
    if args.reading.has_targets(&input) {
        let (adjusts, shuffles) = (!args.adjust.is_empty(), args.permutations > 0);
        regression::refuse(&[
            ("--adjust", adjusts),
            ("--permutations", shuffles),
            ("--joint-tests", args.joint_tests),
        ])?;
        let mut found = experiment.explain_regression(&settings, input.data())?;
        name_units(&mut found.channels)?;
        Learning::save(settings_file, &settings, settings.params())?;
        return regression::results(found, report, context);
    }
    let mut explanation = experiment.explain_adjusted(&settings, input.data(), &args.adjust)?;
    name_units(&mut explanation.channels)?;

    let mut output = Output::default();
    let score = &explanation.evaluation.methods[0];
    Learning::save(settings_file, &settings, &score.params)?;
    Learning::describe(&score.settings, &score.params, &mut output)?;
    scores(&explanation.evaluation, &mut output);
    output.line(format!("\n{}", sentences::learning(&explanation)));
    if score.beats_chance {
        output.line(sentences::weights(&explanation));
        channels(&explanation, &mut output);
        selection(&explanation, &mut output);
    } else {
        output.line("The accuracy does not beat chance, so nothing can be said about which channels matter.");
    }
    sentences::differences(&explanation).iter().for_each(|sentence| output.line(format!("\n{sentence}")));
    if let Some((file, report)) = report {
        output.report(&file, &report.of_explanation(&explanation, &context.terminal.warnings()))?;
    }
    output.keys(explanation).map(|()| output)
}

/// A diagonal metric is not, unless that is asked for.
fn is_regularised(found: &Explanation) -> bool {
    !found.eigenvalues.is_empty()
}

fn channels(found: &Explanation, output: &mut Output) {
    let mut ranked: Vec<&ChannelRelevance> = found.channels.iter().collect();
    ranked.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
    let columns = [
        ("channel", true),
        ("which is", ranked.iter().any(|channel| channel.caption.title != channel.name)),
        ("relevance", true),
        ("unregularised", is_regularised(found)),
        ("scale-free", found.unequal_scales),
        ("top view", found.views.len() > 1),
        ("p", found.permutations > 0),
    ];
    let row = |channel: &&ChannelRelevance| {
        let top_view = found.views.iter().zip(&channel.by_view).max_by(|a, b| a.1.total_cmp(b.1));
        let cells = [
            channel.name.clone(),
            Some(channel.caption.title.clone()).filter(|title| *title != channel.name).unwrap_or_default(),
            format!("{:.2} ± {:.2}", channel.relevance, channel.std),
            format!("{:.2} ± {:.2}", channel.relevance_unregularized, channel.std_unregularized),
            format!("{:.2}", channel.relevance_scale_free),
            top_view.map(|(view, _)| view.name.clone()).unwrap_or_default(),
            format!(
                "{}{}",
                if channel.significant { "* " } else { "" },
                channel.p_value.map(|p| shuffled_p_value(p, found.permutations)).unwrap_or_default()
            ),
        ];
        cells.into_iter().zip(columns).filter(|(_, (_, shown))| *shown).map(|(cell, _)| cell).collect()
    };
    let header: Vec<&str> = columns.iter().filter(|(_, shown)| *shown).map(|(name, _)| *name).collect();
    output.line(format!(
        "\nThe most relevant of {} channels; with no learning, each would have {:.2}:",
        ranked.len(),
        found.even_relevance
    ));
    output.line(table(&header, ranked.iter().take(LISTED).map(row)));

    let (variance, before) = (found.total_variance, found.total_variance_unregularized);
    let effect = format!(" with {} effective dimensions, {before:.3} unregularised", found.effective_dims);
    output.line(format!(
        "\nTotal variance over folds: {variance:.3}{}",
        if is_regularised(found) { &effect } else { "" }
    ));
    let (measure, joints) = joints(found);
    if !joints.is_empty() {
        output.line(format!("Joints by {measure}: {}", leading(&joints)));
    }
    if found.views.len() > 1 {
        output.line(format!("Views by {measure}: {}", views(found)));
    }
    if !found.near_copies.is_empty() {
        let sets = found.near_copies.iter().map(|set| format!("({})", listed(set, 6)));
        output.line(format!("Near-copies, which share their relevance: {}", listed(sets, 8)));
    }
}

fn selection(found: &Explanation, output: &mut Output) {
    let selections = [
        ("Selected", &found.selected, found.selected_accuracy),
        ("Selected without regularising", &found.selected_unregularized, found.selected_accuracy_unregularized),
    ];
    for (how, selected, accuracy) in selections.into_iter().take(1 + usize::from(is_regularised(found))) {
        output.line(format!("{how} ({} when each fold selects its own): {}", percent(accuracy), listed(selected, 20)));
    }
    if !found.joint_tests.is_empty() {
        let row = |test: &JointTest| {
            let mirror = [test.mirror.clone(), test.accuracy_mirrored.map(percent)];
            [test.joint.clone(), percent(test.accuracy_dropped)]
                .into_iter()
                .chain(mirror.into_iter().flatten())
                .collect()
        };
        output.line("");
        output.line(table(&["joint", "dropped", "mirror", "swapped"], found.joint_tests.iter().map(row)));
    }
}
