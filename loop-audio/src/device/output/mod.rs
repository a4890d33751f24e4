//! Playing on a sound card, and going on without one.

mod attempt;
mod audio_thread;
mod callback;
mod config;
mod connection;
mod device;
mod host;
mod search;
mod shared;
mod silent_clock;
mod state;
mod supervisor;

use std::{
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
};

use self::supervisor::{SharedState, Supervisor};
pub use self::{
    config::OutputConfig,
    device::OutputDevice,
    state::{OutputError, OutputInfo, OutputState},
};
use crate::render::Renderer;

/// A renderer that plays until this is dropped: on a sound card while there is one, and on a
/// silent clock while there is not.
///
/// ```no_run
/// use loop_audio::{Config, Engine, Output, OutputState, Preset};
///
/// let (engine, renderer) = Engine::new(Config::default())?;
/// let output = Output::open(renderer)?;
/// engine.add_instrument(Preset::builtin("kit")?)?.strike("snare", 0.8)?;
/// if let OutputState::Silent(why) = output.state() {
///     println!("the game runs without sound: {why}");
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Output {
    state: Arc<SharedState>,
    /// The keeper stops when the sender is dropped.
    supervisor: Option<(mpsc::Sender<()>, SupervisorThread)>,
}

type SupervisorThread = JoinHandle<Option<Box<Renderer>>>;

impl Output {
    /// Plays on the default device of the first host that works. With none, it runs on the silent
    /// clock until one does. With `LOOPWOOD_SILENT=1` in the environment it opens no device.
    pub fn open(renderer: Renderer) -> Result<Self, OutputError> {
        Self::open_with(renderer, &OutputConfig::default())
    }

    /// Like [`open`](Self::open), on the host and the device that the config names.
    ///
    /// While those cannot be used it too runs on the silent clock, and [`state`](Self::state)
    /// says why. It fails only if the system will not start a thread.
    pub fn open_with(renderer: Renderer, config: &OutputConfig) -> Result<Self, OutputError> {
        let connection = if std::env::var_os("LOOPWOOD_SILENT").is_some_and(|value| value == "1") {
            Err(OutputError::Silenced)
        } else {
            attempt::try_each_host(config, renderer.rate())
        };
        let (stop, stopped) = mpsc::channel();
        let supervisor = Supervisor::new(Box::new(renderer), connection, config.clone(), stopped);
        let state = supervisor.state();
        let thread =
            thread::Builder::new().name("loopwood-output".into()).spawn(|| supervisor.run());
        Ok(Self { state, supervisor: Some((stop, thread.map_err(OutputError::unavailable)?)) })
    }

    /// Whether there is sound, and where or why not.
    pub fn state(&self) -> OutputState {
        self.state.lock().clone()
    }

    /// Stops, and gives the renderer back to be played elsewhere. It is `None` only if a device's
    /// thread has hung inside it.
    pub fn close(mut self) -> Option<Renderer> {
        self.stop().map(|renderer| *renderer)
    }

    fn stop(&mut self) -> Option<Box<Renderer>> {
        let (stop, supervisor) = self.supervisor.take()?;
        drop(stop);
        supervisor.join().ok()?
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        self.stop();
    }
}
