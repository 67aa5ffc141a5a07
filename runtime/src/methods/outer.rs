//! `outer`: a call whose first operand has extra axes for the second to broadcast into.

use crate::error::Result;
use crate::operand::Given;
use crate::{Array, Call, Casting, DType, Event, Expr, IntoOutputs, Operand, Order, Ufunc};

/// A call on all pairs that has not run yet, from [`Ufunc::outer`].
#[derive(Clone, Debug)]
#[must_use = "a call does nothing until it is run"]
pub struct Outer<'a> {
    ufunc: &'static Ufunc,
    call: Result<Call<'a>>,
}

macro_rules! options_of_call {
    ($($option:ident($($name:ident: $type:ty),*))+) => {$(
        #[doc = concat!("As [`Call::", stringify!($option), "`].")]
        pub fn $option(self, $($name: $type),*) -> Self {
            Outer { call: self.call.map(|call| call.$option($($name),*)), ..self }
        }
    )+};
}

impl<'a> Outer<'a> {
    pub(super) fn new(ufunc: &'static Ufunc, a: Operand<'a>, b: Operand<'a>) -> Self {
        let count = match &b.0 {
            Given::Expr(expr) => expr.shape().map(|shape| shape.len()),
            _ => Ok(b.array().map_or(0, |array| array.ndim())),
        };
        let a = if [&a, &b].iter().any(|operand| matches!(operand.0, Given::Out(_))) {
            Err(ufunc.misuse("`Out` cannot be an input of `outer`".to_owned()))
        } else {
            ufunc.expect_binary("outer").and_then(|()| with_trailing_axes(a, count?))
        };
        Outer { ufunc, call: a.map(|a| ufunc.call([a, b])) }
    }

    options_of_call! {
        mask(mask: impl Into<Operand<'a>>)
        casting(casting: Casting)
        dtype(dtype: DType)
        order(order: Order)
        param(name: &str, value: impl Into<Operand<'a>>)
        after(event: &Event)
        strict()
    }

    /// Runs, and returns a new array. For several outputs, use [`into_call`](Self::into_call).
    pub fn run(self) -> Result<Array> {
        let call = self.call?;
        self.ufunc.expect_one_output("Outer::run")?;
        call.run_fixed().map(|[result]| result)
    }

    /// Runs, and writes to `outputs`. After an error, nothing has been written.
    pub fn run_into<'o>(self, outputs: impl IntoOutputs<'o>) -> Result<()> {
        self.call?.run_into(outputs)
    }

    /// The ordinary call that this is, with all of its options.
    pub fn into_call(self) -> Result<Call<'a>> {
        self.call
    }
}

fn with_trailing_axes(operand: Operand<'_>, count: usize) -> Result<Operand<'_>> {
    let view = match operand.0 {
        Given::Borrowed(array) => array.view(),
        Given::View(view) => view,
        Given::Scalar(_) | Given::Out(_) => return Ok(operand),
        Given::Owned(_) | Given::Expr(_) => {
            return Ok((0..count).fold(Expr::new(operand), |expr, _| expr.insert_axis(-1)).into());
        }
    };
    (0..count).try_fold(view, |view, _| view.insert_axis(view.ndim())).map(Operand::from)
}
