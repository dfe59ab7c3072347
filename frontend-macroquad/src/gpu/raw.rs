//! The few things that macroquad and miniquad offer no safe way to do. All of the demo's `unsafe` is here.
//!
//! Each function borrows the backend, which exists only on the thread whose OpenGL context is current.

#![allow(unsafe_code, reason = "calls into OpenGL")]

use std::ffi::CStr;

use gardariki_core::formats::Image;
use macroquad::{
    miniquad::{RawId, RenderingBackend, TextureId, gl::*},
    window::get_internal_gl,
};

const GL_RENDERER: u32 = 0x1f01;
const GL_TEXTURE_BINDING_2D: u32 = 0x8069;
const GL_TEXTURE_MAX_ANISOTROPY: u32 = 0x84fe;

/// Lends out macroquad's backend. `work` must not call macroquad, which would borrow it a second time.
pub(super) fn with_backend<T>(work: impl FnOnce(&mut dyn RenderingBackend) -> T) -> T {
    // SAFETY: macroquad checks the thread, and the only callers are in `gpu`, which does not call macroquad.
    work(unsafe { get_internal_gl() }.quad_context)
}

/// Whether the pixels are drawn by the processor, for which fine filtering is too slow.
pub(super) fn is_software(_: &dyn RenderingBackend) -> bool {
    // SAFETY: the driver returns null, or a string that ends in NUL and outlives the context.
    let name = unsafe { glGetString(GL_RENDERER).as_ref().map(|name| CStr::from_ptr(std::ptr::from_ref(name).cast())) };
    let name = name.unwrap_or_default().to_string_lossy().to_lowercase();
    ["llvmpipe", "softpipe", "swiftshader", "software"].iter().any(|software| name.contains(software))
}

/// Has the driver start on what it was given so far, and perhaps `waits` until that is drawn.
pub(super) fn flush(_: &dyn RenderingBackend, waits: bool) {
    // SAFETY: they take nothing, and change no state.
    unsafe { if waits { glFinish() } else { glFlush() } }
}

/// The longest side that a texture may have.
pub(super) fn longest_side(_: &dyn RenderingBackend) -> usize {
    let mut side = 0;
    // SAFETY: this query writes one integer.
    unsafe { glGetIntegerv(GL_MAX_TEXTURE_SIZE, &mut side) };
    side as usize
}

/// Uploads the levels after the first, which miniquad would give the wrong sizes.
pub(super) fn add_mips(gl: &dyn RenderingBackend, texture: TextureId, smaller: &[Image], anisotropic: bool) {
    // SAFETY: each level's pixels are checked against its size, and the binding that miniquad remembers is put back.
    unsafe {
        #[allow(irrefutable_let_patterns, reason = "Apple's platforms have a second kind")]
        let RawId::OpenGl(name) = gl.texture_raw_id(texture) else { return };
        let mut bound = 0;
        glGetIntegerv(GL_TEXTURE_BINDING_2D, &mut bound);
        glBindTexture(GL_TEXTURE_2D, name);
        for (level, Image { width, height, pixels }) in (1..).zip(smaller) {
            assert_eq!(pixels.len(), width * height);
            let (width, height, pixels) = (*width as i32, *height as i32, pixels.as_ptr().cast());
            glTexImage2D(GL_TEXTURE_2D, level, GL_RGBA as i32, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        }
        if anisotropic {
            glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MAX_ANISOTROPY, 8.0);
        }
        glBindTexture(GL_TEXTURE_2D, bound as u32);
    }
}

/// Says whether depth is written, and whether it is brought a little nearer.
pub(super) fn set_depth(_: &dyn RenderingBackend, write: bool, nearer: bool) {
    // SAFETY: plain switches, which miniquad neither uses nor remembers.
    unsafe {
        glDepthMask(write.into());
        if nearer {
            glEnable(GL_POLYGON_OFFSET_FILL);
            glPolygonOffset(-1.0, -2.0);
        } else {
            glDisable(GL_POLYGON_OFFSET_FILL);
        }
    }
}
