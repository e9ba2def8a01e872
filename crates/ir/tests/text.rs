use shadewright_base::Diagnostics;
use shadewright_ir::Module;
use shadewright_ir::text::{PrintOptions, parse, print};

#[test]
fn all_that_a_module_holds_is_printed_as_it_was_read() {
    let text = include_str!("text/everything.swir");
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    parse("a.swir", text, &mut module, &mut diagnostics, None);
    shadewright_ir::verify(&module, &mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
    assert_eq!(print(&module, &PrintOptions::default()), text);
}
