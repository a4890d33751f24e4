//! Writes SoundFonts for tests. The command line's tests include this file too.
#![allow(dead_code, reason = "each set of tests uses a part")]

use std::ops::Range;

/// The generators, by the names that the specification gives them.
#[derive(Clone, Copy)]
pub enum Gen {
    StartAddrsOffset = 0,
    EndAddrsOffset,
    StartloopAddrsOffset,
    EndloopAddrsOffset,
    StartAddrsCoarseOffset,
    ModLfoToPitch,
    VibLfoToPitch,
    ModEnvToPitch,
    InitialFilterFc,
    InitialFilterQ,
    ModLfoToFilterFc,
    ModEnvToFilterFc,
    EndAddrsCoarseOffset,
    ModLfoToVolume,
    ReverbEffectsSend = 16,
    Pan,
    DelayModLfo = 21,
    FreqModLfo,
    DelayVibLfo,
    FreqVibLfo,
    DelayModEnv,
    AttackModEnv,
    HoldModEnv,
    DecayModEnv,
    SustainModEnv,
    ReleaseModEnv,
    KeynumToModEnvHold,
    KeynumToModEnvDecay,
    DelayVolEnv,
    AttackVolEnv,
    HoldVolEnv,
    DecayVolEnv,
    SustainVolEnv,
    ReleaseVolEnv,
    KeynumToVolEnvHold,
    KeynumToVolEnvDecay,
    Instrument,
    KeyRange = 43,
    VelRange,
    StartloopAddrsCoarseOffset,
    Keynum,
    Velocity,
    InitialAttenuation,
    EndloopAddrsCoarseOffset = 50,
    CoarseTune,
    FineTune,
    SampleId,
    SampleModes,
    ScaleTuning = 56,
    ExclusiveClass,
    OverridingRootKey,
}

/// Returns the amount of a generator that is a range.
pub const fn range(low: u8, high: u8) -> i16 {
    i16::from_le_bytes([low, high])
}

#[derive(Clone, Default)]
pub struct FontZone {
    generators: Vec<[u16; 2]>,
    modulators: Vec<[u16; 5]>,
}

pub fn zone(generators: &[(Gen, i16)]) -> FontZone {
    let generators =
        generators.iter().map(|&(generator, amount)| [generator as u16, amount as u16]);
    FontZone { generators: generators.collect(), modulators: Vec::new() }
}

impl FontZone {
    /// Adds a modulator. `source` and `via` are the codes of its two sources.
    pub fn modulator(mut self, source: u16, to: Gen, amount: i16, via: u16) -> Self {
        self.modulators.push([source, to as u16, amount as u16, via, 0]);
        self
    }

    /// Gives the last modulator the transform that drops its sign.
    pub fn absolute(mut self) -> Self {
        self.modulators.last_mut().unwrap()[4] = 2;
        self
    }
}

#[derive(Clone, Default)]
pub struct FontSample {
    /// The frames, from -1 to 1.
    pub frames: Vec<f32>,
    /// An Ogg stream to store in place of the frames.
    pub ogg: Option<&'static [u8]>,
    pub looped: Range<u32>,
    pub root: u8,
    pub correction: i8,
}

#[derive(Clone, Default)]
pub struct Font {
    /// Each program's bank, number, name and zones.
    pub programs: Vec<(u16, u16, &'static [u8], Vec<FontZone>)>,
    pub instruments: Vec<Vec<FontZone>>,
    pub samples: Vec<FontSample>,
    pub has_24_bits: bool,
}

impl Font {
    pub const RATE: u32 = 44_100;

