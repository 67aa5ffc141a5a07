//! The digamma function ψ.
//!
//! `e^ψ(1 + t)` is nearly a line of slope 1, and is 1 at the root of ψ. So with `d` the distance from
//! that root, `ψ(1 + t) = ln(1 + d + d p(t) / q(t))`: one fit from 0 upwards, which keeps the relative
//! accuracy at the root. Below 1, `ψ(x) = ψ(1 + x) - 1/x`.
//!
//! Negative arguments are reflected, on the rare path: `ψ(x) = ψ(1 - x) - π / tan(πx)`. The terms
//! cancel at a zero between each pair of poles, where both are about `ln(1 - x)`.

use super::polynomial::ufunc;

ufunc!(
    use crate::special::working::widen;

    /// The derivative of `gammaln`. It is -∞ at +0, +∞ at -0, and NaN at negative integers.
    ///
    /// For negative `x` it cancels near its zeros, so the error is within 4 ULP of
    /// `max(|result|, 1 + log(1 - x))`.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn digamma<T>(x: T) -> T {
        psi(widen(x)) as T
    }

    fn psi<T>(x: T) -> T {
        // Nearer to 0, the pole's own term is all that counts.
        let is_reflected = x < -T::EPSILON;
        let shifted = psi_from_one(x.abs(), x < 1.0);
        if rare(is_reflected) {
            return shifted - pi_cot_pi(x);
        }
        if x < 1.0 { shifted - 1.0 / x } else { shifted }
    }

    // ψ(1 + a) if `is_shifted`, and otherwise ψ(a), without rounding either sum.
    fn psi_from_one<T>(a: T, is_shifted: bool) -> T {
        let (root, root_low) = root(a);
        let d = (a - if is_shifted { root - 1.0 } else { root }) - root_low;
        let t = if is_shifted { a } else { a - 1.0 };
        // From here on the correction is too small to count, and its polynomials could overflow.
        let far = 1.0 / T::EPSILON;
        if t > far { d } else { d.mul_add(bend(t), d) }.ln_1p()
    }

    // Makes up for the rounding of π, of the angle and of the quotient. NaN at the poles.
    fn pi_cot_pi<T>(x: T) -> T {
        let turn = x - x.round_ties_even();
        let angle = turn * T::PI;
        let angle_low = turn.mul_add(pi_low(x), turn.mul_add(T::PI, -angle));
        let tangent = angle.tan();
        let rough = T::PI / tangent;
        let lost = (rough.mul_add(-tangent, T::PI) + pi_low(x)) / tangent;
        rough + angle_low.mul_add(-(rough / tangent + T::PI), lost)
    }

    fn root(_: f32) -> (f32, f32) {
        ROOT_F32
    }
    fn root(_: f64) -> (f64, f64) {
        ROOT_F64
    }

    fn pi_low(_: f32) -> f32 {
        PI_LOW_F32
    }
    fn pi_low(_: f64) -> f64 {
        PI_LOW_F64
    }

    fn bend(t: f32) -> f32 {
        horner(t, BEND_P_F32) / horner(t, BEND_Q_F32)
    }
    fn bend(t: f64) -> f64 {
        horner(t, BEND_P_F64) / horner(t, BEND_Q_F64)
    }

    const ROOT_F32: (f32, f32) = (1.4616321, 1.243815e-8);
    const ROOT_F64: (f64, f64) = (1.4616321449683622, 9.549995429965697e-17);
    const PI_LOW_F32: f32 = -8.742278e-8;
    const PI_LOW_F64: f64 = 1.2246467991473532e-16;

    const BEND_P_F32: [f32; 4] = [-0.050021708, -0.08598846, -0.053852122, -0.01251776];
    const BEND_Q_F32: [f32; 5] = [1.0, 2.8629203, 3.161648, 1.607262, 0.3262567];
    const BEND_P_F64: [f64; 9] = [
        -0.050021708381746424,
        -0.26985125867391624,
        -0.5961985395928375,
        -0.7280436418932598,
        -0.548421729491007,
        -0.26471674459660677,
        -0.08100340009053987,
        -0.014577964871714715,
        -0.0012079253809549634,
    ];
    const BEND_Q_F64: [f64; 10] = [
        1.0,
        6.538580640930361,
        18.20844489494281,
        28.750214205471412,
        28.65088783176473,
        18.85332169039025,
        8.26610831394474,
        2.352704232548915,
        0.39960870107815877,
        0.031482744603748336,
    ];
);
