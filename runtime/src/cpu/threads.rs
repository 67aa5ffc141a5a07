//! When to use threads, and a pool that survives `fork`.

use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::{Scope, ThreadPool, ThreadPoolBuilder};
use ufunc_kernel::table::Loop;

/// Waking a thread and waiting for it costs up to 50 µs, so each gets at least this much to do.
const PICOSECONDS_PER_THREAD: u64 = 125_000_000;
/// Rough costs on a fast core. Guessing low only delays the use of threads.
const PICOSECONDS_PER_BYTE_MOVED: u64 = 20;
const PICOSECONDS_PER_BYTE_OF_OPERATION: u64 = 3;

const MAX_THREADS: usize = 1024;

/// What `set_num_threads` was given, and the default; 0 where there is none yet.
static REQUESTED: AtomicUsize = AtomicUsize::new(0);
static DEFAULT: AtomicUsize = AtomicUsize::new(0);

/// Sets the most threads, up to 1,024, that one CPU call uses. Results do not depend on it.
///
/// 0 restores the default: `UFUNC_NUM_THREADS`, else `RAYON_NUM_THREADS`, else the number of cores.
/// A call made inside a rayon pool uses that pool, and no more threads than it has.
pub fn set_num_threads(count: usize) {
    REQUESTED.store(count.min(MAX_THREADS), Relaxed);
}

/// The most threads that one CPU call uses; see [`set_num_threads`].
pub fn num_threads() -> usize {
    match (REQUESTED.load(Relaxed), DEFAULT.load(Relaxed)) {
        (0, 0) => {
            let mut variables = ["UFUNC_NUM_THREADS", "RAYON_NUM_THREADS"].into_iter();
            let count = variables
                .find_map(|name| std::env::var(name).ok()?.parse().ok())
                .or_else(|| std::thread::available_parallelism().ok())
                .map_or(1, |count| count.get().min(MAX_THREADS));
            DEFAULT.store(count, Relaxed);
            count
        }
        (0, count) | (count, _) => count,
    }
}

/// The number of threads that `len` elements of `selected` can keep busy.
#[inline]
pub(crate) fn worth_using(selected: &Loop, len: usize) -> usize {
    if len < 256 {
        return 1;
    }
    let sizes =
        selected.inputs.iter().chain(selected.outputs).map(|dtype| dtype.held().size() as u64);
    let computed = u64::from(selected.code.profile().cost) * sizes.clone().max().unwrap_or(1);
    let element = computed * PICOSECONDS_PER_BYTE_OF_OPERATION
        + sizes.sum::<u64>() * PICOSECONDS_PER_BYTE_MOVED;
    match element.saturating_mul(len as u64) / PICOSECONDS_PER_THREAD {
        0 | 1 => 1,
        shares => shares.min(num_threads() as u64) as usize,
    }
}

/// Calls `task` once for each number below `tasks`, on up to `threads` threads, this one among them.
/// Each thread passes a state of its own, made by `new_state`.
pub(crate) fn for_each_task<S>(
    threads: usize,
    tasks: usize,
    new_state: impl Fn() -> S + Sync,
    task: impl Fn(&mut S, usize) + Sync,
) {
    // Tasks are claimed as threads come free, so one that starts late delays nobody.
    let next = AtomicUsize::new(0);
    let claim = || Some(next.fetch_add(1, Relaxed)).filter(|&index| index < tasks);
    share(threads.min(tasks), &|| {
        let mut state = None;
        while let Some(index) = claim() {
            task(state.get_or_insert_with(&new_state), index);
        }
    });
}

/// Calls `work` here and on up to `threads - 1` other threads, and waits for all.
fn share<'a>(threads: usize, work: &'a (dyn Fn() + Sync)) {
    let fan_out = |scope: &Scope<'a>, threads: usize| {
        (1..threads).for_each(|_| scope.spawn(|_| work()));
        work();
    };
    if threads <= 1 {
        work();
    } else if rayon::current_thread_index().is_some() {
        rayon::in_place_scope(|scope| fan_out(scope, threads.min(rayon::current_num_threads())));
    } else if let Some(pool) = helpers(num_threads().max(threads) - 1) {
        pool.in_place_scope(|scope| fan_out(scope, threads));
    } else {
        work();
    }
}

/// The pool of one process. The child of a `fork` inherits it without its threads, and perhaps
/// locked, so the child starts another and never touches this one.
struct Helpers {
    process: u32,
    pool: Mutex<Option<Arc<ThreadPool>>>,
}

/// A pool of `count` threads, unless the system refuses them.
fn helpers(count: usize) -> Option<Arc<ThreadPool>> {
    static HELPERS: AtomicPtr<Helpers> = AtomicPtr::new(ptr::null_mut());
    let process = std::process::id();
    let helpers = loop {
        let seen = HELPERS.load(Acquire);
        // SAFETY: the pointer is null or was leaked below.
        if let Some(ours) = unsafe { seen.as_ref() }.filter(|helpers| helpers.process == process) {
            break ours;
        }
        let new = Box::leak(Box::new(Helpers { process, pool: Mutex::new(None) }));
        _ = HELPERS.compare_exchange(seen, new, AcqRel, Acquire);
    };
    let mut pool = helpers.pool.lock().unwrap_or_else(PoisonError::into_inner);
    if pool.as_ref().is_none_or(|pool| pool.current_num_threads() != count) {
        let builder = ThreadPoolBuilder::new().num_threads(count);
        *pool = builder.thread_name(|index| format!("ufunc-{index}")).build().ok().map(Arc::new);
    }
    pool.clone()
}
