//! What any front-end draws.
