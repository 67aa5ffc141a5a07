//! Finds out what a driver does to arithmetic, and checks that the prelude then repairs it.

mod cases;

use std::iter::zip;

use self::cases::Float;
use super::dispatch::{Arguments, Dispatch};
use super::fault::device_error;
use super::shader::{Arithmetic, Dialect, Shader};
use super::{Gpu, Waiting, one_thread};
use ufunc_plan::Result;
use ufunc_plan::job::Failure;

/// A WGSL expression in `a`, `b` and `c`, where `F` names their type, and its right value.
type Check<T> = (&'static str, fn(T, T, T) -> T);

/// On which cases an expression came out right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    Partial,
    /// Those that stay clear of subnormals.
    UnlessTiny,
    Complete,
}

/// A device, and how to wait for it.
type Subject<'a> = (&'a Gpu, Waiting);

/// Fills in what `dialect` says of the driver. Also returns the expressions that are still wrong.
pub(super) async fn run(
    gpu: &Gpu,
    mut dialect: Dialect,
    waiting: Waiting,
) -> Result<(Dialect, Vec<String>)> {
    let gpu = (gpu, waiting);
    dialect.f32 = survey::<f32>(gpu, &dialect).await?;
    if dialect.has_f64 {
        dialect.f64 = survey::<f64>(gpu, &dialect).await?;
    }
    let round_trip: Check<f32> =
        ("unpack2x16float(pack2x16float(vec2(a, 0.0)) ^ zero).x", |a, _, _| {
            half::f16::from_f32(a).to_f32()
        });
    // Some devices lack these functions.
    dialect.packs_f16 = evaluate(gpu, &dialect, &[round_trip])
        .await
        .is_ok_and(|found| found == [Agreement::Complete]);

    let mut faults = verify::<f32>(gpu, &dialect).await?;
    if dialect.has_f64 {
        faults.extend(verify::<f64>(gpu, &dialect).await?);
    }
    Ok((dialect, faults))
}

async fn survey<T: Float>(gpu: Subject<'_>, dialect: &Dialect) -> Result<Arithmetic> {
    let checks: [Check<T>; 11] = [
        ("add_ftz_F(a, b)", |a, b, _| a + b),
        ("mul_ftz_F(a, b)", |a, b, _| a * b),
        ("fma(a, b, c)", T::fused),
        ("native_div_F(a, b)", |a, b, _| a / b),
        ("native_sqrt_F(a)", |a, _, _| exactly(f64::sqrt, a)),
        ("signed_like_F(floor(a), a)", |a, _, _| exactly(f64::floor, a)),
        ("signed_like_F(ceil(a), a)", |a, _, _| exactly(f64::ceil, a)),
        ("signed_like_F(trunc(a), a)", |a, _, _| exactly(f64::trunc, a)),
        ("signed_like_F(round(a), a)", |a, _, _| exactly(f64::round_ties_even, a)),
        // A compiler that is free to choose may fuse in one place and not in another.
        ("fma(a, F(0.7), c)", |a, _, c| a.fused(T::nearest(0.7), c)),
        ("fma(b, c, F(-0.7))", |_, b, c| b.fused(c, T::nearest(-0.7))),
    ];
    let found = evaluate(gpu, dialect, &checks).await?;
    let flushes = found[..2] != [Agreement::Complete; 2];
    let exact = |check: usize| {
        found[check] >= if flushes { Agreement::UnlessTiny } else { Agreement::Complete }
    };
    let rounds = (5..9).all(exact);
    let (fuses, fma_flushes) = match found[2].min(found[9]).min(found[10]) {
        Agreement::Partial => (false, flushes),
        Agreement::UnlessTiny => (true, true),
        Agreement::Complete => (true, flushes),
    };
    Ok(Arithmetic { flushes, fma_flushes, fuses, divides: exact(3), roots: exact(4), rounds })
}

