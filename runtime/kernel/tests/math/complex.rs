//! The complex functions: special values, symmetries, meanings, and `f32` against `f64`.
//!
//! `scripts/accuracy` compares them with an independent reference.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, PI};

use fastrand::Rng;
use num_complex::{Complex32, Complex64, c32, c64};
use ufunc_kernel::math::complex;

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;
const SAMPLES: usize = 30_000;

type Parts = (f64, f64);

/// A function in both precisions.
struct Function {
    name: &'static str,
    single: fn(Complex32) -> Complex32,
    double: fn(Complex64) -> Complex64,
}

macro_rules! functions {
    ($($name:ident)*) => {
        &[$(Function {
            name: stringify!($name),
            single: complex::$name::scalar,
            double: complex::$name::scalar,
        }),*]
    };
}

const ODD: &[Function] = functions!(recip sin tan sinh tanh asin atan asinh atanh);
const EVEN: &[Function] = functions!(cos cosh);
const OTHERS: &[Function] =
    functions!(sqrt rsqrt cbrt exp exp2 exp_m1 ln log2 log10 ln_1p acos acosh);

fn all() -> impl Iterator<Item = &'static Function> {
    ODD.iter().chain(EVEN).chain(OTHERS)
}

fn widen(z: Complex32) -> Complex64 {
    c64(z.re, z.im)
}

fn narrow(z: Complex64) -> Complex32 {
    c32(z.re as f32, z.im as f32)
}

/// Whether both parts have the same bits, or are both NaN.
fn same(a: Complex64, b: Complex64) -> bool {
    let same = |x: f64, y: f64| x.to_bits() == y.to_bits() || x.is_nan() && y.is_nan();
    same(a.re, b.re) && same(a.im, b.im)
}

/// The error in ULP of the larger part. Overflow counts as the largest value.
fn error(found: Complex32, exact: Complex64) -> f64 {
    let clip = |x: f64| x.clamp(f32::MIN.into(), f32::MAX.into());
    let [found, exact] = [widen(found), exact].map(|z| c64(clip(z.re), clip(z.im)));
    let size = exact.re.abs().max(exact.im.abs()).max(f32::MIN_POSITIVE.into());
    let ulp = size.log2().floor().exp2() * f64::from(f32::EPSILON);
    let miss = found - exact;
    if miss.is_nan() { INF } else { miss.re.abs().max(miss.im.abs()) / ulp }
}

fn uniform(random: &mut Rng, limit: f32) -> f32 {
    limit * (2.0 * random.f32() - 1.0)
}

/// Finite points other than zero, many of them in the hard places.
fn points(seed: u64) -> impl Iterator<Item = Complex32> {
    let mut random = Rng::with_seed(seed);
    let points = (0..SAMPLES).map(move |i| {
        let [a, b] = [(); 2].map(|()| uniform(&mut random, 4.0));
        let [any, other] = [(); 2].map(|()| f32::from_bits(random.u32(..)));
        let [small, tiny] = [26, 149].map(|binades| 0.5_f32.powi(random.i32(0..binades)));
        let z = match i % 9 {
            0 => c32(a, b),
            1 => c32(50.0 * a, b),
            2 => c32(any, other),
            3 => c32(any, any * a),
            4 => c32(a, b * tiny),
            5 => c32(a * small, b * small),
            6 => c32(1.0_f32.copysign(a) + a * small, b * tiny),
            7 => c32(a.round() * FRAC_PI_2 as f32, b * small),
            _ => Complex32::cis(a * small.sqrt()),
        };
        if random.bool() { z } else { c32(z.im, z.re) }
    });
    points.filter(|z| z.is_finite() && *z != Complex32::ZERO)
}

/// Checks the bits of results in both precisions, at each point and at its conjugate.
#[track_caller]
fn gives_exactly(name: &str, cases: &[(Parts, Parts)]) {
    let function = all().find(|function| function.name == name).unwrap();
    for &(z, expected) in cases {
        let (z, expected) = (c64(z.0, z.1), c64(expected.0, expected.1));
        // Without a direction to mirror, Annex G leaves the signs of the result open.
        let count = if z.im.is_nan() { 1 } else { 2 };
        for (z, expected) in [(z, expected), (z.conj(), expected.conj())].into_iter().take(count) {
            let (double, single) = ((function.double)(z), widen((function.single)(narrow(z))));
            assert!(same(double, expected), "{name}({z:?}) = {double:?}");
            assert!(same(single, widen(narrow(expected))), "{name}({z:?}) = {single:?} in f32");
        }
    }
}

