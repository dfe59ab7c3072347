//! A drawn outline to convex pieces.
