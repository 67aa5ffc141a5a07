//! The kinds of input that have broken other array libraries, on every dtype that they apply to.
//!
//! A table's rows are `inputs -> outputs`, with semicolons between. A complex value is `re,im`. A
//! number is a sum of products, which may use the limits of its dtype: `min`, `max` and `bits` for
//! integers; `max`, `normal` (the least normal value), `tiny` (the least of all) and `eps` for floats.

use std::f64::consts::PI;
use std::fmt::Debug;
use std::iter::{Product, Sum};
use std::ops::Neg;
use std::str::FromStr;

use ufunc_tests::{Case, Failures, Format, Value, array, ufunc_named};
use ufuncs::DType::{self, *};
use ufuncs::{Array, Scalar};

const SIGNED: &[DType] = &[I8, I16, I32, I64];
const INTEGERS: &[DType] = &[I8, U8, I16, U16, I32, U32, I64, U64];
const FLOATS: &[DType] = &[F16, BF16, F32, F64];
const COMPLEX: &[DType] = &[C64, C128];

#[test]
fn transcendentals_are_not_the_drivers() {
    exact("tanh", FLOATS, "45 -> 1; 89 -> 1; -1000 -> -1; max -> 1; -inf -> -1; tiny -> tiny");
    exact(
        "arctan2",
        FLOATS,
        "1 0 -> pi*0.5; 1 -0 -> pi*0.5; 0 -1 -> pi; -0 -1 -> -pi; 0 -0 -> pi; -0 0 -> -0",
    );
    for name in ["log1p", "expm1", "sin"] {
        exact(name, FLOATS, "normal -> normal; -tiny -> -tiny; -0 -> -0");
        near(name, FLOATS, 1, "eps*0.125 -> eps*0.125");
    }
    near("sin", FLOATS, 1, "1 -> 0.8414709848078965; 3 -> 0.1411200080598672");
    near("exp", FLOATS, 1, "1 -> 2.718281828459045; -1 -> 0.36787944117144233");
    exact("power", FLOATS, "-2 3 -> -8; 117 1 -> 117; -1 inf -> 1; nan 0 -> 1; -2 0.5 -> nan");
}

#[test]
fn integer_powers_are_exact() {
    exact("power", INTEGERS, "117 1 -> 117; 5 3 -> 125; -3 3 -> -27; 0 0 -> 1; 2 bits -> 0");
    exact("power", INTEGERS, "3 19 -> 1162261467; 3 39 -> 4052555153018976267; -1 max -> -1");
    // The odd numbers form a group of order 2^(bits - 1), so this is the inverse of 3.
    exact("power", INTEGERS, "3 max -> 12297829382473034411");
    exact("power", SIGNED, "2 -1 -> 0; 1 -5 -> 1; -1 -5 -> -1; -1 min -> 1; 0 -1 -> 0");
}

#[test]
fn nan_and_infinity_are_not_folded_away() {
    exact("isnan", FLOATS, "nan -> 1; inf -> 0; 0 -> 0");
    exact("isnan", COMPLEX, "nan,0 -> 1; inf,nan -> 1; inf,inf -> 0");
    exact("isinf", FLOATS, "nan -> 0; -inf -> 1; max -> 0");
    exact("isinf", COMPLEX, "nan,0 -> 0; nan,-inf -> 1; max,max -> 0");
    exact("not_equal", FLOATS, "nan nan -> 1; 1 1 -> 0; 0 -0 -> 0");
    exact("not_equal", COMPLEX, "1,nan 1,nan -> 1; 1,2 1,2 -> 0");
    exact("less", COMPLEX, "1,nan 2,0 -> 0; 1,0 2,nan -> 0; 1,5 2,0 -> 1; 1,0 1,1 -> 1");
    exact("sign", FLOATS, "nan -> nan; -0 -> 0; -inf -> -1; tiny -> 1");
    exact("subtract", FLOATS, "inf inf -> nan; nan nan -> nan");
    exact("multiply", FLOATS, "inf 0 -> nan; -1 0 -> -0");
    exact("logical_and", FLOATS, "nan tiny -> 1; -0 1 -> 0");
}

