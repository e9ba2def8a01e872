//! Wave and quad operations.

use shadewright_front::flow::Lower;
use shadewright_ir::{Builtin, Op, Region, Scalar, Scan, Type, Value};

use super::{Call, Domain};
use crate::read::lower::Lowering;
use crate::read::lower::expr::Operand;
use crate::read::lower::types::{Base, Ty};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Wave {
    Input(Builtin),
    IsFirst,
    Vote(Op),
    QuadVote(Op),
    AllEqual,
    Ballot,
    Count(Scan),
    /// One operation on each scalar, with its immediate.
    Each(Op, Domain, u32),
    /// Reads from the lane that the second argument names.
    From(Op),
    Match,
    /// A prefix among the lanes that have the same mask.
    Partitioned(Op, Domain),
}

const MASK: Ty = Ty::vector(Base::U32, 4);
const BALLOT: Type = Type::vector(Scalar::U32, 4);

impl Lowering<'_> {
    pub(super) fn wave(&mut self, which: Wave, call: Call<'_>) -> Option<Operand> {
        let (ty, value): (Ty, _) = match which {
            Wave::Input(builtin) => (Ty::UINT, call.exactly::<0>().map(|_| self.builtin_input(builtin))?),
            Wave::IsFirst => (Ty::BOOL, call.exactly::<0>().map(|_| self.b.emit(Op::SubgroupElect, Type::BOOL, &[]))?),
            Wave::Vote(op) => (Ty::BOOL, self.typed(call.arguments, [Ty::BOOL]).map(|vote| self.apply(op, &vote))?),
            // Swaps need no extension, as the quad's own votes would.
            Wave::QuadVote(op) => {
                let [vote] = self.typed(call.arguments, [Ty::BOOL])?;
                let merge = |vote, direction| {
                    let other = self.b.emit_with(Op::QuadSwap, Type::BOOL, &[vote], direction);
                    self.apply(op, &[vote, other])
                };
                (Ty::BOOL, (0..2).fold(vote, merge))
            }
            Wave::AllEqual => {
                let (num, values) = self.unified::<1>(call, Domain::Any)?;
                let bools = num.with(Base::Bool);
                (
                    bools.into(),
                    self.by_scalars(bools.ir(), &values, |this, scalar| {
                        this.b.emit(Op::SubgroupAllEqual, Type::BOOL, scalar)
                    }),
                )
            }
            Wave::Ballot | Wave::Count(_) => {
                let vote = self.typed(call.arguments, [Ty::BOOL])?;
                let ballot = self.b.emit(Op::SubgroupBallot, BALLOT, &vote);
                let Wave::Count(scan) = which else { return Some(Operand::value(MASK, ballot)) };
                (Ty::UINT, self.b.emit_with(Op::SubgroupBallotCount, Type::U32, &[ballot], scan as u32))
            }
            Wave::Each(op, domain, immediate) => {
                let (num, values) = self.unified::<1>(call, domain)?;
                (num.into(), self.by_rows(num.ir(), &values, |this, ty, row| this.b.emit_with(op, ty, row, immediate)))
            }
            Wave::From(op) => {
                let [value, lane] = call.exactly()?;
                let ((num, values), lane) = (self.unify(&[value], Domain::Any)?, self.argument(lane, Ty::UINT)?);
                (num.into(), self.apply(op, &[values[0], lane]))
            }
            Wave::Match => {
                let (num, [value]) = self.unified(call, Domain::Any)?;
                // By their bits, since a NaN would match nothing, not even itself.
                let key =
                    if num.base.is_float() { self.bitcast(value, num.base.scalar().to_integer(false)) } else { value };
                let yes = self.b.bool(true);
                (MASK, self.by_groups(key, BALLOT, |this| this.b.emit(Op::SubgroupBallot, BALLOT, &[yes])))
            }
            Wave::Partitioned(op, domain) => {
                let [value, mask] = call.exactly()?;
                let ((mut num, values), mask) = (self.unify(&[value], domain)?, self.argument(mask, MASK)?);
                num.base = if domain == Domain::Bool { Base::U32 } else { num.base };
                let value = self.b.convert(values[0], num.base.scalar());
                let scan = |this: &mut Self| {
                    this.by_rows(num.ir(), &[value], |this, ty, row| {
                        this.b.emit_with(op, ty, row, Scan::Exclusive as u32)
                    })
                };
                (num.into(), self.by_groups(mask, num.ir(), scan))
            }
        };
        Some(Operand::value(ty, value))
    }

    /// Runs `work` for each group of lanes with equal keys in turn, with only that group active.
    fn by_groups(&mut self, key: Value, ty: Type, work: impl FnOnce(&mut Self) -> Value) -> Value {
        let [yes, no] = [true, false].map(|value| self.b.bool(value));
        let (result, is_waiting): (Value, Value) =
            (self.b.variable(ty, None).into(), self.b.variable(Type::BOOL, Some(yes)).into());
        let (test, _) = self.region(|this| {
            let go_on = this.b.load(is_waiting);
            this.b.push(Op::Yield, Type::VOID, &[go_on], 0)
        });
        let (body, ()) = self.region(|this| {
            let first = this.apply(Op::SubgroupBroadcastFirst, &[key]);
            let equal = this.compare(Op::Equal, key, first);
            let is_turn = this.reduce(Op::All, equal);
            this.when(is_turn, |this| {
                let value = work(this);
                this.b.store(result, value);
                this.b.store(is_waiting, no);
            });
        });
        let id = self.b.new_construct();
        self.b.push_construct(Op::Loop, Type::VOID, &[], id, &[Region::EMPTY, test, body, Region::EMPTY]);
        self.b.load(result)
    }
}
