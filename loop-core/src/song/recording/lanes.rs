//! Reads and builds a recording's lanes, and works out which curves each note follows.

use std::collections::{BTreeMap, BTreeSet};

use super::{Recording, Source};
use crate::{
    Error, InstrumentId, RecordingId,
    param::Unsaved,
    song::{
        Curve, CurveLink, Curves, InstrumentSet, Lane, LaneId, Line, Material, Note, NoteGroup,
        Quantize, Role, Scope, Segment, Transform,
    },
    time::Ticks,
};

/// The seams of one lane, as they come round in pass after pass.
pub(super) struct Seams {
    positions: Vec<Ticks>,
    length: Ticks,
}

impl Seams {
    /// Returns the number of seams from the start of the first pass up to and including `time`.
    fn count_by(&self, time: Ticks) -> i64 {
        let in_pass = self.positions.partition_point(|&it| it <= time.wrapped(self.length));
        time.0.div_euclid(self.length.0) * self.positions.len() as i64 + in_pass as i64
    }

    /// Returns whether there is a seam between two times.
    pub fn separate(&self, one: Ticks, other: Ticks) -> bool {
        self.count_by(one) != self.count_by(other)
    }

    /// Returns the time from a note's first tick to its last.
    pub fn reach_of(&self, note: &Note) -> Ticks {
        note.kind.length().unwrap_or_default().clamp(Ticks(1), self.length) - Ticks(1)
    }
}

impl Recording {
    /// Creates a recording from lanes. The first that an instrument has becomes its first lane.
    pub fn of_lanes(
        id: RecordingId,
        lanes: impl IntoIterator<Item = Lane>,
        quantize: Option<Quantize>,
    ) -> Result<Self, Error> {
        let (mut material, mut begun) = (Material::default(), InstrumentSet::default());
        let Material { notes: all_notes, segments, .. } = &mut material;
        for (Lane { instrument, notes, curves, mut seams, carried }, number) in
            lanes.into_iter().zip(0..)
        {
            // A take's links and lanes are made from numbers that are all lower than these.
            let lane = if begun.insert(instrument) { LaneId::FIRST } else { LaneId::new(!number) };
            for (note, curves) in notes {
                note.check()?;
                curves.iter().try_for_each(|it| it.expression.check_for_a_note(None))?;
                let link = CurveLink::new(u64::MAX, all_notes.len() as u64);
                segments.extend(Curves::segments_of(Scope::Note(link), &curves)?);
                all_notes.push(Note {
                    instrument,
                    curves: Unsaved(link),
                    lane: Unsaved(lane),
                    ..note
                });
            }
            if lane != LaneId::FIRST && seams.is_empty() {
                seams.push(Ticks::ZERO);
            }
            for at in seams {
                at.check("a seam's beat", Ticks::ZERO)?;
                segments.push(Segment::seam(instrument, lane, at));
            }
            for (role, curves) in [(Role::Main, curves), (Role::Carried, carried)] {
                segments.extend(Curves::segments_of(Scope::Lane(instrument, lane, role), &curves)?);
            }
        }
        Ok(Self::of_material(id, material, quantize))
    }

    /// Returns an instrument's first lane, and then those of its others that have notes.
    pub fn lanes(&self, instrument: InstrumentId) -> Vec<Lane> {
        let all = self.all_curves();
        let empty = |lane| Lane {
            curves: all.curves(Scope::Lane(instrument, lane, Role::Main)),
            seams: all.seams(instrument, lane),
            carried: all.curves(Scope::Lane(instrument, lane, Role::Carried)),
            ..Lane::new(instrument)
        };
        let (mut lanes, mut places) =
            (vec![empty(LaneId::FIRST)], BTreeMap::from([(LaneId::FIRST, 0)]));
        for note in self.source().notes.iter().filter(|it| it.instrument == instrument) {
            let place = *places.entry(self.source().lane_of(note)).or_insert_with_key(|&lane| {
                lanes.push(empty(lane));
                lanes.len() - 1
            });
            lanes[place].notes.push((*note, self.curves_of_note(note)));
        }
        lanes
    }

    /// Returns a function that gives the group of a note in a pass, counted from 0. A lane has only
    /// one group here, unless one of its notes is carried over a seam.
    pub fn note_groups(&self) -> impl Fn(&Note, i64) -> NoteGroup {
        let (alternating, timing) = (self.alternating_lanes(), *self.timing());
        move |note, pass| {
            let lane = self.source().lane_of(note);
            let is_odd = alternating.get(&(note.instrument, lane)).is_some_and(|seams| {
                let start =
                    timing.length() * pass + timing.position_of(note.at).unwrap_or_default();
                seams.count_by(start - timing.delay_of(note.at)) % 2 != 0
            });
            NoteGroup { lane, is_odd }
        }
    }

