//! One call: operands and options are gathered here, and `run` carries them out.

mod builder;
mod direct;
mod lazy;
pub(crate) mod params;
mod run;

use smallvec::SmallVec;

pub use self::direct::plain_shortcut;
use self::params::Arguments;
use crate::error::Result;
use crate::methods::reduction::{Axes, Reduction};
use crate::{
    Array, ArrayRef, ArrayViewMut, Casting, DType, Device, Event, IntoOutputs, Operand, Order,
    Signature, Ufunc,
};
use ufunc_plan::{OnStack, PerOperand};

/// A call that has not run yet, from [`Ufunc::call`].
///
/// The builder that `name::with(…)` returns has the same options.
///
/// ```
/// use ufunc_runtime::{DType, Operand, astype};
///
/// let call = astype::UFUNC.call([Operand::from(&[1.5, -2.5, 300.0])]).dtype(DType::I8);
/// assert_eq!(call.resolve()?.outputs(), [DType::I8]);
///
/// let mut out = [9_i8; 3];
/// call.mask(&[true, false, true]).run_into(&mut out)?;
/// assert_eq!(out, [1, 9, 127]);
/// # Ok::<(), ufunc_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a call does nothing until it is run"]
pub struct Call<'a> {
    ufunc: &'static Ufunc,
    inputs: SmallVec<[Operand<'a>; 4]>,
    params: Arguments<'a>,
    mask: Option<Operand<'a>>,
    casting: Casting,
    dtype: Option<DType>,
    order: Order,
    device: Option<Device>,
    after: Vec<Event>,
    strict: bool,
    options: Options,
    /// The axes, if any were named or the ufunc is a reduction. Boxed, since every call moves this.
    over: Option<Box<Reduction>>,
}

/// The options of a call that have no builder method of their own, and so take no name from a
/// ufunc's parameters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Empty, or the loop's dtype for each input and then each output, with `None` for any.
    pub signature: Vec<Option<DType>>,
}

impl Options {
    /// The defaults.
    #[inline]
    pub fn new() -> Options {
        Options::default()
    }

    /// Restricts loop search, as NumPy's `signature` does: one entry for each input and then each
    /// output, with `None` for any dtype.
    pub fn signature(
        mut self,
        dtypes: impl IntoIterator<Item = impl Into<Option<DType>>>,
    ) -> Options {
        self.signature = dtypes.into_iter().map(Into::into).collect();
        self
    }
}

impl<'a> Call<'a> {
    #[inline]
    pub(crate) fn new(
        ufunc: &'static Ufunc,
        inputs: impl IntoIterator<Item = Operand<'a>>,
    ) -> Self {
        let mut call = Call {
            ufunc,
            inputs: SmallVec::new(),
            params: Arguments::default(),
            mask: None,
            casting: Casting::default(),
            dtype: None,
            order: Order::default(),
            device: None,
            after: Vec::new(),
            strict: false,
            options: Options::new(),
            over: ufunc.reduction.map(|reduction| {
                Box::new(Reduction::over(reduction.axis.map_or(Axes::All, Axes::One)))
            }),
        };
        inputs.into_iter().for_each(|input| call.inputs.push(input));
        call
    }

    /// Computes only where the `bool` operand `mask` is true: NumPy's `where`. Elsewhere a given
    /// output keeps its values, and a new one is zero. A reduction leaves those elements out.
    #[inline]
    pub fn mask(mut self, mask: impl Into<Operand<'a>>) -> Self {
        self.mask = Some(mask.into());
        self
    }

    /// Makes a `#[reduction]` run along `axis`, which counts from the end if it is negative.
    pub fn axis(mut self, axis: isize) -> Self {
        self.over().axes = Axes::One(axis);
        self
    }

    /// Makes a `#[reduction]` run along each of `axes`.
    pub fn axes(mut self, axes: impl AsRef<[isize]>) -> Self {
        self.over().axes = Axes::Several(axes.as_ref().into());
        self
    }

    /// Makes a `#[reduction]` run along every axis, as it does unless its definition names one.
    pub fn all_axes(mut self) -> Self {
        self.over().axes = Axes::All;
        self
    }

    /// Whether the axes of a `#[reduction]` stay in its results, with length 1. By default they do not.
    pub fn keepdims(mut self, keep: bool) -> Self {
        self.over().keepdims = keep;
        self
    }

