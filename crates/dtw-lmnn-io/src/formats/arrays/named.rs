//! Files of named arrays: one of values, and perhaps one of labels and one of groups.

use dtw_lmnn_core::{Recording, Setting, Take, hint};

use super::{Array, axes};
use crate::collection::pattern::Tags;
use crate::error::{Parsed, refuse};
use crate::sheet::roles::{Role, has_word, is_one_of, words};
use crate::{formats::csv, frames, source::Source, text};

/// Words in the name of an array of values.
const VALUES: &str = "x xtrain xtest xval data";

/// What a name stands for.
#[derive(Clone)]
#[cfg_attr(not(feature = "containers"), expect(dead_code, reason = "only MATLAB has more than arrays"))]
pub(crate) enum Value<'a> {
    Array(Array<'a>),
    Lines(Vec<String>),
    Cells(Vec<Self>),
    /// Something that is not read, and why.
    Other(&'static str),
}

/// Labels from `outside` take the place of the file's own.
pub(crate) fn read<'a>(
    source: Source,
    mut names: Vec<String>,
    get: impl Fn(&str) -> Parsed<Value<'a>>,
    outside: &[Tags],
) -> Parsed<Vec<Recording>> {
    names.sort();
    let get = |name: &str| get(name).map_err(|fault| fault.within(name));
    let rate = names.iter().find(|name| is_rate(name)).and_then(|name| get(name).ok()?.scalar());
    if let Some(table) = side_by_side(&names, get).filter(|_| source.reader.array.is_none() && outside.is_empty()) {
        let takes = csv::parse(source, &table)?.into_iter().flat_map(Take::into_trials);
        return Ok(takes
            .map(|one| if one.frame_rate().is_some() { one } else { frames::with_rate(one, rate) })
            .collect());
    }
    let data = choose(source, &names, |name| get(name).map(|value| value.bulk()))?;
    let list = |role| match companion(&names, data, role)? {
        Some(name) => Ok(Some((name, get(name)?.labels().map_err(|fault| fault.within(name))?))),
        None => Parsed::Ok(None),
    };
    let lists = [if outside.is_empty() { list(Role::Label)? } else { None }, list(Role::Group)?];
    let count = lists.iter().flatten().map(|(_, list)| list.len()).chain([outside.len()]).max().unwrap_or(0);

    let value = match get(data)? {
        // MATLAB's users often put the samples last.
        Value::Array(array) if matches!(array.shape[..], [first, _, last] if first != count && last == count) => {
            Value::Array(array.rotated())
        }
        value => value,
    };
    let samples = match &value {
        Value::Array(array) => axes::samples(array, count),
        Value::Cells(cells) => cells.len(),
        Value::Lines(_) => refuse!("{data} holds text, and no values"),
        Value::Other(why) => refuse!("{data}: {why}"),
    };
    if let Some((name, list)) = lists.iter().flatten().find(|(_, list)| list.len() != samples) {
        refuse!("{data} has {samples} samples, and {name} has {} entries", list.len());
    }
    let entry = |list: usize, at: usize| lists[list].as_ref().and_then(|(_, list)| list.get(at).cloned());
    let tags = |at| {
        let Tags { label, group } = outside.get(at).cloned().unwrap_or_default();
        Tags { label: label.or(entry(0, at)), group: group.or(entry(1, at)) }
    };
    let tags: Vec<Tags> = (0..count).map(tags).collect();
    let recordings = match &value {
        Value::Array(array) => axes::recordings(source, array, &tags),
        other => axes::of_cells(source, other.cells(), &tags),
    };
    let recordings = recordings.map_err(|fault| fault.within(data))?;

    let is_unread = |name: &&String| *name != data && role_of(name).is_none() && !is_rate(name);
    let unread: Vec<_> = names.iter().filter(is_unread).collect();
    if source.reader.array.is_none() && !unread.is_empty() {
        let oddity = format_args!("the values are those of {}, and not of {}", text::show(data), text::list(&unread));
        source.advise(oddity, hint!["to read another, name it with ", Setting::Array]);
    }
    Ok(recordings.into_iter().map(|recording| frames::with_rate(recording, rate)).collect())
}

/// The table that the arrays make, if they are the columns of one recording, as `t`, `acc` and `gyr` or `x` and `y` are.
fn side_by_side<'a>(names: &[String], get: impl Fn(&str) -> Parsed<Value<'a>>) -> Option<String> {
    const MOST_COLUMNS: usize = 4;
    let is_list = |name: &str| matches!(get(name), Ok(Value::Array(array)) if array.is_list());
    let is_axis = |name: &str| name.eq_ignore_ascii_case("y") && (is_list("x") || is_list("X"));
    let mut columns: Vec<(String, Vec<f64>)> = Vec::new();
    let mut arrays = 0;
    for name in names {
        (role_of(name).is_none() || is_axis(name)).then_some(())?;
        let Some(Value::Array(array)) = get(name).ok().filter(|value| value.bulk() > 0) else { continue };
        let long = usize::from(array.shape.len() == 2 && array.shape[1] > array.shape[0]);
        let axes = [None, (array.shape.len() == 2).then_some(1 - long), Some(long)];
        let width = array.extent(axes[1]);
        (array.shape.len() <= 2 && width <= MOST_COLUMNS && (width == 1 || !has_word(name, VALUES))).then_some(())?;
        let heading = |at: usize| if width == 1 { name.clone() } else { format!("{name}.{}", at + 1) };
        let values = array.series(axes, 0);
        columns.extend(values.chunks(array.shape[long]).enumerate().map(|(at, own)| (heading(at), own.into())));
        arrays += 1;
    }
    let rows = columns.first()?.1.len();
    (arrays > 1 && columns.iter().all(|(_, values)| values.len() == rows)).then_some(())?;
    let line = |cells: Vec<String>| cells.join(",") + "\n";
    let header = line(columns.iter().map(|(name, _)| format!("\"{}\"", name.replace('"', "\"\""))).collect());
    let rows = (0..rows).map(|row| line(columns.iter().map(|(_, values)| values[row].to_string()).collect()));
    Some([header].into_iter().chain(rows).collect())
}

