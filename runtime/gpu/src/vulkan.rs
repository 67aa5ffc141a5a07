//! What Vulkan says of a device, and wgpu does not pass on.

/// Whether SPIR-V may ask `device` to preserve signed zeros, infinities and NaN in each float type that
/// it has. To ask one that cannot is undefined behaviour.
#[cfg(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd"))]
pub(super) fn has_float_controls(device: &wgpu::Device) -> bool {
    use ash::vk;
    // SAFETY: nothing is destroyed through the handle.
    let Some(raw) = (unsafe { device.as_hal::<wgpu::hal::api::Vulkan>() }) else { return false };
    let (shared, physical) = (raw.shared_instance(), raw.raw_physical_device());
    // SAFETY: the physical device is this instance's.
    let own = unsafe { shared.raw_instance().get_physical_device_properties(physical) };
    // Before Vulkan 1.2 they are an extension, which wgpu does not enable for this.
    if own.api_version.min(shared.instance_api_version()) < vk::API_VERSION_1_2 {
        return false;
    }
    let mut controls = vk::PhysicalDeviceFloatControlsProperties::default();
    let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut controls);
    // SAFETY: as above, and Vulkan 1.2 has both the function and the structure.
    unsafe { shared.raw_instance().get_physical_device_properties2(physical, &mut all) };
    controls.shader_signed_zero_inf_nan_preserve_float32 == vk::TRUE
        && (controls.shader_signed_zero_inf_nan_preserve_float64 == vk::TRUE
            || !device.features().contains(wgpu::Features::SHADER_F64))
}

#[cfg(not(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd")))]
pub(super) fn has_float_controls(_: &wgpu::Device) -> bool {
    false
}
