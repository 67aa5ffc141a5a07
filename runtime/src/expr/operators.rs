//! Rust's operators, as the ufuncs that NumPy's stand for.

use std::ops;

use ufunc_kernel::operators;

use super::Expr;
use crate::{Array, ArrayRef, ArrayView, ArrayViewMut, Complex, Operand, Scalar, Ufunc, bf16, f16};

fn apply<'a, const N: usize>(ufunc: &'static Ufunc, operands: [Operand<'a>; N]) -> Expr<'a> {
    ufunc.call(operands).run_lazy().remove(0)
}

/// Calls `$each!` with `$arguments` and each type that borrows for `'a`, which the formula then does.
macro_rules! for_each_array {
    ($each:ident $arguments:tt) => {
        $each!($arguments Expr<'a>);
        $each!($arguments &Expr<'a>);
        $each!($arguments &'a Array);
        $each!($arguments &'a ArrayRef);
        $each!($arguments ArrayView<'a>);
        $each!($arguments &'a ArrayView<'_>);
        $each!($arguments &'a ArrayViewMut<'_>);
    };
}

macro_rules! unary {
    (($trait:ident, $method:ident) $array:ty) => {
        impl<'a> ops::$trait for $array {
            type Output = Expr<'a>;

            fn $method(self) -> Expr<'a> {
                apply(&UFUNC, [self.into()])
            }
        }
    };
}

macro_rules! array_first {
    (($trait:ident, $method:ident) $array:ty) => {
        impl<'a, Right: Into<Operand<'a>>> ops::$trait<Right> for $array {
            type Output = Expr<'a>;

            fn $method(self, right: Right) -> Expr<'a> {
                apply(&UFUNC, [self.into(), right.into()])
            }
        }
    };
}

macro_rules! number_first {
    (($trait:ident, $method:ident, $($number:ty),+) $array:ty) => {$(
        impl<'a> ops::$trait<$array> for $number {
            type Output = Expr<'a>;

            #[inline]
            fn $method(self, right: $array) -> Expr<'a> {
                apply(&UFUNC, [self.into(), right.into()])
            }
        }
    )+};
}

macro_rules! operator {
    ($ufunc:ident: $($impls:tt)+) => {
        const _: () = {
            static UFUNC: Ufunc = Ufunc::new(operators::$ufunc::DEFINITION);
            $($impls)+
        };
    };
}

macro_rules! binary {
    ($($trait:ident $method:ident $ufunc:ident)+; $others:tt) => {
        $(binary!(@one $trait $method $ufunc $others);)+
    };
    (@one $trait:ident $method:ident $ufunc:ident [$($other:ty),*]) => {
        operator! { $ufunc:
            for_each_array!(array_first ($trait, $method));
            for_each_array!(number_first ($trait, $method, Scalar, bool, i8, u8, i16, u16, i32, u32, i64, u64, usize $(, $other)*));
        }
    };
}

operator! { negative: for_each_array!(unary (Neg, neg)); }
operator! { invert: for_each_array!(unary (Not, not)); }
binary! {
    Add add add
    Sub sub subtract
    Mul mul multiply
    Div div divide
    Rem rem remainder;
    [f16, bf16, f32, f64, Complex<f32>, Complex<f64>]
}
binary! {
    BitAnd bitand bitwise_and
    BitOr bitor bitwise_or
    BitXor bitxor bitwise_xor
    Shl shl left_shift
    Shr shr right_shift;
    []
}
