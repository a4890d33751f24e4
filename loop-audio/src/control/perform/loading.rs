//! Actions that bring in instruments, songs, banks and soundtracks.

use std::sync::{Arc, atomic::Ordering};

use loop_core::{Change, Command, InstrumentId, When};
use note_library::{Bank, PresetKind};

use super::{Control, Messages, SceneState};
use crate::{
    Error, SongFile,
    control::{
        loaded::{Loaded, LoadedInstrument},
        outbox::change,
        scene::Catalog,
    },
    link::{
        Message,
        patch::{Patch, PatchSlot},
    },
    scene::{SceneChange, Soundtrack, Table},
    spatial::SpaceChange,
};

impl Control {
    pub(super) fn install(&mut self, loaded: Loaded, out: &mut Messages) -> Result<(), Error> {
        match loaded {
            Loaded::Instrument(instrument) => self.install_instruments(vec![instrument], 0, out),
            Loaded::Song(file, instruments) => self.open(&file, instruments, out),
            Loaded::Bank(bank, instruments, patch) => {
                self.install_bank(&bank, instruments, patch, out)
            }
            Loaded::Soundtrack(file, instruments) => {
                self.install_soundtrack(&file, instruments, out)
            }
        }
    }

    /// Installs them if there is room for them, and for the messages that the caller will add.
    fn install_instruments(
        &mut self,
        instruments: Vec<LoadedInstrument>,
        more_messages: usize,
        out: &mut Messages,
    ) -> Result<(), Error> {
        self.outbox.check_room(instruments.len() + more_messages)?;
        self.rack.check_room(instruments.iter().map(|instrument| &*instrument.name), 0)?;
        out.extend(instruments.into_iter().map(|instrument| self.rack.install(instrument)));
        Ok(())
    }

    fn open(
        &mut self,
        file: &SongFile,
        instruments: Vec<LoadedInstrument>,
        out: &mut Messages,
    ) -> Result<(), Error> {
        for (name, _) in file.instruments().filter(|(_, preset)| preset.is_none()) {
            self.rack.find(name).map_err(|_| Error::NoPreset(name.to_string()))?;
        }
        self.install_instruments(instruments, 7, out)?;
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

    fn install_bank(
        &mut self,
        bank: &Bank,
        mut instruments: Vec<LoadedInstrument>,
        patch: Patch,
        out: &mut Messages,
    ) -> Result<(), Error> {
        // Loading a scene's sounds must not change what the player is playing.
        let rack = &self.rack;
        instruments.retain(|it| rack.find(&it.name).map_or(true, |id| rack.slot(id).from_a_bank));
        let brought: Vec<_> = instruments.iter().map(|it| it.name.clone()).collect();
        let replaced = usize::from(self.scene.catalog.bank.is_some());
        self.rack.check_room(instruments.iter().map(|it| &*it.name), replaced)?;
        self.install_instruments(instruments, 2, out)?;
        self.rack.retiring += replaced;
        self.rack.slots.iter_mut().for_each(|it| it.from_a_bank |= brought.contains(&it.name));

        let SceneState { catalog, names, numbers, .. } = &mut self.scene;
        let generation = catalog.generation + 1;
        let table = Table::new(bank, generation, |name| {
            *numbers.entry(name.clone()).or_insert_with(|| {
                names.push(name.clone());
                names.len() as u32 - 1
            })
        });
        *catalog = Arc::new(Catalog::new(bank, generation));
        self.outbox.gauges.triggers.generation.store(generation, Ordering::Relaxed);
        out.push(Message::ScenePatch(PatchSlot::Bank, Box::new(patch)));
        out.push(Message::Scene(SceneChange::Bank(Box::new(table))));
        Ok(())
    }

    fn install_soundtrack(
        &mut self,
        file: &SongFile,
        instruments: Vec<LoadedInstrument>,
        out: &mut Messages,
    ) -> Result<(), Error> {
        let replaced = self.scene.soundtrack_patches.min(instruments.len());
        self.outbox.check_room(instruments.len() + 1)?;
        self.rack.check_room([].into_iter(), replaced)?;
        let pitched = instruments.iter().map(|it| it.preset.kind() != PresetKind::Kit).collect();
        let soundtrack = Soundtrack::new(file.song(), pitched, self.status().transport.rate())?;

        self.rack.retiring += replaced;
        self.scene.soundtrack_patches += instruments.len() - replaced;
        self.scene.endless = true;
        out.extend(instruments.into_iter().zip(0..=u8::MAX).map(|(instrument, id)| {
            Message::ScenePatch(PatchSlot::Soundtrack(InstrumentId(id)), Box::new(instrument.patch))
        }));
        out.push(Message::Scene(SceneChange::Soundtrack(Some(Box::new(soundtrack)))));
        Ok(())
    }
}
