//! Turns a scalar function into a contiguous kernel.
//!
//! The numbered conditions are those of [`Kernel`](crate::table::Kernel).

use std::mem::MaybeUninit;

use super::Checked;
use super::columns::{Held, Params, Row};
use super::lanes::LANES;
use super::levels::{Levels, Sweep};
use crate::table::{Code, Fragment, Profile, RawCode, RawParam};

/// The kind of [`Code::kernel`].
const PLAIN: u8 = 0;

/// The vector pass covers this many elements before the scalar pass redoes those that it deferred.
const REPAIR_BLOCK: usize = 512;

/// A block in which over one element in this many is deferred is redone with the rare branches as
/// vectors, and so are the next few, without a try at the common path.
const MANY_DEFERRED: usize = 8;
const WHOLE_BLOCKS: usize = 16;

/// Beyond this cost, computing every branch gains little over scalar code, and takes long to compile.
const MAX_WHOLE_COST: u32 = 500;

/// The costs at which elements are computed in pairs. Processors overlap shorter bodies unaided, and
/// longer ones would take too long to compile.
const PAIRED_COSTS: std::ops::Range<u32> = 20..1500;

/// LLVM checks each output after the first for overlap with the other operands, and vectorises no loop
/// that needs over 128 checks. Pairs need four times as many.
const MAX_PAIRED_CHECKS: usize = 32;

