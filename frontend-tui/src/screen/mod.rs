//! From pixels and text to character cells, and from cells to the fewest bytes that show them.

mod codes;
mod encoder;
mod glyphs;
mod grid;
mod palette;
#[cfg(test)]
mod tests;
mod tone;

pub use encoder::Encoder;
pub use grid::{Area, Grid, Ink};
pub use tone::Developer;

/// How many colours the terminal shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Colors {
    #[value(alias = "truecolour", alias = "24bit")]
    Truecolor,
    #[value(name = "256")]
    Indexed,
    #[value(name = "16")]
    Basic,
    None,
}

/// The characters that pictures are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Glyphs {
    /// 1x2 pixels a cell; in every font
    Half,
    /// 2x2 pixels a cell
    #[value(alias = "quadrant")]
    Quadrants,
    /// 2x3 pixels a cell; needs a recent font or terminal
    #[value(alias = "sextant")]
    Sextants,
    /// Plain ASCII
    Ascii,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub colors: Colors,
    pub glyphs: Glyphs,
    /// Matters only without colour, where more ink is then darker.
    pub light_background: bool,
    /// The Linux console, where a bright colour is bold text, and no background can be one.
    pub console: bool,
}
