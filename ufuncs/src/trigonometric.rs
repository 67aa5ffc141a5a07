//! Circular functions, their inverses, and units of angle.

use crate::ufunc;

ufunc!(
    /// The sine of an angle in radians.
    #[types(T = [float, complex])]
    pub fn sin<T>(x: T) -> T {
        x.sin()
    }

    /// The cosine of an angle in radians.
    #[types(T = [float, complex])]
    pub fn cos<T>(x: T) -> T {
        x.cos()
    }

    /// The tangent of an angle in radians.
    #[types(T = [float, complex])]
    pub fn tan<T>(x: T) -> T {
        x.tan()
    }

    /// The inverse sine, from -π/2 to π/2. A float outside -1 to 1 gives NaN.
    #[types(T = [float, complex])]
    pub fn arcsin<T>(x: T) -> T {
        x.asin()
    }

    /// The inverse cosine, from 0 to π. A float outside -1 to 1 gives NaN.
    #[types(T = [float, complex])]
    pub fn arccos<T>(x: T) -> T {
        x.acos()
    }

    /// The inverse tangent, from -π/2 to π/2.
    #[types(T = [float, complex])]
    pub fn arctan<T>(x: T) -> T {
        x.atan()
    }

    /// The angle of the point `(x, y)`, from -π to π. The signs of zeros pick the quadrant.
    #[types(T = [float])]
    pub fn arctan2<T>(y: T, x: T) -> T {
        y.atan2(x)
    }

    /// An angle in radians as degrees.
    #[types(T = [float])]
    pub fn degrees<T>(x: T) -> T {
        x.to_degrees()
    }

    /// An angle in degrees as radians.
    #[types(T = [float])]
    pub fn radians<T>(x: T) -> T {
        x.to_radians()
    }

    /// The same as `degrees`.
    #[types(T = [float])]
    pub fn rad2deg<T>(x: T) -> T {
        x.to_degrees()
    }

    /// The same as `radians`.
    #[types(T = [float])]
    pub fn deg2rad<T>(x: T) -> T {
        x.to_radians()
    }
);
