use std::{
    fs,
    io::{Read, Write},
    os::unix::net::{UnixListener, UnixStream},
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use tempfile::TempDir;

use super::{
    packets::{FromViewer, Shapes},
    wire::{self, MOST_FROM_VIEWER, MOST_TO_VIEWER},
    *,
};
use crate::{
    bodies::Intent,
    formats::GameFiles,
    level::{Form, Level, Solid},
    link::{Link, Message, Request, Snapshot, Update},
    math::{Pose, Random},
    scene::Stage,
    simulation::{Command, Simulation},
};

const PATIENCE: Duration = Duration::from_secs(30);

fn yard(name: &str, files: GameFiles) -> Stage {
    let level = Level::from_solids([Solid::new(Form::Box(400.0, 1.0, 400.0), [0.0, -1.0, 0.0])]).unwrap();
    Stage::from_level(name, level, files).unwrap()
}

struct Host {
    link: Link,
    server: Server,
    path: PathBuf,
    _folder: TempDir,
}

fn host(stage: &Stage) -> Host {
    let (folder, link) = (tempfile::tempdir().unwrap(), Link::start(Simulation::new(stage)));
    let path = folder.path().join("game");
    Host { server: link.serve(&path).unwrap(), link, path, _folder: folder }
}

#[track_caller]
fn until<T>(client: &Client, mut look: impl FnMut(Update) -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        assert!(start.elapsed() < PATIENCE && client.wait(PATIENCE));
        if let Some(found) = client.poll().unwrap().and_then(&mut look) {
            return found;
        }
    }
}

#[track_caller]
fn stage(client: &Client) -> Stage {
    until(client, |update| if let Update::Stage(stage) = update { Some(stage) } else { None })
}

#[track_caller]
fn frame(client: &Client, wanted: impl Fn(&Snapshot) -> bool) -> Arc<Snapshot> {
    until(client, |update| match update {
        Update::Message(Message::Frame(snapshot)) if wanted(&snapshot) => Some(snapshot),
        _ => None,
    })
}

/// A viewer that has greeted the server, and does nothing more by itself.
fn bare_viewer(host: &Host) -> UnixStream {
    let stream = UnixStream::connect(&host.path).unwrap();
    wire::greet(&stream).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

#[test]
fn a_viewer_gets_a_level_built_in_memory_plays_in_it_and_follows_its_changes() {
    let served = yard("yard", GameFiles::default());
    let host = host(&served);
    let client = attach(&host.path).unwrap();
    assert_eq!(stage(&client).level().source(), served.level().source());

    client.send(Request::Play).unwrap();
    let start = frame(&client, |snapshot| snapshot.player.is_some());
    let intent = Intent::moving(1.0, 0.0);
    client.send(Request::Command(Command::Intent { id: start.player.unwrap(), intent })).unwrap();
    frame(&client, |now| now.frame.characters[0].feet.distance(start.frame.characters[0].feet) > 1.0);

    let solids = vec![Solid::new(Form::Box(1.0, 2.0, 3.0), [0.0; 3])];
    let collider = Solid::collider(&solids).unwrap();
    client.send(Request::Command(Command::AddSolid { solids, pose: Pose::at([9.0, 9.0, 9.0]) })).unwrap();
    let [first, second] =
        [(); 2].map(|()| frame(&client, |now| !now.frame.solids.is_empty()).frame.solids[0].collider.clone());
    assert!(*first == collider && Arc::ptr_eq(&first, &second), "a shape travels once");

    host.link.replace(Simulation::new(&yard("another", GameFiles::default())));
    assert_eq!(stage(&client).name(), "another");
    frame(&client, |now| now.frame.solids.is_empty());

    drop(host.server);
    while client.poll().is_ok() {
        assert!(client.wait(PATIENCE));
    }
    assert!(!host.path.exists());
}

#[test]
fn assets_travel_and_other_files_do_not() {
    let folder = tempfile::tempdir().unwrap();
    let assets =
        ["scripts/a.shader", "textures/x/wall.tga", "models/players/p/head.md3", "models/players/p/animation.cfg"];
    let others = ["q3config.cfg", "scripts/notes.txt", "maps/other.bsp", ".private/photo.png", "../outside.png"];
    let large: Vec<u8> = (0..3_000_000_u32).map(|number| (number % 251) as u8).collect();
    for path in assets.iter().chain(&others).map(|path| folder.path().join("game").join(path)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, &large).unwrap();
    }
    let host = host(&yard("yard", GameFiles::open(folder.path().join("game")).unwrap()));
    let client = attach(&host.path).unwrap();
    let files = stage(&client).files().clone();
    assert!(assets.iter().all(|path| files.contains(path) && files.read(path).unwrap() == large));
    assert!(others.iter().all(|path| !files.contains(path) && files.read(path).is_err()));
    assert_eq!((files.list("scripts", "shader"), files.list("scripts", "txt")), (vec![assets[0].to_owned()], vec![]));
    // A viewer's own file layer refuses a path that climbs, so the server is asked directly too.
    let local = GameFiles::open(folder.path().join("game")).unwrap();
    assert_eq!(assets::answer(&local, &assets::Question::Read(others[4].into())), assets::Answer::No);

    drop(host);
    assert!(files.read(assets[0]).is_err(), "without the server, reads fail and do not hang");
}

