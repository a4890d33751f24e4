use std::fmt;

/// Whether an [`Output`](super::Output) can be heard. In every state the loop, the recording and
/// the events go on.
#[derive(Clone, Debug, PartialEq)]
pub enum OutputState {
    /// It plays on a device.
    Playing(OutputInfo),
    /// It has not had a device yet. It keeps looking for one, unless the error is
    /// [`Silenced`](OutputError::Silenced) or [`NoHost`](OutputError::NoHost).
    Silent(OutputError),
    /// Its device vanished or stalled, and it keeps trying to open it again.
    Lost(OutputError),
}

/// The device that plays.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OutputInfo {
    /// Its host, such as `"ALSA"`.
    pub host: &'static str,
    /// Its name.
    pub device: String,
    /// Frames a second.
    pub rate: u32,
    /// The sound goes to the first two, or is mixed down for a single one.
    pub channels: u16,
    /// How often it has been lost and opened again.
    pub reopenings: u32,
}

/// Why there is no sound.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OutputError {
    /// This build has no audio host of that name.
    #[error("there is no audio host {name:?}; the hosts are {known:?}")]
    NoHost {
        /// What was asked for.
        name: String,
        /// What there is.
        known: Vec<String>,
    },
    /// No host has an output of that name.
    #[error("there is no audio device {name:?}; the devices are {known:?}")]
    NoDevice {
        /// What was asked for.
        name: String,
        /// What there is.
        known: Vec<String>,
    },
    /// There is no device, or it cannot be opened, or it has gone.
    #[error("no audio device can be used: {0}")]
    Unavailable(String),
    /// The device no longer asks for sound.
    #[error("the audio device has stalled")]
    Stalled,
    /// The environment forbids sound.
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
