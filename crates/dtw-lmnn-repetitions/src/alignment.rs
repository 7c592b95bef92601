//! DTW through templates whose ends lead back to their starts, one tick at a time.
//!
//! ```text
//!              ┌──▶ ○─▶○─▶○─▶○─▶○ ──┐     a template's states
//!     rest ──▶─┤                    ├──▶ rest ──▶ …
//!              └──▶ ○─▶○─▶○─▶○ ─────┘     another's
//! ```
//!
//! Only changes are compared, so a posture or a sensor's offset does not matter. A step that matches a change `x` of the
//! stream with a change `y` of a template *gains* `cos(x, y) √(|x| |y|)`. Summed along a path, that is the product of the
//! square-root velocities (Srivastava et al. 2011), which no change of pace alters. A path *pays* for the distance that
//! the template travels, and for the distance that the stream does. Rest gains and pays nothing. So the best path leaves
//! rest only for a movement that is like a template in direction, and not far from it in size.

use std::{collections::VecDeque, ops::Range};

use nalgebra::{DMatrix, DVector};

use crate::curve::{Frames, distance};

/// So many ticks of the stream may match so many steps of a template.
const STEPS: [(usize, usize); 8] = [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (1, 4), (5, 1), (9, 1)];
/// The ticks that a step can reach back, and the present one.
const ROWS: usize = 10;
/// A match lasts at most so many times as long as the longest template.
const LONGEST: usize = 12;
/// A step gains less the further it is from the template's pace: by this power of the ratio.
const PACE: f64 = 0.18;
/// A change below this share of a template's mean step is mostly noise.
const NOISE: f64 = 0.15;
/// The price of the stream's distance.
const TRAVEL: f64 = 0.15;
/// A tick counts as at least this share of a template's mean step, so that no path waits for ever.
const WAITING: f64 = 0.05;
/// The price of the distance between where a match ends and where its template would.
const MISS: f64 = 0.6;
/// A miss within this share of the distance travelled costs no more than travel does. Otherwise a walk that was first
/// cut at the wrong phase would stay there.
const NEAR_MISS: f64 = 0.12;
/// The largest share that a match may miss by.
const MOST_MISS: f64 = 0.4;
/// A stream may start in the middle of a repetition. A path that is past this share of its template then has this for
/// its first tick. It is no match, but it keeps the first whole one at the right phase.
const BEGUN: (f64, usize) = (0.2, usize::MAX);
/// That holds only for a cycle, which ends within this share of its distance from its start. Any part of a straight
/// movement is like the whole.
const CYCLE: f64 = 0.6;

/// The templates, as one row of states.
#[derive(Debug)]
pub(crate) struct States {
    /// States × channels, each less its template's first.
    values: DMatrix<f64>,
    /// Where each template's states lie.
    spans: Vec<Range<usize>>,
    /// The distance that each template travels.
    lengths: Vec<f64>,
    /// For each state, the distance that is left to its template's end.
    left: Vec<f64>,
    /// For each kind of step and the state in which it ends: what its product is multiplied by, and its price.
    steps: Vec<[Vec<f64>; 2]>,
    /// The length of a template's mean step.
    unit: f64,
    /// The price of a template's distance.
    price: f64,
}

impl States {
    /// Each of `templates` has the same channels, and at least two ticks.
    pub(crate) fn new(templates: &[Frames], price: f64) -> Self {
        let (mut spans, mut left, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for one in templates {
            spans.push(left.len()..left.len() + one.ncols());
            let steps = Vec::from_iter((1..one.ncols()).map(|at| one.column(at).metric_distance(&one.column(at - 1))));
            left.extend((0..one.ncols()).map(|at| steps[at..].iter().sum::<f64>()));
            one.column_iter().for_each(|tick| values.extend((tick - one.column(0)).iter()));
        }
        let values: Frames = DMatrix::from_vec(values.len() / left.len(), left.len(), values);
        let lengths = Vec::from_iter(spans.iter().map(|span| left[span.start]));
        let unit = lengths.iter().sum::<f64>() / left.len() as f64;
        let step = |&(ticks, states): &(usize, usize)| {
            let pace = (ticks.max(states) as f64).powf(-PACE);
            let (mut factors, mut prices) = (vec![0.0; left.len()], vec![f64::INFINITY; left.len()]);
            for at in spans.iter().flat_map(|span| span.clone().skip(states)) {
                factors[at] = pace * root_scale(values.column(at).metric_distance(&values.column(at - states)), unit);
                prices[at] = price * (left[at - states] - left[at]);
            }
            [factors, prices]
        };
        Self { steps: STEPS.iter().map(step).collect(), values: values.transpose(), spans, lengths, left, unit, price }
    }

    /// The most ticks of a match.
    pub(crate) fn memory(&self) -> usize {
        LONGEST * self.spans.iter().map(Range::len).max().unwrap_or(1)
    }

    pub(crate) fn ticks(&self, template: usize) -> usize {
        self.spans[template].len()
    }

    pub(crate) fn length(&self, template: usize) -> f64 {
        self.lengths[template]
    }
}

/// What turns a change of this `length` into its square-root velocity. Noise stays small.
fn root_scale(length: f64, unit: f64) -> f64 {
    length.hypot(NOISE * unit).max(f64::MIN_POSITIVE).sqrt().recip()
}

/// A stretch of the stream that a path took through one template.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Match {
    pub(crate) template: usize,
    /// Its first tick and its last.
    pub(crate) ticks: [usize; 2],
    /// The cosine of the two square-root velocities: 1 if they differ only in size.
    pub(crate) likeness: f64,
    /// The distance that the stream travelled.
    pub(crate) length: f64,
    /// Its gain less its prices.
    pub(crate) profit: f64,
    /// What it paid as it left the template.
    pub(crate) toll: f64,
}

