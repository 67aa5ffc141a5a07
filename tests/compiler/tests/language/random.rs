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

macro_rules! program {
    ($name:ident, ($A:ty, $B:ty, $C:ty, $D:ty), { $($ours:tt)* }, { $($reference:tt)* }) => {
        #[test]
        fn $name() {
            ufunc!($($ours)*);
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
            if !failures.is_empty() {
                assert_fails_everywhere(compute::UFUNC, &columns(&rows), &failures);
            }
            crate::fragments::assert_ir_is_faithful(compute::UFUNC.definition());
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/programs.rs"));
