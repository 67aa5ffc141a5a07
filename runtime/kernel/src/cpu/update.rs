//! The extra kernels of cheap binary loops, for updates in place, reductions, scans and scatters.

use std::mem::MaybeUninit;

use super::Checked;
use super::columns::{Number, Params};
use super::elementwise::{Elementwise, code};
use super::levels::{COLUMN_TOTALS, IN_PLACE, Levels, PAIRWISE_EIGHT, Supported, Sweep};
use crate::table::{
    Code, Context, Fragment, MAX_ROWS, Profile, ROW_LEN, RawCode, RawParam, Status,
};

/// Beyond this cost, the moves that these kernels save are a small part of the work.
const MAX_COST: u32 = 9;

const fn is_cheap(profile: Profile) -> bool {
    profile.cost <= MAX_COST && !profile.defers
}

/// The code of a loop whose only output has the type of the first of its two inputs.
pub const fn binary_code<K, A: Number, B: Number>(fragment: &'static Fragment) -> Code
where
    K: Elementwise<Inputs = (A, (B, ())), Outputs = (A, ())>,
{
    Code(RawCode {
        in_place: if is_cheap(K::PROFILE) { Some(<K as Levels<IN_PLACE>>::run) } else { None },
        scan: if is_cheap(K::PROFILE) { Some(K::scan) } else { None },
        scatter: if is_cheap(K::PROFILE) { Some(K::scatter) } else { None },
        ..code::<K>(fragment).0
    })
}

/// The code of a reorderable loop whose three operands have one type.
pub const fn reorderable_code<K, A: Number>(fragment: &'static Fragment) -> Code
where
    K: Elementwise<Inputs = (A, (A, ())), Outputs = (A, ())>,
{
    let pairwise_eight = <K as Levels<PAIRWISE_EIGHT>>::run;
    let column_totals = <K as Levels<COLUMN_TOTALS>>::run;
    Code(RawCode {
        column_totals: if is_cheap(K::PROFILE) { Some(column_totals) } else { None },
        pairwise_eight: if is_cheap(K::PROFILE) { Some(pairwise_eight) } else { None },
        ..binary_code::<K, A, A>(fragment).0
    })
}

#[inline(always)]
fn apply<K, A: Number, B: Number, const VECTOR: bool>(a: A, b: B, params: K::Params<'_>) -> A
where
    K: Elementwise<Inputs = (A, (B, ())), Outputs = (A, ())>,
{
    let row = (a, (b, ()));
    // A cheap loop never defers, so no assertion of its can fail.
    if VECTOR {
        K::vector(row, row, params).0.0.0
    } else {
        K::scalar(row, params).map_or(a, |row| row.0)
    }
}

#[inline(always)]
unsafe fn load<A: Number>(operand: *mut u8, index: usize) -> A {
    // SAFETY: the caller vouches for the element, and any bits are a `Stored`.
    A::from_stored(unsafe { *operand.cast::<A::Stored>().add(index) })
}

impl<K, A: Number, B: Number> Sweep<IN_PLACE> for K
where
    K: Elementwise<Inputs = (A, (B, ())), Outputs = (A, ())>,
{
    type Target = A::Stored;
    type Outcome = Checked<()>;
    const TARGET: usize = 2;
    const NEEDS_FMA: bool = K::PROFILE.needs_fma;

    #[inline(always)]
    unsafe fn sweep<const VECTOR: bool, const WIDE: bool>(
        _: Supported,
        target: &mut [MaybeUninit<A::Stored>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) -> Checked<()> {
        // SAFETY: the target is an input too, so it is initialised. The other input is as long.
        unsafe {
            let (other, params) = (*operands.add(1), K::Params::read(params));
            for (index, total) in target.assume_init_mut().iter_mut().enumerate() {
                *total =
                    apply::<K, A, B, VECTOR>(A::from_stored(*total), load(other, index), params)
                        .stored();
            }
        }
        Ok(())
    }
}

impl<K, A: Number> Sweep<PAIRWISE_EIGHT> for K
where
    K: Elementwise<Inputs = (A, (A, ())), Outputs = (A, ())>,
{
    type Target = A::Stored;
    type Outcome = Checked<()>;
    const TARGET: usize = 8;
    const NEEDS_FMA: bool = K::PROFILE.needs_fma;

    #[inline(always)]
    unsafe fn sweep<const VECTOR: bool, const WIDE: bool>(
        _: Supported,
        target: &mut [MaybeUninit<A::Stored>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) -> Checked<()> {
        // SAFETY: there are eight inputs as long as the target.
        unsafe {
            let (rows, params) = (*operands.cast::<[*mut u8; 8]>(), K::Params::read(params));
            for (index, total) in target.iter_mut().enumerate() {
                let left =
                    four::<K, A, VECTOR>([rows[0], rows[1], rows[2], rows[3]], index, params);
                let right =
                    four::<K, A, VECTOR>([rows[4], rows[5], rows[6], rows[7]], index, params);
                total.write(apply::<K, A, A, VECTOR>(left, right, params).stored());
            }
        }
        Ok(())
    }
}

impl<K, A: Number> Sweep<COLUMN_TOTALS> for K
where
    K: Elementwise<Inputs = (A, (A, ())), Outputs = (A, ())>,
{
    type Target = A::Stored;
    type Outcome = Checked<()>;
    const TARGET: usize = 1;
    const NEEDS_FMA: bool = K::PROFILE.needs_fma;

    #[inline(always)]
    unsafe fn sweep<const VECTOR: bool, const WIDE: bool>(
        _: Supported,
        target: &mut [MaybeUninit<A::Stored>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) -> Checked<()> {
        /// A stack of the totals of subtrees that await their right halves.
        #[repr(align(64))]
        struct Pending<T>([[T; ROW_LEN]; MAX_ROWS.ilog2() as usize + 1]);
        let mut pending = MaybeUninit::<Pending<A::Stored>>::uninit();
        // SAFETY: only the `len` elements are read. A row of the stack is written before it is read, as
        // far as it is read, and there are never more than one for each bit of the number of rows.
        unsafe {
            let (elements, len) =
                (operands.read().cast::<A::Stored>(), operands.add(2).read().addr());
            let (params, stack) = (K::Params::read(params), &raw mut (*pending.as_mut_ptr()).0);
            let (mut done, mut depth) = (0, 0);
            while done < len {
                let (mut top, mut width) = (elements.add(done), (len - done).min(ROW_LEN));
                let (mut taken, own) = (ROW_LEN, (&raw mut (*stack)[depth]).cast::<A::Stored>());
                if len - done >= 4 * ROW_LEN {
                    let rows = [top, top.add(ROW_LEN), top.add(2 * ROW_LEN), top.add(3 * ROW_LEN)];
                    let rows = [rows[0].cast(), rows[1].cast(), rows[2].cast(), rows[3].cast()];
                    for index in 0..ROW_LEN {
                        own.add(index).write(four::<K, A, VECTOR>(rows, index, params).stored());
                    }
                    (top, taken) = (own, 4 * ROW_LEN);
                }
                done += taken;
                let merges =
                    if done < len { (done / taken).trailing_zeros() as usize } else { depth };
                // A constant length saves a call.
                if merges == 0 && top != own && width == ROW_LEN {
                    own.copy_from_nonoverlapping(top, ROW_LEN);
                } else if merges == 0 && top != own {
                    own.copy_from_nonoverlapping(top, width);
                }
                for _ in 0..merges {
                    depth -= 1;
                    let left = (&raw mut (*stack)[depth]).cast::<A::Stored>();
                    merge::<K, A, VECTOR>(std::slice::from_raw_parts_mut(left, width), top, params);
                    (top, width) = (left, ROW_LEN);
                }
                depth += 1;
            }
            let (totals, mut count) = (stack.cast::<A::Stored>(), len.min(ROW_LEN));
            if const { WIDE }
                && let ([total], ROW_LEN) = (&mut *target, count)
            {
                total.write(row_total::<K, A>(totals.cast(), params));
                return Ok(());
            }
            while count > target.len() {
                for index in 0..count / 2 {
                    let pair = [2 * index, 2 * index + 1].map(|at| load::<A>(totals.cast(), at));
                    totals
                        .add(index)
                        .write(apply::<K, A, A, false>(pair[0], pair[1], params).stored());
                }
                if count % 2 == 1 {
                    totals.add(count / 2).write(totals.add(count - 1).read());
                }
                count = count.div_ceil(2);
            }
            target.as_mut_ptr().copy_from_nonoverlapping(stack.cast(), target.len());
        }
        Ok(())
    }
}

/// Combines a whole row pairwise. With constant lengths, that is a few shuffles of registers.
#[inline(always)]
unsafe fn row_total<K, A: Number>(row: *mut u8, params: K::Params<'_>) -> A::Stored
where
    K: Elementwise<Inputs = (A, (A, ())), Outputs = (A, ())>,
{
    let mut levels = MaybeUninit::<[A::Stored; ROW_LEN]>::uninit();
    let (mut source, mut target) = (row, levels.as_mut_ptr().cast::<A::Stored>());
    macro_rules! halve {
        ($($len:literal)*) => {$(
            for index in 0..$len {
                // SAFETY: `source` has twice as many, and all levels together fit.
                unsafe {
                    let (left, right) = (load(source, 2 * index), load(source, 2 * index + 1));
                    target.add(index).write(apply::<K, A, A, true>(left, right, params).stored());
                }
            }
            (source, target) = (target.cast(), target.wrapping_add($len));
        )*};
    }
    const { assert!(ROW_LEN == 64) };
    halve!(32 16 8 4 2 1);
    _ = target;
    // SAFETY: the last level has been written.
    unsafe { source.cast::<A::Stored>().read() }
}

/// Combines each of `totals` with its counterpart in `right`.
#[inline(always)]
unsafe fn merge<K, A: Number, const VECTOR: bool>(
    totals: &mut [A::Stored],
    right: *mut A::Stored,
    params: K::Params<'_>,
) where
    K: Elementwise<Inputs = (A, (A, ())), Outputs = (A, ())>,
{
    for (index, total) in totals.iter_mut().enumerate() {
        // SAFETY: the caller vouches for the elements.
        let other = unsafe { load(right.cast(), index) };
        *total = apply::<K, A, A, VECTOR>(A::from_stored(*total), other, params).stored();
    }
}

/// Combines element `index` of four rows pairwise.
#[inline(always)]
unsafe fn four<K, A: Number, const VECTOR: bool>(
    [a, b, c, d]: [*mut u8; 4],
    index: usize,
    params: K::Params<'_>,
) -> A
where
    K: Elementwise<Inputs = (A, (A, ())), Outputs = (A, ())>,
{
    // SAFETY: the caller vouches for the elements.
    unsafe {
        let left = apply::<K, A, A, VECTOR>(load(a, index), load(b, index), params);
        let right = apply::<K, A, A, VECTOR>(load(c, index), load(d, index), params);
        apply::<K, A, A, VECTOR>(left, right, params)
    }
}

/// The kernels whose steps depend on each other, so that no instruction level would help. They are
/// methods for the reason given at [`Levels`].
trait Sequential<A: Number, B: Number>: Elementwise<Inputs = (A, (B, ())), Outputs = (A, ())> {
    unsafe extern "C-unwind" fn scan(
        context: &Context,
        operands: *const *mut u8,
        len: usize,
    ) -> Status {
        // SAFETY: the operands are as `Code::scan` describes.
        unsafe {
            let [start, elements, totals] = *operands.cast::<[*mut u8; 3]>();
            let (params, mut total) = (Self::Params::read(context.params), load::<A>(start, 0));
            for index in 0..len {
                total = apply::<Self, A, B, false>(total, load(elements, index), params);
                totals.cast::<A::Stored>().add(index).write(total.stored());
            }
        }
        Status::OK
    }

    unsafe extern "C-unwind" fn scatter(
        context: &Context,
        operands: *const *mut u8,
        len: usize,
    ) -> Status {
        // SAFETY: the operands are as `Code::scatter` describes.
        unsafe {
            let [indices, elements, totals] = *operands.cast::<[*mut u8; 3]>();
            let params = Self::Params::read(context.params);
            for position in 0..len {
                let index = *indices.cast::<usize>().add(position);
                let (total, element) = (load(totals, index), load(elements, position));
                let total = apply::<Self, A, B, false>(total, element, params);
                totals.cast::<A::Stored>().add(index).write(total.stored());
            }
        }
        Status::OK
    }
}

impl<K, A: Number, B: Number> Sequential<A, B> for K where
    K: Elementwise<Inputs = (A, (B, ())), Outputs = (A, ())>
{
}
