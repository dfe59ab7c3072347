//! Status codes, the last error, and the guard that keeps panics on this side.

use std::{
    cell::Cell,
    ffi::c_char,
    fmt::Display,
    panic::{AssertUnwindSafe, catch_unwind},
};

use gardariki_core::simulation::Refusal;

/// How a call went.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GkStatus {
    /// It worked.
    GkOk = 0,
    /// A pointer or a handle is null.
    GkNull = 1,
    /// A handle has been destroyed, or was never one of its kind.
    GkStaleHandle = 2,
    /// An id names no entity, or one of another kind.
    GkNoSuchEntity = 3,
    /// A value makes no sense.
    GkBadValue = 4,
    /// A scene, map or save cannot be read or used.
    GkBadFile = 5,
    /// The system refused to write a file or to open a socket.
    GkSystemError = 6,
    /// Another call is using the object: on another thread, or the one that called your callback.
    GkBusy = 7,
    /// The library has a bug. The object that the call was for can now only be destroyed.
    GkInternalError = 8,
}

pub(crate) struct Failure(pub GkStatus, pub String);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

pub(crate) fn bad_value(cause: impl Display) -> Failure {
    Failure(GkStatus::GkBadValue, cause.to_string())
}

pub(crate) fn bad_file(cause: impl Display) -> Failure {
    Failure(GkStatus::GkBadFile, cause.to_string())
}

pub(crate) fn system_error(cause: impl Display) -> Failure {
    Failure(GkStatus::GkSystemError, cause.to_string())
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NoSuchEntity(_) => Self(GkStatus::GkNoSuchEntity, refusal.to_string()),
            _ => bad_value(refusal),
        }
    }
}

const ERROR_BYTES: usize = 1024;

thread_local! {
    /// It needs no destructor, which would outlive a library that is unloaded.
    static LAST_ERROR: Cell<[u8; ERROR_BYTES]> = const { Cell::new([0; ERROR_BYTES]) };
}

/// Runs the body of an exported function.
pub(crate) fn guarded(body: impl FnOnce() -> Outcome) -> GkStatus {
    // A panic poisons the object's lock, so nobody sees what it left half done.
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => GkStatus::GkOk,
        Ok(Err(failure)) => report(&failure),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            report(&Failure(GkStatus::GkInternalError, format!("a bug in Gardariki: {}", text.unwrap_or("a panic"))))
        }
    }
}

fn report(Failure(status, text): &Failure) -> GkStatus {
    let (mut bytes, length) = ([0; ERROR_BYTES], text.floor_char_boundary(ERROR_BYTES - 1));
    bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
    LAST_ERROR.set(bytes);
    *status
}

/// Why this thread's last failed call failed, in UTF-8. Never null. It lasts until this thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn gk_last_error() -> *const c_char {
    LAST_ERROR.with(|error| error.as_ptr().cast_const().cast())
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn gk_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Rises with each release that changes a struct or a function's arguments.
pub const GK_ABI_VERSION: u32 = 3;

/// The library's GK_ABI_VERSION. If it is not the header's, call nothing else: compile again with the library's header.
#[unsafe(no_mangle)]
pub extern "C" fn gk_abi_version() -> u32 {
    GK_ABI_VERSION
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_before_it_reaches_c() {
        extern "C" fn faulty() -> GkStatus {
            guarded(|| panic!("on purpose"))
        }
        assert!(matches!(faulty(), GkStatus::GkInternalError));
    }
}
