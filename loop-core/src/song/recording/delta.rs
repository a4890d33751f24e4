//! The difference between two versions of a recording.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{
    Recording, Source,
    copies::{ClipKey, Copies, NamedNotes},
};
use crate::{
    ClipNoteId, Error, InstrumentId, RecordingId, limits,
    song::{
        Audio, Clip, Curves, Note, NoteList, Pan, Placement, PlayerNumber, Quantize, Scope,
        Section, Segment, Semitones, Volume,
        field::{Field, Presence, check_name},
    },
    time::Ticks,
};

/// Up to this many notes are put into a list one at a time. For more, the list is made again.
const FEW_NOTES: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::song) struct RecordingDelta {
    pub id: RecordingId,
    presence: Presence,
    pub author: Field<Arc<str>>,
    name: Field<Arc<str>>,
    muted: Field<bool>,
    solo: Field<bool>,
    volume: Field<Volume>,
    pan: Field<Pan>,
    transpose: Field<Semitones>,
    quantize: Field<Option<Quantize>>,
    own_length: Field<Option<Ticks>>,
    added_notes: Vec<Note>,
    changed_notes: Vec<Note>,
    pub(super) removed_notes: Vec<ClipNoteId>,
    added_segments: Vec<Segment>,
    removed_segments: Vec<Segment>,
    /// All the clips before and after the change, or nothing if they have not changed.
    old_clips: Vec<NamedClip>,
    new_clips: Vec<NamedClip>,
}

/// A clip that names its audio by the two halves of its fingerprint.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct NamedClip {
    audio: [u64; 2],
    placement: Placement,
}

