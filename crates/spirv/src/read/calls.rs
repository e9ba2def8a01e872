//! Calls. The IR passes no pointers to module variables and no handles by value, so a function is read once for each
//! signature: for each choice of the variables that its pointers lead into.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shadewright_base::{Id, limits};
use shadewright_ir::{Flags, Function, FunctionId, GlobalId, InstId, Memory, Op, Param, Passing, Space, Type, Value};
use smallvec::SmallVec;
use spirv::{Op as Spv, Word};

use super::Reader;
use super::ids::Slot;
use crate::binary::{Operands, Outcome};

/// Something that a function knows by itself, or the number of the parameter that tells it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Term {
    Known(Value),
    Param(usize),
}

/// How one of SPIR-V's parameters is made from the IR's.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Binding {
    Same(usize),
    /// A pointer that is only read through, to a variable that holds the parameter.
    Copied(usize),
    /// The handle that the parameter points to.
    Loaded(usize),
    /// A sampled image of this type, from pointers to an image and to a sampler.
    Combined(Type, usize, usize),
    /// A pointer into a variable.
    Path(Vec<Term>),
}

#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Signature {
    params: Vec<(Type, Passing, Memory)>,
    bindings: Vec<Binding>,
}

/// A signature that is being worked out, with the arguments of one call.
#[derive(Default)]
struct Call {
    signature: Signature,
    arguments: SmallVec<[Value; 8]>,
}

#[derive(Default)]
pub(super) struct CallTable {
    known: FxHashMap<(Word, Rc<Signature>), FunctionId>,
    /// For each of the IR's functions, the positions of its first and last instructions, and its signature.
    pub(super) instances: Vec<(u32, u32, Rc<Signature>)>,
    /// For each function, a bit for each parameter that it may write through. The last bit serves all later ones.
    written: FxHashMap<Word, u64>,
    /// What the function of an entry point stores in its outputs before all else.
    pub(super) first_values: Vec<(FunctionId, GlobalId, Value)>,
}

