//! What a designer says about a node, by the end of its name or by custom properties.
//!
//! It is public for our own bindings, and may change.

#![allow(missing_docs)]

use std::sync::Arc;

use glam::Vec3;
use serde_json::Value;

use crate::collision::{Layers, SurfaceFlags};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Collision {
    #[default]
    Triangles,
    /// The convex hull of its vertices.
    Hull,
    None,
}

/// What a node's mesh becomes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Nothing,
    Triangles,
    Hull,
    Trigger,
    Spawn,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marks {
    /// It is no part of the level, and nor are its children.
    pub left_out: bool,
    pub collision: Collision,
    pub hidden: bool,
    /// With `None`, the layers of the solid that places the file.
    pub layers: Option<Layers>,
    pub ladder: bool,
    pub slick: bool,
    pub spawn: bool,
    pub trigger: bool,
    /// What a trigger fires, besides what shares its name.
    pub targets: Arc<[String]>,
}

/// Metres of thickness that a flat trigger is given, if it has no more than so many triangles.
const SLAB: f32 = 0.1;
pub(crate) const MOST_SLAB_TRIANGLES: usize = 512;

pub const NOT_FILLED: &str = "it is flat or too intricate to be filled, so only its triangles count; use a box";
pub const NO_VOLUME: &str = "a trigger needs a simple mesh, such as a box or a plane";

/// Godot's suffixes, which it also takes after `_` and `$`. Ours need a `-`, so that `deep_water` marks nothing.
const GODOT_SUFFIXES: [&str; 7] = ["noimp", "navmesh", "occonly", "col", "colonly", "convcol", "convcolonly"];

impl Marks {
    /// Takes on the suffixes of a name, and gives the rest of it.
    pub fn read_name(&mut self, name: &str) -> String {
        // Blender numbers copies as `Wall-col.001`, and other tools as `Wall-col_2`.
        let mut rest = name.trim_end_matches(|last: char| last.is_ascii_digit() || " ._".contains(last));
        let number = &name[rest.len()..];
        if rest.eq_ignore_ascii_case("spawn") {
            self.spawn = true;
        }
        while let Some(at) = rest.rfind(['-', '_', '$']) {
            let word = rest[at + 1..].to_ascii_lowercase();
            if !(rest[at..].starts_with('-') || GODOT_SUFFIXES.contains(&word.as_str())) || !self.read_suffix(&word) {
                break;
            }
            rest = &rest[..at];
        }
        format!("{rest}{number}")
    }

    fn read_suffix(&mut self, word: &str) -> bool {
        match word {
            "noimp" | "navmesh" | "occonly" => self.left_out = true,
            "col" => self.collision = Collision::Triangles,
            "colonly" => (self.collision, self.hidden) = (Collision::Triangles, true),
            "convcol" => self.collision = Collision::Hull,
            "convcolonly" => (self.collision, self.hidden) = (Collision::Hull, true),
            "nocol" => self.collision = Collision::None,
            "ladder" => self.ladder = true,
            "slick" => self.slick = true,
            "spawn" => self.spawn = true,
            "trigger" => self.trigger = true,
            "clip" => self.layers = Some(Layers::PLAYER_CLIP),
            "water" => self.layers = Some(Layers::WATER),
            "slime" => self.layers = Some(Layers::SLIME),
            "lava" => self.layers = Some(Layers::LAVA),
            _ => return false,
        }
        true
    }

    /// Takes on a custom property of a glTF.
    pub(super) fn read_json(&mut self, key: &str, value: &Value) -> Result<(), String> {
        let texts = Vec::from_iter(value.as_array().into_iter().flatten().filter_map(Value::as_str));
        match (value, value.as_f64()) {
            (Value::String(text), _) => self.read_property(key, text, true),
            (Value::Array(_), _) => self.read_property(key, &texts.join(","), true),
            // Blender had no booleans before version 3.5.
            (_, Some(number)) => self.read_property(key, &(number != 0.0).to_string(), false),
            _ => self.read_property(key, &value.to_string(), false),
        }
    }

