//! Writing GLSL. Whatever is written must also be accepted by the reader, under the target's rules.

use expect_test::{Expect, expect};
use shadewright_base::{Diagnostics, MemoryFiles};
use shadewright_glsl::{Api, Input, Options, Version, WriteOptions, read, write};
use shadewright_ir::{Module, Stage, text, verify};

use Api::{OpenGl, Vulkan};
use Stage::{Compute, Fragment, Geometry, Vertex};

#[track_caller]
fn module_of(stage: Stage, api: Api, text: &str) -> Module {
    let input = Input { path: "shader", text, defines: &[], include_folders: &[], files: &MemoryFiles::default() };
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    read(
        &input,
        &Options { stage: Some(stage), api: Some(api), ..Options::default() },
        &mut module,
        &mut diagnostics,
        None,
    );
    assert!(!diagnostics.has_errors(), "{:?} in\n{text}", diagnostics.as_slice());
    module
}

/// The text or, after errors, each with its help and the source text that it points to.
#[track_caller]
fn written(module: &Module, api: Api, version: u32) -> String {
    let version = Version::from_number(version).unwrap();
    let mut diagnostics = Diagnostics::default();
    let options = WriteOptions { version, api, is_compatibility: false, keep_unused: true };
    let text = write(module, &options, None, &mut diagnostics);
    text.inspect(|text| _ = module_of(module.entry_points[0].stage, api, text)).unwrap_or_else(|| {
        let errors = diagnostics.into_vec().into_iter().map(|error| {
            let place = module.sources.text(error.span).unwrap_or_default();
            format!("{place}: {}; {}\n", error.message, error.help.unwrap_or_default())
        });
        errors.collect()
    })
}

#[track_caller]
fn check(stage: Stage, api: Api, version: u32, source: &str, expected: Expect) {
    expected.assert_eq(&written(&module_of(stage, api, source), api, version));
}

/// Checks the statements of `main`, in a shader with a few things for them to use.
#[track_caller]
fn check_body(body: &str, expected: Expect) {
    let source = format!(
        "#version 450
        layout(binding = 0) buffer Data {{ int data[]; }};
        int count; float x; vec3 v; mat4 m;
        int bump() {{ return count++; }}
        int twice(int n) {{ return 2 * n; }}
        int add(inout int sum, int n) {{ return sum += n; }}
        void main() {{ {body} }}"
    );
    let text = written(&module_of(Compute, Vulkan, &source), Vulkan, 450);
    expected.assert_eq(&text[text.find("void main").unwrap_or(0)..]);
}

