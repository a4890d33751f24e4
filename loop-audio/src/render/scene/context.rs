//! Starting and fading a scene's voices.

use loop_core::{Frames, InstrumentId, Key, NoteId, Pan, Velocity, Volume};
use note_library::{Bus, Role};

use super::chooser::{Choice, LinePlayer};
use crate::{
    link::{Notification, Part, RenderEnd, Started, Tag},
    prepared::{FADE_SECONDS, Line},
    render::{
        sampler::{BankSound, Progress, VoiceChange, VoiceStart, Voices},
        signal_chain::{SignalChain, offset_in_block},
        space::Route,
    },
};

pub(super) const STOP_SECONDS: f32 = 0.03;
pub(super) const PAUSE_SECONDS: f32 = 0.01;

/// The parts of the renderer that the scene acts on, and the frame at which it acts.
pub(crate) struct SceneContext<'a> {
    pub chain: &'a mut SignalChain,
    pub link: &'a mut RenderEnd,
    pub frame: Frames,
    pub gates: Gates,
}

/// The switches that mute or pause the scene's sounds.
#[derive(Clone, Copy)]
pub(crate) struct Gates {
    pub sound: bool,
    pub music_paused: bool,
    pub paused: bool,
    /// The number of times that the scene has been paused.
    pub pauses: u32,
}

impl Gates {
    /// Returns whether a voice with this tag should be paused. A looping cue would never finish, so
    /// it is paused while the sound is off.
    pub(super) fn should_pause(self, tag: Tag) -> bool {
        let muted = !self.sound && tag.endless && matches!(tag.part, Part::Cue(_));
        let scene_paused = self.paused && tag.played_in_pause != Some(self.pauses);
        let paused = scene_paused || (self.music_paused && tag.bus == Bus::Music);
        tag.part != Part::Notes && (muted || paused)
    }
}

impl SceneContext<'_> {
    pub(super) fn offset(&self) -> usize {
        offset_in_block(self.frame)
    }

    pub(super) fn fade(&mut self, seconds: f32, which: impl Fn(Tag) -> bool) {
        self.change(Voices::Matching(&|_, tag| which(tag)), VoiceChange::FadeOut { seconds });
        self.chain.clips.fade_out(self.frame, seconds, which);
    }

    pub(super) fn fade_note(&mut self, note: NoteId, seconds: f32) {
        self.change(Voices::OfNote(note), VoiceChange::FadeOut { seconds });
    }

    pub(super) fn change(&mut self, voices: Voices, change: VoiceChange) {
        self.chain.change(self.offset(), voices, change);
    }

    pub(super) fn rate(&self) -> f32 {
        self.chain.sampler.rate()
    }

    pub(super) fn announce(&mut self, notification: Notification) {
        self.link.announce(self.frame, notification);
    }

    /// Starts the voices of a sound of the bank.
    pub(super) fn start_voices(
        &mut self,
        (note, tag, route): (NoteId, Tag, Route),
        (volume, pan): (f32, Pan),
        sound: (&BankSound, Option<Progress>),
    ) {
        let Ok(velocity) = Velocity::new(1.0) else { return };
        let start = VoiceStart {
            note,
            instrument: InstrumentId(0),
            key: Key::LOWEST,
            velocity,
            switch: None,
            sustained: false,
            owner: None,
            group: Default::default(),
            volume: Volume::new(volume).unwrap_or(Volume::SILENT),
            pan,
            route,
            tag,
        };
        self.chain.start_from_bank(self.offset(), start, sound);
    }
}

impl LinePlayer for SceneContext<'_> {
    fn start(&mut self, index: usize, line: &Line, choice: Choice) {
        let (role, bus) = (line.rules.role, line.rules.bus);
        let tag = Tag { part: Part::Line(index as u32), bus, endless: role.loops(), ..Tag::NOTES };
        let starts_paused = self.gates.should_pause(tag);
        if starts_paused && matches!(role, Role::Ambient { .. }) {
            return;
        }
        let (offset, space) = (self.offset(), &mut self.chain.space);
        let scatter = |(angle, metres)| space.scatter(bus, offset, angle, metres);
        let route = choice.place.map(scatter).unwrap_or_default();
        let (note, sound) = (Tag::LINE_NOTE, BankSound { zones: line.zones.clone(), plays: None });
        let (volume, pan) = (choice.volume, Pan::new(choice.pan).unwrap_or_default());
        self.start_voices((note, tag, route), (volume, pan), (&sound, None));
        if starts_paused {
            let is_new = |_, other: Tag| other.part == tag.part;
            self.change(Voices::Matching(&is_new), VoiceChange::Pause { seconds: 0.0 });
        }
        let started = Started { note, name: line.name, line: Some(line.number), volume, pan };
        self.announce(Notification::Scene(started));
    }

    fn stop(&mut self, index: usize) {
        self.fade(FADE_SECONDS, |tag| tag.part == Part::Line(index as u32));
    }

    fn sounding_layers(&mut self, index: usize) -> usize {
        self.chain.sampler.count(Voices::Matching(&|_, tag| tag.part == Part::Line(index as u32)))
    }

    fn free_voices(&self) -> usize {
        self.chain.sampler.room()
    }
}
