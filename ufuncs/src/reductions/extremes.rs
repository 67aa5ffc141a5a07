//! Extremes, and where they are.
//!
//! An element's *key* is an integer that orders as it does. So the four searches all look for the
//! least key, and share their kernels.

use crate::ufunc;

ufunc!(
    /// The position of the first least element, or of the first NaN.
    #[types((T, K) = [(i32, i32), ([i64, u64], i64), (f32, i32), (f64, i64)])]
    #[reduction(combine = least, finish = position)]
    pub fn argmin<T, K>(x: T, #[index] i: i64) -> (K, i64) {
        (if x.is_nan() { K::MIN } else { key(x) }, i)
    }
    #[types]
    #[reduction(combine = least, finish = position)]
    pub fn argmin(x: Complex<f64>, #[index] i: i64) -> (i64, i64, i64) {
        if x.is_nan() { (i64::MIN, 0, i) } else { (key(x.re), key(x.im), i) }
    }

    /// The position of the first greatest element, or of the first NaN.
    #[types((T, K) = [(i32, i32), ([i64, u64], i64), (f32, i32), (f64, i64)])]
    #[reduction(combine = least, finish = position)]
    pub fn argmax<T, K>(x: T, #[index] i: i64) -> (K, i64) {
        (if x.is_nan() { K::MIN } else { !key(x) }, i)
    }
    #[types]
    #[reduction(combine = least, finish = position)]
    pub fn argmax(x: Complex<f64>, #[index] i: i64) -> (i64, i64, i64) {
        if x.is_nan() { (i64::MIN, 0, i) } else { (!key(x.re), !key(x.im), i) }
    }

    /// The position of the first least element that is not NaN. The call fails if there is none.
    #[types((T, K) = [(i32, i32), ([i64, u64], i64), (f32, i32), (f64, i64)])]
    #[reduction(combine = least, finish = position_of_number)]
    pub fn nanargmin<T, K>(x: T, #[index] i: i64) -> (K, i64) {
        if x.is_nan() { (K::MAX, NOWHERE) } else { (key(x), i) }
    }
    #[types]
    #[reduction(combine = least, finish = position_of_number)]
    pub fn nanargmin(x: Complex<f64>, #[index] i: i64) -> (i64, i64, i64) {
        if x.is_nan() { (i64::MAX, 0, NOWHERE) } else { (key(x.re), key(x.im), i) }
    }

    /// The position of the first greatest element that is not NaN. The call fails if there is none.
    #[types((T, K) = [(i32, i32), ([i64, u64], i64), (f32, i32), (f64, i64)])]
    #[reduction(combine = least, finish = position_of_number)]
    pub fn nanargmax<T, K>(x: T, #[index] i: i64) -> (K, i64) {
        if x.is_nan() { (K::MAX, NOWHERE) } else { (!key(x), i) }
    }
    #[types]
    #[reduction(combine = least, finish = position_of_number)]
    pub fn nanargmax(x: Complex<f64>, #[index] i: i64) -> (i64, i64, i64) {
        if x.is_nan() { (i64::MAX, 0, NOWHERE) } else { (!key(x.re), !key(x.im), i) }
    }

    /// The least element that is not NaN, or NaN if there is none.
    #[types(T = [all])]
    #[reduction(combine = smaller)]
    pub fn nanmin<T>(x: T) -> T {
        x
    }

    /// The greatest element that is not NaN, or NaN if there is none.
    #[types(T = [all])]
    #[reduction(combine = larger)]
    pub fn nanmax<T>(x: T) -> T {
        x
    }

    const NOWHERE: i64 = i64::MAX;

    fn key(x: i32) -> i32 {
        x
    }
    fn key(x: i64) -> i64 {
        x
    }
    fn key(x: u64) -> i64 {
        x as i64 ^ i64::MIN
    }
    fn key(x: f32) -> i32 {
        signed_magnitude(x.to_bits() as i32)
    }
    fn key(x: f64) -> i64 {
        signed_magnitude(x.to_bits() as i64)
    }

    // Both zeros give 0, and no number gives a limit of `K`.
    fn signed_magnitude<K>(bits: K) -> K {
        if bits < 0 { K::MIN - bits } else { bits }
    }

    fn least<K>(a: (K, i64), b: (K, i64)) -> (K, i64) {
        if b.0 < a.0 || (b.0 == a.0 && b.1 < a.1) { b } else { a }
    }
    fn least(a: (i64, i64, i64), b: (i64, i64, i64)) -> (i64, i64, i64) {
        let wins_tie = b.1 < a.1 || (b.1 == a.1 && b.2 < a.2);
        if b.0 < a.0 || (b.0 == a.0 && wins_tie) { b } else { a }
    }

    fn position<K>((_, i): (K, i64)) -> i64 {
        i
    }
    fn position((_, _, i): (i64, i64, i64)) -> i64 {
        i
    }

    fn position_of_number<S>(best: S) -> i64 {
        let i = position(best);
        assert!(i != NOWHERE, "every element of a slice is NaN");
        i
    }

    fn smaller<T>(a: T, b: T) -> T {
        a.min(b)
    }

    fn larger<T>(a: T, b: T) -> T {
        a.max(b)
    }
);
