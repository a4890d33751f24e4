//! Actions that bring in instruments and songs.

use std::sync::Arc;

use loop_core::{Change, Command, When};
use note_library::Preset;

use super::{Control, Messages};
use crate::{
    Error, SongFile,
    control::outbox::change,
    link::{Message, patch::Patch},
    spatial::SpaceChange,
};

/// An instrument whose samples have been loaded, away from the lock.
pub(in crate::control) struct Prepared {
    pub name: Arc<str>,
    pub preset: Preset,
    pub patch: Patch,
}

impl Control {
    pub(super) fn install(
        &mut self,
        prepared: Vec<Prepared>,
        more: usize,
        out: &mut Messages,
    ) -> Result<(), Error> {
        self.outbox.check_room(prepared.len() + more)?;
        self.rack.check_room(prepared.iter().map(|instrument| &*instrument.name), 0)?;
        for Prepared { name, preset, patch } in prepared {
            out.push(self.rack.install(&name, &preset, patch));
        }
        Ok(())
    }

    pub(super) fn open(
        &mut self,
        file: &SongFile,
        prepared: Vec<Prepared>,
        out: &mut Messages,
    ) -> Result<(), Error> {
        for (name, _) in file.instruments().filter(|(_, preset)| preset.is_none()) {
            self.rack.find(name).map_err(|_| Error::NoPreset(name.to_string()))?;
        }
        self.install(prepared, 7, out)?;
        let ids = file.instruments().map(|(name, _)| self.rack.find(name));
        let ids = ids.collect::<Result<Vec<_>, _>>()?;
        let mut song = file.song().clone();
        song.map_instruments(|id| ids[usize::from(id.0)]);
        let first = song.sections()[0].id();
        self.editor.open(song);
        self.emitters.forget_recordings();

        out.extend([Command::CancelTake, Command::CancelQueued].map(Message::Command));
        out.push(change(When::Now, Change::Stop));
        out.push(Message::Space(SpaceChange::ForgetRecordings));
        out.extend(self.editor.take_snapshot().map(Message::Snapshot));
        out.extend([Change::Switch(first), Change::Arrange].map(|it| change(When::Now, it)));
        Ok(())
    }
}
