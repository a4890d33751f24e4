//! The game's side of the audio input: opens it, keeps its timing right, and notices when it fails.

use std::sync::{Arc, atomic::Ordering};

use loop_core::{Frames, MachineEvent, Moment, Param, RecordState, Target, When, limits};
use ringbuf::traits::Consumer;

use super::{Control, timing::Stamp};
use crate::{
    Error,
    action::{Action, Logged},
    dsp::BLOCK,
    error::check,
    link::{
        ControlPages, FeedState, InputSource, InputTiming, Message, Notification, STALL_SECONDS,
        UsedPage,
    },
    load::takes::Clicks,
};

/// The round trip follows the devices' reports once they have moved by this much.
const LAG_TOLERANCE_SECONDS: f64 = 0.0003;
/// The time that is added to the input's delay, for the jitter of its callbacks.
const JITTER_SECONDS: f64 = 0.002;
const LONGEST_DELAY_SECONDS: f64 = 0.25;

/// Whether an engine has an audio input.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum InputState {
    /// No input is open.
    #[default]
    Closed,
    /// An input is open, and takes record it.
    Open,
    /// The input has failed for this reason. It is open again once its audio returns.
    Lost(Arc<str>),
}

#[derive(Default)]
pub(crate) struct InputControl {
    pub state: InputState,
    /// The timing that the audio thread was last sent.
    pub timing: InputTiming,
    /// The measurement of the round trip that is under way.
    pub measurement: Option<Measurement>,
    pages: Option<ControlPages>,
    /// The feed that the input comes from, unless it comes from a script.
    feed: Option<Arc<FeedState>>,
    is_open: bool,
}

pub(crate) struct Measurement {
    clicks: Clicks,
    /// The number of messages that had been sent before the clicks.
    after: u64,
}

impl Control {
    /// Opens a source, or with `None` closes the input.
    pub(super) fn set_input(
        &mut self,
        source: Option<InputSource>,
        feed: Option<Arc<FeedState>>,
    ) -> Result<(), Error> {
        self.link.check_room(2)?;
        let (input, is_open) = (&mut self.input, source.is_some());
        if is_open && input.pages.is_none() {
            let (ours, theirs) = ControlPages::connect(self.link.status().transport.rate());
            self.link.push(Message::InputPages(theirs));
            input.pages = Some(ours);
        }
        self.link.push(Message::Input(source.map(Box::new)));
        (input.is_open, input.feed) = (is_open, feed);
        input.state = if is_open { InputState::Open } else { InputState::Closed };
        Ok(())
    }

    pub(super) fn set_input_timing(&mut self, round_trip: f64, delay: f64) -> Result<(), Error> {
        let rate = f64::from(self.status().transport.rate());
        let lag = (Param::RoundTrip.check(Some(round_trip))?.number() * rate).round() as i32;
        let blocks =
            (check("the input's delay", delay, 0.0, 1.0)? * rate / BLOCK as f64).round() as i32;
        let timing = InputTiming { lag, delay: blocks * BLOCK as i32 };
        self.link.try_push(Message::InputTiming(timing)).map(|()| self.input.timing = timing)
    }

    pub(super) fn play_clicks(&mut self) -> Result<(), Error> {
        if !self.input.is_open {
            return Err(Error::NoInput);
        }
        let clicks = Clicks::new(self.status().transport.rate());
        self.link.try_push(Message::Clicks(clicks.audio()?))?;
        self.input.measurement = Some(Measurement { clicks, after: self.link.sent() });
        Ok(())
    }

    /// Returns the clicks with the input that they may be in, once all of that has arrived.
    pub(crate) fn take_measurement(&mut self) -> Option<(Clicks, Vec<f32>)> {
        let (Measurement { clicks, after }, status) =
            (self.input.measurement.as_ref()?, self.link.status());
        let window =
            clicks.window(status.clicks_began.filter(|_| status.messages_taken > *after)?.0 as i64);
        let history = &self.song.editor.input;
        (history.end() >= window.end || !self.input.is_open).then_some(())?;
        Some((self.input.measurement.take()?.clicks, Clicks::listen(window, history)))
    }

    pub(crate) fn finish_measurement(&mut self, round_trip: Option<f64>) {
        round_trip.into_iter().for_each(|it| _ = self.perform_now(Action::RoundTrip(Some(it))));
        self.follow_input_timing();
        self.announce(MachineEvent::RoundTripMeasured(round_trip));
    }

    /// Passes the pages that the audio thread has filled to the editor and to the log.
    pub(super) fn receive_input(&mut self) {
        let Some(pages) = &mut self.input.pages else { return };
        for used in pages.used.pop_iter() {
            if let UsedPage::Filled(page) = used {
                self.log.iter_mut().for_each(|log| log.push_input(&page));
                self.song.editor.input.push(page);
            }
        }
    }

