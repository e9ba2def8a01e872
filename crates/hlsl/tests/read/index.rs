//! Uses resolve to their definitions through the index.

use shadewright_base::{Diagnostics, Index, MemoryFiles};
use shadewright_hlsl::{Input, Options, Settings, read};
use shadewright_ir::Module;

#[test]
fn members_overloads_and_qualified_names() {
    let marked = "namespace n { struct S { int a; int get() { return $a; } }; }
float f(float x) { return $x; }
int f(n::$S s) { return s.$get() + $f(1.0); }
cbuffer C { float4 tint; } static float4 copy = $tint;";
    let (text, files, settings) = (marked.replace('$', ""), MemoryFiles(Default::default()), Settings::default());
    let (mut module, mut diagnostics, mut index) = <(Module, Diagnostics, Index)>::default();
    let input = Input { path: "main", text: &text, defines: &[], include_folders: &[], files: &files };
    let options = Options {
        settings: &settings,
        stage: None,
        default_stage: None,
        entry: None,
        spirv_version: (1, 5),
        is_unlinked: true,
    };
    read(&input, &options, &mut module, &mut diagnostics, Some(&mut index));
    assert_eq!(diagnostics.error_count(), 0, "{diagnostics:?}");

    let found = marked.match_indices('$').enumerate().map(|(earlier, (offset, _))| {
        let definition =
            &index.definitions[index.definition_at(&module.sources, "main", (offset - earlier) as u32).unwrap()];
        format!("{:?} {} at {}", definition.kind, definition.detail, module.sources.position(definition.span).unwrap())
    });
    let expected = [
        "Member int at main:1:30",
        "Parameter float at main:2:15",
        "Type struct S at main:1:22",
        "Function int get() at main:1:37",
        "Function float f(float x) at main:2:7",
        "Global float4 at main:4:20",
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}
