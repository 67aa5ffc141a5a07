//! naga translates every kind of shader for Metal and Direct3D. They are not compiled or run here.

use std::cell::RefCell;
use std::collections::HashSet;

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use ufunc_tests::{gpu, sample};
use ufuncs::{CATALOG, DType, GpuOptions, astype};

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
fn every_contiguous_loop_without_f64_translates() {
    let mut translated = 0;
    for ufunc in CATALOG.iter().map(|entry| entry.ufunc()).chain([astype::UFUNC]) {
        for (signature, source) in ufunc.loops().zip(ufunc.portable_shaders()) {
            let dtypes = [signature.inputs(), signature.outputs()].concat();
            // Both targets emulate these, which the next test covers.
            if dtypes.contains(&DType::F64) || dtypes.contains(&DType::C128) {
                continue;
            }
            if let Err(error) = translate(&source, Capabilities::SHADER_INT64) {
                panic!("{} {signature}: {error:?}", ufunc.name());
            }
            translated += 1;
        }
    }
    assert!(translated > 800, "only {translated} shaders");
}

thread_local! {
    static SHADERS: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Keeps the shaders that a thread logs, if it has asked for that.
struct Recorder;

impl log::Log for Recorder {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("ufunc_gpu")
    }

    fn log(&self, record: &log::Record<'_>) {
        SHADERS.with_borrow_mut(|shaders| {
            if let Some(shaders) = shaders.as_mut().filter(|_| self.enabled(record.metadata())) {
                shaders
                    .extend(record.args().to_string().strip_prefix("compiling\n").map(Into::into));
            }
        });
    }

    fn flush(&self) {}
}

#[test]
fn the_probe_and_every_sink_translate() -> Outcome {
    if gpu().is_none() {
        return Ok(());
    }
    log::set_logger(&Recorder).unwrap();
    log::set_max_level(log::LevelFilter::Trace);
    SHADERS.set(Some(Vec::new()));
    let device = GpuOptions::new().without_spirv().without_immediates().emulate_64_bits().open()?;
    for dtype in [DType::F32, DType::F64] {
        sample::methods_and_formulas(&device, dtype)?;
    }
    let shaders = SHADERS.take().unwrap();
    log::set_max_level(log::LevelFilter::Off);
    assert_eq!(device.fallback_count(), 0);

    let kinds = ["cases", "take_rounds", "fold_line", "gather_loads", "is_outside", "fill_bin"];
    for kind in kinds.into_iter().chain(["owner_of", "s1_work", "divide_by", "soft_fma_f64"]) {
        assert!(shaders.iter().any(|source| source.contains(kind)), "no shader has `{kind}`");
    }
    for source in shaders {
        translate(&source, Capabilities::empty())
            .map_err(|error| format!("{error:?} in {source}"))?;
    }
    Ok(())
}

#[test]
fn a_constructor_that_is_defined_twice_is_caught() {
    let source = "
        alias Pair = array<u32, 2>;
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(1) fn main() {
            var a = Pair(out[0], 1u);
            var b = array<u32, 2>(out[1], 2u);
            out[0] = a[out[2]] + b[out[3]];
        }";
    let error = translate(source, Capabilities::empty()).unwrap_err();
    assert!(error.to_string().contains("twice"), "{error}");
}

fn translate(source: &str, capabilities: Capabilities) -> Outcome {
    let module = naga::front::wgsl::parse_str(source)?;
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module)?;

    // These are the first versions with 64-bit integers.
    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (metal, of_metal) = msl::write_string(&module, &info, &options, &Default::default())?;
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let mut direct3d = String::new();
    let of_direct3d = hlsl::Writer::new(&mut direct3d, &options, &Default::default())
        .write(&module, &info, None)?;

    of_metal.entry_point_names.into_iter().next().ok_or("no entry point in MSL")??;
    of_direct3d.entry_point_names.into_iter().next().ok_or("no entry point in HLSL")??;
    [metal, direct3d].iter().try_for_each(|text| defines_each_once(text))
}

/// naga does not check that, and starts each function and struct in the first column.
fn defines_each_once(text: &str) -> Outcome {
    let is_definition = |line: &&str| {
        line.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && line.ends_with(['{', ')'])
    };
    let mut seen = HashSet::new();
    match text.lines().filter(is_definition).find(|line| !seen.insert(*line)) {
        Some(line) => Err(format!("`{line}` is defined twice").into()),
        None => Ok(()),
    }
}
