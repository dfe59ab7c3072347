//! The world and its systems.
