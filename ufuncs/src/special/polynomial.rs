//! A helper that is generic over an array's length cannot be exported, so this module wraps
//! `ufunc!` instead and adds the helper to each invocation.

/// `ufunc!` with the local helper `horner`, which takes the constant term first.
///
/// It is flush-safe for coefficients above 2^-90: whatever is flushed is far below the last place of
/// the coefficient to which it is added.
macro_rules! ufunc_with_horner {
    ($($items:tt)*) => {
        $crate::ufunc!(
            $($items)*

            #[flush_safe]
            fn horner<T, const N: usize>(x: T, coefficients: [T; N]) -> T {
                let mut sum = coefficients[N - 1];
                for i in (0..N - 1).rev() {
                    sum = sum.mul_add(x, coefficients[i]);
                }
                sum
            }
        );
    };
}

pub(super) use ufunc_with_horner as ufunc;
