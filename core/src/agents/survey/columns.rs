//! Finding the floors in a row of columns, and where the body fits on them and in the water above.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{Class, NONE, Node, SIDE, Stance, TileSurvey, column_at};
use crate::{
    agents::{
        Chart,
        features::{Feature, Role},
        site::Site,
    },
    collision::{GAP, Hit, Layers, Shape, SolidId, Sweep},
    math::sin_cos,
};

/// The most rays down one column.
const MOST_RAYS: usize = 512;
/// The most nodes in the water over one floor. They are twice the spacing apart.
const MOST_DEPTHS: usize = 24;
/// The part of the spacing by which a node may be pushed off its column.
const MOST_PUSH: f32 = 0.8;
/// The part of its width that the body keeps from harm, pads and teleporters.
const MARGIN: f32 = 0.25;
/// The further part within which a node is on a brink, and no corner is cut.
const WIDE_MARGIN: f32 = 0.5;

/// Ground that is gentle enough to stand on.
#[derive(Clone, Copy)]
pub(super) struct Floor<'a> {
    pub at: Vec3,
    normal: Vec3,
    solid: SolidId,
    is_one_way: bool,
    /// Metres up to a one-way floor, if that is the next thing above.
    to_one_way: f32,
    deck: Option<&'a Feature>,
    is_clear: bool,
}

impl Floor<'_> {
    fn of(hit: &Hit, at: Vec3) -> Self {
        let (normal, solid, is_one_way) = (hit.normal, hit.solid, hit.layers.meets(Layers::ONE_WAY));
        Self { at, normal, solid, is_one_way, to_one_way: f32::MAX, deck: None, is_clear: false }
    }

    fn slope(&self) -> Vec2 {
        self.normal.xz() / -self.normal.y
    }
}

fn least_normal(site: &Site) -> f32 {
    sin_cos(site.body.slope_limit).1 - 1e-4
}

/// Visits the floors in the column through a point between two heights, from the top down.
pub(super) fn scan<'a>(site: &Site, point: Vec3, [bottom, top]: [f32; 2], mut visit: impl FnMut(Floor<'a>)) {
    // No floor that is nearer than this to what is above it has room on it.
    let (headroom, least) = (0.98 * site.body.shape(true).half().y * 2.0, least_normal(site));
    let (mut from, mut one_way) = (top, f32::MAX);
    for _ in 0..MOST_RAYS {
        if from <= bottom {
            return;
        }
        match site.sweep(None, Shape::POINT, point.with_y(from), Vec3::Y * (bottom - from), site.body.met()) {
            Sweep::Clear => return,
            Sweep::Inside(overlap) => from -= overlap.depth.max(headroom),
            Sweep::Hit(hit) => {
                let height = from + (bottom - from) * hit.fraction - hit.gap / hit.normal.y.max(0.1);
                let floor = Floor { to_one_way: one_way - height, ..Floor::of(&hit, point.with_y(height)) };
                (from, one_way) =
                    if floor.is_one_way { (height - 0.25 * headroom, height) } else { (height - headroom, f32::MAX) };
                if hit.normal.y >= least {
                    visit(floor);
                }
            }
        }
    }
}

impl TileSurvey {
    pub(super) fn scan_row<'a>(&mut self, site: &Site<'a>, row: usize, features: &[&'a Feature]) {
        let (mut floors, mut starts) = (Vec::with_capacity(4 * SIDE), [0; SIDE + 1]);
        let decks = || features.iter().copied().filter(|feature| matches!(feature.role, Role::Deck { .. }));
        for across in 0..SIDE {
            let column = self.corner + IVec2::new(across as i32, row as i32);
            let point = column_at(column, site.spacing);
            if site.chart.covers(point) && (column.y == 0 || !site.chart.is_row()) {
                scan(site, point, self.span, |floor| {
                    let deck = decks().find(|deck| deck.name.1 == 0 && floor.solid == SolidId::Entity(deck.name.0));
                    floors.push(Floor { deck, ..floor });
                });
                for deck in decks().filter(|deck| deck.name.1 > 0) {
                    let (from, down) = (point.with_y(self.span[1]), Vec3::Y * (self.span[0] - self.span[1]));
                    if let Sweep::Hit(hit) = site.sweep_in(&deck.member, Shape::POINT, from, down, site.body.met())
                        && hit.normal.y >= least_normal(site)
                    {
                        floors.push(Floor { deck: Some(deck), ..Floor::of(&hit, from + down * hit.fraction) });
                    }
                }
            }
            starts[across + 1] = floors.len();
        }
        if matches!(site.chart, Chart::Level) {
            find_clear(site, &mut floors, &starts);
        }
        for across in 0..SIDE {
            let column = (row * SIDE + across) as u16;
            for floor in &floors[starts[across]..starts[across + 1]] {
                self.add_nodes(site, floor, column, features);
            }
            self.starts.push(self.nodes.len() as u32);
        }
    }

