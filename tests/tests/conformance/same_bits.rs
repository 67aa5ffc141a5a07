//! Every loop gives the same bits on every target, for special values and arbitrary bit patterns.

use fastrand::Rng;
use ufunc_tests::{
    Case, Failures, Target, Value, array, is_elementwise, random_value, special_values,
};
use ufuncs::{CATALOG, DType, Scalar, Ufunc, astype};

/// The most combinations of special values that one loop gets.
const SPECIAL_ROWS: usize = 2048;
const RANDOM_ROWS: usize = 2051;
/// Lengths that are all tail, or a few vectors and a tail.
const SHORT_LENGTHS: [usize; 2] = [3, 157];

macro_rules! families {
    ($($family:ident),+) => {
        $(
            #[test]
            fn $family() {
                let members = CATALOG.iter().filter(|entry| entry.family() == stringify!($family));
                check_loops(members.map(|entry| entry.ufunc()));
            }
        )+

        #[test]
        fn every_function_of_numbers_is_covered() {
            let takes_numbers = |ufunc: &Ufunc| is_elementwise(ufunc) && !ufunc.params().any(|p| p.is_table);
            for entry in CATALOG.iter().filter(|entry| takes_numbers(entry.ufunc())) {
                assert!([$(stringify!($family)),+].contains(&entry.family()), "{entry:?}");
            }
        }
    };
}

families!(
    arithmetic,
    bitwise,
    comparison,
    complex,
    division,
    exponential,
    floating,
    hyperbolic,
    logical,
    powers,
    random,
    rounding,
    selection,
    special,
    trigonometric
);

#[test]
fn casts() {
    check_loops([astype::UFUNC]);
}

fn check_loops(ufuncs: impl IntoIterator<Item = &'static Ufunc>) {
    let mut failures = Failures::default();
    let mut random = Rng::with_seed(1);
    for ufunc in ufuncs {
        for signature in ufunc.loops() {
            let rows = rows(signature.inputs(), &mut random);
            let is_ambiguous =
                ufunc.loops().filter(|s| s.inputs() == signature.inputs()).count() > 1;
            for length in SHORT_LENGTHS.into_iter().chain([rows.len()]) {
                let column = |(at, &dtype): (usize, &DType)| {
                    array(dtype, &rows[..length].iter().map(|row| row[at]).collect::<Vec<_>>())
                };
                let mut case =
                    Case::new(ufunc, signature.inputs().iter().enumerate().map(column).collect());
                case.dtype = is_ambiguous.then(|| signature.outputs()[0]);
                for params in param_sets(ufunc.name()) {
                    case.params = params;
                    let expected = Target::all()[0].run(&case).unwrap();
                    assert!(
                        expected
                            .iter()
                            .map(|output| output.dtype())
                            .eq(signature.outputs().to_vec())
                    );
                    case.check(&expected, 0, &mut failures);
                }
            }
        }
    }
}

/// Combinations of special values, all of them where there are few, among random rows.
fn rows(dtypes: &[DType], random: &mut Rng) -> Vec<Vec<Value>> {
    let specials: Vec<Vec<Value>> = dtypes.iter().map(|&dtype| special_values(dtype)).collect();
    let count: usize = specials.iter().map(Vec::len).product();
    let combination = |mut index: usize| {
        let pick = |values: &Vec<Value>| {
            let value = values[index % values.len()];
            index /= values.len();
            value
        };
        specials.iter().map(pick).collect()
    };
    let chosen = random.choose_multiple(0..count, SPECIAL_ROWS);
    let mut rows: Vec<Vec<Value>> = chosen.into_iter().map(combination).collect();
    for _ in 0..RANDOM_ROWS {
        rows.push(dtypes.iter().map(|&dtype| random_value(dtype, random)).collect());
    }
    random.shuffle(&mut rows);
    rows
}

/// The defaults, then values that take the function's other paths. A seed has no default.
fn param_sets(name: &str) -> Vec<Vec<(String, Scalar)>> {
    if name.starts_with("random_") {
        return vec![vec![("seed".to_owned(), 0xFEDC_BA98_7654_3210_u64.into())]];
    }
    let others: Vec<(&str, Scalar)> = match name {
        "round" => vec![("decimals", 3.into()), ("decimals", (-2).into()), ("decimals", 70.into())],
        "angle" => vec![("deg", true.into())],
        "isclose" => vec![("rtol", 0.9.into()), ("atol", 0.into()), ("equal_nan", true.into())],
        _ => vec![],
    };
    let others = others.into_iter().map(|(name, value)| vec![(name.to_owned(), value)]);
    [vec![]].into_iter().chain(others).collect()
}
