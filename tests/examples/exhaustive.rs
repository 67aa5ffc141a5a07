//! Checks catalog functions on all 2^32 `f32` inputs against the system's `f64` maths library.
//!
//! `cargo run --release -p ufunc-tests --example exhaustive -- exp log`

use std::error::Error;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use ufuncs::{CATALOG, Ufunc};

/// The contract: how far a result may be from the correctly rounded one.
const BOUND: u32 = 2;
/// Inputs are taken in blocks of consecutive floats, which are evenly spaced.
const BLOCK: usize = 1 << 14;
const BLOCKS: u32 = ((1_u64 << 32) / BLOCK as u64) as u32;

type Block<T> = [T; BLOCK];
type Reference = fn(&Block<f32>) -> Block<f64>;

fn reference(name: &str) -> Option<Reference> {
    macro_rules! direct {
        ($function:expr) => {
            |inputs| inputs.map(|x| $function(f64::from(x)))
        };
    }
    Some(match name {
        "sin" => |inputs| sinusoid(inputs, f64::sin, f64::cos),
        "cos" => |inputs| sinusoid(inputs, f64::cos, |x| -x.sin()),
        // The system's overflow and domain errors are slow, and half of all inputs meet one.
        "exp" => direct!(|x: f64| x.clamp(-200.0, 200.0).exp()),
        "log" => direct!(|x: f64| if x < 0.0 { f64::NAN } else { x.ln() }),
        "exp2" => direct!(|x: f64| x.clamp(-200.0, 200.0).exp2()),
        "expm1" => direct!(|x: f64| x.clamp(-200.0, 200.0).exp_m1()),
        "log2" => direct!(f64::log2),
        "log10" => direct!(f64::log10),
        "log1p" => direct!(f64::ln_1p),
        "cbrt" => direct!(f64::cbrt),
        "rsqrt" => direct!(|x: f64| 1.0 / x.sqrt()),
        "tan" => direct!(f64::tan),
        "arcsin" => direct!(f64::asin),
        "arccos" => direct!(f64::acos),
        "arctan" => direct!(f64::atan),
        "sinh" => direct!(f64::sinh),
        "cosh" => direct!(f64::cosh),
        "tanh" => direct!(f64::tanh),
        "arcsinh" => direct!(f64::asinh),
        "arccosh" => direct!(f64::acosh),
        "arctanh" => direct!(f64::atanh),
        _ => return None,
    })
}

/// A sine or cosine. Reducing huge angles is slow, so most come from the addition formula.
fn sinusoid(inputs: &Block<f32>, function: fn(f64) -> f64, slope: fn(f64) -> f64) -> Block<f64> {
    const RUN: usize = 64;
    let step = f64::from(inputs[1]) - f64::from(inputs[0]);
    let offsets: [_; RUN] = std::array::from_fn(|i| (i as f64 * step).sin_cos());
    let mut values = [0.0; BLOCK];
    for (values, inputs) in values.chunks_mut(RUN).zip(inputs.chunks(RUN)) {
        let (start, start_slope) = (function(inputs[0].into()), slope(inputs[0].into()));
        for ((value, &x), (sine, cosine)) in values.iter_mut().zip(inputs).zip(offsets) {
            // The formula is good to about 2^-52 absolutely, which is too little near a zero.
            let sum = start * cosine + start_slope * sine;
            *value = if sum.abs() > 1e-4 { sum } else { function(x.into()) };
        }
    }
    values
}

#[derive(Clone, Copy, Default)]
struct Tally {
    /// The largest error from the true value in ULP, and its input.
    worst: (f64, f32),
    misrounded: u64,
    out_of_bound: u64,
}

impl Tally {
    fn record(&mut self, x: f32, found: f32, exact: f64) {
        let rounded = exact as f32;
        // A correctly rounded result cannot be the worst.
        if found.to_bits() == rounded.to_bits() || found.is_nan() && exact.is_nan() {
            return;
        }
        let distance = found.to_bits().abs_diff(rounded.to_bits());
        self.misrounded += 1;
        self.out_of_bound += u64::from(distance > BOUND || found.is_nan() || exact.is_nan());

        let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits());
        let ulp = binade.max(f32::MIN_POSITIVE.into()) * f64::from(f32::EPSILON);
        let error = (f64::from(found) - exact).abs() / ulp;
        if error > self.worst.0 {
            self.worst = (error, x);
        }
    }

    fn merge(self, other: Tally) -> Tally {
        Tally {
            worst: if other.worst.0 > self.worst.0 { other.worst } else { self.worst },
            misrounded: self.misrounded + other.misrounded,
            out_of_bound: self.out_of_bound + other.out_of_bound,
        }
    }
}

fn sweep(ufunc: &'static Ufunc, reference: Reference) -> Result<Tally, ufuncs::Error> {
    let next_block = AtomicU32::new(0);
    let work = || {
        let mut tally = Tally::default();
        while let block @ ..BLOCKS = next_block.fetch_add(1, Ordering::Relaxed) {
            let inputs = std::array::from_fn(|i| f32::from_bits(block * BLOCK as u32 + i as u32));
            let results = ufunc.call([inputs[..].into()]).run()?;
            let (found, exact) = (results[0].as_slice()?, reference(&inputs));
            (0..BLOCK).for_each(|i| tally.record(inputs[i], found[i], exact[i]));
        }
        Ok(tally)
    };
    let threads = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        let mut tallies =
            workers.into_iter().map(|worker| worker.join().expect("a worker panicked"));
        tallies.try_fold(Tally::default(), |sum, tally| tally.map(|tally| sum.merge(tally)))
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut functions = Vec::new();
    for name in std::env::args().skip(1) {
        let ufunc = CATALOG.iter().map(|entry| entry.ufunc()).find(|ufunc| ufunc.name() == name);
        let found = ufunc.zip(reference(&name));
        functions.push(found.ok_or(format!("{name} is no elementary ufunc of one argument"))?);
    }
    if functions.is_empty() {
        return Err("name the functions to sweep, such as: exp log sin".into());
    }

    println!("| Function | Largest error | At | Not correctly rounded | Out of bound |");
    println!("| --- | --- | --- | --- | --- |");
    let mut failures = 0;
    for (ufunc, reference) in functions {
        let Tally { worst: (error, x), misrounded, out_of_bound } = sweep(ufunc, reference)?;
        let percent = 100.0 * misrounded as f64 / 2_f64.powi(32);
        println!("| `{}` | {error:.3} | {x:e} | {percent:.2}% | {out_of_bound} |", ufunc.name());
        failures += out_of_bound;
    }
    if failures > 0 { Err(format!("{failures} results are out of bound").into()) } else { Ok(()) }
}
