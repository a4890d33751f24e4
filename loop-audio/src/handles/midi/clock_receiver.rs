use loop_core::{Bpm, PulseFollower, TransportState};

use super::{CLOCK, CONTINUE, PULSES_IN_A_BEAT, PULSES_IN_A_STEP, SONG_POSITION, START, STOP};
use crate::{Error, action::ClockReading, handles::Looper, link::HostTime};

/// The loop is given a reading at every this many pulses.
const PULSES_IN_A_READING: u64 = 3;

/// The tempo is rounded to this step, and the slewing makes up the rest.
const TEMPO_STEP: f64 = 0.1;

/// The tempo changes only if the pulses contradict it by this many standard errors. Otherwise
/// jitter would change it constantly, and every audio take would be stretched again.
const TEMPO_CONFIDENCE: f64 = 4.0;

/// Makes the loop follow a MIDI clock, with its start, stop, continue and song position.
///
/// ```
/// use loop_audio::{Config, Offline, midi::ClockReceiver};
///
/// let mut offline = Offline::new(Config::default())?;
/// let looper = offline.engine().looper();
/// let mut clock = ClockReceiver::new(&looper);
/// clock.receive(&[0xfa], offline.now())?;
/// for _ in 0..96 {
///     clock.receive(&[0xf8], offline.now())?;
///     offline.render(60.0 / 100.0 / 24.0)?;
/// }
/// assert_eq!(looper.tempo().get(), 100.0);
/// assert!((looper.t() - 0.5).abs() < 0.001);
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// Until the clock starts or continues, and after it has stopped, the loop takes only its tempo.
#[derive(Debug)]
pub struct ClockReceiver {
    looper: Looper,
    follower: PulseFollower,
    /// The time that the follower's seconds count from.
    epoch: Option<HostTime>,
    is_running: bool,
    /// The number of the song's next pulse.
    position: u64,
    /// The number of pulses since the clock last started or jumped.
    pulses: u64,
}

impl ClockReceiver {
    /// Creates a receiver that has heard nothing yet.
    pub fn new(looper: &Looper) -> Self {
        let (follower, epoch, is_running, position, pulses) = Default::default();
        Self { looper: looper.clone(), follower, epoch, is_running, position, pulses }
    }

    /// Takes one whole MIDI message, with the time at which it arrived. Messages that are not part
    /// of a clock are ignored. This takes the engine's lock, so do not call it on a real-time thread.
    pub fn receive(&mut self, message: &[u8], time: impl Into<HostTime>) -> Result<(), Error> {
        let time = time.into();
        match *message {
            [CLOCK] => return self.pulse(time),
            [START] => (self.is_running, self.position) = (true, 0),
            [CONTINUE] => self.is_running = true,
            [STOP] => self.is_running = false,
            [SONG_POSITION, low @ ..0x80, high @ ..0x80] => {
                self.position = (u64::from(high) << 7 | u64::from(low)) * PULSES_IN_A_STEP;
            }
            _ => return Ok(()),
        }
        // A clock may begin a new pulse at once as it starts, so the earlier ones no longer count.
        (self.follower, self.pulses) = Default::default();
        // The loop waits at its place, and the next pulse starts it.
        let state =
            if self.position == 0 { TransportState::Stopped } else { TransportState::Paused };
        self.looper.follow(self.reading(self.looper.tempo(), Some(state)), time)
    }

    fn pulse(&mut self, arrival: HostTime) -> Result<(), Error> {
        let epoch = *self.epoch.get_or_insert(arrival);
        self.follower.push(arrival.seconds_since(epoch));
        let is_due = self.pulses.is_multiple_of(PULSES_IN_A_READING);
        let outcome = if is_due { self.report(arrival, epoch) } else { Ok(()) };
        self.pulses += 1;
        self.position += u64::from(self.is_running);
        outcome
    }

    fn report(&self, arrival: HostTime, epoch: HostTime) -> Result<(), Error> {
        let (mut tempo, mut time) = (self.looper.tempo(), arrival);
        if let Some(pulse) = self.follower.last_pulse() {
            let measured = 60.0 / PULSES_IN_A_BEAT as f64 / pulse.period;
            let doubt = TEMPO_CONFIDENCE * measured * pulse.period_error / pulse.period;
            if (measured - tempo.get()).abs() > doubt + 0.6 * TEMPO_STEP {
                let steps = (measured / TEMPO_STEP).round();
                tempo = Bpm::new(steps / TEMPO_STEP.recip()).unwrap_or(tempo);
            }
            time = epoch.plus_seconds(pulse.time);
        }
        self.looper
            .follow(self.reading(tempo, self.is_running.then_some(TransportState::Playing)), time)
    }

    fn reading(&self, tempo: Bpm, state: Option<TransportState>) -> ClockReading {
        ClockReading { tempo, beat: self.position as f64 / PULSES_IN_A_BEAT as f64, state }
    }
}
