//! `#[reduction]`.
#![deny(warnings)]

use runtime::{Arange, Array, Complex, DType, Device, Error, Expr, f16, ufunc};
use ufunc_compiler_tests::check::{assert_on_each_device, column};

ufunc!(
    #[types(T = [f32, f64])]
    #[reduction(identity = (T::INFINITY, 0), combine = nearer, finish = place)]
    pub fn nearest<T>(x: T, y: T, #[index] i: u32) -> (T, u32) {
        ((x - y).abs(), i)
    }
    fn nearer<T>(a: (T, u32), b: (T, u32)) -> (T, u32) {
        if b.0 < a.0 || (b.0 == a.0 && b.1 < a.1) { b } else { a }
    }
    fn place<T>(best: (T, u32)) -> u32 {
        best.1
    }

    #[types(T = [i8, f16, f32])]
    #[reduction(combine = wider)]
    fn range<T>(x: T) -> (T, T) {
        (x, x)
    }
    fn wider<T>(a: (T, T), b: (T, T)) -> (T, T) {
        (a.0.min(b.0), a.1.max(b.1))
    }

    #[types(T = [f16, f32, Complex<f32>])]
    #[reduction(identity = T::ZERO, combine = plus, axis = -1)]
    fn total<T>(x: T) -> T {
        x
    }
    fn plus<T>(a: T, b: T) -> T {
        a + b
    }

    enum Side {
        Left,
        Both,
        Right,
    }
    struct Cloud {
        sum: [i32; 2],
        count: usize,
        side: Side,
    }

    #[types]
    #[reduction(combine = joined, finish = centre)]
    fn centroid(
        #[param(default = [1, 1])] scale: [i32; 2],
        point: [i32; 2],
        #[param] weights: &[i32],
        #[index] i: u8,
        #[param(default = 1000)] limit: u32,
    ) -> Cloud {
        let weight = weights[i as usize];
        let side = if point[0] < 0 { Side::Left } else { Side::Right };
        Cloud { sum: [weight * point[0], weight * point[1]], count: 1, side }
    }
    fn joined(a: Cloud, b: Cloud, limit: u32) -> Cloud {
        Cloud {
            sum: [a.sum[0] + b.sum[0], a.sum[1] + b.sum[1]],
            count: (a.count + b.count).min(limit as usize),
            side: if a.side == b.side { a.side } else { Side::Both },
        }
    }
    fn centre(cloud: Cloud, scale: [i32; 2]) -> ([i32; 2], u32, i32) {
        ([cloud.sum[0] * scale[0], cloud.sum[1] * scale[1]], cloud.count as u32, cloud.side as i32)
    }

    #[types]
    #[reduction(identity = [0; 8], combine = add_bins)]
    fn octants(x: u32) -> [u32; 8] {
        let mut bins = [0; 8];
        bins[x as usize % 8] = 1;
        bins
    }
    fn add_bins(mut a: [u32; 8], b: [u32; 8]) -> [u32; 8] {
        for at in 0..8 {
            a[at] += b[at];
        }
        a
    }

    #[types]
    #[reduction(identity = (0.0, 0.0), combine = drift)]
    fn rounding(x: f32) -> (f32, f32) {
        (x, x * x)
    }
    fn drift(a: (f32, f32), b: (f32, f32)) -> (f32, f32) {
        (a.0 + b.0, a.1 + b.1)
    }

    #[types]
    #[reduce(identity = 0, reorderable)]
    fn add(a: f32, b: f32) -> f32 {
        a + b
    }
);

ufunc!(
    use add;

    #[types]
    #[reduction(identity = 0.0, combine = add)]
    fn dot(a: f32, b: f32) -> f32 {
        a * b
    }
);

/// Whole numbers below 101, with many ties.
fn scattered(shape: &[usize]) -> Array {
    let len = shape.iter().product::<usize>() as u32;
    let values = (0..len).map(|at| ((at.wrapping_mul(0x9e37_79b9) >> 8) % 101) as f32);
    Array::from_vec(values.collect(), shape).unwrap()
}

