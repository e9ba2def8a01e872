//! What only other producers of SPIR-V write.

use shadewright::{Source, Target};
use shadewright_testing::vulkan::{Buffer, Dispatch};

use crate::{UNTOUCHED, check_output};

/// `%put` appends an `%int` to the results. `%zero` is 0, but no compiler can know.
const HEAD: &str = r#"
    OpCapability Shader
    %std = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %results %opaque %next
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %ints ArrayStride 4
    OpDecorate %Results Block
    OpMemberDecorate %Results 0 Offset 0
    OpDecorate %results DescriptorSet 0
    OpDecorate %results Binding 0
    OpDecorate %Opaque Block
    OpMemberDecorate %Opaque 0 Offset 0
    %void = OpTypeVoid
    %bool = OpTypeBool
    %int = OpTypeInt 32 1
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %ivec3 = OpTypeVector %int 3
    %ints = OpTypeRuntimeArray %int
    %Results = OpTypeStruct %ints
    %Opaque = OpTypeStruct %int
    %results_ptr = OpTypePointer StorageBuffer %Results
    %result_ptr = OpTypePointer StorageBuffer %int
    %opaque_ptr = OpTypePointer PushConstant %Opaque
    %zero_ptr = OpTypePointer PushConstant %int
    %private_ptr = OpTypePointer Private %int
    %local_ptr = OpTypePointer Function %int
    %procedure = OpTypeFunction %void
    %takes_int = OpTypeFunction %void %int
    %takes_private = OpTypeFunction %void %private_ptr
    %takes_locals = OpTypeFunction %void %local_ptr %local_ptr
    %i0 = OpConstant %int 0
    %i1 = OpConstant %int 1
    %i2 = OpConstant %int 2
    %i3 = OpConstant %int 3
    %i8 = OpConstant %int 8
    %f1 = OpConstant %float 1
    %nan_bits = OpConstant %int 0x7fc00000
    %results = OpVariable %results_ptr StorageBuffer
    %opaque = OpVariable %opaque_ptr PushConstant
    %next = OpVariable %private_ptr Private %i0
    %put = OpFunction %void None %takes_int
    %put_value = OpFunctionParameter %int
    %put_start = OpLabel
    %put_at = OpLoad %int %next
    %put_place = OpAccessChain %result_ptr %results %i0 %put_at
    OpStore %put_place %put_value
    %put_after = OpIAdd %int %put_at %i1
    OpStore %next %put_after
    OpReturn
    OpFunctionEnd
    %main = OpFunction %void None %procedure
    %start = OpLabel
    %local = OpVariable %local_ptr Function %i1
    %zero_place = OpAccessChain %zero_ptr %opaque %i0
    %zero = OpLoad %int %zero_place
"#;

/// `body` goes on from the block `%start` of the entry point. A line `put %x` calls `%put`.
#[track_caller]
fn check(body: &str, functions: &str, expected: &[i32]) {
    let call = |(number, line): (usize, &str)| match line.trim().strip_prefix("put ") {
        Some(value) => format!("%call{number} = OpFunctionCall %void %put {value}\n"),
        None => format!("{line}\n"),
    };
    let text = format!("{HEAD}{body}\nOpReturn\nOpFunctionEnd\n{functions}");
    let Some(module) = shadewright_testing::assemble(&text.lines().enumerate().map(call).collect::<String>()) else {
        return;
    };
    let output = shadewright::compile(&Source::new("test.spv", &module), &Target::spirv()).unwrap();
    let expected: Vec<u32> = expected.iter().map(|value| value.cast_unsigned()).chain([UNTOUCHED]).collect();
    let buffers = vec![Buffer::Storage(vec![UNTOUCHED; expected.len()])];
    check_output(&output, &Dispatch { buffers, push_constants: vec![0], ..Dispatch::default() }, &expected);
}

#[test]
fn phis_change_at_once_and_keep_their_values_after_the_loop() {
    let body = "
        OpBranch %header
        %header = OpLabel
        %a = OpPhi %int %i1 %start %b %latch
        %b = OpPhi %int %i2 %start %a %latch
        %n = OpPhi %int %zero %start %more %latch
        OpLoopMerge %end %latch None
        OpBranch %body
        %body = OpLabel
        %skips = OpIEqual %bool %n %i1
        OpBranchConditional %skips %latch %rest
        %rest = OpLabel
        put %n
        OpBranch %latch
        %latch = OpLabel
        %more = OpIAdd %int %n %i1
        %again = OpSLessThan %bool %more %i3
        OpBranchConditional %again %header %end
        %end = OpLabel
        put %a
        put %b
        put %n
        put %more";
    check(body, "", &[0, 2, 1, 2, 2, 3]);
}