    fn add_nodes<'a>(&mut self, site: &Site<'a>, floor: &Floor<'a>, column: u16, features: &[&Feature]) {
        let (body, is_wet, may_burn) = (site.body, self.is_wet, self.may_burn);
        let liquid = |at: Vec3| if is_wet { site.liquid(at) } else { Layers::NONE };
        let (waist, burns) = (Vec3::Y * body.eye_height / 2.0, Layers::LAVA | Layers::SLIME);
        let mut add = |feet: Vec3, slope: Option<Vec2>, mut class: Class, is_clear: bool, is_pushed: bool| {
            if mark(site, feet, &mut class, features) {
                let (is_pruned, next, plain, region) = (false, [NONE; 4], 0, NONE);
                self.nodes.push(Node {
                    feet,
                    column,
                    slope,
                    class,
                    is_clear,
                    is_pushed,
                    is_pruned,
                    next,
                    plain,
                    region,
                });
            }
        };
        let at_feet = liquid(floor.at + Vec3::Y / 32.0);
        if at_feet.meets(burns) {
            return;
        }
        let is_deep = at_feet != Layers::NONE && liquid(floor.at + waist) != Layers::NONE;
        let is_under = is_deep && liquid(floor.at + 2.0 * waist) != Layers::NONE;
        if let Some((feet, crouched)) = fit(site, floor, is_deep) {
            let stance = match crouched {
                _ if is_under => Stance::Submerged,
                _ if is_deep => Stance::Afloat,
                true => Stance::Crouched,
                false => Stance::Standing,
            };
            let (on_one_way, under_one_way) = (floor.is_one_way, floor.to_one_way < 4.0 * body.height);
            let class =
                Class { stance, on_one_way, under_one_way, deck: floor.deck.map(|it| it.name), ..Class::default() };
            // The shore of a lake of lava is kept from, as the rim of a hurt volume is.
            let burns_within = |widths: f32| {
                let round = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]]
                    .map(|[x, z]| Vec3::new(x, 0.0, z) * widths * body.width);
                may_burn && round.into_iter().any(|way| liquid(feet + way + Vec3::Y / 32.0).meets(burns))
            };
            let brink = burns_within(0.5 + WIDE_MARGIN);
            if !(brink && burns_within(MARGIN)) {
                add(feet, Some(floor.slope()), Class { brink, ..class }, floor.is_clear, feet.xz() != floor.at.xz());
            }
        }
        if !is_under {
            return;
        }
        let (rise, half) = (2.0 * site.spacing, body.shape(false).half().y);
        let up = Vec3::Y * (MOST_DEPTHS as f32 * rise);
        let ceiling =
            floor.at + up * site.sweep(floor.deck, Shape::POINT, floor.at + waist, up, body.collides_with).fraction();
        let mut swim = |height: f32, stance: Stance| {
            let at = floor.at.with_y(height);
            if let Some(feet) =
                push_out(site, None, (body.shape(false), Vec3::Y * half), at).filter(|_| height > floor.at.y + 0.2)
            {
                add(feet, None, Class { stance, ..Class::default() }, false, feet.xz() != at.xz());
            }
        };
        // Depths are at the same heights in every column, so that they merge.
        let mut height = libm::floorf(floor.at.y / rise + 1.0) * rise;
        let (eye, mut wet) = (2.0 * waist.y, floor.at.y + 2.0 * waist.y);
        while height + eye < ceiling.y + waist.y && liquid(floor.at.with_y(height + eye)) == Layers::WATER {
            swim(height, Stance::Submerged);
            (wet, height) = (height + eye, height + rise);
        }
        let dry = floor.at.with_y((height + eye).min(ceiling.y + waist.y));
        if let Sweep::Hit(hit) = site.sweep(None, Shape::POINT, dry, Vec3::Y * (wet - dry.y), Layers::WATER) {
            swim(dry.y + (wet - dry.y) * hit.fraction - 0.8 * eye, Stance::Afloat);
        }
    }
}

