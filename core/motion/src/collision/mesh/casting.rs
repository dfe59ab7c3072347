//! Finds the triangles of a mesh that a cast may meet.

use super::{Form, Mesh, cache::MOST_EIGHTS};
use crate::collision::{
    cast::{Nearest, Way},
    lanes::{self, Job, Lanes, three},
    partition::ITEM,
    tree::{FEW, Few, SHORT, Waiting},
    triangles::{Eight, Gathering, Meeting, Sieve, Sighting},
};

const EVERY: [u32; MOST_EIGHTS] = [0, 1, 2, 3, 4, 5, 6, 7];

impl Mesh {
    /// Holds a cast against the triangles along its `way`, which is in the mesh's own space. Those `near` it may be known.
    #[inline(always)]
    pub(super) fn cast(&self, way: &Way, meeting: &Meeting, near: Option<&[Eight]>, nearest: &mut Nearest) {
        if meeting.longest() <= SHORT {
            lanes::run(ShortSearch { mesh: self, way, meeting, near, nearest });
        } else {
            lanes::run(LongSearch { mesh: self, way, meeting, nearest });
        }
    }
}

struct ShortSearch<'a> {
    mesh: &'a Mesh,
    way: &'a Way,
    meeting: &'a Meeting<'a>,
    near: Option<&'a [Eight]>,
    nearest: &'a mut Nearest,
}

impl Job for ShortSearch<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { mesh, way, meeting, near, nearest } = self;
        if let Some([only]) = near {
            return meeting.against::<L>(only, 0xff, nearest);
        }
        let (bounds, mut few) = (meeting.bounds_in_mesh(way), None);
        let sieve = Sieve::<L>::within(bounds);
        let (eights, found) = match (near, &mesh.form) {
            (Some(near), _) => (near, &EVERY[..near.len()]),
            (None, Form::Triangles(eights)) => match mesh.tree.few_touching::<L>(bounds, few.insert(Few::NONE)) {
                Some(found) => (&eights[..], found),
                None => return L::run(LongSearch { mesh, way, meeting, nearest }),
            },
            (None, Form::Field(field)) => {
                let mut gathering = Gathering::new();
                field.eights_near(
                    bounds,
                    #[inline(always)]
                    |eight| gathering.add::<L>(eight, sieve.touched(eight), meeting, nearest),
                );
                return gathering.finish::<L>(meeting, nearest);
            }
        };
        // About half hold nothing near, which no branch could predict.
        let (mut lanes, mut touched) = ([0_u8; FEW], 0_u32);
        let eight = |place: usize| &eights[(found[place] & !ITEM) as usize];
        for (place, lanes) in lanes.iter_mut().enumerate().take(found.len()) {
            *lanes = sieve.touched(eight(place)) as u8;
            touched |= u32::from(*lanes != 0) << place;
        }
        if touched & touched.wrapping_sub(1) == 0 {
            let only = touched.trailing_zeros() as usize;
            return if let Some(&lanes) = lanes.get(only) {
                meeting.against::<L>(eight(only), lanes.into(), nearest)
            };
        }
        let mut gathering = Gathering::new();
        while touched != 0 {
            let place = touched.trailing_zeros() as usize;
            gathering.add::<L>(eight(place), lanes[place].into(), meeting, nearest);
            touched &= touched - 1;
        }
        gathering.finish::<L>(meeting, nearest);
    }
}

struct LongSearch<'a> {
    mesh: &'a Mesh,
    way: &'a Way,
    meeting: &'a Meeting<'a>,
    nearest: &'a mut Nearest,
}

impl Job for LongSearch<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { mesh, way, meeting, nearest } = self;
        let (sighting, mut waiting) = (Sighting::along(way), Waiting::new());
        let mut walk = mesh.tree.walk(way, &mut waiting);
        while let Some(index) = walk.next::<L>(nearest.limit()) {
            match &mesh.form {
                Form::Triangles(eights) => sighting.add::<L>(&eights[index as usize], meeting, nearest),
                Form::Field(field) => L::run(Tile { field, index, way, sighting: &sighting, meeting, nearest }),
            }
        }
        if walk.gave_up {
            mesh.eights_near(way.bounds(), |eight| sighting.add::<wide::f32x8>(eight, meeting, nearest));
        }
    }
}

/// A long way over one tile of a height field. As a job of its own, it leaves the search of a mesh its registers.
struct Tile<'a> {
    field: &'a super::Field,
    index: u32,
    way: &'a Way,
    sighting: &'a Sighting,
    meeting: &'a Meeting<'a>,
    nearest: &'a mut Nearest,
}

impl Job for Tile<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { field, index, way, sighting, meeting, nearest } = self;
        field.eights_along(
            index,
            [three(way.from), three(way.motion), three(way.reach)],
            nearest.limit(),
            #[inline(always)]
            |eight| sighting.add::<L>(eight, meeting, nearest),
        );
    }
}
