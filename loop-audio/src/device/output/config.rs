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
    ///
    /// On Windows the id is the endpoint's, such as `{0.0.0.00000000}.{…}`, which is also how an
    /// OpenXR runtime names the headset's device.
    pub device: Option<String>,
    /// The number of frames in a callback, as far as the device allows. The default is about 5 ms,
    /// except on AAudio, which then tunes its own buffer.
    ///
    /// WASAPI always calls back at the device's period, which is usually 10 ms. There, this is the
    /// number of frames that are queued.
    pub buffer: Option<u32>,
}

impl OutputConfig {
    /// Returns the hosts to try, in order.
    pub(in crate::device) fn hosts(&self) -> Result<Vec<HostId>, OutputError> {
        let Some(name) = &self.host else { return Ok(cpal::ALL_HOSTS.into()) };
        let known = || cpal::ALL_HOSTS.iter().map(|id| id.name().into()).collect();
        let unknown = |_| OutputError::NoHost { name: name.clone(), known: known() };
        Ok(vec![name.parse().map_err(unknown)?])
    }

    pub(in crate::device) fn buffer_size(
        &self,
        host: &str,
        offer: &SupportedStreamConfig,
    ) -> BufferSize {
        // With a fixed size, AAudio's callbacks no longer follow the hardware's bursts, and cpal no
        // longer lengthens the buffer after an underrun.
        if host == "AAudio" && self.buffer.is_none() {
            return BufferSize::Default;
        }
        let short = (f64::from(offer.sample_rate()) * CALLBACK_SECONDS) as u32;
        let wanted = self.buffer.unwrap_or(short.next_power_of_two()).max(1);
        BufferSize::Fixed(match *offer.buffer_size() {
            // WASAPI offers only its period, but accepts any longer buffer.
            SupportedBufferSize::Range { min, .. } if host == "WASAPI" => wanted.max(min),
            SupportedBufferSize::Range { min, max } => wanted.max(min).min(max),
            SupportedBufferSize::Unknown => wanted,
        })
    }
}

#[cfg(test)]
mod tests {
    use cpal::{BufferSize::Fixed, SampleFormat::F32, SupportedBufferSize::*};

    use super::*;

    #[test]
    fn each_host_gets_a_buffer_that_suits_it() {
        let period = Range { min: 480, max: 480 };
        for (host, offered, buffer, expected) in [
            ("AAudio", Unknown, None, BufferSize::Default),
            ("AAudio", Unknown, Some(192), Fixed(192)),
            ("WASAPI", period, None, Fixed(480)),
            ("WASAPI", period, Some(2048), Fixed(2048)),
            ("JACK", period, Some(2048), Fixed(480)),
            ("ALSA", Unknown, None, Fixed(256)),
        ] {
            let offer = SupportedStreamConfig::new(2, 48_000, offered, F32);
            let config = OutputConfig { buffer, ..OutputConfig::default() };
            assert_eq!(config.buffer_size(host, &offer), expected, "{host}");
        }
    }
}
