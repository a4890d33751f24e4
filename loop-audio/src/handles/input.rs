//! The game's handle on the audio input.

use std::sync::{Arc, atomic::Ordering};

use loop_core::{Audio, Param, Target, Volume, When};

use super::engine::Engine;
use crate::{
    Error,
    action::Action,
    config::check_rate,
    control::{InputState, Stamp},
    error::check,
    link::{InputFeed, InputSource},
    load::Loaded,
};

/// A handle on an engine's audio input. While the input is open, every take records it along with
/// the player's notes.
///
/// ```
/// use loop_audio::{Audio, Config, Offline, When};
///
/// let mut offline = Offline::new(Config::default())?;
/// let (input, looper) = (offline.engine().input(), offline.engine().looper());
///
/// // A click arrives one second into the take.
/// let mut samples = vec![0.0; 48_001];
/// samples[48_000] = 0.5;
/// input.play(Audio::new(48_000, vec![samples])?)?;
/// looper.record(When::Now)?;
/// offline.render_cycles(1.0)?;
///
/// // It comes back one second into the next cycle.
/// let audio = offline.render_cycles(1.0)?;
/// assert_eq!(audio.iter().position(|&sample| sample != 0.0), Some(2 * 48_000));
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// There are three sources: a `Microphone`, the game's own callback through [`open`](Self::open),
/// and audio in memory through [`play`](Self::play). Opening one closes any other.
#[derive(Clone, Debug)]
pub struct AudioInput(Engine);

impl Engine {
    /// Returns a handle on the audio input.
    pub fn input(&self) -> AudioInput {
        AudioInput(self.clone())
    }
}

impl AudioInput {
    /// Opens the input for audio that the game captures itself, with 1 or 2 channels and a rate from
    /// 8,000 to 384,000. The rate and the clock need not be the output's.
    ///
    /// ```
    /// use loop_audio::{Config, Engine};
    ///
    /// let (engine, mut renderer) = Engine::new(Config::default())?;
    /// let mut feed = engine.input().open(16_000, 1)?;
    /// for _ in 0..10 {
    ///     // These two calls may be made on different threads.
    ///     renderer.render(&mut [0.0; 2 * 480]);
    ///     feed.write(&[0.25; 160]);
    /// }
    /// assert!(engine.input().level() > 0.2);
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn open(&self, rate: u32, channels: u16) -> Result<InputFeed, Error> {
        check_rate(rate)?;
        let format = (rate, check("the number of channels", channels, 1, 2)?.into());
        let (feed, end) = InputFeed::connect(format, self.0.rate(), Arc::clone(self.0.clock()));
        // The performance log replaces this audio by what really arrives.
        let action = Action::Input(Some(Audio::new(rate, vec![vec![0.0]])?));
        let loaded = Loaded::Input(InputSource::Feed(end), Some(Arc::clone(feed.state())));
        self.0.start_background_work();
        self.0.control().perform_loaded(action, Some(loaded), When::Now, Stamp::Now)?;
        Ok(feed)
    }

    /// Opens the input and plays audio into it from now on, as a microphone with no latency would.
    pub fn play(&self, audio: Audio) -> Result<(), Error> {
        self.0.perform(Action::Input(Some(audio)))
    }

    /// Closes the input. A take in progress goes on, and keeps the sound that it has.
    pub fn close(&self) -> Result<(), Error> {
        self.0.perform(Action::Input(None))
    }

    /// Returns whether the input is open, or why it has been lost.
    pub fn state(&self) -> InputState {
        self.0.lock().input.state.clone()
    }

    /// Returns the input's peak level after its gain. It falls by 20 dB in 0.3 s. This takes no lock.
    pub fn level(&self) -> f32 {
        self.0.atomics().input_level.load(Ordering::Relaxed)
    }

    /// Sets the input's linear gain, from 0 to 16. Takes record the input after this gain.
    pub fn set_gain(&self, gain: f32) -> Result<(), Error> {
        self.0.perform(Action::InputGain(gain))
    }

    /// Returns the input's gain.
    pub fn gain(&self) -> f32 {
        self.0.number(Target::Input, Param::InputGain)
    }

    /// Sets the level above which the input counts as sound, from 0 to 1. The default is 0.004.
    ///
    /// Such a sound starts a take that waits for [its first note](crate::TakePlan::on_first_note).
    /// A take in which the input never passes the threshold stores no audio.
    pub fn set_threshold(&self, level: f32) -> Result<(), Error> {
        self.0.perform(Action::InputThreshold(level))
    }

    /// Returns the level above which the input counts as sound.
    pub fn threshold(&self) -> f32 {
        self.0.number(Target::Input, Param::InputThreshold)
    }

    /// Sets the volume at which the input is heard as it arrives, from 0 to 4. The default is 0,
    /// because a microphone near a speaker feeds back.
    pub fn set_monitor(&self, volume: f32) -> Result<(), Error> {
        self.0.perform(Action::Monitor(Volume::new(volume)?))
    }

    /// Returns the volume at which the input is heard.
    pub fn monitor(&self) -> f32 {
        self.0.number(Target::Input, Param::Monitor)
    }

    /// Plays three clicks, and listens for them at the input. About two seconds later,
    /// [`RoundTripMeasured`](crate::MachineEvent::RoundTripMeasured) gives the result. If the clicks
    /// were heard, that has become the round trip.
    pub fn measure_round_trip(&self) -> Result<(), Error> {
        self.0.perform(Action::MeasureRoundTrip)
    }

    /// Sets the seconds from playing a sound to its return at the input, as measured in an earlier
    /// session. With `None`, the engine adds up the latencies that the devices report.
    pub fn set_round_trip(&self, seconds: Option<f64>) -> Result<(), Error> {
        self.0.perform(Action::RoundTrip(seconds))
    }

    /// Returns the round trip that is taken out of takes, in seconds, wherever it came from.
    pub fn round_trip(&self) -> f64 {
        let control = self.0.lock();
        let sent =
            f64::from(control.input.timing.lag) / f64::from(control.status().transport.rate());
        control.param(Target::Input, Param::RoundTrip).unwrap_or(sent)
    }
}