impl RecordingDelta {
    /// Returns `None` if the two are the same.
    pub fn between(from: Option<&Recording>, to: Option<&Recording>) -> Option<Self> {
        let last = to.or(from)?;
        let is_untouched = |(a, b): (&Recording, &Recording)| {
            (a.content.address(), a.mix, &a.name, &a.author)
                == (b.content.address(), b.mix, &b.name, &b.author)
        };
        if from.zip(to).is_some_and(is_untouched) {
            return None;
        }
        let empty = Source::default();
        let [old, new] = [from, to].map(|it| it.map_or(&empty, Recording::source));
        let mut removed: BTreeMap<_, _> =
            old.notes_apart_from(new).map(|it| (it.id(), it)).collect();
        let (mut added_notes, mut changed_notes) = (vec![], vec![]);
        for note in new.notes_apart_from(old) {
            match removed.remove(&note.id()) {
                None => added_notes.push(note),
                Some(earlier) if !earlier.is_identical_to(&note) => changed_notes.push(note),
                Some(_) => {}
            }
        }
        let clips = |it: &Source| match old.clips == new.clips {
            true => vec![],
            false => it.clips.iter().map(NamedClip::of).collect(),
        };
        let delta = Self {
            id: last.id,
            presence: Presence::between(from, to),
            author: Field::between(from, last, |it| it.author.clone()),
            name: Field::between(from, last, |it| it.name.clone()),
            muted: Field::between(from, last, |it| it.mix.muted),
            solo: Field::between(from, last, |it| it.mix.solo),
            volume: Field::between(from, last, |it| it.mix.volume),
            pan: Field::between(from, last, |it| it.mix.pan),
            transpose: Field::between(from, last, |it| it.mix.transpose),
            quantize: Field::between(from, last, Recording::quantize),
            own_length: Field::between(from, last, Recording::own_length),
            added_notes,
            changed_notes,
            removed_notes: removed.into_keys().collect(),
            added_segments: new.curves.apart_from(&old.curves),
            removed_segments: old.curves.apart_from(&new.curves),
            old_clips: clips(old),
            new_clips: clips(new),
        };
        let settings = |it: &'_ Recording| {
            (it.mix, it.name.clone(), it.author.clone(), it.quantize(), it.own_length())
        };
        (delta.music_len() > 0 || from.map(settings) != to.map(settings)).then_some(delta)
    }

    /// Returns the number of notes, segments and clips that the delta names.
    pub fn music_len(&self) -> usize {
        let notes = self.added_notes.len() + self.changed_notes.len() + self.removed_notes.len();
        let segments = self.added_segments.len() + self.removed_segments.len();
        notes + segments + self.old_clips.len() + self.new_clips.len()
    }

    pub fn is_addition(&self) -> bool {
        self.presence == Presence::Added
    }

    /// Returns whether the delta needs its recording to exist.
    pub fn adds(&self) -> bool {
        let old = self.old_audio();
        self.presence == Presence::Added
            || !self.added_notes.is_empty()
            || self.new_clips.iter().any(|it| !old.contains(&it.audio))
    }

    /// Returns whether any note or recording that the delta removes has gone already.
    pub fn misses_notes_in(&self, section: &Section) -> bool {
        let Some(recording) = section.recording(self.id) else {
            return self.presence == Presence::Removed || !self.removed_notes.is_empty();
        };
        !self.removed_notes.is_empty() && {
            let ids = recording.source().note_ids();
            self.removed_notes.iter().any(|id| !ids.contains(id))
        }
    }

    /// Makes the first half of the changes. All of a section's recordings do this before any of
    /// them [adds](Self::add), so that music on its way between two is not taken for a copy.
    pub fn remove_and_change(&self, section: &mut Section) {
        let Some(recording) = section.recording_mut(self.id) else { return };
        self.set_fields(recording, false);
        if !self.removed_notes.is_empty() || !self.changed_notes.is_empty() {
            let changed = self.changed_notes.iter().map(|it| (it.id(), Some(*it)));
            let mut notes = BTreeMap::from_iter(changed);
            notes.extend(self.removed_notes.iter().map(|&id| (id, None)));
            recording.change(|source| source.replace_notes(&notes));
        }
    }

    /// Makes the second half of the changes.
    pub fn add(&self, section: &mut Section, audio: &[Audio], copies: &Copies) {
        let is_new = section.recording(self.id).is_none();
        if is_new && !self.adds() {
            return;
        }
        let mut recording =
            section.remove(self.id).unwrap_or_else(|| Recording::new(self.id, vec![], None));
        self.set_fields(&mut recording, is_new);
        if self.music_len() > 0 {
            recording.change(|source| {
                self.add_notes(source, copies);
                self.replace_segments(source);
                self.replace_clips(source, audio, copies);
            });
        }
        let has_music = recording.note_count() > 0 || !recording.clips().is_empty();
        let has_only_copies = is_new && !self.added_notes.is_empty();
        if has_music || self.presence != Presence::Removed && !has_only_copies {
            section.insert(recording);
        }
    }

    /// Keeps only what the delta adds, and returns whether that is any notes or audio.
    pub fn keep_additions(&mut self) -> bool {
        let Self {
            author, name, muted, solo, volume, pan, transpose, quantize, own_length, ..
        } = self;
        (author.is_changed, name.is_changed, muted.is_changed, solo.is_changed) = <_>::default();
        (volume.is_changed, pan.is_changed, transpose.is_changed) = <_>::default();
        (quantize.is_changed, own_length.is_changed) = <_>::default();
        let old = self.old_audio();
        self.new_clips.retain(|it| !old.contains(&it.audio));
        self.old_clips.clear();
        if !std::mem::take(&mut self.removed_segments).is_empty() {
            self.added_segments.clear();
        }
        (self.presence, self.changed_notes, self.removed_notes) = (Presence::Kept, vec![], vec![]);
        !self.added_notes.is_empty() || !self.new_clips.is_empty()
    }

    /// Drops the notes and the clips that the delta would add a second time.
    pub fn drop_copies(&mut self, copies: &Copies, named: &NamedNotes) {
        let before = self.music_len();
        self.added_notes.retain(|it| !copies.has_note(it) && !named.has(it));
        let old = HashSet::<_>::from_iter(self.old_clips.iter().map(NamedClip::key));
        self.new_clips.retain(|it| old.contains(&it.key()) || !copies.clips.contains(&it.key()));
        if self.presence == Presence::Added && self.music_len() < before {
            // The recording is then made only if some of its music is new.
            self.presence = Presence::Kept;
        }
    }

    /// Returns the fingerprints of the audio that the recording has after the change.
    pub fn needed_audio(&self) -> impl Iterator<Item = u128> {
        self.new_clips.iter().map(NamedClip::fingerprint)
    }

    pub fn instruments(&self) -> impl Iterator<Item = InstrumentId> {
        let notes = self.added_notes.iter().chain(&self.changed_notes).map(|it| it.instrument);
        let segments = self.added_segments.iter().chain(&self.removed_segments);
        notes.chain(segments.filter_map(Segment::instrument))
    }

    pub fn map_instruments(&mut self, map: impl Fn(InstrumentId) -> InstrumentId) {
        for note in self.added_notes.iter_mut().chain(&mut self.changed_notes) {
            note.instrument = map(note.instrument);
        }
        for segment in self.added_segments.iter_mut().chain(&mut self.removed_segments) {
            if let Scope::Lane(instrument, ..) = &mut segment.scope {
                *instrument = map(*instrument);
            }
        }
    }

    pub fn last_player(&self) -> PlayerNumber {
        let of_notes = self.added_notes.iter().map(|it| PlayerNumber::of_note(it.id()));
        of_notes.fold(PlayerNumber::of_recording(self.id), Ord::max)
    }

    /// Returns the players in the upper half of whose range the delta gives out an id.
    pub fn crowded_players(&self) -> impl Iterator<Item = PlayerNumber> {
        let is_high =
            self.adds() && self.id.0 % PlayerNumber::RECORDINGS > PlayerNumber::RECORDINGS / 2;
        let of_notes =
            self.added_notes.iter().map(Note::id).filter(|id| id.0 as u32 > u32::MAX / 2);
        of_notes
            .map(PlayerNumber::of_note)
            .chain(is_high.then(|| PlayerNumber::of_recording(self.id)))
    }

    /// Returns the highest id in a player's range that the delta gives to a note.
    pub fn last_own_note(&self, player: PlayerNumber) -> ClipNoteId {
        let ids = self.added_notes.iter().map(Note::id);
        ids.filter(|&id| PlayerNumber::of_note(id) == player).max().unwrap_or_default()
    }

    pub fn last_layer(&self) -> u64 {
        self.added_segments.iter().map(|it| it.layer).max().unwrap_or(0)
    }

    pub fn check(&self) -> Result<(), Error> {
        check_name(&self.name.value).and(check_name(&self.author.value))?;
        let least = limits::SHORTEST_RECORDING;
        self.own_length.value.map(|it| it.check("a recording's length", least)).transpose()?;
        let clips = self.new_clips.len().max(self.old_clips.len());
        crate::song::check_count("clips", clips, limits::CLIPS)?;
        self.added_notes.iter().chain(&self.changed_notes).try_for_each(Note::check)?;
        self.added_segments.iter().try_for_each(Segment::check)?;
        self.new_clips.iter().try_for_each(|it| it.placement.check())
    }

    fn old_audio(&self) -> BTreeSet<[u64; 2]> {
        self.old_clips.iter().map(|it| it.audio).collect()
    }

    fn set_fields(&self, recording: &mut Recording, is_new: bool) {
        let (mix, mut timing) = (&mut recording.mix, recording.content.0.source.timing);
        self.muted.apply(&mut mix.muted, is_new);
        self.solo.apply(&mut mix.solo, is_new);
        self.volume.apply(&mut mix.volume, is_new);
        self.pan.apply(&mut mix.pan, is_new);
        self.transpose.apply(&mut mix.transpose, is_new);
        self.author.apply(&mut recording.author, is_new);
        self.name.apply(&mut recording.name, is_new);
        self.quantize.apply(&mut timing.quantize, is_new);
        self.own_length.apply(&mut timing.own_length, is_new);
        if timing != *recording.timing() {
            recording.set_timing(timing);
        }
    }

    fn add_notes(&self, source: &mut Source, copies: &Copies) {
        if self.added_notes.is_empty() {
            return;
        }
        let sound = |it: &Note| (it.instrument, it.key);
        let mut sounds: HashMap<_, _> =
            source.notes.iter().map(|it| (it.id(), sound(it))).collect();
        let (mut notes, mut spare) =
            (Vec::from_iter(source.notes.iter().copied()), ClipNoteId::default());
        for mut note in self.added_notes.iter().copied().filter(|it| !copies.has_note(it)) {
            // A note may be here already, because a change is sent again if its answer was lost.
            if sounds.get(&note.id()) == Some(&sound(&note)) {
                continue;
            }
            // A merge can meet another note with the same id.
            while sounds.contains_key(&note.id()) {
                note = note.numbered(&mut spare);
            }
            sounds.insert(note.id(), sound(&note));
            notes.push(note);
        }
        source.notes = NoteList::new(notes);
    }

    fn replace_segments(&self, source: &mut Source) {
        if self.added_segments.is_empty() && self.removed_segments.is_empty() {
            return;
        }
        let removed = Curves::new(self.removed_segments.clone());
        // If another player has redrawn or moved the curves first, theirs stay.
        if removed.apart_from(&source.curves).is_empty() {
            let mut segments = source.curves.apart_from(&removed);
            segments.extend(&self.added_segments);
            source.curves = Curves::new(segments);
        }
    }

    fn replace_clips(&self, source: &mut Source, audio: &[Audio], copies: &Copies) {
        if self.old_clips.is_empty() && self.new_clips.is_empty() {
            return;
        }
        let candidates = audio.iter().chain(source.clips.iter().map(|it| &it.audio));
        let audio: BTreeMap<_, _> = candidates.map(|it| (it.fingerprint(), it.clone())).collect();
        let present = Vec::from_iter(source.clips.iter().map(NamedClip::of));
        let keys = |clips: &[NamedClip]| HashSet::<_>::from_iter(clips.iter().map(NamedClip::key));
        let [old, new, own] = [&self.old_clips, &self.new_clips, &present].map(|it| keys(it));
        let old_audio = self.old_audio();
        // If another player has moved the clips first, they stay where that player put them.
        let was_moved = !old.is_subset(&own);
        let stays = |it: &&NamedClip| new.contains(&it.key()) || !old.contains(&it.key());
        let arrives = |it: &&NamedClip| {
            let is_known = [&old, &own, &copies.clips].iter().any(|set| set.contains(&it.key()));
            !(is_known || was_moved && old_audio.contains(&it.audio))
        };
        let clips: Vec<_> = match present == self.old_clips && copies.clips.is_empty() {
            true => self.new_clips.iter().collect(),
            false => {
                present.iter().filter(stays).chain(self.new_clips.iter().filter(arrives)).collect()
            }
        };
        let clip = |it: &NamedClip| {
            Some(Clip { audio: audio.get(&it.fingerprint())?.clone(), placement: it.placement })
        };
        source.clips = clips.into_iter().filter_map(clip).collect();
    }
}

