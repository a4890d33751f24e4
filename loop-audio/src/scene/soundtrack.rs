//! A song on a machine of its own, so that the player's song and history stay as they are.

use loop_core::{
    Change, Command, Editor, Frames, InstrumentId, Machine, PlayedNote, Report, SectionId, Signal,
    Song, Stage, When,
};

use super::Tag;
use crate::{
    dsp::BLOCK,
    render::sampler::{Sampler, VoiceStart},
    spatial::Route,
};

pub(crate) struct Soundtrack {
    /// Its clock stands still while the music is paused, so every note goes on where it was.
    machine: Machine,
    first: SectionId,
    pitched: Box<[bool]>,
}

struct MusicStage<'a> {
    sampler: Option<&'a mut Sampler>,
    pitched: &'a [bool],
    /// The output's frame less the machine's.
    lag: u64,
}

impl Soundtrack {
    /// A stopped soundtrack that repeats its arrangement. It allocates.
    pub fn new(song: &Song, pitched: Box<[bool]>, rate: u32) -> Result<Self, loop_core::Error> {
        let (mut song, mut editor) = (song.clone(), Editor::default());
        let mut arrangement = song.arrangement().clone();
        arrangement.repeat = true;
        song.set_arrangement(arrangement)?;
        editor.open(song);
        let first = editor.song().sections()[0].id();
        let mut machine = Machine::new(rate);
        if let Some(snapshot) = editor.take_snapshot() {
            machine.adopt(snapshot, &mut MusicStage { sampler: None, pitched: &pitched, lag: 0 });
        }
        Ok(Self { machine, first, pitched })
    }

    pub(super) fn set_rate(&mut self, rate: u32) {
        if rate != self.machine.transport().rate() {
            self.machine.set_rate(rate);
        }
    }

    /// Stops, and if `play` starts again from the beginning. The caller fades what still sounds.
    pub(super) fn rewind(&mut self, play: bool) {
        let changes = [Change::Stop, Change::Switch(self.first), Change::Arrange, Change::Play];
        let mut stage = MusicStage { sampler: None, pitched: &self.pitched, lag: 0 };
        for &change in &changes[..if play { 4 } else { 1 }] {
            let now = self.machine.transport().now().into();
            self.machine.run(Command::Change(When::Now, change), now, &mut stage);
        }
    }

    /// Plays the output's frames from `from` up to `until`.
    pub(super) fn advance(&mut self, from: Frames, until: Frames, sampler: &mut Sampler) {
        let lag = from.0 - self.machine.transport().now().0;
        let mut stage = MusicStage { sampler: Some(sampler), pitched: &self.pitched, lag };
        self.machine.advance(Frames(until.0 - lag), &mut stage);
    }
}

impl Stage for MusicStage<'_> {
    fn signal(&mut self, frame: Frames, signal: Signal) {
        let Some(sampler) = &mut self.sampler else { return };
        let offset = ((frame.0 + self.lag) % BLOCK as u64) as usize;
        match signal {
            Signal::Start(note, volume, pan) => {
                let PlayedNote { id, instrument, key, velocity, sustained, .. } = note;
                let start = VoiceStart {
                    note: Tag::soundtrack_note(id),
                    instrument,
                    key,
                    velocity,
                    sustained,
                    owner: None,
                    volume,
                    pan,
                    route: Route::default(),
                    tag: Tag::SOUNDTRACK,
                };
                sampler.start(offset, start);
            }
            Signal::Release(note) => sampler.release(offset, Tag::soundtrack_note(note.id)),
            _ => {}
        }
    }

    fn report(&mut self, _: Frames, _: Report) {}

    fn is_pitched(&self, instrument: InstrumentId) -> bool {
        self.pitched.get(usize::from(instrument.0)).is_some_and(|&pitched| pitched)
    }
}
