//! A feature table: a row for each sample, and a column for each feature.

mod numbering;

use std::collections::{HashMap, HashSet};

use dtw_lmnn_core::nalgebra::DMatrix;
use dtw_lmnn_core::{Labels, Setting, Table, hint};

use crate::error::{Parsed, refuse};
use crate::sheet::roles::{self, Role};
use crate::sheet::{Sheet, layout::Column, layout::Layout};
use crate::{Cut, Description, description::overrule, source::Source, text};
use numbering::{ENOUGH_ROWS, Numbering};

/// The features that a model was trained on.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub(crate) names: Option<&'a [String]>,
    pub(crate) width: usize,
}

/// What each column is for.
#[derive(Clone)]
struct Columns {
    features: Vec<usize>,
    label: Option<usize>,
    group: Option<usize>,
    id: Option<usize>,
}

/// Reads a table to learn from, which must have labels, or one that has the features `wanted`.
pub(crate) fn parse(source: Source, text: &str, wanted: Option<Wanted>) -> Parsed<Table> {
    let sheet = Sheet::new(source, text);
    let layout = Layout::new(source, &sheet)?;
    let columns = Columns::new(source, &layout, wanted)?;
    if columns.features.is_empty() {
        refuse!("the table has no column of features beside its labels");
    }

    if wanted.is_none() {
        columns.explain(source, &layout);
    }
    source.reader.descriptions.iter().for_each(|all| all.add(source.path, &columns.describe(&layout)));

    let (mut values, mut tags) = (Vec::new(), [const { Vec::<String>::new() }; 3]);
    layout.for_each_row(source, |row, _| {
        for &at in &columns.features {
            match layout.value(row, at) {
                Ok(value) if value.is_nan() => refuse!("the cell in column {} has no value", layout.title(at)),
                Err(_) if layout.columns[at].text.is_some() => refuse!([
                    format!("column {} holds text, such as {}", layout.title(at), text::show(row.cell(at))),
                    "; remove it, or name it with ",
                    Setting::Label,
                    ", ",
                    Setting::Group,
                    " or ",
                    Setting::Id
                ]),
                value => values.push(value?),
            }
        }
        for (column, cells) in [columns.label, columns.group, columns.id].into_iter().zip(&mut tags) {
            // New rows may leave their labels open.
            if let Some(at) = column.filter(|&at| wanted.is_none() || !["", "?"].contains(&row.cell(at))) {
                cells.push(layout.tag(row, at)?);
            }
        }
        Ok(())
    })?;

    let rows = values.len() / columns.features.len();
    let mut table = Table::new(DMatrix::from_row_slice(rows, columns.features.len(), &values))?;
    let names = columns.features.iter().map(|&at| layout.columns[at].name.clone());
    match wanted.and_then(|wanted| wanted.names) {
        Some(wanted) => table = table.with_columns(wanted.to_vec())?,
        None if names.clone().all(|name| !name.is_empty()) => table = table.with_columns(names.collect())?,
        None if source.reader.names.len() == columns.features.len() && !layout.has_header => {
            source.uses(&[Setting::Names]);
            table = table.with_columns(source.reader.names.clone())?;
        }
        None => {}
    }
    if wanted.is_none() {
        check_order(source, &layout, &columns, &tags[0])?;
    }
    let [labels, groups, ids] = tags.map(|cells| Some(cells).filter(|cells| cells.len() == rows));
    let table = labels.into_iter().map(Labels::new).try_fold(table, Table::with_labels)?;
    let table = groups.into_iter().map(Labels::new).try_fold(table, Table::with_groups)?;
    Ok(table.with_samples(ids.unwrap_or_else(|| (1..=rows).map(|row| source.name_of(row)).collect()))?)
}

/// A sorted table has one run of each label, and a shuffled one short runs. Long runs that come back are a take's, or
/// those of a table that is sorted by something else first.
fn check_order(source: Source, layout: &Layout, columns: &Columns, labels: &[String]) -> Parsed<()> {
    const LONG_RUN: usize = 5;
    let runs = labels.chunk_by(String::eq).count();
    let is_sorted = runs == labels.iter().collect::<HashSet<_>>().len();
    if labels.len() >= LONG_RUN * runs && !is_sorted && source.reader.format.is_none() && columns.group.is_none() {
        let hint = hint!["if its rows are frames, use ", Setting::Format.to("csv")];
        source.advise("it is read as a feature table, though its labels come and go in long runs", hint);
    }
    let is_doubtful = |&&at: &&usize| is_sorted && numbering::of(layout, at, ENOUGH_ROWS) == Numbering::Perhaps;
    if let Some(&at) = columns.features.iter().find(is_doubtful) {
        refuse!([
            format!("column {} rises from row to row, and so gives the classes away; ", layout.title(at)),
            "if it numbers the rows, use ",
            overrule(at, &layout.columns[at].name, Role::Ignored),
            "; if it is a measurement, use ",
            overrule(at, &layout.columns[at].name, Role::Channel),
        ]);
    }
    Ok(())
}