#[test]
fn subnormals_are_kept() {
    exact("divide", FLOATS, "normal 2 -> normal*0.5; tiny tiny -> 1; 3*tiny 2 -> 2*tiny");
    exact("multiply", FLOATS, "tiny 2 -> 2*tiny; tiny inf -> inf; -tiny 0.25 -> -0");
    exact("add", FLOATS, "tiny tiny -> 2*tiny; normal+tiny -normal -> tiny");
    exact("less", FLOATS, "0 tiny -> 1; tiny 2*tiny -> 1");
    exact("maximum", FLOATS, "tiny 2*tiny -> 2*tiny; -tiny -0 -> -0");
    exact("ceil", FLOATS, "tiny -> 1; -tiny -> -0");
    exact("fmod", FLOATS, "7*tiny 4*tiny -> 3*tiny; 1 tiny -> 0; tiny 1 -> tiny");
    exact("add", COMPLEX, "tiny,tiny tiny,-tiny -> 2*tiny,0");
}

#[test]
fn integer_division_has_no_traps() {
    exact("fmod", SIGNED, "-1 3 -> -1; -1 2 -> -1; -97 96 -> -1; 7 -3 -> 1; min -1 -> 0");
    exact("remainder", SIGNED, "-1 3 -> 2; -1 96 -> 95; -97 96 -> 95; 7 -3 -> -2; min -1 -> 0");
    exact("floor_divide", SIGNED, "1 -2 -> -1; -1 2 -> -1; -7 -2 -> 3; 7 -7 -> -1; min -1 -> min");
    exact("divmod", SIGNED, "min max -> -2 max+-1; max min -> -1 -1");
    exact("divmod", INTEGERS, "1 0 -> 0 0; 0 0 -> 0 0; min 0 -> 0 0; max+-1 max -> 0 max+-1");
    exact("fmod", INTEGERS, "5 0 -> 0; max 2 -> 1");
    exact("gcd", SIGNED, "min 6 -> 2; 6 min -> 2; min 0 -> min; min min -> min; min 96 -> 32");
    exact("lcm", INTEGERS, "5 26 -> 130; 0 0 -> 0; 4 6 -> 12; max max -> max");
    exact("lcm", SIGNED, "-4 6 -> 12; min 125 -> min");
    exact("left_shift", INTEGERS, "1 bits -> 0; 1 -1 -> 0; 3 2 -> 12");
    exact("right_shift", SIGNED, "min bits -> -1; max bits -> 0; -8 -1 -> -1; -8 2 -> -2");
}

#[test]
fn float_division_is_exact() {
    // The quotient is just below 7, and rounds up to it.
    exact("divmod", FLOATS, "7+20*eps 1+3*eps -> 6 1+2*eps");
    exact("divmod", FLOATS, "7 7 -> 1 0; 1 0 -> inf nan; -1 inf -> -1 inf");
    exact("divide", FLOATS, "7 7 -> 1; max max -> 1");
    exact("remainder", FLOATS, "3.5 3.5 -> 0; 32768 3 -> 2; -1 1 -> 0; 2 -1 -> -0; -0 3 -> 0");
    exact("fmod", FLOATS, "max 2 -> 0; -4 2 -> -0; 1 inf -> 1; inf 1 -> nan; max max -> 0");
    exact("floor_divide", FLOATS, "-0 3 -> -0; 0 1 -> 0; 0 -1 -> -0; 0 0 -> nan; -tiny 2 -> -1");
}

#[test]
fn complex_ranges_and_cuts() {
    near("divide", COMPLEX, 4, "max,max max,max -> 1,0; tiny,tiny tiny,tiny -> 1,0");
    exact("divide", COMPLEX, "0,0 normal,0 -> 0,0");
    exact("sqrt", COMPLEX, "-1,-0 -> 0,-1; -1,0 -> 0,1; -4,-0 -> 0,-2");
    near("log", COMPLEX, 4, "-1,-0 -> 0,-pi; -1,0 -> 0,pi; -4,-0 -> 1.3862943611198906,-pi");
    near(
        "arcsin",
        COMPLEX,
        4,
        "2,0 -> pi*0.5,1.3169578969248168; 2,-0 -> pi*0.5,-1.3169578969248168",
    );
    near("sign", COMPLEX, 4, "3*tiny,4*tiny -> 0.6,0.8; max*0.75,-max -> 0.6,-0.8; -inf,5 -> -1,0");
    exact(
        "power",
        COMPLEX,
        "0,0 0,0 -> 1,0; 0,0 2,1 -> 0,0; 0,0 -1,0 -> nan,nan; 1,2 3,0 -> -11,-2",
    );
    exact("proj", COMPLEX, "nan,-inf -> inf,-0; -inf,2 -> inf,0; 1,2 -> 1,2");
    near("sinc", COMPLEX, 8, "0,0 -> 1,0; 0.5,0.25 -> 0.674617869500513,-0.3373089347502565");
}

