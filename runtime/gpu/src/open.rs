//! Chooses an adapter, opens it, and settles how its shaders are compiled.

use std::sync::{Arc, Mutex};

use wgpu::{DeviceType, Features};

use super::batch::INLINE_CAPACITY;
use super::buffer::{GRANULE, Pool};
use super::fault::{Fault, device_error};
use super::queue::Queue;
use super::shader::Dialect;
use super::wait::{CAN_BLOCK, Waiting, blocking};
use super::{Gpu, Shared, lock, probe, vulkan};
use ufunc_plan::{Error, Result};

/// The makers whose Vulkan drivers get SPIR-V without wgpu's workarounds: NVIDIA, AMD, Intel and Mesa.
const PRECISE_VENDORS: [u32; 4] = [NVIDIA, 0x1002, 0x8086, MESA];
const MESA: u32 = 0x1_0005;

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
    /// Whether it computes `f64` in 32-bit integers, which gives the same bits more slowly.
    pub emulates_f64: bool,
    /// The same for 64-bit integers.
    pub emulates_int64: bool,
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
    /// Those of `SHADER_F64` and `SHADER_INT64` whose types are not emulated either.
    pub refused: Features,
    /// Limits to keep within, as well as the adapter's.
    pub limits: Option<wgpu::Limits>,
    /// The most bytes to hold for arrays, in use and cached together.
    pub memory_limit: Option<u64>,
}

impl Restrictions {
    /// Opens a new device on the adapter that [`Gpu::shared`] uses.
    pub fn open(&self) -> Result<Gpu> {
        blocking(self.open_when(Waiting::Block))
    }

    /// The same, for a caller that may have to yield.
    pub async fn open_when(&self, waiting: Waiting) -> Result<Gpu> {
        self.open_adapter(&best_adapter().await?, waiting).await
    }

    async fn open_adapter(&self, adapter: &wgpu::Adapter, waiting: Waiting) -> Result<Gpu> {
        let useful = Features::SHADER_F64
            | Features::SHADER_INT64
            | Features::SHADER_INT64_ATOMIC_ALL_OPS
            | Features::IMMEDIATES
            | Features::SUBGROUP
            | Features::PASSTHROUGH_SHADERS;
        let offered = adapter.limits();
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("ufuncs"),
            required_features: adapter.features() & (useful - self.withheld - self.refused),
            required_limits: self
                .limits
                .as_ref()
                .map_or(offered.clone(), |limits| offered.or_worse_values_from(limits)),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(device_error)?;
        let gpu = self.start(device, queue, waiting).await?;
        let queue = Arc::downgrade(&gpu.queue);
        let fail = move |cause: String| _ = queue.upgrade().map(|it| it.fail(Fault::Other(cause)));
        if !CAN_BLOCK {
            let fail = fail.clone();
            gpu.queue.device.on_uncaptured_error(Arc::new(move |error| fail(error.to_string())));
        }
        gpu.queue.device.set_device_lost_callback(move |reason, message| {
            fail(format!("the device is lost ({reason:?}) {message}"))
        });
        Ok(gpu)
    }

