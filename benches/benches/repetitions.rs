//! How well repetitions are cut and counted: from all examples, from one, from none, and live.
//!
//! `cargo bench --bench repetitions -- MANIFEST...` takes the absolute paths of manifests with a row for each repetition.
//! Every other group teaches, in sorted order, and the rest are tested. One example is the second of each label. The
//! takes carry no labels, so the class is picked too. With no example, all takes are counted.

use std::{collections::BTreeSet, env, ops::Range, time::Instant};

use dtw_lmnn::stream::{Cut, Cutter, Take};
use dtw_lmnn::{BoxError, DtwLmnn, Labels, Recording, Silent, io::Reader};

fn group(take: &Take) -> Option<&str> {
    take.spans().first()?.group.as_deref()
}

/// A hit shares more than half of the frames that either covers.
fn is_hit(a: &Range<usize>, b: &Range<usize>) -> bool {
    2 * a.end.min(b.end).saturating_sub(a.start.max(b.start)) > a.end.max(b.end) - a.start.min(b.start)
}

fn f1(takes: &[Take], cuts: &[Cut]) -> f64 {
    let (mut hits, mut all) = (0, 0);
    for (take, cut) in takes.iter().zip(cuts) {
        hits += take.spans().iter().filter(|mark| cut.repetitions.iter().any(|one| is_hit(one, &mark.frames))).count();
        all += take.spans().len() + cut.count;
    }
    200.0 * hits as f64 / all as f64
}

fn percent(all: impl Iterator<Item = bool>) -> f64 {
    100.0 * dtw_lmnn_core::stats::mean(all.map(f64::from)).unwrap_or(f64::NAN)
}

fn wholes(takes: &[Take]) -> Vec<Recording> {
    takes.iter().map(|take| take.recording().clone()).collect()
}

fn main() -> Result<(), BoxError> {
    println!(
        "| Set | F1, all | F1, one | Within one, none | F1, none | Live within one of cut | In time | ×16 frames, time |"
    );
    println!("{}|", "|---".repeat(8));
    for manifest in env::args().skip(1).filter(|word| word != "--bench") {
        let takes = Reader::default().read_takes(&manifest)?;
        let teachers = Vec::from_iter(BTreeSet::from_iter(takes.iter().map(group)).into_iter().step_by(2));
        let (taught, test): (Vec<Take>, Vec<Take>) =
            takes.iter().cloned().partition(|take| teachers.contains(&group(take)));
        let all = Vec::from_iter(taught.into_iter().flat_map(Take::into_trials));
        let classes = Labels::new(all.iter().filter_map(Recording::label)).members();
        let one = Vec::from_iter(classes.iter().filter_map(|members| Some(all[*members.get(1)?].clone())));

        let model = DtwLmnn::default().fit(&all)?.for_streams()?;
        let cuts = Cutter::default().with_like(model.clone()).cut(&wholes(&test))?;
        let from_one = DtwLmnn::default().cutter_like(&one)?.cut(&wholes(&test))?;
        let live = test.iter().map(|take| model.spot(take.recording(), &Silent)).collect::<Result<Vec<_>, _>>()?;
        let agree = percent(live.iter().zip(&cuts).map(|(events, cut)| events.len().abs_diff(cut.count) <= 1));
        let in_time =
            percent(live.iter().flatten().map(|one| 4 * (one.decided_at - one.frames.end) <= one.frames.len()));
        let alone = wholes(&takes)
            .into_iter()
            .map(|take| Cutter::default().cut(&[take]))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        let counted = percent(takes.iter().zip(&alone).map(|(take, cut)| take.spans().len().abs_diff(cut.count) <= 1));

        let seconds = |times: usize| {
            let take = takes[0].recording();
            let values = take.values().chunks(take.frames()).flat_map(|channel| channel.repeat(times)).collect();
            let (long, start) = ([take.clone().with_values(values)?], Instant::now());
            Cutter::default().cut(&long)?;
            Ok::<_, BoxError>(start.elapsed().as_secs_f64())
        };
        let [all, one, none] = [f1(&test, &cuts), f1(&test, &from_one), f1(&takes, &alone)];
        let growth = seconds(256)? / seconds(16)?;
        println!(
            "| {manifest} | {all:.1} | {one:.1} | {counted:.1} | {none:.1} | {agree:.1} | {in_time:.1} | ×{growth:.1} |"
        );
    }
    Ok(())
}
