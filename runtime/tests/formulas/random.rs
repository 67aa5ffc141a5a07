//! Random graphs of steps, each run as one formula and as separate calls.

use fastrand::Rng;
use ufunc_runtime::DType::*;
use ufunc_runtime::{
    Array, ArrayView, Call, DType, Device, Error, Expr, Operand, Slice, Ufunc, astype,
};

use crate::support::devices;
use crate::ufuncs::*;
use crate::{Outcome, assert_same, cases};

/// A value both ways. The separate calls' results are kept until the case ends.
#[derive(Clone)]
struct Twin<'a> {
    lazy: Expr<'a>,
    eager: ArrayView<'a>,
}

/// Append-only storage, so that views of what it holds can be taken meanwhile.
#[derive(Default)]
struct Kept(std::cell::OnceCell<Box<(Array, Kept)>>);

impl Kept {
    fn keep(&self, array: Array) -> ArrayView<'_> {
        match self.0.get() {
            Some(next) => next.1.keep(array),
            None => self.0.get_or_init(|| Box::new((array, Kept::default()))).0.view(),
        }
    }
}

fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

/// An array that broadcasts to `shape`, in any order and direction.
fn leaf<'a>(
    rng: &mut Rng,
    kept: &'a Kept,
    device: &Device,
    shape: &[usize],
    dtypes: &[DType],
) -> Result<Twin<'a>, Error> {
    let skipped = if rng.u8(..4) == 0 { rng.usize(..=shape.len()) } else { 0 };
    let mut shape =
        Vec::from_iter(shape[skipped..].iter().map(|&len| if rng.u8(..6) == 0 { 1 } else { len }));
    let is_transposed = rng.u8(..4) == 0;
    if is_transposed {
        shape.reverse();
    }
    let values = (0..shape.iter().product()).map(|_: usize| rng.f64() * 8.0 - 3.0).collect();
    let mut view =
        kept.keep(Array::from_vec(values, &shape)?.astype(pick(rng, dtypes))?.to_device(device)?);
    if is_transposed {
        view = view.transpose();
    }
    if !shape.is_empty() && rng.u8(..6) == 0 {
        view = view.slice_axis(rng.usize(..shape.len()), Slice::ALL.step(-1))?;
    }
    Ok(Twin { lazy: Expr::new(view.clone()), eager: view })
}

/// Both results of the call that `make` starts on `inputs`, or the error that both give.
fn call<'a>(
    kept: &'a Kept,
    inputs: &[&Twin<'a>],
    make: impl Fn(Vec<Operand<'a>>) -> Call<'a>,
) -> Result<Vec<Twin<'a>>, Error> {
    let lazy = make(inputs.iter().map(|twin| twin.lazy.clone().into()).collect()).run_lazy();
    let eager = make(inputs.iter().map(|twin| twin.eager.clone().into()).collect()).run();
    assert_eq!(
        lazy[0].shape().is_ok(),
        eager.is_ok(),
        "{:?} {:?}",
        lazy[0].shape(),
        eager.as_ref().err()
    );
    Ok(lazy
        .into_iter()
        .zip(eager?)
        .map(|(lazy, eager)| Twin { lazy, eager: kept.keep(eager) })
        .collect())
}

