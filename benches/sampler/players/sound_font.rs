//! A workload as a SoundFont 2 file, in which one note on the root key starts every voice.

use crate::workload::{RATE, ROOT, Voice, Workload, modulation::*};

const VIBRATO_TO_PITCH: i16 = 6;
const FILTER_CUTOFF: i16 = 8;
const FILTER_RESONANCE: i16 = 9;
const ENVELOPE_TO_CUTOFF: i16 = 11;
const PAN: i16 = 17;
const VIBRATO_FREQUENCY: i16 = 24;
const ENVELOPE_DECAY: i16 = 28;
const ENVELOPE_SUSTAIN: i16 = 29;
const VOLUME_DECAY: i16 = 36;
const VOLUME_SUSTAIN: i16 = 37;
const INSTRUMENT: i16 = 41;
const ATTENUATION: i16 = 48;
const COARSE_TUNE: i16 = 51;
const SAMPLE: i16 = 53;
const SAMPLE_MODE: i16 = 54;

/// The number of silent sample points that the format requires after each sample.
const GAP: usize = 46;
const NAME: [u8; 20] = [0; 20];

pub fn write(workload: &Workload) -> Vec<u8> {
    let (mut points, mut headers) = (Vec::new(), Vec::new());
    for sample in &workload.samples {
        let (start, end) = (points.len() as u32, (points.len() + sample.len()) as u32);
        points.extend(sample.iter().map(|frame| (frame * 32_767.0).round() as i16));
        points.extend([0; GAP]);
        headers.extend(NAME);
        headers.extend([start, end, start, end, RATE].map(u32::to_le_bytes).as_flattened());
        // No pitch correction, no linked sample, mono.
        headers.extend(words([ROOT.into(), 0, 1]));
    }
    // Each table ends with a record that is not used.
    headers.extend([0; 46]);

    let zones: Vec<_> = workload
        .voices
        .iter()
        .map(|voice| [tone(workload), generators(voice).into()].concat())
        .collect();
    let bags = (0..=zones.len()).flat_map(|zone| [(zone * zones[0].len()) as i16, 0]);
    let preset = |first_bag| [&NAME, &words([0, 0, first_bag])[..], &[0; 12]].concat();
    let instrument = |first_bag| [&NAME, &words([first_bag])[..]].concat();
    let tables = [
        chunk(b"phdr", &[preset(0), preset(1)].concat()),
        chunk(b"pbag", &words([0, 0, 1, 0])),
        chunk(b"pmod", &[0; 10]),
        chunk(b"pgen", &words([INSTRUMENT, 0, 0, 0])),
        chunk(b"inst", &[instrument(0), instrument(zones.len() as i16)].concat()),
        chunk(b"ibag", &words(bags)),
        chunk(b"imod", &[0; 10]),
        chunk(b"igen", &words(zones.iter().flatten().flatten().copied().chain([0, 0]))),
        chunk(b"shdr", &headers),
    ];
    let lists = [
        list(b"LIST", b"INFO", &[chunk(b"ifil", &words([2, 1]))]),
        list(b"LIST", b"sdta", &[chunk(b"smpl", &words(points))]),
        list(b"LIST", b"pdta", &tables),
    ];
    list(b"RIFF", b"sfbk", &lists)
}

/// Returns the generators that all the voices share.
fn tone(workload: &Workload) -> Vec<[i16; 2]> {
    if !workload.is_modulated {
        // A cutoff above half the rate makes rustysynth skip its filter.
        return vec![[FILTER_CUTOFF, 14_400]];
    }
    // Times are in cents above a second, and frequencies in cents above key 0.
    let cents = |ratio: f32| (1200.0 * ratio.log2()) as i16;
    vec![
        [VOLUME_DECAY, cents(DECAY_SECONDS)],
        [VOLUME_SUSTAIN, 1000],
        [FILTER_CUTOFF, cents(CUTOFF_HERTZ / 8.176)],
        [FILTER_RESONANCE, (10.0 * RESONANCE_DB) as i16],
        [ENVELOPE_TO_CUTOFF, SWEEP_CENTS as i16],
        [ENVELOPE_DECAY, cents(SWEEP_SECONDS)],
        [ENVELOPE_SUSTAIN, 1000],
        [VIBRATO_FREQUENCY, cents(VIBRATO_HERTZ / 8.176)],
        [VIBRATO_TO_PITCH, VIBRATO_CENTS as i16],
    ]
}

fn generators(voice: &Voice) -> [[i16; 2]; 5] {
    [
        [PAN, (voice.pan * 500.0) as i16],
        // Attenuation is in centibels, and players apply only 40% of the value.
        [ATTENUATION, (-200.0 * voice.gain.log10() / 0.4) as i16],
        [COARSE_TUNE, voice.semitones.into()],
        [SAMPLE_MODE, 1],
        [SAMPLE, voice.sample as i16],
    ]
}

fn words(words: impl IntoIterator<Item = i16>) -> Vec<u8> {
    words.into_iter().flat_map(i16::to_le_bytes).collect()
}

fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes(), body].concat()
}

fn list(id: &[u8; 4], kind: &[u8; 4], chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk(id, &[kind, &chunks.concat()[..]].concat())
}