    fn over(&mut self) -> &mut Reduction {
        self.over.get_or_insert_with(|| Box::new(Reduction::over(Axes::All)))
    }

    /// Limits the conversions of inputs and outputs. The default is [`Casting::SameKind`].
    #[inline]
    pub fn casting(mut self, casting: Casting) -> Self {
        self.casting = casting;
        self
    }

    /// Picks a loop whose result is `dtype`.
    #[inline]
    pub fn dtype(mut self, dtype: DType) -> Self {
        self.dtype = Some(dtype);
        self
    }

    /// Sets the memory order of new results. The default is [`Order::K`].
    #[inline]
    pub fn order(mut self, order: Order) -> Self {
        self.order = order;
        self
    }

    /// Runs on `device`. Arrays must be there already, so this decides only when all inputs are
    /// numbers.
    #[inline]
    pub fn device(mut self, device: &Device) -> Self {
        self.device = Some(device.clone());
        self
    }

    /// Makes the call follow the work, on any device, that `event` marks. It can be given repeatedly.
    pub fn after(mut self, event: &Event) -> Self {
        self.after.push(event.clone());
        self
    }

    /// Makes it an error, rather than a fallback to the CPU, if the device cannot run the loop.
    #[inline]
    pub fn strict(mut self) -> Self {
        self.strict = true;
        self
    }

    /// Sets the parameter called `name` to a number, or to a 1-D array if it is a lookup table.
    /// A struct, array or tuple is set part by part, as in `"gas.a"`, and an enum to `variant as i32`.
    pub fn param(mut self, name: &str, value: impl Into<Operand<'a>>) -> Self {
        self.params.set_named(self.ufunc, name, value.into());
        self
    }

    #[doc(hidden)]
    #[inline]
    pub fn set_param(&mut self, index: usize, value: Operand<'a>) {
        self.params.set(index, value);
    }

    /// Sets the remaining options.
    #[inline]
    pub fn options(mut self, options: Options) -> Self {
        self.options = options;
        self
    }

    /// The loop that [`run`](Self::run) would use, or its type error. Nothing runs, and
    /// [`Scalar::zero`](crate::Scalar::zero) can stand in for an array.
    pub fn resolve(&self) -> Result<Signature> {
        if self.has_formula() { self.with_stand_ins()?.resolve_only() } else { self.resolve_only() }
            .map(Signature)
    }

    /// Runs, and returns one new array for each output.
    pub fn run(&self) -> Result<Vec<Array>> {
        self.run_with(&PerOperand::from_elem(None, self.ufunc.nout())).map(SmallVec::into_vec)
    }

    /// Runs, and writes to `outputs`. After an error, nothing has been written.
    #[inline]
    pub fn run_into<'o>(&self, outputs: impl IntoOutputs<'o>) -> Result<()> {
        outputs.lend(|outputs| self.run_into_views(outputs))
    }

    /// Runs, writing to those of `outputs` that are given, and returns a new array for each that is
    /// `None`, in order.
    pub fn run_partly_into(&self, outputs: &mut [Option<ArrayViewMut<'_>>]) -> Result<Vec<Array>> {
        let outputs: PerOperand<_> = outputs.iter().map(|output| output.as_deref()).collect();
        self.run_with(&outputs).map(SmallVec::into_vec)
    }

    /// `run`, for a ufunc with `N` outputs.
    #[doc(hidden)]
    pub fn run_fixed<const N: usize>(&self) -> Result<[Array; N]> {
        let mut results = self.run_with(&[None; N])?.into_iter();
        Ok(std::array::from_fn(|_| results.next().expect("one result for each `None`")))
    }

    fn run_into_views(&self, outputs: &mut [ArrayViewMut<'_>]) -> Result<()> {
        self.ufunc.expect_count("outputs", self.ufunc.nout(), outputs.len())?;
        let mut given = OnStack::<Option<&ArrayRef>>::new();
        outputs.iter().for_each(|output| given.push(Some(output)));
        self.execute(&given, &mut SmallVec::new())
    }

    fn run_with(&self, given: &[Option<&ArrayRef>]) -> Result<run::Arrays> {
        self.ufunc.expect_count("outputs", self.ufunc.nout(), given.len())?;
        let mut results = SmallVec::new();
        self.execute(given, &mut results)?;
        Ok(results)
    }
}