#[derive(Debug, Clone)]
struct Tick {
    values: Vec<f64>,
    /// The distance that the stream has travelled so far.
    travelled: f64,
    /// The score of the best path that is at rest here, and its first match.
    rest: f64,
    first: Option<Match>,
}

/// For each state at one tick: its product with the stream, and the score and the first tick of its best path.
#[derive(Debug, Clone, Default)]
struct Row {
    products: Vec<f64>,
    scores: Vec<f64>,
    starts: Vec<usize>,
}

/// The paths through the states, as far as the stream has come.
#[derive(Debug, Clone)]
pub(crate) struct Paths {
    /// The latest ticks, of which the last has the number `next - 1`.
    history: VecDeque<Tick>,
    next: usize,
    /// Products are taken from here, since those of large values would lose the digits that matter.
    origin: Vec<f64>,
    /// The latest first.
    rows: VecDeque<Row>,
}

impl Paths {
    /// Paths whose first tick has this number.
    pub(crate) fn new(next: usize) -> Self {
        Self { history: VecDeque::new(), next, origin: Vec::new(), rows: VecDeque::new() }
    }

    /// The number of the next tick.
    pub(crate) fn next(&self) -> usize {
        self.next
    }

    fn tick(&self, number: usize) -> Option<&Tick> {
        self.history.get(number.checked_sub(self.next - self.history.len())?)
    }

    /// The values of the ticks from this number on.
    pub(crate) fn since(&self, number: usize) -> impl DoubleEndedIterator<Item = Vec<f64>> {
        (number..self.next).filter_map(|at| Some(self.tick(at)?.values.clone()))
    }

