//! Reads modules that `spirv-as` makes, and shows them as the text IR.

use expect_test::{Expect, expect};
use shadewright_base::{Diagnostics, limits};
use shadewright_ir::text::{PrintOptions, print};
use shadewright_testing::assemble;

const TYPES: &str = "
    %void = OpTypeVoid
    %bool = OpTypeBool
    %int = OpTypeInt 32 1
    %procedure = OpTypeFunction %void
    %i0 = OpConstant %int 0
    %i1 = OpConstant %int 1";

/// A compute shader.
fn module(capabilities: &str, annotations: &str, declarations: &str, body: &str) -> String {
    let addressing = if capabilities.contains("Physical") { "PhysicalStorageBuffer64" } else { "Logical" };
    format!(
        "OpCapability Shader\n{capabilities}\nOpMemoryModel {addressing} GLSL450\nOpEntryPoint GLCompute %main \"main\"\n\
         OpExecutionMode %main LocalSize 1 1 1\n{annotations}{TYPES}\n{declarations}\n\
         %main = OpFunction %void None %procedure\n%start = OpLabel\n{body}\nOpReturn\nOpFunctionEnd"
    )
}

/// The text IR without its header and entry point, or the first error.
fn read(bytes: &[u8]) -> Result<String, String> {
    let mut diagnostics = Diagnostics::default();
    let module = shadewright_spirv::read(bytes, &|_, _| true, &mut diagnostics);
    if let Some(error) = diagnostics.as_slice().first() {
        return Err(error.message.clone());
    }
    let text = print(&module, &PrintOptions::default());
    let lines = text.lines().skip(2).filter(|line| !line.is_empty() && !line.starts_with("entry "));
    Ok(lines.map(|line| format!("{line}\n")).collect())
}

#[track_caller]
fn check(text: &str, expected: Expect) {
    if let Some(bytes) = assemble(text) {
        expected.assert_eq(&read(&bytes).unwrap_or_else(|error| error));
    }
}

fn optimized_loop() -> String {
    let declarations = "%ptr = OpTypePointer Private %int\n%total = OpVariable %ptr Private";
    let body = "
        %limit = OpLoad %int %total
        OpBranch %header
        %header = OpLabel
        %sum = OpPhi %int %i0 %start %new %body
        %i = OpPhi %int %i0 %start %next %body
        %goes_on = OpSLessThan %bool %i %limit
        OpLoopMerge %end %body DontUnroll
        OpBranchConditional %goes_on %body %end
        %body = OpLabel
        %next = OpIAdd %int %i %i1
        %new = OpIAdd %int %sum %i
        OpBranch %header
        %end = OpLabel
        %is_small = OpSLessThan %bool %sum %i1
        OpSelectionMerge %joined None
        OpBranchConditional %is_small %small %joined
        %small = OpLabel
        OpBranch %joined
        %joined = OpLabel
        %result = OpPhi %int %i1 %small %sum %end
        OpStore %total %result";
    module("", "OpName %sum \"sum\"\nOpName %i \"i\"", declarations, body)
}

