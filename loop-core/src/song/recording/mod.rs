//! A loop of notes, curves and audio.

mod copies;
mod delta;
mod editing;
mod lanes;
mod schedule;

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use self::schedule::Schedule;
pub(super) use self::{
    copies::{Copies, NamedNotes},
    delta::RecordingDelta,
};
use super::{
    PlayerNumber,
    clip::Clip,
    curves::{Curve, Curves},
    instrument_set::InstrumentSet,
    lane::{LaneId, Role},
    material::Material,
    mix::Mix,
    note::Note,
    note_list::NoteList,
    quantize::Quantize,
    segment::{Scope, Segment},
    take_log::TakeLog,
    timing::Timing,
};
use crate::{ClipNoteId, InstrumentId, RecordingId, time::Ticks};

/// A loop of notes with the curves that move them, of audio, or of both. Cloning is cheap, because
/// clones share their contents.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// The recording's number.
    pub id: RecordingId,
    /// A label, which may be empty.
    pub name: Arc<str>,
    /// The name of the player who made the recording in a shared song. Otherwise it is empty.
    pub author: Arc<str>,
    /// The recording's playback settings.
    pub mix: Mix,
    pub(crate) content: Content,
}

/// A recording's notes, curves and timing. Every version of a song in the undo history shares them,
/// until an edit replaces them.
#[derive(Clone, Debug)]
pub(crate) struct Content(Arc<Scheduled>);

#[derive(Debug)]
struct Scheduled {
    source: Source,
    schedule: Schedule,
    instruments: InstrumentSet,
    // These two repeat what the notes say. Every edit reads them in every recording, and they are
    // quicker to reach here.
    note_count: usize,
    last_note_id: ClipNoteId,
    busiest_beat: OnceLock<usize>,
}

/// The data from which a schedule is computed.
#[derive(Clone, Debug, Default)]
struct Source {
    notes: NoteList,
    curves: Curves,
    clips: Arc<[Clip]>,
    timing: Timing,
    take_log: TakeLog,
}

impl Recording {
    /// Creates a recording of these notes, ready to be added to a song.
    pub fn new(id: RecordingId, notes: Vec<Note>, quantize: Option<Quantize>) -> Self {
        Self::of_material(id, Material { notes, ..Material::default() }, quantize)
    }

    /// Returns the notes with their unquantised times, sorted by time.
    ///
    /// In a recording of more than 512 notes, the first call after an edit copies them.
    pub fn notes(&self) -> &[Note] {
        self.source().notes.as_slice()
    }

    /// Returns the number of notes, without ever copying them.
    pub fn note_count(&self) -> usize {
        self.content.0.note_count
    }

    /// Returns the note with this id.
    pub fn note(&self, id: ClipNoteId) -> Option<&Note> {
        self.source().notes.find(id)
    }

    /// Returns the curves of an instrument's first [lane](Self::lanes).
    pub fn curves(&self, instrument: InstrumentId) -> Vec<Curve> {
        self.source().curves.curves(Scope::Lane(instrument, LaneId::FIRST, Role::Main))
    }

    /// Returns the curves of one of the recording's notes. Their times count from the note's start.
    pub fn curves_of_note(&self, note: &Note) -> Vec<Curve> {
        self.source().curves.curves(Scope::Note(note.curves.0))
    }

    /// Returns the recording's audio. It is empty if the recording has only notes.
    pub fn clips(&self) -> &[Clip] {
        &self.source().clips
    }

    /// Overwrites `outline` with the shape of the recording's audio. Each value is the greatest
    /// level in an equal share of the recording's length, measured to the nearest 256 frames.
    pub fn outline(&self, outline: &mut [f32]) {
        outline.fill(0.0);
        for Clip { audio, placement } in self.clips() {
            placement.draw((outline, self.length()), audio.rate(), |frames| audio.peak(frames));
        }
    }

    /// Returns the instruments that the recording's notes and curves use.
    pub fn instruments(&self) -> InstrumentSet {
        self.content.0.instruments
    }

    /// Returns the recording's quantising settings, if it has any.
    pub fn quantize(&self) -> Option<Quantize> {
        self.timing().quantize
    }

    /// Returns the length of one pass: the recording's own, or else its section's.
    pub fn length(&self) -> Ticks {
        self.timing().length()
    }

    /// Returns the recording's own length, or `None` if it follows its section's.
    pub fn own_length(&self) -> Option<Ticks> {
        self.timing().own_length
    }

    pub(crate) fn timing(&self) -> &Timing {
        &self.source().timing
    }

    pub(crate) fn all_curves(&self) -> &Curves {
        &self.source().curves
    }

    /// Returns the highest id among the recording's notes.
    pub(crate) fn last_note_id(&self) -> ClipNoteId {
        self.content.0.last_note_id
    }

