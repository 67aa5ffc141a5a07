//! Layouts, masks, casts and tables give the CPU's results, and leave all other elements alone.

use fastrand::Rng;
use ufunc_runtime::{Array, ArrayView, ArrayViewMut, Casting, DType, Device, Out, Slice, ufunc};

use crate::support::{assert_same, full, plain, random, sum};

ufunc!(
    #[types(T = [u8, f32])]
    fn exchange<T>(a: T, b: T) -> (T, T) {
        (b, a + a)
    }

    #[types(T = [bool, i8, u16, i64, f16, f32, complex])]
    fn look_up<T>(index: u8, #[param] fallback: T, #[param] table: &[T]) -> T {
        if (index as usize) < table.len() + 2 { table[index as usize] } else { fallback }
    }
);

/// A view of part of an array, which can be taken on any device.
#[derive(Debug)]
struct Window {
    whole: Vec<usize>,
    slices: Vec<Slice>,
    transposed: bool,
}

impl Window {
    /// A window of `shape`, with guard elements around and often inside it.
    fn random(rng: &mut Rng, shape: &[usize], may_broadcast: bool) -> Window {
        let (tidy, transposed) = (rng.bool(), rng.u8(..4) == 0);
        let axis = |(axis, &len): (usize, &usize)| {
            let len = if may_broadcast && rng.u8(..4) == 0 { 1 } else { len };
            let step: isize = if tidy { 1 } else { [1, 1, 2, -1, -3][rng.usize(..5)] };
            let margin = if tidy { [16, 0][axis.min(1)] } else { rng.usize(1..4) };
            let (low, high) =
                (margin as isize, (margin + (len - 1) * step.unsigned_abs()) as isize);
            let (start, stop) = if step > 0 { (low, high + 1) } else { (high, low - 1) };
            (high as usize + 1 + margin, Slice::new(Some(start), Some(stop), step))
        };
        let mut stored = shape.to_vec();
        if transposed {
            stored.reverse();
        }
        let (whole, slices) = stored.iter().enumerate().map(axis).unzip();
        Window { whole, slices, transposed }
    }

    fn of<'a>(&self, array: &'a Array) -> ArrayView<'a> {
        let view = array.view().slice(self.slices.clone()).unwrap();
        if self.transposed { view.transpose() } else { view }
    }

    fn of_mut<'a>(&self, array: &'a mut Array) -> ArrayViewMut<'a> {
        let view = array.view_mut().slice(self.slices.clone()).unwrap();
        if self.transposed { view.transpose() } else { view }
    }
}

/// Adds two random windows into a third, on `device` and on the CPU.
pub fn check_random_call(
    device: &Device,
    rng: &mut Rng,
    shape: &[usize],
    dtypes: [DType; 3],
    strict: bool,
) {
    let windows =
        [true, true, false, true].map(|may_broadcast| Window::random(rng, shape, may_broadcast));
    let dtypes = [dtypes[0], dtypes[1], dtypes[2], DType::Bool];
    let arrays = [0, 1, 2, 3].map(|operand| random(rng, dtypes[operand], &windows[operand].whole));
    let (masked, in_place) = (rng.u8(..3) == 0, rng.u8(..4) == 0);
    let run = |device: &Device| {
        let [a, b, mut out, mask] = arrays.each_ref().map(|array| array.to_device(device).unwrap());
        let (a, b, mask) = (windows[0].of(&a), windows[1].of(&b), windows[3].of(&mask));
        let call = if in_place { sum::with(Out(0), &b) } else { sum::with(&a, &b) };
        let call = if masked { call.mask(&mask) } else { call };
        let call = if strict { call.strict() } else { call };
        call.casting(Casting::Unsafe).run_into(windows[2].of_mut(&mut out)).unwrap();
        out
    };
    assert_same(&run(device), &run(&Device::cpu()), (dtypes, masked, in_place, &windows));
}

/// Runs `work` on copies of `array` on the CPU and on the GPU, and compares all that they hold then.
fn check_in_place(array: &Array, work: impl Fn(&mut Array)) {
    let Some(device) = full() else { return };
    let [found, expected] = [&device, &Device::cpu()].map(|device| {
        let mut copy = array.to_device(device).unwrap();
        work(&mut copy);
        copy
    });
    assert_same(&found, &expected, array);
    assert_eq!(device.fallback_count(), 0);
}

