//! Picks the notes to record, and warns about those that cannot be played.

use std::collections::{BTreeMap, BTreeSet};

use loop_core::Ticks;
use note_library::PresetKind;

use super::{presets::Presets, script::Played};
use crate::{
    Error,
    action::{count_notes, describe_lacking},
    formats::{MidiFile, MidiNote, Program},
};

impl MidiFile {
    /// Returns the programs that the notes on `channels` play. Channels are numbered from 1, and an
    /// empty list means all of them.
    ///
    /// ```
    /// use loop_audio::{SongFile, midi};
    ///
    /// let exported = midi::export(&SongFile::band_demo()?, &Default::default())?;
    /// let programs = midi::MidiFile::parse(&exported.bytes, "band.mid")?.programs(&[]);
    /// assert!(programs.contains(&midi::Program { bank: 0, number: 12 }));
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn programs(&self, channels: &[u8]) -> BTreeSet<Program> {
        self.on(channels).map(|(_, note)| note.program_or_first()).collect()
    }

    /// Returns the notes on `channels`, each with its preset, and warnings about the notes that
    /// cannot be played.
    pub(super) fn notes_on(
        &self,
        channels: &[u8],
        presets: &mut Presets,
        ticks_at: impl Fn(f64) -> Ticks,
    ) -> Result<(Vec<Played>, Vec<String>), Error> {
        let (mut notes, mut left_out) = (vec![], vec![]);
        // Channels may share an instrument, but each has its own key switch.
        let mut switches = BTreeMap::new();
        for (index, note) in self.on(channels) {
            let MidiNote { port, channel, mix, key, velocity, start, end, .. } = *note;
            let preset = presets.choose(note)?;
            let is_kit = presets.list[preset].kind() == PresetKind::Kit;
            let is_switch = presets.list[preset].is_switch(key);
            switches.extend(is_switch.then_some((channel, key)));
            if presets.list[preset].has(key) {
                let switch = switches.get(&channel).copied();
                let (start, end) = (ticks_at(start), (!is_kit).then(|| ticks_at(end)));
                notes.push(Played {
                    index,
                    preset,
                    part: 0,
                    port,
                    channel,
                    mix,
                    key,
                    switch,
                    velocity,
                    start,
                    end,
                });
            } else if !is_switch {
                left_out.push((preset, is_kit, key));
            }
        }
        let mut lacking = BTreeMap::new();
        for (preset, is_kit, key) in left_out {
            *lacking.entry((presets.list[preset].name(), is_kit, key)).or_default() += 1;
        }
        let out_of_range = (self.keys_out_of_range > 0).then(|| {
            format!("{} left out for a key above 127", count_notes(self.keys_out_of_range))
        });
        let warnings = self.empty_channels(channels).into_iter().chain(out_of_range);
        Ok((notes, warnings.chain(describe_lacking(lacking)).collect()))
    }

    /// Returns the notes on `channels`, or on every channel if that is empty, with their indices.
    fn on(&self, channels: &[u8]) -> impl Iterator<Item = (usize, &MidiNote)> {
        let is_chosen = |note: &MidiNote| channels.is_empty() || channels.contains(&note.channel);
        self.notes.iter().enumerate().filter(move |(_, note)| is_chosen(note))
    }

    /// Returns a warning if any of the chosen channels has no notes.
    fn empty_channels(&self, chosen: &[u8]) -> Option<String> {
        let used: BTreeSet<_> = self.notes.iter().map(|note| note.channel).collect();
        let empty = &chosen.iter().copied().collect::<BTreeSet<_>>() - &used;
        let list =
            |set: &BTreeSet<u8>| set.iter().map(u8::to_string).collect::<Vec<_>>().join(", ");
        (!empty.is_empty()).then(|| {
            format!("channel {} has no notes; the file uses {}", list(&empty), list(&used))
        })
    }
}
