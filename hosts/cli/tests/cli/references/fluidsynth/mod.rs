//! SoundFonts, played by Loopwood and by FluidSynth.

mod oversample;
mod whole_font;

use std::process::Command;

use super::{Differences, compare};
use crate::{
    Folder,
    record::{MILLISECONDS, midi},
    soundfont::{
        tone,
        writer::{Font, FontSample, FontZone, Gen, Gen::*, range, zone},
    },
};

const TIM: &str = "/usr/share/sounds/sf2/TimGM6mb.sf2";
const MUSESCORE: &str = "/usr/share/sounds/sf3/MuseScore_General_Lite.sf3";

/// How much louder Loopwood's render is. It has a master gain of 0.5 and a bus at 0.1. FluidSynth
/// has a master gain of 0.2, and its filter adds 1.5 dB when it has no resonance. It also divides
/// the velocity and two controllers by 128 and not by 127, which takes 0.4 dB from every note.
const MASTER_DB: f32 = -12.04 - 1.505 + 0.409;
/// The frames by which FluidSynth starts every note late.
const LATENCY: usize = 64;
/// The milliseconds that each note has to itself, and those before it starts.
const SLOT: u32 = 3000;
const LEAD_IN: u32 = 200;

/// Notes to play on one program, each in a slot of its own.
#[derive(Clone, Copy)]
struct Playing<'a> {
    bank: u16,
    program: u8,
    /// Each note's key and velocity.
    notes: &'a [(u8, u8)],
    /// The milliseconds for which FluidSynth holds each note. Loopwood does too, unless it strikes.
    held: u32,
    strikes: bool,
    /// A key that joins each note after half a second.
    second_key: Option<u8>,
    /// Each controller's number and value.
    controllers: &'a [(u8, u8)],
    /// The [oversampled](oversample) copy of the font, if FluidSynth is to play that instead.
    oversampled: Option<&'a str>,
}

const PLAIN: Playing = Playing {
    bank: 0,
    program: 0,
    notes: &[(57, 100)],
    held: 1000,
    strikes: false,
    second_key: None,
    controllers: &[],
    oversampled: None,
};
const KEYS: Playing = Playing { notes: &[(45, 100), (72, 100)], ..PLAIN };
const VELOCITIES: Playing = Playing { notes: &[(57, 30), (57, 80), (57, 127)], ..PLAIN };
const SPREAD: Playing = Playing { notes: &[(43, 40), (60, 90), (79, 127)], ..PLAIN };

