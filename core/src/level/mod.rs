//! The immutable BSP world.
