//! Heat spreading through a plate, as whole formulas, on the GPU if there is one. Each time step is one
//! pass over memory, and so is each test of convergence.

use ufuncs::{Array, DType, Device, Error, Expr, Slice, absolute, maximum};

const SIDE: usize = 128;

/// The mean of each inner point's four neighbours.
fn relaxed(plate: &Array) -> Expr<'_> {
    let [low, inner, high] =
        [Slice::from(..-2), Slice::new(Some(1), Some(-1), 1), Slice::from(2..)];
    let part = |rows, columns| Expr::new(plate).slice([rows, columns]);
    (part(low, inner) + part(high, inner) + part(inner, low) + part(inner, high)) / 4
}

fn main() -> Result<(), Error> {
    let device = Device::auto();
    let mut plate = Array::zeros(&[SIDE, SIDE], DType::F32, &device)?;
    Array::full(&[], 100, DType::F32, &device)?.copy_into(plate.view_mut().index_axis(0, 0)?)?;
    let mut next = plate.clone();
    println!("On {device}, a step is {}\n", relaxed(&plate).explain());

    let inner = [Slice::new(Some(1), Some(-1), 1); 2];
    for step in 1..=2000 {
        relaxed(&plate).run_into(next.view_mut().slice(inner)?)?;
        std::mem::swap(&mut plate, &mut next);
        if step % 500 == 0 {
            let change = maximum::UFUNC.reduce(absolute::lazy(&plate - &next)).all_axes().run()?;
            println!("step {step:4}: largest change {:.4}", change.item::<f32>()?);
        }
    }
    println!("\n{:.1}", plate.slice([Slice::ALL.step(24); 2])?);
    Ok(())
}
