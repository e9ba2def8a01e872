//! Draws in headless Chromium: the program that `SHADEWRIGHT_CHROMIUM` names, or else `chromium` on `PATH`.
//!
//! The page in `web/` is served on localhost with the shaders, their reflection and the scene, and posts its picture back.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tiny_http::{Header, Response, Server};

use crate::{Error, HEIGHT, Picture, WIDTH, built, scene};

/// How long the browser may keep silent.
const PATIENCE: Duration = Duration::from_secs(120);

const FLAGS: [&str; 11] = [
    "--headless",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

#[derive(Clone, Copy, Debug)]
pub enum Api {
    WebGl,
    WebGpu,
}

pub fn draw(api: Api) -> Result<Picture, Error> {
    let server = Server::http("127.0.0.1:0").map_err(|error| Error::Failed(error.to_string()))?;
    let profile = tempfile::tempdir()?;
    let mut browser = start(&format!("http://{}/#{api:?}", server.server_addr()), profile.path())?;
    let picture = serve(&server);
    browser.kill().and_then(|()| browser.wait())?;
    picture
}

fn start(address: &str, profile: &Path) -> Result<Child, Error> {
    let mut command = Command::new(std::env::var_os("SHADEWRIGHT_CHROMIUM").unwrap_or("chromium".into()));
    command.args(FLAGS).arg(format!("--user-data-dir={}", profile.display()));
    // Chromium does not start its sandbox for root.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&profile.metadata()?) == 0 {
        command.arg("--no-sandbox");
    }
    match command.arg(address).stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => Err(Error::Missing("Chromium")),
        child => Ok(child?),
    }
}

/// Answers the page until it posts its picture, or what went wrong.
fn serve(server: &Server) -> Result<Picture, Error> {
    while let Some(mut request) = server.recv_timeout(PATIENCE)? {
        let mut posted = Vec::new();
        request.as_reader().read_to_end(&mut posted)?;
        let (path, kind) =
            (request.url(), if request.url().ends_with(".js") { "text/javascript" } else { "text/html" });
        let response = match (path, file(path)) {
            ("/picture", _) => return Ok(posted),
            ("/error", _) => return Err(Error::Failed(String::from_utf8_lossy(&posted).into())),
            (_, Some(bytes)) => Response::from_data(bytes),
            (_, None) => Response::from_data([]).with_status_code(404),
        };
        request.respond(response.with_header(Header::from_bytes("Content-Type", kind).expect("it is ASCII")))?;
    }
    Err(Error::Failed("the browser sent no picture".into()))
}

fn file(path: &str) -> Option<Vec<u8>> {
    Some(match path {
        "/" => br#"<!doctype html><script type="module" src="main.js"></script>"#.into(),
        "/main.js" => include_bytes!("../web/main.js").into(),
        "/scene.js" => include_bytes!("../web/scene.js").into(),
        "/webgl.js" => include_bytes!("../web/webgl.js").into(),
        "/webgpu.js" => include_bytes!("../web/webgpu.js").into(),
        "/webgl/vert.glsl" => built!("webgl/scene/vert.glsl").into(),
        "/webgl/frag.glsl" => built!("webgl/scene/frag.glsl").into(),
        "/webgl/reflection.json" => built!("webgl/scene/reflection.json").into(),
        "/webgpu/vert.wgsl" => built!("webgpu/scene/vert.wgsl").into(),
        "/webgpu/frag.wgsl" => built!("webgpu/scene/frag.wgsl").into(),
        "/webgpu/reflection.json" => built!("webgpu/scene/reflection.json").into(),
        "/constants" => bytemuck::bytes_of(&scene::constants()).into(),
        "/vertices" => bytemuck::cast_slice(&scene::vertices()).into(),
        "/pattern" => scene::pattern(),
        "/settings.json" => {
            let (background, size) = (scene::BACKGROUND, scene::PATTERN_SIZE);
            format!(r#"{{"width": {WIDTH}, "height": {HEIGHT}, "background": {background:?}, "patternSize": {size}}}"#)
                .into()
        }
        _ => return None,
    })
}
