//! GPUs with low limits or few features give the CPU's results.

use fastrand::Rng;
use ufunc_runtime::DType::{self, *};
use ufunc_runtime::{Array, ArrayRef, Complex, Device, Error, GpuOptions, Slice, wgpu};

use crate::random::assert_same;
use crate::support::{assert_holds, devices, vector};
use crate::ufuncs::{add, advance, bare_add, horner, larger, reduce_by};
use crate::{Outcome, accumulate, at, reduce};

/// A device with `options`, if there is an adapter.
fn open(options: GpuOptions) -> Option<Device> {
    (devices().len() > 1).then(|| options.open().unwrap())
}

/// It binds 256 KiB, and starts 1024 workgroups of 64 invocations.
pub fn cramped() -> Option<Device> {
    open(GpuOptions::new().limits(wgpu::Limits {
        max_storage_buffer_binding_size: 256 << 10,
        max_compute_workgroups_per_dimension: 32,
        max_compute_invocations_per_workgroup: 64,
        ..wgpu::Limits::defaults()
    }))
}

/// The least that WebGPU promises.
fn bare() -> Option<Device> {
    let narrow = GpuOptions::new().without_f64().without_int64();
    open(narrow.without_immediates().without_spirv().webgpu_limits())
}

fn random(seed: u64, range: std::ops::Range<i32>, dtype: DType, shape: &[usize]) -> Array {
    let mut rng = Rng::with_seed(seed);
    let values = (0..shape.iter().product()).map(|_: usize| rng.i32(range.clone())).collect();
    Array::from_vec(values, shape).unwrap().astype(dtype).unwrap()
}

/// Checks that `calls` give the same on copies of `arrays` on `device`, which must not fall back.
fn compare<const N: usize>(
    device: &Device,
    arrays: [&ArrayRef; N],
    calls: impl Fn([Array; N]) -> Result<Vec<Array>, Error>,
) -> Outcome {
    let on = |device: &Device| calls(arrays.map(|array| array.to_device(device).unwrap()));
    for (number, (found, expected)) in on(device)?.iter().zip(on(&Device::cpu())?).enumerate() {
        assert_same(found, &expected, format_args!("call {number} on {arrays:?}"));
    }
    assert_eq!(device.fallback_count(), 0);
    Ok(())
}

#[test]
fn reductions_and_scans_pass_the_binding_limit() -> Outcome {
    let Some(device) = cramped() else { return Ok(()) };
    // In the last, one step along the first axis is more than a binding.
    for shape in [[600, 512], [70_001, 3], [3, 70_001]] {
        let (values, mask) = (random(1, -2..3, I32, &shape), random(2, 0..2, Bool, &shape));
        compare(&device, [&values, &mask], |[values, mask]| {
            let backwards = values.slice([Slice::ALL.step(-1), Slice::ALL.step(-2)])?;
            let mut results = vec![
                bare_add::UFUNC.reduce(&values).all_axes().run()?,
                bare_add::UFUNC.reduce(&backwards).all_axes().initial(5).run()?,
            ];
            for axis in [0, 1] {
                results
                    .push(bare_add::UFUNC.reduce(&values).axis(axis).initial(5).mask(&mask).run()?);
                results.push(bare_add::UFUNC.reduce(&values).axis(axis).run()?);
                for ufunc in [bare_add::UFUNC, horner::UFUNC] {
                    results.push(ufunc.reduce(&backwards).axis(axis).run()?);
                    results.push(ufunc.accumulate(&backwards).axis(axis).run()?);
                }
            }
            Ok(results)
        })?;
    }
    Ok(())
}

#[test]
fn half_floats_stay_wide_from_one_binding_to_the_next() -> Outcome {
    let Some(device) = cramped() else { return Ok(()) };
    // The sums on the way are far beyond the range of `f16`.
    let hill = [vec![1.0_f32; 200_001], vec![-1.0; 200_000]].concat();
    let hill = Array::from_vec(hill, &[400_001])?.astype(F16)?;
    compare(&device, [&hill], |[hill]| {
        let end = add::UFUNC.accumulate(&hill).run()?.slice([-1000..])?.astype(F16)?;
        Ok(vec![add::UFUNC.reduce(&hill).run()?, end])
    })
}

#[test]
fn segments_of_any_length_pass_the_binding_limit() -> Outcome {
    let Some(device) = cramped() else { return Ok(()) };
    let mut starts = Vec::from_iter((0..90_000).step_by(7));
    starts.extend([199_990, 5, 100_000, 100_003, 190_000]);
    compare(&device, [&random(3, -2..3, I32, &[2, 200_000])], |[values]| {
        let calls =
            [bare_add::UFUNC, horner::UFUNC].map(|it| it.reduceat(&values, &starts).axis(1));
        calls.iter().map(|call| call.run()).collect()
    })
}

#[test]
fn scatters_pass_the_binding_limit() -> Outcome {
    let Some(device) = cramped() else { return Ok(()) };
    let target = random(4, -2..3, I32, &[400, 400]);
    let (rows, values) = (random(5, -400..400, I64, &[8, 5000]), random(6, -2..3, I32, &[8, 5000]));
    compare(&device, [&target, &rows, &values], |[target, rows, values]| {
        let mut results = Vec::new();
        for ufunc in [bare_add::UFUNC, horner::UFUNC] {
            let mut target = target.astype(I32)?;
            // Row-major order runs across the memory of these.
            let (indices, values) = ((rows.transpose(), values.transpose()), values.transpose());
            ufunc
                .at(target.view_mut().slice([Slice::ALL.step(-1)])?, indices)
                .values(values)
                .run()?;
            ufunc.at(&mut target, rows.slice([..1, ..300])?).values(3).run()?;
            results.push(target);
        }
        Ok(results)
    })
}

