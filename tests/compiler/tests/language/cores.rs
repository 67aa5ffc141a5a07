//! Inputs and outputs that are arrays.
#![deny(warnings)]

use runtime::{Arange, Array, Complex, DType, Error, Slice, f16, ufunc};
use ufunc_compiler_tests::check::{assert_on_each_device, column};

ufunc!(
    #[types(T = [i32, f16, f32, f64])]
    fn apply<T>(#[param(default = 1)] gain: T, matrix: [[T; 3]; 2], point: [T; 3]) -> [T; 2] {
        let mut image = [T::ZERO; 2];
        for row in 0..2 {
            for at in 0..3 {
                image[row] += gain * matrix[row][at] * point[at];
            }
        }
        image
    }

    #[types]
    fn grey(pixel: [u8; 4]) -> u8 {
        ((77 * pixel[0] as u32 + 150 * pixel[1] as u32 + 29 * pixel[2] as u32) >> 8) as u8
    }

    #[types]
    fn swap(pair: [Complex<f32>; 2], scale: f32) -> ([Complex<f32>; 2], [bool; 3], f32) {
        let signs = [pair[0].re < 0.0, pair[1].re < 0.0, scale < 0.0];
        ([pair[1] * scale, pair[0] * scale], signs, pair[0].im)
    }

    #[types]
    fn rolled(v: [i32; 3], steps: u32) -> [i32; 3] {
        let mut v = v;
        for _ in 0..steps {
            v = [v[1], v[2], v[0]];
        }
        v
    }
);

const MATRIX: [[i32; 3]; 2] = [[1, 2, 3], [-4, 5, 0]];

fn points(count: i32) -> Vec<[i32; 3]> {
    (0..count).map(|at| [at % 7, at % 11 - 5, at % 3]).collect()
}

fn image([x, y, z]: [i32; 3]) -> [i32; 2] {
    MATRIX.map(|[a, b, c]| a * x + b * y + c * z)
}

fn rows<T: runtime::Element, const N: usize>(rows: impl IntoIterator<Item = [T; N]>) -> Array {
    let rows = Vec::from_iter(rows);
    Array::from_vec(rows.concat(), &[rows.len(), N]).unwrap()
}

#[test]
fn nested_slices_are_operands() -> Result<(), Error> {
    let (points, mut images) = (points(5), vec![[0; 2]; 5]);
    apply::with(&MATRIX, &points).run_into(&mut images)?;
    assert_eq!(images, Vec::from_iter(points.iter().copied().map(image)));
    assert_eq!(apply(&vec![MATRIX; 4], &points[..1])?.shape(), [4, 2]);
    assert_eq!(apply(&MATRIX, &points[..0])?.shape(), [0, 2]);
    assert_eq!(apply(&MATRIX, &[1, 1, 1])?.to_vec::<i32>()?, [6, 1]);
    assert_eq!(apply::scalar(2, MATRIX, [1, 1, 1]), [12, 2]);
    assert_eq!(apply::UFUNC.core_shapes(), [&[2, 3][..], &[3], &[2]]);
    Ok(())
}

#[test]
fn cores_have_any_strides_and_take_casts() {
    for count in [1, 4099] {
        let expected = || rows(points(count).into_iter().map(image)).astype(DType::F32).unwrap();
        let backwards = rows(points(count).into_iter().map(|[x, y, z]| [z, y, x]));
        let planes = backwards.transpose().to_contiguous().unwrap().astype(DType::I8).unwrap();
        let matrix = rows(MATRIX).transpose().to_contiguous().unwrap().astype(DType::F32).unwrap();
        assert_on_each_device(
            |device| {
                let (planes, matrix) = (planes.to_device(device)?, matrix.to_device(device)?);
                let points = planes.transpose();
                let points = points.slice_axis(1, Slice::ALL.step(-1))?;
                let call = || apply::with(matrix.transpose(), &points).strict();
                let mut given = Array::zeros(&[2, count as usize], DType::F64, device)?;
                call().run_into(given.view_mut().transpose())?;
                Ok([call().run()?, given.transpose().astype(DType::F32)?])
            },
            [expected(), expected()],
        );
    }
}

#[test]
fn half_floats_are_held_wide() {
    let half = |array: Array| array.astype(DType::F16).unwrap();
    let (matrix, point) = (half(rows([[2048, 1, 1], [0, 0, 1]])), half(column([1, 1, 1])));
    assert_on_each_device(
        |device| {
            Ok([apply::with(&matrix.to_device(device)?, &point.to_device(device)?)
                .strict()
                .run()?])
        },
        [column([2050.0, 1.0].map(f16::from_f32))],
    );
}

#[test]
fn bytes_under_a_mask() {
    let pixels = Vec::from_iter((0..1001_u32).map(|at| at.wrapping_mul(0x9e37_79b9).to_le_bytes()));
    let keep = |at: usize| !at.is_multiple_of(3);
    let greys = || pixels.iter().map(|&pixel| -> u8 { grey::scalar(pixel) });
    assert_on_each_device(
        |device| {
            let pixels = rows(pixels.clone()).to_device(device)?;
            let mask = column((0..1001).map(keep)).to_device(device)?;
            let call = || grey::with(&pixels).strict();
            Ok([call().run()?, call().mask(&mask).run()?])
        },
        [column(greys()), column(greys().enumerate().map(|(at, grey)| grey * u8::from(keep(at))))],
    );
}

#[test]
fn complex_numbers_bools_and_several_outputs() {
    let pair = |at: i16| [Complex::new(f32::from(at), 1.0), Complex::new(f32::from(-at), 2.0)];
    let all = || (-40..41).map(pair);
    assert_on_each_device(
        |device| swap::with(&rows(all()).to_device(device)?, -2).strict().run().map(Into::into),
        [
            rows(all().map(|[a, b]| [b * -2.0, a * -2.0])),
            rows(all().map(|[a, b]| [a.re < 0.0, b.re < 0.0, true])),
            column(all().map(|[a, _]| a.im)),
        ],
    );
}

#[test]
fn in_place_in_formulas_and_around_loops() {
    let turned = |(mut point, steps): ([i32; 3], usize)| {
        point.rotate_left(steps % 3);
        point
    };
    let expected = || points(70).into_iter().zip(0..).map(turned);
    assert_on_each_device(
        |device| {
            let (mut v, matrix) =
                (rows(points(70)).to_device(device)?, rows(MATRIX).to_device(device)?);
            let steps = || Arange::new(&[70], DType::U32);
            let fused = (apply::with(&matrix, rolled::lazy(&v * 2, steps())).strict().run_lazy()
                / 2)
            .run()?;
            rolled::assign(&mut v, steps())?;
            Ok([v, fused])
        },
        [rows(expected()), rows(expected().map(image)).astype(DType::F64).unwrap()],
    );
}

#[test]
fn cores_never_broadcast() {
    let message = |result: Result<Array, Error>| result.unwrap_err().to_string();
    let expected = "apply: the shape of input `point` must end with [3], but is [1]";
    assert!(message(apply(&MATRIX, &[1])).contains(expected));
    assert!(message(apply(&MATRIX, 1)).contains("must end with [3], but is []"));
    let short = apply::with(&MATRIX, &[1, 2, 3]).run_into(&mut [0; 3]).unwrap_err();
    assert!(short.to_string().contains("output 0 must end with [2]"));
    let v = column([1, 2, 3]);
    assert!(message(rolled::UFUNC.reduce(&v).run()).contains("one with core dimensions"));
    assert!(message(rolled::UFUNC.outer(&v, 1).run()).contains("`outer` needs"));
}
