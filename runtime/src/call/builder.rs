//! The methods that every generated `Builder(Call)` has.

/// Expands, inside `impl Builder<'a>`, given the lifetime and one name for each output.
#[doc(hidden)]
#[macro_export]
macro_rules! __builder_methods {
    ($a:lifetime; $($output:ident)+) => {
        /// Runs the call, and returns its new result or results.
        #[inline]
        #[allow(unused_parens, clippy::double_parens, clippy::type_complexity)]
        pub fn run(
            self,
        ) -> ::core::result::Result<($($crate::__builder_methods!(@array $output)),+), $crate::Error> {
            self.0.run_fixed().map(|[$($output),+]| ($($output),+))
        }

        /// Makes the call a step of a formula, which runs later. Only a reduction can have a mask.
        #[allow(unused_parens, clippy::double_parens, clippy::type_complexity)]
        pub fn run_lazy(self) -> ($($crate::__builder_methods!(@expr $a $output)),+) {
            let [$($output),+] = self.0.run_lazy_fixed();
            ($($output),+)
        }

        /// Runs the call, and writes to an output or a tuple of them. After an error, nothing has
        /// been written.
        #[inline]
        pub fn run_into<'outputs>(
            self,
            outputs: impl $crate::IntoOutputs<'outputs>,
        ) -> ::core::result::Result<(), $crate::Error> {
            self.0.run_into(outputs)
        }

        $crate::__builder_methods! { @forward
            /// Computes only where the `bool` operand `mask` is true. Elsewhere a given output
            /// keeps its values, and a new one is zero. A reduction leaves those elements out.
            mask(mask: impl ::core::convert::Into<$crate::Operand<$a>>)
            /// Limits the conversions of inputs and outputs. The default is `SameKind`.
            casting(casting: $crate::Casting)
            /// Picks a loop whose result is `dtype`.
            dtype(dtype: $crate::DType)
            /// Sets the memory order of new results. The default is `K`.
            order(order: $crate::Order)
            /// Runs on `device`, where any arrays must be already.
            device(device: &$crate::Device)
            /// Makes the call follow the work, on any device, that `event` marks.
            after(event: &$crate::Event)
            /// Makes it an error, rather than a fallback, if the device cannot run the loop.
            strict()
            /// Sets a parameter by name.
            param(name: &::core::primitive::str, value: impl ::core::convert::Into<$crate::Operand<$a>>)
            /// Sets the remaining options, such as `signature`.
            options(options: $crate::Options)
        }
    };
    (@reduction $a:lifetime; $($output:ident)+) => {
        $crate::__builder_methods!($a; $($output)+);

        /// Makes the reduction a step of a formula, as `run_lazy` does.
        #[allow(unused_parens, clippy::double_parens, clippy::type_complexity)]
        pub fn lazy(self) -> ($($crate::__builder_methods!(@expr $a $output)),+) {
            self.run_lazy()
        }

        $crate::__builder_methods! { @forward
            /// Reduces along `axis`, which counts from the end if it is negative.
            axis(axis: ::core::primitive::isize)
            /// Reduces along each of `axes`.
            axes(axes: impl ::core::convert::AsRef<[::core::primitive::isize]>)
            /// Reduces along every axis, which is the default unless the definition names one.
            all_axes()
            /// Whether the reduced axes stay in the results, with length 1. By default they do not.
            keepdims(keep: ::core::primitive::bool)
        }
    };
    (@forward $($(#[$docs:meta])+ $method:ident($($name:ident: $type:ty),*))+) => {$(
        $(#[$docs])+
        #[inline]
        pub fn $method(self, $($name: $type),*) -> Self {
            Self(self.0.$method($($name),*))
        }
    )+};
    (@array $output:ident) => { $crate::Array };
    (@expr $a:lifetime $output:ident) => { $crate::Expr<$a> };
}
