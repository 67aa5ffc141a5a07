//! Turns a scalar function into a contiguous kernel.
//!
//! The numbered conditions are those of [`Kernel`](crate::table::Kernel).

use std::mem::MaybeUninit;

use super::Checked;
use super::batches;
use super::columns::{Held, Params, Row};
use super::lanes::LANES;
use super::levels::{Levels, PLAIN, Supported, Sweep};
use crate::table::{Code, Fragment, Profile, RawCode, RawParam};

/// The vector pass covers this many elements before the scalar pass redoes those that it deferred.
const REPAIR_BLOCK: usize = 512;

/// Fewer elements than this, after the last whole batch, are left to the scalar form.
const MIN_LAST_BATCH: usize = LANES / 4;

/// One loop's scalar function, over lists of held types. `ufunc!` implements it.
pub trait Elementwise: Sized + 'static {
    /// One element of each input.
    type Inputs: Row;
    /// The parameters.
    type Params<'a>: Params<'a>;
    /// One element of each output.
    type Outputs: Outputs;
    /// What one element costs.
    const PROFILE: Profile;
    /// The same for `whole`.
    const WHOLE_PROFILE: Profile;
    /// Whether it has loops, so that `lanes` is its vectorised form.
    const LOOPS: bool = false;
    /// Whether it has none, but `lanes` reads its tables faster than `vector` does.
    const LOOKS_UP: bool = false;

    /// Computes an element.
    fn scalar(inputs: Self::Inputs, params: Self::Params<'_>) -> Checked<Self::Outputs>;

    /// Computes two elements without branching. With each comes whether to leave it to `scalar`.
    fn vector(
        one: Self::Inputs,
        other: Self::Inputs,
        params: Self::Params<'_>,
    ) -> ((Self::Outputs, bool), (Self::Outputs, bool));

    /// As `vector`, with the rare branches.
    fn whole(
        one: Self::Inputs,
        other: Self::Inputs,
        params: Self::Params<'_>,
    ) -> ((Self::Outputs, bool), (Self::Outputs, bool));

    /// As `vector`, for a batch. Both closures take a lane below [`LANES`].
    fn lanes(
        _: Supported,
        load: impl Fn(usize) -> Self::Inputs,
        params: Self::Params<'_>,
    ) -> impl Fn(usize) -> (Self::Outputs, bool) {
        move |lane| Self::vector(load(lane), load(lane), params).0
    }
}

/// A row with at least one column.
pub trait Outputs: Row {
    /// The first column's type.
    type First: Held;
    /// The other columns.
    type Rest: Row;

    /// The columns of both.
    fn join(first: *mut Stored<Self>, rest: <Self::Rest as Row>::Columns) -> Self::Columns;
}

pub(super) type Stored<O> = <<O as Outputs>::First as Held>::Stored;
pub(super) type Rest<K> = <<K as Elementwise>::Outputs as Outputs>::Rest;
pub(super) type Flag<K> = <<<K as Elementwise>::Outputs as Outputs>::First as Held>::Flag;

impl<First: Held, Rest: Row> Outputs for (First, Rest) {
    type First = First;
    type Rest = Rest;

    #[inline(always)]
    fn join(first: *mut First::Stored, rest: Rest::Columns) -> Self::Columns {
        (first, rest)
    }
}

/// The code of a loop.
pub const fn code<K: Elementwise>(fragment: &'static Fragment) -> Code {
    Code(RawCode {
        kernel: if const { batches::suit::<K>() } {
            <K as batches::InBatches>::kernel
        } else {
            <K as Levels<PLAIN>>::run
        },
        in_place: None,
        pairwise_eight: None,
        column_totals: None,
        scan: None,
        scatter: None,
        data: std::ptr::null(),
        fragment,
        profile: K::PROFILE,
        inputs: K::Inputs::TYPES,
        outputs: K::Outputs::TYPES,
        params: <K::Params<'static>>::TYPES,
    })
}

impl<K: Elementwise> Sweep<PLAIN> for K {
    type Target = Stored<K::Outputs>;
    type Outcome = Checked<()>;
    const TARGET: usize = K::Inputs::COUNT;
    const NEEDS_FMA: bool = K::PROFILE.needs_fma;

