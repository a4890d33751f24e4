//! Plays the keys that are held as a pattern of notes on the loop's grid.

use serde::{Deserialize, Serialize};

use super::{
    Machine,
    command::{LiveNote, NoteCommand},
    sink::SinkWriter,
    transport::Transport,
};
use crate::{
    Error, InstrumentId, NoteId, Random, limits,
    song::{Grid, InstrumentSet},
    time::{Moment, Ticks},
};

/// A first key that is at most this late for a step of the grid still plays that step.
const LATE_SECONDS: f64 = 0.04;

/// The settings of an arpeggiator. The default plays the held keys upwards, in sixteenth notes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Arpeggio {
    /// The order in which the keys are played.
    pub pattern: ArpeggioPattern,
    /// The time from one note to the next.
    pub grid: Grid,
    /// The number of octaves that the pattern climbs through, from 1 to 4. A kit stays in one.
    pub octaves: u8,
    /// The share of a step for which each note is held, from 0.01 to 1.
    pub gate: f32,
}

/// The order in which an [`Arpeggio`] plays the held keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ArpeggioPattern {
    /// From the lowest key to the highest.
    Up,
    /// From the highest key to the lowest.
    Down,
    /// Up and then down, with no note repeated at the turns.
    UpDown,
    /// In the order in which the keys were pressed.
    AsPlayed,
    /// In a random order, which follows from the engine's seed.
    Random,
    /// Every key on every step. This is note repeat.
    Repeat,
}

impl Default for Arpeggio {
    fn default() -> Self {
        Self { pattern: ArpeggioPattern::Up, grid: Grid::SIXTEENTH, octaves: 1, gate: 0.5 }
    }
}

impl Arpeggio {
    /// Returns the settings that repeat every held key on a grid.
    pub fn repeat(grid: Grid) -> Self {
        Self { pattern: ArpeggioPattern::Repeat, grid, ..Self::default() }
    }

    /// Refuses a setting that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        Error::check_range("the number of octaves", self.octaves, 1, 4)?;
        Error::check_range("the gate", self.gate, 0.01, 1.0)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Arpeggiators {
    /// The held keys, in the order in which they were pressed.
    keys: Vec<LiveNote>,
    /// One for each instrument that has a key down.
    running: Vec<Running>,
    /// The number of notes that have been played.
    notes: u64,
}

#[derive(Clone, Copy, Debug)]
struct Running {
    instrument: InstrumentId,
    settings: Arpeggio,
    /// The tick of the first key. While the loop is halted, the grid starts there.
    began: Ticks,
    steps: usize,
    /// Whether the first step is to be played at once, because its key was only a little late.
    is_overdue: bool,
}

impl Running {
    fn next_tick(&self, transport: &Transport) -> Ticks {
        let step = if self.is_overdue { Ticks(1) } else { self.settings.grid.step() };
        if !transport.is_looping() {
            return self.began + (transport.cursor - self.began).rounded_up(step);
        }
        // The grid starts again in each bar, as that of quantising does.
        let bar = transport.span.cycle.meter.bar();
        let in_bar = transport.position().wrapped(bar);
        transport.cursor + in_bar.rounded_up(step).min(bar) - in_bar
    }
}

impl Arpeggiators {
    pub fn preallocated() -> Self {
        let size = limits::ARPEGGIO_KEYS;
        Self { keys: Vec::with_capacity(size), running: Vec::with_capacity(size), notes: 0 }
    }

    pub fn instruments(&self) -> InstrumentSet {
        self.running.iter().map(|it| it.instrument).collect()
    }

    pub fn next_tick(&self, transport: &Transport) -> Option<Ticks> {
        self.running.iter().map(|it| it.next_tick(transport)).min()
    }

