//! Searching sorted tables. Like every parameter, a table is converted to the loop that the input
//! picks, so the loops are of wide dtypes only.

use crate::ufunc;

ufunc!(
    /// The index at which `x` would be inserted into the ascending table `sorted` to keep its order:
    /// before any equal values, or after them with `right`. NaN sorts last.
    #[types(T = [i64, u64, f32, f64, complex])]
    pub fn searchsorted<T>(
        x: T,
        #[param] sorted: &[T],
        #[param(default = false)] right: bool,
    ) -> i64 {
        let mut low = 0;
        let mut high = sorted.len();
        while low < high {
            let middle = (low + high) / 2;
            let entry = sorted[middle];
            let is_before = if right { !precedes(x, entry) } else { precedes(entry, x) };
            low = if is_before { middle + 1 } else { low };
            high = if is_before { high } else { middle };
        }
        low as i64
    }

    fn precedes(a: i64, b: i64) -> bool {
        a < b
    }

    fn precedes(a: u64, b: u64) -> bool {
        a < b
    }

    fn precedes(a: f32, b: f32) -> bool {
        precedes_with_nan(a, b)
    }

    fn precedes(a: f64, b: f64) -> bool {
        precedes_with_nan(a, b)
    }

    /// NumPy's order: numbers, then a NaN imaginary part, then a NaN real part, then both.
    fn precedes<T>(a: Complex<T>, b: Complex<T>) -> bool {
        let class_of_a = 2 * a.re.is_nan() as u32 + a.im.is_nan() as u32;
        let class_of_b = 2 * b.re.is_nan() as u32 + b.im.is_nan() as u32;
        if class_of_a != class_of_b {
            return class_of_a < class_of_b;
        }
        a.re < b.re || !(b.re < a.re) && a.im < b.im
    }

    fn precedes_with_nan<T>(a: T, b: T) -> bool {
        !(b <= a) && !a.is_nan()
    }

    /// The piecewise linear function through the points `(xp[i], fp[i])`, where `xp` ascends.
    ///
    /// Beyond the ends it is `left` and `right`, which by default are the values at the ends. It
    /// computes in `f64` unless `dtype` asks for `f32`, or for a complex dtype to suit a complex `fp`.
    /// Empty tables, or tables of different lengths, give NaN.
    #[types((T, V) = [(f64, f64), (f32, f32), (f64, Complex<f64>), (f32, Complex<f32>)])]
    #[route([bool, int, float] => f64)]
    pub fn interp<T, V>(
        x: T,
        #[param] xp: &[T],
        #[param] fp: &[V],
        #[param(default = UNSET as V)] left: V,
        #[param(default = UNSET as V)] right: V,
    ) -> V {
        let last = xp.len() - 1;
        if xp.len() == 0 || fp.len() != xp.len() || x.is_nan() && last > 0 {
            return T::NAN as V;
        }
        if x < xp[0] {
            return if left == UNSET as V { fp[0] } else { left };
        }
        if x > xp[last] {
            return if right == UNSET as V { fp[last] } else { right };
        }
        let below = count_up_to(x, xp).max(1) - 1;
        if below == last || x == xp[below] {
            return fp[below];
        }
        between(x, (xp[below], xp[below + 1]), (fp[below], fp[below + 1]))
    }

    /// A default must be a number, and NaN is one that callers want. This one nobody does.
    const UNSET: f32 = -3.141_593e38;

    /// The number of leading entries of `sorted` that are at most `x`; none, if that is NaN.
    #[helper(T = [i64, u64, f32, f64])]
    pub(crate) fn count_up_to<T>(x: T, sorted: &[T]) -> usize {
        let mut low = 0;
        let mut high = sorted.len();
        while low < high {
            let middle = (low + high) / 2;
            let is_before = sorted[middle] <= x;
            low = if is_before { middle + 1 } else { low };
            high = if is_before { high } else { middle };
        }
        low
    }

    fn between(x: f32, xs: (f32, f32), ys: (f32, f32)) -> f32 {
        on_line(x, xs, ys)
    }

    fn between(x: f64, xs: (f64, f64), ys: (f64, f64)) -> f64 {
        on_line(x, xs, ys)
    }

    fn between<T>(x: T, xs: (T, T), ys: (Complex<T>, Complex<T>)) -> Complex<T> {
        Complex::new(on_line(x, xs, (ys.0.re, ys.1.re)), on_line(x, xs, (ys.0.im, ys.1.im)))
    }

    /// An infinity can spoil the line as drawn from one end and leave it whole from the other.
    fn on_line<T>(x: T, xs: (T, T), ys: (T, T)) -> T {
        let slope = (ys.1 - ys.0) / (xs.1 - xs.0);
        let forwards = slope * (x - xs.0) + ys.0;
        if !forwards.is_nan() {
            return forwards;
        }
        let backwards = slope * (x - xs.1) + ys.1;
        if backwards.is_nan() && ys.0 == ys.1 { ys.0 } else { backwards }
    }
);
