//! Has naga validate a fragment, with stubs for what it calls.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use ufunc_ir::wgsl::{Fragment, Prototype, header};

pub fn fragment(fragment: &Fragment) -> Result<(), String> {
    let callees =
        fragment.callees.iter().map(|(at, prototype)| stub(&format!("${}$", at + 1), prototype));
    let primitives = fragment.primitives.iter().map(|(name, prototype)| stub(name, prototype));
    let stubs: String = callees.chain(primitives).collect();
    let source = format!("enable wgpu_f64;\nconst $0$_constants = 0u;\n{stubs}{}", fragment.source)
        .replace('$', "f");
    let module =
        naga::front::wgsl::parse_str(&source).map_err(|error| error.emit_to_string(&source))?;
    let mut validator =
        Validator::new(ValidationFlags::all(), Capabilities::FLOAT64 | Capabilities::SHADER_INT64);
    validator.validate(&module).map(drop).map_err(|error| error.emit_to_string(&source))
}

fn stub(name: &str, prototype: &Prototype) -> String {
    let zero = match &prototype.results[..] {
        [] => String::new(),
        [only] => format!("{only}()"),
        _ => format!("{name}_out()"),
    };
    format!("{}    return {zero};\n}}\n", header(name, prototype))
}
