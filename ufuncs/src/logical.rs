//! Truth values. Every number but zero is true, NaN included.

use crate::ufunc;

ufunc!(
    /// Whether both values are true, that is, not zero.
    #[types(T = [all])]
    #[reduce(identity = true, reorderable)]
    pub fn logical_and<T>(a: T, b: T) -> bool {
        a != T::ZERO && b != T::ZERO
    }

    /// Whether either value is true, that is, not zero.
    #[types(T = [all])]
    #[reduce(identity = false, reorderable)]
    pub fn logical_or<T>(a: T, b: T) -> bool {
        a != T::ZERO || b != T::ZERO
    }

    /// Whether exactly one of the values is true, that is, not zero.
    #[types(T = [all])]
    #[reduce(identity = false, reorderable)]
    pub fn logical_xor<T>(a: T, b: T) -> bool {
        logical_not(a) != logical_not(b)
    }

    /// Whether the value is false, that is, zero.
    #[types(T = [all])]
    pub fn logical_not<T>(x: T) -> bool {
        x == T::ZERO
    }
);
