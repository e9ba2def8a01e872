//! Writes a function: its parameters, its variables, and the walk over its body.

use shadewright_ir::{Event, FunctionId, Inst, InstId, Memory, Param, Space, Type, Value, Walker};
use smallvec::{SmallVec, smallvec};
use spirv::{FunctionControl, Op as Spv, StorageClass, Word};

use super::Writer;
use super::phis::Promotion;
use super::places::Place;

/// SPIR-V's universal limit.
const LOCAL_VARIABLES: usize = 524_287;

impl Writer<'_> {
    /// `setup` is called before all else.
    pub(super) fn function(&mut self, id: FunctionId, setup: Option<FunctionId>) {
        let module = self.module;
        let function = &module.functions[id];
        self.span = function.span;
        self.places.clear();
        let mut signature: SmallVec<[Word; 8]> = smallvec![self.ty(function.result)];
        signature.extend(function.params.iter().map(|param| self.ty(module[param.inst].ty)));
        self.require_arithmetic(function.result);
        let (id, ty) = (self.function_id(id), self.function_type(&signature));
        self.functions.push(Spv::Function, &[signature[0], id, FunctionControl::NONE.bits(), ty]);
        self.name(id, function.name);
        self.decorate_precision(id, function.result, function.flags);
        for (param, &ty) in function.params.iter().zip(&signature[1..]) {
            self.parameter(param, ty);
        }
        let first_block = self.fresh();
        self.functions.push(Spv::Label, &[first_block]);
        self.flow.restart(first_block);
        // A debugger finds a variable by its address.
        if self.options.makes_phis && !self.options.debug_info {
            self.promotion = Promotion::new(module, function.body);
        }
        self.describe_function(function, id);
        if let Some(setup) = setup {
            self.call(setup, Type::VOID, &[]);
        }

        let mut walker = Walker::new(function.body);
        while let Some(event) = walker.next(module) {
            self.follow_scopes(event);
            match event {
                Event::Inst(id) => self.instruction(id),
                Event::Enter(owner, region) => self.enter_region(owner, region),
                Event::Leave(owner, region) => self.leave_region(owner, region),
                Event::End(owner) => self.end_construct(owner),
            }
            if !self.check_size() {
                return;
            }
        }
        self.end_function(function.result);
        self.insert_phis();
        self.functions.append(&mut self.body);
        self.functions.push(Spv::FunctionEnd, &[]);
    }

    fn parameter(&mut self, param: &Param, type_id: Word) {
        let Inst { ty, flags, .. } = self.module[param.inst];
        let id = self.fresh();
        self.functions.push(Spv::FunctionParameter, &[type_id, id]);
        self.values[param.inst] = id;
        self.name(id, self.module.origins[param.inst].name);
        self.decorate_precision(id, ty, flags);
        self.decorate_aliasing(id, ty, param.memory);
        self.require_arithmetic(ty.pointee());
        let Some(space) = ty.space() else { return };
        if !matches!(space, Space::Function | Space::Private | Space::Workgroup | Space::Handle) {
            self.refuse(format!("SPIR-V cannot pass a pointer into `{}` memory to a function", space.name()));
        }
        if self.is_storage_image(ty.pointee()) {
            self.decorate_memory(id.into(), param.memory);
        }
        self.places.set(param.inst, Place { memory: param.memory, ..Place::new(id, ty.pointee(), space) });
    }

    /// The variable goes to the function's first block. Its initializer is stored here.
    pub(super) fn variable(&mut self, inst: InstId, initializer: Option<Value>) -> Word {
        let Inst { ty, flags, .. } = self.module[inst];
        let pointee = self.ty(ty.pointee());
        let (pointer, id) = (self.pointer_type(Space::Function, pointee), self.fresh());
        self.functions.push(Spv::Variable, &[pointer, id, StorageClass::Function as Word]);
        self.flow.variables += 1;
        if self.flow.variables > LOCAL_VARIABLES {
            self.exceed(LOCAL_VARIABLES, "variables in one function");
        }
        self.name(id, self.module.origins[inst].name);
        self.decorate_precision(id, ty, flags);
        self.decorate_aliasing(id, ty, Memory::empty());
        self.require_arithmetic(ty.pointee());
        self.places.set(inst, Place::new(id, ty.pointee(), Space::Function));
        if let Some(value) = initializer {
            let value = self.value(value);
            self.body.push(Spv::Store, &[id, value]);
        }
        id
    }

    pub(super) fn call(&mut self, callee: FunctionId, result: Type, arguments: &[Value]) -> Word {
        let module = self.module;
        let is_part = |&argument: &Value| module.root_of(argument) != argument;
        if arguments.iter().any(|it| is_part(it) && module.type_of(*it).space() != Some(Space::Handle)) {
            self.refuse("SPIR-V cannot pass a pointer to a part of a variable, such as one ray query of an array");
        }
        let (ty, callee, mark) = (self.ty(result), self.function_id(callee), self.operands.len());
        self.operands.push(callee);
        self.gather(arguments);
        self.emit_gathered(Spv::FunctionCall, ty, mark)
    }
}
