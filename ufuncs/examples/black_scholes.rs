//! Prices a grid of European options in one kernel, then finds the volatility behind each price.

use ufuncs::{Array, Error, ufunc};

ufunc!(
    /// The prices of a call and of a put.
    #[types(T = [f32, f64])]
    fn black_scholes<T>(spot: T, strike: T, years: T, volatility: T, #[param] rate: T) -> (T, T) {
        let spread = volatility * years.sqrt();
        let d1 = ((spot / strike).ln() + rate * years) / spread + spread / 2.0;
        let discounted = strike * (-rate * years).exp();
        let call = spot * d1.ndtr() - discounted * (d1 - spread).ndtr();
        (call, call - spot + discounted)
    }

    /// The volatility, up to 400%, at which a call costs `price`.
    #[types(T = [f32, f64])]
    fn implied_volatility<T>(price: T, spot: T, strike: T, years: T, #[param] rate: T) -> T {
        let (mut low, mut high) = (0.0, 4.0);
        while high - low > 1e-6 {
            let middle = (low + high) / 2.0;
            if black_scholes(spot, strike, years, middle, rate).0 < price {
                low = middle;
            } else {
                high = middle;
            }
        }
        (low + high) / 2.0
    }
);

fn main() -> Result<(), Error> {
    let (spot, volatility, rate) = (100.0, 0.2, 0.05);
    let (strikes, years) = ([90.0, 100.0, 110.0], [0.25, 1.0]);
    let strike_column = Array::from_vec(strikes.to_vec(), &[strikes.len(), 1])?;

    let (calls, puts) = black_scholes(spot, &strike_column, &years, volatility, rate)?;
    let implied = implied_volatility(&calls, spot, &strike_column, &years, rate)?;

    println!("strike  years     call      put  implied volatility");
    let [calls, puts, implied] = [calls.as_slice::<f64>()?, puts.as_slice()?, implied.as_slice()?];
    for at in 0..calls.len() {
        let (strike, years) = (strikes[at / years.len()], years[at % years.len()]);
        println!("{strike:6} {years:6} {:8.4} {:8.4}  {:.4}", calls[at], puts[at], implied[at]);
    }
    Ok(())
}
