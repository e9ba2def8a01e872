//! Calls of built-in functions. The name comes from the rows that the reader uses, by what it does and its types.

use std::cmp::Reverse;

use shadewright_base::Diagnostic;
use shadewright_ir::{Effect, InstId, Op, RayProperty, Scalar, Space, Type, TypeKind, Value};
use shadewright_print::c::{Expressions, Filling};
use shadewright_print::{Printer, put};
use smallvec::SmallVec;

use super::Writer;
use super::naming::KEPT_FOR_HOST;
use crate::language::{Action, BuiltinType, Feature, Overload, Param, Role, builtin_type_name};

pub(super) type Arguments = SmallVec<[Argument; 4]>;

#[derive(Clone, Debug)]
pub(super) struct Argument {
    /// `In` stands for all the roles that say nothing of an argument's position.
    pub(super) role: Role,
    ty: BuiltinType,
    source: Source,
    filling: Option<Filling>,
}

#[derive(Clone, Debug)]
enum Source {
    Value(Value),
    Text(String),
}

impl Argument {
    pub(super) fn text(ty: Type, text: String) -> Self {
        Self { role: Role::In, ty: BuiltinType::Plain(ty), source: Source::Text(text), filling: None }
    }

    pub(super) fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }
}

/// How a signature takes some arguments.
struct Fit {
    /// For each parameter, the position of its argument.
    order: SmallVec<[u8; 12]>,
    splats: u32,
    conversions: u32,
}

/// Whether both are integers of one shape, so that a constructor turns one into the other.
fn are_alike(first: BuiltinType, second: BuiltinType) -> bool {
    let (BuiltinType::Plain(first), BuiltinType::Plain(second)) = (first, second) else { return false };
    [first, second].iter().all(|ty| ty.component().is_some_and(Scalar::is_integer)) && first.rows() == second.rows()
}

/// Most of the many signatures for textures are turned away here, by their length or their first parameter.
#[inline(always)]
fn fit(overload: &Overload, arguments: &[Argument], result: Type) -> Option<Fit> {
    let params = overload.params();
    let is_other_handle = |(param, argument): (&Param, &Argument)| {
        !matches!(argument.ty, BuiltinType::Plain(_)) && param.role == argument.role && param.ty.get() != argument.ty
    };
    let is_ruled_out =
        params.len() != arguments.len() || params.first().zip(arguments.first()).is_some_and(is_other_handle);
    if is_ruled_out { None } else { fit_each(overload, arguments, result) }
}

fn fit_each(overload: &Overload, arguments: &[Argument], result: Type) -> Option<Fit> {
    let mut fit = Fit { order: SmallVec::new(), splats: 0, conversions: 0 };
    for param in overload.params() {
        let role = match param.role {
            Role::Splat | Role::Constant | Role::Cluster | Role::Place => Role::In,
            role => role,
        };
        let position =
            (0..arguments.len() as u8).find(|at| arguments[*at as usize].role == role && !fit.order.contains(at))?;
        let (argument, wanted) = (&arguments[position as usize], param.ty.get());
        match argument.ty {
            BuiltinType::Plain(ty) if param.role == Role::Splat => {
                argument.filling.filter(|_| wanted == BuiltinType::Plain(ty.with_size(1)))?;
                fit.splats += 1;
            }
            given if given == wanted => {}
            given if position > 0 && !role.is_out() && are_alike(given, wanted) => fit.conversions += 1,
            _ => return None,
        }
        fit.order.push(position);
    }
    let (given, wanted) = (overload.result.get(), BuiltinType::Plain(result));
    let is_comparison =
        matches!(arguments.first().map(|first| first.ty), Some(BuiltinType::SampledImage(image)) if image.depth);
    fit.conversions += u32::from(given != wanted);
    let converts = are_alike(given, wanted) && overload.action() != Action::Op(Op::Bitcast, 0);
    (given == wanted || converts || is_comparison).then_some(fit)
}