#[track_caller]
fn check_ir(code: &str, expected: Expect) {
    let source = format!("swir 1\nglobal @n: private i32\n{code}\nentry vert \"main\" = @main\n");
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    text::parse("test.swir", &source, &mut module, &mut diagnostics, None);
    verify(&module, &mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
    shadewright_passes::relay_far_exits(&mut module, shadewright_passes::Reach::C).unwrap();
    expected.assert_eq(&written(&module, OpenGl, 330));
}

#[test]
fn expressions_read_as_they_were_written() {
    check_body(
        "v = 2.0 * v.zyx + vec3(x) * (x - (x - 1.0)); v.xy /= 2.0; v = clamp(v, 0.0, x);
        v = mat3(m) * v; m = mat4(1.0) * mat4(x) + x; m *= mat4(mat2(x, 1.0, x, 2.0));
        count = (count & 255) | (count << 2) + -(-count); data[count] += data.length();
        x = count > 0 && (x < 1.0 || x > 2.0) ? 1e-7 : count == 3 ? -0.0 : float(count);",
        expect![[r#"
            void main() {
                v = 2.0 * v.zyx + vec3(x) * (x - (x - 1.0));
                v.xy /= 2.0;
                v = clamp(v, 0.0, x);
                v = mat3(m) * v;
                m = mat4(1.0) * mat4(x) + x;
                m *= mat4(mat2(x, 1.0, x, 2.0));
                count = (count & 0xFF) | ((count << 2) + -(-count));
                data[count] += data.length();
                x = count > 0 && (x < 1.0 || x > 2.0) ? 1e-7 : count == 3 ? -0.0 : float(count);
            }
        "#]],
    );
}

#[test]
fn every_number_can_be_said() {
    check_body(
        "count = -2147483647 - 1; count *= int(0x80000000u); x = 1e38 * 1e38; x = x / uintBitsToFloat(0x7FC00000u);
        x = 0.1; x = 7.038531e-26; double d = 0.1lf; uint u = 4294967295u;",
        expect![[r#"
            void main() {
                count = -2147483647 - 1;
                count *= -2147483647 - 1;
                x = 1.0 / 0.0;
                x /= 0.0 / 0.0;
                x = 0.1;
                x = 7.038530691851209e-26;
                double d = 0.1lf;
                uint u = 0xFFFFFFFFu;
            }
        "#]],
    );
}

#[test]
fn a_value_is_named_only_where_order_matters() {
    check_body(
        "int a = count + twice(count), b = count + bump(), c = bump() + count, d = bump() - bump();
        data[a++] = twice(bump()); data[count] = bump(); a = a++; b += add(b, 1); add(c, c++);
        d = data[0] + atomicAdd(data[1], 1); d = mix(bump(), 2, a > b); a = b = c;",
        expect![[r#"
            void main() {
                int a = count + twice(count);
                int temp = count;
                int b = temp + bump();
                int temp_1 = bump();
                int c = temp_1 + count;
                int temp_2 = bump();
                int d = temp_2 - bump();
                data[a++] = twice(bump());
                int temp_3 = count;
                data[temp_3] = bump();
                int temp_4 = a++;
                a = temp_4;
                int temp_5 = add(b, 1);
                b += temp_5;
                int temp_6 = c++;
                add(c, temp_6);
                int temp_7 = data[0];
                d = temp_7 + atomicAdd(data[1], 1);
                int temp_8 = bump();
                d = a > b ? 2 : temp_8;
                b = c;
                a = c;
            }
        "#]],
    );
}

#[test]
fn control_flow_keeps_its_shape() {
    check_body(
        "for (int i = 0, j = 9; i < j; i++, j--) {
            if (i == 1) continue; else if (i == 2) break; else count++;
        }
        for (int i = 0; ; ) switch (i) { case 0: i++; case 1: case 2: break; default: { int k = i; continue; } }
        while (bump() < 3) x *= 2.0;
        do { count--; } while (count > 0);",
        expect![[r#"
            void main() {
                for (int i = 0, j = 9; i < j; i++, j--) {
                    if (i == 1) {
                        continue;
                    } else if (i == 2) {
                        break;
                    } else {
                        count++;
                    }
                }
                for (int i = 0;;) {
                    switch (i) {
                        case 0:
                            i++;
                        case 1:
                        case 2:
                            break;
                        default: {
                            int k = i;
                            continue;
                        }
                    }
                }
                while (bump() < 3) {
                    x *= 2.0;
                }
                do {
                    count--;
                } while (count > 0);
            }
        "#]],
    );
}

#[test]
fn statements_in_a_loop_header_survive_continue() {
    check_body(
        "for (int i = 0; count + bump() < 9; i += count + bump()) { if (i == 1) continue; data[i] = 0; }
        do { data[0]++; } while (count + bump() < 20);",
        expect![[r#"
            void main() {
                bool repeating = false;
                for (int i = 0;;) {
                    if (repeating) {
                        int temp = count;
                        i += temp + bump();
                    }
                    repeating = true;
                    int temp = count;
                    if (!(temp + bump() < 9)) {
                        break;
                    }
                    if (i == 1) {
                        continue;
                    }
                    data[i] = 0;
                }
                while (true) {
                    data[0]++;
                    int temp = count;
                    if (!(temp + bump() < 20)) {
                        break;
                    }
                }
            }
        "#]],
    );
}

#[test]
fn far_exits_become_flags_and_late_uses_are_declared_early() {
    check_ir(
        "fn @main() {
          loop ^outer body {
            %old: i32 = load @n
            block ^done {
              switch %old {
                case 0i32 { break ^outer }
                case 1i32 { break ^done }
                case default { }
              }
              store @n, 5i32
            }
          } continuing {
            %0: i32 = rem %old, 3i32
            store @n, %0
          }
        }",
        expect![[r#"
            #version 330

            int n;

            void main() {
                int old;
                for (;; n = old - 3 * (old / 3)) {
                    old = n;
                    bool leaving = false;
                    do {
                        bool leaving_1 = false;
                        switch (old) {
                            case 0:
                                leaving = true;
                                break;
                            case 1:
                                leaving_1 = true;
                                break;
                            default:
                                break;
                        }
                        if (leaving) {
                            break;
                        }
                        if (leaving_1) {
                            break;
                        }
                        n = 5;
                    } while (false);
                    if (leaving) {
                        break;
                    }
                }
            }
        "#]],
    );
}

#[test]
fn names_change_only_to_avoid_a_clash() {
    let source = "#version 100
        uniform float gain; attribute float weight;
        struct S { float layout; };
        float round(float x) { return floor(x + 0.5); }
        float f(float gain) { float length = gain; return length; }
        void main() { S flat_ = S(gain); { float gain = 1.0, uint = gain; flat_.layout += uint; } gl_PointSize = round(f(gain)); }";
    check(
        Vertex,
        OpenGl,
        300,
        source,
        expect![[r#"
            #version 300 es

            precision highp float;
            precision highp int;

            struct S {
                float layout_1;
            };

            uniform float gain;

            in float weight;

            float round_1(float x) {
                return floor(x + 0.5);
            }

            float f(float gain) {
                float length = gain;
                return length;
            }

            void main() {
                S flat_ = S(gain);
                float gain_1 = 1.0;
                float uint_1 = gain_1;
                flat_.layout_1 += uint_1;
                gl_PointSize = round_1(f(gain));
            }
        "#]],
    );
    let source = "#version 100\nuniform float layout; uniform sampler2D texture;
        void main() { gl_Position = texture2D(texture, vec2(layout)); }";
    check(
        Vertex,
        OpenGl,
        300,
        source,
        expect![[r#"
            texture2D(texture, vec2(layout)): this needs the built-in function `texture`, which a variable hides; rename that in the source: a name that the host looks up is never changed
            layout: `layout` cannot be a name in GLSL 300 es; rename that in the source: a name that the host looks up is never changed
        "#]],
    );
}

const OLD: &str = "#version 100
    #extension GL_EXT_shader_texture_lod : require
    precision mediump float;
    uniform sampler2D image; uniform lowp vec4 tint; varying highp vec2 uv; varying float level;
    void main() { gl_FragColor = tint * texture2D(image, uv) + texture2DLodEXT(image, uv, level); }";

#[test]
fn an_old_shader_moves_up() {
    check(
        Fragment,
        OpenGl,
        300,
        OLD,
        expect![[r#"
        #version 300 es

        precision mediump float;
        precision mediump int;

        uniform sampler2D image;
        uniform lowp vec4 tint;

        in highp vec2 uv;
        in float level;

        layout(location = 0) out vec4 fragColor;

        void main() {
            fragColor = tint * texture(image, uv) + textureLod(image, uv, level);
        }
    "#]],
    );
    check(
        Fragment,
        OpenGl,
        120,
        OLD,
        expect![[r#"
        #version 120
        #extension GL_ARB_shader_texture_lod : require

        uniform sampler2D image;
        uniform vec4 tint;

        varying vec2 uv;
        varying float level;

        void main() {
            gl_FragColor = tint * texture2D(image, uv) + texture2DLod(image, uv, level);
        }
    "#]],
    );
}

#[test]
fn a_new_shader_moves_down() {
    let source = "#version 330
        uniform sampler2DShadow shadows; uniform int mode; in vec3 place; layout(location = 0) out vec3 color;
        void main() {
            switch (mode % 4) { case 0: case 1: color = dFdx(place); break; default: color.y = texture(shadows, place); }
        }";
    check(
        Fragment,
        OpenGl,
        100,
        source,
        expect![[r#"
        #version 100
        #extension GL_EXT_shadow_samplers : require
        #extension GL_OES_standard_derivatives : require

        precision highp float;
        precision highp int;

        uniform highp sampler2DShadow shadows;
        uniform int mode;

        varying vec3 place;

        void main() {
            int temp = mode - 4 * (mode / 4);
            if (temp == 0 || temp == 1) {
                gl_FragColor.xyz = dFdx(place);
            } else {
                gl_FragColor.xyz.y = shadow2DEXT(shadows, place);
            }
        }
    "#]],
    );
}

#[test]
fn what_a_version_lacks_is_refused_where_it_stands() {
    let source = "#version 330
        flat in int n; out vec4 color; uniform sampler2D image;
        void main() { color = texelFetch(image, ivec2(n >> 1), 0); }";
    check(
        Fragment,
        OpenGl,
        100,
        source,
        expect![[r#"
        texelFetch(image, ivec2(n >> 1), 0): `texelFetch` is not available in GLSL 100; write GLSL 300 es
        n >> 1: this operator is not available in GLSL 100; write GLSL 300 es
        n: an integer as an input or output is not available in GLSL 100; write GLSL 300 es
        n: `flat` is not available in GLSL 100; write GLSL 300 es
    "#]],
    );
}

#[test]
fn a_folded_constant_keeps_the_precision_that_it_gives() {
    let source = "#version 300 es
        precision mediump float;
        const highp float big = 1e6; in float small; in highp float wide; out float result;
        void main() { result = big * 2.0 * small + big * 3.0 * wide; }";
    check(
        Fragment,
        OpenGl,
        300,
        source,
        expect![[r#"
        #version 300 es

        precision mediump float;
        precision highp int;

        in float small;
        in highp float wide;

        out float result;

        void main() {
            const highp float temp = 2000000.0;
            result = temp * small + 3000000.0 * wide;
        }
    "#]],
    );
}

#[test]
fn a_block_states_only_what_its_layout_needs() {
    let source = "#version 450
        #extension GL_EXT_scalar_block_layout : require
        struct Part { float weights[2]; mat2 turn; };
        layout(binding = 0, row_major) uniform A { Part part; layout(align = 128) vec3 far; float near; } a;
        layout(binding = 1, std140) readonly buffer B { float padded[]; };
        layout(binding = 2, scalar) buffer C { vec3 tight[]; };
        layout(constant_id = 1) const int N = 2; shared float cache[N * 2];
        layout(local_size_x_id = 0) in;
        void main() { cache[0] = float(gl_WorkGroupSize.x); }";
    check(
        Compute,
        Vulkan,
        450,
        source,
        expect![[r#"
        #version 450
        #extension GL_EXT_scalar_block_layout : require

        layout(local_size_x = 1, local_size_x_id = 0) in;

        layout(constant_id = 1) const int N = 2;

        struct Part {
            float weights[2];
            mat2 turn;
        };

        layout(binding = 0) uniform A {
            layout(row_major) Part part;
            layout(offset = 128) vec3 far;
            float near;
        } a;

        layout(binding = 1, std140) readonly buffer B {
            float padded[];
        };

        layout(binding = 2, scalar) buffer C {
            vec3 tight[];
        };

        shared float cache[N * 2];

        void main() {
            cache[0] = float(gl_WorkGroupSize.x);
        }
    "#]],
    );
}

#[test]
fn built_ins_are_redeclared_only_where_needed() {
    let source = "#version 330
        invariant gl_Position; out float gl_ClipDistance[2]; uniform int plane = 1;
        void main() { gl_Position = vec4(0.0); gl_ClipDistance[plane] = 1.0; }";
    check(
        Vertex,
        OpenGl,
        330,
        source,
        expect![[r#"
        #version 330

        invariant gl_Position;
        out float gl_ClipDistance[2];

        uniform int plane = 1;

        void main() {
            gl_Position = vec4(0.0);
            gl_ClipDistance[plane] = 1.0;
        }
    "#]],
    );
    let source = "#version 330
        layout(points) in; layout(line_strip, max_vertices = 2) out; in Data { flat int id; } data[];
        void main() { gl_Position = gl_in[0].gl_Position; gl_Layer = data[0].id; EmitVertex(); }";
    check(
        Geometry,
        OpenGl,
        310,
        source,
        expect![[r#"
        #version 310 es
        #extension GL_EXT_geometry_shader : require

        precision highp float;
        precision highp int;

        layout(points) in;
        layout(line_strip, max_vertices = 2) out;

        in Data {
            flat int id;
        } data[];

        void main() {
            gl_Position = gl_in[0].gl_Position;
            gl_Layer = data[0].id;
            EmitVertex();
        }
    "#]],
    );
}

#[test]
fn every_stage_is_written_and_read_back() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/read/shaders");
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let stage = Stage::from_name(path.extension().unwrap().to_str().unwrap()).unwrap();
        let source = std::fs::read_to_string(&path).unwrap();
        let mut module = module_of(stage, Vulkan, &source);
        shadewright_interface::assign(&mut module, &mut Diagnostics::default());
        let text = written(&module, Vulkan, 460);
        assert!(text.starts_with("#version 460\n"), "{path:?}: {text}");
    }
}

#[test]
fn long_chains_and_deep_branches_fit_a_small_stack() {
    let sum = format!("n = n{};", " + n * 2".repeat(5000));
    let tests = format!("n = int(n > 0{});", " && n != 7".repeat(5000));
    let branches = "if (n == 1) n = 2; else ".repeat(990) + "n = 3;";
    let source = format!("#version 330\nint n; void main() {{ {sum} {tests} {branches} }}");
    let work = move || written(&module_of(Vertex, OpenGl, &source), OpenGl, 330);
    let text = std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
    assert_eq!(["n * 2", "n != 7", "else if"].map(|part| text.matches(part).count()), [5000, 5000, 989]);
}

#[test]
fn what_only_old_versions_have_keeps_its_name() {
    let source = "#version 110
        uniform sampler2DShadow shadows; uniform int lane;
        vec4 glow(gl_LightSourceParameters light) { return light.ambient; }
        void main() { gl_FragColor = glow(gl_LightSource[0]) * shadow2D(shadows, gl_Color.xyz); gl_FragColor.wz[lane] = 1.0; }";
    check(
        Fragment,
        OpenGl,
        120,
        source,
        expect![[r#"
        #version 120

        uniform sampler2DShadow shadows;
        uniform int lane;

        vec4 glow(gl_LightSourceParameters light) {
            return light.ambient;
        }

        void main() {
            gl_FragColor = glow(gl_LightSource[0]) * shadow2D(shadows, gl_Color.xyz);
            int component = ivec2(3, 2)[lane];
            gl_FragColor[component] = 1.0;
        }
    "#]],
    );
}
