//! Our frame rate and the game's from the same view, on the same display, taking turns.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
    time::Instant,
};

use gardariki_tests::{Running, Xvfb, binary};

use crate::game::View;

const FRAMES: usize = 60;
const ROUNDS: usize = 3;

/// As the referee's pictures are taken, but with no cap on the rate, no items to draw, and a line printed each frame.
const SETTINGS: &str = "fs_basepath /usr/lib/openarena,com_basegame baseoa,net_enabled 0,cl_motd 0,s_initsound 0,\
    sv_pure 0,bot_enable 0,cl_renderer opengl1,r_fullscreen 0,r_mode 4,r_picmip 0,cg_draw2D 0,cg_drawGun 0,\
    con_notifytime -1,com_hunkmegs 256,com_maxfps 0,r_swapInterval 0";

/// Each figure is a run's median frame, from the best of the rounds: other work on the machine only ever slows one.
pub fn compare(display: &Xvfb, views: &[View]) -> bool {
    println!("{:20} ioquake3 fps  our fps  ratio  our first frame (s)", "view");
    let mut passed = true;
    for view in views {
        let (mut theirs, mut ours, mut first) = (0.0_f64, 0.0_f64, f64::INFINITY);
        for _ in 0..ROUNDS {
            theirs = theirs.max(their_rate(display, view));
            let (rate, wait) = our_rate_and_wait(display, view);
            (ours, first) = (ours.max(rate), first.min(wait));
        }
        println!("{:20} {theirs:12.1} {ours:8.1} {:6.2} {first:20.2}", view.name, ours / theirs);
        passed &= ours >= theirs;
    }
    passed
}

fn our_rate_and_wait(display: &Xvfb, view: &View) -> (f64, f64) {
    let mut demo = display.command(binary("gardariki-demo"));
    // Without Mesa's cache of compiled programs, the first frame is that of a first run.
    demo.env("MESA_SHADER_CACHE_DISABLE", "true").args(&view.arguments).arg(format!("--frames={FRAMES}"));
    let output = demo.output().expect("the demo runs");
    let report: serde_json::Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("no report: {}", String::from_utf8_lossy(&output.stderr)));
    let number = |key: &str| report[key].as_f64().expect("a number");
    (1.0 / number("median_frame_seconds"), number("first_frame_seconds"))
}

fn their_rate(display: &Xvfb, view: &View) -> f64 {
    let home = tempfile::tempdir().expect("a temporary folder");
    fs::create_dir(home.path().join("baseoa")).expect("a game folder");
    let script = format!(
        "wait 60; noclip; wait 20; setviewpos {}; wait 200; r_drawentities 0; com_speeds 1; wait {}; quit\n",
        view.spawn.join(" "),
        4 * FRAMES
    );
    fs::write(home.path().join("baseoa/speed.cfg"), script).expect("the script is written");
    let mut game = display.command("/usr/lib/ioquake3/ioquake3");
    game.args(["+set", "fs_homepath"]).arg(home.path());
    game.args(SETTINGS.split(',').flat_map(|setting| ["+set"].into_iter().chain(setting.split(' '))));
    game.args(["+set", "activeAction", "exec speed.cfg", "+devmap", &view.map]);
    let mut game =
        Running(game.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().expect("ioquake3 runs"));
    let lines = BufReader::new(game.0.stderr.take().expect("a pipe")).split(b'\n').map_while(Result::ok);
    let ends: Vec<_> = lines.filter(|line| line.starts_with(b"frame:")).map(|_| Instant::now()).take(FRAMES).collect();
    assert_eq!(ends.len(), FRAMES, "the game ended early on {}", view.map);
    let mut frames: Vec<_> = ends.windows(2).map(|pair| pair[1] - pair[0]).collect();
    frames.sort();
    1.0 / frames[frames.len() / 2].as_secs_f64()
}
