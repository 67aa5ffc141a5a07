//! What a table holds at run time: the IR of each loop, its id, and the types of its code.

use std::panic::{AssertUnwindSafe, catch_unwind};

use runtime::{DType, ufunc};
use ufunc_ir::{Builder, Operand, Scalar, Slot, decode, digest, encode, wgsl};
use ufunc_kernel::link::Linker;
use ufunc_kernel::table::{Definition, Fragment, Loop, Param, Rule};
use ufunc_kernel::{cast, operators};

ufunc!(
    const SQUARES: [i16; 4] = [0, 1, 4, -9];

    #[types(T = [f32, f64, complex])]
    fn waves<T>(x: T, #[param] weights: &[T]) -> T {
        x.sin() * weights[weights.len() / 2] + x.ln()
    }

    #[types]
    fn tally(mut n: u32) -> i16 {
        let mut counts = [0; 4];
        while n > 0 {
            n /= 3;
            if n % 5 == 0 {
                continue;
            }
            counts[n as usize % 4] += SQUARES[n as usize % 3];
        }
        counts[1]
    }

    #[types(T = [f32, complex])]
    fn plus<T>(left: T, right: T) -> T {
        left + right
    }

    #[types]
    fn rises(x: f32) -> f32 {
        x.exp()
    }

    #[types]
    fn falls(x: f32) -> f32 {
        x.ln()
    }
);

/// Asserts that the IR of every loop, and of all that it calls, is what the macro compiled.
pub fn assert_ir_is_faithful(definition: &Definition) {
    let mut unread = Vec::from_iter(definition.loops.iter().map(|one| one.code.fragment()));
    assert!(!unread.is_empty());
    while let Some(fragment) = unread.pop() {
        let function = decode(fragment.ir);
        assert_eq!(encode(&function), fragment.ir);
        let written = wgsl::fragment(&function);
        assert_eq!((&*written.source, &*written.constants), (fragment.source, fragment.constants));
        assert!(written.callees.into_keys().eq(0..fragment.callees.len()));
        assert_eq!(Fragment::id_calling(digest(fragment.ir), fragment.callees), fragment.id);
        unread.extend(fragment.callees);
    }
}

fn fragment(definition: &Definition, input: DType) -> &'static Fragment {
    definition.loops.iter().find(|one| one.inputs[0] == input).unwrap().code.fragment()
}

#[test]
fn the_ir_survives_encoding() {
    let own = [waves::UFUNC, tally::UFUNC].map(|ufunc| ufunc.definition());
    let built_in =
        [cast::DEFINITION, operators::remainder::DEFINITION, operators::right_shift::DEFINITION];
    own.into_iter().chain(built_in).for_each(assert_ir_is_faithful);
}

#[test]
fn ids_follow_content() {
    for dtype in [DType::F32, DType::C128] {
        let id = fragment(plus::UFUNC.definition(), dtype).id;
        assert_eq!(id, fragment(operators::add::DEFINITION, dtype).id);
        assert_ne!(id, fragment(operators::subtract::DEFINITION, dtype).id);
    }
    let [rises, falls] =
        [rises::UFUNC, falls::UFUNC].map(|one| fragment(one.definition(), DType::F32));
    assert_eq!(rises.ir, falls.ir, "they differ only in what they call");
    assert_ne!(rises.id, falls.id);
}

#[test]
fn the_linker_writes_each_function_once() {
    let (add, multiply) = (operators::add::DEFINITION, operators::multiply::DEFINITION);
    let callees = [fragment(multiply, DType::F32), fragment(add, DType::F32)];
    let (mut builder, number) = (Builder::default(), Slot::one(Scalar::F32));
    let x = Operand::Value(builder.declare(number));
    let square = builder.call(0, vec![x.clone(), x.clone()], &[number]);
    let sum = builder.call(1, vec![square[0].clone(), x], &[number]);
    let function = builder.finish(1, sum);
    assert_eq!(decode(&encode(&function)), function);

    let mut linker = Linker::default();
    let name = linker.define(&function, &callees);
    assert_eq!(linker.define(&function, &callees), name);
    let [product, sum] = callees.map(|callee| linker.import(callee));
    assert_eq!(linker.import(fragment(plus::UFUNC.definition(), DType::F32)), sum);
    assert_eq!(linker.text().matches("fn ").count(), 3);
    assert!(
        linker
            .text()
            .contains(&format!("let v1 = {product}(v0, v0);\n    let v2 = {sum}(v1, v0);"))
    );
    assert_ne!(linker.define(&function, &[callees[1], callees[0]]), name);

    assert!(!linker.has_loops());
    linker.define(&decode(fragment(tally::UFUNC.definition(), DType::U32).ir), &[]);
    assert!(linker.has_loops());
}

#[test]
fn every_cast_is_where_it_is_sought() {
    for &from in DType::ALL {
        for &to in DType::ALL {
            let found = cast::between(from, to);
            assert_eq!((found.inputs, found.outputs), (&[from][..], &[to][..]));
        }
    }
    assert!(std::ptr::eq(runtime::astype::UFUNC.definition(), cast::DEFINITION));
}

#[test]
fn a_table_that_misstates_its_code_is_refused() {
    let right = waves::UFUNC.definition();
    let first = &right.loops[0];
    let with = |one: Loop| Definition { loops: vec![one].leak(), ..*right };
    with(Loop { ..*first }).check();
    let cases = [
        (Definition { outputs: 0, ..*right }, "an output"),
        (Definition { outputs: usize::MAX, ..*right }, "at most 32"),
        (Definition { cores: &[&[]], ..*right }, "one core shape"),
        (Definition { cores: &[&[3], &[]], ..*right }, "other inputs"),
        (
            Definition { inputs: &["x", "y"], cores: &[&[], &[], &[]], ..*right },
            "number of operands",
        ),
        (Definition { rules: &[Rule { inputs: &[], target: None }], ..*right }, "number of inputs"),
        (Definition { rules: &[Rule { inputs: &[&[]], target: Some(4) }], ..*right }, "no loop"),
        (Definition { params: &[], ..*right }, "other parameters"),
        (
            Definition {
                params: &[Param { name: "weights", is_table: false, variants: &[] }],
                ..*right
            },
            "other parameters",
        ),
        (with(Loop { inputs: &[DType::I32], ..*first }), "other inputs"),
        (with(Loop { outputs: &[DType::C64], ..*first }), "other outputs"),
        (with(Loop { params: &[(DType::C64, None)], ..*first }), "other parameters"),
    ];
    for (wrong, reason) in cases {
        let panic = catch_unwind(AssertUnwindSafe(|| wrong.check())).unwrap_err();
        let message = panic.downcast_ref::<&str>().unwrap();
        assert!(message.contains(reason), "{message:?} should say {reason:?}");
    }
}
