//! The meshes of a generated townsperson. Each part has its origin at the joint that it hangs from, and faces -Z.

use std::sync::Arc;

use glam::{Vec3, vec3};

use crate::{
    math::sin_cos,
    view::{Mesh, Vertex},
};

/// Metres, of the figure as it is designed.
pub(super) const HEIGHT: f32 = 1.8;
pub(super) const THIGH: f32 = 0.4;
pub(super) const SHIN: f32 = 0.33;
/// The heel and the toe, from the ankle.
pub(super) const SOLE: [Vec3; 2] = [vec3(0.0, -0.07, 0.06), vec3(0.0, -0.07, -0.16)];
/// Joints, from the middle of the hips; the elbow from the shoulder.
pub(super) const HIP_AT: f32 = 0.1;
pub(super) const NECK_AT: f32 = 0.6;
pub(super) const SHOULDER_AT: Vec3 = vec3(0.225, 0.49, 0.0);
pub(super) const FOREARM_AT: f32 = 0.26;

type Colour = [u8; 3];

const COATS: [Colour; 7] =
    [[222, 72, 58], [66, 133, 214], [236, 184, 62], [84, 168, 98], [160, 104, 196], [72, 184, 188], [238, 232, 216]];
const SKINS: [Colour; 4] = [[250, 208, 174], [168, 114, 80], [230, 176, 132], [122, 82, 60]];
const HAIRS: [Colour; 4] = [[104, 66, 40], [40, 34, 36], [226, 182, 96], [176, 84, 44]];
const HOSE: [Colour; 3] = [[62, 76, 116], [120, 92, 66], [78, 92, 78]];
const LEATHER: Colour = [88, 58, 40];
const STRAW: Colour = [238, 208, 128];
const EYES: Colour = [30, 28, 36];

pub(super) struct Outfit {
    pub body: Arc<Mesh>,
    pub head: Arc<Mesh>,
    pub arm: Arc<Mesh>,
    pub forearm: Arc<Mesh>,
    pub thigh: Arc<Mesh>,
    pub shin: Arc<Mesh>,
    pub foot: Arc<Mesh>,
}

