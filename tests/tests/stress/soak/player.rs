//! The game's side of the soak test: the handles that it holds, and the timing of its commands.

use loop_audio::{
    Action, Bank, Bpm, Config, Emitter, Engine, Error, HeldNote, Instrument, Looper, PlayingCue,
    Preset, Recording, RecordingId, Scene, SectionId,
};
use loopwood_tests::Random;

use super::{
    commands::COMMANDS,
    output::{OutputChecker, RATE},
};

const QUEUE: usize = 512;
/// The most notes to keep in the song. Beyond this the largest recordings are deleted, so that the
/// song itself does not make memory grow.
const SONG_NOTES: usize = 200;
/// A late note can finish a take this long after the take's section was deleted. The take is then
/// deleted with the section.
const LATE_SECONDS: f64 = 0.3;

/// A played note: its instrument, its key, the bits of its velocity, and whether it is sustained.
pub type Stroke = (String, u8, u32, bool);

pub struct Player {
    pub engine: Engine,
    pub looper: Looper,
    pub scene: Scene,
    pub output: OutputChecker,
    /// A kit, then keyboards.
    pub instruments: [Instrument; 3],
    pub keyboards: [Preset; 3],
    pub held: Vec<HeldNote>,
    pub emitters: Vec<Emitter>,
    pub cues: Vec<PlayingCue>,
    /// The notes that the engine accepted since this was last cleared.
    pub strokes: Vec<Stroke>,
    /// The recordings that commands leave alone.
    pub protected: Vec<RecordingId>,
    /// At least this many edits can be undone before a protected recording would be.
    pub undoable_edits: u32,
    /// The time of the last undo, in seconds.
    pub last_undo: Option<f64>,
    /// The sections that were recently removed, each with the time of its removal in seconds.
    removed: Vec<(SectionId, f64)>,
    /// Takes that were announced as finished but are not in the song, each with the time in
    /// seconds.
    pub lost: Vec<(RecordingId, f64)>,
    pub commands: u64,
    pub refused: u64,
    pub floods: u64,
    /// The number of times that the engine accepted each of the [`COMMANDS`].
    pub accepted: Vec<u64>,
    /// Indices into [`COMMANDS`], each repeated as often as its command's weight.
    weighted_commands: Vec<usize>,
    random: Random,
}

