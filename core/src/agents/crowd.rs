//! Local avoidance between characters.

use glam::Vec3;

use crate::collision::Id;

/// The most neighbours that are looked at on each side, so that a heap of characters costs no more than a line.
const MOST_LOOKED_AT: usize = 24;
/// Seconds ahead that a collision is predicted.
const LOOK_AHEAD_SECONDS: f32 = 0.4;

/// A character that can be bumped into.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neighbour {
    pub id: Id,
    pub feet: Vec3,
    pub velocity: Vec3,
    pub width: f32,
}

/// Where everyone is at the start of a tick, in order along X.
#[derive(Default)]
pub(crate) struct Crowd(Vec<Neighbour>);

impl Crowd {
    pub fn fill(&mut self, everyone: impl Iterator<Item = Neighbour>) {
        self.0.clear();
        self.0.extend(everyone);
        self.0.sort_unstable_by(|a, b| a.feet.x.total_cmp(&b.feet.x).then(a.id.cmp(&b.id)));
    }

    /// The level unit vector that leads round the first character that `me` would meet at its velocity, if it would
    /// meet one within `limit` metres.
    pub(super) fn way_round(&self, me: &Neighbour, height: f32, limit: f32) -> Option<Vec3> {
        let way = me.velocity.try_normalize()?;
        let reach = (me.velocity.length() * LOOK_AHEAD_SECONDS).min(limit) + 1.5 * me.width;
        let (before, after) = self.0.split_at(self.0.partition_point(|other| other.feet.x < me.feet.x));
        let in_reach = |other: &&Neighbour| (other.feet.x - me.feet.x).abs() < reach;
        let before = before.iter().rev().take(MOST_LOOKED_AT).take_while(in_reach);
        let mut first: Option<(f32, Vec3)> = None;
        for other in before.chain(after.iter().take(MOST_LOOKED_AT).take_while(in_reach)) {
            let (offset, clear) = (other.feet - me.feet, 0.75 * (me.width + other.width));
            let (ahead, right) = (offset.dot(way), Vec3::new(-way.z, 0.0, way.x));
            if other.id == me.id || offset.y.abs() > height || ahead <= 0.0 || ahead > reach {
                continue;
            }
            let closing = (me.velocity - other.velocity).dot(way);
            let seconds = (ahead - clear).max(0.0) / closing;
            let aside = (offset + other.velocity * seconds).dot(right);
            if closing > 0.0
                && seconds < LOOK_AHEAD_SECONDS
                && aside.abs() < clear
                && first.is_none_or(|first| ahead < first.0)
            {
                // Two who meet head on both keep to their right.
                let side = if aside > 0.15 * clear { -right } else { right };
                first = Some((
                    ahead,
                    (way * (ahead - 0.6 * clear).max(0.1 * clear) + side * (clear - 0.5 * aside.abs())).normalize(),
                ));
            }
        }
        first.map(|(_, way)| way)
    }
}
