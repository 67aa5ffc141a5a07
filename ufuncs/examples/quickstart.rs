//! Defines the haversine distance once, then runs it by broadcasting, on the CPU and on a GPU.

use std::time::Instant;

use ufuncs::{Array, Device, Error, ufunc};

ufunc!(
    /// Great-circle distance between two points given in radians.
    #[types(T = [f32, f64])]
    fn haversine<T>(lat1: T, lon1: T, lat2: T, lon2: T, #[param] radius: T) -> T {
        let h = hav(lat2 - lat1) + lat1.cos() * lat2.cos() * hav(lon2 - lon1);
        2.0 * radius * h.min(1.0).sqrt().asin()
    }

    fn hav<T>(angle: T) -> T {
        (angle / 2.0).sin().powi(2)
    }
);

const EARTH_RADIUS_KM: f64 = 6371.0;
const POINTS: usize = 16_000_000;

/// IATA code, latitude and longitude in degrees.
const AIRPORTS: [(&str, f64, f64); 12] = [
    ("JFK", 40.640, -73.779),
    ("LAX", 33.942, -118.408),
    ("MEX", 19.436, -99.072),
    ("GRU", -23.436, -46.473),
    ("LHR", 51.470, -0.454),
    ("CDG", 49.010, 2.548),
    ("JNB", -26.139, 28.246),
    ("DXB", 25.253, 55.364),
    ("DEL", 28.557, 77.100),
    ("SIN", 1.364, 103.991),
    ("HND", 35.549, 139.780),
    ("SYD", -33.946, 151.177),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    print_distance_table()?;

    println!("\nDistances from London to {POINTS} points, in f64:");
    let points = points_on_a_spiral()?;
    let on_cpu = time_on(&Device::cpu(), &points)?;
    match Device::gpu() {
        Ok(gpu) => {
            let on_gpu = time_on(&gpu, &points)?;
            if gpu.fallback_count() > 0 {
                println!("This GPU has no f64, so the CPU did its work.");
            } else if on_cpu.iter().zip(&on_gpu).all(|(a, b)| a.to_bits() == b.to_bits()) {
                println!("Both gave the same bits.");
            } else {
                return Err("the CPU and the GPU disagree".into());
            }
        }
        Err(error) => println!("  Skipped the GPU: {error}"),
    }
    Ok(())
}

fn print_distance_table() -> Result<(), Error> {
    let count = AIRPORTS.len();
    let lat = Array::from_vec(AIRPORTS.map(|(_, lat, _)| lat.to_radians()).into(), &[count, 1])?;
    let lon = Array::from_vec(AIRPORTS.map(|(_, _, lon)| lon.to_radians()).into(), &[count, 1])?;
    // Columns against rows: one call gives every pair.
    let table = haversine(&lat, &lon, lat.transpose(), lon.transpose(), EARTH_RADIUS_KM)?;

    println!("km {}", AIRPORTS.map(|(code, ..)| format!("{code:>7}")).concat());
    for ((code, ..), row) in AIRPORTS.iter().zip(table.to_vec::<f64>()?.chunks(count)) {
        println!("{code}{}", row.iter().map(|km| format!("{km:7.0}")).collect::<String>());
    }
    Ok(())
}

/// Latitudes and longitudes from pole to pole.
fn points_on_a_spiral() -> Result<[Array; 2], Error> {
    let share = |index: usize| index as f64 / POINTS as f64 - 0.5;
    let lat = (0..POINTS).map(|index| (180.0 * share(index)).to_radians());
    let lon = (0..POINTS).map(|index| (360.0 * share(index * 4001 % POINTS)).to_radians());
    Ok([Array::from_vec(lat.collect(), &[POINTS])?, Array::from_vec(lon.collect(), &[POINTS])?])
}

fn time_on(device: &Device, [lat, lon]: &[Array; 2]) -> Result<Vec<f64>, Error> {
    let (lat, lon) = (lat.to_device(device)?, lon.to_device(device)?);
    let (_, london_lat, london_lon) = AIRPORTS[4];
    let call = || {
        haversine::with(
            &lat,
            &lon,
            london_lat.to_radians(),
            london_lon.to_radians(),
            EARTH_RADIUS_KM,
        )
    };

    // The first call allocates the result and, on a GPU, compiles the shader.
    let mut distances = call().run()?;
    device.synchronize()?;
    let start = Instant::now();
    call().run_into(&mut distances)?;
    device.synchronize()?;
    println!("  {:8.2} ms on {device}", start.elapsed().as_secs_f64() * 1e3);
    distances.to_vec()
}
