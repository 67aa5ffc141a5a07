//! When to use threads, and a pool that survives `fork`.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::{Scope, ThreadPool, ThreadPoolBuilder};

use super::process::PerProcess;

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

/// Calls `task` once for each number below `tasks`, on up to `threads` threads, this one among them.
/// Each thread passes a state of its own, made by `new_state`.
pub fn for_each_task<S>(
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
pub(crate) fn share<'a>(threads: usize, work: &'a (dyn Fn() + Sync)) {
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

/// A pool of `count` threads, unless the system refuses them.
fn helpers(count: usize) -> Option<Arc<ThreadPool>> {
    static POOL: PerProcess<Option<Arc<ThreadPool>>> = PerProcess::new();
    let mut pool = POOL.lock();
    if pool.as_ref().is_none_or(|pool| pool.current_num_threads() != count) {
        let builder = ThreadPoolBuilder::new().num_threads(count);
        *pool = builder.thread_name(|index| format!("ufunc-{index}")).build().ok().map(Arc::new);
    }
    pool.clone()
}