#[test]
fn random_layouts_masks_and_dtypes() {
    let (Some(full), Some(plain)) = (full(), plain()) else { return };
    let mut rng = Rng::with_seed(6);
    let rounds = if full.gpu_info().unwrap().is_hardware { 450 } else { 90 };
    for round in 0..rounds {
        let shape: Vec<_> =
            (0..rng.usize(1..4)).map(|_| [1, 3, 4, 7, 16, 18, 32][rng.usize(..7)]).collect();
        let common = DType::ALL[round % DType::ALL.len()];
        let dtypes = [(); 3]
            .map(|()| if rng.u8(..4) == 0 { *rng.choice(DType::ALL).unwrap() } else { common });
        check_random_call(
            if round % 4 == 0 { &plain } else { &full },
            &mut rng,
            &shape,
            dtypes,
            true,
        );
    }
}

#[test]
fn contiguous_runs_of_every_length_and_offset() {
    for dtype in [DType::U8, DType::F16, DType::F32, DType::I64] {
        check_in_place(&random(&mut Rng::with_seed(7), dtype, &[40, 64]), |array| {
            for (len, row) in array.view_mut().unstack(0).unwrap().into_iter().enumerate() {
                let start = [0, 16, 3][len % 3];
                sum::assign(row.slice_axis(0, start..start + len).unwrap(), 3).unwrap();
            }
        });
    }
}

#[test]
fn a_long_run_at_an_odd_offset() {
    check_in_place(&random(&mut Rng::with_seed(8), DType::I8, &[70_001]), |array| {
        sum::assign(array.view_mut().slice_axis(0, 5..69_990).unwrap(), 3).unwrap();
    });
}

#[test]
fn transposed_inputs_in_whole_and_ragged_tiles() {
    let mut rng = Rng::with_seed(9);
    for (dtype, [rows, columns]) in
        [(DType::F32, [256, 288]), (DType::F32, [301, 333]), (DType::U8, [270, 400])]
    {
        let other = random(&mut rng, dtype, &[columns, 2, rows]);
        check_in_place(&random(&mut rng, dtype, &[rows, 2, columns]), |array| {
            let other = other.to_device(&array.device()).unwrap();
            sum::assign(array, other.transpose()).unwrap();
        });
    }
}

#[test]
fn several_views_of_one_buffer() {
    for dtype in [DType::U8, DType::F32] {
        let image = random(&mut Rng::with_seed(10), dtype, &[101, 3]);
        check_in_place(&image, |image| {
            let [red, green, blue] = image.view_mut().unstack(1).unwrap().try_into().unwrap();
            exchange::with(&blue, Out(0)).run_into((red, green)).unwrap();
        });
        check_in_place(&image, |image| {
            let (head, tail) = image.view_mut().reshape(&[303]).unwrap().split_at(0, 150).unwrap();
            exchange::with(Out(0), Out(1))
                .run_into((head, tail.slice_axis(0, ..150).unwrap()))
                .unwrap();
        });
        check_in_place(&image, |image| {
            let (head, tail) = image.view_mut().reshape(&[303]).unwrap().split_at(0, 151).unwrap();
            sum::assign(head, &tail.slice_axis(0, ..151).unwrap()).unwrap();
        });
    }
}

#[test]
fn many_axes_need_more_arguments_than_immediates_hold() {
    let mut rng = Rng::with_seed(11);
    let other = random(&mut rng, DType::I32, &[2; 14]);
    check_in_place(&random(&mut rng, DType::I32, &[2; 14]), |array| {
        let other = other.to_device(&array.device()).unwrap();
        sum::assign(array, other.transpose()).unwrap();
    });
}

#[test]
fn tables_and_parameters() {
    use DType::{Bool, C64, C128, F16, F32, I8, I64, U16};
    let Some(device) = full() else { return };
    let mut rng = Rng::with_seed(12);
    let indices = random(&mut rng, DType::U8, &[1000]);
    for dtype in [Bool, I8, U16, I64, F16, F32, C64, C128] {
        let table = random(&mut rng, dtype, &[210]);
        for len in [0, 200] {
            let [found, expected] = [&device, &Device::cpu()].map(|device| {
                let (indices, table) =
                    (indices.to_device(device).unwrap(), table.to_device(device).unwrap());
                let table = table.slice_axis(0, 3..3 + len).unwrap();
                look_up::with(&indices, true, &table).dtype(dtype).strict().run().unwrap()
            });
            assert_same(&found, &expected, (dtype, len));
        }
    }
}
