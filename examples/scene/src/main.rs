//! Writes `vulkan.png`, `webgl.png` and `webgpu.png` into the folder that it is given.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use shadewright_scene::browser::{self, Api};
use shadewright_scene::{Error, HEIGHT, Picture, WIDTH, vulkan};

fn main() -> ExitCode {
    let folder = std::env::args_os().nth(1).map_or_else(|| ".".into(), PathBuf::from);
    let mut status = ExitCode::SUCCESS;
    for (name, picture) in
        [("vulkan", vulkan::draw()), ("webgl", browser::draw(Api::WebGl)), ("webgpu", browser::draw(Api::WebGpu))]
    {
        let path = folder.join(name).with_extension("png");
        match picture.and_then(|picture| save(&picture, &path)) {
            Ok(()) => println!("wrote {}", path.display()),
            Err(Error::Missing(what)) => println!("skipped {name}: {what} is not installed"),
            Err(Error::Failed(cause)) => {
                eprintln!("{name} failed: {cause}");
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}

fn save(picture: &Picture, path: &Path) -> Result<(), Error> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut encoder = png::Encoder::new(File::create(path)?, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Rgba);
    Ok(encoder.write_header()?.write_image_data(picture)?)
}
