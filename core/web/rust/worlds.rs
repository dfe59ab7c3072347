//! A world that JavaScript fills and steps.

use std::{cell::RefCell, sync::Arc};

use gardariki_motion::{
    bodies::{CharacterSettings, CharacterTuning, Contacts, Drive, Intent},
    cameras::{Camera, CameraSettings, update_camera},
    collision::{Collider, Convex, Id, Layers, Material, Mesh, Piece, PlacedMesh, Space, SurfaceFlags},
    glam::{Affine3A, Mat4, Vec2, Vec3},
    internal::{World, limits},
    math::{Bounds, Pose},
};

use crate::{
    boundary::{Mail, Outcome, export, freed, held, hold, json, words},
    hosts::{Host, News, Order, Seen},
};

/// Cameras are numbered from here, clear of the world's own ids.
const FIRST_CAMERA: u32 = 1 << 30;

/// A world, with what its characters were last told, and its cameras.
pub struct Hosted {
    world: World,
    usual: Arc<CharacterSettings>,
    /// In order of id.
    inputs: Vec<Input>,
    /// Likewise. A map would add 2 KB to the download.
    cameras: Vec<(Id, Filming)>,
    cameras_made: u32,
    /// The parts of the solid that is added next.
    parts: (Vec<Piece>, Vec<(PlacedMesh, Layers)>),
}

struct Input {
    id: Id,
    intent: Intent,
    drive: Option<Drive>,
    keeps_contacts: bool,
}

struct Filming {
    camera: Camera,
    target: Id,
    other: Option<Id>,
    teleports: u32,
}

impl Filming {
    fn update(&mut self, world: &mut World, dt: f32) -> Outcome {
        let walker = world.walker(self.target)?;
        let mut target = walker.target();
        target.teleported = std::mem::replace(&mut self.teleports, walker.teleports) != walker.teleports;
        self.other = self.other.filter(|&other| place_of(world, other).is_ok());
        target.other = self.other.and_then(|other| place_of(world, other).ok());
        update_camera(&mut self.camera, &target, &world.space(), dt);
        Ok(())
    }
}

fn place_of(world: &World, id: Id) -> Outcome<Vec3> {
    let solid = |_| world.solid_poses(id).map(|[_, pose]| pose.position);
    Ok(world.walker(id).map(|walker| walker.character.centre).or_else(solid)?)
}

fn no_camera(id: Id) -> String {
    format!("there is no camera {}", id.0)
}

impl Hosted {
    pub fn hold(world: World, usual: CharacterSettings) -> u32 {
        let (inputs, cameras, cameras_made, parts) = Default::default();
        hold(RefCell::new(Self { world, usual: Arc::new(usual), inputs, cameras, cameras_made, parts }))
    }

    fn input(&mut self, id: Id) -> Outcome<&mut Input> {
        let place = self.inputs.binary_search_by_key(&id, |input| input.id);
        Ok(&mut self.inputs[place.map_err(|_| format!("there is no character {}", id.0))?])
    }

    fn filming(&mut self, id: Id) -> Outcome<&mut Filming> {
        let place = self.camera_place(id)?;
        Ok(&mut self.cameras[place].1)
    }

    fn camera_place(&self, id: Id) -> Outcome<usize> {
        Ok(self.cameras.binary_search_by_key(&id, |camera| camera.0).map_err(|_| no_camera(id))?)
    }
}

impl Host for Hosted {
    fn space(&mut self) -> Space<'_> {
        self.world.space()
    }

    fn order(&mut self, id: Id, order: Order) -> Outcome {
        match order {
            Order::Intent(intent) => self.input(id)?.intent = intent,
            Order::Look(gaze) => self.world.character_mut(id)?.look(gaze),
            Order::Teleport(feet) => self.world.teleport(id, feet)?,
            Order::Launch(velocity) => self.world.character_mut(id)?.launch(velocity),
            Order::Up(up) => _ = self.world.set_up(id, up)?,
            Order::Drive(drive) => self.input(id)?.drive = Some(drive),
            Order::KeepContacts(keep) => self.input(id)?.keeps_contacts = keep,
            Order::Mode(mode) => self.world.set_mode(id, mode)?,
            Order::Tune(tuning) => self.world.tune(id, Arc::new(tuning.settings(&self.world.walker(id)?.settings)))?,
            Order::Camera(command) => self.filming(id)?.camera.apply(&command)?,
            Order::LockOn(other) => {
                other.map(|other| place_of(&self.world, other)).transpose()?;
                self.filming(id)?.other = other;
            }
            Order::Move(pose) => self.world.move_solid(id, pose)?,
            Order::Place(pose) => self.world.place_solid(id, pose)?,
            Order::Remove if id.0 >= FIRST_CAMERA => _ = self.cameras.remove(self.camera_place(id)?),
            Order::Remove => {
                self.world.remove(id)?;
                self.inputs.retain(|input| input.id != id);
                self.cameras.retain(|(_, filming)| filming.target != id);
            }
        }
        Ok(())
    }

    fn character(&self, id: Id) -> Outcome<Seen> {
        let walker = self.world.walker(id)?;
        let moved = &walker.moved;
        let news = News {
            jumped: moved.jumped,
            landed: moved.landed.unwrap_or_default(),
            stepped: moved.stepped.unwrap_or_default(),
            crushed: moved.crushed,
            began: moved.began.bits(),
            ended: moved.ended.bits(),
        };
        Ok(Seen {
            character: walker.character,
            settings: walker.settings.clone(),
            feet_before: walker.feet_before,
            news,
        })
    }

    fn contacts(&self, id: Id) -> Outcome<Contacts> {
        let keeps =
            self.inputs.binary_search_by_key(&id, |input| input.id).is_ok_and(|at| self.inputs[at].keeps_contacts);
        Ok(Some(self.world.walker(id)?.contacts).filter(|_| keeps).unwrap_or_default())
    }

    fn camera(&self, id: Id) -> Outcome<Camera> {
        Ok(self.cameras[self.camera_place(id)?].1.camera.clone())
    }

    fn poses(&self, id: Id) -> Outcome<[Pose; 2]> {
        Ok(self.world.solid_poses(id)?)
    }

    fn add_camera(&mut self, target: Id, settings: CameraSettings) -> Outcome<Id> {
        settings.validate()?;
        let mut filming = Filming { camera: Camera::new(settings), target, other: None, teleports: 0 };
        filming.update(&mut self.world, 0.0)?;
        self.cameras_made += 1;
        let id = Id(FIRST_CAMERA + self.cameras_made);
        self.cameras.push((id, filming));
        Ok(id)
    }
}