async fn verify<T: Float>(gpu: Subject<'_>, dialect: &Dialect) -> Result<Vec<String>> {
    let guarded: [Check<T>; 8] = [
        ("add_F(a, b)", |a, b, _| a + b),
        ("mul_F(a, b)", |a, b, _| a * b),
        ("fma_F(a, b, c)", T::fused),
        ("div_F(a, b)", |a, b, _| a / b),
        ("sqrt_F(a)", |a, _, _| exactly(f64::sqrt, a)),
        ("floor_F(a)", |a, _, _| exactly(f64::floor, a)),
        ("rint_F(a)", |a, _, _| exactly(f64::round_ties_even, a)),
        ("select(b, neg_F(a), lt_F(b, a))", |a, b, _| if b < a { -a } else { b }),
    ];
    // Each of these tempts an optimiser.
    #[expect(clippy::eq_op)]
    let bare: [Check<T>; 10] = [
        ("fma_ftz_F(a, b, -mul_ftz_F(a, b))", |a, b, _| a.fused(b, -(a * b))),
        ("sub_ftz_F(a, neg_F(sub_ftz_F(c, add_ftz_F(a, c))))", |a, _, c| a + (c - (a + c))),
        ("sub_ftz_F(add_ftz_F(a, c), a)", |a, _, c| a + c - a),
        ("add_ftz_F(mul_ftz_F(a, c), b)", |a, b, c| a * c + b),
        ("sub_ftz_F(a, a)", |a, _, _| a - a),
        ("div_ftz_F(a, a)", |a, _, _| a / a),
        ("mul_ftz_F(a, opaque_F(0))", |a, _, _| a * T::nearest(0.0)),
        ("div_ftz_F(a, 3.0)", |a, _, _| a / T::nearest(3.0)),
        ("select(b, a, lt_ftz_F(b, a))", |a, b, _| if b < a { a } else { b }),
        ("select(b, c, !eq_ftz_F(a, a))", |a, b, c| if a == a { b } else { c }),
    ];
    let checks = [&guarded[..], &bare].concat();
    let needed =
        guarded.map(|_| Agreement::Complete).into_iter().chain(bare.map(|_| Agreement::UnlessTiny));
    let outcomes = zip(evaluate(gpu, dialect, &checks).await?, needed);
    let wrong = zip(checks, outcomes).filter(|(_, (found, needed))| found < needed);
    Ok(wrong.map(|((expression, _), _)| expression.replace('F', T::NAME)).collect())
}

/// For a root or a whole number, which rounding twice does not harm.
fn exactly<T: Float>(function: fn(f64) -> f64, x: T) -> T {
    T::nearest(function(x.widen()))
}

/// Computes each expression on the device for all cases.
async fn evaluate<T: Float>(
    gpu: Subject<'_>,
    dialect: &Dialect,
    checks: &[Check<T>],
) -> Result<Vec<Agreement>> {
    let cases = cases::all::<T>();
    let mut shader = Shader::default();
    shader.bind("cases", T::NAME, false);
    shader.bind("results", T::NAME, true);
    shader.line("fn run(workgroup: u32, local: u32) {");
    shader.line("let index = workgroup * WORKGROUP_SIZE + local;");
    shader.line(format!("if index >= {}u {{ return; }}", cases.len()));
    shader.line("let a = cases[3u * index]; let b = cases[3u * index + 1u]; let c = cases[3u * index + 2u];");
    for (row, (expression, _)) in checks.iter().enumerate() {
        shader.line(format!(
            "results[{}u + index] = {};",
            row * cases.len(),
            expression.replace('F', T::NAME)
        ));
    }
    shader.line("}");
    let results: Vec<T> = execute(gpu, dialect, &shader, &cases, checks.len()).await?;

    let agreement = |((_, expected), results): (&Check<T>, &[T])| {
        let judge =
            |(&[a, b, c], &found): (&[T; 3], &T)| judge([a, b, c], expected(a, b, c), found);
        zip(&cases, results).map(judge).fold(Agreement::Complete, Ord::min)
    };
    Ok(zip(checks, results.chunks(cases.len())).map(agreement).collect())
}

fn judge<T: Float>(operands: [T; 3], expected: T, found: T) -> Agreement {
    let is_tiny = |x: &T| x.widen() != 0.0 && x.widen().abs() < 1e-18;
    if bytemuck::bytes_of(&found) == bytemuck::bytes_of(&expected)
        || found.widen().is_nan() && expected.widen().is_nan()
    {
        Agreement::Complete
    } else if operands.iter().chain([&expected]).any(is_tiny) {
        Agreement::UnlessTiny
    } else {
        Agreement::Partial
    }
}

async fn execute<T: Float>(
    (gpu, waiting): Subject<'_>,
    dialect: &Dialect,
    shader: &Shader,
    cases: &[[T; 3]],
    rows: usize,
) -> Result<Vec<T>> {
    let pipeline = gpu.compile(shader.link(dialect), dialect).map_err(|failure| match failure {
        Failure::Failed(error) => error,
        refusal => device_error(format!("the device is of no use: {refusal:?}")),
    })?;
    let mut results = vec![T::zeroed(); rows * cases.len()];
    let input = gpu.allocate(size_of_val(cases), false)?;
    let output = gpu.allocate(size_of_val(&results[..]), false)?;
    gpu.upload(bytemuck::cast_slice(cases), &input, one_thread)?;
    let windows = [(0, 0..input.size()), (1, 0..output.size())].into_iter().collect();
    let workgroups = cases.len().div_ceil(dialect.workgroup_size as usize);
    let arguments = Arguments::default();
    let mut dispatch = Dispatch { pipeline, windows, arguments, workgroups, traffic: 0 };
    dispatch.start(gpu, |slot| [&input, &output][slot], &[])?;
    gpu.read_when(&output, 0, &mut results, waiting).await?;
    Ok(results)
}
