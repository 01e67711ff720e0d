//! What a driver says about the code that it made for a pipeline, through
//! `VK_KHR_pipeline_executable_properties`.

use super::gpu::Gpu;
use crate::engines::vulkan::status::check;
use crate::error::Result;
use ash::khr::pipeline_executable_properties as extension;
use ash::vk;
use serde::Serialize;
use serde_json::Value;
use std::ffi::CStr;
use std::ptr::null_mut;
use std::time::Duration;

/// What came of building one pipeline.
pub struct PipelineReport {
    pub build_time: Duration,
    /// `None` if the driver lacks the extension.
    pub executables: Option<Vec<Executable>>,
}

/// One program that the driver made. A compute pipeline usually has one.
#[derive(Serialize)]
pub struct Executable {
    pub name: String,
    pub subgroup_size: u32,
    pub statistics: Vec<Statistic>,
    /// Empty unless they were asked for.
    pub representations: Vec<Representation>,
}

/// A figure such as a count of registers. Each driver chooses its own, and their names.
#[derive(Serialize)]
pub struct Statistic {
    pub name: String,
    pub description: String,
    pub value: Value,
}

/// The program at one step of the driver's compiler, such as its assembly.
#[derive(Serialize)]
pub struct Representation {
    pub name: String,
    pub description: String,
    pub text: String,
}

fn text<E>(name: Result<&CStr, E>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// The flags that make a pipeline keep what [`executables`] asks for.
pub fn capture_flags(with_representations: bool) -> vk::PipelineCreateFlags {
    type Flags = vk::PipelineCreateFlags;
    match with_representations {
        true => Flags::CAPTURE_STATISTICS_KHR | Flags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR,
        false => Flags::CAPTURE_STATISTICS_KHR,
    }
}

/// # Safety
/// The device must have the extension enabled, and the pipeline must have been built on it with
/// the [`capture_flags`] for `with_representations`.
pub unsafe fn executables(
    gpu: &Gpu,
    pipeline: vk::Pipeline,
    with_representations: bool,
) -> Result<Vec<Executable>> {
    let driver = extension::Device::new(&gpu.physical.instance, &gpu.raw);
    let info = vk::PipelineInfoKHR::default().pipeline(pipeline);
    // SAFETY: the caller vouches for the pipeline, and each index is one that the driver listed.
    unsafe {
        let all = check(driver.get_pipeline_executable_properties(&info), "describe the pipeline")?;
        let describe = |(properties, index): (&vk::PipelineExecutablePropertiesKHR<'_>, u32)| {
            let info =
                vk::PipelineExecutableInfoKHR::default().pipeline(pipeline).executable_index(index);
            let statistics = driver.get_pipeline_executable_statistics(&info);
            let statistics = check(statistics, "give the pipeline's statistics")?;
            Ok(Executable {
                name: text(properties.name_as_c_str()),
                subgroup_size: properties.subgroup_size,
                statistics: statistics.iter().map(statistic).collect(),
                representations: match with_representations {
                    true => representations(&driver, &info)?,
                    false => Vec::new(),
                },
            })
        };
        all.iter().zip(0..).map(describe).collect()
    }
}

fn statistic(given: &vk::PipelineExecutableStatisticKHR<'_>) -> Statistic {
    type Format = vk::PipelineExecutableStatisticFormatKHR;
    // SAFETY: the format says which member of the union the driver wrote.
    let value = unsafe {
        match given.format {
            Format::BOOL32 => Value::from(given.value.b32 != vk::FALSE),
            Format::INT64 => given.value.i64.into(),
            Format::UINT64 => given.value.u64.into(),
            Format::FLOAT64 => given.value.f64.into(),
            _ => Value::Null,
        }
    };
    let (name, description) = (text(given.name_as_c_str()), text(given.description_as_c_str()));
    Statistic { name, description, value }
}

/// The representations that are text. Vulkan leaves the form of any other to the driver.
///
/// # Safety
/// `info` must name an executable of a pipeline that captured its representations.
unsafe fn representations(
    driver: &extension::Device,
    info: &vk::PipelineExecutableInfoKHR<'_>,
) -> Result<Vec<Representation>> {
    const DOING: &str = "give the pipeline's code";
    // `ash` gets only the sizes, so a second call fills buffers of those sizes.
    // SAFETY: the caller vouches for `info`.
    let sized = unsafe { driver.get_pipeline_executable_internal_representations(info) };
    let mut all = check(sized, DOING)?;
    let mut buffers: Vec<_> = all.iter().map(|it| vec![0_u8; it.data_size]).collect();
    for (representation, buffer) in all.iter_mut().zip(&mut buffers) {
        representation.p_data =
            if buffer.is_empty() { null_mut() } else { buffer.as_mut_ptr().cast() };
    }
    let fill = driver.fp().get_pipeline_executable_internal_representations_khr;
    let mut count = all.len() as u32;
    // SAFETY: there are `count` structures, and each points to as many bytes as it says.
    check(unsafe { fill(driver.device(), info, &mut count, all.as_mut_ptr()) }.result(), DOING)?;
    let texts = all.iter().zip(&buffers).filter(|(it, _)| it.is_text != vk::FALSE);
    let texts = texts.map(|(it, bytes)| Representation {
        name: text(it.name_as_c_str()),
        description: text(it.description_as_c_str()),
        text: text(CStr::from_bytes_until_nul(bytes)),
    });
    Ok(texts.collect())
}
