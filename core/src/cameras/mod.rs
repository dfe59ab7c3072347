//! Camera rigs, lag and clearance.
