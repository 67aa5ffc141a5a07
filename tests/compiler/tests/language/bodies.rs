//! Control flow, patterns, arrays and inference. Each body is also plain Rust, which is the reference.
#![allow(clippy::all, reason = "the bodies are odd on purpose")]

use runtime::{Complex, ufunc};
use ufunc_compiler_tests::check::{assert_everywhere, column};

/// Checks that a body of `x: i32` means what it means in Rust, for small `x`.
macro_rules! as_in_rust {
    ($($name:ident($x:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            ufunc!(#[types] fn ours($x: i32) -> i32 $body);
            fn reference($x: i32) -> i32 $body
            let inputs = || (-20..=20).cycle().take(300);
            assert_everywhere(ours::UFUNC, &[column(inputs())], &[column(inputs().map(reference))]);
        }
    )*};
}

as_in_rust! {
    shadowing_and_scopes(x) {
        let y = x + 1;
        let x = { let y = y * 2; y + x };
        let x = x as f64 * 0.5;
        x as i32 - y
    }

    operands_are_read_in_order(x) {
        let mut y = x;
        let sum = y + { y *= 2; y } + { y += 1; y };
        sum * 100 + y
    }

    tuples_nest_and_swap(x) {
        let mut t = (x, (1_u8, x > 0));
        t.1.0 += 2;
        let (mut a, (n, is_positive)) = t;
        let mut b = n as i32;
        (a, b) = (b, a);
        if is_positive { a - b } else { a * b }
    }

    loops_break_with_values(x) {
        let mut n = 0;
        let (a, b) = loop {
            n += 1;
            if n % 2 == 0 { continue; }
            if n * n > x { break (n, -x); }
            if n > 3 { return 99; }
        };
        a * 31 + b
    }

    ranges_reach_their_type_s_limits(x) {
        let mut sum = 0;
        for i in (235 + x) as u8..=u8::MAX { sum += i as i32; }
        for i in (i8::MIN..=i8::MAX).rev().step_by(100) { sum += i as i32 * x; }
        for i in (0..x).step_by(3).rev() { sum = sum * 2 + i; }
        for (k, i) in (i64::MAX - 2..=i64::MAX).enumerate() { sum += k as i32 * i as i32; }
        sum
    }

    assignments_destructure(x) {
        let (mut a, mut b, mut pair) = (x, 2, [0; 2]);
        (a, _) = (a + b, { b += 1; b });
        [pair[1], _] = [a * b, 7];
        (_, [b, pair[0]]) = (0.5, [pair[1], b]);
        _ = { a += 100; a };
        let im;
        Complex { im, .. } = Complex::new(1.0, x as f32);
        a + 3 * b + 5 * pair[0] + im as i32
    }

    variables_get_their_value_later(x) {
        let (y, z);
        if x > 0 && { z = x * 2; z > 9 } { y = z; } else if x < -9 { return 1; } else { y = -x; }
        let found;
        let mut n = 0;
        loop {
            let square: [i32; 2];
            square = [n, n * n];
            if square[(x & 1) as usize] > y { found = n; break; }
            n += 1;
        }
        found * 100 + y
    }

    alternatives_bind_names(x) {
        let mut tries = 0;
        let first = match (x % 3, x / 4) {
            (0, n) | (n, 0) => n + 50,
            (n, _) | (_, n) if { tries += 1; n > 1 } => n * 7,
            (n @ (1 | 2), _) | (_, n) => -n,
        };
        let second = match ([x & 1, x & 2], (x, x > 0)) {
            ([0, mut a] | [mut a, _], (b @ 3..=9, _) | (b, false)) => { a += b; a }
            _ => 11,
        };
        first * 1000 + second * 10 + tries
    }

    labels_leave_outer_loops(x) {
        let mut sum = 0;
        'rows: for i in 0..6 {
            let mut j = 0;
            'columns: while { if sum > 90 { break 'rows; } j < 5 } {
                j += 1;
                for k in 0..3 {
                    if i + j + k == x { continue 'rows; }
                    if i * j - k == -x { break 'rows; }
                    if (j + k + x) % 4 == 0 { continue 'columns; }
                    sum += k;
                }
                sum += 2;
            }
            sum += i;
        }
        sum + 'search: loop {
            loop {
                sum += 1;
                if sum % 7 == 0 { break 'search sum * 100; }
                if sum % 2 == 0 { continue 'search; }
            }
        }
    }

    labels_leave_blocks(x) {
        let mut steps = 0;
        let (a, b) = 'outer: {
            let inner = 'inner: {
                if x < -15 { break 'outer (1, 2); }
                steps += 1;
                if x < -10 { if x % 2 == 0 { break 'inner 3; } steps += 10; }
                if x == 0 { return -1; }
                for i in 0..20 { for j in 0..12 { if i * j == x { break 'inner i; } } }
                x
            };
            steps += 100;
            if inner > 1 { break 'outer (inner, x) } else { break 'outer (x, inner) }
        };
        'steps: for i in 0..4 {
            'skip: {
                if i == x { break 'skip; }
                if i == -x { continue 'steps; }
                steps += 1000;
            }
            steps *= 2;
        }
        a * 7 + b + steps * 100
    }

    constant_tables(x) {
        const SIZE: usize = 2 * HALF;
        const HALF: usize = 1 << 1;
        const STEPS: [(i32, f32); SIZE] = [(-10, 0.0), (0, -1.0), (10, 2.5), (i32::MAX, f32::INFINITY)];
        let mut total = STEPS[(x & 3) as usize].1.min(7.0);
        for &(limit, weight) in STEPS.iter().rev() {
            if x > limit { total += weight; }
        }
        for (limit, _) in STEPS {
            if x < limit { return limit / 2 + total as i32; }
        }
        0
    }

    arrays_are_values(x) {
        let mut grid = [[(0, false); 3]; 2];
        let (row, column) = ((x & 1) as usize, (x.abs() % 3) as usize);
        grid[row][column] = (x, true);
        let before = grid;
        grid[1 - row] = before[row];
        grid[row][column].0 += 5;
        let [(a, _), (b, seen), (c, _)] = if x > 3 { grid[0] } else { before[1] };
        a + 10 * b + 100 * c + seen as i32 + grid[1].len() as i32
    }

    long_arrays(x) {
        let mut sieve = [true; 100];
        for i in 2..10 {
            for multiple in (i * i..100).step_by(i) { sieve[multiple] = false; }
        }
        sieve[(x + 40) as usize] as i32
    }

    matches_with_guards_and_many_arms(x) {
        const SEVEN: i32 = 7;
        let a = match x {
            ..-15 => 1, -15 | -13 => 2, -12 => 3, -11..-8 => 4, n @ (-8 | -7) => n, -6 => 6, -5 => 7,
            -4 => 8, -3 => x * x, SEVEN => 10, n if n % 2 == 0 => 11, 1..=9 => 12, _ => 13,
        };
        let b = match (x > 0, x as u8) {
            (true, 0..=9) => 100, (true, 10..) => 200, (false, _) => 300,
        };
        a + b
    }

    loop_items_may_be_dereferenced(x) {
        const WEIGHTS: [i32; 3] = [2_i32.pow(4), -3, 5];
        let mut sum = x.pow(3).strict_add(1);
        for weight in WEIGHTS.iter() { sum += x * *weight; }
        sum
    }

    complex_parts_are_evaluated_in_order(x) {
        let mut n = x;
        let z = Complex { im: { n += 1; n as f64 }, re: { n *= 2; n as f64 } };
        let (mut all, mut at) = ([z; 2], 0);
        all[at] += { at += 1; z };
        (all[0].re * 100.0 + all[at].im) as i32
    }

    conditions_short_circuit(x) {
        let mut calls = 0;
        let found = (x > 5 && { calls += 1; x < 9 }) || { calls += 10; x == 0 };
        calls * 2 + found as i32
    }

    later_uses_decide_a_literal_s_type(x) {
        let mut total = 0;
        let big = 4_000_000_000;
        total += x.unsigned_abs() as u64 + big;
        let third = 1.0 / 3.0;
        let single: f32 = third;
        (total >> 3) as i32 + (single * 3e7) as i32 + (3_000_000_000 as u32 >> 20) as i32
    }
}

#[test]
fn a_macro_s_locals_do_not_capture_its_caller_s() {
    macro_rules! define {
        ($x:ident => $value:expr) => {
            ufunc!(
                #[types]
                fn shifted($x: i32) -> i32 {
                    let offset = 100;
                    $value + offset
                }
            );
        };
    }
    define!(offset => offset * 2);
    assert_everywhere(shifted::UFUNC, &[column([3])], &[column([106])]);
}

#[test]
fn literal_receivers_take_their_type_from_afar() {
    ufunc!(
        #[types]
        fn scaled(x: f32) -> (f32, Complex<f32>) {
            (1.0 / 16.0.sqrt() * x, Complex32 { re: x, im: 1.0 } / 4.0.sqrt())
        }
    );
    let expected = [column([0.75_f32]), column([Complex::new(1.5_f32, 0.5)])];
    assert_everywhere(scaled::UFUNC, &[column([3.0_f32])], &expected);
}

#[test]
fn helpers_that_multiply_their_size_still_compile_quickly() {
    ufunc!(
        const STEPS: usize = 32;

        #[types]
        fn mixed(mut x: u32) -> u32 {
            for _ in 0..STEPS {
                x = rounds::<STEPS>(x);
            }
            x
        }

        fn rounds<const N: usize>(mut x: u32) -> u32 {
            for _ in 0..N {
                x = round(x);
            }
            x
        }

        fn round(mut x: u32) -> u32 {
            for shift in 1..=32 {
                x ^= x * 5 >> shift;
            }
            x
        }
    );
    let round = |x: u32| (1..=32).fold(x, |x, shift| x ^ x.wrapping_mul(5).unbounded_shr(shift));
    let expected = (0..32 * 32).fold(7, |x, _| round(x));
    assert_eq!(mixed(&[7_u32]).unwrap().to_vec::<u32>().unwrap(), [expected]);
}

#[test]
fn a_guarded_loop_is_not_entered() {
    ufunc!(
        #[types]
        fn steps(x: u32) -> u32 {
            if x == 0 { 0 } else { until_odd(x) }
        }

        fn until_odd(mut x: u32) -> u32 {
            while x % 2 == 0 {
                x /= 2;
            }
            x
        }
    );
    assert_everywhere(steps::UFUNC, &[column([0_u32, 12, 7])], &[column([0_u32, 3, 7])]);
}

#[test]
fn local_helpers_take_any_length_and_overload() {
    ufunc!(
        #[types(T = [f32, f64])]
        fn series<T>(x: T) -> T {
            horner(x, [1.0, 2.0]) + horner::<T, 3>(x, [1.0, 0.0, 0.0]) + bias(x) + one::<T>()
        }

        fn horner<T, const N: usize>(x: T, coefficients: [T; N]) -> T {
            let mut sum = 0.0;
            for i in 0..N {
                sum = sum * x + coefficients[i];
            }
            sum
        }

        fn bias(_: f32) -> f32 {
            32.0
        }

        fn bias(_: f64) -> f64 {
            64.0
        }

        fn one<T>() -> T {
            1
        }
    );
    assert_everywhere(series::UFUNC, &[column([3.0_f32])], &[column([47.0_f32])]);
    assert_everywhere(series::UFUNC, &[column([3.0_f64])], &[column([79.0_f64])]);
}
