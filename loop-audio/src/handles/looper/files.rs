//! Opening and saving songs.

use std::{path::Path, sync::Arc, time::Duration};

use loop_core::{InstrumentId, Song, When};
use note_library::Preset;

use super::Looper;
use crate::{
    Error,
    action::{Action, SongFile},
    control::{Control, Stamp, numbered},
};

/// A save looks for the rest of the input at this interval, for up to half a second.
const POLL: Duration = Duration::from_millis(5);
const MOST_POLLS: usize = 100;
/// The save stops waiting if the output has not moved in this many polls.
const MOST_IDLE_POLLS: usize = 20;

/// One of the engine's sounds, with the details that a song file needs to list it.
struct Listing {
    id: InstrumentId,
    instrument: Arc<str>,
    preset: Preset,
    came_with_song: bool,
    /// True if this is its instrument's current sound.
    is_current: bool,
}

/// The song with its takes, and the engine's sounds, as they were at one moment.
struct OpenSong {
    song: Song,
    listings: Vec<Listing>,
    number: u64,
}

impl Looper {
    /// Stops the loop, and replaces the current song with `song`.
    ///
    /// After opening, one undo goes back to the most recent song that had [unsaved
    /// work](Self::has_unsaved_work) when it was replaced. That song returns with its presets and
    /// the take that was in progress. If there is no such song, opening clears the undo history.
    ///
    /// If one of the song's instruments has the same name as one of the engine's, the engine's
    /// instrument keeps its handles and its event channel, and gets the song's preset.
    ///
    /// Songs do not store emitters. After opening a song, get each of its instruments with
    /// [`Engine::instrument`](crate::Engine::instrument) and put it on an emitter.
    pub fn open(&self, song: SongFile) -> Result<(), Error> {
        self.engine.perform(Action::Open(Arc::new(song)))
    }

