//! The real elementary functions: special values, exact cases, and agreement with `std`.
//!
//! `scripts/accuracy` holds them to their bounds against MPFR.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use fastrand::Rng;
use ufunc_kernel::math::real;

const INF: f64 = f64::INFINITY;
const SAMPLES: usize = 20_000;

/// A function in both precisions, and a reference. Those of one argument ignore the second.
struct Function {
    name: &'static str,
    single: fn(f32, f32) -> f32,
    double: fn(f64, f64) -> f64,
    reference: fn(f64, f64) -> f64,
}

macro_rules! function {
    ($name:ident($x:ident $(, $y:ident)?)) => {
        function!($name($x $(, $y)?) = f64::$name($x $(, $y)?))
    };
    ($name:ident($x:ident $(, $y:ident)?) = $reference:expr) => {
        Function {
            name: stringify!($name),
            single: |$x, _second| real::$name::scalar($x $(, { let $y = _second; $y })?),
            double: |$x, _second| real::$name::scalar($x $(, { let $y = _second; $y })?),
            reference: |$x, _second| { $(let $y = _second;)? $reference },
        }
    };
}

const FUNCTIONS: &[Function] = &[
    function!(exp(x)),
    function!(exp2(x)),
    function!(exp_m1(x)),
    function!(ln(x)),
    function!(log2(x)),
    function!(log10(x)),
    function!(ln_1p(x)),
    function!(log(x, base)),
    function!(powf(x, y)),
    function!(cbrt(x)),
    function!(rsqrt(x) = 1.0 / x.sqrt()),
    function!(hypot(x, y)),
    function!(sin(x)),
    function!(cos(x)),
    function!(tan(x)),
    function!(sin_pi(x) = sin_pi(x)),
    function!(cos_pi(x) = sin_pi(0.5 - x.abs() % 2.0) + 0.0),
    function!(asin(x)),
    function!(acos(x)),
    function!(atan(x)),
    function!(atan2(y, x)),
    function!(sinh(x)),
    function!(cosh(x)),
    function!(tanh(x)),
    // The inverses in `std` lose digits at the ends of their domains, or overflow.
    function!(
        asinh(x) = if x.abs() > 1e9 { (x.abs().ln() + 2_f64.ln()).copysign(x) } else { x.asinh() }
    ),
    function!(acosh(x) = acosh(x)),
    function!(atanh(x) = x.abs().atanh().copysign(x)),
];

fn sin_pi(x: f64) -> f64 {
    let offset = x - x.round();
    let sine = (PI * offset).sin() * if x.round() % 2.0 == 0.0 { 1.0 } else { -1.0 };
    if offset == 0.0 { 0_f64.copysign(x) } else { sine }
}

fn acosh(x: f64) -> f64 {
    match x {
        ..1.0 => f64::NAN,
        1e9.. => x.ln() + 2_f64.ln(),
        _ => (x - 1.0 + ((x - 1.0) * (x + 1.0)).sqrt()).ln_1p(),
    }
}

impl Function {
    /// Checks both precisions. Signs and NaN must match exactly.
    fn check(&self, x: f64, y: f64) {
        // Our 1 ULP, and up to 3 of the reference's own.
        let (found, expected) = ((self.double)(x, y), (self.reference)(x, y));
        let distance = found.to_bits().abs_diff(expected.to_bits());
        let allowed = if is_special(expected) { 0 } else { 4 };
        let is_right = if expected.is_nan() { found.is_nan() } else { distance <= allowed };
        assert!(is_right, "{}({x:e}, {y:e}) = {found:e}, not {expected:e}", self.name);

        let (x, y) = (x as f32, y as f32);
        let (found, wide) = ((self.single)(x, y), (self.reference)(x.into(), y.into()));
        let distance = found.to_bits().abs_diff((wide as f32).to_bits());
        let allowed = if is_special(wide) { 0 } else { 2 };
        let is_right = if wide.is_nan() { found.is_nan() } else { distance <= allowed };
        assert!(is_right, "f32 {}({x:e}, {y:e}) = {found:e}, not {wide:e}", self.name);
    }
}

fn is_special(x: f64) -> bool {
    x == 0.0 || x.is_infinite()
}

