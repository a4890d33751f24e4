//! The most that a song and the machine hold. Each is well above real use.

/// Sections in a song.
pub const SECTIONS: usize = 256;
/// Recordings in a song.
pub const RECORDINGS: usize = 4096;
/// Notes in a song.
pub const NOTES: usize = 1_000_000;
/// Steps in an arrangement, and repeats of one step.
pub const ARRANGEMENT_STEPS: usize = 4096;
/// Notes in one take.
pub const TAKE_NOTES: usize = 65_536;
/// Notes between their start and their release. Past it, the oldest is released.
pub const SOUNDING_NOTES: usize = 8192;
/// Live notes remembered for capture.
pub const RECENT_NOTES: usize = 4096;
/// Changes waiting for a beat, a bar or a cycle.
pub const QUEUED_CHANGES: usize = 64;
/// Edits that can be undone.
pub const UNDO_DEPTH: usize = 2000;
/// Bytes that the undo history holds beyond the song. Past it, the oldest edits become final.
pub const UNDO_BYTES: usize = 64 << 20;
/// Undone edits that can still be redone after a take has ended among them. The take has to be
/// added to the song of each.
pub const REDO_PAST_A_TAKE: usize = 64;
/// Seconds by which what the player heard may lag behind the machine.
pub const LAG_SECONDS: f64 = 2.0;
/// Seconds after which a free take ends by itself.
pub const FREE_TAKE_SECONDS: f64 = 600.0;
