//! Making a model from its files.

use std::collections::BTreeMap;

use glam::{Affine3A, Mat4};

use super::{
    ModelPose, ModelSettings, Part, RiggedModel, Role, Skin,
    anatomy::{Anatomy, Standing},
    find, names,
    sampling::Locals,
};
use crate::{
    bodies::limits,
    feet::MOST_LEGS,
    formats::{
        GameFiles, ModelError,
        md3::{ModelAllowance, model_error},
        mesh_file::{
            MeshFile,
            rigging::{Bone, Property, Rigging},
        },
    },
};

/// How many clips are tried as a walk, when no name says that one is.
const MOST_TRIED: usize = 4;

impl RiggedModel {
    /// Reads a `.glb` or a `.gltf`, and the files that it and its settings name.
    pub fn load(files: &GameFiles, path: &str, settings: &ModelSettings) -> Result<Self, ModelError> {
        let open = |path: &String| MeshFile::find(path, files).map_err(|cause| model_error(path, cause));
        let paths: Vec<_> = [path.to_owned()].into_iter().chain(settings.clips_from.iter().cloned()).collect();
        let opened = paths.iter().map(open).collect::<Result<Vec<_>, _>>()?;
        Self::new((path, &opened[0]), &Vec::from_iter(&opened[1..]), settings, &mut ModelAllowance::new())
    }

    /// `more` are the files of the settings' `clips_from`.
    pub(crate) fn new(
        (path, file): (&str, &MeshFile),
        more: &[&MeshFile],
        settings: &ModelSettings,
        allowance: &mut ModelAllowance,
    ) -> Result<Self, ModelError> {
        allowance.take_model(path)?;
        let mut read = |path: &str, file: &MeshFile, meshes: bool| {
            let rigging = file.rigging(meshes).map_err(|cause| model_error(path, cause))?;
            allowance.take(path, rigging.bytes()).map(|()| rigging)
        };
        let mut rigging = read(path, file, true)?;
        for (path, file) in settings.clips_from.iter().zip(more) {
            adopt_clips(&mut rigging, read(path, file, false)?, path).map_err(|cause| model_error(path, cause))?;
        }
        Self::of(rigging, settings).map_err(|cause| model_error(path, cause))
    }

    fn of(rigging: Rigging, settings: &ModelSettings) -> Result<Self, String> {
        let Rigging { bones, joints, mut parts, weights, clips, warnings } = rigging;
        limits::number("yaw", settings.yaw).map_err(|error| error.to_string())?;
        for name in &settings.hide {
            let hidden = find("node", name, bones.iter().map(|bone| &bone.name[..]).enumerate())?;
            parts.retain(|part| !(hidden..bones[hidden].end).contains(&part.bone));
        }
        if parts.is_empty() {
            return Err(
                "it holds no triangles to draw; a file of clips alone goes in `clips_from`, or --clips".to_owned()
            );
        }
        let rest = Locals { bones: bones.iter().map(|bone| bone.rest).collect(), weights };
        let parts = parts.into_iter().map(|part| Part { material: part.primitive.material, skin: Skin::new(part) });
        let mut model = Self {
            roles: names::cast(clips.iter().map(|clip| &clip.name[..])),
            parts: parts.collect(),
            standing: rest.clone(),
            rest,
            bones,
            joints,
            clips,
            warnings,
            anatomy: Anatomy::default(),
            gaits: Default::default(),
            leap: Default::default(),
            landing: 0.0,
            travellers: Vec::new(),
        };
        for (&role, name) in &settings.clips {
            model.roles[role as usize] = (!name.is_empty()).then(|| model.clip_named(name)).transpose()?;
        }
        model.stand(settings)?;
        if model.nearest(Role::Walk).is_none() && !settings.clips.contains_key(&Role::Walk) {
            let strides = |&clip: &usize| model.measure_gait(clip, Role::Walk).is_some_and(|gait| gait.is_measured);
            let unused = (0..model.clips.len()).filter(|&clip| !model.roles.contains(&Some(clip)));
            model.roles[Role::Walk as usize] = unused.take(MOST_TRIED).find(strides);
            model.stand(settings)?;
        }
        model.gaits = Role::ALL.map(|role| model.measure_gait(model.roles[role as usize]?, role));
        model.leap = model.roles[Role::Jump as usize].map(|clip| model.measure_leap(clip)).unwrap_or_default();
        model.landing = model.roles[Role::Land as usize].map_or(0.0, |clip| model.measure_landing(clip));
        model.travellers = (0..model.clips.len()).map(|clip| model.traveller(clip)).collect();
        model.face_outwards();
        Ok(model)
    }

