//! Bytes to plain data.

pub mod text;
