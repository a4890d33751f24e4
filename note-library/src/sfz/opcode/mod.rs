//! Reads the name of an opcode.
//!
//! Most of SFZ's thousands of names are made of a few parts. `lfo2_cutoff_oncc1` is the opcode
//! `cutoff`, modulated by LFO 2, to a depth that controller 1 sets. The [`table`] therefore lists
//! only the plain opcodes, and this module splits the sources of modulation off a name.

mod table;
mod value;

use self::table::Spec;
pub use self::{
    table::{FALL, Kind},
    value::Value,
};

/// The longest name that is worth reading.
const MAX_NAME: usize = 48;

/// The number of `ampeg_`. The envelopes and LFOs of SFZ 1 have names, and are given numbers from
/// this one up, so that they can be handled like those of SFZ 2.
pub const AMPEG: u16 = 1000;

/// The envelopes and LFOs of SFZ 1, with their numbered names and the opcode that their `depth`
/// modulates.
const NAMED: [(&str, &str, &str); 6] = [
    ("ampeg_", "eg1000_", "depth"),
    ("pitcheg_", "eg1001_", "pitch"),
    ("fileg_", "eg1002_", "cutoff"),
    ("amplfo_", "lfo1000_", "volume"),
    ("pitchlfo_", "lfo1001_", "pitch"),
    ("fillfo_", "lfo1002_", "cutoff"),
];

/// The meaning of an opcode's name. Two spellings of one name are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Opcode {
    /// The name in the table, without its numbers.
    pub name: &'static str,
    /// The numbers in the name, in order. A number that is not there is 1.
    pub numbers: [u16; 2],
    /// The source that modulates the opcode. If there is one, the value is a depth.
    pub from: Option<Source>,
    /// A second source, which scales the depth.
    pub via: Option<Source>,
    /// Whether the value is instead the number of a curve for the controller.
    pub is_curve: bool,
}

/// A source of modulation, with SFZ's own numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Velocity,
    Key,
    Chance,
    Controller(u16),
    Lfo(u16),
    Envelope(u16),
}

impl Source {
    fn moves(self) -> bool {
        matches!(self, Self::Lfo(_) | Self::Envelope(_))
    }
}

impl Opcode {
    /// Makes an opcode that has no modulation.
    pub fn plain(name: &'static str, numbers: [u16; 2]) -> Self {
        Self { name, numbers, from: None, via: None, is_curve: false }
    }

    /// Reads a name in lower case. Returns `None` if the opcode cannot be carried over.
    pub fn parse(written: &str) -> Option<Self> {
        if written.len() > MAX_NAME {
            return None;
        }
        let numbered = NAMED.iter().find_map(|(named, numbered, target)| {
            Some(format!("{numbered}{}", written.strip_prefix(named)?.replace("depth", target)))
        });
        Self::split(&numbered.as_deref().unwrap_or(written).replace("_vel2", "_velto"))
    }

    pub fn spec(self) -> &'static Spec {
        table::find(self.name).expect("an opcode's name is in the table").1
    }

    /// Returns the number of the controller that is the opcode's last source.
    pub fn controller(self) -> Option<u16> {
        match self.via.or(self.from)? {
            Source::Controller(number) => Some(number),
            _ => None,
        }
    }

    /// Returns the opcode that this one's last source adds to.
    pub fn without_last_source(self) -> Self {
        Self { from: self.via.and(self.from), via: None, ..self }
    }

    /// Splits sources off a name, from the outermost in, until a plain opcode is left.
    fn split(name: &str) -> Option<Self> {
        const TRACKING: [(&str, Source); 3] = [
            ("_veltrack", Source::Velocity),
            ("_keytrack", Source::Key),
            ("_random", Source::Chance),
        ];
        if let Some(plain) = Self::look_up(name) {
            return Some(plain);
        }
        if let Some((stem, number)) = split_number(name) {
            let mut suffixes = ["_curvecc", "_oncc", "_cc", "cc"].into_iter();
            if let Some(inner) = suffixes.find_map(|suffix| stem.strip_suffix(suffix)) {
                let opcode = Self::split(inner)?.with(Source::Controller(number))?;
                return Some(Self { is_curve: stem.ends_with("_curvecc"), ..opcode });
            }
        }
        for (suffix, source) in TRACKING {
            if let Some(inner) = name.strip_suffix(suffix) {
                return Self::split(inner)?.with(source);
            }
        }
        if let Some((part, parameter)) = name.split_once("_velto") {
            return Self::split(&format!("{part}_{parameter}"))?.with(Source::Velocity);
        }
        let (part, target) = name.split_once('_')?;
        let source = match split_number(part)? {
            ("lfo", number) => Source::Lfo(number),
            ("eg", number) => Source::Envelope(number),
            _ => return None,
        };
        Self::look_up(target)?.with(source)
    }

    fn look_up(written: &str) -> Option<Self> {
        let is_digit = |c: char| c.is_ascii_digit();
        let (name, spec) = table::find(&written.replace(is_digit, ""))?;
        let mut runs = written.split(|c| !is_digit(c)).filter(|run| !run.is_empty());
        let mut numbers = [1; 2];
        for (number, run) in
            numbers.iter_mut().take(spec.pattern.matches('#').count()).zip(&mut runs)
        {
            *number = run.parse().ok()?;
        }
        runs.next().is_none().then(|| Self::plain(name, numbers))
    }

    /// Adds a source, if the opcode can have it. A controller may be added to any number, because
    /// its default can be added in where a zone has no such target.
    fn with(self, source: Source) -> Option<Self> {
        let Spec { kind, target, .. } = self.spec();
        let fits = match source {
            Source::Controller(_) => matches!(kind, Kind::Number { .. }),
            _ => target.is_some_and(|(to, _)| to.can_move() || !source.moves()),
        };
        match (self.from, self.via) {
            _ if !fits || self.controller().is_some() => None,
            (None, _) => Some(Self { from: Some(source), ..self }),
            (Some(_), None) if source != Source::Key => Some(Self { via: Some(source), ..self }),
            _ => None,
        }
    }
}

/// Splits the number off the end of a name: `locc64` becomes `("locc", 64)`.
fn split_number(name: &str) -> Option<(&str, u16)> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((stem, name[stem.len()..].parse().ok()?))
}