impl Playing<'_> {
    /// Returns each start and release in order: its millisecond, its key, and its velocity or 0.
    fn events(&self) -> Vec<(u32, u8, u8)> {
        let mut events = Vec::new();
        for (&(key, velocity), at) in self.notes.iter().zip((LEAD_IN..).step_by(SLOT as usize)) {
            for (at, key) in [(at, key)].into_iter().chain(self.second_key.map(|it| (at + 500, it)))
            {
                events.extend([(at, key, velocity), (at + self.held, key, 0)]);
            }
        }
        events.sort_unstable();
        events
    }

    fn end(&self) -> u32 {
        SLOT * self.notes.len() as u32
    }

    fn by_loopwood(&self, folder: &Folder, font: &str) -> Vec<[f32; 2]> {
        let Self { bank, program, .. } = self;
        folder.run(&format!("preset import {font} --bank {bank} --program {program} -o a.ron"));
        let values = self.controllers.iter().map(|(number, value)| format!("{number}: {value},"));
        let head = format!("(controllers: {{{}}},", String::from_iter(values));
        folder.write("a.ron", folder.text("a.ron").replacen('(', &head, 1));
        let steps = self.events().into_iter().filter_map(|(at, key, velocity)| {
            let action = match (velocity, self.strikes) {
                (0, true) => return None,
                (0, false) => format!(r#"Release("a", {key})"#),
                (_, strikes) => {
                    let verb = if strikes { "Strike" } else { "Press" };
                    format!(r#"{verb}("a", {key}, {})"#, f32::from(velocity) / 127.0)
                }
            };
            Some(format!("(at: {}, do: {action}),", f64::from(at) / 1000.0))
        });
        let (steps, end) = (String::from_iter(steps), self.end() / 1000);
        let script = format!(
            r#"(version: 1, instruments: {{"a": "a.ron"}}, end: {end},
                steps: [(at: 0, do: BusVolume(Instruments, 0.1)), {steps}])"#
        );
        folder.write("script.ron", script);
        folder.run("render script.ron -o ours.wav");
        folder.audio("ours.wav").1
    }

    fn by_fluidsynth(&self, folder: &Folder, font: &str) -> Vec<[f32; 2]> {
        let channel = if self.bank == 128 { 9 } else { 0 };
        let mut events = vec![(0, vec![0xc0 | channel, self.program])];
        events.extend(self.controllers.iter().map(|it| (0, vec![0xb0 | channel, it.0, it.1])));
        let notes = self.events().into_iter().chain([(self.end(), 0, 0)]);
        events.extend(notes.map(|(at, key, velocity)| (at, vec![0x90 | channel, key, velocity])));
        let track: Vec<_> = events.iter().map(|(at, bytes)| (*at, &bytes[..])).collect();
        folder.write("notes.mid", midi(0, MILLISECONDS, &[&track]));
        // This chooses the best interpolation, which a reset before the song would undo.
        folder.write("commands", "interp 7\n");
        let options = "-niq -R0 -C0 -r 48000 -O float -F theirs.wav -f commands \
            -o player.reset-synth=0 -o synth.lock-memory=0";
        let mut command = Command::new("fluidsynth");
        // Decoding a whole SF3 takes seconds. Other fonts are loaded whole, because FluidSynth 2.3
        // clicks at the end of an uncompressed sample that it has loaded on demand.
        if font.ends_with(".sf3") {
            command.args(["-o", "synth.dynamic-sample-loading=1"]);
        }
        command.args(options.split(' ')).args([font, "notes.mid"]).current_dir(folder.path(""));
        let output = command.output().expect("fluidsynth is installed");
        assert!(output.status.success(), "{output:?}");
        folder.audio("theirs.wav").1.split_off(LATENCY)
    }

    /// Returns the differences in each note's slot.
    fn differences(&self, folder: &Folder, font: &str) -> Vec<Differences> {
        let ours = self.by_loopwood(folder, font);
        let theirs = self.by_fluidsynth(folder, self.oversampled.unwrap_or(font));
        let master_db = MASTER_DB - self.oversampled.map_or(0.0, |_| oversample::LEVEL_DB);
        let slots = ours.chunks(48 * SLOT as usize).zip(theirs.chunks(48 * SLOT as usize));
        slots
            .take(self.notes.len())
            .map(|(ours, theirs)| compare(ours, theirs, master_db))
            .collect()
    }

    /// Prints each note's differences, and returns whether each is within the bounds.
    fn verdicts(&self, name: &str, folder: &Folder, font: &str) -> Vec<bool> {
        let differences = self.differences(folder, font);
        assert_eq!(differences.len(), self.notes.len());
        for (note, it) in self.notes.iter().zip(&differences) {
            println!(
                "{} {name} {note:?}: {it:.2?}",
                if it.is_within_bounds() { "ok" } else { "MISS" }
            );
        }
        differences.iter().map(Differences::is_within_bounds).collect()
    }

    fn matches(&self, name: &str, folder: &Folder, font: &str) -> bool {
        !self.verdicts(name, folder, font).contains(&false)
    }
}

/// Returns a font that plays these zones. Sample 0 is bright, 1 is a sine, and 2 is a sine for a
/// second and then its octave.
fn font(mut zones: Vec<FontZone>) -> Font {
    // FluidSynth filters after its envelope, so an abrupt start or end would click differently.
    zones.insert(0, zone(&[(AttackVolEnv, -6000), (ReleaseVolEnv, -1200)]));
    let bright: Vec<_> = (1..=16).map(|harmonic| 0.3 / harmonic as f32).collect();
    let frames = [tone(&[0.5], 441).frames, tone(&[0.0, 0.25], 441).frames].concat();
    let two_parts = FontSample { frames, looped: 1000..5000, ..tone(&[], 20) };
    Font::of(zones, vec![tone(&bright, 20), tone(&[0.5], 20), two_parts])
}

/// Returns a zone that loops a sample.
fn looping(sample: i16, generators: &[(Gen, i16)]) -> FontZone {
    zone(&[generators, &[(SampleModes, 1), (SampleId, sample)]].concat())
}

fn assert_all_match<const N: usize>(cases: [(&str, Playing, Font); N]) {
    let folder = Folder::new();
    let misses = cases.iter().filter(|(name, playing, font)| {
        folder.write("font.sf2", font.bytes());
        !playing.matches(name, &folder, "font.sf2")
    });
    assert_eq!(Vec::from_iter(misses.map(|case| case.0)), [""; 0]);
}

