//! Compiles and links ESSL in the WebGL of headless Chromium: the program that `SHADEWRIGHT_CHROMIUM` names, or else
//! `chromium` on `PATH`.

use std::io::ErrorKind;
use std::process::Command;

/// Replaces the text of each `<p>` by what WebGL says of the two shaders in its attributes.
const SCRIPT: &str = r#"
for (const p of document.querySelectorAll("p")) {
  const gl = new OffscreenCanvas(1, 1).getContext(p.dataset.api), program = gl.createProgram();
  gl.getSupportedExtensions().forEach((name) => gl.getExtension(name));
  for (const stage of ["vertex", "fragment"]) {
    const shader = gl.createShader(gl[`${stage.toUpperCase()}_SHADER`]);
    gl.shaderSource(shader, p.dataset[stage]), gl.compileShader(shader), gl.attachShader(program, shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) p.append(gl.getShaderInfoLog(shader));
  }
  gl.linkProgram(program);
  p.append(gl.getProgramParameter(program, gl.LINK_STATUS) ? "linked" : gl.getProgramInfoLog(program));
}"#;

const FLAGS: [&str; 9] = [
    "--headless",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--dump-dom",
];

/// For each vertex and fragment shader, WebGL's log unless they link. Version 300 goes to WebGL 2, and the rest to
/// WebGL 1. With no browser, it says so and returns `None`.
#[track_caller]
pub fn link(programs: &[(String, String)]) -> Option<Vec<Result<(), String>>> {
    let quoted = |text: &str| text.replace('&', "&amp;").replace('"', "&quot;");
    let paragraph = |(vertex, fragment): &(String, String)| {
        let api = if vertex.starts_with("#version 300") { "webgl2" } else { "webgl" };
        format!(
            r#"<p data-api="{api}" data-vertex="{}" data-fragment="{}">verdict:</p>"#,
            quoted(vertex),
            quoted(fragment)
        )
    };
    let folder = tempfile::tempdir().expect("there is room for a page");
    let (page, paragraphs) = (folder.path().join("page.html"), programs.iter().map(paragraph).collect::<String>());
    std::fs::write(&page, format!("<!doctype html>{paragraphs}<script>{SCRIPT}</script>")).expect("the folder is new");

    let mut command = Command::new(std::env::var_os("SHADEWRIGHT_CHROMIUM").unwrap_or("chromium".into()));
    command.args(FLAGS).arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    // Chromium does not start its sandbox for root.
    #[cfg(unix)]
    if page.metadata().is_ok_and(|own| std::os::unix::fs::MetadataExt::uid(&own) == 0) {
        command.arg("--no-sandbox");
    }
    let output = match command.arg(&page).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            crate::skip_or_fail("Chromium");
            return None;
        }
        output => output.expect("Chromium starts"),
    };
    let document = String::from_utf8_lossy(&output.stdout);
    let logs = document.split(">verdict:").skip(1).filter_map(|rest| Some(rest.split_once("</p>")?.0));
    let verdicts: Vec<_> = logs.map(|log| if log == "linked" { Ok(()) } else { Err(log.into()) }).collect();
    assert_eq!(verdicts.len(), programs.len(), "Chromium failed: {}", String::from_utf8_lossy(&output.stderr));
    Some(verdicts)
}
