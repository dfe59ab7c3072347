//! What a texture makes of its brush: by its shader script, its face's flags, or its name.

use serde::{Deserialize, Serialize};

use crate::formats::{
    GameFiles,
    editor_map::{Face, Family, MapFile},
    image,
    shader::{Cull, Library, sort},
    text::printable,
    wad::WalFlags,
};
use bits::*;

/// Quake III's bits of contents and of surfaces.
pub(crate) mod bits {
    pub const SOLID: u32 = 0x1;
    pub const LAVA: u32 = 0x8;
    pub const SLIME: u32 = 0x10;
    pub const WATER: u32 = 0x20;
    pub const LIQUID: u32 = LAVA | SLIME | WATER;
    pub const FOG: u32 = 0x40;
    pub const PLAYER_CLIP: u32 = 0x1_0000;
    pub const MONSTER_CLIP: u32 = 0x2_0000;
    pub const ORIGIN: u32 = 0x100_0000;
    pub const DETAIL: u32 = 0x800_0000;
    pub const TRANSLUCENT: u32 = 0x2000_0000;
    pub const TRIGGER: u32 = 0x4000_0000;

    pub const SLICK: u32 = 0x2;
    pub const SKY: u32 = 0x4;
    pub const LADDER: u32 = 0x8;
    pub const HIDDEN: u32 = 0x80;
    pub const HINT: u32 = 0x100;
    pub const SKIP: u32 = 0x200;
    pub const UNLIT: u32 = 0x400;
}

/// Each `surfaceparm` that matters here: whether it leaves its brush solid, and its contents and surface bits.
const PARMS: [(&str, bool, u32, u32); 27] = [
    ("water", false, WATER, 0),
    ("slime", false, SLIME, 0),
    ("lava", false, LAVA, 0),
    ("fog", false, FOG, 0),
    ("playerclip", false, PLAYER_CLIP, 0),
    ("trigger", false, TRIGGER, 0),
    ("origin", false, ORIGIN, 0),
    ("nonsolid", false, 0, 0),
    ("monsterclip", false, 0, 0),
    ("botclip", false, 0, 0),
    ("nodrop", false, 0, 0),
    ("areaportal", false, 0, 0),
    ("clusterportal", false, 0, 0),
    ("donotenter", false, 0, 0),
    ("trans", true, TRANSLUCENT, 0),
    ("detail", true, DETAIL, 0),
    ("nodamage", true, 0, 0x1),
    ("slick", true, 0, SLICK),
    ("sky", true, 0, SKY | UNLIT),
    ("ladder", true, 0, LADDER),
    ("nodraw", true, 0, HIDDEN),
    ("hint", true, 0, HINT),
    ("skip", true, 0, SKIP),
    ("nolightmap", true, 0, UNLIT),
    ("metalsteps", true, 0, 0x1000),
    ("nosteps", true, 0, 0x2000),
    ("dust", true, 0, 0x4_0000),
];
/// The audit recognises the warning about missing textures by these words.
pub(crate) const MISSING_TEXTURE_PHRASE: &str = "drawn as checks";
/// Names that are listed in the warning about missing textures.
const MOST_NAMED: usize = 12;

/// What the game's files have for one of a map's textures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Texture {
    /// The name of its script or image.
    pub path: String,
    /// The `surfaceparm` words of its script.
    pub script: Option<Vec<String>>,
    /// Whether there is a script or an image to draw it by.
    pub found: bool,
    #[serde(default)]
    pub wal: Option<WalFlags>,
}

pub(super) fn look_up(names: &[String], files: &GameFiles) -> Vec<Texture> {
    // Errors in scripts are reported later, when the level is drawn.
    let (mut library, mut ignored) = (Library::default(), Vec::new());
    library.add_files(files, &mut ignored);
    let texture = |name: &String| {
        let path = format!("textures/{}", name.strip_prefix("textures/").unwrap_or(name));
        let script = library.script(&path, &mut ignored);
        if let Some(script) = script {
            let found = script.is_complete() || image::find(files, &path).is_some();
            let has_holes = script.stages.first().is_some_and(|stage| stage.alpha_test.is_some());
            let is_blended = !script.stages.is_empty() && script.sky.is_none() && script.sort() > sort::OPAQUE;
            let mut parms = script.compiler.parms;
            parms.extend((has_holes || is_blended || script.cull == Cull::Front).then(|| "trans".to_owned()));
            parms.extend(script.sky.is_some().then(|| "sky".to_owned()));
            return Texture { path, script: Some(parms), found, wal: None };
        }
        // Quake starts a liquid's name with `*`, which file names spell as `#`.
        let spellings = [path.clone(), path.replace('*', "#"), name.clone()];
        match spellings.into_iter().find(|path| image::find(files, path).is_some()) {
            Some(path) => Texture { wal: WalFlags::of(&path, files), path, script: None, found: true },
            None => Texture { path, script: None, found: false, wal: None },
        }
    };
    names.iter().map(texture).collect()
}

/// Gives the faces without flags those of their `.wal`.
pub(super) fn inherit_flags(file: &mut MapFile, textures: &[Texture]) {
    let faces = file.entities.iter_mut().flat_map(|entity| &mut entity.brushes).flat_map(|brush| &mut brush.faces);
    for face in faces.filter(|face| !face.has_flags) {
        if let Some(WalFlags { surface, contents, value }) = textures[face.texture].wal {
            (face.surface, face.contents, face.value) = (surface, contents, value as f32);
        }
    }
}