    /// Sets up and probes an open device, whose features and limits are settled.
    pub async fn start(
        &self,
        device: wgpu::Device,
        queue: wgpu::Queue,
        waiting: Waiting,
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
        // Without that feature, a Vulkan device stands in for the other back ends.
        let is_vulkan = features.contains(Features::PASSTHROUGH_SHADERS)
            && adapter.backend == wgpu::Backend::Vulkan;
        let hlsl = adapter.backend == wgpu::Backend::Dx12;
        let is_nvidia = adapter.vendor == NVIDIA && adapter.driver == "NVIDIA";
        let dialect = Dialect {
            precise: is_vulkan
                && PRECISE_VENDORS.contains(&adapter.vendor)
                && vulkan::has_float_controls(&device),
            hlsl,
            // Mesa compiles it quickly, and limits how long loops run.
            rolls: hlsl || !is_hardware(&adapter) && adapter.vendor != MESA,
            asks_for_subnormals: is_nvidia,
            // No standard says which invocations share a subgroup, but NVIDIA's are a warp.
            subgroup_size: if is_nvidia && is_vulkan && features.contains(Features::SUBGROUP) {
                32
            } else {
                0
            },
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
        let runs_int64 = !self.refused.contains(Features::SHADER_INT64);
        let runs_f64 = runs_int64 && !self.refused.contains(Features::SHADER_F64);
        let info = GpuInfo {
            driver: format!("{} {} {}", adapter.backend, adapter.driver, adapter.driver_info),
            is_hardware: is_hardware(&adapter),
            name: adapter.name,
            has_f64: runs_f64,
            has_int64: runs_int64,
            emulates_f64: runs_f64 && !dialect.has_f64,
            emulates_int64: runs_int64 && !has_int64,
            uses_spirv: false,
            same_bits: false,
            max_array_size: limits.max_buffer_size.min(isize::MAX as u64) / GRANULE * GRANULE,
        };
        let (queue, poller) = Queue::start(device, queue, !is_vulkan)?;
        let mut gpu = Gpu(Arc::new(Shared {
            queue,
            poller,
            limits,
            dialect,
            info,
            pool: Mutex::default(),
            staging: Default::default(),
            bind_groups: Default::default(),
            pipelines: Default::default(),
            fallbacks: Default::default(),
        }));

        let (dialect, same_bits) = settle(&gpu, waiting).await?;
        gpu.release_memory();
        let shared = Arc::get_mut(&mut gpu.0).expect("the probe has dropped its buffers");
        shared.dialect = dialect;
        shared.info.uses_spirv = dialect.precise;
        shared.info.same_bits = same_bits;
        shared.pool = Mutex::new(Pool::new(self.memory_limit));
        Ok(gpu)
    }
}

static SHARED: Mutex<Option<Gpu>> = Mutex::new(None);

impl Gpu {
    /// The device that the whole process shares, opened on first use.
    pub fn shared(hardware_only: bool) -> Result<Gpu> {
        static OPENING: Mutex<()> = Mutex::new(());
        let _turn = lock(&OPENING);
        let gpu = match Gpu::known() {
            Some(gpu) => gpu,
            None => blocking(Gpu::shared_when(hardware_only, Waiting::Block))?,
        };
        if hardware_only && !gpu.info.is_hardware { Err(Error::NoGpu) } else { Ok(gpu) }
    }

    /// The same, for a caller that may have to yield. One that is open already may be any kind.
    pub async fn shared_when(hardware_only: bool, waiting: Waiting) -> Result<Gpu> {
        if let Some(gpu) = Gpu::known() {
            return Ok(gpu);
        }
        let adapter = best_adapter().await?;
        if hardware_only && !is_hardware(&adapter.get_info()) {
            return Err(Error::NoGpu);
        }
        let opened = Restrictions::default().open_adapter(&adapter, waiting).await?;
        // Another task may have been quicker.
        Ok(lock(&SHARED).get_or_insert(opened).clone())
    }

    fn known() -> Option<Gpu> {
        let mut shared = lock(&SHARED);
        // A device that has failed stays so, but its adapter may serve again.
        shared.take_if(|gpu| gpu.queue.check().is_err());
        shared.clone()
    }
}

/// The dialect to use, and whether it passed the probe. SPIR-V is used only if it passes.
async fn settle(gpu: &Gpu, waiting: Waiting) -> Result<(Dialect, bool)> {
    let modest = Dialect { asks_for_subnormals: false, ..gpu.dialect };
    let tried = gpu.dialect.asks_for_subnormals.then_some(gpu.dialect).into_iter().chain([modest]);
    for dialect in tried.filter(|dialect| dialect.precise) {
        match probe::run(gpu, dialect, waiting).await {
            Ok((dialect, faults)) if faults.is_empty() => {
                log::debug!("{gpu} has {dialect:?}");
                return Ok((dialect, true));
            }
            outcome => log::info!("{gpu} tries a plainer form of shaders after {outcome:?}"),
        }
    }
    let (dialect, faults) = probe::run(gpu, Dialect { precise: false, ..modest }, waiting).await?;
    log::debug!("{gpu} has {dialect:?}");
    if !faults.is_empty() {
        log::warn!("results on {gpu} may differ from the CPU's; it miscomputes {faults:?}");
    }
    Ok((dialect, faults.is_empty()))
}

/// The most capable kind of adapter, among the back ends that wgpu's environment variables allow.
async fn best_adapter() -> Result<wgpu::Adapter> {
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
    if !CAN_BLOCK {
        // A browser shows one adapter at a time.
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        return instance.request_adapter(&options).await.map_err(|_| Error::NoGpu);
    }
    let rank = |adapter: &wgpu::Adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    };
    let adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    adapters.into_iter().min_by_key(rank).ok_or(Error::NoGpu)
}

fn is_hardware(adapter: &wgpu::AdapterInfo) -> bool {
    adapter.device_type != DeviceType::Cpu
}
