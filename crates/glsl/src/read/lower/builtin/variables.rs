//! Built-in variables and constants. Each becomes a global when it is first used or redeclared.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, Span, Symbol};
use shadewright_front::syntax::Name;
use shadewright_ir::{
    Builtin, Flags, Global, GlobalId, Length, Member, Memory, Number, Op, Scalar, Space, Struct, Type, Value,
};

use crate::language::{Meaning, Source, Variable as Row};
use crate::read::lower::Lowering;
use crate::read::lower::expr::Operand;
use crate::read::lower::names::Variable;

#[derive(Debug, Default)]
pub(crate) struct Variables {
    /// The names that have a global, with where each was first used.
    named: FxHashMap<Symbol, (Variable, Span)>,
    /// The globals of blocks and of built-ins, which several names can share.
    globals: Vec<(Identity, Space, GlobalId)>,
    /// The types of OpenGL's state, such as `gl_FogParameters`.
    structs: Vec<(&'static str, Type)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Identity {
    Builtin(Builtin),
    Named(&'static str),
}

fn identity(row: &Row) -> Identity {
    match row.source {
        Source::Builtin(Builtin::Legacy) => Identity::Named(row.name.get()),
        Source::Block(..) if row.space == Space::Handle => Identity::Named(row.name.get()),
        Source::Builtin(builtin) | Source::Low64(builtin) | Source::Transposed(builtin) => Identity::Builtin(builtin),
        Source::Block(name, _) => Identity::Named(name.get()),
        _ => Identity::Named(row.name.get()),
    }
}

impl Lowering<'_> {
    /// The rows that a name has in this dialect. Only that of a block has more than one.
    pub(crate) fn builtin_rows(&mut self, symbol: Symbol) -> impl Iterator<Item = &'static Row> + use<> {
        let dialect = self.dialect;
        self.meanings(symbol).iter().filter_map(move |meaning| match *meaning {
            Meaning::Variable(gate, id) if dialect.opens(gate) => Some(id.get()),
            _ => None,
        })
    }

