use glam::Vec3;

use super::{builder::*, *};
use crate::math::Bounds;

fn room() -> MapBuilder {
    let mut map = MapBuilder::new();
    map.cuboid([-4.0, -1.0, -2.0], [4.0, 0.0, 3.0], 0);
    map.quad([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.0, -1.0], [0.0, 0.0, -1.0]].map(Vec3::from), 0);
    map.patch(&Vec::from_iter((0..9).map(|i| Vec3::new((i % 3) as f32, (i % 2) as f32, -(i / 3) as f32))), 3, 0);
    map
}

fn error_with(lump: usize, offset: usize, value: i32) -> String {
    let mut map = room();
    map.lump(lump)[offset..offset + 4].copy_from_slice(&i32::to_le_bytes(value));
    Bsp::parse(&map.build()).unwrap_err().to_string()
}

#[test]
fn a_map_arrives_in_metres_with_y_up_and_anticlockwise() {
    let map = Bsp::parse(&room().build()).unwrap();
    assert_eq!(map.models[0].bounds, Bounds { min: Vec3::new(-4.0, -1.0, -2.0), max: Vec3::new(4.0, 1.0, 3.0) });
    assert_eq!(map.planes[map.sides[2].plane], Plane { normal: Vec3::Z, distance: 3.0 });
    let [a, b, c] = map.triangles(&map.faces[0]).next().unwrap().map(|index| map.vertices[index as usize]);
    assert_eq!(((b.position - a.position).cross(c.position - a.position), a.normal), (Vec3::Y, Vec3::Y));
    assert_eq!((map.entities[0].class(), map.warnings.len()), ("worldspawn", 0));
}

#[test]
fn damage_is_named_by_lump_and_cause() {
    assert_eq!(error_with(SIDES, 8, 99), "brush sides lump: record 1: refers to number 99 of the 7 planes");
    assert_eq!(error_with(BRUSHES, 4, 7), "brushes lump: record 0: refers to 7 from number 0 of the 6 brush sides");
    assert_eq!(error_with(PLANES, 0, f32::NAN.to_bits() as i32), "planes lump: record 0: the normal's length is NaN");
    assert_eq!(error_with(NODES, 4, 0), "nodes lump: record 0 is reached twice, so the nodes are not a tree");
    assert_eq!(error_with(INDICES, 0, 4), "faces lump: record 0: uses vertex 4 of its 4");
    assert_eq!(error_with(FACES, 200, 5), "faces lump: record 1: a patch of 5 by 3 points has 9 vertices");
    let file = room().build();
    assert!(Bsp::parse(&file[..file.len() - 1]).unwrap_err().to_string().contains("outside the file"));
}
