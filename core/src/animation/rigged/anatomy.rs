//! Which bones are legs, hips and spine, and how the figure is stood up at a height of 1.

use glam::{Affine3A, Mat3, Vec3};

use super::{
    ModelSettings,
    names::{is_among, words},
};
use crate::{
    feet::{Leg, MOST_LEGS},
    formats::mesh_file::rigging::Bone,
    math::{Bounds, turn},
};

/// Bones that steer or smooth a limb, and are no part of its chain.
const HELPERS: &str = "ik fk control ctrl target pole roll twist mch org end tweak vb";
/// Parts of the height: within the first of the floor a wrist is a forefoot, and within the second of a foot's lowest
/// point a vertex is of its sole.
const FOREFOOT: f32 = 0.12;
const SOLE: f32 = 0.008;

#[derive(Clone, Debug)]
pub(super) struct LegBones {
    /// The thigh, the shin and the foot. A leg without a knee has one bone for all three.
    pub bones: [usize; 3],
    /// The heel and the toe, each in the space of the bone that moves it.
    pub sole: [(usize, Vec3); 2],
}

impl LegBones {
    pub fn is_stiff(&self) -> bool {
        self.bones[0] == self.bones[1]
    }

    pub fn posed(&self, matrices: &[Affine3A]) -> Leg {
        let sole = self.sole.map(|(bone, point)| matrices[bone].transform_point3(point));
        let [hip, knee, ankle] = self.bones.map(|bone| Vec3::from(matrices[bone].translation));
        let middle = sole[0].midpoint(sole[1]);
        if self.is_stiff() {
            Leg::new(hip, hip.midpoint(middle), middle, sole)
        } else {
            Leg::new(hip, knee, ankle, sole)
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Anatomy {
    /// From the file's space to one in which it is 1 tall, stands on the origin and faces -Z.
    pub fit: Affine3A,
    pub legs: Vec<LegBones>,
    /// The bone that all legs hang from, and where it is when the figure stands.
    pub hips: usize,
    pub hips_at: Vec3,
    /// The lowest bone above the hips that turns the head and no leg.
    pub spine: Option<usize>,
    /// The bones that move vertices, and the furthest that a vertex is from its own.
    pub deforming: Vec<usize>,
    pub margin: f32,
}

/// The standing figure, in the file's space.
pub(super) struct Standing<'a> {
    pub bones: &'a [Bone],
    pub matrices: &'a [Affine3A],
    /// Each with the bone that pulls it the most.
    pub vertices: &'a [(Vec3, usize)],
}

/// The names of the bones that could be part of a body.
struct Names {
    /// One past each bone's last descendant.
    ends: Vec<usize>,
    words: Vec<Vec<String>>,
}

/// The thigh, the shin and the foot of each leg of a skeleton, by the names that tools usually give them. Each bone
/// comes with the index of its parent.
pub fn find_legs(bones: &[(String, Option<usize>)]) -> Vec<[usize; 3]> {
    let mut children = vec![Vec::new(); bones.len() + 1];
    for (index, (_, parent)) in bones.iter().enumerate().rev() {
        children[parent.map_or(bones.len(), |parent| parent.min(bones.len()))].push(index);
    }
    let (mut waiting, mut order, mut sizes) = (children[bones.len()].clone(), Vec::new(), vec![1; bones.len()]);
    while let Some(bone) = waiting.pop() {
        order.push(bone);
        waiting.extend(&children[bone]);
    }
    for &bone in order.iter().rev() {
        sizes[bone] += children[bone].iter().map(|&child| sizes[child]).sum::<usize>();
    }
    let names = Names::new(order.iter().enumerate().map(|(place, &bone)| (&bones[bone].0[..], place + sizes[bone])));
    names.legs().into_iter().filter(|leg| leg[0] != leg[1]).map(|leg| leg.map(|place| order[place])).collect()
}

impl Names {
    fn new<'a>(bones: impl Iterator<Item = (&'a str, usize)>) -> Self {
        let of_body = |name| Some(words(name)).filter(|words| !words.iter().any(|word| is_among(word, HELPERS)));
        let (words, ends) = bones.map(|(name, end)| (of_body(name).unwrap_or_default(), end)).unzip();
        Self { words, ends }
    }

