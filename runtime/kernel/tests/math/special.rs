//! The special functions: special values, identities, and `f32` against `f64`.
//!
//! `scripts/accuracy` compares them with an independent reference.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_2_SQRT_PI, LN_2, PI};
use std::io::{Write, stderr};

use ufunc_kernel::math::real;

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;
const SAMPLES: usize = 20_000;

/// A function in both precisions.
struct Function {
    name: &'static str,
    single: fn(f32) -> f32,
    double: fn(f64) -> f64,
}

macro_rules! functions {
    ($($constant:ident = $name:ident),*) => {$(
        const $constant: Function = Function {
            name: stringify!($name),
            single: |x| real::$name::scalar(x),
            double: |x| real::$name::scalar(x),
        };
    )*};
}
functions!(ERF = erf, ERFC = erfc, ERFCX = erfcx, ERFINV = erfinv, ERFCINV = erfcinv);
functions!(GAMMA = gamma, GAMMALN = gammaln, I0 = i0, SINC = sinc);
functions!(EXPIT = expit, NDTR = ndtr, NDTRI = ndtri);

impl Function {
    fn at(&self, x: f64) -> f64 {
        (self.double)(x)
    }

    /// Checks the bits of results in both precisions, and that NaN gives NaN.
    #[track_caller]
    fn gives_exactly(&self, cases: &[(f64, f64)]) {
        for &(x, expected) in cases.iter().chain(&[(NAN, NAN)]) {
            for found in [self.at(x), (self.single)(x as f32).into()] {
                let same = found.to_bits() == expected.to_bits();
                assert!(
                    same || found.is_nan() && expected.is_nan(),
                    "{}({x}) = {found}",
                    self.name
                );
            }
        }
    }

    /// Checks an `f64` result against an expectation that may itself be `slack` ULP off.
    #[track_caller]
    fn gives_about(&self, x: f64, expected: f64, slack: u64) {
        let found = self.at(x);
        let ulps = found.to_bits().abs_diff(expected.to_bits());
        assert!(ulps <= 4 + slack, "{}({x:e}) = {found:e}, not {expected:e}", self.name);
    }
}

fn uniform(low: f64, high: f64) -> impl Iterator<Item = f64> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..SAMPLES).map(move |_| low + (high - low) * random.f64())
}

#[test]
fn limits_poles_and_domains() {
    ERF.gives_exactly(&[(0.0, 0.0), (-0.0, -0.0), (6.0, 1.0), (INF, 1.0), (-INF, -1.0)]);
    ERFC.gives_exactly(&[(0.0, 1.0), (-0.0, 1.0), (28.0, 0.0), (INF, 0.0), (-INF, 2.0)]);
    ERFCX.gives_exactly(&[(0.0, 1.0), (-0.0, 1.0), (-27.0, INF), (INF, 0.0), (-INF, INF)]);
    NDTR.gives_exactly(&[(0.0, 0.5), (-0.0, 0.5), (-39.0, 0.0), (INF, 1.0), (-INF, 0.0)]);
    EXPIT.gives_exactly(&[(0.0, 0.5), (-0.0, 0.5), (-750.0, 0.0), (INF, 1.0), (-INF, 0.0)]);
    I0.gives_exactly(&[(0.0, 1.0), (1e-30, 1.0), (714.0, INF), (-1e30, INF), (INF, NAN)]);
    SINC.gives_exactly(&[(0.0, 1.0), (1.0, 0.0), (-3.0, 0.0), (1e30, 0.0), (INF, NAN)]);

    ERFINV.gives_exactly(&[(0.0, 0.0), (-0.0, -0.0), (1.0, INF), (-1.0, -INF)]);
    ERFCINV.gives_exactly(&[(1.0, 0.0), (0.0, INF), (-0.0, INF), (2.0, -INF), (-1e-40, NAN)]);
    NDTRI.gives_exactly(&[(0.5, 0.0), (0.0, -INF), (-0.0, -INF), (1.0, INF), (-1e-40, NAN)]);
    for inverse in [ERFINV, ERFCINV, NDTRI] {
        inverse.gives_exactly(&[2.001, -1.001, 3e38, 1e308, -3e38, INF, -INF].map(|x| (x, NAN)));
    }

    GAMMA.gives_exactly(&[(0.0, INF), (-0.0, -INF), (172.0, INF), (INF, INF)]);
    GAMMA.gives_exactly(&[-1.0, -2.0, -1e30, -INF].map(|x| (x, NAN)));
    GAMMA.gives_exactly(&[(-1000.5, -0.0), (-1001.5, 0.0)]);
    GAMMALN.gives_exactly(&[(1.0, 0.0), (2.0, 0.0)]);
    GAMMALN.gives_exactly(&[0.0, -0.0, -1.0, -2.0, -1e30, INF, -INF].map(|x| (x, INF)));
}