impl Source {
    /// Returns at least the notes that differ from those of `other`. A note with no curves of its
    /// own loses its link to them, which would be a third of its bytes.
    fn notes_apart_from(&self, other: &Self) -> impl Iterator<Item = Note> {
        let shared = self.curves.is_clone_of(&other.curves).then_some(&other.notes);
        self.notes.apart_from(shared).map(|&note| {
            match self.curves.has(Scope::Note(note.curves.0)) {
                true => note,
                false => Note { curves: Default::default(), ..note },
            }
        })
    }

    fn note_ids(&self) -> HashSet<ClipNoteId> {
        self.notes.iter().map(Note::id).collect()
    }

    /// Replaces or removes the notes with these ids. An id that no note has is ignored.
    fn replace_notes(&mut self, notes: &BTreeMap<ClipNoteId, Option<Note>>) {
        if notes.len() > FEW_NOTES {
            let replaced = |it: &Note| notes.get(&it.id()).copied().unwrap_or(Some(*it));
            self.notes = NoteList::new(self.notes.iter().filter_map(replaced).collect());
            return;
        }
        for (&id, &note) in notes {
            if self.notes.find(id).is_some() {
                self.notes = self.notes.with_note(id, note);
            }
        }
    }
}

impl NamedClip {
    pub fn of(Clip { audio, placement }: &Clip) -> Self {
        let fingerprint = audio.fingerprint();
        Self { audio: [(fingerprint >> 64) as u64, fingerprint as u64], placement: *placement }
    }

    fn fingerprint(&self) -> u128 {
        u128::from(self.audio[0]) << 64 | u128::from(self.audio[1])
    }

    pub fn key(&self) -> ClipKey {
        let Placement { at, length, tempo, skip, reversed, transpose } = self.placement;
        (self.audio, at, length, [tempo, skip].map(f64::to_bits), reversed, transpose)
    }
}
