//! Wavefront OBJ: polygons in named groups.

mod mtl;
mod polygon;

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use glam::{Affine2, DAffine3, Vec2, Vec3};

use self::mtl::{number, split_word};
use super::{
    Alpha, Dependencies, Description, Detail, EncodedImage, FileMaterial, MeshFile, NO_KIND, Node, Primitive,
    description::{Budget, MOST_NODES},
    marks::Marks,
    missing_texture,
};
use crate::formats::{colour_bytes, text::decode_lossy};

const NONE: u32 = u32::MAX;
const MOST_CORNERS: usize = 4096;

/// Each line that says something, with its number. One that ends in a backslash goes on in the next.
fn statements(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let end = if text.contains('\n') { '\n' } else { '\r' };
    let lines = (1..).zip(text.split(end).map(str::trim_ascii));
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    std::iter::from_fn(move || {
        let (number, mut line) = lines.next().map(|(number, line)| (number, Cow::Borrowed(line)))?;
        while line.ends_with('\\') {
            let joined = line.to_mut();
            joined.pop();
            joined.extend([" ", lines.next().map_or("", |(_, next)| next)]);
        }
        Some((number, line))
    })
}

/// A line may name one library with spaces in its name, or several.
fn libraries(rest: &str) -> Vec<String> {
    let is_library = |word: &str| word.to_ascii_lowercase().ends_with(".mtl");
    match rest.split_ascii_whitespace().all(is_library) {
        true => rest.split_ascii_whitespace().map(|name| mtl::place("", name)).collect(),
        false => vec![mtl::place("", rest)],
    }
}

pub(super) fn gather(bytes: &[u8], dependencies: &mut Dependencies) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    for (number, line) in statements(&decode_lossy(bytes)) {
        let Some(rest) = line.strip_prefix("mtllib") else { continue };
        for path in libraries(rest.trim_ascii()).into_iter().filter(|path| seen.insert(path.clone())) {
            let Some(library) = dependencies.add_look("", &path).map_err(|cause| format!("line {number}: {cause}"))?
            else {
                continue;
            };
            let entries = mtl::read(&path, &decode_lossy(library), &mut Vec::new());
            for texture in entries.into_iter().filter_map(|entry| entry.texture) {
                dependencies.add_look(&path, &texture).map_err(|cause| format!("{path}: {cause}"))?;
            }
        }
    }
    Ok(())
}

pub(super) fn read(file: &MeshFile, detail: Detail) -> Result<Description<'_>, String> {
    let mut reader = Reader { with_looks: detail == Detail::Looks, ..Reader::default() };
    let text = decode_lossy(&file.bytes.0);
    let mut lines = statements(&text).peekable();
    while let Some((number, line)) = lines.next() {
        let may_be_cut = lines.peek().is_none() && !text.ends_with(['\n', '\r']);
        let fault = reader.fault_of(&line, may_be_cut).filter(|_| may_be_cut || reader.out.warnings.is_empty());
        reader.out.warnings.extend(fault.map(|cause| format!("line {number}: {cause}")));
        reader.statement(&line).map_err(|cause| format!("line {number}: {cause}"))?;
    }
    let is_foreign = |line: &str| !["mtllib", "usemtl", "o", "g", "s"].contains(&split_word(line).0);
    if let Some((_, line)) =
        statements(&text).next().filter(|(_, line)| reader.positions.is_empty() && is_foreign(line))
    {
        return Err(format!("{NO_KIND}, but text that starts `{line:.60}`"));
    }
    let Reader { mut out, libraries, materials, .. } = reader;
    out.nodes.retain(|node| !node.marks.left_out);
    let mut tilings = vec![Affine2::IDENTITY; out.materials.len()];
    let mut pictures = BTreeMap::new();
    for path in libraries {
        let Some(library) = file.named(&path) else {
            out.warnings.push(format!("no material library \"{path}\", so checks are drawn; put it beside the .obj"));
            continue;
        };
        for entry in mtl::read(&path, &decode_lossy(library), &mut out.warnings) {
            let Some(&material) = materials.get(&entry.name) else { continue };
            tilings[material] = entry.tiling;
            let picture = entry.texture.map(|name| {
                *pictures.entry(name).or_insert_with_key(|name| {
                    let bytes = file.named(name).map(Cow::Borrowed);
                    out.warnings.extend(bytes.is_none().then(|| missing_texture(name)));
                    out.pictures.push(EncodedImage { name: name.clone(), bytes });
                    out.pictures.len() - 1
                })
            });
            // Viewers let a texture replace the colour, so exporters leave anything there.
            let colour = if picture.is_some() { Some(Vec3::ONE) } else { entry.colour };
            out.materials[material] = FileMaterial {
                colour: colour.map(|colour| colour.extend(entry.opacity)),
                picture,
                clamp: entry.clamp,
                alpha: if entry.opacity < 1.0 { Alpha::Blended } else { Alpha::Cut(0.5) },
                ..FileMaterial::named(entry.name)
            };
        }
    }
    // The file's V runs up the image.
    let flipped = |uv: Vec2| Vec2::new(uv.x, 1.0 - uv.y);
    for primitive in out.meshes.iter_mut().flatten() {
        let tiling = primitive.material.map_or(Affine2::IDENTITY, |material| tilings[material]);
        primitive.uvs.iter_mut().for_each(|uv| *uv = flipped(tiling.transform_point2(*uv)));
    }
    Ok(out)
}

