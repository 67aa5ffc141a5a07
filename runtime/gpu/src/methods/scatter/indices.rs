//! Checks a scatter's indices, and finds the elements that they name. Neither needs 64-bit integers.

use crate::casting::is_signed;
use crate::gpu::methods::Outcome;
use crate::gpu::methods::pass::{Pass, Program};
use crate::gpu::methods::pieces::Cuts;
use crate::gpu::methods::source::include;
use crate::gpu::methods::space::{Role, Space};
use crate::gpu::shader::Shader;
use crate::gpu::{Gpu, Refusal};
use crate::methods::task::Scatter;
use crate::{Array, DType};

/// How many indices an invocation checks.
const SHARE: usize = 8;

/// Waits for the device, and reports the first index that is out of range.
pub(super) fn check(gpu: &Gpu, scatter: &Scatter) -> Outcome {
    let verdict = Array::zeros(&[1], DType::U32, &scatter.target.device())?;
    for (indices, &len) in scatter.indices.iter().zip(scatter.target.shape()) {
        if u32::try_from(len).is_err() {
            return Err(Refusal::Unsupported("it cannot index so long an axis"));
        }
        let mut space = Space::new(&[1], indices.shape(), &[]);
        space.add(Role::Index(0), indices, space.inner())?;
        space.add(Role::Verdict, &verdict, [])?;
        for piece in space.pieces(gpu, Cuts::Anywhere) {
            let per_workgroup = SHARE * gpu.dialect.workgroup_size as usize;
            let mut pass = Pass::new(gpu, None, Program::CheckIndices, &piece);
            pass.argument("index0_len", len);
            pass.start(piece.positions().div_ceil(per_workgroup), |shader| {
                shader.line(format!("const SHARE = {SHARE}u;"));
                define_resolve(shader, Role::Index(0), indices.dtype);
                include(shader, include_str!("check.wgsl"));
            })?;
        }
    }
    if verdict.to_vec::<u32>()? != [0] {
        scatter.check_indices()?;
    }
    Ok(())
}

/// Passes the arguments that `locate` reads, given the shape of the whole target.
pub(super) fn describe(pass: &mut Pass<'_>, piece: &Space, shape: &[usize]) {
    for (number, axis) in piece.extra().enumerate() {
        let role = Role::Index(number);
        pass.argument(format!("{role}_len"), shape[number])
            .argument(format!("{role}_first"), piece.origin[axis])
            .argument(format!("{role}_count"), piece.shape[axis]);
    }
}

/// Defines `locate(line, position)`, the index of the element to update. That is `NOWHERE` if the
/// element is in another piece. It has no branch, so the loads of several calls can overlap.
pub(super) fn define_locate(shader: &mut Shader, piece: &Space) {
    let mut body = String::new();
    for member in &piece.members {
        let role @ Role::Index(axis) = member.role else { continue };
        define_resolve(shader, role, member.dtype);
        body += &format!(
            "    let at{axis} = resolve_{role}(position) - args.{role}_first;\n    \
             is_here &= at{axis} < args.{role}_count;\n    \
             index += at{axis} * args.target_extra{axis};\n"
        );
    }
    shader.line("const NOWHERE = 0xffffffffu;");
    shader.line("fn locate(line: u32, position: u32) -> u32 {");
    shader.line("    var index = target_outer(line);\n    var is_here = true;");
    shader.line(format!("{body}    return select(NOWHERE, index, is_here);\n}}"));
}

/// Defines `resolve_{role}(position)`: the index there, counted from the start of its axis. It is
/// below the axis's length only if it is in range.
fn define_resolve(shader: &mut Shader, role: Role, dtype: DType) {
    let unused_bits = 32_usize.saturating_sub(8 * dtype.size());
    let (low, high) = match (dtype.size(), is_signed(dtype)) {
        (8, _) => ("raw.x".to_owned(), "raw.y"),
        (_, false) => ("raw".to_owned(), "0u"),
        (_, true) => (
            format!("bitcast<u32>(bitcast<i32>(raw << {unused_bits}u) >> {unused_bits}u)"),
            "0u - (low >> 31u)",
        ),
    };
    shader.line(format!("fn resolve_{role}(position: u32) -> u32 {{"));
    shader.line(format!("    let raw = load_{role}({role}_outer(0u) + {role}_inner(position));"));
    shader.line(format!("    let low = {low};\n    let high = {high};"));
    let mut otherwise = "0xffffffffu".to_owned();
    if is_signed(dtype) {
        // The sum wraps, and so falls below the length, just if the index is not too negative.
        otherwise = format!("select({otherwise}, low + args.{role}_len, high == 0xffffffffu)");
    }
    shader.line(format!("    return select({otherwise}, low, high == 0u);\n}}"));
}
