//! What a key can do, with its default keys and its line of help.

use serde::Deserialize;

use super::Key::{self, *};

macro_rules! actions {
    ($($name:ident [$($key:expr),*] $help:literal,)*) => {
        /// What a key can do. In a bindings file, these are the names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
        #[non_exhaustive]
        pub enum Action {
            $(#[doc = $help] $name,)*
        }

        /// Each action with its default keys and its help, in the order of the help screen.
        pub(super) const ACTIONS: &[(Action, &[Key], &str)] = &[$((Action::$name, &[$($key),*], $help),)*];
    };
}

actions! {
    Forward [Char('w')] "Walk forward",
    Back [Char('s')] "Walk back",
    StrafeLeft [Char('a')] "Step left",
    StrafeRight [Char('d')] "Step right",
    Jump [Space] "Jump, or rise",
    Crouch [Char('c'), Control] "Crouch, or sink",
    Slow [Alt] "Move slowly",
    LookLeft [Left] "Look left",
    LookRight [Right] "Look right",
    LookUp [Up] "Look up",
    LookDown [Down] "Look down",
    Sprint [Shift, Char('r')] "Sprint",
    Dash [Char('z')] "Dash",
    PickUp [Char('u')] "Pick up a body, or drop it",
    Throw [Char('j')] "Throw it",
    Fly [Char('f')] "Walk, fly or no-clip",
    NextSpawn [Char('n')] "Next spawn point",
    NextEntity [Char('e')] "Watch the next entity",
    PlayOrWatch [Char('g')] "Play or watch",
    NextRig [Char('v')] "Next camera rig",
    NextLag [Char('l')] "Next camera lag",
    NextClearance [Char('k')] "Next camera clearance",
    ZoomIn [Char('='), Char('+')] "Zoom in",
    ZoomOut [Char('-')] "Zoom out",
    LockOn [Char('y')] "Lock on, or let go",
    Detach [Char('x')] "See the camera from outside",
    ShowProbes [Char('1')] "Show probes",
    ShowLeaves [Char('2')] "Show BSP leaves",
    ShowBrushes [Char('3')] "Show nearby brushes",
    ShowVolumes [Char('4')] "Show clips and triggers",
    ShowBodies [Char('5')] "Show body shapes",
    ShowContacts [Char('6')] "Show contact normals",
    ShowCamera [Char('7')] "Show the camera's sweep",
    ShowRoutes [Char('8')] "Show routes",
    HideOverlays [Char('0')] "Hide all overlays",
    Pause [Char('p')] "Pause or resume",
    Step [Char('.')] "One tick",
    Slower [Char('[')] "Halve the speed",
    Faster [Char(']')] "Double the speed",
    DrawMode [Char('b')] "Draw a body",
    Inspector [Char('i')] "Inspector",
    Plan [Tab] "Plan view (terminal)",
    Maps [Char('m')] "List of maps and scenes",
    Screenshot [F(12), Char('o')] "Screenshot",
    FullScreen [F(11)] "Full screen (window)",
    ReleaseMouse [Escape] "Release the mouse, or close",
    Help [Char('h'), Char('?'), F(1)] "Help",
    Quit [Char('q')] "Quit",
    Tune [Char('t')] "Tune the settings",
}

pub(super) const GROUPS: [&str; 5] = ["Moving", "Camera", "Overlays", "Time", "Tools"];

impl Action {
    /// Its heading on the help screen.
    pub(super) fn group(self) -> &'static str {
        match self {
            _ if self.is_held() || self <= Self::NextSpawn => GROUPS[0],
            _ if self <= Self::Detach => GROUPS[1],
            _ if self <= Self::HideOverlays => GROUPS[2],
            _ if self <= Self::Faster => GROUPS[3],
            _ => GROUPS[4],
        }
    }

    /// Whether it lasts while its key is down. The others happen once, on the press.
    pub fn is_held(self) -> bool {
        self <= Self::Dash
    }
}
