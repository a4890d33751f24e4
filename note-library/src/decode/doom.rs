//! Decodes Doom's DMX sound lumps, and reads the WAD files that hold them.

use std::{collections::BTreeSet, io::Cursor};

use super::{
    CUT_SHORT, Header, Input, Opened, Result,
    fields::{Fields, Order},
    pcm::{Encoding, Pcm},
    read_at, size,
};
use crate::name::nearest;

const DMX_HEADER_BYTES: u64 = 8;
const ENTRY_BYTES: u64 = 16;
/// The most lumps allowed in a WAD. Freedoom has under 4,000.
const MAX_LUMPS: u64 = 1 << 18;

pub(super) fn is_wad(start: &[u8]) -> bool {
    start.starts_with(b"IWAD") || start.starts_with(b"PWAD")
}

/// Returns whether a lump is a tune for the PC speaker. Such a lump starts with format 0 and the
/// number of tones that follow.
pub(super) fn is_speaker_tune(file: &[u8]) -> bool {
    matches!(file, [0, 0, low, high, tones @ ..]
        if usize::from(u16::from_le_bytes([*low, *high])) == tones.len())
}

/// Opens a DMX lump. Nothing is trimmed, because only some lumps have the 16 frames of padding at
/// each end.
pub(super) fn open_dmx(mut input: Input) -> Result<Opened> {
    let fields = read_at(&mut input, 0, DMX_HEADER_BYTES)?;
    let [_, rate, frames] = Fields::new(&fields, Order::Little).numbers([2, 2, 4])?;
    let header = Header::new("DMX", rate as f64, 1, frames)?;
    let available = size(&mut input)?.saturating_sub(DMX_HEADER_BYTES);
    let (encoding, order) = (Encoding::Unsigned8, Order::Little);
    Pcm { input, start: DMX_HEADER_BYTES, encoding, order }.open(header, available)
}

/// Opens a lump in a WAD. The lump may be in any audio format, as modern Doom engines allow.
pub(super) fn open_lump(mut input: Input, wanted: Option<&str>) -> Result<Opened> {
    let lumps = directory(&mut input)?;
    let sounds = lumps.iter().map(|lump| lump.name.as_str()).filter(|name| name.starts_with("DS"));
    let Some(wanted) = wanted else {
        let example = sounds.clone().next().map(|name| format!(", such as {name}"));
        return Err(format!("a WAD: name one of its lumps{}", example.unwrap_or_default()).into());
    };
    // A later lump replaces an earlier lump of the same name.
    let Some(lump) = lumps.iter().rfind(|lump| lump.name.eq_ignore_ascii_case(wanted)) else {
        let hint = match sounds.clone().next() {
            Some(_) => format!("the nearest sounds are {}", nearest(wanted, sounds)),
            None => "the WAD has no sounds".into(),
        };
        return Err(format!("no lump \"{wanted}\"; {hint}").into());
    };
    if lump.start + lump.length > size(&mut input)? {
        return Err(CUT_SHORT.into());
    }
    let bytes = read_at(&mut input, lump.start, lump.length)?;
    super::open(Box::new(Cursor::new(bytes)), None)
        .map_err(|cause| format!("lump {}: {cause}", lump.name).into())
}

/// Builds a WAD that holds only the `wanted` lumps of `input`. The wanted names must be in
/// capitals.
pub(super) fn wad_of_lumps(mut input: Input, wanted: &BTreeSet<&str>) -> Result<Vec<u8>> {
    const HEADER_BYTES: usize = 12;
    let word = |number: usize| u32::try_from(number).map(u32::to_le_bytes);
    let lumps = directory(&mut input)?;
    let (mut body, mut entries) = (Vec::new(), Vec::new());
    for name in wanted {
        let lump = lumps.iter().rfind(|lump| lump.name == *name);
        let lump = lump.ok_or_else(|| format!("no lump \"{name}\""))?;
        let bytes = read_at(&mut input, lump.start, lump.length)?;
        entries.extend([word(HEADER_BYTES + body.len())?, word(bytes.len())?].as_flattened());
        entries.extend(name.chars().map(|letter| letter as u8).chain([0; 8]).take(8));
        body.extend(bytes);
    }
    let header = [*b"PWAD", word(wanted.len())?, word(HEADER_BYTES + body.len())?];
    Ok([header.as_flattened(), &body, &entries].concat())
}

struct Lump {
    name: String,
    start: u64,
    length: u64,
}

fn directory(input: &mut Input) -> Result<Vec<Lump>> {
    let [_, count, start] = Fields::new(&read_at(input, 0, 12)?, Order::Little).numbers([4; 3])?;
    if count > MAX_LUMPS {
        return Err(format!("over the limit of {MAX_LUMPS} lumps").into());
    }
    let entries = read_at(input, start, count * ENTRY_BYTES)?;
    let mut entries = Fields::new(&entries, Order::Little);
    let lumps = (0..count).map(|_| {
        let [start, length] = entries.numbers([4, 4])?;
        let name = entries.bytes(8)?.iter().take_while(|byte| **byte != 0);
        let name = name.map(|byte| char::from(byte.to_ascii_uppercase())).collect();
        Ok(Lump { name, start, length })
    });
    lumps.collect()
}
