//! The real window on a private display, driven with real key and mouse events.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{ChildStdout, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use gardariki_core::{
    controls::Bindings,
    formats::{Image, write_atomically},
};
use gardariki_tests::{Running, Xvfb, binary};
use tempfile::TempDir;

const SIZE: (usize, usize) = (640, 400);
const PATIENCE: Duration = Duration::from_secs(30);

/// A floor of one material, with a wall ahead.
fn scene(floor: &str) -> String {
    format!(
        r#"(spawns: [(at: (0, 0, 0))], solids: [
            (shape: Box(400, 1, 400), at: (0, -1, 0), material: "{floor}"),
            (shape: Box(12, 5, 1), at: (0, 0, -12), material: "stone"),
        ])"#
    )
}

struct Demo {
    process: Running,
    results: BufReader<ChildStdout>,
    display: Xvfb,
    folder: TempDir,
}

impl Demo {
    fn start() -> Self {
        let (display, folder) = (Xvfb::start(SIZE.0, SIZE.1), tempfile::tempdir().unwrap());
        fs::write(folder.path().join("yard.ron"), scene("grass")).unwrap();
        let mut command = display.command(binary("gardariki-demo"));
        assert!(Command::new("mkfifo").arg(folder.path().join("pad")).status().unwrap().success());
        command.args(["yard.ron", "--gamepad=pad", &format!("--size={}x{}", SIZE.0, SIZE.1)]).current_dir(&folder);
        let mut process = Running(command.stdout(Stdio::piped()).spawn().unwrap());
        let demo = Self { results: BufReader::new(process.0.stdout.take().unwrap()), process, display, folder };
        demo.wait_for("the grass", |picture| share(picture, is_green) > 0.2);
        demo
    }

    fn send(&self, events: &str) {
        assert!(
            self.display.command("xdotool").args(events.split(' ')).status().expect("xdotool is installed").success()
        );
    }

    fn wait_for(&self, what: &str, shown: impl Fn(&Image) -> bool) {
        let start = Instant::now();
        while !shown(&self.display.picture()) {
            assert!(start.elapsed() < PATIENCE, "the window never showed {what}");
            sleep(Duration::from_millis(50));
        }
    }

    /// The eye's X, Y and Z, the yaw and the pitch, as the screenshot key prints them.
    fn view(&mut self) -> [f32; 5] {
        self.send("key F12");
        let mut line = String::new();
        self.results.read_line(&mut line).unwrap();
        let mut numbers = line.split([' ', '=', ',']).filter_map(|word| word.parse().ok());
        std::array::from_fn(|_| numbers.next().unwrap_or_else(|| panic!("no view in {line:?}")))
    }

    fn wait_for_view(&mut self, what: &str, reached: impl Fn([f32; 5]) -> bool) {
        let start = Instant::now();
        while !reached(self.view()) {
            assert!(start.elapsed() < PATIENCE, "{what}: the view is {:?}", self.view());
            sleep(Duration::from_millis(100));
        }
    }
}

fn is_green([red, green, blue]: [i32; 3]) -> bool {
    green > red + 15 && green > blue + 15
}

fn is_red([red, green, blue]: [i32; 3]) -> bool {
    red > green + 35 && red > blue + 35
}

fn share(picture: &Image, matches: fn([i32; 3]) -> bool) -> f32 {
    let count =
        picture.pixels.iter().filter(|&&[red, green, blue, _]| matches([red, green, blue].map(i32::from))).count();
    count as f32 / picture.pixels.len() as f32
}

fn differs(a: &Image, b: &Image) -> bool {
    a.pixels.iter().zip(&b.pixels).filter(|(a, b)| a[0].abs_diff(b[0]) > 20).count() > a.pixels.len() / 10
}

