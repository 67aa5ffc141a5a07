//! Results that NumPy computed, as JSON lists of cases whose values are Python's reprs.

use serde_json::Value as Json;
use ufunc_tests::{
    Case, Failures, Format, Value, array, reference_file, report_skipped, ufunc_named,
};
use ufuncs::{Array, DType, Scalar};

#[test]
fn edge_cases_pass() {
    let Some(text) = reference_file("edge-cases.json") else { return };
    check_cases(&text, |case| {
        // Our bound, plus 1 ULP for NumPy's own error on these inputs.
        match (case["ufunc"].as_str().unwrap(), case["expected"][0]["dtype"].as_str().unwrap()) {
            (_, "complex64" | "complex128") => 4 + 1,
            ("tanh" | "arctan2" | "log1p" | "expm1", "float32") => 2 + 1,
            ("sin" | "exp", "float64") => 1 + 1,
            _ => 0,
        }
    });
}

#[test]
fn generated_cases_pass() {
    let Some(path) = std::env::var_os("UFUNC_NUMPY_CASES") else {
        report_skipped(
            "NumPy's values: set UFUNC_NUMPY_CASES to what scripts/numpy_cases.py writes",
        );
        return;
    };
    let text = std::fs::read_to_string(path).unwrap();
    check_cases(&text, |case| case["ulps"].as_u64().unwrap() as u32);
}

fn check_cases(text: &str, ulps: impl Fn(&Json) -> u32) {
    let cases: Vec<Json> = serde_json::from_str(text).unwrap();
    assert!(!cases.is_empty());
    let mut failures = Failures::default();
    for json in &cases {
        let arrays = |key: &str| json[key].as_array().unwrap().iter().map(parse_array).collect();
        let mut case = Case::new(ufunc_named(json["ufunc"].as_str().unwrap()), arrays("inputs"));
        let params = json["params"].as_object().into_iter().flatten();
        case.params = params.map(|(name, value)| (name.clone(), parse_param(value))).collect();
        let expected: Vec<Array> = arrays("expected");
        case.check(&expected, ulps(json), &mut failures);
    }
}

fn parse_param(json: &Json) -> Scalar {
    match (json.as_bool(), json.as_i64()) {
        (Some(flag), _) => flag.into(),
        (_, Some(integer)) => integer.into(),
        _ => json.as_f64().unwrap().into(),
    }
}

fn parse_array(json: &Json) -> Array {
    let dtype = json["dtype"].as_str().unwrap().parse().unwrap();
    let reprs = json["values"].as_array().unwrap().iter().map(|repr| repr.as_str().unwrap());
    array(dtype, &reprs.map(|repr| parse_repr(repr, dtype)).collect::<Vec<_>>())
}

fn parse_repr(repr: &str, dtype: DType) -> Value {
    if let Some(parts) = repr.trim_matches(['(', ')']).strip_suffix('j') {
        let mut signs = parts.rmatch_indices(['+', '-']).map(|(at, _)| at);
        let split = signs.find(|&at| !parts[..at].ends_with('e')).unwrap_or(0);
        let re = if split == 0 { 0.0 } else { parts[..split].parse().unwrap() };
        return Value::Complex(re, parts[split..].parse().unwrap());
    }
    match repr {
        "True" | "False" => Value::Int((repr == "True").into()),
        _ if Format::of(dtype).is_some() => Value::Real(repr.parse().unwrap()),
        _ => Value::Int(repr.parse().unwrap()),
    }
}
