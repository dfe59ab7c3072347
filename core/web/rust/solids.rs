//! Building solids from meshes and shapes, and moving them.

use std::{cell::RefCell, sync::Arc};

use gardariki_core::{
    collision::{Collider, Convex, Finish, Id, Layers, Material, Mesh, Piece, PlacedMesh, SurfaceFlags},
    glam::{Affine3A, Mat4, Vec2, Vec3},
    math::{Bounds, Pose},
    simulation::{Command, Obstacle},
};
use gardariki_motion::bodies::limits;

use crate::{
    boundary::{Mail, Outcome, export, freed, held, hold, words},
    worlds::{read, tell, with},
};

type Pieces = (Vec<(Piece, Layers)>, Vec<Finish>);

thread_local! {
    /// The meshes, with their finishes, of the solid that is added next.
    static PARTS: RefCell<Vec<((PlacedMesh, Layers), Finish)>> = const { RefCell::new(Vec::new()) };
    /// Its hulls, and their finishes.
    static PIECES: RefCell<Pieces> = const { RefCell::new((Vec::new(), Vec::new())) };
}

pub fn add_piece(hull: Convex, finish: Finish, layers: u32) {
    let part = Collider::from(hull).with_finish(finish);
    PIECES.with_borrow_mut(|(pieces, finishes)| {
        for (piece, layers) in part.solid_pieces(Layers::from_bits(layers)) {
            pieces.push((piece.clone(), layers));
            finishes.push(part.finishes().first().copied().unwrap_or_default());
        }
    });
}

pub fn finish(mail: &mut Mail) -> Outcome<Finish> {
    let mut finish = Finish::PLAIN;
    (finish.surface, finish.material) = (SurfaceFlags(mail.word()), Material(mail.word()));
    (finish.grip, finish.belt) = (mail.number(), mail.vector());
    limits::size("grip", finish.grip).and(limits::within(
        "conveyor",
        finish.belt.length(),
        0.0..=Finish::FASTEST_BELT,
    ))?;
    Ok(finish)
}

fn add(world: u32, collider: Collider, layers: u32) -> Outcome<Option<Id>> {
    let pose = Mail::default().pose();
    limits::vector("position", pose.position)?;
    tell(world, Command::AddCollider { collider: Arc::new(collider), layers: Layers::from_bits(layers), pose })
}

/// Before the last tick, after it, and where it has been told to go.
fn poses(world: u32, id: u32) -> Outcome<[Pose; 3]> {
    with(world, |simulation| {
        let (obstacle, &next) = read::<(&Obstacle, &Pose)>(simulation, "solid", id)?;
        let [before, after] = obstacle.poses();
        Ok([before, after, next])
    })
}

export! {
    /// Gives a handle.
    fn mesh_new() {
        let (positions, indices) = (words(f32::from_le_bytes), words(u32::from_le_bytes));
        let ((positions, []), (triangles, [])) = (positions.as_chunks(), indices.as_chunks()) else {
            return Err("a mesh needs three numbers for each vertex, and three vertices for each triangle".into());
        };
        Ok(hold(Arc::new(Mesh::new(&positions.iter().copied().map(Vec3::from_array).collect::<Vec<_>>(), triangles)?)))
    }

    /// Gives a handle.
    fn mesh_of_heights(columns: usize) {
        let mut mail = Mail::default();
        let cell = Vec2::new(mail.number(), mail.number());
        Ok(hold(Arc::new(Mesh::height_field(columns, words(f32::from_le_bytes), cell)?)))
    }

    /// Takes a matrix and a finish.
    fn part_add(mesh: u32, layers: u32) {
        let (mesh, mut mail) = (held::<Arc<Mesh>>(mesh).ok_or_else(freed)?, Mail::default());
        let transform = Affine3A::from_mat4(Mat4::from_cols_array(&[(); 16].map(|()| mail.number())));
        let finish = finish(&mut mail)?;
        // What has no area, or is scaled to nothing, is out of sight too.
        if mesh.bounds().is_empty() || transform.matrix3.determinant() == 0.0 {
            return Ok(());
        }
        let placed = PlacedMesh::new(Arc::clone(&mesh), transform).ok_or("a mesh's matrix is not finite, or is too large")?;
        [placed.bounds().min, placed.bounds().max].into_iter().try_for_each(|end| limits::vector("its reach", end))?;
        let part = Collider::new([]).with_meshes(vec![(placed, Layers::from_bits(layers))]).with_finish(finish);
        let finish = part.finishes().first().copied().unwrap_or_default();
        PARTS.with_borrow_mut(|parts| parts.push((part.meshes()[0].clone(), finish)));
        Ok(())
    }

    fn parts_clear() {
        PARTS.take();
        PIECES.take();
        Ok(())
    }

    /// Takes a pose.
    fn solid_of_parts(world: u32, layers: u32) {
        let ((pieces, mut finishes), mut meshes) = (PIECES.take(), Vec::new());
        for (mesh, finish) in PARTS.take() {
            meshes.push(mesh);
            finishes.push(finish);
        }
        if finishes.iter().all(|finish| *finish == Finish::PLAIN) {
            finishes.clear();
        }
        add(world, Collider::from(pieces).with_meshes(meshes).with_finishes(finishes), layers)
    }

    /// A box, or else an upright capsule. Takes a pose, a whole size and a finish.
    fn solid_of_shape(world: u32, layers: u32, round: bool) {
        let mut mail = Mail::default();
        let (_, size, finish) = (mail.pose(), mail.vector(), finish(&mut mail)?);
        size.to_array().into_iter().try_for_each(|side| limits::within("the size", side, 1e-3..=limits::MOST))?;
        let half = size / 2.0;
        let end = Vec3::Y * (half.y - half.x).max(0.0);
        let piece = match round {
            true => Piece::Round { ends: [-end, end], radius: half.x },
            false => Piece::Convex(Convex::cuboid(Bounds::around(Vec3::ZERO, half))),
        };
        add(world, Collider::new([piece]).with_finish(finish), layers)
    }

    fn solid_move(world: u32, id: u32, at_once: bool, turns: bool) {
        let mut pose = Mail::default().pose();
        limits::vector("position", pose.position)?;
        if !turns {
            pose.rotation = poses(world, id)?[2].rotation;
        }
        let id = Id(id);
        tell(world, if at_once { Command::PlaceSolid { id, pose } } else { Command::MoveSolid { id, pose } })
    }

    /// Its pose at a fraction of the last tick.
    fn solid_read(world: u32, id: u32) {
        let [before, after, _] = poses(world, id)?;
        let fraction = Mail::default().number();
        let pose = if fraction == 1.0 { after } else { before.blend(&after, fraction) };
        Mail::default().put(pose.position).put(pose.rotation);
        Ok(())
    }
}