    /// Takes a tick.
    pub(crate) fn push(&mut self, states: &States, values: Vec<f64>) {
        let (count, now, memory) = (states.left.len(), self.next, states.memory());
        if self.history.is_empty() {
            self.origin.clone_from(&values);
        }
        let from_origin = DVector::from_iterator(values.len(), values.iter().zip(&self.origin).map(|(a, b)| a - b));
        let mut row = if self.rows.len() == ROWS { self.rows.pop_back().unwrap_or_default() } else { Row::default() };
        row.products = (&states.values * from_origin).data.into();
        let mut tick = Tick { values, travelled: 0.0, rest: 0.0, first: None };

        // A path may wait in its state, as in a pause.
        if let Some((before, last)) = self.history.back().zip(self.rows.front()) {
            let travelled = distance(&tick.values, &before.values) + WAITING * states.unit;
            (tick.travelled, tick.rest, tick.first) = (before.travelled + travelled, before.rest, before.first);
            row.scores.clear();
            row.scores.extend(last.scores.iter().map(|score| score - TRAVEL * travelled));
            row.starts.clone_from(&last.starts);
        } else {
            (row.scores, row.starts) = (vec![f64::NEG_INFINITY; count], vec![now; count]);
            let is_cycle =
                |span: &&Range<usize>| states.values.row(span.end - 1).norm() < CYCLE * states.left[span.start];
            let cycles = states.spans.iter().filter(is_cycle);
            let begun = cycles.flat_map(|span| span.clone().skip((BEGUN.0 * span.len() as f64).ceil() as usize));
            begun.filter(|_| now == 0).for_each(|at| (row.scores[at], row.starts[at]) = (0.0, BEGUN.1));
        }
        for (&(ticks, back), [factors, prices]) in STEPS.iter().zip(&states.steps).filter(|(step, _)| step.1 < count) {
            let (Some(then), Some(earlier)) = (self.rows.get(ticks - 1), self.history.iter().nth_back(ticks - 1))
            else {
                continue;
            };
            let scale = root_scale(distance(&tick.values, &earlier.values), states.unit);
            let paid = TRAVEL * (tick.travelled - earlier.travelled);
            // Slices of one length let the loop vectorise.
            let n = count - back;
            let (new, new_back) = (&row.products[back..][..n], &row.products[..n]);
            let (old, old_back) = (&then.products[back..][..n], &then.products[..n]);
            let (factors, prices) = (&factors[back..][..n], &prices[back..][..n]);
            let (old_scores, old_starts) = (&then.scores[..n], &then.starts[..n]);
            let (scores, starts) = (&mut row.scores[back..][..n], &mut row.starts[back..][..n]);
            for at in 0..n {
                let gain = (new[at] - new_back[at] - old[at] + old_back[at]) * scale * factors[at];
                let score = old_scores[at] + gain - prices[at] - paid;
                (scores[at], starts[at]) =
                    if score > scores[at] { (score, old_starts[at]) } else { (scores[at], starts[at]) };
            }
        }

        for (template, span) in states.spans.iter().enumerate() {
            let (last, start) = (span.end - 1, row.starts[span.end - 1]);
            if start == BEGUN.1 && row.scores[last] > tick.rest {
                (tick.rest, tick.first) = (row.scores[last], None);
            }
            let may_end = row.scores[last] > tick.rest && now - start < memory;
            let Some(entry) = self.tick(start).filter(|_| may_end) else { continue };
            let (own, length) = (states.lengths[template], tick.travelled - entry.travelled);
            // Half a movement is rather like the whole, but does not end where the whole does, at any size.
            let miss = |size: f64| {
                let nets = states.values.row(last);
                let ends = nets.iter().zip(&entry.values).map(|(net, from)| from + size * net);
                distance(&tick.values, &Vec::from_iter(ends))
            };
            let score = row.scores[last] - (TRAVEL * miss(1.0)).max(MISS * (miss(1.0) - NEAR_MISS * length));
            if score > tick.rest && miss(length / own) < MOST_MISS * length {
                let gain = row.scores[last] - entry.rest + states.price * own + TRAVEL * length;
                let (likeness, profit) = (gain / (own * length).sqrt(), score - entry.rest);
                let found =
                    Match { template, ticks: [start, now], likeness, length, profit, toll: row.scores[last] - score };
                (tick.rest, tick.first) = (score, entry.first.or(Some(found)));
            }
        }
        for span in &states.spans {
            // What was begun before the stream is over within one repetition.
            for at in span.clone().filter(|_| (span.len()..span.len() + ROWS).contains(&now)) {
                row.scores[at] = if row.starts[at] == BEGUN.1 { f64::NEG_INFINITY } else { row.scores[at] };
            }
            (row.scores[span.start], row.starts[span.start]) = (tick.rest, now);
        }
        // A match may wait for as long as it lasted.
        if self.history.len() > 2 * memory {
            self.history.pop_front();
        }
        self.history.push_back(tick);
        self.rows.push_front(row);
        self.next += 1;
    }

    /// The first match of the best path that is now at rest.
    pub(crate) fn first(&self) -> Option<Match> {
        self.history.back()?.first
    }

    /// The best path that began in `began` and is under way, if it is still ahead of those at rest once it has paid a
    /// `toll`, and this `share` of the distance that is left.
    pub(crate) fn under_way(&self, states: &States, began: Range<usize>, toll: f64, share: f64) -> Option<UnderWay> {
        let (row, rest) = (self.rows.front()?, self.history.back()?.rest);
        let lead = |at: usize| row.scores[at] - toll - share * states.left[at] - rest;
        let ahead = (0..row.scores.len()).filter(|&at| lead(at) > 0.0 && began.contains(&row.starts[at]));
        let best = ahead.max_by(|&a, &b| lead(a).total_cmp(&lead(b)))?;
        let template = states.spans.partition_point(|span| span.end <= best);
        let span = &states.spans[template];
        Some(UnderWay {
            template,
            start: row.starts[best],
            phase: (best - span.start) as f64 / (span.len() - 1) as f64,
        })
    }
}

/// A path that is in a template.
pub(crate) struct UnderWay {
    pub(crate) template: usize,
    pub(crate) start: usize,
    /// How far it has come, from 0 to 1.
    pub(crate) phase: f64,
}
