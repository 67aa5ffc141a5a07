//! The `f32` logarithm and exponential with extra bits, from tables that fit vector registers.
//!
//! With x = 2^e m, one table has a short c near 1/m, so that r = cm - 1 is exact and under 0.023. Then
//! ln x = e ln 2 - ln c + ln(1 + r). An exponent is n ln 2 + s with n in eighths, and the other table has 2
//! to the fraction of n. Each function is two steps, between which the caller reads its table.
//!
//! Flushing is harmless: r is zero or at least 2^-31, and a tiny s is lost beside 1.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::constants::ln_2;

    /// `(e, m)` such that normal / 2^shift = 2^e m, and the index of m in `LOGARITHMS`.
    #[helper]
    #[flush_safe]
    pub fn split_to_interval(normal: f32, shift: f32) -> (f32, f32, usize) {
        let counted = normal.to_bits().wrapping_sub(START.to_bits());
        let fraction = counted & (f32::MIN_POSITIVE.to_bits() - 1);
        let e = (counted.cast_signed() >> 23) as f32 - shift;
        (e, f32::from_bits(fraction + START.to_bits()), (fraction >> 18) as usize)
    }

    /// ln(2^e m) within 1%, which is right for an infinite e too, and then as a sum.
    #[helper]
    #[flush_safe]
    pub fn ln_from_entry(e: f32, m: f32, entry: (f32, f32, f32)) -> (f32, f32, f32) {
        let (inverse, ln_high, ln_low) = entry;
        let r = m.mul_add(inverse, -1.0);
        // Both terms are multiples of 2^-16, and their sum is exact.
        let coarse = e.mul_add(LN_2_PARTS.0, ln_high);
        let head = coarse + r;
        let lost = ((coarse - head) + r) + e.mul_add(LN_2_PARTS.1, ln_low);
        let tail = r.mul_add((r * r).mul_add(horner(r, LN_SERIES), -0.5 * r), lost);
        let high = head + tail;
        (head, high, (head - high) + tail)
    }

    /// For high + low = n ln 2 + s: n, s, 2^floor(n) if that is normal, and the index of n in `POWERS`.
    #[helper]
    #[flush_safe]
    pub fn reduce_to_step(high: f32, low: f32) -> (f32, f32, f32, usize) {
        // The last place of this sum is worth an eighth, so its low bits are n plus the exponent bias.
        let offset = 1.5 / (8.0 * f32::EPSILON) + (f32::MAX_EXP - 1) as f32;
        let sum = high.mul_add(f32::LOG2_E, offset);
        let n = sum - offset;
        let s = n.mul_add(-f32::LN_2, high) + n.mul_add(-ln_2(n).1, low);
        let power = f32::from_bits((sum.to_bits() << 20) & f32::INFINITY.to_bits());
        (n, s, power, (sum.to_bits() & 7) as usize)
    }

    /// e^s times the power in `entry`.
    #[helper]
    #[flush_safe]
    pub fn exp_from_entry(s: f32, entry: (f32, f32)) -> f32 {
        let (power, error) = entry;
        power.mul_add((s * s).mul_add(horner(s, EXP_SERIES), s + error), power)
    }

    // Where the intervals start. They are equal in bits, and 1 is in the middle of one.
    const START: f32 = 0.7109375;
    const LN_2_PARTS: (f32, f32) = (0.69314575, 1.4286068e-6);
    // (ln(1 + r) - r + r^2/2) / r^3
    const LN_SERIES: [f32; 3] = [0.3333333, -0.25005665, 0.20010982];
    // (e^s - 1 - s) / s^2
    const EXP_SERIES: [f32; 3] = [0.5, 0.16668053, 0.04166913];

    /// For each interval, c and then -ln c in two parts.
    pub const LOGARITHMS: [(f32, f32, f32); 32] = [
        (1.390625, -0.3297577, 4.404057e-6),
        (1.359375, -0.3070221, -2.9405683e-6),
        (1.328125, -0.2837677, -4.7293534e-7),
        (1.3125, -0.27192688, -6.8356007e-6),
        (1.28125, -0.24783325, -2.9119515e-6),
        (1.25, -0.22314453, 9.799357e-7),
        (1.234375, -0.21057129, 6.519955e-6),
        (1.203125, -0.18492126, -1.0738456e-6),
        (1.1875, -0.17184448, -5.7745046e-6),
        (1.15625, -0.14518738, 5.368085e-6),
        (1.140625, -0.13157654, 1.8029722e-7),
        (1.125, -0.11778259, -4.4288294e-7),
        (1.109375, -0.10379028, -6.5104787e-6),
        (1.078125, -0.07522583, 2.4088406e-6),
        (1.0625, -0.06062317, -1.4528712e-6),
        (1.046875, -0.045806885, -2.6512657e-6),
        (1.03125, -0.030776978, 5.3188724e-6),
        (1.015625, -0.01550293, -1.2568485e-6),
        (1.0, 0.0, 0.0),
        (0.96875, 0.03175354, -4.8417246e-6),
        (0.9375, 0.06454468, -6.156597e-6),
        (0.9140625, 0.08985901, -2.6796672e-6),
        (0.890625, 0.11582947, 2.3477517e-6),
        (0.859375, 0.1515503, -3.9484155e-7),
        (0.84375, 0.16990662, -7.5794155e-6),
        (0.8203125, 0.19807434, -4.4270582e-6),
        (0.796875, 0.22705078, 6.669385e-6),
        (0.78125, 0.24685669, 3.3884785e-6),
        (0.765625, 0.26705933, 3.459077e-6),
        (0.7421875, 0.29815674, -3.3659621e-6),
        (0.7265625, 0.3194275, 3.280532e-6),
        (0.7109375, 0.34117126, -5.0724566e-7),
    ];
    /// 2 to each eighth, and its relative error.
    pub const POWERS: [(f32, f32); 8] = [
        (1.0, 0.0),
        (1.0905077, -1.19921575e-8),
        (1.1892071, 3.193418e-8),
        (1.2968396, -3.099072e-8),
        (1.4142135, 1.7114271e-8),
        (1.5422108, 5.233334e-9),
        (1.6817929, -1.4719605e-8),
        (1.8340081, -6.1282597e-9),
    ];
);
