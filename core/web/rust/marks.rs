//! What the names and the `userData` of three.js objects say of them. The core reads these as it does a level's.

use std::sync::Arc;

use gardariki_core::{
    collision::{Collider, Convex, Id},
    formats::marks::{self, Marks},
    glam::Vec3,
    simulation::Command,
};

use crate::{
    boundary::{Mail, Outcome, bytes, export, freed, held, hold, reply, words},
    solids::{add_piece, finish},
    worlds::tell,
};

/// With the name that is left once they are taken off.
struct Marked(String, Marks);

fn text() -> Outcome<String> {
    Ok(String::from_utf8(bytes())?)
}

fn corners() -> Vec<Vec3> {
    words(f32::from_le_bytes).as_chunks().0.iter().copied().map(Vec3::from_array).collect()
}

export! {
    /// Takes a name, and a key and a value for each property. A value that is text starts with a quotation mark.
    /// Gives a handle, and replies with its warnings, each ended by a zero. `objects.ts` names the words of the mail.
    fn marks_read(above: u32, properties: u32) {
        let above = held::<Marked>(above).map(|above| above.1.inherited()).unwrap_or_default();
        let (written, mut marks, mut warnings) = (text()?, above.clone(), String::new());
        let name = marks.read_name(&written);
        for _ in 0..properties {
            let (key, value) = (text()?, text()?);
            let words = value.strip_prefix('"');
            if let Err(cause) = marks.read_property(&key, words.unwrap_or(&value), words.is_some()) {
                warnings = warnings + &cause + "\0";
            }
        }
        let flags = [name != written || marks != above, marks.left_out, marks.is_drawn()].map(u32::from);
        let layers = marks.layers.unwrap_or_default().bits();
        Mail::default().put_words([marks.role() as u32, marks.surface().0, layers]).put_words(flags);
        reply(warnings);
        Ok(hold(Marked(name, marks)))
    }

    /// Takes the corners of triangles, and a finish. If they have no hull it gives 1, and the reply says so.
    fn hull_add(layers: u32) {
        let Some(hull) = Convex::wrapping(&corners()) else {
            reply(marks::NOT_FILLED);
            return Ok(1_u32);
        };
        add_piece(hull, finish(&mut Mail::default())?, layers);
        Ok(0)
    }

    /// Takes the corners of triangles. If it adds nothing, the reply says why.
    fn volume_add(world: u32, solid: u32, marked: u32) {
        let (corners, marked) = (corners(), held::<Marked>(marked).ok_or_else(freed)?);
        let slab = || Convex::wrapping(&marks::slab(corners.as_chunks().0)?);
        let Some(hull) = Convex::wrapping(&corners).or_else(slab) else {
            reply(marks::NO_VOLUME);
            return Ok(None);
        };
        let (name, targets) = (marked.0.clone(), marked.1.targets.clone());
        tell(world, Command::AddVolume { on: Id(solid), collider: Arc::new(Collider::from(hull)), name, targets })
    }
}
