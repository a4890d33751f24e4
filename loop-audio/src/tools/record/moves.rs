//! Gives each of a file's moves of expression to the parts or the note that it moves.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use loop_core::{Expression, Ticks};

use super::script::Played;
use crate::formats::{MidiFile, Moved};

/// The most moves that are played. A channel's moves count once for each of its parts.
pub(super) const MAX_MOVES: usize = 2_000_000;

/// The notes that a move is played on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mover {
    Part(usize),
    /// The played note with this index.
    Note(usize),
}

/// The moves, in order of time. Of two for the same expression on one tick, the last is kept.
pub(super) type Moves = BTreeMap<(Ticks, Mover, Expression), Option<f32>>;

impl MidiFile {
    /// Returns whether the notes come from several channels, of which some have moves.
    pub(super) fn channels_move_apart(&self, notes: &[Played]) -> bool {
        let channels: BTreeSet<_> = notes.iter().map(Played::source).collect();
        channels.len() > 1 && self.moves.iter().any(|it| channels.contains(&it.moved))
    }

    /// Returns the moves of the notes, which have been divided into parts.
    pub(super) fn moves_of(&self, notes: &[Played], ticks_at: impl Fn(f64) -> Ticks) -> Moves {
        let (mut parts, mut held) = (BTreeMap::<_, BTreeMap<_, _>>::new(), HashMap::new());
        for (index, note) in notes.iter().enumerate() {
            parts.entry(note.source()).or_default().insert(note.part, note.end.is_none());
            held.extend(note.end.map(|end| (note.index, (index, end))));
        }
        let mut moves = Moves::new();
        for it in &self.moves {
            if moves.len() >= MAX_MOVES {
                break;
            }
            let at = ticks_at(it.second);
            let mut add = |mover| moves.insert((at, mover, it.expression), it.value);
            if let Moved::Note(in_file) = it.moved
                && let Some(&(index, _)) = held.get(&in_file).filter(|&&(_, end)| at < end)
            {
                add(Mover::Note(index));
            }
            for (&part, &is_kit) in parts.get(&it.moved).into_iter().flatten() {
                if it.expression.suits(is_kit) {
                    add(Mover::Part(part));
                }
            }
        }
        moves
    }
}
