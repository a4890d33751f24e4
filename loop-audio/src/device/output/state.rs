use std::fmt;

/// The state of an [`Output`](super::Output), which says whether it can be heard. The loop,
/// recording and events continue in every state.
#[derive(Clone, Debug, PartialEq)]
pub enum OutputState {
    /// The output is playing on a device.
    Playing(OutputInfo),
    /// The output has not had a device yet. Either no host has a working device, or none has the
    /// device that the config names, or `LOOPWOOD_SILENT=1` is set.
    ///
    /// The output keeps looking for a device, unless the error is
    /// [`Silenced`](OutputError::Silenced) or [`NoHost`](OutputError::NoHost). The hosts are tried
    /// again, in order, after 0.1 s and then at doubling intervals up to 2 s. A host that times out
    /// is tried less often, down to once a minute.
    Silent(OutputError),
    /// The device has vanished or stalled, and the output keeps trying to open it again.
    ///
    /// A device counts as stalled once it has asked for no audio for half a second after its last
    /// frames ran out. The silent clock takes over from the same position in the song. The same
    /// host is asked for the device that the config names, or else for its default device, at the
    /// same intervals as in [`Silent`](Self::Silent).
    Lost(OutputError),
}

/// A description of the device that is playing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OutputInfo {
    /// The device's host, such as `"ALSA"`.
    pub host: &'static str,
    /// The device's name.
    pub device: String,
    /// The sample rate, in frames a second.
    pub rate: u32,
    /// The number of channels. The sound goes to the first two, or is mixed down if there is only
    /// one.
    pub channels: u16,
    /// The number of times that the device has been lost and opened again.
    pub reopenings: u32,
}

/// The reason that there is no sound.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OutputError {
    /// This build has no audio host of that name.
    #[error("there is no audio host {name:?}; the hosts are {known:?}")]
    NoHost {
        /// The name that was asked for.
        name: String,
        /// The names of the hosts in this build.
        known: Vec<String>,
    },
    /// No host has an output of that name.
    #[error("there is no audio device {name:?}; the devices are {known:?}")]
    NoDevice {
        /// The name that was asked for.
        name: String,
        /// The ids of the available devices.
        known: Vec<String>,
    },
    /// There is no device, or it cannot be opened, or it has gone.
    #[error("no audio device can be used: {0}")]
    Unavailable(String),
    /// The device no longer asks for sound.
    #[error("the audio device has stalled")]
    Stalled,
    /// `LOOPWOOD_SILENT=1` is set in the environment.
    #[error("LOOPWOOD_SILENT is set")]
    Silenced,
}

impl OutputError {
    pub(super) fn unavailable(cause: impl ToString) -> Self {
        Self::Unavailable(cause.to_string())
    }
}

impl fmt::Display for OutputState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Playing(OutputInfo { host, device, rate, .. }) => {
                write!(f, "playing on {host} {device:?} at {rate} Hz")
            }
            Self::Silent(why) => write!(f, "silent: {why}"),
            Self::Lost(why) => write!(f, "sound lost, trying again: {why}"),
        }
    }
}