#[derive(Default)]
struct Reader {
    with_looks: bool,
    out: Description<'static>,
    budget: Budget,
    libraries: BTreeSet<String>,
    materials: HashMap<String, usize>,

    positions: Vec<Vec3>,
    /// It ends with the last position that has one.
    colours: Vec<[u8; 4]>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,

    /// The last `o`. Its groups inherit its marks, and a trigger's its name too.
    object: (String, Marks),
    /// The node that the next face starts.
    next_node: Option<(String, Marks)>,
    material: Option<usize>,
    /// How many primitives have been started.
    started: u32,
    /// For each position: the primitive that last used it, the corner that it was used as, and its vertex there.
    last_use: Vec<(u32, [u32; 2], u32)>,
    corners: Vec<u32>,
    /// How many faces there are, and the corners of the one with fewest.
    faces: usize,
    fewest_corners: usize,
}

/// The numbers before any comment, of which there must be `least`, and how many there are.
fn numbers<const N: usize>(rest: &str, least: usize) -> Result<([f32; N], usize), String> {
    let (mut values, mut count) = ([0.0; N], 0);
    for word in rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#')).take(N) {
        values[count] = number(word).ok_or_else(|| format!("`{word:.40}` is not a number"))?;
        count += 1;
    }
    if count < least { Err(format!("it needs {least} numbers, but has {count}")) } else { Ok((values, count)) }
}

/// An index counts from 1, or back from the last so far.
fn index(word: &str, kind: &str, count: usize) -> Result<u32, String> {
    let written: i64 = word.parse().map_err(|_| format!("`{word:.40}` is not the number of a {kind}"))?;
    match if written < 0 { count as i64 + written } else { written - 1 } {
        index if (0..count as i64).contains(&index) => Ok(index as u32),
        _ => Err(format!("a face names {kind} {written}, but there are {count} so far")),
    }
}

