//! Options, types and methods of [`power()`](fn@super::power).

// `ufunc!` cannot declare special cases, so this module replaces those of its items that make a
// call, and passes on the rest.
pub use super::general::power::*;
use ufunc_runtime::__private::{SpecialCase, builder_methods};

use crate::{Call, Error, Expr, IntoOutputs, Operand, Out, Ufunc, ufunc};

ufunc!(
    #[types(T = [int, float, complex])]
    fn squared<T>(base: T, _exponent: T) -> T {
        base * base
    }

    #[types(T = [float, complex])]
    fn square_root<T>(base: T, _exponent: T) -> T {
        base.sqrt()
    }

    #[types(T = [float, complex])]
    fn inverse<T>(base: T, _exponent: T) -> T {
        base.recip()
    }

    #[types(T = [float])]
    fn unchanged<T>(base: T, _exponent: T) -> T {
        base
    }
);

const fn for_exponent(value: f64, replacement: &Ufunc) -> SpecialCase {
    SpecialCase { input: 1, value, replacement: replacement.definition() }
}

static SPECIAL_CASES: [SpecialCase; 4] = [
    for_exponent(2.0, squared::UFUNC),
    for_exponent(0.5, square_root::UFUNC),
    for_exponent(-1.0, inverse::UFUNC),
    for_exponent(1.0, unchanged::UFUNC),
];
static POWER: Ufunc = super::general::power::UFUNC.with_special_cases(&SPECIAL_CASES);

/// The ufunc as a value: its name, loops, dynamic calls and methods such as `reduce`.
pub const UFUNC: &Ufunc = &POWER;

/// A call that has not run yet.
#[must_use = "a call does nothing until `run` or `run_into`"]
pub struct Builder<'a>(Call<'a>);

impl<'a> Builder<'a> {
    builder_methods!('a; output);
}

/// Starts a call that takes options or output arrays.
pub fn with<'a>(base: impl Into<Operand<'a>>, exponent: impl Into<Operand<'a>>) -> Builder<'a> {
    Builder(UFUNC.call([base.into(), exponent.into()]))
}

/// Makes the call a step of a formula, which runs later.
pub fn lazy<'a>(base: impl Into<Operand<'a>>, exponent: impl Into<Operand<'a>>) -> Expr<'a> {
    with(base, exponent).run_lazy()
}

/// Runs in place: the output in `target` is also the base.
pub fn assign<'a>(
    target: impl IntoOutputs<'a>,
    exponent: impl Into<Operand<'a>>,
) -> Result<(), Error> {
    with(Out(0), exponent).run_into(target)
}