    #[inline(always)]
    unsafe fn sweep<const VECTOR: bool, const WIDE: bool>(
        level: Supported,
        target: &mut [MaybeUninit<Self::Target>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) -> Checked<()> {
        let len = target.len();
        // SAFETY: conditions 2 and 4 cover the lists, and every index below is under `len`.
        unsafe {
            let rest = Rest::<K>::columns(operands.add(K::Inputs::COUNT + 1));
            let pass = Pass::<K> {
                inputs: K::Inputs::columns(operands),
                outputs: K::Outputs::join(target.as_mut_ptr().cast(), rest),
                params: K::Params::read(params),
            };
            let mut start = 0;
            // Baseline x86-64 has no blends, so lanes gain too little there to be worth compiling.
            if const {
                !VECTOR
                    || !K::PROFILE.is_small_enough()
                    || (K::LOOPS && !WIDE && cfg!(target_arch = "x86_64"))
            } {
                while start < len {
                    K::scalar(K::Inputs::load(pass.inputs, start), pass.params)?
                        .store(pass.outputs, start);
                    start += 1;
                }
                return Ok(());
            }
            if const { K::LOOPS } {
                return pass.in_batches(level, len);
            }
            let mut flags = MaybeUninit::<[Flag<K>; REPAIR_BLOCK]>::uninit();
            let flags = flags.as_mut_ptr().cast::<Flag<K>>();
            while start < len {
                let count = if K::PROFILE.defers { REPAIR_BLOCK.min(len - start) } else { len };
                if pass.singly(start, count, flags) != false.into() {
                    let flags = std::slice::from_raw_parts(flags, count);
                    K::repair(flags, start, pass.inputs, pass.outputs, pass.params)?;
                }
                start += count;
            }
        }
        Ok(())
    }
}

/// The vector pass. Its methods compute `count` elements from `start` on, and if the loop can defer,
/// write a flag for each and return their union.
///
/// # Safety
///
/// The columns hold those elements, and `flags` has room for them if the loop can defer.
struct Pass<'a, K: Elementwise> {
    inputs: <K::Inputs as Row>::Columns,
    outputs: <K::Outputs as Row>::Columns,
    params: K::Params<'a>,
}

impl<K: Elementwise> Pass<'_, K> {
    #[inline(always)]
    unsafe fn singly(&self, start: usize, count: usize, flags: *mut Flag<K>) -> Flag<K> {
        let (mut offset, mut any) = (0, false.into());
        while offset < count {
            // SAFETY: the offset is under `count`.
            unsafe {
                let row = K::Inputs::load(self.inputs, start + offset);
                any |= self.store(K::vector(row, row, self.params).0, start, offset, flags);
            }
            offset += 1;
        }
        any
    }

    /// Computes and repairs the first `len` elements. The last batch may overlap the one before it.
    #[inline(always)]
    unsafe fn in_batches(&self, level: Supported, len: usize) -> Checked<()> {
        let mut done = 0;
        while len >= LANES && len - done >= MIN_LAST_BATCH {
            let start = done.min(len - LANES);
            // SAFETY: the batch ends by `len`, and inputs are intact, by condition 3.
            let load = |lane| unsafe { K::Inputs::load(self.inputs, start + lane % LANES) };
            let computed = K::lanes(level, load, self.params);
            let (mut flags, mut any) = ([false.into(); LANES], Flag::<K>::from(false));
            // SAFETY: as above, and there is a flag for each lane.
            unsafe {
                for lane in 0..LANES {
                    any |= self.store(computed(lane), start, lane, flags.as_mut_ptr());
                }
                if any != false.into() {
                    K::repair(&flags, start, self.inputs, self.outputs, self.params)?;
                }
            }
            done = start + LANES;
        }
        // SAFETY: these are the elements up to `len`.
        unsafe {
            K::repair(
                &[true.into(); LANES][..len - done],
                done,
                self.inputs,
                self.outputs,
                self.params,
            )
        }
    }

    #[inline(always)]
    unsafe fn store(
        &self,
        (row, defers): (K::Outputs, bool),
        start: usize,
        offset: usize,
        flags: *mut Flag<K>,
    ) -> Flag<K> {
        let flag = -Flag::<K>::from(K::PROFILE.defers & defers);
        // SAFETY: the caller's promises.
        unsafe {
            row.store(self.outputs, start + offset);
            if K::PROFILE.defers {
                flags.add(offset).write(flag);
            }
        }
        flag
    }
}

/// A method, for the reason given at [`Levels`].
trait Repair: Elementwise {
    /// Computes, with the scalar form, the elements from `start` on whose flags are set.
    #[inline(never)]
    unsafe fn repair(
        flags: &[Flag<Self>],
        start: usize,
        inputs: <Self::Inputs as Row>::Columns,
        outputs: <Self::Outputs as Row>::Columns,
        params: Self::Params<'_>,
    ) -> Checked<()> {
        for (index, _) in (start..).zip(flags).filter(|(_, flag)| **flag != false.into()) {
            // SAFETY: the caller vouches for the index. Inputs are intact, by condition 3.
            unsafe {
                Self::scalar(Self::Inputs::load(inputs, index), params)?.store(outputs, index)
            }
        }
        Ok(())
    }
}

impl<K: Elementwise> Repair for K {}