    /// Frees the pages that no take can need, and gives the audio thread new ones. Read the
    /// receipts first: each spare page makes one, so refilling earlier could overflow their queue.
    pub(super) fn renew_pages(&mut self) {
        let Some(pages) = &mut self.input.pages else { return };
        pages.refill();
        for unneeded in self.link.replica.machine().unneeded_input() {
            while self.song.editor.input.remove_within(&unneeded).is_some() {}
        }
    }

    /// Reacts to all that has happened to the input since the last call.
    pub(crate) fn follow_input(&mut self) {
        let overdue =
            self.status().input_overdue as f64 / f64::from(self.status().transport.rate());
        match (self.input.feed.clone(), &self.input.state) {
            (Some(feed), _) if feed.is_dropped() => {
                let is_closed = self.perform_now(Action::Input(None)).is_ok();
                if let Some(why) = feed.problem.get().filter(|_| is_closed) {
                    self.lose_input(why.clone(), 0.0);
                }
            }
            (Some(_), InputState::Open) if overdue > 0.9 * STALL_SECONDS => {
                self.lose_input("it has stopped delivering audio".into(), overdue);
            }
            (Some(_), InputState::Lost(_)) if overdue < 0.5 * STALL_SECONDS => {
                self.input.state = InputState::Open
            }
            _ => {}
        }
        self.follow_input_timing();
        if self.link.replica.machine().audio_take_seconds() > Some(limits::AUDIO_TAKE_SECONDS) {
            self.cut_take_short(0.0);
        }
    }

    /// Finishes the take in progress if it has sound from the input, as of `ago` seconds ago.
    pub(crate) fn cut_take_short(&mut self, ago: f64) {
        let RecordState::Recording(id) = self.transport().record_state() else { return };
        let (now, rate) =
            (self.status().transport.now(), f64::from(self.status().transport.rate()));
        let heard = Some(Moment::from_frames(now.0 as f64 - ago * rate));
        if self.link.replica.machine().audio_take_seconds().is_some()
            && !self.is_replaying_log
            && self
                .perform(Action::FinishTake, When::Now, Stamp::Scripted { at: now.into(), heard })
                .is_ok()
        {
            self.announce(MachineEvent::TakeCutShort(id));
        }
    }

    /// Performs one of the engine's own actions on the next frame that is rendered.
    pub(crate) fn perform_now(&mut self, action: Action) -> Result<(), Error> {
        let at = self.status().transport.now().into();
        self.perform(action, When::Now, Stamp::Scripted { at, heard: Some(at) })
    }

    fn lose_input(&mut self, why: Arc<str>, ago: f64) {
        self.input.state = InputState::Lost(why);
        self.announce(MachineEvent::InputLost);
        self.cut_take_short(ago);
    }

    /// Sends the audio thread the input's timing, if that has changed.
    fn follow_input_timing(&mut self) {
        if !self.input.is_open || self.is_replaying_log {
            return;
        }
        let (status, range) = (self.status(), Param::RoundTrip.spec());
        let (rate, feed) = (f64::from(status.transport.rate()), self.input.feed.as_deref());
        let [lag, delay] =
            [self.input.timing.lag, self.input.timing.delay].map(|it| f64::from(it) / rate);

        let reported =
            feed.map_or(0.0, |it| self.timing.latency(status) + it.latency.load(Ordering::Relaxed));
        let is_steady = feed.is_some() && (reported - lag).abs() < LAG_TOLERANCE_SECONDS;
        let reported = if is_steady { lag } else { reported.clamp(range.min, range.max) };
        let round_trip = self.param(Target::Input, Param::RoundTrip).unwrap_or(reported);

        // The delay must cover one write of the input, two blocks and one callback of the output.
        let blocks = status.clock.map_or(0.0, |clock| clock.callback) + 2.0 * BLOCK as f64;
        let needed = feed
            .map_or(0.0, |it| it.lateness.load(Ordering::Relaxed) + blocks / rate + JITTER_SECONDS);
        // A change makes the monitor jump, so the delay is left alone while it is a little too long.
        let needed = needed.min(LONGEST_DELAY_SECONDS);
        let is_enough = (needed..=1.5 * needed).contains(&delay);
        let new_delay = if is_enough {
            delay
        } else {
            (1.1 * needed * rate / BLOCK as f64).ceil() * BLOCK as f64 / rate
        };
        if ((round_trip - lag) * rate).abs() > 0.5 || new_delay != delay {
            // If the queue is full, the next call tries again.
            let _ = self.perform_now(Action::Logged(Logged::InputTiming(round_trip, new_delay)));
        }
    }

    fn announce(&mut self, event: MachineEvent) {
        let transport = &self.link.status().transport;
        let (frame, rate) = (Frames(transport.now().0.saturating_sub(1)), transport.rate());
        self.channels.publish(frame, Notification::Machine(event), rate, &self.instruments);
    }
}
