//! Works out when an action takes effect, and what the player was hearing when they made it.

use std::sync::Arc;

use loop_core::{Bpm, Frames, Moment, Param, ParamChange, TapOffset, TapTempo};

use crate::{
    action::Script,
    dsp::BLOCK,
    link::{ClockSource, Heard, HostTime, OutputClock, Status, VirtualClock},
};

/// How far past the rendered audio a game may ask, as for the display time of a video frame.
const PREDICTION_SECONDS: f64 = 0.25;

/// The time at which an action was made.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stamp {
    /// At the time of the call.
    Now,
    /// At this time on the game's clock.
    At(HostTime),
    /// At this moment of a script, which may also say what the player heard.
    Scripted { at: Moment, heard: Option<Moment> },
    /// This many seconds before a time on the game's clock, or before the call.
    Before(f64, Option<HostTime>),
}

impl Stamp {
    pub(crate) fn earlier(self, seconds: f64, rate: u32) -> Self {
        let back =
            |moment: Moment| Moment::from_frames(moment.frames() - seconds * f64::from(rate));
        match self {
            Self::Now => Self::Before(seconds, None),
            Self::At(time) => Self::Before(seconds, Some(time)),
            Self::Scripted { at, heard } => Self::Scripted { at: back(at), heard: heard.map(back) },
            Self::Before(more, time) => Self::Before(seconds + more, time),
        }
    }
}

/// A copy of the output's clock and latency, which converts frames to the times at which they are
/// heard. It can be used without the engine's lock.
#[derive(Clone, Copy)]
pub(crate) struct AudibleClock {
    clock: Option<OutputClock>,
    /// The output's latency, in frames.
    latency: f64,
}

impl AudibleClock {
    /// Returns the time at which a frame is heard, if the output has a clock.
    pub fn time_of(self, frame: Frames) -> Option<HostTime> {
        Some(self.clock?.time_of(frame.0 as f64 + self.latency))
    }
}

pub(crate) struct Timing {
    clock: Arc<dyn ClockSource>,
    /// The latency that the game has set, if any. This and the next two fields are in seconds.
    latency: Option<f64>,
    pub player_offset: f64,
    steady_margin: Option<f64>,
    /// The position that an offline render has reached, which is used as the current time.
    pub offline_now: Option<Moment>,
    /// The time that counts as second 0 for sticks that are timed on the game's clock.
    epoch: Option<HostTime>,
    tempo_taps: TapTempo,
    offset_taps: TapOffset,
}

impl Timing {
    pub fn new(clock: Arc<dyn ClockSource>) -> Self {
        Self {
            clock,
            latency: Param::Latency.default_value().optional(),
            player_offset: Param::PlayerOffset.default_value().number(),
            steady_margin: Param::SteadyLatency.default_value().optional(),
            offline_now: None,
            epoch: None,
            tempo_taps: TapTempo::default(),
            offset_taps: TapOffset::default(),
        }
    }

    /// Sets one of the parameters of latency compensation.
    pub fn set(&mut self, change: ParamChange) {
        match change.param() {
            Param::Latency => self.latency = change.value().optional(),
            Param::PlayerOffset => self.player_offset = change.value().number(),
            Param::SteadyLatency => self.steady_margin = change.value().optional(),
            param => debug_assert!(false, "the timing has no handler for {param:?}"),
        }
    }

    /// Returns the seconds from rendering a frame to hearing it.
    pub fn latency(&self, status: &Status) -> f64 {
        self.latency.or(status.clock.map(|clock| clock.latency)).unwrap_or(0.0)
    }

    /// Returns the frame on which an action takes effect, and the moment that its player was
    /// hearing.
    pub fn resolve(
        &self,
        stamp: Stamp,
        live: bool,
        offset: f64,
        status: &Status,
    ) -> (Frames, Heard) {
        let rate = f64::from(status.transport.rate());
        let lag = (self.latency(status) + offset) * rate;
        let Some(made) = self.frame_of(stamp, status) else {
            let before = if let Stamp::Before(seconds, _) = stamp { seconds } else { 0.0 };
            return (Frames(0), Heard::Earlier(lag + before * rate));
        };
        let scripted = matches!(stamp, Stamp::Scripted { .. }) || self.offline_now.is_some();
        // A stalled output or a wrong timestamp must not put a note far in the future, so the time
        // is capped. A timestamp is allowed a short lead, because a headset gives its poses for the
        // time at which the frame will be shown.
        let is_stamped = matches!(stamp, Stamp::At(_) | Stamp::Before(_, Some(_)));
        let lead = if is_stamped { PREDICTION_SECONDS * rate } else { 0.0 };
        let (clock, delivered) = (status.clock.filter(|_| !scripted), status.delivered);
        // On waking from a sleep, a game may act before the next callback has corrected the clock.
        let lost = clock.and_then(|clock| clock.standstill(self.clock.now(), delivered));
        let made = lost.map_or(made, |lost| made.min((made - lost).max(delivered.0 as f64)));
        let present = clock.map(|clock| delivered.0 as f64 + clock.callback);
        let made = present.map_or(made, |present| made.min(present + lead));
        let is_predicted = present.is_some_and(|present| made > present);
        let heard = match stamp {
            Stamp::Scripted { heard: Some(heard), .. } => heard,
            _ => Moment::from_frames(made - lag),
        };
        let margin = self.steady_margin.filter(|_| live).map(|seconds| seconds * rate);
        let made =
            self.offline_now.filter(|_| is_stamped).map_or(made, |now| made.min(now.frames()));
        let due = match (margin, status.clock) {
            _ if scripted => made + margin.unwrap_or(0.0),
            (Some(margin), Some(clock)) => made + clock.callback + BLOCK as f64 + margin,
            // The transport cannot jump ahead, so a button press with a predicted time waits until
            // that time.
            _ if is_predicted && !live => made.min(heard.frames()),
            _ => 0.0,
        };
        (Moment::from_frames(due).nearest_frame(), Heard::At(heard))
    }