/// The array of values: the one that was named, or the only one, or the only one that is named like values, or the
/// only one of the greatest `bulk`.
fn choose<'a>(source: Source, names: &'a [String], bulk: impl Fn(&str) -> Parsed<usize>) -> Parsed<&'a str> {
    source.uses(&[Setting::Array]);
    let only = |found: Vec<&'a String>| (found.len() == 1).then(|| found[0].as_str());
    let others = || names.iter().filter(|name| role_of(name).is_none());
    let chosen = match &source.reader.array {
        Some(wanted) => only(names.iter().filter(|name| *name == wanted).collect()),
        None => only(others().collect())
            .or_else(|| only(others().filter(|name| has_word(name, VALUES)).collect()))
            .or_else(|| {
                let bulks: Vec<_> = others().filter_map(|name| Some((name, bulk(name).ok()?))).collect();
                let most = bulks.iter().map(|&(_, bulk)| bulk).max()?;
                only(bulks.into_iter().filter(|&(_, bulk)| bulk == most).map(|(name, _)| name).collect())
            }),
    };
    match chosen {
        Some(name) => Ok(name),
        None if names.is_empty() => refuse!("it holds no arrays"),
        None => refuse!([
            format!("it holds the arrays {}; name that of the values with ", text::list(names)),
            Setting::Array
        ]),
    }
}

/// The list of labels or groups for `data`: `y_train` goes with `X_train`, and `y` with `X`. Of several, `y` comes
/// first, and then the name with the fewest words.
fn companion<'a>(names: &'a [String], data: &str, role: Role) -> Parsed<Option<&'a str>> {
    let split_of = |name: &str| ["train", "test", "val"].into_iter().find(|split| name.to_lowercase().contains(split));
    let fits = |name: &&String| *name != data && role_of(name) == Some(role) && split_of(name) == split_of(data);
    // Beside a list of subjects, `group` means a cohort.
    let rank = |name: &&String| (!has_word(name, "y"), has_word(name, "group groups"), words(name).count());
    let best = names.iter().filter(fits).map(|name| rank(&name)).min();
    match names.iter().filter(fits).filter(|name| Some(rank(name)) == best).collect::<Vec<_>>()[..] {
        ref several @ [_, _, ..] if role == Role::Label => refuse!([
            format!("any of {} may hold the labels; name the right one y, or give a file to ", text::list(several)),
            Setting::Labels
        ]),
        ref found => Ok(found.first().map(|name| name.as_str())),
    }
}

/// `subject_labels` holds groups, and `class_names` has an entry for each class and not for each sample.
fn role_of(name: &str) -> Option<Role> {
    const GROUP: &str =
        "group groups subject subjects participant participants person persons user users patient patients";
    const LABEL: &str = "y ytrain ytest yval label labels class classes target targets";
    match () {
        () if has_word(name, "name names map n num count") && has_word(name, LABEL) => Some(Role::Id),
        () if has_word(name, GROUP) && !has_word(name, VALUES) => Some(Role::Group),
        () if has_word(name, LABEL) || name == "arr_1" => Some(Role::Label),
        () => None,
    }
}

fn is_rate(name: &str) -> bool {
    let field = name.rsplit('.').next().unwrap_or(name);
    is_one_of(field, "fs fps rate srate sfreq samplerate samplingrate framerate samplingfrequency")
}

impl Value<'_> {
    /// 2 for what may be several channels, 1 for a list of numbers, and 0 for anything else.
    fn bulk(&self) -> usize {
        match self {
            Self::Array(array) if array.is_text() || self.scalar().is_some() => 0,
            Self::Array(array) => 2 - usize::from(array.is_list()),
            Self::Cells(cells) => 2 * usize::from(cells.iter().any(|cell| cell.bulk() > 0)),
            Self::Lines(_) | Self::Other(_) => 0,
        }
    }

    fn cells(&self) -> &[Self] {
        if let Self::Cells(cells) = self { cells } else { &[] }
    }

    fn scalar(&self) -> Option<f64> {
        let Self::Array(array) = self else { return None };
        (!array.is_text() && array.shape.iter().all(|&extent| extent == 1)).then(|| array.number(0))
    }

    fn labels(&self) -> Parsed<Vec<String>> {
        match self {
            Self::Array(array) => array.labels(),
            Self::Lines(lines) => Ok(lines.clone()),
            Self::Cells(cells) => {
                let only = |(at, cell): (usize, &Self)| match <[String; 1]>::try_from(cell.labels()?) {
                    Ok([label]) => Ok(label),
                    Err(_) => refuse!("cell {} does not hold one label", at + 1),
                };
                cells.iter().enumerate().map(only).collect()
            }
            Self::Other(why) => refuse!("{why}"),
        }
    }
}
