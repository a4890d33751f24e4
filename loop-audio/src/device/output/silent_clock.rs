use std::time::Duration;

use crate::{link::HostTime, render::Renderer};

const CALLBACK_FRAMES: usize = 256;
/// The longest delay that the clock catches up on. After a longer delay, such as a stop in a
/// debugger, the song continues from where it was.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(1);

/// Renders in real time, and discards the audio.
pub(super) struct SilentClock {
    pub renderer: Box<Renderer>,
    start: HostTime,
    frames: u64,
}

impl SilentClock {
    pub fn new(mut renderer: Box<Renderer>) -> Self {
        renderer.reset_clock();
        Self { start: renderer.now(), renderer, frames: 0 }
    }

    /// Renders the audio that is due, and returns the time until more is due.
    pub fn catch_up(&mut self) -> Duration {
        let now = self.renderer.now();
        if now.duration_since(self.due()) > LONGEST_CATCH_UP {
            (self.start, self.frames) = (now, 0);
        }
        while self.due() <= now {
            let due = self.due();
            self.renderer.render_without_device(&mut [0.0; 2 * CALLBACK_FRAMES], due);
            self.frames += CALLBACK_FRAMES as u64;
        }
        self.due().duration_since(self.renderer.now())
    }

    fn due(&self) -> HostTime {
        self.start + Duration::from_secs_f64(self.frames as f64 / f64::from(self.renderer.rate()))
    }
}