#[test]
fn factorials_that_fit_are_exact() {
    let mut factorial = 1.0;
    for n in 1..=23_u8 {
        assert_eq!(GAMMA.at(n.into()), factorial, "gamma({n})");
        if f64::from(factorial as f32) == factorial {
            assert_eq!((GAMMA.single)(n.into()), factorial as f32, "gamma({n})");
        }
        factorial *= f64::from(n);
    }
}

#[test]
fn closed_forms() {
    GAMMA.gives_about(0.5, PI.sqrt(), 1);
    GAMMA.gives_about(-0.5, -2.0 * PI.sqrt(), 1);
    GAMMALN.gives_about(3.0, LN_2, 0);
    SINC.gives_about(0.5, FRAC_2_PI, 0);
    ERF.gives_about(1e-300, 1e-300 * FRAC_2_SQRT_PI, 1);
    ERFINV.gives_about(1e-300, 1e-300 / FRAC_2_SQRT_PI, 1);
    ERFCX.gives_about(f64::MAX, 0.5 * FRAC_2_SQRT_PI / f64::MAX, 1);
}

/// The expected values are mpmath's.
#[test]
fn nothing_leaves_the_range_early() {
    ERFC.gives_about(27.1, 2.33e-321, 0);
    NDTR.gives_about(-38.3, 3.063e-321, 0);
    EXPIT.gives_about(-740.0, 4.2e-322, 0);
    ERFCX.gives_about(-26.628, 1.728618506590026e308, 0);
    I0.gives_about(713.98, 1.785325134768229e308, 0);
    GAMMA.gives_about(171.62, 1.7576826789978127e308, 0);
    GAMMA.gives_about(-180.0000000001, -4.978e-320, 0);
    GAMMALN.gives_about(2.559e305, 1.7970016309262054e308, 0);
    ERFCINV.gives_about(5e-324, 27.21329321081295, 0);
    NDTRI.gives_about(5e-324, -38.467405617144344, 0);
}

#[test]
fn gammaln_is_relatively_accurate_at_its_positive_zeros() {
    let euler = std::f64::consts::EULER_GAMMA;
    for step in [f64::EPSILON * 2.0, -f64::EPSILON] {
        GAMMALN.gives_about(1.0 + step, -euler * step, 6);
        GAMMALN.gives_about(2.0 + step, (1.0 - euler) * step, 6);
    }
}

#[test]
fn the_error_functions_agree() {
    for x in uniform(-6.0, 6.0) {
        assert!((ERF.at(x) + ERFC.at(x) - 1.0).abs() <= 4.0 * f64::EPSILON, "{x}");
        assert!(
            (NDTR.at(x) - 0.5 * ERFC.at(-x * FRAC_1_SQRT_2)).abs() <= 4.0 * f64::EPSILON,
            "{x}"
        );
    }
    // With so few bits, the square is exact.
    for x in uniform(-26.0, 26.0).map(|x| f64::from(x as f32)) {
        ERFCX.gives_about(x, ERFC.at(x) * (x * x).exp(), 6);
    }
}

