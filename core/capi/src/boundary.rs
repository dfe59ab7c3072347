//! Reading what C points at.

use std::{
    ffi::{CStr, c_char, c_void},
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

/// As [`text`], for one that is required.
pub(crate) unsafe fn utf8<'a>(first: *const c_char, name: &str) -> Outcome<&'a str> {
    // SAFETY: the caller vouches for it.
    str::from_utf8(given(unsafe { text(first) }, name)?).map_err(|_| bad_value(format_args!("`{name}` is not UTF-8")))
}

/// As [`text`], for an entity's name.
pub(crate) unsafe fn name(first: *const c_char) -> Option<String> {
    // SAFETY: the caller vouches for it.
    unsafe { text(first) }.map(|bytes| String::from_utf8_lossy(bytes).into_owned())
}

/// `bytes` must be null, or point at `room` bytes that can be written.
pub(crate) unsafe fn copy_out(from: &[u8], bytes: *mut c_void, room: usize) -> Outcome {
    if from.len() > room {
        return Err(bad_value(format_args!("`room` is {room}, and {} bytes are needed", from.len())));
    }
    if !from.is_empty() {
        given((!bytes.is_null()).then_some(()), "bytes")?;
        // SAFETY: it is not null, and there is room.
        unsafe { bytes.cast::<u8>().copy_from_nonoverlapping(from.as_ptr(), from.len()) };
    }
    Ok(())
}

/// Writes the first `room` of some values, and gives how many there are. `first` must be null, or have that room.
pub(crate) unsafe fn write_some<T>(
    values: impl Iterator<Item = T>,
    first: *mut T,
    room: usize,
    name: &str,
) -> Outcome<usize> {
    given((room == 0 || !first.is_null()).then_some(()), name)?;
    Ok(values.fold(0, |index, value| {
        if index < room {
            // SAFETY: it is not null, and the caller vouches for the room.
            unsafe { first.add(index).write(value) };
        }
        index + 1
    }))
}

/// What a host wants passed to a callback that a simulation keeps.
pub(crate) struct User(pub *mut c_void);

// SAFETY: it is only ever handed back, within one of the host's own calls.
unsafe impl Send for User {}
// SAFETY: as above.
unsafe impl Sync for User {}

impl User {
    /// A closure that named the field would capture the bare pointer.
    pub fn get(&self) -> *mut c_void {
        self.0
    }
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

/// Catches a struct that was never filled, or that is from another release's header.
fn known_size<T>(size: usize) -> Outcome {
    match size == size_of::<T>() {
        true => Ok(()),
        false => Err(bad_value(format_args!(
            "the settings' size is {size}, but must be {}: fill them with their _default function, and compile with \
             this library's own header",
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
