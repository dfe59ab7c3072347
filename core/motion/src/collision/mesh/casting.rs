//! Finds the triangles of a mesh that a cast may meet.

use super::{Form, Mesh};
use crate::collision::{
    cast::{Nearest, Way},
    lanes::{self, Job, Lanes, three},
    partition::ITEM,
    tree::{FEW, Few, SHORT, Waiting},
    triangles::{Gathering, Meeting, Sighting},
};

impl Mesh {
    /// Holds a cast against the triangles along its `way`, which is in the mesh's own space.
    #[inline(always)]
    pub(super) fn cast(&self, way: &Way, meeting: &Meeting, nearest: &mut Nearest) {
        if meeting.longest() <= SHORT {
            lanes::run(Search::<true> { mesh: self, way, meeting, nearest });
        } else {
            lanes::run(Search::<false> { mesh: self, way, meeting, nearest });
        }
    }
}

struct Search<'a, const IS_SHORT: bool> {
    mesh: &'a Mesh,
    way: &'a Way,
    meeting: &'a Meeting<'a>,
    nearest: &'a mut Nearest,
}

impl Job for Search<'_, true> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { mesh, way, meeting, nearest } = self;
        let (bounds, mut found) = (meeting.bounds_in_mesh(way), Few::NONE);
        let mut gathering = Gathering::<L>::within(bounds);
        match &mesh.form {
            Form::Triangles(eights) => {
                let Some(found) = mesh.tree.few_touching::<L>(bounds, &mut found) else {
                    return lanes::run(Search::<false> { mesh, way, meeting, nearest });
                };
                // About half hold nothing near, which no branch could predict.
                let (mut touched, mut count) = ([(0, 0); FEW], 0);
                for index in found.iter().map(|item| item ^ ITEM) {
                    let lanes = gathering.touched(&eights[index as usize]);
                    (touched[count % FEW], count) = ((index, lanes), count + usize::from(lanes != 0));
                }
                if let [(only, lanes)] = touched[..count] {
                    return meeting.against(&eights[only as usize], lanes, nearest);
                }
                for &(index, lanes) in &touched[..count] {
                    gathering.add(&eights[index as usize], lanes, meeting, nearest);
                }
            }
            Form::Field(field) => field.eights_near(
                bounds,
                #[inline(always)]
                |eight| gathering.add(eight, gathering.touched(eight), meeting, nearest),
            ),
        }
        gathering.finish(meeting, nearest);
    }
}

impl Job for Search<'_, false> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { mesh, way, meeting, nearest } = self;
        let (sighting, mut waiting) = (Sighting::along(way), Waiting::new());
        let mut walk = mesh.tree.walk(way, &mut waiting);
        while let Some(index) = walk.next::<L>(nearest.limit()) {
            match &mesh.form {
                Form::Triangles(eights) => sighting.add::<L>(&eights[index as usize], meeting, nearest),
                Form::Field(field) => {
                    let way = [three(way.from), three(way.motion), three(way.reach)];
                    field.eights_along(
                        index,
                        way,
                        nearest.limit(),
                        #[inline(always)]
                        |eight| sighting.add::<L>(eight, meeting, nearest),
                    );
                }
            }
        }
        if walk.gave_up {
            mesh.eights_near(way.bounds(), |eight| sighting.add::<wide::f32x8>(eight, meeting, nearest));
        }
    }
}
