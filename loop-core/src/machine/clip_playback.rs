//! Replays the audio of recordings.
//!
//! The machine keeps no place in a clip. Whenever anything may have changed, it gives the sink a
//! list of every clip that is under way. The sink compares that with what it is playing. So a
//! seek, a mute, an edit and an undo need no handling here.

use super::{Machine, playback::Replay, recorder::Home, sink::SinkWriter};
use crate::{
    RecordingId,
    song::{Audio, InputRange, Pan, Placement, Volume},
    time::{Moment, Ticks},
};

const FOLLOWING_TOLERANCE_SECONDS: f64 = 0.001;

/// A clip that is under way.
#[derive(Clone, Copy, Debug)]
pub struct PlayedClip<'a> {
    /// The recording that plays the clip.
    pub recording: RecordingId,
    /// That recording's volume.
    pub volume: Volume,
    /// That recording's pan.
    pub pan: Pan,
    /// The clip's audio.
    pub source: ClipSource<'a>,
    /// The second of the audio that plays on the frame of the list.
    pub second: f64,
    /// The seconds of the audio that pass in a second. It is negative for a reversed clip.
    pub speed: f64,
    /// The semitones by which the audio is transposed.
    pub transpose: i16,
    /// The seconds by which the audio may be out before it is put back in its place. A loop that
    /// follows a leader gains and loses a little time constantly.
    pub tolerance: f64,
}

/// The place where a [`PlayedClip`]'s audio is.
#[derive(Clone, Copy, Debug)]
pub enum ClipSource<'a> {
    /// The song holds the audio.
    Audio(&'a Audio),
    /// The clip has only just been recorded, so its audio is still in the input's history.
    Input(InputRange),
}

/// When the clips must next be listed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ClipSchedule {
    /// The next tick on which a clip begins or ends, unless the loop jumps first.
    pub next_edge: Option<Ticks>,
    /// Whether the last list had a clip in it.
    is_sounding: bool,
}

impl Machine {
    /// Makes the machine list its clips again on the next frame that it plays.
    pub fn repeat_clip_list(&mut self) {
        if self.has_clips() {
            (self.clips.next_edge, self.next_due_tick) = (Some(self.transport.cursor), None);
        }
    }

    /// Lists the clips that are under way at the cursor, which falls on `moment`.
    pub(super) fn list_clips(&mut self, moment: Moment, out: &mut SinkWriter) {
        if !self.has_clips() {
            self.clips.next_edge = None;
            return;
        }
        let (transport, mut schedule) = (&self.transport, ClipSchedule::default());
        let section = self.song_copy.section(transport.section());
        let is_playing = transport.is_looping() && transport.position() >= Ticks::ZERO;
        if let Some(section) = section.filter(|_| is_playing) {
            let any_solo = section.has_solo();
            let late = (out.frame.0 as f64 - moment.frames()) / f64::from(transport.rate());
            let mut offer = |Home { recording, mix, timing }, source, placement: Placement| {
                let (position, length) = (transport.position_in(&timing), timing.length());
                if placement.at >= length || !mix.is_audible(any_solo) {
                    return;
                }
                let end = placement.end().min(length);
                let is_inside = (placement.at..end).contains(&position);
                let wait = if is_inside {
                    end - position
                } else {
                    (placement.at - position).wrapped(length)
                };
                schedule.next_edge =
                    schedule.next_edge.into_iter().chain([transport.cursor + wait]).min();
                if is_inside {
                    let direction = if placement.reversed { -1.0 } else { 1.0 };
                    let speed = direction * transport.tempo().get() / placement.tempo;
                    let second = placement.second_at(position) + late * speed;
                    let transpose = i16::from(placement.transpose) + i16::from(mix.transpose.get());
                    let (volume, pan) = (mix.volume, mix.pan);
                    let tolerance =
                        if transport.has_slewed { FOLLOWING_TOLERANCE_SECONDS } else { 0.0 };
                    let clip = PlayedClip {
                        recording,
                        volume,
                        pan,
                        source,
                        second,
                        speed,
                        transpose,
                        tolerance,
                    };
                    out.sink.list_clip(out.frame, clip);
                    schedule.is_sounding = true;
                }
            };
            for recording in &section.recordings {
                for clip in recording.clips() {
                    offer(Home::of(recording), ClipSource::Audio(&clip.audio), clip.placement);
                }
            }
            self.recorder.visit_clips(section, &self.song_copy, |home, range, placement| {
                offer(home, ClipSource::Input(range), placement);
            });
        }
        out.sink.end_clip_list(out.frame);
        self.clips = schedule;
    }

    fn has_clips(&self) -> bool {
        self.replay == Replay::Full
            && (self.clips.is_sounding || self.song_copy.has_audio() || self.recorder.has_clips())
    }
}