#[test]
fn roots_and_logarithms_have_the_special_values_of_annex_g() {
    gives_exactly("sqrt", &[((-0.0, 0.0), (0.0, 0.0)), ((-4.0, 0.0), (0.0, 2.0))]);
    gives_exactly("sqrt", &[((NAN, INF), (INF, INF)), ((-INF, 1.0), (0.0, INF))]);
    gives_exactly("sqrt", &[((INF, NAN), (INF, NAN)), ((-7.0, 24.0), (3.0, 4.0))]);
    gives_exactly("rsqrt", &[((0.0, 0.0), (INF, -0.0)), ((-4.0, 0.0), (0.0, -0.5))]);
    gives_exactly("rsqrt", &[((INF, INF), (0.0, -0.0)), ((NAN, 1.0), (NAN, NAN))]);
    gives_exactly("cbrt", &[((8.0, 0.0), (2.0, 0.0)), ((-INF, 1.0), (INF, INF))]);
    gives_exactly("ln", &[((-0.0, 0.0), (-INF, PI)), ((1.0, 0.0), (0.0, 0.0))]);
    gives_exactly("ln", &[((INF, INF), (INF, FRAC_PI_4)), ((NAN, INF), (INF, NAN))]);
    gives_exactly("ln_1p", &[((-1.0, 0.0), (-INF, 0.0)), ((-2.0, 0.0), (0.0, PI))]);
}

#[test]
fn exponentials_have_the_special_values_of_annex_g() {
    for name in ["exp", "exp2"] {
        gives_exactly(name, &[((-0.0, 0.0), (1.0, 0.0)), ((INF, 0.0), (INF, 0.0))]);
        gives_exactly(name, &[((-INF, 3.0), (-0.0, 0.0)), ((-INF, NAN), (0.0, 0.0))]);
        gives_exactly(name, &[((INF, INF), (INF, NAN)), ((NAN, 0.0), (NAN, 0.0))]);
        gives_exactly(name, &[((5e3, 0.0), (INF, 0.0)), ((-5e3, INF), (NAN, NAN))]);
    }
    gives_exactly("exp_m1", &[((-INF, 1.0), (-1.0, 0.0)), ((INF, 0.0), (INF, 0.0))]);
    gives_exactly("sinh", &[((-0.0, 0.0), (-0.0, 0.0)), ((0.0, INF), (0.0, NAN))]);
    gives_exactly("sinh", &[((-INF, 3.0), (INF, INF)), ((NAN, 0.0), (NAN, 0.0))]);
    gives_exactly("cosh", &[((-0.0, 0.0), (1.0, -0.0)), ((0.0, NAN), (NAN, 0.0))]);
    gives_exactly("cosh", &[((INF, NAN), (INF, NAN)), ((5e3, INF), (NAN, NAN))]);
    gives_exactly("tanh", &[((INF, 2.0), (1.0, -0.0)), ((-5e3, 1.0), (-1.0, 0.0))]);
    gives_exactly("tanh", &[((INF, NAN), (1.0, 0.0)), ((0.0, INF), (0.0, NAN))]);
    gives_exactly("tanh", &[((NAN, 0.0), (NAN, 0.0)), ((5e3, INF), (NAN, NAN))]);
}

#[test]
fn inverse_functions_have_the_special_values_of_annex_g() {
    gives_exactly("acos", &[((1.0, 0.0), (0.0, -0.0)), ((0.0, NAN), (FRAC_PI_2, NAN))]);
    gives_exactly("acos", &[((-INF, 1.0), (PI, -INF)), ((NAN, INF), (NAN, -INF))]);
    gives_exactly("acosh", &[((-1.0, 0.0), (0.0, PI)), ((INF, INF), (INF, FRAC_PI_4))]);
    gives_exactly("asinh", &[((-0.0, 1.0), (-0.0, FRAC_PI_2)), ((NAN, 0.0), (NAN, 0.0))]);
    gives_exactly("asinh", &[((INF, 1.0), (INF, 0.0)), ((INF, NAN), (INF, NAN))]);
    gives_exactly("atanh", &[((1.0, 0.0), (INF, 0.0)), ((-0.0, NAN), (-0.0, NAN))]);
    gives_exactly("atanh", &[((-INF, 1.0), (-0.0, FRAC_PI_2)), ((INF, NAN), (0.0, NAN))]);
}