    /// The row of a variable, or that of the block without an instance name which it is a member of.
    pub(crate) fn builtin_row(&mut self, symbol: Symbol) -> Option<&'static Row> {
        self.builtin_rows(symbol)
            .find(|row| !matches!(row.source, Source::Block(block, _) if block.get() == self.text(symbol)))
    }

    pub(crate) fn builtin_variable(&mut self, name: Name) -> Option<Operand> {
        let row = self.builtin_row(name.symbol)?;
        self.b.span = name.span;
        let variable = match row.source {
            Source::Constant(numbers) => return Some(self.builtin_constant(row, numbers).into()),
            Source::WorkgroupSize => return Some(self.workgroup_size(name.span).into()),
            _ => self.builtin_named(name, row),
        };
        let Some(place) = variable.map(|variable| self.place_of(variable)) else { return Some(self.error.into()) };
        Some(match row.source {
            Source::Low64(_) => {
                let mask = self.load(&place, name.span);
                self.low_64(mask).into()
            }
            Source::Transposed(_) => {
                let matrix = self.load(&place, name.span);
                self.b.emit(Op::Transpose, Type::matrix(Scalar::F32, 3, 4), &[matrix]).into()
            }
            _ => Operand::Place(place),
        })
    }

    fn builtin_constant(&mut self, row: &Row, numbers: [i32; 3]) -> Value {
        let ty = row.ty.get().intern(&mut self.b.module.types);
        let lanes = numbers.map(|number| Number::whole(ty.component().unwrap_or(Scalar::I32), number));
        self.b.module.constants.from_lanes(ty, &lanes[..ty.lanes() as usize]).into()
    }

    /// The variable of a name whose row is `row`. `None` once it is reported that the name's block lacks it.
    pub(crate) fn builtin_named(&mut self, name: Name, row: &'static Row) -> Option<Variable> {
        if let Some(&(variable, _)) = self.builtins.named.get(&name.symbol) {
            return Some(variable);
        }
        let global = self.builtin_global(row).unwrap_or_else(|| self.add_builtin(row, name.span));
        let mut variable = Variable::new(global, Memory::empty());
        if let (Source::Block(_, rows), "") = (row.source, row.name.get()) {
            let module = &*self.b.module;
            let block = &module.types.structs[module.types.as_struct(module.globals[global].ty)?];
            let position = block.members.iter().position(|member| member.name == Some(name.symbol));
            if position.is_none() {
                let what = format!("`{}`", self.text(name.symbol));
                let row = rows.members().iter().find(|row| row.name.get() == self.text(name.symbol))?;
                let error = match self.dialect.opens(row.gate) {
                    true => Diagnostic::error(name.span, format!("{what} is left out of its block"))
                        .label(block.span, "declared here"),
                    false => self.dialect.refusal(row.gate, &what, name.span),
                };
                self.report(error);
            }
            variable.member = Some(position? as u32);
        }
        self.builtins.named.insert(name.symbol, (variable, name.span));
        Some(variable)
    }

    /// Where a built-in variable was first used or redeclared, if it has been.
    pub(crate) fn builtin_first_use(&self, symbol: Symbol) -> Option<Span> {
        self.builtins.named.get(&symbol).map(|named| named.1)
    }

    pub(crate) fn builtin_global(&self, row: &Row) -> Option<GlobalId> {
        let key = (identity(row), row.space);
        self.builtins.globals.iter().find(|known| (known.0, known.1) == key).map(|known| known.2)
    }

    pub(crate) fn is_builtin(&self, pointer: Value) -> bool {
        self.builtins.globals.iter().any(|known| Some(known.2) == pointer.as_global())
    }

    /// Makes a global stand for the row.
    pub(crate) fn adopt_builtin(&mut self, row: &Row, global: GlobalId) {
        self.builtins.globals.push((identity(row), row.space, global));
    }

    /// A row as a member of a block, which is also what a global of its own is made from.
    pub(crate) fn builtin_member(&mut self, row: &Row, span: Span) -> Member {
        let element = match row.source {
            Source::Block(name, rows) => {
                self.builtin_struct(name.get(), rows.members(), row.space != Space::Handle, span)
            }
            _ => row.ty.get().intern(&mut self.b.module.types),
        };
        let length = row.length.map(|count| if count == 0 { Length::Runtime } else { Length::Fixed(count.into()) });
        let ty = length.map_or(element, |length| self.b.module.types.array(element, length));
        let name = Some(row.name.get()).filter(|name| !name.is_empty()).map(|name| self.b.module.names.intern(name));
        let mut member = Member::new(name, span, ty);
        member.flags = if self.dialect.is_es() { row.precision } else { Flags::empty() };
        member.io.flags = row.io;
        member.io.builtin = match (identity(row), row.source) {
            (Identity::Builtin(builtin), _) => Some(builtin),
            (_, Source::Block(..)) if row.space != Space::Handle => None,
            _ => Some(Builtin::Legacy),
        };
        member
    }

    fn builtin_struct(&mut self, name: &'static str, rows: &[Row], is_block: bool, span: Span) -> Type {
        if let Some(&(_, ty)) = self.builtins.structs.iter().find(|known| known.0 == name) {
            return ty;
        }
        let dialect = self.dialect;
        let rows = rows.iter().filter(|row| dialect.opens(row.gate));
        let mut members: Vec<Member> = rows.map(|row| self.builtin_member(row, span)).collect();
        members.iter_mut().filter(|_| !is_block).for_each(|member| member.io.builtin = None);
        let symbol = Some(self.b.module.names.intern(name));
        let ty = self.b.module.types.add_struct(Struct { name: symbol, span, is_block, members });
        self.track_unsized_members(ty, false);
        self.builtins.structs.extend((!is_block).then_some((name, ty)));
        ty
    }

    /// The type of a part of OpenGL's state, by its name.
    pub(crate) fn builtin_type(&mut self, name: Name) -> Option<Type> {
        self.builtin_rows(name.symbol).find_map(|row| match row.source {
            Source::Block(own, rows) if row.space == Space::Handle && own.get() == self.text(name.symbol) => {
                Some(self.builtin_struct(own.get(), rows.members(), false, name.span))
            }
            _ => None,
        })
    }

    fn add_builtin(&mut self, row: &Row, span: Span) -> GlobalId {
        let Member { name, ty, flags, io, .. } = self.builtin_member(row, span);
        let global = self.add_global(Global { flags, io, ..Global::new(name, span, ty, row.space) });
        self.adopt_builtin(row, global);
        global
    }
}