#[test]
fn rounding_and_neighbours() {
    exact(
        "rint",
        FLOATS,
        "0.5 -> 0; 1.5 -> 2; 2.5 -> 2; -0.5 -> -0; 0.5+-0.25*eps -> 0; max -> max",
    );
    exact("nextafter", FLOATS, "1 2 -> 1+eps; 3 -1 -> 3+-2*eps; max inf -> inf; inf 0 -> max");
    exact(
        "nextafter",
        FLOATS,
        "0 1 -> tiny; 0 -1 -> -tiny; 0 -0 -> -0; -tiny 1 -> -0; 1 nan -> nan",
    );
    exact("spacing", FLOATS, "1 -> eps; -0 -> tiny; max -> inf; -inf -> nan");
    exact("modf", FLOATS, "-2.5 -> -0.5 -2; -inf -> -0 -inf; -3 -> -0 -3");
}

#[test]
fn nan_wins_or_loses_in_extremes() {
    for (name, result) in [("maximum", "nan"), ("minimum", "nan"), ("fmax", "1"), ("fmin", "1")] {
        exact(name, FLOATS, &format!("1 nan -> {result}; nan 1 -> {result}; nan nan -> nan"));
        exact(name, COMPLEX, &format!("2,1 2,nan -> 2,{result}; 2,nan 2,1 -> 2,{result}"));
    }
    exact("maximum", FLOATS, "0 -0 -> 0; -0 0 -> 0");
    exact("minimum", FLOATS, "0 -0 -> -0; -0 0 -> -0");
    exact("clip", FLOATS, "nan 0 1 -> nan; 5 nan 1 -> nan; 5 0 nan -> nan; 5 3 2 -> 2");
    near("logaddexp", FLOATS, 1, "inf inf -> inf; -inf -inf -> -inf; max max -> max; nan 1 -> nan");
    exact("logaddexp2", FLOATS, "3 3 -> 4; -inf 2 -> 2; inf -inf -> inf");
}

#[test]
fn mixed_signedness_compares_exactly() {
    let mut failures = Failures::default();
    let orders = [("less", "100"), ("less_equal", "110"), ("equal", "010")];
    let opposites = [("greater_equal", "011"), ("greater", "001"), ("not_equal", "101")];
    for (a, b) in INTEGERS.iter().flat_map(|&a| INTEGERS.iter().map(move |&b| (a, b))) {
        if a.size() != b.size() || SIGNED.contains(&a) == SIGNED.contains(&b) {
            continue;
        }
        let half = 1 << (8 * a.size() - 1);
        let held = |dtype, x: i128| {
            if SIGNED.contains(&dtype) { (x + half) % (2 * half) - half } else { x }
        };
        let patterns = [0, half - 2, half - 1, half, 2 * half - 1];
        let pairs = patterns.iter().flat_map(|&x| patterns.map(|y| (held(a, x), held(b, y))));
        let (left, right): (Vec<_>, Vec<_>) =
            pairs.map(|(x, y)| (Value::Int(x), Value::Int(y))).collect();
        for (name, by_order) in orders.into_iter().chain(opposites) {
            let order = left.iter().zip(&right).map(|(x, y)| (x.int() - y.int()).signum() + 1);
            let expected =
                order.map(|at| Value::Int((by_order.as_bytes()[at as usize] - b'0').into()));
            let case = Case::new(ufunc_named(name), vec![array(a, &left), array(b, &right)]);
            case.check(&[array(Bool, &expected.collect::<Vec<_>>())], 0, &mut failures);
        }
    }
}

