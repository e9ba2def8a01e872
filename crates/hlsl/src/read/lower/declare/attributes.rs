//! Finding attributes, and reading their arguments.

use shadewright_base::{List, Span, Symbol};
use shadewright_front::syntax::{Attribute, ExprId};

use crate::read::lower::Lowering;
use crate::read::words::Unsupported;

/// The attributes of declarations that mean something, or that may be passed over. They are in lower case.
const KNOWN: &str = "shader numthreads maxvertexcount instance domain partitioning outputtopology outputcontrolpoints \
    patchconstantfunc maxtessfactor earlydepthstencil waveopsincludehelperlanes wavesize rootsignature noinline \
    raypayload clipplanes";
const KNOWN_IN_VK: &str = "location binding counter_binding push_constant offset constant_id input_attachment_index \
    builtin index post_depth_coverage combinedimagesampler depth_unchanged image_format shader_record_ext \
    shader_record_nv aliased_pointer";

impl Lowering<'_> {
    /// The attribute with a name such as `numthreads` or `vk::binding`, in any case.
    pub(crate) fn attribute(&self, attributes: List<Attribute>, name: &str) -> Option<Attribute> {
        let all = Some(&self.unit.tree.attributes[attributes]).filter(|all| !all.is_empty())?;
        let (scope, name) = name.split_once("::").map_or((None, name), |(scope, name)| (Some(scope), name));
        let is_it = |it: &&Attribute| {
            it.scope.map(|it| self.text(it)) == scope && self.text(it.name.symbol).eq_ignore_ascii_case(name)
        };
        all.iter().find(is_it).copied()
    }

    /// Warns of those that mean nothing, and refuses those whose meaning is not built.
    pub(crate) fn check_attributes(&mut self, attributes: List<Attribute>) {
        let unit = self.unit;
        for &Attribute { scope, name, .. } in &unit.tree.attributes[attributes] {
            let (text, is_vulkan) = (self.text(name.symbol), scope.is_some_and(|scope| self.text(scope) == "vk"));
            let known = if is_vulkan { KNOWN_IN_VK } else { KNOWN };
            if known.split(' ').any(|word| word.eq_ignore_ascii_case(text)) {
                continue;
            }
            if is_vulkan && text.starts_with("ext_") {
                self.fail(name.span, Unsupported::InlineSpirv.message(&format!("vk::{text}")));
            } else if is_vulkan && (text.starts_with("stencil_ref_") || text == "early_and_late_tests") {
                self.fail(name.span, format!("`vk::{text}` is not supported"));
            } else if text.starts_with("Node") {
                self.fail(name.span, Unsupported::WorkGraphs.message(text));
            } else {
                self.warn(name.span, format!("the attribute `{text}` is unknown, and is ignored"));
            }
        }
    }

    /// An attribute's arguments, of which there must be from `least` to `N`.
    pub(crate) fn attribute_numbers<const N: usize>(&mut self, attribute: Attribute, least: usize) -> Option<[u32; N]> {
        let (arguments, mut numbers) = (self.attribute_arguments(attribute, least, N)?, [0; N]);
        for (number, &id) in numbers.iter_mut().zip(&self.unit.tree.expr_lists[arguments]) {
            let stated = self.constant_integer(id, "an attribute's argument")?;
            *number = stated
                .try_into()
                .ok()
                .or_else(|| self.refuse(self.span_of(id), format!("{stated} is out of range here")))?;
        }
        Some(numbers)
    }

    fn attribute_arguments(&mut self, attribute: Attribute, least: usize, most: usize) -> Option<List<ExprId>> {
        if (least..=most).contains(&attribute.arguments.len()) {
            return Some(attribute.arguments);
        }
        let count = match (least, most) {
            (1, 1) => "one argument".into(),
            _ if least == most => format!("{most} arguments"),
            _ => format!("{least} to {most} arguments"),
        };
        self.refuse(attribute.name.span, format!("`{}` takes {count}", self.text(attribute.name.symbol)))
    }

    pub(crate) fn attribute_number(&mut self, attributes: List<Attribute>, name: &str) -> Option<u32> {
        self.attribute_numbers(self.attribute(attributes, name)?, 1).map(|[number]| number)
    }

    pub(crate) fn attribute_string(&mut self, attributes: List<Attribute>, name: &str) -> Option<(Symbol, Span)> {
        let arguments = self.attribute_arguments(self.attribute(attributes, name)?, 1, 1)?;
        let id = self.unit.tree.expr_lists[arguments][0];
        Some((self.string_argument(id)?, self.span_of(id)))
    }

    /// What an attribute's string stands for.
    pub(crate) fn attribute_choice<T: Copy>(
        &mut self,
        attributes: List<Attribute>,
        name: &str,
        choices: &[(&str, T)],
    ) -> Option<T> {
        let (text, span) = self.attribute_string(attributes, name)?;
        let found = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(self.text(text)));
        found.map(|choice| choice.1).or_else(|| {
            let words: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
            self.refuse(span, format!("`{name}` takes one of {}", words.join(", ")))
        })
    }

    pub(super) fn string_argument(&mut self, id: ExprId) -> Option<Symbol> {
        let operand = self.unevaluated(|this| this.operand(id));
        self.as_string(operand, self.span_of(id))
    }
}