    pub fn press(
        &mut self,
        key: LiveNote,
        settings: Arpeggio,
        heard: Ticks,
        transport: &Transport,
    ) {
        if self.keys.len() == limits::ARPEGGIO_KEYS {
            return;
        }
        self.keys.push(key);
        if !self.instruments().contains(key.instrument) {
            let (instrument, began) = (key.instrument, transport.cursor);
            let in_bar = transport.position().wrapped(transport.span.cycle.meter.bar());
            let last_step = began - in_bar.wrapped(settings.grid.step());
            let margin = transport.tempo().ticks_in(LATE_SECONDS);
            let is_overdue = heard - last_step <= margin.min(settings.grid.step().scaled(0.25));
            self.running.push(Running { instrument, settings, began, steps: 0, is_overdue });
        }
        self.set(key.instrument, settings);
    }

    /// Changes the settings for the keys that are down on an instrument.
    pub fn set(&mut self, instrument: InstrumentId, settings: Arpeggio) {
        let own = self.running.iter_mut().filter(|it| it.instrument == instrument);
        own.for_each(|it| it.settings = settings);
    }

    pub fn release(&mut self, id: NoteId) {
        self.keys.retain(|key| key.id != id);
        self.running.retain(|it| self.keys.iter().any(|key| key.instrument == it.instrument));
    }

    fn keys_of(&self, instrument: InstrumentId) -> impl Iterator<Item = &LiveNote> + Clone {
        self.keys.iter().filter(move |key| key.instrument == instrument)
    }

    /// Returns the note of a step. A step of note repeat has one for each key, counted by `voice`.
    fn note(&self, running: &Running, voice: usize, seed: u64) -> Option<LiveNote> {
        let (keys, Running { settings, steps, .. }) = (self.keys_of(running.instrument), *running);
        let octaves = if keys.clone().next()?.pitched { settings.octaves.into() } else { 1 };
        let (count, all) = (keys.clone().count(), keys.clone().count() * octaves);
        let place = match settings.pattern {
            ArpeggioPattern::Repeat => {
                (voice < count).then_some(steps % octaves * count + voice)?
            }
            _ if voice > 0 => return None,
            ArpeggioPattern::Up | ArpeggioPattern::AsPlayed => steps % all,
            ArpeggioPattern::Down => all - 1 - steps % all,
            ArpeggioPattern::UpDown => (all - 1) - (steps % (2 * all - 2).max(1)).abs_diff(all - 1),
            ArpeggioPattern::Random => {
                (Random::hash(seed ^ Random::hash(self.notes)) % all as u64) as usize
            }
        };
        let is_by_pitch = settings.pattern != ArpeggioPattern::AsPlayed;
        let order = |key: &LiveNote| (is_by_pitch.then_some(key.key), key.id);
        let rank = |key: &LiveNote| keys.clone().filter(|it| order(it) < order(key)).count();
        let held = keys.clone().find(|key| rank(key) == place % count)?;
        Some(LiveNote {
            // These ids lie between those of the player's notes and those of replayed notes.
            id: NoteId((1 << 62) + self.notes),
            key: held.key.transposed_within_range((12 * (place / count)) as i8),
            sustained: held.pitched,
            ..*held
        })
    }
}

impl Machine {
    /// Plays the steps that fall on the cursor.
    pub(super) fn play_arpeggios(&mut self, moment: Moment, out: &mut SinkWriter) {
        let cursor = self.transport.cursor;
        for index in 0..self.arpeggiators.running.len() {
            let running = self.arpeggiators.running[index];
            if running.next_tick(&self.transport) > cursor {
                continue;
            }
            let Arpeggio { grid, gate, .. } = running.settings;
            for voice in 0.. {
                let Some(note) = self.arpeggiators.note(&running, voice, self.seed) else { break };
                self.arpeggiators.notes += 1;
                let length = note.sustained.then(|| grid.step().scaled(gate.into()));
                self.play_note(NoteCommand::Start(note, length), moment, 0.0, out);
            }
            self.arpeggiators.running[index] =
                Running { steps: running.steps + 1, is_overdue: false, ..running };
        }
    }
}
