//! The kernel of a long body, or of one with rare branches or lookups.
//!
//! It goes through *batches* of a fixed length, whose two halves it computes side by side, or which it
//! gives to the lanes form. That loop has no remainder and makes no call, so its constants stay in
//! registers. A batch that defers is done again with the rare branches as vectors, and what is left then
//! goes to the plain kernel.
//!
//! The numbered conditions are those of [`Kernel`].

use std::mem::MaybeUninit;

use super::columns::{Params, Row};
use super::elementwise::{Elementwise, Flag, Outputs, Rest, Stored};
use super::lanes::LANES;
use super::levels::{COMMON_BATCHES, Levels, PLAIN, Supported, Sweep, WHOLE_BATCHES};
use crate::table::{Context, HeldTypes, Kernel, Level, MAX_OPERANDS, RawParam, Status};

/// The bytes in the widest vector. Half a batch fills at least one.
const VECTOR_BYTES: usize = 64;
const MAX_BATCH: usize = 2 * VECTOR_BYTES;

/// The costs at which pairs pay. Processors overlap shorter bodies unaided, and longer ones would take too
/// long to compile.
const PAIRED_COSTS: std::ops::Range<u32> = 20..1500;

/// Beyond this cost, computing every branch gains little over scalar code, and takes long to compile.
const MAX_WHOLE_COST: u32 = 700;

/// The most bytes in an element. A batch of outputs lies on the stack.
const MAX_ELEMENT: usize = 32;

/// While batches keep deferring, the elements that skip the common path grow by this factor, to this many.
const SKIP_GROWTH: usize = 4;
const MAX_SKIP: usize = 4096;

/// Whether a loop should have this kernel.
pub(super) const fn suit<K: Elementwise>() -> bool {
    // The numbers of a core overlap their work as a pair does.
    let (cost, has_core) = (K::PROFILE.cost, K::Inputs::HAS_CORE || K::Outputs::HAS_CORE);
    let is_long = PAIRED_COSTS.start <= cost && cost < PAIRED_COSTS.end && !has_core;
    let looks_up = K::LOOKS_UP && cost < PAIRED_COSTS.end;
    let fits = K::Inputs::WIDEST <= MAX_ELEMENT && K::Outputs::WIDEST <= MAX_ELEMENT;
    (is_long || looks_up || has_whole::<K>()) && fits && !K::LOOPS
}

/// The elements in a batch.
const fn batch<K: Elementwise>() -> usize {
    let is_narrow = K::Inputs::WIDEST < 4 && K::Outputs::WIDEST < 4 && !K::LOOKS_UP;
    if is_narrow { MAX_BATCH } else { LANES }
}

/// Whether the rare branches can be vectorised, and are more than assertions.
const fn has_whole<K: Elementwise>() -> bool {
    let (common, whole) = (K::PROFILE, K::WHOLE_PROFILE);
    common.defers && (common.cost < whole.cost || !whole.defers) && whole.cost <= MAX_WHOLE_COST
}

/// Computes a batch or more, up to the first that defers, and returns how many elements are done. It has
/// the conditions of a [`Kernel`].
type Batches = unsafe fn(&Context, *const *mut u8, usize) -> usize;

/// A method, for the reason given at [`Levels`].
pub(super) trait InBatches: Elementwise {
    const FORMS: Forms = Forms {
        common: <Self as Levels<COMMON_BATCHES>>::at_level,
        whole: match has_whole::<Self>() {
            true => Some(<Self as Levels<WHOLE_BATCHES>>::at_level),
            false => None,
        },
        plain: <Self as Levels<PLAIN>>::run,
        batch: batch::<Self>(),
        types: [Self::Inputs::TYPES, Self::Outputs::TYPES],
    };

    unsafe extern "C-unwind" fn kernel(
        context: &Context,
        operands: *const *mut u8,
        len: usize,
    ) -> Status {
        let forms = &Self::FORMS;
        // SAFETY: the caller's conditions are passed on.
        unsafe {
            if len < forms.batch || context.level == Level::Baseline {
                return (forms.plain)(context, operands, len);
            }
            let done = (forms.common)(context, operands, len);
            if done == len { Status::OK } else { forms.finish(context, operands, done, len) }
        }
    }
}

impl<K: Elementwise> InBatches for K {}

/// The ways to compute one loop, from the fastest to the most general.
pub(super) struct Forms {
    common: Batches,
    whole: Option<Batches>,
    plain: Kernel,
    batch: usize,
    /// Of the inputs, and of the outputs.
    types: [HeldTypes; 2],
}

