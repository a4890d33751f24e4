//! Names the instruments that a recorded file adds to a song.

use loop_core::InstrumentId;
use note_library::{Origin, Preset};

use crate::{Error, action::Instruments, config::INSTRUMENTS};

/// Returns the song's instrument that has this preset. If there is none, adds one under an unused
/// name.
pub(super) fn find_or_add_instrument(
    name: &str,
    preset: Option<&Preset>,
    instruments: &mut Instruments,
) -> Result<InstrumentId, Error> {
    let origin = preset.map(Preset::origin).filter(|&origin| *origin != Origin::Memory);
    let same = |own: &Preset| Some(own.origin()) == origin;
    let known = instruments.iter().position(|(_, own)| own.as_ref().is_some_and(same));
    let index = known.unwrap_or(instruments.len());
    if index >= INSTRUMENTS {
        return Err(Error::TOO_MANY_INSTRUMENTS);
    }
    if known.is_none() {
        let (mut free, mut number) = (name.to_string(), 1);
        while instruments.iter().any(|(taken, _)| **taken == free) {
            number += 1;
            free = format!("{name}-{number}");
        }
        instruments.push((free.into(), preset.cloned()));
    }
    Ok(InstrumentId(index as u8))
}
