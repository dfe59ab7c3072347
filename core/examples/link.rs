//! Depth 3: the simulation on its own thread, with one front-end that plays and one that watches.

use std::time::Duration;

use gardariki_core::{
    controls::{Bindings, Key},
    formats::GameFiles,
    link::{Link, Message, Role, Seat, Update},
    scene::Stage,
    simulation::Simulation,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scene = b"(spawns: [(at: (0, 1, 0))], solids: [(shape: Box(40, 1, 40))])";
    let link = Link::start(Simulation::new(&Stage::from_ron("yard", scene, GameFiles::default())?));

    // A seat turns keys into commands, and frames into a camera and a draw list.
    let mut seat = Seat::new(link.client(), Bindings::default(), Role::Play);
    seat.key(Key::Char('w'), true);

    // A bare client gets plain frames.
    let watcher = link.client();
    loop {
        seat.update(1.0 / 60.0, 16.0 / 9.0)?;
        watcher.wait(Duration::from_millis(100));
        if let Some(Update::Message(Message::Frame(snapshot))) = watcher.poll()?
            && snapshot.frame.characters[0].feet.z < -2.0
        {
            println!("the watcher saw the player pass 2 m at tick {}", snapshot.frame.tick);
            return Ok(());
        }
    }
}