fn shaped<T: runtime::Element>(values: impl IntoIterator<Item = T>, shape: &[usize]) -> Array {
    Array::from_vec(values.into_iter().collect(), shape).unwrap()
}

#[test]
fn an_index_is_the_row_major_position_along_the_reduced_axes() {
    let x = scattered(&[5, 3, 700]);
    let values = x.to_vec::<f32>().unwrap();
    let first =
        |line: Vec<f32>| (0..).zip(line).min_by_key(|(_, x)| (x - 50.0).abs() as u32).unwrap().0;
    let at = |i: usize, j: usize, k: usize| values[(i * 3 + j) * 700 + k];
    let outer = |j| first((0..3500).map(|n| at(n / 700, j, n % 700)).collect());
    let whole = first((0..10_500).map(|n| at(n % 5, n / 5 % 3, n / 15)).collect());
    assert_on_each_device(
        |device| {
            let x = x.to_device(device)?;
            let call = || nearest::with(&x, 50).strict();
            Ok([
                call().axis(-1).run()?,
                call().axis(0).keepdims(true).run()?,
                call().axes([2, 0]).run()?,
                nearest::with(x.transpose(), 50).strict().run()?,
            ])
        },
        [
            shaped::<u32>(values.chunks(700).map(|row| first(row.to_vec())), &[5, 3]),
            shaped(
                (0..2100).map(|n| first((0..5).map(|i| values[i * 2100 + n]).collect())),
                &[1, 3, 700],
            ),
            column((0..3).map(outer)),
            shaped([whole], &[]),
        ],
    );
}

#[test]
fn inputs_broadcast_and_a_mask_leaves_elements_out() {
    let (centres, points) = (column([0.0_f32, 4.0, 9.0]), shaped([1.0_f32, 8.0, 5.0], &[3, 1]));
    let mask = shaped([true, true, true, true, true, false, false, false, false], &[3, 3]);
    assert_on_each_device(
        |device| {
            let [centres, points, mask] =
                [&centres, &points, &mask].map(|one| one.to_device(device));
            let (centres, points) = (centres?, points?);
            let call = || nearest::with(&centres, &points).axis(1).strict();
            Ok([call().run()?, call().mask(&mask?).run()?])
        },
        [column([0_u32, 2, 1]), column([0_u32, 1, 0])],
    );
}

#[test]
fn a_tuple_gives_several_outputs() {
    let x = shaped([3_i8, -7, 5, 100, -128, 0], &[2, 3]);
    for dtype in [DType::I8, DType::F16] {
        let cast = |array: &Array| array.astype(dtype).unwrap();
        assert_on_each_device(
            |device| {
                range::with(&cast(&x).to_device(device)?).axis(1).strict().run().map(Into::into)
            },
            [cast(&column([-7, -128])), cast(&column([5, 100]))],
        );
    }
}

#[test]
fn a_state_is_any_value_and_stages_take_parameters() {
    let points = shaped([-1, 2, -3, 4, -5, 6, 1, 1, -1, 1, 1, 1], &[2, 3, 2]);
    assert_on_each_device(
        |device| {
            let (points, weights) =
                (points.to_device(device)?, column([1, 10, 100]).to_device(device)?);
            let call = centroid::with(&points, &weights).scale([1, -1]).limit(2);
            call.axis(-1).strict().run().map(Into::into)
        },
        [shaped([-531, -642, 91, -111], &[2, 2]), column([2_u32, 2]), column([0, 1])],
    );
}

#[test]
fn an_array_state_is_a_core_of_the_output() {
    assert_on_each_device(
        |device| {
            let call = |len| octants::with(Arange::new(&[len], DType::U32)).device(device).strict();
            Ok([call(40_003).run()?, call(0).keepdims(true).run()?])
        },
        [column((0..8).map(|at| 5000 + u32::from(at < 3))), shaped([0_u32; 8], &[1, 8])],
    );
}

