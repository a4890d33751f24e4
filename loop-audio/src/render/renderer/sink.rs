use loop_core::{
    Frames, InstrumentId, Key, MachineEvent, NoteId, Pan, Param, PlayedClip, PlayedNote, Report,
    Signal, Sink, Velocity, Volume,
};
use ringbuf::traits::Producer;

use crate::{
    link::{METRONOME, Notification, Part, RenderEnd, Tag},
    render::{
        sampler::{VoiceChange, VoiceStart, Voices},
        scene::{SceneContext, ScenePlayer},
        signal_chain::{SignalChain, offset_in_block},
    },
};

/// The metronome's sounds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clicks {
    pub accent: Key,
    pub beat: Key,
    pub velocity: Velocity,
}

/// Passes the loop machine's signals and reports on to the sampler, the scene and the game.
pub(super) struct SamplerSink {
    pub chain: SignalChain,
    pub scene: ScenePlayer,
    pub link: RenderEnd,
    pub pitched: [bool; 256],
    pub clicks: Clicks,
    pub cycle: u64,
    pub silent_from: u64,
}

impl SamplerSink {
    /// Returns the scene player, and a context in which it can act at `frame`.
    pub fn scene_at(&mut self, frame: Frames) -> (&mut ScenePlayer, SceneContext<'_>) {
        let Self { chain, scene, link, .. } = self;
        let gates = scene.gates;
        (scene, SceneContext { chain, link, frame, gates })
    }

    fn start(&mut self, offset: usize, note: PlayedNote, volume: Volume, pan: Pan) {
        if !self.scene.gates.sound {
            return;
        }
        let silent = self.cycle >= self.silent_from;
        let volume = if silent { Volume::SILENT } else { volume };
        let pitched = self.is_pitched(note.instrument);
        let route = self.chain.space.route(note.instrument, note.recording, pitched);
        self.chain.start(offset, VoiceStart::new(note, volume, pan, route));
    }

    fn click(&mut self, offset: usize, accent: bool) {
        let note = PlayedNote {
            id: NoteId(u64::MAX),
            instrument: METRONOME,
            key: if accent { self.clicks.accent } else { self.clicks.beat },
            switch: None,
            velocity: self.clicks.velocity,
            sustained: false,
            recording: None,
            group: Default::default(),
            lag: 0.0,
        };
        self.start(offset, note, Volume::default(), Pan::default());
    }
}

impl Sink for SamplerSink {
    fn signal(&mut self, frame: Frames, signal: Signal) {
        let offset = offset_in_block(frame);
        match signal {
            Signal::Start(note, volume, pan) => {
                self.start(offset, note, volume, pan);
                self.link.announce(frame, Notification::Start(note));
            }
            Signal::Release(note) => {
                self.chain.change(offset, Voices::OfNote(note.id), VoiceChange::Release);
                self.link.announce(frame, Notification::Release(note));
            }
            Signal::Silence(recording) => {
                let seconds = Param::Mute.spec().glide_seconds;
                self.chain.change(
                    offset,
                    Voices::OfRecording(recording),
                    VoiceChange::FadeOut { seconds },
                );
            }
            Signal::Mix(recording, volume, pan) => {
                self.chain.change(
                    offset,
                    Voices::OfRecording(recording),
                    VoiceChange::Mix(volume, pan),
                );
            }
            Signal::Express(subject, expression, value) => {
                self.chain.express(offset, (Part::Notes, subject), (expression, value))
            }
            Signal::Pulse(count) => self.link.announce(frame, Notification::Pulse(count)),
            Signal::Click { accent } => self.click(offset, accent),
            Signal::Machine(event) => {
                match event {
                    MachineEvent::Cycle(cycle) => self.cycle = cycle,
                    MachineEvent::Tempo(it) => self.chain.mixer.set_tempo(it),
                    _ => {}
                }
                self.link.announce(frame, Notification::Machine(event));
                let (scene, mut context) = self.scene_at(frame);
                scene.follow(event, &mut context);
            }
        }
    }

    fn list_clip(&mut self, frame: Frames, clip: PlayedClip) {
        if self.scene.gates.sound && self.cycle < self.silent_from {
            self.chain.list_clip(frame, Tag::NOTES, Some(clip));
        }
    }

    fn end_clip_list(&mut self, frame: Frames) {
        self.chain.list_clip(frame, Tag::NOTES, None);
    }

    fn report(&mut self, frame: Frames, report: Report) {
        let pushed = self.link.reports.try_push((frame, report));
        debug_assert!(pushed.is_ok(), "the queue of reports is sized never to fill");
    }

    fn is_pitched(&self, instrument: InstrumentId) -> bool {
        self.pitched[usize::from(instrument.0)]
    }
}
