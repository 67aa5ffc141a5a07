//! Every function of 8-bit integers on all of its inputs, against unbounded arithmetic.

use ufunc_tests::{Case, Failures, Format, Value, array, is_elementwise};
use ufuncs::{CATALOG, DType};

#[test]
fn all_signed_inputs() {
    check_all(DType::I8, -128..128);
}

#[test]
fn all_unsigned_inputs() {
    check_all(DType::U8, 0..256);
}

fn check_all(dtype: DType, range: std::ops::Range<i128>) {
    let mut failures = Failures::default();
    for ufunc in CATALOG.iter().map(|entry| entry.ufunc()).filter(|ufunc| is_elementwise(ufunc)) {
        let Some(found) = ufunc.loops().find(|found| found.inputs().iter().all(|&d| d == dtype))
        else {
            continue;
        };
        if found.outputs().iter().any(|&output| Format::of(output).is_some()) {
            continue;
        }
        // A third input is a mix of the first two.
        let pairs = range.clone().flat_map(|a| range.clone().map(move |b| (a, b)));
        let rows: Vec<[i128; 3]> = match ufunc.nin() {
            1 => range.clone().map(|a| [a; 3]).collect(),
            _ => {
                pairs.map(|(a, b)| [a, b, range.start + (7 * a + 13 * b).rem_euclid(256)]).collect()
            }
        };
        let column = |dtype, value: &dyn Fn([i128; 3]) -> i128| {
            array(dtype, &rows.iter().map(|&row| Value::Int(value(row))).collect::<Vec<_>>())
        };
        let inputs = (0..ufunc.nin()).map(|at| column(dtype, &|row| row[at])).collect();
        let names = match ufunc.name() {
            "divmod" => vec!["floor_divide", "remainder"],
            name => vec![name],
        };
        let outputs = found.outputs().iter().zip(names);
        let expected = outputs.map(|(&dtype, name)| column(dtype, &|row| reference(name, row)));
        Case::new(ufunc, inputs).check(&expected.collect::<Vec<_>>(), 0, &mut failures);
    }
}

/// The result, before it wraps to 8 bits.
fn reference(name: &str, [a, b, c]: [i128; 3]) -> i128 {
    let floor_quotient = || (a as f64 / b as f64).floor() as i128;
    let shift = if (0..8).contains(&b) { b } else { 8 };
    match name {
        "add" => a + b,
        "subtract" => a - b,
        "multiply" => a * b,
        "floor_divide" | "remainder" | "fmod" if b == 0 => 0,
        "floor_divide" => floor_quotient(),
        "remainder" => a - b * floor_quotient(),
        "fmod" => a % b,
        "gcd" => euclid(a, b),
        "lcm" => (a * b).abs() / euclid(a, b).max(1),
        "power" if b >= 0 => a.wrapping_pow(b as u32),
        "power" if a == 0 => 0,
        "power" => (a as f64).powi(b as i32) as i128,
        "maximum" | "fmax" => a.max(b),
        "minimum" | "fmin" => a.min(b),
        "clip" => a.max(b).min(c),
        "bitwise_and" => a & b,
        "bitwise_or" => a | b,
        "bitwise_xor" => a ^ b,
        "left_shift" => a << shift,
        "right_shift" => a >> shift,
        "equal" => (a == b).into(),
        "not_equal" => (a != b).into(),
        "less" => (a < b).into(),
        "less_equal" => (a <= b).into(),
        "greater" => (a > b).into(),
        "greater_equal" => (a >= b).into(),
        "logical_and" => (a != 0 && b != 0).into(),
        "logical_or" => (a != 0 || b != 0).into(),
        "logical_xor" => ((a != 0) != (b != 0)).into(),
        "logical_not" => (a == 0).into(),
        "negative" => -a,
        "absolute" => a.abs(),
        "sign" => a.signum(),
        "square" => a * a,
        "reciprocal" => 1_i128.checked_div(a).unwrap_or(0),
        "invert" => -a - 1,
        "bitwise_count" => a.abs().count_ones().into(),
        "positive" | "real" | "conjugate" | "nan_to_num" => a,
        "floor" | "ceil" | "trunc" | "fix" | "round" => a,
        "imag" | "isnan" | "isinf" => 0,
        "isfinite" => 1,
        _ => panic!("{name} needs a reference"),
    }
}

fn euclid(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { euclid(b, a % b) }
}
