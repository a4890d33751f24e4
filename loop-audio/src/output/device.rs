use cpal::{
    Device, Host, SupportedStreamConfig,
    traits::{DeviceTrait, HostTrait},
};

use super::OutputError;

/// A sound card's output, not opened yet.
pub struct OutputDevice {
    pub(super) device: Device,
    own_config: SupportedStreamConfig,
}

impl OutputDevice {
    /// The device of this name or id, on the host of this name, in any letter case. `None` stands
    /// for the system's default.
    pub fn find(host: Option<&str>, device: Option<&str>) -> Result<Self, OutputError> {
        quieten_alsa();
        let host = host.map_or_else(|| Ok(cpal::default_host()), host_named)?;
        let none = || OutputError::unavailable("the system has no default output");
        let device = match device {
            Some(name) => device_named(&host, name)?,
            None => host.default_output_device().ok_or_else(none)?,
        };
        let own_config = device.default_output_config().map_err(OutputError::unavailable)?;
        if own_config.sample_format().is_dsd() {
            return Err(OutputError::unavailable("the device takes only DSD"));
        }
        Ok(Self { device, own_config })
    }

    /// The rate at which it plays a renderer that has the rate `wanted`.
    pub fn rate_for(&self, wanted: u32) -> u32 {
        self.config_for(wanted).sample_rate()
    }

    /// Its own channels and sample format, at the wanted rate if it offers that.
    pub(super) fn config_for(&self, rate: u32) -> SupportedStreamConfig {
        let own = self.own_config;
        let offers = self.device.supported_output_configs().into_iter().flatten();
        offers
            .filter(|offer| offer.channels() == own.channels())
            .filter(|offer| offer.sample_format() == own.sample_format())
            .find_map(|offer| offer.try_with_sample_rate(rate))
            .unwrap_or(own)
    }
}

fn host_named(name: &str) -> Result<Host, OutputError> {
    let known = || cpal::ALL_HOSTS.iter().map(|id| id.name().into()).collect();
    let id = name.parse().map_err(|_| OutputError::NoHost { name: name.into(), known: known() })?;
    cpal::host_from_id(id).map_err(OutputError::unavailable)
}

fn device_named(host: &Host, name: &str) -> Result<Device, OutputError> {
    let mut known = vec![];
    for device in host.output_devices().map_err(OutputError::unavailable)? {
        let label = device.description().map(|it| it.name().to_owned()).unwrap_or_default();
        let id = device.id().map(|id| id.id().to_owned()).unwrap_or_default();
        if [&label, &id].iter().any(|own| own.to_lowercase() == name.to_lowercase()) {
            return Ok(device);
        }
        known.push(id);
    }
    Err(OutputError::NoDevice { name: name.into(), known })
}

/// ALSA prints a line for every device that it tries in vain. This sends the calling thread's to
/// a buffer instead.
pub(super) fn quieten_alsa() {
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
}
