//! Random cases. Values are small integers, on which every dtype is exact or wraps, so one reference
//! in `i64` serves all of them and any order of operations.

use std::fmt;
use std::iter::zip;

use fastrand::Rng;
use ufunc_runtime::DType::{self, *};
use ufunc_runtime::{
    Array, ArrayRef, ArrayView, ArrayViewMut, Device, Error, Slice, Ufunc, astype,
};

use crate::Outcome;
use crate::support::on_each_device;
use crate::ufuncs::{abs_max, add, bare_add, horner, larger, subtract};

/// Runs `case` with many seeds on the CPU, and with fewer on a GPU, where most need a new shader.
pub fn for_each_seed(count: u64, case: impl Fn(&mut Rng, &Device) -> Outcome) -> Outcome {
    on_each_device(|device| {
        let count = if device.is_cpu() { count } else { count / 20 };
        (0..count).try_for_each(|seed| case(&mut Rng::with_seed(seed), device))
    })
}

/// A binary ufunc, and what it means.
pub struct Function {
    pub ufunc: &'static Ufunc,
    pub apply: fn(i64, i64) -> i64,
    pub identity: Option<i64>,
    pub is_reorderable: bool,
    pub dtypes: &'static [DType],
}

static FUNCTIONS: [Function; 6] = [
    Function {
        ufunc: add::UFUNC,
        apply: |a, b| a + b,
        identity: Some(0),
        is_reorderable: true,
        dtypes: &[I8, U8, I16, I32, I64, F16, BF16, F32, F64, C64, C128],
    },
    Function {
        ufunc: bare_add::UFUNC,
        apply: |a, b| a + b,
        identity: None,
        is_reorderable: true,
        dtypes: &[I16, I32, F32],
    },
    Function {
        ufunc: larger::UFUNC,
        apply: i64::max,
        identity: None,
        is_reorderable: true,
        dtypes: &[I8, I32, I64, F16, F32],
    },
    Function {
        ufunc: abs_max::UFUNC,
        apply: |a, b| a.abs().max(b.abs()),
        identity: Some(0),
        is_reorderable: true,
        dtypes: &[I16, I32, F32],
    },
    Function {
        ufunc: horner::UFUNC,
        apply: |a, b| a.wrapping_mul(3).wrapping_add(b),
        identity: None,
        is_reorderable: false,
        dtypes: &[I8, I16, I32, I64],
    },
    Function {
        ufunc: subtract::UFUNC,
        apply: |a, b| a - b,
        identity: None,
        is_reorderable: false,
        dtypes: &[F16, F32],
    },
];

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// A function, the dtype of one of its loops, and a dtype for its input, which is often the same.
pub fn function(rng: &mut Rng) -> (&'static Function, DType, DType) {
    let function = &FUNCTIONS[rng.usize(..FUNCTIONS.len() + 2) % FUNCTIONS.len()];
    let dtype = pick(rng, function.dtypes);
    let other = pick(rng, &[Bool, I8, I16, I32, I64]);
    (function, dtype, pick(rng, &[dtype, dtype, other]))
}

/// A shape of up to `limit` elements, with lengths on both sides of the drivers' thresholds.
pub fn shape(rng: &mut Rng, ndim: usize, limit: usize) -> Vec<usize> {
    let mut room = limit;
    let mut shape = Vec::from_iter((0..ndim).map(|_| {
        let scale = pick(rng, &[1, 4, 4, 20, 70, 300, 1100, 5000, 40_000]).min(room);
        let len = if rng.u8(..4) == 0 {
            1 << scale.ilog2()
        } else {
            rng.usize(scale.div_ceil(2)..=scale)
        };
        room /= len;
        len
    }));
    rng.shuffle(&mut shape);
    shape
}

/// `axis`, counted from either end.
pub fn spell(rng: &mut Rng, axis: usize, ndim: usize) -> isize {
    axis as isize - if rng.bool() { 0 } else { ndim as isize }
}

/// The row-major position of each element of `shape` in an array that broadcasts to it.
pub fn positions_in(smaller: &[usize], shape: &[usize]) -> Vec<usize> {
    let positions = Vec::from_iter(0..smaller.iter().product::<usize>() as i64);
    let repeated = ArrayView::from_slice(&positions, smaller).unwrap().broadcast(shape).unwrap();
    repeated.to_vec::<i64>().unwrap().into_iter().map(|position| position as usize).collect()
}

