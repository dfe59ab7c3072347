//! Our picture of a view beside the game's, both shrunk to 40 by 30.

use std::path::Path;

use gardariki_tests::{Xvfb, binary, openarena};
use image::{GenericImage, RgbImage, imageops::thumbnail};

use crate::game::{View, folder};

const LEAST_CORRELATION: f64 = 0.9;
const MOST_BRIGHTNESS_ERROR: f64 = 0.15;

/// Marks the views that differ and leaves the verdict to whoever looks at them, since the game also draws its items,
/// and has its animations at another moment. `words` are the arguments before the path of the picture to write.
pub fn compare(display: &Xvfb, views: &[View], program: &str, words: &[&str]) {
    println!("{program} against the game, on {}\n{:20} correlation  brightness", openarena().display(), "view");
    let (mut correlations, mut missed) = (Vec::new(), 0);
    for view in views {
        let path = folder().join(format!("{}-{program}.png", view.name));
        let drawn =
            display.command(binary(program)).args(words).arg(&path).args(&view.arguments).output().expect("it runs");
        assert!(drawn.status.success(), "{}: {}", view.name, String::from_utf8_lossy(&drawn.stderr));
        let [theirs, ours] = [&view.picture, &path].map(|path| image::open(path).expect("a picture").into_rgb8());
        save_side_by_side(&theirs, &ours, &path);

        let [theirs, ours] = [&theirs, &ours].map(small_and_grey);
        let (correlation, brightness) = (correlation(&theirs, &ours), mean(&ours) / mean(&theirs));
        let close = correlation >= LEAST_CORRELATION && (brightness - 1.0).abs() <= MOST_BRIGHTNESS_ERROR;
        println!("{:20} {correlation:11.3} {brightness:11.3}{}", view.name, if close { "" } else { "  MISSED" });
        correlations.push(correlation);
        missed += usize::from(!close);
    }
    correlations.sort_by(f64::total_cmp);
    let median = correlations[correlations.len() / 2];
    println!(
        "{missed} of {} missed; median correlation {median:.3}; side by side in {}\n",
        views.len(),
        folder().display()
    );
}

fn save_side_by_side(left: &RgbImage, right: &RgbImage, path: &Path) {
    let mut both = RgbImage::new(left.width() + right.width(), left.height());
    both.copy_from(left, 0, 0).and_then(|()| both.copy_from(right, left.width(), 0)).expect("equal sizes");
    both.save(path).expect("the pair is written");
}

fn small_and_grey(picture: &RgbImage) -> Vec<f64> {
    let luma = |[red, green, blue]: [f64; 3]| 0.299 * red + 0.587 * green + 0.114 * blue;
    thumbnail(picture, 40, 30).pixels().map(|pixel| luma(pixel.0.map(f64::from))).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Pearson's.
fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let covariance = |a: &[f64], b: &[f64]| {
        let (mean_a, mean_b) = (mean(a), mean(b));
        a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum::<f64>()
    };
    covariance(a, b) / (covariance(a, a) * covariance(b, b)).sqrt()
}
