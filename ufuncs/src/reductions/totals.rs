//! Sums, products and counts.

use crate::ufunc;

ufunc!(
    use crate::comparison::isclose;

    /// The number of elements that are not zero. NaN counts.
    #[types(T = [all])]
    #[reduction(identity = 0, combine = plus)]
    pub fn count_nonzero<T>(x: T) -> i64 {
        (x != T::ZERO) as i64
    }

    /// The sum of the elements that are not NaN. Integers and bools are added in 64 bits.
    #[types(T = [i64, u64, float, complex])]
    #[route(uint => u64)]
    #[reduction(identity = T::ZERO, combine = plus)]
    pub fn nansum<T>(x: T) -> T {
        if x.is_nan() { T::ZERO } else { x }
    }

    /// The product of the elements that are not NaN. Integers and bools are multiplied in 64 bits.
    #[types(T = [i64, u64, float, complex])]
    #[route(uint => u64)]
    #[reduction(identity = T::ONE, combine = times)]
    pub fn nanprod<T>(x: T) -> T {
        if x.is_nan() { T::ONE } else { x }
    }

    /// Whether `isclose` holds for all elements.
    #[types(T = [float])]
    #[route(([bool, int], [bool, int]) => f64)]
    #[reduction(identity = true, combine = both)]
    pub fn allclose<T>(
        a: T,
        b: T,
        #[param(default = 1e-5)] rtol: T,
        #[param(default = 1e-8)] atol: T,
        #[param(default = false)] equal_nan: bool,
    ) -> bool {
        isclose(a, b, rtol, atol, equal_nan)
    }
    #[types(T = [f32, f64])]
    #[reduction(identity = true, combine = both)]
    pub fn allclose<T>(
        a: Complex<T>,
        b: Complex<T>,
        #[param(default = 1e-5)] rtol: T,
        #[param(default = 1e-8)] atol: T,
        #[param(default = false)] equal_nan: bool,
    ) -> bool {
        isclose(a, b, rtol, atol, equal_nan)
    }

    /// The logarithm of the sum of `exp(x)`, without overflow. Integers and bools are taken as `f64`.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    #[reduction(identity = (T::NEG_INFINITY, 0.0), combine = rescaled, finish = logarithm)]
    pub fn logsumexp<T>(x: T) -> (T, T) {
        (x, 0.0)
    }

    // `(peak, rest)` stands for `exp(peak) * (1 + rest)`, so a small rest keeps all its digits.
    fn rescaled<T>(a: (T, T), b: (T, T)) -> (T, T) {
        let (high, low) = if a.0 > b.0 { (a, b) } else { (b, a) };
        // Equal infinities have no difference.
        let gap = if a.0 == b.0 { 0.0 } else { low.0 - high.0 };
        (high.0, high.1 + (1.0 + low.1) * gap.exp())
    }

    fn logarithm<T>((peak, rest): (T, T)) -> T {
        peak + rest.ln_1p()
    }

    fn plus<T>(a: T, b: T) -> T {
        a + b
    }

    fn times<T>(a: T, b: T) -> T {
        a * b
    }

    fn both(a: bool, b: bool) -> bool {
        a && b
    }
);
