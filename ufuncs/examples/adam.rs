//! Fits a million weights with Adam. One kernel updates three arrays in place, on the GPU if there
//! is one.

use ufuncs::{Array, DType, Device, Error, absolute, maximum, subtract, ufunc};

ufunc!(
    /// One step of Adam: the new weight and both of its moments.
    #[types(T = [f32, f64])]
    fn adam<T>(
        weight: T,
        mean: T,
        variance: T,
        gradient: T,
        #[param] step: i32,
        #[param] rate: T,
        #[param(default = 0.9)] beta1: T,
        #[param(default = 0.999)] beta2: T,
    ) -> (T, T, T) {
        let mean = beta1 * mean + (1.0 - beta1) * gradient;
        let variance = beta2 * variance + (1.0 - beta2) * gradient * gradient;
        let scale = (variance / (1.0 - beta2.powi(step))).sqrt() + 1e-8;
        (weight - rate * mean / (1.0 - beta1.powi(step)) / scale, mean, variance)
    }
);

const WEIGHTS: usize = 1 << 20;

fn main() -> Result<(), Error> {
    let device = Device::auto();
    println!("On {device}:");
    let target = (0..WEIGHTS).map(|index| index as f32 / WEIGHTS as f32 - 0.5).collect();
    let target = Array::from_vec(target, &[WEIGHTS])?.to_device(&device)?;
    let zeros = || Array::zeros(&[WEIGHTS], DType::F32, &device);
    let (mut weight, mut mean, mut variance, mut gradient) =
        (zeros()?, zeros()?, zeros()?, zeros()?);

    for step in 1..=200 {
        // The loss is half the squared distance to the target.
        subtract::with(&weight, &target).run_into(&mut gradient)?;
        adam::assign((&mut weight, &mut mean, &mut variance), &gradient, step, 0.02)?;
        if step % 40 == 0 {
            let worst = maximum::UFUNC.reduce(&absolute(&gradient)?).run()?;
            println!("step {step:3}: largest error {:.2e}", worst.to_vec::<f32>()?[0]);
        }
    }
    Ok(())
}