/// Each interval is one where the inverse does not magnify errors.
#[test]
fn inverses_undo_their_functions() {
    uniform(-0.5, 0.5).for_each(|x| ERFINV.gives_about(ERF.at(x), x, 4));
    uniform(0.6, 26.0).for_each(|x| ERFCINV.gives_about(ERFC.at(x), x, 4));
    uniform(-37.0, -0.8).for_each(|x| NDTRI.gives_about(NDTR.at(x), x, 4));
}

#[test]
fn gamma_follows_its_recurrence_and_its_logarithm() {
    for x in uniform(-160.0, 170.0).chain(uniform(-4.0, 4.0)).map(|x| f64::from(x as f32)) {
        if x != x.floor() {
            GAMMA.gives_about(x + 1.0, x * GAMMA.at(x), 5);
            let logarithm = GAMMA.at(x).abs().ln();
            let tolerance = 8.0 * f64::EPSILON * logarithm.abs().max(1.0);
            assert!((GAMMALN.at(x) - logarithm).abs() <= tolerance, "{x}");
        }
    }
}

#[test]
fn i0_matches_its_power_series() {
    for x in uniform(-4.0, 4.0) {
        let series = (1..30).rev().fold(1.0, |sum, k| 1.0 + sum * (x * x) / f64::from(4 * k * k));
        I0.gives_about(x, series, 5);
    }
}

#[test]
fn single_precision_is_within_4_ulp_of_double() {
    let mut random = fastrand::Rng::with_seed(11);
    let mut inputs: Vec<f32> = (0..SAMPLES).map(|_| f32::from_bits(random.u32(..))).collect();
    for reach in [1e-38, 1.0, 4.0, 16.0, 110.0] {
        inputs.extend(uniform(-reach, reach).map(|x| x as f32));
    }
    for function in
        [ERF, ERFC, ERFCX, ERFINV, ERFCINV, GAMMA, GAMMALN, I0, SINC, EXPIT, NDTR, NDTRI]
    {
        for &x in &inputs {
            let (found, expected) = ((function.single)(x), function.at(x.into()) as f32);
            let close = if expected.is_nan() {
                found.is_nan()
            } else if function.name == "gammaln" && x < 0.0 && expected.abs() < 1.0 {
                (found - expected).abs() <= 4.0 * f32::EPSILON
            } else {
                found.to_bits().abs_diff(expected.to_bits()) <= 4
            };
            assert!(close, "{}({x:e}) = {found:e}, not {expected:e}", function.name);
        }
    }
}

#[test]
fn cpython_cases() {
    let Some(folder) = std::env::var_os("UFUNC_REFERENCE_DIR") else {
        // Unlike `eprintln!`, this is not hidden when the test passes.
        _ = writeln!(stderr(), "skipped CPython's special functions: set UFUNC_REFERENCE_DIR");
        return;
    };
    let path = std::path::Path::new(&folder).join("cpython-mathdata/math_testcases.txt");
    let mut checked = 0;
    for line in std::fs::read_to_string(path).unwrap().lines() {
        let words: Vec<&str> = line.split("--").next().unwrap().split_whitespace().collect();
        let [id, name, x, "->", expected, ..] = words[..] else { continue };
        let function = match name {
            "erf" => ERF,
            "erfc" => ERFC,
            "gamma" => GAMMA,
            "lgamma" => GAMMALN,
            _ => continue,
        };
        let (x, expected): (f64, f64) = (x.parse().unwrap(), expected.parse().unwrap());
        if matches!(id, "gam0047" | "gam0067") {
            // These rows hold the result for the next subnormal, 8 ULP from the right one.
            function.gives_about(f64::from_bits(x.to_bits() + 1), expected, 0);
            function.gives_about(x, 1.0 / x, 0);
        } else if !expected.is_finite() || expected == 0.0 {
            assert_eq!(function.at(x).to_string(), expected.to_string(), "{id}");
        } else if name == "lgamma" && x < 0.0 && expected.abs() < 1.0 {
            assert!((function.at(x) - expected).abs() <= 4.0 * f64::EPSILON, "{id}");
        } else {
            function.gives_about(x, expected, 0);
        }
        checked += 1;
    }
    assert!(checked > 200, "found only {checked} cases");
}
