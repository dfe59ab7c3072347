//! Not walking off ledges.

use glam::Vec3;

use super::{Move, Plan, Request};
use crate::{
    bodies::{Contacts, Drive, Ground, Mode, Moved},
    collision::GAP,
};

/// The part of its speed along an edge by which it veers inwards, so that rounding never takes it over.
const VEER: f32 = 0.01;

/// Runs the tick. If that walks it off a ledge, it is run again along the edge, or else standing still.
pub(super) fn carry_out(plan: &mut Plan, mut contacts: Option<&mut Contacts>) -> Moved {
    let (before, request, world) = (*plan.character, plan.request, plan.world);
    let guarded = plan.settings.stops_at_ledges && before.floor.is_some() && before.mode == Mode::Walk;
    let Some(start) = guarded.then(|| plan.sensor()) else { return request.carry_out(plan.character, world, contacts) };
    let falls = |plan: &Plan, moved: &Moved| match plan.character.ground {
        Ground::Air | Ground::Steep => true,
        Ground::Ground if moved.stepped.is_some_and(|rise| -rise > plan.settings.step_height + GAP) => true,
        // One that has landed on the very edge may move about there, but no further out.
        Ground::Ground => {
            let goes_out = |out: Vec3| (plan.character.centre - before.centre).dot(out) > 0.0;
            !plan.sensor().is_supported(world) && (start.is_supported(world) || start.edge(world).is_some_and(goes_out))
        }
        _ => false,
    };
    let first = request.carry_out(plan.character, world, contacts.as_deref_mut());
    let velocity = plan.character.velocity - plan.character.inherited_velocity();
    let means_to_leave = velocity.y > 0.0 || request.drive.displacement.y > 0.0 || first.began.has(Move::Drop);
    if first.jumped || means_to_leave || !falls(plan, &first) {
        return first;
    }
    let (fallen, fallen_contacts) = (*plan.character, contacts.as_deref().copied());
    let along = start.edge(world).map(|out| {
        let along = |way: Vec3| {
            let way = way.with_y(0.0) - out * way.dot(out).max(0.0);
            way - out * (VEER * way.length())
        };
        Drive::at(along(velocity)).plus(along(request.drive.displacement))
    });
    // In a corner each edge would lead it to the other, and back. So it stops where this one or the next does that.
    let goes_back = |drive: &Drive| drive.velocity.is_some_and(|velocity| velocity.dot(plan.wish) < 0.0);
    let is_turned_back = |plan: &Plan| {
        let went = (plan.character.centre - before.centre).with_y(0.0);
        let turns = |out: Vec3| plan.wish.dot(out) > 0.0 && plan.wish.reject_from_normalized(out).dot(went) < 0.0;
        plan.sensor().edge(world).is_some_and(turns)
    };
    let along = along.filter(|drive| !goes_back(drive)).map(|drive| (drive, true));
    for (drive, follows_edge) in along.into_iter().chain([(Drive::at(Vec3::ZERO), false)]) {
        *plan.character = before;
        let moved = Request { drive, ..request }.carry_out(plan.character, world, contacts.as_deref_mut());
        if !(falls(plan, &moved) || follows_edge && is_turned_back(plan)) {
            plan.keep(Move::LedgeStop);
            return moved;
        }
    }
    // The floor itself has gone.
    *plan.character = fallen;
    contacts.into_iter().zip(fallen_contacts).for_each(|(contacts, fallen)| *contacts = fallen);
    first
}
