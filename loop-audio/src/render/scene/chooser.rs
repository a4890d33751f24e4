//! Decides when each line of a scheme plays. This is pure logic, and a [`LinePlayer`] makes the
//! sound.

use std::{f32::consts::TAU, ops::RangeInclusive};

use loop_core::{Param, ParamChange, Random};
use note_library::{Bus, Role};

use crate::{
    link::Pair,
    prepared::{BankTable, Line},
};

/// Starts and stops the lines that the [`Chooser`] picks.
pub(super) trait LinePlayer {
    fn start(&mut self, index: usize, line: &Line, choice: Choice);
    fn stop(&mut self, index: usize);
    fn sounding_layers(&mut self, index: usize) -> usize;
    fn free_voices(&self) -> usize;
}

/// The values that were picked at random from a line's ranges.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    /// The volume, from 0 to 1.
    pub volume: f32,
    /// The pan, from -1 to 1.
    pub pan: f32,
    /// The angle around the listener in radians and the distance in metres, if the line has a
    /// position.
    pub place: Option<(f32, f32)>,
}

/// The state of the schemes. Its setters only record the wanted state, and [`settle`](Self::settle)
/// then starts and stops lines to match.
pub(super) struct Chooser {
    hour: u8,
    pub combat: bool,
    /// False while the sound is switched off. No line plays then.
    pub sound: bool,
    wanted: Pair,
    playing: Pair,
    /// The schemes to restore when an `Over` line ends.
    interrupted: Option<Pair>,
    /// The schemes that were wanted when the current combat began.
    combat_schemes: Option<Pair>,
    /// The key of the last random draw. Each draw hashes the next key.
    random: u64,
}

impl Chooser {
    pub fn new(seed: u64) -> Self {
        let (wanted, playing, interrupted, combat_schemes) = Default::default();
        let random = Random::hash(!seed);
        let hour = Param::Hour.default_value().number() as u8;
        Self {
            hour,
            combat: false,
            sound: true,
            wanted,
            playing,
            interrupted,
            combat_schemes,
            random,
        }
    }

    /// Sets one of the scene's parameters.
    pub fn set(&mut self, change: ParamChange) {
        if change.param() == Param::Hour {
            self.hour = change.value().number() as u8;
        }
    }

    pub fn set_schemes(&mut self, pair: Pair, table: &BankTable) {
        let interrupts = table.first_with(Role::Over, pair).is_some();
        self.interrupted = interrupts.then(|| self.interrupted.unwrap_or(self.wanted));
        self.wanted = pair;
    }

    /// Forgets the combat and the schemes. Call this when the bank is replaced.
    pub fn clear(&mut self) {
        (self.wanted, self.playing, self.interrupted, self.combat_schemes) = Default::default();
        self.combat = false;
    }

    pub fn waits_for_over(&self) -> bool {
        self.interrupted.is_some() && self.playing == self.wanted
    }

    /// Starts and stops lines until the lines that play match the wanted state.
    pub fn settle(&mut self, table: &mut BankTable, out: &mut impl LinePlayer) {
        let combat_begins = self.combat && self.combat_schemes.is_none();
        if combat_begins || !self.sound {
            // Cutting an `Over` line short counts as its end, so restore the earlier schemes.
            self.wanted = self.interrupted.take().unwrap_or(self.wanted);
        }
        if combat_begins {
            self.combat_schemes = Some(self.wanted);
            table.lines_of(self.playing).for_each(|index| stop(index, table, out));
        }
        self.settle_combat(combat_begins, table, out);

        let target = if self.combat || !self.sound { Pair::default() } else { self.wanted };
        let old = std::mem::replace(&mut self.playing, target);
        for index in table.lines_of(without(old, target)) {
            let Line { on, rules, .. } = &table.lines[index];
            if (*on || rules.bus == Bus::Music) && !rules.role.is_combat() {
                stop(index, table, out);
            }
        }
        for index in table.lines_of(without(target, old)) {
            let rules = &table.lines[index].rules;
            if matches!(rules.role, Role::Anchor | Role::Over) && rules.hours.contains(self.hour) {
                self.switch(index, true, table, out);
            }
        }
        for index in table.lines_of(target) {
            let rules = &table.lines[index].rules;
            if rules.role == Role::Loop {
                self.switch(index, rules.hours.contains(self.hour), table, out);
            }
        }
    }

