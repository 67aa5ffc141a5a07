//! Sharing numbered tasks among threads, each with its own scratch memory.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use crate::Outcome;
use crate::raw::{Host, Scratch, threads};

/// The tasks that one thread is to do. It claims each as it comes free.
pub type Tasks<'a> = &'a mut dyn Iterator<Item = usize>;

/// Calls `work` on up to `threads` threads, which between them get each number below `count`. After a
/// failure no task starts, and the lowest one that failed gives the outcome.
pub fn share(
    host: Host<'_>,
    threads: usize,
    count: usize,
    work: impl Fn(&Scratch<'_>, Tasks<'_>) -> Outcome + Sync,
) -> Outcome {
    if threads.min(count) <= 1 {
        return host.with_scratch(|scratch| work(scratch, &mut (0..count)));
    }
    let (next, failures) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    threads::share(threads.min(count), &|| {
        if next.load(Relaxed) >= count {
            return;
        }
        let mut last = 0;
        let mut tasks = std::iter::from_fn(|| {
            last = next.fetch_add(1, Relaxed);
            (last < count).then_some(last)
        });
        if let Err(status) = host.with_scratch(|scratch| work(scratch, &mut tasks)) {
            next.store(count, Relaxed);
            failures.lock().expect("nothing panics with the lock").push((last, status));
        }
    });
    let failures = failures.into_inner().expect("nothing panics with the lock");
    failures.into_iter().min_by_key(|&(task, _)| task).map_or(Ok(()), |(_, status)| Err(status))
}

/// Room for the bytes of one result from each task.
pub struct TaskResults(Vec<OnceLock<Vec<u8>>>);

impl TaskResults {
    pub fn new(count: usize) -> Self {
        TaskResults(vec![OnceLock::new(); count])
    }

    pub fn set(&self, task: usize, bytes: Vec<u8>) {
        self.0[task].set(bytes).expect("a task runs once");
    }

    pub fn get(&self, task: usize) -> &[u8] {
        self.0[task].get().expect("every task has run")
    }
}
