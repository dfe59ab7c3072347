//! A file's or a form's triangles, made ready to be placed any number of times.

use std::{collections::BTreeMap, sync::Arc};

use glam::{Affine3A, DAffine3, Mat3A, Vec2, Vec3, Vec3A, vec3};

use super::ShapeBudget;
use crate::{
    collision::{Convex, Layers, Material, Mesh, SurfaceFlags},
    formats::{
        marks::{self, MOST_SLAB_TRIANGLES, Role},
        mesh_file::{Description, Heights, MOST_TRIANGLES, Node, Primitive},
    },
    math::Bounds,
};

/// Copies of a mesh this small are merged: one takes about the memory of an instance, and is faster to query.
const FEW_TRIANGLES: usize = 16;

#[derive(Debug, Default)]
pub(super) struct MeshAsset {
    /// The rotation and scale already applied to its vertices. Sweeps are fastest on a mesh that needs no more.
    pub baked: Mat3A,
    pub meshes: Vec<(Arc<Mesh>, Affine3A, Overrides)>,
    /// Each convex hull, as its corners.
    pub hulls: Vec<(Vec<Vec3>, Overrides)>,
    pub spawns: Vec<Affine3A>,
    pub volumes: Vec<TriggerVolume<Vec<Vec3>>>,
    pub warnings: Vec<String>,
}

/// How a part differs from the solid that places it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Overrides {
    pub layers: Option<Layers>,
    pub surface: SurfaceFlags,
    /// A hull's material. For a mesh, the base that its triangles' material numbers are added to.
    pub material: Option<Material>,
}

/// A node that is marked as a trigger.
#[derive(Clone, Debug)]
pub(crate) struct TriggerVolume<Shape = Convex> {
    pub name: String,
    pub targets: Arc<[String]>,
    pub shape: Shape,
    /// The number of the scene's mover that carries it, about whose origin its shape is.
    pub mover: Option<usize>,
}

impl MeshAsset {
    pub fn of_mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, String> {
        let mesh = Mesh::new(vertices, triangles).map_err(|error| error.to_string())?;
        Ok(Self { meshes: vec![(Arc::new(mesh), Affine3A::IDENTITY, Overrides::default())], ..Self::default() })
    }

    /// Terrain that fills a box of 1 m which stands on the origin, baked to a size.
    pub fn of_heights(mut heights: Heights, size: Vec3) -> Result<Self, String> {
        let cell = Vec2::new(size.x / (heights.columns - 1) as f32, size.z / (heights.rows() - 1) as f32);
        heights.samples.iter_mut().for_each(|height| *height *= size.y);
        let mesh = Mesh::height_field(heights.columns, heights.samples, cell).map_err(|error| error.to_string())?;
        let centring = Affine3A::from_translation(vec3(size.x, 0.0, size.z) / -2.0);
        let meshes = vec![(Arc::new(mesh), centring, Overrides::default())];
        Ok(Self { baked: Mat3A::from_diagonal(size), meshes, ..Self::default() })
    }

    /// The nodes that share a mesh share its triangles, and the rest are merged into as few meshes as their marks allow.
    pub fn of_file(file: Description, baked: Mat3A, first_material: Material) -> Result<Self, String> {
        let Description { meshes, mut nodes, warnings, .. } = file;
        let baking = DAffine3::from_mat3(baked.as_dmat3());
        nodes.iter_mut().for_each(|node| node.transform = baking * node.transform);
        let mut uses = vec![0; meshes.len()];
        nodes.iter().filter_map(|node| node.mesh).for_each(|mesh| uses[mesh] += 1);
        let mut builder = Builder {
            asset: Self { baked, warnings, ..Self::default() },
            meshes,
            uses,
            first_material,
            shared: BTreeMap::new(),
            hulls: BTreeMap::new(),
            marker_bounds: BTreeMap::new(),
            merged: BTreeMap::new(),
            merged_triangles: 0,
            budget: ShapeBudget::default(),
        };
        for node in &nodes {
            builder.add(node).map_err(|cause| format!("\"{}\": {cause}", node.name))?;
        }
        // The braces move the builder, so that its other fields are freed before the meshes are built.
        let Builder { mut asset, merged, .. } = { builder };
        for (overrides, soup) in merged.into_values() {
            asset.meshes.push((soup.finish()?, Affine3A::IDENTITY, overrides));
        }
        Ok(asset)
    }
}

/// Triangles that are to be one mesh.
#[derive(Default)]
struct Soup {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    runs: Vec<(u32, Material)>,
}

