//! The options of [`histogram`](super::histogram()).

use super::{Checks, tally};
use crate::{Array, ArrayRef, Casting, DType, Device, Error, Operand, Options, add, ufunc};

const CHECKS: Checks = Checks("histogram");

ufunc!(
    use crate::lookup::count_up_to;

    /// The bin of `x`, or the number of bins if it is in none. Its name is the one for errors.
    #[types(T = [i64, u64, f32, f64])]
    fn histogram<T>(x: T, #[param] edges: &[T]) -> u32 {
        let bins = edges.len() - 1;
        let count = if x == edges[bins] { bins } else { count_up_to(x, edges) };
        (if count == 0 { bins } else { count - 1 }) as u32
    }

    /// The same where `guess` is at most one bin out.
    #[types(T = [f32, f64])]
    fn even_bin<T>(x: T, #[param] edges: &[T], #[param] low: T, #[param] high: T) -> u32 {
        let bins = edges.len() as u32 - 1;
        let near = guess(x, low, high, bins).min(bins - 1);
        let is_below = x < edges[near as usize];
        let is_above = x >= edges[near as usize + 1];
        let bin = (near + is_above as u32 - is_below as u32).min(bins - 1);
        if x >= low && x <= high { bin } else { bins }
    }

    /// The bin of `x` if they were exactly equal. It never falls as `x` grows.
    #[types(T = [f32, f64])]
    fn guess<T>(x: T, #[param] low: T, #[param] high: T, #[param] bins: u32) -> u32 {
        ((x - low) * (bins as T / (high - low))) as u32
    }
);

/// A histogram that has not run yet.
#[derive(Clone, Debug)]
#[must_use = "a histogram does nothing until it is run"]
pub struct Builder<'a> {
    x: Operand<'a>,
    edges: Operand<'a>,
    weights: Option<Operand<'a>>,
}

/// Starts a histogram that takes options.
pub fn with<'a>(x: impl Into<Operand<'a>>, edges: impl Into<Operand<'a>>) -> Builder<'a> {
    Builder { x: x.into(), edges: edges.into(), weights: None }
}

impl<'a> Builder<'a> {
    /// Sums these, one for each element, instead of counting. The result has their dtype, or `i64`
    /// if that is `bool`.
    pub fn weights(self, weights: impl Into<Operand<'a>>) -> Self {
        Builder { weights: Some(weights.into()), ..self }
    }

    /// Runs.
    pub fn run(&self) -> Result<Array, Error> {
        let (x, edges) = (CHECKS.array("x", &self.x)?, CHECKS.vector("edges", &self.edges)?);
        let weights = CHECKS.weights(self.weights.as_ref(), x)?;
        let common = add::UFUNC.resolve(&[x.dtype(), edges.dtype()])?.outputs()[0];
        let compared = histogram::UFUNC.resolve(&[common])?.inputs()[0];
        let edges = edges.to_device(&Device::cpu())?.astype(compared)?;
        if !ascends(&edges)? {
            return CHECKS.refuse("`edges` must ascend, and hold no NaN".to_owned());
        }

        let (device, len) = (x.device(), edges.len().saturating_sub(1));
        let dtype = weights.map(ArrayRef::dtype).filter(|&dtype| dtype != DType::Bool);
        let dtype = dtype.unwrap_or(DType::I64);
        if len == 0 {
            return Array::zeros(&[0], dtype, &device);
        }
        let on_device = edges.to_device(&device)?;
        let in_common = Options::new().signature([Some(compared), None]);
        let bins = match even_range(&edges)? {
            Some([low, high]) => {
                even_bin::with(x, &on_device, low, high).options(in_common).run_lazy()
            }
            None => histogram::with(x, &on_device).options(in_common).run_lazy(),
        };
        // The bins are read again, so narrow ones save most of the traffic.
        let bins = if len <= u16::MAX.into() { bins.astype(DType::U16) } else { bins }.run()?;
        let totals = tally(&bins, weights, len + 1, dtype_of_sums(dtype, &device))?;
        totals.slice([..len])?.astype(dtype)
    }
}

/// The first and last of float `edges`, if the guess for each is its own bin or the one before.
fn even_range(edges: &ArrayRef) -> Result<Option<[f64; 2]>, Error> {
    if !matches!(edges.dtype(), DType::F32 | DType::F64) {
        return Ok(None);
    }
    let (all, bins) = (edges.astype(DType::F64)?.to_vec::<f64>()?, edges.len() - 1);
    let guesses = guess(edges, all[0], all[bins], bins as u32)?.to_vec::<u32>()?;
    let is_near = |(bin, guess): (u32, u32)| guess <= bin && bin - guess <= 1;
    Ok((0..).zip(guesses).all(is_near).then_some([all[0], all[bins]]))
}

fn ascends(edges: &ArrayRef) -> Result<bool, Error> {
    Ok(match edges.dtype() {
        DType::I64 => edges.as_slice::<i64>()?.is_sorted(),
        DType::U64 => edges.as_slice::<u64>()?.is_sorted(),
        _ => edges.astype(DType::F64)?.as_slice::<f64>()?.is_sorted(),
    })
}

/// Weights are added one at a time, so narrow floats would soon stop counting.
fn dtype_of_sums(weights: DType, device: &Device) -> DType {
    let least = match has_f64(device) {
        _ if Casting::SameKind.allows(weights, DType::I64) => return weights,
        true => DType::F64,
        false => DType::F32,
    };
    add::result_type(weights, least).unwrap_or(weights)
}

/// An emulated one has no atomic operations, and would make the count take its turns in order.
fn has_f64(device: &Device) -> bool {
    cfg_select! {
        feature = "gpu" => device.gpu_info().is_none_or(|info| info.has_f64 && !info.emulates_f64),
        _ => device.is_cpu(),
    }
}
