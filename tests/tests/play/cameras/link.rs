//! The link's promises. Most are tested on a hub, which has no clock; the rest wait for what must happen.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use gardariki_core::{
    bodies::{Character, Intent},
    collision::Id,
    link::*,
    simulation::{Command, Event, Simulation},
};

use super::world::{stage, yard};

const PLAYER: Id = Simulation::PLAYER;

fn messages(client: &Client) -> Vec<Message> {
    let message = |update| if let Update::Message(message) = update { Some(message) } else { None };
    std::iter::from_fn(|| client.poll().unwrap()).filter_map(message).collect()
}

fn snapshot(client: &Client) -> Arc<Snapshot> {
    match messages(client).pop() {
        Some(Message::Frame(snapshot)) => snapshot,
        other => panic!("{other:?} instead of a frame"),
    }
}

fn events(client: &Client) -> Vec<Event> {
    let events = |message| if let Message::Events(events) = message { events.to_vec() } else { Vec::new() };
    messages(client).into_iter().flat_map(events).collect()
}

fn wait_for(client: &Client, wanted: impl Fn(&Snapshot) -> bool) -> Arc<Snapshot> {
    loop {
        assert!(client.wait(Duration::from_secs(60)), "nothing came");
        match client.poll().unwrap() {
            Some(Update::Message(Message::Frame(snapshot))) if wanted(&snapshot) => return snapshot,
            _ => {}
        }
    }
}

fn hub() -> (Hub, Simulation, Client) {
    let (mut hub, mut simulation) = (Hub::new(), Simulation::new(&yard()));
    let client = hub.handle().client();
    (0..10).for_each(|_| _ = hub.step(&mut simulation, &[]));
    assert!(matches!(client.poll(), Ok(Some(Update::Stage(_)))), "the stage comes first");
    messages(&client);
    (hub, simulation, client)
}

#[test]
fn a_client_that_does_not_read_gets_the_newest_frame_and_a_count_of_what_it_missed() {
    let (mut hub, mut simulation, client) = hub();
    let mut happened = 0;
    for _ in 0..5000 {
        client.send(Request::Command(Command::Fire { id: Id(999) })).unwrap();
        hub.step(&mut simulation, &[]);
        happened += simulation.events().len() as u64;
    }
    let mut read = messages(&client);
    assert!(matches!(read.pop(), Some(Message::Frame(snapshot)) if snapshot.frame.tick == 5010));
    hub.step(&mut simulation, &[]);
    let (mut told, mut missed) = (0, 0);
    for message in read.into_iter().chain(messages(&client).into_iter().take(1)) {
        match message {
            Message::Events(events) => told += events.len() as u64,
            Message::Missed(count) => missed += count,
            other => panic!("{other:?}"),
        }
    }
    assert!(missed > 0 && told + missed == happened, "{told} told and {missed} missed of {happened}");
}

#[test]
fn a_tap_shorter_than_a_tick_jumps_once() {
    let (mut hub, mut simulation, client) = hub();
    for jump in [true, false] {
        client
            .send(Request::Command(Command::Intent { id: PLAYER, intent: Intent::default().with_jump(jump) }))
            .unwrap();
    }
    (0..120).for_each(|_| _ = hub.step(&mut simulation, &[]));
    assert_eq!(events(&client).iter().filter(|event| matches!(event, Event::Jumped { .. })).count(), 1);
    assert_eq!(simulation.get::<Intent>(PLAYER), Some(Intent::default()));
}

#[test]
fn a_refusal_goes_to_its_sender_with_the_senders_own_count() {
    let (mut hub, mut simulation, client) = hub();
    let other = hub.handle().client();
    other.send(Request::Command(Command::TickRate(60.0))).unwrap();
    for rate in [60.0, f32::NAN] {
        client.send(Request::Command(Command::TickRate(rate))).unwrap();
    }
    hub.step(&mut simulation, &[Command::TickRate(60.0)]);
    assert!(matches!(events(&client)[..], [Event::Refused { command: 1, .. }]));
    assert_eq!(events(&other), []);
    client.send(Request::Speed(f32::NAN)).unwrap();
    hub.step(&mut simulation, &[]);
    assert!(matches!(&messages(&client)[0], Message::Notice(text) if text.contains("speed is NaN")));
}

