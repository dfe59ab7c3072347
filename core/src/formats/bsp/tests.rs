use proptest::prelude::*;

use super::{builder::MapBuilder, lumps::*, *};

fn room() -> MapBuilder {
    let mut map = MapBuilder::new();
    map.cuboid([-4.0, -1.0, -2.0], [4.0, 0.0, 3.0], 0);
    map.quad([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.0, -1.0], [0.0, 0.0, -1.0]].map(Vec3::from), 0);
    map.patch(&Vec::from_iter((0..9).map(|i| Vec3::new((i % 3) as f32, (i % 2) as f32, -(i / 3) as f32))), 3, 0);
    map
}

fn error_with(lump: Lump, offset: usize, value: i32) -> String {
    let mut map = room();
    map.lump(lump.0)[offset..offset + 4].copy_from_slice(&i32::to_le_bytes(value));
    Bsp::parse(&map.build()).unwrap_err().to_string()
}

#[test]
fn a_map_arrives_in_metres_with_y_up_and_anticlockwise() {
    let map = Bsp::parse(&room().build()).unwrap();
    assert_eq!(map.models[0].bounds, Bounds { min: Vec3::new(-4.0, -1.0, -2.0), max: Vec3::new(4.0, 1.0, 3.0) });
    assert_eq!(map.planes[map.sides[2].plane], Plane { normal: Vec3::Z, distance: 3.0 });
    let [a, b, c] = map.triangles(&map.faces[0]).next().unwrap().map(|index| map.vertices[index as usize]);
    assert_eq!(((b.position - a.position).cross(c.position - a.position), a.normal), (Vec3::Y, Vec3::Y));
    assert_eq!((map.entities()[0].class(), map.warnings()), ("worldspawn", &[][..]));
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

#[test]
fn other_engines_are_named() {
    let files: [(&[u8], _); 4] =
        [(b"\x1d\0\0\0", "Quake 1"), (b"IBSP\x26\0\0\0", "Quake 2"), (b"VBSP", "Source"), (b"RBSP\x01\0\0\0", "Raven")];
    for (start, name) in files {
        assert!(Bsp::parse(&[start, &[0; 200]].concat()).unwrap_err().to_string().contains(name));
    }
}

#[test]
fn untidy_maps_load_with_warnings() {
    let mut map = room();
    map.lump(PLANES.0).push(0);
    map.lump(VISIBILITY.0).extend([1, 0, 0, 0, 1, 0, 0, 0, 1]);
    let mut file = map.build();
    file[4] = 47;
    let map = Bsp::parse(&file).unwrap();
    assert!(map.visibility.is_none());
    assert_eq!(map.warnings().len(), 2, "{:?}", map.warnings());
}

#[test]
fn ranges_that_multiply_are_refused() {
    let mut map = MapBuilder::new();
    map.brush(&[(Vec3::X, 1.0); 1000], 0);
    *map.lump(BRUSHES.0) = map.lump(BRUSHES.0).repeat(100);
    assert!(Bsp::parse(&map.build()).unwrap_err().to_string().contains("pairs of sides"));
}

proptest! {
    #[test]
    fn whatever_loads_can_be_walked(
        damage in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![-3..12_i32, any::<i32>()]), 1..4),
    ) {
        let mut file = room().build();
        for (place, value) in damage {
            let at = place.index(file.len() - 4);
            file[at..at + 4].copy_from_slice(&i32::to_le_bytes(value));
        }
        if let Ok(map) = Bsp::parse(&file) {
            for face in &map.faces {
                prop_assert!(map.triangles(face).flatten().all(|index| (index as usize) < face.vertices.len()));
                let curve = map.patch(face).map_or(Vec::new(), |patch| patch.tessellate(0.1).vertices);
                prop_assert!(curve.iter().all(|vertex| vertex.position.is_finite()));
            }
            prop_assert!(map.sides.iter().all(|side| map.planes[side.plane].normal.is_finite()));
        }
    }
}
