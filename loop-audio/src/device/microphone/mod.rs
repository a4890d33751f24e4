//! Feeds an engine's audio input from a sound card.

mod callback;
mod stream;

use std::{
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

use cpal::{DeviceDirection, HostId};

use self::stream::Capture;
use super::{
    output::{OutputConfig, OutputDevice, is_silenced, list_devices, with_host},
    system::ANSWER_TIMEOUT,
};
use crate::{Error, handles::Engine};

/// The time between attempts to open a device that has been lost.
const RETRY: Duration = Duration::from_millis(500);
/// The longest wait for a device to close.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(250);

/// Feeds an engine's [input](crate::AudioInput) from a microphone or another capture device, until
/// this is dropped.
///
/// ```no_run
/// use loop_audio::{Config, Engine, Microphone, Output, When};
///
/// let (engine, renderer) = Engine::new(Config::default())?;
/// let _output = Output::open(renderer)?;
/// let _microphone = Microphone::open(&engine)?;
/// engine.looper().record(When::NextCycle)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// If the device is unplugged, the input is [lost](crate::InputState::Lost), and a take of audio
/// ends with what it has. The device is opened again when it returns.
#[derive(Debug)]
pub struct Microphone {
    name: String,
    /// The thread closes the device when this is dropped.
    stop: Option<Sender<()>>,
    /// The thread drops the other end once the device is closed.
    closed: parking_lot::Mutex<Receiver<Result<String, String>>>,
}

/// The device that a [`Microphone`] opens. Names may be in any letter case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MicrophoneConfig {
    /// A host such as `"JACK"`. The default is the first host that works.
    pub host: Option<String>,
    /// An [`InputDevice`]'s id or name. The default is the host's default device.
    pub device: Option<String>,
    /// The number of frames in a callback, as far as the device allows. The default is about 5 ms.
    /// PulseAudio gets at least 4,096, because it drops input if its buffer is short.
    pub buffer: Option<u32>,
    /// Whether the device's first two channels are recorded as stereo. By default they are mixed to
    /// mono, which suits a microphone on either of them.
    pub stereo: bool,
}

/// A capture device that a [`MicrophoneConfig`] can name. It has the same fields as an output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InputDevice {
    /// The device's host, such as `"ALSA"`.
    pub host: &'static str,
    /// An id that is unique among the host's capture devices.
    pub id: String,
    /// The name to show to a player.
    pub name: String,
    /// True if this is the host's default capture device.
    pub is_default: bool,
}

impl InputDevice {
    /// Returns the capture devices of every host that answers. None of them is recorded from.
    pub fn all() -> Vec<Self> {
        let convert =
            |OutputDevice { host, id, name, is_default }| Self { host, id, name, is_default };
        list_devices(DeviceDirection::Input).into_iter().map(convert).collect()
    }
}

impl Microphone {
    /// Opens the default capture device of the first host that has one. With `LOOPWOOD_SILENT=1` in
    /// the environment, this fails and no device is opened.
    pub fn open(engine: &Engine) -> Result<Self, Error> {
        Self::open_with(engine, &MicrophoneConfig::default())
    }

    /// Opens the device that the config names. A host that hangs is abandoned after four seconds.
    pub fn open_with(engine: &Engine, config: &MicrophoneConfig) -> Result<Self, Error> {
        if is_silenced() {
            return Err(Error::Microphone("LOOPWOOD_SILENT is set".into()));
        }
        let mut causes = vec![];
        for host in config.as_output().hosts().map_err(|it| Error::Microphone(it.to_string()))? {
            match Self::open_on(host, engine.clone(), config.clone()) {
                Ok(microphone) => return Ok(microphone),
                Err(cause) => {
                    causes.push(format!("{}: {}", host.name(), cause.trim_end_matches('.')))
                }
            }
        }
        Err(Error::Microphone(causes.join("; ")))
    }

    /// Returns the device's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn open_on(host: HostId, engine: Engine, config: MicrophoneConfig) -> Result<Self, String> {
        let ((stop, stopped), (answer, answers)) = (mpsc::channel(), mpsc::channel());
        let run = move || {
            // This returns false if the microphone was dropped, and true if its device was lost.
            let capture = |on_open: &dyn Fn(String)| {
                with_host(host, |host| {
                    let capture = Capture::open(host, &engine, &config, &stopped)?;
                    on_open(capture.name.clone());
                    Ok(capture.until_lost(&stopped))
                })?
            };
            let mut is_lost = capture(&|name| _ = answer.send(Ok(name)))
                .inspect_err(|it| _ = answer.send(Err(String::clone(it))))
                == Ok(true);
            while is_lost && stopped.recv_timeout(RETRY) == Err(RecvTimeoutError::Timeout) {
                is_lost = capture(&drop) != Ok(false);
            }
        };
        thread::Builder::new()
            .name("loopwood-microphone".into())
            .spawn(run)
            .map_err(|it| it.to_string())?;
        let name = answers.recv_timeout(ANSWER_TIMEOUT).map_err(|_| "it does not answer")??;
        Ok(Self { name, stop: Some(stop), closed: answers.into() })
    }
}

impl MicrophoneConfig {
    /// Returns the settings that are chosen in the same way for an output.
    fn as_output(&self) -> OutputConfig {
        OutputConfig { host: self.host.clone(), device: self.device.clone(), buffer: self.buffer }
    }
}

impl Drop for Microphone {
    fn drop(&mut self) {
        self.stop = None;
        let _ = self.closed.get_mut().recv_timeout(CLOSE_TIMEOUT);
    }
}
