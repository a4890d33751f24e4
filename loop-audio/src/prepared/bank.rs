//! A bank as the audio thread needs it. Its zones are all in one patch.

use std::{
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use loop_core::{Frames, Key};
use note_library::{Bank, Bus, Role, Zone};

/// The time over which a scheme's loops fade in and out.
pub(crate) const FADE_SECONDS: f32 = 0.75;
/// A looping cue's sample may begin in the middle of a waveform, so it would click without this
/// attack.
const LOOP_ATTACK_SECONDS: f32 = 0.005;

#[derive(Default)]
pub(crate) struct BankTable {
    /// The number of this bank among those that the engine has loaded.
    pub generation: u32,
    pub(crate) cues: Box<[Cue]>,
    pub(crate) lines: Box<[Line]>,
    /// Each scheme's range of indices in `lines`.
    pub(crate) schemes: Box<[Range<usize>]>,
}

pub(crate) struct Cue {
    pub name: u32,
    pub zones: Range<usize>,
    pub bus: Bus,
    pub cooldown: f32,
    pub channel: Option<u8>,
    pub looping: bool,
    pub volume: RangeInclusive<f32>,
    pub pitch: RangeInclusive<f32>,
    pub limit: Option<u16>,
    pub priority: i8,
    /// The sum of the layers' gains.
    pub gain: f32,
    /// The number of times that the cue has started, which picks its variations.
    pub plays: u32,
    /// The frame on which the cue's cooldown ends.
    pub ready_from: u64,
}

pub(crate) struct Line {
    /// The number that stands for the scheme's name in events.
    pub name: u32,
    /// The line's position within its scheme.
    pub number: u8,
    pub zones: Range<usize>,
    pub rules: note_library::Line,
    /// True if the line has been started and not stopped. It is always false for an ambient line.
    pub on: bool,
}

impl BankTable {
    /// Returns the zones of the bank's patch: those of every cue, and then those of every line.
    pub fn zones(bank: &Bank) -> Vec<Zone> {
        let cues = bank.cues().iter().map(|cue| (cue.zones(), cue.looping, LOOP_ATTACK_SECONDS));
        let lines = bank.schemes().iter().flat_map(|scheme| &scheme.lines);
        let lines = lines.map(|line| (line.zones(), line.role.loops(), FADE_SECONDS));
        let adapted = cues.chain(lines).flat_map(|(zones, loops, fade)| {
            let attack = if loops { fade } else { 0.0 };
            zones.iter().map(move |zone| {
                zone.clone().with(|it| (it.keys, it.attack) = (Key::LOWEST..=Key::LOWEST, attack))
            })
        });
        adapted.collect()
    }

    /// Builds the table. `number_of` returns the number that stands for a name in events.
    pub fn new(bank: &Bank, generation: u32, mut number_of: impl FnMut(&Arc<str>) -> u32) -> Self {
        let mut end = 0;
        let mut take = |zones: &[Zone]| {
            end += zones.len();
            end - zones.len()..end
        };
        let cues = bank.cues().iter().map(|cue| Cue {
            name: number_of(&cue.name),
            zones: take(cue.zones()),
            bus: cue.bus,
            cooldown: cue.cooldown,
            channel: cue.channel,
            looping: cue.looping,
            volume: cue.volume.clone(),
            pitch: cue.pitch.clone(),
            limit: cue.limit,
            priority: cue.priority,
            gain: cue.zones().iter().map(|zone| zone.gain).sum(),
            plays: 0,
            ready_from: 0,
        });
        let cues = cues.collect();
        let (mut lines, mut schemes) = (vec![], vec![]);
        for scheme in bank.schemes() {
            let (name, first) = (number_of(&scheme.name), lines.len());
            lines.extend(scheme.lines.iter().zip(0..=u8::MAX).map(|(line, number)| Line {
                name,
                number,
                zones: take(line.zones()),
                rules: line.clone(),
                on: false,
            }));
            schemes.push(first..lines.len());
        }
        Self { generation, cues, lines: lines.into(), schemes: schemes.into() }
    }

    /// Rescales the cooldowns after the sample rate is multiplied by `stretch`, so that each has
    /// the same number of seconds left.
    pub(crate) fn stretch_cooldowns(&mut self, now: Frames, stretch: f64) {
        for cue in &mut self.cues {
            let left = cue.ready_from.saturating_sub(now.0);
            cue.ready_from = now.0 + (left as f64 * stretch).round() as u64;
        }
    }

    /// Returns the indices of the lines of up to two schemes.
    pub(crate) fn lines_of(&self, pair: [Option<u16>; 2]) -> impl Iterator<Item = usize> + use<> {
        let range = |scheme: u16| self.schemes[usize::from(scheme)].clone();
        pair.map(|scheme| scheme.map_or(0..0, range)).into_iter().flatten()
    }

    pub(crate) fn first_with(&self, role: Role, pair: [Option<u16>; 2]) -> Option<usize> {
        self.lines_of(pair).find(|&line| self.lines[line].rules.role == role)
    }
}