/// The most bytes between the two of a pair. Any more, and the processor stops seeing one stream
/// to fetch ahead of, which makes a large array take twice as long.
const PAIR_GAP: usize = 256;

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
    const HAS_LANES: bool = false;

    /// Computes an element.
    fn scalar(inputs: Self::Inputs, params: Self::Params<'_>) -> Checked<Self::Outputs>;

    /// Computes two elements without branching. With each comes whether to leave it to `scalar`.
    fn vector(
        one: Self::Inputs,
        other: Self::Inputs,
        params: Self::Params<'_>,
    ) -> ((Self::Outputs, bool), (Self::Outputs, bool));

    /// As `vector`, for one element and with the rare branches.
    fn whole(inputs: Self::Inputs, params: Self::Params<'_>) -> (Self::Outputs, bool);

    /// As `vector`, for a batch. Both closures take a lane below [`LANES`].
    fn lanes(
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

    /// `columns` with another pointer to the first.
    fn through(columns: Self::Columns, first: *mut Stored<Self>) -> Self::Columns;
}

type Stored<O> = <<O as Outputs>::First as Held>::Stored;
type Flag<K> = <<<K as Elementwise>::Outputs as Outputs>::First as Held>::Flag;

impl<First: Held, Rest: Row> Outputs for (First, Rest) {
    type First = First;

    #[inline(always)]
    fn through((_, rest): Self::Columns, first: *mut First::Stored) -> Self::Columns {
        (first, rest)
    }
}

/// The code of a loop.
pub const fn code<K: Elementwise>(fragment: &'static Fragment) -> Code {
    Code(RawCode {
        kernel: <K as Levels<PLAIN>>::run,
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
    const TARGET: usize = K::Inputs::COUNT;
    const NEEDS_FMA: bool = K::PROFILE.needs_fma;

    #[inline(always)]
    unsafe fn sweep<const VECTOR: bool, const WIDE: bool>(
        target: &mut [MaybeUninit<Self::Target>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) -> Checked<()> {
        let len = target.len();
        // SAFETY: conditions 2 and 4 cover the lists, and every index below is under `len`.
        unsafe {
            let outputs = K::Outputs::columns(operands.add(K::Inputs::COUNT));
            let pass = Pass::<K> {
                inputs: K::Inputs::columns(operands),
                outputs: K::Outputs::through(outputs, target.as_mut_ptr().cast()),
                params: K::Params::read(params),
            };
            let mut start = 0;
            // Baseline x86-64 has no blends, so lanes gain too little there to be worth compiling.
            if const {
                !VECTOR
                    || !K::PROFILE.is_small_enough()
                    || (K::HAS_LANES && !WIDE && cfg!(target_arch = "x86_64"))
            } {
                while start < len {
                    K::scalar(K::Inputs::load(pass.inputs, start), pass.params)?
                        .store(pass.outputs, start);
                    start += 1;
                }
                return Ok(());
            }
            if const { K::HAS_LANES } {
                return pass.in_batches(len);
            }
            let mut flags = MaybeUninit::<[Flag<K>; REPAIR_BLOCK]>::uninit();
            let flags = flags.as_mut_ptr().cast::<Flag<K>>();
            let mut whole_blocks = 0;
            while start < len {
                let count = if K::PROFILE.defers { REPAIR_BLOCK.min(len - start) } else { len };
                let is_whole = whole_blocks > 0;
                let defers = if const { WIDE && has_whole::<K>() } && is_whole {
                    whole_blocks -= 1;
                    pass.singly::<true>(start, count, flags)
                } else if const { WIDE && is_paired::<K>() } {
                    pass.in_pairs(start, count, flags)?
                } else {
                    pass.singly::<false>(start, count, flags)
                };
                if K::PROFILE.defers && defers != false.into() {
                    let flags = std::slice::from_raw_parts(flags, count);
                    if const { WIDE && has_whole::<K>() } && !is_whole && are_many(flags) {
                        whole_blocks = WHOLE_BLOCKS;
                        continue;
                    }
                    K::repair(flags, start, pass.inputs, pass.outputs, pass.params)?;
                }
                start += count;
            }
        }
        Ok(())
    }
}

/// Whether the rare branches have work that is worth vectorising.
const fn has_whole<K: Elementwise>() -> bool {
    let cost = K::WHOLE_PROFILE.cost;
    K::PROFILE.defers && K::PROFILE.cost <= cost && cost <= MAX_WHOLE_COST
}

#[inline(always)]
fn are_many<F: Copy + PartialEq + From<bool>>(flags: &[F]) -> bool {
    let count: u16 = flags.iter().map(|&flag| u16::from(flag != false.into())).sum();
    usize::from(count) * MANY_DEFERRED > flags.len()
}

/// The numbers of a core overlap their work as a pair does.
const fn is_paired<K: Elementwise>() -> bool {
    let (cost, has_core) = (K::PROFILE.cost, K::Inputs::HAS_CORE || K::Outputs::HAS_CORE);
    let overlap_checks = (K::Outputs::COUNT - 1) * (K::Inputs::COUNT + K::Outputs::COUNT);
    PAIRED_COSTS.start <= cost
        && cost < PAIRED_COSTS.end
        && !has_core
        && overlap_checks <= MAX_PAIRED_CHECKS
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
    unsafe fn singly<const WHOLE: bool>(
        &self,
        start: usize,
        count: usize,
        flags: *mut Flag<K>,
    ) -> Flag<K> {
        let (mut offset, mut any) = (0, false.into());
        while offset < count {
            // SAFETY: the offset is under `count`.
            unsafe {
                let row = K::Inputs::load(self.inputs, start + offset);
                let computed = if const { WHOLE } {
                    K::whole(row, self.params)
                } else {
                    K::vector(row, row, self.params).0
                };
                any |= self.store(computed, start, offset, flags);
            }
            offset += 1;
        }
        any
    }

    /// Takes the two halves of each short run side by side. An odd count leaves one element to the
    /// scalar form.
    #[inline(always)]
    unsafe fn in_pairs(&self, start: usize, count: usize, flags: *mut Flag<K>) -> Checked<Flag<K>> {
        let widest = K::Inputs::WIDEST.max(K::Outputs::WIDEST);
        let (mut done, mut any) = (0, false.into());
        // SAFETY: each offset is under `count`, and each flag is written before it is read.
        unsafe {
            while count - done >= 2 {
                let half = ((count - done) / 2).min(PAIR_GAP / widest);
                let mut offset = done;
                while offset < done + half {
                    let (one, other) = K::vector(
                        K::Inputs::load(self.inputs, start + offset),
                        K::Inputs::load(self.inputs, start + half + offset),
                        self.params,
                    );
                    self.store(one, start, offset, flags);
                    self.store(other, start, half + offset, flags);
                    offset += 1;
                }
                done += 2 * half;
            }
            if done < count {
                K::repair(&[true.into()], start + done, self.inputs, self.outputs, self.params)?;
                if K::PROFILE.defers {
                    flags.add(done).write(false.into());
                }
            }
            if K::PROFILE.defers {
                std::slice::from_raw_parts(flags, count).iter().for_each(|&flag| any |= flag);
            }
        }
        Ok(any)
    }

    /// Computes and repairs the first `len` elements. The last batch may overlap the one before it.
    #[inline(always)]
    unsafe fn in_batches(&self, len: usize) -> Checked<()> {
        let mut done = 0;
        while len >= LANES && len - done >= MIN_LAST_BATCH {
            let start = done.min(len - LANES);
            // SAFETY: the batch ends by `len`, and inputs are intact, by condition 3.
            let load = |lane| unsafe { K::Inputs::load(self.inputs, start + lane % LANES) };
            let computed = K::lanes(load, self.params);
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
