//! NumPy's accuracy set, each row within its own tolerance.

use ufunc_tests::{Case, Failures, Value, array, reference_file, ufunc_named};
use ufuncs::DType;

const FUNCTIONS: &str = "arccos arccosh arcsin arcsinh arctan arctanh cbrt cos cosh exp exp2 expm1 \
                         log log10 log1p log2 sin sinh tan tanh";

#[test]
fn all_rows_pass() {
    let mut failures = Failures::default();
    let mut row_count = 0;
    for name in FUNCTIONS.split(' ') {
        let path = format!("numpy-validation/umath-validation-set-{name}.csv");
        let Some(text) = reference_file(&path) else { return };
        for dtype in [DType::F32, DType::F64] {
            let prefix = format!("np.{dtype},");
            let rows = text.lines().filter_map(|line| line.strip_prefix(&prefix));
            let (inputs, expected, ulps): (Vec<_>, Vec<_>, Vec<_>) =
                rows.map(|row| parse_row(row, dtype)).collect();
            row_count += inputs.len();
            Case::new(ufunc_named(name), vec![array(dtype, &inputs)]).check_with(
                &[array(dtype, &expected)],
                |row, dtype, found, expected| found.is_near(expected, dtype, ulps[row]),
                &mut failures,
            );
        }
    }
    assert_eq!(row_count, 26_610);
}

/// Reads `input,output,tolerance`, of which the first two are bit patterns.
fn parse_row(row: &str, dtype: DType) -> (Value, Value, u32) {
    let fields: Vec<&str> = row.split(',').map(str::trim).collect();
    let value = |field: &str| {
        let bits = u64::from_str_radix(field.trim_start_matches("0x"), 16).unwrap();
        Value::Real(match dtype {
            DType::F32 => f32::from_bits(bits.try_into().unwrap()).into(),
            _ => f64::from_bits(bits),
        })
    };
    (value(fields[0]), value(fields[1]), fields[2].parse().unwrap())
}
