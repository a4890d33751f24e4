//! Adds a MIDI file's takes to an existing song.

use loop_core::RecordingId;

use super::{RecordOptions, Recorded, instruments::find_or_add_instrument};
use crate::{
    Error,
    action::{Instruments, SongFile},
    formats::MidiFile,
};

impl MidiFile {
    /// Records the file with a song's tempo and metre, and returns the song with the takes added.
    ///
    /// The takes go into the first section, or into the section that `options` names, which is
    /// created if needed. Notes keep their beats, so they line up with the song whatever the file's
    /// tempo.
    pub fn record_onto(&self, onto: &SongFile, options: &RecordOptions) -> Result<Recorded, Error> {
        let mut song = onto.song().clone();
        let name = options.section.clone().unwrap_or_else(|| song.sections()[0].name().to_string());
        let own_bars = song.section(&name).ok().map(|section| section.cycle().bars);
        if let Some(own) = own_bars.filter(|&own| options.bars.is_some_and(|bars| bars != own)) {
            let bars = own.get();
            return Err(self.problem(format!("section {name:?} keeps its length in bars, {bars}")));
        }
        let options = RecordOptions {
            tempo: Some(song.tempo),
            meter: Some(song.meter()),
            bars: own_bars.or(options.bars),
            ..options.clone()
        };
        let Recorded { song: takes, mut warnings, mut recordings } =
            self.record_takes(&options, !options.keep_seconds)?;

        let mut instruments: Instruments =
            onto.instruments().map(|(name, preset)| (name.clone(), preset.cloned())).collect();
        let ids = takes
            .instruments()
            .map(|(name, preset)| find_or_add_instrument(name, preset, &mut instruments));
        let ids = ids.collect::<Result<Vec<_>, _>>()?;
        let mut takes = takes.song().clone();
        takes.map_instruments(|id| ids[usize::from(id.0)]);

        if own_bars.is_none() {
            song.add_section(&name, takes.sections()[0].cycle().bars)?;
        }
        let last = song.recordings().map(|recording| recording.id.0).max().unwrap_or(0);
        for (mut take, id) in takes.recordings().cloned().zip(&mut recordings) {
            *id = RecordingId(last.saturating_add(id.0));
            take.id = *id;
            song.add_recording(&name, take)?;
        }

        if let Some(meter) = self.first_meter().ok().filter(|&meter| meter != song.meter()) {
            warnings.push(format!("it is in {meter}, and the song in {}", song.meter()));
        }
        if song.section(&name)?.has_solo() {
            warnings.push(format!("a solo recording in section {name:?} silences the new ones"));
        }
        Ok(Recorded { song: onto.extended(song, instruments), warnings, recordings })
    }
}
