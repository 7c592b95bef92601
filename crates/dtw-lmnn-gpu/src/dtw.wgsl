// DTW with one problem in each thread. A thread carries a strip of HEIGHT rows across the columns in registers:
//
//              j − 1      j
//     i − 1   diagonal    up        sum(i, j) = cost(i, j) + min(diagonal, left, up)
//     i       left        sum
//
// The host puts HEIGHT, WORKGROUP, SQUARED, BANDED, JOINT, GUIDES and TRACED in front, and repeats each line that has a
// hash sign for every row of a strip, with the row in the sign's place. Rows are then registers on any compiler.

// Compilers may assume that no value is infinite or NaN, and may reorder sums: on Metal, wgpu leaves fast-math on.
// So this stands for infinity. Values are scaled so that real sums stay below 2¹¹¹, and cannot make it overflow.
const FAR = 1e38f;

// Series side by side: word `row` of series `s` is at `start + row * count + s`, so neighbours read neighbours.
struct Sheet {
    start: u32,
    count: u32,
    // The rows of one channel: its centre, then its frames.
    pitch: u32,
    zero: u32,
}

const FRAMES_ROW = 0u;
const RANK_ROW = 1u;
const RADIUS_ROW = 2u;
const EXPONENT_ROWS = 3u;

struct Dispatch {
    rows: Sheet,
    columns: Sheet,
    tracks: u32,
    width: u32,
    pairs: u32,
    first_track: u32,
    first_pair: u32,
    threads: u32,
    // The most columns in a strip. Turn `n` of every thread is column `n % span` of strip `first_strip + n / span`.
    span: u32,
    line_slot: u32,
    trace_slot: u32,
    first_strip: u32,
    first_turn: u32,
    end_turn: u32,
}

@group(0) @binding(0) var<uniform> dispatch: Dispatch;
@group(0) @binding(1) var<storage, read> data: array<u32>;
// Slots × threads. What a thread needs between dispatches comes first, then its results, line and trace.
@group(0) @binding(2) var<storage, read_write> scratch: array<u32>;

const LEANS_SLOT = HEIGHT;
const WALK_SLOTS = HEIGHT + 1u;
const RESULT_SLOTS = HEIGHT + 3u;

var<private> thread: u32;

fn load(slot: u32) -> u32 { return scratch[slot * dispatch.threads + thread]; }
fn store(slot: u32, word: u32) { scratch[slot * dispatch.threads + thread] = word; }
fn load_sum(slot: u32) -> f32 { return bitcast<f32>(load(slot)); }
fn store_sum(slot: u32, sum: f32) { store(slot, bitcast<u32>(sum)); }

// The channels of one series that take one path.
struct Track {
    frames: i32,
    rank: u32,
    radius: i32,
    exponent: i32,
    // Where its first channel's centre is, and the distances from there to the next frame and the next channel.
    at: u32,
    frame: u32,
    channel: u32,
    // Takes its values to the scale of the pair.
    factor: f32,
}

fn find_track(sheet: Sheet, series: u32, track: u32) -> Track {
    let at = sheet.start + series;
    return Track(
        i32(data[at + FRAMES_ROW * sheet.count]),
        data[at + RANK_ROW * sheet.count],
        i32(data[at + RADIUS_ROW * sheet.count]),
        bitcast<i32>(data[at + (EXPONENT_ROWS + track) * sheet.count]),
        at + (EXPONENT_ROWS + dispatch.tracks + track * sheet.pitch) * sheet.count,
        sheet.count,
        sheet.pitch * sheet.count,
        1.0,
    );
}

// Frame −1 is the centre, which has been subtracted from the others.
fn value(track: Track, channel: u32, frame: i32) -> f32 {
    return bitcast<f32>(data[track.at + channel * track.channel + u32(frame + 1) * track.frame]);
}

