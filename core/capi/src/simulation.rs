//! A whole simulation: making one, stepping it, and letting viewers in.

use std::{
    ffi::{CString, c_char, c_void},
    mem::MaybeUninit,
    sync::Arc,
};

use gardariki_core::{
    formats::GameFiles,
    glam::Vec3,
    level::{Form, Level, Solid},
    link::{Hub, Server},
    save::Playback,
    scene::{Source, Stage},
    simulation::Simulation,
};

use crate::{
    GkEvent, GkStatus, GkVec3,
    boundary::{self, array, given, text},
    handles::{Handle, handle},
    status::{Failure, Outcome, bad_file, bad_value, guarded, system_error},
    streaming::Ground,
};

/// A level, and the characters, cameras and solids in it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkSimulation {
    /// Zero is null.
    pub key: u64,
}

pub(crate) struct Hosted {
    pub simulation: Simulation,
    /// Buffers that C holds pointers into.
    events: Vec<GkEvent>,
    pub save: Vec<u8>,
    pub recording: Vec<u8>,
    pub difference: Option<CString>,
    pub scene_change: Option<CString>,
    socket: Option<(Server, Hub)>,
    pub playback: Option<Playback>,
    pub ground: Option<Arc<Ground>>,
    /// Whether this is what a system or a handler has been given.
    pub is_lent: bool,
}

impl Hosted {
    pub fn new(simulation: Simulation) -> Self {
        let (events, save, recording, difference, scene_change, socket, playback, ground, is_lent) = Default::default();
        Self { simulation, events, save, recording, difference, scene_change, socket, playback, ground, is_lent }
    }

    /// Refuses a call from a system or a handler, for what cannot be done in the middle of a tick.
    pub fn outside_callback(&mut self) -> Outcome<&mut Self> {
        let busy = || Failure(GkStatus::GkBusy, "a system or a handler cannot do that".to_owned());
        if self.is_lent { Err(busy()) } else { Ok(self) }
    }

    pub fn note_events(&mut self) {
        self.events.clear();
        self.events.extend(self.simulation.events().iter().filter_map(GkEvent::of));
    }

    /// Fails if the host's ground has given an answer that made no sense since this was last asked.
    pub fn check_ground(&self) -> Outcome {
        self.ground.iter().try_for_each(|ground| ground.check())
    }
}

handle!(GkSimulation, Hosted, "simulation", Hosted::check_ground);

/// The id of the player, whom a simulation starts with unless its rules say otherwise.
pub const GK_PLAYER: u32 = 0;
/// The id of its first camera.
pub const GK_PLAYER_CAMERA: u32 = 1;

const _: () = assert!(GK_PLAYER == Simulation::PLAYER.0 && GK_PLAYER_CAMERA == Simulation::PLAYER_CAMERA.0);

pub(crate) fn create(made: Option<&mut MaybeUninit<GkSimulation>>, stage: impl FnOnce() -> Outcome<Stage>) -> GkStatus {
    host(made, || Ok(Simulation::new(&stage()?)))
}

pub(crate) fn host(
    made: Option<&mut MaybeUninit<GkSimulation>>,
    start: impl FnOnce() -> Outcome<Simulation>,
) -> GkStatus {
    guarded(|| {
        let (made, mut simulation) = (given(made, "simulation")?, start()?);
        crate::game::prepare(&mut simulation)?;
        made.write(GkSimulation::holding(Hosted::new(simulation)));
        Ok(())
    })
}

/// The arrays must be as [`array`] wants them.
pub(crate) unsafe fn triangles(
    vertices: *const GkVec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
) -> Outcome<(Vec<Vec3>, Vec<[u32; 3]>)> {
    // SAFETY: the caller vouches for both.
    let (vertices, indices) =
        unsafe { (array(vertices, vertex_count, "vertices")?, array(indices, index_count, "indices")?) };
    let (triangles, []) = indices.as_chunks() else {
        return Err(bad_value(format_args!("`index_count` is {index_count}, which is no multiple of 3")));
    };
    Ok((vertices.iter().copied().map(Vec3::from).collect(), triangles.to_vec()))
}

/// Starts a simulation from a .ron scene, a .glb, .gltf or .obj, a .bsp map, or a .pk3 or game folder. `map` chooses from the last two, and may
/// be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_open(
    path: *const c_char,
    map: *const c_char,
    simulation: Option<&mut MaybeUninit<GkSimulation>>,
) -> GkStatus {
    create(simulation, || {
        // SAFETY: the caller vouches for both texts.
        let (path, map) = unsafe { (boundary::path(path)?, text(map).map(String::from_utf8_lossy)) };
        Source::new(path, map.as_deref()).open(&[]).map_err(bad_file)
    })
}

