//! Constants, structs, enums and aliases, inside and outside their invocation.
#![deny(warnings, unused_qualifications, clippy::pedantic)]
#![allow(clippy::float_cmp, reason = "results are exact")]

use runtime::{Complex, f16, ufunc};
use ufunc_compiler_tests::check::{assert_everywhere, column};
use ufunc_compiler_tests::{Edge, Span, TURNS, UNIT, Window, confine};

mod shapes {
    runtime::ufunc!(
        pub(crate) const ROOT: f32 = (2.0 * f32::PI).sqrt();
        pub(super) const MIXED: ([f16; 2], Complex<f64>, usize, i64) =
            ([0.5, f16::MAX], Complex::I, 3, i64::MIN);
        #[allow(non_upper_case_globals)]
        pub const g: u8 = 9;

        /// Not `Copy`, and with private fields.
        #[derive(Debug, PartialEq)]
        pub struct Polygon<T, const N: usize> {
            corners: [Point<T>; N],
            r#type: u8,
        }

        #[derive(Debug, PartialEq)]
        pub struct Point<T>(pub T, pub T);

        pub type Pair<T> = (T, T);

        #[helper]
        pub fn triangle(side: i32) -> Polygon<i32, 3> {
            Polygon { r#type: g, corners: [Point(0, 0), Point(side, 0), Point(1, 2 * side)] }
        }

        #[helper]
        pub fn J0(x: i32) -> i32 {
            x + 1
        }
    );
}

mod renamed {
    pub use super::shapes::{Point as Corner, *};
}

ufunc!(
    use renamed::{Corner, J0, Pair, Polygon, g, triangle};

    #[types]
    fn measures(side: i32) -> Pair<i32> {
        let shape = triangle(side);
        (twice_area(shape), J0((shape.r#type + g) as i32))
    }

    #[helper]
    fn last(shape: Polygon<i32, 3>) -> Corner<i32> {
        shape.corners[2]
    }

    fn twice_area<T, const N: usize>(Polygon { corners, .. }: Polygon<T, N>) -> T {
        let mut sum = 0;
        for i in 0..N {
            let (Corner(x, y), next) = (corners[i], corners[(i + 1) % N]);
            sum += x * next.1 - y * next.0;
        }
        sum
    }
);

ufunc!(
    use ufunc_compiler_tests::{Edge, Span, TURNS, UNIT, Window, confine};

    const CIRCLE: Window = Span { edge: Edge::Wrap, ..UNIT };

    #[types]
    fn turns(degrees: f32) -> (f32, f32, i8, bool) {
        let x = (degrees as f64 * TURNS) as f32;
        let edge = if x < 0.0 { Edge::Open } else { CIRCLE.edge };
        (confine(x, UNIT), confine(x, CIRCLE), edge as i8, edge > Edge::Clamp)
    }
);

#[test]
fn shared_items_are_rust_items() {
    assert_eq!(TURNS, 1.0 / 360.0);
    assert_eq!(shapes::ROOT, std::f32::consts::TAU.sqrt());
    assert_eq!(shapes::MIXED, ([f16::from_f32(0.5), f16::MAX], Complex::I, 3, i64::MIN));
    assert_eq!(UNIT, Window { ends: [0.0, 1.0], edge: Edge::Clamp });
    assert_eq!((Edge::default(), Edge::Wrap as i32, shapes::g), (Edge::Open, 5, 9));
}

#[test]
fn items_cross_modules() {
    assert_everywhere(measures::UFUNC, &[column([3, -1])], &[column([18, 2]), column([19, 19])]);
}

#[test]
fn items_cross_crates() {
    let expected = [
        column([0.0_f32, 1.0]),
        column([0.75_f32, 0.5]),
        column([-1_i8, 5]),
        column([false, true]),
    ];
    assert_everywhere(turns::UFUNC, &[column([-90.0_f32, 540.0])], &expected);
}

#[test]
fn plain_rust_passes_structs() {
    assert_eq!(confine::scalar(7.0, Span { ends: [2.0_f64, 5.0], edge: Edge::Wrap }), 4.0_f64);
    assert_eq!(last::scalar(shapes::triangle::scalar(4)), shapes::Point(1, 8));
}

#[test]
fn private_items_stay_inside() {
    const LIMIT: u8 = 1;
    struct State(u8);
    ufunc!(
        const LIMIT: u8 = 7;
        struct State {
            level: u8,
        }

        #[types]
        fn capped(x: u8) -> u8 {
            State { level: x.min(LIMIT) }.level
        }
    );
    assert_eq!(capped::scalar(9_u8), 6 + State(LIMIT).0);
}

#[test]
fn items_work_inside_a_function() {
    ufunc!(
        pub enum Side {
            Left,
            Right,
        }
    );
    ufunc!(
        use Side;

        #[types]
        fn shift(x: u8, #[param] side: Side) -> u8 {
            if side == Side::Left { x << 1 } else { x >> 1 }
        }
    );
    assert_eq!(shift(6_u8, Side::Left).unwrap().to_vec::<u8>().unwrap(), [12]);
    assert_eq!(shift::scalar(6_u8, Side::Right), 3);
}
