//! What a character has touched, and what is round it.

use std::ffi::c_void;

use gardariki_core::{
    bodies::{Character, CharacterContact, Sensor},
    collision::{Hit, Id, Query},
    simulation::{Command, Refusal},
};

use crate::{
    GkCharacter, GkSimulation, GkSolid, GkStatus, GkVec3, GkWorld,
    boundary::{User, fill, given},
    entities::{apply, component},
    handles::Handle,
    simulation::Hosted,
    status::{Outcome, bad_value, guarded},
    world::Callbacks,
};

/// A place where a character meets a surface.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkContact {
    /// Set for you.
    pub size: usize,
    /// Where.
    pub point: GkVec3,
    /// The surface's unit normal, which faces the character.
    pub normal: GkVec3,
    /// Metres a second at which the surface moves there.
    pub velocity: GkVec3,
    /// Which solid it is.
    pub solid: GkSolid,
    /// The number of its material. Zero is none.
    pub material: u32,
    /// Its GK_SURFACE_ bits.
    pub surface: u32,
}

/// The fields of a contact, from anything that has them.
macro_rules! contact {
    ($ours:expr) => {{
        let (ours, size) = ($ours, size_of::<GkContact>());
        let [point, normal, velocity] = [ours.point, ours.normal, ours.velocity].map(GkVec3::from);
        GkContact {
            size,
            point,
            normal,
            velocity,
            solid: ours.solid.into(),
            material: ours.material.0,
            surface: ours.surface.0,
        }
    }};
}

fn nth(contacts: &[CharacterContact], index: usize) -> Outcome<GkContact> {
    let missing = || bad_value(format_args!("`index` is {index}, and there are {} contacts", contacts.len()));
    Ok(contact!(contacts.get(index).ok_or_else(missing)?))
}

/// Fills `contact`, which has `size` bytes, with one of those of its last move. Its floor is the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_character_contact(
    character: GkCharacter,
    index: usize,
    contact: *mut GkContact,
    size: usize,
) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    character.call(|walker| unsafe { fill(contact, size, nth(&walker.contacts, index)?) })
}

/// Starts or stops keeping a character's contacts.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_keep_contacts(simulation: GkSimulation, id: u32, keep: bool) -> GkStatus {
    apply(simulation, None, || Ok(Command::KeepContacts { id: Id(id), keep }))
}

/// gk_character_contact, for a character whose contacts are kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_contact(
    simulation: GkSimulation,
    id: u32,
    index: usize,
    contact: *mut GkContact,
    size: usize,
) -> GkStatus {
    simulation.call(|Hosted { simulation, .. }| {
        let contacts = simulation.contacts(component(simulation, id)?).unwrap_or_default();
        // SAFETY: the caller vouches for the pointer.
        unsafe { fill(contact, size, nth(&contacts, index)?) }
    })
}

/// From now on, the character `id` passes through each solid for whose contact `refuses` is true. For saves and replays to
/// hold, the answer must depend on those two alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_refuse_contacts(
    simulation: GkSimulation,
    refuses: Option<unsafe extern "C" fn(user: *mut c_void, id: u32, contact: *const GkContact) -> bool>,
    user: *mut c_void,
) -> GkStatus {
    guarded(|| {
        let (refuses, user) = (given(refuses, "refuses")?, User(user));
        // SAFETY: the caller vouches for the callback, and the contact outlives the call.
        let ask = move |id: Id, hit: &Hit| unsafe { refuses(user.get(), id.0, &contact!(hit)) };
        simulation.change(|hosted| hosted.simulation.refuse_contacts(ask))
    })
}

/// What is round a character. Where nothing is found, the metres are negative and the rest is zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct GkSenses {
    /// Set for you.
    pub size: usize,
    /// Metres that it would fall before it met something.
    pub ground_distance: f32,
    /// Metres to the nearest wall, on any side.
    pub wall_distance: f32,
    /// That wall's normal.
    pub wall_normal: GkVec3,
    /// Which solid it is.
    pub wall: GkSolid,
    /// Metres above the feet of the ledge that it faces, within arm's length.
    pub ledge_height: f32,
    /// Metres of headroom on top.
    pub ledge_room: f32,
    /// A place on top, just past the edge.
    pub ledge_top: GkVec3,
    /// The displacement that puts it there, if it can go straight up and then across.
    pub ledge_way: GkVec3,
    /// The direction of a drop that part of it stands over.
    pub edge: GkVec3,
}

impl GkSenses {
    fn of(character: &Character, sensor: &Sensor, world: &dyn Query, reach: f32) -> Outcome<Self> {
        if !(0.0..=1000.0).contains(&reach) {
            return Err(bad_value(format_args!("`reach` is {reach}, not from 0 to 1000")));
        }
        let (wall, ledge) = (sensor.wall(world, reach), sensor.ledge(world, character.facing(), reach));
        Ok(Self {
            size: size_of::<Self>(),
            ground_distance: sensor.ground(world, reach).unwrap_or(-1.0),
            wall_distance: wall.map_or(-1.0, |wall| wall.distance),
            wall_normal: wall.map(|wall| wall.contact.normal).unwrap_or_default().into(),
            wall: GkSolid::or_none(wall.map(|wall| wall.contact.solid)),
            ledge_height: ledge.map_or(-1.0, |ledge| ledge.height),
            ledge_room: ledge.map_or(-1.0, |ledge| ledge.room),
            ledge_top: ledge.map(|ledge| ledge.top.point).unwrap_or_default().into(),
            ledge_way: ledge.and_then(|ledge| ledge.way).unwrap_or_default().into(),
            edge: sensor.edge(world).unwrap_or_default().into(),
        })
    }
}

/// Fills `senses`, which has `size` bytes, with the ground, the wall and the ledge within `reach` metres.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_character_sense(
    character: GkCharacter,
    world: *const GkWorld,
    reach: f32,
    senses: *mut GkSenses,
    size: usize,
) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the pointer and the callbacks.
        let world = unsafe { Callbacks::new(world) }?;
        let felt = character
            .with(|own| GkSenses::of(&own.character, &Sensor::of(&own.character, &own.settings), &world, reach))?;
        // SAFETY: and for this pointer.
        world.finish().and_then(|()| unsafe { fill(senses, size, felt) })
    })
}

/// The same in a simulation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_sense(
    simulation: GkSimulation,
    id: u32,
    reach: f32,
    senses: *mut GkSenses,
    size: usize,
) -> GkStatus {
    simulation.call(|Hosted { simulation, .. }| {
        let (character, sensor) =
            simulation.get(Id(id)).zip(simulation.sensor(Id(id))).ok_or(Refusal::NoSuchEntity(Id(id)))?;
        // SAFETY: the caller vouches for the pointer.
        unsafe { fill(senses, size, GkSenses::of(&character, &sensor, &simulation.space(), reach)?) }
    })
}