    /// Makes a font whose program 0 plays one instrument as it is.
    pub fn of(instrument: Vec<FontZone>, samples: Vec<FontSample>) -> Self {
        let programs = vec![(0, 0, &b"Test"[..], vec![zone(&[(Gen::Instrument, 0)])])];
        Self { programs, instruments: vec![instrument], samples, has_24_bits: false }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let info = [chunk("ifil", &words([2, 4])), chunk("IENG", b"A. Maker\0\0")];
        let (audio, sample_headers) = self.audio();
        let (firsts, [pbag, pmod, pgen]) = level(self.programs.iter().map(|program| &program.3));
        let ids = self.programs.iter().map(|it| (it.0, it.1, it.2)).chain([(0, 0, &b"EOP"[..])]);
        let phdr = ids.zip(firsts).flat_map(|((bank, number, text), first)| {
            [name(text), words([number, bank, first]), vec![0; 12]].concat()
        });
        let (firsts, [ibag, imod, igen]) = level(self.instruments.iter());
        let inst = firsts.into_iter().flat_map(|first| [name(b"i"), words([first])].concat());
        let tables =
            [phdr.collect(), pbag, pmod, pgen, inst.collect(), ibag, imod, igen, sample_headers];
        let ids = "phdr pbag pmod pgen inst ibag imod igen shdr".split(' ');
        let tables: Vec<_> = ids.zip(tables).map(|(id, table)| chunk(id, &table)).collect();
        let lists = [("INFO", &info[..]), ("sdta", &audio[..]), ("pdta", &tables[..])];
        list("RIFF", "sfbk", &lists.map(|(name, chunks)| list("LIST", name, chunks)))
    }

    /// Returns the chunks that hold the audio, and the table of samples.
    fn audio(&self) -> (Vec<Vec<u8>>, Vec<u8>) {
        let (mut high, mut low, mut headers) = (Vec::new(), Vec::new(), Vec::new());
        for sample in &self.samples {
            let Range { start: loop_start, end: loop_end } = sample.looped;
            let (places, kind) = if let Some(ogg) = sample.ogg {
                high.extend(ogg);
                ([(high.len() - ogg.len()) as u32, high.len() as u32, loop_start, loop_end], 0x11)
            } else {
                let start = high.len() as u32 / 2;
                for value in sample.frames.iter().chain(&[0.0; 46]) {
                    let bytes = ((value * 8_388_608.0) as i32).to_le_bytes();
                    low.push(bytes[0]);
                    high.extend(&bytes[1..3]);
                }
                ([0, sample.frames.len() as u32, loop_start, loop_end].map(|at| start + at), 1)
            };
            headers.extend(name(b"s"));
            headers.extend(places.into_iter().chain([Self::RATE]).flat_map(u32::to_le_bytes));
            headers.extend([sample.root, sample.correction as u8, 0, 0, kind, 0]);
        }
        headers.extend([0; 46]);
        low.resize(low.len().next_multiple_of(2), 0);
        let low = self.has_24_bits.then(|| chunk("sm24", &low));
        ([chunk("smpl", &high)].into_iter().chain(low).collect(), headers)
    }
}

/// Returns the first zone of each program or instrument, and the tables of zones, modulators and
/// generators.
fn level<'a>(owners: impl Iterator<Item = &'a Vec<FontZone>>) -> (Vec<u16>, [Vec<u8>; 3]) {
    let (mut firsts, mut bags) = (vec![0], vec![[0, 0]]);
    let (mut modulators, mut generators) = (Vec::new(), Vec::new());
    for zones in owners {
        for zone in zones {
            generators.extend_from_slice(&zone.generators);
            modulators.extend_from_slice(&zone.modulators);
            bags.push([generators.len() as u16, modulators.len() as u16]);
        }
        firsts.push(bags.len() as u16 - 1);
    }
    modulators.push([0; 5]);
    generators.push([0; 2]);
    (firsts, [bags.concat(), modulators.concat(), generators.concat()].map(words))
}

fn words(words: impl IntoIterator<Item = u16>) -> Vec<u8> {
    words.into_iter().flat_map(u16::to_le_bytes).collect()
}

fn name(text: &[u8]) -> Vec<u8> {
    text.iter().copied().chain([0; 20]).take(20).collect()
}

/// Writes a chunk. An odd length is left unpadded, as the usual writer of SF3 leaves it.
fn chunk(id: &str, contents: &[u8]) -> Vec<u8> {
    [id.as_bytes(), &(contents.len() as u32).to_le_bytes(), contents].concat()
}

fn list(id: &str, name: &str, chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk(id, &[name.as_bytes(), &chunks.concat()].concat())
}