fn check_samples(sample: impl Fn(&mut Rng) -> f64) {
    let mut random = Rng::with_seed(3);
    for _ in 0..SAMPLES {
        let (x, y) = (sample(&mut random), sample(&mut random));
        FUNCTIONS.iter().for_each(|function| function.check(x, y));
    }
}

#[test]
fn special_values() {
    let single = [f32::from_bits(1), f32::MIN_POSITIVE, 1_f32.next_down(), 8_388_609.0, f32::MAX];
    let double = [f64::from_bits(1), f64::MIN_POSITIVE, 1_f64.next_down(), 4.6e15 + 1.0, f64::MAX];
    let common = [0.0, 0.25, 0.5, FRAC_1_SQRT_2, 1.0, 1.5, 2.0, 3.0, INF, f64::NAN];
    let sizes = common.into_iter().chain(single.map(f64::from)).chain(double);
    let values: Vec<f64> = sizes.flat_map(|size| [size, -size]).collect();
    for function in FUNCTIONS {
        for &x in &values {
            values.iter().for_each(|&y| function.check(x, y));
        }
    }
}

#[test]
fn ordinary_arguments() {
    for limit in [1.0, 4.0, 110.0, 750.0] {
        check_samples(|random| limit * (2.0 * random.f64() - 1.0));
    }
}

#[test]
fn arbitrary_bits() {
    // The system's `pow` and `hypot` treat signalling NaN apart, so NaN is left to `special_values`.
    let number = |x: f64| if x.is_nan() { 0.0 } else { x };
    check_samples(|random| number(f64::from_bits(random.u64(..))));
    check_samples(|random| number(f32::from_bits(random.u32(..)).into()));
}

#[test]
fn angles_closest_to_a_right_angle() {
    // Of all f64 and all f32, these leave the least after reduction.
    let double = 6_381_956_970_095_103.0 * 2_f64.powi(797);
    assert_eq!(real::cos::scalar(double), -4.687_165_924_254_628e-19);
    let single = 16_367_173.0 * 2_f32.powi(72);
    assert_eq!(real::cos::scalar(single), f64::from(single).cos() as f32);
}

#[test]
fn representable_results_are_exact() {
    for n in -1074..1024 {
        let power = real::exp2::scalar(f64::from(n));
        assert_eq!(
            power.to_bits(),
            if n < -1022 { 1 << (n + 1074) } else { ((n + 1023) as u64) << 52 }
        );
        assert_eq!(real::log2::scalar(power), f64::from(n));
        assert_eq!(real::powf::scalar(2.0, f64::from(n)), power);
    }
    for n in 0..=22 {
        let power = 10_u128.pow(n) as f64;
        assert_eq!(real::log10::scalar(power), f64::from(n));
        assert_eq!(real::log::scalar(power, 10.0), f64::from(n));
        assert_eq!(real::powf::scalar(10.0, f64::from(n)), power);
    }
    for n in 0..=10 {
        assert_eq!(real::log10::scalar(10_u64.pow(n) as f32), n as f32);
    }
    for n in 1..=250_u8 {
        let (single, double) = (f32::from(n), f64::from(n));
        assert_eq!(real::powf::scalar(-single, 3.0), -single * single * single);
        assert_eq!(real::powf::scalar(-double, 3.0), -double * double * double);
        assert_eq!(real::powf::scalar(double * double, 0.5), double);
        assert_eq!(real::cbrt::scalar(single * single * single), single);
        assert_eq!(real::cbrt::scalar(double * double * double), double);
        assert_eq!(real::hypot::scalar(3.0 * single, 4.0 * single), 5.0 * single);
    }
}

#[test]
fn extended_logarithm_and_exponential_are_inverses() {
    let mut random = Rng::with_seed(5);
    for _ in 0..SAMPLES {
        let x = f64::from_bits(random.u64(1..INF.to_bits()));
        let (high, low) = real::ln_parts::scalar(x);
        let (mantissa, exponent, _) = real::exp_sum::scalar(high, low);
        assert_eq!(real::ldexp::scalar(mantissa, exponent as i32), x);
        let (mantissa, exponent) = real::exp_parts::scalar(high, low);
        assert_eq!(real::ldexp::scalar(mantissa, exponent), x);
    }
}
