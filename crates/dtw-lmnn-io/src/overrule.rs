//! The settings that overrule a part of a table's [`Description`].

use std::{path::Path, str::FromStr};

use crate::sheet::roles;
use crate::{Cut, Description, Descriptions, Error, Format, Reader, Role};

/// What the user has said of tables.
#[derive(Debug, Clone, Default)]
pub(crate) struct Given {
    pub(crate) roles: Vec<(String, Role)>,
    pub(crate) separator: Option<u8>,
    pub(crate) decimal_mark: Option<char>,
    pub(crate) header_line: Option<usize>,
    /// In place of the cuts that neither an id, a group nor a label makes.
    pub(crate) cuts: Option<Vec<Cut>>,
    pub(crate) rate: Option<f64>,
}

fn invalid<T>(message: String) -> Result<T, Error> {
    Err(Error::Setting(message))
}

impl Reader {
    /// How each table in a file, folder or manifest is read. Tables that are read alike share one description.
    ///
    /// ```no_run
    /// for column in &dtw_lmnn_io::Reader::default().describe("take.csv")?[0].columns {
    ///     println!("{}: {}", column.name, column.role);
    /// }
    /// # Ok::<(), dtw_lmnn_io::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn describe(&self, path: impl AsRef<Path>) -> Result<Vec<Description>, Error> {
        let descriptions = Descriptions::default();
        let reader = self.clone().with_descriptions(&descriptions);
        match reader.format_of(&path)? {
            Some(Format::Table) => drop(reader.read_table(path)?),
            _ => drop(reader.read(path)?),
        }
        Ok(descriptions.take())
    }

    /// Has the description of each table put into `descriptions` as it is read.
    pub fn with_descriptions(self, descriptions: &Descriptions) -> Self {
        Self { descriptions: Some(descriptions.clone()), ..self }
    }

    /// Gives a role to the column with this name, or with this number from 1, in each table that has it.
    pub fn with_role(mut self, column: impl Into<String>, role: Role) -> Self {
        self.tables.roles.push((column.into(), role));
        self
    }

    /// Says what parts a table's cells: one character, `tab`, or `space` for any run of spaces.
    ///
    /// # Errors
    /// For anything else, or a character that a number may hold.
    pub fn with_separator(mut self, separator: &str) -> Result<Self, Error> {
        self.tables.separator = Some(match separator.as_bytes() {
            b"tab" | b"\t" | b"\\t" => b'\t',
            b"space" | b" " => b' ',
            &[mark] if mark.is_ascii_punctuation() && !b".+-\"".contains(&mark) => mark,
            _ => return invalid(format!("the separator is tab, space or one mark such as ;, not {separator}")),
        });
        Ok(self)
    }

    /// Says whether a table's decimal mark is `.` or `,`.
    ///
    /// # Errors
    /// For any other character.
    pub fn with_decimal_mark(mut self, mark: char) -> Result<Self, Error> {
        self.tables.decimal_mark = Some(mark);
        if matches!(mark, '.' | ',') { Ok(self) } else { invalid(format!("the decimal mark is . or ,, not {mark}")) }
    }

    /// Says which line of a table names its columns, counted from 1. With 0, none does.
    pub fn with_header_line(mut self, line: usize) -> Self {
        self.tables.header_line = Some(line);
        self
    }

    /// Says where a table's recordings end, beside where its id, group or label changes: after a number of frames,
    /// at `blank-lines`, or `never`.
    ///
    /// # Errors
    /// For anything else.
    pub fn with_cut(mut self, cut: &str) -> Result<Self, Error> {
        self.tables.cuts = Some(match (cut, usize::from_str(cut)) {
            ("never", _) => Vec::new(),
            ("blank-lines", _) => vec![Cut::BlankLine],
            (_, Ok(frames @ 1..)) => vec![Cut::Every(frames)],
            _ => return invalid(format!("a cut is a number of frames, blank-lines or never, not {cut}")),
        });
        Ok(self)
    }

    /// Gives the frames per second at which tables were recorded, whatever their clocks say.
    ///
    /// # Errors
    /// Unless it is positive and finite.
    pub fn with_recorded_rate(mut self, rate: f64) -> Result<Self, Error> {
        self.tables.rate = Some(rate);
        if rate > 0.0 && rate.is_finite() { Ok(self) } else { invalid(format!("a rate must be positive, not {rate}")) }
    }

    /// Gives the unit of clocks that state none: `s`, `ms`, `us` or `ns`, or a multiple such as `0.1ms`.
    ///
    /// # Errors
    /// For any other word.
    pub fn with_time_unit(self, unit: &str) -> Result<Self, Error> {
        let (count, name) = unit.split_at(unit.find(char::is_alphabetic).unwrap_or(0));
        let count = if count.is_empty() { Some(1.0) } else { count.trim().parse().ok() };
        match count.zip(roles::time_unit(name)).map(|(count, size): (f64, f64)| count * size) {
            Some(size) if size > 0.0 && size.is_finite() => Ok(Self { time_unit: Some(size), ..self }),
            _ => invalid(format!("{unit} is not a unit of time; the units are s, ms, us and ns")),
        }
    }
}
