//! The catalog's reductions, and its functions of vectors, give the same bits on every target. The Python
//! tests compare their values with NumPy's.

use fastrand::Rng;
use ufunc_tests::{Case, Failures, Target, Value, array, is_elementwise, random_value, values};
use ufuncs::{CATALOG, DType};

/// More than eight rows of a block, and a ragged end.
const LEN: usize = 3 * 391;

/// Loops of other dtypes add little but time to compile their shaders.
const DTYPES: [DType; 4] = [DType::I64, DType::F16, DType::F32, DType::C128];

#[test]
fn same_bits() {
    let (mut failures, random) = (Failures::default(), &mut Rng::with_seed(1));
    for ufunc in CATALOG.iter().map(|entry| entry.ufunc()).filter(|ufunc| !is_elementwise(ufunc)) {
        for signature in ufunc.loops().filter(|one| DTYPES.contains(&one.inputs()[0])) {
            for is_moderate in [true, false] {
                let dtype = signature.inputs()[0];
                let shape: &[usize] = if ufunc.is_reduction() { &[LEN] } else { &[LEN / 3, 3] };
                let mut draw = || match is_moderate {
                    true => moderate_value(dtype, random),
                    false => random_value(dtype, random),
                };
                let mut input = || {
                    let drawn = Vec::from_iter((0..LEN).map(|_| draw()));
                    array(dtype, &drawn).reshape(shape).unwrap().to_contiguous().unwrap()
                };
                let case = Case::new(ufunc, (0..ufunc.nin()).map(|_| input()).collect());
                case.check(&Target::all()[0].run(&case).unwrap(), 0, &mut failures);
            }
        }
    }
}

/// A value near 1, so that no total of them overflows.
fn moderate_value(dtype: DType, random: &mut Rng) -> Value {
    match values(&array(dtype, &[Value::Int(1)]))[0] {
        Value::Int(_) => Value::Int(random.i128(-3..4) | 1),
        Value::Real(_) => Value::Real(0.9 + 0.2 * random.f64()),
        Value::Complex(..) => Value::Complex(0.9 + 0.2 * random.f64(), 0.2 * random.f64()),
    }
}

#[test]
fn a_glob_import_leaves_the_standard_library_visible() -> Result<(), ufuncs::Error> {
    use std::f64::consts::SQRT_2;

    use ufuncs::*;

    let x = Array::from_vec(vec![1.0, 3.0], &[2])?;
    assert_eq!(std(&x)?.item::<f64>()?, 1.0);
    assert_eq!(std_dev::with(&x).ddof(1).run()?.item::<f64>()?, SQRT_2);
    Ok(())
}
