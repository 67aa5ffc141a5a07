//! The places where a call can run.

use std::fmt;
use std::sync::LazyLock;

use ufuncs::{Array, CpuLevel, Device, Error, Operand, set_cpu_level};

use crate::{Case, report_skipped};

/// The CPU at one level, or a GPU.
pub enum Target {
    /// The CPU, limited to these instructions.
    Cpu(CpuLevel),
    /// A GPU, which must run every loop itself.
    Gpu(Device),
}

impl Target {
    /// Every level that this processor has, then the GPU if there is one.
    pub fn all() -> &'static [Target] {
        static ALL: LazyLock<Vec<Target>> = LazyLock::new(|| {
            let levels = CpuLevel::supported().iter().copied();
            levels.map(Target::Cpu).chain(gpu().map(Target::Gpu)).collect()
        });
        &ALL
    }

    /// Runs `case`, and brings its results to the CPU.
    pub fn run(&self, case: &Case) -> Result<Vec<Array>, Error> {
        let device = match self {
            Target::Cpu(level) => {
                assert_eq!(set_cpu_level(*level), *level);
                Device::cpu()
            }
            Target::Gpu(device) => device.clone(),
        };
        let inputs = copied(&case.inputs, &device)?;
        let mut call = case.ufunc.call(inputs.iter().map(Operand::from)).strict();
        for (name, value) in &case.params {
            call = call.param(name, *value);
        }
        if let Some(dtype) = case.dtype {
            call = call.dtype(dtype);
        }
        let outputs = call.run()?;
        assert!(outputs.iter().all(|output| output.device() == device));
        copied(&outputs, &Device::cpu())
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Target::Cpu(level) => write!(formatter, "{level:?}"),
            Target::Gpu(device) => write!(formatter, "{device}"),
        }
    }
}

/// The GPU. With no adapter it says that GPU tests are skipped, or panics if `UFUNC_REQUIRE_GPU=1`.
pub fn gpu() -> Option<Device> {
    let is_required = std::env::var_os("UFUNC_REQUIRE_GPU").is_some_and(|value| value == "1");
    match Device::gpu() {
        Ok(device) => Some(device),
        Err(error @ Error::NoGpu) if !is_required => {
            report_skipped(format_args!("the GPU tests: {error}"));
            None
        }
        Err(error) => panic!("{error}"),
    }
}

fn copied(arrays: &[Array], device: &Device) -> Result<Vec<Array>, Error> {
    arrays.iter().map(|array| array.to_device(device)).collect()
}
