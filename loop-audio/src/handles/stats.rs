use std::time::Duration;

use loop_core::Frames;

use crate::control::Control;

/// The engine's counters and timings at the end of its last callback.
///
/// The times are measured by an `Output` and by
/// [`Renderer::render_timed`](crate::Renderer::render_timed), and are 0 without either.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// The output's sample rate, in Hz.
    pub rate: u32,
    /// The number of frames delivered to the output so far.
    pub frames: Frames,
    /// The number of voices that are sounding, including those that are fading out.
    pub voices: usize,
    /// The number of notes that have started and have not been released.
    pub notes: usize,
    /// The number of live notes and pieces of curves left out because a take or the song was at a
    /// limit.
    pub unrecorded_notes: u64,
    /// The number of voices that were faded out because their streamed sample was read late or
    /// could not be read.
    pub late_reads: u64,
    /// The bytes of samples that count towards the [budget](crate::Engine::set_sample_budget) now.
    pub sample_bytes: usize,
    /// The time from rendering a frame to hearing it. PipeWire reports 0, so call
    /// [`Engine::set_latency`](crate::Engine::set_latency) there.
    pub latency: Duration,
    /// The share of real time that rendering took over the last half second. At 1, rendering cannot
    /// keep up with the output.
    pub load: f32,
    /// The longest time that rendering one callback has taken.
    pub worst_callback: Duration,
    /// The number of callbacks that ended after the device had run out of audio. A callback counts
    /// as late if the device reports an underrun, or if the clock shows one. PulseAudio makes no
    /// such report.
    pub late_callbacks: u64,
    /// The number of calls refused with [`Error::QueueFull`](crate::Error::QueueFull). Cues are
    /// counted by [`Scene::dropped`](crate::Scene::dropped).
    pub dropped_commands: u64,
    /// The number of actions performed after the performance log became full. The log ends before
    /// the first such action.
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
            sample_bytes: self.memory.used(),
            latency: Duration::try_from_secs_f64(self.timing.latency(status)).unwrap_or_default(),
            load: status.load_meter.load,
            worst_callback: status.load_meter.worst_callback,
            late_callbacks: status.load_meter.late_callbacks,
            dropped_commands: self.link.dropped_commands,
            unlogged_actions: self.log.as_ref().map_or(0, |log| log.unlogged_actions),
        }
    }
}
