//! Products of vectors.

use crate::ufunc;

ufunc!(
    /// The cross product of vectors of three numbers, which lie along the last axis.
    #[types(T = [int, float, complex])]
    #[reject(bool, bool)]
    pub fn cross<T>(a: [T; 3], b: [T; 3]) -> [T; 3] {
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    }

    /// The sum of `conj(a) * b`, along the last axis unless others are named.
    #[types]
    #[reduction(identity = false, combine = either, axis = -1)]
    pub fn vecdot(a: bool, b: bool) -> bool {
        a && b
    }
    #[types(T = [int, float])]
    #[reduction(identity = 0, combine = plus, axis = -1)]
    pub fn vecdot<T>(a: T, b: T) -> T {
        a * b
    }
    #[types(T = [complex])]
    #[reduction(identity = T::ZERO, combine = plus, axis = -1)]
    pub fn vecdot<T>(a: T, b: T) -> T {
        a.conj() * b
    }

    fn either(a: bool, b: bool) -> bool {
        a || b
    }

    fn plus<T>(a: T, b: T) -> T {
        a + b
    }
);
