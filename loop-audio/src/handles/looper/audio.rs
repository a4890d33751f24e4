//! The [`Looper`] methods for the audio of recordings.

use loop_core::{Audio, RecordingId};

use super::Looper;
use crate::{Error, action::Action, handles::instrument::Instrument};

impl Looper {
    /// Adds audio to a section as a recording that lasts `beats` quarter notes, and returns its id.
    /// It repeats at that length, and is stretched to the song's tempo.
    ///
    /// ```no_run
    /// use loop_audio::{Config, Offline, note_library::SampleReader};
    ///
    /// let offline = Offline::new(Config::default())?;
    /// let backing = SampleReader::from_file("backing.flac", None)?.load_audio()?;
    /// offline.engine().looper().add_audio("main", backing, 8.0)?;
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn add_audio(&self, section: &str, audio: Audio, beats: f64) -> Result<RecordingId, Error> {
        self.begin_recording(Action::AddAudio(section.into(), audio, beats))
    }

    /// Overwrites `outline` with the shape of a recording's audio, including that of a take in
    /// progress. Each value is the greatest level in an equal share of the recording's length. The
    /// outline of a free take covers the time that it has run so far.
    ///
    /// It is all 0 for a recording that has no audio, or that does not exist yet.
    pub fn outline(&self, recording: RecordingId, outline: &mut [f32]) {
        outline.fill(0.0);
        if let Ok(stored) = self.recording(recording) {
            stored.outline(outline);
        }
        let control = self.engine.lock();
        control.link.replica.draw_takes(recording, &control.song.editor.input, outline);
    }

    /// Returns whether any take is waiting for a stretched copy, as after a change of tempo. Until it
    /// has one, it plays in step and at its own pitch, but sounds rough.
    pub fn is_stretching(&self) -> bool {
        let mut control = self.engine.control();
        control.plan_stretching();
        control.stretching.has_missing()
    }

    /// Makes an instrument that plays a recording's loudest note in tune, on four octaves each way.
    /// Fails if that note has no steady pitch.
    ///
    /// The instrument is saved with any song that plays it. If an instrument has this name already,
    /// it gets the new sound, and its recordings keep theirs.
    pub fn make_keyboard(&self, recording: RecordingId, name: &str) -> Result<Instrument, Error> {
        self.engine.perform(Action::MakeKeyboard(recording, name.into()))?;
        self.engine.instrument(name)
    }

    /// Works like [`make_keyboard`](Self::make_keyboard), but slices the recording at its onsets. The
    /// slices are on the keys from 36 up.
    pub fn make_kit(&self, recording: RecordingId, name: &str) -> Result<Instrument, Error> {
        self.engine.perform(Action::MakeKit(recording, name.into()))?;
        self.engine.instrument(name)
    }
}