#[test]
fn states_combine_in_the_order_of_reduce() -> Result<(), Error> {
    let x = (&scattered(&[3, 20_011]) / 7.0_f32).run()?;
    for axis in [0, 1] {
        let sum = |x: Expr| add::UFUNC.reduce(x).axis(axis).run();
        assert_on_each_device(
            |device| {
                let x = x.to_device(device)?;
                let (sums, squares) = rounding::with(&x).axis(axis).strict().run()?;
                Ok([sums, squares, dot::with(&x, &x).axis(axis).strict().run()?])
            },
            [sum(&x * 1)?, sum(&x * &x)?, sum(&x * &x)?],
        );
    }
    Ok(())
}

#[test]
fn a_state_is_not_rounded_to_half_precision() -> Result<(), Error> {
    let ones = Array::full(&[2, 3001], 1, DType::F16, &Device::cpu())?;
    assert_eq!(total(&ones)?.to_vec::<f16>()?, [f16::from_f32(3001.0); 2]);
    let z = [Complex::new(1.0_f32, 2.0); 3];
    assert_eq!(total::with(&z).all_axes().run()?.item::<Complex<f32>>()?, z[0] * 3.0);
    Ok(())
}

#[test]
fn reductions_are_steps_of_formulas() -> Result<(), Error> {
    let x = scattered(&[4, 300]);
    let (low, high) = range::with(&x).axis(1).keepdims(true).run()?;
    let scaled = ((&x - &low) / (&high - &low)).run()?;
    assert_on_each_device(
        |device| {
            let x = x.to_device(device)?;
            let (low, high) = range::with(&x).axis(1).keepdims(true).lazy();
            let scaled = (&x - low.clone()) / (high - low);
            let place = nearest::with(scaled.clone(), 0.3).axis(1).strict().lazy();
            Expr::run_all([total::lazy(scaled), place]).map(|all| all.try_into().unwrap())
        },
        [total(&scaled)?, nearest::with(&scaled, 0.3).axis(1).run()?],
    );
    assert!(total::lazy(&x * 2).explain().starts_with("1 pass, 0 temporaries"));
    Ok(())
}

#[test]
fn numbers_empty_axes_and_given_outputs() -> Result<(), Error> {
    assert_eq!(nearest(3.0, 1.0)?.item::<u32>()?, 0);
    assert_eq!(total(shaped::<f32>([], &[2, 0]))?.to_vec::<f32>()?, [0.0; 2]);
    assert_eq!(range::with(shaped::<f32>([], &[0, 2])).axis(1).run()?.0.shape(), [0]);
    let mut x = shaped([1.0_f32, 2.0, 3.0, 4.0], &[2, 2]);
    assert_eq!(total::with(&x).axes([]).run()?.to_vec::<f32>()?, [1.0, 2.0, 3.0, 4.0]);
    let mut wide = [0.0_f64; 2];
    total::with(&x).run_into(&mut wide)?;
    assert_eq!(wide, [3.0, 7.0]);
    assert!(total::with(&wide).dtype(DType::F32).run_into(&mut x).is_err());
    assert_eq!(nearest::scalar(1.0_f32, 3.0_f32, 7_u32), (2.0, 7));
    Ok(())
}

#[test]
fn mistakes() {
    fn message<T>(result: Result<T, Error>) -> String {
        result.err().unwrap().to_string()
    }
    let x = scattered(&[2, 3]);
    assert!(message(range(shaped::<f32>([], &[0]))).contains("cannot reduce an empty axis"));
    assert!(message(range::with(&x).mask(&[true; 3]).run()).contains("under a mask"));
    assert!(matches!(total::with(&x).axis(2).run(), Err(Error::Axis { .. })));
    assert!(message(total::with(&x).axes([1, -1]).run()).contains("more than once"));
    assert!(message(centroid(&vec![[0; 2]; 257], &[1])).contains("256"));
    assert!(message(dot::UFUNC.reduce(&x).run()).contains("not a reduction"));
    assert!(
        message(add::UFUNC.call([1.0.into(), 2.0.into()]).axis(0).run())
            .contains("only a reduction")
    );
}