#[test]
fn parameters_take_effect() {
    let with =
        |name, params: &[(&str, Scalar)], dtypes, table| check(name, params, dtypes, 0, table);
    with("round", &[("decimals", (-1).into())], INTEGERS, "15 -> 20; 25 -> 20; 26 -> 30; 4 -> 0");
    with("round", &[("decimals", (-1).into())], SIGNED, "-15 -> -20; -25 -> -20; -124 -> -120");
    with("round", &[("decimals", (-30).into())], INTEGERS, "max -> 0; min -> 0");
    with(
        "round",
        &[("decimals", (-2).into())],
        &[I64],
        "9007199254740993150 -> 9007199254740993200",
    );
    with("round", &[("decimals", 1.into())], FLOATS, "0.25 -> 0.2; 0.75 -> 0.8; max -> max");
    with("round", &[("decimals", (-1).into())], COMPLEX, "25,-36 -> 20,-40; -4,inf -> -0,inf");
    with("round", &[("decimals", 400.into())], FLOATS, "1.5 -> 1.5; -0 -> -0");
    with("round", &[("decimals", i32::MIN.into())], FLOATS, "-1.5 -> -0; inf -> inf");

    with("angle", &[("deg", true.into())], FLOATS, "-0 -> 180; 2 -> 0; nan -> nan");
    with("angle", &[("deg", true.into())], COMPLEX, "0,1 -> 90; -1,-0 -> -180");

    exact("nan_to_num", FLOATS, "nan -> 0; inf -> max; -inf -> -max; -0 -> -0");
    let stand_ins = [("nan", 0.5.into()), ("posinf", 7.into()), ("neginf", (-8).into())];
    with("nan_to_num", &stand_ins, COMPLEX, "nan,inf -> 0.5,7; -inf,1 -> -8,1");
    with("nan_to_num", &stand_ins, INTEGERS, "max -> max");

    exact(
        "isclose",
        FLOATS,
        "inf inf -> 1; inf -inf -> 0; max inf -> 0; nan nan -> 0; 1e-9 0 -> 1",
    );
    let loose = [("rtol", 0.5.into()), ("atol", 0.into()), ("equal_nan", true.into())];
    with("isclose", &loose, FLOATS, "1 2 -> 1; 2 1 -> 0; nan nan -> 1; nan 1 -> 0");
    with("isclose", &loose, COMPLEX, "3,2 3,4 -> 1; 0,4 3,4 -> 0; nan,0 1,nan -> 1");
}

fn exact(name: &str, dtypes: &[DType], table: &str) {
    check(name, &[], dtypes, 0, table);
}

fn near(name: &str, dtypes: &[DType], ulps: u32, table: &str) {
    check(name, &[], dtypes, ulps, table);
}

fn check(name: &str, params: &[(&str, Scalar)], dtypes: &[DType], ulps: u32, table: &str) {
    let ufunc = ufunc_named(name);
    let words = |row| str::split_whitespace(row).filter(|&word| word != "->").collect();
    let rows: Vec<Vec<&str>> = table.split(';').map(words).collect();
    let mut failures = Failures::default();
    for &dtype in dtypes {
        let inputs = vec![dtype; ufunc.nin()];
        let outputs = ufunc.exact_loop(&inputs).unwrap().outputs();
        let mut columns = inputs.iter().chain(outputs).enumerate().map(|(at, &dtype)| {
            array(dtype, &rows.iter().map(|row| parse(row[at], dtype)).collect::<Vec<_>>())
        });
        let mut case = Case::new(ufunc, columns.by_ref().take(ufunc.nin()).collect());
        case.params = params.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
        case.check(&columns.collect::<Vec<Array>>(), ulps, &mut failures);
    }
}

fn parse(word: &str, dtype: DType) -> Value {
    let Some(format) = Format::of(dtype) else {
        let bits = 8 * dtype.size() as i128;
        let min = if SIGNED.contains(&dtype) { -1 << (bits - 1) } else { 0 };
        return Value::Int(evaluate(
            word,
            &[("min", min), ("max", min + (1 << bits) - 1), ("bits", bits)],
        ));
    };
    let Format { epsilon, min_positive, max } = format;
    let tiny = min_positive * epsilon;
    let names =
        [("max", max), ("normal", min_positive), ("tiny", tiny), ("eps", epsilon), ("pi", PI)];
    match word.split_once(',') {
        Some((re, im)) => Value::Complex(evaluate(re, &names), evaluate(im, &names)),
        None => Value::Real(evaluate(word, &names)),
    }
}

fn evaluate<N>(sum: &str, names: &[(&str, N)]) -> N
where
    N: Copy + FromStr<Err: Debug> + Neg<Output = N> + Sum + Product,
{
    let named = |word: &str| names.iter().find(|&&(name, _)| name == word).map(|&(_, value)| value);
    let magnitude = |word: &str| named(word).unwrap_or_else(|| word.parse().unwrap());
    let factor = |word: &str| {
        word.strip_prefix('-').map_or_else(|| magnitude(word), |rest| -magnitude(rest))
    };
    sum.split('+').map(|term| term.split('*').map(factor).product::<N>()).sum()
}
