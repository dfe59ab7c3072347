//! Adding required components that a host has left out or removed. Systems would silently skip such an entity.

use std::sync::Arc;

use hecs::{Component, Entity, EntityRef};

use super::{Event, Life, Obstacle, Simulation, components::Outcome};
use crate::{
    bodies::{Character, CharacterSettings, Intent, Mover, RigidBody},
    collision::{Id, Velocity},
    math::Pose,
    scene::Volume,
};

/// Gives each entity the components that its others need, and reports each in an event.
pub(super) fn add_missing(simulation: &mut Simulation) {
    if crate::LEAN {
        return;
    }
    let (health, usual) =
        (simulation.state.rules.health, |simulation: &Simulation| Arc::new(simulation.stage.usual_character().clone()));
    give::<Character, _>(simulation, "character_settings", |simulation, _| Some(usual(simulation)));
    give::<Character, _>(simulation, "intent", |_, _| Some(Intent::default()));
    give::<Character, _>(simulation, "life", |_, entity| {
        let feet = entity.get::<&Character>()?.feet(&*entity.get::<&Arc<CharacterSettings>>()?);
        Some(Life::new(feet, 0, health))
    });
    give::<Character, _>(simulation, "", |_, _| Some(Outcome::default()));
    give::<Mover, _>(simulation, "pose", |_, entity| Some(entity.get::<&Mover>()?.pose()));
    give::<Obstacle, _>(simulation, "pose", |_, entity| Some(entity.get::<&Obstacle>()?.after));
    give::<Obstacle, _>(simulation, "velocity", |_, _| Some(Velocity::default()));
    give::<Volume, _>(simulation, "pose", |_, _| Some(Pose::default()));
    // A collider has no default, so a body that lacks one stops being a body.
    for (id, entity) in lacking::<RigidBody, Obstacle>(simulation) {
        _ = simulation.world.remove_one::<RigidBody>(entity);
        simulation.events.push(Event::Lacked { id, component: "obstacle".to_owned() });
    }
}

/// In order of id.
fn lacking<Has: Component, Needs: Component>(simulation: &mut Simulation) -> Vec<(Id, Entity)> {
    let found = simulation.world.query_mut::<hecs::Without<hecs::With<(&Id, Entity), &Has>, &Needs>>();
    let mut found: Vec<_> = found.into_iter().map(|(id, entity)| (*id, entity)).collect();
    super::sort_by_id(&mut found);
    found
}

/// A component with no `name` is private, so nobody is told of it.
fn give<Has: Component, Needs: Component>(
    simulation: &mut Simulation,
    name: &str,
    make: impl Fn(&Simulation, EntityRef) -> Option<Needs>,
) {
    for (id, entity) in lacking::<Has, Needs>(simulation) {
        let Some(component) = simulation.world.entity(entity).ok().and_then(|own| make(simulation, own)) else {
            continue;
        };
        super::insert(&mut simulation.world, entity, component);
        (simulation.sets.obstacles_changed, simulation.sets.characters_changed) = (true, true);
        simulation.events.extend((!name.is_empty()).then(|| Event::Lacked { id, component: name.to_owned() }));
    }
}