    /// [Opens](Self::open) a song file. If that fails, the current song keeps playing.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.open(SongFile::load(path)?)
    }

    /// Saves the [song with its takes](Self::song_with_takes), as [`SongFile::save`] does. A failure
    /// or a crash leaves an existing song unchanged.
    ///
    /// Straight after a take of audio, this waits a moment for the rest of the input. If the disk is
    /// full, a take of audio is [cut short](crate::MachineEvent::TakeCutShort).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.wait_for_input();
        self.write(self.song_and_sounds(), path.as_ref())
    }

    /// Works like [`save`](Self::save), but the song still counts as
    /// [unsaved](Self::has_unsaved_work). Use it for a copy that guards against a crash.
    pub fn save_copy(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.wait_for_input();
        self.write_file(&self.song_file(), path.as_ref())
    }

    /// Works like [`save`](Self::save), but only if the open song has this
    /// [number](Self::song_number). Returns whether it saved. An autosave on another thread needs
    /// this, so that it never writes one song over another.
    pub fn save_if_open(&self, number: u64, path: impl AsRef<Path>) -> Result<bool, Error> {
        self.wait_for_input();
        let open = Some(self.song_and_sounds()).filter(|it| it.number == number);
        Ok(open.map(|it| self.write(it, path.as_ref())).transpose()?.is_some())
    }

    /// Returns a number that identifies the open song. It changes when another song is opened. If
    /// that replaced unsaved work, undo brings back the old song with its number.
    pub fn song_number(&self) -> u64 {
        self.engine.control().song.editor.song_number()
    }

    /// Returns whether the song has changed since it was opened or saved, and has recordings or a
    /// take with notes. Recordings that have been deleted or undone do not count.
    ///
    /// [`save`](Self::save) marks the song as saved. A game that stores a
    /// [`song_file`](Self::song_file) by itself should perform [`Action::MarkSaved`].
    pub fn has_unsaved_work(&self) -> bool {
        let Control { song, link, .. } = &mut *self.engine.control();
        song.has_unsaved_work(link)
    }

    /// Returns the song with every note that has been played into a take or captured, even if the
    /// audio thread has not processed the note yet. A key that is down gets its length so far, and
    /// a free take gets the bars and tempo that it would have if it ended now. The take in progress
    /// is not affected. The [ids](loop_core::Note::id) of notes that are not yet in
    /// [`song`](Self::song) are provisional, and may differ in the next call.
    pub fn song_with_takes(&self) -> Song {
        self.song_and_sounds().song
    }

    /// Returns the [song with its takes](Self::song_with_takes), ready to save. The file lists the
    /// instruments that have notes or a controller set, and those that the song was opened with.
    pub fn song_file(&self) -> SongFile {
        let OpenSong { song, listings, .. } = self.song_and_sounds();
        file_of(song, listings)
    }

    fn write(
        &self,
        OpenSong { song, listings, number }: OpenSong,
        path: &Path,
    ) -> Result<(), Error> {
        self.write_file(&file_of(song.clone(), listings), path)?;
        let mut control = self.engine.control();
        if (control.song.editor.song_number(), control.song.editor.song()) == (number, &song) {
            // Marking sends nothing to the audio thread, so it is never refused.
            control.perform(Action::MarkSaved, When::Now, Stamp::Now)?;
        }
        Ok(())
    }

    fn write_file(&self, file: &SongFile, path: &Path) -> Result<(), Error> {
        let Err(failure) = file.write(path) else { return Ok(()) };
        if failure.is_disk_full {
            self.engine.control().cut_take_short(0.0);
        }
        Err(failure.problem.into())
    }

    /// Waits until the takes that have ended have all their input, for as long as a device is
    /// rendering.
    #[expect(clippy::disallowed_methods, reason = "not on the audio thread")]
    pub(in crate::handles) fn wait_for_input(&self) {
        let (mut last_frame, mut idle_polls) = (None, 0);
        for _ in 0..MOST_POLLS {
            let mut control = self.engine.control();
            let (is_timed, frame) =
                (control.status().clock.is_some(), Some(control.status().delivered));
            let replica = &mut control.link.replica;
            let is_ending = replica.machine().audio_take_seconds().is_some()
                && !replica.ending_takes().is_empty();
            let is_waiting = is_ending || replica.machine().coming_clips() > 0;
            drop(control);
            idle_polls =
                if std::mem::replace(&mut last_frame, frame) == frame { idle_polls + 1 } else { 0 };
            if !is_waiting
                || !is_timed
                || idle_polls == MOST_IDLE_POLLS
                || cfg!(target_family = "wasm")
            {
                return;
            }
            std::thread::sleep(POLL);
        }
    }

    fn song_and_sounds(&self) -> OpenSong {
        let control = self.engine.control();
        let (timing, status, table) = (&control.timing, control.status(), &control.instruments);
        let (due, heard) = timing.resolve(Stamp::Now, false, timing.player_offset, status);
        let now = due.max(status.transport.now());
        let (forecast, editor) =
            (control.link.replica.forecast(), control.song.editor.without_history());
        let listings = table.sounds().map(|(id, sound, preset)| Listing {
            id,
            instrument: sound.name.clone(),
            preset: preset.clone(),
            came_with_song: sound.came_with_song,
            is_current: table.instruments.iter().any(|instrument| instrument.sound == id),
        });
        let (listings, number) = (listings.collect(), editor.song_number());
        drop(control);
        OpenSong { song: forecast.song(editor, now, heard.moment(now)), listings, number }
    }
}

/// Builds a song file that lists only the sounds that the song needs.
///
/// An instrument's current sound is listed under the instrument's name. If the song does not need
/// that sound, the instrument's last listed sound takes the name. Its other sounds are listed as
/// `instrument (preset)`.
fn file_of(mut song: Song, mut listings: Vec<Listing>) -> SongFile {
    let (played, controlled) = (song.instruments(), song.instruments_with_settings());
    let is_needed = |it: &Listing| {
        // A sampled instrument exists nowhere else, so it is saved even before it has notes.
        let is_own_work = controlled.contains(it.id) || it.preset.sampling().is_some();
        it.came_with_song || played.contains(it.id) || it.is_current && is_own_work
    };
    song.reset_settings(listings.extract_if(.., |it| !is_needed(it)).map(|it| it.id).collect());
    song.map_instruments(|id| InstrumentId(listings.partition_point(|it| it.id < id) as u8));

    let (mut instruments, mut earlier_sounds) = (vec![], Vec::<(Arc<str>, _)>::new());
    for Listing { id, instrument, preset, .. } in &listings {
        let own = listings.iter().filter(|other| other.instrument == *instrument);
        let mut name = instrument.clone();
        if own.max_by_key(|other| other.is_current).is_some_and(|main| main.id != *id) {
            name = numbered(&format!("{instrument} ({})", preset.name()), |name| {
                listings.iter().any(|other| *other.instrument == *name)
                    || earlier_sounds.iter().any(|(other, _)| **other == *name)
            });
            earlier_sounds.push((name.clone(), instrument.clone()));
        }
        instruments.push((name, Some(preset.clone())));
    }
    let mut file = SongFile::from_parts(song, instruments).with_earlier_sounds(earlier_sounds);
    file.sets_buses = true;
    file
}
