//! The difference between two versions of a song.

mod apply;
mod rights;

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    Audio, InstrumentSet, PlayerNumber, Section, SharedSectionId, Song,
    field::{Field, Presence, check_name},
    recording::{Copies, NamedNotes, RecordingDelta},
};
use crate::{
    Error, InstrumentId, limits,
    param::{Param, ParamChange, Target},
    time::{Bars, Meter},
};

/// The changes that lead from one version of a song to another.
///
/// Players of a shared song send each other deltas, and undo uses one to take back an edit from
/// under another player's. Applied to the version that it was made from, a delta gives exactly the
/// other version. On any other version, it leaves alone all that it does not name:
///
/// - Of two changes to one setting or one note, the later wins.
/// - A deletion removes only what its maker had seen, so a note that was added meanwhile stays.
/// - New music brings back its recording and its section, if they have been deleted.
/// - If two players double or merge the same music, it is copied once.
///
/// ```
/// use loop_core::{Bars, Bpm, Delta, Song};
///
/// let (before, mut mine, mut yours) = (Song::default(), Song::default(), Song::default());
/// mine.tempo = Bpm::new(90.0)?;
/// yours.add_section("chorus", Bars::new(4)?)?;
///
/// Delta::between(&before, &mine).apply(&mut yours);
/// assert_eq!((yours.tempo.get(), yours.sections().len()), (90.0, 2));
/// # Ok::<(), loop_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Delta {
    /// The changes to the tempo, the controllers and the mix.
    settings: Vec<ParamChange>,
    meter: Option<Meter>,
    sections: Vec<SectionDelta>,
    /// The new order of the sections, unless the new ones are simply added at the end.
    order: Option<Vec<SharedSectionId>>,
    arrangement: Option<SharedArrangement>,
    /// The audio of the clips that the delta adds. It is not serialised, because a receiver often
    /// has it already. The clips name it by its [fingerprint](Audio::fingerprint).
    #[serde(skip)]
    pub audio: Vec<Audio>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SectionDelta {
    id: SharedSectionId,
    presence: Presence,
    name: Field<Arc<str>>,
    bars: Field<Bars>,
    recordings: Vec<RecordingDelta>,
}

/// An arrangement that survives the renaming of its sections.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SharedArrangement {
    steps: Vec<(SharedSectionId, u32)>,
    repeat: bool,
}

impl Delta {
    /// Finds the changes from one song to another. Notes that the two share in memory cost nothing.
    pub fn between(from: &Song, to: &Song) -> Self {
        let ids = |song: &Song| Vec::from_iter(song.sections.iter().map(Section::shared_id));
        let (old, new) = (ids(from), ids(to));
        let kept = old.iter().filter(|id| new.contains(id));
        let natural =
            Vec::from_iter(kept.chain(new.iter().filter(|id| !old.contains(id))).copied());
        let removed = old.iter().filter(|id| !new.contains(id));
        let sections = removed.chain(&new).filter_map(|&id| {
            SectionDelta::between(from.section_by_shared_id(id), to.section_by_shared_id(id))
        });
        let mut delta = Self {
            settings: changed_settings(from, to),
            meter: Some(to.meter()).filter(|&it| it != from.meter()),
            sections: sections.collect(),
            order: (natural != new).then_some(new),
            arrangement: Some(SharedArrangement::of(to))
                .filter(|it| *it != SharedArrangement::of(from)),
            audio: vec![],
        };
        delta.find_audio(to.audio());
        delta
    }

    /// Returns whether the delta changes nothing.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Returns the number of settings, sections, recordings, notes, segments and clips that the
    /// delta names.
    pub fn len(&self) -> usize {
        let music = self.recordings().map(|it| 1 + it.music_len());
        self.settings.len() + self.sections.len() + music.sum::<usize>()
    }

