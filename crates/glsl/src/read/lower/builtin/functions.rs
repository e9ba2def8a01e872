//! Calls of built-in functions, once the overload is chosen.

use shadewright_base::Span;
use shadewright_front::syntax::{ExprId, Name};
use shadewright_ir::{Effect, Flags, Op, Scalar, Space, Stage, Type, TypeKind, Value};
use smallvec::SmallVec;

use crate::language::{Action, BuiltinType, Feature, Overload, Role};
use crate::read::lower::Lowering;
use crate::read::lower::expr::{Argument, Operand};

/// A call whose arguments have been evaluated.
pub(super) struct Call<'c> {
    overload: &'static Overload,
    pub(super) arguments: &'c [Argument],
    /// One for each argument. That of a place is a pointer, and that of an `out` argument means nothing.
    pub(super) values: &'c [Value],
    pub(super) result: Type,
    pub(super) span: Span,
}

impl Call<'_> {
    /// The positions of the arguments that have a role.
    pub(super) fn positions(&self, role: Role) -> impl Iterator<Item = usize> + use<> {
        self.overload
            .params()
            .iter()
            .enumerate()
            .filter(move |(_, param)| param.role == role)
            .map(|(position, _)| position)
    }

    pub(super) fn values_of(&self, role: Role) -> impl Iterator<Item = Value> {
        self.positions(role).map(|position| self.values[position])
    }
}

