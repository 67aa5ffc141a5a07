//! A naive model of strided memory, which shares no code with the runtime.

use std::cell::Cell;

use fastrand::Rng;
use ufunc_runtime::{ArrayView, ArrayViewMut, DType, bf16, f16};

/// A buffer whose elements hold small whole numbers, which every dtype represents exactly.
#[derive(Clone)]
pub struct Arena {
    pub dtype: DType,
    len: usize,
    words: Vec<Cell<u128>>,
}

impl Arena {
    pub fn random(rng: &mut Rng, dtype: DType, len: usize) -> Arena {
        let words = vec![Cell::new(0); (len * dtype.size()).div_ceil(16)];
        let mut arena = Arena { dtype, len, words };
        (0..len).for_each(|index| arena.set(index, rng.u8(..10)));
        arena
    }

    /// The value of an element, which must be a small whole number.
    pub fn get(&self, index: usize) -> u8 {
        let size = self.dtype.size();
        let bits = self.words[index * size / 16].get() >> (index * size % 16 * 8);
        match self.dtype {
            DType::F16 => f16::from_bits(bits as u16).to_f32() as u8,
            DType::BF16 => bf16::from_bits(bits as u16).to_f32() as u8,
            DType::F32 | DType::C64 => f32::from_bits(bits as u32) as u8,
            DType::F64 | DType::C128 => f64::from_bits(bits as u64) as u8,
            _ => bits as u8,
        }
    }

    pub fn set(&mut self, index: usize, value: u8) {
        assert!(index < self.len);
        let bits: u128 = match self.dtype {
            DType::Bool => (value != 0).into(),
            DType::F16 => f16::from(value).to_bits().into(),
            DType::BF16 => bf16::from(value).to_bits().into(),
            DType::F32 | DType::C64 => f32::from(value).to_bits().into(),
            DType::F64 | DType::C128 => f64::from(value).to_bits().into(),
            _ => value.into(),
        };
        let size = self.dtype.size();
        let (word, shift) = (self.words[index * size / 16].get_mut(), index * size % 16 * 8);
        *word = *word & !(u128::MAX >> (128 - 8 * size) << shift) | bits << shift;
    }

    /// Whether every bit is the same, in elements and guards alike.
    pub fn same_as(&self, other: &Arena) -> bool {
        self.words == other.words
    }

    pub fn view(&self, place: &Place) -> ArrayView<'_> {
        self.view_mut(place).into()
    }

    /// Views may overlap, as those from Python do.
    pub fn view_mut(&self, place: &Place) -> ArrayViewMut<'_> {
        assert!(place.end() <= self.len);
        let first = self.words.as_ptr().cast::<u8>().wrapping_add(place.offset * self.dtype.size());
        // SAFETY: the place lies in the cells, which tests leave alone during a call.
        unsafe {
            ArrayViewMut::from_raw_parts(first.cast_mut(), self.dtype, &place.shape, &place.strides)
        }
        .unwrap()
    }
}

/// A layout in an arena.
#[derive(Clone, Debug)]
pub struct Place {
    pub shape: Vec<usize>,
    pub strides: Vec<isize>,
    pub offset: usize,
}

impl Place {
    /// Distinct elements in any axis order and direction, with gaps.
    pub fn distinct(rng: &mut Rng, shape: &[usize]) -> Place {
        let mut axes: Vec<usize> = (0..shape.len()).rev().collect();
        if rng.u8(..3) == 0 {
            rng.shuffle(&mut axes);
        }
        let (mut strides, mut stride, is_plain) = (vec![0; shape.len()], 1, rng.bool());
        for (rank, axis) in axes.into_iter().enumerate() {
            let steps: &[isize] = if rank == 0 { &[1, 1, -1, 2, -2, 3, 4, 5] } else { &[1, 1, -1] };
            strides[axis] = stride * if is_plain { 1 } else { steps[rng.usize(..steps.len())] };
            stride =
                strides[axis].abs() * shape[axis].max(1) as isize + isize::from(rng.u8(..5) == 0);
        }
        Place::placed(rng, shape, strides)
    }

    /// Something that broadcasts to `shape`: with axes missing, of length 1, or of stride 0.
    pub fn broadcastable(rng: &mut Rng, shape: &[usize]) -> Place {
        if rng.bool() {
            return Place::distinct(rng, shape);
        }
        let kept = &shape[if rng.bool() { 0 } else { rng.usize(..=shape.len()) }..];
        let stored: Vec<usize> =
            kept.iter().map(|&len| if rng.u8(..3) == 0 { 1 } else { len }).collect();
        let mut place = Place::distinct(rng, &stored);
        for axis in (0..kept.len()).filter(|&axis| stored[axis] == 1 && rng.bool()) {
            (place.shape[axis], place.strides[axis]) = (kept[axis], 0);
        }
        place
    }

    /// The given strides, behind a few guard elements.
    pub fn placed(rng: &mut Rng, shape: &[usize], strides: Vec<isize>) -> Place {
        let mut place = Place { shape: shape.to_vec(), strides, offset: 0 };
        place.offset = place.reach(-1) + rng.usize(1..9);
        place
    }

    fn reach(&self, direction: isize) -> usize {
        let axes = self.shape.iter().zip(&self.strides);
        axes.map(|(len, stride)| len.saturating_sub(1) * (stride * direction).max(0) as usize).sum()
    }

    /// One past the highest element.
    pub fn end(&self) -> usize {
        self.offset + self.reach(1) + 1
    }

    /// The arena index of each element of a broadcast to `shape`, in row-major order.
    pub fn indices(&self, shape: &[usize]) -> Vec<usize> {
        let mut indices = vec![self.offset];
        for (axis, &len) in shape.iter().enumerate() {
            let own = (axis + self.shape.len()).checked_sub(shape.len());
            let stride = own.filter(|&own| self.shape[own] != 1).map_or(0, |own| self.strides[own]);
            let line = |start: usize| {
                (0..len).map(move |step| start.wrapping_add_signed(step as isize * stride))
            };
            indices = indices.into_iter().flat_map(line).collect();
        }
        indices
    }
}
