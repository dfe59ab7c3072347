//! Reading what C points at.

use std::{
    ffi::{CStr, c_char},
    path::PathBuf,
};

use crate::status::{Failure, GkStatus, Outcome, bad_value};

/// Refuses a null pointer by the name of its parameter.
pub(crate) fn given<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| Failure(GkStatus::GkNull, format!("`{name}` is null")))
}

/// `first` must be null, or point at `count` values that last for `'a`.
pub(crate) unsafe fn array<'a, T>(first: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    given((!first.is_null()).then_some(()), name)?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(bad_value(format_args!("the count of `{name}` is {count}, which no array can have")));
    }
    // SAFETY: it is not null, its size is possible, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

/// `first` must be null, or point at a text that ends with a zero and lasts for `'a`.
pub(crate) unsafe fn text<'a>(first: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    (!first.is_null()).then(|| unsafe { CStr::from_ptr(first) }.to_bytes())
}

/// As [`text`]. Any bytes on Unix, and UTF-8 elsewhere.
pub(crate) unsafe fn path(first: *const c_char) -> Outcome<PathBuf> {
    // SAFETY: the caller vouches for it.
    let bytes = given(unsafe { text(first) }, "path")?;
    #[cfg(unix)]
    return Ok(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into());
    #[cfg(not(unix))]
    str::from_utf8(bytes).map(PathBuf::from).map_err(|_| bad_value("`path` is not UTF-8"))
}

/// Every struct has the size that it was first released with. When one grows, this must take the earlier sizes too,
/// and the two functions below must copy only that many bytes.
fn known_size<T>(size: usize) -> Outcome {
    match size == size_of::<T>() {
        true => Ok(()),
        false => Err(bad_value(format_args!(
            "the settings' size is {size}, but must be {}: fill them with their _default function, and use a header \
             that is no newer than the library",
            size_of::<T>()
        ))),
    }
}

/// `settings` must be null, or point at a struct whose first field is its size, as a `usize`.
pub(crate) unsafe fn sized<T: Copy>(settings: *const T, name: &str) -> Outcome<T> {
    // SAFETY: the size is there in a struct of any release, and the rest is read only once the size has been checked.
    unsafe {
        known_size::<T>(*given(settings.cast::<usize>().as_ref(), name)?)?;
        Ok(settings.read())
    }
}

/// `settings` must be null, or point at `size` bytes that can be written.
pub(crate) unsafe fn fill<T>(settings: *mut T, size: usize, defaults: T) -> Outcome {
    given((!settings.is_null()).then_some(()), "settings")?;
    known_size::<T>(size)?;
    // SAFETY: it is not null, and there is room.
    unsafe { settings.write(defaults) };
    Ok(())
}
