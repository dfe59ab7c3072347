//! The numbers that hits give for materials, and their names.

use std::collections::BTreeMap;

use crate::collision::Material;

/// The materials that need no files. Saves store their indices, so new ones go last.
pub(crate) const BUILT_IN_MATERIALS: [&str; 23] = [
    "checks", "plain", "stone", "cobbles", "brick", "plaster", "timber", "wood", "crate", "door", "window", "roof",
    "metal", "stripes", "grass", "leaves", "sand", "ice", "water", "slime", "lava", "glow", "mist",
];
/// The numbers below this are kept for the built-in materials, so that they are the same in every level.
pub(super) const FIRST_OWN: usize = 64;
/// A map's materials are its shaders, numbered from here.
const FIRST_OF_MAP: u32 = 1 << 24;

/// The materials of a level's solids and files.
#[derive(Debug, Default)]
pub(crate) struct Materials {
    names: Vec<String>,
    numbers: BTreeMap<String, Material>,
}

impl Materials {
    /// Numbers some names in a row, and gives the first number.
    pub(super) fn add_all(&mut self, names: impl IntoIterator<Item = String>) -> Material {
        let first = Material((FIRST_OWN + self.names.len()) as u32);
        for name in names {
            self.numbers.entry(name.clone()).or_insert(Material((FIRST_OWN + self.names.len()) as u32));
            self.names.push(name);
        }
        first
    }

    pub(super) fn add(&mut self, name: &str) {
        if !name.is_empty() && self.number(name) == Material::NONE {
            self.add_all([name.to_owned()]);
        }
    }

    /// [`Material::NONE`] for a name that is neither built in nor the level's.
    pub fn number(&self, name: &str) -> Material {
        let built_in = BUILT_IN_MATERIALS
            .into_iter()
            .zip(1..)
            .find(|&(known, _)| known == name)
            .map(|(_, number)| Material(number));
        built_in.or_else(|| self.numbers.get(name).copied()).unwrap_or_default()
    }

    pub(super) fn name(&self, Material(number): Material) -> Option<&str> {
        match (number as usize).checked_sub(FIRST_OWN) {
            Some(own) => self.names.get(own).map(String::as_str),
            None => BUILT_IN_MATERIALS.into_iter().nth(number.checked_sub(1)? as usize),
        }
    }
}

pub(super) fn of_shader(shader: usize) -> Material {
    Material(FIRST_OF_MAP + shader as u32)
}

pub(super) fn shader_of(material: Material) -> Option<usize> {
    material.0.checked_sub(FIRST_OF_MAP).map(|shader| shader as usize)
}
