//! Failures that shaders report: a loop that the driver cut short, or an assertion.
//!
//! Whether a batch failed is known only once it has finished. So each buffer lists the batches that
//! its contents derive from, and reading it fails if one of them did.

use ufunc_plan::{Error, Function, Result};

use super::Serial;
use super::fault::device_error;

pub(super) const STATUS_SIZE: u64 = size_of::<Status>() as u64;

/// The bytes of the words that `prelude/status.wgsl` writes, which are cleared after each batch.
pub(super) const FAILURE_SIZE: u64 = 8;

pub(super) struct Status {
    cut_short: u32,
    assertion: u32,
    /// How many passes the [`Marker`](crate::marker::Marker) has counted so far.
    pub passes: u32,
}

impl Status {
    pub fn from_bytes(bytes: &[u8]) -> Status {
        let [cut_short, assertion, passes] = bytemuck::pod_read_unaligned(bytes);
        Status { cut_short, assertion, passes }
    }

    /// The failure, if any, of a batch that ran the functions `asserting`.
    pub fn error(&self, asserting: &[Function]) -> Option<Error> {
        if self.cut_short != 0 {
            return Some(device_error(
                "the driver ended a loop in a ufunc's body early, so that call's results are wrong; \
                 use fewer iterations or another device",
            ));
        }
        let code = ufunc_kernel::table::Status(self.assertion);
        asserting.iter().find_map(|function| function.assertion(code))
    }
}

/// Consecutive batches that include all those that some data derives from, and that may have failed.
#[derive(Clone, Copy, Default)]
pub(super) struct Unchecked(Option<(Serial, Serial)>);

impl Unchecked {
    pub fn only(batch: Serial) -> Unchecked {
        Unchecked(Some((batch, batch)))
    }

    pub fn is_empty(self) -> bool {
        self.0.is_none()
    }

    pub fn and(self, other: Unchecked) -> Unchecked {
        let spans = self.0.into_iter().chain(other.0);
        Unchecked(spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))))
    }
}

/// The finished batches that failed.
#[derive(Default)]
pub(super) struct Failures {
    /// In order.
    batches: Vec<(Serial, Error)>,
    /// How many of those have been reported.
    reported: usize,
}

impl Failures {
    pub fn add(&mut self, batch: Serial, error: Error) {
        self.batches.push((batch, error));
    }

    /// What is left of `unchecked` once the batches up to `finished` are checked.
    pub fn settle(&self, unchecked: Unchecked, finished: Serial) -> Unchecked {
        let open = unchecked.0.filter(|&(_, last)| last > finished);
        let open = Unchecked(open.map(|(first, last)| (first.max(finished + 1), last)));
        self.first_among(unchecked).map_or(open, |&(batch, _)| Unchecked::only(batch))
    }

    /// Fails if one of `unchecked` did, or a batch up to `finished` that is not reported yet.
    pub fn check(&mut self, finished: Serial, unchecked: Unchecked) -> Result<()> {
        let known = self.batches.partition_point(|&(batch, _)| batch <= finished);
        let unreported = self.batches[..known].get(self.reported);
        let error = self.first_among(unchecked).or(unreported).map(|(_, error)| error.clone());
        self.reported = self.reported.max(known);
        error.map_or(Ok(()), Err)
    }

    fn first_among(&self, unchecked: Unchecked) -> Option<&(Serial, Error)> {
        let (first, last) = unchecked.0?;
        let later = &self.batches[self.batches.partition_point(|&(batch, _)| batch < first)..];
        later.first().filter(|&&(batch, _)| batch <= last)
    }
}
