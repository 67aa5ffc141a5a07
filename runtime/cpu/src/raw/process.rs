//! State that the child of a `fork` does not inherit.

use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A mutex for each process. A child may inherit its parent's locked, so it never touches that one.
pub struct PerProcess<T>(AtomicPtr<(u32, Mutex<T>)>);

impl<T: Default + Send + 'static> PerProcess<T> {
    pub const fn new() -> Self {
        PerProcess(AtomicPtr::new(ptr::null_mut()))
    }

    pub fn lock(&self) -> MutexGuard<'static, T> {
        // WebAssembly has no processes, and panics if asked for one.
        let process = if cfg!(target_family = "wasm") { 0 } else { std::process::id() };
        loop {
            let seen = self.0.load(Acquire);
            // SAFETY: the pointer is null or was leaked below.
            if let Some((_, ours)) = unsafe { seen.as_ref() }.filter(|(id, _)| *id == process) {
                return ours.lock().unwrap_or_else(PoisonError::into_inner);
            }
            let new = Box::leak(Box::new((process, Mutex::default())));
            _ = self.0.compare_exchange(seen, new, AcqRel, Acquire);
        }
    }
}