#[test]
#[ignore = "needs fluidsynth"]
fn envelopes_lfos_and_filters_sound_as_in_fluidsynth() {
    let of = |sample, generators: &[_]| font(vec![looping(sample, generators)]);
    let stages = [(DelayVolEnv, -4000), (AttackVolEnv, -3000), (HoldVolEnv, -4000)];
    let falls = [(DecayVolEnv, 0), (SustainVolEnv, 200), (ReleaseVolEnv, 600)];
    let scaling = [(KeynumToVolEnvHold, 50), (KeynumToVolEnvDecay, -80)];
    let mod_stages = [(DelayModEnv, -4000), (AttackModEnv, -2400), (HoldModEnv, -4000)];
    let mod_falls = [(DecayModEnv, -1200), (SustainModEnv, 500), (ReleaseModEnv, 0)];
    let mod_envelope = [mod_stages, mod_falls].concat();
    let bend = [(ModEnvToPitch, 100), (KeynumToModEnvDecay, 50), (ReleaseVolEnv, 1200)];
    let sweep = [(InitialFilterFc, 5000), (ModEnvToFilterFc, 4800), (ReleaseVolEnv, 1200)];
    let vibrato = [(VibLfoToPitch, 50), (FreqVibLfo, -2400), (DelayVibLfo, -2400)];
    // FluidSynth 2.3 cuts off a swing that passes the envelope's peak, so this one stays below it.
    let below_peak = [(DecayVolEnv, 0), (SustainVolEnv, 70), (DelayModLfo, -2400)];
    let tremolo = [(ModLfoToVolume, 60), (ModLfoToPitch, -30), (FreqModLfo, -2000)];
    let wah = [(InitialFilterFc, 8400), (ModLfoToFilterFc, 1800), (FreqModLfo, -2000)];
    assert_all_match([
        ("volume envelope", KEYS, of(1, &[&stages[..], &falls, &scaling].concat())),
        ("pitch envelope", KEYS, of(1, &[&mod_envelope[..], &bend].concat())),
        ("filter envelope", PLAIN, of(0, &[&mod_envelope[..], &sweep].concat())),
        ("vibrato", PLAIN, of(1, &vibrato)),
        ("tremolo", PLAIN, of(1, &[below_peak, tremolo].concat())),
        ("filter LFO", PLAIN, of(0, &wah)),
        ("resonance", KEYS, of(0, &[(InitialFilterFc, 8400), (InitialFilterQ, 180)])),
    ]);
}

#[test]
#[ignore = "needs fluidsynth"]
fn pitch_level_pan_and_samples_sound_as_in_fluidsynth() {
    let of = |sample, generators: &[_]| font(vec![looping(sample, generators)]);
    let tuning = [(CoarseTune, 3), (FineTune, -40), (ScaleTuning, 50), (OverridingRootKey, 64)];
    let pair = |pan: i16| font(vec![looping(0, &[(Pan, -pan)]), looping(1, &[(Pan, pan)])]);
    let offsets =
        [(StartAddrsOffset, 2000), (StartAddrsCoarseOffset, 1), (EndAddrsOffset, -30_000)];
    let moved_loop = [(StartloopAddrsCoarseOffset, 2), (EndloopAddrsCoarseOffset, 2)];
    let until_release = zone(&[(ReleaseVolEnv, 4000), (SampleModes, 3), (SampleId, 2)]);
    let exclusive =
        |key, sample| looping(sample, &[(KeyRange, range(key, key)), (ExclusiveClass, 1)]);
    let mut quiet = of(1, &[]);
    quiet.samples[1] = tone(&[0.00005], 20);
    let mut layered = font(vec![looping(1, &[(InitialAttenuation, 100), (FineTune, 20)])]);
    layered.programs[0].3 = vec![
        zone(&[(InitialAttenuation, 150)]),
        zone(&[(VelRange, range(0, 63)), (FineTune, 30), (Instrument, 0)]),
        zone(&[(VelRange, range(64, 127)), (InitialAttenuation, -400), (Instrument, 0)]),
    ];
    let high = Playing { notes: &[(69, 100)], ..PLAIN };
    assert_all_match([
        ("tuning", KEYS, of(1, &tuning)),
        ("fixed key and velocity", SPREAD, of(1, &[(Keynum, 64), (Velocity, 50)])),
        ("both levels", VELOCITIES, layered),
        ("pan", PLAIN, of(1, &[(Pan, 350)])),
        ("stereo", PLAIN, pair(500)),
        ("narrow stereo", PLAIN, pair(-200)),
        ("24 bits", PLAIN, Font { has_24_bits: true, ..quiet }),
        ("offsets", high, font(vec![zone(&[&offsets[..], &[(SampleId, 2)]].concat())])),
        ("loop offsets", Playing { held: 2500, ..high }, of(2, &moved_loop)),
        ("start in the loop", PLAIN, of(2, &[(StartAddrsOffset, 3000)])),
        ("loop until release", high, font(vec![until_release])),
        (
            "exclusive class",
            Playing { second_key: Some(76), ..PLAIN },
            font(vec![exclusive(57, 1), exclusive(76, 1)]),
        ),
    ]);
}

