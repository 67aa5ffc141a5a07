//! naga translates every shader of the catalog for Metal and Direct3D. They are not run there.

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use ufuncs::{CATALOG, DType, astype};

#[test]
fn every_shader_without_f64_translates_to_msl_and_hlsl() {
    let mut translated = 0;
    for ufunc in CATALOG.iter().map(|entry| entry.ufunc()).chain([astype::UFUNC]) {
        for (signature, source) in ufunc.loops().zip(ufunc.portable_shaders()) {
            let dtypes = [signature.inputs(), signature.outputs()].concat();
            // wgpu offers `f64` on neither target.
            if dtypes.contains(&DType::F64) || dtypes.contains(&DType::C128) {
                continue;
            }
            if let Err(error) = translate(&source) {
                panic!("{} {signature}: {error:?}", ufunc.name());
            }
            translated += 1;
        }
    }
    assert!(translated > 800, "only {translated} shaders");
}

fn translate(source: &str) -> Result<(), Box<dyn std::error::Error>> {
    let module = naga::front::wgsl::parse_str(source)?;
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::SHADER_INT64).validate(&module)?;

    // These are the first versions with 64-bit integers.
    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (_, metal) = msl::write_string(&module, &info, &options, &Default::default())?;
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let direct3d = hlsl::Writer::new(String::new(), &options, &Default::default())
        .write(&module, &info, None)?;

    metal.entry_point_names.into_iter().next().ok_or("no entry point in MSL")??;
    direct3d.entry_point_names.into_iter().next().ok_or("no entry point in HLSL")??;
    Ok(())
}
