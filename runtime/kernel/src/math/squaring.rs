//! Whole powers by repeated squaring.

use crate::ufunc;

ufunc!(
    /// `base` to the power `exponent`, in one or two multiplications per bit of the exponent.
    #[helper(T = [int, f32, f64])]
    pub fn power_by_squaring<T>(base: T, exponent: u32) -> T {
        // Every integer power that does not overflow is reached in these steps, which vectorise.
        const UNROLLED_BITS: u32 = 6;

        let mut square = base;
        let mut product = T::ONE;
        for bit in 0..UNROLLED_BITS {
            if exponent & (1 << bit) != 0 {
                product *= square;
            }
            square *= square;
        }
        let mut rest = exponent >> UNROLLED_BITS;
        if rare(rest != 0) {
            while rest != 0 {
                if rest & 1 != 0 {
                    product *= square;
                }
                square *= square;
                rest >>= 1;
            }
        }
        product
    }
);
