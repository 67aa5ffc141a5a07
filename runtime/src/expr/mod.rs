//! Formulas as Rust values.

mod operators;
mod run;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::formula::{Step, View};
use crate::operand::Given;
use crate::{Arange, ArrayView, DType, Device, Event, Operand, Slice, astype};

/// A formula that has not run yet. Running it makes as few passes over memory as it can, and gives the
/// bits and the dtypes of its separate calls.
///
/// Operators on arrays build one, and so do `name::lazy` and [`Reduce::lazy`](crate::Reduce::lazy).
/// That never fails: a mistake comes from [`run`](Self::run), and names its step. A clone is the same
/// node, and is computed once.
///
/// ```
/// use ufunc_runtime::Array;
///
/// let a = Array::from_vec(vec![1.0_f32, 2.0, 3.0], &[3])?;
/// let shifted = &a + 1;
/// let y = (shifted.clone() * shifted - &a).run()?; // one pass, and no temporary
/// assert_eq!(y.to_vec::<f32>()?, [3.0, 7.0, 13.0]);
/// # Ok::<(), ufunc_runtime::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a formula does nothing until it is run"]
pub struct Expr<'a> {
    node: Arc<Node>,
    /// Which of the node's results this is.
    result: usize,
    borrow: PhantomData<&'a ()>,
}

/// It has no lifetime, so that dropping an [`Operand`] needs no borrow to be live.
struct Node {
    action: Action,
    /// They borrow for as long as every [`Expr`] that leads here.
    operands: Vec<Operand<'static>>,
    settings: Settings,
}

enum Action {
    /// Gives the only operand.
    Forward,
    Arange(Arange),
    Step(Box<Step>),
    View(View),
}

/// How a formula runs. Those of any step hold for the whole.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    /// The one asked for, or else that of the first array.
    pub device: Option<Device>,
    pub after: Vec<Event>,
    pub strict: bool,
}

impl<'a> Expr<'a> {
    fn node(action: Action, operands: Vec<Operand<'a>>, mut settings: Settings) -> Expr<'a> {
        settings.device = settings.device.or_else(|| operands.iter().find_map(Operand::device));
        let erased = |operand: Operand<'a>| {
            // SAFETY: a node's operands are used only through an `Expr<'a>`, or one that this outlives.
            let view = |array: &crate::ArrayRef| unsafe {
                ArrayView::new(array.with_layout(array.layout.clone()))
            };
            Operand(match operand.0 {
                Given::Borrowed(array) => Given::View(view(array)),
                Given::View(array) => Given::View(view(&array)),
                Given::Owned(array) => Given::Owned(array),
                Given::Scalar(scalar) => Given::Scalar(scalar),
                Given::Out(index) => Given::Out(index),
                Given::Expr(Expr { node, result, .. }) => {
                    Given::Expr(Expr { node, result, borrow: PhantomData })
                }
            })
        };
        let node = Node { action, operands: operands.into_iter().map(erased).collect(), settings };
        Expr { node: Arc::new(node), result: 0, borrow: PhantomData }
    }

    /// One for each result of `step`.
    pub(crate) fn results_of(
        (step, operands): (Step, Vec<Operand<'a>>),
        settings: Settings,
    ) -> Vec<Expr<'a>> {
        let count = step.result_count();
        let first = Expr::node(Action::Step(Box::new(step)), operands, settings);
        (0..count).map(|result| Expr { result, ..first.clone() }).collect()
    }

    /// A formula of no steps, whose value is an array, a slice or a number. Operators need one
    /// on at least one side.
    pub fn new(operand: impl Into<Operand<'a>>) -> Expr<'a> {
        match operand.into() {
            Operand(Given::Expr(expr)) => expr,
            operand => Expr::node(Action::Forward, vec![operand], Settings::default()),
        }
    }

    pub(crate) fn known_device(&self) -> Option<Device> {
        self.node.settings.device.clone()
    }

    fn with(self, settings: Settings) -> Expr<'a> {
        Expr::node(Action::Forward, vec![self.into()], settings)
    }

    /// Runs on `device`. Arrays must be there already, so this decides only for a formula of numbers
    /// and [`Arange`]s.
    pub fn device(self, device: &Device) -> Expr<'a> {
        self.with(Settings { device: Some(device.clone()), ..Settings::default() })
    }

    /// Makes the formula follow the work, on any device, that `event` marks.
    pub fn after(self, event: &Event) -> Expr<'a> {
        self.with(Settings { after: vec![event.clone()], ..Settings::default() })
    }

    /// Makes it an error, rather than a fallback to the CPU, if the device cannot run a pass.
    pub fn strict(self) -> Expr<'a> {
        self.with(Settings { strict: true, ..Settings::default() })
    }

    /// Converts to `dtype`, as the ufunc `astype` does.
    pub fn astype(self, dtype: DType) -> Expr<'a> {
        astype::with(self).dtype(dtype).run_lazy()
    }

    fn view(self, view: View) -> Expr<'a> {
        Expr::node(Action::View(view), vec![self.into()], Settings::default())
    }

    /// Slices the leading axes, one slice each, and keeps the others whole.
    pub fn slice(self, slices: impl IntoIterator<Item = impl Into<Slice>>) -> Expr<'a> {
        slices.into_iter().zip(0..).fold(self, |expr, (slice, axis)| expr.slice_axis(axis, slice))
    }

    /// Slices one axis. Here and below, a negative axis counts from the end.
    pub fn slice_axis(self, axis: isize, slice: impl Into<Slice>) -> Expr<'a> {
        self.view(View::Slice(axis, slice.into()))
    }

    /// Picks one index of `axis`, and drops that axis.
    pub fn index_axis(self, axis: isize, index: isize) -> Expr<'a> {
        self.view(View::Index(axis, index))
    }

    /// Adds an axis of length 1 at position `axis`.
    pub fn insert_axis(self, axis: isize) -> Expr<'a> {
        self.view(View::InsertAxis(axis))
    }

    /// Reverses the order of the axes.
    pub fn transpose(self) -> Expr<'a> {
        self.view(View::Transpose)
    }

    /// Reorders the axes: axis `i` of the result is axis `axes[i]`.
    pub fn permute(self, axes: &[isize]) -> Expr<'a> {
        self.view(View::Permute(axes.to_vec()))
    }

    /// The same elements, in row-major order, with another shape. One length may be -1, for what the
    /// others leave.
    pub fn reshape(self, shape: &[isize]) -> Expr<'a> {
        self.view(View::Reshape(shape.to_vec()))
    }
}

impl From<Arange> for Expr<'_> {
    fn from(arange: Arange) -> Self {
        Expr::node(Action::Arange(arange), Vec::new(), Settings::default())
    }
}

impl Drop for Node {
    /// A long formula would overflow the stack if each node dropped its operands.
    fn drop(&mut self) {
        let mut unused = std::mem::take(&mut self.operands);
        while let Some(operand) = unused.pop() {
            if let Given::Expr(expr) = operand.0
                && let Some(mut node) = Arc::into_inner(expr.node)
            {
                unused.append(&mut node.operands);
            }
        }
    }
}

impl fmt::Debug for Expr<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.node.action {
            Action::Forward => formatter.write_str("Expr(…)"),
            Action::Arange(arange) => write!(formatter, "Expr({arange:?})"),
            Action::Step(step) => write!(formatter, "Expr({}(…))", step.ufunc.name()),
            Action::View(view) => write!(formatter, "Expr({view:?})"),
        }
    }
}
