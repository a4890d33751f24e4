//! The renderer's handling of real time: timed callbacks, and changes of sample rate.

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
    /// Renders as [`render`](Self::render) does, for a callback that began at `now`. `out` may have
    /// any length. `latency` is the time until its first frame is heard, including any delay that
    /// your own mixer adds. For other channel counts and sample formats, see
    /// [`spread_stereo`](crate::spread_stereo).
    ///
    /// These times map the game's clock, which by default is that of
    /// [`Instant`](std::time::Instant), to output frames. Notes are then recorded at the position
    /// in the loop that the player heard, events say when they will be heard, and `t` moves
    /// smoothly.
    ///
    /// Callbacks can be late but not early, so the mapping follows the earliest callback of the
    /// last one to two seconds. After a short dropout it is correct again within two seconds. After
    /// one of over a tenth of a second, such as a sleep, it starts afresh at once.
    pub fn render_timed(&mut self, out: &mut [f32], now: impl Into<HostTime>, latency: Duration) {
        self.render_for_device(out, now.into(), latency);
    }

    /// Returns the time on the engine's clock.
    #[cfg(feature = "device")]
    pub(crate) fn now(&self) -> HostTime {
        self.clock_source.now()
    }

    fn render_for_device(&mut self, out: &mut [f32], now: HostTime, latency: Duration) {
        let (render_time, audio_length) = self.render_on_clock(out, now, latency);
        self.load_meter.delivered(now, render_time, audio_length, latency);
        self.publish();
    }

    /// Renders as [`render_timed`](Self::render_timed) does, when there is no device. The callback
    /// is never counted as late.
    #[cfg(feature = "device")]
    pub(crate) fn render_without_device(&mut self, out: &mut [f32], now: HostTime) {
        self.render_on_clock(out, now, Duration::ZERO);
        self.publish();
    }

    #[cfg(feature = "device")]
    pub(crate) fn report_underrun(&mut self) {
        self.load_meter.report_underrun();
    }

    /// Updates the output clock and fills `out`. Returns the time that rendering took, and the
    /// duration of the audio.
    fn render_on_clock(
        &mut self,
        out: &mut [f32],
        now: HostTime,
        latency: Duration,
    ) -> (Duration, Duration) {
        let (began, frames, rate) = (self.clock_source.now(), out.len() / 2, self.rate());
        if self.clock.is_some_and(|clock| clock.standstill(now, self.delivered).is_some()) {
            self.follower = ClockFollower::default();
        }
        self.clock = Some(self.follower.observe(self.delivered, frames, rate, now, latency));
        self.fill(out, |_| true);
        let render_time = self.clock_source.now().duration_since(began);
        let audio_length = Duration::from_secs(frames as u64) / rate;
        self.load_meter.rendered(render_time, audio_length);
        (render_time, audio_length)
    }

    /// Changes the sample rate. The song and every sound continue from the same position. This
    /// allocates, so call it between streams, not from an audio callback.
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
            // Convert the frames of queued messages, so that each stays due at the same time.
            let retimed = |moment: Moment| match moment > now.into() {
                true => Moment::from_frames(self.span.frame_at(old.seconds_at(moment.frames()))),
                false => moment,
            };
            for timed in self.sink.link.messages.iter_mut() {
                timed.due = retimed(timed.due.into()).nearest_frame();
                if let Heard::At(moment) = &mut timed.heard {
                    *moment = retimed(*moment);
                }
                match &mut timed.message {
                    Message::Sends(sends) => sends.set_rate(rate),
                    Message::RoomMemory(memory) => memory.set_rate(rate),
                    _ => {}
                }
            }
        }
        self.reset_clock();
        Ok(())
    }

    /// Discards the timing of earlier callbacks. Call this when a new stream starts.
    pub(crate) fn reset_clock(&mut self) {
        (self.follower, self.clock) = (ClockFollower::default(), None);
        self.load_meter.restart();
        self.publish();
    }
}
