//! The one table from which the catalog is exported and listed.

use ufunc_runtime::Ufunc;

/// One function of the [`CATALOG`].
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    family: &'static str,
    ufunc: &'static Ufunc,
    aliases: &'static [&'static str],
}

impl Entry {
    /// The Cargo feature that provides the function.
    pub fn family(&self) -> &'static str {
        self.family
    }

    /// The function.
    pub fn ufunc(&self) -> &'static Ufunc {
        self.ufunc
    }

    /// Its other names. Rust spells the keywords among them `r#mod` and `r#where`.
    pub fn aliases(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.aliases.iter().map(|alias| alias.trim_start_matches("r#"))
    }
}

/// Takes rows of `"feature" module { name | alias | alias, … }`.
macro_rules! catalog {
    ($($feature:literal $family:ident { $($name:ident $(| $alias:ident)*),+ $(,)? })+) => {
        $($(
            #[cfg(feature = $feature)]
            pub use crate::$family::{$name $(, $name as $alias)*};
        )+)+

        /// Every function of the enabled families.
        pub static CATALOG: &[Entry] = &[$($(
            #[cfg(feature = $feature)]
            Entry { family: $feature, ufunc: $name::UFUNC, aliases: &[$(stringify!($alias)),*] },
        )+)+];
    };
}

catalog! {
    "arithmetic" arithmetic {
        add, subtract, multiply, divide | true_divide, negative, positive, reciprocal, square,
        absolute | abs, fabs, sign, heaviside,
    }
    "division" division { floor_divide, remainder | r#mod, divmod, fmod, gcd, lcm }
    "powers" powers { power | pow, float_power, sqrt, rsqrt, cbrt, hypot }
    "exponential" exponential { exp, exp2, expm1, log, log2, log10, log1p, logaddexp, logaddexp2 }
    "trigonometric" trigonometric {
        sin, cos, tan, arcsin | asin, arccos | acos, arctan | atan, arctan2 | atan2,
        degrees, radians, rad2deg, deg2rad,
    }
    "hyperbolic" hyperbolic { sinh, cosh, tanh, arcsinh | asinh, arccosh | acosh, arctanh | atanh }
    "special" special {
        erf, erfc, erfcx, erfinv, erfcinv, ndtr, log_ndtr, ndtri, gamma, gammaln, digamma, betaln,
        expit, log_expit, logit, xlogy, xlog1py, entr, j0, j1, i0, i1, sinc,
    }
    "random" random { random_bits, random_uniform, random_normal }
    "complex" complex { real, imag, conjugate | conj, angle, proj }
    "rounding" rounding { floor, ceil, trunc, fix, rint, round, modf }
    "floating" floating {
        isnan, isinf, isfinite, signbit, copysign, frexp, ldexp, nextafter, spacing, nan_to_num,
    }
    "comparison" comparison { equal, not_equal, less, less_equal, greater, greater_equal, isclose }
    "selection" selection { maximum, minimum, fmax, fmin, clip, where_ | r#where }
    "lookup" lookup { searchsorted, interp }
    "logical" logical { logical_and, logical_or, logical_xor, logical_not }
    "bitwise" bitwise {
        bitwise_and, bitwise_or, bitwise_xor, invert | bitwise_invert | bitwise_not,
        left_shift | bitwise_left_shift, right_shift | bitwise_right_shift, bitwise_count,
    }
    "vectors" vectors { cross, vecdot }
    "reductions" reductions {
        argmin, argmax, mean, var, std_dev, count_nonzero, logsumexp, allclose,
        nansum, nanprod, nanmin, nanmax, nanmean, nanvar, nanstd, nanargmin, nanargmax,
    }
}