impl Reader {
    /// What is amiss with a face that can still be read. Only a last line without an end may have been cut.
    fn fault_of(&self, line: &str, may_be_cut: bool) -> Option<&'static str> {
        let ("f", rest) = split_word(line) else { return None };
        let corners = || rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#'));
        let is_short = corners().nth(2).is_none();
        if !may_be_cut {
            return is_short.then_some("a face has fewer than three corners; any such is left out");
        }
        let parts = |corner: Option<&str>| corner.unwrap_or_default().split('/').filter(|it| !it.is_empty()).count();
        let is_unlike_the_rest = self.faces > 1 && corners().count() < self.fewest_corners;
        (is_short || is_unlike_the_rest || parts(corners().last()) < parts(corners().next()))
            .then_some("the file ends inside this face, so it is cut short; export or copy it again")
    }

    fn statement(&mut self, line: &str) -> Result<(), String> {
        match split_word(line) {
            ("v", rest) => {
                let (values, count) = numbers::<6>(rest, 3)?;
                let position = Vec3::from_slice(&values);
                if !position.is_finite() {
                    return Err(format!("a vertex is at {position}"));
                }
                self.budget.take(0, 1)?;
                if count == 6 && self.with_looks {
                    let colour = Vec3::from_slice(&values[3..]);
                    let colour = if colour.max_element() > 1.5 { colour / 255.0 } else { colour };
                    self.colours.resize(self.positions.len(), [255; 4]);
                    self.colours.push(colour_bytes(colour.extend(1.0)));
                }
                self.positions.push(position);
                self.last_use.push((0, [NONE; 2], 0));
            }
            // These only change looks, and exporters do write such things as `-1.#IND`.
            ("vt", rest) => self.uvs.push(self.look(rest).map_or(Vec2::ZERO, Vec2::from)),
            ("vn", rest) => self.normals.push(self.look(rest).map_or(Vec3::ZERO, Vec3::from)),
            ("f", rest) => self.face(rest)?,
            (word @ ("o" | "g"), name) => {
                let mut marks = if word == "o" { Marks::default() } else { self.object.1.clone() };
                let mut own = marks.read_name(name);
                if word == "o" {
                    self.object = (own.clone(), marks.clone());
                } else if self.object.1.trigger && own == name {
                    own.clone_from(&self.object.0);
                }
                self.next_node = Some((own, marks));
            }
            ("usemtl", name) => {
                self.material = (!name.is_empty()).then(|| {
                    *self.materials.entry(name.to_owned()).or_insert_with(|| {
                        self.out.materials.push(FileMaterial::named(name));
                        self.out.materials.len() - 1
                    })
                });
            }
            ("mtllib", rest) => self.libraries.extend(libraries(rest)),
            _ => {}
        }
        match (self.started as usize).max(self.materials.len()).max(self.libraries.len()) > MOST_NODES {
            true => Err(format!("the file has more than the limit of {MOST_NODES} groups and changes of material")),
            false => Ok(()),
        }
    }

    fn look<const N: usize>(&self, rest: &str) -> Option<[f32; N]> {
        self.with_looks.then(|| numbers(rest, 1).ok()).flatten().map(|(values, _)| values)
    }

    fn face(&mut self, rest: &str) -> Result<(), String> {
        let Description { nodes, meshes, .. } = &mut self.out;
        if let Some((name, marks)) = self.next_node.take().or_else(|| nodes.is_empty().then(Default::default)) {
            nodes.push(Node { name, mesh: Some(meshes.len()), transform: DAffine3::IDENTITY, marks });
            meshes.push(Vec::new());
        }
        let Some(mesh) = meshes.last_mut() else { return Ok(()) };
        if mesh.last().is_none_or(|last| last.material != self.material) {
            mesh.push(Primitive { material: self.material, ..Primitive::default() });
            self.started += 1;
        }
        let Some(primitive) = mesh.last_mut() else { return Ok(()) };

        self.corners.clear();
        for corner in rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#')) {
            let mut parts = corner.split('/');
            let position = index(parts.next().unwrap_or_default(), "vertex", self.positions.len())? as usize;
            // Files that were stripped of one of these lists often still name it.
            let mut optional = |kind, count| match parts.next() {
                Some(word) if !word.is_empty() && count > 0 => index(word, kind, count),
                _ => Ok(NONE),
            };
            let looks = [optional("texture coordinate", self.uvs.len())?, optional("normal", self.normals.len())?];
            let looks @ [uv, normal] = if self.with_looks { looks } else { [NONE; 2] };
            let last = &mut self.last_use[position];
            if (last.0, last.1) != (self.started, looks) {
                let vertex = primitive.positions.len();
                *last = (self.started, looks, vertex as u32);
                primitive.positions.push(self.positions[position]);
                extend_to(&mut primitive.uvs, vertex, self.uvs.get(uv as usize), Vec2::ZERO);
                extend_to(&mut primitive.normals, vertex, self.normals.get(normal as usize), Vec3::ZERO);
                extend_to(&mut primitive.colours, vertex, self.colours.get(position), [255; 4]);
            }
            self.corners.push(last.2);
            if self.corners.len() > MOST_CORNERS {
                return Err(format!("a face has more than the limit of {MOST_CORNERS} corners"));
            }
        }
        self.fewest_corners = self.corners.len().min(if self.faces == 0 { usize::MAX } else { self.fewest_corners });
        self.faces += 1;
        self.budget.take(self.corners.len().saturating_sub(2), 0)?;
        polygon::cut(&self.corners, &primitive.positions, &mut primitive.triangles);
        Ok(())
    }
}

/// Gives a vertex its value in a list that stays empty until some vertex has one.
fn extend_to<T: Copy>(list: &mut Vec<T>, vertex: usize, value: Option<&T>, usual: T) {
    if value.is_some() || !list.is_empty() {
        list.resize(vertex, usual);
        list.push(value.copied().unwrap_or(usual));
    }
}