/// Starts a simulation from the bytes of a scene file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_from_scene(
    bytes: *const c_void,
    length: usize,
    simulation: Option<&mut MaybeUninit<GkSimulation>>,
) -> GkStatus {
    create(simulation, || {
        // SAFETY: the caller vouches for the array.
        let bytes = unsafe { array(bytes.cast::<u8>(), length, "bytes") }?;
        Stage::from_ron("scene", bytes, GameFiles::default()).map_err(bad_file)
    })
}

/// Starts a simulation from the bytes of a Quake III map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_from_map(
    bytes: *const c_void,
    length: usize,
    simulation: Option<&mut MaybeUninit<GkSimulation>>,
) -> GkStatus {
    create(simulation, || {
        // SAFETY: the caller vouches for the array.
        let level = Level::from_map(unsafe { array(bytes.cast::<u8>(), length, "bytes") }?).map_err(bad_file)?;
        Stage::from_level("map", level, GameFiles::default()).map_err(bad_file)
    })
}

/// Starts a simulation on triangles, three indices each, which block from both sides. The player is put on any free floor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_from_mesh(
    vertices: *const GkVec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    simulation: Option<&mut MaybeUninit<GkSimulation>>,
) -> GkStatus {
    create(simulation, || {
        // SAFETY: the caller vouches for the arrays.
        let (vertices, triangles) = unsafe { triangles(vertices, vertex_count, indices, index_count) }?;
        let level =
            Level::from_solids([Solid::new(Form::Mesh { vertices, triangles }, Vec3::ZERO)]).map_err(bad_value)?;
        Stage::from_level("mesh", level, GameFiles::default()).map_err(bad_value)
    })
}

/// Frees a simulation, and closes its socket.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_destroy(simulation: GkSimulation) -> GkStatus {
    guarded(|| simulation.destroy())
}

/// Runs one tick, which is 1/60 s unless it has been set. While a viewer has paused it, this runs none.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_step(simulation: GkSimulation) -> GkStatus {
    simulation.call(|hosted| {
        let Hosted { simulation, events, socket, .. } = hosted.outside_callback()?;
        events.clear();
        match socket {
            Some((_, hub)) => {
                if !hub.step(simulation, &[]) {
                    return Ok(());
                }
            }
            None => simulation.step(&[]),
        }
        hosted.note_events();
        Ok(())
    })
}

/// Gives what happened in the last step, in a fixed order. The array lasts until this simulation is next stepped,
/// restored, restarted, loaded, given a replay or destroyed.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_events(
    simulation: GkSimulation,
    events: Option<&mut MaybeUninit<*const GkEvent>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> GkStatus {
    simulation.call(|hosted| {
        let (events, count) = (given(events, "events")?, given(count, "count")?);
        events.write(hosted.events.as_ptr());
        count.write(hosted.events.len());
        Ok(())
    })
}

/// Writes the result of a question about a simulation.
pub(crate) fn answer<T>(
    simulation: GkSimulation,
    (result, name): (Option<&mut MaybeUninit<T>>, &str),
    question: impl FnOnce(&mut Simulation) -> Outcome<T>,
) -> GkStatus {
    guarded(|| {
        given(result, name)?.write(simulation.with(|hosted| question(&mut hosted.simulation))?);
        Ok(())
    })
}

/// Gives how many ticks have run.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_tick(simulation: GkSimulation, tick: Option<&mut MaybeUninit<u64>>) -> GkStatus {
    answer(simulation, (tick, "tick"), |simulation| Ok(simulation.tick()))
}

/// Gives a number that changes with any bit of the state, cameras apart. Runs that agree on it have not diverged.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_hash(simulation: GkSimulation, hash: Option<&mut MaybeUninit<u64>>) -> GkStatus {
    answer(simulation, (hash, "hash"), |simulation| Ok(simulation.hash()))
}

/// Opens a Unix socket, which only this user can use, for `gardariki attach PATH`. No step waits for a viewer. Viewers
/// that play get characters of their own. Any earlier socket is closed, and a null `path` does only that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_serve(simulation: GkSimulation, path: *const c_char) -> GkStatus {
    simulation.call(|hosted| {
        if let Some((server, hub)) = hosted.outside_callback()?.socket.take() {
            drop(server);
            hub.close(&mut hosted.simulation);
        }
        if !path.is_null() {
            // SAFETY: the caller vouches for the text.
            let (path, hub) = (unsafe { boundary::path(path) }?, Hub::new().keeping_player());
            hosted.socket = Some((hub.handle().serve(path).map_err(system_error)?, hub));
        }
        Ok(())
    })
}
