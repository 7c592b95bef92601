//! NumPy's archive of named arrays: one of values, and perhaps one of labels and one of groups.

use std::io::Cursor;

use dtw_lmnn_core::{Recording, Setting};
use zip::ZipArchive;

use super::npy::Array;
use crate::collection::pattern::Tags;
use crate::error::{Parsed, refuse};
use crate::sheet::roles::{self, Role};
use crate::{packed, source::Source, text};

/// Labels from `outside` take the place of the archive's own.
pub(crate) fn parse(source: Source, bytes: &[u8], outside: Option<Vec<Tags>>) -> Parsed<Vec<Recording>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(packed::damaged)?;
    let mut names: Vec<String> =
        archive.file_names().filter_map(|name| Some(name.ok()?.strip_suffix(".npy")?.into())).collect();
    names.sort();
    let data = choose(source, &names)?;
    let mut unpack = |name: &str| packed::unpack(archive.by_name(&format!("{name}.npy")).map_err(packed::damaged)?);

    let bytes = unpack(data)?;
    let array = Array::parse(&bytes).map_err(|fault| fault.within(data))?;
    // `X_train` goes with `y_train`, `train_x` with `train_y`, and `X` with `y`.
    let mut list = |role: Role| {
        let Some(name) = names.iter().find(|name| role_of(name) == Some(role) && split_of(name) == split_of(data))
        else {
            return Ok(Vec::new());
        };
        let list = Array::parse(&unpack(name)?).and_then(|list| list.labels()).map_err(|fault| fault.within(name))?;
        if list.len() != array.samples() {
            refuse!("{data} has {} samples, and {name} has {} entries", array.samples(), list.len());
        }
        Ok(list)
    };
    let tags = match outside {
        Some(tags) => tags,
        None => {
            let (mut labels, mut groups) = (list(Role::Label)?.into_iter(), list(Role::Group)?.into_iter());
            (0..labels.len().max(groups.len())).map(|_| Tags { label: labels.next(), group: groups.next() }).collect()
        }
    };
    array.recordings(source, &tags)
}

/// The array of values: the one that was named, or the only one, or the only one that is named like values.
fn choose<'a>(source: Source, names: &'a [String]) -> Parsed<&'a str> {
    source.uses(&[Setting::Array]);
    let all = |is_wanted: &dyn Fn(&str) -> bool| names.iter().filter(|name| is_wanted(name)).collect::<Vec<_>>();
    let choices = match &source.reader.array {
        Some(wanted) => vec![all(&|name| name == wanted)],
        None => vec![all(&|name| role_of(name).is_none()), all(&|name| roles::has_word(name, "x data"))],
    };
    match choices.iter().find(|choice| choice.len() == 1) {
        Some(only) => Ok(only[0]),
        None if names.is_empty() => refuse!("the archive holds no arrays"),
        None => refuse!([
            format!("it holds the arrays {}; name that of the values with ", text::list(names)),
            Setting::Array
        ]),
    }
}

fn role_of(name: &str) -> Option<Role> {
    let is_label = name == "arr_1" || roles::has_word(name, "y label labels class classes target targets");
    let is_group = roles::has_word(name, "group groups subject subjects");
    is_label.then_some(Role::Label).or(is_group.then_some(Role::Group))
}

/// The part of a data set that a name speaks of.
fn split_of(name: &str) -> Option<&'static str> {
    ["train", "test", "val"].into_iter().find(|split| name.to_lowercase().contains(split))
}
