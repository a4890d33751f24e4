//! Actions that bring in instruments, songs, banks and soundtracks.

use std::sync::{Arc, atomic::Ordering};

use loop_core::InstrumentId;
use note_library::Bank;

use super::{Control, Messages, SceneState};
use crate::{
    Action, Error, SongFile,
    control::{
        loaded::{Loaded, LoadedInstrument},
        rack::{Provider, is_pitched},
        scene::Catalog,
    },
    link::{
        Message,
        patch::{Patch, PatchSlot},
    },
    scene::{SceneChange, Soundtrack, Table},
};

impl Control {
    pub(super) fn install(
        &mut self,
        action: &Action,
        loaded: Loaded,
        out: &mut Messages,
    ) -> Result<(), Error> {
        match loaded {
            Loaded::Instrument(instrument) => {
                self.install_instruments(vec![instrument], Provider::Game, 0, out)
            }
            Loaded::Song(file, patches, song) => self.open(&file, patches, song, out),
            Loaded::Edit(prepared) => self.edit_song(action, Some(prepared), out),
            Loaded::Bank(bank, instruments, patch) => {
                self.install_bank(&bank, instruments, patch, out)
            }
            Loaded::Soundtrack(file, instruments) => {
                self.install_soundtrack(&file, instruments, out)
            }
        }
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
        instruments
            .retain(|it| rack.find(&it.name).map_or(true, |it| it.provider == Provider::Bank));
        self.install_instruments(instruments, Provider::Bank, 2, out)?;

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
        self.outbox.check_room(instruments.len() + 1)?;
        let pitched = instruments.iter().map(|it| is_pitched(&it.preset)).collect();
        let soundtrack = Soundtrack::new(file.song(), pitched, self.status().transport.rate())?;

        self.scene.endless = true;
        out.extend(instruments.into_iter().zip(0..=u8::MAX).map(|(instrument, id)| {
            Message::ScenePatch(PatchSlot::Soundtrack(InstrumentId(id)), Box::new(instrument.patch))
        }));
        out.push(Message::Scene(SceneChange::Soundtrack(Some(Box::new(soundtrack)))));
        Ok(())
    }
}
