//! Smooth changes that feel the same at any tick rate.

/// The part of a difference that is left after `dt` seconds, when it falls to 1/e in `seconds`.
pub(super) fn decay(seconds: f32, dt: f32) -> f32 {
    if seconds > 0.0 { libm::expf(-dt / seconds) } else { 0.0 }
}

/// Eases `from` towards `to`, and arrives: the last stretch is covered at `least_speed` a second.
pub(super) fn approach(from: f32, to: f32, seconds: f32, least_speed: f32, dt: f32) -> f32 {
    if from == to {
        return to;
    }
    let gap = (from - to).abs();
    let left = (gap * decay(seconds, dt)).min(gap - least_speed * dt).max(0.0);
    to + left.copysign(from - to)
}
