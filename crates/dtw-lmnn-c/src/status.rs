//! Turns errors and panics into codes.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use dtw_lmnn::ErrorKind;

/// How a call went.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// It succeeded.
    Ok = 0,
    /// A pointer is null or misaligned.
    BadPointer = 1,
    /// A length does not fit the model or the other lengths.
    BadLength = 2,
    /// Another argument is not allowed.
    BadArgument = 3,
    /// The bytes are no model that this library opens.
    BadModel = 4,
    /// The frames, or the kind of model, do not allow the job.
    BadData = 5,
    /// The library has a fault. Please report it, and free any spotter that the call took.
    Internal = 6,
}

pub(crate) struct Failure(pub(crate) Status, pub(crate) String);

impl<E: Into<dtw_lmnn::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        let status = match error.kind() {
            ErrorKind::Setting => Status::BadArgument,
            ErrorKind::Model => Status::BadModel,
            _ => Status::BadData,
        };
        Self(status, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Why the latest call that failed on this thread did so. The text lasts until the next one fails there.
#[unsafe(no_mangle)]
pub extern "C" fn dtw_lmnn_last_error() -> *const c_char {
    LAST_ERROR.try_with(|text| text.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// C's text ends at a zero, so one within it is replaced.
pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// Runs the `job`, and lets no panic out.
pub(crate) fn guarded(job: impl FnOnce() -> Result<(), Failure>) -> Status {
    let panicked = |_| Err(Failure(Status::Internal, "dtw-lmnn panicked; please report this".into()));
    let Err(Failure(status, message)) = catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(panicked) else {
        return Status::Ok;
    };
    // A thread that is ending may have nowhere to keep the text.
    let _ = LAST_ERROR.try_with(|text| text.replace(c_text(&message)));
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_code() {
        assert_eq!(guarded(|| panic!("on purpose")), Status::Internal);
        assert!(LAST_ERROR.with_borrow(|text| text.to_string_lossy().contains("panicked")));
    }
}
