//! Levels of triangles, and what their surfaces are made of.

use std::{
    ffi::{c_char, c_void},
    mem::MaybeUninit,
};

use gardariki_core::{
    collision::Material,
    formats::GameFiles,
    glam::Vec3,
    level::{Form, Solid},
    scene::{Scene, Stage},
};

use crate::{
    GkSimulation, GkStatus,
    boundary::{array, copy_out},
    handles::Handle,
    simulation::create,
    status::bad_file,
};

/// Starts a simulation from the bytes of a .glb, or of a .gltf or an .obj that needs no other file. `scale` is the
/// metres in one of its units.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_from_file(
    bytes: *const c_void,
    length: usize,
    scale: f32,
    simulation: Option<&mut MaybeUninit<GkSimulation>>,
) -> GkStatus {
    create(simulation, || {
        // SAFETY: the caller vouches for the array.
        let files = GameFiles::in_memory([("bytes", unsafe { array(bytes.cast::<u8>(), length, "bytes") }?)]);
        let (mut scene, mut solid) = (Scene::default(), Solid::new(Form::File("bytes".to_owned()), Vec3::ZERO));
        solid.scale = Vec3::splat(scale);
        scene.solids.push(solid);
        Stage::from_scene("level", scene, files).map_err(bad_file)
    })
}

/// Writes a material's name, and a zero after it, into `room` bytes: that of a file's material, a solid's, or a map's
/// shader. It is empty if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_material_name(
    simulation: GkSimulation,
    material: u32,
    name: *mut c_char,
    room: usize,
) -> GkStatus {
    simulation.call(|hosted| {
        let found = hosted.simulation.stage().level().material_name(Material(material)).unwrap_or_default();
        // SAFETY: the caller vouches for the array.
        unsafe { copy_out(&[found.as_bytes(), b"\0"].concat(), name.cast(), room) }
    })
}