    /// Works like [`resolve`](Self::resolve), for an action that schedules a note. The machine
    /// takes a lag from the `Heard`, and records the note that much earlier than it sounds.
    pub fn resolve_schedule(&self, stamp: Stamp, status: &Status) -> (Frames, Heard) {
        let rate = f64::from(status.transport.rate());
        let (due, _) = self.resolve(
            if let Stamp::Before(..) = stamp { Stamp::Now } else { stamp },
            false,
            0.0,
            status,
        );
        match stamp {
            Stamp::Scripted { heard: Some(heard), .. } => (due, Heard::At(heard)),
            Stamp::Before(seconds, _) => (due, Heard::Earlier(seconds * rate)),
            _ => (due, Heard::Earlier(0.0)),
        }
    }

    /// Returns the second of the output that is heard at a time on the game's clock.
    pub fn second_heard_at(&self, time: HostTime, status: &Status) -> f64 {
        let frame = self.frame_of(Stamp::At(time), status).unwrap_or_else(|| {
            status.delivered.0 as f64
                + time.seconds_since(self.clock.now()) * f64::from(status.transport.rate())
        });
        (status.span.seconds_at(frame) - self.latency(status)).max(0.0)
    }

    /// Returns the second of the output for a stamp that is so far ahead that its note can wait.
    pub fn future_second(&self, stamp: Stamp, status: &Status) -> Option<f64> {
        let Stamp::At(time) = stamp else { return None };
        let present = match (self.offline_now, status.clock) {
            (_, Some(clock)) => status.delivered.0 as f64 + clock.callback,
            (Some(now), None) => now.frames(),
            (None, None) => return None,
        };
        let second = self.second_heard_at(time, status);
        let is_ahead = time > self.clock.now() && status.span.frame_at(second) > present + 0.5;
        (is_ahead && second <= Script::MAX_SECONDS).then_some(second)
    }

    /// Returns the frame that is heard at `time`, or now with `None`.
    pub fn audible_frame(&self, time: Option<HostTime>, status: &Status) -> f64 {
        let rendering = self.frame_or_last(time.map_or(Stamp::Now, Stamp::At), status);
        let rate = f64::from(status.transport.rate());
        let audible = rendering - self.latency(status) * rate;
        // The cap stops the audible position from running ahead when the output stalls.
        audible.min(status.transport.now().0 as f64 + PREDICTION_SECONDS * rate)
    }

    pub fn audible_clock(&self, status: &Status) -> AudibleClock {
        let latency = self.latency(status) * f64::from(status.transport.rate());
        AudibleClock { clock: status.clock, latency }
    }

    /// Returns an action's time in seconds, on the clock that stamped it.
    pub fn seconds_of(&mut self, stamp: Stamp, status: &Status) -> f64 {
        let time = match stamp {
            Stamp::At(time) => time,
            Stamp::Now if self.offline_now.is_none() => self.clock.now(),
            _ => return self.output_seconds(stamp, status),
        };
        time.seconds_since(*self.epoch.get_or_insert(time))
    }

    pub fn tap(&mut self, stamp: Stamp, quarters_per_tap: f64, status: &Status) -> Option<Bpm> {
        self.tempo_taps.tap(self.output_seconds(stamp, status), quarters_per_tap)
    }

    /// Returns the seconds of output that had been rendered when an action was made.
    pub fn output_seconds(&self, stamp: Stamp, status: &Status) -> f64 {
        status.span.seconds_at(self.frame_or_last(stamp, status))
    }

    /// Registers a tap in time with the metronome, and sets the player's offset once there are
    /// enough taps.
    pub fn calibrate(&mut self, stamp: Stamp, status: &Status) {
        let rate = f64::from(status.transport.rate());
        let heard = self.frame_or_last(stamp, status) - self.latency(status) * rate;
        if let Some(late) = status.transport.seconds_after_beat(Moment::from_frames(heard)) {
            self.offset_taps.tap(heard / rate, late);
        }
        self.player_offset = self.calibrated().unwrap_or(self.player_offset);
    }

    pub fn calibrated(&self) -> Option<f64> {
        self.offset_taps.offset()
    }

    /// Returns the frame that was being rendered when an action was made. Returns `None` if neither
    /// a script, the output's clock nor an offline render gives that frame.
    fn frame_of(&self, stamp: Stamp, status: &Status) -> Option<f64> {
        match (stamp, status.clock) {
            (Stamp::Scripted { at, .. }, _) => Some(at.frames()),
            (Stamp::Before(seconds, time), _) => {
                let frame = self.frame_of(time.map_or(Stamp::Now, Stamp::At), status)?;
                Some(frame - seconds * f64::from(status.transport.rate()))
            }
            (Stamp::At(time), Some(clock)) => Some(clock.frame_at(time)),
            (Stamp::Now, Some(clock)) => Some(clock.frame_at(self.clock.now())),
            (Stamp::At(time), None) if self.offline_now.is_some() && VirtualClock::owns(time) => {
                Some(status.span.frame_at(VirtualClock::seconds_at(time)))
            }
            (_, None) => self.offline_now.map(Moment::frames),
        }
    }

    fn frame_or_last(&self, stamp: Stamp, status: &Status) -> f64 {
        self.frame_of(stamp, status).unwrap_or(status.delivered.0 as f64)
    }
}
