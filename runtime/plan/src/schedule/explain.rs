//! A schedule in words.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use super::Schedule;
use crate::Job;
use crate::job::{Operand, Sink, Slot};

impl Schedule {
    /// The passes, and then the temporaries. `names` has one for each of the graph's buffers, and
    /// `variables` the sizes of those that count as temporaries too.
    pub fn explain(&self, names: &[String], variables: &[(Slot, usize)]) -> String {
        let name = |slot: Slot| {
            names.get(slot).cloned().unwrap_or_else(|| format!("temporary {}", slot - names.len()))
        };
        let temporaries = Vec::from_iter(
            variables.iter().copied().chain((names.len()..).zip(self.temporaries.iter().copied())),
        );
        let counted = |count: usize, one: &str, many: &str| {
            format!("{count} {}", if count == 1 { one } else { many })
        };
        let mut text = format!(
            "{}, {}",
            counted(self.passes.len(), "pass", "passes"),
            counted(temporaries.len(), "temporary", "temporaries")
        );
        for (number, jobs) in (1..).zip(&self.passes) {
            let how = if jobs.len() > 1 { ", a few rows at a time" } else { "" };
            _ = write!(text, "\npass {number}{how}:");
            jobs.iter().for_each(|job| _ = describe(job, &name, &mut text));
        }
        for (slot, bytes) in temporaries {
            _ = write!(text, "\n{}: {bytes} bytes", name(slot));
        }
        text
    }
}

fn describe(job: &Job, name: &impl Fn(Slot) -> String, text: &mut String) -> fmt::Result {
    let list = |operands: &[Operand]| {
        let slots = BTreeSet::from_iter(operands.iter().filter_map(Operand::slot));
        if slots.is_empty() {
            "no memory".to_owned()
        } else {
            Vec::from_iter(slots.into_iter().map(name)).join(", ")
        }
    };
    let mut steps =
        Vec::from_iter(job.map.function.loops().map(|(definition, _)| definition.name.to_owned()));
    if job.map.function.is_identity() || steps.is_empty() {
        steps = Vec::from_iter(matches!(job.sink, Sink::Store).then(|| "copy".to_owned()));
    }
    let mut extent = format!("{} elements", job.len());
    if let Sink::Reduce(reduce) = &job.sink {
        let combiners =
            reduce.accumulators.iter().filter_map(|one| one.combine.function.loops().next());
        steps.extend(combiners.map(|(definition, _)| format!("{}.reduce", definition.name)));
        let [lines, positions] =
            [job.line_shape(), job.position_shape()].map(|shape| shape.iter().product::<usize>());
        extent = format!("{lines} × {positions} elements");
    }
    write!(
        text,
        "\n  {extent}, from {} to {}: {}",
        list(&job.inputs),
        list(&job.outputs),
        steps.join(", ")
    )
}