    /// Brings the earlier schemes back once an `Over` line has ended, or if none could start.
    pub fn follow_over(&mut self, table: &mut BankTable, out: &mut impl LinePlayer) {
        let is_over = |line: &Line| line.on && line.rules.role == Role::Over;
        let mut started =
            table.lines_of(self.playing).filter(|&index| is_over(&table.lines[index])).peekable();
        if started.peek().is_none() || started.any(|index| out.sounding_layers(index) == 0) {
            self.wanted = self.interrupted.take().unwrap_or(self.wanted);
            self.settle(table, out);
        }
    }

    /// Starts each ambient line at random, by its frequency. Call this four times a second.
    pub fn draw(&mut self, table: &BankTable, out: &mut impl LinePlayer) {
        for index in table.lines_of(self.playing) {
            let line = &table.lines[index];
            if let Role::Ambient { frequency } = line.rules.role
                && line.rules.hours.contains(self.hour)
                && self.below(1000) < frequency.into()
            {
                out.start(index, line, self.choose(line));
            }
        }
    }

    /// Restarts each looping line that has lost a layer, once enough voices are free. Without that
    /// condition, loops would keep stealing each other's voices.
    pub fn restart_loops(&mut self, table: &BankTable, out: &mut impl LinePlayer) {
        for (index, line) in table.lines.iter().enumerate() {
            if line.on
                && line.rules.role.loops()
                && out.sounding_layers(index) < line.zones.len()
                && out.free_voices() >= line.zones.len()
            {
                out.stop(index);
                out.start(index, line, self.choose(line));
            }
        }
    }

    fn settle_combat(&mut self, begins: bool, table: &mut BankTable, out: &mut impl LinePlayer) {
        let Some(combat_schemes) = self.combat_schemes else { return };
        let audible = self.combat && self.sound;
        if let Some(music) = table.first_with(Role::CombatMusic, combat_schemes) {
            self.switch(music, audible, table, out);
        }
        if let Some(intro) = table.first_with(Role::CombatIntro, combat_schemes)
            && (begins || !audible)
        {
            self.switch(intro, audible, table, out);
        }
        self.combat_schemes = self.combat.then_some(combat_schemes);
    }

    fn switch(&mut self, index: usize, on: bool, table: &mut BankTable, out: &mut impl LinePlayer) {
        let line = &mut table.lines[index];
        match (std::mem::replace(&mut line.on, on), on) {
            (false, true) => out.start(index, line, self.choose(line)),
            (true, false) => out.stop(index),
            _ => {}
        }
    }

    fn choose(&mut self, Line { rules, .. }: &Line) -> Choice {
        Choice {
            volume: self.within(&rules.volume) / 100.0,
            pan: self.within(&rules.balance) / 50.0 - 1.0,
            place: rules.distance.as_ref().map(|metres| {
                let (near, far) = (metres.start(), metres.end());
                (TAU * self.fraction(), near + (far - near) * self.fraction())
            }),
        }
    }

    fn within(&mut self, range: &RangeInclusive<u8>) -> f32 {
        f32::from(*range.start()) + self.below(range.len() as u64) as f32
    }

    fn fraction(&mut self) -> f32 {
        self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.random = self.random.wrapping_add(1);
        ((Random::hash(self.random) >> 32) * limit) >> 32
    }
}

fn stop(index: usize, table: &mut BankTable, out: &mut impl LinePlayer) {
    table.lines[index].on = false;
    out.stop(index);
}

fn without(pair: Pair, others: Pair) -> Pair {
    pair.map(|scheme| scheme.filter(|_| !others.contains(&scheme)))
}