/// An array whose axes are permuted, stepped, reversed and padded at random.
pub struct Scattered {
    base: Array,
    slices: Vec<Slice>,
    order: Vec<usize>,
}

impl Scattered {
    /// An array of small values, which every signed dtype holds.
    pub fn new(rng: &mut Rng, device: &Device, dtype: DType, shape: &[usize]) -> Scattered {
        // The extremes are rare, so that a maximum depends on single elements.
        Scattered::with(rng, device, dtype, shape, |rng| match dtype {
            Bool => rng.i64(0..=1),
            _ if rng.u8(..) < 2 => rng.i64(-20..=20),
            _ => rng.i64(-2..=2),
        })
    }

    pub fn with(
        rng: &mut Rng,
        device: &Device,
        dtype: DType,
        shape: &[usize],
        mut value: impl FnMut(&mut Rng) -> i64,
    ) -> Scattered {
        let mut order = Vec::from_iter(0..shape.len());
        if rng.bool() {
            rng.shuffle(&mut order);
        }
        let (mut stored, mut slices) = (shape.to_vec(), vec![Slice::ALL; shape.len()]);
        if rng.bool() {
            for (len, slice) in zip(&mut stored, &mut slices) {
                (*len, *slice) = match rng.u8(..6) {
                    0 => (*len, Slice::ALL.step(-1)),
                    1 => (*len * 2, Slice::ALL.step(pick(rng, &[2, -2]))),
                    2 => (*len + 1, Slice::from(1..)),
                    _ => (*len, Slice::ALL),
                };
            }
        }
        let mut base_shape = stored.clone();
        zip(&order, stored).for_each(|(&axis, len)| base_shape[axis] = len);
        let values = Vec::from_iter((0..base_shape.iter().product()).map(|_: usize| value(rng)));
        let base = Array::from_vec(values, &base_shape).unwrap().astype(dtype).unwrap();
        Scattered { base: base.to_device(device).unwrap(), slices, order }
    }

    pub fn view(&self) -> ArrayView<'_> {
        self.base.permute(&self.order).unwrap().slice(self.slices.clone()).unwrap()
    }

    pub fn view_mut(&mut self) -> ArrayViewMut<'_> {
        self.base.view_mut().permute(&self.order).unwrap().slice(self.slices.clone()).unwrap()
    }

    /// Checks that `write` puts `expected` in the array, and changes nothing around it.
    pub fn check_write(
        &mut self,
        expected: &ArrayRef,
        context: fmt::Arguments<'_>,
        write: impl FnOnce(ArrayViewMut<'_>) -> Outcome,
    ) -> Outcome {
        let base = self.base.to_device(&Device::cpu())?;
        let mut twin = Scattered { base, slices: self.slices.clone(), order: self.order.clone() };
        astype::with(expected).dtype(twin.base.dtype()).run_into(twin.view_mut())?;
        write(self.view_mut())?;
        assert_same(&self.base, &twin.base, context);
        Ok(())
    }
}

/// The elements of `array` in row-major order.
pub fn integers(array: &ArrayRef) -> Vec<i64> {
    array.to_device(&Device::cpu()).unwrap().astype(I64).unwrap().into_vec().unwrap()
}

/// Checks a method's new result, or else what it writes to an output, against `values` as `dtype`.
pub fn check_result(
    (rng, device): (&mut Rng, &Device),
    (values, shape, dtype): (Vec<i64>, &[usize], DType),
    context: fmt::Arguments<'_>,
    run: impl FnOnce() -> Result<Array, Error>,
    run_into: impl FnOnce(ArrayViewMut<'_>) -> Outcome,
) -> Outcome {
    let expected = Array::from_vec(values, shape)?.astype(dtype)?;
    if rng.bool() {
        assert_same(&*run()?, &expected, context);
        return Ok(());
    }
    let dtype = pick(rng, &[dtype, dtype, I16]);
    Scattered::new(rng, device, dtype, shape).check_write(&expected, context, run_into)
}

pub fn assert_same(found: &ArrayRef, expected: &ArrayRef, context: fmt::Arguments<'_>) {
    assert_eq!((found.dtype(), found.shape()), (expected.dtype(), expected.shape()), "{context}");
    let mut pairs = zip(integers(found), integers(expected)).enumerate();
    let difference = pairs.find(|(_, (found, expected))| found != expected);
    assert_eq!(difference, None, "(position, (found, expected)) of {context}");
}
