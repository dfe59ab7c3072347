//! The order in which characters that can bump into one another move.
//!
//! Each goes after those of its neighbours that have lower ids, so no two take the same place. Those in one turn are out
//! of one another's reach, and can move at once.

use hecs::Entity;

use super::workers::Workers;
use crate::{
    collision::{DynamicSet, Neighbours},
    math::Bounds,
};

/// Lists that are kept so that a tick allocates nothing. A member is an index into the set of characters.
#[derive(Default)]
pub(super) struct Turns {
    /// Of each member.
    pub entities: Vec<Entity>,
    turns: Vec<u32>,
    /// Where each member is in the two lists below, which are in the order of the set's tree, to stay in the cache.
    places: Vec<u32>,
    rooms: Vec<(u32, Bounds)>,
    neighbours: Vec<Neighbours>,
    /// An id in the high half, and a member in the low: those who have neighbours.
    crowded: Vec<u64>,
    /// The members by turn, and where each turn ends among them.
    members: Vec<u32>,
    ends: Vec<u32>,
}

impl Turns {
    pub fn plan(&mut self, set: &DynamicSet, workers: &Workers) {
        let Self { turns, places, rooms, neighbours, crowded, members, ends, .. } = self;
        let (count, id_of) = (set.members().len(), |member: u32| set.members()[member as usize].id());
        rooms.clear();
        set.each_room(|member, room| rooms.push((member, room)));
        neighbours.resize(count, Neighbours::default());
        workers.map(rooms, neighbours, |&(member, room)| set.neighbours(member, room));
        for list in [&mut *turns, places, members, ends] {
            list.clear();
            list.resize(count, 0);
        }
        crowded.clear();
        crowded.reserve(count);
        for (place, (&(member, _), own)) in (0..).zip(rooms.iter().zip(&*neighbours)) {
            places[member as usize] = place;
            if own.all().is_none_or(|all| !all.is_empty()) {
                crowded.push(u64::from(id_of(member).0) << 32 | u64::from(member));
            }
        }
        crate::internal::sort_by(crowded, Ord::cmp);
        let mut last = 0;
        for member in crowded.iter().map(|&entry| entry as u32) {
            let (place, mut turn) = (places[member as usize] as usize, 0);
            let mut follow = |other: u32| {
                if id_of(other) < id_of(member) {
                    turn = turn.max(turns[other as usize] + 1);
                }
            };
            match neighbours[place].all() {
                Some(all) => all.iter().copied().for_each(follow),
                None => set.each_in_room(rooms[place].1, &mut follow),
            }
            (turns[member as usize], last) = (turn, last.max(turn));
        }
        // A counting sort.
        ends.truncate(last as usize + 1);
        turns.iter().for_each(|&turn| ends[turn as usize] += 1);
        ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
        for (member, &turn) in (0..).zip(&*turns) {
            members[ends[turn as usize] as usize] = member;
            ends[turn as usize] += 1;
        }
    }

    /// Each turn, with its members.
    pub fn each(&self) -> impl Iterator<Item = (u32, &[u32])> {
        let starts = [&0].into_iter().chain(&self.ends);
        (0..).zip(starts.zip(&self.ends).map(|(&start, &end)| &self.members[start as usize..end as usize]))
    }

    #[inline]
    pub fn of(&self, member: Option<u32>) -> Option<u32> {
        member.map(|member| self.turns[member as usize])
    }

    /// Unless they are too many to keep.
    #[inline]
    pub fn neighbours(&self, member: Option<u32>) -> Option<&[u32]> {
        self.neighbours[self.places[member? as usize] as usize].all()
    }
}
