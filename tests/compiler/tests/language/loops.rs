//! Loops that take a batch of elements through each trip together. The scalar form is the reference.
#![deny(warnings)]

use std::collections::BTreeSet;

use runtime::{Complex, ufunc};
use ufunc_compiler_tests::check::{assert_everywhere, assert_everywhere_with, column};

ufunc!(
    #[types]
    #[vectorize]
    fn logistic(mut x: f32, #[param] steps: u32) -> f32 {
        for _ in 0..steps {
            x = 3.7 * x * (1.0 - x);
        }
        x
    }

    #[types]
    #[vectorize]
    fn kepler(mean: f64) -> f64 {
        let mut anomaly = mean;
        loop {
            let (sin, cos) = anomaly.sin_cos();
            let step = (anomaly - 0.7 * sin - mean) / (1.0 - 0.7 * cos);
            anomaly -= step;
            if step.abs() <= 1e-9 * mean.max(1.0) {
                return anomaly;
            }
        }
    }

    /// The way out has work of its own, on a counter, a value and a variable of the loop.
    #[types]
    #[vectorize]
    fn escape(re: f32) -> (f32, u8) {
        let c = Complex::new(re, 0.3);
        let mut z = c;
        for step in 0..100_u8 {
            z = z * z + c;
            let (size, mut parts) = (z.norm_sqr(), [z.re, z.im]);
            if size > 256.0 {
                parts[step as usize % 2] += size.log2().log2();
                return (parts[0] / parts[1], step);
            }
        }
        (0.0, u8::MAX)
    }

    #[types]
    #[vectorize]
    fn least_factors(n: u32) -> (u32, u32) {
        let mut skipped = 0;
        'outer: for a in 2..n {
            for b in a..n {
                if a * b > n {
                    skipped += 1;
                    continue 'outer;
                }
                if a * b == n {
                    return (digits(a)[a as usize % 3] + n.ilog(b), skipped);
                }
            }
            if rare(a > 40) {
                break;
            }
        }
        (n, skipped)
    }

    /// How many of the digits in base 3 are 0, 1 and 2.
    fn digits(mut n: u32) -> [u32; 3] {
        let mut counts = [0; 3];
        while n > 0 {
            counts[n as usize % 3] += 1;
            n /= 3;
        }
        counts
    }

    /// Each loop would never end for the elements that do not reach it.
    #[types]
    #[vectorize]
    fn toward_zero(n: i64, #[param(default = 1)] stride: i64) -> i64 {
        if stride == 0 {
            return n;
        }
        if n < 0 { -countdown(n, -stride) } else { countdown(n, stride) }
    }

    fn countdown(mut n: i64, stride: i64) -> i64 {
        let mut steps = 0;
        while n != 0 {
            (n, steps) = (n - stride, steps + 1);
        }
        steps
    }
);

#[test]
fn a_count_from_a_parameter_at_any_length() {
    for (len, steps) in [(5, 3_u32), (32, 0), (33, 1), (64, 33), (71, 33), (127, 2), (300, 40)] {
        let x = || (0..len).map(|at| at as f32 / len as f32);
        let expected = column(x().map(|x| (0..steps).fold(x, |x, _| 3.7 * x * (1.0 - x))));
        let params = [("steps", steps.into())];
        assert_everywhere_with(logistic::UFUNC, &[column(x())], &params, &[expected]);
    }
}

#[test]
fn an_element_can_take_a_rare_branch_of_a_callee() {
    let mean = || (0..200).map(|at| if at % 37 == 5 { 1e12 } else { f64::from(at) / 64.0 });
    for mean in mean().filter(|&mean| mean < 4.0) {
        let anomaly: f64 = kepler::scalar(mean);
        assert!((anomaly - 0.7 * anomaly.sin() - mean).abs() < 1e-14);
    }
    assert_everywhere(kepler::UFUNC, &[column(mean())], &[column(mean().map(kepler::scalar))]);
}

#[test]
fn the_way_out_sees_the_trip_that_took_it() {
    let re = || (0..200).map(|at| at as f32 / 70.0 - 2.0);
    let (ratios, steps): (Vec<f32>, Vec<u8>) = re().map(escape::scalar).unzip();
    assert!(steps.contains(&u8::MAX) && BTreeSet::from_iter(&steps).len() > 8);
    assert_everywhere(escape::UFUNC, &[column(re())], &[column(ratios), column(steps)]);
}

#[test]
fn loops_nest_and_call_loops() {
    assert_eq!(least_factors::scalar(35_u32), (1 + 1, 3));
    let (first, second): (Vec<u32>, Vec<u32>) = (0..150_u32).map(least_factors::scalar).unzip();
    assert_everywhere(
        least_factors::UFUNC,
        &[column(0..150_u32)],
        &[column(first), column(second)],
    );
}

#[test]
fn an_element_keeps_alive_only_the_loops_that_it_reaches() {
    for stride in [1, 0] {
        let (n, params) = ([column(-70..70_i64)], [("stride", stride.into())]);
        assert_everywhere_with(toward_zero::UFUNC, &n, &params, &n);
    }
}
