//! What can be passed to a call, as an input or as its outputs.

use std::sync::Arc;

use crate::{Arange, Array, ArrayRef, ArrayView, ArrayViewMut, Device, Element, Expr, Scalar};

/// An input of a call: an array, view or slice, a number, an [`Expr`], an [`Arange`], or [`Out`].
#[derive(Clone, Debug)]
pub struct Operand<'a>(pub(crate) Given<'a>);

#[derive(Clone, Debug)]
pub(crate) enum Given<'a> {
    Borrowed(&'a ArrayRef),
    View(ArrayView<'a>),
    Owned(Arc<Array>),
    Scalar(Scalar),
    Out(usize),
    Expr(Expr<'a>),
}

/// An input that reads output `i` of the same call, so that the call updates it in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Out(pub usize);

impl Operand<'_> {
    /// The array, unless this is a number, [`Out`], or yet to be computed.
    #[inline]
    pub fn array(&self) -> Option<&ArrayRef> {
        match &self.0 {
            Given::Borrowed(array) => Some(array),
            Given::View(view) => Some(view),
            Given::Owned(array) => Some(array),
            Given::Scalar(_) | Given::Out(_) | Given::Expr(_) => None,
        }
    }

    #[inline]
    pub(crate) fn is_formula(&self) -> bool {
        matches!(self.0, Given::Expr(_))
    }

    /// Its device, unless it goes with any.
    pub(crate) fn device(&self) -> Option<Device> {
        if let Given::Expr(expr) = &self.0 {
            expr.known_device()
        } else {
            self.array().map(ArrayRef::device)
        }
    }
}

macro_rules! conversions {
    ($target:ident: $([$($generics:tt)*] $source:ty => |$x:ident| $value:expr;)+) => {$(
        impl<'a, $($generics)*> From<$source> for $target<'a> {
            #[inline]
            fn from($x: $source) -> Self {
                $value
            }
        }
    )+};
}

conversions! { Operand:
    [] &'a ArrayRef => |array| Operand(Given::Borrowed(array));
    [] &'a Array => |array| Operand(Given::Borrowed(array));
    [] &'a ArrayView<'_> => |view| Operand(Given::Borrowed(view));
    [] &'a ArrayViewMut<'_> => |view| Operand(Given::Borrowed(view));
    [] ArrayView<'a> => |view| Operand(Given::View(view));
    [] Scalar => |scalar| Operand(Given::Scalar(scalar));
    [T: Element] T => |number| Scalar::from(number).into();
    [] isize => |number| Scalar::from(number).into();
    [] usize => |number| Scalar::from(number).into();
    [] i128 => |number| Scalar::from(number).into();
    [] u128 => |number| Scalar::from(number).into();
    [] Array => |array| Operand(Given::Owned(Arc::new(array)));
    [] Expr<'a> => |expr| Operand(Given::Expr(expr));
    [] &Expr<'a> => |expr| expr.clone().into();
    [] Arange => |arange| Expr::from(arange).into();
    [] &Arange => |arange| arange.clone().into();
    [] Out => |out| Operand(Given::Out(out.0));
    [T: Element] &'a [T] => |values| ArrayView::from(values).into();
    [T: Element] &'a Vec<T> => |values| values.as_slice().into();
    [T: Element, const N: usize] &'a [T; N] => |values| values.as_slice().into();
    [T: Element, const N: usize] &'a [[T; N]] => |rows| ArrayView::from(rows).into();
    [T: Element, const N: usize] &'a Vec<[T; N]> => |rows| rows.as_slice().into();
    [T: Element, const N: usize, const M: usize] &'a [[T; N]; M] => |rows| rows.as_slice().into();
    [T: Element, const N: usize, const M: usize] &'a [[[T; N]; M]] => |blocks| ArrayView::from(blocks).into();
    [T: Element, const N: usize, const M: usize] &'a Vec<[[T; N]; M]> => |blocks| blocks.as_slice().into();
}

conversions! { ArrayViewMut:
    [] &'a mut Array => |array| array.view_mut();
    [] &'a mut ArrayViewMut<'_> => |view| view.view_mut();
    [T: Element] &'a mut Vec<T> => |values| values.as_mut_slice().into();
    [T: Element, const N: usize] &'a mut [T; N] => |values| values.as_mut_slice().into();
    [T: Element, const N: usize] &'a mut Vec<[T; N]> => |rows| rows.as_mut_slice().into();
    [T: Element, const N: usize, const M: usize] &'a mut [[T; N]; M] => |rows| rows.as_mut_slice().into();
    [T: Element, const N: usize, const M: usize] &'a mut Vec<[[T; N]; M]> => |blocks| blocks.as_mut_slice().into();
}

/// The outputs of a call: anything that converts to an [`ArrayViewMut`] (`&mut Array`, `&mut [T]`…),
/// a tuple of such things, or a `Vec` of views.
pub trait IntoOutputs<'a> {
    /// Lends the outputs to `call`.
    #[doc(hidden)]
    fn lend<R>(self, call: impl FnOnce(&mut [ArrayViewMut<'a>]) -> R) -> R;
}

impl<'a, T: Into<ArrayViewMut<'a>>> IntoOutputs<'a> for T {
    #[inline]
    fn lend<R>(self, call: impl FnOnce(&mut [ArrayViewMut<'a>]) -> R) -> R {
        call(&mut [self.into()])
    }
}

impl<'a> IntoOutputs<'a> for Vec<ArrayViewMut<'a>> {
    fn lend<R>(mut self, call: impl FnOnce(&mut [ArrayViewMut<'a>]) -> R) -> R {
        call(&mut self)
    }
}

macro_rules! tuples_of_outputs {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<'a, $first: Into<ArrayViewMut<'a>>, $($rest: Into<ArrayViewMut<'a>>),*> IntoOutputs<'a>
            for ($first, $($rest,)*)
        {
            #[inline]
            #[allow(non_snake_case)]
            fn lend<R>(self, call: impl FnOnce(&mut [ArrayViewMut<'a>]) -> R) -> R {
                let ($first, $($rest,)*) = self;
                call(&mut [$first.into(), $($rest.into()),*])
            }
        }
        tuples_of_outputs!($($rest)*);
    };
}

tuples_of_outputs!(A B C D E F G H I J K L M N O P);
