//! Converts the programs of an SF2 or SF3 SoundFont to presets. `docs/importing.md` lists what is
//! carried over.
//!
//! A font has two levels. A program's zones each play an instrument, and an instrument's zones each
//! play a sample. Both kinds of zone have *generators*, which are settings, and *modulators*, which
//! let the note or a controller change a generator.
//!
//! `tables` reads both levels, and `region` combines them. `stereo` joins the sides of stereo
//! samples, `playback` turns a region into a zone's settings, and `write` writes the preset.

mod frames;
mod generator;
mod modulations;
mod modulator;
mod playback;
mod region;
mod stereo;
mod tables;
mod tabulate;
mod write;

use std::{
    collections::{BTreeSet, HashMap},
    error::Error,
    fmt,
    io::Read,
    path::{Path, PathBuf},
};

use self::{
    frames::SampleFacts,
    region::Region,
    tables::{FontZone, Tables},
};
use crate::{
    Draft, Problem,
    decode::FontFile,
    draft::{check_size, path_from},
    open_file,
    problem::write_escaped,
    ron_writer::Entry,
    text::file_stem,
};

/// The bank that holds drum kits.
const DRUM_BANK: u16 = 128;

/// The features of a program that its preset lacks, each as a phrase.
type Omissions = BTreeSet<&'static str>;

/// An SF2 or SF3 file, whose programs can be turned into presets. It holds no audio.
///
/// ```no_run
/// let font = note_library::SoundFont::open("General.sf2")?;
/// font.programs().iter().for_each(|program| println!("{program}"));
/// let guitar = font.import(0, 24, "guitar.ron")?;
/// note_library::write_atomically("guitar.ron", &guitar.text)?;
/// # Ok::<(), note_library::Problem>(())
/// ```
pub struct SoundFont {
    path: PathBuf,
    tables: Tables,
}

/// One of a [`SoundFont`]'s sounds, which the format calls a preset.
///
/// It displays as its bank, its number and its name in columns, with control characters escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Program {
    /// The bank. Bank 128 holds drum kits.
    pub bank: u16,
    /// The program's number in its bank, counted from 0.
    pub number: u16,
    /// The program's name.
    pub name: String,
}

impl SoundFont {
    /// Returns whether a file starts as a SoundFont does, or else has a SoundFont's extension.
    pub fn recognises(path: impl AsRef<Path>) -> bool {
        let (path, mut start) = (path.as_ref(), [0; 12]);
        let extension = path.extension().unwrap_or_default();
        let is_read = open_file(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
        (is_read && FontFile::is_font(&start))
            || ["sf2", "sf3"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    }

    /// Reads a font's programs and instruments, but none of its samples.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Problem> {
        let path = path.as_ref();
        let tables = open_font(path).and_then(|file| Tables::read(&file));
        Ok(Self { path: path.into(), tables: tables.map_err(|it| Problem::in_file(path, it))? })
    }

    /// Returns the programs, in order of bank and then of number.
    pub fn programs(&self) -> &[Program] {
        &self.tables.programs
    }

    /// Turns a program into a preset that will be saved at `preset`. The preset plays the samples
    /// from the font, and is a kit if the bank is 128.
    pub fn import(
        &self,
        bank: u16,
        number: u16,
        preset: impl AsRef<Path>,
    ) -> Result<Draft, Problem> {
        let found = self.programs().binary_search_by_key(&(bank, number), Program::place);
        let Ok(index) = found else {
            return Err(Problem::in_file(&self.path, self.no_such_program(bank, number)));
        };
        let (program, zones) = (&self.programs()[index], &self.tables.program_zones[index]);
        self.draft(program, zones, preset.as_ref()).map_err(|cause| {
            Problem::in_file(&self.path, format!("bank {bank}, program {number}: {cause}"))
        })
    }

    fn draft(
        &self,
        program: &Program,
        zones: &[FontZone],
        preset: &Path,
    ) -> Result<Draft, Box<dyn Error>> {
        let mut draft = Draft { inputs: vec![self.path.clone()], ..Draft::default() };
        let mut omissions = Omissions::new();
        let regions = region::combine(zones, &self.tables.instruments, &mut omissions)?;
        let playable = stereo::join(self.with_samples(regions, &mut draft)?);
        if playable.is_empty() {
            let first = draft.left_out.first().map(|problem| format!("; {}", problem.cause));
            return Err(format!("it has nothing to play{}", first.unwrap_or_default()).into());
        }
        let stereo = playable.iter().filter(|(region, _)| region.sample.right.is_some()).count();
        draft.decide(format!(
            "\"{}\": zones: {}; in stereo: {stereo}",
            program.name,
            playable.len()
        ));

        let (file, is_kit) = (path_from(preset, &self.path), program.bank == DRUM_BANK);
        let body = Entry::default()
            .with_some("author", self.tables.author.as_deref())
            .with_some("licence", self.tables.copyright.as_deref())
            .join(write::zones(&playable, &file, is_kit, &mut omissions));
        let name = if program.name.is_empty() { &file_stem(preset) } else { &program.name };
        draft.write(name, body);
        check_size(draft.text.len())?;
        if !omissions.is_empty() {
            draft.decide(format!("not carried over: {}", Vec::from_iter(omissions).join("; ")));
        }
        Ok(draft)
    }

    /// Pairs each region with the facts of its sample, and leaves out those that cannot be played.
    fn with_samples(
        &self,
        regions: Vec<Region>,
        draft: &mut Draft,
    ) -> Result<Vec<(Region, SampleFacts)>, Box<dyn Error>> {
        let (file, mut known) = (open_font(&self.path)?, HashMap::new());
        let playable = regions.into_iter().filter_map(|region| {
            let facts = known.entry(region.sample.number).or_insert_with_key(|number| {
                let facts = SampleFacts::read(&file, *number);
                facts.inspect_err(|cause| draft.leave_out(&self.path, cause)).ok()
            });
            Some((region, facts.clone()?))
        });
        Ok(playable.collect())
    }

    fn no_such_program(&self, bank: u16, number: u16) -> String {
        let banks = self.programs().iter().filter(|program| program.number == number);
        let banks: Vec<_> = banks.take(8).map(|program| program.bank.to_string()).collect();
        let hint = match banks.join(", ") {
            banks if banks.is_empty() => "no bank has that program".into(),
            banks => format!("banks that have that program: {banks}"),
        };
        format!("bank {bank} has no program {number}; {hint}")
    }
}

fn open_font(path: &Path) -> Result<FontFile, Box<dyn Error>> {
    FontFile::open(Box::new(open_file(path)?))
}

impl Program {
    fn place(&self) -> (u16, u16) {
        (self.bank, self.number)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>4} {:>7}  ", self.bank, self.number)?;
        write_escaped(f, &self.name)
    }
}

impl fmt::Debug for SoundFont {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SoundFont").field(&self.path).field(&self.programs()).finish()
    }
}
