//! A mind for a character, and paths for its body.

use std::sync::Arc;

use gardariki_core::{
    agents::{Activity, Corner, Goal, Mind, MindSettings, Reaction},
    bodies::{Character, CharacterSettings, Intent},
    collision::Id,
    simulation::{Command, Routes},
};
use godot::prelude::*;

use crate::{
    character::{GardarikiCharacter, Steering, Walker, advance},
    convert::{ours, strings, theirs},
    mirror::Shared,
};

/// Walks its parent, a [GardarikiCharacter], once it has a goal, and finds paths for that one's body. There is nothing
/// to bake.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct GardarikiMind {
    /// The part of its top speed at which it pursues its goal. Like the rest, it counts from the next goal.
    #[export(range = (0.05, 1.0))]
    #[init(val = 1.0)]
    pace: f32,
    /// Seconds that it waits at each place that it roams or patrols to.
    #[export]
    wait: f32,
    /// Metres from a followed or chased character at which it stops.
    #[export]
    #[init(val = 2.0)]
    distance: f32,
    /// Metres that it can see.
    #[export]
    #[init(val = 30.0)]
    sight: f32,
    /// Degrees across the cone that it sees in.
    #[export(range = (0.0, 360.0))]
    #[init(val = 120.0)]
    fov: f32,
    /// These name nodes, since a character has another id each time that it enters the tree.
    goal: Option<Goal<InstanceId>>,
    reaction: Option<Reaction<InstanceId>>,
    /// The ids that the nodes in those had when the simulation was last told.
    told: Vec<(InstanceId, Id)>,
    activity: Activity,
    base: Base<Node>,
}

#[godot_api]
impl INode for GardarikiMind {
    fn physics_process(&mut self, _seconds: f32) {
        let Some(((shared, id), character)) = self.goal.as_ref().and_then(|_| self.joined().zip(self.character()))
        else {
            return;
        };
        let has_mind = shared.borrow_mut().simulation.read::<&Mind>(id).is_some();
        if !has_mind || self.others().any(|other| !self.told.contains(&other)) {
            self.set_goal(self.goal.clone());
        }
        cover_routes(&shared, id);
        let thought = {
            let simulation = &mut shared.borrow_mut().simulation;
            let parts = simulation.read::<(&Mind, &Intent, &Character)>(id);
            parts.map(|(mind, intent, own)| (mind.activity(), *intent, own.gaze))
        };
        let Some((activity, intent, gaze)) = thought else { return };
        let is_new = std::mem::replace(&mut self.activity, activity) != activity;
        Walker::of(&character, |own| own.look(gaze));
        // Handlers of the character's signals, and of ours, may call this node.
        let mut base = self.base_mut();
        advance(character, Steering::Intent(intent));
        match activity {
            Activity::Arrived if is_new => _ = base.emit_signal("arrived", &[]),
            Activity::NoRoute if is_new => _ = base.emit_signal("no_route", &[]),
            _ => {}
        }
    }
}

#[godot_api]
impl GardarikiMind {
    /// It is where it was going.
    #[signal]
    fn arrived();
    /// It knows no way there, and looks again when anything changes.
    #[signal]
    fn no_route();

    /// Goes to the floor at or below a point, and stays there.
    #[func]
    fn go_to(&mut self, point: Vector3) {
        self.set_goal(Some(Goal::GoTo(ours(point))));
    }

    /// Visits points in turn, for ever.
    #[func]
    fn patrol(&mut self, points: PackedVector3Array) {
        self.set_goal(Some(Goal::Patrol(points.as_slice().iter().copied().map(ours).collect())));
    }

    /// Keeps near another character, seen or not.
    #[func]
    fn follow(&mut self, other: Gd<GardarikiCharacter>) {
        self.set_goal(Some(Goal::Follow(other.instance_id())));
    }

    /// Goes to one place after another, all over the level.
    #[func]
    fn roam(&mut self) {
        self.set_goal(Some(Goal::Roam));
    }

    /// Leaves the character to its script, with no goal and no reaction.
    #[func]
    fn stop(&mut self) {
        (self.goal, self.reaction) = (None, None);
        if self.base().is_inside_tree() {
            self.set_goal(None);
        }
    }

    /// From now on runs after the nearest of these that it sees, and then returns to its goal.
    #[func]
    fn chase_on_sight(&mut self, others: Array<Gd<GardarikiCharacter>>) {
        self.react(Reaction::ChaseNearest(others.iter_shared().map(|other| other.instance_id()).collect()));
    }

    /// From now on runs from this one when it sees it.
    #[func]
    fn flee_on_sight(&mut self, other: Gd<GardarikiCharacter>) {
        self.react(Reaction::Flee(other.instance_id()));
    }

    /// "Idle", "Travelling", "Arrived", "NoRoute", "Stuck", "Chasing" or "Fleeing".
    #[func]
    fn get_activity(&self) -> GString {
        format!("{:?}", self.mind().map(|mind| mind.activity()).unwrap_or_default()).as_str().into()
    }

    /// The next corners of its way, as [method find_path] gives them.
    #[func]
    fn get_way_ahead(&self) -> VarDictionary {
        described(&self.mind().map_or_else(Vec::new, |mind| mind.path().collect()))
    }

