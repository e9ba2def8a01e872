//! Overrides: set by the host, fixed by the caller, or following from others.

use shadewright::{Language, Source, Target};
use shadewright_testing::vulkan::Dispatch;

use crate::{accepts, computes_with, rejects};

const SHADER: &str = "override scale = 1.5; @id(0) override count = 2; override flag: bool = false;
    override twice = count * 2; override area = scale * scale; var<private> start = i32(area) + twice;
    var<workgroup> cells: array<i32, twice>;
    @compute @workgroup_size(1) fn main() {
        cells[opaque.zero + 100] = 7;
        put(start); put(i32(flag && count > 2)); put(cells[twice - 1]);
    }";

fn fixing(text: &str, name: &str, value: &str) -> String {
    let error = shadewright::check(&Source::new("test.wgsl", text).fix_override(name, value)).unwrap_err();
    error.diagnostics()[0].message.clone()
}

#[test]
fn defaults_hold_until_the_host_sets_others() {
    computes_with(|source| source, SHADER, Dispatch::default(), &[6, 0, 7]);
    let specialization = vec![(0, 5), (1, 3f32.to_bits()), (2, 1)];
    computes_with(|source| source, SHADER, Dispatch { specialization, ..Dispatch::default() }, &[19, 1, 7]);
}

#[test]
fn the_caller_fixes_them_by_name_or_id() {
    computes_with(
        |source| source.fix_override("0", "0x5").fix_override("scale", "-3").fix_override("flag", "true"),
        SHADER,
        Dispatch::default(),
        &[19, 1, 7],
    );
    computes_with(|source| source.fix_override("twice", "1"), SHADER, Dispatch::default(), &[3, 0, 7]);
}

#[test]
fn a_fixed_value_is_checked_as_a_pipeline_would() {
    assert_eq!(fixing("override a = 1u;", "b", "1"), "the module has no override `b`");
    assert_eq!(fixing("override a = 1u;", "a", "-1"), "`-1` is no value for this override, which is `u32`");
    assert_eq!(fixing("override a = 1; override b = 4 / a;", "a", "0"), "this divides by zero");
    let sized = "override n = 1; var<workgroup> a: array<f32, n>;";
    assert_eq!(fixing(sized, "n", "0"), "a size is greater than zero, and this is 0");
}

#[test]
fn a_default_need_not_be_a_valid_size() {
    let code = "override n = 0; var<workgroup> a: array<i32, n>; fn f(p: ptr<workgroup, array<i32, n>>) { p[2] = 5; }
        @compute @workgroup_size(1) fn main() { f(&a); put(a[1]); put(a[2]); }";
    computes_with(|source| source, code, Dispatch { specialization: vec![(0, 3)], ..Dispatch::default() }, &[0, 5]);
    accepts("override x: u32; @compute @workgroup_size(x - 1) fn main() {}");
}

#[test]
fn arrays_are_of_one_type_only_if_one_override_sizes_them() {
    let text = "override n = 2; var<workgroup> a: array<f32, n + 1>; fn f(p: ptr<workgroup, array<f32, n + 1>>) {}";
    rejects(&format!("{text} fn g() {{ f(&a); }}"), "this argument must be");
}

#[test]
fn what_a_target_cannot_specialize_is_said() {
    let warning = |text: &str, language| {
        let output = shadewright::compile(&Source::new("test.wgsl", text), &Target::new(language)).unwrap();
        output.warnings()[0].message.clone()
    };
    let text = "override x = 2.0; @compute @workgroup_size(u32(x)) fn main() {}";
    assert_eq!(warning(text, Language::SpirV), "this size is fixed at the default values of its overrides");
    let text = "override x: u32; @compute @workgroup_size(x) fn main() {}";
    assert_eq!(
        warning(text, Language::Hlsl),
        "this override has no default and the target cannot set it, so it is one"
    );
}