#[test]
fn symmetries_are_exact_and_reach_the_branch_cuts() {
    let on_axes = [0.5_f32, 1.0, 2.0, 1e30].into_iter().flat_map(|x| [c32(x, 0.0), c32(0.0, x)]);
    for z in points(1).take(3000).chain(on_axes.flat_map(|z| [z, -z])).map(widen) {
        for Function { name, double: f, .. } in all() {
            assert!(same(f(z.conj()), f(z).conj()), "{name} at the conjugate of {z:?}");
        }
        for Function { name, double: f, .. } in ODD {
            assert!(same(f(-z), -f(z)), "{name} is not odd at {z:?}");
        }
        for Function { name, double: f, .. } in EVEN {
            assert!(same(f(-z), f(z)), "{name} is not even at {z:?}");
        }
    }
}

#[test]
fn single_precision_is_within_its_bound_of_double() {
    for Function { name, single, double } in all() {
        for z in points(2) {
            let error = error(single(z), double(widen(z)));
            assert!(error <= 4.0, "{name}({z:?}) is {error} ULP off");
        }
    }
    for (z, w) in points(3).zip(points(4).skip(1)).chain(points(5).zip(points(6))) {
        let error = error(complex::div::scalar(z, w), widen(z) / widen(w));
        assert!(error <= 4.0, "{z:?} / {w:?} is {error} ULP off");
    }
}

/// Defines `pairs`, which gives each expression's text and its values here and in `num-complex`.
macro_rules! in_both_libraries {
    (|$z:ident, $w:ident| $($name:ident: $body:expr,)*) => {
        ufunc_kernel::ufunc!($(
            #[helper]
            pub fn $name($z: Complex<f64>, $w: Complex<f64>) -> Complex<f64> {
                $body
            }
        )*);

        pub fn pairs($z: Complex<f64>, $w: Complex<f64>) -> Vec<(&'static str, [Complex<f64>; 2])> {
            vec![$((stringify!($body), [$name::scalar($z, $w), $body])),*]
        }
    };
}

mod meanings {
    use num_complex::{Complex, ComplexFloat};

    in_both_libraries!(|z, w|
        quotients: z / w + z.fdiv(w) + z.inv() + w.finv() + z.recip(),
        lengths: Complex::new(z.abs() + w.norm() + z.arg(), z.norm_sqr() + w.l1_norm()),
        polar: Complex::from_polar(z.to_polar().0, w.to_polar().1) + Complex::cis(w.re),
        scaled: z.conj().scale(w.re) + z.unscale(w.im),
        roots: z.sqrt() + w.cbrt(),
        exponentials: z.exp() + w.exp2() + z.expf(w.norm()),
        logarithms: z.ln() + w.log2() + z.log10() + z.log(2.0 + w.norm()),
        powers: z.powc(w) + z.powf(w.re) + z.powi(-3) + w.powu(2),
        circular: z.sin() + w.cos() + z.tan(),
        hyperbolic: z.sinh() + w.cosh() + z.tanh(),
        inverse_circular: z.asin() + w.acos() + z.atan(),
        inverse_hyperbolic: z.asinh() + w.acosh() + z.atanh(),
    );
}

#[test]
fn names_mean_what_they_do_in_num_complex() {
    let mut random = Rng::with_seed(7);
    for _ in 0..2000 {
        let [z, w] = [(); 2].map(|()| c64(uniform(&mut random, 3.0), uniform(&mut random, 3.0)));
        for (text, [ours, theirs]) in meanings::pairs(z, w) {
            let miss = (ours - theirs).norm() / (1.0 + theirs.norm());
            assert!(miss < 1e-12, "{text} is {ours}, not {theirs}, for z = {z} and w = {w}");
        }
    }
}

