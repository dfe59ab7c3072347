//! What the tuning panel calls each setting, under which heading, and what it says of it.

use crate::bodies::CharacterSettings;

/// The headings in order, each with the starts of its settings' names. The first that fits counts.
const CHARACTER_GROUPS: [(&str, &[&str]); 7] = [
    ("Running", &["speed", "sprint", "crouch_speed", "fly", "handling", "acceleration", "friction", "stop", "turn"]),
    ("Jumping and falling", &["gravity", "jump", "air_acceleration", "air_jumps", "coyote", "max_fall"]),
    ("Dashing", &["dash", "air_dashes"]),
    ("Steps, walls and ladders", &["step", "slope", "wall", "mantle", "ladder"]),
    ("Swimming", &["swim", "liquid", "sink", "climb_out"]),
    ("Size and shape", &["hull", "probes", "width", "height", "crouch", "eye"]),
    ("Pushing, and the rest", &[""]),
];
const CAMERA_GROUPS: [(&str, &[&str]); 6] = [
    ("Camera: rig", &["rig"]),
    ("Camera: lag", &["lag", "smoothing"]),
    ("Camera: walls", &["clearance", "recovery", "comfort", "thin", "fade"]),
    ("Camera: framing", &["framing"]),
    ("Camera: lens and shake", &["lens", "shake"]),
    ("Camera: lock and limits", &[""]),
];

/// By the start of a path. The last that fits counts.
const CAMERA_HELP: &[(&str, &str)] = &[
    ("rig", "Where the camera would be if nothing were in its way."),
    ("rig.distance", "How far it is from its target."),
    ("rig.shoulder", "How far to the right of the eye the boom starts. Negative is left."),
    ("rig.height", "How far above the eye the boom starts."),
    ("rig.pitch", "How far down or up it looks. Straight down is -90."),
    ("rig.yaw", "The heading that it keeps. Zero faces -Z."),
    ("rig.zoom", "The distances between which it can be zoomed."),
    ("rig.recentre", "Whether it swings back behind its target when left alone."),
    ("rig.recentre.wait", "How long after the last turn it starts to swing back."),
    ("rig.recentre.seconds", "How long it takes to swing two thirds of the way back."),
    ("rig.aim", "Whether a lagging camera stays turned to its target."),
    ("rig.swing", "Whether turning lags too."),
    ("rig.at", "Where it stands."),
    ("rig.from", "Where it starts to fly. Off, where it was."),
    ("rig.speed", "How fast it flies, or rides its rail."),
    ("rig.seconds", "How long it takes to make two thirds of a change of speed."),
    ("rig.collision", "What stops it in flight. A swept box reaches this far to each side."),
    ("rig.tour", "Whether it rides its rail to the end, in place of keeping abreast."),
    ("lag", "How it trails its target: not at all, at a steady speed, or on a spring."),
    ("lag.speed", "How fast it closes in."),
    ("lag.seconds", "How long it trails a steady target by. More feels heavier."),
    ("lag.max_distance", "The furthest that it may trail."),
    ("lag.dead_zone", "How far the target may stray before the camera stirs."),
    ("lag.look_ahead", "How far ahead in time it leads a moving target."),
    ("smoothing", "How long it takes to show two thirds of a crouch or a zoom."),
    ("clearance", "How it keeps out of walls. Only a sweep never sees through one."),
    ("recovery.hold", "How long it stays pulled in after the way is clear."),
    ("recovery.seconds", "How long it then takes to move two thirds of the way out."),
    ("comfort", "Whether it avoids jumping. Off, it is a plain spring arm."),
    ("comfort.speed", "How fast the eye gives way to an obstacle."),
    ("comfort.foresight", "How far ahead it looks. More pulls it in earlier."),
    ("comfort.swing", "How far it may be held back from its line while it shortens."),
    ("comfort.rise", "How far it rises with its back to a wall."),
    ("thin", "It looks past posts and rails that are no thicker than this."),
    ("fade", "The distances at which its target is invisible, and opaque."),
    ("framing.screen", "Where the target belongs in the picture, from -1 to 1."),
    ("framing.dead_zone", "How far the target may stray in the picture before the camera stirs."),
    ("framing.soft_zone", "How far the target may ever stray in the picture."),
    ("framing.damping", "How long it takes to make up two thirds of the way."),
    ("framing.look_ahead", "How far ahead in time the picture leads along the ground."),
    ("lens.fov", "The vertical field of view."),
    ("lens.near", "The near plane. A further one keeps the camera further from walls."),
    ("lens.far", "The far plane."),
    ("shake.metres", "How far a full shake moves the eye."),
    ("shake.degrees", "How far a full shake turns it."),
    ("shake.hertz", "How often it swings in a shake."),
    ("shake.seconds", "How long a full shake lasts."),
    ("confine", "A box that the eye stays in, unless it must leave to see its target."),
    ("lock.turn_speed", "How fast a lock-on may turn it."),
    ("lock.reach", "How far away something can be locked on to."),
];

/// The place of a setting's heading in the panel, and that heading.
pub(super) fn group(path: &str, of_camera: bool) -> (usize, &'static str) {
    let (first, groups) =
        if of_camera { (CHARACTER_GROUPS.len(), &CAMERA_GROUPS[..]) } else { (0, &CHARACTER_GROUPS[..]) };
    let index = groups.iter().position(|(_, starts)| starts.iter().any(|start| path.starts_with(start))).unwrap_or(0);
    (first + index, groups[index].0)
}

/// A path without the numbers of its parts.
pub(super) fn field(path: &str) -> String {
    Vec::from_iter(path.split('.').filter(|name| name.parse::<u32>().is_err())).join(".")
}

/// Its name in a scene, and which part of a range or a vector it is. `is_alone` if it is all that a choice holds.
pub(super) fn label(path: &str, is_alone: bool) -> String {
    let field = field(path);
    let parts: &[&str] = match field.as_str() {
        _ if is_alone => &["value"],
        "rig.pitch" | "rig.zoom" => &["least", "most"],
        "fade" => &["invisible", "opaque"],
        "framing.damping" => &["sideways", "upwards", "forwards"],
        _ => &["x", "y", "z"],
    };
    let part = path.rsplit('.').next().and_then(|last| parts.get(last.parse::<usize>().ok()?.checked_sub(1)?));
    part.map_or(field.clone(), |part| format!("{field}, {part}"))
}

pub(super) fn help(path: &str, of_camera: bool) -> String {
    let field = field(path);
    let found = match of_camera {
        true => CAMERA_HELP.iter().rfind(|(start, _)| field.starts_with(start)),
        false => CharacterSettings::HELP.iter().find(|(name, _)| field.split('.').next() == Some(name)),
    };
    found.map_or("", |(_, help)| help.trim()).replace('`', "")
}
