//! A simulation on its own thread.