impl Soup {
    fn add(&mut self, Primitive { mut positions, mut triangles, material, .. }: Primitive, transform: &DAffine3) {
        let (first, mirrored) = (self.positions.len() as u32, transform.matrix3.determinant() < 0.0);
        positions.iter_mut().for_each(|at| *at = transform.transform_point3(at.as_dvec3()).as_vec3());
        for triangle in &mut triangles {
            let [a, b, c] = triangle.map(|index| first + index);
            *triangle = if mirrored { [a, c, b] } else { [a, b, c] };
        }
        self.runs.push((self.triangles.len() as u32, Material(material.unwrap_or(0) as u32)));
        if self.triangles.is_empty() && first == 0 {
            (self.positions, self.triangles) = (positions, triangles);
        } else {
            self.positions.extend(positions);
            self.triangles.extend(triangles);
        }
    }

    /// Joins most of the vertices that are equal and near in the list, so that they take less memory while the mesh is
    /// built. Flat shading gives every face its own.
    fn weld(&mut self) {
        let (mut recent, mut kept) = (vec![0; 1 << 16], 0);
        let mut places = Vec::with_capacity(self.positions.len());
        for index in 0..self.positions.len() {
            let bits = self.positions[index].to_array().map(f32::to_bits);
            let hash = bits.iter().fold(0_u32, |hash, word| (hash.rotate_left(13) ^ word).wrapping_mul(0x9e37_79b1));
            let known = &mut recent[(hash >> 16) as usize];
            if *known >= kept || self.positions[*known].to_array().map(f32::to_bits) != bits {
                (self.positions[kept], *known) = (self.positions[index], kept);
                kept += 1;
            }
            places.push(*known as u32);
        }
        self.triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = places[*corner as usize]);
        self.positions.truncate(kept);
        self.positions.shrink_to_fit();
    }

    fn finish(mut self) -> Result<Arc<Mesh>, String> {
        if self.positions.len() > self.triangles.len().max(1 << 16) {
            self.weld();
        }
        let mesh = Mesh::new(&self.positions, &self.triangles).map_err(|error| error.to_string())?;
        Ok(Arc::new(mesh.with_materials(self.runs)))
    }
}

struct Builder {
    asset: MeshAsset,
    meshes: Vec<Vec<Primitive>>,
    /// How many nodes name each mesh.
    uses: Vec<usize>,
    first_material: Material,
    /// Instanced meshes, keyed by the file's mesh and by whether the triangles have materials.
    shared: BTreeMap<(usize, bool), Arc<Mesh>>,
    hulls: BTreeMap<usize, Option<Convex>>,
    marker_bounds: BTreeMap<usize, Bounds>,
    merged: BTreeMap<(Option<u32>, u32, bool), (Overrides, Soup)>,
    merged_triangles: usize,
    budget: ShapeBudget,
}

