use std::{collections::HashMap, sync::Arc};

use note_library::Bank;

use crate::{Error, action::SoundName};

/// An index of a bank's cues and schemes. It never changes, so any thread can read it without a
/// lock.
#[derive(Debug, Default)]
pub(crate) struct Catalog {
    pub bank: Option<Bank>,
    pub generation: u32,
    by_name: HashMap<Arc<str>, u16>,
    by_id: HashMap<u32, u16>,
}

impl Catalog {
    pub fn new(bank: &Bank, generation: u32) -> Self {
        let cues = || bank.cues().iter().zip(0..=u16::MAX);
        Self {
            bank: Some(bank.clone()),
            generation,
            by_name: cues().map(|(cue, index)| (cue.name.clone(), index)).collect(),
            by_id: cues().filter_map(|(cue, index)| Some((cue.id?, index))).collect(),
        }
    }

    pub fn cue(&self, cue: SoundName<'_>) -> Result<u16, Error> {
        let respelt = |name| self.by_name.get(&self.bank.as_ref()?.cue(name)?.name);
        let found = match cue {
            SoundName::Name(name) => self.by_name.get(name).or_else(|| respelt(name)),
            SoundName::Id(id) => self.by_id.get(&id),
        };
        found.copied().ok_or_else(|| Error::NoCue(cue.to_string()))
    }

    pub fn cues(&self) -> &[note_library::Cue] {
        self.bank.as_ref().map_or(&[], Bank::cues)
    }

    pub fn scheme(&self, scheme: SoundName<'_>) -> Result<u16, Error> {
        let find = |bank: &Bank| {
            let mut schemes = bank.schemes().iter();
            match scheme {
                SoundName::Name(name) => {
                    let wanted = bank.scheme(name)?;
                    schemes.position(|other| other.name == wanted.name)
                }
                SoundName::Id(id) => schemes.position(|other| other.id == Some(id)),
            }
        };
        let found = self.bank.as_ref().and_then(find);
        found.map(|index| index as u16).ok_or_else(|| Error::NoScheme(scheme.to_string()))
    }
}
