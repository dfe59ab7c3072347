//! Ground that comes and goes, and an origin that moves.

use std::{
    ffi::{CString, c_char, c_void},
    mem::MaybeUninit,
    sync::{Arc, Mutex, PoisonError},
};

use gardariki_core::{
    collision::{Filter, Layers, Mesh, Query, Shape, Sweep},
    glam::{Vec2, Vec3},
    scene::Look,
    simulation::{Chunk, Command},
};

use crate::{
    GkPose, GkSimulation, GkStatus, GkVec3, GkWorld,
    boundary::{User, array, given, sized, utf8},
    entities::apply,
    handles::{Handle, handle},
    simulation::{answer, triangles},
    status::{Failure, Outcome, bad_value, guarded},
    world::Callbacks,
};

/// A piece of the world. Make it on any thread; saves and replays hold only its name and a hash of its shape.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkChunk {
    /// Zero is null.
    pub key: u64,
}

handle!(GkChunk, Chunk, "chunk");

/// `name` must be null or a text.
unsafe fn create(
    name: *const c_char,
    made: Option<&mut MaybeUninit<GkChunk>>,
    mesh: impl FnOnce() -> Outcome<Mesh>,
) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the text.
        let (name, made) = (unsafe { utf8(name, "name") }?, given(made, "chunk")?);
        made.write(GkChunk::holding(Chunk::from_mesh(name, mesh()?)?));
        Ok(())
    })
}

/// Makes a chunk of triangles, three indices each. Its name must be enough for you to make it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_chunk_from_mesh(
    name: *const c_char,
    vertices: *const GkVec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    chunk: Option<&mut MaybeUninit<GkChunk>>,
) -> GkStatus {
    // SAFETY: the caller vouches for the text and the arrays.
    unsafe {
        create(name, chunk, || {
            let (vertices, triangles) = triangles(vertices, vertex_count, indices, index_count)?;
            Mesh::new(&vertices, &triangles).map_err(bad_value)
        })
    }
}

/// Makes a chunk of `count` heights, `cell` metres apart, in rows of `columns` from -Z. The first is at x = z = 0, and
/// NaN is a hole. Neighbours share the samples of their border.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_chunk_from_heights(
    name: *const c_char,
    heights: *const f32,
    count: usize,
    columns: usize,
    cell: f32,
    chunk: Option<&mut MaybeUninit<GkChunk>>,
) -> GkStatus {
    // SAFETY: the caller vouches for the text and the array.
    unsafe {
        create(name, chunk, || {
            Mesh::height_field(columns, array(heights, count, "heights")?.to_vec(), Vec2::splat(cell))
                .map_err(bad_value)
        })
    }
}

/// Frees a chunk's handle. Simulations that it has been added to keep it.
#[unsafe(no_mangle)]
pub extern "C" fn gk_chunk_destroy(chunk: GkChunk) -> GkStatus {
    guarded(|| chunk.destroy())
}

/// Adds a chunk without copying it. gk_simulation_remove takes it away again.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_add_chunk(
    simulation: GkSimulation,
    chunk: GkChunk,
    pose: GkPose,
    id: Option<&mut MaybeUninit<u32>>,
) -> GkStatus {
    let (pose, look) = (pose.into(), Look::Plain([150, 150, 155]));
    apply(simulation, id, || chunk.with(|chunk| Ok(Command::AddChunk { chunk: chunk.clone(), pose, look })))
}

/// Has `supply` asked for each chunk that a save or a replay names and the simulation lacks. It returns a new handle,
/// which is freed for you, or a null one. Names from other people's files may be any text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_supply_chunks(
    simulation: GkSimulation,
    supply: Option<unsafe extern "C" fn(user: *mut c_void, name: *const c_char) -> GkChunk>,
    user: *mut c_void,
) -> GkStatus {
    guarded(|| {
        let (supply, user) = (given(supply, "supply")?, User(user));
        let ask = move |name: &str| {
            let name = CString::new(name).ok()?;
            // SAFETY: the caller vouches for the callback, and the name outlives the call.
            let handle = unsafe { supply(user.get(), name.as_ptr()) };
            let chunk = handle.with(|chunk| Ok(chunk.clone())).ok();
            handle.destroy().ok().and(chunk)
        };
        simulation.change(|hosted| hosted.simulation.supply_chunks(ask))
    })
}

/// Makes the point `to` the origin, by moving everything the other way. The level must be empty.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_move_origin(simulation: GkSimulation, to: GkVec3) -> GkStatus {
    apply(simulation, None, || Ok(Command::MoveOrigin { to: to.into() }))
}

/// Gives x, y and z of the origin, in metres from where it began.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_origin(simulation: GkSimulation, origin: *mut f64) -> GkStatus {
    // SAFETY: the caller vouches that there is room for three.
    let origin = unsafe { origin.cast::<MaybeUninit<[f64; 3]>>().as_mut() };
    answer(simulation, (origin, "origin"), |simulation| Ok(simulation.origin().into()))
}

/// A [`GkWorld`] that a simulation keeps.
pub(crate) struct Ground {
    world: GkWorld,
    /// What was wrong with the last invalid answer.
    bad_answer: Mutex<Option<Failure>>,
}

// SAFETY: a simulation of this library has no threads while it has a ground, so the callbacks run only within the host's own calls.
unsafe impl Send for Ground {}
// SAFETY: as above.
unsafe impl Sync for Ground {}

impl Ground {
    fn ask<T>(&self, question: impl FnOnce(&Callbacks) -> T) -> Option<T> {
        // SAFETY: whoever set the ground vouched for the callbacks.
        let callbacks = unsafe { Callbacks::new(&self.world) }.ok()?;
        let answer = question(&callbacks);
        if let Err(failure) = callbacks.finish() {
            *self.bad_answer.lock().unwrap_or_else(PoisonError::into_inner) = Some(failure);
        }
        Some(answer)
    }

    /// Fails if any answer since the last call made no sense.
    pub(crate) fn check(&self) -> Outcome {
        self.bad_answer.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }
}

impl Query for Ground {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        self.ask(|world| world.sweep(shape, from, motion, filter)).unwrap_or(Sweep::Clear)
    }

    fn contents(&self, point: Vec3, among: Layers) -> Layers {
        self.ask(|world| world.contents(point, among)).unwrap_or(Layers::NONE)
    }
}

/// Makes characters, cameras and sweeps meet your geometry too, which reaches down to the height `bottom`. Rigid bodies
/// do not. `world` is copied, and null takes it away. An answer that makes no sense counts as clear, and the call that
/// asked runs to its end and then fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_set_ground(
    simulation: GkSimulation,
    world: *const GkWorld,
    bottom: f32,
) -> GkStatus {
    guarded(|| {
        GkVec3 { x: 0.0, y: bottom, z: 0.0 }.checked("bottom")?;
        // SAFETY: the caller vouches for the pointer and the callbacks.
        let read = || unsafe { Callbacks::new(world).and_then(|_| sized(world, "world")) };
        let ground = (!world.is_null()).then(read).transpose()?;
        simulation.with(|hosted| {
            hosted.outside_callback()?.ground =
                ground.map(|world| Arc::new(Ground { world, bad_answer: Mutex::default() }));
            hosted.simulation.set_ground(hosted.ground.clone().map(|ground| ground as _), bottom);
            Ok(())
        })
    })
}
