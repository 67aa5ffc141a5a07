//! The CPU executor.

mod allocation;

pub(crate) use self::allocation::{Allocation, try_vec};
use crate::launch::Launch;

/// Runs `launch` to its end.
///
/// # Safety
///
/// `launch` meets the conditions of [`Launch`], and its memory is the host's.
pub(crate) unsafe fn execute(_launch: &Launch<'_>) {
    unimplemented!("lands next")
}