#[test]
fn viewers_that_stall_or_send_nonsense_hold_nobody_up() {
    let files = GameFiles::in_memory([("big.tga", vec![0; 20 << 20])]);
    let host = host(&yard("yard", files));
    let _silent = UnixStream::connect(&host.path).unwrap();
    let mut stalled = bare_viewer(&host);
    wire::read::<packets::ToViewer>(&mut stalled, MOST_TO_VIEWER).unwrap();
    let question = FromViewer::Question(assets::Question::Read("big.tga".into()));
    wire::write(&mut stalled, &question, MOST_FROM_VIEWER).unwrap();

    let endless = [&0x8004_0000_u32.to_le_bytes()[..], &[0; 0x4_0000]].concat().repeat(8);
    for nonsense in [&[0xff; 64][..], &[0; 4], &[2, 0, 0, 0, 99, 99], &endless] {
        let mut stream = bare_viewer(&host);
        _ = stream.write_all(nonsense);
        let ended = stream.read_to_end(&mut Vec::new());
        assert!(ended.is_ok() || ended.is_err_and(|error| error.kind() == io::ErrorKind::ConnectionReset));
    }
    let client = attach(&host.path).unwrap();
    let start = frame(&client, |_| true).frame.tick;
    frame(&client, |now| now.frame.tick > start + 30);
}

#[test]
fn damaged_messages_are_errors_and_never_panics() {
    let stage = yard("yard", GameFiles::default());
    let link = Link::start(Simulation::new(&stage));
    let client = link.client();
    let solids = vec![Solid::new(Form::Box(1.0, 2.0, 3.0), [0.0; 3])];
    client.send(Request::Command(Command::AddSolid { solids, pose: Pose::at([9.0, 9.0, 9.0]) })).unwrap();
    let snapshot = frame(&client, |now| !now.frame.solids.is_empty());
    let (mut random, mut refused) = (Random::new(7), 0);
    for update in [Update::Stage(stage), Update::Message(Message::Frame(snapshot))] {
        let mut sound = Vec::new();
        wire::write(&mut sound, &Shapes::default().pack(update), MOST_TO_VIEWER).unwrap();
        for _ in 0..3000 {
            let mut bytes = sound.clone();
            (0..2).for_each(|_| bytes[random.below(sound.len())] = random.bits() as u8);
            let packet = wire::read(&mut &bytes[..], MOST_TO_VIEWER);
            refused +=
                usize::from(packet.and_then(|packet| Shapes::default().unpack(packet, GameFiles::default)).is_err());
        }
    }
    assert!(refused > 1000, "only {refused} were noticed");
}

#[test]
fn only_a_dead_socket_is_replaced() {
    let host = host(&yard("yard", GameFiles::default()));
    assert!(host.link.serve(&host.path).is_err_and(|error| error.to_string().contains("another program")));
    let dead = host.path.with_file_name("dead");
    drop(UnixListener::bind(&dead).unwrap());
    assert!(attach(&dead).is_err_and(|error| error.to_string().contains("nothing is serving")));
    let _server = host.link.serve(&dead).unwrap();
    assert_eq!(stage(&attach(&dead).unwrap()).name(), "yard");
    assert_eq!(fs::read_dir(dead.parent().unwrap()).unwrap().count(), 2, "a draft was left");
}

#[test]
fn another_version_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old");
    let listener = UnixListener::bind(&path).unwrap();
    let old = std::thread::spawn(move || {
        let (mut stream, mut greeting) = (listener.accept().unwrap().0, [0; 64]);
        stream.read_exact(&mut greeting).unwrap();
        greeting[12] = b'7';
        stream.write_all(&greeting).unwrap();
    });
    assert!(attach(&path).is_err_and(|error| error.to_string().contains("it runs version 7.")));
    old.join().unwrap();
}
