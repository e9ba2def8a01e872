//! The texture functions. Their overloads follow from the texture, which says what the other arguments must be.

use shadewright_ir::{Dim, Flags, Image, ImageOperands as With, Op, Scalar, Stage, Swizzle, Type, TypeKind, Value};
use smallvec::{SmallVec, smallvec};

use crate::language::{Access, Lookup, Query, Texture};
use crate::read::lower::Lowerer;
use crate::read::lower::expr::{Call, Operand, Phase};
use crate::read::types::{Kind, Ty, plain_name};
use crate::read::uniformity::Role;

/// What an argument must be.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Texture,
    Sampler {
        comparison: bool,
    },
    /// Of `i32` or `u32`, with so many components. It is given on as `i32`.
    Integers(u32),
    Is(Type),
}

type Params = SmallVec<[(&'static str, Wanted); 8]>;

const FLOAT: Wanted = Wanted::Is(Type::F32);
const INTEGER: Wanted = Wanted::Integers(1);

/// The parameters of a lookup in a texture, with the offset if it can take one.
fn lookup_params(lookup: Lookup, Texture { image, is_external, .. }: Texture) -> Option<Params> {
    let comparison = matches!(lookup, Lookup::Compare | Lookup::CompareLevel | Lookup::GatherCompare);
    let suits = match lookup {
        _ if image.storage || image.multisampled => false,
        Lookup::ClampToEdge => image.dim == Dim::D2 && !image.arrayed && !image.depth && image.texel == Scalar::F32,
        _ if is_external => false,
        Lookup::Gather => matches!(image.dim, Dim::D2 | Dim::Cube),
        _ if comparison => image.depth,
        Lookup::Bias | Lookup::Grad => image.texel == Scalar::F32 && !image.depth && image.dim != Dim::D1,
        _ => image.texel == Scalar::F32,
    };
    let direction = Wanted::Is(Type::vector(Scalar::F32, image.axes()));
    let mut params: Params =
        smallvec![("t", Wanted::Texture), ("s", Wanted::Sampler { comparison }), ("coords", direction)];
    if lookup == Lookup::Gather && !image.depth {
        params.insert(0, ("component", INTEGER));
    }
    params.extend(image.arrayed.then_some(("array_index", INTEGER)));
    match lookup {
        _ if comparison => params.push(("depth_ref", FLOAT)),
        Lookup::Bias => params.push(("bias", FLOAT)),
        Lookup::Level => params.push(("level", if image.depth { INTEGER } else { FLOAT })),
        Lookup::Grad => params.extend([("ddx", direction), ("ddy", direction)]),
        _ => {}
    }
    if matches!(image.dim, Dim::D2 | Dim::D3) && lookup != Lookup::ClampToEdge {
        params.push(("offset", Wanted::Is(Type::vector(Scalar::I32, image.axes()))));
    }
    suits.then_some(params)
}

/// The parameters that name a texel.
fn texel_params(image: Image) -> Params {
    let mut params: Params = smallvec![("t", Wanted::Texture), ("coords", Wanted::Integers(image.axes()))];
    params.extend(image.arrayed.then_some(("array_index", INTEGER)));
    params
}

impl Lowerer<'_> {
    /// The texture among the first two arguments, if it is one that the function takes.
    fn texture_of(
        &mut self,
        call: &Call<'_>,
        operands: &[Operand],
        suits: impl Fn(Texture) -> bool,
    ) -> Option<Texture> {
        match operands.iter().take(2).find_map(|operand| Some((self.types.as_texture(operand.ty)?, operand.ty))) {
            Some((texture, _)) if suits(texture) => Some(texture),
            Some((_, ty)) => {
                self.error(call.span, format!("{} does not apply to {}", self.callee(call), self.type_name(ty)))
            }
            None => self.no_overload(call, operands),
        }
    }

    /// Converts the arguments and loads the handles. The last parameter may be left out if `is_last_optional`.
    fn take_arguments(
        &mut self,
        call: &Call<'_>,
        operands: &mut [Operand],
        params: &Params,
        is_last_optional: bool,
    ) -> Option<()> {
        let suits = |(&(_, wanted), operand): (&(&str, Wanted), &Operand)| match wanted {
            Wanted::Texture => self.types.as_texture(operand.ty).is_some(),
            Wanted::Sampler { comparison } => self.types.kind(operand.ty) == Some(Kind::Sampler { comparison }),
            Wanted::Integers(size) => [Scalar::I32, Scalar::U32]
                .iter()
                .any(|&it| self.types.converts(operand.ty, Type::vector(it, size).into())),
            Wanted::Is(ty) => self.types.converts(operand.ty, ty.into()),
        };
        let is_counted = operands.len() == params.len() || (is_last_optional && operands.len() + 1 == params.len());
        if !is_counted || !params.iter().zip(&*operands).all(suits) {
            return self.wrong_arguments(call, operands, params, is_last_optional);
        }
        for ((operand, &(_, wanted)), &argument) in operands.iter_mut().zip(params).zip(call.arguments) {
            *operand = match wanted {
                Wanted::Is(ty) => self.coerce(*operand, ty.into(), self.span(argument), "this")?,
                Wanted::Integers(_) => self.concretize(*operand, self.span(argument))?,
                _ => Operand { value: self.builder.load(operand.value), ..*operand },
            };
        }
        Some(())
    }

    #[cold]
    fn wrong_arguments(
        &mut self,
        call: &Call<'_>,
        operands: &[Operand],
        params: &Params,
        is_last_optional: bool,
    ) -> Option<()> {
        let spelt = params.iter().map(|&(name, wanted)| match wanted {
            Wanted::Texture => name.into(),
            Wanted::Sampler { comparison } => format!("{name}: sampler{}", if comparison { "_comparison" } else { "" }),
            Wanted::Integers(1) => format!("{name}: i32 or u32"),
            Wanted::Integers(size) => format!("{name}: vec{size}<i32 or u32>"),
            Wanted::Is(ty) => format!("{name}: {}", plain_name(ty)),
        });
        let optional = if is_last_optional { ", of which the last may be left out" } else { "" };
        let note = format!("for this texture it takes ({}){optional}", spelt.collect::<Vec<_>>().join(", "));
        self.report(self.overload_error(call, operands).note(note))
    }

    /// The coordinate that starts a list of arguments, joined with the layer if there is one; and the rest of the list.
    fn coordinate<'o>(
        &mut self,
        image: Image,
        scalar: Scalar,
        operands: &'o [Operand],
    ) -> Option<(Operand, &'o [Operand])> {
        let position = self.cast(operands[0], scalar)?;
        if !image.arrayed {
            return Some((position, &operands[1..]));
        }
        let layer = self.cast(operands[1], scalar)?;
        Some((self.op(Op::Construct, Type::vector(scalar, image.coordinates()), &[position, layer])?, &operands[2..]))
    }

    pub(super) fn lookup(&mut self, lookup: Lookup, call: &Call<'_>, operands: &mut [Operand]) -> Option<Operand> {
        let texture = self.texture_of(call, operands, |texture| lookup_params(lookup, texture).is_some())?;
        let (image, params) = (texture.image, lookup_params(lookup, texture)?);
        let takes_offset = params.last()?.0 == "offset";
        self.take_arguments(call, operands, &params, takes_offset)?;
        let offset = operands.get(params.len() - 1).copied().filter(|_| takes_offset);
        let component = (params[0].1 == INTEGER).then(|| operands[0]);
        let constants = [(offset, params.len() - 1, "the offset", -8..=7), (component, 0, "the component", 0..=3)];
        for (operand, position, what, range) in constants {
            if let Some(operand) = operand {
                self.check_phase(operand, Phase::Const, self.span(call.arguments[position]), what)?;
                self.check_range(call, position, operand, range)?;
            }
        }
        let [handle, sampler, rest @ ..] = &operands[usize::from(component.is_some())..] else { return None };
        let (mut coordinate, rest) = self.coordinate(image, Scalar::F32, rest)?;
        if lookup == Lookup::ClampToEdge {
            coordinate = self.inside_edge(handle.value, coordinate)?;
        }
        let (mut with, extra) = self.lookup_operands(lookup, component, rest)?;
        with.set(With::OFFSET, offset.is_some());
        let is_compared = with.contains(With::COMPARE);
        let combined = self.builder.module.types.intern(TypeKind::SampledImage(Image { depth: is_compared, ..image }));
        let combined = self.builder.push(Op::Combine, combined, &[handle.value, sampler.value], 0);
        let mut values: SmallVec<[Value; 6]> = smallvec![combined.into(), coordinate.value];
        values.extend(extra.iter().chain(&offset).map(|operand| operand.value));
        let op = if matches!(lookup, Lookup::Gather | Lookup::GatherCompare) { Op::Gather } else { Op::Sample };
        let size = if op == Op::Sample && is_compared { 1 } else { 4 };
        let texel = self.run(op, Type::vector(image.texel, size), &values, with.bits());
        if texture.is_external {
            self.flag(texel.value, Flags::EXTERNAL);
        }
        if matches!(lookup, Lookup::Sample | Lookup::Bias | Lookup::Compare) {
            self.collective(Role::Derivative, call, texel)?;
        }
        if op == Op::Sample && image.depth { self.lane(texel, 0) } else { Some(texel) }
    }

    /// The optional operands that come before the offset.
    fn lookup_operands(
        &mut self,
        lookup: Lookup,
        component: Option<Operand>,
        rest: &[Operand],
    ) -> Option<(With, SmallVec<[Operand; 2]>)> {
        Some(match lookup {
            Lookup::Sample => (With::empty(), smallvec![]),
            Lookup::Bias => {
                let bounds = [-16.0, 15.99].map(|bound| self.filled_with_float(Type::F32, bound));
                (With::BIAS, smallvec![self.op(Op::Clamp, Type::F32, &[rest[0], bounds[0], bounds[1]])?])
            }
            Lookup::Compare | Lookup::GatherCompare => (With::COMPARE, smallvec![rest[0]]),
            Lookup::CompareLevel => (With::COMPARE | With::LOD, smallvec![rest[0], self.filled(Type::F32, 0)]),
            Lookup::Grad => (With::GRADIENT, smallvec![rest[0], rest[1]]),
            Lookup::Level => (With::LOD, smallvec![self.cast(rest[0], Scalar::F32)?]),
            Lookup::ClampToEdge => (With::LOD, smallvec![self.filled(Type::F32, 0)]),
            Lookup::Gather => {
                let component = component.unwrap_or_else(|| self.filled(Type::I32, 0));
                (With::COMPONENT, smallvec![self.cast(component, Scalar::I32)?])
            }
        })
    }

    /// Keeps a coordinate half a texel from the edges.
    fn inside_edge(&mut self, handle: Value, coordinate: Operand) -> Option<Operand> {
        let (ty, level) = (coordinate.ty.plain(), self.builder.i32(0));
        let size = self.run(Op::ImageSize, ty.with_component(Scalar::U32), &[handle, level], 0);
        let (size, half, one) = (self.cast(size, Scalar::F32)?, self.filled_with_float(ty, 0.5), self.filled(ty, 1));
        let low = self.op(Op::Div, ty, &[half, size])?;
        let high = self.op(Op::Sub, ty, &[one, low])?;
        self.op(Op::Clamp, ty, &[coordinate, low, high])
    }

    pub(super) fn texture_load(&mut self, call: &Call<'_>, operands: &mut [Operand]) -> Option<Operand> {
        let texture = self.texture_of(call, operands, |it| it.image.dim != Dim::Cube && it.access != Access::Write)?;
        let (image, mut params) = (texture.image, texel_params(texture.image));
        if !image.storage && !texture.is_external {
            params.push((if image.multisampled { "sample_index" } else { "level" }, INTEGER));
        }
        self.take_arguments(call, operands, &params, false)?;
        let (coordinate, rest) = self.coordinate(image, Scalar::I32, &operands[1..])?;
        let (ty, handle) = (Type::vector(image.texel, 4), operands[0].value);
        let texel = if image.storage {
            self.run(Op::ImageRead, ty, &[handle, coordinate.value], 0)
        } else {
            let last = rest.first().copied().unwrap_or_else(|| self.filled(Type::I32, 0));
            let (last, with) =
                (self.cast(last, Scalar::I32)?, if image.multisampled { With::SAMPLE } else { With::LOD });
            self.run(Op::Fetch, ty, &[handle, coordinate.value, last.value], with.bits())
        };
        self.flag(texel.value, if texture.is_external { Flags::CHECKED | Flags::EXTERNAL } else { Flags::CHECKED });
        match texture.access {
            Access::ReadWrite => self.collective(Role::Varying, call, texel),
            _ if image.depth => self.lane(texel, 0),
            _ => Some(texel),
        }
    }

    pub(super) fn texture_store(&mut self, call: &Call<'_>, operands: &mut [Operand]) -> Option<Operand> {
        let image = self.texture_of(call, operands, |texture| texture.access != Access::Read)?.image;
        let mut params = texel_params(image);
        params.push(("value", Wanted::Is(Type::vector(image.texel, 4))));
        self.take_arguments(call, operands, &params, false)?;
        self.bar_stages(&[Stage::Vertex], self.span(call.name));
        let (coordinate, rest) = self.coordinate(image, Scalar::I32, &operands[1..])?;
        Some(self.run(Op::ImageWrite, Ty::VOID, &[operands[0].value, coordinate.value, rest[0].value], 0))
    }

    pub(super) fn query(&mut self, query: Query, call: &Call<'_>, operands: &mut [Operand]) -> Option<Operand> {
        let has_levels = |texture: Texture| texture.image.has_levels() && !texture.is_external;
        let texture = self.texture_of(call, operands, |texture| match query {
            Query::Dimensions => true,
            Query::Layers => texture.image.arrayed,
            Query::Levels => has_levels(texture),
            Query::Samples => texture.image.multisampled,
        })?;
        let (image, takes_level) = (texture.image, query == Query::Dimensions && has_levels(texture));
        let params = [("t", Wanted::Texture)].into_iter().chain(takes_level.then_some(("level", INTEGER))).collect();
        self.take_arguments(call, operands, &params, takes_level)?;
        let mut values: SmallVec<[Value; 2]> = smallvec![operands[0].value];
        match query {
            Query::Levels => return Some(self.run(Op::ImageLevels, Ty::U32, &values, 0)),
            Query::Samples => return Some(self.run(Op::ImageSamples, Ty::U32, &values, 0)),
            _ if image.has_levels() => {
                let level = operands.get(1).copied().unwrap_or_else(|| self.filled(Type::I32, 0));
                values.push(self.cast(level, Scalar::I32)?.value);
            }
            _ => {}
        }
        let size = self.run(Op::ImageSize, Type::vector(Scalar::U32, image.extents()), &values, 0);
        match query {
            Query::Layers => self.lane(size, 2),
            _ if image.arrayed => {
                self.op_with(Op::Swizzle, Type::vector(Scalar::U32, 2).into(), &[size], Swizzle::from_iter(0..2).0)
            }
            _ => Some(size),
        }
    }
}
