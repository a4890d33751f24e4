use clap::Args;
use loop_audio::OutputConfig;

/// Where a command plays.
#[derive(Args)]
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
    pub fn config(&self) -> OutputConfig {
        OutputConfig { host: self.host.clone(), device: self.device.clone(), buffer: self.buffer }
    }
}
