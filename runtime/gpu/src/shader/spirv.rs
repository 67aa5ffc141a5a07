//! Translates WGSL to SPIR-V that a Vulkan driver may neither fuse nor fold.

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use spirv::{Capability, Decoration, ExecutionMode, Op};

use super::{Dialect, Linked};

const HEADER_WORDS: usize = 5;

/// The extension's name, padded with at least one zero to whole words.
const FLOAT_CONTROLS: &[u8; 24] = b"SPV_KHR_float_controls\0\0";

/// Translates a shader, or explains why it is invalid.
pub(crate) fn translate(shader: &Linked, dialect: &Dialect) -> Result<Vec<u32>, String> {
    let source = &shader.wgsl;
    let module =
        naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&module)
        .map_err(|error| error.emit_to_string(source))?;
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::empty(),
        bounds_check_policies: naga::proc::BoundsCheckPolicies::default(),
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        // A sink's own loops end; a body's may not, which would be undefined behaviour.
        force_loop_bounding: shader.has_loops,
        emit_int_div_checks: false,
        ..Default::default()
    };
    let words =
        spv::write_vec(&module, &info, &options, None).map_err(|error| error.to_string())?;
    Ok(make_precise(&words, shader.uses_f64, dialect.asks_for_subnormals))
}

/// Marks all float arithmetic `NoContraction`, and asks to preserve signed zeros, infinities and NaN.
fn make_precise(module: &[u32], uses_f64: bool, keeps_subnormals: bool) -> Vec<u32> {
    let mut precise = module[..HEADER_WORDS].to_vec();
    let mut entry_point = 0;
    let mut previous = None;
    let mut decorated = false;
    for (op, words) in instructions(module) {
        // Each addition goes to its own section of the module.
        if previous == Some(Op::Capability) && op != previous {
            emit(&mut precise, Op::Capability, &[Capability::SignedZeroInfNanPreserve as u32]);
            if keeps_subnormals {
                emit(&mut precise, Op::Capability, &[Capability::DenormPreserve as u32]);
            }
            let name = FLOAT_CONTROLS.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
            emit(&mut precise, Op::Extension, &name.collect::<Vec<_>>());
        }
        match op {
            Some(Op::EntryPoint) => entry_point = words[2],
            Some(Op::ExecutionMode) if previous != op => {
                let mode = ExecutionMode::SignedZeroInfNanPreserve as u32;
                for width in [32].into_iter().chain(uses_f64.then_some(64)) {
                    emit(&mut precise, Op::ExecutionMode, &[entry_point, mode, width]);
                    if keeps_subnormals {
                        let mode = ExecutionMode::DenormPreserve as u32;
                        emit(&mut precise, Op::ExecutionMode, &[entry_point, mode, width]);
                    }
                }
            }
            Some(Op::Decorate) if !decorated => {
                decorated = true;
                for (_, words) in
                    instructions(module).filter(|&(op, words)| is_arithmetic(op, words))
                {
                    emit(&mut precise, Op::Decorate, &[words[2], Decoration::NoContraction as u32]);
                }
            }
            _ => {}
        }
        precise.extend(words);
        previous = op;
    }
    precise
}

fn is_arithmetic(op: Option<Op>, words: &[u32]) -> bool {
    match op {
        Some(Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FNegate) => true,
        Some(Op::ExtInst) => words[4] == spirv::GlslStd450Op::Fma as u32,
        _ => false,
    }
}

fn instructions(module: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = &module[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        Some((Op::from_u32(first & 0xffff), rest.split_off(..(first >> 16) as usize)?))
    })
}

fn emit(module: &mut Vec<u32>, op: Op, operands: &[u32]) {
    module.push((operands.len() as u32 + 1) << 16 | op as u32);
    module.extend(operands);
}