/// Notes the gate and the costly places that a node is in. False if it is too near harm, a pad or a teleporter.
fn mark(site: &Site, feet: Vec3, class: &mut Class, features: &[&Feature]) -> bool {
    if features.is_empty() {
        return true;
    }
    let half = site.body.shape(class.stance == Stance::Crouched).half();
    let wide = (half.x + MARGIN * site.body.width).max(0.55 * site.spacing);
    let [(shape, centre), (wider, _)] = [wide, wide + WIDE_MARGIN * site.body.width].map(|wide| {
        let shape = match site.gravity() {
            None => Shape::Box { half: Vec3::new(wide, half.y, wide) },
            Some(_) => Shape::Capsule { radius: wide, half_height: half.y },
        };
        site.placed(shape, feet + Vec3::Y * half.y)
    });
    // A gate that is flush with the floor is no gate to one who stands on that.
    let raised = centre + (centre - site.chart.to_world(feet)) * 0.1;
    for feature in features {
        match feature.role {
            Role::Harm | Role::Thrower(..) if feature.touches(wider, centre) => {
                class.brink = true;
                if feature.touches(shape, centre) {
                    return false;
                }
            }
            Role::Gate if feature.touches(shape, raised) => class.gate = Some(feature.name.0),
            // A lift is at its far stop only once it has been fired.
            Role::Deck { next: None, .. }
                if class.deck == Some(feature.name) && !site.world.features.switches(feature.name.0).is_empty() =>
            {
                class.gate = class.gate.or(Some(feature.name.0));
            }
            Role::Costly(times) if feature.touches(shape, centre) => class.extra = class.extra.max(times - 1.0),
            _ => {}
        }
    }
    true
}

/// Finds the floors that have nothing in the way within half the spacing. One sweep serves for a whole level run.
fn find_clear(site: &Site, floors: &mut [Floor], starts: &[usize; SIDE + 1]) {
    let (mut is_tried, mut run) = (vec![false; floors.len()], Vec::with_capacity(SIDE));
    for across in 0..SIDE {
        for first in starts[across]..starts[across + 1] {
            if is_tried[first] || floors[first].deck.is_some() {
                continue;
            }
            let is_alike = |&other: &usize| {
                (floors[other].at.y - floors[first].at.y).abs() < 0.1 * site.body.step_height
                    && floors[other].normal.y.min(floors[first].normal.y) > 0.999
                    && floors[other].deck.is_none()
            };
            run.clear();
            run.push(first);
            run.extend(starts[across + 1..].windows(2).map_while(|column| (column[0]..column[1]).find(is_alike)));
            run.iter().for_each(|&index| is_tried[index] = true);
            clear_run(site, floors, &run);
        }
    }
}

fn clear_run(site: &Site, floors: &mut [Floor], run: &[usize]) {
    let (body, first, last) = (site.body, floors[run[0]], floors[run[run.len() - 1]]);
    let wide = (site.spacing + body.width) / 2.0;
    let rise = first.slope().abs().element_sum() * wide;
    if rise > 0.5 * body.step_height {
        return;
    }
    let (lift, top) = (0.5 * body.step_height + rise + GAP, 2.0 * body.shape(false).half().y + rise + 2.0 * GAP);
    let half = Vec3::new(wide + (last.at.x - first.at.x) / 2.0, (top - lift) / 2.0, wide);
    let middle = first.at.midpoint(last.at) + Vec3::Y * (lift + half.y);
    if site.sweep(None, Shape::Box { half }, middle, Vec3::ZERO, body.collides_with) == Sweep::Clear {
        run.iter().for_each(|&index| floors[index].is_clear = true);
    } else if run.len() > 3 {
        // What is in the way is most often at the ends.
        let inner = run.len() - 1;
        let parts = if run.len() > 8 {
            [&run[..1], &run[1..inner / 2], &run[inner / 2..inner], &run[inner..]]
        } else {
            [&run[..1], &run[1..inner], &run[inner..], &[]]
        };
        parts.into_iter().filter(|part| !part.is_empty()).for_each(|part| clear_run(site, floors, part));
    } else if run.len() > 1 {
        run.chunks(1).for_each(|one| clear_run(site, floors, one));
    }
}

