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
const BLOCK: usize = 1 << 16;
const BLOCKS: u32 = ((1_u64 << 32) / BLOCK as u64) as u32;
/// The library is too slow to call on every input, so a few calls serve a run where they can.
const RUN: usize = 256;

type Function = fn(f64) -> f64;

#[derive(Clone, Copy)]
enum Reference {
    Smooth(Function),
    /// A sine or cosine, and its derivative.
    Sinusoid(Function, Function),
}

impl Reference {
    fn named(name: &str) -> Option<Reference> {
        // Clamping leaves the rounded result as it is, and keeps the reference finite and nonzero.
        Some(Reference::Smooth(match name {
            "sin" => return Some(Reference::Sinusoid(f64::sin, f64::cos)),
            "cos" => return Some(Reference::Sinusoid(f64::cos, |x| -x.sin())),
            "tan" => f64::tan,
            "exp" => |x| x.clamp(-200.0, 200.0).exp(),
            "exp2" => |x| x.clamp(-200.0, 200.0).exp2(),
            "expm1" => |x| x.clamp(-200.0, 200.0).exp_m1(),
            "sinh" => |x| x.clamp(-200.0, 200.0).sinh(),
            "cosh" => |x| x.clamp(-200.0, 200.0).cosh(),
            "tanh" => f64::tanh,
            "log" => |x| if x < 0.0 { f64::NAN } else { x.ln() },
            "log2" => f64::log2,
            "log10" => f64::log10,
            "log1p" => f64::ln_1p,
            "cbrt" => f64::cbrt,
            "rsqrt" => |x| 1.0 / x.sqrt(),
            "arcsin" => f64::asin,
            "arccos" => f64::acos,
            "arctan" => f64::atan,
            "arcsinh" => f64::asinh,
            "arccosh" => f64::acosh,
            "arctanh" => |x| x.abs().atanh().copysign(x),
            _ => return None,
        }))
    }

    /// Fills `values` for a block of inputs, to 2^-36 relatively or better.
    fn evaluate(self, inputs: &[f32], values: &mut [f64]) {
        let runs = inputs.as_chunks().0.iter().zip(values.as_chunks_mut().0);
        match self {
            Reference::Smooth(function) => runs.for_each(|(x, y)| interpolate(function, x, y)),
            Reference::Sinusoid(function, slope) => {
                let step = f64::from(inputs[1]) - f64::from(inputs[0]);
                let offsets = std::array::from_fn(|i| (i as f64 * step).sin_cos());
                runs.for_each(|(x, y)| add_angles(function, slope, &offsets, x, y));
            }
        }
    }
}

/// Uses a parabola through three values, if they are close together and it predicts a fourth.
fn interpolate(function: Function, inputs: &[f32; RUN], values: &mut [f64; RUN]) {
    const GAP: usize = (RUN - 1) / 3;
    let [first, second, third, last] = [0, 1, 2, 3].map(|i| function(inputs[i * GAP].into()));
    let bend = (third - second - (second - first)) / 2.0;
    for (i, value) in (0..RUN as u32).zip(values.iter_mut()) {
        let t = f64::from(i) * (1.0 / GAP as f64);
        *value = first + t * (second - first + (t - 1.0) * bend);
    }
    let is_level = (last - first).abs() < 0.01 * first.abs();
    if !(is_level && (values[RUN - 1] - last).abs() < 1e-12 * last.abs()) {
        *values = inputs.map(|x| function(x.into()));
    }
}

/// Uses the addition formula, given the sine and cosine of each input's offset from the first.
fn add_angles(
    function: Function,
    slope: Function,
    offsets: &[(f64, f64); RUN],
    inputs: &[f32; RUN],
    values: &mut [f64; RUN],
) {
    let (start, start_slope) = (function(inputs[0].into()), slope(inputs[0].into()));
    for ((value, &x), (sine, cosine)) in values.iter_mut().zip(inputs).zip(offsets) {
        let (kept, added) = (start * cosine, start_slope * sine);
        let is_sound = (kept + added).abs() > 1e-4 * kept.abs();
        *value = if is_sound { kept + added } else { function(x.into()) };
    }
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
        let error = (f64::from(found) - exact).abs();
        if error > self.worst.0 * ulp {
            self.worst = (error / ulp, x);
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
        let (mut tally, mut exact) = (Tally::default(), vec![0.0; BLOCK]);
        while let block @ ..BLOCKS = next_block.fetch_add(1, Ordering::Relaxed) {
            let bits = (0..BLOCK as u32).map(|i| block * BLOCK as u32 + i);
            let inputs: Vec<f32> = bits.map(f32::from_bits).collect();
            reference.evaluate(&inputs, &mut exact);
            let results = ufunc.call([inputs[..].into()]).run()?;
            for ((&x, &found), &exact) in inputs.iter().zip(results[0].as_slice()?).zip(&exact) {
                tally.record(x, found, exact);
            }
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
        let found = ufunc.zip(Reference::named(&name));
        functions.push(found.ok_or(format!("there is no reference for {name}"))?);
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
