//! A table's body, parsed once and held column by column.

use std::{cell::OnceCell, collections::HashMap};

use crate::error::{Parsed, Place};
use crate::sheet::{Row, Sheet};
use crate::{Column, Cut, Role, clock, text};

pub(crate) struct Cells<'a> {
    pub(super) sheet: &'a Sheet<'a>,
    /// For each column, its numbers or seconds; none if it holds words or is ignored.
    pub(crate) numbers: Vec<Vec<f64>>,
    words: Vec<OnceCell<Words>>,
    /// Where each row begins in the text.
    offsets: Vec<usize>,
    /// The rows that follow a blank line or a repeated header.
    pub(super) breaks: Vec<(usize, Cut)>,
}

/// A column of words, each of which is held once.
#[derive(Clone, Default)]
pub(crate) struct Words {
    /// For each row, the place of its word in `names`.
    pub(super) codes: Vec<usize>,
    pub(super) names: Vec<String>,
    index: HashMap<String, usize>,
}

impl Words {
    fn push(&mut self, cell: &str, spell: impl Fn(&str) -> Parsed<String>) -> Parsed<()> {
        let code = match self.codes.last().filter(|&&last| self.names[last] == cell) {
            Some(&last) => last,
            None => *self.index.entry(spell(cell)?).or_insert_with_key(|word| {
                self.names.push(word.clone());
                self.names.len() - 1
            }),
        };
        self.codes.push(code);
        Ok(())
    }

    pub(crate) fn at(&self, row: usize) -> &str {
        &self.names[self.codes[row]]
    }
}

impl Column {
    fn holds_words(&self) -> bool {
        matches!(self.role, Role::Id | Role::Label | Role::Group) || self.is_text && !self.role.is_measured()
    }

    /// The number in its cell, which is the row's at `at`; NaN in a gap.
    #[inline]
    pub(crate) fn number(&self, sheet: &Sheet, row: &Row, at: usize) -> Parsed<f64> {
        let cell = row.cell(at);
        match self.role {
            Role::Time if self.is_text => Ok(clock::seconds(cell).unwrap_or(f64::NAN)),
            Role::Counter => Ok(sheet.number(cell).unwrap_or(f64::NAN)),
            _ => sheet.value(cell, || text::title(at, &self.name)),
        }
    }
}

impl Role {
    /// Whether a column with this role must hold numbers or times.
    fn is_measured(self) -> bool {
        self.is_clock() || matches!(self, Self::Channel | Self::Confidence | Self::Place)
    }
}

impl<'a> Cells<'a> {
    pub(crate) fn new(sheet: &'a Sheet, columns: &[Column]) -> Self {
        /// Room for this many rows spares a short file most of its allocations.
        const ROOM: usize = 128;
        let room = |column: &Column| Vec::with_capacity(if column.role.is_measured() { ROOM } else { 0 });
        let words = |column: &Column| if column.holds_words() { Words::default().into() } else { OnceCell::new() };
        let (numbers, words) = (columns.iter().map(room).collect(), columns.iter().map(words).collect());
        Self { sheet, numbers, words, offsets: Vec::new(), breaks: Vec::new() }
    }

    pub(crate) fn push(&mut self, columns: &[Column], row: &Row) -> Parsed<()> {
        for (at, (column, (numbers, words))) in
            columns.iter().zip(self.numbers.iter_mut().zip(&mut self.words)).enumerate()
        {
            match (words.get_mut(), column.role) {
                (None, Role::Ignored) => {}
                (None, _) => numbers.push(column.number(self.sheet, row, at)?),
                (Some(words), Role::Ignored) => words.push(row.cell(at), |cell| Ok(text::composed(cell)))?,
                (Some(words), _) => words.push(row.cell(at), text::tag)?,
            }
        }
        self.offsets.push(row.offset);
        Ok(())
    }

    pub(crate) fn rows(&self) -> usize {
        self.offsets.len()
    }

    pub(super) fn place(&self, row: usize) -> Place {
        Place::Line(self.sheet.line(self.offsets[row]))
    }

    /// A column as words, even if it holds numbers.
    pub(crate) fn words(&self, column: usize) -> &Words {
        self.words[column].get_or_init(|| {
            let mut words = Words::default();
            for number in &self.numbers[column] {
                // Nothing can fail in spelling a number.
                let _ = words
                    .push(&if number.is_nan() { String::new() } else { number.to_string() }, |word| Ok(word.into()));
            }
            words
        })
    }

    pub(super) fn set_words(&mut self, column: usize, words: Words) {
        self.words[column] = words.into();
    }

    /// A column's numbers in these rows.
    pub(super) fn gather(&self, column: usize, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.numbers[column][row]).collect()
    }

    /// Parts rows by their words in some columns. The parts are in the order of their first rows.
    pub(crate) fn part_by(&self, columns: &[usize], rows: &[usize]) -> Vec<Vec<usize>> {
        if columns.is_empty() {
            return vec![rows.into()];
        }
        let words: Vec<&Words> = columns.iter().map(|&at| self.words(at)).collect();
        let (mut index, mut parts, mut key) = (HashMap::<Vec<usize>, usize>::new(), Vec::new(), Vec::new());
        for &row in rows {
            key.clear();
            key.extend(words.iter().map(|words| words.codes[row]));
            let at = index.get(&key).copied().unwrap_or_else(|| {
                index.insert(key.clone(), parts.len());
                parts.push(Vec::new());
                parts.len() - 1
            });
            parts[at].push(row);
        }
        parts
    }

    /// Sorts rows by a column's numbers, unless it has a gap. Equal ones keep their order.
    pub(super) fn sort(&self, column: usize, rows: &mut [usize]) {
        let stamps = &self.numbers[column];
        if rows.iter().all(|&row| !stamps[row].is_nan()) {
            rows.sort_by(|&a, &b| stamps[a].total_cmp(&stamps[b]));
        }
    }
}
