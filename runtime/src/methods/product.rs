//! Products of floats, with the exponent carried apart.
//!
//! A tree multiplies factors that a left fold never would, so one branch could overflow while another
//! is zero, and give NaN. Here a state is a fraction near 1 and a power of two, so only the end result
//! can overflow or underflow. Scaling by a power of two is exact, so it changes no other bits.

use bytemuck::Pod;
use ufunc_plan::job::{Accumulator, Start};
use ufunc_plan::{Function, Value};

use super::accumulator::Combining;
use crate::{Complex, DType, Ufunc};

crate::ufunc!(
    /// No sum of two exponents within this bound overflows.
    const MAX_EXPONENT: i32 = (1 << 30) - 64;

    #[types(T = [float])]
    fn split<T>(x: T) -> (T, i32) {
        x.frexp()
    }
    #[types(T = [f32, f64])]
    fn split<T>(z: Complex<T>) -> (Complex<T>, i32) {
        let (_, exponent) = z.re.abs().max(z.im.abs()).frexp();
        (Complex::new(z.re.ldexp(-exponent), z.im.ldexp(-exponent)), exponent)
    }

    // Fractions lie from 1/2 to 1, where nothing is subnormal.
    #[types(T = [float])]
    #[flush_safe]
    fn multiply<T>(a: T, a_exponent: i32, b: T, b_exponent: i32) -> (T, i32) {
        let product = a * b;
        let (scale, shift) = if product.abs() < 0.5 { (2.0, -1) } else { (1.0, 0) };
        (product * scale, (a_exponent + b_exponent + shift).clamp(-MAX_EXPONENT, MAX_EXPONENT))
    }
    // The larger part of a fraction lies from 1/8 to 8.
    #[types(T = [f32, f64])]
    fn multiply<T>(
        a: Complex<T>,
        a_exponent: i32,
        b: Complex<T>,
        b_exponent: i32,
    ) -> (Complex<T>, i32) {
        let product = a * b;
        let size = product.re.abs().max(product.im.abs());
        let (scale, shift) = if size < 0.125 {
            (32.0, -5)
        } else if size > 8.0 {
            (0.03125, 5)
        } else {
            (1.0, 0)
        };
        (product.scale(scale), (a_exponent + b_exponent + shift).clamp(-MAX_EXPONENT, MAX_EXPONENT))
    }

    #[types(T = [float])]
    fn join<T>(fraction: T, exponent: i32) -> T {
        fraction.ldexp(exponent)
    }
    #[types(T = [f32, f64])]
    fn join<T>(fraction: Complex<T>, exponent: i32) -> Complex<T> {
        Complex::new(fraction.re.ldexp(exponent), fraction.im.ldexp(exponent))
    }
);

/// What takes the place of `plain`, if that is a reorderable product of floats, whoever defined it.
pub(crate) fn with_exponent_apart(plain: &Accumulator) -> Option<Combining> {
    let dtype = plain.state()[0];
    let function = |ufunc: &Ufunc| {
        let selected = ufunc.definition.loops.iter().find(|one| one.inputs[0] == dtype)?;
        Some(Function::Loop(ufunc.definition, selected))
    };
    let lift = function(split::UFUNC)
        .filter(|_| plain.is_reorderable && plain.combine.function.is_multiplication())?;
    let state = |values: &Vec<Value>| match dtype {
        DType::F64 => split_value::<f64>(values[0], split::scalar),
        DType::C64 => split_value::<Complex<f32>>(values[0], split::scalar),
        DType::C128 => split_value::<Complex<f64>>(values[0], split::scalar),
        _ => split_value::<f32>(values[0], split::scalar),
    };
    let accumulator = Accumulator {
        combine: function(multiply::UFUNC)?.into(),
        finish: Some(function(join::UFUNC)?.into()),
        is_reorderable: true,
        start: if let Start::State(initial) = &plain.start {
            Start::State(state(initial))
        } else {
            Start::First
        },
        filler: plain.filler.as_ref().map(state),
    };
    Some(Combining { lift, accumulator })
}

fn split_value<T: Pod>(value: Value, split: fn(T) -> (T, i32)) -> Vec<Value> {
    let (fraction, exponent) = split(bytemuck::pod_read_unaligned(&value.0[..size_of::<T>()]));
    vec![Value::new(fraction), Value::new(exponent)]
}
