//! Delimited text that arrives a line at a time, so that its dialect must be known from what came before.

use super::dialect::{Decimal, Votes};
use super::{Row, Sheet};

pub(crate) struct LineSheet {
    /// It has the dialect, and no text.
    pub(crate) sheet: Sheet<'static>,
    /// `None` if the user gave the decimal mark.
    votes: Option<Votes>,
}

impl LineSheet {
    /// For the lines that are like those of `sample`.
    pub(crate) fn like(sample: &Sheet, is_decimal_given: bool) -> Self {
        let sheet = Sheet { text: "".into(), dialect: sample.dialect.clone(), decimal: sample.decimal };
        let mut lines = Self { sheet, votes: (!is_decimal_given).then(Votes::default) };
        sample.rows().owned().for_each(|row| lines.vote(&row));
        lines
    }

    /// A quote that is never closed ends with its line, so it cannot swallow later rows.
    pub(crate) fn split(&mut self, line: &str) -> Row {
        let dialect = &self.sheet.dialect;
        let text = dialect.plain(line);
        let row = if text.contains('"') {
            let sheet = Sheet { text, dialect: dialect.clone(), decimal: Decimal::Point };
            sheet.rows().next().cloned().unwrap_or_default()
        } else {
            Row { cells: text.split(char::from(dialect.delimiter())).collect(), ..Row::default() }
        };
        self.vote(&row);
        row
    }

    /// The first rows may all be whole numbers, so later ones may yet settle the decimal mark.
    fn vote(&mut self, row: &Row) {
        if let Some(votes) = &mut self.votes {
            votes.count(row.cells());
            self.sheet.decimal = votes.winner(self.sheet.dialect.separator);
        }
    }
}
