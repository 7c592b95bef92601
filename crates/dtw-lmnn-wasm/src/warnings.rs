//! Keeps the library's warnings until JavaScript asks for them.

use std::sync::Mutex;

use dtw_lmnn::{Monitor, Warning};

#[derive(Default)]
pub(crate) struct Warnings(Mutex<Vec<String>>);

impl Warnings {
    pub(crate) fn take(&self) -> Vec<String> {
        self.0.lock().map(|mut all| std::mem::take(&mut *all)).unwrap_or_default()
    }
}

impl Monitor for Warnings {
    fn warn(&self, warning: Warning) {
        if let Ok(mut all) = self.0.lock() {
            all.push(warning.to_string());
        }
    }
}