#[test]
#[ignore = "needs Xvfb, Mesa and xdotool"]
fn keys_walk_and_the_mouse_looks() {
    let mut demo = Demo::start();
    let (at_start, [_, _, start_z, _, start_pitch]) = (demo.display.picture(), demo.view());
    let saved = image::open(demo.folder.path().join("gardariki-001.png")).unwrap();
    assert_eq!((saved.width() as usize, saved.height() as usize), SIZE);

    demo.send("keydown w");
    demo.wait_for_view("W did not walk towards -Z", |[x, _, z, ..]| z < start_z - 9.0 && x.abs() < 0.1);
    demo.send("keyup w");
    demo.wait_for("the wall from close by", |picture| differs(picture, &at_start));

    let at_wall = demo.display.picture();
    let rate = Bindings::default().mouse_sensitivity;
    demo.send("click 1");
    // The grab starts with the frame after the one that saw the click.
    demo.view();
    demo.view();
    for _ in 0..3 {
        // The wheel is no motion.
        demo.send("mousemove_relative 200 50 click 4 click 5");
        demo.view();
        demo.view();
    }
    demo.wait_for_view("the mouse did not turn right and down", |[.., yaw, pitch]| {
        (yaw + 600.0 * rate).abs() < 0.1 && (pitch - start_pitch + 150.0 * rate).abs() < 0.1
    });
    demo.wait_for("another heading", |picture| differs(picture, &at_wall));

    demo.send("key q");
    assert!(demo.process.0.wait().unwrap().success());
}

#[test]
#[ignore = "needs Xvfb, Mesa, xdotool and setxkbmap"]
fn keys_go_by_place_in_another_alphabet() {
    let mut demo = Demo::start();
    assert!(demo.display.command("setxkbmap").arg("ru").status().unwrap().success());
    let [_, _, start_z, ..] = demo.view();
    // These are the key codes of a US keyboard's W and Q.
    demo.send("keydown 25");
    demo.wait_for_view("Ц did not walk", |[_, _, z, ..]| z < start_z - 2.0);
    demo.send("keyup 25 key 24");
    assert!(demo.process.0.wait().unwrap().success());
}

#[test]
#[ignore = "needs Xvfb, Mesa and xdotool"]
fn a_gamepad_walks_and_a_reload_keeps_the_place() {
    let mut demo = Demo::start();
    let mut pad = fs::File::options().write(true).open(demo.folder.path().join("pad")).unwrap();
    let mut push_left_stick = |down: i16| pad.write_all(&[&[0; 4][..], &down.to_ne_bytes(), &[2, 1]].concat()).unwrap();
    push_left_stick(-32767);
    demo.wait_for_view("the stick did not walk to the wall", |[_, _, z, ..]| z < -7.1);
    push_left_stick(900);
    let before = demo.view();
    write_atomically(demo.folder.path().join("yard.ron"), scene("ice")).unwrap();
    demo.wait_for("the ice", |picture| share(picture, is_green) < 0.01);
    assert!(demo.view().iter().zip(before).all(|(now, before)| (now - before).abs() < 0.15));
}

#[test]
#[ignore = "needs Xvfb, Mesa and xdotool"]
fn a_broken_scene_shows_its_error_over_the_old_one_until_it_is_mended() {
    let demo = Demo::start();
    let path = demo.folder.path().join("yard.ron");
    write_atomically(&path, scene("grass").replace("solids", "solds")).unwrap();
    demo.wait_for("an error over the grass", |picture| share(picture, is_red) > 0.03 && share(picture, is_green) > 0.1);
    write_atomically(&path, scene("ice")).unwrap();
    let is_pale = |[red, _, blue]: [i32; 3]| red > 150 && blue > red;
    demo.wait_for("the mended scene", |picture| {
        share(picture, is_red) < 0.03 && share(picture, is_pale) > 0.3 && share(picture, is_green) < 0.01
    });
}

#[test]
#[ignore = "needs Xvfb and Mesa"]
fn a_screenshot_has_the_size_and_the_view_asked_for() {
    let (display, folder) = (Xvfb::start(100, 100), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("yard.ron"), scene("grass")).unwrap();
    let arguments = "yard.ron --screenshot out.png --size 320x200 --eye=0,2,0 --yaw=180 --pitch=0 --fov 60";
    assert!(
        display
            .command(binary("gardariki-demo"))
            .args(arguments.split(' '))
            .current_dir(&folder)
            .status()
            .unwrap()
            .success()
    );
    let picture = image::open(folder.path().join("out.png")).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (320, 200));
    // The floor ends 200 m away, which is 1.7 pixels below the middle.
    let first_green = (0..200).find(|&y| is_green(picture.get_pixel(160, y).0.map(i32::from)));
    assert_eq!(first_green, Some(102));
}
