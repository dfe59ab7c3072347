//! Rays and sweeps: one or many in a call, to the first solid or through all.

use std::cell::RefCell;

use gardariki_core::{
    collision::{Filter, Id, Layers, Query, Shape, SolidId, Sweep},
    glam::Vec3,
    simulation::Past,
};
use gardariki_motion::bodies::limits;

use crate::{
    boundary::{Mail, Outcome, export, solid_number},
    worlds::with,
};

/// How many ways one call takes. They and their answers then stay in the cache.
const BATCH: usize = 1024;
const WIDE: i32 = i32::MIN;

thread_local! {
    /// Each row comes in as a start and a motion, and goes out as a fraction, a normal, a solid and a material.
    static ROWS: RefCell<[[u32; 6]; BATCH]> = const { RefCell::new([[0; 6]; BATCH]) };
    /// The rest of a filter whose `ignore` is [`WIDE`]: the solids to ignore, and how many ticks ago.
    static WIDE_FILTER: RefCell<(Vec<SolidId>, f32)> = const { RefCell::new((Vec::new(), 0.0)) };
    /// The answers of the last `sweep_all`.
    static MET: RefCell<Vec<Sweep>> = const { RefCell::new(Vec::new()) };
}

#[unsafe(no_mangle)]
pub extern "C" fn rows_address() -> *const u32 {
    ROWS.with_borrow(|rows| rows.as_ptr().cast())
}

fn question(mail: &mut Mail, capsule: bool, layers: u32, ignore: i32) -> Outcome<(Shape, Filter<'static>)> {
    let half = mail.vector();
    half.to_array().into_iter().try_for_each(|size| limits::size("the shape's size", size))?;
    let shape =
        if capsule { Shape::Capsule { radius: half.x, half_height: half.y.max(half.x) } } else { Shape::Box { half } };
    let filter = Filter::from(Layers::from_bits(layers));
    Ok((shape, u32::try_from(ignore).map_or(filter, |id| filter.ignoring(SolidId::Entity(Id(id))))))
}

/// Asks a world as a filter says.
fn ask<T>(world: u32, filter: Filter, ignore: i32, work: impl FnOnce(&Past, Filter) -> Outcome<T>) -> Outcome<T> {
    WIDE_FILTER.with_borrow(|(solids, ticks_ago)| {
        let (solids, ticks_ago) = if ignore == WIDE { (&solids[..], *ticks_ago) } else { (&[][..], 0.0) };
        with(world, |simulation| work(&simulation.space_ago(ticks_ago)?, filter.ignoring_all(solids)))
    })
}

/// Puts an answer in the mailbox, and gives whether it met something.
fn put(sweep: Sweep, from: Vec3) -> u32 {
    let mut mail = Mail::default();
    match sweep {
        Sweep::Clear => return 0,
        Sweep::Hit(hit) => {
            mail.put(hit.point).put(hit.normal).put(hit.velocity);
            mail.put_words([solid_number(Some(hit.solid)), hit.material.0]).put([hit.fraction, 0.0]);
            mail.put_words([0, hit.triangle.unwrap_or(u32::MAX), hit.layers.bits()]);
        }
        Sweep::Inside(overlap) => {
            mail.put(from).put(overlap.normal).put(Vec3::ZERO);
            mail.put_words([solid_number(Some(overlap.solid)), 0]).put([0.0, overlap.depth]);
            mail.put_words([1, u32::MAX, overlap.layers.bits()]);
        }
    }
    1
}

#[inline]
fn check_way(from: Vec3, motion: Vec3) -> Outcome {
    if from.abs().cmple(Vec3::splat(limits::MOST)).all() && motion.abs().cmple(Vec3::splat(limits::MOST)).all() {
        return Ok(());
    }
    Ok(limits::vector("from", from).and(limits::vector("motion", motion))?)
}

export! {
    /// Gives whether it met something.
    fn sweep(world: u32, capsule: bool, layers: u32, ignore: i32) {
        let mut mail = Mail::default();
        let ((shape, filter), from, motion) = (question(&mut mail, capsule, layers, ignore)?, mail.vector(), mail.vector());
        check_way(from, motion)?;
        Ok(put(ask(world, filter, ignore, |space, filter| Ok(space.sweep(shape, from, motion, filter)))?, from))
    }

    /// Gives how many it met.
    fn sweep_all(world: u32, capsule: bool, layers: u32, ignore: i32) {
        let mut mail = Mail::default();
        let ((shape, filter), from, motion) = (question(&mut mail, capsule, layers, ignore)?, mail.vector(), mail.vector());
        check_way(from, motion)?;
        ask(world, filter, ignore, |space, filter| MET.with_borrow_mut(|met| {
            space.sweep_all(shape, from, motion, filter, met);
            Ok(met.len() as u32)
        }))
    }

    /// One of those. The mailbox holds where the sweep began.
    fn sweep_met(index: usize) {
        Ok(put(MET.with_borrow(|met| met.get(index).copied().unwrap_or(Sweep::Clear)), Mail::default().vector()))
    }

    /// Begins a wide filter. The mailbox holds how many ticks ago.
    fn filter_begin() {
        WIDE_FILTER.with_borrow_mut(|(solids, ticks_ago)| {
            solids.clear();
            *ticks_ago = Mail::default().number();
        });
        Ok(())
    }

    fn filter_ignore(id: u32) {
        WIDE_FILTER.with_borrow_mut(|(solids, _)| solids.push(SolidId::Entity(Id(id))));
        Ok(())
    }

    fn world_keep_history(world: u32, ticks: u32) {
        with(world, |simulation| Ok(simulation.keep_history(ticks)?))
    }

    /// Answers the rows, of which the first is way number `first`. Gives how many met something.
    fn sweep_rows(world: u32, capsule: bool, layers: u32, ignore: i32, first: usize, count: usize) {
        let (shape, filter) = question(&mut Mail::default(), capsule, layers, ignore)?;
        ask(world, filter, ignore, |space, filter| ROWS.with_borrow_mut(|rows| {
            let mut met = 0;
            for (number, row) in (first..).zip(rows.iter_mut().take(count)) {
                let numbers = row.map(f32::from_bits);
                let (from, motion) = (Vec3::from_slice(&numbers), Vec3::from_slice(&numbers[3..]));
                check_way(from, motion).map_err(|cause| format!("way {number}: {cause}"))?;
                let sweep = space.sweep(shape, from, motion, filter);
                let (normal, solid, material) = match sweep {
                    Sweep::Clear => (Vec3::ZERO, None, 0),
                    Sweep::Hit(hit) => (hit.normal, Some(hit.solid), hit.material.0),
                    Sweep::Inside(overlap) => (overlap.normal, Some(overlap.solid), 0),
                };
                let [x, y, z] = normal.to_array().map(f32::to_bits);
                *row = [sweep.fraction().to_bits(), x, y, z, solid_number(solid), material];
                met += u32::from(solid.is_some());
            }
            Ok(met)
        }))
    }

    /// Which of some layers fill a point.
    fn contents(world: u32, among: u32) {
        let point = Mail::default().vector();
        limits::vector("point", point)?;
        let found = with(world, |simulation| Ok(simulation.space().contents(point, Layers::from_bits(among))))?;
        Mail::default().put_words([found.bits()]);
        Ok(())
    }
}
