//! Draws one point with a pair of GLSL shaders on the system's OpenGL driver, through EGL with no window.
//!
//! The context is a desktop one with the compatibility profile, which takes ESSL too.

#![expect(unsafe_code, reason = "OpenGL is a C API, and running a shader is the only proof of what it computes")]

use std::sync::LazyLock;

use glow::HasContext;
use khronos_egl as egl;

/// The pixel that is drawn, in a target of 4 by 4.
pub const PIXEL: (i32, i32) = (2, 1);

/// The value of a uniform. Vectors may be many, for an array.
#[derive(Clone, Debug)]
pub enum Uniform {
    Int(i32),
    Float(f32),
    Vec4(Vec<f32>),
    IVec4(Vec<i32>),
    UVec4(Vec<u32>),
}

/// What the shaders are run with. The vertex shader must put its point at the origin.
#[derive(Clone, Debug, Default)]
pub struct Draw {
    /// Each must be active, under this very name.
    pub uniforms: Vec<(&'static str, Uniform)>,
    /// The binding and the words of each uniform buffer.
    pub buffers: Vec<(u32, Vec<u32>)>,
    /// The unit of each texture and a number N. It is 4 by 4, and the texel at (x, y) is (N, x, y, 1).
    pub textures: Vec<(u32, f32)>,
    pub first_vertex: i32,
    pub base_instance: u32,
    /// How many instances come before the one whose colour is seen.
    pub earlier_instances: i32,
}

type Egl = egl::DynamicInstance<egl::EGL1_5>;

/// The colour that the shaders give the point. With no driver, it says so and returns `None`.
#[track_caller]
pub fn run(vertex: &str, fragment: &str, draw: &Draw) -> Option<[f32; 4]> {
    // SAFETY: the library is the system's EGL.
    static EGL: LazyLock<Option<Egl>> = LazyLock::new(|| unsafe { Egl::load_required() }.ok());

    let Some((egl, (display, context))) = EGL.as_ref().and_then(|egl| Some((egl, open(egl)?))) else {
        crate::skip_or_fail("an OpenGL driver with surfaceless EGL");
        return None;
    };
    // SAFETY: the context is current on this thread, and each slice is as long as the call that takes it is told.
    let color = unsafe {
        let gl = glow::Context::from_loader_function(|name| {
            egl.get_proc_address(name).map_or(std::ptr::null(), |it| it as _)
        });
        link(&gl, vertex, fragment).and_then(|program| bind(&gl, program, draw)).and_then(|()| render(&gl, draw))
    };
    egl.make_current(display, None, None, None)
        .and_then(|()| egl.destroy_context(display, context))
        .expect("it is open");
    match color {
        Ok(color) => Some(color),
        Err(log) => panic!("{log}\n{vertex}\n{fragment}"),
    }
}

/// Makes a new context current.
fn open(egl: &Egl) -> Option<(egl::Display, egl::Context)> {
    const SURFACELESS_MESA: egl::Enum = 0x31DD;
    // SAFETY: this platform has no native display.
    let display =
        unsafe { egl.get_platform_display(SURFACELESS_MESA, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE]) }.ok()?;
    egl.initialize(display).and_then(|_| egl.bind_api(egl::OPENGL_API)).ok()?;
    let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
    let config = egl.choose_first_config(display, &wanted).ok()??;
    let context = egl.create_context(display, config, None, &[egl::NONE]).ok()?;
    egl.make_current(display, None, None, Some(context)).ok()?;
    Some((display, context))
}

unsafe fn link(gl: &glow::Context, vertex: &str, fragment: &str) -> Result<glow::Program, String> {
    unsafe {
        let program = gl.create_program()?;
        for (stage, text) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
            let shader = gl.create_shader(stage)?;
            gl.shader_source(shader, text);
            gl.compile_shader(shader);
            if !gl.get_shader_compile_status(shader) {
                return Err(gl.get_shader_info_log(shader));
            }
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        if gl.get_program_link_status(program) { Ok(program) } else { Err(gl.get_program_info_log(program)) }
    }
}

unsafe fn bind(gl: &glow::Context, program: glow::Program, draw: &Draw) -> Result<(), String> {
    unsafe {
        gl.use_program(Some(program));
        for (name, value) in &draw.uniforms {
            let location = gl.get_uniform_location(program, name).ok_or(format!("there is no uniform `{name}`"))?;
            match value {
                Uniform::Int(value) => gl.uniform_1_i32(Some(&location), *value),
                Uniform::Float(value) => gl.uniform_1_f32(Some(&location), *value),
                Uniform::Vec4(values) => gl.uniform_4_f32_slice(Some(&location), values),
                Uniform::IVec4(values) => gl.uniform_4_i32_slice(Some(&location), values),
                Uniform::UVec4(values) => gl.uniform_4_u32_slice(Some(&location), values),
            }
        }
        for (binding, words) in &draw.buffers {
            let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_ne_bytes()).collect();
            gl.bind_buffer_base(glow::UNIFORM_BUFFER, *binding, Some(gl.create_buffer()?));
            gl.buffer_data_u8_slice(glow::UNIFORM_BUFFER, &bytes, glow::STATIC_DRAW);
        }
        for &(unit, number) in &draw.textures {
            gl.active_texture(glow::TEXTURE0 + unit);
            gl.bind_texture(glow::TEXTURE_2D, Some(gl.create_texture()?));
            let texels = (0..16u8).flat_map(|index| [number, (index % 4).into(), (index / 4).into(), 1.0]);
            let bytes: Vec<u8> = texels.flat_map(f32::to_ne_bytes).collect();
            let pixels = glow::PixelUnpackData::Slice(Some(&bytes));
            gl.tex_image_2d(glow::TEXTURE_2D, 0, glow::RGBA32F as i32, 4, 4, 0, glow::RGBA, glow::FLOAT, pixels);
            for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                gl.tex_parameter_i32(glow::TEXTURE_2D, filter, glow::NEAREST as i32);
            }
        }
        Ok(())
    }
}

unsafe fn render(gl: &glow::Context, draw: &Draw) -> Result<[f32; 4], String> {
    let mut bytes = [[0; 4]; 4];
    let error = unsafe {
        let target = Some(gl.create_renderbuffer()?);
        gl.bind_renderbuffer(glow::RENDERBUFFER, target);
        gl.renderbuffer_storage(glow::RENDERBUFFER, glow::RGBA32F, 4, 4);
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer()?));
        gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, glow::RENDERBUFFER, target);
        gl.clear(glow::COLOR_BUFFER_BIT);
        gl.viewport(PIXEL.0, PIXEL.1, 1, 1);
        let instances = draw.earlier_instances + 1;
        gl.draw_arrays_instanced_base_instance(glow::POINTS, draw.first_vertex, 1, instances, draw.base_instance);
        let pixel = glow::PixelPackData::Slice(Some(bytes.as_flattened_mut()));
        gl.read_pixels(PIXEL.0, PIXEL.1, 1, 1, glow::RGBA, glow::FLOAT, pixel);
        gl.get_error()
    };
    if error == glow::NO_ERROR { Ok(bytes.map(f32::from_ne_bytes)) } else { Err(format!("OpenGL error {error:#x}")) }
}