#[test]
fn small_parts_keep_their_accuracy() {
    let check = |found: f64, expected: f64| {
        assert!(found.to_bits().abs_diff(expected.to_bits()) <= 4, "{found:e}, not {expected:e}");
    };
    for bits in [30, 45, 200, 400] {
        let t = 0.5_f64.powi(bits);
        check(complex::ln::scalar(c64(1.0, t)).re, t * t / 2.0);
        check(complex::ln_1p::scalar(c64(0.0, t)).re, t * t / 2.0);
        check(complex::ln_1p::scalar(c64(t * t, t)).re, 1.5 * t * t);
        check(complex::exp_m1::scalar(c64(0.0, t)).re, -t * t / 2.0);
        check(complex::acos::scalar(c64(1.0, t * t)).im, -t);
        check(complex::acos::scalar(c64(1.0 / t, t)).re, t * t);
        check(complex::atanh::scalar(c64(1.0, t)).re, f64::from(bits + 1) * LN_2 / 2.0);
    }
    // Here |z|² - 1 is step⁴ / 4, of which the rounded squares keep nothing.
    let step = 0.5_f64.powi(26);
    check(complex::ln::scalar(c64(1.0 - step * step / 2.0, step)).re, step.powi(4) / 8.0);
}

#[test]
fn results_overflow_only_where_they_must() {
    let (max, least) = (f64::MAX, 5e-324);
    let divide = complex::div::scalar;
    assert_eq!(divide(c64(max, max), c64(1.0, 1.0)), c64(max, 0.0));
    assert_eq!(divide(c64(least, least), c64(least, -least)), c64(0.0, 1.0));
    assert_eq!(divide(c64(max, least), c64(0.0, 1.0)), c64(least, -max));
    assert_eq!(complex::powi::scalar(c64(0.0, 2.0_f64.powi(537)), -2), c64(-least, 0.0));
    assert_eq!(complex::exp2::scalar(c64(2090.0, least)).re, INF);
    assert!(complex::exp::scalar(c64(1450.0, least)).im.is_finite());
    assert!(complex::cosh::scalar(c64(710.6, FRAC_PI_4)).is_finite());
    assert!(complex::sqrt::scalar(c64(max, max)).is_finite());
    assert!(complex::ln::scalar(c64(max, max)).is_finite());
    assert!(complex::asin::scalar(c64(max, max)).is_finite());
}

#[test]
fn division_treats_zeros_and_infinities_as_numpy_does() {
    let cases: [[Parts; 3]; 7] = [
        [(1.0, -2.0), (-0.0, 0.0), (INF, -INF)],
        [(1.0, 0.0), (0.0, 0.0), (INF, NAN)],
        [(0.0, 0.0), (-1.0, 0.0), (-0.0, -0.0)],
        [(1.0, 1.0), (0.0, INF), (0.0, -0.0)],
        [(1.0, 1.0), (INF, INF), (NAN, NAN)],
        [(INF, 1.0), (2.0, 1.0), (INF, -INF)],
        [(INF, 0.0), (2.0, 0.0), (INF, NAN)],
    ];
    for [z, w, expected] in cases.map(|case| case.map(|(re, im)| c64(re, im))) {
        let single = widen(complex::div::scalar(narrow(z), narrow(w)));
        for found in [complex::div::scalar(z, w), single] {
            assert!(same(found, expected), "{z:?} / {w:?} = {found:?}");
        }
    }
    for z in points(8) {
        assert_eq!(complex::div::scalar(z, z), Complex32::ONE, "{z:?}");
    }
}

#[test]
fn whole_powers_of_gaussian_integers_are_exact() {
    let (z, mut expected) = (c64(1.0, -2.0), Complex64::ONE);
    for n in 0..40 {
        assert_eq!(complex::powu::scalar(z, n), expected, "exponent {n}");
        expected *= z;
    }
    assert_eq!(complex::powi::scalar(c64(1.0, 1.0), -18), c64(0.0, -1.0 / 512.0));
    assert_eq!(complex::powi::scalar(Complex64::I, i32::MIN), Complex64::ONE);
    assert_eq!(complex::powc::scalar(c64(NAN, INF), Complex64::ZERO), Complex64::ONE);
}

#[test]
fn extremes_are_lexicographic_and_ignore_nan() {
    let (low, high, nan) = (c64(1.0, 5.0), c64(2.0, -5.0), c64(0.0, NAN));
    for (a, b) in [(low, high), (high, low), (low, low + Complex64::I)] {
        assert_eq!(complex::min::scalar(a, b), low);
        assert_ne!(complex::max::scalar(a, b), low);
    }
    for (a, b) in [(low, nan), (nan, low)] {
        assert_eq!([complex::min::scalar(a, b), complex::max::scalar(a, b)], [low; 2]);
    }
    assert_eq!(complex::clamp::scalar(c64(2.0, 0.0), low, high), high);
    assert!(complex::clamp::scalar(nan, low, high).is_nan());
}
