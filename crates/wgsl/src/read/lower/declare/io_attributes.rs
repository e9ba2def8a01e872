//! The attributes that say how a value passes between stages: `@builtin`, `@location` and those that go with them.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, Span, closest};
use shadewright_ir::{IoFlags, Length, Modes, Scalar, Type};

use super::attributes::find;
use crate::language::{BuiltinValue, Extensions};
use crate::read::lower::Lowerer;
use crate::read::syntax::tree::{Attribute, AttributeKind, ExprKind};
use crate::read::types::{Member, StageIo, Traits, Ty};

/// What an entry point has used so far, in one direction: built-in values, and locations with their blend sources.
pub(super) type Taken = FxHashMap<(Option<BuiltinValue>, Option<u32>, Option<u32>), Span>;

impl Lowerer<'_> {
    /// What the attributes of something of a type say, as far as that can be judged without the stage.
    pub(super) fn stage_io(&mut self, attributes: &[Attribute], ty: Ty) -> Option<StageIo> {
        let location = self.number_in(attributes, AttributeKind::Location)?;
        let mut io = StageIo {
            location,
            blend_source: self.number_in(attributes, AttributeKind::BlendSrc)?,
            ..StageIo::default()
        };
        if let Some(attribute) = find(attributes, AttributeKind::Builtin) {
            self.builtin_value(attribute, ty, &mut io)?;
        }
        for attribute in attributes {
            let problem = match attribute.kind {
                AttributeKind::Location
                    if !ty.plain().is_numeric() || ty.plain().is_matrix() || self.types.has(ty, Traits::BOOL) =>
                {
                    format!("holds a scalar or vector of numbers, not {}", self.type_name(ty))
                }
                AttributeKind::Interpolate | AttributeKind::BlendSrc if location.is_none() => {
                    "needs `@location`".into()
                }
                AttributeKind::BlendSrc if location != Some(0) => "needs `@location(0)`".into(),
                AttributeKind::Invariant if io.builtin != Some(BuiltinValue::Position) => {
                    "needs `@builtin(position)`".into()
                }
                kind => {
                    match kind {
                        AttributeKind::Interpolate => io.flags |= self.interpolation(attribute, ty)?,
                        AttributeKind::Invariant => io.flags |= IoFlags::INVARIANT,
                        AttributeKind::BlendSrc => self.require(Extensions::DUAL_SOURCE_BLENDING, attribute.span)?,
                        _ => {}
                    }
                    continue;
                }
            };
            return self.error(attribute.span, format!("`@{}` {problem}", attribute.kind.name()));
        }
        Some(io)
    }

    fn word(&self, attribute: &Attribute, position: usize) -> Option<(&str, Span)> {
        let expr = self.tree.exprs[*self.tree.expr_lists[attribute.arguments].get(position)?];
        if let ExprKind::Word(symbol) = expr.kind { Some((self.text(symbol), expr.span)) } else { None }
    }

    fn builtin_value(&mut self, attribute: &Attribute, ty: Ty, io: &mut StageIo) -> Option<()> {
        let (word, span) = self.word(attribute, 0)?;
        let Some(builtin) = BuiltinValue::from_name(word) else {
            let near = closest(word, BuiltinValue::ALL.iter().map(|known| known.name()));
            return self
                .report(Diagnostic::error(span, format!("there is no built-in value `{word}`")).did_you_mean(near));
        };
        io.builtin = Some(builtin);
        io.modes = match self.word(attribute, 1) {
            None => Modes::empty(),
            Some((_, span)) if builtin != BuiltinValue::FragDepth => {
                return self.error(span, "only `frag_depth` takes a mode");
            }
            Some(("less", _)) => Modes::DEPTH_LESS,
            Some(("greater", _)) => Modes::DEPTH_GREATER,
            Some((_, span)) => return self.error(span, "the mode of `frag_depth` is `less` or `greater`"),
        };
        self.require(builtin.needs(), span)?;
        let wanted = match (builtin, self.types.as_array(ty)) {
            (BuiltinValue::ClipDistances, Some((Ty::Plain(Type::F32), Length::Fixed(..=8)))) => return Some(()),
            (BuiltinValue::ClipDistances, _) => "an array of up to eight `f32`".into(),
            _ if ty == builtin.ty().into() => return Some(()),
            _ => self.type_name(builtin.ty()),
        };
        self.error(attribute.span, format!("`{}` is {wanted}, not {}", builtin.name(), self.type_name(ty)))
    }

    fn interpolation(&mut self, attribute: &Attribute, ty: Ty) -> Option<IoFlags> {
        let kind = match self.word(attribute, 0)? {
            ("flat", _) => IoFlags::FLAT,
            ("perspective" | "linear", span) if ty.plain().component().is_some_and(Scalar::is_integer) => {
                return self.error(span, "integers can only be `flat`");
            }
            ("perspective", _) => IoFlags::empty(),
            ("linear", _) => IoFlags::NO_PERSPECTIVE,
            (_, span) => return self.error(span, "interpolation is `perspective`, `linear` or `flat`"),
        };
        match (kind == IoFlags::FLAT, self.word(attribute, 1)) {
            (_, None) | (true, Some(("first" | "either", _))) | (false, Some(("center", _))) => Some(kind),
            (false, Some(("centroid", _))) => Some(kind | IoFlags::CENTROID),
            (false, Some(("sample", _))) => Some(kind | IoFlags::SAMPLE),
            (true, Some((_, span))) => {
                self.error(span, "a `flat` value comes from the `first` vertex or from `either`")
            }
            (false, Some((_, span))) => self.error(span, "this is sampled at the `center`, `centroid` or `sample`"),
        }
    }

    /// The rules on the locations in a struct, whether or not an entry point uses it.
    pub(super) fn check_locations(&mut self, members: &[Member]) -> Option<()> {
        let (mut taken, located) = (Taken::default(), members.iter().filter(|member| member.io.location.is_some()));
        for member in located.clone() {
            self.take(&mut taken, StageIo { builtin: None, ..member.io }, member.span)?;
        }
        let Some(blended) = located.clone().find(|member| member.io.blend_source.is_some()) else { return Some(()) };
        match located.clone().find(|member| member.io.blend_source.is_none() || member.ty != blended.ty) {
            Some(other) if other.io.blend_source.is_some() => {
                self.error(other.span, "the two blend sources have one type")
            }
            Some(other) => self.error(other.span, "beside `@blend_src`, there is no other location"),
            None if located.count() != 2 => {
                self.error(blended.span, "a struct has both `@blend_src(0)` and `@blend_src(1)`, or neither")
            }
            None => Some(()),
        }
    }

    pub(super) fn take(&mut self, taken: &mut Taken, io: StageIo, span: Span) -> Option<()> {
        let Some(first) = taken.insert((io.builtin, io.location, io.blend_source), span) else { return Some(()) };
        let what = io
            .builtin
            .map_or_else(|| format!("location {}", io.location.unwrap_or(0)), |it| format!("`{}`", it.name()));
        self.report(Diagnostic::error(span, format!("{what} is used twice")).label(first, "first here"))
    }
}
