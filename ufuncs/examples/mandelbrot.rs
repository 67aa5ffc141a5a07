//! Draws the Mandelbrot set with a complex kernel, into the PGM file named by the first argument.

use ufuncs::{Array, Complex, Device, ufunc};

ufunc!(
    /// The brightness of the point `re + i im`: black inside the set, and lighter near its edge.
    #[types]
    fn brightness(re: f32, im: f32, #[param(default = 300)] steps: u32) -> u8 {
        let c = Complex::new(re, im);
        let mut z = c;
        for step in 0..steps {
            z = z * z + c;
            if z.norm_sqr() > 256.0 {
                // How far past the bound it landed smooths the bands between steps.
                let smooth = step as f32 + 3.0 - z.norm().log2().log2();
                return (255.0 * (smooth / 60.0).sqrt()) as u8;
            }
        }
        0
    }
);

const WIDTH: usize = 1200;
const HEIGHT: usize = 960;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path =
        std::env::args_os().nth(1).ok_or("name the picture to write, as in `mandelbrot.pgm`")?;
    let device = Device::auto();
    let axis = |start: f32, count: usize| {
        (0..count).map(move |pixel| start + pixel as f32 / 400.0).collect()
    };
    let row = Array::from_vec(axis(-2.2, WIDTH), &[WIDTH])?.to_device(&device)?;
    let column = Array::from_vec(axis(-1.2, HEIGHT), &[HEIGHT, 1])?.to_device(&device)?;

    let pixels = brightness(&row, &column)?.to_vec::<u8>()?;

    std::fs::write(&path, [format!("P5 {WIDTH} {HEIGHT} 255\n").into_bytes(), pixels].concat())?;
    println!("Wrote {} on {device}.", path.display());
    Ok(())
}
