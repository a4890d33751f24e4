//! The opcodes that are carried over, with their defaults and ranges in SFZ's units.
//!
//! A `#` stands for a number in the name, which is 1 if it is left out. The rest of the importer
//! names an opcode without it: `eq#_gain` is `eq_gain`.

use std::{collections::HashMap, sync::LazyLock};

use crate::{ModTarget, Stage};

/// More frames than any sample has.
const FRAMES: f64 = u32::MAX as f64;

/// Each opcode whose value is a number, with its default, its least value and its greatest.
#[rustfmt::skip]
const NUMBERS: &[(&str, f64, f64, f64)] = &[
    // <control> and <curve>
    ("note_offset", 0.0, -127.0, 127.0), ("octave_offset", 0.0, -10.0, 10.0),
    ("set_cc#", 0.0, 0.0, 127.0), ("set_hdcc#", 0.0, 0.0, 1.0),
    ("curve_index", 0.0, 0.0, 255.0), ("v#", 0.0, -16.0, 16.0),
    // The sample
    ("offset", 0.0, 0.0, FRAMES), ("end", 0.0, -1.0, FRAMES), ("delay", 0.0, 0.0, 100.0),
    ("loop_start", 0.0, 0.0, FRAMES), ("loop_end", 0.0, 0.0, FRAMES),
    // Conditions
    ("lovel", 1.0, 1.0, 128.0), ("hivel", 127.0, 0.0, 127.0),
    ("seq_length", 1.0, 1.0, 65_535.0), ("seq_position", 1.0, 1.0, 65_535.0),
    ("lorand", 0.0, 0.0, 1.0), ("hirand", 1.0, 0.0, 1.0),
    ("locc#", 0.0, 0.0, 127.0), ("hicc#", 127.0, 0.0, 127.0),
    ("lohdcc#", 0.0, 0.0, 1.0), ("hihdcc#", 1.0, 0.0, 1.0),
    ("on_locc#", -1.0, -1.0, 127.0), ("on_hicc#", -1.0, -1.0, 127.0),
    ("lobend", -8192.0, -8192.0, 8192.0), ("hibend", 8192.0, -8192.0, 8192.0),
    ("lochanaft", 0.0, 0.0, 127.0), ("hichanaft", 127.0, 0.0, 127.0),
    ("lobpm", 0.0, 0.0, 500.0), ("hibpm", 500.0, 0.0, 500.0),
    ("loprog", 0.0, 0.0, 127.0), ("hiprog", 127.0, 0.0, 127.0),
    // Stopping voices
    ("group", 0.0, -FRAMES, FRAMES), ("off_by", 0.0, -FRAMES, FRAMES),
    ("off_time", 0.006, 0.0, 100.0),
    ("polyphony", 1.0, 1.0, 65_535.0), ("note_polyphony", 1.0, 1.0, 65_535.0),
    // Pitch
    ("pitch", 0.0, -9600.0, 9600.0), ("transpose", 0.0, -127.0, 127.0),
    ("pitch_keytrack", 100.0, -1200.0, 1200.0),
    // Level
    ("volume", 0.0, -144.0, 48.0), ("amplitude", 100.0, 0.0, 10_000.0),
    ("group_volume", 0.0, -144.0, 48.0), ("group_amplitude", 100.0, 0.0, 10_000.0),
    ("master_volume", 0.0, -144.0, 48.0), ("master_amplitude", 100.0, 0.0, 10_000.0),
    ("global_volume", 0.0, -144.0, 48.0), ("global_amplitude", 100.0, 0.0, 10_000.0),
    ("amp_veltrack", 100.0, -100.0, 100.0), ("amp_velcurve_#", 0.0, 0.0, 16.0),
    ("rt_decay", 0.0, 0.0, 200.0),
    ("pan", 0.0, -100.0, 100.0), ("position", 0.0, -100.0, 100.0), ("width", 100.0, -100.0, 100.0),
    ("xfin_lovel", 0.0, 0.0, 127.0), ("xfin_hivel", 0.0, 0.0, 127.0),
    ("xfout_lovel", 127.0, 0.0, 127.0), ("xfout_hivel", 127.0, 0.0, 127.0),
    ("xfin_locc#", 0.0, 0.0, 127.0), ("xfin_hicc#", 0.0, 0.0, 127.0),
    ("xfout_locc#", 127.0, 0.0, 127.0), ("xfout_hicc#", 127.0, 0.0, 127.0),
    // Filters
    ("cutoff#", 1.0, 1.0, 100_000.0), ("resonance#", 0.0, -24.0, 60.0),
    ("fil#_gain", 0.0, -96.0, 48.0),
    ("eq#_freq", 0.0, 0.0, 30_000.0), ("eq#_bw", 1.0, 0.01, 4.0), ("eq#_gain", 0.0, -96.0, 48.0),
    // LFOs
    ("lfo#_freq", 0.0, 0.0, 128.0), ("lfo#_wave", 0.0, 0.0, 255.0), ("lfo#_phase", 0.0, 0.0, 1.0),
    ("lfo#_delay", 0.0, 0.0, 100.0), ("lfo#_fade", 0.0, 0.0, 100.0),
    // Envelopes in stages
    ("eg#_delay", 0.0, 0.0, 100.0), ("eg#_attack", 0.0, 0.0, 100.0), ("eg#_hold", 0.0, 0.0, 100.0),
    ("eg#_decay", 0.0, 0.0, 100.0), ("eg#_release", 0.0, 0.0, 100.0),
    ("eg#_sustain", 100.0, 0.0, 100.0),
    // Envelopes in points
    ("eg#_time#", 0.0, 0.0, 100.0), ("eg#_level#", 0.0, -1.0, 1.0), ("eg#_ampeg", 0.0, 0.0, 1.0),
];

