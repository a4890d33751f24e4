//! The size limits of a song and of the machine. Each is well above real use.

use crate::time::Ticks;

/// The most sections in a song.
pub const SECTIONS: usize = 256;
/// The most recordings in a song.
pub const RECORDINGS: usize = 4096;
/// The most notes in a song.
pub const NOTES: usize = 1_000_000;
/// The most clips of audio in a song.
pub const CLIPS: usize = 65_536;
/// The most seconds of one piece of audio, such as a file.
pub const AUDIO_SECONDS: f64 = 3600.0;
/// The number of seconds after which a take of audio ends by itself.
pub const AUDIO_TAKE_SECONDS: f64 = 1200.0;
/// The most clips in one take. After that, changes of tempo are averaged over the last clip.
pub const TAKE_CLIPS: usize = 4096;
/// The most clips that can sound at once. Further clips are silent.
pub const SOUNDING_CLIPS: usize = 256;
/// The most steps in an arrangement, and the most cycles in one step.
pub const ARRANGEMENT_STEPS: usize = 4096;
/// The most notes in one take.
pub const TAKE_NOTES: usize = 65_536;
/// The most segments of curves in one take, after thinning.
pub const TAKE_SEGMENTS: usize = 65_536;
/// The most expressions that can be away from rest at once: those of the player, and again those of
/// the recordings' instruments.
pub const MOVED_EXPRESSIONS: usize = 2048;
/// An overdub with no notes can redraw at most this many of a recording's curves. A lane's seams
/// count as one curve.
pub const OVERDUBBED_CURVES: usize = 128;
/// The most notes and releases that can wait for their time.
pub const SCHEDULED_NOTES: usize = 4096;
/// The most keys that can be held under arpeggiators. Further keys are silent.
pub const ARPEGGIO_KEYS: usize = 128;
/// The least length that a recording can have of its own, which is a sixty-fourth note.
pub const SHORTEST_RECORDING: Ticks = Ticks(Ticks::QUARTER.0 / 16);
/// The most notes that can have started without being released. Beyond this, the oldest note is
/// released.
pub const SOUNDING_NOTES: usize = 8192;
/// The most live notes that are remembered for a capture.
pub const RECENT_NOTES: usize = 4096;
/// The most changes that can wait for a beat, a bar or a cycle.
pub const QUEUED_CHANGES: usize = 64;
/// The most edits that can be undone.
pub const UNDO_DEPTH: usize = 2000;
/// The most bytes that the undo history holds in addition to the song. Beyond this, the oldest
/// edits can no longer be undone.
pub const UNDO_BYTES: usize = 64 << 20;
/// The most bytes of audio that the undo history holds in addition to the song's.
pub const UNDO_AUDIO_BYTES: usize = 512 << 20;
/// A take may be requested before an undo and end after it. This is the most undone edits that can
/// still be redone once such a take has ended. The limit exists because the take must be added to
/// each undone version of the song.
pub const REDO_PAST_A_TAKE: usize = 64;
/// The most seconds by which the sound that the player hears may lag behind the machine.
pub const LAG_SECONDS: f64 = 2.0;
/// The number of seconds after which a free take ends by itself.
pub const FREE_TAKE_SECONDS: f64 = 600.0;

/// The most curves of one expression that a file or an action can lay over each other. Playback
/// searches them all.
pub const CURVE_LAYERS: usize = 4096;
/// The most settings in a song. Each instrument has 128 controllers and a few settings of its mix.
pub(crate) const SETTINGS: usize = 256 * 144;
/// The most bytes in the name of a section, a recording or an instrument that is shared.
pub const SHARED_NAME_BYTES: usize = 1024;
