//! The terminal viewer against its targets: over a slow link, on a large screen, and at rest.
//!
//!     cargo bench --bench terminal [-- link|frames|paused]
//!
//! It needs Linux, OpenSSH and the OpenArena packages.

#[cfg(target_os = "linux")]
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/frontends/terminal/emulator.rs"]
mod emulator;
#[cfg(target_os = "linux")]
#[path = "../tests/frontends/terminal/ssh.rs"]
mod ssh;

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    if parts::run() {
        return std::process::ExitCode::SUCCESS;
    }
    std::process::ExitCode::FAILURE
}

#[cfg(target_os = "linux")]
mod parts {
    use std::{
        fs,
        thread::sleep,
        time::{Duration, Instant},
    };

    use gardariki_core::formats::GameFiles;
    use gardariki_tests::{binary, openarena};

    use crate::{
        emulator::{Emulator, Kind},
        ssh::{Line, Sshd},
    };

    /// In the kitty protocol, so that the key stays down.
    const HOLD_LEFT: &str = "\x1b[D";

    pub fn run() -> bool {
        let named: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
        let parts = [("link", link as fn() -> bool), ("frames", frames), ("paused", paused)];
        let wanted = parts.iter().filter(|part| named.is_empty() || named.iter().any(|name| name == part.0));
        wanted.filter(|part| !part.1()).count() == 0
    }

    fn report(figure: String, met: bool) -> bool {
        println!("{figure}{}", if met { "" } else { "  MISSED" });
        met
    }

    /// The median and the largest.
    fn summary(mut values: Vec<f64>) -> (f64, f64) {
        values.sort_by(f64::total_cmp);
        (values[values.len() / 2], values[values.len() - 1])
    }

    fn turning_over_ssh(bits_per_second: f64, colors: &str) -> (Emulator, Sshd) {
        let sshd = Sshd::start(Some(Line { bits_per_second, round_trip: Duration::from_millis(80) }));
        let (program, game) = (binary("gardariki"), openarena());
        let command = format!("'{}' '{}' --map oa_dm4 --colors {colors}", program.display(), game.display());
        let terminal = Emulator::start(sshd.ssh("-t", &command), (80, 24), Kind::Kitty);
        terminal.until_text("Q quit");
        terminal.keys(HOLD_LEFT);
        sleep(Duration::from_secs(2));
        (terminal, sshd)
    }

    /// Milliseconds from a key to the end of the first frame that shows its effect.
    fn delay(terminal: &Emulator, key: &str, shows: impl Fn(&Emulator) -> bool) -> f64 {
        let start = Instant::now();
        terminal.keys(key);
        let frame = terminal.until("the key's effect", |terminal| {
            let unfinished = !terminal.seen().bytes.ends_with(b"\x1b[6n");
            shows(terminal).then(|| terminal.frames() - usize::from(!unfinished))
        });
        let end = terminal.until("its frame", |terminal| terminal.seen().parser.callbacks().frames.get(frame).copied());
        (end - start).as_secs_f64() * 1e3
    }

    fn link() -> bool {
        println!("80x24, turning on oa_dm4, through sshd and a relay with a round trip of 80 ms");
        let mut met = true;
        for colors in ["truecolor", "256"] {
            let (terminal, _sshd) = turning_over_ssh(1e6, colors);
            let before = (terminal.frames(), terminal.seen().bytes.len());
            sleep(Duration::from_secs(8));
            let rate = (terminal.frames() - before.0) as f64 / 8.0;
            let kilobits = (terminal.seen().bytes.len() - before.1) / 1000;
            met &= report(format!("1 Mbit/s, {colors}: {rate:.1} frames a second, {kilobits} kbit/s"), rate >= 15.0);

            // The turn goes on, so the link is full when each key is pressed.
            let delays = (0..20).map(|round| {
                sleep(Duration::from_millis(310));
                delay(&terminal, "i", |terminal| terminal.text().contains("metres") == (round % 2 == 0))
            });
            let (median, worst) = summary(delays.collect());
            met &=
                report(format!("  key to picture: median {median:.0} ms, worst of 20 {worst:.0} ms"), median < 250.0);
        }
        let quits = (0..5).map(|_| {
            let (mut terminal, _sshd) = turning_over_ssh(256e3, "truecolor");
            let start = Instant::now();
            terminal.keys("q");
            assert!(terminal.exit().success());
            start.elapsed().as_secs_f64() * 1e3
        });
        let (median, worst) = summary(quits.collect());
        met & report(
            format!("256 kbit/s, Q to the end of ssh: median {median:.0} ms, worst of 5 {worst:.0} ms"),
            worst < 500.0,
        )
    }

    fn frames() -> bool {
        println!("200x50, turning at four spawn points: processor time to draw and encode a frame, median and worst");
        let files = GameFiles::open(openarena()).unwrap();
        let mut maps = files.maps();
        maps.sort_by_cached_key(|map| std::cmp::Reverse(files.read_map(map).unwrap().len()));
        let (log, mut met) = (tempfile::NamedTempFile::new().unwrap(), true);
        for map in &maps[..10] {
            let times = ["truecolor", "256"].map(|colors| {
                let command = Emulator::command(binary("gardariki")).arg(openarena());
                let command =
                    command.args(["--map", map, "--colors", colors, "--fps", "30", "--frame-log"]).arg(log.path());
                let mut terminal = Emulator::start(command, (200, 50), Kind::Kitty);
                terminal.until_text("Q quit");
                terminal.keys(HOLD_LEFT);
                for _ in 0..4 {
                    sleep(Duration::from_millis(1300));
                    terminal.keys("n");
                }
                terminal.keys("q");
                terminal.exit();
                let time = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["cpu_seconds"].as_f64();
                summary(fs::read_to_string(log.path()).unwrap().lines().map(|line| time(line).unwrap() * 1e3).collect())
            });
            let [(a, b), (c, d)] = times;
            met &= report(format!("{map:16} truecolor {a:4.1} {b:4.1} ms    256 {c:4.1} {d:4.1} ms"), a.max(c) < 5.0);
        }
        met
    }

    fn paused() -> bool {
        let command = Emulator::command(binary("gardariki")).arg(openarena()).args(["--map", "oa_dm4"]);
        let terminal = Emulator::start(command, (200, 50), Kind::Xterm);
        terminal.until_text("Q quit");
        terminal.keys("ip");
        terminal.until_silent(Duration::from_secs(1));
        let used = || {
            let threads = fs::read_dir(format!("/proc/{}/task", terminal.child.id())).unwrap();
            let nanoseconds = |line: String| line.split(' ').next().unwrap().parse::<f64>().unwrap();
            let times = threads.map(|thread| fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap());
            (times.map(nanoseconds).sum::<f64>(), terminal.seen().bytes.len())
        };
        let before = used();
        sleep(Duration::from_secs(10));
        let (percent, bytes) = ((used().0 - before.0) / 1e8, used().1 - before.1);
        report(format!("paused for 10 s: {bytes} bytes, {percent:.2}% of a core"), bytes == 0 && percent < 1.0)
    }
}
