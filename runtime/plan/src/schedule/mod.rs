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
mod loans;
mod lower;
mod map;
mod passes;
mod rows;
mod split;
mod temporaries;

pub use self::graph::{Array, Binding, Buffer, Edge, Graph, Node, NodeId, Place, Reducing, Store};
use crate::casting::Kind;
use crate::job::Param;
use crate::scalar::Number;
use crate::{DType, Job, Result};

/// What one job may hold on a device.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Distinct buffers, tables included.
    pub buffers: usize,
    /// The sum of the steps' [`Profile::cost`](ufunc_kernel::table::Profile::cost).
    pub cost: u32,
    /// What makes some steps cost more.
    pub emulation: crate::function::Emulation,
    /// The cost up to which computing a step again is quicker than reading it from the cache.
    pub repeated_cost: u32,
}

/// Lists of jobs to run in turn. Their slots are the graph's buffers, and then the temporaries.
#[derive(Clone, Debug)]
pub struct Schedule {
    pub passes: Vec<Vec<Job>>,
    /// The size of each temporary in bytes.
    pub temporaries: Vec<usize>,
    /// In the order of their names.
    numbers: Vec<NumberUse>,
}

/// The parameter of a job's map that an [`Edge::Number`] has become.
#[derive(Clone, Copy, Debug)]
struct NumberUse {
    name: usize,
    dtype: DType,
    pass: usize,
    job: usize,
    param: usize,
}

impl Schedule {
    pub fn new(graph: &Graph, limits: Limits) -> Result<Schedule> {
        let passes = passes::form(graph, limits);
        let (mut drafts, sizes) = lower::lower(graph, &passes, limits)?;
        let named = Vec::from_iter(drafts.iter_mut().map(|draft| std::mem::take(&mut draft.named)));
        let mut passes = rows::group(graph, drafts);
        let temporaries = temporaries::share(&mut passes, graph.buffers.len(), &sizes);
        // Each draft has become one job, in order.
        let jobs = passes
            .iter()
            .zip(0..)
            .flat_map(|(jobs, pass)| (0..jobs.len()).map(move |job| (pass, job)));
        let uses = jobs.zip(named).flat_map(|((pass, job), named)| {
            named.into_iter().map(move |(param, name, dtype)| NumberUse {
                name,
                dtype,
                pass,
                job,
                param,
            })
        });
        let mut numbers = Vec::from_iter(uses);
        numbers.sort_unstable_by_key(|one| one.name);
        Ok(Schedule { passes, temporaries, numbers })
    }

    /// Gives the number called `name` another value. It fails part way if a step cannot hold that.
    pub fn set_number(&mut self, name: usize, number: Number) -> Option<()> {
        let first = self.numbers.partition_point(|one| one.name < name);
        for one in self.numbers[first..].iter().take_while(|one| one.name == name) {
            (number.kind() <= Kind::of(one.dtype) && number.fits(one.dtype)).then_some(())?;
            let params = &mut self.passes[one.pass][one.job].map.params;
            params[one.param] = Param::Number(number.to_held(one.dtype));
        }
        Some(())
    }
}
