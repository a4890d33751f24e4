//! Applies the game's changes to the scene, and runs the scene's timers.

use loop_core::{Frames, MachineEvent, Signal, Subject, When};
use note_library::Bus;

use super::{
    chooser::Chooser,
    context::{Gates, PAUSE_SECONDS, STOP_SECONDS, SceneContext},
    cues::Cues,
};
use crate::{
    link::{Garbage, Pair, Part, SceneChange, Tag, Trigger},
    prepared::{BankTable, FADE_SECONDS, Soundtrack, SoundtrackOutput},
    render::{
        sampler::{ChunkStatus, VoiceChange, VoiceStart, Voices},
        signal_chain::{SignalChain, offset_in_block},
        space::Route,
    },
};

/// The number of random draws in a second. At each draw, every ambient line has a chance to start.
const DRAWS_A_SECOND: u64 = 4;
/// Lines that loop and have lost a voice are restarted once in this many draws. That is seldom enough that a
/// damaged file does not stutter.
const DRAWS_BETWEEN_RESTARTS: u64 = 8;

pub(crate) struct ScenePlayer {
    pub gates: Gates,
    table: Box<BankTable>,
    cues: Cues,
    chooser: Chooser,
    soundtrack: Option<Box<Soundtrack>>,
    /// The frame up to which the scene has played.
    now: Frames,
    /// The frame from which draws are counted. Counting from a fixed frame avoids rounding drift at
    /// any rate.
    first_draw: Frames,
    draws: u64,
    rate: u32,
}

impl ScenePlayer {
    pub fn new(rate: u32, seed: u64) -> Self {
        Self {
            gates: Gates { sound: true, music_paused: false, paused: false, pauses: 0 },
            table: Box::default(),
            cues: Cues::new(seed),
            chooser: Chooser::new(seed),
            soundtrack: None,
            now: Frames(0),
            first_draw: Frames(0),
            draws: 0,
            rate,
        }
    }

    pub fn set_rate(&mut self, rate: u32) {
        let stretch = f64::from(rate) / f64::from(self.rate);
        self.table.stretch_cooldowns(self.now, stretch);
        self.cues.stretch(self.now, stretch);
        (self.rate, self.first_draw, self.draws) = (rate, self.now, 0);
        self.soundtrack.iter_mut().for_each(|soundtrack| soundtrack.set_rate(rate));
    }

    pub fn begin_block(&mut self, context: &mut SceneContext) {
        self.cues.begin_block(context);
        if self.chooser.waits_for_over() {
            self.chooser.follow_over(&mut self.table, context);
        }
    }

    /// Returns whether the cues that are about to resume have the chunks that they need.
    pub fn chunk_status(&mut self, context: &mut SceneContext) -> ChunkStatus {
        self.cues.chunk_status(context)
    }

    /// Returns the frame of the next random draw for ambient lines.
    pub fn next_draw(&self) -> Frames {
        Frames(self.first_draw.0 + (self.draws + 1) * u64::from(self.rate) / DRAWS_A_SECOND)
    }

    pub fn draw(&mut self, context: &mut SceneContext) {
        self.draws += 1;
        if !self.gates.paused {
            self.chooser.draw(&self.table, context);
            if self.draws.is_multiple_of(DRAWS_BETWEEN_RESTARTS) {
                self.chooser.restart_loops(&self.table, context);
            }
        }
    }

    /// Plays the soundtrack's frames before `until`.
    pub fn advance(&mut self, until: Frames, chain: &mut SignalChain) {
        let from = std::mem::replace(&mut self.now, until);
        if let Some(soundtrack) = &mut self.soundtrack
            && !self.gates.should_pause(Tag::SOUNDTRACK)
        {
            soundtrack.advance(from, until, |frame, output| match output {
                SoundtrackOutput::Signal(signal) => play_soundtrack(chain, frame, signal),
                SoundtrackOutput::Clip(clip) => chain.list_clip(frame, Tag::SOUNDTRACK, clip),
            });
        }
    }

    /// Plays the cues that were waiting for the beat, bar or cycle that `event` marks.
    pub fn follow(&mut self, event: MachineEvent, context: &mut SceneContext) {
        let boundary = match event {
            MachineEvent::Tick { beat: 0, .. } => When::NextBar,
            MachineEvent::Tick { .. } => When::NextBeat,
            MachineEvent::Pause if self.gates.paused => return,
            // Once the loop has stopped or paused no beat will come, so play every waiting cue.
            MachineEvent::Cycle(_) | MachineEvent::Stop | MachineEvent::Pause => When::NextCycle,
            _ => return,
        };
        self.cues.play_waiting(boundary, &mut self.table, context);
    }

