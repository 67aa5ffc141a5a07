//! Polynomial evaluation for the maths library.
//!
//! A helper that is generic over an array's length cannot be exported, so this module wraps
//! `ufunc!` instead and adds the helpers to each invocation.

/// `ufunc!` with the local helpers `horner` and `even_odd`, which take the constant term first.
///
/// Both are flush-safe for coefficients of magnitude 2^-40 to 2^40: whatever is flushed is far
/// below the last place of the coefficient to which it is added.
macro_rules! ufunc_with_polynomials {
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

            // Two interleaved chains in x^2: one more operation than `horner`, half the latency.
            #[flush_safe]
            fn even_odd<T, const N: usize>(x: T, coefficients: [T; N]) -> T {
                let square = x * x;
                let mut chains = (coefficients[N - 1], coefficients[N - 2]);
                for i in (1..N - 2).rev() {
                    chains = (chains.1, chains.0.mul_add(square, coefficients[i]));
                }
                chains.0.mul_add(x, chains.1).mul_add(x, coefficients[0])
            }
        );
    };
}

pub(crate) use ufunc_with_polynomials as ufunc;