impl Outfit {
    pub fn new(look: usize, scale: f32) -> Self {
        let pick = |colours: &[Colour], shift: usize| colours[(look + look / 7 * shift) % colours.len()];
        let (coat, trim) = (pick(&COATS, 0), COATS[(look + 2) % COATS.len()]);
        let (skin, hair, hose) = (pick(&SKINS, 2), pick(&HAIRS, 3), pick(&HOSE, 1));
        let part = |shape: &dyn Fn(&mut Lathe)| {
            let mut lathe = Lathe { scale, vertices: Vec::new(), triangles: Vec::new() };
            shape(&mut lathe);
            Arc::new(Mesh::new(lathe.vertices, lathe.triangles))
        };
        let limb = |lathe: &mut Lathe, colour, radius: f32, length: f32| {
            let profile = [(0.0, -length - radius), (radius * 0.85, -length), (radius, 0.0), (0.0, radius * 0.8)];
            lathe.turn(colour, 6, Vec3::ZERO, Vec3::ONE, &profile);
        };
        Self {
            body: part(&|lathe| {
                let (flat, hem) = (vec3(1.0, 1.0, 0.76), if look % 3 == 1 { (0.31, -0.3) } else { (0.255, -0.13) });
                let tunic = [(0.0, -0.05), hem, (0.185, 0.17), (0.21, 0.42), (0.17, 0.54), (0.0, 0.6)];
                lathe.turn(coat, 10, Vec3::ZERO, flat, &tunic);
                lathe.turn(LEATHER, 10, Vec3::ZERO, flat, &[(0.208, 0.12), (0.2, 0.19)]);
                lathe.ball(trim, 8, Vec3::Y * 0.57, vec3(0.14, 0.06, 0.13));
            }),
            head: part(&|lathe| {
                lathe.ball(skin, 10, Vec3::Y * 0.17, vec3(0.17, 0.18, 0.165));
                lathe.ball(hair, 10, vec3(0.0, 0.21, 0.04), vec3(0.18, 0.175, 0.17));
                lathe.ball(skin, 4, vec3(0.0, 0.14, -0.16), Vec3::splat(0.032));
                for side in [-1.0, 1.0] {
                    lathe.ball(EYES, 4, vec3(side * 0.065, 0.19, -0.145), vec3(0.024, 0.032, 0.02));
                }
                let (crown, round) = (vec3(0.0, 0.29, 0.015), Vec3::ONE);
                match look % 5 {
                    0 => lathe.turn(coat, 8, crown, round, &[(0.0, 0.0), (0.2, -0.01), (0.15, 0.1), (0.0, 0.24)]),
                    1 => lathe.ball(hair, 6, vec3(0.0, 0.33, 0.16), Vec3::splat(0.09)),
                    2 => lathe.turn(
                        STRAW,
                        10,
                        crown,
                        round,
                        &[(0.0, 0.0), (0.32, -0.02), (0.16, 0.04), (0.13, 0.13), (0.0, 0.15)],
                    ),
                    3 => lathe.ball(trim, 8, vec3(0.02, 0.34, 0.02), vec3(0.21, 0.075, 0.21)),
                    _ => {}
                }
            }),
            arm: part(&|lathe| limb(lathe, coat, 0.07, FOREARM_AT)),
            forearm: part(&|lathe| {
                limb(lathe, coat, 0.058, 0.17);
                lathe.ball(skin, 6, Vec3::NEG_Y * 0.24, vec3(0.052, 0.065, 0.052));
            }),
            thigh: part(&|lathe| limb(lathe, hose, 0.088, THIGH)),
            shin: part(&|lathe| {
                limb(lathe, hose, 0.073, 0.2);
                lathe.turn(
                    LEATHER,
                    6,
                    Vec3::ZERO,
                    Vec3::ONE,
                    &[(0.0, -0.37), (0.066, -SHIN), (0.084, -0.15), (0.0, -0.15)],
                );
            }),
            foot: part(&|lathe| {
                let profile = [(0.0, 0.0), (0.064, 0.0), (0.074, 0.04), (0.05, 0.09), (0.0, 0.105)];
                lathe.turn(LEATHER, 6, SOLE[0].midpoint(SOLE[1]), vec3(1.1, 1.0, 1.75), &profile);
            }),
        }
    }
}

/// Gathers shapes that are round about an upright axis.
struct Lathe {
    scale: f32,
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
}

impl Lathe {
    /// `profile` is radii and heights, from the bottom up.
    fn turn(&mut self, [red, green, blue]: Colour, sides: u32, centre: Vec3, stretch: Vec3, profile: &[(f32, f32)]) {
        for (ring, &(radius, height)) in profile.iter().enumerate() {
            let (below, above) = (profile[ring.saturating_sub(1)], profile[(ring + 1).min(profile.len() - 1)]);
            let first = self.vertices.len() as u32;
            for side in 0..sides {
                let (sin, cos) = sin_cos(360.0 * side as f32 / sides as f32);
                let outwards = vec3(sin, 0.0, cos);
                let normal = (outwards * (above.1 - below.1) + Vec3::Y * (below.0 - above.0)) / stretch;
                self.vertices.push(Vertex {
                    position: (centre + (outwards * radius + Vec3::Y * height) * stretch) * self.scale,
                    normal: normal.normalize_or(outwards),
                    colour: [red, green, blue, 255],
                    ..Vertex::default()
                });
                let (here, next) = (first + side, first + (side + 1) % sides);
                if ring > 0 {
                    self.triangles.extend((below.0 > 0.0).then_some([here - sides, next - sides, next]));
                    self.triangles.extend((radius > 0.0).then_some([here - sides, next, here]));
                }
            }
        }
    }

    fn ball(&mut self, colour: Colour, sides: u32, centre: Vec3, radii: Vec3) {
        let bands = sides / 2 + 1;
        let ring = |band: u32| sin_cos(180.0 - 180.0 * band as f32 / bands as f32);
        self.turn(colour, sides, centre, radii, &(0..=bands).map(ring).collect::<Vec<_>>());
    }
}
