//! The kernels that take one element after another, for work that cannot lie side by side.

use ufunc_kernel::table::{Context, Kernel};
use ufunc_plan::Function;
use ufunc_plan::job::Closure;

use super::{Block, Scratch};
use crate::Outcome;

/// [`Code::scan`](ufunc_kernel::table::Code::scan) and [`Code::scatter`](ufunc_kernel::table::Code::scatter)
/// of one binary loop.
pub struct Sequential<'s> {
    scan: Kernel,
    scatter: Kernel,
    context: &'s Context,
    /// Of a total, and of an element.
    sizes: [usize; 2],
}

impl<'s> Sequential<'s> {
    /// `None` unless `closure` is a loop that has those kernels.
    pub fn new(scratch: &'s Scratch<'s>, closure: &Closure) -> Option<Self> {
        let Function::Loop(_, selected) = closure.function else { return None };
        let (scan, scatter) = (selected.code.scan()?, selected.code.scatter()?);
        let params =
            scratch.collect((0..closure.params.len()).map(|index| scratch.param(closure, index)));
        let context = Context {
            level: scratch.level().get(),
            params: params.as_ptr(),
            data: selected.code.data(),
        };
        let sizes = [0, 1].map(|input| selected.inputs[input].held().size());
        Some(Sequential { scan, scatter, context: scratch.place(context), sizes })
    }

    /// Writes the running totals of `elements`, going on from the only element of `start`.
    pub fn scan(&self, start: Block<'_>, elements: Block<'_>, totals: Block<'_>) -> Outcome {
        totals.check_source(start);
        assert!(start.len() == 1 && elements.len() == totals.len());
        self.call(self.scan, start.start, elements, totals)
    }

    /// Combines each of `elements` in turn into the element of `totals` at its index.
    pub fn scatter(&self, indices: &[usize], elements: Block<'_>, totals: Block<'_>) -> Outcome {
        let highest = totals.level().vectorised(
            #[inline(always)]
            || indices.iter().fold(0, |a, &b| b.max(a)),
        );
        assert!(highest < totals.len() && indices.len() == elements.len());
        self.call(self.scatter, indices.as_ptr().cast_mut().cast(), elements, totals)
    }

    fn call(
        &self,
        kernel: Kernel,
        first: *mut u8,
        elements: Block<'_>,
        totals: Block<'_>,
    ) -> Outcome {
        assert!(totals.is_writable && [totals.size(), elements.size()] == self.sizes);
        // SAFETY: the callers checked the lengths. These kernels allow any overlap.
        let status = unsafe {
            kernel(self.context, [first, elements.start, totals.start].as_ptr(), elements.len())
        };
        crate::outcome(status)
    }
}
