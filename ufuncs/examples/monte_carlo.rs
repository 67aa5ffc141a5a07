//! Prices a European option by simulation, as one reduction over an `Arange`. Each path draws its own
//! random number from its position, so any number of paths takes the same memory.
//!
//! With the argument `gpu` it runs there, and prints the same numbers.

use ufuncs::{Arange, DType, Device, Error, ufunc};

ufunc!(
    use ufuncs::random_normal;

    #[derive(Clone, Copy)]
    struct Call {
        spot: f64,
        strike: f64,
        years: f64,
        rate: f64,
        volatility: f64,
    }

    /// The price, and its standard error.
    #[types]
    #[reduction(identity = [0.0; 3], combine = added, finish = estimate)]
    fn price(path: u64, #[param] call: Call, #[param] seed: u64) -> [f64; 3] {
        let spread = call.volatility * call.years.sqrt();
        let drift = call.rate * call.years - spread * spread / 2.0;
        let shock: f64 = random_normal(path, seed);
        let payoff = (call.spot * (drift + spread * shock).exp() - call.strike).max(0.0);
        [1.0, payoff, payoff * payoff]
    }

    fn added(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
        [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
    }

    fn estimate([count, sum, squares]: [f64; 3], call: Call) -> (f64, f64) {
        let (mean, discount) = (sum / count, (-call.rate * call.years).exp());
        (discount * mean, discount * ((squares / count - mean * mean) / (count - 1.0)).sqrt())
    }
);

fn main() -> Result<(), Error> {
    let call = Call { spot: 100.0, strike: 100.0, years: 1.0, rate: 0.05, volatility: 0.2 };
    let wants_gpu = std::env::args().any(|argument| argument == "gpu");
    let device = if wants_gpu { Device::gpu()? } else { Device::cpu() };
    println!("On {device}; the formula of Black and Scholes gives 10.4506.");
    for paths in [10_000, 100_000, 1_000_000] {
        let counter = Arange::new(&[paths], DType::U64);
        let (price, error) = price::with(counter, call, 1).device(&device).run()?;
        println!("{paths:9} paths: {:.4} ± {:.4}", price.item::<f64>()?, error.item::<f64>()?);
    }
    Ok(())
}
