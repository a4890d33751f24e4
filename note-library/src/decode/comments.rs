//! Reads loop points from the Vorbis comments of an Ogg or FLAC file.

use std::ops::Range;

use symphonia::core::meta::MetadataRevision;

use super::{Header, LoopDirection};

pub(super) fn read_loop(metadata: &MetadataRevision, header: &mut Header) {
    match looped_frames(metadata, header) {
        Ok(Some(frames)) => header.set_loop(frames.start, frames.end, LoopDirection::Forward),
        Ok(None) => {}
        Err(warning) => header.warnings.push(warning),
    }
}

fn looped_frames(
    metadata: &MetadataRevision,
    header: &Header,
) -> Result<Option<Range<u64>>, String> {
    let tracks = metadata.per_track.iter().flat_map(|track| &track.metadata.tags);
    let tags = metadata.media.tags.iter().chain(tracks);
    let read = |name: &str| {
        let tag = tags.clone().find(|tag| tag.raw.key.replace('_', "").eq_ignore_ascii_case(name));
        let value = tag.map(|tag| tag.raw.value.to_string());
        let Some(value) = value.filter(|value| !value.trim().is_empty()) else { return Ok(None) };
        frames(value.trim(), header.rate).map(Some).ok_or_else(|| {
            format!("its loop is not used: {name} is \"{value}\", which is not a frame or a time")
        })
    };
    let start = read("LOOPSTART")?;
    // Some programs write a length or an end of 0 for "to the end".
    let end = match read("LOOPLENGTH")? {
        Some(length @ 1..) => Some(length.saturating_add(start.unwrap_or(0))),
        _ => read("LOOPEND")?.filter(|end| *end > 0),
    };
    Ok(start.or(end).map(|_| start.unwrap_or(0)..end.unwrap_or(header.frames as u64)))
}

/// Parses a position as a frame number. A whole number is already in frames. Anything else is a
/// time, such as `1.5`, `0:01.5` or `00:00:01.5`.
fn frames(text: &str, rate: f64) -> Option<u64> {
    text.parse().ok().or_else(|| {
        let seconds = text.splitn(3, ':').try_fold(0.0, |sum, part| {
            Some(sum * 60.0 + part.parse::<f64>().ok().filter(|part| *part >= 0.0)?)
        })?;
        Some((seconds * rate).round() as u64)
    })
}