impl Forms {
    /// Computes the elements from `done` on, where a batch has deferred.
    ///
    /// # Safety
    ///
    /// The conditions of a [`Kernel`] for `len` elements.
    #[inline(never)]
    unsafe fn finish(
        &self,
        context: &Context,
        operands: *const *mut u8,
        mut done: usize,
        len: usize,
    ) -> Status {
        let mut moved = [std::ptr::null_mut(); MAX_OPERANDS];
        let mut from = |start: usize| {
            let types = self.types.map(|first| std::iter::successors(first, |held| held.rest));
            for (at, held) in types.into_iter().flatten().enumerate() {
                // SAFETY: there is a pointer for each type, and `start` is at most `len`.
                moved[at] = unsafe { operands.add(at).read().add(start * held.size()) };
            }
            moved.as_ptr()
        };
        let mut skip = self.batch;
        while done < len {
            let end = if len - done < skip + self.batch { len } else { done + skip };
            // SAFETY: each call has elements from `done` on, and a batch at least if it needs one.
            unsafe {
                if let Some(whole) = self.whole.filter(|_| end - done >= self.batch) {
                    done += whole(context, from(done), end - done);
                }
                if done < end {
                    let status = (self.plain)(context, from(done), end - done);
                    if status != Status::OK {
                        return status;
                    }
                }
                let common =
                    if end < len { (self.common)(context, from(end), len - end) } else { 0 };
                skip = if common == 0 { MAX_SKIP.min(skip * SKIP_GROWTH) } else { self.batch };
                done = end + common;
            }
        }
        Status::OK
    }
}

macro_rules! sweeps {
    ($($kind:ident => $whole:literal),*) => {$(
        impl<K: Elementwise> Sweep<$kind> for K {
            type Target = Stored<K::Outputs>;
            type Outcome = usize;
            const TARGET: usize = K::Inputs::COUNT;
            const NEEDS_FMA: bool = false;

            #[inline(always)]
            unsafe fn sweep<const VECTOR: bool, const WIDE: bool>(
                level: Supported,
                target: &mut [MaybeUninit<Self::Target>],
                operands: *const *mut u8,
                params: *const RawParam,
            ) -> usize {
                // SAFETY: the caller's conditions are passed on.
                if const { WIDE } { unsafe { batches::<K, $whole>(level, target, operands, params) } } else { 0 }
            }
        }
    )*};
}

sweeps!(COMMON_BATCHES => false, WHOLE_BATCHES => true);

/// The loop of [`Batches`]. The last batch may overlap the one before it, which did not defer.
#[inline(always)]
unsafe fn batches<K: Elementwise, const WHOLE: bool>(
    level: Supported,
    target: &mut [MaybeUninit<Stored<K::Outputs>>],
    operands: *const *mut u8,
    params: *const RawParam,
) -> usize {
    // LLVM knows that no input overlaps the first output or the stack, and so vectorises without checks.
    let mut room = MaybeUninit::<<Rest<K> as Row>::Room<MAX_BATCH>>::uninit();
    // SAFETY: conditions 2 and 4 cover the lists, each batch ends by the last element, and the room is
    // written before it is copied.
    unsafe {
        let (inputs, params) = (K::Inputs::columns(operands), K::Params::read(params));
        let rest = Rest::<K>::columns(operands.add(K::Inputs::COUNT + 1));
        let staged = Rest::<K>::columns_of::<MAX_BATCH>(room.as_mut_ptr());
        let (batch, half) = const { (batch::<K>(), batch::<K>() / 2) };
        let mut done = 0;
        while done < target.len() {
            let start = done.min(target.len() - batch);
            let outputs = K::Outputs::join(target.as_mut_ptr().add(start).cast(), staged);
            let load = |offset| K::Inputs::load(inputs, start + offset % batch);
            let (mut offset, mut any) = (0, Flag::<K>::from(false));
            if const { K::LOOKS_UP && !WHOLE } {
                let computed = K::lanes(level, load, params);
                let mut flags = [false; LANES];
                while offset < LANES {
                    let row;
                    (row, flags[offset]) = computed(offset);
                    row.store(outputs, offset);
                    offset += 1;
                }
                any = (flags != [false; LANES]).into();
            } else {
                while offset < half {
                    let (one, other) = (load(offset), load(half + offset));
                    let (one, other) = if const { WHOLE } {
                        K::whole(one, other, params)
                    } else {
                        K::vector(one, other, params)
                    };
                    one.0.store(outputs, offset);
                    other.0.store(outputs, half + offset);
                    any |= (one.1 | other.1).into();
                    offset += 1;
                }
            }
            if any != false.into() {
                break;
            }
            Rest::<K>::copy(staged, rest, start, batch);
            done = start + batch;
        }
        done
    }
}
