//! A drawn outline to convex pieces.

use std::mem::MaybeUninit;

use gardariki_core::outline::{Settings, decompose};

use crate::{
    GkStatus,
    boundary::{array, fill, given, sized},
    handles::{Handle, handle},
    status::{bad_value, guarded},
};

/// An outline that has been cut into convex pieces.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkOutline {
    /// Zero is null.
    pub key: u64,
}

pub(crate) struct Decomposed {
    points: Vec<GkVec2>,
    sizes: Vec<usize>,
    position: GkVec2,
    area: f64,
    lost_area: f64,
}

handle!(GkOutline, Decomposed, "outline");

/// A point in a plane, in metres.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "coordinates")]
pub struct GkVec2 {
    pub x: f32,
    pub y: f32,
}

/// What the pieces must be like.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkOutlineSettings {
    /// Set by gk_outline_settings_default.
    pub size: usize,
    /// Metres that simplifying may move the outline. Below the stroke's jitter, pieces multiply.
    pub tolerance: f64,
    /// The least interior angle, in degrees, up to 30.
    pub min_angle: f64,
    /// Metres under which your physics engine welds two vertices.
    pub weld_distance: f64,
    /// Metres off its neighbours' chord under which it drops a corner.
    pub corner_height: f64,
    /// The most vertices in a piece, from 3 to 64.
    pub max_vertices: u32,
    /// Whether neighbours merge while they stay convex. Without it every piece is a triangle.
    pub merge: bool,
}

/// The pieces of one body. Its arrays last until gk_outline_destroy.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkPieces {
    /// The corners of one piece after another, counter-clockwise and relative to `position`.
    pub points: *const GkVec2,
    /// How many corners each piece has.
    pub sizes: *const usize,
    /// How many pieces there are.
    pub count: usize,
    /// The centre of mass.
    pub position: GkVec2,
    /// Square metres that the pieces cover.
    pub area: f64,
    /// Square metres of the outline that were given up.
    pub lost_area: f64,
}

/// Fills `settings`, which has `size` bytes, with what Box2D accepts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_outline_settings_default(settings: *mut GkOutlineSettings, size: usize) -> GkStatus {
    let Settings { tolerance, merge, min_angle, max_vertices, weld_distance, corner_height, .. } = Settings::default();
    let max_vertices = max_vertices as u32;
    let defaults = GkOutlineSettings { size, tolerance, min_angle, weld_distance, corner_height, max_vertices, merge };
    // SAFETY: the caller vouches for the pointer.
    guarded(|| unsafe { fill(settings, size, defaults) })
}

/// Repairs an outline and cuts it up. `points` holds one ring after another, and `ring_sizes` how many points each has.
/// Fill is non-zero within a ring, and even-odd between rings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_outline_create(
    settings: *const GkOutlineSettings,
    points: *const GkVec2,
    ring_sizes: *const usize,
    ring_count: usize,
    outline: Option<&mut MaybeUninit<GkOutline>>,
) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the settings, and for as many points as the rings add up to.
        let (theirs, ring_sizes, points) = unsafe {
            let ring_sizes = array(ring_sizes, ring_count, "ring_sizes")?;
            let count = ring_sizes.iter().fold(0_usize, |count, &size| count.saturating_add(size));
            (sized(settings, "settings")?, ring_sizes, array(points, count, "points")?)
        };
        let mut points = points.iter().map(|point| [point.x, point.y].map(f64::from));
        let rings: Vec<Vec<_>> = ring_sizes.iter().map(|&size| points.by_ref().take(size).collect()).collect();
        let mut ours = Settings::default();
        (ours.tolerance, ours.min_angle, ours.merge) = (theirs.tolerance, theirs.min_angle, theirs.merge);
        (ours.weld_distance, ours.corner_height) = (theirs.weld_distance, theirs.corner_height);
        ours.max_vertices = theirs.max_vertices as usize;

        let (outline, body) = (given(outline, "outline")?, decompose(&rings, &ours).map_err(bad_value)?);
        outline.write(GkOutline::holding(Decomposed {
            points: body.pieces.iter().flatten().map(|point| GkVec2 { x: point.x, y: point.y }).collect(),
            sizes: body.pieces.iter().map(Vec::len).collect(),
            position: GkVec2 { x: body.position.x as f32, y: body.position.y as f32 },
            area: body.area,
            lost_area: body.lost_area,
        }));
        Ok(())
    })
}

/// Gives its pieces.
#[unsafe(no_mangle)]
pub extern "C" fn gk_outline_pieces(outline: GkOutline, pieces: Option<&mut MaybeUninit<GkPieces>>) -> GkStatus {
    outline.call(|&mut Decomposed { ref points, ref sizes, position, area, lost_area }| {
        let (points, count, sizes) = (points.as_ptr(), sizes.len(), sizes.as_ptr());
        given(pieces, "pieces")?.write(GkPieces { points, sizes, count, position, area, lost_area });
        Ok(())
    })
}

/// Frees an outline.
#[unsafe(no_mangle)]
pub extern "C" fn gk_outline_destroy(outline: GkOutline) -> GkStatus {
    guarded(|| outline.destroy())
}
