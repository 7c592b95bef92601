//! The library's errors and messages, in Python's types and with Python's names for settings.

use std::io;

use dtw_lmnn::{Error, ErrorKind, Mention, Setting, prepare::Preparation};
use pyo3::{import_exception, prelude::*};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

import_exception!(dtw_lmnn._errors, DataError);
import_exception!(dtw_lmnn._errors, MemoryLimitError);
import_exception!(dtw_lmnn._errors, ModelError);
import_exception!(dtw_lmnn._errors, SettingError);

/// Any stage's error as a Python exception.
pub(crate) fn raise(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.worded(spell);
    match error.kind() {
        ErrorKind::Setting => SettingError::new_err(message),
        ErrorKind::Memory => MemoryLimitError::new_err(message),
        ErrorKind::Model => ModelError::new_err(message),
        // PyO3 picks the subclass of OSError, such as FileNotFoundError.
        ErrorKind::Io => io::Error::new(io_kind(&error), message).into(),
        _ => DataError::new_err(message),
    }
}

fn io_kind(error: &Error) -> io::ErrorKind {
    match error {
        Error::File { cause, .. } => io_kind(cause),
        Error::Io(cause) | Error::Read(dtw_lmnn::io::Error::Io { cause, .. }) => cause.kind(),
        _ => io::ErrorKind::Other,
    }
}

/// A setting as a Python user writes it: `solver='diagonal'`, or `preparation={'max_gap': ...}`.
pub(crate) fn spell(mention: &Mention) -> String {
    let (name, preparation) = (mention.setting.name(), json!(Preparation::default()));
    let given = mention.value.as_deref().map(|value| value.trim_matches('\''));
    let value = match (mention.setting, preparation.get(name), given) {
        (
            Setting::FramesFirst
            | Setting::ChannelsFirst
            | Setting::SeriesRows
            | Setting::C3dExtras
            | Setting::KeepExamples,
            ..,
        ) => "True".into(),
        (Setting::Test, ..) => "...".into(),
        (Setting::Join, _, Some(when)) => if when == "always" { "True" } else { "False" }.into(),
        // Preparation's switches are on unless a flag turns them off.
        (_, Some(Value::Bool(true)), _) => "False".into(),
        (.., None) => "...".into(),
        (Setting::Roles, _, Some(role)) => format!("{{'{}'}}", role.replace('=', "': '")),
        (Setting::HeadingMarkers, _, Some(names)) => format!("['{}']", names.replace(',', "', '")),
        (_, Some(Value::Array(_)), Some(pattern)) => format!("['{pattern}']"),
        (.., Some(number)) if number.parse::<f64>().is_ok() => number.into(),
        (.., Some(text)) => format!("'{text}'"),
    };
    match mention.setting {
        Setting::Threads => "n_jobs".into(),
        Setting::PairStorage => format!("settings={{'{name}': {value}}}"),
        _ if preparation.get(name).is_some() => format!("preparation={{'{name}': {value}}}"),
        _ => format!("{name}={value}"),
    }
}

/// Reads settings. An error names the one at fault.
pub(crate) fn from_json<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    // By way of a value, so that the message has no line and column of a text that the user never saw.
    let value: Value = serde_json::from_str(text).map_err(|cause| SettingError::new_err(cause.to_string()))?;
    serde_path_to_error::deserialize(value).map_err(|cause| SettingError::new_err(cause.to_string()))
}

pub(crate) fn to_json(value: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(|cause| DataError::new_err(cause.to_string()))
}
