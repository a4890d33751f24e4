use clap::Args;
use loop_audio::{MicrophoneConfig, Output, OutputConfig, OutputError, OutputState, Renderer};

use crate::Result;

/// The options that choose an audio output.
#[derive(Args, Default)]
pub struct SpeakerArgs {
    /// The audio host, such as ALSA [default: the first that works]
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
    /// The output device, as `loopwood devices` lists it [default: the host's]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// Frames in each of the device's callbacks [default: about 5 ms]
    #[arg(long, value_name = "FRAMES", value_parser = clap::value_parser!(u32).range(16..=65_536))]
    buffer: Option<u32>,
}

impl SpeakerArgs {
    /// Returns the config for a microphone on the same host, with the same buffer.
    pub fn microphone(&self, device: Option<String>) -> MicrophoneConfig {
        MicrophoneConfig { host: self.host.clone(), device, buffer: self.buffer, stereo: false }
    }

    /// Opens the output. Fails if the user has named a host or a device that cannot be used.
    pub fn open(&self, renderer: Renderer) -> Result<Output> {
        let (host, device) = (self.host.clone(), self.device.clone());
        let named = host.is_some() || device.is_some();
        let config = OutputConfig { host, device, buffer: self.buffer };
        let output = Output::open_with(renderer, &config)?;
        match output.state() {
            OutputState::Silent(why) if named && why != OutputError::Silenced => Err(why.into()),
            _ => Ok(output),
        }
    }
}
