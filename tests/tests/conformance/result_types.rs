//! Loops, result types and reductions against the table that scripts/result_types.py took from
//! NumPy, and the rules that fit `bf16` in.

use serde_json::Value as Json;
use ufunc_tests::{Failures, Format, Value, array, ufunc_named, values};
use ufuncs::{CATALOG, DType, Operand, Ufunc};

/// NumPy's letter for each of its dtypes, in the order of the table.
const CODES: &str = "?bBhHiIlLefdFD";

fn numpy_dtypes() -> Vec<DType> {
    DType::ALL.iter().copied().filter(|&dtype| dtype != DType::BF16).collect()
}

fn codes(dtypes: &[DType]) -> String {
    let code = |dtype| CODES.chars().zip(numpy_dtypes()).find(|pair| pair.1 == dtype).unwrap().0;
    dtypes.iter().copied().map(code).collect()
}

fn numpy_table() -> Vec<(&'static Ufunc, Json)> {
    let lines = include_str!("numpy_ufuncs.jsonl").lines();
    let rows = lines.map(|line| serde_json::from_str::<Json>(line).unwrap());
    let table: Vec<_> = rows.map(|row| (ufunc_named(row["name"].as_str().unwrap()), row)).collect();
    assert_eq!(table.len(), 85);
    table
}

/// Every list of `length` dtypes, the last varying fastest.
fn combinations(dtypes: &[DType], length: usize) -> Vec<Vec<DType>> {
    (0..length).fold(vec![vec![]], |heads, _| {
        let extend =
            |head: Vec<DType>| dtypes.iter().map(move |&last| [&head[..], &[last]].concat());
        heads.into_iter().flat_map(extend).collect()
    })
}

#[test]
fn result_types_are_numpys() {
    let mut failures = Failures::default();
    let mut count = 0;
    for (ufunc, numpy) in numpy_table() {
        let results = numpy["results"].as_str().unwrap().split(' ');
        for (inputs, expected) in combinations(&numpy_dtypes(), ufunc.nin()).iter().zip(results) {
            let one = |&dtype: &DType| array(dtype, &[Value::Int(1)]);
            let arrays: Vec<_> = inputs.iter().map(one).collect();
            let called = ufunc.call(arrays.iter().map(Operand::from)).run().ok();
            let called = called.map(|outputs| Vec::from_iter(outputs.iter().map(|a| a.dtype())));
            let resolved = ufunc.resolve(inputs).ok().map(|found| found.outputs().to_vec());
            let found = resolved.as_deref().map_or("-".to_owned(), codes);
            if found != expected || called != resolved {
                let name = ufunc.name();
                failures.add(format!("{name}{inputs:?}: {found} and {called:?}, not {expected}"));
            }
            count += 1;
        }
    }
    assert_eq!(count, 8106);
}

#[test]
fn loops_and_aliases_are_numpys() {
    for (ufunc, numpy) in numpy_table() {
        let shared = ufunc.loops().filter(|found| !found.inputs().contains(&DType::BF16));
        let loops =
            shared.map(|found| format!("{}->{}", codes(found.inputs()), codes(found.outputs())));
        assert_eq!(loops.collect::<Vec<_>>().join(" "), numpy["loops"], "{ufunc:?}");

        let entry = CATALOG.iter().find(|entry| entry.ufunc().name() == numpy["name"]).unwrap();
        assert_eq!(Json::from_iter(entry.aliases()), numpy["aliases"], "{ufunc:?}");
    }
}

#[test]
fn identities_and_reorderability_are_numpys() {
    for (ufunc, numpy) in numpy_table() {
        assert_eq!(ufunc.is_reorderable(), numpy["reorderable"], "{ufunc:?}");
        for signature in ufunc.loops() {
            let dtype = signature.outputs()[0];
            let expected = numpy["identity"].as_str().map(|repr| match repr {
                "True" | "False" => Value::Int((repr == "True").into()),
                _ if Format::of(dtype).is_some() => Value::Real(repr.parse().unwrap()),
                _ => Value::Int(repr.parse().unwrap()),
            });
            let expected = expected.map(|value| values(&array(dtype, &[value])));
            let found = signature.identity().map(|identity| {
                values(&ufuncs::astype::with(identity).dtype(dtype).run().unwrap())
            });
            assert_eq!(found, expected, "{ufunc:?} {signature}");
        }
    }
}

#[test]
fn every_f16_loop_is_followed_by_its_bf16_twin() {
    let twin = |dtypes: &[DType]| -> Vec<DType> {
        dtypes.iter().map(|&dtype| if dtype == DType::F16 { DType::BF16 } else { dtype }).collect()
    };
    for ufunc in CATALOG.iter().map(|entry| entry.ufunc()) {
        let loops: Vec<_> = ufunc.loops().collect();
        for (at, half) in
            loops.iter().enumerate().filter(|(_, found)| found.inputs().contains(&DType::F16))
        {
            assert_eq!(loops[at + 1].inputs(), twin(half.inputs()), "{ufunc:?}");
            assert_eq!(loops[at + 1].outputs(), twin(half.outputs()), "{ufunc:?}");
        }
    }
}

#[test]
fn bf16_absorbs_only_booleans_and_bytes() {
    use DType::*;
    for &other in DType::ALL {
        let expected = match other {
            Bool | I8 | U8 | BF16 => BF16,
            I16 | U16 | F16 | F32 => F32,
            C64 | C128 => other,
            _ => F64,
        };
        assert_eq!(ufuncs::add::result_type(BF16, other), Some(expected));
        assert_eq!(ufuncs::divide::result_type(other, BF16), Some(expected));
        assert_eq!(ufuncs::where_::result_type(Bool, other, BF16), Some(expected));
        assert_eq!(ufuncs::bitwise_and::result_type(BF16, other), None);
    }
}
