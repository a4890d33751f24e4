//! The results of the slow part of an action, which the control side then installs.

use std::sync::Arc;

use loop_core::{Clip, Delta, Edit, InstrumentId, PlayerNumber, Song};
use note_library::{Bank, Preset};

use super::samples::SampleCache;
use crate::{
    Error,
    action::SongFile,
    link::{FeedState, InputSource},
    prepared::Patch,
};

/// The data that was loaded for an action, ready to be sent to the audio thread.
pub(crate) enum Loaded {
    Instrument(LoadedInstrument),
    /// A song, with a patch for each of its instruments that has a preset.
    Song(Arc<SongFile>, Vec<Option<Patch>>, Renumbered),
    Edit(PrecomputedEdit),
    /// A bank, with its instruments, and one patch for all its cues and lines.
    Bank(Bank, Vec<LoadedInstrument>, Patch),
    /// A song whose clips have been stretched to its tempo, with its instruments.
    Soundtrack(Song, Vec<LoadedInstrument>),
    /// A source for the audio input. A feed comes with its state.
    Input(InputSource, Option<Arc<FeedState>>),
    /// A clip that is to become a recording of this section.
    Clip(Arc<str>, Clip),
    RemoteSound(LoadedInstrument),
    /// Other players' changes, with the engine's song at the time of loading and what they make of
    /// it.
    RemoteEdit(Arc<Delta>, Song, Song),
    /// The start of another player's take.
    Preview(PlayerNumber, Arc<Delta>),
}

/// A song whose notes use the instrument ids that the engine was expected to assign, as of the time
/// of loading.
pub(crate) struct Renumbered {
    pub ids: Vec<InstrumentId>,
    pub song: Song,
    /// The engine's song at the time of loading, if it held the same music.
    pub same_as: Option<Song>,
}

/// An edit whose slow part has been done on a copy of the engine's song.
pub(crate) struct PrecomputedEdit {
    song: Song,
    original: Edit,
    precomputed: Edit,
}

impl PrecomputedEdit {
    pub fn new(original: Edit, song: Song) -> Result<Self, Error> {
        Ok(Self { precomputed: original.clone().precompute(&song)?, original, song })
    }

    /// Returns the quick form of the edit, or the original if `song` has changed since the copy.
    pub fn edit_for(self, song: &Song) -> Edit {
        if song.is_clone_of(&self.song) { self.precomputed } else { self.original }
    }
}

impl Renumbered {
    pub fn new(file: &SongFile, ids: Vec<InstrumentId>) -> Self {
        let mut song = file.song().clone();
        song.forget_takes();
        // A log holds the song as text, so its notes must have the ids that reading gives them.
        song.renumber_notes();
        // An earlier sound may share its id with the instrument's current sound, which then keeps
        // its own settings.
        let shares_id = |id| ids.iter().filter(|&&other| other == id).count() > 1;
        let earlier = file
            .instruments()
            .zip(&ids)
            .zip(0..=u8::MAX)
            .filter(|&(((name, _), &id), _)| file.instrument_of(name) != name && shares_id(id));
        song.reset_settings(earlier.map(|(_, index)| InstrumentId(index)).collect());
        song.map_instruments(|id| ids[usize::from(id.0)]);
        Self { ids, song, same_as: None }
    }
}

pub(crate) struct LoadedInstrument {
    pub name: Arc<str>,
    pub preset: Preset,
    pub patch: Patch,
}

impl SampleCache {
    pub(crate) fn load_instrument(
        &self,
        name: &Arc<str>,
        preset: &Preset,
    ) -> Result<LoadedInstrument, Error> {
        let patch = self.prepare(preset.zones())?;
        Ok(LoadedInstrument { name: name.clone(), preset: preset.clone(), patch })
    }
}
