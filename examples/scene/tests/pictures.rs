//! The three APIs draw the same picture, and it is the one in the README.

use std::io::Cursor;

use shadewright_scene::browser::{self, Api};
use shadewright_scene::{Error, Picture, vulkan};

/// Drivers round and filter differently, and may disagree about a pixel on an edge.
const TOLERANCE: u8 = 8;
const STRAY_PIXELS: usize = 100;

fn published() -> Picture {
    let mut reader = png::Decoder::new(Cursor::new(include_bytes!("../scene.png"))).read_info().unwrap();
    let mut picture = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut picture).unwrap();
    picture
}

#[test]
fn the_three_pictures_agree() {
    let mut pictures = vec![("the README", published())];
    for (name, drawn) in
        [("Vulkan", vulkan::draw()), ("WebGL", browser::draw(Api::WebGl)), ("WebGPU", browser::draw(Api::WebGpu))]
    {
        let picture = match drawn {
            Err(Error::Missing(what)) => {
                shadewright_testing::skip_or_fail(what);
                continue;
            }
            drawn => drawn.unwrap_or_else(|error| panic!("{name}: {error:?}")),
        };
        for (other_name, other) in &pictures {
            let differs = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > TOLERANCE);
            let strays = picture.chunks(4).zip(other.chunks(4)).filter(differs).count();
            assert!(
                picture.len() == other.len() && strays <= STRAY_PIXELS,
                "{name} and {other_name} differ in {strays} pixels"
            );
        }
        pictures.push((name, picture));
    }
}