impl Lowering<'_> {
    pub(crate) fn call_builtin(&mut self, overload: &'static Overload, arguments: &[Argument], id: ExprId) -> Value {
        let (span, result) = (self.span_of(id), overload.result.get().intern(&mut self.b.module.types));
        let mut values = SmallVec::<[Value; 4]>::new();
        for (param, argument) in overload.params().iter().zip(arguments) {
            let ty = if let BuiltinType::Plain(ty) = param.ty.get() { ty } else { argument.ty };
            let value = if param.role.is_out() { self.error } else { self.input(param.role, argument, ty, result) };
            if value == self.error && !param.role.is_out() {
                return value;
            }
            values.push(value);
        }
        self.b.span = span;
        let call = Call { overload, arguments, values: &values, result, span };
        match overload.action() {
            Action::Op(op, immediate) => self.plain_call(op, immediate.into(), &call),
            Action::Pick => self.op(Op::Select, result, &[values[2], values[1], values[0]]),
            action => {
                self.runtime_marks += 1;
                self.special_call(action, &call, id)
            }
        }
    }

    fn special_call(&mut self, action: Action, call: &Call<'_>, id: ExprId) -> Value {
        match action {
            Action::Image(op) => self.image_call(op, false, call),
            Action::Project => self.image_call(Op::Sample, true, call),
            Action::Interpolate(op) => self.interpolate(op, call),
            Action::Atomic(op) => self.atomic(op, call),
            Action::Stream(op) => match self.b.module.as_u32(call.values[0]) {
                Some(stream) => self.b.emit_with(op, Type::VOID, &[], stream),
                None => self.fail(call.span, "the stream must be a constant that is not negative"),
            },
            Action::EmitMeshTasks if self.body.statement != Some(id) => {
                self.fail(call.span, "`EmitMeshTasksEXT` ends the shader, so it must be a statement of its own")
            }
            Action::EmitMeshTasks => {
                let operands: Vec<Value> =
                    call.values.iter().copied().chain(self.interface.task_payload.map(Value::from)).collect();
                self.b.emit(Op::EmitMeshTasks, Type::VOID, &operands)
            }
            Action::WithRayData(op, space) => self.with_ray_data(op, space, call),
            Action::Ballot64 => {
                let ballot = self.b.emit(Op::SubgroupBallot, Type::vector(Scalar::U32, 4), call.values);
                self.low_64(ballot)
            }
            Action::Clock(scope) => {
                let scope = self.b.u32(scope);
                self.b.emit(Op::ReadClock, call.result, &[scope])
            }
            Action::Printf => self.debug_printf(&[], call.span),
            Action::Noise => self.b.filled(call.result, 0),
            Action::FixedTransform => {
                let operands = ["gl_ModelViewProjectionMatrix", "gl_Vertex"].map(|name| {
                    let name = Name { symbol: self.b.module.names.intern(name), span: call.span };
                    self.builtin_variable(name).map_or(self.error, |variable| self.read(variable, call.span))
                });
                self.b.emit(Op::MatrixProduct, call.result, &operands)
            }
            _ => self.barrier(action, call),
        }
    }

    #[inline]
    fn input(&mut self, role: Role, argument: &Argument, ty: Type, result: Type) -> Value {
        let value = match argument.operand {
            Operand::Place(place) if role == Role::Place => return self.pointer(&place),
            _ => self.argument_value(argument, ty),
        };
        let module = &*self.b.module;
        let number = || module.default_value(value).and_then(|number| module.as_u32(number.into()));
        let must = match role {
            Role::In => return value,
            _ if value == self.error => return value,
            Role::Splat => return self.splat(result, value),
            Role::Place => "a variable, or a part of one",
            Role::Constant | Role::Offsets if !module.is_specializable(value) => "constant",
            Role::Cluster if !number().is_some_and(u32::is_power_of_two) => "a constant power of two",
            Role::Component if number().is_none_or(|which| which > 3) => "a constant from 0 to 3",
            _ => return value,
        };
        self.fail(self.span_of(argument.expr), format!("this argument must be {must}"))
    }

    fn plain_call(&mut self, op: Op, immediate: u32, call: &Call<'_>) -> Value {
        if op.effect() != Effect::Pure {
            self.runtime_marks += 1;
            if op.is_derivative() || op == Op::ImageLod {
                self.check_derivatives(call.span);
            } else if matches!(op, Op::BeginInterlock | Op::EndInterlock) && self.may_be_skipped() {
                self.require(Feature::InterlocksInControlFlow, call.span);
            }
        }
        if let Some(out) = call.positions(Role::Out).next() {
            return self.call_with_outputs(op, immediate, call, out);
        }
        if !matches!(op, Op::CountBits | Op::FindLsb | Op::FindMsb) {
            let result = self.b.emit_with(op, call.result, call.values, immediate);
            return self.result_precision(op, result, call.values);
        }
        // The bits of an integer of another width are counted in a type of that width.
        let count = self.b.emit(op, call.result.with_component(Scalar::I32), call.values);
        let count = self.with_precision(count, Flags::HIGHP);
        self.convert(count, call.result.component().unwrap_or(Scalar::I32))
    }

    /// The `out` parameters come last, from the position `out`.
    fn call_with_outputs(&mut self, op: Op, immediate: u32, call: &Call<'_>, out: usize) -> Value {
        self.runtime_marks += 1;
        let (inputs, ty) = (&call.values[..out], call.overload.params()[out].ty.get().intern(&mut self.b.module.types));
        let nothing = self.b.module.constants.undefined(Type::VOID).into();
        if op == Op::RayQueryGet {
            let result = self.b.emit_with(op, ty, inputs, immediate);
            self.write_back(&call.arguments[out], result);
            return nothing;
        }
        let pair = self.b.module.types.intern(TypeKind::Pair(self.b.type_of(inputs[0]), ty));
        let pair = self.b.emit(op, pair, inputs);
        let [first, second] = [0, 1].map(|index| self.b.extract(pair, index));
        self.write_back(&call.arguments[out], second);
        let Some(low) = call.positions(Role::OutLow).next() else { return self.result_precision(op, first, inputs) };
        self.write_back(&call.arguments[low], first);
        nothing
    }

    /// Functions of bits, sizes and the like have all their precision, whatever their arguments have.
    fn result_precision(&mut self, op: Op, result: Value, values: &[Value]) -> Value {
        use Op::*;
        match op {
            ExtractBits => self.inherit(result, &values[..1]),
            InsertBits => self.inherit(result, &values[..2]),
            Bitcast | ReverseBits | Frexp | Ldexp | AddCarry | SubBorrow => self.with_precision(result, Flags::HIGHP),
            _ if op.is_packing() => self.with_precision(result, Flags::HIGHP),
            _ if op.effect() == Effect::Pure || op.is_derivative() => self.inherit(result, values),
            _ => self.with_precision(result, Flags::HIGHP),
        }
    }

    /// Whether the code at hand is anywhere but in the straight line of `main`.
    pub(super) fn may_be_skipped(&self) -> bool {
        self.body.flow.depth > 0 || self.body.has_returned || !self.is_in_main()
    }

    pub(super) fn check_derivatives(&mut self, span: Span) {
        if self.dialect.stage != Stage::Fragment && self.require(Feature::ComputeDerivatives, span) {
            self.interface.first_derivative.get_or_insert(span);
        }
    }

    /// The first two components of a ballot, as a `uint64_t`.
    pub(super) fn low_64(&mut self, ballot: Value) -> Value {
        let low = self.b.swizzle(ballot, (0..2).collect());
        self.b.emit(Op::Bitcast, Type::U64, &[low])
    }

    fn interpolate(&mut self, op: Op, call: &Call<'_>) -> Value {
        let Operand::Place(place) = call.arguments[0].operand else { return self.error };
        if place.space != Space::Input {
            return self
                .fail(self.span_of(call.arguments[0].expr), "only an input, or a part of one, can be interpolated");
        }
        if !place.swizzle.is_empty() {
            self.require(Feature::InterpolatedSwizzles, self.span_of(call.arguments[0].expr));
        }
        let whole = self.b.emit(op, place.ty, call.values);
        let whole = self.with_precision(whole, place.flags);
        if place.swizzle.is_empty() { whole } else { self.swizzle_value(whole, place.swizzle) }
    }

    fn with_ray_data(&mut self, op: Op, space: Space, call: &Call<'_>) -> Value {
        let (mut operands, last) = (call.values.to_vec(), call.values.len() - 1);
        let span = self.span_of(call.arguments[last].expr);
        let Some(location) = self.b.module.as_u32(operands[last]) else {
            return self.fail(span, "the location must be a constant that is not negative");
        };
        let (incoming, keyword) = match space {
            Space::RayPayload => (Space::IncomingRayPayload, "rayPayloadEXT"),
            _ => (Space::IncomingCallableData, "callableDataEXT"),
        };
        let Some(&global) = [space, incoming].iter().find_map(|&space| self.interface.ray_data.get(&(space, location)))
        else {
            return self.fail(span, format!("no `{keyword}` above has the location {location}"));
        };
        operands[last] = global.into();
        self.b.emit(op, Type::VOID, &operands)
    }
}
