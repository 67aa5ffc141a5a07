//! Chooses an adapter, opens it, and settles how its shaders are compiled.

use std::sync::{Arc, Mutex};

use wgpu::{DeviceType, Features};

use super::batch::INLINE_CAPACITY;
use super::buffer::{GRANULE, Pool};
use super::fault::{Fault, device_error};
use super::queue::Queue;
use super::shader::Dialect;
use super::{Gpu, Shared, lock, probe};
use ufunc_plan::{Error, Result};

/// The makers whose Vulkan drivers can preserve signed zeros, infinities and NaN: NVIDIA, AMD, Intel
/// and Mesa. wgpu does not report the property itself.
const PRECISE_VENDORS: [u32; 4] = [NVIDIA, 0x1002, 0x8086, 0x1_0005];

/// When asked, its Vulkan driver keeps the `f32` subnormals of sums, products and comparisons, which then
/// need no guards. It does not advertise that, but Direct3D's translation layer vkd3d-proton relies on it.
const NVIDIA: u32 = 0x10de;

/// The least that a device must be able to bind, which is what the probe needs.
const MIN_BINDING_SIZE: u64 = 256 << 10;

/// What a GPU is and can do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GpuInfo {
    /// The adapter's name.
    pub name: String,
    /// The graphics interface, and the driver's name and version.
    pub driver: String,
    /// Whether it is a real GPU rather than a driver that runs on the CPU.
    pub is_hardware: bool,
    /// Whether it runs loops that use `f64`.
    pub has_f64: bool,
    /// Whether it runs loops that use 64-bit integers.
    pub has_int64: bool,
    /// Whether shaders are passed as SPIR-V, which is faster than plain WGSL with barriers.
    pub uses_spirv: bool,
    /// Whether its driver passed the start-up probe, so that results have the same bits as the CPU's.
    pub same_bits: bool,
    /// The size of the largest array, in bytes.
    pub max_array_size: u64,
}

/// What a device is opened without.
#[derive(Clone, Debug, Default)]
pub struct Restrictions {
    /// Features to leave out.
    pub withheld: Features,
    /// Limits to keep within, as well as the adapter's.
    pub limits: Option<wgpu::Limits>,
    /// The most bytes to hold for arrays, in use and cached together.
    pub memory_limit: Option<u64>,
}

impl Restrictions {
    /// Opens a new device on the adapter that [`Gpu::shared`] uses.
    pub fn open(&self) -> Result<Gpu> {
        self.open_adapter(&best_adapter()?)
    }

    fn open_adapter(&self, adapter: &wgpu::Adapter) -> Result<Gpu> {
        let useful = Features::SHADER_F64
            | Features::SHADER_INT64
            | Features::SHADER_INT64_ATOMIC_ALL_OPS
            | Features::IMMEDIATES
            | Features::PASSTHROUGH_SHADERS;
        let offered = adapter.limits();
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("ufuncs"),
            required_features: adapter.features() & (useful - self.withheld),
            required_limits: self
                .limits
                .as_ref()
                .map_or(offered.clone(), |limits| offered.or_worse_values_from(limits)),
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(device_error)?;
        let gpu = Gpu::start(device, queue, self.memory_limit)?;
        let queue = Arc::downgrade(&gpu.queue);
        gpu.queue.device.set_device_lost_callback(move |reason, message| {
            if let Some(queue) = queue.upgrade() {
                queue.fail(Fault::Other(format!("the device is lost ({reason:?}) {message}")));
            }
        });
        Ok(gpu)
    }
}

impl Gpu {
    /// The device that the whole process shares, opened on first use.
    pub fn shared(hardware_only: bool) -> Result<Gpu> {
        static SHARED: Mutex<Option<Gpu>> = Mutex::new(None);
        let mut shared = lock(&SHARED);
        // A device that has failed stays so, but its adapter may serve again.
        shared.take_if(|gpu| gpu.queue.check().is_err());
        let gpu = match &*shared {
            Some(gpu) => gpu,
            None => match best_adapter()? {
                adapter if hardware_only && !is_hardware(&adapter.get_info()) => {
                    return Err(Error::NoGpu);
                }
                adapter => shared.insert(Restrictions::default().open_adapter(&adapter)?),
            },
        };
        if hardware_only && !gpu.info.is_hardware { Err(Error::NoGpu) } else { Ok(gpu.clone()) }
    }