fn step<'a>(rng: &mut Rng, kept: &'a Kept, twins: &[Twin<'a>]) -> Result<Vec<Twin<'a>>, Error> {
    // Recent values are likelier, which makes the graph deep.
    let mut choose =
        || &twins[twins.len() - 1 - rng.usize(..twins.len()).min(rng.usize(..twins.len()))];
    let (a, b, ndim) = {
        let (a, b) = (choose(), choose());
        (a, b, a.eager.ndim())
    };
    let binary: &'static Ufunc = pick(
        rng,
        &[sum::UFUNC, sum::UFUNC, product::UFUNC, larger::UFUNC, smooth::UFUNC, less::UFUNC],
    );
    let (axis, number) = (rng.usize(..ndim.max(1)), rng.i32(-3..4));
    let twin = |lazy, eager| Ok(vec![Twin { lazy, eager }]);
    match rng.u8(..24) {
        0..8 => call(kept, &[a, b], |inputs| binary.call(inputs)),
        8 => call(kept, &[a], |inputs| binary.call([inputs[0].clone(), number.into()])),
        9 => call(kept, &[a], |inputs| {
            binary.call([(f64::from(number) / 3.0).into(), inputs[0].clone()])
        }),
        10 | 11 => {
            let unary = pick(rng, &[exp::UFUNC, sqrt::UFUNC, parts::UFUNC]);
            call(kept, &[a], |inputs| unary.call(inputs))
        }
        12 => {
            let dtype = pick(rng, &[Bool, I8, U8, I32, F16, BF16, F32, F64, C64]);
            call(kept, &[a], |inputs| astype::UFUNC.call(inputs).dtype(dtype))
        }
        13 => call(kept, &[a, b], |inputs| {
            look_up::UFUNC.call([inputs[0].clone()]).param("table", inputs[1].clone())
        }),
        14 => {
            let slice = pick(
                rng,
                &[Slice::ALL.step(-1), Slice::from(1..), Slice::from(..1), Slice::ALL.step(2)],
            );
            twin(a.lazy.clone().slice_axis(axis as isize, slice), a.eager.slice_axis(axis, slice)?)
        }
        15 => twin(a.lazy.clone().transpose(), a.eager.transpose()),
        16 if ndim < 3 => {
            twin(a.lazy.clone().insert_axis(axis as isize), a.eager.insert_axis(axis)?)
        }
        16 => twin(a.lazy.clone().index_axis(axis as isize, -1), a.eager.index_axis(axis, -1)?),
        17 => {
            let flat = a
                .eager
                .reshape(&[a.eager.len()])
                .or_else(|_| kept.keep(a.eager.to_contiguous()?).reshape(&[a.eager.len()]))?;
            twin(a.lazy.clone().reshape(&[-1]), flat)
        }
        _ => {
            let ufunc = if rng.u8(..8) == 0 { grow::UFUNC } else { binary };
            let (how, keepdims, has_initial) = (rng.u8(..4), rng.u8(..4) != 0, rng.u8(..4) == 0);
            let is_masked = b.eager.dtype() == Bool;
            let reduce = |array: Operand<'a>, mask: Operand<'a>| {
                let mut reduce = ufunc.reduce(array).keepdims(keepdims);
                reduce = match how {
                    0 => reduce.all_axes(),
                    1 => reduce.axis(axis as isize),
                    _ => reduce.axis(-1),
                };
                reduce = if has_initial { reduce.initial(number) } else { reduce };
                if is_masked { reduce.mask(mask) } else { reduce }
            };
            let eager = reduce(a.eager.clone().into(), b.eager.clone().into()).run()?;
            twin(reduce((&a.lazy).into(), (&b.lazy).into()).lazy(), kept.keep(eager))
        }
    }
}

fn case(seed: u64, device: &Device, most_steps: usize) -> Outcome {
    let (mut rng, kept) = (Rng::with_seed(seed), Kept::default());
    let shapes: [&[usize]; 9] =
        [&[], &[700], &[9, 9], &[3, 130], &[70, 5], &[40, 40], &[4, 3, 20], &[5, 5, 5], &[2, 0]];
    let shape = pick(&mut rng, &shapes);
    let dtypes: &[DType] = pick(
        &mut rng,
        &[&[F32][..], &[F32], &[F64], &[F16, F32], &[Bool, I8, I32, F16, BF16, F32, F64]],
    );
    let leaves = (0..rng.usize(1..6)).map(|_| leaf(&mut rng, &kept, device, shape, dtypes));
    let mut twins = leaves.collect::<Result<Vec<_>, _>>()?;
    for _ in 0..rng.usize(1..most_steps) {
        let new = step(&mut rng, &kept, &twins).unwrap_or_default();
        twins.extend(new.into_iter().filter(|twin| twin.eager.len() < 50_000));
    }
    let mut wanted = Vec::from_iter((0..rng.usize(..4)).map(|_| pick(&mut rng, &twins)));
    wanted.extend(twins.pop());
    let exprs = || wanted.iter().map(|twin| twin.lazy.clone());

    let mut results = Expr::run_all(exprs())?;
    for (found, twin) in results.iter().zip(&wanted) {
        assert_same(
            found,
            &twin.eager,
            format_args!("seed {seed} on {device}: {}", twin.lazy.explain()),
        );
    }
    if device.is_cpu() {
        results = wanted
            .iter()
            .map(|twin| Array::zeros(twin.eager.shape(), twin.eager.dtype(), device))
            .collect::<Result<_, _>>()?;
        Expr::run_all_into(exprs(), Vec::from_iter(results.iter_mut().map(Array::view_mut)))?;
        for (found, twin) in results.iter().zip(&wanted) {
            assert_same(found, &twin.eager, format_args!("seed {seed}, into outputs"));
        }
    }
    Ok(())
}

#[test]
fn random_graphs_give_the_bits_of_their_calls() -> Outcome {
    for device in devices() {
        let most_steps = if device.is_cpu() { 40 } else { 16 };
        (0..cases(device, 120)).try_for_each(|seed| case(seed, device, most_steps))?;
        assert_eq!(device.fallback_count(), 0);
    }
    Ok(())
}

#[cfg(feature = "gpu")]
#[test]
fn they_do_within_the_limits_of_webgpu() -> Outcome {
    if devices().len() > 1 {
        let device = ufunc_runtime::GpuOptions::new()
            .webgpu_limits()
            .without_immediates()
            .emulate_64_bits()
            .open()?;
        (5000..5000 + cases(&device, 30)).try_for_each(|seed| case(seed, &device, 40))?;
        assert_eq!(device.fallback_count(), 0);
    }
    Ok(())
}
