//! Keeps the results of a loop that the driver cut short, and all that is computed from them, from
//! being read.
//!
//! Whether a batch was spoiled is known only once it has finished, so each buffer carries its doubts.

use super::Serial;
use super::fault::device_error;
use crate::error::Result;

/// Consecutive batches that include all those on whose loops some data rests.
#[derive(Clone, Copy, Default)]
pub(super) struct Doubts(Option<(Serial, Serial)>);

impl Doubts {
    pub fn about(batch: Serial) -> Doubts {
        Doubts(Some((batch, batch)))
    }

    pub fn is_empty(self) -> bool {
        self.0.is_none()
    }

    pub fn and(self, other: Doubts) -> Doubts {
        let spans = self.0.into_iter().chain(other.0);
        Doubts(spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))))
    }
}

/// The finished batches in which a loop was cut short.
#[derive(Default)]
pub(super) struct Spoiled {
    /// In order.
    batches: Vec<Serial>,
    /// How many of those have been reported.
    reported: usize,
}

impl Spoiled {
    pub fn add(&mut self, batch: Serial) {
        self.batches.push(batch);
    }

    /// What is left of `doubts` now that the batches up to `finished` have.
    pub fn settle(&self, doubts: Doubts, finished: Serial) -> Doubts {
        let open = doubts.0.filter(|&(_, last)| last > finished);
        let open = Doubts(open.map(|(first, last)| (first.max(finished + 1), last)));
        self.first_among(doubts).map_or(open, Doubts::about)
    }

    /// Fails if one of `doubts` is spoiled, or a batch up to `finished` that is not reported yet.
    pub fn check(&mut self, finished: Serial, doubts: Doubts) -> Result<()> {
        let known = self.batches.partition_point(|&batch| batch <= finished);
        if known <= self.reported && self.first_among(doubts).is_none() {
            return Ok(());
        }
        self.reported = self.reported.max(known);
        Err(device_error(
            "the driver ended a loop in a ufunc's body early, so that call's results are wrong; \
             use fewer iterations or another device",
        ))
    }

    fn first_among(&self, doubts: Doubts) -> Option<Serial> {
        let (first, last) = doubts.0?;
        let later = &self.batches[self.batches.partition_point(|&batch| batch < first)..];
        later.first().copied().filter(|&batch| batch <= last)
    }
}
