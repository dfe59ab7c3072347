//! What a viewer knows, as text for a HUD and an inspector. All of it is safe to print.

use glam::Vec3;

use super::{Viewer, subject::character};
use crate::{
    bodies::Mode,
    cameras::{CameraSettings, Clearance, Lag},
    collision::{Id, Shape, SolidId},
    formats::text::printable,
    math::to_map,
    scene::Look,
    simulation::Frame,
};

const MOST_ENTITY_LINES: usize = 1000;

fn metres(point: Vec3) -> String {
    format!("{:.2} {:.2} {:.2}", point.x, point.y, point.z)
}

/// A plain enum's variant, as a word.
fn word(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

fn label(frame: &Frame, id: Id) -> String {
    match frame.names.binary_search_by_key(&id, |(named, _)| *named) {
        Ok(index) => format!("#{} {}", id.0, printable(&frame.names[index].1)),
        Err(_) => format!("#{}", id.0),
    }
}

fn solid_label(frame: &Frame, solid: SolidId) -> String {
    match solid {
        SolidId::Brush(index) => format!("brush {index}"),
        SolidId::Curve(index) => format!("curve {index}"),
        SolidId::Host(index) => format!("host solid {index}"),
        SolidId::Entity(id) => label(frame, id),
        other => format!("{other:?}"),
    }
}

/// The rig, and the lag and clearance if they are not the default.
fn camera_label(settings: &CameraSettings) -> String {
    let lag = match settings.lag {
        Lag::SpeedLimited(_) => ", speed-limited",
        Lag::Inertia(_) => ", inertia",
        _ => "",
    };
    let clearance = match settings.clearance {
        Clearance::CornerRays => ", corner rays",
        Clearance::Off => ", no clearance",
        _ => "",
    };
    format!("{}{lag}{clearance}", settings.rig.name())
}

impl Viewer {
    /// One quiet line: the stage, the camera, and whatever is out of the ordinary.
    pub fn status(&self) -> String {
        let mut parts = vec![printable(self.stage().name())];
        parts.extend(self.camera().map(|camera| camera_label(&camera.settings)));
        let own = self.player.and_then(|id| super::player_number(self.frame(), id)).filter(|&number| number > 1);
        parts.extend(own.map(super::player_name));
        if !self.is_at_home() {
            parts.push(format!(
                "watching {}",
                self.subject().map_or("a spawn point".into(), |id| label(self.frame(), id))
            ));
        }
        match character(self.frame(), self.subject()).map(|found| found.character.mode) {
            Some(Mode::Fly) => parts.push("flying".into()),
            Some(Mode::NoClip) => parts.push("no-clip".into()),
            _ => {}
        }
        if self.observer.is_some() {
            parts.push(if self.observer_flies() { "detached" } else { "detached, parked" }.into());
        }
        let overlays: Vec<String> = self.overlays().map(word).collect();
        parts.extend((!overlays.is_empty()).then(|| format!("showing {}", overlays.join(", "))));
        parts.join("  ")
    }

    /// Names and values: where the subject is, what holds it up, and how the camera fares.
    pub fn facts(&self) -> Vec<(String, String)> {
        let (frame, level, target, shot) = (self.frame(), self.stage().level(), &self.subject.target, self.shot());
        // Adding zero makes -0 read as 0.
        let ([x, y, z], leaf) = (to_map(target.centre).map(|units| units.round() + 0.0), level.leaf_at(target.centre));
        let cluster = level.leaves().get(leaf).and_then(|leaf| leaf.cluster);
        let mut facts = vec![
            ("subject", self.subject().map_or("a spawn point".into(), |id| label(frame, id))),
            ("metres", metres(target.centre)),
            ("map units", format!("{x:.0} {y:.0} {z:.0}")),
            ("yaw, pitch", format!("{:.1} {:.1}", target.gaze.yaw, target.gaze.pitch)),
            ("speed", format!("{:.2} m/s", target.velocity.length())),
            ("leaf", leaf.to_string()),
            ("cluster", cluster.map_or("none".into(), |cluster| cluster.to_string())),
        ];
        if let Some(found) = character(frame, self.subject()) {
            let (state, [x, y, z]) =
                (&found.character, found.feet.to_array().map(|part| (part * 100.0).round() / 100.0 + 0.0));
            let yaw = state.gaze.yaw.round() + 0.0;
            facts.insert(3, ("feet", format!("at: ({x}, {y}, {z}), yaw: {yaw}")));
            if self.stage().map_name().is_some() {
                // A spawn point's origin is 24 units above the feet, and its angle starts at +X.
                let [x, y, z] = to_map(found.feet).map(|units| units.round() + 0.0);
                let angle = (yaw + 90.0).rem_euclid(360.0);
                facts.insert(4, ("as a spawn", format!(r#""origin" "{x} {y} {}" "angle" "{angle}""#, z + 24.0)));
            }
            let floor = state.floor.map(|floor| format!(" on {}", solid_label(frame, floor.solid))).unwrap_or_default();
            facts.push(("ground", word(state.ground) + &floor + if state.crouched { ", crouched" } else { "" }));
            if state.immersion > 0 {
                facts.push(("liquid", format!("{:?}, {} of 3 deep", state.liquid, state.immersion)));
            }
            facts.push(("health", format!("{:.0}", found.health)));
        }
        facts.extend(self.camera().map(|camera| ("camera", camera_label(&camera.settings))));
        let blocker = shot.blocker.map(|solid| format!(", at {}", solid_label(frame, solid))).unwrap_or_default();
        facts.push(("status", word(shot.status) + &blocker));
        let (boom, wanted) = (shot.pose.eye.distance(shot.pivot), shot.wanted.distance(shot.pivot));
        facts.push(("boom", format!("{boom:.2} of {wanted:.2} m")));
        facts.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// A line for each of the first thousand characters, cameras, solids and triggers. `>` marks the subject.
    pub fn entities(&self) -> Vec<String> {
        let frame = self.frame();
        let characters = frame.characters.iter().map(|found| {
            let hull = if matches!(found.shape, Shape::Box { .. }) { "box" } else { "capsule" };
            (found.id, format!("character, {hull}, {}, at {}", word(found.character.ground), metres(found.feet)))
        });
        let cameras = frame.cameras.iter().map(|found| {
            let (kind, status) = (camera_label(&found.camera.settings), word(found.camera.shot().status));
            (found.id, format!("camera on #{}, {kind}, {status}", found.target.0))
        });
        let solids = frame.solids.iter().map(|found| {
            let kind = if let Look::Model(model) = found.look { format!("model {model}") } else { "solid".into() };
            let motion = if found.pose == found.pose_before { "still" } else { "moving" };
            let at = metres(found.collider.bounds_at(found.pose).centre());
            (found.id, format!("{kind} {:?}, {motion}, at {at}", found.layers))
        });
        let triggers = frame.triggers.iter().map(|found| {
            let at = metres(found.collider.bounds_at(found.pose).centre());
            (found.id, format!("trigger{}, at {at}", if found.off { ", off" } else { "" }))
        });
        let line =
            |(id, text)| format!("{}{}: {text}", if Some(id) == self.subject() { '>' } else { ' ' }, label(frame, id));
        let mut lines: Vec<_> =
            characters.chain(cameras).chain(solids).chain(triggers).take(MOST_ENTITY_LINES).map(line).collect();
        let all = frame.characters.len() + frame.cameras.len() + frame.solids.len() + frame.triggers.len();
        lines.extend((all > MOST_ENTITY_LINES).then(|| format!(" and {} more", all - MOST_ENTITY_LINES)));
        lines
    }
}
