//! Gives a file the margins that a take has, so that its ends can be crossfaded.

use loop_core::{Audio, Clip, Error, Placement, Ticks};

use super::seam::{continuation, is_smooth_joint};

/// Returns a clip in which the whole of some audio lasts `length`.
pub(crate) fn clip_of(audio: &Audio, at: Ticks, length: Ticks) -> Result<Clip, Error> {
    let (padded, margin) = with_margins(audio)?;
    let placement = Placement::new(at, length, length.quarters() * 60.0 / audio.seconds());
    Ok(Clip {
        audio: padded,
        placement: Placement { skip: margin as f64 / f64::from(audio.rate()), ..placement },
    })
}

/// Returns the audio with a margin added at each end, and the frames in a margin.
///
/// A seamless loop is padded with samples from its opposite end. Any other is continued by prediction.
pub(crate) fn with_margins(audio: &Audio) -> Result<(Audio, usize), Error> {
    let (channels, margin) =
        (audio.to_channels(), (Clip::MARGIN_SECONDS * f64::from(audio.rate())).round() as usize);
    let loops = |channel: &Vec<f32>| {
        channel
            .last_chunk()
            .zip(channel.first_chunk())
            .is_some_and(|(end, start)| is_smooth_joint(end, start))
    };
    let is_seamless = audio.frames() >= margin && channels.iter().all(loops);
    let pad = |channel: Vec<f32>| {
        if is_seamless {
            return [&channel[channel.len() - margin..], &channel, &channel[..margin]].concat();
        }
        let backwards = Vec::from_iter(channel.iter().take(4 * margin).rev().copied());
        let mut before = continuation(&backwards, margin);
        before.reverse();
        [&before[..], &channel, &continuation(&channel, margin)].concat()
    };
    Ok((Audio::new(audio.rate(), channels.into_iter().map(pad).collect())?, margin))
}
