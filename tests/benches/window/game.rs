//! Views from spawn points, and the game's own pictures of them, which are kept since they are slow to make.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use gardariki_core::level::Level;
use gardariki_core::{formats::GameFiles, math::from_map};
use gardariki_tests::{openarena, repository};

/// The game puts a player this many map units above a spawn point.
const SPAWN_LIFT: f32 = 9.0;

pub struct View {
    pub map: String,
    /// The map, and the spawn point's number.
    pub name: String,
    /// Where to send the game's player: X, Y, Z and yaw, in the map's terms.
    pub spawn: [String; 4],
    pub picture: PathBuf,
    /// The arguments that make one of our binaries see the same: 800 by 600, and 90 degrees across.
    pub arguments: Vec<OsString>,
}

/// Where pictures are kept, ours and the game's.
pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("pictures")
}

/// The views from a map's first spawn points.
pub fn views(files: &GameFiles, map: &str, count: usize) -> Vec<View> {
    let parsed = Level::from_map(files.read_map(map).unwrap_or_else(|error| panic!("{error}"))).expect("a sound map");
    let spawns = parsed
        .entities()
        .iter()
        .filter(|entity| ["info_player_deathmatch", "info_player_start"].contains(&entity.class()));
    let view = |(number, entity): (usize, &gardariki_core::formats::MapEntity)| {
        let [x, y, z] = entity.vector("origin").unwrap_or_default();
        let spawn = [x, y, z + SPAWN_LIFT, entity.number("angle").unwrap_or(0.0)].map(|number| number.to_string());
        let name = format!("{map}-{number}");
        let picture = folder().join(format!("{name}.png"));
        let [x, y, z, yaw] = photograph(map, &spawn, &picture);
        let eye = from_map([x, y, z]);
        let camera = format!(
            "--map {map} --size 800x600 --fov 73.74 --pitch 0 --yaw={} --eye={},{},{}",
            yaw - 90.0,
            eye.x,
            eye.y,
            eye.z
        );
        let arguments = [openarena().into()].into_iter().chain(camera.split(' ').map(OsString::from)).collect();
        View { map: map.to_owned(), name, spawn, picture, arguments }
    };
    spawns.take(count).enumerate().map(view).collect()
}

/// Has the game take a picture, unless it has before. Returns where its eye really was, and its yaw.
fn photograph(map: &str, spawn: &[String; 4], picture: &Path) -> [f32; 4] {
    let note = picture.with_extension("txt");
    if !note.exists() {
        fs::create_dir_all(folder()).expect("a folder for pictures");
        let script = repository().join("tests/referee/picture");
        let taken = Command::new(script).arg(map).args(spawn).arg(picture).output().expect("the referee's script runs");
        assert!(taken.status.success(), "no picture of {map}: {}", String::from_utf8_lossy(&taken.stderr));
        fs::write(&note, taken.stdout).expect("the note is written");
    }
    let text = fs::read_to_string(&note).expect("the note is read");
    let mut numbers = text.split(['(', ')', ':', ' ', '\n']).filter_map(|word| word.parse().ok());
    std::array::from_fn(|_| numbers.next().expect("the game told its eye and yaw"))
}
