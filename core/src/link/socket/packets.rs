//! The messages on the socket: the link's own, with stages and shapes in a form that travels.

use std::{collections::HashMap, io, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    assets::{Answer, Question},
    wire::nonsense,
};
use crate::{
    collision::Collider,
    formats::{GameFiles, mesh_file::MeshFiles},
    level::{Level, LevelSource},
    link::{
        Message, Request, Snapshot, Update,
        hub::{FASTEST, SLOWEST},
    },
    scene::{Scene, Stage},
    simulation::{Frame, check_collider, check_frame},
};

#[derive(Serialize, Deserialize)]
pub(super) enum FromViewer {
    Request(Request),
    Question(Question),
}

#[derive(Serialize, Deserialize)]
pub(super) enum ToViewer {
    Stage {
        name: String,
        level: LevelSource,
        meshes: MeshFiles,
        models: MeshFiles,
        scene: Box<Scene>,
    },
    /// The frame's colliders are empty, and follow in order.
    Frame(Snapshot, Vec<Shape>),
    Message(Message),
    Answer(Answer),
}

/// Colliders are most of a frame's bytes and seldom change, so each travels once.
#[derive(Serialize, Deserialize)]
pub(super) enum Shape {
    /// Its place among those of the last frame.
    Same(u32),
    New(Arc<Collider>),
}

/// The colliders of the last frame, which both ends keep.
#[derive(Default)]
pub(super) struct Shapes(Vec<Arc<Collider>>);

fn colliders(frame: &mut Arc<Frame>) -> impl Iterator<Item = &mut Arc<Collider>> {
    let frame = Arc::make_mut(frame);
    let triggers = frame.triggers.iter_mut().map(|trigger| &mut trigger.collider);
    frame.solids.iter_mut().map(|solid| &mut solid.collider).chain(triggers)
}

impl Shapes {
    pub fn pack(&mut self, update: Update) -> ToViewer {
        let mut snapshot = match update {
            Update::Message(Message::Frame(snapshot)) => Arc::unwrap_or_clone(snapshot),
            Update::Message(message) => return ToViewer::Message(message),
            Update::Stage(stage) => {
                let (level, scene) = (stage.level().source().clone(), Box::new(stage.scene().clone()));
                let meshes = stage.level().library().files.clone();
                let models = stage.rigs().map(|rigs| rigs.files.clone()).unwrap_or_default();
                return ToViewer::Stage { name: stage.name().to_owned(), level, meshes, models, scene };
            }
        };
        let empty = Arc::new(Collider::new([]));
        let now: Vec<_> = colliders(&mut snapshot.frame).map(|own| std::mem::replace(own, empty.clone())).collect();
        let places: HashMap<_, _> = self.0.iter().map(Arc::as_ptr).zip(0..).collect();
        let shape = |collider: &Arc<Collider>| {
            places.get(&Arc::as_ptr(collider)).map_or_else(|| Shape::New(collider.clone()), |&place| Shape::Same(place))
        };
        let shapes = now.iter().map(shape).collect();
        self.0 = now;
        ToViewer::Frame(snapshot, shapes)
    }

    /// The update in a packet, if it makes sense. A stage gets the `files`.
    pub fn unpack(&mut self, packet: ToViewer, files: impl FnOnce() -> GameFiles) -> io::Result<Update> {
        match packet {
            ToViewer::Stage { name, level, meshes, models, scene } => {
                let level = Level::with_files(level, meshes).map_err(nonsense)?;
                Stage::with_level_and_models(&name, level.into(), *scene, files(), models)
                    .map(Update::Stage)
                    .map_err(nonsense)
            }
            ToViewer::Frame(snapshot, shapes) => self.unpack_frame(snapshot, shapes).map(Update::Message),
            ToViewer::Message(Message::Frame(_)) | ToViewer::Answer(_) => Err(nonsense("a message out of place")),
            ToViewer::Message(message) => Ok(Update::Message(message)),
        }
    }

    fn unpack_frame(&mut self, mut snapshot: Snapshot, shapes: Vec<Shape>) -> io::Result<Message> {
        let collider = |shape| match shape {
            Shape::Same(place) => self.0.get(place as usize).cloned(),
            Shape::New(collider) => check_collider(&collider).is_ok().then_some(collider),
        };
        let now: Option<Vec<_>> = shapes.into_iter().map(collider).collect();
        let whole = now.filter(|now| now.len() == colliders(&mut snapshot.frame).count());
        self.0 = whole.ok_or_else(|| nonsense("a frame whose shapes are missing or damaged"))?;
        colliders(&mut snapshot.frame).zip(&self.0).for_each(|(own, collider)| *own = collider.clone());
        check_frame(&snapshot.frame).map_err(|cause| nonsense(format!("a frame in which {cause}")))?;
        if !(SLOWEST..=FASTEST).contains(&snapshot.speed) {
            return Err(nonsense("a speed that is out of range"));
        }
        Ok(Message::Frame(Arc::new(snapshot)))
    }
}
