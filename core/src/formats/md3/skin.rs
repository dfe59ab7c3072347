//! Skin files, which give each surface of a model its material.

/// Lines of `surface,material`.
pub(super) struct Skin(Vec<(String, String)>);

/// Further and longer lines are left out.
const MOST_LINES: usize = 4096;
const MOST_LINE_BYTES: usize = 1024;

impl Skin {
    pub fn parse(text: &str) -> Self {
        let tidy = |word: &str| word.trim().trim_matches('"').replace('\\', "/");
        let lines = text.lines().take(MOST_LINES).filter(|line| line.len() <= MOST_LINE_BYTES);
        let pairs = lines.filter_map(|line| line.split_once(','));
        Self(pairs.map(|(surface, material)| (tidy(surface).to_ascii_lowercase(), tidy(material))).collect())
    }

    /// The material that it gives a surface, if it lists that.
    pub fn material(&self, surface: &str) -> Option<&str> {
        let full = surface.to_ascii_lowercase();
        // Modelling tools add `_1` and `_2` to the surfaces of coarser versions, and skins leave that off.
        let short = if let [_, .., b'_', _] = full.as_bytes() { &full[..full.len() - 2] } else { &full };
        let listed = |name: &str| self.0.iter().find(|(own, _)| own == name).map(|(_, material)| material.as_str());
        listed(short).or_else(|| listed(&full))
    }
}

/// Whether a skin's material is one of the ways in which artists hide a surface.
pub(super) fn hides(material: &str) -> bool {
    let file = crate::formats::image::without_extension(material).rsplit('/').next().unwrap_or_default();
    ["", "null", "nothing", "nodraw"].iter().any(|name| name.eq_ignore_ascii_case(file))
}
