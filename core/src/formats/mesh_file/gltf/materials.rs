//! A material's base colour and transparency.

use std::{borrow::Cow, collections::BTreeSet};

use glam::{Affine2, Mat2, Vec2, Vec3, Vec4};
use gltf_json::{
    Material,
    material::AlphaMode,
    texture::{Info, WrappingMode},
    validation::Checked::Valid,
};

use super::{Root, buffers::Buffers, entry, path_of};
use crate::formats::mesh_file::{Alpha, Description, Detail, EncodedImage, FileMaterial, missing_texture};

/// Which texture coordinates a material takes, and what it does to them.
#[derive(Clone, Copy, Default)]
pub(super) struct Mapping {
    pub set: u32,
    pub transform: Affine2,
}

/// glTF's colours are linear. A gamma of 2.2 is near enough to sRGB.
pub(super) fn gamma_encoded(light: Vec4) -> Vec4 {
    light.truncate().clamp(Vec3::ZERO, Vec3::ONE).powf(1.0 / 2.2).extend(light.w.clamp(0.0, 1.0))
}

/// Its colour, its texture, and whether they give their own light.
fn base(material: &Material) -> (Vec4, Option<&Info>, bool) {
    let (rough, extensions) = (&material.pbr_metallic_roughness, material.extensions.as_ref());
    let (colour, texture) = match extensions.and_then(|it| it.pbr_specular_glossiness.as_ref()) {
        Some(glossy) => (Vec4::from(glossy.diffuse_factor.0), glossy.diffuse_texture.as_ref()),
        None => (Vec4::from(rough.base_color_factor.0), rough.base_color_texture.as_ref()),
    };
    let glow = Vec3::from(material.emissive_factor.0);
    // Baked light is often exported as a glow on black.
    if glow.max_element() > 0.0 && (colour.truncate() == Vec3::ZERO || texture.is_none() && glow.max_element() >= 1.0) {
        return (glow.extend(colour.w), material.emissive_texture.as_ref(), true);
    }
    (colour, texture, extensions.is_some_and(|it| it.unlit.is_some()))
}

/// `None` if a texture has only an image of a kind that cannot be read.
fn image_of(texture: &gltf_json::Texture) -> Option<usize> {
    let webp = || texture.extensions.as_ref()?.others.get("EXT_texture_webp")?.get("source")?.as_u64();
    Some(texture.source.value()).filter(|&image| image != u32::MAX as usize).or_else(|| Some(webp()? as usize))
}

/// The images that materials use for their base colour.
pub(super) fn images_used(root: &Root) -> BTreeSet<usize> {
    let textures = root.materials.iter().filter_map(|material| root.textures.get(base(material).1?.index.value()));
    textures.filter_map(image_of).filter(|&image| image < root.images.len()).collect()
}

pub(super) fn read<'a>(
    buffers: &Buffers<'_, 'a>,
    detail: Detail,
    out: &mut Description<'a>,
) -> Result<Vec<Mapping>, String> {
    let (root, used) = (buffers.root, images_used(buffers.root));
    for (index, image) in root.images.iter().enumerate() {
        let path = image.uri.as_deref().and_then(path_of);
        let bytes = match (&image.uri, image.buffer_view) {
            _ if !used.contains(&index) || path.is_none() && detail == Detail::Shape => Ok(None),
            (Some(uri), _) => buffers
                .at_uri(uri)
                .and_then(|found| found.map(Some).ok_or_else(|| missing_texture(path.as_deref().unwrap_or_default()))),
            (None, Some(view)) => buffers
                .view(view.value())
                .and_then(|bytes| buffers.charge_bytes(bytes.len()).map(|()| Some(Cow::Owned(bytes.to_vec())))),
            (None, None) => Err("it has no data".to_owned()),
        };
        let bytes = bytes.map_err(|cause| out.warnings.push(format!("image {index}: {cause}"))).unwrap_or_default();
        out.pictures.push(EncodedImage { name: path.unwrap_or_else(|| format!("image {index}")), bytes });
    }
    let each = root.materials.iter().enumerate().map(|(index, material)| {
        let name = material.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("material {index}"));
        let (colour, info, unlit) = base(material);
        let fault = |cause| format!("material {index}: {cause}");
        let texture =
            info.map(|info| entry(&root.textures, "texture", info.index.value())).transpose().map_err(fault)?;
        let picture = texture.and_then(image_of);
        picture.iter().try_for_each(|&image| entry(&root.images, "image", image).map(drop)).map_err(fault)?;
        if texture.is_some() && picture.is_none() {
            out.warnings.push(format!("the texture of \"{name:.80}\" cannot be read; export it as PNG, JPEG or WebP"));
        }
        let sampler = texture.and_then(|texture| root.samplers.get(texture.sampler?.value()));
        out.materials.push(FileMaterial {
            name,
            colour: Some(gamma_encoded(colour)),
            picture,
            clamp: sampler.is_some_and(|it| [it.wrap_s, it.wrap_t] == [Valid(WrappingMode::ClampToEdge); 2]),
            alpha: match material.alpha_mode {
                Valid(AlphaMode::Mask) => Alpha::Cut(material.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0)),
                Valid(AlphaMode::Blend) => Alpha::Blended,
                _ => Alpha::Opaque,
            },
            two_sided: material.double_sided,
            unlit,
        });
        Ok(info.map(mapping).unwrap_or_default())
    });
    each.collect()
}

fn mapping(info: &Info) -> Mapping {
    let Some(change) = info.extensions.as_ref().and_then(|it| it.texture_transform.as_ref()) else {
        return Mapping { set: info.tex_coord, transform: Affine2::IDENTITY };
    };
    let matrix = Mat2::from_angle(-change.rotation.0) * Mat2::from_diagonal(Vec2::from(change.scale.0));
    let transform = Affine2::from_mat2_translation(matrix, change.offset.0.into());
    Mapping { set: change.tex_coord.unwrap_or(info.tex_coord), transform }
}
