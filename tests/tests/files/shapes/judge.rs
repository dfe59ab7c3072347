//! Checks on pieces that share no code with what made them.

use gardariki_core::{
    glam::{DVec2, Vec2},
    outline::Decomposition,
};
use i_triangle::i_overlay::{core::fill_rule::FillRule, float::simplify::SimplifyShape};

use super::{box2d, strokes::Stroke};

fn edges(ring: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> + Clone {
    (0..ring.len()).map(|index| (ring[index], ring[(index + 1) % ring.len()]))
}

fn corners(ring: &[DVec2]) -> impl Iterator<Item = [DVec2; 3]> {
    (0..ring.len()).map(|index| [0, 1, 2].map(|step| ring[(index + step) % ring.len()]))
}

fn area(ring: &[DVec2]) -> f64 {
    edges(ring).map(|(from, to)| (from - ring[0]).perp_dot(to - ring[0]) / 2.0).sum()
}

fn widen(piece: &[Vec2]) -> Vec<DVec2> {
    piece.iter().map(|point| point.as_dvec2()).collect()
}

fn least_angle(ring: &[DVec2]) -> f64 {
    corners(ring).map(|[from, at, to]| (to - at).angle_to(from - at).to_degrees()).fold(180.0, f64::min)
}

fn rings_area(rings: &[Stroke]) -> f64 {
    rings.iter().map(|ring| area(&ring.iter().map(|&point| point.into()).collect::<Vec<_>>())).sum()
}

/// The boundary of what the strokes fill, with nothing simplified.
fn filled(strokes: &[Stroke]) -> Vec<Stroke> {
    let each: Vec<Stroke> =
        strokes.iter().flat_map(|stroke| stroke.simplify_shape(FillRule::NonZero)).flatten().collect();
    each.simplify_shape(FillRule::EvenOdd).into_iter().flatten().collect()
}

pub fn filled_area(strokes: &[Stroke]) -> f64 {
    rings_area(&filled(strokes))
}

/// Whether a point is in the filled outline, or within `slack` of it.
fn covers(boundary: &[(DVec2, DVec2)], point: DVec2, slack: f64) -> bool {
    let crosses = |&&(from, to): &&(DVec2, DVec2)| {
        (from.y > point.y) != (to.y > point.y) && ((to - from).perp_dot(point - from) > 0.0) == (to.y > from.y)
    };
    let near = |&(from, to): &(DVec2, DVec2)| {
        point.distance(from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
            <= slack
    };
    boundary.iter().filter(crosses).count() % 2 == 1 || boundary.iter().any(near)
}

/// The union of two pieces, if they share an edge and it is a piece that is valid with 2% to spare.
fn valid_union(one: &[DVec2], other: &[DVec2], min_angle: f64) -> Option<Vec<DVec2>> {
    let same = |a: DVec2, b: DVec2| a.distance_squared(b) < 1e-12;
    let (first, second) = edges(one).enumerate().find_map(|(index, (from, to))| {
        Some((index, edges(other).position(|(start, end)| same(from, end) && same(to, start))?))
    })?;
    let rest =
        |ring: &[DVec2], edge: usize| (1..ring.len()).map(|step| ring[(edge + step) % ring.len()]).collect::<Vec<_>>();
    let joined = [rest(one, first), rest(other, second)].concat();
    let bends = |&[from, at, to]: &[DVec2; 3]| (to - from).normalize().perp_dot(at - from).abs() > 1e-6;
    let union: Vec<DVec2> = corners(&joined).filter(bends).map(|corner| corner[1]).collect();
    let shrunk: Vec<Vec2> = union.iter().map(|point| (point / 1.02).as_vec2()).collect();
    (box2d::hull(&shrunk).is_some() && least_angle(&union) > min_angle * 1.02).then_some(union)
}

/// Everything that is promised of the pieces of any outline.
pub fn check(strokes: &[Stroke], body: &Decomposition, min_angle: f64, merged: bool) -> Result<(), String> {
    let require = |holds: bool, fault: &dyn Fn() -> String| if holds { Ok(()) } else { Err(fault()) };
    let hulls = body.pieces.iter().map(|piece| box2d::hull(piece).ok_or_else(|| format!("Box2D alters {piece:?}")));
    let mass = box2d::mass(&hulls.collect::<Result<Vec<_>, _>>()?);
    let sound = mass.rotationalInertia > 0.0 && mass.center.x.hypot(mass.center.y) < 1e-3;
    require(sound && (f64::from(mass.mass) / body.area - 1.0).abs() < 1e-3, &|| format!("{mass:?}"))?;

    let rings = filled(strokes);
    let (whole, told) = (rings_area(&rings), body.area + body.lost_area);
    require((told / whole - 1.0).abs() < 0.01, &|| format!("{told} m² kept and lost, of {whole}"))?;
    let relative = |ring: &Stroke| ring.iter().map(|&point| DVec2::from(point) - body.position).collect::<Vec<_>>();
    let boundary: Vec<_> = rings.iter().flat_map(|ring| edges(&relative(ring)).collect::<Vec<_>>()).collect();

    let pieces: Vec<Vec<DVec2>> = body.pieces.iter().map(|piece| widen(piece)).collect();
    let bounds = |piece: &Vec<DVec2>| {
        piece.iter().fold([DVec2::MAX, DVec2::MIN], |[low, high], &at| [low.min(at), high.max(at)])
    };
    let bounds: Vec<_> = pieces.iter().map(bounds).collect();
    for (index, piece) in pieces.iter().enumerate() {
        require(least_angle(piece) >= min_angle, &|| format!("a sliver: {piece:?}"))?;
        let middle = piece.iter().sum::<DVec2>() / piece.len() as f64;
        let within = piece.iter().chain([&middle]).all(|&point| covers(&boundary, point, 0.0101));
        require(within, &|| format!("outside the outline: {piece:?}"))?;
        let near = |&other: &usize| {
            (bounds[index][0].max(bounds[other][0]) - bounds[index][1].min(bounds[other][1])).max_element() < 1e-4
        };
        for other in (0..index).filter(near).map(|other| &pieces[other]) {
            let parts = |one: &[DVec2], other: &[DVec2]| {
                edges(one).any(|(from, to)| other.iter().all(|&at| (to - from).normalize().perp_dot(at - from) < 1e-4))
            };
            require(parts(piece, other) || parts(other, piece), &|| format!("{piece:?} overlaps {other:?}"))?;
            if let Some(union) = valid_union(piece, other, min_angle).filter(|_| merged) {
                return Err(format!("two pieces could be {union:?}"));
            }
        }
    }
    Ok(())
}
