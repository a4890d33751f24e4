use loop_core::{
    Frames, InstrumentId, Key, MachineEvent, NoteId, Pan, PlayedNote, Report, Signal, Stage,
    Velocity, Volume,
};
use ringbuf::traits::Producer;

use super::sampler::{Sampler, VoiceStart};
use crate::{
    dsp::BLOCK,
    link::{METRONOME, News, RenderEnd},
    scene::{Deck, MixerChange, ScenePlayer, Tag},
};

/// The metronome's sounds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clicks {
    pub accent: Key,
    pub beat: Key,
    pub velocity: Velocity,
}

/// Carries what the machine does to the sampler and to the game.
pub(super) struct SamplerStage {
    pub sampler: Sampler,
    pub scene: ScenePlayer,
    pub link: RenderEnd,
    pub pitched: [bool; 256],
    pub clicks: Clicks,
    pub cycle: u64,
    pub silent_from: u64,
}

impl SamplerStage {
    /// The scene, and what it plays on at a frame.
    pub fn scene_at(&mut self, frame: Frames) -> (&mut ScenePlayer, Deck<'_>) {
        let Self { sampler, scene, link, .. } = self;
        let gates = scene.gates;
        (scene, Deck { sampler, link, frame, gates })
    }

    fn start(&mut self, offset: usize, note: PlayedNote, volume: Volume, pan: Pan) {
        if !self.scene.gates.sound {
            return;
        }
        let PlayedNote { id, instrument, key, velocity, sustained, recording: owner } = note;
        let silent = self.cycle >= self.silent_from;
        let volume = if silent { Volume::SILENT } else { volume };
        let pitched = self.is_pitched(instrument);
        let route = self.sampler.mixer().space(Tag::NOTES.bus).route(instrument, owner, pitched);
        let start = VoiceStart {
            note: id,
            instrument,
            key,
            velocity,
            sustained,
            owner,
            volume,
            pan,
            route,
            tag: Tag::NOTES,
        };
        self.sampler.start(offset, start);
    }

    fn click(&mut self, offset: usize, accent: bool) {
        let note = PlayedNote {
            id: NoteId(u64::MAX),
            instrument: METRONOME,
            key: if accent { self.clicks.accent } else { self.clicks.beat },
            velocity: self.clicks.velocity,
            sustained: false,
            recording: None,
        };
        self.start(offset, note, Volume::default(), Pan::default());
    }
}

impl Stage for SamplerStage {
    fn signal(&mut self, frame: Frames, signal: Signal) {
        let offset = (frame.0 % BLOCK as u64) as usize;
        match signal {
            Signal::Start(note, volume, pan) => {
                self.start(offset, note, volume, pan);
                self.link.announce(frame, News::Start(note));
            }
            Signal::Release(note) => {
                self.sampler.release(offset, note.id);
                self.link.announce(frame, News::Release(note));
            }
            Signal::Silence(recording) => self.sampler.silence(offset, recording),
            Signal::Mix(recording, volume, pan) => {
                self.sampler.set_mix(offset, recording, volume, pan);
            }
            Signal::Click { accent } => self.click(offset, accent),
            Signal::Machine(event) => {
                match event {
                    MachineEvent::Cycle(cycle) => self.cycle = cycle,
                    MachineEvent::Tempo(it) => self.sampler.mixer().change(MixerChange::Tempo(it)),
                    _ => {}
                }
                self.link.announce(frame, News::Machine(event));
                let (scene, mut deck) = self.scene_at(frame);
                scene.follow(event, &mut deck);
            }
        }
    }

    fn report(&mut self, frame: Frames, report: Report) {
        let pushed = self.link.journal.try_push((frame, report));
        debug_assert!(pushed.is_ok(), "the journal is sized never to fill");
    }

    fn is_pitched(&self, instrument: InstrumentId) -> bool {
        self.pitched[usize::from(instrument.0)]
    }
}
