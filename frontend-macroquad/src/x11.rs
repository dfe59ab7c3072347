//! What miniquad does not tell of X11, asked over a connection of our own: the places of keys, and the pointer's own
//! position and buttons.

use gardariki_core::{controls::Key, glam::Vec2};
use x11rb::{
    NONE,
    connection::Connection,
    protocol::{
        Event,
        xproto::{AtomEnum, ChangeWindowAttributesAux, ConnectionExt, EventMask, KeyButMask, PropMode, Window},
    },
    rust_connection::RustConnection,
    wrapper::ConnectionExt as _,
};

use crate::display::{TITLE, first_title};

/// Each row of a US keyboard, after the key code of its first key. The codes are the kernel's, plus 8.
const ROWS: [(u8, &str); 4] = [(10, "1234567890-="), (24, "qwertyuiop[]"), (38, "asdfghjkl;'`"), (51, "\\zxcvbnm,./")];
/// How far below the root a window manager may have put our window.
const DEEPEST: usize = 4;

pub struct X11 {
    connection: RustConnection,
    window: Window,
}

impl X11 {
    /// Finds our window by the title that it starts with, and gives it its lasting one.
    pub fn connect() -> Option<Self> {
        let (connection, screen) = x11rb::connect(None).ok()?;
        let (mut windows, title) = (vec![connection.setup().roots.get(screen)?.root], first_title());
        let atom = |name: &str| Some(connection.intern_atom(false, name.as_bytes()).ok()?.reply().ok()?.atom);
        let (name, utf8) = (atom("_NET_WM_NAME")?, atom("UTF8_STRING")?);
        let is_ours = |&window: &Window| {
            let named = connection.get_property(false, window, name, AtomEnum::ANY, 0, 64).ok();
            named.and_then(|named| named.reply().ok()).is_some_and(|named| named.value == title.as_bytes())
        };
        let window = (0..DEEPEST).find_map(|_| {
            let trees = windows.iter().filter_map(|&window| connection.query_tree(window).ok()?.reply().ok());
            windows = trees.flat_map(|tree| tree.children).collect();
            windows.iter().copied().find(is_ours)
        })?;
        for (property, kind) in [(name, utf8), (AtomEnum::WM_NAME.into(), AtomEnum::STRING.into())] {
            connection.change_property8(PropMode::REPLACE, window, property, kind, TITLE.as_bytes()).ok()?;
        }
        let keys = ChangeWindowAttributesAux::new().event_mask(EventMask::KEY_PRESS | EventMask::KEY_RELEASE);
        connection.change_window_attributes(window, &keys).ok()?.check().ok()?;
        Some(Self { connection, window })
    }

    /// The place of the next key that went down or came up, if it is one that types. Call it once for each of
    /// miniquad's key events: the server sends the same ones to both connections, in the same order.
    pub fn next_place(&self, down: bool) -> Option<Key> {
        self.connection.sync().ok()?;
        let code = std::iter::from_fn(|| self.connection.poll_for_event().ok()?).find_map(|event| match event {
            Event::KeyPress(key) if down => Some(key.detail),
            Event::KeyRelease(key) if !down => Some(key.detail),
            // Here a repeat starts with a release, which miniquad has asked not to be sent.
            _ => None,
        })?;
        ROWS.iter().find_map(|&(first, row)| row.chars().nth(code.checked_sub(first)?.into())).map(Key::Char)
    }

    /// Where the pointer is, in pixels from the window's top left, and which of its buttons are up.
    pub fn pointer(&self) -> Option<(Vec2, Vec<Key>)> {
        let state = self.connection.query_pointer(self.window).ok()?.reply().ok()?;
        let buttons = [
            (KeyButMask::BUTTON1, Key::MouseLeft),
            (KeyButMask::BUTTON2, Key::MouseMiddle),
            (KeyButMask::BUTTON3, Key::MouseRight),
        ];
        let up = buttons.into_iter().filter(|&(mask, _)| !state.mask.contains(mask)).map(|(_, key)| key);
        Some((Vec2::new(state.win_x.into(), state.win_y.into()), up.collect()))
    }

    /// Moves the pointer by whole pixels. Being relative, this loses no motion that is on its way.
    pub fn shift_pointer(&self, by: Vec2) -> Option<()> {
        self.connection.warp_pointer(NONE, NONE, 0, 0, 0, 0, by.x as i16, by.y as i16).ok()?.check().ok()
    }
}
