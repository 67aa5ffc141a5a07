//! Searching sorted tables.

use crate::ufunc;

ufunc!(
    /// The index at which `x` would be inserted into the ascending table `sorted` to keep its order:
    /// before any equal values, or after them with `right`. NaN sorts last.
    ///
    /// Integers are compared with each other exactly, and anything else in the common dtype.
    // There is a loop for each usual dtype of table, so that the table need not be copied.
    #[types((T, E) = [
        (i64, i64), (i64, i8), (i64, u8), (i64, i16), (i64, u16), (i64, i32), (i64, u32), (i64, u64),
        (u64, u64), (u64, i8), (u64, u8), (u64, i16), (u64, u16), (u64, i32), (u64, u32), (u64, i64),
    ])]
    pub fn searchsorted<T, E>(
        x: T,
        #[param] sorted: &[E],
        #[param(default = false)] right: bool,
    ) -> i64 {
        // A key that the table's dtype cannot hold lies beyond one end.
        let key = x as E;
        if key as T != x || (key < 0) != (x < 0) {
            return if x < 0 { 0 } else { sorted.len() as i64 };
        }
        if E::MIN < 0 {
            bisect(key as i64, sorted, right)
        } else {
            bisect(key as u64, sorted, right)
        }
    }
    #[types((T, E) = [
        (f32, f32), (f32, i8), (f32, u8), (f32, i16), (f32, u16),
        (f64, f64), (f64, f32), (f64, i8), (f64, u8), (f64, i16), (f64, u16),
        (f64, i32), (f64, u32), (f64, i64), (f64, u64),
        (Complex<f32>, Complex<f32>), (Complex<f32>, f32),
        (Complex<f64>, Complex<f64>), (Complex<f64>, Complex<f32>), (Complex<f64>, f64),
    ])]
    pub fn searchsorted<T, E>(
        x: T,
        #[param] sorted: &[E],
        #[param(default = false)] right: bool,
    ) -> i64 {
        bisect(x, sorted, right)
    }

    fn bisect<T, E>(x: T, sorted: &[E], right: bool) -> i64 {
        let mut low = 0;
        let mut high = sorted.len();
        while low < high {
            let middle = (low + high) / 2;
            let entry = sorted[middle] as T;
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
        // Points are often evenly spaced, and then there is no need to search.
        let guess = (((x - xp[0]) / (xp[last] - xp[0]) * last as T) as usize).min(last.max(1) - 1);
        let is_right = xp[guess] <= x && x < xp[(guess + 1).min(last)];
        let below = if is_right { guess } else { count_up_to(x, xp).max(1) - 1 };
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
        // Every key takes as many steps, so vectors need no masks.
        let (mut low, mut len) = (0, sorted.len());
        while len > 1 {
            let half = len / 2;
            low = if sorted[low + half] <= x { low + half } else { low };
            len -= half;
        }
        if len > 0 && sorted[low] <= x { low + 1 } else { low }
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
