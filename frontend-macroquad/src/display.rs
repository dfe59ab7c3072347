//! Opening the window, or saying plainly why there is none.

use std::{cell::Cell, env::var_os, panic, rc::Rc};

use anyhow::{Result, bail};
use macroquad::miniquad::conf::{Conf, LinuxBackend, Platform, WaylandDecorations};

const ADVICE: &str = "To play in this terminal, run `gardariki` with the same arguments \
    (in the repository: cargo run --release --bin gardariki).\nFor one picture: gardariki shot --out picture.png";

pub const TITLE: &str = "Gardariki";

/// On X11 the title is unique at first, so that the window can be found: miniquad does not give its id.
pub fn first_title() -> String {
    if is_x11() { format!("{TITLE} {}", std::process::id()) } else { TITLE.to_owned() }
}

/// How the window is to be.
pub struct Window {
    pub size: (usize, usize),
    pub full_screen: bool,
    pub antialias: bool,
    /// Whether frames wait for the display.
    pub vsync: bool,
}

/// Fails where there is plainly no display.
pub fn check() -> Result<()> {
    if cfg!(target_os = "linux") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        bail!("there is no display to open a window on.\n{ADVICE}");
    }
    Ok(())
}

/// Whether the window is, or will be, an X11 one. That is preferred to Wayland where there are both.
pub fn is_x11() -> bool {
    cfg!(target_os = "linux") && is_set("DISPLAY")
}

fn is_set(variable: &str) -> bool {
    var_os(variable).is_some_and(|value| !value.is_empty())
}

/// Opens the window and runs `main` in it, until that ends or the window is closed.
pub fn run(window: Window, main: impl Future<Output = Result<()>> + 'static) -> Result<()> {
    let settings = Conf {
        window_title: first_title(),
        window_width: window.size.0 as i32,
        window_height: window.size.1 as i32,
        high_dpi: true,
        fullscreen: window.full_screen,
        sample_count: if window.antialias { 4 } else { 1 },
        icon: None,
        platform: Platform {
            linux_backend: if is_x11() { LinuxBackend::X11Only } else { LinuxBackend::WaylandOnly },
            linux_wm_class: "gardariki",
            // With libdecor 0.1, miniquad fails an assertion.
            wayland_decorations: WaylandDecorations::ServerWithMiniquadFallback,
            swap_interval: Some(window.vsync.into()),
            ..Platform::default()
        },
        ..Conf::default()
    };
    // miniquad panics when it cannot have a window. Until it has one, that is the meaning of a panic.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|failure| {
        let cause = failure.payload_as_str().and_then(|text| text.lines().next()).unwrap_or("unknown cause");
        eprintln!("error: cannot open a window on this display ({cause}).\n{ADVICE}");
        std::process::exit(1);
    }));
    let outcome = Rc::new(Cell::new(Ok(())));
    let report = Rc::clone(&outcome);
    macroquad::Window::from_config(settings, async move {
        panic::set_hook(usual_hook);
        report.set(main.await);
    });
    outcome.replace(Ok(()))
}
