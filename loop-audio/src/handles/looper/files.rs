//! Opening and saving songs.

use std::{path::Path, sync::Arc};

use loop_core::{InstrumentId, Song, When};
use note_library::Preset;

use super::Looper;
use crate::{
    Error,
    action::{Action, SongFile},
    control::{Control, Stamp, numbered},
};

/// One of the engine's sounds, as a song file may list it.
struct Listing {
    id: InstrumentId,
    instrument: Arc<str>,
    preset: Preset,
    came_with_song: bool,
    /// Whether its instrument plays it now.
    is_present: bool,
}

impl Looper {
    /// Stops, and starts over with a song.
    ///
    /// One step of undo brings back the last song that was left with
    /// [unsaved work](Self::has_unsaved_work). If there is none, opening clears the history.
    ///
    /// An instrument that the engine already has under the same name keeps its handles and its
    /// channel, and gets the song's preset.
    pub fn open(&self, song: SongFile) -> Result<(), Error> {
        self.engine.perform(Action::Open(Arc::new(song)))
    }

    /// [Opens](Self::open) a song file. If that fails, the present song plays on.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.open(SongFile::load(path)?)
    }

    /// Saves [all that has been played](Self::song_with_takes). A failure or a crash leaves an
    /// existing file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (song, listings) = self.song_and_sounds();
        file_of(song.clone(), listings).save(path)?;
        let mut control = self.engine.control();
        if *control.song.editor.song() == song {
            // Marking sends nothing to the audio thread, so it is never refused.
            control.perform(Action::MarkSaved, When::Now, Stamp::Now)?;
        }
        Ok(())
    }

    /// Whether the song has recordings or a take with notes, and has changed since it was opened or
    /// saved.
    ///
    /// A game that stores a [`song_file`](Self::song_file) by itself says so with
    /// [`Action::MarkSaved`].
    pub fn has_unsaved_work(&self) -> bool {
        let Control { song, link, .. } = &mut *self.engine.control();
        song.has_unsaved_work(link)
    }

    /// The song with every note that has been played into a take or captured, whether or not the
    /// audio thread has got to it. A key that is down has its length so far, and a free take is
    /// fitted as if it ended now. The take itself goes on unchanged.
    pub fn song_with_takes(&self) -> Song {
        self.song_and_sounds().0
    }

    /// The [song with its takes](Self::song_with_takes), ready to save. It lists the instruments
    /// that have notes, and those that the song was opened with.
    pub fn song_file(&self) -> SongFile {
        let (song, listings) = self.song_and_sounds();
        file_of(song, listings)
    }

    fn song_and_sounds(&self) -> (Song, Vec<Listing>) {
        let control = self.engine.control();
        let (timing, status, instruments) =
            (&control.timing, control.status(), &control.instruments);
        let (due, heard) = timing.resolve(Stamp::Now, false, timing.player_offset, status);
        let now = due.max(status.transport.now());
        let (forecast, editor) =
            (control.link.replica.forecast(), control.song.editor.without_history());
        let listings = instruments.sounds().map(|(id, sound, preset)| Listing {
            id,
            instrument: sound.name.clone(),
            preset: preset.clone(),
            came_with_song: sound.came_with_song,
            is_present: instruments.instruments.iter().any(|instrument| instrument.sound == id),
        });
        let listings = listings.collect();
        drop(control);
        (forecast.song(editor, now, heard.moment(now)), listings)
    }
}

/// Lists the sounds that the song needs. An instrument's name goes to its present sound or, if that
/// is not needed, to its last. Its other sounds get their preset's name in brackets.
fn file_of(mut song: Song, mut listings: Vec<Listing>) -> SongFile {
    let played = song.instruments();
    listings.retain(|listing| listing.came_with_song || played.contains(listing.id));
    song.map_instruments(|id| InstrumentId(listings.partition_point(|it| it.id < id) as u8));

    let (mut instruments, mut earlier_sounds) = (vec![], Vec::<(Arc<str>, _)>::new());
    for Listing { id, instrument, preset, .. } in &listings {
        let own = listings.iter().filter(|other| other.instrument == *instrument);
        let mut name = instrument.clone();
        if own.max_by_key(|other| other.is_present).is_some_and(|main| main.id != *id) {
            name = numbered(&format!("{instrument} ({})", preset.name()), |name| {
                listings.iter().any(|other| *other.instrument == *name)
                    || earlier_sounds.iter().any(|(other, _)| **other == *name)
            });
            earlier_sounds.push((name.clone(), instrument.clone()));
        }
        instruments.push((name, Some(preset.clone())));
    }
    SongFile::from_parts(song, instruments).with_earlier_sounds(earlier_sounds)
}