#[test]
fn passes_exceed_the_workgroup_limit() -> Outcome {
    let Some(device) = cramped() else { return Ok(()) };
    compare(&device, [&random(7, -2..3, I8, &[120_001, 2])], |[pairs]| {
        let mut results = Vec::new();
        for ufunc in [larger::UFUNC, horner::UFUNC] {
            results.push(ufunc.reduce(&pairs).axis(1).run()?);
            results.push(ufunc.accumulate(&pairs).axis(1).run()?);
        }
        Ok(results)
    })
}

#[test]
fn reductions_need_little_of_a_device_s_memory() -> Outcome {
    let Some(device) = open(GpuOptions::new().memory_limit(17 << 20)) else { return Ok(()) };
    // This is 16 MiB, and converted to the loop's dtype it would be 32.
    let input = Array::zeros(&[2048, 2048], I32, &device)?;
    for (axes, len) in [(&[0][..], 2048), (&[1], 2048), (&[0, 1], 1)] {
        let sums = add::UFUNC.reduce(&input).axes(axes).initial(1).strict().run()?;
        assert_eq!(sums.to_vec::<i64>()?, vec![1; len]);
    }
    Ok(())
}

#[test]
fn a_bare_device_falls_back_only_for_wide_types() -> Outcome {
    let Some(device) = bare() else { return Ok(()) };
    let (values, indices) = (random(8, -2..3, F32, &[64, 128]), random(9, -64..64, I64, &[64]));
    compare(&device, [&values, &indices], |[values, indices]| {
        let mut target = values.astype(F32)?;
        add::UFUNC.at(&mut target, &indices).values(&values).run()?;
        let (sums, running) = (add::UFUNC.reduce(&values), add::UFUNC.accumulate(&values));
        Ok(vec![target, sums.run()?, running.run()?])
    })?;
    let mut complex = vector(&device, &[Complex::new(1.0_f32, 1.0)]);
    let twice = vector(&device, &[0, -1]);
    add::UFUNC.at(&mut complex, &twice).values(Complex::new(1.0, -2.0)).strict().run()?;
    assert_holds(&complex, &[1], &[Complex::new(3.0_f32, -3.0)]);

    for case in [reduce::reduce_case, reduce::reduceat_case, accumulate::case, at::case] {
        (1000..1006).try_for_each(|seed| case(&mut Rng::with_seed(seed), &device))?;
    }
    let before = device.fallback_count();
    assert_holds(&*add::UFUNC.reduce(&twice).run()?, &[], &[-1_i64]);
    assert_eq!(device.fallback_count(), before + 1);
    Ok(())
}

#[test]
fn wide_types_are_emulated_in_every_method() -> Outcome {
    let Some(device) = open(GpuOptions::new().emulate_64_bits()) else { return Ok(()) };
    let indices = random(9, -64..64, I64, &[64]);
    for dtype in [DType::F64, I64] {
        let values = random(8, -2000..3000, dtype, &[64, 130]);
        compare(&device, [&values, &indices], |[values, indices]| {
            let mut target = values.astype(dtype)?;
            add::UFUNC.at(&mut target, &indices).values(&values).run()?;
            let (sums, running) = (add::UFUNC.reduce(&values), add::UFUNC.accumulate(&values));
            let parts = add::UFUNC.reduceat(&values, &[0, 7, 9]);
            Ok(vec![target, sums.all_axes().run()?, running.axis(1).run()?, parts.run()?])
        })?;
    }
    Ok(())
}

#[test]
fn too_few_bindings_fall_back() -> Outcome {
    // wgpu takes the largest of these.
    let limits = wgpu::Limits {
        max_storage_buffers_per_shader_stage: 3,
        max_storage_buffers_in_vertex_stage: 3,
        max_storage_buffers_in_fragment_stage: 3,
        ..wgpu::Limits::defaults()
    };
    let Some(device) = open(GpuOptions::new().limits(limits)) else { return Ok(()) };
    let (digits, next) = (vector(&device, &[1, 1, 0, 1]), vector(&device, &[0, 1, 2, 0, 1, 2]));
    let mut states = vector(&device, &[0, 2]);
    advance::UFUNC.at(&mut states, &digits).values(digits.clone()).param("next", &next).run()?;
    assert_holds(&states, &[2], &[0, 2]);
    assert_eq!(device.fallback_count(), 1);
    Ok(())
}

/// Mesa's software driver ends loops after 65,535 iterations; others run them to their end.
#[test]
fn a_fold_that_is_cut_short_never_passes_as_a_result() -> Outcome {
    let Some(device) = open(GpuOptions::new()) else { return Ok(()) };
    // Around the limit, it is sometimes the body's loop that is cut and sometimes the fold's.
    for start in (65_525..65_540).chain([200_000]) {
        let values = vector(&device, &[start * 8 + 7, 8, 9, 10, 11, 4]);
        match reduce_by::UFUNC.reduce(&values).run()?.to_vec::<i32>() {
            Ok(rest) => assert_eq!(rest, [3]),
            Err(error) => assert!(error.to_string().contains("ended a loop"), "{error}"),
        }
    }
    Ok(())
}
