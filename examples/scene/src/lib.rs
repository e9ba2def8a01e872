//! Draws one scene on three APIs, with the shaders and structs that `shadewright build` makes of `scene.hlsl`.

pub mod browser;
mod scene;
pub mod vulkan;

/// The bytes of a file that the build has written.
macro_rules! built {
    ($path:expr) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $path))
    };
}
use built;

/// The structs and constants that were generated from the shader.
#[allow(dead_code, unreachable_pub, reason = "it describes the whole interface")]
mod host {
    include!(concat!(env!("OUT_DIR"), "/vulkan/scene/host.rs"));
}

pub const WIDTH: u32 = 384;
pub const HEIGHT: u32 = 256;

/// Red, green, blue and alpha for each pixel, from the top left.
pub type Picture = Vec<u8>;

#[derive(Debug)]
pub enum Error {
    /// What the API needs is not installed.
    Missing(&'static str),
    Failed(String),
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Failed(error.to_string())
    }
}
