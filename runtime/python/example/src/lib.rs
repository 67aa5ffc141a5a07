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
        assert!(full_circle > 0, "the full circle must be positive");
        (heading + angle).rem_euclid(full_circle)
    }

    /// The height of the terrain at a position counted in samples, and whether it lies on the map.
    #[types(T = [f32, f64])]
    pub fn elevation<T>(position: T, #[param] profile: &[T]) -> (T, bool) {
        let sample = position as usize;
        (profile[sample], position >= 0.0 && sample < profile.len())
    }

    /// A unit of length.
    #[derive(Clone, Copy)]
    pub enum Unit {
        /// The SI unit.
        Metre,
        /// 0.3048 metres.
        Foot,
    }

    /// How a map's coordinates lie on the ground.
    #[derive(Clone, Copy)]
    pub struct Grid {
        /// Turns and scales a point.
        pub matrix: [[f64; 2]; 2],
        /// Is added afterwards.
        pub origin: (f64, f64),
        /// The unit of the sum.
        pub unit: Unit,
    }

    const METRES: Grid =
        Grid { matrix: [[1.0, 0.0], [0.0, 1.0]], origin: (0.0, 0.0), unit: Unit::Metre };

    /// The easting and northing of a point of a map, in metres.
    #[types]
    pub fn locate(x: f64, y: f64, #[param(default = METRES)] grid: Grid) -> (f64, f64) {
        let ([[a, b], [c, d]], (east, north)) = (grid.matrix, grid.origin);
        let unit = metres_per(grid.unit);
        ((a * x + b * y + east) * unit, (c * x + d * y + north) * unit)
    }

    /// The unit vector from the centre of the Earth to a point given in degrees.
    #[types(T = [f32, f64])]
    pub fn direction<T>(lat: T, lon: T) -> [T; 3] {
        let ((z, across), (sin, cos)) = (lat.to_radians().sin_cos(), lon.to_radians().sin_cos());
        [across * cos, across * sin, z]
    }

    /// The position of the lowest of some heights, and how far it lies above `datum`.
    #[types(T = [f32, f64])]
    #[reduction(identity = (T::INFINITY, 0), combine = lower, finish = above)]
    pub fn lowest<T>(height: T, #[index] i: u32, #[param(default = 0)] datum: T) -> (T, u32) {
        (height, i)
    }

    fn lower<T>(a: (T, u32), b: (T, u32)) -> (T, u32) {
        if b.0 < a.0 || (b.0 == a.0 && b.1 < a.1) { b } else { a }
    }

    fn above<T>((height, i): (T, u32), datum: T) -> (u32, T) {
        (i, height - datum)
    }

    fn metres_per(unit: Unit) -> f64 {
        match unit {
            Unit::Metre => 1.0,
            Unit::Foot => 0.3048,
        }
    }
);

#[pymodule(gil_used = true)]
fn geodesy(module: &Bound<'_, PyModule>) -> PyResult<()> {
    ufunc_python::export(module, [haversine::UFUNC, turn::UFUNC, elevation::UFUNC, locate::UFUNC])?;
    ufunc_python::export(module, [direction::UFUNC, lowest::UFUNC])
}
