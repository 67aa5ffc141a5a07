//! Every device combines floats in the order that the manual states, whatever its limits.

use fastrand::Rng;
use ufunc_runtime::{
    Array, ArrayRef, CpuLevel, DType, Device, Slice, cpu_level, set_cpu_level, ufunc,
};

use crate::Outcome;
use crate::support::{array, devices, with_threads};
use crate::ufuncs::{add, bare_add};

ufunc!(
    /// Not commutative, so a swap shows too; and too costly for the kernels of cheap loops.
    #[types]
    #[reduce(reorderable)]
    fn lopsided(a: f32, b: f32) -> f32 {
        a + b / 1.5
    }
);

type Combine = fn(f32, f32) -> f32;
const PLUS: Combine = |a, b| a + b;
const LOPSIDED: Combine = |a, b| a + b / 1.5;

fn join(f: Combine, a: Option<f32>, b: Option<f32>) -> Option<f32> {
    a.zip(b).map(|(a, b)| f(a, b)).or(a).or(b)
}

fn pairwise(f: Combine, mut list: Vec<Option<f32>>) -> Option<f32> {
    while list.len() > 1 {
        list =
            list.chunks(2).map(|pair| join(f, pair[0], pair.get(1).copied().flatten())).collect();
    }
    list.pop().flatten()
}

fn total(f: Combine, line: &[Option<f32>]) -> Option<f32> {
    let of_block = |block: &[Option<f32>]| {
        let column = |lane| pairwise(f, block.iter().skip(lane).step_by(64).copied().collect());
        pairwise(f, (0..block.len().min(64)).map(column).collect())
    };
    match Vec::from_iter(line.chunks(16_384).map(of_block))[..] {
        [only] => only,
        ref totals => total(f, totals),
    }
}

/// Appends the running totals of a group of `size` positions, and returns its own total.
fn scan(
    f: Combine,
    group: &[f32],
    size: usize,
    carry: Option<f32>,
    results: &mut Vec<f32>,
) -> Option<f32> {
    group.chunks(size / 16).fold(None, |before, member| match size {
        16 => {
            let through = join(f, before, Some(member[0]));
            results.extend(join(f, carry, through));
            through
        }
        _ => join(f, before, scan(f, member, size / 16, join(f, carry, before), results)),
    })
}

/// The usual devices, and one that binds 256 KiB and has workgroups of 64.
fn all_devices() -> Vec<Device> {
    #[allow(unused_mut)]
    let mut all = devices().to_vec();
    #[cfg(feature = "gpu")]
    all.extend(crate::limits::cramped());
    all
}

fn noise(len: usize) -> Vec<f32> {
    let mut rng = Rng::with_seed(len as u64);
    (0..len).map(|_| (rng.f32() - 0.4) * (1 << rng.u32(..6)) as f32).collect()
}

#[track_caller]
fn assert_bits(found: &ArrayRef, expected: &[f32], what: std::fmt::Arguments<'_>) {
    let (device, found) = (found.device(), found.to_vec::<f32>().unwrap());
    assert_eq!(found.len(), expected.len());
    let differs = (0..found.len()).find(|&at| found[at].to_bits() != expected[at].to_bits());
    assert_eq!(differs.map(|at| (at, found[at], expected[at])), None, "{what} on {device}");
    assert_eq!(device.fallback_count(), 0);
}

const SHAPES: [[usize; 2]; 19] = [
    [1, 680],
    [1, 70_001],
    [3, 40_000],
    [5, 16_385],
    [37, 4097],
    [40, 1000],
    [130, 257],
    [90, 128],
    [70, 100],
    [80, 66],
    [300, 64],
    [400, 12],
    [600, 8],
    [257, 65],
    [500, 17],
    [4000, 3],
    [64, 2048],
    [16, 8192],
    [2000, 1],
];

/// Calls `check` with each line of `values` lying along the last axis, and then along the first.
fn in_both_layouts(
    device: &Device,
    values: &[f32],
    shape: [usize; 2],
    check: impl Fn(&ArrayRef) -> Outcome,
) -> Outcome {
    let rows = array(device, values, &shape);
    check(&rows)?;
    check(&rows.transpose().to_contiguous()?.transpose())
}

