//! Routes, minds and the level check, through the public API and the command line.

mod check;
mod far;
mod journey;
mod minds;
mod openarena;
mod routes;

use gardariki_core::{formats::GameFiles, scene::Stage};

/// A walled floor 30 m square with its top at 0, and a spawn point at (-10, 0, 0). `solids` and `rest` are RON.
fn yard_text(solids: &str, rest: &str) -> String {
    format!(
        "(spawns: [(at: (-10, 0, 0), yaw: -90)],
          solids: [
            (shape: Box(30, 1, 30), at: (0, -1, 0)),
            (shape: Box(32, 14, 1), at: (0, -1, -15.5), copies: 2, spacing: (0, 0, 31)),
            (shape: Box(1, 14, 32), at: (-15.5, -1, 0), copies: 2, spacing: (31, 0, 0)),
            {solids}
          ],
          {rest})"
    )
}

fn yard(solids: &str, rest: &str) -> Stage {
    let text = yard_text(solids, rest);
    Stage::from_ron("yard", text.as_bytes(), GameFiles::default()).unwrap_or_else(|error| panic!("{error}"))
}
