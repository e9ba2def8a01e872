//! What an entry point's attributes say of how it runs.

use shadewright_base::List;
use shadewright_front::syntax::Attribute;
use shadewright_ir::{EntryPoint, Modes, Primitive, Stage};

use crate::read::lower::Lowering;
use crate::read::words::stage_name;

impl Lowering<'_> {
    pub(super) fn read_modes(&mut self, point: &mut EntryPoint, attributes: List<Attribute>) {
        let needed: &[&str] = match point.stage {
            Stage::Compute | Stage::Task => &["numthreads"],
            Stage::Mesh => &["numthreads", "outputtopology"],
            Stage::Geometry => &["maxvertexcount"],
            Stage::TessControl => &["outputtopology", "patchconstantfunc", "outputcontrolpoints"],
            Stage::TessEvaluation => &["domain"],
            _ => &[],
        };
        if let Some(name) = needed.iter().find(|name| self.attribute(attributes, name).is_none()) {
            self.fail(point.span, format!("{} shaders need the attribute `[{name}]`", stage_name(point.stage)));
        }
        let size = self.workgroup_size(attributes);
        point.workgroup_size = size.filter(|_| point.stage.has_workgroups());
        let flags = [
            ("earlydepthstencil", Modes::EARLY_FRAGMENT_TESTS),
            ("vk::post_depth_coverage", Modes::POST_DEPTH_COVERAGE | Modes::EARLY_FRAGMENT_TESTS),
            ("vk::depth_unchanged", Modes::DEPTH_UNCHANGED),
            ("waveopsincludehelperlanes", Modes::FULL_QUADS | Modes::MAXIMAL_RECONVERGENCE),
        ];
        match point.stage {
            Stage::Fragment => point.modes.extend(
                flags.into_iter().filter(|flag| self.attribute(attributes, flag.0).is_some()).map(|flag| flag.1),
            ),
            Stage::Geometry => {
                point.output_vertices = self.count_attribute(attributes, "maxvertexcount");
                point.invocations = self.count_attribute(attributes, "instance");
            }
            Stage::Mesh => {
                let choices =
                    [("point", Primitive::Points), ("line", Primitive::Lines), ("triangle", Primitive::Triangles)];
                point.output_primitive = self.attribute_choice(attributes, "outputtopology", &choices);
            }
            Stage::TessControl | Stage::TessEvaluation => self.tessellation_modes(point, attributes),
            _ => {}
        }
    }

    fn count_attribute(&mut self, attributes: List<Attribute>, name: &str) -> Option<u32> {
        match self.attribute_number(attributes, name)? {
            0 => self.refuse(self.attribute(attributes, name)?.name.span, format!("`{name}` must be above zero")),
            count => Some(count),
        }
    }

    fn workgroup_size(&mut self, attributes: List<Attribute>) -> Option<[shadewright_ir::Value; 3]> {
        let attribute = self.attribute(attributes, "numthreads")?;
        let size = self.attribute_numbers::<3>(attribute, 3)?;
        if size.contains(&0) {
            return self.refuse(attribute.name.span, "each number of threads must be above zero");
        }
        Some(size.map(|count| self.b.u32(count)))
    }

    fn tessellation_modes(&mut self, point: &mut EntryPoint, attributes: List<Attribute>) {
        let domains = [("tri", Primitive::Triangles), ("quad", Primitive::Quads), ("isoline", Primitive::Isolines)];
        point.input_primitive = self.attribute_choice(attributes, "domain", &domains);
        if point.stage == Stage::TessEvaluation {
            return;
        }
        let spacings = [
            ("integer", Modes::EQUAL_SPACING),
            ("fractional_even", Modes::FRACTIONAL_EVEN_SPACING),
            ("fractional_odd", Modes::FRACTIONAL_ODD_SPACING),
        ];
        let topologies = [
            ("point", Modes::POINT_MODE),
            ("line", Modes::empty()),
            ("triangle_cw", Modes::CLOCKWISE),
            ("triangle_ccw", Modes::COUNTERCLOCKWISE),
        ];
        point.modes.extend(self.attribute_choice(attributes, "partitioning", &spacings));
        point.modes.extend(self.attribute_choice(attributes, "outputtopology", &topologies));
        let count = self.attribute_number(attributes, "outputcontrolpoints");
        if let Some(count @ 33..) = count {
            self.fail(point.span, format!("a patch has at most 32 control points, not {count}"));
        }
        // Direct3D allows none, and Vulkan does not.
        point.output_vertices = count.map(|count| count.clamp(1, 32));
    }
}