#[test]
fn reductions_follow_the_order() -> Outcome {
    for (device, shape) in
        all_devices().iter().flat_map(|device| SHAPES.map(|shape| (device, shape)))
    {
        let values = noise(shape[0] * shape[1]);
        let present = Vec::from_iter(values.iter().copied().map(Some));
        let expected =
            |f| Vec::from_iter(present.chunks(shape[1]).filter_map(|line| total(f, line)));
        in_both_layouts(device, &values, shape, |x| {
            assert_bits(
                &*add::UFUNC.reduce(x).axis(1).run()?,
                &expected(PLUS),
                format_args!("{x:?}"),
            );
            assert_bits(
                &*lopsided::UFUNC.reduce(x).axis(1).run()?,
                &expected(LOPSIDED),
                format_args!("{x:?}"),
            );
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn several_axes_are_one_line_in_memory_order() -> Outcome {
    for device in &all_devices() {
        let whole = array(device, &noise(7 * 90 * 101), &[7, 90, 101]);
        let inner =
            whole.slice([Slice::ALL, Slice::new(Some(1), Some(-1), 1), Slice::from(2..)])?;
        let line = Vec::from_iter(inner.to_vec::<f32>()?.into_iter().map(Some));
        for view in [inner.view(), inner.transpose(), inner.slice_axis(1, Slice::ALL.step(-1))?] {
            let found = add::UFUNC.reduce(&view).all_axes().run()?;
            assert_bits(&found, total(PLUS, &line).as_slice(), format_args!("{view:?}"));
        }
    }
    Ok(())
}

#[test]
fn masked_elements_are_absent() -> Outcome {
    for (device, shape) in all_devices()
        .iter()
        .flat_map(|device| [[2, 20_000], [70, 300], [900, 5]].map(|shape| (device, shape)))
    {
        let values = noise(shape[0] * shape[1]);
        let flags = Vec::from_iter(values.iter().map(|value| value.to_bits() % 3 == 0));
        let present =
            Vec::from_iter(values.iter().zip(&flags).map(|(&value, &flag)| flag.then_some(value)));
        let lines = present.chunks(shape[1]);
        let expected = Vec::from_iter(
            lines.filter_map(|line| join(LOPSIDED, Some(0.3), total(LOPSIDED, line))),
        );
        let mask = array(device, &flags, &shape);
        in_both_layouts(device, &values, shape, |x| {
            let found = lopsided::UFUNC.reduce(x).axis(1).initial(0.3_f32).mask(&mask).run()?;
            assert_bits(&found, &expected, format_args!("{x:?}"));
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn segments_are_lines_of_their_own() -> Outcome {
    let lens = [1, 2, 3, 63, 64, 65, 100, 1000, 16_384, 16_385, 70_000]
        .into_iter()
        .chain((1..200).map(|n| n % 37 + 1));
    let starts = Vec::from_iter(lens.scan(0, |end, len| Some(std::mem::replace(end, *end + len))));
    let len = starts[starts.len() - 1] as usize + 5;
    for (device, lines) in all_devices().iter().flat_map(|device| [(device, 1), (device, 3)]) {
        let values = noise(lines * len);
        let present = Vec::from_iter(values.iter().copied().map(Some));
        let bounds = || starts.iter().zip(starts[1..].iter().copied().chain([len as i64]));
        let segments = present
            .chunks(len)
            .flat_map(|line| bounds().map(|(&start, end)| &line[start as usize..end as usize]));
        let expected = Vec::from_iter(segments.filter_map(|segment| total(PLUS, segment)));
        in_both_layouts(device, &values, [lines, len], |x| {
            assert_bits(
                &*bare_add::UFUNC.reduceat(x, &starts).axis(1).run()?,
                &expected,
                format_args!("{x:?}"),
            );
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn scans_follow_the_order() -> Outcome {
    for (device, shape) in
        all_devices().iter().flat_map(|device| SHAPES.map(|shape| (device, shape)))
    {
        let values = noise(shape[0] * shape[1]);
        let expected = |f| {
            let mut results = Vec::new();
            values.chunks(shape[1]).for_each(|line| _ = scan(f, line, 1 << 24, None, &mut results));
            results
        };
        in_both_layouts(device, &values, shape, |x| {
            assert_bits(
                &*add::UFUNC.accumulate(x).axis(1).run()?,
                &expected(PLUS),
                format_args!("{x:?}"),
            );
            assert_bits(
                &*lopsided::UFUNC.accumulate(x).axis(1).run()?,
                &expected(LOPSIDED),
                format_args!("{x:?}"),
            );
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn threads_levels_and_devices_change_no_bit() -> Outcome {
    let values = Array::from_vec(noise(1500 * 1400), &[1500, 1400])?;
    for dtype in [DType::F16, DType::F32, DType::F64, DType::C64] {
        let results = |device: &Device| -> Result<Vec<Vec<f64>>, ufunc_runtime::Error> {
            let x = values.astype(dtype)?.to_device(device)?;
            let (sum, flat) = (|| add::UFUNC.reduce(&x), x.reshape(&[x.len()])?);
            let all = [
                sum().all_axes().run()?,
                sum().axis(0).run()?,
                sum().axis(1).run()?,
                add::UFUNC.reduce(&flat.reshape(&[21_000, 100])?).axis(1).run()?,
                add::UFUNC.accumulate(&flat).run()?,
                add::UFUNC.accumulate(&x).axis(1).run()?,
            ];
            all.iter().map(|one| one.astype(DType::F64)?.to_vec()).collect()
        };
        let expected = with_threads(1, || results(&Device::cpu()))?;
        let (highest, lowest) = (cpu_level(), set_cpu_level(CpuLevel::Baseline));
        let found = with_threads(3, || results(&Device::cpu()));
        set_cpu_level(highest);
        assert!(found? == expected, "{dtype} on three threads at {lowest:?}");
        for device in &devices()[1..] {
            assert!(results(device)? == expected, "{dtype} on {device}");
        }
    }
    Ok(())
}
