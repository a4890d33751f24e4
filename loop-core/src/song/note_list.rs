//! A sorted list of notes that is cheap to edit, however long it is.
//!
//! The list is cut into chunks, and its versions share every chunk that an edit has not touched.

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use super::{instrument_set::InstrumentSet, note::Note};
use crate::{ClipNoteId, time::Ticks};

/// The notes in a new chunk. A chunk that grows to twice this is split.
const CHUNK_NOTES: usize = 512;

#[derive(Clone, Debug, Default)]
pub(crate) struct NoteList(Arc<Chunks>);

#[derive(Debug, Default)]
struct Chunks {
    /// Each chunk, with the index in the list of its first note. No chunk is empty.
    chunks: Vec<(usize, Arc<Chunk>)>,
    len: usize,
    instruments: InstrumentSet,
    last_id: ClipNoteId,
    /// All the notes in one slice. It is made only if a caller asks for it.
    joined: OnceLock<Box<[Note]>>,
}

#[derive(Debug)]
struct Chunk {
    notes: Box<[Note]>,
    /// The notes' ids, in ascending order.
    ids: Box<[ClipNoteId]>,
    instruments: InstrumentSet,
    /// The latest time at which any of the notes ends, before quantising.
    latest_end: Ticks,
}

impl Chunk {
    fn new(notes: &[Note]) -> Arc<Self> {
        let mut ids: Box<[_]> = notes.iter().map(Note::id).collect();
        ids.sort();
        let instruments = notes.iter().map(|note| note.instrument).collect();
        let latest_end = notes.iter().map(Note::end).max().unwrap_or_default();
        Arc::new(Self { notes: notes.into(), ids, instruments, latest_end })
    }

    fn has(&self, id: ClipNoteId) -> bool {
        (self.ids[0]..=self.ids[self.ids.len() - 1]).contains(&id)
            && self.ids.binary_search(&id).is_ok()
    }
}

impl NoteList {
    pub fn new(mut notes: Vec<Note>) -> Self {
        notes.sort_by_key(Note::sort_key);
        Self::of_chunks(notes.chunks(CHUNK_NOTES).map(Chunk::new))
    }

    pub fn len(&self) -> usize {
        self.0.len
    }

    pub fn instruments(&self) -> InstrumentSet {
        self.0.instruments
    }

    pub fn last_id(&self) -> ClipNoteId {
        self.0.last_id
    }

    pub fn iter(&self) -> impl Iterator<Item = &Note> {
        self.chunks().flat_map(|chunk| &chunk.notes)
    }

    /// Returns the notes as one slice. This allocates once if there are several chunks.
    pub fn as_slice(&self) -> &[Note] {
        match &self.0.chunks[..] {
            [] => &[],
            [(_, only)] => &only.notes,
            _ => self.0.joined.get_or_init(|| self.iter().copied().collect()),
        }
    }

    pub fn get(&self, index: usize) -> Option<&Note> {
        let chunks = &self.0.chunks;
        let (first, chunk) = chunks[..chunks.partition_point(|it| it.0 <= index)].last()?;
        chunk.notes.get(index - first)
    }

    pub fn find(&self, id: ClipNoteId) -> Option<&Note> {
        self.chunks().find(|chunk| chunk.has(id))?.notes.iter().find(|note| note.id() == id)
    }

    /// Returns the number of leading notes that pass a test. Every later note must fail it.
    pub fn partition_point(&self, passes: impl Fn(&Note) -> bool) -> usize {
        let chunks = &self.0.chunks;
        let last = chunks[..chunks.partition_point(|(_, it)| passes(&it.notes[0]))].last();
        last.map_or(0, |(first, chunk)| first + chunk.notes.partition_point(&passes))
    }

    /// Returns at least the notes that begin before `start` and end after `end`.
    pub fn spanning(&self, start: Ticks, end: Ticks) -> impl Iterator<Item = &Note> {
        let begun = self.chunks().take_while(move |chunk| chunk.notes[0].at < start);
        begun.filter(move |chunk| chunk.latest_end > end).flat_map(|chunk| &chunk.notes)
    }

    /// Returns a list in which `new` takes the place of the note with this id. Either may be
    /// absent.
    pub fn with_note(&self, id: ClipNoteId, new: Option<Note>) -> Self {
        if self.0.chunks.is_empty() {
            return Self::new(new.into_iter().collect());
        }
        let follows = |note: &Note| new.is_some_and(|new| note.sort_key() <= new.sort_key());
        let home = self.0.chunks.partition_point(|(_, it)| follows(&it.notes[0])).saturating_sub(1);
        let mut chunks = Vec::with_capacity(self.0.chunks.len() + 1);
        for (index, chunk) in self.chunks().enumerate() {
            let added = new.filter(|_| index == home);
            if added.is_none() && !chunk.has(id) {
                chunks.push(Arc::clone(chunk));
                continue;
            }
            let mut notes = chunk.notes.to_vec();
            notes.retain(|note| note.id() != id);
            added.into_iter().for_each(|note| notes.insert(notes.partition_point(follows), note));
            let size = if notes.len() < 2 * CHUNK_NOTES { usize::MAX } else { CHUNK_NOTES };
            chunks.extend(notes.chunks(size).map(Chunk::new));
        }
        Self::of_chunks(chunks.into_iter())
    }

    /// Returns the notes, leaving out the chunks that this list shares with `other`.
    pub fn apart_from(&self, other: Option<&Self>) -> impl Iterator<Item = &Note> {
        let shared = BTreeSet::from_iter(other.into_iter().flat_map(Self::chunks).map(Arc::as_ptr));
        self.chunks().filter(move |it| !shared.contains(&Arc::as_ptr(it))).flat_map(|it| &it.notes)
    }

    /// Returns the address and the size of the memory that clones share.
    pub fn shared_memory(&self) -> (usize, usize) {
        (Arc::as_ptr(&self.0).addr(), self.len() * (size_of::<Note>() + size_of::<ClipNoteId>()))
    }

    fn chunks(&self) -> impl Iterator<Item = &Arc<Chunk>> {
        self.0.chunks.iter().map(|(_, chunk)| chunk)
    }

    fn of_chunks(chunks: impl ExactSizeIterator<Item = Arc<Chunk>>) -> Self {
        let mut all = Chunks { chunks: Vec::with_capacity(chunks.len()), ..Chunks::default() };
        for chunk in chunks {
            let first = all.len;
            all.len += chunk.notes.len();
            all.instruments = all.instruments | chunk.instruments;
            all.last_id = all.last_id.max(chunk.ids[chunk.ids.len() - 1]);
            all.chunks.push((first, chunk));
        }
        Self(Arc::new(all))
    }
}

/// Lists are equal if their notes are. Shared chunks are not compared note by note.
impl PartialEq for NoteList {
    fn eq(&self, other: &Self) -> bool {
        let pairs = self.0.chunks.iter().zip(&other.0.chunks);
        let shared = pairs.take_while(|(this, that)| Arc::ptr_eq(&this.1, &that.1)).count();
        let [this, that] =
            [self, other].map(|it| it.chunks().skip(shared).flat_map(|it| &it.notes));
        self.len() == other.len() && this.eq(that)
    }
}
