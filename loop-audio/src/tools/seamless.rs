use std::sync::Arc;

use loop_core::{Arrangement, Section, Song, limits};

use crate::{
    Config, Error,
    action::{Script, SongFile},
    error::check,
    offline::{ScriptRender, Stem},
};

/// The length limit of a loop, which is built in memory. This many frames take 1 GB.
const MAX_FRAMES: f64 = (1u64 << 27) as f64;

/// A song as audio that repeats with no seam. Any sound that rings past the end is added to the
/// start.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SeamlessLoop {
    /// The audio, as interleaved stereo. It is as long as the music, to the nearest frame.
    pub audio: Vec<f32>,
    /// The stems, if they were asked for.
    pub stems: Vec<Stem>,
}

impl SeamlessLoop {
    /// Renders `cycles` cycles of a song. With `None`, renders the song's arrangement, or one cycle
    /// if it has no arrangement.
    pub fn render(
        mut song: SongFile,
        cycles: Option<u32>,
        config: Config,
        with_stems: bool,
    ) -> Result<Self, Error> {
        let cycles = cycles.unwrap_or(song.song().arrangement().cycles().max(1));
        let seconds = song.song().tempo.seconds_in(song.song().length_of(cycles));
        let rate = f64::from(config.rate);
        check("a seamless loop's length in seconds", seconds, 1e-3, (MAX_FRAMES / rate).floor())?;

        // One more cycle is played silently, so that the notes at the start of the loop choke the
        // tails from its end.
        let steps = steps_of(song.song(), cycles);
        song.song_mut().set_arrangement(Arrangement { steps, repeat: true })?;
        let script = Script { config, cycles: Some(cycles + 1), ..Script::of_song(song, None)? };
        let mut render = ScriptRender::new(script)?;
        render.silence_from_cycle(cycles.into());
        if with_stems {
            render.keep_stems();
        }

        let samples = 2 * (seconds * rate).round() as usize;
        let mut looped = Self { audio: vec![0.0; samples], stems: vec![] };
        let mut position = 0;
        while let Some(piece) = render.next_piece()? {
            add_wrapped(&mut looped.audio, position, piece);
            let length = piece.len();
            for (index, stem) in render.stems().into_iter().enumerate() {
                if index == looped.stems.len() {
                    looped.stems.push(Stem { source: stem.source, audio: vec![0.0; samples] });
                }
                add_wrapped(&mut looped.stems[index].audio, position, &stem.audio);
            }
            position += length;
        }
        looped.keep_within_full_scale();
        Ok(looped)
    }

    /// Scales the audio down if it passes full scale, as it can where tails are added to a loud
    /// start. One gain is used throughout, so that there is no seam.
    fn keep_within_full_scale(&mut self) {
        let peak = self.audio.iter().fold(1.0, |peak: f32, sample| peak.max(sample.abs()));
        let stems = self.stems.iter_mut().flat_map(|stem| &mut stem.audio);
        self.audio.iter_mut().chain(stems).for_each(|sample| *sample /= peak);
    }
}

/// Returns the first `cycles` cycles of a song as the steps of an arrangement.
fn steps_of(song: &Song, cycles: u32) -> Vec<(Arc<str>, u32)> {
    let order: Vec<_> = song.running_order().take(cycles as usize).map(Section::name).collect();
    let runs = order.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(limits::ARRANGEMENT_STEPS));
    runs.map(|run| (run[0].clone(), run.len() as u32)).collect()
}

fn add_wrapped(ring: &mut [f32], position: usize, piece: &[f32]) {
    let start = position % ring.len();
    let (before_end, wrapped) = piece.split_at(piece.len().min(ring.len() - start));
    let add = |sums: &mut [f32], samples: &[f32]| {
        sums.iter_mut().zip(samples).for_each(|(sum, sample)| *sum += sample);
    };
    add(&mut ring[start..], before_end);
    wrapped.chunks(ring.len()).for_each(|lap| add(ring, lap));
}
