//! After an even first byte come a viewer's messages to a hub; after an odd one, a server's to a seat.

#![no_main]

mod support;

use gardariki_core::{
    controls::{Action, Bindings},
    link::{Hub, Request, Role, Seat, Update, fuzzing, pair},
    math::Gaze,
    simulation::Simulation,
};

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let others = [Request::Play, Request::Turn(Gaze { yaw: 1.0, pitch: 1.0 }), Request::Speed(2.0), Request::Step];
    let requests = support::commands().map(Request::Command).chain(others);
    let (mut simulation, mut hub) = (Simulation::new(&support::YARD), Hub::new());
    let client = hub.handle().client();
    client.send(Request::Play).unwrap();
    let updates = support::commands().map(move |command| {
        hub.step(&mut simulation, &[command]);
        [vec![1], fuzzing::bytes_of_updates(std::iter::from_fn(|| client.poll().unwrap()))].concat()
    });
    requests.map(|request| [vec![0], fuzzing::bytes_of_request(request)].concat()).chain(updates)
}

fn serve(bytes: &[u8]) {
    let requests = fuzzing::requests(bytes, support::YARD.files());
    if requests.is_empty() {
        return;
    }
    let (mut simulation, mut hub) = (Simulation::new(&support::YARD), Hub::new());
    let client = hub.handle().client();
    for request in requests.into_iter().take(8) {
        client.send(request).unwrap();
        hub.step(&mut simulation, &[]);
    }
    support::play(&mut simulation);
}

fn view(bytes: &[u8]) {
    let (client, port) = pair();
    let mut seat = Seat::new(client, Bindings::default(), Role::Play);
    port.publish(Update::Stage(support::YARD.clone()));
    for update in fuzzing::updates(bytes) {
        port.publish(update);
        for action in [Action::ShowProbes, Action::ShowBodies, Action::ShowCamera, Action::NextEntity] {
            _ = (seat.update(0.01, 1.5), seat.press(action));
        }
        _ = (seat.hud(), seat.facts(), seat.entities());
    }
}

libfuzzer_sys::fuzz_target!(init: support::write_seeds(seeds()), |bytes: &[u8]| {
    match bytes {
        [first, rest @ ..] if first % 2 == 0 => serve(rest),
        [_, rest @ ..] => view(rest),
        [] => {}
    }
});