    /// Takes on a custom property, or says what its value should be. Other programs' properties are passed over.
    /// A list is text with commas, and a number is `true` or `false`.
    pub fn read_property(&mut self, key: &str, value: &str, is_text: bool) -> Result<(), String> {
        let (word, quote) = (value.trim_ascii().to_ascii_lowercase(), if is_text { "\"" } else { "" });
        let wrong = |right: &str| format!("`{key}` is {quote}{value}{quote}, but must be {right}");
        let switch = word.parse().ok();
        let on = || switch.ok_or_else(|| wrong("true or false"));
        let names =
            || value.split(',').map(str::trim).filter(|name| is_text && (1..=200).contains(&name.len())).take(32);
        match key.to_ascii_lowercase().as_str() {
            "collision" => match (switch, word.as_str()) {
                (Some(true), _) | (_, "mesh") => self.collision = Collision::Triangles,
                (Some(false), _) | (_, "none") => self.collision = Collision::None,
                (_, "convex") => self.collision = Collision::Hull,
                (_, "only") if self.collision == Collision::None => _ = self.read_suffix("colonly"),
                (_, "only") => self.hidden = true,
                _ => return Err(wrong("mesh, convex, only or none")),
            },
            "layer" | "layers" if names().next().is_some() => {
                self.layers = Some(names().try_fold(Layers::NONE, |all, name| name.parse().map(|one| all.with(one)))?);
            }
            "visible" => self.hidden = !on()?,
            "ladder" => self.ladder = on()?,
            "slick" => self.slick = on()?,
            "spawn" => self.spawn = on()?,
            "trigger" => self.trigger = on()?,
            "target" | "targets" => self.targets = names().map(str::to_owned).collect::<Vec<_>>().into(),
            _ => {}
        }
        Ok(())
    }

    /// What the children of a group start with.
    pub fn inherited(&self) -> Self {
        Self { spawn: false, trigger: false, targets: Arc::default(), ..*self }
    }

    /// Whether its mesh only stands for a place or a volume.
    pub fn is_marker(&self) -> bool {
        self.spawn || self.trigger
    }

    /// Whether it is a liquid or fog, which fills its hull.
    pub fn fills(&self) -> bool {
        self.layers.is_some_and(|layers| layers.meets(Layers::LIQUID | Layers::FOG))
    }

    pub fn role(&self) -> Role {
        match self.collision {
            _ if self.spawn => Role::Spawn,
            _ if self.trigger => Role::Trigger,
            Collision::None => Role::Nothing,
            Collision::Triangles if !self.fills() => Role::Triangles,
            _ => Role::Hull,
        }
    }

    pub fn surface(&self) -> SurfaceFlags {
        let flag = |is_set: bool, flag: SurfaceFlags| if is_set { flag.0 } else { 0 };
        SurfaceFlags(flag(self.ladder, SurfaceFlags::LADDER) | flag(self.slick, SurfaceFlags::SLICK))
    }

    pub fn is_drawn(&self) -> bool {
        !self.hidden && !self.is_marker() && self.layers.is_none_or(are_seen)
    }
}

/// Whether what is on these layers is drawn.
pub(crate) fn are_seen(layers: Layers) -> bool {
    layers.without(Layers::PLAYER_CLIP | Layers::TRIGGER) != Layers::NONE
}

/// The corners of a flat trigger, once it has been given its thickness. `None` if it has no area, or is too intricate.
pub fn slab(triangles: &[[Vec3; 3]]) -> Option<Vec<Vec3>> {
    let normal = triangles.iter().find_map(|&[a, b, c]| (b - a).cross(c - a).try_normalize())?;
    let mut corners = Vec::new();
    for &at in (triangles.len() <= MOST_SLAB_TRIANGLES).then_some(triangles)?.as_flattened() {
        corners.extend_from_slice(&[-0.5, 0.5].map(|side| at + normal * side * SLAB));
    }
    Some(corners)
}