/// The column named `label` or `class`, or else the last that is not `taken` and does not name subjects or rows.
pub(crate) fn default_label(layout: &Layout, taken: &[Option<usize>]) -> Option<usize> {
    let is_given = |&at: &usize| layout.columns[at].is_given && layout.columns[at].role == Some(Role::Label);
    if let given @ Some(_) = (0..layout.columns.len()).find(is_given) {
        return given;
    }
    let is_remark = |at: usize| roles::has_word(&layout.columns[at].name, "remark remarks comment comments notes");
    let free = || {
        (0..layout.columns.len())
            .rev()
            .filter(|&at| !layout.columns[at].is_margin && !is_remark(at) && !taken.contains(&Some(at)))
            .filter(|&at| !layout.columns[at].is_given)
    };
    let is_named = |&at: &usize| roles::is_one_of(&layout.columns[at].name, "label labels class classlabel");
    let is_tag = |&at: &usize| matches!(layout.columns[at].role, Some(Role::Group | Role::Id));
    // A last column named `group` may hold the classes, as patients and controls, unless labels stand before it.
    let unnumbered = || free().skip_while(|&at| numbering::of(layout, at, ENOUGH_ROWS) == Numbering::Yes);
    let last = unnumbered().next()?;
    let before = unnumbered().find(|at| !is_tag(at));
    let is_label = |&at: &usize| layout.columns[at].text.is_some() || layout.columns[at].role == Some(Role::Label);
    free().find(is_named).or(before.filter(is_label)).or(Some(last))
}

impl Columns {
    fn new(source: Source, layout: &Layout, wanted: Option<Wanted>) -> Parsed<Self> {
        // New rows need not have the columns that the training table had.
        let find = |column: &Option<String>, setting| {
            layout.find(column.as_ref(), setting).or_else(|fault| wanted.map(|_| None).ok_or(fault))
        };
        let reader = source.reader;
        source.uses(&[Setting::Label, Setting::Group, Setting::Id]);
        let named = [
            find(&reader.label_column, Setting::Label)?,
            find(&reader.group_column, Setting::Group)?,
            find(&reader.id_column, Setting::Id)?,
        ];
        let label = named[0].or_else(|| default_label(layout, &named));
        let with_label = Self::around(layout, [label, named[1], named[2]]);
        let Some(wanted) = wanted else { return Ok(with_label.without_numbering(layout, ENOUGH_ROWS)) };

        if let Some(names) = wanted.names.filter(|_| layout.has_header) {
            let features = pick(layout, names)?;
            let spare = |column: Option<usize>| column.filter(|at| !features.contains(at));
            let (label, group, id) = (spare(label), spare(with_label.group), spare(with_label.id));
            return Ok(Self { features, label, group, id });
        }
        // With no names to go by, the width must tell whether there are labels, and whether the rows' numbers were a
        // feature in training.
        let without_label = Self::around(layout, [None, named[1], named[2]]);
        let is_sure = |at: usize| layout.columns[at].role == Some(Role::Label) || layout.columns[at].text.is_some();
        let is_possible = |at: usize| is_sure(at) || layout.stamps(at).iter().all(|label| label.fract() == 0.0);
        let ways = [
            label.is_some_and(is_possible).then_some(with_label),
            (!label.is_some_and(is_sure)).then_some(without_label),
        ];
        let ways: Vec<Self> = ways.into_iter().flatten().collect();
        let counted = |rows| ways.iter().map(move |way| way.clone().without_numbering(layout, rows));
        let mut all = counted(ENOUGH_ROWS).chain(ways.iter().cloned()).chain(counted(2));
        let Some(found) = all.find(|way| way.features.len() == wanted.width) else {
            refuse!("the model takes {} features, and the table has {}", wanted.width, ways[0].features.len());
        };
        Ok(found)
    }

    fn without_numbering(mut self, layout: &Layout, enough_rows: usize) -> Self {
        self.features.retain(|&at| numbering::of(layout, at, enough_rows) != Numbering::Yes);
        self
    }

