//! Recipes for the operations of subgroups and quads.

use shadewright_ir::{Builtin, Op, Scalar, Scan, Stage, Type, Value};

use super::Recipe::{self, Inline};
use super::terms::Values;
use super::{Expander, Operation};
use crate::globals::builtin_input;

pub(super) fn recipe(it: &Operation) -> Option<Recipe> {
    use Op::*;
    let is_of_bools = it.operand.component() == Some(Scalar::Bool);
    Some(Inline(match it.op {
        SubgroupBroadcast
        | SubgroupBroadcastFirst
        | SubgroupShuffle
        | SubgroupShuffleXor
        | SubgroupShuffleUp
        | SubgroupShuffleDown
        | SubgroupAnd
        | SubgroupOr
        | SubgroupXor
        | QuadBroadcast
        | QuadSwap
            if is_of_bools =>
        {
            as_numbers
        }
        SubgroupAdd | SubgroupMul | SubgroupAnd | SubgroupOr | SubgroupXor
            if it.immediate == Scan::Inclusive as u32 =>
        {
            |e, it, x| {
                let before = e.emit_with(it.op, it.ty, x, Scan::Exclusive as u32);
                let op = match it.op {
                    SubgroupAdd => Add,
                    SubgroupMul => Mul,
                    SubgroupAnd => BitAnd,
                    SubgroupOr => BitOr,
                    _ => BitXor,
                };
                e.binary(op, before, x[0])
            }
        }
        SubgroupAllEqual => |e, it, x| {
            let first = e.unary(SubgroupBroadcastFirst, x[0]);
            let lanes = e.binary(Equal, x[0], first);
            let is_equal = if it.operand.is_vector() { e.emit(All, Type::BOOL, &[lanes]) } else { lanes };
            e.unary(SubgroupAll, is_equal)
        },
        SubgroupInverseBallot => |e, it, x| {
            let own = e.input(Builtin::SubgroupInvocationId);
            e.emit(SubgroupBallotBit, it.ty, &[x[0], own])
        },
        SubgroupBallotBit => |e, _, x| {
            let (which, place) = (e.binary(Div, x[1], 32), e.binary(BitAnd, x[1], 31));
            let word = e.emit(Index, Type::U32, &[x[0], which]);
            let shifted = e.binary(ShiftRight, word, place);
            e.chain(shifted, &[(BitAnd, 1), (NotEqual, 0)])
        },
        SubgroupBallotCount => count_votes,
        SubgroupBallotLsb | SubgroupBallotMsb => find_vote,
        SubgroupRotate => |e, _, x| {
            let (own, size) = (e.input(Builtin::SubgroupInvocationId), e.input(Builtin::SubgroupSize));
            let source = e.chain(own, &[(Add, x[1]), (Rem, size)]);
            e.emit(SubgroupShuffle, e.type_of(x[0]), &[x[0], source])
        },
        QuadAll | QuadAny => |e, it, x| {
            (0..2).fold(x[0], |vote, direction| {
                let other = e.emit_with(QuadSwap, it.ty, &[vote], direction);
                e.binary(if it.op == QuadAll { And } else { Or }, vote, other)
            })
        },
        _ => return None,
    }))
}

impl Expander<'_, '_> {
    /// The invocation's number in its subgroup, or the subgroup's size.
    fn input(&mut self, builtin: Builtin) -> Value {
        let module = &mut *self.builder.module;
        let name = if builtin == Builtin::SubgroupSize { "gl_SubgroupSize" } else { "gl_SubgroupInvocationID" };
        let mut input = builtin_input(module, Stage::Compute, builtin, name, Type::U32);
        for index in 0..module.entry_points.len() {
            input = builtin_input(module, module.entry_points[index].stage, builtin, name, Type::U32);
        }
        let value = self.builder.load(input.into());
        self.builder.convert(value, Scalar::U32)
    }

    /// The number of the first invocation in each word of a ballot.
    fn word_starts(&mut self) -> Value {
        self.construct(Type::vector(Scalar::I32, 4), |e, index| e.builder.i32(32 * index as i32))
    }

    /// The votes of the invocations below `end`.
    fn votes_below(&mut self, ballot: Value, end: Value) -> Value {
        let (end, starts) = (self.convert(end, Scalar::I32), self.word_starts());
        let counts = self.reversed(Op::Sub, end, starts);
        let (is_whole, places) =
            (self.binary(Op::GreaterEqual, counts, 32), self.chain(counts, &[(Op::Max, 0), (Op::Min, 31)]));
        let places = self.unsigned(places);
        let bit = self.reversed(Op::ShiftLeft, 1, places);
        let part = self.binary(Op::Sub, bit, 1);
        let mask = self.select(is_whole, -1, part);
        self.binary(Op::BitAnd, ballot, mask)
    }

    fn join_words(&mut self, op: Op, words: Value) -> Value {
        let words: Values = (0..4).map(|index| self.part(words, index)).collect();
        self.join(op, &words)
    }
}

fn as_numbers(e: &mut Expander<'_, '_>, it: Operation, operands: &[Value]) -> Value {
    let mut operands = Values::from(operands);
    operands[0] = e.convert(operands[0], Scalar::U32);
    let numbers = e.emit_with(it.op, it.ty.with_component(Scalar::U32), &operands, it.immediate);
    // An empty scan of `and` has every bit set, which is true too.
    e.convert(numbers, Scalar::Bool)
}

fn count_votes(e: &mut Expander<'_, '_>, it: Operation, x: &[Value]) -> Value {
    let scan = Scan::ALL[it.immediate as usize];
    let end = e.input(if scan == Scan::Reduce { Builtin::SubgroupSize } else { Builtin::SubgroupInvocationId });
    let end = if scan == Scan::Inclusive { e.binary(Op::Add, end, 1) } else { end };
    let votes = e.votes_below(x[0], end);
    let counts = e.emit(Op::CountBits, it.operand.with_component(Scalar::I32), &[votes]);
    let counts = e.unsigned(counts);
    e.join_words(Op::Add, counts)
}

/// A word without votes gives -1, which is the least with a sign and the greatest without.
fn find_vote(e: &mut Expander<'_, '_>, it: Operation, x: &[Value]) -> Value {
    let (is_lowest, size) = (it.op == Op::SubgroupBallotLsb, e.input(Builtin::SubgroupSize));
    let (votes, starts) = (e.votes_below(x[0], size), e.word_starts());
    let places = e.emit(if is_lowest { Op::FindLsb } else { Op::FindMsb }, e.type_of(starts), &[votes]);
    let numbers = e.binary(Op::BitOr, places, starts);
    let numbers = if is_lowest { e.unsigned(numbers) } else { numbers };
    let found = e.join_words(if is_lowest { Op::Min } else { Op::Max }, numbers);
    e.unsigned(found)
}