/// Whether a body that comes down to a floor has met the edge of something too high to step onto.
fn is_over_a_step<'a>(site: &Site<'a>, floor: &Floor<'a>, hit: &Hit) -> bool {
    let (most, out) = (site.body.step_height + GAP, hit.normal.with_y(0.0).normalize_or_zero());
    // Steep stairs have a tread just under the edge.
    let below =
        || site.sweep(floor.deck, Shape::POINT, hit.point + out * 4.0 * GAP, Vec3::NEG_Y * most, site.body.met());
    hit.point.y - floor.at.y > most && out != Vec3::ZERO && below() == Sweep::Clear
}

/// Where the feet rest on a floor, and whether the body must crouch there.
fn fit<'a>(site: &Site<'a>, floor: &Floor<'a>, swims: bool) -> Option<(Vec3, bool)> {
    let body = site.body;
    let resting = |crouched: bool| {
        let shape = body.shape(crouched);
        floor.at + Vec3::Y * (shape.reach(floor.normal) / floor.normal.y - shape.half().y + GAP)
    };
    if floor.is_clear {
        return Some((resting(false), false));
    }
    let lift = body.step_height.max(2.0 * GAP);
    let settle = |crouched: bool, may_push: bool| {
        let ((stub, centre), mut at) = (site.stub(crouched, lift), resting(crouched));
        for _ in 0..4 {
            let down = Vec3::NEG_Y * (2.0 * lift + at.y - floor.at.y);
            let sweep = site.sweep(floor.deck, stub, at + centre, down, body.collides_with);
            let is_pushed = at.xz() != floor.at.xz();
            let mut push = |out: Vec3, depth: f32| {
                at += out * (depth + 3.0 * GAP) / out.length_squared().max(1e-3);
                let is_near = out.length() > 0.5
                    && (at - floor.at).xz().length() < MOST_PUSH * site.spacing * site.chart.scale(at);
                // The error says whether a push might have helped.
                (may_push && is_near).then_some(()).ok_or(is_near)
            };
            let feet = match sweep {
                Sweep::Inside(overlap) if overlap.normal.y > 0.5 => {
                    at.y += overlap.depth / overlap.normal.y + 2.0 * GAP;
                    (at.y - floor.at.y < body.width).then_some(()).ok_or(false)?;
                    continue;
                }
                Sweep::Inside(overlap) => {
                    push(overlap.normal.with_y(0.0), overlap.depth)?;
                    continue;
                }
                _ if floor.is_one_way => return Ok(at),
                // A node that hung on such an edge would make two steps of it.
                Sweep::Hit(hit) if is_over_a_step(site, floor, &hit) => {
                    let (out, across) = hit.normal.with_y(0.0).normalize_and_length();
                    push(out, (1.0 - across) * body.width / 2.0)?;
                    continue;
                }
                Sweep::Hit(hit) if !is_pushed || hit.normal.y > 0.5 => at + Vec3::Y * lift + down * hit.fraction,
                _ => return Err(false),
            };
            // On a step it stands higher than the stub was tried.
            let whole = body.shape(crouched);
            let has_room = feet.y < at.y + 0.02
                || site.sweep(floor.deck, whole, feet + Vec3::Y * whole.half().y, Vec3::ZERO, body.collides_with)
                    == Sweep::Clear;
            return if has_room { Ok(feet) } else { Err(false) };
        }
        Err(false)
    };
    let crouches = !swims && body.crouch_height < body.height;
    let tried = |crouched: bool, may_push: bool| settle(crouched, may_push).map(|feet| (feet, crouched));
    let may_push = match tried(false, false) {
        Ok(found) => return Some(found),
        Err(may_push) => may_push,
    };
    // It crouches under a lintel rather than be pushed out from under it, which would leave no node there.
    let crouched = if crouches { tried(true, false) } else { Err(false) };
    let pushed = |crouched: bool, helps: bool| helps.then(|| tried(crouched, true).ok()).flatten();
    crouched.ok().or_else(|| pushed(false, may_push)).or_else(|| pushed(true, crouched == Err(true)))
}

/// The nearest feet on the level at which a shape, so far above them, is free.
fn push_out<'a>(
    site: &Site<'a>,
    deck: Option<&'a Feature>,
    (shape, centre): (Shape, Vec3),
    feet: Vec3,
) -> Option<Vec3> {
    let mut at = feet;
    for _ in 0..4 {
        let Sweep::Inside(overlap) = site.sweep(deck, shape, at + centre, Vec3::ZERO, site.body.collides_with) else {
            return Some(at);
        };
        at += overlap.normal * (overlap.depth + 3.0 * GAP);
        (at.distance(feet) < MOST_PUSH * site.spacing).then_some(())?;
    }
    None
}