#[test]
fn a_phi_that_starts_undefined_lasts_from_round_to_round() {
    let body = "
        %nothing = OpUndef %int
        OpBranch %header
        %header = OpLabel
        %last = OpPhi %int %nothing %start %n %header
        %n = OpPhi %int %zero %start %more %header
        %is_first = OpIEqual %bool %n %i0
        %shown = OpSelect %int %is_first %i8 %last
        put %shown
        %more = OpIAdd %int %n %i1
        %again = OpSLessThan %bool %more %i3
        OpLoopMerge %end %header None
        OpBranchConditional %again %header %end
        %end = OpLabel";
    check(body, "", &[8, 0, 1]);
}

#[test]
fn the_default_falls_into_a_case_that_is_listed_first() {
    let body = "
        OpSelectionMerge %end None
        OpSwitch %zero %default 1 %one 2 %end
        %default = OpLabel
        put %i8
        OpBranch %one
        %one = OpLabel
        %from = OpPhi %int %i1 %start %i2 %default
        OpBranch %end
        %end = OpLabel
        %result = OpPhi %int %i3 %start %from %one
        put %result";
    check(body, "", &[8, 2]);
}

#[test]
fn a_selection_is_left_early_and_its_values_are_used_after_it() {
    let body = "
        %is_zero = OpIEqual %bool %zero %i0
        OpSelectionMerge %end None
        OpBranchConditional %is_zero %then %then
        %then = OpLabel
        %sum = OpIAdd %int %zero %i3
        %place = OpAccessChain %zero_ptr %opaque %i0
        OpBranchConditional %is_zero %end %skipped
        %skipped = OpLabel
        put %i8
        OpBranch %end
        %unreachable = OpLabel
        OpBranch %end
        %end = OpLabel
        %again = OpLoad %int %place
        put %sum
        put %again";
    check(body, "", &[3, 0]);
}

#[test]
fn pointer_arguments_alias_one_another_and_globals() {
    let body = "
        %first = OpFunctionCall %void %twice %local %local
        %value = OpLoad %int %local
        put %value
        %second = OpFunctionCall %void %watch %next";
    let functions = "
        %twice = OpFunction %void None %takes_locals
        %p = OpFunctionParameter %local_ptr
        %q = OpFunctionParameter %local_ptr
        %twice_start = OpLabel
        OpStore %p %i3
        %seen = OpLoad %int %q
        put %seen
        OpReturn
        OpFunctionEnd
        %watch = OpFunction %void None %takes_private
        %counter = OpFunctionParameter %private_ptr
        %watch_start = OpLabel
        put %i8
        %count = OpLoad %int %counter
        put %count
        OpReturn
        OpFunctionEnd";
    check(body, functions, &[3, 3, 8, 3]);
}

#[test]
fn the_opcode_and_not_the_type_says_whether_integers_are_signed() {
    let body = "
        %minus = OpISub %int %zero %i8
        %shifted = OpShiftRightLogical %int %minus %i3
        put %shifted
        %bits = OpBitcast %uint %minus
        %quotient = OpSDiv %int %bits %i2
        put %quotient
        %least = OpExtInst %int %std UMin %minus %i3
        put %least
        %vector = OpCompositeConstruct %ivec3 %i1 %i2 %i3
        %changed = OpVectorInsertDynamic %ivec3 %vector %i8 %zero
        %mixed = OpVectorShuffle %ivec3 %vector %changed 2 3 0xffffffff
        %picked = OpCompositeExtract %int %mixed 1
        put %picked";
    check(body, "", &[0x1fff_ffff, -4, 3, 8]);
}

#[test]
fn comparisons_and_bounds_treat_a_nan_as_their_opcodes_say() {
    let body = "
        %bits = OpIAdd %int %nan_bits %zero
        %nan = OpBitcast %float %bits
        %differs = OpFOrdNotEqual %bool %nan %f1
        %a = OpSelect %int %differs %i1 %i0
        put %a
        %less = OpFUnordLessThan %bool %nan %f1
        %b = OpSelect %int %less %i1 %i0
        put %b
        %least = OpExtInst %float %std NMin %nan %f1
        %c = OpConvertFToS %int %least
        put %c";
    check(body, "", &[0, 1, 1]);
}
