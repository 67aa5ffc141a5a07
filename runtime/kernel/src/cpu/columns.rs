//! Typed access to a kernel's operands and parameters, for any number of them.
//!
//! A list of types is written `(First, (Second, ()))`. The numbered conditions are those of
//! [`Kernel`](crate::table::Kernel).

use std::ops::{BitOrAssign, Neg};

use super::lookup::Table;
use crate::DType;
use crate::table::{HeldType, HeldTypes, RawParam};

/// A complex number. Rust would pass an array of two `f32` as one integer, which halves the length
/// of the vectors that LLVM chooses.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Parts<T>(pub T, pub T);

/// A held type.
pub trait Held: Copy {
    /// The type in memory, for which every bit pattern is a value.
    type Stored: Copy;
    /// An integer as wide as a lane of such values, so that a comparison's mask needs no packing.
    type Flag: Copy + PartialEq + From<bool> + Neg<Output = Self::Flag> + BitOrAssign;
    const DTYPE: DType;
    /// The number of elements of `DTYPE` in it.
    const LEN: usize = 1;

    fn read(stored: &Self::Stored) -> Self;

    /// # Safety
    ///
    /// `target` is aligned and writable.
    unsafe fn write(self, target: *mut Self::Stored);
}

/// A held type that is one element.
pub trait Number: Held {
    fn from_stored(stored: Self::Stored) -> Self;
    fn stored(self) -> Self::Stored;
}

/// The methods of [`Held`] for a [`Number`].
macro_rules! moves {
    () => {
        #[inline(always)]
        fn read(stored: &Self::Stored) -> Self {
            Self::from_stored(*stored)
        }

        #[inline(always)]
        unsafe fn write(self, target: *mut Self::Stored) {
            // SAFETY: the caller vouches for the target; a `Copy` type has no old value to drop.
            unsafe { *target = self.stored() }
        }
    };
}

macro_rules! stored_as_is {
    ($flag:ty: $($held:ty => $dtype:ident),*) => {$(
        impl Held for $held {
            type Stored = $held;
            type Flag = $flag;
            const DTYPE: DType = DType::$dtype;
            moves!();
        }

        impl Number for $held {
            #[inline(always)]
            fn from_stored(stored: $held) -> $held {
                stored
            }

            #[inline(always)]
            fn stored(self) -> $held {
                self
            }
        }
    )*};
}

stored_as_is!(i8: i8 => I8, u8 => U8);
stored_as_is!(i16: i16 => I16, u16 => U16);
stored_as_is!(i32: i32 => I32, u32 => U32, f32 => F32, Parts<f32> => C64);
stored_as_is!(i64: i64 => I64, u64 => U64, f64 => F64, Parts<f64> => C128);

impl Held for bool {
    type Stored = u8;
    type Flag = i8;
    const DTYPE: DType = DType::Bool;
    moves!();
}

impl Number for bool {
    #[inline(always)]
    fn from_stored(stored: u8) -> bool {
        stored != 0
    }

    #[inline(always)]
    fn stored(self) -> u8 {
        self as u8
    }
}

/// A list of held types: one element of each of several operands.
pub trait Row: Copy {
    /// The start of each operand.
    type Columns: Copy;
    /// Room for `N` rows, by columns.
    type Room<const N: usize>;
    const COUNT: usize;
    const TYPES: HeldTypes;
    /// The size of the widest element.
    const WIDEST: usize;
    /// Whether any element is an array.
    const HAS_CORE: bool;

    /// # Safety
    ///
    /// `operands` points to `COUNT` pointers.
    unsafe fn columns(operands: *const *mut u8) -> Self::Columns;

    /// # Safety
    ///
    /// Each column is aligned and readable at `index`.
    unsafe fn load(columns: Self::Columns, index: usize) -> Self;

    /// # Safety
    ///
    /// Each column is aligned and writable at `index`.
    unsafe fn store(self, columns: Self::Columns, index: usize);

    /// # Safety
    ///
    /// `room` is live, though it may be uninitialised.
    unsafe fn columns_of<const N: usize>(room: *mut Self::Room<N>) -> Self::Columns;

    /// Copies the first `count` rows of `from` to `to`, from its row `start` on.
    ///
    /// # Safety
    ///
    /// Both hold those rows, and are apart.
    unsafe fn copy(from: Self::Columns, to: Self::Columns, start: usize, count: usize);
}

impl Row for () {
    type Columns = ();
    type Room<const N: usize> = ();
    const COUNT: usize = 0;
    const TYPES: HeldTypes = None;
    const WIDEST: usize = 1;
    const HAS_CORE: bool = false;

