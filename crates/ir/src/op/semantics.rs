//! The bits of memory semantics, numbered as in SPIR-V and in GLSL's memory model, and which of them go together.

use super::Op;

pub const ACQUIRE: u32 = 0x2;
pub const RELEASE: u32 = 0x4;
pub const ACQUIRE_RELEASE: u32 = 0x8;
pub const BUFFER: u32 = 0x40;
pub const WORKGROUP: u32 = 0x100;
/// OpenGL's atomic counters.
pub const COUNTER: u32 = 0x400;
pub const IMAGE: u32 = 0x800;
pub const OUTPUT: u32 = 0x1000;
pub const MAKE_AVAILABLE: u32 = 0x2000;
pub const MAKE_VISIBLE: u32 = 0x4000;
pub const VOLATILE: u32 = 0x8000;

pub const ORDERS: u32 = ACQUIRE | RELEASE | ACQUIRE_RELEASE;
pub const STORAGE: u32 = BUFFER | WORKGROUP | COUNTER | IMAGE | OUTPUT;
pub const MANNERS: u32 = MAKE_AVAILABLE | MAKE_VISIBLE | VOLATILE;

/// What is wrong with the semantics of an operation, if anything. A comparison that fails is an `AtomicLoad`.
pub fn mistake(op: Op, bits: u32) -> Option<&'static str> {
    let order = bits & ORDERS;
    let (acquires, releases) = (order & !RELEASE != 0, order & !ACQUIRE != 0);
    let mistakes = [
        (bits & !(ORDERS | STORAGE | MANNERS) != 0, "there are no such semantics"),
        (order.count_ones() > 1, "the semantics can have only one of acquire, release and acquire-release"),
        (acquires && op == Op::AtomicStore, "a store cannot acquire"),
        (releases && op == Op::AtomicLoad, "a load cannot release"),
        (order == 0 && op == Op::MemoryBarrier, "a memory barrier must acquire or release"),
        (order != 0 && bits & STORAGE == 0, "semantics that acquire or release need a storage class"),
        (order == 0 && bits & STORAGE != 0, "a storage class needs semantics that acquire or release"),
        (bits & MAKE_AVAILABLE != 0 && !releases, "only a release can make writes available"),
        (bits & MAKE_VISIBLE != 0 && !acquires, "only an acquire can make writes visible"),
        (bits & VOLATILE != 0 && !op.is_atomic(), "a barrier cannot be volatile"),
    ];
    mistakes.into_iter().find(|mistake| mistake.0).map(|mistake| mistake.1)
}

/// What is wrong with semantics in the memory of this scope, if anything.
pub fn mistake_in(scope: u32, bits: u32) -> Option<&'static str> {
    (scope == super::scope::INVOCATION && bits & ORDERS != 0)
        .then_some("in one invocation's scope, semantics are relaxed")
}