    fn describe(&self, layout: &Layout) -> Description {
        let column = |(at, own): (usize, &Column)| {
            let tags = [(self.label, Role::Label), (self.group, Role::Group), (self.id, Role::Id)];
            let role = match tags.iter().find(|tag| tag.0 == Some(at)) {
                Some(&(_, role)) => role,
                None if self.features.contains(&at) => Role::Channel,
                None if own.text.is_none() && numbering::of(layout, at, 2) == Numbering::Yes => Role::Counter,
                None => Role::Ignored,
            };
            crate::Column { is_text: own.text.is_some(), ..crate::Column::new(&own.name, role) }
        };
        let columns = layout.columns.iter().enumerate().map(column).collect();
        Description { columns, cuts: vec![Cut::Row], stated_rate: None, ..layout.describe() }
    }

    /// Names the columns that are left out though they have no role.
    fn explain(&self, source: Source, layout: &Layout) {
        let used: HashSet<usize> =
            self.features.iter().copied().chain([self.label, self.group, self.id].into_iter().flatten()).collect();
        let left_out = |is_so: &dyn Fn(&Column) -> bool| -> Vec<usize> {
            (0..layout.columns.len())
                .filter(|at| !used.contains(at) && !layout.columns[*at].is_margin && is_so(&layout.columns[*at]))
                .filter(|&at| !layout.columns[at].is_given)
                .collect()
        };
        if let (prose @ [_, ..], Some(label)) = (&left_out(&Column::holds_prose)[..], self.label) {
            let oddity = format_args!(
                "{}, while {} gives the labels",
                layout.left_out(prose, ["holds text", "hold text"]),
                layout.title(label)
            );
            source.advise(
                oddity,
                hint!["to use it, name it with ", Setting::Label, ", ", Setting::Group, " or ", Setting::Id],
            );
        }
        if let clocks @ [_, ..] = &left_out(&|column| column.role == Some(Role::Time) && column.text.is_none())[..] {
            source.warn(layout.left_out(clocks, ["ticks like a clock", "tick like clocks"]));
        }
        if let counters @ [first, ..] = &left_out(&|column| column.role.is_none() && column.text.is_none())[..] {
            let hint =
                hint!["if it is a measurement, use ", overrule(*first, &layout.columns[*first].name, Role::Channel)];
            source.advise(layout.left_out(counters, ["only numbers the rows", "only number the rows"]), hint);
        }
    }

    /// Every column is a feature, except for these, for text, and for those that hold a group, an id or a clock.
    fn around(layout: &Layout, taken: [Option<usize>; 3]) -> Self {
        let free = (0..layout.columns.len()).filter(|&at| !layout.columns[at].is_margin && !taken.contains(&Some(at)));
        let with_role = |role: Role| {
            roles::foremost(
                free.clone()
                    .filter(|&at| layout.columns[at].role == Some(role))
                    .map(|at| (at, layout.columns[at].name.as_str())),
            )
        };
        let is_feature = |&at: &usize| {
            let column = &layout.columns[at];
            if column.is_given {
                return column.role == Some(Role::Channel);
            }
            let numbers_rows = || layout.has_header && column.role.is_some_and(Role::is_clock) && layout.ticks(at);
            !(matches!(column.role, Some(Role::Group | Role::Id))
                || roles::is_one_of(&column.name, "unnamed0")
                || column.holds_prose()
                || numbers_rows())
        };
        let [label, group, id] = taken;
        let features = free.clone().filter(is_feature).collect();
        Self { features, label, group: group.or(with_role(Role::Group)), id: id.or(with_role(Role::Id)) }
    }
}

/// The columns with these names, which may be in another case.
fn pick(layout: &Layout, names: &[String]) -> Parsed<Vec<usize>> {
    let own = || layout.columns.iter().map(|column| &column.name).zip(0..);
    let exact: HashMap<&String, usize> = own().collect();
    let loose: HashMap<String, usize> = own().map(|(name, at)| (name.to_lowercase(), at)).collect();
    let find = |name: &String| exact.get(name).or_else(|| loose.get(&name.to_lowercase())).copied();
    let missing: Vec<&String> = names.iter().filter(|name| find(name).is_none()).collect();
    if !missing.is_empty() {
        refuse!("it lacks {} of the model's {} columns: {}", missing.len(), names.len(), text::list(&missing));
    }
    Ok(names.iter().filter_map(find).collect())
}
