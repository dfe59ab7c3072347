//! The meshes that nodes ask for. All are listed and counted before any is read.

use std::collections::BTreeMap;

use glam::DAffine3;

use super::{
    Root,
    buffers::Buffers,
    entry,
    materials::Mapping,
    meshes::{Reader, triangles_in},
    nodes::{children, local},
    posing::Pose,
};
use crate::formats::mesh_file::{Detail, Primitive, description::Budget};

/// One of the file's meshes, in a pose and a place.
struct Part {
    mesh: usize,
    /// The node whose skin or weights deform it.
    poser: Option<usize>,
    transform: DAffine3,
}

enum Recipe {
    Parts(Vec<Part>),
    Ready(Primitive),
}

/// Requests that are equal share a mesh.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Request {
    Mesh(usize, Option<usize>),
    Branch(usize),
    Shape(usize),
}

/// Each request gives the number that its mesh will have.
pub(super) struct Recipes<'a> {
    root: &'a Root,
    /// Each node's transform to the file's space, if there are skins.
    worlds: Vec<DAffine3>,
    list: Vec<Recipe>,
    known: BTreeMap<Request, usize>,
    budget: Budget,
}

impl<'a> Recipes<'a> {
    /// `tops` are the nodes without a parent.
    pub fn new(root: &'a Root, tops: &[usize]) -> Self {
        let mut worlds = Vec::new();
        if !root.skins.is_empty() {
            worlds = vec![DAffine3::IDENTITY; root.nodes.len()];
            let mut waiting: Vec<_> = tops.iter().map(|&top| (top, DAffine3::IDENTITY)).collect();
            while let Some((node, above)) = waiting.pop() {
                worlds[node] = above * local(&root.nodes[node]);
                waiting.extend(children(&root.nodes[node]).map(|child| (child, worlds[node])));
            }
        }
        Self { root, worlds, list: Vec::new(), known: BTreeMap::new(), budget: Budget::default() }
    }

    pub fn mesh(&mut self, mesh: usize) -> Result<usize, String> {
        self.single(Part { mesh, poser: None, transform: DAffine3::IDENTITY })
    }

    /// A node's own mesh, in the node's space. One with a skin is in the file's.
    pub fn of_node(&mut self, node: usize) -> Result<Option<usize>, String> {
        self.part(node, DAffine3::IDENTITY).map(|part| self.single(part)).transpose()
    }

    /// The meshes of a node and all below it as one, in the node's space.
    pub fn of_branch(&mut self, top: usize, buffers: &Buffers) -> Result<usize, String> {
        let nodes = &self.root.nodes;
        if entry(nodes, "node", top)?.skin.is_none() && children(&nodes[top]).next().is_none() {
            return self.of_node(top)?.ok_or_else(|| format!("node {top} has no mesh"));
        }
        self.add(Request::Branch(top), |recipes| {
            let (mut parts, mut waiting) = (Vec::new(), vec![(top, DAffine3::IDENTITY)]);
            while let Some((node, transform)) = waiting.pop() {
                buffers.charge_bytes(size_of::<Part>())?;
                waiting.extend(children(&nodes[node]).map(|child| (child, transform * local(&nodes[child]))));
                let unskinned = nodes[node].skin.and(recipes.worlds.get(top)).map(DAffine3::inverse);
                parts.extend(recipes.part(node, unskinned.unwrap_or(transform)));
            }
            Ok(Recipe::Parts(parts))
        })
    }

    /// A physics shape, by a number of the caller's.
    pub fn shape(&mut self, number: usize, make: impl FnOnce() -> Result<Primitive, String>) -> Result<usize, String> {
        self.add(Request::Shape(number), |_| make().map(Recipe::Ready))
    }

    fn part(&self, index: usize, transform: DAffine3) -> Option<Part> {
        let node = &self.root.nodes[index];
        let poser = (node.skin.is_some() || node.weights.is_some()).then_some(index);
        Some(Part { mesh: node.mesh?.value(), poser, transform })
    }

    fn single(&mut self, part: Part) -> Result<usize, String> {
        self.add(Request::Mesh(part.mesh, part.poser), |_| Ok(Recipe::Parts(vec![part])))
    }

    fn add(&mut self, request: Request, make: impl FnOnce(&Self) -> Result<Recipe, String>) -> Result<usize, String> {
        if let Some(&known) = self.known.get(&request) {
            return Ok(known);
        }
        let recipe = make(self)?;
        match &recipe {
            Recipe::Ready(ready) => self.budget.take(ready.triangles.len(), ready.positions.len())?,
            Recipe::Parts(parts) => {
                for part in parts {
                    for primitive in &entry(&self.root.meshes, "mesh", part.mesh)?.primitives {
                        // Lines count a little too, so that posing many of them over and over has an end.
                        self.budget.take(triangles_in(self.root, primitive), usize::from(part.poser.is_some()))?;
                    }
                }
            }
        }
        self.known.insert(request, self.list.len());
        self.list.push(recipe);
        Ok(self.list.len() - 1)
    }

    pub fn make(self, buffers: &Buffers, mappings: &[Mapping], detail: Detail) -> Result<Vec<Vec<Primitive>>, String> {
        let Self { root, worlds, list, budget, .. } = self;
        let mut reader = Reader { buffers, mappings, detail, budget };
        let mut make = |recipe| match recipe {
            Recipe::Ready(ready) => Ok(vec![ready]),
            Recipe::Parts(parts) => parts.iter().try_fold(Vec::new(), |mut all, part: &Part| {
                all.extend(part.read(&mut reader, &worlds).map_err(|cause| {
                    let name = root.meshes[part.mesh].name.as_ref().map(|name| format!(" (\"{name:.80}\")"));
                    format!("mesh {}{}: {cause}", part.mesh, name.unwrap_or_default())
                })?);
                Ok(all)
            }),
        };
        list.into_iter().map(&mut make).collect()
    }
}

impl Part {
    fn read(&self, reader: &mut Reader, worlds: &[DAffine3]) -> Result<Vec<Primitive>, String> {
        let root = reader.buffers.root;
        let (mesh, poser) = (&root.meshes[self.mesh], self.poser.map(|node| &root.nodes[node]));
        let weights = poser.and_then(|node| node.weights.as_deref()).or(mesh.weights.as_deref()).unwrap_or_default();
        let joints = poser.and_then(|node| node.skin).map(|skin| {
            let joints = entry(&root.skins, "skin", skin.value())?.joints(reader.buffers, worlds);
            joints.map_err(|cause| format!("skin {}: {cause}", skin.value()))
        });
        let (pose, mut all) = (Pose { weights, joints: joints.transpose()?.unwrap_or_default() }, Vec::new());
        for primitive in &mesh.primitives {
            let Some(mut read) = reader.primitive(primitive, &pose)? else { continue };
            if self.transform != DAffine3::IDENTITY {
                read.positions.iter_mut().for_each(|at| *at = self.transform.transform_point3(at.as_dvec3()).as_vec3());
            }
            if let Some(position) = read.positions.iter().find(|position| !position.is_finite()) {
                return Err(format!("a vertex is at {position}"));
            }
            all.push(read);
        }
        Ok(all)
    }
}
