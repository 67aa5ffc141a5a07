//! An operand whose elements are their own positions.

use crate::casting::Kind;
use crate::error::{self, Result};
use crate::layout::Layout;
use crate::scalar::Number;
use crate::{DType, Scalar};

/// An operand whose elements are their own row-major positions. It takes no memory, and goes with any
/// device.
///
/// ```
/// use ufunc_runtime::{Arange, DType, Expr};
///
/// let counting = Expr::from(Arange::new(&[2, 2], DType::I32).start(1));
/// assert_eq!((&counting * &counting).run()?.to_vec::<i32>()?, [1, 4, 9, 16]);
/// # Ok::<(), ufunc_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Arange {
    shape: Vec<usize>,
    dtype: DType,
    start: Number,
}

impl Arange {
    /// The numbers from 0 on. Any that an integer `dtype` cannot hold are an error in the call that
    /// takes them; a float rounds them.
    pub fn new(shape: &[usize], dtype: DType) -> Arange {
        Arange { shape: shape.to_vec(), dtype, start: Number::Int(0) }
    }

    /// Adds the integer `first` to every element.
    pub fn start(self, first: impl Into<Scalar>) -> Arange {
        Arange { start: first.into().number, ..self }
    }

    pub(crate) fn dtype(&self) -> DType {
        self.dtype
    }

    /// The bits of the first element, the narrowest dtype that can count them all, and the layout.
    pub(crate) fn counter(&self) -> Result<(u64, DType, Layout)> {
        const NAME: &str = "Arange";
        let layout = Layout::row_major(&self.shape, self.dtype)?;
        let Number::Int(first) = self.start else {
            return Err(error::argument(
                NAME,
                format!("the start must be an integer of up to 64 bits, not {}", self.start),
            ));
        };
        let last = first.saturating_add(layout.len().saturating_sub(1) as i128);
        let holds = |dtype: &DType| [first, last].iter().all(|&end| Number::Int(end).fits(*dtype));
        let is_in_range = if Kind::of(self.dtype) == Kind::Bool {
            first >= 0 && last <= 1
        } else {
            holds(&self.dtype)
        };
        let counted = [DType::U32, DType::I32, DType::U64, DType::I64].into_iter().find(holds);
        let counted = counted.filter(|_| is_in_range).ok_or_else(|| {
            let end = if Number::Int(first).fits(self.dtype) { last } else { first };
            error::out_of_range(NAME, "elements", end.to_string(), self.dtype)
        })?;
        Ok((first as u64, counted, layout))
    }
}
