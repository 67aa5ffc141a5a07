//! A sample of the conformance and method tests, for platforms on which all would take too long. It
//! never blocks, so it runs in a browser too.

use fastrand::Rng;
use ufuncs::{
    Array, DType, Device, Error, Operand, Slice, add, argmax, exp, maximum, multiply, subtract, var,
};

use crate::{array, random_value, special_values, ufunc_named, values};

/// A number of calls that gave the CPU's bits, or what went wrong.
pub type Outcome = Result<usize, Box<dyn std::error::Error>>;

const FUNCTIONS: [&str; 13] = [
    "add",
    "multiply",
    "divide",
    "floor_divide",
    "sqrt",
    "exp",
    "log",
    "sin",
    "maximum",
    "less",
    "rint",
    "left_shift",
    "absolute",
];

/// Runs the loops of some functions that take `dtype` first.
pub async fn catalog(device: &Device, dtype: DType) -> Outcome {
    let loops = FUNCTIONS.into_iter().map(ufunc_named).filter_map(|ufunc| {
        Some((ufunc, ufunc.loops().find(|signature| signature.inputs()[0] == dtype)?))
    });
    let (mut count, mut rng) = (0, Rng::with_seed(1));
    for (ufunc, signature) in loops {
        let column = |&dtype: &DType| {
            let special = special_values(dtype);
            let value = |at| match at % 2 {
                0 => special[rng.usize(..special.len())],
                _ => random_value(dtype, &mut rng),
            };
            array(dtype, &Vec::from_iter((0..4099).map(value)))
        };
        let inputs = Vec::from_iter(signature.inputs().iter().map(column));
        let run = |device: &Device| {
            let moved = inputs.iter().map(|input| input.to_device(device));
            let moved = moved.collect::<Result<Vec<_>, _>>()?;
            ufunc.call(moved.iter().map(Operand::from)).strict().run()
        };
        compare(&run(device)?, &run(&Device::cpu())?, ufunc.name()).await?;
        count += 1;
    }
    Ok(count)
}

/// Checks [`methods_and_formulas`].
pub async fn methods(device: &Device, dtype: DType) -> Outcome {
    let expected = methods_and_formulas(&Device::cpu(), dtype)?;
    compare(&methods_and_formulas(device, dtype)?, &expected, "the methods").await
}

async fn compare(found: &[Array], expected: &[Array], name: &str) -> Outcome {
    for (number, (found, expected)) in found.iter().zip(expected).enumerate() {
        if found.device().is_cpu() || found.device().fallback_count() > 0 {
            return Err(format!("{name} ran on the CPU").into());
        }
        let (dtype, found) = (expected.dtype(), found.to_device_async(&Device::cpu()).await?);
        let mut pairs = values(&found).into_iter().zip(values(expected));
        if let Some(pair) = pairs.find(|(found, expected)| !found.is_near(*expected, dtype, 0)) {
            return Err(format!("{dtype} result {number} of {name} differs: {pair:?}").into());
        }
    }
    Ok(found.len())
}

/// The results of one call of each kind that a GPU writes a different shader for.
pub fn methods_and_formulas(device: &Device, dtype: DType) -> Result<Vec<Array>, Error> {
    let values = (0..96 * 200).map(|at| 1.0 + f64::from(at * 7919 % 1009) / 1013.0).collect();
    let x = Array::from_vec(values, &[96, 200])?.astype(dtype)?.to_device(device)?;
    let strided = x.slice([Slice::ALL.step(-3), Slice::from(1..).step(2)])?;
    let row_sums = add::UFUNC.reduce(&x).axes([1]).keepdims(true).lazy();
    let mut results = vec![
        add(&strided, &strided)?,
        (&x * 2.5 + exp::lazy(&x)).run()?,
        (&x / row_sums).run()?,
        add::UFUNC.reduce(&x).all_axes().run()?,
        maximum::UFUNC.reduce(&x).run()?,
        multiply::UFUNC.reduce(&strided).run()?,
        subtract::UFUNC.reduce(&strided).run()?,
        add::UFUNC.accumulate(&x).axis(1).run()?,
        add::UFUNC.reduceat(&x, &[0, 5, 70]).run()?,
        argmax(&x)?,
        var(&x)?,
    ];
    // These wait for the device, which a browser cannot.
    if !cfg!(target_family = "wasm") {
        let indices = Array::from_vec(vec![3_i64, -1, 3], &[3])?.to_device(device)?;
        let (mut sums, mut differences) = (x.astype(DType::I64)?, x.astype(dtype)?);
        add::UFUNC.at(&mut sums, &indices).values(1).run()?;
        subtract::UFUNC.at(&mut differences, &indices).values(0.25).run()?;
        results.extend([sums, differences]);
    }
    Ok(results)
}
