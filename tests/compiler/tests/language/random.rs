//! Random programs, which the build script writes: rustc, every CPU level and the GPU agree.

#![allow(unused_variables, unused_mut, reason = "random programs have such variables")]

use std::cell::Cell;

use runtime::{Array, ufunc};
use ufunc_compiler_tests::check::{Sample, assert_everywhere, assert_fails_everywhere, column};

const ROWS: usize = 301;

thread_local! {
    /// The first assertion that has failed for the reference's current row.
    static FAILURE: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// The reference's `assert!`.
#[allow(dead_code, reason = "whether it is used depends on the seed")]
fn check(holds: bool, text: &'static str) {
    FAILURE.set(FAILURE.get().or((!holds).then_some(text)));
}

/// The rules in which the body language departs from Rust's operators.
#[allow(dead_code, reason = "which are used depends on the seed")]
trait Rules: Sized {
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
}

#[allow(dead_code, reason = "which are used depends on the seed")]
trait IntegerRules: Sized {
    fn minus(self, other: Self) -> Self;
    fn over(self, other: Self) -> Self;
    fn modulo(self, other: Self) -> Self;
    fn left(self, count: impl TryInto<u32>) -> Self;
    fn right(self, count: impl TryInto<u32>) -> Self;
}

#[allow(dead_code, reason = "whether it is used depends on the seed")]
trait BoolRules {
    fn xor(self, other: bool) -> bool;
}

impl BoolRules for bool {
    fn xor(self, other: bool) -> bool {
        self != other
    }
}

macro_rules! rules {
    (floats $($float:ty)*, integers $($integer:ty)*) => {
        $(impl Rules for $float {
            fn plus(self, other: Self) -> Self { self + other }
            fn times(self, other: Self) -> Self { self * other }
        })*
        $(impl Rules for $integer {
            fn plus(self, other: Self) -> Self { self.wrapping_add(other) }
            fn times(self, other: Self) -> Self { self.wrapping_mul(other) }
        }
        impl IntegerRules for $integer {
            fn minus(self, other: Self) -> Self { self.wrapping_sub(other) }
            fn over(self, other: Self) -> Self { if other == 0 { 0 } else { self.wrapping_div(other) } }
            fn modulo(self, other: Self) -> Self { if other == 0 { 0 } else { self.wrapping_rem(other) } }
            fn left(self, count: impl TryInto<u32>) -> Self { self.unbounded_shl(count.try_into().unwrap_or(64)) }
            fn right(self, count: impl TryInto<u32>) -> Self { self.unbounded_shr(count.try_into().unwrap_or(64)) }
        })*
    };
}

rules!(floats f32 f64, integers i8 u8 i16 u16 i32 u32 i64 u64);

/// Defines a program. With its output types, also a ufunc of cores and a reduction that call it.
macro_rules! define {
    ($inputs:tt { $($items:tt)* }) => { ufunc!($($items)*); };
    (($A:ty, $B:ty, $C:ty, $D:ty) ($X:ty, $Y:ty, $Z:ty) { $($items:tt)* }) => {
        ufunc!(
            $($items)*

            #[types]
            fn twice(a: [$A; 2], b: [$B; 2], c: [$C; 2], d: [$D; 2]) -> ([$X; 2], [$Y; 2], [$Z; 2]) {
                let one = compute(a[0], b[0], c[0], d[0], SETTINGS);
                let other = compute(a[1], b[1], c[1], d[1], SETTINGS);
                ([one.0, other.0], [one.1, other.1], [one.2, other.2])
            }

            #[types]
            #[reduction(combine = later, finish = payload, axis = -1)]
            fn last(a: $A, b: $B, c: $C, d: $D, #[index] i: u32) -> (u32, ($X, $Y, $Z)) {
                (i, compute(a, b, c, d, SETTINGS))
            }
            fn later<S>(a: (u32, S), b: (u32, S)) -> (u32, S) {
                if a.0 < b.0 { b } else { a }
            }
            fn payload<S>(state: (u32, S)) -> S {
                state.1
            }
        );
    };
}

/// Checks those two on the rows that pass their assertions, taken in pairs.
macro_rules! check_wrappers {
    ($outputs:tt, $columns:ident, $rows:ident, $results:ident) => {
        let pairs = $rows.len() / 2;
        let paired = |array: Array| array.reshape(&[pairs, 2]).unwrap().to_contiguous().unwrap();
        let outputs = |step: usize| {
            let rows = || $results[..2 * pairs].iter().skip(step - 1).step_by(step);
            [
                column(rows().map(|row| row.0)),
                column(rows().map(|row| row.1)),
                column(rows().map(|row| row.2)),
            ]
        };
        let inputs = $columns(&$rows[..2 * pairs]).map(paired);
        assert_everywhere(twice::UFUNC, &inputs, &outputs(1).map(paired));
        assert_everywhere(last::UFUNC, &inputs, &outputs(2));
    };
}

macro_rules! program {
    ($name:ident, ($A:ty, $B:ty, $C:ty, $D:ty), { $($ours:tt)* }, { $($reference:tt)* } $(, $outputs:tt)?) => {
        #[test]
        fn $name() {
            define!(($A, $B, $C, $D) $($outputs)? { $($ours)* });
            #[allow(warnings, clippy::all)]
            mod reference {
                use super::{BoolRules, IntegerRules, Rules};
                $($reference)*
            }
            let random = &mut fastrand::Rng::with_seed(7);
            let rows: Vec<($A, $B, $C, $D)> = (0..ROWS)
                .map(|_| (Sample::sample(random), Sample::sample(random), Sample::sample(random), Sample::sample(random)))
                .collect();
            let columns = |rows: &[($A, $B, $C, $D)]| -> [Array; 4] {[
                column(rows.iter().map(|row| row.0)),
                column(rows.iter().map(|row| row.1)),
                column(rows.iter().map(|row| row.2)),
                column(rows.iter().map(|row| row.3)),
            ]};
            let (mut passing, mut results, mut failures) = (Vec::new(), Vec::new(), Vec::new());
            for &(a, b, c, d) in &rows {
                let result = reference::compute(a, b, c, d);
                match FAILURE.take() {
                    Some(text) => failures.push(text),
                    None => {
                        passing.push((a, b, c, d));
                        results.push(result);
                    }
                }
            }
            let expected = [
                column(results.iter().map(|row| row.0)),
                column(results.iter().map(|row| row.1)),
                column(results.iter().map(|row| row.2)),
            ];
            assert_everywhere(compute::UFUNC, &columns(&passing), &expected);
            $(check_wrappers!($outputs, columns, passing, results);)?
            if !failures.is_empty() {
                assert_fails_everywhere(compute::UFUNC, &columns(&rows), &failures);
            }
            crate::fragments::assert_ir_is_faithful(compute::UFUNC.definition());
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/programs.rs"));
