//! A character's settings as a resource. Its properties are read off the settings themselves, so it never lacks one.

use std::sync::{Arc, PoisonError, RwLock};

use gardariki_core::{bodies::CharacterSettings, glam::Vec3};
use godot::{
    builtin::{AnyArray, AnyDictionary},
    prelude::*,
    register::info::{PropertyHint, PropertyHintInfo, PropertyInfo},
};
use serde_json::{Value, json};

use crate::convert::{ours, theirs};

/// Godot has its own layers, and a rig of points is no value for an inspector.
const HIDDEN: [&str; 3] = ["layers", "collides_with", "probes"];
const CHOICES: [(&str, &str); 2] = [("hull", "Capsule,Box"), ("handling", "Direct,Quake")];
/// The inspector's groups, each with the words that its settings' names have. The first that fits has a setting.
const GROUPS: [(&str, &[&str]); 5] = [
    ("Moves", &["sprint", "jump_cut", "air_jumps", "dash", "wall", "max_fall", "ledges", "mantle", "turn", "plane"]),
    ("Body", &["hull", "width", "height", "slope", "strength"]),
    ("Swimming and Climbing", &["swim", "liquid", "sink", "climb", "ladder"]),
    ("Jumping", &["gravity", "jump", "coyote", "air_"]),
    ("Running", &[""]),
];

/// The newest settings. Each change makes a new `Arc`, which is how characters notice it.
#[derive(Clone, Default)]
pub struct Latest(Arc<RwLock<Arc<CharacterSettings>>>);

impl Latest {
    pub fn get(&self) -> Arc<CharacterSettings> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// What a character is like. Any number may share one, and a change reaches them at their next move.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct GardarikiSettings {
    pub latest: Latest,
    base: Base<Resource>,
}

fn fields(settings: &CharacterSettings) -> serde_json::Map<String, Value> {
    let Ok(Value::Object(mut fields)) = serde_json::to_value(settings) else { return Default::default() };
    fields.retain(|name, _| !HIDDEN.contains(&&**name));
    fields
}

fn variant_of(value: &Value) -> Variant {
    match value {
        Value::Bool(value) => value.to_variant(),
        Value::String(value) => value.to_variant(),
        Value::Array(_) => theirs(serde_json::from_value::<Vec3>(value.clone()).unwrap_or_default()).to_variant(),
        // By way of its digits, so that the inspector shows 0.6 and not 0.60000002.
        _ if value.is_f64() => {
            value.as_f64().and_then(|it| (it as f32).to_string().parse::<f64>().ok()).unwrap_or_default().to_variant()
        }
        _ => value.as_i64().unwrap_or_default().to_variant(),
    }
}

pub fn value_of(variant: &Variant) -> Value {
    match variant.get_type() {
        VariantType::BOOL => json!(variant.to::<bool>()),
        VariantType::INT => json!(variant.to::<i64>()),
        VariantType::FLOAT => json!(variant.to::<f64>()),
        VariantType::VECTOR3 => json!(ours(variant.to())),
        VariantType::VECTOR2 => json!([variant.to::<Vector2>().x, variant.to::<Vector2>().y]),
        VariantType::NIL => Value::Null,
        VariantType::ARRAY => variant.to::<AnyArray>().iter_shared().map(|item| value_of(&item)).collect(),
        VariantType::DICTIONARY => variant
            .to::<AnyDictionary>()
            .iter_shared()
            .map(|(key, value)| (key.to_string(), value_of(&value)))
            .collect(),
        _ => json!(variant.to_string()),
    }
}

#[godot_api]
impl IResource for GardarikiSettings {
    fn on_get(&self, property: StringName) -> Option<Variant> {
        fields(&self.latest.get()).get(&property.to_string()).map(variant_of)
    }

    /// Settings that do not fit together are kept, since they are set one at a time. The character warns of them.
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let mut all = fields(&self.latest.get());
        let Some(field) = all.get_mut(&property.to_string()) else { return false };
        *field = value_of(&value);
        match serde_json::from_value(Value::Object(all)) {
            Ok(settings) => self.replace(settings),
            Err(error) => godot_error!("`{property}` cannot be {value}: {error}"),
        }
        true
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        fields(&CharacterSettings::modern()).get(&property.to_string()).map(variant_of)
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let (all, mut list) = (fields(&CharacterSettings::modern()), Vec::new());
        let group_of = |name: &str| GROUPS.iter().position(|(_, words)| words.iter().any(|word| name.contains(word)));
        for group in [1, 4, 3, 2, 0] {
            list.push(PropertyInfo::new_group(GROUPS[group].0, ""));
            for (name, value) in all.iter().filter(|(name, _)| group_of(name) == Some(group)) {
                let mut info = PropertyInfo {
                    variant_type: variant_of(value).get_type(),
                    ..PropertyInfo::new_export::<f32>(name)
                };
                if let Some(&(_, choices)) = CHOICES.iter().find(|choice| choice.0 == name) {
                    info.hint_info = PropertyHintInfo { hint: PropertyHint::ENUM, hint_string: choices.into() };
                }
                list.push(info);
            }
        }
        list
    }
}

#[godot_api]
impl GardarikiSettings {
    /// Takes Quake III's box and movement.
    #[func]
    fn use_quake_preset(&mut self) {
        self.replace(CharacterSettings::quake());
    }
}

impl GardarikiSettings {
    fn replace(&mut self, settings: CharacterSettings) {
        *self.latest.0.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(settings);
        self.base_mut().emit_changed();
    }
}
