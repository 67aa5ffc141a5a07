//! Calls across invocations, modules and crates, and names that could clash.

use runtime::{Complex, f16, ufunc};
use ufunc_compiler_tests::check::{assert_everywhere, column};

mod first {
    runtime::ufunc!(
        #[helper]
        pub fn step(x: i32) -> i32 {
            x + 1
        }

        /// Named like a macro of `std`.
        #[types]
        pub(super) fn line(x: i32) -> i32 {
            3 * x
        }
    );
}

macro_rules! twin {
    ($module:ident, $amount:expr, $ty:ty) => {
        mod $module {
            runtime::ufunc!(
                #[helper]
                pub fn step(x: $ty) -> $ty {
                    x + 2 * $amount
                }
            );
        }
    };
}
twin!(second, 2 + 3, i32);
twin!(third, 50, i32);

ufunc!(
    use super::imports::first::{line, step};
    use second::step as second_step;
    use third::step as third_step;
    use ufunc_compiler_tests::totals;

    #[types]
    fn chain(x: i32) -> (i32, i32) {
        totals([line(step(x)), second_step(x), third_step(x)])
    }
);

ufunc!(
    use std::f64::consts::TAU;
    use ufunc_compiler_tests::{energy, lerp};

    #[types(T = [f16, f64])]
    fn blend<T>(x: T) -> T {
        lerp(energy(x), energy(Complex::new(3.0, TAU * 0.0)) as T, 0.5)
    }
);

#[test]
fn helpers_of_one_name_stay_apart() {
    assert_everywhere(
        chain::UFUNC,
        &[column([1])],
        &[column([6 + 11 + 101]), column([6 * 11 * 101])],
    );
}

#[test]
fn imported_overloads_are_chosen_by_type() {
    assert_everywhere(blend::UFUNC, &[column([2.0])], &[column([6.5])]);
    assert_eq!(blend::scalar(f16::ONE), f16::from_f32(5.0));
    assert_eq!(ufunc_compiler_tests::totals::scalar([2, 3, 4]), (9, 24));
}

#[test]
fn invocations_work_inside_a_function() {
    ufunc!(
        #[helper]
        fn double(x: u8) -> u8 {
            2 * x
        }
    );
    ufunc!(
        use double;

        #[types]
        fn quadruple(x: u8) -> u8 {
            double(double(x))
        }
    );
    assert_everywhere(quadruple::UFUNC, &[column([3_u8, 65])], &[column([12_u8, 4])]);
}

#[test]
fn names_that_wgsl_or_generated_code_use_are_free() {
    #[allow(dead_code)]
    struct Option;
    #[allow(dead_code)]
    type Result = ();
    ufunc!(
        #[types]
        fn r#loop(target: f32, filter: f32, #[param(default = 2.0)] r#type: f32) -> f32 {
            let (var, v0, größe) = (target, filter, r#type);
            let call = add_f32(var, v0);
            main(call * größe)
        }

        #[types]
        fn with(with: u8, call0: u8, found0: u8) -> u8 {
            with + call0 + found0
        }

        fn add_f32(a: f32, b: f32) -> f32 {
            a - b
        }

        fn main(übergabe: f32) -> f32 {
            übergabe
        }
    );
    assert_everywhere(r#loop::UFUNC, &[column([5.0_f32]), column([1.0_f32])], &[column([8.0_f32])]);
    assert_eq!((r#loop::UFUNC.name(), with::scalar(1_u8, 2_u8, 3_u8)), ("loop", 6));
}