// `x` is the series of lower rank, so it is not the longer, and the order of the arguments cannot change a bit.
struct Problem {
    x: Track,
    y: Track,
    // The first strip starts this far above row 0, so that the last ends on the last row.
    padding: i32,
    // The band: −below ≤ j − i ≤ above.
    below: i32,
    above: i32,
}

fn find_problem() -> Problem {
    let track = dispatch.first_track + (dispatch.first_pair + thread) / dispatch.pairs;
    let pair = (dispatch.first_pair + thread) % dispatch.pairs;
    let column = pair % dispatch.columns.count;
    var row = pair / dispatch.columns.count;
    // Within one sheet, each series meets the half that follows it around a circle.
    if dispatch.rows.start == dispatch.columns.start { row = (column + row + 1u) % dispatch.columns.count; }
    var x = find_track(dispatch.rows, row, track);
    var y = find_track(dispatch.columns, column, track);
    if x.rank > y.rank {
        let swapped = x;
        x = y;
        y = swapped;
    }
    x.factor = bitcast<f32>(u32(clamp(127 + y.exponent - x.exponent, 0, 127)) << 23u);
    y.factor = bitcast<f32>(u32(clamp(127 + x.exponent - y.exponent, 0, 127)) << 23u);
    let padding = (i32(HEIGHT) - x.frames % i32(HEIGHT)) % i32(HEIGHT);
    return Problem(x, y, padding, y.radius, y.radius + y.frames - x.frames);
}

// The same number. The compiler cannot know that, so it cannot merge the sums on the two sides of this call.
fn opaque(number: f32) -> f32 { return bitcast<f32>(bitcast<u32>(number) | dispatch.rows.zero); }

// A column's value, measured from the rows' centre. The centres must cancel before a value is added, or a large centre
// would round it away. The factors are powers of two, so the products are exact whether or not they are fused.
fn column_value(problem: Problem, channel: u32, j: i32) -> f32 {
    let shift = value(problem.y, channel, -1) * problem.y.factor - value(problem.x, channel, -1) * problem.x.factor;
    return opaque(fma(value(problem.y, channel, j), problem.y.factor, opaque(shift)));
}

fn row_value(problem: Problem, channel: u32, i: i32) -> f32 {
    return value(problem.x, channel, max(i, 0)) * problem.x.factor;
}

fn plus_cost(sum: f32, difference: f32) -> f32 {
    if SQUARED { return fma(difference, difference, sum); }
    return sum + abs(difference);
}

// What passes down one column of a strip. The masks have a bit for each row.
struct Chain {
    up: f32,
    // `up` is less than both others; `up` is no greater than either; the sum is less than `up`.
    wins: u32,
    ties: u32,
    leans: u32,
}

// One cell. `behind` is min(diagonal, left), and becomes that of the next column. `term` is the cell's cost if JOINT,
// and otherwise its difference.
fn cell(chain: ptr<function, Chain>, behind: ptr<function, f32>, row: u32, term: f32, inside: bool) {
    let up = (*chain).up;
    let best = min(*behind, up);
    let sum = select(FAR, select(plus_cost(best, term), best + term, JOINT), inside);
    if TRACED {
        (*chain).wins |= select(0u, 1u << row, up < *behind);
        (*chain).ties |= select(0u, 1u << row, up <= *behind);
        (*chain).leans |= select(0u, 1u << row, sum < up);
    }
    *behind = min(up, sum);
    (*chain).up = sum;
}

