//! What a designer says about a node, by the end of its name or by custom properties.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use crate::collision::Layers;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Collision {
    #[default]
    Triangles,
    /// The convex hull of its vertices.
    Hull,
    None,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Marks {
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

/// Godot's suffixes, which it also takes after `_` and `$`. Ours need a `-`, so that `deep_water` marks nothing.
const GODOT_SUFFIXES: [&str; 7] = ["noimp", "navmesh", "occonly", "col", "colonly", "convcol", "convcolonly"];

impl Marks {
    /// Takes on the suffixes of a name, and gives the rest of it.
    pub(super) fn read_name(&mut self, name: &str) -> String {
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

    /// Takes on a custom property, or says what its value should be. Other programs' properties are passed over.
    pub(super) fn read_property(&mut self, key: &str, value: &Value) -> Result<(), String> {
        let word = value.as_str().map(|word| word.trim().to_ascii_lowercase());
        // Blender had no booleans before version 3.5.
        let switch = value.as_bool().or(value.as_f64().map(|number| number != 0.0));
        let switch = switch.or_else(|| word.as_ref()?.parse().ok());
        let on = || switch.ok_or_else(|| format!("`{key}` is {value}, but must be true or false"));
        let names = || -> Vec<String> {
            let texts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter();
            let names = texts.filter_map(Value::as_str).flat_map(|text| text.split(',')).map(str::trim);
            names.filter(|name| (1..=200).contains(&name.len())).take(32).map(str::to_owned).collect()
        };
        match key.to_ascii_lowercase().as_str() {
            "collision" => match (switch, word.as_deref()) {
                (Some(true), _) | (_, Some("mesh")) => self.collision = Collision::Triangles,
                (Some(false), _) | (_, Some("none")) => self.collision = Collision::None,
                (_, Some("convex")) => self.collision = Collision::Hull,
                (_, Some("only")) => self.hidden = true,
                _ => return Err(format!("`{key}` is {value}, but must be mesh, convex, only or none")),
            },
            "layer" | "layers" if !names().is_empty() => {
                let layers = Layers::deserialize(Value::from(names())).map_err(|error| error.to_string())?;
                self.layers = Some(layers);
            }
            "visible" => self.hidden = !on()?,
            "ladder" => self.ladder = on()?,
            "slick" => self.slick = on()?,
            "spawn" => self.spawn = on()?,
            "trigger" => self.trigger = on()?,
            "target" | "targets" => self.targets = names().into(),
            _ => {}
        }
        Ok(())
    }

    /// What the children of a group start with.
    pub(super) fn inherited(&self) -> Self {
        Self { spawn: false, trigger: false, targets: Arc::default(), ..*self }
    }

    /// Whether its mesh only stands for a place or a volume.
    pub fn is_marker(&self) -> bool {
        self.spawn || self.trigger
    }
}