    fn legs(&self) -> Vec<[usize; 3]> {
        self.limbs([&["thigh", "leg", "femur"], &["shin", "calf", "knee", "leg"], &["foot", "ankle", "paw"]])
    }

    /// Whether one of a bone's words ends in one of some. So `upperleg` and `UpLeg` are both a `leg`.
    fn has(&self, bone: usize, endings: &[&str]) -> bool {
        self.words[bone].iter().any(|word| endings.iter().any(|ending| word.ends_with(ending)))
    }

    /// Whether it is on the left, if it is on a side.
    fn side(&self, bone: usize) -> Option<bool> {
        let says =
            |list: &str, start: &str| self.words[bone].iter().any(|it| is_among(it, list) || it.starts_with(start));
        [(says("l fl bl", "left"), true), (says("r fr br", "right"), false)].iter().find(|it| it.0).map(|it| it.1)
    }

    fn below(&self, bone: usize, endings: &[&str]) -> Option<usize> {
        (bone + 1..self.ends[bone]).find(|&below| self.has(below, endings))
    }

    /// The chains of three whose bones have these words, in the file's order.
    fn limbs(&self, [upper, lower, end]: [&[&str]; 3]) -> Vec<[usize; 3]> {
        let (mut limbs, mut free) = (Vec::new(), 0);
        for top in (0..self.ends.len()).filter(|&bone| self.has(bone, upper) && self.side(bone).is_some()) {
            if top < free || limbs.len() == MOST_LEGS {
                continue;
            }
            let limb = self.below(top, lower).map_or(Some([top; 3]), |middle| {
                // Rigs that were animated by their feet often leave those beside the legs.
                let is_loose = |&bone: &usize| self.has(bone, end) && self.side(bone) == self.side(top);
                let next = self.below(middle, lower);
                Some([top, middle, self.below(middle, end).or(next).or((0..self.ends.len()).find(is_loose))?])
            });
            limbs.extend(limb);
            free = self.ends[top];
        }
        limbs
    }
}

impl Anatomy {
    /// `named` are the legs that a scene gives.
    pub fn of(standing: &Standing, named: Option<Vec<[usize; 3]>>, settings: &ModelSettings) -> Result<Self, String> {
        let Standing { bones, matrices, vertices } = *standing;
        let mut deforms = vec![false; bones.len()];
        vertices.iter().for_each(|&(_, bone)| deforms[bone] = true);
        let deforming: Vec<_> = (0..bones.len()).filter(|&bone| deforms[bone]).collect();
        for (bone, parent) in (0..bones.len()).rev().filter_map(|bone| Some((bone, bones[bone].parent?))) {
            deforms[parent] |= deforms[bone];
        }
        let of_body =
            bones.iter().zip(deforms).map(|(bone, deforms)| (if deforms { &bone.name[..] } else { "" }, bone.end));
        let (names, is_named) = (Names::new(of_body), named.is_some());
        let mut legs = named.unwrap_or_else(|| names.legs());

        let at = |bone: usize| Vec3::from(matrices[bone].translation);
        let facing = facing(&legs, &names, at);
        let upright = Affine3A::from_mat3(Mat3::from_quat(turn(Vec3::Y, settings.yaw)) * facing);
        // What it holds may be raised over its head, or stuck in the ground.
        let mut is_held = vec![false; bones.len()];
        for (index, bone) in bones.iter().enumerate() {
            is_held[index] = bone.parent.is_some_and(|parent| is_held[parent] || names.has(parent, &["hand"]));
        }
        let body = vertices.iter().filter(|(_, bone)| !is_held[*bone]);
        let bounds = Bounds::of(body.map(|&(point, _)| upright.transform_point3(point)));
        let height = if bounds.size().y > 1e-4 * bounds.size().max_element() {
            bounds.size().y
        } else {
            bounds.size().max_element()
        };
        if !(1e-6..1e12).contains(&height) || !vertices.iter().all(|(point, _)| point.is_finite()) {
            return Err("its meshes have no size when it stands, or no finite one".to_owned());
        }
        if !is_named && !legs.is_empty() {
            let is_forefoot = |&[top, middle, end]: &[usize; 3]| {
                top != middle && upright.transform_point3(at(end)).y - bounds.min.y < FOREFOOT * height
            };
            legs.extend(
                names.limbs([&["arm"], &["arm", "elbow"], &["hand", "paw", "wrist"]]).into_iter().filter(is_forefoot),
            );
            legs.truncate(MOST_LEGS);
        }
        let joints = legs.iter().flat_map(|leg| [leg[0], leg[2]]).map(|bone| upright.transform_point3(at(bone)));
        let middle = if legs.is_empty() { bounds.centre() } else { joints.sum::<Vec3>() / (2 * legs.len()) as f32 };
        let fit = Affine3A::from_scale(Vec3::splat(height.recip()))
            * Affine3A::from_translation(-middle.with_y(bounds.min.y))
            * upright;

        let holds = |bone: usize, other: usize| (bone..bones[bone].end).contains(&other);
        let ancestors = |bone: usize| std::iter::successors(Some(bone), |&bone| bones[bone].parent);
        let shared =
            legs.first().and_then(|leg| ancestors(leg[0]).find(|&up| legs.iter().all(|leg| holds(up, leg[0]))));
        let first = |endings: &[&str]| (0..bones.len()).find(|&bone| names.has(bone, endings));
        let hips = shared.or(first(&["hips", "pelvis"])).or(first(&["root"])).unwrap_or(deforming[0]);
        let is_above = |&bone: &usize| !holds(bone, hips) && !legs.iter().flatten().any(|&part| holds(bone, part));
        let spine =
            first(&["head"]).or(first(&["torso", "spine"])).and_then(|top| ancestors(top).take_while(is_above).last());
        let margin = vertices.iter().map(|&(point, bone)| point.distance(at(bone)) / height).fold(0.0, f32::max);
        let legs =
            legs.into_iter().filter_map(|leg| Some(LegBones { bones: leg, sole: sole_of(standing, leg[2], fit)? }));
        Ok(Self { fit, legs: legs.collect(), hips, hips_at: fit.transform_point3(at(hips)), spine, deforming, margin })
    }
}