/// The one warning about all textures that would be drawn, and are not there.
pub(super) fn missing(textures: &[Texture], kinds: &[Kind], missing_wads: &[String]) -> Option<String> {
    let lacking =
        textures.iter().zip(kinds).filter(|(texture, kind)| !texture.found && kind.surface & (HIDDEN | SKY) == 0);
    let mut names: Vec<&str> = lacking.map(|(texture, _)| texture.path.trim_start_matches("textures/")).collect();
    names.retain(|&name| name != "__tb_empty");
    names.sort_unstable();
    let listed = printable(&names[..names.len().min(MOST_NAMED)].join(", "));
    let mut more = if names.len() > MOST_NAMED { ", ..." } else { "" }.to_owned();
    if !missing_wads.is_empty() {
        more += &printable(&format!("; not found: {:.400}", missing_wads.join(", ")));
    }
    match names.len() {
        0 => None,
        1 => Some(format!("a texture is missing, and is {MISSING_TEXTURE_PHRASE}: {listed}{more}")),
        count => Some(format!("{count} textures are missing, and are {MISSING_TEXTURE_PHRASE}: {listed}{more}")),
    }
}

/// A face's contents and surface bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Kind {
    pub contents: u32,
    pub surface: u32,
    scripted: bool,
}

impl Kind {
    pub fn of(texture: &Texture, family: Family) -> Self {
        let mut kind = Self { contents: SOLID, surface: 0, scripted: texture.script.is_some() };
        match &texture.script {
            Some(parms) => parms.iter().for_each(|parm| kind.add(parm)),
            None => parms_of_name(&texture.path, family).split(' ').for_each(|parm| kind.add(parm)),
        }
        kind
    }

    fn add(&mut self, parm: &str) {
        if let Some(&(_, stays_solid, contents, surface)) = PARMS.iter().find(|(name, ..)| *name == parm) {
            self.contents = (self.contents | contents) & !u32::from(!stays_solid);
            self.surface |= surface;
        }
    }

    /// With what a face's own flags add. Quake III's editors leave stale ones, so a script outranks all but `DETAIL`.
    pub(super) fn on(mut self, face: &Face, family: Family) -> Self {
        const WINDOW: u32 = 0x2;
        const MIST: u32 = 0x40;
        const QUAKE2_LADDER: u32 = 0x2000_0000;
        const SEE_THROUGH: u32 = 0x30;
        self.contents |= face.contents & DETAIL;
        if self.scripted || family == Family::Quake {
            return self;
        }
        let mut hollow = face.contents & (LIQUID | PLAYER_CLIP | MONSTER_CLIP | ORIGIN);
        self.contents |= hollow;
        if family == Family::Quake2 {
            hollow |= face.contents & MIST | face.surface & HINT;
            self.surface |= face.surface & (SLICK | SKY | HIDDEN | HINT | SKIP);
            self.surface |= if face.contents & QUAKE2_LADDER != 0 { LADDER } else { 0 };
            self.contents |= if face.contents & WINDOW | face.surface & SEE_THROUGH != 0 { TRANSLUCENT } else { 0 };
        }
        self.contents &= !u32::from(hollow != 0);
        if self.contents & (PLAYER_CLIP | MONSTER_CLIP | ORIGIN) != 0 || self.surface & (HINT | SKIP) != 0 {
            self.surface |= HIDDEN;
        }
        if self.surface & SKY != 0 {
            // Quake 2's editors mark sky as not drawn, too.
            self.surface = self.surface & !HIDDEN | UNLIT;
        }
        self
    }
}

/// The usual names, for textures without a script.
fn parms_of_name(path: &str, family: Family) -> &'static str {
    let name = path.rsplit('/').next().unwrap_or(path);
    let word = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_');
    match word {
        "clip" | "playerclip" | "player_clip" | "full_clip" | "fullclip" => "nodraw playerclip",
        "ladder" | "ladderclip" if path.contains("common/") => "nodraw playerclip ladder",
        "slick" if path.contains("common/") => "nodraw trans slick",
        "trigger" | "aaatrigger" => "nodraw trigger",
        "origin" => "nodraw origin",
        "hint" | "hintskip" => "nodraw nonsolid hint",
        "skip" | "nodraw" if family == Family::Quake3 => "nodraw nonsolid",
        "skip" => "nodraw trans skip",
        "caulk" | "null" | "nodraw" | "bevel" => "nodraw",
        "weapclip" | "invisible" => "nodraw trans",
        "monsterclip" | "clip_mon" | "botclip" | "donotenter" | "nodrop" | "nodrawnonsolid" | "areaportal"
        | "clusterportal" | "antiportal" | "lightgrid" => "nodraw nonsolid",
        _ if name.starts_with(['*', '#', '!']) || matches!(word, "water" | "slime" | "lava") => {
            match (name.ends_with("skip"), name.contains("lava"), name.contains("slime")) {
                (true, true, _) => "nodraw lava",
                (true, _, true) => "nodraw slime",
                (true, ..) => "nodraw water",
                (_, true, _) => "lava nolightmap",
                (_, _, true) => "slime nolightmap",
                _ => "water nolightmap",
            }
        }
        _ if name.starts_with("sky") && (family == Family::Quake || word == "sky") || path.contains("/skies/") => "sky",
        _ if name.starts_with('{') => "trans",
        _ => "",
    }
}
