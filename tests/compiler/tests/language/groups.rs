//! Parameters that are structs, enums, arrays and tuples.
#![deny(warnings, clippy::pedantic)]

use runtime::{Complex, Error, Operand, Scalar, f16, ufunc};
use ufunc_compiler_tests::check::{assert_everywhere, assert_everywhere_with, column};
use ufunc_compiler_tests::{Edge, Span};

ufunc!(
    use ufunc_compiler_tests::{Edge, Span, confine};

    #[types(T = [f32, f64])]
    fn limit<T>(#[param] span: Span<T>, x: T, #[param(default = 0)] offset: T) -> T {
        confine(x, span) + offset
    }

    #[derive(Clone, Copy)]
    struct Tap {
        weights: [i16; 2],
        gain: (f16, Complex<f32>),
        skip: usize,
    }

    const FIRST: Tap = Tap { weights: [1, 2], gain: (0.5, Complex::I), skip: 0 };

    #[types]
    fn filter(
        at: u32,
        #[param(default = [FIRST, Tap { weights: [3, 4], skip: 1, ..FIRST }])] taps: [Tap; 2],
    ) -> Complex<f32> {
        let tap = taps[at as usize];
        tap.gain.1 * tap.gain.0 as f32 + tap.weights[tap.skip] as f32
    }

    #[types(T = [i32, f32])]
    #[reduce(identity = 0)]
    fn blend<T>(a: T, b: T, #[param] weights: (T, T), #[param] extra: &[T]) -> T {
        a * weights.0 + b * weights.1 + extra[0]
    }

    #[types]
    fn widest(at: u32, #[param] table: [[Complex<f64>; 8]; 8]) -> Complex<f64> {
        table[at as usize / 8][at as usize % 8]
    }
);

#[test]
fn a_generic_group_takes_the_type_of_any_loop() -> Result<(), Error> {
    let x = column([7.0_f32]);
    let span = Span { ends: [2.0_f64, 5.0], edge: Edge::Wrap };
    assert_eq!(limit(span, &x)?.to_vec::<f32>()?, [4.0]);
    let span = Span { ends: [2.0_f32, 5.0], edge: Edge::Clamp };
    assert_eq!(limit::with(span, &x).offset(10).run()?.to_vec::<f32>()?, [15.0]);
    let error = limit(Span { ends: [0.0, 1e300], edge: Edge::Open }, &x).unwrap_err();
    assert!(error.to_string().contains("span.ends[1]"), "{error}");
    Ok(())
}

#[test]
fn dynamic_calls_set_the_leaves() {
    let listed: Vec<_> =
        limit::UFUNC.params().map(|p| (p.name, p.argument, p.has_default)).collect();
    let leaves = ["span.ends[0]", "span.ends[1]", "span.edge"].map(|name| (name, "span", false));
    assert_eq!(listed, [&leaves[..], &[("offset", "offset", true)]].concat());
    let variants = limit::UFUNC.params().nth(2).unwrap().variants;
    assert_eq!(variants, [("Open", -1), ("Clamp", 4), ("Wrap", 5)]);

    for (edge, expected) in [(Edge::Open, 7.0), (Edge::Clamp, 5.0), (Edge::Wrap, 4.0)] {
        let params = [
            ("span.ends[0]", 2.into()),
            ("span.ends[1]", 5.into()),
            ("span.edge", (edge as i32).into()),
        ];
        assert_everywhere_with(limit::UFUNC, &[column([7.0])], &params, &[column([expected])]);
    }
}

#[test]
fn an_enum_takes_only_its_discriminants() {
    let call =
        limit::UFUNC.call([Operand::from(1.0)]).param("span.ends[0]", 0).param("span.ends[1]", 1);
    let error = call.param("span.edge", 0).run().unwrap_err().to_string();
    assert!(error.contains("takes -1 (Open), 4 (Clamp), 5 (Wrap), not 0"), "{error}");
}

#[test]
fn groups_nest_and_have_defaults() -> Result<(), Error> {
    let (at, c) = ([column([0_u32, 1])], Complex::<f32>::new);
    assert_everywhere(filter::UFUNC, &at, &[column([c(1.0, 0.5), c(4.0, 0.5)])]);
    let params = [("taps[1].weights[1]", 9.into()), ("taps[0].gain.0", 2.into())];
    assert_everywhere_with(filter::UFUNC, &at, &params, &[column([c(1.0, 2.0), c(9.0, 0.5)])]);

    let tap = |weights, skip| Tap { weights, gain: (f16::ONE, c(10.0, 20.0)), skip };
    let taps = [tap([5, 6], 1), tap([7, 8], 0)];
    let found = filter::with(&at[0]).taps(taps).run()?.to_vec::<Complex<f32>>()?;
    assert_eq!(found, [c(16.0, 20.0), c(17.0, 20.0)]);
    assert_eq!(filter::scalar(1_u32, taps), found[1]);
    Ok(())
}

#[test]
fn tables_and_methods_go_with_groups() -> Result<(), Error> {
    assert_eq!(blend(&[1], &[2], (10, 100), &[5])?.to_vec::<i32>()?, [215]);
    let digits = blend::UFUNC.accumulate(&[1, 2, 3]).param("weights.0", 10).param("weights.1", 1);
    assert_eq!(digits.param("extra", &[0]).run()?.to_vec::<i32>()?, [1, 12, 123]);
    Ok(())
}

#[test]
fn the_largest_group_runs_everywhere() {
    let value = |at: u32| Complex::new(f64::from(at), 0.5 - f64::from(at));
    let params: Vec<(&str, Scalar)> =
        widest::UFUNC.params().zip(0..).map(|(param, at)| (param.name, value(at).into())).collect();
    assert_everywhere_with(
        widest::UFUNC,
        &[column(0..64_u32)],
        &params,
        &[column((0..64).map(value))],
    );
}