#[test]
fn phis_come_back_as_a_counted_loop_and_a_choice() {
    check(
        &optimized_loop(),
        expect![[r#"
        global @0: private i32
        fn @1() {
          %0: i32 = load @0
          %sum: ptr<function, i32> = var 0i32
          loop [dont_unroll] init {
            %i: ptr<function, i32> = var 0i32
          } test {
            %1: i32 = load %i
            %2: bool = less %1, %0
            yield %2
          } body {
            %3: i32 = load %sum
            %4: i32 = load %i
            %5: i32 = add %3, %4
            store %sum, %5
          } continuing {
            %6: i32 = load %i
            %7: i32 = add %6, 1i32
            store %i, %7
          }
          %8: i32 = load %sum
          %9: bool = less %8, 1i32
          %10: i32 = if %9 {
            yield 1i32
          } else {
            %11: i32 = load %sum
            yield %11
          }
          store @0, %10
        }
    "#]],
    );
}

#[test]
fn one_struct_serves_several_layouts_and_groups_decorate_it() {
    let annotations = r#"
        OpName %near "S"
        OpName %far "S"
        OpDecorate %first Offset 0
        %first = OpDecorationGroup
        OpGroupMemberDecorate %first %near 0 %far 0 %In 0 %Out 0
        OpDecorate %blocks Block
        %blocks = OpDecorationGroup
        OpGroupDecorate %blocks %In %Out
        OpMemberDecorate %near 1 Offset 4
        OpMemberDecorate %far 1 Offset 16
        OpMemberDecorate %Out 0 NonReadable"#;
    let declarations = "
        %near = OpTypeStruct %int %int
        %far = OpTypeStruct %int %int
        %In = OpTypeStruct %far
        %Out = OpTypeStruct %near
        %in_ptr = OpTypePointer Uniform %In
        %out_ptr = OpTypePointer StorageBuffer %Out
        %in = OpVariable %in_ptr Uniform
        %out = OpVariable %out_ptr StorageBuffer";
    let body = "%whole = OpLoad %In %in\n%copy = OpCopyLogical %Out %whole\nOpStore %out %copy";
    check(
        &module("", annotations, declarations, body),
        expect![[r#"
        struct $S {
          0: i32
          1: i32
        }
        struct $0 {
          0: $S
        }
        struct $1 [block] {
          0: $S
        }
        struct $2 [block] {
          0: $S
        }
        layout &0 = plain [size = 4, align = 4]
        layout &1 = struct(0: &0, 16: &0) [size = 20, align = 4]
        layout &2 = struct(0: &1) [size = 20, align = 4]
        layout &3 = struct(0: &0, 4: &0) [size = 8, align = 4]
        layout &4 = struct(0: &3) [size = 8, align = 4]
        global @0: uniform $1 [layout = &2]
        global @1: storage $2 [layout = &4, write_only]
        fn @2() {
          %0: ptr<uniform, $S> = access @0, 0i32
          %1: $S = load %0
          %2: ptr<storage, $S> = access @1, 0i32
          store %2, %1
        }
    "#]],
    );
}

fn linked_list() -> String {
    let annotations = "
        OpDecorate %Node Block
        OpMemberDecorate %Node 0 Offset 0
        OpMemberDecorate %Node 1 Offset 8
        OpDecorate %int_ptr ArrayStride 4";
    let declarations = "
        OpTypeForwardPointer %node_ptr PhysicalStorageBuffer
        %Node = OpTypeStruct %node_ptr %int
        %node_ptr = OpTypePointer PhysicalStorageBuffer %Node
        %int_ptr = OpTypePointer PhysicalStorageBuffer %int
        %head_ptr = OpTypePointer Private %node_ptr
        %head = OpVariable %head_ptr Private";
    let body = "
        %node = OpLoad %node_ptr %head
        %value = OpAccessChain %int_ptr %node %i1
        %after = OpPtrAccessChain %int_ptr %value %i1
        OpStore %after %i0 Aligned 4";
    module("OpCapability PhysicalStorageBufferAddresses", annotations, declarations, body)
}

#[test]
fn a_pointer_into_a_buffer_becomes_an_address_when_one_is_needed() {
    check(
        &linked_list(),
        expect![[r#"
        struct $0 {
          0: $3
          1: i32
        }
        struct $1 [block] {
          0: $3
          1: i32
        }
        struct $2 [block] {
          value: i32
        }
        reference $3 -> $1 [layout = &2, align = 16]
        reference $4 -> $2 [layout = &3, align = 4]
        layout &0 = plain [size = 8, align = 8]
        layout &1 = plain [size = 4, align = 4]
        layout &2 = struct(0: &0, 8: &1) [size = 12, padded_size = 16, align = 8]
        layout &3 = struct(0: &1) [size = 4, align = 4]
        global @0: private $3
        fn @1() {
          %0: $3 = load @0
          %1: u64 = bitcast %0
          %2: u64 = add %1, 8u64
          %3: $4 = bitcast %2
          %4: u64 = bitcast %3
          %5: u64 = mul 1u64, 4u64
          %6: u64 = add %4, %5
          %7: $4 = bitcast %6
          %8: ptr<physical, $2> = deref %7
          %9: ptr<physical, i32> = access %8, 0i32
          store %9, 0i32
        }
    "#]],
    );
}

#[test]
fn specialization_constants_keep_their_operations() {
    let declarations = "
        %size = OpSpecConstant %int -8
        %fixed = OpSpecConstant %int 28
        %length = OpSpecConstantOp %int ShiftRightLogical %size %fixed
        %array = OpTypeArray %int %length
        %ptr = OpTypePointer Workgroup %array
        %shared = OpVariable %ptr Workgroup";
    check(
        &module("", "OpName %size \"size\"\nOpDecorate %size SpecId 7", declarations, ""),
        expect![[r#"
        %size: i32 = spec_constant(7) -8i32
        %0: u32 = convert %size
        %1: u32 = shift_right %0, 28i32
        %2: i32 = convert %1
        global @0: workgroup array<i32, %2>
        fn @1() {
        }
    "#]],
    );
}

#[test]
fn errors_name_the_capability_or_the_instruction() {
    check(
        &module("OpCapability Kernel", "", "", ""),
        expect!["in `OpCapability` at word 7: the capability `Kernel` is not supported"],
    );
    check(
        &module("", "", "", "%sum = OpIAdd %int %i1 %99"),
        expect!["in `OpIAdd` at word 47: %99 is not a value that has been defined"],
    );
    check(
        &module("", "", "%ptr = OpTypePointer Private %bool\n%flag = OpVariable %ptr Private", "OpStore %flag %i1"),
        expect!["in `OpStore` at word 55: operand 2 of `store` must be `bool`, but is of type `i32`"],
    );
    check(
        &module("", "", "", "OpBranch %again\n%again = OpLabel\nOpBranch %again\n%end = OpLabel"),
        expect!["in `OpBranch` at word 51: the control flow is not structured: the block %9 is reached in two ways"],
    );
    check(
        &module("", "", "", "%call = OpFunctionCall %void %main"),
        expect!["in `OpFunctionCall` at word 47: this call is recursive"],
    );
}

#[test]
fn a_builtin_has_its_own_type() {
    let declarations = "%ptr = OpTypePointer Input %int\n%id = OpVariable %ptr Input";
    let text = module("", "OpDecorate %id BuiltIn WorkgroupId", declarations, "").replace("\"main\"", "\"main\" %id");
    check(&text, expect!["in `OpVariable` at word 49: the built-in `workgroup_id` cannot have the type `i32`"]);
}

#[test]
fn a_pointer_cannot_point_to_itself() {
    let Some(bytes) = assemble(&module("", "", "%99 = OpTypePointer Private %99", "")) else { return };
    assert!(read(&bytes).unwrap_err().ends_with("%99 is not a type that has been declared"));
}

#[test]
fn an_offset_captures_nothing_without_transform_feedback() {
    let declarations = "%ptr = OpTypePointer Output %int\n%out = OpVariable %ptr Output";
    let Some(bytes) = assemble(&module("", "OpDecorate %out Offset 4", declarations, "")) else { return };
    assert!(read(&bytes).unwrap().starts_with("global @0: output i32\n"));
}

#[test]
fn either_byte_order_gives_the_same_module() {
    let Some(bytes) = assemble(&optimized_loop()) else { return };
    let swapped: Vec<u8> = bytes.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    assert_eq!(read(&swapped).unwrap(), read(&bytes).unwrap());
}

#[test]
fn no_damage_causes_a_panic() {
    for bytes in [optimized_loop(), linked_list()].iter().filter_map(|text| assemble(text)) {
        assert!((0..bytes.len()).all(|length| read(&bytes[..length]).is_err()));
        for (position, word) in bytes.as_chunks::<4>().0.iter().enumerate() {
            let word = u32::from_le_bytes(*word);
            for new in (0..24).chain([word ^ 1 << 16, word ^ 1, word + 1, u32::MAX]) {
                let mut damaged = bytes.clone();
                damaged[4 * position..][..4].copy_from_slice(&new.to_le_bytes());
                assert!(!read(&damaged).is_err_and(|message| message.is_empty()));
            }
        }
    }
}

#[test]
fn control_flow_nests_to_the_limit() {
    let nested = |depth: usize| {
        let opening = (0..depth).map(|n| {
            format!("OpSelectionMerge %end{n} None\nOpBranchConditional %yes %in{n} %end{n}\n%in{n} = OpLabel\n")
        });
        let closing = (0..depth).rev().map(|n| format!("OpBranch %end{n}\n%end{n} = OpLabel\n"));
        assemble(&module("", "", "%yes = OpConstantTrue %bool", &opening.chain(closing).collect::<String>()))
    };
    let Some((deep, too_deep)) = nested(limits::CONTROL_FLOW_DEPTH).zip(nested(limits::CONTROL_FLOW_DEPTH + 1)) else {
        return;
    };
    assert_eq!(read(&deep).unwrap().matches("if ").count(), limits::CONTROL_FLOW_DEPTH);
    assert!(read(&too_deep).unwrap_err().ends_with("control flow is nested more than 1000 deep"));
}

#[test]
fn a_saturating_dot_product_takes_its_signs_from_its_opcode() {
    let capabilities = "OpCapability DotProduct\nOpCapability DotProductInput4x8BitPacked";
    let declarations = "%ptr = OpTypePointer Private %int\n%total = OpVariable %ptr Private";
    let body = "
        %old = OpLoad %int %total
        %new = OpSUDotAccSat %int %old %old %i1 PackedVectorFormat4x8Bit
        OpStore %total %new";
    check(
        &module(capabilities, "", declarations, body),
        expect![[r#"
        global @0: private i32
        fn @1() {
          %0: i32 = load @0
          %1: u32 = convert %0
          %2: i32 = integer_dot_add %0, %1, 1i32
          store @0, %2
        }
    "#]],
    );
}

#[test]
fn semantics_of_older_modules_become_ones_that_do_as_much() {
    let declarations = "%ptr = OpTypePointer Workgroup %int\n%total = OpVariable %ptr Workgroup
        %i2 = OpConstant %int 2\n%sequential = OpConstant %int 16\n%buffers = OpConstant %int 64";
    let body = "%old = OpAtomicLoad %int %total %i2 %sequential
        OpMemoryBarrier %i1 %buffers
        OpMemoryBarrier %i1 %sequential";
    check(
        &module("", "", declarations, body),
        expect![[r#"
            global @0: workgroup i32
            fn @1() {
              %0: i32 = atomic_load @0, 2u32, 258u32
              memory_barrier 1u32, 72u32
            }
        "#]],
    );
}
