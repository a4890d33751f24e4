//! The destination of the audio, and the clock that poses are timed by.

use std::{
    fmt,
    time::{Duration, Instant},
};

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use loop_audio::{Config, Engine, Error, Offline, Renderer};
#[cfg(feature = "device")]
use loop_audio::{Output, OutputConfig, OutputError};

/// The destination of the audio.
///
/// The default is `Device` with the default config, or `Mixer` if the `device` feature is off.
#[derive(Clone, Debug, PartialEq)]
pub enum Playback {
    /// To a sound card, or to a silent clock if there is none. See [`LoopwoodOutput`].
    ///
    /// If the config names no device, the `openxr` feature asks the runtime for the headset's. The
    /// default device is used if the runtime names none, or names one that does not play.
    #[cfg(feature = "device")]
    Device(OutputConfig),
    /// To the game's own mixer, which takes the [`MixerRenderer`].
    Mixer,
    /// To [`OfflineAudio`], for tests. Time moves only with the app's frames: each `app.update()`
    /// renders `frame` of audio.
    ///
    /// ```ignore
    /// let playback = Playback::Offline { frame: Duration::from_millis(10) };
    /// app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), TransformPlugin));
    /// app.add_plugins(LoopwoodPlugin { playback, ..Default::default() });
    /// ```
    ///
    /// An asset enters the engine in the same frame in which Bevy finishes loading it. Bevy still
    /// reads files in the background, so wait for [`SongOpened`](crate::SongOpened),
    /// [`BankLoaded`](crate::BankLoaded) or an [`InstrumentHandle`](crate::InstrumentHandle) before
    /// you start the loop.
    Offline {
        /// The duration of each app frame.
        frame: Duration,
    },
}

/// The audio output. Its state says whether sound can be heard.
#[cfg(feature = "device")]
#[derive(Debug, Resource)]
pub struct LoopwoodOutput(pub Output);

/// The renderer, until the game's mixer takes it.
#[derive(Resource)]
pub struct MixerRenderer(SyncCell<Option<Renderer>>);

impl fmt::Debug for MixerRenderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MixerRenderer").finish_non_exhaustive()
    }
}

/// The sound of [`Playback::Offline`].
#[derive(Resource)]
pub struct OfflineAudio {
    /// The audio that has been rendered and not yet drained, as interleaved stereo.
    pub samples: Vec<f32>,
    offline: SyncCell<Offline>,
    frame: Duration,
    now: Instant,
}

impl fmt::Debug for OfflineAudio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OfflineAudio").field("frame", &self.frame).finish_non_exhaustive()
    }
}

/// The time that this frame's transforms apply to. Stick movements are stamped with it, and events
/// are raised up to it.
///
/// The plugin sets it in `First`, to the current time or, with the `openxr` feature, to the
/// headset's predicted display time. A game that tracks in another way sets it in `PreUpdate`,
/// before [`LoopwoodSystems::Hear`](crate::LoopwoodSystems::Hear).
///
/// Pass `pose_time.get()` to `Looper::t_at` and the other methods that take a time.
///
/// # In a headset
///
/// `bevy_mod_openxr` locates the controllers at the frame's predicted display time, which is tens
/// of milliseconds ahead. With the `openxr` feature this resource holds that time, with or without
/// pipelined rendering. Strokes are then recorded at the moment of impact, and events are raised in
/// the frame that is on display as they are heard.
///
/// The exact time needs `enable_xr_extensions`, and a runtime with `XR_KHR_convert_timespec_time` or its
/// Win32 equivalent. Otherwise the time is two display periods after the frame's start, or three
/// with pipelined rendering, and the log says that it is an estimate. With no headset it is the
/// frame's start.
#[derive(Clone, Debug, Default, PartialEq, Resource)]
pub struct PoseTime(pub Option<Instant>);

impl Default for Playback {
    fn default() -> Self {
        #[cfg(feature = "device")]
        return Self::Device(OutputConfig::default());
        #[cfg(not(feature = "device"))]
        Self::Mixer
    }
}

impl Playback {
    pub(crate) fn start(&self, config: Config, app: &mut App) -> Result<Engine, Error> {
        app.init_resource::<PoseTime>();
        Ok(match self {
            #[cfg(feature = "device")]
            Self::Device(device) => {
                let (engine, renderer) = Engine::new(config)?;
                match open_output(renderer, device, app.world()) {
                    Ok(output) => {
                        log::info!("Loopwood is {}", output.state());
                        app.insert_resource(LoopwoodOutput(output));
                    }
                    Err(error) => log::error!("{error}"),
                }
                engine
            }
            Self::Mixer => {
                let (engine, renderer) = Engine::new(config)?;
                app.insert_resource(MixerRenderer(SyncCell::new(Some(renderer))));
                engine
            }
            &Self::Offline { frame } => {
                let offline = Offline::new(config)?;
                let (engine, offline) = (offline.engine().clone(), SyncCell::new(offline));
                let now = Instant::now();
                app.insert_resource(OfflineAudio { samples: vec![], offline, frame, now });
                engine
            }
        })
    }
}

#[cfg(feature = "device")]
#[cfg_attr(not(feature = "openxr"), expect(unused_variables))]
fn open_output(
    renderer: Renderer,
    config: &OutputConfig,
    world: &World,
) -> Result<Output, OutputError> {
    #[cfg(feature = "openxr")]
    if config.device.is_none()
        && let device @ Some(_) = crate::xr::audio_device(world)
    {
        let output = Output::open_with(renderer, &OutputConfig { device, ..config.clone() })?;
        let loop_audio::OutputState::Silent(why) = output.state() else { return Ok(output) };
        log::warn!("Loopwood cannot play on the headset's audio device: {why}");
        return Output::open_with(output.close().ok_or(why)?, config);
    }
    Output::open_with(renderer, config)
}

impl MixerRenderer {
    /// Takes the renderer. Later calls return `None`.
    pub fn take(&mut self) -> Option<Renderer> {
        self.0.get().take()
    }
}

impl PoseTime {
    /// Returns the pose time, or the current time if none is set.
    pub fn get(&self) -> Instant {
        self.0.unwrap_or_else(Instant::now)
    }
}

pub(crate) fn begin_frame(mut time: ResMut<PoseTime>, offline: Option<Res<OfflineAudio>>) {
    time.0 = Some(offline.map_or_else(Instant::now, |offline| offline.now));
}

pub(crate) fn render_offline(audio: ResMut<OfflineAudio>) {
    let OfflineAudio { samples, offline, frame, now } = audio.into_inner();
    *now += *frame;
    match offline.get().render(frame.as_secs_f64()) {
        Ok(more) => samples.extend(more),
        Err(error) => log::error!("{error}"),
    }
}