    /// A short way between two floors: its [code]corners[/code], the [code]ways[/code] in which each is reached, such as
    /// "Walk" or "Jump", and its [code]length[/code] on the map. It is empty if there is none.
    #[func]
    fn find_path(&self, from: Vector3, to: Vector3) -> VarDictionary {
        let Some(path) = self.ask(|mut routes| routes.path(ours(from), ours(to))) else { return VarDictionary::new() };
        let mut answer = described(&path.corners);
        answer.set("length", path.length);
        answer
    }

    /// Whether there is a way between two floors.
    #[func]
    fn reaches(&self, from: Vector3, to: Vector3) -> bool {
        self.ask(|mut routes| routes.path(ours(from), ours(to))).is_some()
    }

    /// The nearest place where the character can stand or swim, within some metres of a point, or null.
    #[func]
    fn get_nearest_place(&self, point: Vector3, within: f32) -> Variant {
        self.ask(|mut routes| routes.nearest(ours(point), within))
            .map_or_else(Variant::nil, |at| theirs(at).to_variant())
    }

    /// A place that it can walk to from a point, within a radius of that, or null. The seed alone decides which.
    #[func]
    fn get_random_place(&self, point: Vector3, radius: f32, seed: i64) -> Variant {
        let place = self.ask(|mut routes| routes.random_near(ours(point), radius, seed as u64));
        place.map_or_else(Variant::nil, |at| theirs(at).to_variant())
    }
}

/// `None` for a character that has been freed, or is outside the tree.
fn id_of(node: InstanceId) -> Option<Id> {
    let character = Gd::<GardarikiCharacter>::try_from_instance_id(node).ok().filter(|it| it.is_inside_tree())?;
    Walker::of(&character, Walker::join).map(|(_, id)| id)
}

fn cover_routes(shared: &Shared, id: Id) {
    let mut mirror = shared.borrow_mut();
    let centre = mirror.simulation.read::<&Character>(id).map(|own| own.centre);
    centre.into_iter().for_each(|centre| mirror.cover_routes(centre));
}

fn described(corners: &[Corner]) -> VarDictionary {
    let mut answer = VarDictionary::new();
    answer.set("corners", &corners.iter().map(|corner| theirs(corner.at)).collect::<PackedVector3Array>().to_variant());
    answer.set("ways", &strings(corners.iter().map(|corner| format!("{:?}", corner.way))).to_variant());
    answer
}

impl GardarikiMind {
    fn character(&self) -> Option<Gd<GardarikiCharacter>> {
        self.base().get_parent()?.try_cast().ok()
    }

    fn joined(&self) -> Option<(Shared, Id)> {
        Walker::of(&self.character()?, Walker::join)
    }

    fn mind(&self) -> Option<Mind> {
        self.joined().and_then(|(shared, id)| shared.borrow().simulation.get(id))
    }

    fn ask<T>(&self, question: impl FnOnce(Routes) -> Option<T>) -> Option<T> {
        let (shared, id) = self.joined()?;
        cover_routes(&shared, id);
        let mut mirror = shared.borrow_mut();
        let body: Arc<CharacterSettings> = mirror.simulation.get(id)?;
        question(mirror.current().routes(&body))
    }

    /// The characters in the tree that its goal and its reaction name.
    fn others(&self) -> impl Iterator<Item = (InstanceId, Id)> {
        let followed = if let Some(Goal::Follow(other)) = &self.goal { Some(other) } else { None };
        let named = self.reaction.iter().flat_map(Reaction::others).chain(followed);
        named.filter_map(|&node| Some((node, id_of(node)?)))
    }

    fn react(&mut self, reaction: Reaction<InstanceId>) {
        self.reaction = Some(reaction);
        self.set_goal(self.goal.clone().or(Some(Goal::Stay)));
    }

    /// The reaction to those who are there.
    fn on_sight(&self) -> Option<Reaction> {
        let reaction = self.reaction.as_ref()?;
        let there: Arc<[Id]> = reaction.others().iter().copied().filter_map(id_of).collect();
        let first = *there.first()?;
        Some(if matches!(reaction, Reaction::Flee(_)) { Reaction::Flee(first) } else { Reaction::ChaseNearest(there) })
    }

    fn set_goal(&mut self, goal: Option<Goal<InstanceId>>) {
        let Some((shared, id)) = self.joined() else {
            return godot_error!("A GardarikiMind must be the child of a GardarikiCharacter in the scene tree.");
        };
        let mind = goal.as_ref().map(|goal| {
            let mut mind =
                Box::new(MindSettings::new(goal.resolved(|&node| id_of(node).ok_or(())).unwrap_or(Goal::Stay)));
            (mind.pace, mind.wait, mind.distance) = (self.pace, self.wait, self.distance);
            (mind.sight, mind.fov, mind.on_sight) = (self.sight, self.fov, self.on_sight());
            mind
        });
        cover_routes(&shared, id);
        let has_mind = shared.borrow_mut().simulation.read::<&Mind>(id).is_some();
        let outcome = shared.borrow_mut().current().apply(&Command::Mind { id, mind });
        match outcome {
            Ok(_) => (self.goal, self.activity) = (goal, Activity::Idle),
            Err(refusal) => {
                // It keeps any mind that it has, and does not try again in each tick.
                self.goal.take_if(|_| !has_mind);
                godot_error!("{refusal}");
            }
        }
        self.told = self.others().collect();
    }
}
