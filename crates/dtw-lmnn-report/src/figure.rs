//! The frame around a drawing: its title, its caption, and the buttons that save it.

use maud::{Markup, Render, html};

use crate::plot::{INK, WIDTH};
use crate::sheet;

pub(crate) struct Figure {
    /// Its anchor, and the name of its saved files.
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) caption: String,
    pub(crate) height: f64,
    /// SVG elements. They are styled by attributes, so that a saved figure looks the same.
    pub(crate) drawing: Markup,
    /// The numbers, header first, with users' text made safe for a spreadsheet.
    pub(crate) numbers: Vec<Vec<String>>,
}

impl Render for Figure {
    fn render(&self) -> Markup {
        let mut csv = Vec::new();
        let csv = sheet::write(&mut csv, b',', self.numbers.iter().cloned()).map(|()| String::from_utf8_lossy(&csv));
        html! {
            figure id=(self.id) data-csv=[csv.ok()] {
                h3 { (self.title) }
                svg viewBox={ "0 0 " (WIDTH) " " (self.height) } width=(WIDTH) height=(self.height) role="img"
                    aria-label=(self.title) font-family="Helvetica, Arial, sans-serif" font-size="11" fill=(INK) {
                    rect width="100%" height="100%" fill="white" {}
                    (self.drawing)
                }
                figcaption { (self.caption) button data-save="svg" { "SVG" } button data-save="csv" { "CSV" } }
            }
        }
    }
}

pub(crate) fn header(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| sheet::text(name)).collect()
}

/// A row of a figure's numbers: names, then values.
pub(crate) fn row(names: &[&str], values: impl IntoIterator<Item = f64>) -> Vec<String> {
    header(names).into_iter().chain(values.into_iter().map(|value| value.to_string())).collect()
}

pub(crate) fn table(caption: &str, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Markup {
    html! {
        table {
            caption { (caption) }
            tr { @for name in header { th { (name) } } }
            @for row in rows { tr { @for cell in row { td { (cell) } } } }
        }
    }
}