impl Reader<'_> {
    /// Adds a function whose body is yet to be read.
    pub(super) fn add_instance(&mut self, id: Word, signature: Rc<Signature>) -> Outcome<FunctionId> {
        let Slot::Function(start, end) = self.ids.slot(id) else { fail!("%{id} is not a function") };
        self.spend((end - start) as usize)?;
        let result = self.ty(self.binary.at(start).operands.word(0)?)?;
        // glslang puts the types of the parameters after the name.
        let name = self.name_of(id).map(|name| {
            let names = &mut self.builder.module.names;
            let bare = names[name].split_once('(').map(|(bare, _)| bare.to_owned()).filter(|bare| !bare.is_empty());
            bare.map_or(name, |bare| names.intern(&bare))
        });
        let mut function = Function::new(name, self.span_at(start), result);
        function.flags = self.ids.get(id).flags & Flags::MEDIUMP;
        for &(ty, passing, memory) in &signature.params {
            function.params.push(Param { inst: self.builder.create(Op::Param, ty, &[], 0), passing, memory });
        }
        self.calls.instances.push((start, end, signature));
        Ok(self.builder.module.functions.push(function))
    }

    pub(super) fn call(&mut self, operands: Operands<'_>) -> Outcome<Value> {
        let (id, ids) = (operands.word(0)?, operands.skip(1).0);
        ensure!(ids.len() <= limits::PARAMETERS, "a function has at most {} parameters", limits::PARAMETERS);
        let given = self.value_list(ids)?;
        let mut call = Call::default();
        for position in 0..given.len() {
            let binding = self.bind(id, &given, position, &mut call)?;
            call.signature.bindings.push(binding);
        }
        let key = (id, Rc::new(call.signature));
        let callee = match self.calls.known.get(&key) {
            Some(&known) => known,
            None => {
                let callee = self.add_instance(id, key.1.clone())?;
                *self.calls.known.entry(key).or_insert(callee)
            }
        };
        self.op_with(Op::Call, self.module().functions[callee].result, &call.arguments, callee.index() as u32)
    }

    fn bind(&mut self, callee: Word, given: &[Value], position: usize, call: &mut Call) -> Outcome<Binding> {
        let argument = given[position];
        let (ty, root) = (self.type_of(argument), self.module().root_of(argument));
        let is_opaque = self.module().types.is_opaque(ty.pointee());
        let is_shared = given.iter().filter(|&&other| self.module().root_of(other) == root).nth(1).is_some();
        Ok(match ty.space() {
            None if is_opaque => self.bind_handle(argument, call)?,
            None => Binding::Same(self.pass(argument, Passing::Value, call)),
            Some(Space::Handle) if is_opaque => Binding::Same(self.pass(argument, Passing::Pointer, call)),
            // Nothing else can reach a local variable while the call lasts, so a copy of it is as good.
            Some(Space::Function) if !is_opaque && !is_shared => match self.may_write(callee, position)? {
                true => Binding::Same(self.pass(argument, Passing::InOut, call)),
                false => {
                    let value = self.op(Op::Load, ty.pointee(), &[argument])?;
                    Binding::Copied(self.pass(value, Passing::Value, call))
                }
            },
            Some(space) => {
                let start = match call.arguments.iter().position(|&earlier| earlier == root) {
                    _ if root.as_global().is_some() => Term::Known(root),
                    Some(number) => Term::Param(number),
                    None if space == Space::Function && !is_opaque => {
                        Term::Param(self.pass(root, Passing::InOut, call))
                    }
                    None => Term::Param(self.pass(root, Passing::Pointer, call)),
                };
                let indices = self.split_place(argument).into_iter().skip(1).map(|index| {
                    let is_known = self.module().is_specializable(index);
                    if is_known { Term::Known(index) } else { Term::Param(self.pass(index, Passing::Value, call)) }
                });
                Binding::Path([start].into_iter().chain(indices).collect())
            }
        })
    }

    fn bind_handle(&mut self, handle: Value, call: &mut Call) -> Outcome<Binding> {
        let mut pass = |handle| {
            let Some(load) = self.made_by(handle, Op::Load) else { fail!("passing this handle is not supported") };
            Ok(self.pass(self.module().operands_of(load)[0], Passing::Pointer, call))
        };
        Ok(match self.made_by(handle, Op::Combine).map(|id| self.module().operands_of(id)) {
            Some(&[image, sampler]) => Binding::Combined(self.type_of(handle), pass(image)?, pass(sampler)?),
            _ => Binding::Loaded(pass(handle)?),
        })
    }

    /// Adds a parameter, and gives its number.
    fn pass(&self, argument: Value, passing: Passing, call: &mut Call) -> usize {
        let ty = self.type_of(argument);
        let memory = if ty.space() == Some(Space::Handle) { self.memory_of(argument) } else { Memory::empty() };
        call.signature.params.push((ty, passing, memory));
        call.arguments.push(argument);
        call.arguments.len() - 1
    }

    fn may_write(&mut self, function: Word, position: usize) -> Outcome<bool> {
        let bit = |position: usize| 1u64 << position.min(63);
        if let Some(written) = self.calls.written.get(&function) {
            return Ok(written & bit(position) != 0);
        }
        let Slot::Function(start, end) = self.ids.slot(function) else { fail!("%{function} is not a function") };
        let (mut origins, mut written) = (FxHashMap::<Word, u64>::default(), 0);
        for instruction in self.binary.from(start).take_while(|instruction| instruction.at < end) {
            let operands = instruction.operands;
            let targets = match (instruction.op, operands.0) {
                (Spv::FunctionParameter, &[_, id]) => {
                    origins.insert(id, bit(origins.len()));
                    continue;
                }
                (Spv::AccessChain | Spv::InBoundsAccessChain | Spv::CopyObject, &[_, id, base, ..]) => {
                    origins.extend(origins.get(&base).map(|&origin| (id, origin)));
                    continue;
                }
                (Spv::Store | Spv::CopyMemory, [target, ..]) => std::slice::from_ref(target),
                (Spv::FunctionCall, _) => operands.skip(3).0,
                (Spv::ExtInst, &[_, _, set, ..]) if !self.is_ignored(set) => operands.skip(4).0,
                _ => continue,
            };
            written = targets.iter().filter_map(|id| origins.get(id)).fold(written, |all, origin| all | origin);
        }
        self.calls.written.insert(function, written);
        Ok(written & bit(position) != 0)
    }

    /// Defines the ids of the parameters of the function being read.
    pub(super) fn bind_parameters(&mut self, function: FunctionId, signature: &Signature, ids: &[Word]) -> Outcome {
        let (declared, given) = (ids.len(), signature.bindings.len());
        ensure!(declared == given, "the function has {declared} parameters, but is given {given} arguments");
        let params: SmallVec<[InstId; 8]> = self.module().functions[function].params.iter().map(|it| it.inst).collect();
        params.iter().for_each(|&param| self.builder.module.origins[param].span = self.builder.span);
        for (&id, binding) in ids.iter().zip(&signature.bindings) {
            if let Binding::Same(number) | Binding::Copied(number) | Binding::Loaded(number) = *binding {
                self.describe(params[number], id);
            }
            let value = match *binding {
                Binding::Same(number) => params[number].into(),
                Binding::Copied(number) => {
                    let copy = self.add_variable(self.module()[params[number]].ty, Some(params[number].into()), false);
                    self.describe(copy, id);
                    copy.into()
                }
                Binding::Loaded(number) => self.load_whole(params[number].into())?,
                Binding::Combined(ty, image, sampler) => {
                    let parts = [self.load_whole(params[image].into())?, self.load_whole(params[sampler].into())?];
                    self.op(Op::Combine, ty, &parts)?
                }
                Binding::Path(ref terms) => {
                    let value = |&term| match term {
                        Term::Known(value) => value,
                        Term::Param(number) => params[number].into(),
                    };
                    let path: SmallVec<[Value; 8]> = terms.iter().map(value).collect();
                    self.access(path[0], &path[1..])?
                }
            };
            self.define(id, Slot::Value(value))?;
        }
        Ok(())
    }
}
