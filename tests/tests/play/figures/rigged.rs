//! glTF figures: reading them, finding their parts, and playing their clips.

use gardariki_core::{
    animation::{Animator, Cue, ModelPose, ModelSettings, Play, RiggedModel, Role},
    bodies::{Drive, Intent},
    cameras::{CameraPose, Lens},
    collision::Id,
    formats::GameFiles,
    glam::{Quat, Vec3, vec3},
    math::{Bounds, Gaze, Pose, Random},
    save::Save,
    scene::{Source, Stage},
    simulation::{Command, Figure, Simulation},
    view::{Cull, Plan, Viewer, Visuals},
};
use serde_json::json;

use super::{
    gltf::{Gltf, grid},
    judge::{FLAT, Trial, course},
    puppet::*,
    walker::FORWARD,
};

const PLAYER: Id = Simulation::PLAYER;

fn load(file: &Gltf) -> Result<RiggedModel, String> {
    let files = GameFiles::in_memory([("hero.glb", file.glb())]);
    RiggedModel::load(&files, "hero.glb", &ModelSettings::default()).map_err(|error| error.to_string())
}

fn try_dressed(scene: &str, files: &[(&str, &Gltf)]) -> Result<Stage, String> {
    let files = GameFiles::in_memory(files.iter().map(|(path, file)| (path, file.glb())));
    Stage::from_ron("test.ron", scene.as_bytes(), files).map_err(|error| error.to_string())
}

