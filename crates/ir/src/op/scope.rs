//! The scopes of barriers and atomics, numbered as in SPIR-V and in GLSL's memory model.

pub const DEVICE: u32 = 1;
pub const WORKGROUP: u32 = 2;
pub const SUBGROUP: u32 = 3;
pub const INVOCATION: u32 = 4;
pub const QUEUE_FAMILY: u32 = 5;
pub const SHADER_CALL: u32 = 6;

/// What is wrong with the scope of the memory or, if `is_waiting`, of the invocations that wait, if anything.
pub fn mistake(scope: u32, is_waiting: bool) -> Option<&'static str> {
    match scope {
        WORKGROUP | SUBGROUP => None,
        0 | 7.. => Some("there is no such scope"),
        _ => is_waiting.then_some("only a workgroup or a subgroup can wait at a barrier"),
    }
}
