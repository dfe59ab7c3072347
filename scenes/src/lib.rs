//! The built-in scenes, embedded so that installed binaries carry them.

/// Each scene's name and RON text. The first is the default.
pub const ALL: &[(&str, &str)] = &[
    ("town", include_str!("../town.ron")),
    ("tumble", include_str!("../tumble.ron")),
    ("movers", include_str!("../movers.ron")),
    ("cameras", include_str!("../cameras.ron")),
    ("probes", include_str!("../probes.ron")),
    ("parkour", include_str!("../parkour.ron")),
    ("planet", include_str!("../planet.ron")),
    ("terrain", include_str!("../terrain.ron")),
];