impl Writer<'_> {
    /// An argument that is a value or, if it is a pointer, the place itself.
    pub(super) fn value_argument(&self, value: Value) -> Argument {
        let ty = BuiltinType::of(self.written_type(self.module.type_of(value).pointee()), &self.module.types);
        Argument { role: Role::In, ty, source: Source::Value(value), filling: self.filling_of(value) }
    }

    /// An `out` argument that is one of the names of an instruction's result.
    pub(super) fn result_argument(&self, id: InstId, is_second: bool, role: Role) -> Argument {
        let (types, whole) = (&self.module.types, self.module[id].ty);
        let ty = if let TypeKind::Pair(first, second) = types.kind(whole) {
            [first, second][usize::from(is_second)]
        } else {
            whole
        };
        let name = if is_second { self.page.seconds.get(&id).copied() } else { self.page.values[id] };
        let text = name.map_or("", |name| self.page.names.text(name)).into();
        Argument { role, ty: BuiltinType::of(ty, types), source: Source::Text(text), filling: None }
    }

    /// Whether the version has a function for this, or can be given one.
    pub(super) fn can_call(&self, action: Action, arguments: &[Argument], result: Type) -> bool {
        action.overloads().any(|(_, row)| fit(row, arguments, result).is_some() && self.cost(row.gate).is_possible())
    }

    pub(super) fn call(&mut self, action: Action, arguments: &[Argument], result: Type) {
        let fitting = action.overloads().filter_map(|(name, row)| Some((name, row, fit(row, arguments, result)?)));
        // Of two names that a version has for one thing, the shorter is the newer. But `shadow2D` and its like follow a
        // texture's depth mode, and so stay wherever there is one.
        let has_depth_modes = self.dialect.has(Feature::DepthModes) || self.options.is_compatibility;
        let best = fitting.min_by_key(|(name, row, fit)| {
            let cost = self.cost(row.gate);
            let is_hidden = self.page.names.is_global(name);
            let inexact = if has_depth_modes { fit.conversions } else { 0 };
            (!cost.is_possible(), is_hidden, cost, Reverse(fit.splats), inexact, name.len(), fit.conversions)
        });
        let Some((name, overload, fit)) = best else { return self.no_function(action, arguments) };
        self.open(overload.gate, || format!("`{name}`"));
        if !self.page.names.mention_builtin(name) {
            let error = Diagnostic::error(
                self.page.span,
                format!("this needs the built-in function `{name}`, which a variable hides"),
            );
            self.diagnostics.push(error.help(KEPT_FOR_HOST));
        }
        let print = |this: &mut Self| {
            put!(this, "{name}(");
            this.list(overload.params().iter().zip(&fit.order), |this, (param, &position)| {
                this.pass(&arguments[position as usize], param.role, param.ty.get())
            });
            this.put(")");
        };
        match overload.result.get() {
            BuiltinType::Plain(given) if given.rows() > result.rows() => {
                print(self);
                self.put(".x");
            }
            // What old GLSL's shadow functions gave.
            BuiltinType::Plain(given) if given.rows() < result.rows() => {
                self.put("vec4(");
                self.wrap(result.with_size(3), print);
                self.put(", 1.0)");
            }
            BuiltinType::Plain(given) if given != result => self.wrap(result, print),
            _ => print(self),
        }
    }

    fn pass(&mut self, argument: &Argument, role: Role, wanted: BuiltinType) {
        let print = |this: &mut Self| match &argument.source {
            Source::Value(value) => this.argument(*value),
            Source::Text(text) => this.put(text),
        };
        match (argument.filling.filter(|_| role == Role::Splat), wanted) {
            (Some(Filling::Value(value)), _) => self.argument(value),
            (Some(Filling::Number(number)), _) => _ = self.number(number),
            (_, BuiltinType::Plain(ty)) if wanted != argument.ty => self.wrap(ty, print),
            _ => print(self),
        }
    }

    #[cold]
    fn no_function(&mut self, action: Action, arguments: &[Argument]) {
        let types: Vec<String> = arguments.iter().map(|argument| builtin_type_name(argument.ty)).collect();
        let what = match (action, action.overloads().min_by_key(|row| row.0.len())) {
            (_, Some((name, _))) => format!("function like `{name}`"),
            (Action::Op(op, _), _) => format!("function for `{}`", op.name()),
            _ => "function for this".into(),
        };
        self.error(format!("GLSL has no {what} that takes `({})`", types.join(", ")));
    }

    pub(super) fn builtin_call(&mut self, id: InstId) {
        let (module, inst) = (self.module, &self.module[id]);
        let (op, operands) = (inst.op, module.operands_of(id));
        let (mut action, mut result) = (Action::Op(op, inst.immediate as u8), inst.ty);
        let mut arguments: Arguments = operands.iter().map(|&value| self.value_argument(value)).collect();
        let int = |value: u32| Argument::text(Type::I32, value.to_string());
        match op {
            Op::Sample | Op::Gather | Op::Fetch | Op::ImageRead | Op::ImageWrite => return self.image_call(id),
            _ if op.is_atomic() => return self.atomic(id),
            Op::ControlBarrier | Op::MemoryBarrier => return self.barrier(id),
            Op::DebugPrintf => return self.debug_printf(id),
            Op::Verbatim => return self.error("a call of a `spirv_instruction` can be written only as SPIR-V"),
            Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => {
                action = Action::Interpolate(op)
            }
            Op::EmitVertex | Op::EndPrimitive if inst.immediate > 0 => {
                action = Action::Stream(op);
                arguments.push(int(inst.immediate));
            }
            Op::EmitMeshTasks => {
                action = Action::EmitMeshTasks;
                arguments.truncate(3);
            }
            Op::TraceRay | Op::ExecuteCallable => {
                action =
                    Action::WithRayData(op, if op == Op::TraceRay { Space::RayPayload } else { Space::CallableData });
                let data = operands.last().and_then(|data| module.globals[data.as_global()?].io.location);
                let Some(location) = data else { return self.error("GLSL passes ray data only by its location") };
                arguments.pop();
                arguments.push(int(location));
            }
            Op::ReadClock => {
                action = Action::Clock(module.as_u32(operands[0]).unwrap_or(0));
                arguments.clear();
            }
            Op::RayQueryGet if inst.immediate == RayProperty::TriangleVertexPositions as u32 => {
                arguments.push(self.result_argument(id, false, Role::Out));
                result = Type::VOID;
            }
            Op::MulExtended => {
                arguments
                    .extend([self.result_argument(id, true, Role::Out), self.result_argument(id, false, Role::OutLow)]);
                result = Type::VOID;
            }
            Op::Modf | Op::Frexp | Op::AddCarry | Op::SubBorrow => {
                arguments.push(self.result_argument(id, true, Role::Out));
                result = module.type_of(operands[0]);
            }
            Op::Bitcast if let Some(ballot) = self.wide_ballot(id) => {
                (action, arguments[0]) = (Action::Ballot64, self.value_argument(ballot));
            }
            _ if op.effect() == Effect::Converges => self.require_for_group(id),
            _ => {}
        }
        self.call(action, &arguments, result);
    }

    /// The condition of a ballot that is wanted as 64 bits, as OpenGL's own `ballotARB` gives it.
    fn wide_ballot(&self, id: InstId) -> Option<Value> {
        let (module, first) = (self.module, |id| self.module.operands_of(id)[0]);
        let low = self.plan.inline(first(id), Op::Swizzle).filter(|&low| module[low].swizzle().is_identity(2))?;
        let ballot = self.plan.inline(first(low), Op::SubgroupBallot)?;
        (module[id].ty == Type::U64 && !self.dialect.is_vulkan()).then(|| first(ballot))
    }

    /// What the rows of derivatives and subgroup operations leave unsaid.
    fn require_for_group(&mut self, id: InstId) {
        let op = self.module[id].op;
        if op < Op::SubgroupElect {
            return self.require_derivatives();
        }
        if matches!(op, Op::QuadAll | Op::QuadAny) {
            self.require_extension("GL_KHR_shader_subgroup_vote");
        }
        let scalar = self.module.operands_of(id).first().and_then(|&value| self.module.type_of(value).component());
        let types = match scalar {
            Some(Scalar::I8 | Scalar::U8) => "int8",
            Some(Scalar::I16 | Scalar::U16) => "int16",
            Some(Scalar::I64 | Scalar::U64) => "int64",
            Some(Scalar::F16) => "float16",
            _ => return,
        };
        self.require_extension(&format!("GL_EXT_shader_subgroup_extended_types_{types}"));
    }

    pub(super) fn require_derivatives(&mut self) {
        if self.entry.stage.has_workgroups() {
            self.require(Feature::ComputeDerivatives);
        }
    }

    fn debug_printf(&mut self, id: InstId) {
        self.require_extension("GL_EXT_debug_printf");
        self.put("debugPrintfEXT(\"");
        for letter in self.module.names[self.module[id].text()].chars() {
            match letter {
                '"' | '\\' => put!(self, "\\{letter}"),
                '\n' => self.put("\\n"),
                '\t' => self.put("\\t"),
                _ if letter.is_ascii_control() => put!(self, "\\{:03o}", letter as u32),
                _ => self.page.out.push(letter),
            }
        }
        self.put("\"");
        for &value in self.module.operands_of(id) {
            self.put(", ");
            self.argument(value);
        }
        self.put(")");
    }
}
