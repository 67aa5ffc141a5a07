//! Turns a graph of steps into as few passes over memory as its limits allow.
//!
//! ```text
//! Graph → passes (which steps run together) → split (to fit a device) → lower (to jobs)
//!       → rows (jobs that share their lines) → temporaries (that share memory) → Schedule
//! ```
//!
//! Each phase takes time linear in the number of steps, and none recurses.

mod explain;
mod graph;
mod lower;
mod map;
mod passes;
mod rows;
mod split;
mod temporaries;

pub use self::graph::{Array, Binding, Buffer, Edge, Graph, Node, NodeId, Place, Reducing, Store};
use crate::{Job, Result};

/// What one job may hold on a device.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Distinct buffers, tables included.
    pub buffers: usize,
    /// The sum of the steps' [`Profile::cost`](ufunc_kernel::table::Profile::cost).
    pub cost: u32,
}

/// Lists of jobs to run in turn. Their slots are the graph's buffers, and then the temporaries.
#[derive(Debug)]
pub struct Schedule {
    pub passes: Vec<Vec<Job>>,
    /// The size of each temporary in bytes.
    pub temporaries: Vec<usize>,
}

impl Schedule {
    pub fn new(graph: &Graph, limits: Limits) -> Result<Schedule> {
        let passes = passes::form(graph);
        let (drafts, sizes) = lower::lower(graph, &passes, limits)?;
        let mut passes = rows::group(graph, drafts);
        let temporaries = temporaries::share(&mut passes, graph.buffers.len(), &sizes);
        Ok(Schedule { passes, temporaries })
    }
}