    /// Sets [`audio`](Self::audio) to those of the candidates that the delta's clips need.
    pub fn find_audio<'a>(&mut self, candidates: impl IntoIterator<Item = &'a Audio>) {
        let needed = self.recordings().flat_map(RecordingDelta::needed_audio);
        let mut found: BTreeMap<_, _> = needed.map(|it| (it, None)).collect();
        if !found.is_empty() {
            for audio in candidates {
                found.entry(audio.fingerprint()).and_modify(|it| _ = it.get_or_insert(audio));
            }
        }
        self.audio = found.into_values().flatten().cloned().collect();
    }

    /// Keeps only the notes and the audio that the delta adds.
    pub fn keep_additions(&mut self) {
        (self.settings, self.meter, self.order, self.arrangement) = Default::default();
        self.sections.retain_mut(|section| {
            section.keep_only_recordings();
            section.recordings.retain_mut(RecordingDelta::keep_additions);
            !section.recordings.is_empty()
        });
    }

    /// Keeps only the notes and the audio that the delta adds and that their section of `song` lacks,
    /// in whichever recording.
    pub fn keep_music_missing_from(&mut self, song: &Song) {
        for section in &mut self.sections {
            let own = song.section_by_shared_id(section.id).map_or(&[][..], Section::recordings);
            let [_, moved] = NamedNotes::kept_and_removed(own, section.recordings.iter());
            let copies = Copies::of(own);
            section.recordings.iter_mut().for_each(|it| it.drop_copies(&copies, &moved));
        }
        self.keep_additions();
    }

    /// Drops the changes to the settings of instruments that are not in the set.
    pub fn keep_settings_of(&mut self, instruments: InstrumentSet) {
        self.settings.retain(|it| it.sound().is_none_or(|id| instruments.contains(id)));
    }

    /// Returns the instruments that the delta names.
    pub fn instruments(&self) -> InstrumentSet {
        let of_settings = self.settings.iter().filter_map(|it| it.sound());
        self.recordings().flat_map(RecordingDelta::instruments).chain(of_settings).collect()
    }

    /// Renumbers the instruments that the delta names.
    pub fn map_instruments(&mut self, map: impl Fn(InstrumentId) -> InstrumentId) {
        for change in &mut self.settings {
            *change = change.with_target(match change.target() {
                Target::Instrument(id) => Target::Instrument(map(id)),
                Target::Controller(id, number) => Target::Controller(map(id), number),
                target => target,
            });
        }
        let recordings = self.sections.iter_mut().flat_map(|it| &mut it.recordings);
        recordings.for_each(|it| it.map_instruments(&map));
    }

    /// Returns the highest player in whose range any of the delta's ids lies.
    pub fn last_player(&self) -> PlayerNumber {
        let of_sections = self.sections.iter().map(|it| it.id.player());
        self.recordings()
            .map(RecordingDelta::last_player)
            .chain(of_sections)
            .max()
            .unwrap_or_default()
    }

    /// Returns the players in the upper half of whose range the delta gives out an id. A player counts on
    /// from the highest id in their range, so that could leave them with none.
    pub fn crowded_players(&self) -> impl Iterator<Item = PlayerNumber> {
        self.recordings().flat_map(RecordingDelta::crowded_players)
    }

    /// Refuses a delta that no song could have given. Check a delta from outside before any other
    /// use.
    pub fn check(&self) -> Result<(), Error> {
        if !self.settings.iter().all(|it| it.is_of_the_song() && it.recording().is_none()) {
            return Err(Error::Inconsistent("a setting that belongs to the engine"));
        }
        let lists = [
            (self.settings.len(), limits::SETTINGS),
            (self.sections.len(), 2 * limits::SECTIONS),
            (self.order.as_ref().map_or(0, Vec::len), limits::SECTIONS),
            (self.arrangement.as_ref().map_or(0, |it| it.steps.len()), limits::ARRANGEMENT_STEPS),
            (self.recordings().count(), 2 * limits::RECORDINGS),
        ];
        if lists.iter().any(|(count, limit)| count > limit) {
            return Err(Error::Inconsistent("that many changes at once"));
        }
        for &(_, cycles) in self.arrangement.iter().flat_map(|it| &it.steps) {
            let most = limits::ARRANGEMENT_STEPS as u32;
            Error::check_range("a step's number of cycles", cycles, 1, most)?;
        }
        let mut ids = Vec::from_iter(self.recordings().map(|it| it.id));
        ids.sort_unstable();
        // A recording is named twice if it leaves one section for another.
        if ids.windows(3).any(|it| it[0] == it[2]) {
            return Err(Error::Inconsistent("three recordings with one number"));
        }
        self.sections.iter().try_for_each(|it| check_name(&it.name.value))?;
        self.recordings().try_for_each(RecordingDelta::check)
    }

    /// Returns the highest layer of the curves that the delta adds.
    pub(crate) fn last_layer(&self) -> u64 {
        self.recordings().map(RecordingDelta::last_layer).max().unwrap_or(0)
    }

    fn recordings(&self) -> impl Iterator<Item = &RecordingDelta> {
        self.sections.iter().flat_map(|section| &section.recordings)
    }
}