impl Player {
    pub fn new(seed: u64) -> Self {
        let (rate, voices, commands, events) = (RATE, 8, QUEUE, 2048);
        let config = Config { rate, voices, seed, commands, events, ..Config::default() };
        let (engine, renderer) = Engine::new(config).unwrap();
        let preset = |name| Preset::builtin(name).unwrap();
        let add = |name| engine.add_instrument(preset(name)).unwrap();
        let repeated = |index: usize| std::iter::repeat_n(index, COMMANDS[index].weight);
        Self {
            looper: engine.looper(),
            scene: engine.load_bank(&Bank::builtin("forest").unwrap()).unwrap(),
            output: OutputChecker::new(&engine, renderer),
            instruments: ["kit", "triangle", "pulse-25"].map(add),
            keyboards: ["triangle", "pulse-25", "pulse-50"].map(preset),
            held: vec![],
            emitters: vec![engine.add_emitter([0.0; 3]).unwrap()],
            cues: vec![],
            strokes: vec![],
            protected: vec![],
            last_undo: None,
            undoable_edits: 0,
            removed: vec![],
            lost: vec![],
            commands: 0,
            refused: 0,
            floods: 0,
            accepted: vec![0; COMMANDS.len()],
            weighted_commands: (0..COMMANDS.len()).flat_map(repeated).collect(),
            random: Random(seed),
            engine,
        }
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.random.fraction() as f32
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.random.fraction() * count as f64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Gives one random command. While `counting`, it picks only commands that leave takes alone.
    pub fn command(&mut self, counting: bool) {
        let index = loop {
            let drawn = self.below(self.weighted_commands.len());
            if !counting || COMMANDS[self.weighted_commands[drawn]].leaves_takes_alone {
                break self.weighted_commands[drawn];
            }
        };
        self.commands += 1;
        match (COMMANDS[index].run)(self) {
            Ok(()) => self.accepted[index] += 1,
            Err(Error::QueueFull | Error::Song(_) | Error::TooMany { .. }) => self.refused += 1,
            Err(error) => panic!("{}: {error}", COMMANDS[index].name),
        }
    }

    /// Gives commands without rendering until the queue is full, and then gives a hundred more.
    pub fn flood(&mut self, counting: bool) {
        let dropped = |engine: &Engine| engine.stats().dropped_commands;
        self.floods += 1;
        while self.looper.set_metronome(false).is_ok() {
            (0..8).for_each(|_| self.command(counting));
        }
        let before = dropped(&self.engine);
        (0..100).for_each(|_| self.command(counting));
        assert!(dropped(&self.engine) > before);
    }

    /// Gives commands of any kind, spread out so that their count reaches `total` at `second`.
    pub fn give_commands_until(&mut self, total: u64, second: f64) {
        while self.commands < total {
            let before = self.commands;
            match self.one_in(800) && total - before > 1000 {
                true => self.flood(false),
                false => (0..=self.below(14)).for_each(|_| self.command(false)),
            }
            let left = second - self.output.seconds();
            let share = (self.commands - before) as f64 / (total - before) as f64;
            self.play(left * share.min(1.0));
            if self.one_in(10) {
                self.prune();
            }
        }
    }

    /// Ends everything that would otherwise sound for ever. Half the time it fills the queue first.
    pub fn release_everything(&mut self) {
        self.scene.stop().unwrap();
        self.scene.set_paused(false).unwrap();
        self.scene.set_music_paused(false).unwrap();
        self.scene.set_sound(true).unwrap();
        if self.one_in(2) {
            while self.looper.cancel_queued().is_ok() {}
        }
        self.lift_keys();
        self.looper.stop();
        self.play(0.1);
        // A cue that was waiting for a beat has started at the stop.
        self.scene.stop_cue("fire").unwrap();
        // An early player's release is scheduled some beats ahead. At 1 BPM it would come after the
        // rest has ended, so restore the tempo.
        self.looper.set_tempo(Bpm::default()).unwrap();
    }

    pub fn lift_keys(&mut self) {
        self.held.clear();
        self.instruments.iter().for_each(|it| it.set_pedal(false).unwrap());
    }

    /// Undoes the whole history, and returns the number of steps.
    pub fn undo_everything(&mut self) -> usize {
        let mut steps = 0;
        while self.looper.can_undo() {
            self.looper.undo().unwrap();
            self.output.play(0.01);
            steps += 1;
        }
        steps
    }

    pub fn unprotected(&self) -> Vec<Recording> {
        let song = self.looper.song();
        song.recordings().filter(|it| !self.protected.contains(&it.id)).cloned().collect()
    }

    /// Performs an action that may remove a section.
    pub fn restructure(&mut self, action: Action) -> Result<(), Error> {
        let before = self.looper.song();
        self.engine.perform(action)?;
        let after = self.looper.song();
        let gone = before.sections().iter().filter(|it| after.section_by_id(it.id()).is_none());
        self.removed.extend(gone.map(|section| (section.id(), self.output.seconds())));
        Ok(())
    }

    /// Renders, and looks in the song for each take that was announced.
    fn play(&mut self, seconds: f64) {
        let now = self.output.seconds();
        self.removed.retain(|(_, second)| now - second <= LATE_SECONDS);
        // Render at least a block, so that the engine processes every command so far.
        for id in self.output.play(seconds.max(64.0 / f64::from(RATE))) {
            let was_removed_with =
                |&(section, _): &(SectionId, f64)| self.output.began_in(id, section);
            // An undo removes a take that has been asked to end, even before it is announced.
            let is_excused =
                self.last_undo == Some(now) || self.removed.iter().any(was_removed_with);
            if self.looper.song().recording(id).is_err() && !is_excused {
                self.lost.push((id, now));
            }
        }
    }

    fn prune(&mut self) {
        let mut recordings = self.unprotected();
        recordings.sort_by_key(|recording| recording.notes().len());
        let mut notes = 0;
        for recording in recordings {
            notes += recording.notes().len().max(8);
            if notes > SONG_NOTES {
                self.looper.delete(recording.id).unwrap();
                self.undoable_edits += 1;
            }
        }
    }
}
