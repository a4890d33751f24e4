//! A workload as a SoundFont 2 file, in which one note on the root key starts every voice.

#[path = "../../sound_font_writer.rs"]
mod writer;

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
const ATTENUATION: i16 = 48;
const COARSE_TUNE: i16 = 51;
const SAMPLE: i16 = 53;
const SAMPLE_MODE: i16 = 54;

pub fn write(workload: &Workload) -> Vec<u8> {
    let samples = workload.samples.iter().map(|frames| {
        let points = frames.iter().map(|frame| (frame * 32_767.0).round() as i16).collect();
        writer::Sample { points, rate: RATE, root: ROOT, loops: true }
    });
    let zone = |voice| [tone(workload), generators(voice).into()].concat();
    writer::write(samples, &Vec::from_iter(workload.voices.iter().map(zone)))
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
