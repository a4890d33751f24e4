//! Playing on a sound card.

mod callback;
mod device;

use std::sync::{Arc, OnceLock};

use callback::Callback;
use cpal::{
    BufferSize, ErrorKind, Stream, StreamConfig, SupportedBufferSize, SupportedStreamConfig,
    traits::{DeviceTrait, StreamTrait},
};
pub use device::OutputDevice;
use ringbuf::{
    HeapProd, HeapRb,
    traits::{Producer, Split},
};

use crate::Renderer;

/// The callback to ask for: 256 frames at 48 kHz.
const CALLBACK_SECONDS: f64 = 0.005;

/// A renderer playing on a sound card, until this is dropped.
///
/// ```no_run
/// use loop_audio::{Config, Engine, Output, Preset};
///
/// let (engine, renderer) = Engine::new(Config::default())?;
/// let _output = Output::open(renderer)?;
/// engine.add_instrument(Preset::builtin("kit")?)?.strike("snare", 0.8)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Output {
    _stream: Stream,
    lost: Arc<OnceLock<ErrorKind>>,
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
    /// The host has no output of that name.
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
}

impl OutputError {
    fn unavailable(cause: impl ToString) -> Self {
        Self::Unavailable(cause.to_string())
    }
}

impl Output {
    /// Plays on the system's default device.
    pub fn open(renderer: Renderer) -> Result<Self, OutputError> {
        Self::open_on(renderer, &OutputDevice::find(None, None)?)
    }

    /// Plays on a device, at the renderer's rate if it offers that and otherwise at its own.
    ///
    /// The sound goes to its first two channels, or is mixed down for a single one.
    pub fn open_on(mut renderer: Renderer, device: &OutputDevice) -> Result<Self, OutputError> {
        device::quieten_alsa();
        let config = device.config_for(renderer.rate());
        renderer.set_rate(config.sample_rate()).map_err(OutputError::unavailable)?;
        let lost = Arc::default();
        let build = |size| build_stream(&device.device, config, size, Arc::clone(&lost));
        let (stream, mut handover) = build(short_buffer(&config))
            .or_else(|_| build(BufferSize::Default))
            .map_err(OutputError::unavailable)?;
        let _ = handover.try_push(Callback::new(renderer, config.channels().into()));
        stream.play().map_err(OutputError::unavailable)?;
        Ok(Self { _stream: stream, lost })
    }

    /// Fails once the device has gone.
    pub fn check(&self) -> Result<(), OutputError> {
        self.lost.get().map_or(Ok(()), |kind| Err(OutputError::unavailable(kind)))
    }
}

/// The renderer is handed over afterwards, so that a failed attempt does not take it along.
fn build_stream(
    device: &cpal::Device,
    config: SupportedStreamConfig,
    buffer_size: BufferSize,
    lost: Arc<OnceLock<ErrorKind>>,
) -> Result<(Stream, HeapProd<Callback>), cpal::Error> {
    use ErrorKind::{DeviceNotAvailable, HostUnavailable, StreamInvalidated};
    let (handover, mut slot) = HeapRb::new(1).split();
    let stream = device.build_output_stream_raw(
        StreamConfig { buffer_size, ..config.config() },
        config.sample_format(),
        move |data, info| callback::run(&mut slot, data, info),
        move |error| {
            if let kind @ (DeviceNotAvailable | HostUnavailable | StreamInvalidated) = error.kind()
            {
                let _ = lost.set(kind);
            }
        },
        None,
    )?;
    Ok((stream, handover))
}

fn short_buffer(config: &SupportedStreamConfig) -> BufferSize {
    let wanted = ((f64::from(config.sample_rate()) * CALLBACK_SECONDS) as u32).next_power_of_two();
    match *config.buffer_size() {
        SupportedBufferSize::Range { min, max } => BufferSize::Fixed(wanted.max(min).min(max)),
        SupportedBufferSize::Unknown => BufferSize::Default,
    }
}