    /// Returns the curves that one of the [groups](Self::note_groups) follows over two passes, with
    /// no overlap and no gap. After that they repeat.
    pub fn heard_curves(&self, instrument: InstrumentId, group: NoteGroup) -> Vec<Curve> {
        let (length, scope) = (self.length(), |role| Scope::Lane(instrument, group.lane, role));
        let seams = self.alternating_lanes().remove(&(instrument, group.lane));
        let [mut main, mut carried] =
            [Role::Main, Role::Carried].map(|it| self.all_curves().flattened(scope(it), length));
        let [in_main, in_carried] =
            [&main, &carried].map(|all| BTreeSet::from_iter(all.iter().map(|it| it.expression)));
        carried.extend(main.iter().filter(|it| !in_carried.contains(&it.expression)));
        let line = Line { start: Ticks::ZERO, end: length, values: None };
        let at_rest =
            |&expression| Segment { scope: scope(Role::Main), expression, layer: 0, line };
        main.extend(in_carried.difference(&in_main).map(at_rest));

        let mut cuts = vec![Ticks::ZERO, length];
        cuts.splice(1..1, seams.iter().flat_map(|it| &it.positions).copied());
        let mut heard = vec![];
        for pass in [Ticks::ZERO, length] {
            for cut in cuts.windows(2) {
                let is_odd = seams.as_ref().is_some_and(|it| it.count_by(pass + cut[0]) % 2 != 0);
                let followed = if is_odd == group.is_odd { &main } else { &carried };
                heard.extend(followed.iter().filter_map(|it| {
                    let line = it.line.clipped(cut[0], cut[1])?.shifted(pass);
                    Some(Segment { scope: scope(Role::Main), line, ..*it })
                }));
            }
        }
        Curves::new(heard).curves(scope(Role::Main))
    }

    /// Moves the chosen notes to the twins of their lanes. Call this for the notes that an edit is
    /// about to take to the other side of a seam, so that they keep following the same curves.
    pub(super) fn move_to_twin_lanes(&mut self, is_chosen: impl Fn(&Note, &Seams) -> bool) {
        let (source, seams) = (self.source(), self.seams_of_carrying_lanes());
        if seams.is_empty() {
            return;
        }
        let (mut material, mut left) = (source.material(), BTreeSet::new());
        for note in &mut material.notes {
            let key @ (_, lane) = (note.instrument, source.lane_of(note));
            let moves =
                note.at < self.length() && seams.get(&key).is_some_and(|it| is_chosen(note, it));
            note.lane.0 = if moves { lane.twin() } else { lane };
            left.extend(moves.then_some(key));
        }
        left.retain(|&(instrument, lane)| !source.curves.has_lane(instrument, lane.twin()));
        let carried =
            BTreeSet::from_iter(source.curves.first_segments().map(|it| (it.scope, it.expression)));
        material.segments.extend(source.curves.segments().filter_map(|segment| {
            let Scope::Lane(id, lane, role) = segment.scope else { return None };
            let has_carried =
                || carried.contains(&(Scope::Lane(id, lane, Role::Carried), segment.expression));
            let role = match role {
                Role::Main if has_carried() => Role::Carried,
                Role::Carried => Role::Main,
                role => role,
            };
            let scope = Scope::Lane(id, lane.twin(), role);
            left.contains(&(id, lane)).then_some(Segment { scope, ..segment })
        }));
        self.change(|source| source.set_material(material));
    }

    /// Gives every lane a new id, so that none is shared with `host` after a merge. A first lane
    /// still joins the host's, if neither has a curve.
    pub(super) fn keep_lanes_apart_from(&mut self, host: &Self, salt: u64) {
        let (source, mut material) = (self.source(), self.source().material());
        material.notes.iter_mut().for_each(|note| note.lane.0 = source.lane_of(note));
        for instrument in self.instruments().iter() {
            let has_curves = |it: &Self| it.all_curves().has_lane(instrument, LaneId::FIRST);
            // A seam makes a lane exist, even if it has no curve.
            let has_seam = source.curves.has(Scope::Lane(instrument, LaneId::FIRST, Role::Seam));
            if !has_seam && (has_curves(self) || has_curves(host)) {
                material.segments.push(Segment::seam(instrument, LaneId::FIRST, Ticks::ZERO));
            }
        }
        self.change(|source| source.set_material(material));
        self.transform_in_place(Transform::Relink(salt));
        self.transform_in_place(Transform::LeaveFirstLane(LaneId::new(salt).renewed(salt)));
    }

    /// Returns the seams of the lanes that have carried curves.
    fn seams_of_carrying_lanes(&self) -> BTreeMap<(InstrumentId, LaneId), Seams> {
        let (curves, length) = (self.all_curves(), self.length());
        let seams = |segment: Segment| {
            let Scope::Lane(instrument, lane, Role::Carried) = segment.scope else { return None };
            let mut positions = curves.seams(instrument, lane);
            positions.retain(|&it| it < length);
            Some(((instrument, lane), Seams { positions, length }))
        };
        curves.first_segments().filter_map(seams).collect()
    }

    /// Returns the seams of the lanes in which some note follows a carried curve before it ends.
    fn alternating_lanes(&self) -> BTreeMap<(InstrumentId, LaneId), Seams> {
        let (mut carrying, mut alternating) = (self.seams_of_carrying_lanes(), BTreeMap::new());
        for (_, note) in self.schedule() {
            if carrying.is_empty() {
                break;
            }
            let key = (note.instrument, self.source().lane_of(note));
            let start = note.at + self.timing().delay_of(note.at);
            let is_carried = |it: &Seams| {
                it.separate(note.at, start) || it.separate(start, start + it.reach_of(note))
            };
            if carrying.get(&key).is_some_and(is_carried) {
                alternating.extend(carrying.remove_entry(&key));
            }
        }
        alternating
    }
}

impl Source {
    pub(super) fn lane_of(&self, note: &Note) -> LaneId {
        let lane = note.lane.0;
        let exists = lane == LaneId::FIRST || self.curves.has_lane(note.instrument, lane);
        if exists { lane } else { LaneId::FIRST }
    }
}
