//! HLSL's own names for an editor. The reader judges calls by rules, so the signatures here only describe.

use shadewright_base::index::Glossary;
use shadewright_ir::Stage;

pub(super) fn glossary(stage: Option<Stage>) -> Glossary {
    Glossary { text: include_str!("../../data/glossary.txt"), stage: stage.map(Stage::name) }
}
