//! Reads a font's programs and instruments.
//!
//! Each level is stored in four tables. A header names its first zone, and a zone names its first
//! generator and its first modulator. Each run ends where the next record's run starts.

use std::{collections::BTreeMap, error::Error, ops::Range, sync::Arc};

use super::{
    Program,
    generator::{self, Generator},
    modulator::Modulator,
};
use crate::{decode::FontFile, text::decode_text};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const NAME_BYTES: usize = 20;
/// The most modulators that are read from one zone. FluidSynth has the same limit.
const MAX_MODULATORS: usize = 64;

pub(super) struct Tables {
    /// The programs, in order of bank and then of number.
    pub programs: Vec<Program>,
    /// The zones of each of `programs`.
    pub program_zones: Vec<Vec<FontZone>>,
    /// The zones of each instrument.
    pub instruments: Vec<Vec<FontZone>>,
    pub author: Option<String>,
    pub copyright: Option<String>,
}

/// A zone of a program or of an instrument.
pub(super) struct FontZone {
    /// The number of the instrument or the sample that the zone plays.
    pub plays: u16,
    own: Settings,
    /// The settings of the global zone, which hold where the zone has none of its own.
    global: Arc<Settings>,
}

#[derive(Default)]
struct Settings {
    generators: BTreeMap<Generator, i16>,
    /// Each modulator's amount.
    modulators: BTreeMap<Modulator, i16>,
}

impl FontZone {
    pub fn generator(&self, generator: Generator) -> Option<i16> {
        [&self.own, &self.global].iter().find_map(|it| it.generators.get(&generator).copied())
    }

    /// Returns each modulator's amount.
    pub fn modulators(&self) -> BTreeMap<Modulator, f32> {
        let both = self.global.modulators.iter().chain(&self.own.modulators);
        both.map(|(modulator, amount)| (*modulator, f32::from(*amount))).collect()
    }
}

impl Tables {
    pub fn read(file: &FontFile) -> Result<Self> {
        if let Some([major, 0, ..]) = file.info("ifil").as_deref()
            && !(2..=3).contains(major)
        {
            return Err(format!("a SoundFont of version {major}, and only 2 and 3 are read").into());
        }
        let headers = file.records::<38>("phdr")?;
        let firsts = headers.iter().map(|header| word(header, NAME_BYTES + 4));
        let zones = read_zones(file, firsts, ["pbag", "pgen", "pmod"], generator::INSTRUMENT)?;
        let programs = headers.iter().map(|header| Program {
            bank: word(header, NAME_BYTES + 2),
            number: word(header, NAME_BYTES),
            name: text(&header[..NAME_BYTES]),
        });
        let mut programs: Vec<_> = programs.zip(zones).collect();
        // Of two programs with the same bank and number, the first is the one that plays.
        programs.sort_by_key(|(program, _)| program.place());
        programs.dedup_by_key(|(program, _)| program.place());
        let (programs, program_zones) = programs.into_iter().unzip();

        let headers = file.records::<22>("inst")?;
        let firsts = headers.iter().map(|header| word(header, NAME_BYTES));
        let instruments = read_zones(file, firsts, ["ibag", "igen", "imod"], generator::SAMPLE)?;
        let [author, copyright] = ["IENG", "ICOP"]
            .map(|id| file.info(id).map(|bytes| text(&bytes)).filter(|text| !text.is_empty()));
        Ok(Self { programs, program_zones, instruments, author, copyright })
    }
}

/// Reads the zones of every program, or of every instrument. `firsts` gives the first zone of each,
/// and `last` is the generator that ends a zone by naming what it plays.
fn read_zones(
    file: &FontFile,
    firsts: impl Iterator<Item = u16>,
    [zone_id, generator_id, modulator_id]: [&str; 3],
    last: Generator,
) -> Result<Vec<Vec<FontZone>>> {
    let zones = file.records::<4>(zone_id)?;
    let generators = file.records::<4>(generator_id)?;
    let modulators = file.records::<10>(modulator_id)?;
    let field = |at| zones.iter().map(move |zone| word(zone, at));
    let generator_runs = runs(field(0), generators.len(), generator_id)?;
    let modulator_runs = runs(field(2), modulators.len(), modulator_id)?;

    let read_run = |run: Range<usize>| {
        let (mut global, mut playing) = (Arc::default(), Vec::new());
        for zone in run.clone() {
            let generators = &generators[generator_runs[zone].clone()];
            let mut own =
                Settings::read(generators, &modulators[modulator_runs[zone].clone()], last);
            match own.generators.remove(&last) {
                Some(plays) => {
                    playing.push(FontZone {
                        plays: plays as u16,
                        own,
                        global: Arc::clone(&global),
                    });
                }
                // A zone that plays nothing is global if it comes first, and is otherwise ignored.
                None if zone == run.start => global = own.into(),
                None => {}
            }
        }
        playing
    };
    Ok(runs(firsts, generator_runs.len(), zone_id)?.into_iter().map(read_run).collect())
}

impl Settings {
    /// Reads a zone's records. A later record replaces an earlier one of the same kind.
    fn read(generators: &[[u8; 4]], modulators: &[[u8; 10]], last: Generator) -> Self {
        let count = generators.iter().position(|record| word(record, 0) == last);
        let generators = generators.iter().take(count.map_or(usize::MAX, |before| before + 1));
        let modulators = modulators.iter().take(MAX_MODULATORS).map(|record| {
            let [source, to, amount, via, transform] = [0, 2, 4, 6, 8].map(|at| word(record, at));
            (Modulator { source, to, via, transform }, amount as i16)
        });
        Self {
            generators: generators.map(|it| (word(it, 0), word(it, 2) as i16)).collect(),
            modulators: modulators.collect(),
        }
    }
}

/// Turns the starts of some runs into ranges of a table that has `length` records. The runs cannot
/// overlap, so reading them all takes no longer than reading the table.
fn runs(starts: impl Iterator<Item = u16>, length: usize, id: &str) -> Result<Vec<Range<usize>>> {
    let starts: Vec<usize> = starts.map(usize::from).collect();
    if !starts.is_sorted() || starts.last().is_some_and(|end| *end > length) {
        return Err(format!("damaged: the indices into its \"{id}\" table are wrong").into());
    }
    Ok(starts.windows(2).map(|pair| pair[0]..pair[1]).collect())
}

fn word(record: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([record[at], record[at + 1]])
}

/// Decodes a text that ends at a zero. The format asks for ASCII, but fonts have accents too.
fn text(bytes: &[u8]) -> String {
    decode_text(bytes.split(|byte| *byte == 0).next().unwrap_or_default()).trim().into()
}
