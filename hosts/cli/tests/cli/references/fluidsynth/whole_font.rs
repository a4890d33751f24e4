//! Every program and every drum of TimGM6mb, with the cause of each that misses the bounds.
//!
//! Each cause was confirmed by taking it away, in the way that its comment gives.

use super::{Playing, SPREAD, TIM, oversample::oversampled};
use crate::Folder;

/// FluidSynth stretches the shortest attack over its first 64 frames, and in those frames it also
/// glides from the pan of the voice's previous note. These match if both renders are faded in.
const ONSET: &[u8] = &[11, 33, 36, 81, 114, 115, 117];
const DRUM_ONSET: &[u8] = &[42, 75, 80];

/// FluidSynth rounds an envelope's stages to 64 frames. After a brief bend, one layer is then up to
/// 30 frames later than in Loopwood, and adds differently to the others. The one layer of program
/// 118 bends about a millisecond later. These match without their pitch envelopes.
const BEND_TIMING: &[u8] = &[48, 49, 51, 76, 83, 90, 118];

/// That rounding also changes the click of a release (87) and of a decay of 1 ms (121), and the
/// delay of a layer (127). These match if that stage is cut out, slowed or removed, in that order.
const STAGE_TIMING: &[u8] = &[87, 121, 127];

/// FluidSynth rounds a pitch down to a whole cent, so layers beat differently and a loop's seam
/// (78) comes at another time. Programs 52, 53 and 60 match if Loopwood lowers one layer by a cent.
/// The others match without their modulations of the pitch.
const WHOLE_CENTS: &[u8] = &[39, 52, 53, 60, 78, 80];

/// The players differ in the first moments of a convex attack of nine seconds, which sweeps a
/// filter. The two notes that miss match with an attack of a quarter of a second.
const SLOW_CONVEX_ATTACK: &[u8] = &[101];

/// The note lies above 24 kHz, where Loopwood removes it and FluidSynth plays its alias. With
/// FluidSynth at 96 kHz, the difference in level falls from 37 dB to 5 dB.
const ALIASING: &[u8] = &[123];

/// Returns the programs and the drums that miss the bounds.
fn misses(folder: &Folder, oversampled: Option<&str>) -> [Vec<u8>; 2] {
    let playing = Playing { oversampled, ..SPREAD };
    let programs = (0..128).filter(|&program| {
        // The whistle has no key 79.
        let notes = if program == 78 { &[(43, 40), (60, 90), (78, 127)] } else { SPREAD.notes };
        !Playing { program, notes, ..playing }.matches(&program.to_string(), folder, TIM)
    });
    let notes: Vec<_> = (35..=81).map(|key| (key, 100)).collect();
    let verdicts = Playing { bank: 128, notes: &notes, ..playing }.verdicts("kit", folder, TIM);
    let drums = notes.iter().zip(verdicts).filter_map(|(note, is_ok)| (!is_ok).then_some(note.0));
    [programs.collect(), drums.collect()]
}

#[test]
#[ignore = "needs fluidsynth and timgm6mb-soundfont"]
fn every_program_of_a_font_sounds_as_its_oversampled_copy_does_in_fluidsynth() {
    let folder = Folder::new();
    folder.write("copy.sf2", oversampled(&std::fs::read(TIM).unwrap()));
    let mut programs =
        [ONSET, BEND_TIMING, STAGE_TIMING, WHOLE_CENTS, SLOW_CONVEX_ATTACK, ALIASING].concat();
    programs.sort_unstable();
    assert_eq!(misses(&folder, Some("copy.sf2")), [programs, DRUM_ONSET.into()]);
}

#[test]
#[ignore = "needs fluidsynth and timgm6mb-soundfont"]
fn more_programs_miss_if_fluidsynth_plays_the_font_itself() {
    assert_eq!(misses(&Folder::new(), None).map(|it| it.len()), [54, 29]);
}
