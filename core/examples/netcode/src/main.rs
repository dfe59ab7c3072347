//! Rollback netcode on ggrs. Two processes play over a poor line, and a third joins them after a third of the frames.
//!
//! `cargo run -- [FRAMES]` plays, and `cargo test` runs ggrs's sync test.

mod game;
mod peer;
mod socket;

use std::{
    env, fs,
    io::{BufRead, BufReader, Lines, Write},
    process::{self, Child, ChildStdout, Stdio},
};

type Fallible<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Fallible {
    match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => lobby(10_000),
        [frames] => lobby(frames.parse()?),
        [role, player] if role == "peer" => peer::run(player.parse()?),
        _ => Err("give a number of frames, or nothing".into()),
    }
}

/// A peer's process, which ends with this.
struct Peer(Child, Lines<BufReader<ChildStdout>>);

impl Peer {
    fn start(player: usize) -> Fallible<Self> {
        let mut command = process::Command::new(env::current_exe()?);
        command.args(["peer", &player.to_string()]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
        Ok(Self(child, answers))
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Gives each peer an order, and then waits for all their answers.
fn ask(peers: &mut [Peer], order: &str) -> Fallible<Vec<String>> {
    for peer in &mut *peers {
        writeln!(peer.0.stdin.as_mut().ok_or("no pipe")?, "{order}")?;
    }
    peers.iter_mut().map(|peer| Ok(peer.1.next().ok_or("a peer has stopped")??)).collect()
}

fn round(peers: &mut [Peer], frames: u32) -> Fallible {
    let addresses = ask(peers, "open")?.join(" ");
    let reports = ask(peers, &format!("play {frames} {addresses}"))?;
    reports.iter().enumerate().for_each(|(player, report)| println!("peer {player}: {report}"));
    let agree = reports.windows(2).all(|pair| pair[0].split(' ').next() == pair[1].split(' ').next());
    if agree { Ok(()) } else { Err("the hashes differ".into()) }
}

/// Does a matchmaking server's work: it passes on addresses, and the state for whoever joins.
fn lobby(frames: u32) -> Fallible {
    let mut peers = vec![Peer::start(0)?, Peer::start(1)?];
    round(&mut peers, frames / 3)?;

    let state = env::temp_dir().join(format!("gardariki-netcode-{}.save", process::id()));
    peers.push(Peer::start(2)?);
    ask(&mut peers[..1], &format!("save {}", state.display()))?;
    ask(&mut peers[2..], &format!("load {}", state.display()))?;
    println!("peer 2 joins with a save of {} bytes", fs::metadata(&state)?.len());
    fs::remove_file(state)?;

    round(&mut peers, frames - frames / 3)?;
    println!("no desync in {frames} frames");
    Ok(())
}

/// ggrs rolls back seven frames in each frame, and fails if any comes out otherwise.
#[test]
fn the_sync_test_finds_no_difference() -> Fallible {
    let mut simulation = game::start()?;
    game::admit(&mut simulation, 3)?;
    let builder = ggrs::SessionBuilder::<game::Netcode>::new().with_num_players(3)?.with_check_distance(7);
    let mut session = builder.start_synctest_session()?;
    for _ in 0..600 {
        (0..3).try_for_each(|player| session.add_local_input(player, game::keys(&simulation, player)))?;
        session.advance_frame()?.into_iter().try_for_each(|request| game::obey(&mut simulation, request))?;
    }
    assert!(game::kicks(&simulation) > 0);
    Ok(())
}
