//! Key bindings, and actions to commands.
