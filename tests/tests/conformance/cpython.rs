//! CPython's cases for `math` and `cmath`, within the accuracy contract.

use ufunc_tests::{Case, Failures, Format, Value, array, reference_file, ufunc_named};
use ufuncs::{Array, DType};

/// One line: `id function input -> output flags`.
struct Row<'a> {
    function: &'a str,
    input: Vec<f64>,
    output: Vec<f64>,
    flags: Vec<&'a str>,
}

fn parse(text: &str) -> Vec<Row<'_>> {
    let numbers = |words: &str| words.split_whitespace().filter_map(|x| x.parse().ok()).collect();
    let cases = text.lines().filter_map(|line| line.split("--").next()?.split_once("->"));
    cases
        .map(|(call, result)| Row {
            function: call.split_whitespace().nth(1).unwrap(),
            input: numbers(call),
            output: numbers(result),
            flags: result.split_whitespace().collect(),
        })
        .collect()
}

fn column(rows: &[&Row], dtype: DType, value: impl Fn(&Row) -> Value) -> Array {
    array(dtype, &rows.iter().map(|row| value(row)).collect::<Vec<_>>())
}

#[test]
fn real_cases_pass() {
    let Some(text) = reference_file("cpython-mathdata/math_testcases.txt") else { return };
    // Two rows give gamma(±5.6e-309) the value that belongs to the next subnormal, 8 ULP away. The
    // right one is 1 / x, which mpmath and CPython's own `math.gamma` return too.
    let text = text.replace("1.7857142857142848e+308", &format!("{:e}", 1.0 / 5.6e-309_f64));
    let all = parse(&text);
    let mut failures = Failures::default();
    let mut row_count = 0;
    let contract = [
        ("expm1", "expm1", 1),
        ("log1p", "log1p", 1),
        ("log2", "log2", 1),
        ("erf", "erf", 4),
        ("erfc", "erfc", 4),
        ("gamma", "gamma", 4),
        ("lgamma", "gammaln", 4),
    ];
    for (function, name, ulps) in contract {
        let rows: Vec<&Row> = all.iter().filter(|row| row.function == function).collect();
        row_count += rows.len();
        let inputs = column(&rows, DType::F64, |row| Value::Real(row.input[0]));
        let expected = column(&rows, DType::F64, |row| Value::Real(row.output[0]));
        let accepts = |row: usize, dtype, found: Value, expected: Value| {
            let (found, expected) = (found.parts().0, expected.parts().0);
            // `gammaln` states an absolute bound near its negative zeros.
            let cancels = name == "gammaln" && rows[row].input[0] < 0.0;
            let size = if cancels { expected.abs().max(1.0) } else { expected };
            Format::of(dtype).unwrap().are_near(found, expected, size, ulps)
        };
        Case::new(ufunc_named(name), vec![inputs]).check_with(&[expected], accepts, &mut failures);
    }
    assert_eq!(row_count, 433);
}

#[test]
fn complex_cases_pass() {
    let Some(text) = reference_file("cpython-mathdata/cmath_testcases.txt") else { return };
    let all = parse(&text);
    let mut failures = Failures::default();
    let mut row_count = 0;
    let mut call = |function: &str, name: &str| {
        let rows: Vec<&Row> = all.iter().filter(|row| row.function == function).collect();
        row_count += rows.len();
        let inputs = column(&rows, DType::C128, |row| Value::Complex(row.input[0], row.input[1]));
        (Case::new(ufunc_named(name), vec![inputs]), rows)
    };

    for name in
        "acos acosh asin asinh atan atanh cos cosh exp log log10 sin sinh sqrt tan tanh".split(' ')
    {
        let (case, rows) = call(name, name);
        let expected =
            column(&rows, DType::C128, |row| Value::Complex(row.output[0], row.output[1]));
        let accepts = |row: usize, dtype, found, expected| {
            let specified = |z: Value| {
                let part = |x: f64, flag| if rows[row].flags.contains(&flag) { x.abs() } else { x };
                let (re, im) = z.parts();
                Value::Complex(part(re, "ignore-real-sign"), part(im, "ignore-imag-sign"))
            };
            specified(found).is_near(specified(expected), dtype, 4)
        };
        case.check_with(&[expected], accepts, &mut failures);
    }
    for (output, name) in ["absolute", "angle"].into_iter().enumerate() {
        let (case, rows) = call("polar", name);
        case.check(
            &[column(&rows, DType::F64, |row| Value::Real(row.output[output]))],
            1,
            &mut failures,
        );
    }
    // Of the 2,097 rows, the 38 of `polar` ran twice, and the catalog has no `rect` for 53.
    assert_eq!(row_count, 2097 + 38 - 53);
}
