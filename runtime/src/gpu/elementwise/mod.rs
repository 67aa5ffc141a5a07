//! The driver that applies a loop to every element of its operands.

mod entry;
mod pieces;
mod source;
mod variant;

use std::iter::zip;

use ufunc_kernel::table::{Definition, Loop};

pub(super) use self::source::{declare_params, list};
use self::variant::Pattern;
pub(super) use self::variant::Variant;
use super::dispatch::Dispatch;
use super::shader::Dialect;
use super::shader::access::raw_words;
use super::{Buffer, Gpu, Refusal};
use crate::launch::{Access, Launch, Param, Source};
use crate::scalar::Value;
use crate::{DType, Ufunc};

/// Starts `launch` on `gpu`. Whether a piece is supported does not depend on which it is, so a
/// refusal comes before anything is written.
pub(super) fn run(gpu: &Gpu, launch: &Launch<'_>) -> Result<(), Refusal> {
    if let Some(pieces) = pieces::cut(gpu, launch) {
        return pieces.iter().try_for_each(|piece| run(gpu, piece));
    }
    match pieces::tiled(launch) {
        Some(tiled) => dispatch(gpu, &tiled),
        None => dispatch(gpu, launch),
    }
}

/// Passes bindings and arguments in the order in which [`source::write`] declares them.
fn dispatch(gpu: &Gpu, launch: &Launch<'_>) -> Result<(), Refusal> {
    let variant = Variant::new(gpu, launch);
    let pipeline = gpu.elementwise.get(gpu, &variant, source::write)?;
    let len = launch.len();
    let mut dispatch = Dispatch::new(gpu);
    dispatch.argument(len as u32);
    launch.shape[1..].iter().for_each(|&len| dispatch.divisor(len));

    for (access, slot) in zip(&launch.operands, &variant.operands) {
        if let Source::Value(value) = &access.source {
            pass_value(&mut dispatch, value, access.dtype);
        } else if let (Some(buffer), None) = (buffer_of(access), access.alias) {
            let base = dispatch.bind(buffer, access.dtype, || access.span(&launch.shape));
            dispatch.argument((access.offset - base) as u32);
            if slot.pattern != Pattern::Flat {
                // Negative strides wrap, as the shader's sums do.
                access.strides.iter().for_each(|&stride| dispatch.argument(stride as u32));
            }
        }
    }
    pass_params(gpu, &mut dispatch, launch.selected, &launch.params)?;

    let workgroups =
        len.div_ceil(variant.rounds * variant.lanes * gpu.dialect.workgroup_size as usize);
    let bytes: usize = launch.operands.iter().map(|access| access.dtype.size()).sum();
    let traffic =
        len as u64 * (bytes as u64).max(u64::from(launch.selected.code.profile().cost / 8));
    Ok(dispatch.start(pipeline, workgroups as u32, traffic)?)
}

/// Passes a loop's parameters in the order in which [`source::declare_params`] declares them.
pub(super) fn pass_params<'a>(
    gpu: &Gpu,
    dispatch: &mut Dispatch<'a>,
    selected: &Loop,
    params: &[Param<'a>],
) -> Result<(), Refusal> {
    let params = || zip(params, selected.params.iter().map(|(dtype, _)| dtype.held()));
    for (param, dtype) in params() {
        if let Param::Value(value) = param {
            pass_value(dispatch, value, dtype);
        }
    }
    for (param, dtype) in params() {
        let &Param::Table { memory, offset, len } = param else { continue };
        let bindable = memory.buffer().filter(|_| (len * dtype.size()) as u64 <= gpu.max_span());
        let buffer = bindable.ok_or(Refusal::Unsupported("it cannot bind so large a table"))?;
        // The offset of an empty table means nothing.
        let offset = if len == 0 { 0 } else { offset };
        let base = dispatch.bind(buffer, dtype, || offset..offset + len);
        dispatch.argument((offset - base) as u32);
        dispatch.argument(len as u32);
    }
    Ok(())
}

/// Passes a number as [`source::declare_value`] declares it.
pub(super) fn pass_value(dispatch: &mut Dispatch<'_>, value: &Value, dtype: DType) {
    let words: [u32; 4] = bytemuck::cast(value.0);
    words[..raw_words(dtype)].iter().for_each(|&word| dispatch.argument(word));
}

#[inline]
pub(super) fn buffer_of<'a>(access: &Access<'a>) -> Option<&'a Buffer> {
    match access.source {
        Source::Memory(memory) => memory.buffer(),
        Source::Value(_) => None,
    }
}

impl Ufunc {
    /// For each loop, the whole shader that applies it to contiguous arrays on a typical GPU, in
    /// plain WGSL. It uses wide types only if the loop does.
    #[doc(hidden)]
    pub fn portable_shaders(&self) -> impl Iterator<Item = String> + use<> {
        let Definition { loops, params, .. } = self.definition;
        loops.iter().map(|selected| {
            let variant = Variant::contiguous(selected, params.iter().map(|param| param.is_table));
            source::write(&variant).link(&Dialect::PORTABLE).wgsl
        })
    }
}
