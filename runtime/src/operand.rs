//! What can be passed to a call, as an input or as its outputs.

use crate::{Array, ArrayRef, ArrayView, ArrayViewMut, Element, Scalar};

/// An input of a call: a borrowed array, view or slice, a number, or [`Out`].
#[derive(Clone, Debug)]
pub struct Operand<'a>(pub(crate) Given<'a>);

#[derive(Clone, Debug)]
pub(crate) enum Given<'a> {
    Borrowed(&'a ArrayRef),
    View(ArrayView<'a>),
    Scalar(Scalar),
    Out(usize),
}

/// An input that reads output `i` of the same call, so that the call updates it in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Out(pub usize);

impl Operand<'_> {
    /// The array, unless this is a number or [`Out`].
    #[inline]
    pub fn array(&self) -> Option<&ArrayRef> {
        match &self.0 {
            Given::Borrowed(array) => Some(array),
            Given::View(view) => Some(view),
            Given::Scalar(_) | Given::Out(_) => None,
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
    [] Out => |out| Operand(Given::Out(out.0));
    [T: Element] &'a [T] => |values| ArrayView::from(values).into();
    [T: Element] &'a Vec<T> => |values| values.as_slice().into();
    [T: Element, const N: usize] &'a [T; N] => |values| values.as_slice().into();
}

conversions! { ArrayViewMut:
    [] &'a mut Array => |array| array.view_mut();
    [] &'a mut ArrayViewMut<'_> => |view| view.view_mut();
    [T: Element] &'a mut Vec<T> => |values| values.as_mut_slice().into();
    [T: Element, const N: usize] &'a mut [T; N] => |values| values.as_mut_slice().into();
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
