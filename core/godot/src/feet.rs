//! Foot placement as a skeleton modifier.

use gardariki_core::{
    animation::find_legs,
    bodies::Character,
    feet::{Feet, Leg, MOST_LEGS, Stance, place_feet},
    glam::{Affine3A, Mat3, Quat, Vec3},
    math::Pose,
};
use godot::{
    classes::{CharacterBody3D, ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D},
    prelude::*,
};

use crate::{
    camera::obstacles,
    character::Walker,
    convert::{Complaint, Outcome, affine, ancestors, is_editor, ours, seconds_for, strings, theirs},
    mirror::{Shared, mirror_of},
};

/// Where the heel and the toe are ahead of the ankle, as parts of the hip's height.
const SOLE: [f32; 2] = [-0.07, 0.19];

/// Stands its skeleton's feet on the ground, after the animation has posed them.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct GardarikiFeet {
    /// The thigh, the shin and the foot of each leg. Left empty, they are found by their usual names.
    #[export]
    bones: PackedStringArray,
    /// Metres above and below the skeleton within which ground is looked for.
    #[export]
    #[init(val = 0.5)]
    reach: f32,
    /// Metres above the animation's floor within which a sole counts as down.
    #[export]
    #[init(val = 0.025)]
    contact_height: f32,
    /// Metres by which the hips sink as well.
    #[export]
    crouch: f32,
    /// Only bodies on these physics layers are stood on.
    #[export(flags_3d_physics)]
    #[init(val = u32::MAX)]
    collision_mask: u32,

    /// The legs' bones, with the names and the count of bones that they were found from.
    found: Option<(PackedStringArray, i32, Vec<[i32; 3]>)>,
    feet: Feet,
    planted: Vec<bool>,
    mirror: Option<Shared>,
    complaint: Complaint,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for GardarikiFeet {
    fn process_modification(&mut self) {
        if let Some(skeleton) = self.base().get_skeleton().filter(|_| !is_editor())
            && let Err(trouble) = self.place(skeleton)
        {
            let node = self.to_gd();
            self.complaint.make(&node, trouble);
        }
    }

    fn exit_tree(&mut self) {
        self.mirror.take().into_iter().for_each(|mirror| mirror.borrow_mut().unwatch(self.base().instance_id()));
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_problems()
    }
}

#[godot_api]
impl GardarikiFeet {
    /// Whether a leg's foot is held on the ground.
    #[func]
    fn is_planted(&self, leg: u32) -> bool {
        self.planted.get(leg as usize) == Some(&true)
    }

    /// What the editor warns of.
    #[func]
    fn get_problems(&self) -> PackedStringArray {
        let skeleton = self.base().get_parent().and_then(|parent| parent.try_cast::<Skeleton3D>().ok());
        let legs = skeleton.ok_or("Its parent must be a Skeleton3D.".into()).and_then(|it| self.find_legs(&it));
        strings(legs.err().map(|trouble| trouble.to_string()))
    }
}

impl GardarikiFeet {
    fn find_legs(&self, skeleton: &Skeleton3D) -> Outcome<Vec<[i32; 3]>> {
        if self.bones.is_empty() {
            let parent = |bone| usize::try_from(skeleton.get_bone_parent(bone)).ok();
            let bones =
                (0..skeleton.get_bone_count()).map(|bone| (skeleton.get_bone_name(bone).to_string(), parent(bone)));
            let legs = Vec::from_iter(find_legs(&Vec::from_iter(bones)).iter().map(|leg| leg.map(|bone| bone as i32)));
            return if legs.is_empty() {
                Err("No legs were found by their names; set `bones`.".into())
            } else {
                Ok(legs)
            };
        }
        let find = |name: &GString| {
            Some(skeleton.find_bone(name)).filter(|&bone| bone >= 0).ok_or(format!("There is no bone `{name}`."))
        };
        match self.bones.as_slice().iter().map(find).collect::<Result<Vec<_>, _>>()?.as_chunks() {
            (legs, []) if legs.len() <= MOST_LEGS => Ok(legs.to_vec()),
            _ => Err(format!("`bones` needs a thigh, a shin and a foot for each of up to {MOST_LEGS} legs.").into()),
        }
    }

