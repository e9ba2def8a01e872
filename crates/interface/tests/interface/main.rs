//! Tests of the crate's four functions, on modules that are built by hand.

mod feedback;
mod layout;
mod numbers;

use shadewright_base::{Diagnostics, Span};
use shadewright_ir::{
    EntryPoint, Function, Global, GlobalId, Io, Length, Member, Module, Scalar, Space, Stage, Struct, Type,
};

const FLOAT: Type = Type::F32;
const DOUBLE: Type = Type::scalar(Scalar::F64);
const VEC2: Type = Type::vector(Scalar::F32, 2);
const VEC3: Type = Type::vector(Scalar::F32, 3);
const DVEC3: Type = Type::vector(Scalar::F64, 3);
const MAT3: Type = Type::matrix(Scalar::F32, 3, 3);

/// A module with one entry point. Each declaration's span stands for its name.
struct Shader {
    module: Module,
    names: Vec<String>,
}

impl Shader {
    fn new(stage: Stage) -> Self {
        let mut module = Module::default();
        let function = module.functions.push(Function::new(None, Span::NONE, Type::VOID));
        module.entry_points.push(EntryPoint::new(module.names.intern("main"), Span::NONE, stage, function));
        Self { module, names: Vec::new() }
    }

    fn span(&mut self, name: &str) -> Span {
        self.names.push(name.into());
        Span::new(self.names.len() as u32, self.names.len() as u32 + 1)
    }

    fn array(&mut self, element: Type, count: u32) -> Type {
        self.module.types.array(element, Length::Fixed(count))
    }

    fn member(&mut self, name: &str, ty: Type) -> Member {
        Member::new(Some(self.module.names.intern(name)), self.span(name), ty)
    }

    fn structure(&mut self, types: &[Type]) -> Type {
        let members = types.iter().map(|&ty| self.member("part", ty)).collect();
        self.module.types.add_struct(Struct { members, ..Struct::default() })
    }

    /// A struct that holds two of a struct that holds two, and so on down to a float.
    fn doubling(&mut self, depth: u32) -> Type {
        (0..depth).fold(FLOAT, |ty, _| self.structure(&[ty, ty]))
    }

    fn block(&mut self, members: &[(&str, Type, Io)]) -> Type {
        let members = members.iter().map(|&(name, ty, io)| Member { io, ..self.member(name, ty) }).collect();
        self.module.types.add_struct(Struct { members, is_block: true, ..Struct::default() })
    }

    fn variable(&mut self, space: Space, name: &str, ty: Type, io: Io) -> GlobalId {
        let global = Global { io, ..Global::new(Some(self.module.names.intern(name)), self.span(name), ty, space) };
        let id = self.module.globals.push(global);
        self.module.entry_points[0].variables.extend(space.is_stage_io().then_some(id));
        id
    }

    fn output(&mut self, name: &str, ty: Type, io: Io) -> GlobalId {
        self.variable(Space::Output, name, ty, io)
    }

    /// A line for each, with the names of the declarations that it points at.
    fn render(&self, diagnostics: &Diagnostics) -> String {
        let line = |error: &shadewright_base::Diagnostic| {
            let spans = std::iter::once(error.span).chain(error.labels.iter().map(|label| label.span));
            let places: Vec<_> = spans.map(|span| self.names[span.start as usize - 1].as_str()).collect();
            format!("{}: {}\n", places.join(", "), error.message)
        };
        diagnostics.as_slice().iter().map(line).collect()
    }

    fn errors(&self) -> String {
        let mut diagnostics = Diagnostics::default();
        shadewright_interface::check(&self.module, &mut diagnostics);
        self.render(&diagnostics)
    }

    /// Assigns twice, since a module may be written twice.
    fn assign(&mut self) {
        assert_eq!(self.errors(), "");
        let mut diagnostics = Diagnostics::default();
        shadewright_interface::assign(&mut self.module, &mut diagnostics);
        let once = format!("{:?}", self.module);
        shadewright_interface::assign(&mut self.module, &mut diagnostics);
        assert_eq!(self.render(&diagnostics), "");
        assert_eq!(format!("{:?}", self.module), once);
    }

    /// A number of every variable, or `-`.
    fn numbers(&self, number: impl Fn(&Global) -> Option<u32>) -> String {
        list(self.module.globals.iter().map(number))
    }

    fn member_numbers(&self, block: Type, number: impl Fn(&Io) -> Option<u32>) -> String {
        let members = &self.module.types.structs[self.module.types.as_struct(block).unwrap()].members;
        list(members.iter().map(|member| number(&member.io)))
    }
}

fn list(numbers: impl Iterator<Item = Option<u32>>) -> String {
    numbers.map(|number| number.map_or("-".into(), |number| number.to_string())).collect::<Vec<_>>().join(" ")
}

fn plain() -> Io {
    Io::default()
}
