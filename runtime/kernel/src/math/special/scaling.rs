//! Short forms of `ldexp`, for results that can leave the normal range at one end only.

use crate::ufunc;

ufunc!(
    use crate::math::real::scale_normal;

    /// `m * 2^k`, rounded once. `m` is NaN or within 2^-16..2, and `k` within `MIN_EXP - 40..=1`.
    // Adding `least` rounds as underflow would, and leaves the subnormal result in the low bits.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn scale_down<T>(m: T, k: i32) -> T {
        let lift = 18446744073709551616.0; // 2^64
        let lifted = m * scale_normal(T::ONE, k + 64);
        let least = T::MIN_POSITIVE * lift;
        if T::MANTISSA_DIGITS == 24 && lifted < least {
            T::from_bits((lifted + least).to_bits() - least.to_bits())
        } else {
            lifted * (1.0 / lift)
        }
    }

    /// `m * 2^k`, or infinity. `m` is NaN or at least 2^-16, and `k` is within `0..MAX_EXP + 16`.
    // Nothing here is below 2^-32.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn scale_up<T>(m: T, k: i32) -> T {
        m * scale_normal(T::ONE, k - 16) * 65536.0
    }
);
