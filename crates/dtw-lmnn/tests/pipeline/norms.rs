//! Norms and clusters, on simulated people.

use std::f64::consts::{PI, TAU};

use dtw_lmnn::{DtwLmnn, Explorer, Finding, Model, Recording, Silent};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Random};

const CHANNELS: [&str; 5] = ["hip", "knee", "ankle", "trunk", "arm"];
/// The standard deviation of a healthy recording at one moment, apart from its level.
const SPREAD: f64 = 1.6;

fn normal(random: &mut Random) -> f64 {
    (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0
}

/// For each channel: a level, a size, and the strengths of two slow swells.
struct Person([[f64; 4]; 5]);

impl Person {
    fn new(random: &mut Random) -> Self {
        Self([(); 5].map(|()| [3.0, 0.07, 1.0, 1.0].map(|deviation| deviation * normal(random))))
    }

    /// `fault` is added to a channel, given the share of the movement that has passed.
    fn record(&self, frames: usize, random: &mut Random, fault: impl Fn(usize, f64) -> f64) -> Recording {
        let hurry = 0.03 * normal(random);
        let mut value = |channel: usize, frame: usize| {
            let (even, [level, size, one, two], turn) =
                (frame as f64 / (frames - 1) as f64, self.0[channel], channel as f64);
            let t = even + hurry * (PI * even).sin();
            let usual = 20.0 * (PI * t).sin().powi(2) * (1.3 * turn).cos() + 10.0 * (TAU * t + 2.0 * turn).sin();
            level
                + (1.0 + size) * usual
                + one * (TAU * t).sin()
                + two * (TAU * t).cos()
                + 0.9 * normal(random)
                + fault(channel, even)
        };
        let values =
            Vec::from_iter((0..5).map(|channel| Vec::from_iter((0..frames).map(|frame| value(channel, frame)))));
        Recording::from_channels("new", CHANNELS, &values).unwrap()
    }

    fn healthy(&self, random: &mut Random) -> Recording {
        self.record(random.random_range(55..65), random, |_, _| 0.0)
    }
}

fn study(people: usize, each: usize, random: &mut Random) -> Vec<Recording> {
    let mut all = Vec::new();
    for group in 0..people {
        let person = Person::new(random);
        all.extend(
            (0..each)
                .map(|at| person.healthy(random).with_group(format!("p{group}")).with_name(format!("p{group}-{at}"))),
        );
    }
    all
}

fn findings(model: &Model, one: Recording) -> Vec<Finding> {
    model.compare(&[one]).unwrap().comparisons.remove(0).findings
}

#[test]
fn twenty_people_give_few_false_findings_and_find_a_fault_of_three_spreads() {
    let (random, [mut false_ones, mut found]) = (&mut Random::seed_from_u64(0), [0; 2]);
    for _ in 0..40 {
        let model = DtwLmnn::default().fit_norm(&study(20, 3, random)).unwrap();
        for at in 0..25 {
            let (person, channel, middle) = (Person::new(random), at % 5, random.random_range(0.25..0.75));
            false_ones += usize::from((0..3).any(|_| !findings(&model, person.healthy(random)).is_empty()));
            let size = if at % 2 == 0 { 3.0 * SPREAD } else { -3.0 * SPREAD };
            let faulty =
                person.record(60, random, |own, t| if own == channel && (t - middle).abs() < 0.1 { size } else { 0.0 });
            let is_it = |one: &Finding| {
                one.channel == CHANNELS[channel]
                    && (one.from..one.to).contains(&middle)
                    && one.to - one.from < 0.45
                    && one.difference * size > 0.0
            };
            found += usize::from(findings(&model, faulty).first().is_some_and(is_it));
        }
    }
    println!("of 1,000 people, {false_ones} healthy ones have a finding, and {found} faults are found");
    assert!(false_ones <= 70 && found >= 850, "{false_ones} {found}");
}

#[test]
fn tempo_and_level_are_findings_of_their_own_and_survive_saving() {
    let random = &mut Random::seed_from_u64(1);
    let (model, person) = (DtwLmnn::default().fit_norm(&study(24, 2, random)).unwrap(), Person::new(random));
    let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    let new = [
        person.record(120, random, |_, _| 0.0),
        person.record(60, random, |channel, _| 25.0 * f64::from(channel == 3)),
    ];
    let found = loaded.compare(&new).unwrap();
    assert_eq!(found, model.compare(&new).unwrap());
    let [slow, leaning] = [0, 1].map(|at| &found.comparisons[at].findings[0]);
    assert!(slow.channel == "tempo" && (55.0..65.0).contains(&slow.difference), "{slow:?}");
    assert!(
        (&*leaning.channel, leaning.kind) == ("trunk", "level") && (18.0..32.0).contains(&leaning.difference),
        "{leaning:?}"
    );
}

#[test]
fn nobody_is_held_against_a_norm_that_they_are_in_unless_it_is_their_own() {
    let good = study(4, 3, &mut Random::seed_from_u64(2));
    let mixed = [&good[4], &good[0], &good[5]].map(Recording::clone);
    let found = DtwLmnn::default().compare(&mixed, &good).unwrap();
    assert_eq!(found.subjects, ["p1", "p0", "p1"]);
    assert!(
        found.comparisons.iter().all(|one| one.norm.people == Some(3) && one.p_value >= Some(0.25))
            && !found.is_own_norm
    );
    assert!(DtwLmnn::default().compare(&good[2..3], &good[..2]).unwrap().is_own_norm);
    let single = DtwLmnn::default().compare(&good[3..4], &good[..1]).unwrap().comparisons.remove(0);
    assert!(single.p_value.is_none() && single.distance > 0.0 && single.findings.len() == 3, "{single:?}");
}

#[test]
fn a_bad_repetition_is_still_counted_and_says_what_was_wrong() {
    let random = &mut Random::seed_from_u64(3);
    let (model, person) = (DtwLmnn::default().fit_norm(&study(24, 2, random)).unwrap(), Person::new(random));
    let fault =
        |at: usize| move |channel, t: f64| -14.0 * f64::from(at == 2 && channel == 1 && (0.4..0.6).contains(&t));
    let parts = Vec::from_iter((0..5).map(|at| person.record(60, random, fault(at))));
    let channel = |at: usize| Vec::from_iter(parts.iter().flat_map(|part| part.channel_values(at).unwrap()).copied());
    let take = Recording::from_channels("set", CHANNELS, &Vec::from_iter((0..5).map(channel))).unwrap();
    let events = model.for_streams().unwrap().spot(&take, &Silent).unwrap();
    assert_eq!(events.len(), 5);
    let (bad, cycles) = (&events[2], model.compare_cycles(&[take]).unwrap().comparisons);
    assert!(events.iter().all(|one| one.quality >= bad.quality), "{events:?}");
    for finding in [&bad.findings[0], &cycles[2].findings[0]] {
        assert!(finding.channel == "knee" && (finding.first..finding.last).contains(&150), "{finding:?}");
    }
}

#[test]
fn one_cloud_has_no_clusters_and_clusters_of_people_are_said_to_be() {
    let random = &mut Random::seed_from_u64(4);
    let cloud = Explorer::default().explore(&study(60, 1, random)).unwrap();
    assert!(
        !cloud.is_clear && cloud.clusters.len() == 1 && cloud.samples.iter().all(|one| !one.is_odd),
        "{}",
        cloud.clarity
    );
    let people = Explorer::default().explore(&study(3, 15, random)).unwrap();
    assert!(people.is_clear && people.follows_subject && people.clusters.len() == 3, "{}", people.clarity);
    for count in 1..4 {
        assert_eq!(
            Explorer::default().with_clusters(count).explore(&study(count, 1, random)).unwrap().clusters.len(),
            count
        );
    }
}

#[test]
fn spoiled_recordings_are_the_oddest() {
    let mut all = study(30, 4, &mut Random::seed_from_u64(5));
    let spoilers: [fn(&mut Vec<Vec<f64>>); 5] = [
        |all| all.swap(0, 2),
        |all| all[3].fill(1.0),
        |all| all.iter_mut().for_each(|one| one.truncate(30)),
        |all| all.iter_mut().flatten().for_each(|value| *value /= 57.3),
        |all| all.iter_mut().for_each(|one| one.reverse()),
    ];
    for (one, spoil) in all.iter_mut().step_by(20).zip(spoilers) {
        let mut channels = one.values().chunks(one.frames()).map(Vec::from).collect();
        spoil(&mut channels);
        *one = one.clone().with_values(channels.concat()).unwrap();
    }
    let found = Explorer::default().explore(&all).unwrap().samples;
    assert_eq!(Vec::from_iter((0..120).filter(|&at| found[at].is_odd)), [0, 20, 40, 60, 80]);
    assert_eq!(found[20].channel, "trunk");
}
