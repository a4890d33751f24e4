use std::hint::black_box;

use cpu_time::ThreadTime;
use loopwood_tests::Tone;

use crate::{
    Result,
    players::{Contender, Player},
    workload::{CALLBACK, RATE, Voice, Workload},
};

pub const TIMED_FRAMES: usize = 32 * CALLBACK;

/// The CPU time that this thread spends on each of the next `TIMED_FRAMES`.
pub fn nanoseconds_per_frame(player: &mut dyn Player) -> f64 {
    let mut out = [0.0; 2 * CALLBACK];
    let start = ThreadTime::now();
    for _ in 0..TIMED_FRAMES / CALLBACK {
        player.render(black_box(&mut out));
    }
    start.elapsed().as_nanos() as f64 / TIMED_FRAMES as f64
}

/// A sine's power over that of noise, aliases and images: the worse of three semitones up and down.
pub fn quality_db(contender: &Contender, hertz: f64) -> Result<f64> {
    let purity_db = |semitones| -> Result<f64> {
        let workload = Workload::sine(hertz, semitones);
        let output = listen((contender.start)(&workload)?.as_mut(), 128 * CALLBACK);
        let settled = &output[output.len() / 2..];
        Ok(Tone::measure(settled, hertz * workload.voices[0].speed(), RATE).purity_db)
    };
    Ok(purity_db(-3)?.min(purity_db(3)?))
}

/// Counts the voices whose own noise is in the output, at the pitch and place where it should be
/// after `frames_played`, and at no less than half the level of the median voice.
pub fn voices_heard(player: &mut dyn Player, workload: &Workload, frames_played: usize) -> usize {
    let output = listen(player, 2048 * CALLBACK);
    let level = |voice: &Voice| {
        let (sample, speed) = (&workload.samples[voice.sample], voice.speed());
        let expected = (frames_played..)
            .map(|frame| sample[(frame as f64 * speed + 0.5) as usize % sample.len()]);
        output.iter().zip(expected).map(|(heard, expected)| heard * expected).sum::<f32>()
            / voice.gain
    };
    let mut levels: Vec<f32> = workload.voices.iter().map(level).collect();
    levels.sort_by(f32::total_cmp);
    levels.iter().filter(|&&level| level > levels[levels.len() / 2].abs() / 2.0).count()
}

/// The sum of left and right.
fn listen(player: &mut dyn Player, frames: usize) -> Vec<f32> {
    let mut output = vec![0.0; 2 * frames];
    output.as_chunks_mut().0.iter_mut().for_each(|callback| player.render(callback));
    output.as_chunks().0.iter().map(|[left, right]| left + right).collect()
}