#[test]
#[ignore = "needs fluidsynth"]
fn modulators_sound_as_in_fluidsynth() {
    let with = |generators: &[_], source, to, amount, via| {
        font(vec![looping(0, generators).modulator(source, to, amount, via)])
    };
    let dull = [(InitialFilterFc, 7500)];
    let moved = Playing { controllers: &[(1, 127), (7, 80), (10, 32), (11, 90)], ..PLAIN };
    let breath = Playing { controllers: &[(2, 64)], ..VELOCITIES };
    let late = zone(&[(StartAddrsCoarseOffset, 1), (SampleId, 2)]);
    let falling = [(DecayVolEnv, 0), (SustainVolEnv, 300)];
    assert_all_match([
        ("default velocity", VELOCITIES, font(vec![looping(0, &dull)])),
        ("default controllers", moved, font(vec![looping(1, &[(FreqVibLfo, -2400)])])),
        ("replaced default", VELOCITIES, with(&[], 0x0502, InitialAttenuation, 400, 0)),
        ("default cutoff", VELOCITIES, with(&dull, 0x0102, InitialFilterFc, -2400, 0x0c02)),
        ("switched cutoff", VELOCITIES, with(&dull, 0x0102, InitialFilterFc, -2400, 0x0d02)),
        ("amount source", breath, with(&dull, 0x0802, InitialFilterFc, 4800, 0x0082)),
        ("key to pan", KEYS, with(&[(Pan, 100)], 0x0203, Pan, 800, 0)),
        ("resonance", VELOCITIES, with(&dull, 0x0002, InitialFilterQ, 200, 0)),
        ("attack", VELOCITIES, with(&[], 0x0102, AttackVolEnv, 6000, 0)),
        ("sustain", VELOCITIES, with(&falling, 0x0602, SustainVolEnv, -400, 0)),
        ("start", KEYS, font(vec![late.modulator(0x0003, StartAddrsOffset, -30_000, 0)])),
        ("envelope depth", VELOCITIES, with(&dull, 0x0002, ModEnvToFilterFc, 3600, 0)),
    ]);
}

#[test]
#[ignore = "needs fluidsynth, timgm6mb-soundfont and musescore-general-soundfont-small"]
fn whole_programs_sound_as_in_fluidsynth() {
    // Many of this font's samples are bright and have low rates, and FluidSynth's interpolation
    // changes their top octave by more than the bound. These programs and drums are clear of that.
    let drums = [(36, 127), (47, 100), (49, 100), (60, 100), (72, 100)];
    let kit = Playing { bank: 128, notes: &drums, ..PLAIN };
    let cases = [
        ("piano", TIM, Playing { program: 2, ..SPREAD }),
        ("guitar", TIM, Playing { program: 24, ..SPREAD }),
        ("cello", TIM, Playing { program: 42, ..SPREAD }),
        ("synth bass", TIM, Playing { program: 38, ..SPREAD }),
        ("drums", TIM, kit),
        ("struck drums", TIM, Playing { strikes: true, held: 100, ..kit }),
        ("SF3 piano", MUSESCORE, SPREAD),
        ("SF3 strings", MUSESCORE, Playing { program: 48, ..SPREAD }),
    ];
    let folder = Folder::new();
    let misses = cases.iter().filter(|(name, font, playing)| !playing.matches(name, &folder, font));
    assert_eq!(Vec::from_iter(misses.map(|case| case.0)), [""; 0]);
}
