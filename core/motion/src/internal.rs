//! For our own crates. It may change in any release.

/// A struct with some fields changed. Outside this crate, `Name { field, ..base }` cannot build one that may grow.
#[doc(hidden)]
#[macro_export]
macro_rules! __with {
    ($base:expr, $($field:ident = $value:expr),+ $(,)?) => {{
        let mut changed = $base;
        $(changed.$field = $value;)+
        changed
    }};
}
pub use __with as with;