    fn place(&mut self, mut skeleton: Gd<Skeleton3D>) -> Outcome {
        let count = skeleton.get_bone_count();
        let chains = match &self.found {
            Some((names, bones, chains)) if *names == self.bones && *bones == count => chains.clone(),
            _ => self.found.insert((self.bones.clone(), count, self.find_legs(&skeleton)?)).2.clone(),
        };
        let node = self.to_gd().upcast::<Node>();
        let shared = self.mirror.clone().map_or_else(|| mirror_of(&node), Ok)?;
        self.mirror = Some(shared.clone());
        let mut body = ancestors(&node).find_map(|node| node.try_cast::<CharacterBody3D>().ok());
        let joined = body.clone().and_then(|body| Walker::of(&body.try_cast().ok()?, Walker::join));
        let character = joined.and_then(|(mirror, id)| mirror.borrow().simulation.get::<Character>(id));
        let up = character.map(|it| it.up()).or(body.as_ref().map(|it| ours(it.get_up_direction()))).unwrap_or(Vec3::Y);
        // Called by name, it is our character's own.
        let grounded = body.as_mut().is_none_or(|body| body.call("is_on_floor", &[]).booleanize());

        // Godot 4.3 does not draw between ticks.
        let drawn = skeleton.try_call("get_global_transform_interpolated", &[]).ok().and_then(|it| it.try_to().ok());
        let drawn = affine(drawn.unwrap_or_else(|| skeleton.get_global_transform()));
        // The body glides up stairs that its node takes at a step.
        let world = Affine3A::from_translation(up * character.map_or(0.0, |it| it.step_offset)) * drawn;
        let [posed, rest] = [Skeleton3D::get_bone_global_pose, Skeleton3D::get_bone_global_rest].map(|get| {
            Vec::from_iter(chains.iter().map(|chain| chain.map(|bone| world * affine(get(&skeleton, bone)))))
        });
        let toes = chains.iter().zip(&rest).filter_map(|(chain, rest)| {
            let toe = skeleton.get_bone_global_rest(skeleton.get_bone_children(chain[2]).get(0)?);
            Some(Vec3::from((world * affine(toe)).translation - rest[2].translation))
        });
        // A figure from a glTF faces +Z.
        let ways = [toes.sum(), world.z_axis.into(), world.y_axis.into(), world.x_axis.into()];
        let ahead =
            ways.into_iter().find_map(|way: Vec3| way.reject_from(up).try_normalize()).ok_or("It is flattened.")?;
        let root = Pose {
            position: world.translation.into(),
            rotation: Quat::from_mat3(&Mat3::from_cols(ahead.cross(up), up, -ahead)),
        };
        let leg = |(posed, rest): (&[Affine3A; 3], &[Affine3A; 3])| {
            let [hip, _, ankle] = rest.map(|bone| root.to_local(bone.translation.into()));
            let sole = SOLE.map(|part| root.to_world(ankle.with_y(0.0) + Vec3::NEG_Z * part * hip.y));
            let [hip, knee, ankle] = posed.map(|bone| bone.translation.into());
            Leg::new(hip, knee, ankle, sole.map(|end| (posed[2] * rest[2].inverse()).transform_point3(end)))
        };
        let mut legs: Vec<Leg> = posed.iter().zip(&rest).map(leg).collect();

        let mut stance = Stance::new(root, grounded);
        (stance.reach, stance.contact_height, stance.crouch) = (self.reach, self.contact_height, self.crouch);
        stance.validate()?;
        let mut mirror = shared.borrow_mut();
        let furthest = legs.iter().map(|leg| leg.hip.distance(root.position)).fold(0.0, f32::max).min(50.0);
        mirror.watch(
            node.instance_id(),
            root.position,
            Vec3::splat(self.reach.min(50.0) + 2.0 * furthest),
            self.collision_mask,
        );
        mirror.current();
        stance.filter.ignore = body.and_then(|body| mirror.solid_of(body.instance_id()));
        let space = mirror.simulation.space();
        let placed = place_feet(
            &mut self.feet,
            &mut legs,
            &stance,
            &obstacles(&space, &mirror, self.collision_mask),
            seconds_for(&node),
        );
        drop(mirror);
        self.planted = legs.iter().map(|leg| leg.planted).collect();

        let matrix = |pose: Pose| Affine3A::from_rotation_translation(pose.rotation, pose.position);
        let moved = drawn.inverse() * matrix(placed) * matrix(root).inverse() * world;
        for &bone in skeleton.get_parentless_bones().as_slice() {
            let pose = affine(skeleton.get_bone_global_pose(bone));
            skeleton.set_bone_global_pose(bone, transform_of(moved * pose));
        }
        for ((chain, posed), leg) in chains.iter().zip(posed).zip(legs) {
            for (index, joint) in [leg.hip, leg.knee, leg.ankle].into_iter().enumerate() {
                let turned =
                    Affine3A { translation: joint.into(), ..Affine3A::from_quat(leg.turns[index]) * posed[index] };
                skeleton.set_bone_global_pose(chain[index], transform_of(drawn.inverse() * turned));
            }
        }
        Ok(())
    }
}

fn transform_of(matrix: Affine3A) -> Transform3D {
    let [x, y, z, origin] =
        [matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.translation].map(|it| theirs(it.into()));
    Transform3D::from_cols(x, y, z, origin)
}
