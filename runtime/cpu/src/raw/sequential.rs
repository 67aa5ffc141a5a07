//! The kernels that go along one line, for work that cannot lie side by side.

use ufunc_kernel::table::{Context, Kernel};
use ufunc_plan::Function;
use ufunc_plan::association::{BLOCK, LANES};
use ufunc_plan::job::Closure;

use super::{Block, Scratch};
use crate::Outcome;

/// Those of one binary loop's [`Code`](ufunc_kernel::table::Code).
pub struct Sequential<'s> {
    plain: Kernel,
    scan: Kernel,
    scatter: Kernel,
    column_totals: Option<Kernel>,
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
        let column_totals = selected.code.column_totals();
        Some(Sequential {
            plain: selected.code.kernel(),
            scan,
            scatter,
            column_totals,
            context: scratch.place(context),
            sizes,
        })
    }

    /// Combines each of `left` with its counterpart in `right`.
    #[inline]
    pub fn combine(&self, left: Block<'_>, right: Block<'_>, totals: Block<'_>) -> Outcome {
        totals.check_source(left);
        assert!(totals.is_apart_from(right) && [left.len(), right.len()] == [totals.len(); 2]);
        self.call(self.plain, left.start, right, totals)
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

    pub fn is_reorderable(&self) -> bool {
        self.column_totals.is_some()
    }

    /// Writes the totals of the columns of `elements`, which are at most one block of a reduction. If
    /// there is room for only one, it gets the total of those.
    #[inline]
    pub fn column_totals(&self, elements: Block<'_>, totals: Block<'_>) -> Outcome {
        let kernel = self.column_totals.expect("the loop is reorderable");
        totals.check_source(elements);
        assert!(totals.size() == self.sizes[0] && elements.len() <= BLOCK);
        assert!(elements.len() > 0 && [1, elements.len().min(LANES)].contains(&totals.len()));
        let operands =
            [elements.start, totals.start, std::ptr::without_provenance_mut(elements.len())];
        // SAFETY: checked above.
        crate::outcome(unsafe { kernel(self.context, operands.as_ptr(), totals.len()) })
    }

    fn call(
        &self,
        kernel: Kernel,
        first: *mut u8,
        elements: Block<'_>,
        totals: Block<'_>,
    ) -> Outcome {
        assert!(totals.is_writable && [totals.size(), elements.size()] == self.sizes);
        // SAFETY: the callers checked the lengths, and the overlap unless the kernel allows any.
        let status = unsafe {
            kernel(self.context, [first, elements.start, totals.start].as_ptr(), elements.len())
        };
        crate::outcome(status)
    }
}