    #[inline(always)]
    unsafe fn columns(_: *const *mut u8) {}

    #[inline(always)]
    unsafe fn load((): (), _: usize) {}

    #[inline(always)]
    unsafe fn store(self, (): (), _: usize) {}

    #[inline(always)]
    unsafe fn columns_of<const N: usize>(_: *mut ()) {}

    #[inline(always)]
    unsafe fn copy((): (), (): (), _: usize, _: usize) {}
}

impl<First: Held, Rest: Row> Row for (First, Rest) {
    type Columns = (*mut First::Stored, Rest::Columns);
    type Room<const N: usize> = ([First::Stored; N], Rest::Room<N>);
    const COUNT: usize = 1 + Rest::COUNT;
    const TYPES: HeldTypes = Some(&HeldType {
        dtype: First::DTYPE,
        len: First::LEN,
        is_table: false,
        rest: Rest::TYPES,
    });
    const WIDEST: usize =
        if size_of::<First>() > Rest::WIDEST { size_of::<First>() } else { Rest::WIDEST };
    const HAS_CORE: bool = First::LEN > 1 || Rest::HAS_CORE;

    #[inline(always)]
    unsafe fn columns(operands: *const *mut u8) -> Self::Columns {
        // SAFETY: the caller gives one pointer for `First`, then those of `Rest`.
        unsafe { (*operands as *mut First::Stored, Rest::columns(operands.add(1))) }
    }

    #[inline(always)]
    unsafe fn load((first, rest): Self::Columns, index: usize) -> Self {
        // SAFETY: the caller vouches for every column, and any bits are a `Stored`.
        unsafe { (First::read(&*first.add(index)), Rest::load(rest, index)) }
    }

    #[inline(always)]
    unsafe fn store(self, (first, rest): Self::Columns, index: usize) {
        // SAFETY: the caller vouches for every column.
        unsafe {
            self.0.write(first.add(index));
            self.1.store(rest, index);
        }
    }

    #[inline(always)]
    unsafe fn columns_of<const N: usize>(room: *mut Self::Room<N>) -> Self::Columns {
        // SAFETY: the caller's promise. Nothing is read.
        unsafe { ((&raw mut (*room).0).cast(), Rest::columns_of::<N>(&raw mut (*room).1)) }
    }

    #[inline(always)]
    unsafe fn copy(from: Self::Columns, to: Self::Columns, start: usize, count: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            from.0.copy_to_nonoverlapping(to.0.add(start), count);
            Rest::copy(from.1, to.1, start, count);
        }
    }
}

/// A list of held types and tables. The tables last for `'a` exactly, so a kernel cannot keep one.
pub trait Params<'a>: Copy {
    const TYPES: HeldTypes;

    /// # Safety
    ///
    /// Condition 4 holds for `raw`, and tables outlive the result.
    unsafe fn read(raw: *const RawParam) -> Self;
}

impl Params<'_> for () {
    const TYPES: HeldTypes = None;

    #[inline(always)]
    unsafe fn read(_: *const RawParam) {}
}

impl<'a, First: Number, Rest: Params<'a>> Params<'a> for (First, Rest) {
    const TYPES: HeldTypes = Some(&HeldType {
        dtype: First::DTYPE,
        len: First::LEN,
        is_table: false,
        rest: Rest::TYPES,
    });

    #[inline(always)]
    unsafe fn read(raw: *const RawParam) -> Self {
        // SAFETY: by condition 4 the value is in the leading bytes, which are aligned for any type.
        unsafe { (First::from_stored(*raw.cast::<First::Stored>()), Rest::read(raw.add(1))) }
    }
}

impl<'a, S: Held<Stored = S>, const PARTS: usize, Rest: Params<'a>> Params<'a>
    for (Table<'a, S, PARTS>, Rest)
{
    const TYPES: HeldTypes = Some(&HeldType {
        dtype: match (S::DTYPE, PARTS) {
            (whole, 1) => whole,
            (DType::F32, 2) => DType::C64,
            (DType::F64, 2) => DType::C128,
            _ => panic!("a table's elements are of no dtype"),
        },
        len: 1,
        is_table: true,
        rest: Rest::TYPES,
    });

    #[inline(always)]
    unsafe fn read(raw: *const RawParam) -> Self {
        // SAFETY: by condition 4 this is a valid table of `len` elements, and by 3 nothing writes it.
        unsafe {
            let (start, len) = (*raw).table;
            (Table(std::slice::from_raw_parts(start.cast(), len * PARTS)), Rest::read(raw.add(1)))
        }
    }
}