@compute @workgroup_size(WORKGROUP)
fn sweep(@builtin(global_invocation_id) id: vec3<u32>) {
    thread = id.x;
    if thread >= dispatch.threads { return; }
    let problem = find_problem();
    let band = u32(problem.below + problem.above);
    for (var turn = 0u; turn < dispatch.end_turn; turn += dispatch.span) {
        let strip = dispatch.first_strip + turn / dispatch.span;
        let top = i32(strip * HEIGHT) - problem.padding;
        if top >= problem.x.frames { break; }
        let start = max(top - problem.below, 0);
        let end = min(top + i32(HEIGHT) + problem.above, problem.y.frames);
        let end_above = select(0, top + problem.above, strip > 0u);
        let first = start + i32(max(dispatch.first_turn, turn) - turn);
        let last = min(start + i32(min(dispatch.end_turn - turn, dispatch.span)), end);
        if first >= last { continue; }

        let x# = row_value(problem, 0u, top + #);
        var behind# = select(FAR, 0.0, top + # == 0);
        var leans = 0u;
        if first > start {
            behind# = load_sum(#u);
            leans = load(LEANS_SLOT);
        } else if start > 0 {
            behind0 = load_sum(dispatch.line_slot + u32(start - 1));
        }

        for (var j = first; j < last; j++) {
            let y = column_value(problem, 0u, j);
            var term# = y - x#;
            if JOINT {
                term# = plus_cost(0.0, term#);
                for (var channel = 1u; channel < select(dispatch.width, GUIDES, GUIDES > 0u); channel++) {
                    let other = column_value(problem, channel, j);
                    term# = plus_cost(term#, other - row_value(problem, channel, top + #));
                }
            }
            var chain = Chain(FAR, 0u, 0u, 0u);
            if j < end_above { chain.up = load_sum(dispatch.line_slot + u32(j)); }
            // How far the strip's first row is into the band. It wraps for rows that have left it.
            let depth = u32(j - top + problem.below);
            if BANDED && (depth < HEIGHT - 1u || depth > band) {
                cell(&chain, &behind#, #u, term#, depth - #u <= band);
            } else {
                cell(&chain, &behind#, #u, term#, true);
            }
            store_sum(dispatch.line_slot + u32(j), chain.up);
            if TRACED {
                let slot = dispatch.trace_slot + 2u * (strip * dispatch.span + u32(j - start));
                store(slot, chain.wins | (chain.ties & leans));
                store(slot + 1u, leans);
                leans = chain.leans;
            }
        }

        if last < end {
            store_sum(#u, behind#);
            store(LEANS_SLOT, leans);
        } else if top + i32(HEIGHT) == problem.x.frames {
            store(RESULT_SLOTS, load(dispatch.line_slot + u32(end - 1)));
        }
    }
}

// Follows the trace back from the last cell, a cell a turn, and sums each channel's cost on the way.
@compute @workgroup_size(WORKGROUP)
fn walk(@builtin(global_invocation_id) id: vec3<u32>) {
    thread = id.x;
    if thread >= dispatch.threads { return; }
    let problem = find_problem();
    var i = problem.x.frames - 1;
    var j = problem.y.frames - 1;
    if dispatch.first_turn > 0u {
        i = bitcast<i32>(load(WALK_SLOTS));
        j = bitcast<i32>(load(WALK_SLOTS + 1u));
    }
    for (var turn = dispatch.first_turn; turn < dispatch.end_turn && min(i, j) >= 0; turn++) {
        for (var channel = GUIDES; channel < dispatch.width; channel++) {
            // At first the slot holds stale bits, which may be a NaN's, so the choice is made on integers.
            let sum = bitcast<f32>(select(0u, load(RESULT_SLOTS + channel - GUIDES), turn > 0u));
            let difference = column_value(problem, channel, j) - row_value(problem, channel, i);
            store_sum(RESULT_SLOTS + channel - GUIDES, plus_cost(sum, difference));
        }
        let strip = u32(i + problem.padding) / HEIGHT;
        let row = 1u << (u32(i + problem.padding) % HEIGHT);
        let start = max(i32(strip * HEIGHT) - problem.padding - problem.below, 0);
        let slot = dispatch.trace_slot + 2u * (strip * dispatch.span + u32(j - start));
        let up = (load(slot) & row) != 0u;
        let left = !up && (load(slot + 1u) & row) != 0u;
        i -= select(1, 0, left);
        j -= select(1, 0, up);
    }
    store(WALK_SLOTS, bitcast<u32>(i));
    store(WALK_SLOTS + 1u, bitcast<u32>(j));
}
