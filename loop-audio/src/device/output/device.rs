use cpal::{
    Device,
    DeviceDirection::{self, Input, Output},
    Host, HostId, SupportedStreamConfig, SupportedStreamConfigRange,
    traits::{DeviceTrait, HostTrait},
};

use super::host::with_host;
use crate::{config::check_rate, device::system::with_timeout};

/// ALSA lists these plugins among its devices, but they only convert sound for another device, or
/// discard it.
const ALSA_PLUGINS: [&str; 8] =
    ["null", "a52", "lavrate", "samplerate", "speexrate", "speex", "upmix", "vdownmix"];

/// An output that an [`OutputConfig`](super::OutputConfig) can name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OutputDevice {
    /// The device's host, such as `"ALSA"`.
    pub host: &'static str,
    /// An id that is unique among the host's devices.
    pub id: String,
    /// The name to show to a player.
    pub name: String,
    /// True if this is the host's default device.
    pub is_default: bool,
}

/// The reason that a host did not open a stream.
pub(in crate::device) enum Failure {
    /// The host does not run, or has no default device.
    Host(String),
    /// The host has no device of the requested name. These are the ids of the devices that it has.
    Name(Vec<String>),
    /// The device does not play, or gives no answer.
    Device(String),
}

impl Failure {
    pub fn device(cause: impl ToString) -> Self {
        Self::Device(cause.to_string())
    }
}

impl OutputDevice {
    /// Returns the outputs of every host that answers, in the order in which hosts are tried.
    ///
    /// ALSA's `null` device and its converters, such as `upmix` and `a52`, are not listed, but an
    /// [`OutputConfig`](super::OutputConfig) can still name them.
    pub fn all() -> Vec<Self> {
        list_devices(Output)
    }

    fn is_listed(&self) -> bool {
        // A plugin that takes arguments is listed once for each card, as in `a52:CARD=PCH,DEV=0`.
        let plugin = self.id.split(':').next().unwrap_or_default();
        match self.host {
            "ALSA" => !ALSA_PLUGINS.contains(&plugin),
            // cpal lists PipeWire's default sink a second time, for recording from it.
            "PipeWire" => self.id != "sink_default",
            _ => true,
        }
    }

    fn is_called(&self, name: &str) -> bool {
        [&self.id, &self.name].iter().any(|own| own.to_lowercase() == name.to_lowercase())
    }
}

/// Returns the outputs or the inputs of every host that answers.
pub(in crate::device) fn list_devices(direction: DeviceDirection) -> Vec<OutputDevice> {
    let list = move |id| {
        let found = with_host(id, |host| devices(host, direction)).unwrap_or_default();
        found.into_iter().map(|(it, _)| it).filter(OutputDevice::is_listed).collect::<Vec<_>>()
    };
    cpal::ALL_HOSTS.iter().filter_map(|&id| with_timeout(move || list(id))).flatten().collect()
}

fn default_device(host: &Host, direction: DeviceDirection) -> Option<Device> {
    if direction == Input { host.default_input_device() } else { host.default_output_device() }
}

fn devices(host: &Host, direction: DeviceDirection) -> Vec<(OutputDevice, Device)> {
    let id_of = |device: &Device| device.id().map(|id| id.id().to_owned()).unwrap_or_default();
    let default = default_device(host, direction).as_ref().map(id_of);
    let describe = |device: Device| {
        let (host, id, name) = (host.id().name(), id_of(&device), name_of(&device));
        (OutputDevice { host, is_default: default.as_ref() == Some(&id), id, name }, device)
    };
    if direction == Input {
        let is_input =
            |device: &Device| !device.description().is_ok_and(|it| it.direction() == Output);
        return host.input_devices().into_iter().flatten().filter(is_input).map(describe).collect();
    }
    let is_output = |device: &Device| match device.description().map(|it| it.direction()) {
        // JACK counts its input among its outputs.
        Ok(Input) => false,
        // cpal lists PipeWire's sinks as duplex. Its outputs are other programs' streams, except for
        // the default device.
        Ok(Output) if host.id().name() == "PipeWire" => default == Some(id_of(device)),
        _ => true,
    };
    host.output_devices().into_iter().flatten().filter(is_output).map(describe).collect()
}

pub(in crate::device) fn name_of(device: &Device) -> String {
    device.description().map(|it| it.name().to_owned()).unwrap_or_default()
}

/// Returns the host's device that has this id or name, or with `None` its default device.
pub(in crate::device) fn find(
    host: &Host,
    name: Option<&str>,
    direction: DeviceDirection,
) -> Result<Device, Failure> {
    let Some(name) = name else {
        let kind = if direction == Input { "input" } else { "output" };
        let none = || Failure::Host(format!("it is not running, or has no {kind}"));
        return default_device(host, direction).ok_or_else(none);
    };
    let mut known = vec![];
    for (output, device) in devices(host, direction) {
        if output.is_called(name) {
            return Ok(device);
        }
        known.extend(output.is_listed().then_some(output.id));
    }
    Err(Failure::Name(known))
}

/// Returns the stream configuration with which to open a device, for an engine that runs at `rate`.
pub(in crate::device) fn offer(
    host: HostId,
    device: &Device,
    rate: u32,
    direction: DeviceDirection,
) -> Result<SupportedStreamConfig, Failure> {
    let own = if direction == Input {
        device.default_input_config()
    } else {
        device.default_output_config()
    };
    let own = own.map_err(Failure::device)?;
    if own.sample_format().is_dsd() {
        return Err(Failure::device("the device takes only DSD"));
    }
    let offer = match direction {
        Input => {
            choose(host.name(), own, device.supported_input_configs().into_iter().flatten(), rate)
        }
        _ => {
            choose(host.name(), own, device.supported_output_configs().into_iter().flatten(), rate)
        }
    };
    check_rate(offer.sample_rate()).map_err(Failure::device)?;
    Ok(offer)
}

/// Chooses the device's own channels and sample format, at `rate` if the device supports it.
///
/// On Core Audio, cpal sets the hardware to a stream's rate, permanently and for every program. So
/// there the device keeps its own rate, unless the engine cannot run at that rate.
fn choose(
    host: &str,
    own: SupportedStreamConfig,
    offers: impl Iterator<Item = SupportedStreamConfigRange>,
    rate: u32,
) -> SupportedStreamConfig {
    if host == "CoreAudio" && check_rate(own.sample_rate()).is_ok() {
        return own;
    }
    offers
        .filter(|offer| offer.channels() == own.channels())
        .filter(|offer| offer.sample_format() == own.sample_format())
        .find_map(|offer| offer.try_with_sample_rate(rate))
        .unwrap_or(own)
}

#[cfg(test)]
mod tests {
    use cpal::{SampleFormat::F32, SupportedBufferSize::Unknown};

    use super::*;

    #[test]
    fn a_core_audio_device_keeps_its_rate_and_others_take_the_engines() {
        let rate_on = |host, own_rate| {
            let any_rate = SupportedStreamConfigRange::new(2, 8000, 768_000, Unknown, F32);
            let own = SupportedStreamConfig::new(2, own_rate, Unknown, F32);
            choose(host, own, [any_rate].into_iter(), 48_000).sample_rate()
        };
        assert_eq!(rate_on("CoreAudio", 44_100), 44_100);
        assert_eq!(rate_on("CoreAudio", 768_000), 48_000);
        assert_eq!(rate_on("ALSA", 44_100), 48_000);
    }
}
