//! The generators, which are the settings of a font's zones.
//!
//! Times are in timecents, of which 1,200 double a time and 0 is one second. Levels are in
//! centibels, frequencies in cents above MIDI's key 0, and shares in thousandths.

/// The number that a font has for a generator.
pub(super) type Generator = u16;

/// One more than the highest number that the format gives a meaning.
pub(super) const COUNT: usize = 59;

pub(super) const START: Generator = 0;
pub(super) const END: Generator = 1;
pub(super) const LOOP_START: Generator = 2;
pub(super) const LOOP_END: Generator = 3;
pub(super) const COARSE_START: Generator = 4;
pub(super) const MOD_LFO_TO_PITCH: Generator = 5;
pub(super) const VIBRATO_TO_PITCH: Generator = 6;
pub(super) const MOD_ENVELOPE_TO_PITCH: Generator = 7;
pub(super) const CUTOFF: Generator = 8;
pub(super) const RESONANCE: Generator = 9;
pub(super) const MOD_LFO_TO_CUTOFF: Generator = 10;
pub(super) const MOD_ENVELOPE_TO_CUTOFF: Generator = 11;
pub(super) const COARSE_END: Generator = 12;
pub(super) const MOD_LFO_TO_VOLUME: Generator = 13;
pub(super) const CHORUS_SEND: Generator = 15;
pub(super) const REVERB_SEND: Generator = 16;
pub(super) const PAN: Generator = 17;
pub(super) const MOD_LFO_DELAY: Generator = 21;
pub(super) const MOD_LFO_RATE: Generator = 22;
pub(super) const VIBRATO_DELAY: Generator = 23;
pub(super) const VIBRATO_RATE: Generator = 24;
pub(super) const MOD_DELAY: Generator = 25;
pub(super) const MOD_ATTACK: Generator = 26;
pub(super) const MOD_HOLD: Generator = 27;
pub(super) const MOD_DECAY: Generator = 28;
pub(super) const MOD_SUSTAIN: Generator = 29;
pub(super) const MOD_RELEASE: Generator = 30;
pub(super) const KEY_TO_MOD_HOLD: Generator = 31;
pub(super) const KEY_TO_MOD_DECAY: Generator = 32;
pub(super) const DELAY: Generator = 33;
pub(super) const ATTACK: Generator = 34;
pub(super) const HOLD: Generator = 35;
pub(super) const DECAY: Generator = 36;
pub(super) const SUSTAIN: Generator = 37;
pub(super) const RELEASE: Generator = 38;
pub(super) const KEY_TO_HOLD: Generator = 39;
pub(super) const KEY_TO_DECAY: Generator = 40;
pub(super) const INSTRUMENT: Generator = 41;
pub(super) const KEY_RANGE: Generator = 43;
pub(super) const VELOCITY_RANGE: Generator = 44;
pub(super) const COARSE_LOOP_START: Generator = 45;
pub(super) const FIXED_KEY: Generator = 46;
pub(super) const FIXED_VELOCITY: Generator = 47;
pub(super) const ATTENUATION: Generator = 48;
pub(super) const COARSE_LOOP_END: Generator = 50;
pub(super) const COARSE_TUNE: Generator = 51;
pub(super) const FINE_TUNE: Generator = 52;
pub(super) const SAMPLE: Generator = 53;
pub(super) const SAMPLE_MODE: Generator = 54;
pub(super) const SCALE_TUNING: Generator = 56;
pub(super) const EXCLUSIVE_CLASS: Generator = 57;
pub(super) const ROOT_KEY: Generator = 58;

/// The shortest time, which is about a millisecond.
pub(super) const SHORTEST_TIME: f32 = -12_000.0;
/// The highest cutoff, which is about 20 kHz.
pub(super) const OPEN_CUTOFF: f32 = 13_500.0;
/// The frames in one step of a coarse offset.
pub(super) const COARSE_FRAMES: f32 = 32_768.0;
/// The key whose envelope times are not scaled.
pub(super) const UNSCALED_KEY: u8 = 60;

/// Returns the value that a generator has where an instrument does not set it.
pub(super) fn default(generator: Generator) -> f32 {
    match generator {
        CUTOFF => OPEN_CUTOFF,
        MOD_LFO_DELAY | VIBRATO_DELAY => SHORTEST_TIME,
        MOD_DELAY..=MOD_DECAY | MOD_RELEASE | DELAY..=DECAY | RELEASE => SHORTEST_TIME,
        FIXED_KEY | FIXED_VELOCITY | ROOT_KEY => -1.0,
        SCALE_TUNING => 100.0,
        _ => 0.0,
    }
}

/// Returns whether a program's zone may add to the generator. The rest belong to instruments alone.
pub(super) fn is_additive(generator: Generator) -> bool {
    let is_address = matches!(
        generator,
        START..=COARSE_START | COARSE_END | COARSE_LOOP_START | COARSE_LOOP_END
    );
    !is_address && !is_choice(generator)
}

/// Returns whether the generator picks something, so that neither a sum nor a modulator suits it.
pub(super) fn is_choice(generator: Generator) -> bool {
    matches!(generator, FIXED_KEY | FIXED_VELOCITY | SAMPLE_MODE | EXCLUSIVE_CLASS | ROOT_KEY)
}

pub(super) fn seconds(timecents: f32) -> f32 {
    (timecents / 1200.0).exp2()
}

pub(super) fn hertz(cents: f32) -> f32 {
    440.0 * ((cents - 6900.0) / 1200.0).exp2()
}