#[test]
fn a_flood_is_refused_at_the_sender() {
    let (_hub, _, client) = hub();
    assert_eq!((0..5000).map(|_| client.send(Request::Watch)).find_map(Result::err), Some(Closed::Full));
}

#[test]
fn players_get_characters_and_give_them_back_on_leaving() {
    let (mut hub, mut simulation, first) = hub();
    let (second, watcher) = (hub.handle().client(), hub.handle().client());
    [&first, &second].iter().for_each(|client| client.send(Request::Play).unwrap());
    first.send(Request::Command(Command::Intent { id: PLAYER, intent: Intent::moving(1.0, 0.0) })).unwrap();
    hub.step(&mut simulation, &[]);
    let guest = snapshot(&second);
    assert_eq!([snapshot(&first).player, snapshot(&watcher).player], [Some(PLAYER), None]);
    assert!(
        guest.player > Some(PLAYER) && guest.frame.cameras.iter().any(|camera| Some(camera.target) == guest.player)
    );
    drop((first, second));
    hub.step(&mut simulation, &[]);
    let left = snapshot(&watcher);
    assert_eq!((left.frame.characters.len(), left.frame.cameras.len()), (2, 1));
    assert_eq!(simulation.get::<Intent>(PLAYER), Some(Intent::default()), "it must not run on by itself");
}

#[test]
fn a_host_can_keep_the_player_to_itself() {
    let (mut hub, mut simulation) = (Hub::new().keeping_player(), Simulation::new(&yard()));
    let client = hub.handle().client();
    client.send(Request::Play).unwrap();
    hub.step(&mut simulation, &[]);
    assert!(snapshot(&client).player > Some(PLAYER));
}

#[test]
fn a_replaced_simulation_never_shows_an_old_frame_on_the_new_stage() {
    let (mut hub, mut simulation, client) = hub();
    client.send(Request::Play).unwrap();
    hub.step(&mut simulation, &[]);
    hub.handle().replace(Simulation::new(&stage("(solids: [(shape: Box(9, 1, 9))])")));
    hub.step(&mut simulation, &[]);
    assert!(matches!(client.poll(), Ok(Some(Update::Stage(stage))) if stage.scene().solids.len() == 1));
    let first = snapshot(&client);
    assert_eq!((first.frame.tick, first.player), (1, Some(PLAYER)));

    let (client, port) = pair();
    port.publish(Update::Message(Message::Frame(first)));
    port.publish(Update::Stage(yard()));
    assert!(matches!((client.poll(), client.poll()), (Ok(Some(Update::Stage(_))), Ok(None))));
}

#[test]
fn the_thread_ticks_pauses_steps_and_stops() {
    let link = Link::start(Simulation::new(&yard()));
    let (client, _never_read, wakes) = (link.client(), link.client(), Arc::new(AtomicUsize::new(0)));
    let counter = wakes.clone();
    client.wake_with(move || _ = counter.fetch_add(1, Ordering::Relaxed));
    client.send(Request::Command(Command::Intent { id: PLAYER, intent: Intent::moving(1.0, 0.0) })).unwrap();
    client.send(Request::Speed(16.0)).unwrap();
    wait_for(&client, |snapshot| snapshot.frame.characters[0].feet.z < -5.0 && snapshot.speed == 16.0);

    client.send(Request::Pause(true)).unwrap();
    let tick = wait_for(&client, |snapshot| snapshot.paused).frame.tick;
    assert!(!client.wait(Duration::from_millis(100)), "a paused simulation sends nothing");
    (0..3).for_each(|_| client.send(Request::Step).unwrap());
    wait_for(&client, |snapshot| snapshot.frame.tick == tick + 3);

    let (handle, woken) = (link.handle(), wakes.load(Ordering::Relaxed));
    let simulation = link.stop().unwrap();
    assert!(simulation.tick() == tick + 3 && simulation.get::<Character>(PLAYER).unwrap().centre.z < -5.0);
    assert!(woken > 0 && wakes.load(Ordering::Relaxed) > woken, "closing wakes the client too");
    assert_eq!((client.poll().err(), client.send(Request::Step)), (Some(Closed::Gone), Err(Closed::Gone)));
    assert_eq!(handle.client().poll().err(), Some(Closed::Gone));
}
