//! Arrays with random layouts, and running jobs on them.

use std::iter::zip;
use std::sync::Mutex;

use fastrand::Rng;
use half::f16;
use ufunc_cpu::CpuLevel;
use ufunc_plan::job::{Failure, Operand, Source};
use ufunc_plan::{DType, Job, Value};

/// One list of bytes, aligned for any dtype, for each slot.
#[derive(Clone, Default, PartialEq)]
pub struct Memory(Vec<Vec<u64>>);

impl Memory {
    /// A new array of small random numbers, with `strides` from `offset`.
    pub fn strided(
        &mut self,
        rng: &mut Rng,
        dtype: DType,
        shape: &[usize],
        offset: usize,
        strides: &[isize],
    ) -> Operand {
        let operand = Operand {
            strides: strides.into(),
            ..Operand::new(Source::Memory(self.0.len()), dtype, offset)
        };
        let len = operand.span(shape).end;
        self.0.push(vec![0; (len * dtype.size()).div_ceil(8)]);
        let is_float = matches!(dtype, DType::F16 | DType::F32 | DType::F64);
        for offset in 0..len {
            let value = if is_float { rng.f32() * 2.0 - 1.0 } else { f32::from(rng.u8(0..3)) };
            self.set_at(&operand, offset, value);
        }
        operand
    }

    pub fn dense(&mut self, rng: &mut Rng, dtype: DType, shape: &[usize]) -> Operand {
        let strides =
            (0..shape.len()).map(|axis| shape[axis + 1..].iter().product::<usize>() as isize);
        self.strided(rng, dtype, shape, 0, &Vec::from_iter(strides))
    }

    /// A new array that may be transposed, stepped or flipped. It repeats along the axes that `repeats`
    /// picks.
    pub fn random(
        &mut self,
        rng: &mut Rng,
        dtype: DType,
        shape: &[usize],
        repeats: impl Fn(&mut Rng, usize) -> bool,
    ) -> Operand {
        let mut order = Vec::from_iter((0..shape.len()).rev());
        match rng.u8(0..4) {
            0 => rng.shuffle(&mut order),
            1 => order.reverse(),
            _ => {}
        }
        let (mut strides, mut offset, mut stride) = (vec![0; shape.len()], rng.usize(0..3), 1);
        for axis in order {
            if !repeats(rng, axis) {
                stride *= if rng.u8(0..8) == 0 { 2 } else { 1 };
                let is_flipped = rng.u8(0..8) == 0;
                strides[axis] = if is_flipped { -(stride as isize) } else { stride as isize };
                offset += if is_flipped { stride * (shape[axis] - 1) } else { 0 };
                stride *= shape[axis];
            }
        }
        self.strided(rng, dtype, shape, offset, &strides)
    }

    /// Any operand that can be an input of `f32`.
    pub fn input(&mut self, rng: &mut Rng, shape: &[usize]) -> Operand {
        let dtype = [DType::F32, DType::F32, DType::F32, DType::F16, DType::I16, DType::F64]
            [rng.usize(0..6)];
        let operand = self.random(rng, dtype, shape, |rng, _| rng.u8(0..8) == 0);
        match rng.u8(0..12) {
            0 => Operand { source: Source::Counter(rng.u64(0..9)), dtype: DType::U32, ..operand },
            1 => Operand { source: Source::Counter(rng.u64(0..9)), dtype: DType::I64, ..operand },
            2 => {
                let number = Operand::new(Source::Number(Value::new(rng.f32())), DType::F32, 0);
                Operand { strides: vec![0; shape.len()].into(), ..number }
            }
            _ => operand,
        }
    }

    /// A mask that is sparse, even or nearly full.
    pub fn mask(&mut self, rng: &mut Rng, shape: &[usize]) -> Operand {
        let (mask, share) = (
            self.random(rng, DType::Bool, shape, |rng, _| rng.u8(0..8) == 0),
            [0.01, 0.5, 0.999][rng.usize(0..3)],
        );
        for offset in mask.span(shape) {
            self.set_at(&mask, offset, if rng.f32() < share { 2.0 } else { 0.0 });
        }
        mask
    }

