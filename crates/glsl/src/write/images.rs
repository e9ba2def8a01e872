//! Texture and image functions: the IR's operands as arguments, each with its role.

use shadewright_ir::{Dim, Image, ImageOperands, InstId, Op, Scalar, Swizzle, Type, Value};
use shadewright_print::c::{Expressions, Precedence};
use shadewright_print::{Printer, put};
use smallvec::smallvec;

use super::Writer;
use super::calls::{Argument, Arguments};
use crate::language::{Action, Feature, IMAGE_ROLES, Role};

impl Writer<'_> {
    pub(super) fn image_call(&mut self, id: InstId) {
        let (module, op, flags) = (self.module, self.module[id].op, self.module[id].image_operands());
        let operands = module.operands_of(id);
        let Some(image) = module.types.as_image(module.type_of(operands[0])) else { return };
        if flags.contains(ImageOperands::SCOPED) {
            return self.error("GLSL cannot give an image's load or store a scope of its own");
        }
        let joins_depth = op == Op::Sample && flags.contains(ImageOperands::COMPARE) && image.coordinates() < 4;
        let mut arguments: Arguments = smallvec![self.value_argument(operands[0])];
        match image.dim {
            Dim::Subpass => {}
            _ if joins_depth => arguments.push(self.shadow_coordinate(id, image)),
            _ => arguments.push(self.value_argument(operands[1])),
        }
        let (texel, optional) = operands[2..].split_at(usize::from(op == Op::ImageWrite));
        arguments.extend(texel.iter().map(|&value| self.value_argument(value)));
        let roles = IMAGE_ROLES.iter().flat_map(|&(role, flag)| std::iter::repeat_n(role, (flags & flag).count()));
        for (role, &value) in roles.zip(optional) {
            match role {
                Role::Compare if joins_depth => continue,
                Role::Component if module.as_u32(value) == Some(0) => continue,
                Role::Offset if !module.is_specializable(value) => self.require(Feature::DynamicGatherOffsets),
                Role::Bias => self.require_derivatives(),
                _ => {}
            }
            arguments.push(self.value_argument(value).with_role(role));
        }
        let mut result = module[id].ty;
        if flags.contains(ImageOperands::SPARSE) {
            arguments.push(self.result_argument(id, true, Role::Out));
            result = Type::I32;
        }
        self.call(
            if flags.contains(ImageOperands::PROJECT) { Action::Project } else { Action::Image(op) },
            &arguments,
            result,
        );
    }

    /// The coordinate, then the depth to compare with in the third component or later, then any divisor.
    fn shadow_coordinate(&mut self, id: InstId, image: Image) -> Argument {
        if let Some(whole) = self.idioms().shadow_coordinate(id) {
            return self.value_argument(whole);
        }
        let (count, operands) = (image.coordinates(), self.module.operands_of(id));
        let is_projective = self.module[id].image_operands().contains(ImageOperands::PROJECT);
        let ty = Type::vector(Scalar::F32, if is_projective { 4 } else { count.max(2) + 1 });
        let text = self.capture(|this| {
            put!(this, "vec{}(", ty.rows());
            this.components(operands[1], if is_projective { (0..count).collect() } else { Swizzle::EMPTY });
            this.put(if count == 1 { ", 0.0, " } else { ", " });
            this.argument(operands[2]);
            if is_projective {
                this.put(", ");
                this.components(operands[1], Swizzle::EMPTY.with(count));
            }
            this.put(")");
        });
        Argument::text(ty, text)
    }

    fn components(&mut self, vector: Value, swizzle: Swizzle) {
        self.value(vector, if swizzle.is_empty() { Precedence::Conditional } else { Precedence::Postfix });
        self.swizzle(swizzle);
    }
}
