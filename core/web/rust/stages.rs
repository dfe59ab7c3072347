//! Opening levels and scenes, and their triangles for drawing.

use std::collections::BTreeMap;

use gardariki_core::{
    collision::{Collider, Layers, Material, Piece, PlacedMesh, SolidId, SurfaceFlags},
    formats::Mesh,
    glam::Vec3,
    level::Level,
    scene::{Fetched, Stage},
};
use serde_json::json;

use crate::boundary::{Mail, Outcome, bytes, export, freed, held, hold, reply};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Passes the file whose path is the reply, and says whether there is one.
    safe fn read() -> u32;
}

pub fn read_file(path: &str) -> Option<Vec<u8>> {
    reply(path);
    (read() != 0).then(bytes)
}

pub fn stage(handle: u32) -> Outcome<std::rc::Rc<Stage>> {
    held(handle).ok_or_else(freed)
}

pub fn point(Vec3 { x, y, z }: Vec3) -> serde_json::Value {
    json!({ "x": x, "y": y, "z": z })
}

/// What a scene says of a solid's looks: its colour, and the bits of its belt's velocity.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Paint(pub Option<[u8; 3]>, pub [u32; 3]);

/// The corners of triangles, by what they look like: a material, paint, layers and flags.
#[derive(Default)]
pub struct Surfaces(BTreeMap<(Material, Paint, u32, u32), Vec<Vec3>>);

impl Surfaces {
    fn of(&mut self, material: Material, paint: Paint, layers: Layers, flags: SurfaceFlags) -> &mut Vec<Vec3> {
        self.0.entry((material, paint, layers.bits(), flags.0)).or_default()
    }

    fn add_mesh(&mut self, placed: &PlacedMesh, paint: Paint, layers: Layers) {
        placed.triangles_near(placed.bounds(), |triangle, corners| {
            self.of(placed.material(triangle), paint, layers, placed.surface()).extend(corners);
        });
    }

    fn add_piece(&mut self, piece: Piece, paint: Paint, layers: Layers) {
        let (material, flags) = match &piece {
            Piece::Convex(convex) => {
                (convex.material(), convex.planes().fold(0, |flags, plane| flags | plane.surface.0))
            }
            _ => (Material::NONE, 0),
        };
        let mesh = Mesh::from_collider(&Collider::new([piece]));
        let corners = mesh.indices().iter().map(|&index| mesh.vertices()[index as usize].position);
        self.of(material, paint, layers, SurfaceFlags(flags)).extend(corners);
    }

    pub fn of_collider(collider: &Collider, paint: Paint, owner: Layers) -> Self {
        let mut surfaces = Self::default();
        collider.solid_pieces(owner).for_each(|(piece, layers)| surfaces.add_piece(piece.clone(), paint, layers));
        for (placed, own) in collider.meshes() {
            surfaces.add_mesh(placed, paint, if *own == Layers::NONE { owner } else { *own });
        }
        surfaces
    }

    /// Replies with all corners, then a list of the surfaces as JSON. Gives where the list starts.
    pub fn reply(self, level: &Level) -> Outcome<u32> {
        let corners = self.0.values().flatten().flat_map(|corner| corner.to_array());
        let mut bytes: Vec<u8> = corners.flat_map(f32::to_le_bytes).collect();
        let start = bytes.len() as u32;
        let list = self.0.iter().map(|(&(material, paint, layers, flags), corners)| {
            let has = |flag| SurfaceFlags(flags).has(flag);
            json!({
                "material": level.material_name(material), "colour": paint.0, "layers": layers, "corners": corners.len(),
                "ladder": has(SurfaceFlags::LADDER), "slick": has(SurfaceFlags::SLICK), "conveyor": point(paint.1.map(f32::from_bits).into()),
            })
        });
        serde_json::to_writer(&mut bytes, &list.collect::<Vec<_>>())?;
        reply(bytes);
        Ok(start)
    }
}

/// Of a solid of a model. Model 0 is the level itself.
pub fn written_paint(stage: &Stage, model: usize, index: u32) -> Paint {
    let scene = stage.scene();
    let solids = model.checked_sub(1).map_or(Some(&scene.solids), |mover| Some(&scene.movers.get(mover)?.solids));
    let solid = solids.filter(|_| scene.map.is_none()).and_then(|solids| solids.get(index as usize));
    solid.map_or_else(Paint::default, |solid| {
        let colour = solid.colour.map(|colour| colour.to_array().map(|part| (part * 255.0).round() as u8));
        Paint(colour, solid.conveyor.to_array().map(f32::to_bits))
    })
}

export! {
    /// Takes a path, or a built-in scene's name. Gives a handle.
    fn stage_open(built_in: bool, has_up: bool, z_up: bool) {
        let (name, scale) = (String::from_utf8(bytes())?, Mail::default().number());
        if built_in {
            let names = || gardariki_scenes::ALL.iter().map(|scene| scene.0).collect::<Vec<_>>().join(", ");
            let scene = gardariki_scenes::ALL.iter().find(|scene| scene.0 == name);
            let (_, text) = scene.ok_or_else(|| format!("no built-in scene `{name}`; there are {}", names()))?;
            return Ok(hold(Stage::from_ron(&name, text.as_bytes(), Default::default())?));
        }
        Ok(hold(Fetched { read: read_file, scale, z_up: has_up.then_some(z_up) }.open(&name)?))
    }

    fn stage_describe(handle: u32) {
        let stage = stage(handle)?;
        let spawns: Vec<_> = stage.spawns().iter().map(|spawn| json!({ "position": point(spawn.at), "yaw": spawn.yaw })).collect();
        let signs: Vec<_> = stage.scene().signs.iter().map(|sign| json!({ "position": point(sign.at), "reach": sign.reach, "text": sign.text })).collect();
        let (bounds, warnings) = (stage.level().bounds(), stage.warnings().collect::<Vec<_>>());
        let bounds = json!({ "min": point(bounds.min), "max": point(bounds.max) });
        reply(json!({ "spawns": spawns, "signs": signs, "bounds": bounds, "warnings": warnings }).to_string());
        Ok(())
    }

    /// Gives whether it has a name.
    fn stage_material(handle: u32, material: u32) {
        Ok(u32::from(stage(handle)?.level().material_name(Material(material)).map(reply).is_some()))
    }

    fn stage_surfaces(handle: u32) {
        let (stage, mut surfaces) = (stage(handle)?, Surfaces::default());
        let level = stage.level();
        let paint = |id| match id {
            SolidId::Brush(index) | SolidId::Curve(index) => written_paint(&stage, 0, index),
            _ => Paint::default(),
        };
        for solid in level.solids().convexes() {
            surfaces.add_piece(Piece::Convex(solid.convex.clone()), paint(solid.id), solid.layers);
        }
        level.solids().meshes().iter().for_each(|mesh| surfaces.add_mesh(&mesh.placed, paint(mesh.id), mesh.layers));
        surfaces.reply(level)
    }
}
