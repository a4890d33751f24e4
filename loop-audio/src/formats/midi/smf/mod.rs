//! Parses the chunks of a standard MIDI file.
//!
//! Real files misstate the lengths and the number of their tracks, and carry running status across
//! meta and system events. The midly crate loses notes in such files, so this module reads the
//! bytes itself.

mod reader;
mod track;

pub(super) use self::track::Message;
use self::{reader::Reader, track::Track};

const HEADER: &[u8; 4] = b"MThd";
const TRACK: &[u8; 4] = b"MTrk";

pub(super) struct Smf {
    /// True if the tracks play one after another, as in type 2.
    pub sequential: bool,
    pub division: Division,
    pub tracks: Vec<Track>,
    /// Signs that the file was cut short, though it may only misstate its sizes.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Division {
    TicksPerQuarter(f64),
    TicksPerSecond(f64),
}

pub(super) fn read(bytes: &[u8]) -> Result<Smf, String> {
    let mut file = unwrap_rmid(Reader::new(bytes))?;
    if !file.bytes.starts_with(HEADER) {
        return Err("not a MIDI file: it does not begin with \"MThd\"".into());
    }
    let (_, length) = chunk_header(&mut file)?;
    let mut header = file.split_off(length)?;
    let format = u16::from_be_bytes(header.array()?);
    if format > 2 {
        return Err(header.fault(format!("the type must be 0, 1 or 2, not {format}")));
    }
    let declared = usize::from(u16::from_be_bytes(header.array()?));
    let division = division(&mut header)?;
    let mut warnings = vec![];
    let tracks = tracks(file, declared, &mut warnings)?;
    Ok(Smf { sequential: format == 2, division, tracks, warnings })
}

/// Returns the MIDI file in the `data` chunk of an RMID file, which is a kind of RIFF file. Any
/// other file is returned unchanged.
fn unwrap_rmid(mut file: Reader) -> Result<Reader, String> {
    if !file.bytes.starts_with(b"RIFF") || file.bytes.get(8..12) != Some(b"RMID") {
        return Ok(file);
    }
    file.take(12)?;
    loop {
        let (name, length) = (file.array()?, u32::from_le_bytes(file.array()?) as usize);
        if &name == b"data" {
            // A short chunk is accepted here, because the MIDI file's own lengths show whether it
            // is whole.
            return Ok(file.at_most(length));
        }
        file.take(length)?;
        file.take(length % 2)?;
    }
}

fn chunk_header(file: &mut Reader) -> Result<([u8; 4], usize), String> {
    Ok((file.array()?, u32::from_be_bytes(file.array()?) as usize))
}

/// Returns whether the next bytes start a track, even a truncated one, or a complete chunk of
/// another kind.
fn is_at_chunk(mut file: Reader) -> bool {
    file.bytes.starts_with(TRACK)
        || chunk_header(&mut file)
            .is_ok_and(|(name, length)| is_chunk_name(name) && length <= file.bytes.len())
}

fn is_chunk_name(name: [u8; 4]) -> bool {
    name.iter().all(|byte| (b' '..=b'~').contains(byte))
}

fn division(header: &mut Reader) -> Result<Division, String> {
    let [high, low] = header.array()?;
    let ticks = f64::from(low);
    match high as i8 {
        0.. if (high, low) != (0, 0) => {
            Ok(Division::TicksPerQuarter(u16::from_be_bytes([high, low]).into()))
        }
        -29 if low > 0 => Ok(Division::TicksPerSecond(ticks * 30_000.0 / 1001.0)),
        fps @ (-24 | -25 | -30) if low > 0 => Ok(Division::TicksPerSecond(ticks * f64::from(-fps))),
        _ => Err(header.fault("the time division is neither ticks in a beat nor SMPTE time")),
    }
}

/// Reads all the tracks. Some headers count too few tracks, and some count chunks that are not
/// tracks. A file with fewer chunks than the count has been cut short. Any bytes after the last
/// chunk are padding.
fn tracks(
    mut file: Reader,
    declared: usize,
    warnings: &mut Vec<String>,
) -> Result<Vec<Track>, String> {
    let (mut tracks, mut chunks) = (vec![], 0);
    let mut last_overruns = false;
    while chunks < declared || is_at_chunk(file) {
        let start = file;
        let (name, length) = chunk_header(&mut file)?;
        last_overruns = length > file.bytes.len();
        if &name == TRACK {
            tracks.push(track(&mut file, length)?);
        } else if is_chunk_name(name) {
            file.take(length)?;
        } else {
            let number = tracks.len() + 1;
            return Err(start.fault(format!(
                "the data is cut short or damaged: track {number} of {declared} is missing"
            )));
        }
        chunks += 1;
    }
    let held = tracks.len();
    if held < declared {
        warnings.push(format!(
            "it may be cut short: it holds {held} of the {declared} tracks that it counts"
        ));
    }
    if last_overruns {
        warnings.push("it may be cut short: its last track is shorter than it states".into());
    }
    Ok(tracks)
}

/// Reads a track and moves past it. The end-of-track event is trusted over the `stated` length,
/// which is used only for a track that has no such event.
fn track(file: &mut Reader, stated: usize) -> Result<Track, String> {
    let read_to_its_end = |limit| {
        let mut events = file.at_most(limit);
        let track = track::read(&mut events).ok().filter(track::has_ended)?;
        Some((track, events.offset - file.offset))
    };
    let next_track = || {
        let mut later = file.bytes.windows(TRACK.len()).skip(stated);
        later.position(|name| name == TRACK).map_or(usize::MAX, |gap| stated + gap)
    };
    let Some((track, length)) = read_to_its_end(stated).or_else(|| read_to_its_end(next_track()))
    else {
        return track::read(&mut file.split_off(stated)?);
    };
    file.take(length)?;
    if !is_at_chunk(*file) {
        // The stated length may cover padding after the last event.
        file.take(stated.saturating_sub(length).min(file.bytes.len()))?;
    }
    Ok(track)
}
