use crate::library::{size_field, split_cuda_version, string_at};
use crate::{call, sys, Result};
use std::mem;

/// A GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The CUDA ordinal.
    pub id: i32,
    /// The product's name.
    pub name: String,
    /// Whether this build has code that the device and its driver can run.
    pub usable: bool,
    /// The major and the minor.
    pub compute_capability: (i32, i32),
    /// How many streaming multiprocessors it has.
    pub multiprocessors: usize,
    /// In bytes.
    pub total_memory: usize,
    /// `domain:bus:device.function`, in hexadecimal.
    pub pci_id: String,
    /// The id that stays the same when devices are renumbered.
    pub uuid: [u8; 16],
}

impl DeviceInfo {
    /// Describes the GPU of this ordinal, usable or not.
    pub fn of(id: i32) -> Result<Self> {
        // SAFETY: zeros are a valid struct, and the library ends its strings within their arrays.
        unsafe {
            let mut info = sys::cuseal_device_info {
                size: size_field::<sys::cuseal_device_info>(),
                ..mem::zeroed()
            };
            call!(cuseal_get_device_info(id, &mut info))?;
            Ok(Self {
                id,
                name: string_at(info.name.as_ptr()),
                usable: info.usable != 0,
                compute_capability: (info.compute_major, info.compute_minor),
                multiprocessors: info.multiprocessors as usize,
                total_memory: info.total_memory as usize,
                pci_id: string_at(info.pci_id.as_ptr()),
                uuid: info.uuid,
            })
        }
    }

    /// In bytes, now. Takes a few tenths of a second if the process is not yet using the device.
    pub fn free_memory(&self) -> Result<usize> {
        let mut bytes = 0;
        // SAFETY: the pointer is to a local.
        unsafe { call!(cuseal_device_free_memory(self.id, &mut bytes)) }?;
        Ok(bytes as usize)
    }

    /// Any `CUdevice_attribute`, by its number in `cuda.h`.
    pub fn attribute(&self, attribute: i32) -> Result<i32> {
        let mut value = 0;
        // SAFETY: the pointer is to a local.
        unsafe { call!(cuseal_device_attribute(self.id, attribute, &mut value)) }?;
        Ok(value)
    }
}

/// The GPUs. Empty if none is usable; [`require_gpu`] then says why.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    // SAFETY: it takes no pointer.
    (0..unsafe { sys::cuseal_device_count() }).map(DeviceInfo::of).collect()
}

/// Succeeds if some GPU is usable. Otherwise the error has the cause and its fix.
pub fn require_gpu() -> Result<()> {
    // SAFETY: it takes no pointer.
    unsafe { call!(cuseal_require_gpu()) }
}

/// The major and the minor of the newest CUDA that the driver serves.
pub fn driver_version() -> Result<(i32, i32)> {
    let mut version = 0;
    // SAFETY: the pointer is to a local.
    unsafe { call!(cuseal_driver_version(&mut version)) }?;
    Ok(split_cuda_version(version))
}

/// What the CPU back end has to work with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CpuInfo {
    /// Every processor that this thread is allowed.
    pub threads: usize,
    /// 512, 256 or 128.
    pub vector_bits: usize,
}

/// Describes the processor.
pub fn cpu_info() -> Result<CpuInfo> {
    let size = size_field::<sys::cuseal_cpu_info>();
    let mut info = sys::cuseal_cpu_info { size, threads: 0, vector_bits: 0 };
    // SAFETY: the pointer is to a local.
    unsafe { call!(cuseal_get_cpu_info(&mut info)) }?;
    Ok(CpuInfo { threads: info.threads as usize, vector_bits: info.vector_bits as usize })
}
