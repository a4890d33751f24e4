use std::time::Duration;

use loop_core::Frames;

use crate::control::Control;

/// How the engine stood at the end of its last callback.
///
/// The times are measured by an `Output` and by
/// [`Renderer::render_timed`](crate::Renderer::render_timed), and are 0 without either.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Output frames a second.
    pub rate: u32,
    /// The frames handed to the output so far.
    pub frames: Frames,
    /// The voices that sound, fading ones included.
    pub voices: usize,
    /// The notes that have started and not been released.
    pub notes: usize,
    /// Live notes left out of a take because it, or the song, had reached a limit.
    pub unrecorded_notes: u64,
    /// Voices that were faded because their streamed sample was not read in time, or at all.
    pub late_reads: u64,
    /// The time from rendering a frame to hearing it.
    pub latency: Duration,
    /// The share of real time that rendering took over the last half second. At 1 it cannot keep up.
    pub load: f32,
    /// The longest that rendering one callback has taken.
    pub worst_callback: Duration,
    /// Callbacks that ended after the device had run out of sound.
    pub late_callbacks: u64,
    /// Calls refused with [`Error::QueueFull`](crate::Error::QueueFull). Cues are counted by
    /// [`Scene::dropped`](crate::Scene::dropped).
    pub dropped_commands: u64,
    /// Actions that came after the performance log was full. The log ends before the first of them.
    pub unlogged_actions: u64,
}

impl Control {
    pub(super) fn stats(&self) -> Stats {
        let status = self.status();
        Stats {
            rate: status.transport.rate(),
            frames: status.delivered,
            voices: status.voices,
            notes: status.sounding_notes,
            unrecorded_notes: status.unrecorded_notes + self.song.editor.unrecorded_notes(),
            late_reads: status.late_reads,
            latency: Duration::try_from_secs_f64(self.timing.latency(status)).unwrap_or_default(),
            load: status.load_meter.load,
            worst_callback: status.load_meter.worst_callback,
            late_callbacks: status.load_meter.late_callbacks,
            dropped_commands: self.link.dropped_commands,
            unlogged_actions: self.log.as_ref().map_or(0, |log| log.unlogged_actions),
        }
    }
}