    /// Sets up and probes an open device.
    pub fn start(
        device: wgpu::Device,
        queue: wgpu::Queue,
        memory_limit: Option<u64>,
    ) -> Result<Gpu> {
        let (adapter, features, limits) =
            (device.adapter_info(), device.features(), device.limits());
        let widest =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        let too_small = limits.max_buffer_size < INLINE_CAPACITY
            || limits.max_storage_buffer_binding_size < MIN_BINDING_SIZE
            || limits.max_storage_buffers_per_shader_stage < 3
            || u64::from(widest) * u64::from(limits.max_compute_workgroups_per_dimension) < 2048;
        if too_small {
            return Err(device_error(format!(
                "the limits of {} are too low for compute work",
                adapter.name
            )));
        }
        let has_int64 = features.contains(Features::SHADER_INT64);
        let dialect = Dialect {
            precise: features.contains(Features::PASSTHROUGH_SHADERS)
                && adapter.backend == wgpu::Backend::Vulkan
                && PRECISE_VENDORS.contains(&adapter.vendor),
            asks_for_subnormals: adapter.vendor == NVIDIA && adapter.driver == "NVIDIA",
            software: !is_hardware(&adapter),
            has_f64: has_int64 && features.contains(Features::SHADER_F64),
            has_int64,
            immediate_size: if features.contains(Features::IMMEDIATES) {
                limits.max_immediate_size
            } else {
                0
            },
            workgroup_size: 1 << widest.min(Dialect::PORTABLE.workgroup_size).ilog2(),
            ..Dialect::PORTABLE
        };
        let info = GpuInfo {
            driver: format!("{} {} {}", adapter.backend, adapter.driver, adapter.driver_info),
            is_hardware: is_hardware(&adapter),
            name: adapter.name,
            has_f64: dialect.has_f64,
            has_int64,
            uses_spirv: false,
            same_bits: false,
            max_array_size: limits.max_buffer_size / GRANULE * GRANULE,
        };
        let (queue, poller) = Queue::start(device, queue)?;
        let mut gpu = Gpu(Arc::new(Shared {
            queue,
            poller: Some(poller),
            limits,
            dialect,
            info,
            pool: Mutex::default(),
            staging: Default::default(),
            bind_groups: Default::default(),
            pipelines: Default::default(),
            fallbacks: Default::default(),
        }));

        let (dialect, same_bits) = settle(&gpu)?;
        gpu.release_memory();
        let shared = Arc::get_mut(&mut gpu.0).expect("the probe has dropped its buffers");
        shared.dialect = dialect;
        shared.info.uses_spirv = dialect.precise;
        shared.info.same_bits = same_bits;
        shared.pool = Mutex::new(Pool::new(memory_limit));
        Ok(gpu)
    }
}

/// The dialect to use, and whether it passed the probe. SPIR-V is used only if it passes.
fn settle(gpu: &Gpu) -> Result<(Dialect, bool)> {
    let modest = Dialect { asks_for_subnormals: false, ..gpu.dialect };
    let tried = gpu.dialect.asks_for_subnormals.then_some(gpu.dialect).into_iter().chain([modest]);
    for dialect in tried.filter(|dialect| dialect.precise) {
        match probe::run(gpu, dialect) {
            Ok((dialect, faults)) if faults.is_empty() => {
                log::debug!("{gpu} has {dialect:?}");
                return Ok((dialect, true));
            }
            outcome => log::info!("{gpu} tries a plainer form of shaders after {outcome:?}"),
        }
    }
    let (dialect, faults) = probe::run(gpu, Dialect { precise: false, ..modest })?;
    log::debug!("{gpu} has {dialect:?}");
    if !faults.is_empty() {
        log::warn!("results on {gpu} may differ from the CPU's; it miscomputes {faults:?}");
    }
    Ok((dialect, faults.is_empty()))
}

/// The most capable kind of adapter, among the back ends that wgpu's environment variables allow.
fn best_adapter() -> Result<wgpu::Adapter> {
    if wgpu::Instance::enabled_backend_features().is_empty() {
        return Err(Error::NoGpu);
    }
    // The default flags would turn on the driver's validation layers in every debug build.
    let flags = wgpu::InstanceFlags::empty();
    let descriptor = wgpu::InstanceDescriptor {
        flags,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let instance = wgpu::Instance::new(descriptor.with_env());
    let rank = |adapter: &wgpu::Adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    };
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.into_iter().min_by_key(rank).ok_or(Error::NoGpu)
}

fn is_hardware(adapter: &wgpu::AdapterInfo) -> bool {
    adapter.device_type != DeviceType::Cpu
}
