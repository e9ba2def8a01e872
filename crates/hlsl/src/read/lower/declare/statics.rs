//! Static variables, and when each gets its first value.

use shadewright_front::flow::Lower;
use shadewright_front::syntax::Name;
use shadewright_ir::{Flags, Global, Op, Region, Space, Type, Value};

use super::variables::Declared;
use crate::read::lower::Lowering;
use crate::read::lower::names::{Binding, Entity, ScopeId};
use crate::read::lower::types::{Qualified, Ty};

impl Lowering<'_> {
    /// A private global, which starts at zero.
    pub(super) fn private(&mut self, name: Name, ty: Type, flags: Flags) -> Value {
        let initializer = (!self.b.module.types.is_opaque(ty)).then(|| self.b.module.constants.zero(ty).into());
        self.b
            .module
            .globals
            .push(Global { flags, initializer, ..Global::new(Some(name.symbol), name.span, ty, Space::Private) })
            .into()
    }

    pub(super) fn static_variable(&mut self, declared: &mut Declared) -> Entity {
        let (name, is_local) = (declared.name, self.names.context.is_in_block);
        if self.is_query(declared.qualified.ty) && declared.initializer.is_none() {
            let ir = self.query_ir(declared.qualified.ty);
            return Entity::Resource(declared.qualified.ty, self.private(name, ir, Flags::empty()));
        }
        let (code, first) = self.apart(is_local, |this| this.first_value(declared));
        let Qualified { ty, is_const, .. } = declared.qualified;
        let (flags, is_member) =
            (self.value_flags(ty, declared.modifiers), self.names.scopes[self.names.context.scope].record.is_some());
        let ir = self.ir(ty);
        match first
            .or_else(|| (is_const && !is_member && ty.num().is_some()).then(|| self.b.module.constants.zero(ir).into()))
        {
            _ if ty == Ty::Error => Entity::Error,
            Some(value)
                if (is_const || ty == Ty::String)
                    && self.b.module.is_specializable(value)
                    && !self.has_effects(code) =>
            {
                Entity::Value(ty, self.b.name_value(name.symbol, value, flags, true))
            }
            first => {
                let pointer = self.private(name, ir, flags);
                if let Some(value) = first {
                    self.start(pointer, code, value, is_local);
                }
                Entity::Variable { ty, pointer, is_const }
            }
        }
    }

    fn has_effects(&self, code: Region) -> bool {
        self.b.module.walk(code).any(|id| matches!(self.b.module[id].op, Op::Call | Op::Store))
    }

    /// Lowers an initializer into a region of its own. That of a global belongs to no function.
    pub(super) fn apart<T>(&mut self, is_local: bool, lower: impl FnOnce(&mut Self) -> T) -> (Region, T) {
        let outer = (!is_local).then(|| std::mem::take(&mut self.body));
        let lowered = self.region(lower);
        if let Some(outer) = outer {
            self.body = outer;
        }
        lowered
    }

    /// Gives a static its first value: before the entry point runs or, for a local, when it is first reached.
    pub(super) fn start(&mut self, pointer: Value, code: Region, value: Value, is_local: bool) {
        let Some(id) = pointer.as_global() else { return };
        if let Some(constant) = self.b.module.as_const(value).filter(|_| !self.has_effects(code)) {
            self.b.module.globals[id].initializer = Some(constant.into());
        } else if is_local {
            let Global { name, span, .. } = self.b.module.globals[id];
            let symbol = self.intern(&format!("{}_is_unset", name.map_or("", |name| self.text(name))));
            let (flag, [yes, no]) = (
                self.private(Name { symbol, span }, Type::BOOL, Flags::empty()),
                [true, false].map(|it| self.b.bool(it)),
            );
            if let Some(flag) = flag.as_global() {
                self.b.module.globals[flag].initializer = Some(yes);
            }
            let is_unset = self.b.load(flag);
            self.when(is_unset, |this| {
                this.splice(code);
                this.b.store(pointer, value);
                this.b.store(flag, no);
            });
        } else {
            let store = self.b.create(Op::Store, Type::VOID, &[pointer, value], 0);
            self.setup.extend(self.b.module.regions[code].iter().chain([&store]));
        }
    }

    /// `const int S::n = 3;`.
    pub(super) fn define_static_member(&mut self, home: ScopeId, mut declared: Declared) {
        let name = declared.name;
        let Some(&binding @ Binding { entity: Entity::Variable { ty, pointer, is_const }, .. }) =
            self.names.table.get(&(home, name.symbol))
        else {
            if declared.initializer.is_some() || self.names.find(Some(home), name.symbol).is_none() {
                self.fail(
                    name.span,
                    format!("there is no static `{}` that waits for its value", self.text(name.symbol)),
                );
            }
            return;
        };
        self.refer(name.span, binding.definition);
        let scope = self.names.scope_of_definition(home);
        let (code, first) = self.apart(false, |this| this.within(scope, |this| this.first_value(&mut declared)));
        if declared.qualified.ty != ty && declared.qualified.ty != Ty::Error {
            self.fail(name.span, format!("`{}` was declared as `{}`", self.text(name.symbol), self.type_name(ty)));
            return;
        }
        let Some(value) = first else { return };
        self.start(pointer, code, value, false);
        if is_const && self.b.module.as_const(value).is_some() {
            self.names.table.insert((home, name.symbol), Binding { entity: Entity::Value(ty, value), ..binding });
        }
    }
}
