//! The renderer and real time: timed callbacks, and changes of rate.

use std::time::Duration;

use loop_core::Moment;
use ringbuf::traits::Consumer;

use super::Renderer;
use crate::{
    Error,
    config::check_rate,
    dsp::Limiter,
    link::{ClockFollower, Heard, HostTime, Message, Receipt},
};

impl Renderer {
    /// Like [`render`](Self::render), for a callback that began at `now` and whose first frame
    /// will be heard `latency` later.
    ///
    /// That ties the game's clock to the output's: notes are recorded where the player heard the
    /// loop to be, events say when they will be heard, and `t` moves smoothly.
    pub fn render_timed(&mut self, out: &mut [f32], now: impl Into<HostTime>, latency: Duration) {
        self.render_for_device(out, now.into(), latency);
    }

    /// Returns the time on the engine's clock.
    #[cfg(feature = "device")]
    pub(crate) fn now(&self) -> HostTime {
        self.clock_source.now()
    }

    fn render_for_device(&mut self, out: &mut [f32], now: HostTime, latency: Duration) {
        let (took, lasts) = self.render_on_clock(out, now, latency);
        self.load_meter.delivered(now, took, lasts, latency);
        self.publish();
    }

    /// Like [`render_timed`](Self::render_timed), with no device that could run dry.
    #[cfg(feature = "device")]
    pub(crate) fn render_unheard(&mut self, out: &mut [f32], now: HostTime) {
        self.render_on_clock(out, now, Duration::ZERO);
        self.publish();
    }

    #[cfg(feature = "device")]
    pub(crate) fn note_underrun(&mut self) {
        self.load_meter.note_underrun();
    }

    /// Says how long that took, and how long the frames last.
    fn render_on_clock(
        &mut self,
        out: &mut [f32],
        now: HostTime,
        latency: Duration,
    ) -> (Duration, Duration) {
        let (began, frames, rate) = (self.clock_source.now(), out.len() / 2, self.rate());
        self.clock = Some(self.follower.observe(self.delivered, frames, rate, now, latency));
        self.fill(out, |_| true);
        let took = self.clock_source.now().duration_since(began);
        let lasts = Duration::from_secs(frames as u64) / rate;
        self.load_meter.rendered(took, lasts);
        (took, lasts)
    }

    /// Goes on from the same place in the song, and in every sound, at another rate. Call it
    /// between streams, not from an audio callback.
    pub fn set_rate(&mut self, rate: u32) -> Result<(), Error> {
        check_rate(rate)?;
        if rate != self.rate() {
            let (now, old) = (self.machine.transport().now(), self.span);
            self.span = old.followed_by(now, rate);
            self.machine.set_rate(rate);
            self.sink.link.send_receipt(now, Receipt::Rate(rate));
            self.sink.chain.set_rate(rate);
            self.sink.scene.set_rate(rate);
            self.limiter = Limiter::new(rate);
            // What waits for a later frame keeps its time.
            let retimed = |moment: Moment| match moment > now.into() {
                true => Moment::from_frames(self.span.frame_at(old.seconds_at(moment.frames()))),
                false => moment,
            };
            for timed in self.sink.link.messages.iter_mut() {
                timed.due = retimed(timed.due.into()).nearest_frame();
                if let Heard::At(moment) = &mut timed.heard {
                    *moment = retimed(*moment);
                }
                if let Message::Sends(sends) = &mut timed.message {
                    sends.set_rate(rate);
                }
            }
        }
        self.forget_clock();
        Ok(())
    }

    /// Readies it for callbacks that have nothing to do with those so far.
    pub(crate) fn forget_clock(&mut self) {
        (self.follower, self.clock) = (ClockFollower::default(), None);
        self.load_meter.restart();
        self.publish();
    }
}