/// The opcodes whose value is a key.
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "key", "lokey", "hikey", "pitch_keycenter", "amp_keycenter", "pan_keycenter", "fil#_keycenter",
    "xfin_lokey", "xfin_hikey", "xfout_lokey", "xfout_hikey",
    "sw_last", "sw_lolast", "sw_hilast", "sw_default", "sw_down", "sw_previous",
];

/// The opcodes whose value is one of some words. The first word is the default.
#[rustfmt::skip]
const WORDS: &[(&str, &[&str])] = &[
    ("loop_mode", &["no_loop", "one_shot", "loop_continuous", "loop_sustain"]),
    ("trigger", &["attack", "release", "release_key", "first", "legato"]),
    ("off_mode", &["fast", "normal", "time"]),
    ("xf_keycurve", &["power", "gain"]),
    ("xf_velcurve", &["power", "gain"]),
    ("xf_cccurve", &["power", "gain"]),
    ("eq#_type", &["peak", "lshelf", "hshelf"]),
    ("fil#_type", &[
        "lpf_2p", "lpf_1p", "lpf_2p_sv", "lpf_4p", "lpf_6p",
        "hpf_1p", "hpf_2p", "hpf_2p_sv", "hpf_4p", "hpf_6p",
        "bpf_1p", "bpf_2p", "bpf_2p_sv", "brf_1p", "brf_2p", "brf_2p_sv",
        "pkf_2p", "peq", "lsh", "hsh", "apf_1p",
    ]),
];

const PATHS: &[&str] = &["sample", "default_path"];

/// Other spellings, each with the name that it stands for.
#[rustfmt::skip]
const SYNONYMS: &[(&str, &str)] = &[
    ("tune", "pitch"), ("gain", "volume"), ("amp", "volume"), ("fil", "cutoff"),
    ("loopmode", "loop_mode"), ("loopstart", "loop_start"), ("loopend", "loop_end"),
    ("offby", "off_by"), ("offmode", "off_mode"), ("polyphony_group", "group"),
    ("filtype", "fil_type"), ("filgain", "fil_gain"), ("eqgain", "eq_gain"), ("eqfreq", "eq_freq"),
    ("start_locc", "on_locc"), ("start_hicc", "on_hicc"),
    ("set_realcc", "set_hdcc"), ("lorealcc", "lohdcc"), ("hirealcc", "hihdcc"),
];