/// The turn that stands it up to face -Z. Its legs say which way is up, and which is left. glTF's own front is +Z.
fn facing(legs: &[[usize; 3]], names: &Names, at: impl Fn(usize) -> Vec3) -> Mat3 {
    let axis = |vector: Vec3| {
        let longest = vector.abs().max_position();
        (vector[longest].abs() > 1e-9).then(|| Vec3::AXES[longest] * vector[longest].signum())
    };
    let up = axis(legs.iter().map(|leg| at(leg[0]) - at(leg[2])).sum()).unwrap_or(Vec3::Y);
    let of_side = |left: bool| legs.iter().find(|leg| names.side(leg[0]) == Some(left)).map(|leg| at(leg[0]));
    let left =
        of_side(true).zip(of_side(false)).and_then(|(left, right)| axis((left - right).reject_from_normalized(up)));
    let left = left.unwrap_or(if up.x == 0.0 { Vec3::X } else { Vec3::Z });
    Mat3::from_cols(-left, up, up.cross(left)).transpose()
}

/// The rear and the front of the underside of what a foot moves.
fn sole_of(
    &Standing { bones, matrices, vertices }: &Standing,
    foot: usize,
    fit: Affine3A,
) -> Option<[(usize, Vec3); 2]> {
    let own = vertices.iter().filter(|(_, bone)| (foot..bones[foot].end).contains(bone));
    let mut own: Vec<_> = own.map(|&(point, bone)| (fit.transform_point3(point), bone)).collect();
    if own.is_empty() {
        own.push((fit.transform_point3(matrices[foot].translation.into()).with_y(0.0), foot));
    }
    let lowest = own.iter().map(|(point, _)| point.y).fold(f32::MAX, f32::min);
    own.retain(|(point, _)| point.y <= lowest + SOLE);
    let bounds = Bounds::of(own.iter().map(|it| it.0));
    // A foot that is turned out has its ends on its own axis.
    let end = |z: f32| {
        let near = || own.iter().filter(move |(point, _)| (point.z - z).abs() <= 0.15 * bounds.size().z);
        let (across, bone) = (Bounds::of(near().map(|it| it.0)).centre().x, near().map(|it| it.1).max()?);
        let point = (fit * matrices[bone]).inverse().transform_point3(Vec3::new(across, lowest, z));
        point.is_finite().then_some((bone, point))
    };
    Some([end(bounds.max.z)?, end(bounds.min.z)?])
}