impl Builder {
    fn add(&mut self, node: &Node) -> Result<(), String> {
        let Node { name, marks, transform, .. } = node;
        let overrides = Overrides { layers: marks.layers, surface: marks.surface(), material: None };
        match (marks.role(), node.mesh) {
            (Role::Spawn, _) => {
                let spawn = self.spawn(node);
                self.asset.spawns.push(spawn);
            }
            (Role::Trigger, _) => match self.hull(node)?.map_or_else(|| self.slab(node), |hull| Ok(Some(hull)))? {
                Some(shape) => self.asset.volumes.push(TriggerVolume {
                    name: name.clone(),
                    targets: marks.targets.clone(),
                    shape,
                    mover: None,
                }),
                None => self.warn(name, marks::NO_VOLUME),
            },
            (role @ (Role::Triangles | Role::Hull), Some(mesh)) => {
                if role == Role::Hull {
                    if let Some(corners) = self.hull(node)? {
                        let own = self.meshes[mesh].first().and_then(|primitive| primitive.material);
                        let material = own.map(|own| Material(self.first_material.0 + own as u32));
                        self.asset.hulls.push((corners, Overrides { material, ..overrides }));
                        return Ok(());
                    }
                    self.warn(name, marks::NOT_FILLED);
                }
                self.add_triangles(mesh, transform, overrides)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// An OBJ has no origins, and nor has an object whose transform was applied. The middle of its mesh stands for one.
    fn spawn(&mut self, node: &Node) -> Affine3A {
        let mut placing = node.transform.as_affine3a();
        if let Some(mesh) = node.mesh.filter(|_| placing.translation == Vec3A::ZERO) {
            let corners = self.meshes[mesh].iter().flat_map(|primitive| &primitive.positions);
            let bounds = *self.marker_bounds.entry(mesh).or_insert_with(|| Bounds::of(corners.copied()));
            if !bounds.is_empty() && !bounds.contains(Vec3::ZERO) {
                placing.translation = placing.transform_point3(bounds.centre()).into();
            }
        }
        placing
    }

    fn warn(&mut self, node: &str, text: &str) {
        self.asset.warnings.push(format!("\"{node}\": {text}"));
    }

    /// The corners of a node's convex hull. A node without a mesh gets the cube that Blender draws for an empty.
    fn hull(&mut self, node: &Node) -> Result<Option<Vec<Vec3>>, String> {
        let hull = self.hulls.entry(node.mesh.unwrap_or(usize::MAX)).or_insert_with(|| {
            let Some(mesh) = node.mesh else {
                return Some(Convex::cuboid(Bounds::around(Vec3::ZERO, Vec3::ONE)));
            };
            let corners = |it: &Primitive| {
                it.triangles.as_flattened().iter().map(|&at| it.positions[at as usize]).collect::<Vec<_>>()
            };
            Convex::hull(&self.meshes[mesh].iter().flat_map(corners).collect::<Vec<_>>())
        });
        let Some(hull) = hull.as_ref().filter(|_| node.transform.matrix3.determinant() != 0.0) else { return Ok(None) };
        self.budget.add(hull, 1)?;
        Ok(Some(hull.vertices().iter().map(|at| node.transform.transform_point3(at.as_dvec3()).as_vec3()).collect()))
    }

    /// The corners of a flat node's hull, once it has been given some thickness.
    fn slab(&mut self, node: &Node) -> Result<Option<Vec<Vec3>>, String> {
        let primitives = node.mesh.iter().flat_map(|&mesh| &self.meshes[mesh]);
        let corners =
            primitives.flat_map(|it| it.triangles.iter().map(|three| three.map(|at| it.positions[at as usize])));
        let placed = |at: Vec3| node.transform.transform_point3(at.as_dvec3()).as_vec3();
        let triangles: Vec<_> = corners.map(|three| three.map(placed)).take(MOST_SLAB_TRIANGLES + 1).collect();
        self.budget.add_corners(triangles.len(), 1)?;
        Ok(marks::slab(&triangles).and_then(|corners| Convex::hull(&corners)).map(|hull| hull.vertices().to_vec()))
    }

    fn add_triangles(&mut self, mesh: usize, transform: &DAffine3, overrides: Overrides) -> Result<(), String> {
        let overrides_of =
            |has_material: bool| Overrides { material: has_material.then_some(self.first_material), ..overrides };
        let placing = transform.as_affine3a();
        let is_large = || self.meshes[mesh].iter().flat_map(|it| &it.triangles).nth(FEW_TRIANGLES).is_some();
        if self.uses[mesh] > 1 && placing.matrix3.determinant().is_normal() && is_large() {
            if !self.shared.contains_key(&(mesh, true)) {
                let mut soups = [Soup::default(), Soup::default()];
                for primitive in &self.meshes[mesh] {
                    soups[usize::from(primitive.material.is_some())].add(primitive.clone(), &DAffine3::IDENTITY);
                }
                for (soup, has_material) in soups.into_iter().zip([false, true]) {
                    self.shared.insert((mesh, has_material), soup.finish()?);
                }
            }
            let parts = self.shared.range((mesh, false)..=(mesh, true)).filter(|(_, it)| it.triangle_count() > 0);
            self.asset.meshes.extend(parts.map(|(&(_, has), shared)| (shared.clone(), placing, overrides_of(has))));
            return Ok(());
        }
        let own = &mut self.meshes[mesh];
        for primitive in if self.uses[mesh] == 1 { std::mem::take(own) } else { own.clone() } {
            self.merged_triangles += primitive.triangles.len().max(primitive.positions.len() / 3);
            if self.merged_triangles > MOST_TRIANGLES {
                return Err(format!("with its copies, the file has more than the limit of {MOST_TRIANGLES} triangles"));
            }
            let has_material = primitive.material.is_some();
            let key = (overrides.layers.map(Layers::bits), overrides.surface.0, has_material);
            self.merged
                .entry(key)
                .or_insert_with(|| (overrides_of(has_material), Soup::default()))
                .1
                .add(primitive, transform);
        }
        Ok(())
    }
}
