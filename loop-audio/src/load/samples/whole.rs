//! Loads the samples that are held entirely in memory.

use std::ops::Range;

use note_library::{Problem, SampleReader, SampleSource};

use crate::dsp::{ExactWave, Upsampler, Wave};

/// A bound on the sum of a filter's weights, used to check that filtering cannot overflow.
const HEADROOM: f32 = 1024.0;

pub(super) fn wave(
    source: &SampleSource,
    reader: SampleReader,
    repeat: Option<Range<usize>>,
    upsampler: &Upsampler,
) -> Result<Wave, Problem> {
    let channels = read_whole(source, reader, &repeat)?;
    let wave = Wave::new(&channels[0], channels.get(1).map(Vec::as_slice), repeat, upsampler);
    check_level(source, wave.scale()).map(|()| wave)
}

pub(super) fn exact_wave(
    source: &SampleSource,
    reader: SampleReader,
    repeat: Option<Range<usize>>,
) -> Result<ExactWave, Problem> {
    let rate = reader.rate();
    let wave = ExactWave::new(read_whole(source, reader, &repeat)?, repeat, rate);
    check_level(source, wave.peak() * HEADROOM).map(|()| wave)
}

fn check_level(source: &SampleSource, level: f32) -> Result<(), Problem> {
    let overflow = || source.problem("the sample holds values far beyond full scale");
    level.is_finite().then_some(()).ok_or_else(overflow)
}

/// Reads the first two channels, up to the end of the loop or, with no loop, of the file.
fn read_whole(
    source: &SampleSource,
    mut reader: SampleReader,
    repeat: &Option<Range<usize>>,
) -> Result<Vec<Vec<f32>>, Problem> {
    let (frames, limit) = (repeat.as_ref().map_or(reader.frames(), |it| it.end), Wave::MAX_FRAMES);
    if frames > limit {
        return Err(
            source.problem(format!("the sample is longer than the limit of {limit} frames"))
        );
    }
    let mut channels = vec![vec![]; reader.channels().min(2)];
    reader.read(frames, &mut channels)?;
    Ok(channels)
}
