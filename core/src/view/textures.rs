//! The images that a level's materials name, each decoded once.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use super::scenery::on_all_cores;
use crate::formats::{
    GameFiles, Image,
    game_files::canonical,
    image::{Allowance, find, without_extension},
};

/// Beyond this many pixels in all, further images become placeholders. That is 1 GiB with their mipmaps.
const MAX_PIXELS: usize = 192 << 20;

/// An image as a renderer samples it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Texture {
    /// The image, and then, unless it is never to blur, each half the size of the last down to one pixel.
    pub mips: Vec<Image>,
    /// Whether its edges stretch outwards. Otherwise it repeats.
    pub clamp: bool,
}

/// How an image is to be sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sampling {
    pub clamp: bool,
    pub mipmaps: bool,
}

impl Texture {
    fn new(image: Image, sampling: Sampling) -> Self {
        let smaller = |image: &Image| (sampling.mipmaps && image.pixels.len() > 1).then(|| image.halved());
        Self { mips: std::iter::successors(Some(image), smaller).collect(), clamp: sampling.clamp }
    }
}

pub(super) struct Textures {
    pub loaded: Vec<Texture>,
    files: GameFiles,
    generated: BTreeMap<String, Image>,
    numbers: BTreeMap<(String, Sampling), usize>,
    /// Numbered after the loaded ones.
    waiting: Vec<(String, Sampling)>,
    pixels: Allowance,
}

impl Textures {
    pub const PLACEHOLDER: usize = 1;
    pub const FIRST_LIGHTMAP: usize = 2;

    pub fn new(files: GameFiles, lightmaps: Vec<Image>, generated: BTreeMap<String, Image>) -> Self {
        let mut loaded = vec![
            Texture::new(Image::from_fn(1, 1, |_, _| [255; 4]), Sampling { clamp: false, mipmaps: false }),
            Texture::new(placeholder(), Sampling { clamp: false, mipmaps: true }),
        ];
        loaded.extend(lightmaps.into_iter().map(|page| Texture::new(page, Sampling { clamp: true, mipmaps: false })));
        Self {
            loaded,
            files,
            generated,
            numbers: BTreeMap::new(),
            waiting: Vec::new(),
            pixels: Allowance::new(MAX_PIXELS),
        }
    }

    /// The number that an image will have after [`Self::decode`], if there is such an image.
    pub fn request(&mut self, name: &str, sampling: Sampling) -> Option<usize> {
        let generated = Some(without_extension(name)).filter(|bare| self.generated.contains_key(*bare));
        let path = generated.map(str::to_owned).or_else(|| canonical(&find(&self.files, name)?))?;
        Some(*self.numbers.entry((path, sampling)).or_insert_with_key(|key| {
            self.waiting.push(key.clone());
            self.loaded.len() + self.waiting.len() - 1
        }))
    }

    /// Decodes what has been requested, on all cores. `progress` hears how many are done, and of how many.
    pub fn decode(&mut self, progress: &(dyn Fn(usize, usize) + Sync), warnings: &mut Vec<String>) {
        let (waiting, done) = (std::mem::take(&mut self.waiting), AtomicUsize::new(0));
        let decoded = on_all_cores(&waiting, |(path, sampling)| {
            let texture = self.image(path).map(|image| Texture::new(image, *sampling));
            progress(done.fetch_add(1, Relaxed) + 1, waiting.len());
            texture
        });
        for texture in decoded {
            let texture = texture.map_err(|cause| warnings.push(cause));
            self.loaded.push(texture.unwrap_or_else(|()| self.loaded[Self::PLACEHOLDER].clone()));
        }
    }

    fn image(&self, path: &str) -> Result<Image, String> {
        self.generated.get(path).map_or_else(|| Image::load(&self.files, path, &self.pixels), |image| Ok(image.clone()))
    }
}

/// Grey checks: plainly not the real thing, yet pleasant enough to walk a map that came without its textures.
fn placeholder() -> Image {
    Image::from_fn(32, 32, |x, y| if (x < 16) == (y < 16) { [150, 150, 150, 255] } else { [118, 118, 124, 255] })
}
