//! What is drawn. Every API is given these same bytes.

use std::f32::consts::TAU;

use crate::host::{self, Light, Scene};
use crate::{HEIGHT, WIDTH};

pub(crate) const BACKGROUND: [f32; 4] = [0.08, 0.09, 0.12, 1.0];
pub(crate) const PATTERN_SIZE: u32 = 32;

/// A position, a normal and a texture coordinate.
pub(crate) type Vertex = [f32; 8];

/// The location of each of those, its first float, and how many it has.
pub(crate) const ATTRIBUTES: [[u32; 3]; 3] =
    [[host::POSITION_LOCATION, 0, 3], [host::NORMAL_LOCATION, 3, 3], [host::UV_LOCATION, 6, 2]];

/// The constant buffer. Its generated struct has all the padding, so no offset is written here.
pub(crate) fn constants() -> Scene {
    let (distance, near, far, zoom, (sin, cos)) = (5.0, 1.0, 10.0, 3.4, 0.9f32.sin_cos());
    let depth = far / (far - near);
    Scene {
        // Both matrices are given by their columns.
        viewProjection: [
            [zoom * HEIGHT as f32 / WIDTH as f32, 0.0, 0.0, 0.0],
            [0.0, zoom, 0.0, 0.0],
            [0.0, 0.0, depth, 1.0],
            [0.0, 0.0, (distance - near) * depth, distance],
        ],
        rotation: [[0.96, 0.28, 0.0, 0.0], [-0.28 * cos, 0.96 * cos, sin, 0.0], [0.28 * sin, -0.96 * sin, cos, 0.0]],
        eye: [0.0, 0.0, -distance],
        shininess: 60.0,
        lights: [
            Light { direction: [-0.48, 0.64, -0.6], color: [1.0, 0.92, 0.8], ..Light::ZERO },
            Light { direction: [0.8, -0.36, -0.48], color: [0.1, 0.18, 0.4], ..Light::ZERO },
        ],
        isTextured: 1,
        ..Scene::ZERO
    }
}

/// The triangles of a torus.
pub(crate) fn vertices() -> Vec<Vertex> {
    const AROUND: u32 = 72;
    const ACROSS: u32 = 36;
    let vertex = |(i, j): (u32, u32)| {
        let (u, v) = (i as f32 / AROUND as f32, j as f32 / ACROSS as f32);
        let ((sin_u, cos_u), (sin_v, cos_v)) = ((u * TAU).sin_cos(), (v * TAU).sin_cos());
        let reach = 1.0 + 0.42 * cos_v;
        [reach * cos_u, reach * sin_u, 0.42 * sin_v, cos_v * cos_u, cos_v * sin_u, sin_v, u * 10.0, v * 4.0]
    };
    let quads = (0..AROUND).flat_map(|i| (0..ACROSS).map(move |j| (i, j)));
    quads
        .flat_map(|(i, j)| [(i, j), (i + 1, j), (i, j + 1), (i, j + 1), (i + 1, j), (i + 1, j + 1)])
        .map(vertex)
        .collect()
}

/// A square of the checked texture, with four bytes to a texel.
pub(crate) fn pattern() -> Vec<u8> {
    let is_light = |texel: u32| (texel % PATTERN_SIZE < PATTERN_SIZE / 2) == (texel / PATTERN_SIZE < PATTERN_SIZE / 2);
    (0..PATTERN_SIZE.pow(2))
        .flat_map(|texel| if is_light(texel) { [225, 215, 190, 255] } else { [200, 50, 15, 255] })
        .collect()
}
