//! The WGSL that can be read without a device.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use ufunc_runtime::DType;

use crate::support::sum;

#[test]
fn a_loop_shows_its_scalar_function() {
    let source = sum::UFUNC.exact_loop(&[DType::F32; 2]).unwrap().wgsl();
    assert!(source.contains("add_f32(") && !source.contains('$'), "{source}");
}

#[test]
fn portable_shaders_need_wide_types_only_for_wide_loops() {
    for (signature, source) in sum::UFUNC.loops().zip(sum::UFUNC.portable_shaders()) {
        let module = naga::front::wgsl::parse_str(&source).unwrap();
        let is_valid = |capabilities| {
            Validator::new(ValidationFlags::all(), capabilities).validate(&module).is_ok()
        };
        let is_wide =
            matches!(signature.inputs()[0], DType::I64 | DType::U64 | DType::F64 | DType::C128);
        assert!(is_valid(Capabilities::FLOAT64 | Capabilities::SHADER_INT64), "{source}");
        assert_eq!(is_valid(Capabilities::empty()), !is_wide, "{signature}");
    }
}