    /// The element that comes `index`th in row-major order.
    pub fn get(&self, operand: &Operand, shape: &[usize], index: usize) -> f32 {
        self.get_at(operand, offset_of(operand, shape, index))
    }

    pub fn set(&mut self, operand: &Operand, shape: &[usize], index: usize, value: f32) {
        self.set_at(operand, offset_of(operand, shape, index), value);
    }

    pub fn get_at(&self, operand: &Operand, offset: usize) -> f32 {
        let words = match operand.source {
            Source::Memory(slot) => &self.0[slot],
            Source::Number(value) => return bytemuck::pod_read_unaligned(&value.0[..4]),
            Source::Counter(first) => return (first + offset as u64) as f32,
        };
        match operand.dtype {
            DType::Bool => bytemuck::cast_slice::<_, u8>(words)[offset].into(),
            DType::I16 => bytemuck::cast_slice::<_, i16>(words)[offset].into(),
            DType::F16 => bytemuck::cast_slice::<_, f16>(words)[offset].into(),
            DType::F32 => bytemuck::cast_slice(words)[offset],
            _ => bytemuck::cast_slice::<_, f64>(words)[offset] as f32,
        }
    }

    pub fn set_at(&mut self, operand: &Operand, offset: usize, value: f32) {
        let words = &mut self.0[operand.slot().unwrap()];
        match operand.dtype {
            DType::Bool => bytemuck::cast_slice_mut(words)[offset] = value as u8,
            DType::I16 => bytemuck::cast_slice_mut(words)[offset] = value as i16,
            DType::F16 => bytemuck::cast_slice_mut(words)[offset] = f16::from_f32(value),
            DType::F32 => bytemuck::cast_slice_mut(words)[offset] = value,
            _ => bytemuck::cast_slice_mut(words)[offset] = f64::from(value),
        }
    }

    pub fn run(&mut self, jobs: &[Job]) -> Result<(), Failure> {
        let addresses = Vec::from_iter(self.0.iter_mut().map(|words| words.as_mut_ptr().cast()));
        // SAFETY: the tests build their jobs from this memory's operands.
        unsafe { ufunc_cpu::run(jobs, &addresses) }
    }

    /// Checks that `jobs` turn this memory into `expected`, at each level and on one thread or several.
    pub fn check(&self, jobs: &[Job], expected: &Memory, seed: u64) {
        static THREADS: Mutex<()> = Mutex::new(());
        let _lock = THREADS.lock();
        for (&level, threads) in zip(CpuLevel::supported().iter().rev().cycle(), [1, 5, 2]) {
            ufunc_cpu::set_cpu_level(level);
            ufunc_cpu::set_num_threads(threads);
            let mut found = self.clone();
            found.run(jobs).unwrap();
            assert!(found == *expected, "seed {seed}, {level:?}, {threads} threads: {jobs:?}");
        }
    }
}

pub fn offset_of(operand: &Operand, shape: &[usize], mut index: usize) -> usize {
    let mut offset = operand.offset;
    for (&len, &stride) in zip(shape, &operand.strides).rev() {
        offset = offset.wrapping_add_signed((index % len) as isize * stride);
        index /= len;
    }
    offset
}

/// `axes` lengths whose product is at most `limit`, often beside a power of two.
pub fn random_shape(rng: &mut Rng, axes: usize, mut limit: usize) -> Vec<usize> {
    let mut shape = Vec::from_iter((0..axes).map(|_| {
        let round: usize = 1 << rng.u32(0..=limit.ilog2());
        let len =
            [round, round + 1, round + rng.usize(0..round), limit][rng.usize(0..4)].min(limit);
        limit /= len;
        len
    }));
    rng.shuffle(&mut shape);
    shape
}
