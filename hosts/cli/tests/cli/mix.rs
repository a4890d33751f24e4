//! Compares a render with a plain mix of samples at known times.

/// The largest lag to try in either direction, in frames.
const MAX_LAG: usize = 8;

/// One note's left channel, and the exact frame on which it should start.
pub struct Voice {
    pub start: f64,
    pub sound: Vec<f32>,
}

/// Checks that each voice is in the audio at its full level, and fits best within a frame of its
/// time.
///
/// Each voice is compared with the audio that remains once all the other voices are subtracted. The
/// second round subtracts them at the best positions that the first round found.
pub fn assert_holds(audio: &[[f32; 2]], voices: &[Voice]) {
    let silence = || std::iter::repeat_n(0.0, MAX_LAG);
    let mut rest: Vec<f32> = silence().chain(audio.iter().map(|frame| frame[0])).collect();
    rest.resize(rest.len() + voices.iter().map(|it| it.sound.len()).max().unwrap() + MAX_LAG, 0.0);
    let add = |rest: &mut [f32], voice: &Voice, gain: f32| {
        rest.iter_mut().zip(&voice.sound).for_each(|(out, sample)| *out += gain * sample);
    };
    let expected = |voice: &Voice| voice.start.round() as usize + MAX_LAG;
    let mut places: Vec<_> = voices.iter().map(expected).collect();
    voices.iter().for_each(|voice| add(&mut rest[expected(voice)..], voice, -1.0));

    let mut levels = vec![];
    for _round in 0..2 {
        levels.clear();
        for (voice, place) in voices.iter().zip(&mut places) {
            add(&mut rest[*place..], voice, 1.0);
            let attack = &voice.sound[..voice.sound.len().min(2048)];
            let squared_error = |&at: &usize| -> f32 {
                attack.iter().zip(&rest[at..]).map(|(a, b)| (a - b) * (a - b)).sum()
            };
            let tries = expected(voice) - MAX_LAG..=expected(voice) + MAX_LAG;
            *place = tries.min_by_key(|at| squared_error(at).to_bits()).unwrap();
            levels.push(dot(attack, &rest[*place..]) / dot(attack, attack));
            add(&mut rest[*place..], voice, -1.0);
        }
    }

    let mut worst = 0.0f64;
    for ((voice, place), level) in voices.iter().zip(places).zip(levels) {
        let lag = place as f64 - MAX_LAG as f64 - voice.start;
        assert!(lag.abs() <= 1.0, "the note at {} is {lag} frames off", voice.start);
        assert!((level - 1.0).abs() < 0.05, "the note at {} has the level {level}", voice.start);
        worst = worst.max(lag.abs());
    }
    let energy: f32 = audio.iter().map(|frame| frame[0] * frame[0]).sum();
    let unexplained = 10.0 * (dot(&rest, &rest) / energy).log10();
    println!("{} notes, worst lag {worst:.2} frames, residue {unexplained:.0} dB", voices.len());
    assert!(unexplained < -30.0, "the audio holds something else, at {unexplained} dB");
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
