//! Characters, probe rigs, movers, triggers and rigid bodies.