/// The opcodes that can be modulated, each with its target and the target's amount for one of the
/// opcode's units. The 1 in a target is a placeholder for the number of its filter or LFO.
const TARGETS: &[(&str, ModTarget, f64)] = &[
    ("volume", ModTarget::Volume, 1.0),
    ("amplitude", ModTarget::Gain, 0.01),
    ("amp_veltrack", ModTarget::VelocityTracking, 0.01),
    ("pan", ModTarget::Pan, 0.01),
    ("position", ModTarget::Pan, 0.01),
    ("width", ModTarget::Width, 0.01),
    ("pitch", ModTarget::Pitch, 1.0),
    ("offset", ModTarget::Offset, 1.0),
    ("delay", ModTarget::Time(Stage::Delay), 1.0),
    ("cutoff", ModTarget::Cutoff(1), 1.0),
    ("resonance", ModTarget::Resonance(1), 1.0),
    ("fil_gain", ModTarget::FilterGain(1), 1.0),
    ("eq_freq", ModTarget::Cutoff(1), 1.0),
    ("eq_gain", ModTarget::FilterGain(1), 1.0),
    ("lfo_freq", ModTarget::LfoRate(1), 1.0),
    ("eg_delay", ModTarget::Time(Stage::Delay), 1.0),
    ("eg_attack", ModTarget::Time(Stage::Attack), 1.0),
    ("eg_hold", ModTarget::Time(Stage::Hold), 1.0),
    ("eg_decay", ModTarget::Time(Stage::Decay), FALL),
    ("eg_release", ModTarget::Time(Stage::Release), FALL),
    ("eg_sustain", ModTarget::Sustain, 0.01),
];

/// The share of an SFZ decay or release in which the level falls by 60 dB. The whole time is that
/// of a fall by 78 dB.
pub const FALL: f64 = 60.0 / 78.17;

/// An opcode's entry in the table.
pub struct Spec {
    /// The name, with a `#` wherever it may have a number.
    pub pattern: &'static str,
    pub kind: Kind,
    /// The target that modulations of the opcode have, and the factor on their depths.
    pub target: Option<(ModTarget, f64)>,
}

/// The values that an opcode takes.
#[derive(Clone, Copy)]
pub enum Kind {
    Number { default: f64, least: f64, greatest: f64 },
    Key,
    Word(&'static [&'static str]),
    Path,
}

static SPECS: LazyLock<HashMap<String, Spec>> = LazyLock::new(|| {
    let numbers = NUMBERS.iter().map(|&(pattern, default, least, greatest)| {
        (pattern, Kind::Number { default, least, greatest })
    });
    let words = WORDS.iter().map(|&(pattern, words)| (pattern, Kind::Word(words)));
    let keys = KEYS.iter().map(|&pattern| (pattern, Kind::Key));
    let paths = PATHS.iter().map(|&pattern| (pattern, Kind::Path));
    let entries = numbers.chain(words).chain(keys).chain(paths).map(|(pattern, kind)| {
        let name = pattern.replace('#', "");
        let target = TARGETS.iter().find(|it| it.0 == name).map(|&(_, to, scale)| (to, scale));
        (name, Spec { pattern, kind, target })
    });
    entries.collect()
});

/// Returns the usual name and the entry of an opcode, given any of its names without numbers.
pub fn find(name: &str) -> Option<(&'static str, &'static Spec)> {
    let usual = || SYNONYMS.iter().find(|(other, _)| *other == name).map(|(_, usual)| *usual);
    let (name, spec) = SPECS.get_key_value(name).or_else(|| SPECS.get_key_value(usual()?))?;
    Some((name, spec))
}
