//! The values that the curves of the recordings' lanes have at the cursor.
//!
//! At each look at the curves, the machine offers every segment that may count. The strongest claim
//! on each value wins, and the values that have changed are signalled.

use super::{
    command::Subject,
    sink::{Signal, SinkWriter},
};
use crate::{
    InstrumentId, RecordingId, limits,
    song::{Claim, Expression, LaneId, Note, NoteGroup, Role, Scope, Segment, Timing},
    time::Ticks,
};

/// A segment's claim and its value, or `None` if no segment has a claim.
pub(super) type Strongest = Option<(Claim, Option<f32>)>;

type LaneKey = (RecordingId, InstrumentId, LaneId);

/// The lanes that exist, and the expressions that they move. Both lists are sorted by their keys.
#[derive(Clone, Debug, Default)]
pub(super) struct LaneValues {
    lanes: Vec<(LaneKey, LaneState)>,
    values: Vec<((LaneKey, Expression), Value)>,
}

#[derive(Clone, Copy, Debug, Default)]
struct LaneState {
    is_offered: bool,
    /// The time since the last seam and the time until the next, from the offers so far.
    offered_seams: Option<(Ticks, Ticks)>,
    /// The same times at the last look.
    seams: Option<(Ticks, Ticks)>,
    /// Whether the odd group is the one that follows the main curves, or `None` while the lane has
    /// had no seam, and so has only the even group.
    is_odd: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Value {
    main: Strongest,
    carried: Strongest,
    /// The last values that the even and the odd group were given.
    signalled: [Option<f32>; 2],
}

impl LaneValues {
    pub fn preallocated() -> Self {
        Self {
            lanes: Vec::with_capacity(limits::MOVED_EXPRESSIONS),
            values: Vec::with_capacity(limits::MOVED_EXPRESSIONS),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.lanes.is_empty()
    }

    /// Offers a segment of a recording that is at the position `at`.
    pub fn offer(&mut self, recording: RecordingId, segment: &Segment, at: Ticks, length: Ticks) {
        let Scope::Lane(instrument, lane, role) = segment.scope else { return };
        let key = (recording, instrument, lane);
        let Some(state) = entry(&mut self.lanes, key) else { return };
        state.is_offered = true;
        if role == Role::Seam && segment.line.start < length {
            let since = (at - segment.line.start).wrapped(length);
            let (last, next) = state.offered_seams.unwrap_or((length, length));
            state.offered_seams = Some((since.min(last), (length - since).min(next)));
        } else if role != Role::Seam
            && let Some(value) = entry(&mut self.values, (key, segment.expression))
        {
            let kept = if role == Role::Main { &mut value.main } else { &mut value.carried };
            keep_stronger(kept, segment.claim(at, length));
        }
    }

    /// Offers a value to all the lanes of an instrument. Call this after the other offers.
    pub fn offer_to_all(
        &mut self,
        (recording, instrument): (RecordingId, InstrumentId),
        expression: Expression,
        claim: Strongest,
    ) {
        let first = entry(&mut self.lanes, (recording, instrument, LaneId::FIRST));
        first.into_iter().for_each(|state| state.is_offered = true);
        for &(key, state) in &self.lanes {
            if (key.0, key.1, state.is_offered) == (recording, instrument, true)
                && let Some(value) = entry(&mut self.values, (key, expression))
            {
                keep_stronger(&mut value.main, claim);
                if value.carried.is_some() {
                    keep_stronger(&mut value.carried, claim);
                }
            }
        }
    }

    /// Signals the values that have changed. A curve that was offered no segment comes to rest.
    pub fn signal(&mut self, out: &mut SinkWriter) {
        self.lanes.retain_mut(|(_, state)| {
            let seams = state.offered_seams.take();
            if let Some((since, _)) = seams {
                let has_crossed = state.seams.is_some_and(|(before, _)| since < before);
                *state.is_odd.get_or_insert(false) ^= has_crossed;
            }
            state.seams = seams;
            std::mem::take(&mut state.is_offered)
        });
        let lanes = &self.lanes;
        self.values.retain_mut(|&mut ((key, expression), ref mut value)| {
            let (recording, instrument, lane) = key;
            let (main, carried) = (value.main.take(), value.carried.take());
            let turn = find(lanes, key).and_then(|state| state.is_odd);
            for (signalled, is_odd) in value.signalled.iter_mut().zip([false, true]) {
                let followed = match turn {
                    Some(turn) if turn != is_odd => carried.or(main),
                    None if is_odd => None,
                    _ => main,
                };
                let new = followed.and_then(|(_, value)| value);
                if std::mem::replace(signalled, new) != new {
                    let group = NoteGroup { lane, is_odd };
                    let subject = Subject::Instrument(instrument, Some((recording, group)));
                    out.signal(Signal::Express(subject, expression, new));
                }
            }
            main.or(carried).is_some()
        });
    }

    /// Returns the group of a note that began `age` before the last look.
    ///
    /// The note's side of a seam is the one that it was played on, wherever quantising puts it.
    pub fn group_of(
        &self,
        recording: RecordingId,
        note: &Note,
        age: Ticks,
        timing: &Timing,
    ) -> NoteGroup {
        let in_lane = |lane| {
            let state = find(&self.lanes, (recording, note.instrument, lane))?;
            let played = Ticks::ZERO - age - timing.delay_of(note.at);
            let is_across = state
                .seams
                .is_some_and(|(since, until)| played + since < Ticks::ZERO || played >= until);
            Some(NoteGroup { lane, is_odd: state.is_odd.unwrap_or(false) != is_across })
        };
        in_lane(note.lane.0).or_else(|| in_lane(LaneId::FIRST)).unwrap_or_default()
    }
}

/// Of two equal claims the later wins, because it was recorded later.
pub(super) fn keep_stronger(kept: &mut Strongest, other: Strongest) {
    if other.map(|(claim, _)| claim) >= kept.map(|(claim, _)| claim) {
        *kept = other;
    }
}

fn find<K: Copy + Ord, T>(list: &[(K, T)], key: K) -> Option<&T> {
    list.binary_search_by_key(&key, |it| it.0).ok().map(|index| &list[index].1)
}

/// Returns the item with this key, and first adds it if it is missing and there is room.
fn entry<K: Copy + Ord, T: Default>(list: &mut Vec<(K, T)>, key: K) -> Option<&mut T> {
    let index = match list.binary_search_by_key(&key, |it| it.0) {
        Ok(index) => index,
        Err(_) if list.len() == limits::MOVED_EXPRESSIONS => return None,
        Err(index) => {
            list.insert(index, (key, T::default()));
            index
        }
    };
    Some(&mut list[index].1)
}
