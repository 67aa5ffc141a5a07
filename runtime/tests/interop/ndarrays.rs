//! `ndarray` operands, outputs and results.

use ndarray::{Array2, ArrayD, IxDyn, arr0, array, s};
use ufunc_runtime::{Array, ArrayView, DType, Error, Slice, ufunc};

ufunc!(
    #[types(T = [i32, f64])]
    fn minus<T>(a: T, b: T) -> T {
        a - b
    }
);

fn grid() -> Array2<i32> {
    Array2::from_shape_fn((5, 7), |(row, column)| (10 * row + column * column) as i32)
}

#[test]
fn any_view_is_an_operand() -> Result<(), Error> {
    let grid = grid();
    let (flipped, turned) =
        (grid.slice(s![1..;-1, ..;2]), grid.slice(s![..4, 3..]).reversed_axes());
    assert_eq!(minus(flipped, turned)?.into_ndarray::<i32>()?, (&flipped - &turned).into_dyn());
    assert_eq!(minus(&grid, grid.row(2))?.as_ndarray::<i32>()?, (&grid - &grid.row(2)).into_dyn());
    assert_eq!(minus(&*grid, &arr0(0.5))?.dtype(), DType::F64);
    assert_eq!(minus(grid.slice(s![..0;-1, ..;-1]), 1)?.as_ndarray::<i32>()?.shape(), [0, 7]);
    Ok(())
}

#[test]
fn outputs_are_written_where_they_lie() -> Result<(), Error> {
    let mut image = Array2::<f64>::zeros((2, 4));
    let (even, odd) = image.multi_slice_mut((s![.., ..;2], s![..;-1, 1..;2]));
    minus::with(&array![[1, 2], [3, 4]], 0).run_into(odd)?;
    minus::assign(even, 9)?;
    minus::assign(&mut image, 0.5)?;
    assert_eq!(image + 0.5, array![[-9.0, 3.0, -9.0, 4.0], [-9.0, 1.0, -9.0, 2.0]]);
    Ok(())
}

#[test]
fn conversions_do_not_copy() -> Result<(), Error> {
    let grid = grid();
    let theirs = grid.slice(s![..;-2, 1..;-1]);
    let ours = ArrayView::from(theirs);
    assert_eq!(ours.as_ptr(), Some(theirs.as_ptr().cast()));
    let rows = ours.slice_axis(0, Slice::from(1..))?;
    let back = rows.as_ndarray::<i32>()?;
    assert_eq!(back, theirs.slice(s![1.., ..]).into_dyn());
    assert_eq!(back.as_ptr(), theirs.slice(s![1.., ..]).as_ptr());

    let values = vec![1_u8, 2];
    let start = values.as_ptr();
    assert_eq!(Array::from_vec(values, &[2])?.into_ndarray::<u8>()?.as_ptr(), start);
    Ok(())
}

#[test]
fn wrong_types_and_shapes_are_errors() {
    let result = minus(&grid(), 1).unwrap();
    assert!(matches!(result.as_ndarray::<f64>(), Err(Error::WrongDType { .. })));
    let mut deep = ArrayD::<i32>::zeros(IxDyn(&[1; 65]));
    assert_eq!(minus(&deep, 1).unwrap_err(), Error::TooManyDims(65));
    assert_eq!(minus::assign(&mut deep, 1).unwrap_err(), Error::TooManyDims(65));
    let one = arr0(1.0);
    assert!(matches!(minus(one.broadcast(1 << 62).unwrap(), 1), Err(Error::TooLarge(_))));
}
