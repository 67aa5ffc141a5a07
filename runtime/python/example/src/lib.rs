//! A Python extension module with ufuncs of its own.

use pyo3::prelude::*;
use ufunc_runtime::ufunc;

ufunc!(
    /// Great-circle distance between points given in degrees, in the unit of `radius`.
    #[types(T = [f32, f64])]
    pub fn haversine<T>(
        lat1: T,
        lon1: T,
        lat2: T,
        lon2: T,
        #[param(default = 6371.0)] radius: T,
    ) -> T {
        let shrink = lat1.to_radians().cos() * lat2.to_radians().cos();
        let h = hav(lat2 - lat1) + shrink * hav(lon2 - lon1);
        2.0 * radius * h.sqrt().asin()
    }

    fn hav<T>(degrees: T) -> T {
        (degrees.to_radians() / 2.0).sin().powi(2)
    }

    /// The heading after a turn, from 0 up to `full_circle`.
    #[types(T = [i32, f32, f64])]
    #[reduce(identity = 0, reorderable)]
    pub fn turn<T>(heading: T, angle: T, #[param(default = 360)] full_circle: T) -> T {
        (heading + angle).rem_euclid(full_circle)
    }

    /// The height of the terrain at a position counted in samples, and whether it lies on the map.
    #[types(T = [f32, f64])]
    pub fn elevation<T>(position: T, #[param] profile: &[T]) -> (T, bool) {
        let sample = position as usize;
        (profile[sample], position >= 0.0 && sample < profile.len())
    }
);

#[pymodule]
fn geodesy(module: &Bound<'_, PyModule>) -> PyResult<()> {
    ufunc_python::export(module, [haversine::UFUNC, turn::UFUNC, elevation::UFUNC])
}
