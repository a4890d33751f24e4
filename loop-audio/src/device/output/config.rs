use cpal::{BufferSize, HostId, SupportedBufferSize, SupportedStreamConfig};

use super::state::OutputError;

/// The default length of a callback. Rounded up to a power of two, it is 256 frames at 48 kHz.
const CALLBACK_SECONDS: f64 = 0.005;

/// The host and the device on which an [`Output`](super::Output) plays. Names may be in any letter
/// case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OutputConfig {
    /// A host such as `"JACK"`. The default is the first host that works.
    pub host: Option<String>,
    /// An [`OutputDevice`](super::OutputDevice)'s id or name. The default is the host's default
    /// device.
    pub device: Option<String>,
    /// The number of frames in a callback, as far as the device allows. The default is about 5 ms.
    pub buffer: Option<u32>,
}

impl OutputConfig {
    /// Returns the hosts to try, in order.
    pub(super) fn hosts(&self) -> Result<Vec<HostId>, OutputError> {
        let Some(name) = &self.host else { return Ok(cpal::ALL_HOSTS.into()) };
        let known = || cpal::ALL_HOSTS.iter().map(|id| id.name().into()).collect();
        let unknown = |_| OutputError::NoHost { name: name.clone(), known: known() };
        Ok(vec![name.parse().map_err(unknown)?])
    }

    pub(super) fn buffer_size(&self, offer: &SupportedStreamConfig) -> BufferSize {
        let short = (f64::from(offer.sample_rate()) * CALLBACK_SECONDS) as u32;
        let wanted = self.buffer.unwrap_or(short.next_power_of_two()).max(1);
        BufferSize::Fixed(match *offer.buffer_size() {
            SupportedBufferSize::Range { min, max } => wanted.max(min).min(max),
            SupportedBufferSize::Unknown => wanted,
        })
    }
}