    /// Applies a change, and returns any memory that it replaced, for another thread to free.
    pub fn change(&mut self, change: SceneChange, context: &mut SceneContext) -> Option<Garbage> {
        let mut garbage = None;
        match change {
            SceneChange::Trigger(Trigger::Play(note, play)) => {
                self.cues.play(note, play, &mut self.table, context);
                return None;
            }
            SceneChange::Trigger(Trigger::Change(note, change)) => {
                self.cues.change(note, change, context);
                return None;
            }
            SceneChange::Trigger(Trigger::Stop(note)) => {
                self.cues.stop(note, STOP_SECONDS, context)
            }
            SceneChange::StopEvery(cue) => {
                let is_of_cue = |tag: Tag| tag.part == Part::Cue(cue.into());
                self.cues.stop_all(STOP_SECONDS, |cue| is_of_cue(cue.tag), context);
            }
            SceneChange::Bank(table) => {
                context.fade(FADE_SECONDS, |tag| matches!(tag.part, Part::Line(_)));
                self.cues.stop_all(FADE_SECONDS, |_| true, context);
                self.chooser.clear();
                return Some(Garbage::BankTable(std::mem::replace(&mut self.table, table)));
            }
            SceneChange::Schemes(pair) => self.chooser.set_schemes(pair, &self.table),
            SceneChange::Set(change) => self.chooser.set(change),
            SceneChange::Combat(on) => self.chooser.combat = on,
            SceneChange::Soundtrack(new) => garbage = self.set_soundtrack(new, context),
            SceneChange::Sound(on) if on != self.gates.sound => {
                self.chooser.sound = on;
                self.set_gates(Gates { sound: on, ..self.gates }, context);
                context.fade(STOP_SECONDS, |tag| match tag.part {
                    Part::Line(_) => !on && (tag.endless || tag.bus == Bus::Music),
                    part => part == Part::Soundtrack,
                });
                self.soundtrack.iter_mut().for_each(|soundtrack| soundtrack.rewind(on));
            }
            SceneChange::Sound(_) => {}
            SceneChange::PauseMusic(on) => {
                self.set_gates(Gates { music_paused: on, ..self.gates }, context);
            }
            SceneChange::Pause(on) => {
                let pauses = self.gates.pauses.wrapping_add((on && !self.gates.paused).into());
                self.set_gates(Gates { paused: on, pauses, ..self.gates }, context);
            }
            SceneChange::Stop => {
                let gates = self.gates;
                context.fade(FADE_SECONDS, |tag| tag.endless || gates.should_pause(tag));
                self.gates = Gates { music_paused: false, paused: false, ..gates };
                self.cues.stop_all(FADE_SECONDS, |cue| cue.may_never_end(), context);
                self.chooser.set_schemes(Pair::default(), &self.table);
                self.chooser.combat = false;
                garbage = self.set_soundtrack(None, context);
            }
        }
        self.chooser.settle(&mut self.table, context);
        garbage
    }

    fn set_soundtrack(
        &mut self,
        new: Option<Box<Soundtrack>>,
        context: &mut SceneContext,
    ) -> Option<Garbage> {
        context.fade(FADE_SECONDS, |tag| tag.part == Part::Soundtrack);
        context.chain.sampler.forget_players(Part::Soundtrack);
        let old = std::mem::replace(&mut self.soundtrack, new);
        if let Some(soundtrack) = &mut self.soundtrack {
            soundtrack.set_rate(self.rate);
            soundtrack.rewind(self.gates.sound);
        }
        old.map(Garbage::Soundtrack)
    }

    fn set_gates(&mut self, gates: Gates, context: &mut SceneContext) {
        let old = std::mem::replace(&mut self.gates, gates);
        context.gates = gates;
        let seconds = PAUSE_SECONDS;
        // The game may also have paused a cue by itself, so each cue decides for its own voices.
        self.cues.follow_gates(context);
        let is_paused =
            |gates: Gates, tag: Tag| gates.should_pause(tag) && !matches!(tag.part, Part::Cue(_));
        let pauses = |_, tag| is_paused(gates, tag) && !is_paused(old, tag);
        context.change(Voices::Matching(&pauses), VoiceChange::Pause { seconds });
        let resumes = |_, tag| is_paused(old, tag) && !is_paused(gates, tag);
        context.change(Voices::Matching(&resumes), VoiceChange::Resume { seconds });
        // A clip's voice ends at a pause, and another starts when the soundtrack resumes.
        context.chain.clips.fade_out(context.frame, seconds, |tag| gates.should_pause(tag));
        self.soundtrack.iter_mut().for_each(|soundtrack| soundtrack.repeat_clip_list());
    }
}

/// Starts, moves or releases the soundtrack's notes.
fn play_soundtrack(chain: &mut SignalChain, frame: Frames, signal: Signal) {
    let offset = offset_in_block(frame);
    match signal {
        Signal::Start(note, volume, pan) => {
            let start = VoiceStart {
                note: Tag::soundtrack_note(note.id),
                tag: Tag::SOUNDTRACK,
                ..VoiceStart::new(note, volume, pan, Route::default())
            };
            chain.start(offset, start);
        }
        Signal::Release(note) => {
            let voices = Voices::OfNote(Tag::soundtrack_note(note.id));
            chain.change(offset, voices, VoiceChange::Release);
        }
        Signal::Express(subject, expression, value) => {
            let subject = match subject {
                Subject::Note(note) => Subject::Note(Tag::soundtrack_note(note)),
                subject => subject,
            };
            chain.express(offset, (Part::Soundtrack, subject), (expression, value));
        }
        _ => {}
    }
}
