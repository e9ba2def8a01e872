//! Uses resolve to their definitions through the index.

use expect_test::{Expect, expect};
use shadewright_base::{Diagnostics, Index, MemoryFiles};
use shadewright_glsl::{Input, Options, read};
use shadewright_ir::{Module, Stage};

const HEADER: &str = "#define SCALE 2.0\nstruct Light { vec3 color; };\nfloat shade(Light l) { return l.color.x; }";

/// Checks where each name that has a `$` before it is defined. The shader may include `header`.
#[track_caller]
fn resolves(marked: &str, expected: Expect) {
    let marked = format!("#version 460\n#line 1\n{marked}");
    let (text, files) = (marked.replace('$', ""), MemoryFiles([("header".into(), HEADER.into())].into()));
    let (mut module, mut diagnostics, mut index) = <(Module, Diagnostics, Index)>::default();
    let input = Input { path: "main", text: &text, defines: &[], include_folders: &[], files: &files };
    let options = Options { stage: Some(Stage::Fragment), ..Options::default() };
    read(&input, &options, &mut module, &mut diagnostics, Some(&mut index));
    assert_eq!(diagnostics.error_count(), text.matches("mistake").count(), "{diagnostics:?}");

    let mut lines = String::new();
    for (earlier, (offset, _)) in marked.match_indices('$').enumerate() {
        let Some(id) = index.definition_at(&module.sources, "main", (offset - earlier) as u32) else {
            lines += "nothing\n";
            continue;
        };
        let definition = &index.definitions[id];
        let (name, at) = (&module.names[definition.name], module.sources.position(definition.span).unwrap());
        let parent = definition.parent.map(|id| format!(" of {}", &module.names[index.definitions[id].name]));
        lines +=
            &format!("{name}: {:?}{} at {at}, {}\n", definition.kind, parent.unwrap_or_default(), definition.detail);
    }
    expected.assert_eq(&lines);
}

#[test]
fn the_innermost_declaration_wins() {
    let text = "float x;
void f(int x) { $x++; }
void main() {
    vec2 x = vec2($x);
    for (uint x = 0; $x < 2; $x++) {}
    ($x).y = 1.0;
}";
    resolves(
        text,
        expect![[r#"
        x: Parameter of f at main:2:12, int
        x: Global at main:1:7, float
        x: Local of main at main:5:15, uint
        x: Local of main at main:5:15, uint
        x: Local of main at main:4:10, vec2
    "#]],
    );
}

#[test]
fn constants_and_parameters_that_are_never_written() {
    let text = "const int N = 2;
layout(constant_id = 0) const int M = $N;
layout(location = $N) out float a[$N];
int f(int n) { return $n + $M; }
void main() {}";
    resolves(
        text,
        expect![[r#"
        N: Constant at main:1:11, int
        N: Constant at main:1:11, int
        N: Constant at main:1:11, int
        n: Parameter of f at main:4:11, int
        M: Constant at main:2:35, int
    "#]],
    );
}

#[test]
fn members_of_structs_and_blocks() {
    let text = "struct S { float a; };
layout(binding = 0) uniform Named { S s; float a; } named;
layout(binding = 1) uniform Anonymous { vec2 a; };
void main() { float x = $named.$s.$a + named.$a + $a.$x + S(1.0).$a; }";
    resolves(
        text,
        expect![[r#"
        named: Global at main:2:53, Named
        s: Member of Named at main:2:39, S
        a: Member of S at main:1:18, float
        a: Member of Named at main:2:48, float
        a: Member of Anonymous at main:3:46, vec2
        nothing
        a: Member of S at main:1:18, float
    "#]],
    );
}

#[test]
fn a_call_resolves_to_the_overload_that_is_chosen() {
    let text = "void f(int i) {}
void f(vec2 v) {}
void later(out float x);
void main() { float x; $f(vec2(1)); $f(1); $later(x); $sin(x); }
void $later(out float x) { x = 1.0; }";
    resolves(
        text,
        expect![[r#"
        f: Function at main:2:6, void f(vec2 v)
        f: Function at main:1:6, void f(int i)
        later: Function at main:3:6, void later(out float x)
        nothing
        later: Function at main:3:6, void later(out float x)
    "#]],
    );
}

#[test]
fn types_in_declarations_and_constructors() {
    let text = "struct S { int i; };
struct T { $S s; };
$T f($S s) { return $T($S[](s)[0]); }
void main() { struct S { bool b; }; $S s; }";
    resolves(
        text,
        expect![[r#"
            S: Type at main:1:8, struct S
            T: Type at main:2:8, struct T
            S: Type at main:1:8, struct S
            T: Type at main:2:8, struct T
            S: Type at main:1:8, struct S
            S: Type of main at main:4:22, struct S
        "#]],
    );
}

#[test]
fn macros_and_the_names_in_their_bodies_and_arguments() {
    let text = "float gain;
#define AMPLIFY(x) ((x) * $gain)
#ifdef $AMPLIFY
void main() { float level; $AMPLIFY($level); }
#endif";
    resolves(
        text,
        expect![[r#"
        gain: Global at main:1:7, float
        AMPLIFY: Macro at main:2:9, #define AMPLIFY(x) ((x) * gain)
        AMPLIFY: Macro at main:2:9, #define AMPLIFY(x) ((x) * gain)
        level: Local of main at main:4:21, float
    "#]],
    );
}

#[test]
fn across_an_include() {
    resolves(
        "#include \"header\"\nvoid main() { $Light l; l.$color *= $shade(l) * $SCALE; }",
        expect![[r#"
            Light: Type at header:2:8, struct Light
            color: Member of Light at header:2:21, vec3
            shade: Function at header:3:7, float shade(Light l)
            SCALE: Macro at header:1:9, #define SCALE 2.0
        "#]],
    );
}

#[test]
fn around_mistakes() {
    resolves(
        "void main() { float x = mistake; other_mistake($x); $x = 1.0; }",
        expect![[r#"
        x: Local of main at main:1:21, float
        x: Local of main at main:1:21, float
    "#]],
    );
}
