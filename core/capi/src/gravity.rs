//! Any way up.

use std::mem::MaybeUninit;

use gardariki_core::{bodies::Gravity, collision::Id, simulation::Command};

use crate::{
    GkCharacter, GkSimulation, GkStatus, GkVec3, GkWorld,
    entities::apply,
    handles::Handle,
    status::{Outcome, bad_value, guarded},
    world::Callbacks,
};

/// Things fall along a vector. How fast is a character's or a body's own setting.
pub const GK_GRAVITY_ALONG: u32 = 0;
/// They fall towards a point.
pub const GK_GRAVITY_TOWARDS: u32 = 1;
/// For a character: it falls as everything else does.
pub const GK_GRAVITY_SHARED: u32 = 2;

pub(crate) fn gravity(kind: u32, GkVec3 { x, y, z }: GkVec3) -> Outcome<Gravity> {
    match kind {
        GK_GRAVITY_ALONG => Ok(Gravity::Along(x, y, z)),
        GK_GRAVITY_TOWARDS => Ok(Gravity::Towards(x, y, z)),
        other => Err(bad_value(format_args!("the kind of gravity is {other}"))),
    }
}

fn own_gravity(kind: u32, vector: GkVec3) -> Outcome<Option<Gravity>> {
    (kind != GK_GRAVITY_SHARED).then(|| gravity(kind, vector)).transpose()
}

/// Changes which way things fall. `kind` is a GK_GRAVITY_ constant.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_set_gravity(simulation: GkSimulation, kind: u32, vector: GkVec3) -> GkStatus {
    apply(simulation, None, || gravity(kind, vector).map(Command::Gravity))
}

/// Gives a character a gravity of its own, and so its own up, until it respawns.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_set_own_gravity(
    simulation: GkSimulation,
    id: u32,
    kind: u32,
    vector: GkVec3,
) -> GkStatus {
    apply(simulation, None, || Ok(Command::OwnGravity { id: Id(id), gravity: own_gravity(kind, vector)? }))
}

/// The same for a character that is in no simulation: it turns to its gravity before each move. With
/// GK_GRAVITY_SHARED, as at first, it takes the simulation's in gk_character_move_in, and keeps its up on a GkWorld.
#[unsafe(no_mangle)]
pub extern "C" fn gk_character_set_own_gravity(character: GkCharacter, kind: u32, vector: GkVec3) -> GkStatus {
    guarded(|| {
        let own = own_gravity(kind, vector)?;
        own.unwrap_or_default().validate().map_err(bad_value)?;
        character.change(|walker| walker.gravity = own)
    })
}

/// Gives a capsule character its own gravity, against `up`, and turns it at once as far as there is room. `reached`,
/// which may be null, says whether it got there. From then on your callback is also asked about GK_SHAPE_TILTED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_character_set_up(
    character: GkCharacter,
    up: GkVec3,
    world: *const GkWorld,
    reached: Option<&mut MaybeUninit<bool>>,
) -> GkStatus {
    character.call(|walker| {
        // SAFETY: the caller vouches for the pointer and the callbacks.
        let world = unsafe { Callbacks::new(world) }?;
        let up = up.checked("up")?.try_normalize().ok_or_else(|| bad_value("`up` has no length"))?;
        let mut draft = walker.character;
        let is_there = draft.set_up(up, &walker.settings, &world);
        world.finish()?;
        (walker.character, walker.gravity) = (draft, Some(Gravity::Along(-up.x, -up.y, -up.z)));
        reached.into_iter().for_each(|reached| _ = reached.write(is_there));
        Ok(())
    })
}