impl From<ParamChange> for Delta {
    /// Makes a delta that changes the tempo, a controller or a setting of the mix.
    fn from(change: ParamChange) -> Self {
        Self { settings: vec![change], ..Self::default() }
    }
}

impl SectionDelta {
    fn between(from: Option<&Section>, to: Option<&Section>) -> Option<Self> {
        let last = to.or(from)?;
        let [old, new] = [from, to].map(|it| it.map_or(&[][..], Section::recordings));
        let removed = old.iter().filter(|it| to.is_none_or(|to| to.recording(it.id).is_none()));
        let removed = removed.filter_map(|it| RecordingDelta::between(Some(it), None));
        let earlier = |id| from.and_then(|from| from.recording(id));
        let others = new.iter().filter_map(|it| RecordingDelta::between(earlier(it.id), Some(it)));
        let delta = Self {
            id: last.shared_id(),
            presence: Presence::between(from, to),
            name: Field::between(from, last, |it| it.name.clone()),
            bars: Field::between(from, last, |it| it.cycle.bars),
            recordings: removed.chain(others).collect(),
        };
        (delta.changes_section() || !delta.recordings.is_empty()).then_some(delta)
    }

    /// Returns whether the delta changes more than the section's recordings.
    fn changes_section(&self) -> bool {
        self.presence != Presence::Kept || self.name.is_changed || self.bars.is_changed
    }

    fn keep_only_recordings(&mut self) {
        (self.presence, self.name.is_changed, self.bars.is_changed) =
            (Presence::Kept, false, false);
    }
}

impl SharedArrangement {
    fn of(song: &Song) -> Self {
        let ids: BTreeMap<_, _> = match song.arrangement.steps.is_empty() {
            true => BTreeMap::new(),
            false => song.sections.iter().map(|it| (&it.name, it.shared_id())).collect(),
        };
        let steps = song.arrangement.steps.iter();
        let steps = steps.filter_map(|(name, cycles)| Some((*ids.get(name)?, *cycles)));
        Self { steps: steps.collect(), repeat: song.arrangement.repeat }
    }
}

fn changed_settings(from: &Song, to: &Song) -> Vec<ParamChange> {
    let tempo = ParamChange::of_checked(Target::Song, Param::Tempo, to.tempo);
    let controllers =
        to.controllers.changes_since(&from.controllers).flat_map(|(id, number, value)| {
            ParamChange::optional(Target::Controller(id, number), Param::Controller, value)
        });
    let tempo = (to.tempo != from.tempo).then_some(tempo);
    tempo.into_iter().chain(controllers).chain(to.mix.changes_since(&from.mix)).collect()
}
