//! Trigonometry in degrees, with no call to the platform.

use glam::{Quat, Vec3};

/// The sine and cosine of an angle in degrees, exact at right angles.
#[inline]
pub fn sin_cos(degrees: f32) -> (f32, f32) {
    let degrees = if degrees.abs() < 1.0e6 { degrees } else { degrees % 360.0 };
    // The sum has no bits for a fraction, so its lowest ones count right angles. A tie goes away from zero.
    const WHOLE: f32 = 1.5 * (1 << 23) as f32;
    let quarters = degrees * (1.0 / 90.0_f32).next_up() + WHOLE;
    let angle = (degrees - (quarters - WHOLE) * 90.0).to_radians();
    // Within 45 degrees, these terms of the Taylor series are exact to the last bit or two.
    let square = angle * angle;
    let series = |[a, b, c, d]: [f32; 4]| square * (a + square * (b + square * (c + square * d)));
    let sin = angle + angle * series([-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]);
    let cos = 1.0 + series([-1.0 / 2.0, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0]);
    // By bits, since a branch on the quarter would be guessed wrong in a crowd.
    let (quarters, pair) = (quarters.to_bits(), [sin, cos].map(f32::to_bits));
    let turned = |quarters: u32| f32::from_bits(pair[quarters as usize & 1] ^ (quarters & 2) << 30);
    (turned(quarters), turned(quarters.wrapping_add(1)))
}

/// The same angle within -180 to 180 degrees.
pub fn wrap_degrees(degrees: f32) -> f32 {
    degrees - 360.0 * libm::roundf(degrees / 360.0)
}

/// A turn about a unit axis, anticlockwise seen from its tip.
pub fn turn(axis: Vec3, degrees: f32) -> Quat {
    let (sin, cos) = sin_cos(degrees / 2.0);
    Quat::from_xyzw(axis.x * sin, axis.y * sin, axis.z * sin, cos)
}

/// The rotation that files give as degrees turned left, with -Z tipped up, and with +X tipped up.
pub fn orientation(yaw: f32, pitch: f32, roll: f32) -> Quat {
    turn(Vec3::Y, yaw % 360.0) * turn(Vec3::X, pitch % 360.0) * turn(Vec3::Z, roll % 360.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sines_and_cosines_are_accurate_and_exact_at_right_angles() {
        for degrees in (-80_000..80_000).map(|hundredths| hundredths as f32 / 100.0) {
            let ((sin, cos), (true_sin, true_cos)) = (sin_cos(degrees), f64::from(degrees).to_radians().sin_cos());
            assert!((f64::from(sin) - true_sin).abs().max((f64::from(cos) - true_cos).abs()) < 1.5e-7, "{degrees}");
        }
        assert_eq!([90.0, -180.0, 3.6e7].map(sin_cos), [(1.0, 0.0), (0.0, -1.0), (0.0, 1.0)]);
    }
}