    /// Finds its standing pose, and its anatomy in that. With no idle clip, the mean of a walk has its arms down.
    fn stand(&mut self, settings: &ModelSettings) -> Result<(), String> {
        let mut pose = ModelPose { locals: self.rest.clone(), ..ModelPose::default() };
        match (self.roles[Role::Idle as usize], self.nearest(Role::Walk)) {
            (Some(idle), _) => self.sample(idle, 0.0, &mut pose.locals),
            (None, Some((_, walk))) => (0..16).for_each(|step| {
                self.sample(walk, self.clips[walk].seconds * step as f32 / 16.0, &mut pose.spare);
                pose.locals.blend(&pose.spare, 1.0 / (step + 1) as f32);
            }),
            (None, None) => {}
        }
        pose.locals.compose(&self.bones, Affine3A::IDENTITY, &mut pose.matrices);
        let mut vertices = Vec::new();
        self.skin(&pose, &mut vertices);
        let owners = self.parts.iter().flat_map(|part| part.skin.owners()).map(|joint| self.joints[joint].bone);
        let vertices: Vec<_> = vertices.iter().map(|vertex| vertex.position).zip(owners).collect();
        let standing = Standing { bones: &self.bones, matrices: &pose.matrices, vertices: &vertices };
        self.anatomy = Anatomy::of(&standing, self.named_legs(settings)?, settings)?;
        self.standing = pose.locals;
        Ok(())
    }

    fn named_legs(&self, settings: &ModelSettings) -> Result<Option<Vec<[usize; 3]>>, String> {
        let Some(legs) = &settings.legs else { return Ok(None) };
        if legs.len() > MOST_LEGS {
            return Err(format!("`legs` has {} entries, beyond the limit of {MOST_LEGS}", legs.len()));
        }
        let leg = |[thigh, shin, foot]: &[String; 3]| {
            let bones = [self.bone_named(thigh)?, self.bone_named(shin)?, self.bone_named(foot)?];
            match (bones[0]..self.bones[bones[0]].end).contains(&bones[1]) {
                true => Ok(bones),
                false => Err(format!("the shin `{shin}` does not hang from the thigh `{thigh}`")),
            }
        };
        legs.iter().map(leg).collect::<Result<_, _>>().map(Some)
    }

    /// A mirrored node, as one of a pair of limbs often is, turns its triangles inside out.
    fn face_outwards(&mut self) {
        let joints: Vec<Mat4> = self.joint_matrices(&self.standing_pose());
        for Part { skin, .. } in &mut self.parts {
            if skin.owners().next().is_some_and(|joint| joints[joint].determinant() < 0.0) {
                skin.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
        }
    }
}

/// Gives a rig the clips of another, bone by bone of the same name.
fn adopt_clips(rigging: &mut Rigging, other: Rigging, path: &str) -> Result<(), String> {
    let key = |bone: &Bone| (names::bare(&bone.name).to_lowercase(), bone.holds_skin);
    let named = rigging.bones.iter().enumerate().rev().filter(|(_, bone)| !bone.name.is_empty());
    let own: BTreeMap<_, _> = named.map(|(index, bone)| (key(bone), index)).collect();
    let matches: Vec<_> = other.bones.iter().map(|bone| own.get(&key(bone)).copied()).collect();
    let (count, mut adopted) = (other.clips.len(), 0);
    for mut clip in other.clips {
        clip.tracks.retain_mut(|track| {
            let Some(bone) = matches[track.bone] else { return false };
            track.bone = bone;
            track.property != Property::Weights || track.width == rigging.bones[bone].weights.len()
        });
        clip.tracks.sort_by_key(|track| track.bone);
        adopted += clip.tracks.len();
        if count == 1 {
            // Mixamo gives a file for each clip, and calls them all the same.
            let file = path.rsplit(['/', '\\', '@']).next().unwrap_or(path);
            let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
            let has_role = |name: &str| names::cast([name].into_iter()).iter().any(Option::is_some);
            if has_role(stem) || !has_role(&clip.name) {
                clip.name = stem.to_owned();
            }
        }
        rigging.clips.push(clip);
    }
    match (count, adopted) {
        (0, _) => Err("it holds no clips".to_owned()),
        (_, 0) => Err("none of the bones that its clips move has the name of one of the model's".to_owned()),
        _ => Ok(()),
    }
}
