//! One player's process. It talks to the lobby in lines, and to the other peers through ggrs.
//!
//! ggrs has a fixed set of players, so a join ends one session at an agreed frame and begins another from that state.

use std::{
    fs,
    net::SocketAddr,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use gardariki_core::{
    cameras::{CameraCommand, CameraSettings},
    save::Save,
    simulation::{Command, Simulation},
};
use ggrs::{DesyncDetection, GgrsEvent, GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState};

use crate::{
    Fallible,
    game::{self, Netcode},
    socket::PoorLine,
};

/// The clock runs fast, so that 10,000 frames take under a minute.
const FRAME: Duration = Duration::from_millis(3);
/// Frames that each packet is on its way: 67 ms at 60 frames a second.
const DELAY: u32 = 4;

/// Obeys `load FILE`, `save FILE`, `open` and `play FRAMES ADDRESS...`, and answers each with a line.
pub fn run(me: usize) -> Fallible {
    let (mut simulation, mut socket, mut session) = (game::start()?, None, None::<P2PSession<Netcode>>);
    let (sender, orders) = mpsc::channel();
    thread::spawn(move || std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    loop {
        // A slower peer may still need the last inputs to be sent again.
        session.iter_mut().for_each(P2PSession::poll_remote_clients);
        let order = match orders.recv_timeout(FRAME) {
            Ok(order) => order,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        };
        let answer = match order.split_once(' ').unwrap_or((&order, "")) {
            ("save", path) => {
                fs::write(path, Save::of(&simulation)?.without_solver().to_bytes()?)?;
                String::new()
            }
            ("load", path) => {
                // It is not `trusted()`, so no bytes could crash this peer.
                Save::from_bytes(&fs::read(path)?)?.load(&mut simulation)?;
                String::new()
            }
            ("open", _) => socket.insert(PoorLine::open(FRAME * DELAY)?).1.to_string(),
            ("play", words) => {
                let (frames, addresses) = words.split_once(' ').ok_or("`play` needs addresses")?;
                let addresses: Vec<SocketAddr> = addresses.split(' ').map(str::parse).collect::<Result<_, _>>()?;
                game::admit(&mut simulation, addresses.len())?;
                let session = session.insert(connect(me, &addresses, socket.take().ok_or("no socket is open")?.0)?);
                let rollbacks = play(&mut simulation, session, me, frames.parse()?)?;
                let (hash, tick, kicks) = (simulation.hash(), simulation.tick(), game::kicks(&simulation));
                format!("{hash:016x} at frame {tick}, with {kicks} crates kicked and {rollbacks} rollbacks")
            }
            _ => return Err(format!("no such order: {order}").into()),
        };
        println!("{answer}");
    }
}

fn connect(me: usize, addresses: &[SocketAddr], socket: PoorLine) -> Fallible<P2PSession<Netcode>> {
    let mut builder = SessionBuilder::new()
        .with_num_players(addresses.len())?
        .with_input_delay(1)
        .with_disconnect_timeout(Duration::from_secs(20))
        .with_desync_detection_mode(DesyncDetection::On { interval: 10 });
    for (player, &address) in addresses.iter().enumerate() {
        builder =
            builder.add_player(if player == me { PlayerType::Local } else { PlayerType::Remote(address) }, player)?;
    }
    Ok(builder.start_p2p_session(socket)?)
}

/// Leaves the simulation after so many frames of everyone's true input, and gives the number of rollbacks.
fn play(simulation: &mut Simulation, session: &mut P2PSession<Netcode>, me: usize, frames: i32) -> Fallible<u32> {
    let camera = simulation.add_local_camera(game::players(simulation)[me], CameraSettings::default())?;
    let (mut last, mut rollbacks) = (None, 0);
    loop {
        thread::sleep(FRAME);
        session.poll_remote_clients();
        for event in session.events() {
            match event {
                GgrsEvent::DesyncDetected { frame, .. } => return Err(format!("a desync at frame {frame}").into()),
                GgrsEvent::Disconnected { addr } => return Err(format!("{addr} has left").into()),
                _ => {}
            }
        }
        if session.current_state() != SessionState::Running {
            continue;
        }
        // One more round mends whatever was mispredicted up to there.
        let is_settled = session.confirmed_frame() >= frames && session.current_frame() > frames;
        // Each peer does as it likes with its own camera.
        simulation.apply(&Command::Camera { id: camera, command: CameraCommand::Zoom(0.999 + me as f32 / 900.0) })?;
        session.add_local_input(me, game::keys(simulation, me))?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { frame, .. } if frame == frames => last = Some(simulation.checkpoint()),
                GgrsRequest::LoadGameState { .. } => rollbacks += 1,
                _ => {}
            }
            game::obey(simulation, request)?;
        }
        if is_settled {
            simulation.apply(&Command::Remove { id: camera })?;
            simulation.restore(&last.ok_or("the last frame was never saved")?)?;
            return Ok(rollbacks);
        }
    }
}
