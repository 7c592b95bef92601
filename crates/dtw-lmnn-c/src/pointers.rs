//! Follows the caller's pointers, after every check that can be made.

use std::ffi::{CStr, c_char};

use crate::status::{Failure, Status, guarded};

fn check<T>(pointer: *const T, name: &str) -> Result<(), Failure> {
    let is_usable = !pointer.is_null() && pointer.is_aligned();
    if is_usable { Ok(()) } else { Err(Failure(Status::BadPointer, format!("{name} is null or misaligned"))) }
}

/// # Safety
/// Unless it is null, it points to a `T` that nothing changes during `'a`.
pub(crate) unsafe fn one<'a, T>(pointer: *const T, name: &str) -> Result<&'a T, Failure> {
    // SAFETY: it is aligned and not null, and the caller vouches for the rest.
    check(pointer, name).map(|()| unsafe { &*pointer })
}

/// # Safety
/// Unless it is null, it points to a `T` that nothing else uses during `'a`.
pub(crate) unsafe fn one_mut<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T, Failure> {
    // SAFETY: it is aligned and not null, and the caller vouches for the rest.
    check(pointer, name).map(|()| unsafe { &mut *pointer })
}

/// # Safety
/// Unless it is null, it points to `count` values that nothing changes during `'a`.
pub(crate) unsafe fn many<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T], Failure> {
    check(pointer, name)?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure(Status::BadLength, format!("{name} cannot have a length of {count}")));
    }
    // SAFETY: it is aligned and not null, the size is one that memory can have, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// # Safety
/// Unless it is null, it points to text that ends with a zero, and that nothing changes during `'a`.
pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char, name: &str) -> Result<Option<&'a str>, Failure> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str());
    text.transpose().map_err(|_| Failure(Status::BadArgument, format!("{name} is not UTF-8")))
}

/// Writes to `out` the pointer that `make` gives, or null if that fails.
///
/// # Safety
/// Unless it is null, `out` may be written to.
pub(crate) unsafe fn give<T>(out: *mut *mut T, make: impl FnOnce() -> Result<*mut T, Failure>) -> Status {
    guarded(|| {
        check(out, "the output")?;
        // SAFETY: it is aligned and not null, and the caller vouches for the rest. What it holds is never read.
        let write = |value| unsafe { out.write(value) };
        write(std::ptr::null_mut());
        make().map(write)
    })
}

/// # Safety
/// Unless it is null, it is from `Box::into_raw`, and is never used again.
pub(crate) unsafe fn free<T>(pointer: *mut T) {
    if !pointer.is_null() {
        // SAFETY: it is not null, and the caller vouches for the rest.
        drop(unsafe { Box::from_raw(pointer) });
    }
}