    /// Returns the highest id in a player's range that any of the notes has.
    pub(crate) fn last_note_id_of(&self, player: PlayerNumber) -> Option<ClipNoteId> {
        let is_own = |id: &ClipNoteId| PlayerNumber::of_note(*id) == player;
        match PlayerNumber::of_note(self.last_note_id()) > player {
            true => self.source().notes.iter().map(Note::id).filter(is_own).max(),
            false => Some(self.last_note_id()).filter(is_own),
        }
    }

    /// Returns the most notes that start within one quarter note, plus an equal measure of the work
    /// of playing the curves and the clips.
    pub(crate) fn busiest_beat(&self) -> usize {
        /// A clip takes about as long to play as this many notes.
        const CLIP_NOTES: usize = 8;
        *self.content.0.busiest_beat.get_or_init(|| {
            let beats = Vec::from_iter(self.schedule().map(|(at, _)| at.0 / Ticks::QUARTER.0));
            let notes = beats.chunk_by(i64::eq).map(<[_]>::len).max().unwrap_or(0);
            let passes = Ticks::QUARTER.fraction_of(self.length()).ceil() as usize;
            (notes + CLIP_NOTES * self.clips().len()) * passes + self.all_curves().searched_layers()
        })
    }

    pub(crate) fn take_log(&self) -> &TakeLog {
        &self.source().take_log
    }

    /// Returns the address and the size of each block of memory that clones of this recording
    /// share.
    pub(crate) fn shared_memory(&self) -> [(usize, usize); 5] {
        [
            (self.content.address(), size_of::<Scheduled>()),
            self.source().notes.shared_memory(),
            self.source().curves.shared_memory(),
            (self.clips().as_ptr().addr(), size_of_val(self.clips())),
            (self.name.as_ptr().addr(), self.name.len()),
        ]
    }

    fn of_material(id: RecordingId, mut material: Material, quantize: Option<Quantize>) -> Self {
        material.notes.sort_by_key(Note::sort_key);
        material.number_notes(&mut ClipNoteId::default());
        let mut source = Source::default();
        source.set_material(material);
        source.timing.quantize = quantize;
        let (name, author, mix) = Default::default();
        Self { id, name, author, mix, content: Content::new(source) }
    }

    fn source(&self) -> &Source {
        &self.content.0.source
    }

    fn change(&mut self, change: impl FnOnce(&mut Source)) {
        let mut source = self.source().clone();
        change(&mut source);
        self.content = Content::new(source);
    }
}

impl Source {
    fn material(&self) -> Material {
        let notes = self.notes.iter().copied().collect();
        Material { notes, segments: self.curves.segments().collect(), clips: self.clips.to_vec() }
    }

    fn set_material(&mut self, Material { notes, segments, clips }: Material) {
        self.clips = clips.into();
        (self.notes, self.curves) = (NoteList::new(notes), Curves::new(segments));
    }

    fn curved_instruments(&self) -> InstrumentSet {
        self.curves.first_segments().map_while(|it| it.instrument()).collect()
    }

    fn add_segments(&mut self, segments: impl IntoIterator<Item = Segment>) {
        self.curves = Curves::new(self.curves.segments().chain(segments).collect());
    }
}

impl Content {
    fn new(source: Source) -> Self {
        Self(Arc::new(Scheduled {
            schedule: Schedule::new(&source),
            instruments: source.notes.instruments() | source.curved_instruments(),
            note_count: source.notes.len(),
            last_note_id: source.notes.last_id(),
            busiest_beat: OnceLock::new(),
            source,
        }))
    }

    /// Returns an address that all clones share. No other content has that address while a clone is
    /// alive.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

/// Contents are equal if their music is, whatever their layers, lanes and links are numbered.
impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        let (this, that) = (&self.0.source, &other.0.source);
        let are_alike = |(own, others): (Scope, Scope)| {
            own == others && this.curves.is_clone_of(&that.curves)
                || this.curves.curves(own) == that.curves.curves(others)
        };
        let have_equal_curves = || {
            let [own, others] =
                [this, that].map(|it| it.notes.iter().map(|note| Scope::Note(note.curves.0)));
            let instruments = (self.0.instruments | other.0.instruments).iter();
            let mut lanes = BTreeSet::from_iter(instruments.map(|it| (it, [LaneId::FIRST; 2])));
            for (one, twin) in this.notes.iter().zip(that.notes.iter()) {
                lanes.insert((one.instrument, [this.lane_of(one), that.lane_of(twin)]));
            }
            let lanes = lanes.into_iter().flat_map(|(id, pair)| {
                let scopes = |role| pair.map(|lane| Scope::Lane(id, lane, role)).into();
                [Role::Seam, Role::Main, Role::Carried].map(scopes)
            });
            lanes.chain(own.zip(others)).all(are_alike)
        };
        self.address() == other.address()
            || (this.timing, &this.notes, &this.clips) == (that.timing, &that.notes, &that.clips)
                && (this.curves.is_empty() && that.curves.is_empty() || have_equal_curves())
    }
}
