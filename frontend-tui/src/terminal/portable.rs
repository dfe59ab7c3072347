//! Raw mode and input where there is no Unix, through crossterm. It hands on no replies, so frames are not paced by them.

use std::{
    io::{self, Write},
    sync::mpsc::SyncSender,
};

use crossterm::event::{self, KeyCode, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind};
use gardariki_core::controls::Key;

use super::{
    Event, Message,
    input::{Input, KeyEvent, MouseAction, MouseEvent, Reply, Stroke},
};

/// crossterm itself remembers the settings that the terminal was found with.
pub struct Found;

pub fn make_raw() -> io::Result<Found> {
    crossterm::terminal::enable_raw_mode()?;
    crossterm::execute!(io::stdout(), crossterm::cursor::Hide, event::EnableMouseCapture)?;
    Ok(Found)
}

pub fn put_back(_: &Found) {
    let _ = crossterm::execute!(io::stdout(), event::DisableMouseCapture);
    let _ = crossterm::terminal::disable_raw_mode();
}

pub fn size() -> Option<(u16, u16)> {
    crossterm::terminal::size().ok()
}

pub fn write(bytes: &[u8]) -> io::Result<()> {
    io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
}

pub fn listen(messages: SyncSender<Message>) -> io::Result<()> {
    let reader = move || {
        let send = |event| drop(messages.send(Message::Event(event)));
        if cfg!(windows) {
            send(Event::Input(Input::Reply(Reply::Releases)));
        }
        while let Ok(event) = event::read() {
            translate(event).into_iter().for_each(send);
        }
        send(Event::Closed);
    };
    std::thread::Builder::new().name("input".into()).spawn(reader).map(drop)
}

pub fn stop() -> bool {
    false
}

/// There is no suspending here, so there is nothing to wait for.
pub fn has_input() -> bool {
    true
}

/// The clock stands in for processor time.
pub fn thread_time() -> std::time::Duration {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}

pub fn die_of(_signal: i32) {}

fn translate(event: event::Event) -> Option<Event> {
    let button = |button| match button {
        MouseButton::Left => Key::MouseLeft,
        MouseButton::Middle => Key::MouseMiddle,
        MouseButton::Right => Key::MouseRight,
    };
    Some(Event::Input(match event {
        event::Event::Resize(..) => return Some(Event::Repaint),
        event::Event::FocusLost => Input::FocusLost,
        event::Event::Key(event) => Input::Key(KeyEvent {
            key: key(event.code)?,
            typed: event.code.as_char(),
            stroke: match event.kind {
                KeyEventKind::Press => Stroke::Press,
                KeyEventKind::Repeat => Stroke::Repeat,
                KeyEventKind::Release => Stroke::Release,
            },
            shift: event.modifiers.contains(KeyModifiers::SHIFT),
            control: event.modifiers.contains(KeyModifiers::CONTROL),
        }),
        event::Event::Mouse(event) => {
            let action = match event.kind {
                MouseEventKind::Down(which) => MouseAction::Down(button(which)),
                MouseEventKind::Drag(which) => MouseAction::Drag(button(which)),
                MouseEventKind::Up(which) => MouseAction::Up(button(which)),
                MouseEventKind::ScrollUp => MouseAction::Wheel(1),
                MouseEventKind::ScrollDown => MouseAction::Wheel(-1),
                _ => return None,
            };
            Input::Mouse(MouseEvent { action, column: event.column, row: event.row })
        }
        _ => return None,
    }))
}

fn key(code: KeyCode) -> Option<Key> {
    Some(match code {
        KeyCode::Char(letter) => Key::Char(letter.to_ascii_lowercase()),
        KeyCode::Up => Key::Up,
        KeyCode::Down => Key::Down,
        KeyCode::Left => Key::Left,
        KeyCode::Right => Key::Right,
        KeyCode::Home => Key::Home,
        KeyCode::End => Key::End,
        KeyCode::PageUp => Key::PageUp,
        KeyCode::PageDown => Key::PageDown,
        KeyCode::Enter => Key::Enter,
        KeyCode::Tab | KeyCode::BackTab => Key::Tab,
        KeyCode::Backspace => Key::Backspace,
        KeyCode::Esc => Key::Escape,
        KeyCode::F(number) => Key::F(number),
        _ => return None,
    })
}