pub fn dressed(solids: &str, speed: f32, file: &Gltf) -> Stage {
    try_dressed(&course(solids, speed, r#"model: "hero.glb""#), &[("hero.glb", file)]).unwrap()
}

fn points(model: &RiggedModel, pose: &ModelPose) -> Vec<Vec3> {
    let mut vertices = Vec::new();
    model.skin(pose, &mut vertices);
    vertices.iter().map(|vertex| vertex.position).collect()
}

/// The player's vertices, from its feet and with no placing of those.
fn worn(simulation: &Simulation) -> Vec<Vec3> {
    let (model, mut pose) = (simulation.stage().rigged_model(None).unwrap(), ModelPose::default());
    let figure: Figure = simulation.get(PLAYER).unwrap();
    let cue = Cue::new(figure.animation, &figure.clips, Pose::default(), 1.8, true);
    Animator::default().update(model, &cue, None, 0.0, &mut pose);
    points(model, &pose)
}

fn middle(points: &[Vec3], bone: usize) -> Vec3 {
    Bounds::of(points[8 * bone..][..8].iter().copied()).centre()
}

#[track_caller]
fn assert_speeds(model: &RiggedModel, height: f32) {
    let found =
        [Role::Walk, Role::Run].map(|role| height * model.cast().find(|it| it.role == role).unwrap().speed.unwrap());
    assert!((found[0] - WALK).abs() < 0.05 && (found[1] - RUN).abs() < 0.1, "{found:?}");
}

#[test]
fn any_rig_stands_on_its_feet_at_the_characters_height_and_faces_forward() {
    let turned = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let lying = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    for (names, skinned, rotation, scale) in
        [(MIXAMO, true, lying, 100.0), (UNREAL, true, turned, 0.01), (BLENDER, false, turned * turned, 1.0)]
    {
        let mut file = puppet(names, skinned);
        file.json["nodes"][9] = json!({"children": [0], "rotation": rotation, "scale": vec![scale; 3], "translation": vec![3.0 * scale; 3]});
        let stage = dressed(FLAT, 5.0, &file);
        let model = stage.rigged_model(None).unwrap();
        assert_eq!(model.leg_bones().flatten().collect::<Vec<_>>(), names[3..]);
        assert_speeds(model, 1.79);

        let points = worn(&Simulation::new(&stage));
        let bounds = Bounds::of(points.iter().copied());
        assert!(bounds.min.y.abs() < 1e-3 && (bounds.max.y - 1.8).abs() < 1e-3, "{bounds:?}");
        assert!(middle(&points, HEAD).abs_diff_eq(vec3(0.0, 1.65, -0.05), 0.01), "{}", middle(&points, HEAD));
        assert!(middle(&points, 5).x < -0.09, "its left foot is on its left");
    }
}

#[test]
fn keys_are_linear_stepped_or_cubic_and_morph_targets_follow_theirs() {
    let mut file = body(BLENDER, true);
    let lift = vectors(&mut file, &[0.0, 2.0, 0.0].repeat(72), 3);
    file.primitive()["targets"] = json!([{"POSITION": lift}]);
    let slide = vec![0.0, 0.9, 0.0, 4.0, 0.9, 0.0];
    clip(&mut file, "linear", (2.0, 2, "LINEAR"), &[(HIPS, "translation", slide.clone())]);
    clip(&mut file, "step", (2.0, 2, "STEP"), &[(HIPS, "translation", slide)]);
    // It leaves at 3 m/s and arrives at rest.
    let spline = [[0.0; 3], [0.0, 0.9, 0.0], [3.0, 0.0, 0.0], [0.0; 3], [4.0, 0.9, 0.0], [0.0; 3]].concat();
    clip(&mut file, "cubic", (2.0, 2, "CUBICSPLINE"), &[(HIPS, "translation", spline)]);
    let half_turn = [Quat::IDENTITY, -Quat::from_rotation_z(-2.0)].map(|turn| turn.to_array()).concat();
    clip(&mut file, "spin", (2.0, 2, "LINEAR"), &[(9, "rotation", half_turn)]);
    clip(&mut file, "morph", (2.0, 2, "LINEAR"), &[(10, "weights", vec![0.0, 1.0])]);
    let (model, mut pose) = (load(&file).unwrap(), ModelPose::default());
    for (clip, seconds, wanted) in [
        ("linear", 0.5, vec3(1.0, 0.9, 0.0)),
        ("linear", 9.0, vec3(4.0, 0.9, 0.0)),
        ("step", 1.9, vec3(0.0, 0.9, 0.0)),
        ("step", 2.0, vec3(4.0, 0.9, 0.0)),
        ("cubic", 1.0, vec3(2.75, 0.9, 0.0)),
        ("spin", 0.5, vec3(0.5_f32.sin(), 0.5_f32.cos(), 0.0) * 0.9),
        ("morph", 0.5, vec3(0.0, 1.4, 0.0)),
    ] {
        model.pose_at(clip, seconds, &mut pose).unwrap();
        let hips = middle(&points(&model, &pose), HIPS);
        assert!(hips.abs_diff_eq(wanted, 1e-5), "{clip} at {seconds} s gave {hips}");
    }
}

#[test]
fn a_vertex_blends_up_to_eight_joints_and_a_mesh_hangs_on_a_bone() {
    let mut file = body(BLENDER, true);
    file.primitive()["attributes"]["JOINTS_1"] = file.accessor(&[3, 0, 0, 0].repeat(72), 5121, "VEC4", 72).into();
    file.primitive()["attributes"]["WEIGHTS_1"] = vectors(&mut file, &[3.0, 0.0, 0.0, 0.0].repeat(72), 4).into();
    let sword = file.mesh(&super::gltf::cube(), None);
    let sword = file.add("nodes", json!({"name": "sword", "mesh": sword, "scale": [0.1, 0.1, 0.1]}));
    file.json["nodes"][5]["children"] = json!([sword]);
    clip(&mut file, "kick", (1.0, 2, "STEP"), &[(3, "translation", [0.1, 0.0, 1.0].repeat(2))]);
    let (model, mut pose) = (load(&file).unwrap(), ModelPose::default());
    model.pose_at("kick", 0.0, &mut pose).unwrap();
    let points = points(&model, &pose);
    assert!(middle(&points, 0).abs_diff_eq(vec3(0.1, 0.1, 1.0), 1e-5), "the sword is first in the tree");
    assert!(middle(&points, 1 + HIPS).abs_diff_eq(vec3(0.0, 0.9, 0.75), 1e-5));
}

#[test]
fn a_scene_names_clips_legs_and_files_and_what_is_missing_falls_back() {
    let (mut hero, mut run) = (body(NAMELESS, true), body(NAMELESS, false));
    gait(&mut hero, "Take 001", Vec3::Z * WALK, (1.0, 2.0), true);
    gait(&mut run, "mixamo.com", Vec3::Z * RUN, (0.6, 1.0), true);
    let scene = |settings: &str| format!(r#"(model: "hero.glb", models: {{"hero.glb": ({settings})}})"#);
    let open = |settings: &str| {
        try_dressed(
            &scene(settings),
            &[("hero.glb", &hero), ("clips/Running.glb", &run), ("other.glb", &puppet(UNREAL, true))],
        )
    };
    let stage = open(
        r#"clips_from: ["clips/Running.glb"], clips: {Walk: "Take 001"}, legs: [("d", "e", "f"), ("g", "h", "i")]"#,
    )
    .unwrap();
    let model = stage.rigged_model(None).unwrap();
    // With no idle it stands as it walks, on bent knees.
    assert_speeds(model, 1.7);
    let cast = |role| model.cast().find(|it| it.role == role).map(|it| (it.clip, it.stands_in)).unwrap();
    assert_eq!(
        [Role::Sprint, Role::Swim, Role::Idle].map(cast),
        [(Some("Running"), true), (Some("Take 001"), true), (None, false)]
    );

    let unnamed = open("").unwrap();
    assert_eq!(
        unnamed.rigged_model(None).unwrap().cast().nth(1).unwrap().clip,
        Some("Take 001"),
        "it travels, so it walks"
    );
    for (settings, cause) in [
        (r#"clips: {Run: "Take 01"}"#, "hero.glb: no clip `Take 01`; did you mean `Take 001`?"),
        (r#"legs: [("d", "h", "i")]"#, "the shin `h` does not hang from the thigh `d`"),
        (r#"hide: ["Body"]"#, "it holds no triangles"),
        (r#"clips_from: ["other.glb"]"#, "other.glb: none of the bones"),
        (r#"clips_from: ["gone.glb"]"#, "gone.glb: no such file"),
    ] {
        let error = open(settings).unwrap_err();
        assert!(error.contains(cause) && error.contains("test.ron:1:"), "{error}");
    }
}

#[test]
fn a_broken_file_or_one_past_a_limit_is_an_error_with_the_cause() {
    type Damage = fn(&mut Gltf);
    let cases: [(Damage, &str); 9] = [
        (|file| file.json["skins"][0]["joints"] = json!([0, 1]), "a vertex names joint 2, but its skin has 2"),
        (|file| file.json["skins"][0]["joints"][3] = json!(99), "skin 0: it names node 99"),
        (|file| file.json["nodes"][5]["children"] = json!([0]), "nodes make a loop"),
        (
            |file| file.json["nodes"][4]["scale"] = json!([1e30, 1, 1]),
            "node 4 (\"shin.L\"): its transform holds the number 1e30",
        ),
        (
            |file| file.json["animations"][1]["channels"][2]["sampler"] = json!(70),
            "animation 1 (\"Walking\"), channel 2: it names sampler 70",
        ),
        (|file| clip(file, "late", (-1.0, 2, "LINEAR"), &[(0, "scale", vec![1.0; 6])]), "key 1 is earlier"),
        (
            |file| clip(file, "short", (1.0, 2, "CUBICSPLINE"), &[(0, "scale", vec![1.0; 6])]),
            "it has 2 elements, but 6 are needed",
        ),
        (|file| file.json["accessors"][0]["count"] = json!(2_000_000), "the limit of 1048576 vertices"),
        (|file| (0..4096).for_each(|_| _ = file.add("nodes", json!({}))), "the limit of 4096 nodes"),
    ];
    let sound = puppet(BLENDER, true);
    for (damage, cause) in cases {
        let error = load(&sound.clone().with(damage)).unwrap_err();
        assert!(error.starts_with("hero.glb: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn damaged_numbers_are_refused_or_posed_without_a_panic() {
    let sound = body(UNREAL, true).with(|file| gait(file, "Walk", Vec3::Z, (1.0, 1.0), false));
    let (mut random, mut outcomes) = (Random::new(5), [0, 0]);
    for _ in 0..150 {
        let mut file = sound.clone();
        for _ in 0..=random.below(6) {
            let at = 4 * random.below(file.binary.len() / 4);
            let number = [0.0, -1.0, 1e-30, 9e8, 9e8, f32::NAN][random.below(6)];
            file.binary[at..at + 4].copy_from_slice(&f32::to_le_bytes(number));
        }
        let stage = try_dressed(&course(FLAT, 3.0, r#"model: "a.glb""#), &[("a.glb", &file)]);
        outcomes[usize::from(stage.is_ok())] += 1;
        stage.iter().for_each(|stage| _ = Trial::new(stage).hold(FORWARD, 0.1));
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
}

#[test]
fn gaits_keep_pace_with_the_ground_in_every_direction() {
    let mut file = puppet(BLENDER, true);
    gait(&mut file, "Strafe Left", Vec3::X * 2.0, (0.5, 2.0), true);
    let stage = dressed(FLAT, RUN, &file);
    let (model, mut pose) = (stage.rigged_model(None).unwrap(), ModelPose::default());
    for (forward, right) in
        [(0.15, 0.0), (0.3, 0.0), (0.6, 0.0), (1.0, 0.0), (-0.6, 0.0), (0.0, -0.5), (0.0, 0.5), (-0.4, 0.4)]
    {
        let (mut simulation, mut animator) = (Simulation::new(&stage), Animator::default());
        let (mut last, mut slips, mut speed) = (Vec3::ONE, Vec::new(), 0.0);
        for tick in 0..150 {
            simulation.step(&[Command::Intent { id: PLAYER, intent: Intent::moving(forward, right) }]);
            let player = simulation.frame().characters.swap_remove(0);
            let cue = Cue::new(player.figure.animation, &[], Pose::at(player.feet.with_y(0.0)), 1.8, true);
            animator.update(model, &cue, None, 1.0 / 60.0, &mut pose);
            let ankle = model.legs(&pose).next().unwrap().ankle;
            slips
                .extend((tick > 40 && ankle.y.max(last.y) < 0.105).then(|| 60.0 * (ankle - last).with_y(0.0).length()));
            (last, speed) = (ankle, player.character.velocity.length());
        }
        // Gaits that keep a foot down for different times agree only in the middle of that.
        let slip = super::judge::percentile(&slips, 0.3);
        assert!(slip < 0.2 * speed, "with no placing, a foot slips at {slip} of {speed} m/s for {forward}, {right}");
    }
}

#[test]
fn a_jump_is_drawn_without_the_clips_own_rise() {
    let mut simulation = Simulation::new(&dressed(FLAT, 5.0, &puppet(BLENDER, true)));
    (0..20).for_each(|_| simulation.step(&[Command::Intent { id: PLAYER, intent: Intent::default().with_jump(true) }]));
    let points = worn(&simulation);
    assert!(middle(&points, HIPS).y < 0.91 && middle(&points, 5).y > 0.25, "its legs are tucked under it");
}

#[test]
fn a_clip_plays_on_the_whole_body_or_from_a_bone_and_survives_saves_and_rollbacks() {
    let stage = dressed(FLAT, 5.0, &puppet(MIXAMO, true));
    let play = |play: Play| Command::Play { id: PLAYER, play: Box::new(play) };
    let after = |command: Command, ticks: u32| {
        let mut simulation = Simulation::new(&stage);
        simulation.apply(&command).unwrap();
        (0..ticks).for_each(|_| simulation.step(&[]));
        simulation
    };
    let bent =
        |simulation: &Simulation| [middle(&worn(simulation), HEAD).z < -0.4, middle(&worn(simulation), 5).z > 0.4];
    assert_eq!(bent(&after(play(Play::new("Bow")), 30)), [true, true]);
    assert_eq!(bent(&after(play(Play::new("Bow")), 61)), [false, false], "it ends with the clip");

    let mut simulation = after(play(Play::new("Bow").from_bone("Spine").looped()), 100);
    assert_eq!(bent(&simulation), [true, false]);
    let (figure, checkpoint, save) =
        (simulation.get::<Figure>(PLAYER), simulation.checkpoint(), Save::of(&simulation).unwrap());
    simulation.apply(&"StopPlaying(id: (0))".parse().unwrap()).unwrap();
    (0..12).for_each(|_| simulation.step(&[]));
    assert!(bent(&simulation) == [false, false] && simulation.get::<Figure>(PLAYER).unwrap().clips.is_empty());
    simulation.restore(&checkpoint).unwrap();
    let mut loaded = Simulation::new(&stage);
    Save::from_bytes(&save.to_bytes().unwrap()).unwrap().load(&mut loaded).unwrap();
    assert_eq!([simulation.get::<Figure>(PLAYER), loaded.get(PLAYER)], [figure.clone(), figure]);

    for (wrong, cause) in
        [(Play::new("Bows"), "did you mean `Bow`"), (Play::new("Bow").from_bone("Tail"), "no bone `Tail`")]
    {
        assert!(simulation.apply(&play(wrong)).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn root_motion_drives_the_character_and_is_not_drawn_twice() {
    let mut simulation = Simulation::new(&dressed(FLAT, 5.0, &puppet(UNREAL, true)));
    simulation.step(&[Command::Look { id: PLAYER, gaze: Gaze { yaw: 90.0, pitch: 0.0 } }]);
    assert_eq!(simulation.root_motion(PLAYER), None);
    simulation.apply(&r#"Play(id: (0), play: (clip: "Lunge", looped: true, seconds: 1.25))"#.parse().unwrap()).unwrap();
    while let Some(way) = simulation.root_motion(PLAYER) {
        simulation.step(&[Command::Drive { id: PLAYER, drive: Drive::by(way) }]);
        assert!(middle(&worn(&simulation), HIPS).with_y(0.0).length() < 0.01);
    }
    let feet = simulation.frame().characters[0].feet;
    assert!(feet.abs_diff_eq(Vec3::NEG_X * 2.5, 0.05), "{feet}");
}

#[test]
fn a_far_figure_is_drawn_with_fewer_triangles_and_one_out_of_sight_with_none() {
    let mut file = puppet(BLENDER, true);
    let hat = file.mesh(&grid(0.6, 24, |x, z| 0.3 - x * x - z * z), Some("felt"));
    file.json["nodes"][HEAD]["mesh"] = hat.into();
    let stage = try_dressed(r#"(model: "hero.glb", spawns: [()])"#, &[("hero.glb", &file)]).unwrap();
    let (viewer, mut visuals) =
        (Viewer::new(stage.clone(), Simulation::new(&stage).frame()), Visuals::load(&stage, &|_, _| ()));
    let [near, far, behind] = [1.0, 30.0, -5.0].map(|z| {
        let (camera, mut plan) =
            (CameraPose::new(vec3(0.0, 1.0, z), Gaze::default(), Lens::default()), Plan::default());
        visuals.plan(&camera, viewer.draw_list(), 0.0, &mut plan);
        plan.batches
            .iter()
            .filter(|batch| batch.moving && !batch.sky)
            .map(|batch| batch.indices.len() / 3)
            .sum::<usize>()
    });
    assert!(near == 2 * 24 * 24 + 9 * 12 && (40..near / 4).contains(&far) && behind == 0, "{near}, {far}, {behind}");
    assert_eq!(visuals.take_warnings(), [""; 0]);
}

#[test]
fn from_afar_a_two_sided_shell_is_drawn_from_outside_only_and_a_sheet_from_both_sides() {
    let mut file = puppet(BLENDER, true);
    file.json["nodes"][HEAD]["mesh"] = file.mesh(&grid(2.0, 1, |x, _| x), Some("flag")).into();
    (0..2).for_each(|material| file.json["materials"][material]["doubleSided"] = true.into());
    let stage = try_dressed(r#"(model: "hero.glb", spawns: [()])"#, &[("hero.glb", &file)]).unwrap();
    let (viewer, mut visuals) =
        (Viewer::new(stage.clone(), Simulation::new(&stage).frame()), Visuals::load(&stage, &|_, _| ()));
    let two_sided = [2.0, 12.0].map(|z| {
        let (camera, mut plan) =
            (CameraPose::new(vec3(0.0, 1.0, z), Gaze::default(), Lens::default()), Plan::default());
        visuals.plan(&camera, viewer.draw_list(), 0.0, &mut plan);
        let batches = plan.batches.iter().filter(|batch| batch.moving && !batch.sky && batch.cull == Cull::None);
        batches.map(|batch| batch.indices.len() / 3).sum::<usize>()
    });
    assert_eq!(two_sided, [2 + 9 * 12, 2]);
}

#[test]
fn a_model_and_its_clips_are_found_on_disk_beside_the_scene_or_at_any_path() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: Vec<u8>| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name).display().to_string()
    };
    let hero = body(BLENDER, true);
    write("hero.bin", hero.binary.clone());
    let mut source = Source::new(write("yard.ron", br#"(characters: [(model: "hero.gltf")])"#.to_vec()), None);
    source.model = Some(write("hero.gltf", hero.text("hero.bin")));
    source.clips = vec![write("moves.glb", puppet(BLENDER, false).glb())];
    let stage = source.open(&[]).unwrap();
    assert_eq!([None, Some("hero.gltf")].map(|own| stage.rigged_model(own).unwrap().clips().count()), [6, 0]);
}
