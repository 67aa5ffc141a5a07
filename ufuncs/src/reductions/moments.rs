//! Means and variances, in one pass. Integers and bools are taken as `f64`.

use crate::ufunc;

ufunc!(
    /// The arithmetic mean. That of no elements is NaN.
    #[types((T, R) = [
        (f16, f16), (bf16, bf16), (f32, f32), (f64, f64), (Complex<f32>, f32), (Complex<f64>, f64),
    ])]
    #[route([bool, int] => f64)]
    #[reduction(identity = (T::ZERO, 0.0), combine = add_both, finish = ratio)]
    pub fn mean<T, R>(x: T) -> (T, R) {
        (x, 1.0)
    }

    /// The mean of the elements that are not NaN, or NaN if there are none.
    #[types((T, R) = [
        (f16, f16), (bf16, bf16), (f32, f32), (f64, f64), (Complex<f32>, f32), (Complex<f64>, f64),
    ])]
    #[route([bool, int] => f64)]
    #[reduction(identity = (T::ZERO, 0.0), combine = add_both, finish = ratio)]
    pub fn nanmean<T, R>(x: T) -> (T, R) {
        if x.is_nan() { (T::ZERO, 0.0) } else { (x, 1.0) }
    }

    fn add_both<T, R>(a: (T, R), b: (T, R)) -> (T, R) {
        (a.0 + b.0, a.1 + b.1)
    }

    fn ratio<T, R>((sum, count): (T, R)) -> T {
        sum / count
    }

    /// The variance: the sum of `|x - mean|²`, over the number of elements less `ddof`.
    #[types((T, R) = [
        (f16, f16), (bf16, bf16), (f32, f32), (f64, f64), (Complex<f32>, f32), (Complex<f64>, f64),
    ])]
    #[route([bool, int] => f64)]
    #[reduction(
        identity = Moments { count: 0.0, pivot: T::ZERO, offset: T::ZERO, squares: 0.0 },
        combine = pooled,
        finish = variance,
    )]
    pub fn var<T, R>(x: T, #[param(default = 0)] ddof: R) -> Moments<T, R> {
        alone(x)
    }

    /// The standard deviation, which is the square root of `var`. In Rust its module is `std_dev`.
    #[types((T, R) = [
        (f16, f16), (bf16, bf16), (f32, f32), (f64, f64), (Complex<f32>, f32), (Complex<f64>, f64),
    ])]
    #[route([bool, int] => f64)]
    #[reduction(
        identity = Moments { count: 0.0, pivot: T::ZERO, offset: T::ZERO, squares: 0.0 },
        combine = pooled,
        finish = deviation,
    )]
    pub fn std<T, R>(x: T, #[param(default = 0)] ddof: R) -> Moments<T, R> {
        alone(x)
    }

    /// The variance of the elements that are not NaN, or NaN if there are no more than `ddof`.
    #[types((T, R) = [
        (f16, f16), (bf16, bf16), (f32, f32), (f64, f64), (Complex<f32>, f32), (Complex<f64>, f64),
    ])]
    #[route([bool, int] => f64)]
    #[reduction(
        identity = Moments { count: 0.0, pivot: T::ZERO, offset: T::ZERO, squares: 0.0 },
        combine = pooled,
        finish = variance_or_nan,
    )]
    pub fn nanvar<T, R>(x: T, #[param(default = 0)] ddof: R) -> Moments<T, R> {
        if x.is_nan() { Moments { count: 0.0, ..alone(T::ZERO) } } else { alone(x) }
    }

    /// The square root of `nanvar`.
    #[types((T, R) = [
        (f16, f16), (bf16, bf16), (f32, f32), (f64, f64), (Complex<f32>, f32), (Complex<f64>, f64),
    ])]
    #[route([bool, int] => f64)]
    #[reduction(
        identity = Moments { count: 0.0, pivot: T::ZERO, offset: T::ZERO, squares: 0.0 },
        combine = pooled,
        finish = deviation_or_nan,
    )]
    pub fn nanstd<T, R>(x: T, #[param(default = 0)] ddof: R) -> Moments<T, R> {
        if x.is_nan() { Moments { count: 0.0, ..alone(T::ZERO) } } else { alone(x) }
    }

    // The mean is `pivot + offset`, where the pivot is one of the elements. Pivots that are close
    // differ exactly, so a large mean costs no accuracy.
    struct Moments<T, R> {
        count: R,
        pivot: T,
        offset: T,
        // The sum of `|x - mean|²`.
        squares: R,
    }

    fn alone<T, R>(x: T) -> Moments<T, R> {
        // The distance of an infinity from its mean is NaN too.
        let squares = if x.is_finite() { 0.0 } else { R::NAN };
        Moments { count: 1.0, pivot: x, offset: T::ZERO, squares }
    }

    // Chan, Golub and LeVeque's update. An empty state takes the other's pivot, and has no weight.
    fn pooled<T, R>(a: Moments<T, R>, b: Moments<T, R>) -> Moments<T, R> {
        let pivot = if a.count == 0.0 { b.pivot } else { a.pivot };
        let gap = (b.pivot - pivot) + (b.offset - a.offset);
        let (count, share, weight) = weights(a.count, b.count);
        Moments {
            count,
            pivot,
            offset: a.offset + gap * share,
            squares: a.squares + b.squares + inner(gap * weight, gap),
        }
    }

    // Counts are whole numbers, so nothing here is subnormal.
    #[flush_safe]
    fn weights<R>(a: R, b: R) -> (R, R, R) {
        let count = a + b;
        let share = b / if count < 1.0 { 1.0 } else { count };
        (count, share, a * share)
    }

    fn inner<R>(a: Complex<R>, b: Complex<R>) -> R {
        a.re * b.re + a.im * b.im
    }
    fn inner<R>(a: R, b: R) -> R {
        a * b
    }

    fn variance<T, R>(moments: Moments<T, R>, ddof: R) -> R {
        moments.squares / (moments.count - ddof).maximum(0.0)
    }

    fn deviation<T, R>(moments: Moments<T, R>, ddof: R) -> R {
        variance(moments, ddof).sqrt()
    }

    fn variance_or_nan<T, R>(moments: Moments<T, R>, ddof: R) -> R {
        if moments.count > ddof { variance(moments, ddof) } else { R::NAN }
    }

    fn deviation_or_nan<T, R>(moments: Moments<T, R>, ddof: R) -> R {
        variance_or_nan(moments, ddof).sqrt()
    }
);