fn with_world<T>(handle: u32, run: impl FnOnce(&mut Hosted) -> Outcome<T>) -> Outcome<T> {
    run(&mut held::<RefCell<Hosted>>(handle).ok_or_else(freed)?.borrow_mut())
}

fn sizes(mail: &mut Mail) -> Outcome<Vec3> {
    let sizes = mail.vector();
    sizes.to_array().into_iter().try_for_each(|size| limits::within("the size", size, 1e-3..=limits::MOST))?;
    Ok(sizes)
}

export! {
    fn world_new() {
        Ok(Hosted::hold(World::default(), CharacterSettings::modern()))
    }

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

    fn part_mesh(world: u32, mesh: u32, surface: u32, material: u32) {
        let (mesh, mut mail) = (held::<Arc<Mesh>>(mesh).ok_or_else(freed)?, Mail::default());
        let transform = Affine3A::from_mat4(Mat4::from_cols_array(&[(); 16].map(|()| mail.number())));
        // What has no area, or is scaled to nothing, is out of sight too.
        if mesh.bounds().is_empty() || transform.matrix3.determinant() == 0.0 {
            return Ok(());
        }
        let placed = PlacedMesh::new(Arc::clone(&mesh), transform).ok_or("a mesh's matrix is not finite, or is too large")?;
        let placed = placed.with_surface(SurfaceFlags(surface)).with_first_material(Material(material));
        with_world(world, |hosted| {
            hosted.parts.1.push((placed, Layers::NONE));
            Ok(())
        })
    }

    /// A box, or else an upright capsule, of a whole size.
    fn part_shape(world: u32, round: bool, surface: u32, material: u32) {
        let half = sizes(&mut Mail::default())? / 2.0;
        let end = Vec3::Y * (half.y - half.x).max(0.0);
        let cuboid = || Convex::cuboid(Bounds::around(Vec3::ZERO, half)).with_surface(SurfaceFlags(surface));
        let piece = match round {
            true => Piece::Round { ends: [-end, end], radius: half.x },
            false => Piece::Convex(cuboid().with_material(Material(material))),
        };
        with_world(world, |hosted| {
            hosted.parts.0.push(piece);
            Ok(())
        })
    }

    fn parts_clear(world: u32) {
        with_world(world, |hosted| {
            hosted.parts = Default::default();
            Ok(())
        })
    }

    /// Makes a solid of the parts.
    fn solid_add(world: u32, layers: u32) {
        with_world(world, |hosted| {
            let (pieces, meshes) = std::mem::take(&mut hosted.parts);
            let collider = Arc::new(Collider::new(pieces).with_meshes(meshes));
            Ok(hosted.world.add_solid(collider, Layers::from_bits(layers), Mail::default().pose())?.0)
        })
    }

    fn character_add(world: u32) {
        let tuning: CharacterTuning = json()?;
        with_world(world, |hosted| {
            // A crowd that shares its settings keeps them in the cache.
            let settings = tuning.settings(&hosted.usual);
            let last = hosted.world.walkers().last().map(|last| last.settings.clone()).filter(|last| **last == settings);
            let id = hosted.world.add_character(Mail::default().vector(), last.unwrap_or_else(|| Arc::new(settings)))?;
            hosted.inputs.push(Input { id, intent: Intent::default(), drive: None, keeps_contacts: false });
            Ok(id.0)
        })
    }

    fn world_step(world: u32) {
        let dt = Mail::default().number();
        with_world(world, |Hosted { world, inputs, cameras, .. }| {
            world.carry_and_push(dt)?;
            for Input { id, intent, drive, keeps_contacts } in inputs {
                world.walk(*id, intent, drive.take().or(keeps_contacts.then_some(Drive::NONE)).as_ref(), dt)?;
            }
            cameras.iter_mut().try_for_each(|(_, filming)| filming.update(world, dt))
        })
    }
}
