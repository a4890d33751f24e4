//! Puts the pieces of the player's gestures into takes.
//!
//! A take's lane gets the movements of each instrument that has notes in the take, until the take
//! and those notes have ended. If an overdub has no notes on an instrument, that instrument's
//! movements are *drawn* over the lanes that the recording has already.

use super::{
    Recorder,
    notes::{NoteStatus, TrackedNote},
    take::Take,
};
use crate::{
    InstrumentId,
    id::TakeId,
    limits,
    machine::{
        command::Subject,
        gesture::Piece,
        sink::{Report, SinkWriter, TakeInfo},
        song_copy::SongCopy,
    },
    song::{Expression, InstrumentSet, LaneId, Line, Role, Scope, Section, Segment},
    time::Ticks,
};

/// The most pieces that are remembered for a take that begins in the past, as a capture does.
pub(super) const RECENT_PIECES: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub(super) struct TrackedPiece {
    piece: Piece,
    /// Whether the loop was halted when the piece was played.
    is_halted: bool,
}

/// A recorded segment that no snapshot holds yet.
#[derive(Clone, Copy, Debug)]
pub(super) struct PendingSegment {
    pub take: TakeId,
    pub segment: Segment,
    /// The number of the report that sent the segment to the editor, once it has been sent.
    pub report: Option<u64>,
}

impl Recorder {
    pub fn add_piece(&mut self, mut piece: Piece, is_halted: bool, out: &mut SinkWriter) {
        if piece.subject.is_remote() {
            return;
        }
        let gesture = (piece.subject, piece.expression);
        let is_same = |it: &TrackedPiece| (it.piece.subject, it.piece.expression) == gesture;
        // The recorder's copy of the previous piece has had the pauses taken out of its times.
        if let Some(last) = self.last_pieces.iter().find(|it| is_same(it) && !it.is_halted) {
            piece.previous = last.piece.line;
        }
        let tracked = TrackedPiece { piece, is_halted };
        if self.recent_pieces.len() == RECENT_PIECES {
            self.recent_pieces.pop_front();
        }
        self.recent_pieces.push_back(tracked);
        match piece.subject {
            Subject::Note(id) => {
                let Some(played) = self.held.iter_mut().find(|it| it.live.id == id) else { return };
                played.has_curves = true;
                let played = *played;
                self.add_to_note(&played, piece, out);
            }
            Subject::Instrument(id, _) => {
                self.last_pieces.retain(|it| !is_same(it));
                self.last_pieces.push(tracked);
                // Committing a take may remove a later one, so the list is measured on each turn.
                for index in 0..self.takes.len() {
                    match self.takes.get(index) {
                        Some(it) if it.played.contains(id) => {
                            self.add_to_lane(index, id, tracked, out)
                        }
                        Some(it) if it.is_overdub && !is_halted => self.draw(index, id, piece, out),
                        _ => {}
                    }
                }
            }
        }
    }

    /// Returns the overdub in progress, with its start and the instruments that have notes in it.
    pub fn overdub(&self) -> Option<(TakeInfo, Ticks, InstrumentSet)> {
        let take = self.in_progress().map(|index| &self.takes[index]).filter(|it| it.is_overdub)?;
        Some((take.info, take.window.start, take.played))
    }

    /// Returns whether a note is still being recorded at `now`, after the end of its take.
    pub fn holds_note_past_take(&self, now: Ticks) -> bool {
        let mut ended = self.takes.iter().filter(|take| take.has_pending && take.window.end < now);
        ended.any(|take| self.growing_notes_of(take).next().is_some())
    }

    /// Adds to a take the movements that were played before this note was added.
    pub(super) fn add_earlier_pieces(
        &mut self,
        take: usize,
        played: &TrackedNote,
        out: &mut SinkWriter,
    ) {
        let instrument = played.live.instrument;
        if self.takes[take].played.insert(instrument) {
            self.begin_lane(take, played, out);
            for index in 0..self.recent_pieces.len() {
                let tracked = self.recent_pieces[index];
                if tracked.piece.subject == Subject::Instrument(instrument, None) {
                    self.add_to_lane(take, instrument, tracked, out);
                }
            }
        }
        for index in (0..self.recent_pieces.len()).take_while(|_| played.has_curves) {
            let piece = self.recent_pieces[index].piece;
            if piece.subject == Subject::Note(played.live.id) {
                self.add_to_note(played, piece, out);
            }
        }
    }

    /// Lists the curves that the overdubbed recording already has.
    pub(super) fn list_earlier_curves(
        &self,
        take: &mut Take,
        section: &Section,
        song_copy: &SongCopy,
    ) {
        let (recording, now) = (take.info.recording, take.window.start);
        let mut add = |segment: Segment| {
            let Scope::Lane(instrument, lane, role) = segment.scope else { return };
            let curve = (instrument, lane, role, segment.expression);
            if !take.earlier_curves.contains(&curve) {
                let _ = take.earlier_curves.try_push(curve);
            }
        };
        section
            .recording(recording)
            .into_iter()
            .flat_map(|it| it.all_curves().first_segments())
            .for_each(&mut add);
        self.visit_segments(Some(recording), now, section, song_copy, |_, segment| add(segment));
    }

    /// Leaves a pause out of the gestures. Whatever moved in the pause jumps as the loop resumes.
    pub(super) fn skip_pause_in_curves(&mut self, pause: Ticks, now: Ticks, out: &mut SinkWriter) {
        self.recent_pieces.retain(|it| !it.is_halted);
        let last_pieces = self.last_pieces.iter_mut().filter(|it| !it.is_halted);
        for TrackedPiece { piece, .. } in self.recent_pieces.iter_mut().chain(last_pieces) {
            (piece.line, piece.previous) =
                (piece.line.shifted(pause), piece.previous.shifted(pause));
        }
        let moved_in_pause = |it: &TrackedPiece| it.is_halted && it.piece.line.end >= now - pause;
        while let Some(&TrackedPiece { piece, .. }) =
            self.last_pieces.iter().find(|it| moved_in_pause(it))
        {
            let line = Line::jump(now, piece.line.last_value());
            self.add_piece(Piece { line, ..piece }, false, out);
        }
    }

    pub(super) fn forget_pieces(&mut self, instruments: InstrumentSet) {
        let is_kept = |it: &TrackedPiece| match it.piece.subject {
            Subject::Instrument(id, _) => !instruments.contains(id),
            Subject::Note(_) => true,
        };
        self.recent_pieces.retain(is_kept);
        self.last_pieces.retain(is_kept);
    }

    /// Reports the segments that have waited for the end of their take.
    pub(super) fn report_waiting_segments(&mut self, index: usize, out: &mut SinkWriter) {
        let take = self.takes[index].info;
        for pending in self.pending_segments.iter_mut().filter(|it| it.take == take.id) {
            pending
                .report
                .get_or_insert_with(|| out.report(Report::Segment(take, pending.segment)));
        }
    }

    /// Begins a take's lane for the instrument of a note. The lane starts with the values that were
    /// set before the take, and have not moved since.
    fn begin_lane(&mut self, index: usize, played: &TrackedNote, out: &mut SinkWriter) {
        let (take, id) = (&mut self.takes[index], played.live.instrument);
        if !played.live.pitched {
            take.kits.insert(id);
        }
        // The instrument now has notes in the take, so what was drawn over earlier lanes is dropped.
        self.pending_segments.retain(|it| {
            (it.take, it.segment.instrument(), it.report) != (take.info.id, Some(id), None)
        });
        let (start, earlier) = (take.window.start + take.lead, &take.earlier_curves);
        // A seam makes the lane exist. Without it, these notes would follow the first lane's curves.
        if earlier.is_full() || earlier.iter().any(|it| (it.0, it.1) == (id, LaneId::FIRST)) {
            self.store_seam(index, id, out);
        }
        for last in 0..self.last_pieces.len() {
            let Piece { subject, expression, line, .. } = self.last_pieces[last].piece;
            let value = line.last_value().filter(|&it| Some(it) != expression.neutral());
            if subject == Subject::Instrument(id, None) && line.end <= start && value.is_some() {
                self.begin_curve(index, (id, expression), value, out);
            }
        }
    }

    /// Starts one of a lane's curves at its seam, with the value that the expression had there.
    fn begin_curve(
        &mut self,
        index: usize,
        curve @ (id, expression): (InstrumentId, Expression),
        value: Option<f32>,
        out: &mut SinkWriter,
    ) {
        let take = &self.takes[index];
        let (scope, jump) = (Scope::Lane(id, take.lane(), Role::Main), take.jump_at_seam(value));
        if take.is_overdub || take.carries(curve) {
            self.store_seam(index, id, out);
        }
        self.store(index, self.takes[index].segment(scope, expression, jump), false, out);
        self.carry(index, curve, value, out);
    }

    /// Makes a carried curve start at the value that its main curve has reached.
    fn carry(
        &mut self,
        index: usize,
        curve @ (id, expression): (InstrumentId, Expression),
        value: Option<f32>,
        out: &mut SinkWriter,
    ) {
        let take = &self.takes[index];
        if take.carries(curve) {
            let scope = Scope::Lane(id, take.lane(), Role::Carried);
            let segment = take.segment(scope, expression, take.jump_at_seam(value));
            // The value changes with every piece, so it waits for the take's end and is replaced.
            let is_waiting = |it: &PendingSegment| it.is_of(take, &segment) && it.report.is_none();
            if let Some(earlier) = self.pending_segments.iter().rposition(is_waiting) {
                self.pending_segments.remove(earlier);
            }
            self.store(index, segment, true, out);
        }
    }

    fn add_to_lane(
        &mut self,
        index: usize,
        id: InstrumentId,
        TrackedPiece { piece, is_halted }: TrackedPiece,
        out: &mut SinkWriter,
    ) {
        let (take, curve) = (&self.takes[index], (id, piece.expression));
        let Take { phase, length, .. } = *take;
        let (window_start, start) = (take.window.start, take.window.start + take.lead);
        let held = self.growing_notes_of(take).filter(|&(it, _)| it == id).map(|(_, end)| end);
        let end =
            held.fold(take.window.end.max(window_start + take.least_curve_length), Ticks::max);
        let end = end.min(start + length * if take.carries(curve) { 2 } else { 1 });
        let is_capture = take.first_in_series.is_none();
        let Some(line) = piece.line.clipped(start, end).filter(|_| is_capture || !is_halted) else {
            return;
        };
        let [main, carried] = [Role::Main, Role::Carried]
            .map(|role| take.segment(Scope::Lane(id, take.lane(), role), piece.expression, line));
        if self.is_first_piece(take, piece, start, &main) {
            let value =
                if start < line.start { piece.previous.last_value() } else { line.value_at(start) };
            self.begin_curve(index, curve, value, out);
        }
        for (segment, from) in [(main, start), (carried, start + length)] {
            let Some(line) = line.clipped(from, from + length) else { continue };
            let (first, second) = line.shifted(phase - window_start).wrapped(length);
            for line in [first].into_iter().chain(second) {
                self.store(index, Segment { line, ..segment }, false, out);
            }
            if from == start {
                self.carry(index, curve, line.last_value(), out);
            }
        }
    }

    /// Draws a piece over every lane that an overdubbed recording has for an instrument. The
    /// segments wait for the take's end, because a later note on that instrument discards them.
    fn draw(&mut self, index: usize, id: InstrumentId, piece: Piece, out: &mut SinkWriter) {
        let Take { phase, length, ref window, ref earlier_curves, .. } = self.takes[index];
        let (start, earlier_curves) = (window.start, earlier_curves.clone());
        let Some(line) = piece.line.clipped(start, window.end) else { return };
        let (first, second) = line.shifted(phase - start).wrapped(length);
        let others =
            earlier_curves.iter().filter_map(|&(instrument, lane, role, expression)| match role {
                _ if instrument != id => None,
                Role::Seam if lane != LaneId::FIRST => Some((lane, Role::Main)),
                Role::Carried if expression == piece.expression => Some((lane, role)),
                _ => None,
            });
        for (lane, role) in [(LaneId::FIRST, Role::Main)].into_iter().chain(others) {
            let take = &self.takes[index];
            let segment = take.segment(Scope::Lane(id, lane, role), piece.expression, first);
            // Until the player moves, the lane stays as it was: on its earlier curve, or at rest.
            let is_new = !earlier_curves.is_full()
                && !earlier_curves.contains(&(id, lane, role, piece.expression));
            let rests =
                is_new && start < line.start && self.is_first_piece(take, piece, start, &segment);
            for line in
                [rests.then(|| Line::jump(phase, None)), Some(first), second].into_iter().flatten()
            {
                self.store(index, Segment { line, ..segment }, true, out);
            }
        }
        self.takes[index].notes += 1;
        self.commit_if_overdue(index, out);
    }

    /// Returns whether a piece is the first since `start` of the curve that has this segment.
    fn is_first_piece(&self, take: &Take, piece: Piece, start: Ticks, segment: &Segment) -> bool {
        piece.previous.end <= start
            && !self.pending_segments.iter().any(|it| it.is_of(take, segment))
    }

    /// Returns the instrument and the latest end of each note of a take that is still held.
    fn growing_notes_of(&self, take: &Take) -> impl Iterator<Item = (InstrumentId, Ticks)> {
        self.held.iter().filter_map(|played| match played.status {
            NoteStatus::Growing { take: id, latest_end, .. } if id == take.info.id => {
                Some((played.live.instrument, latest_end))
            }
            _ => None,
        })
    }

    fn add_to_note(&mut self, played: &TrackedNote, piece: Piece, out: &mut SinkWriter) {
        let NoteStatus::Growing { take: id, latest_end, .. } = played.status else { return };
        let Some(index) = self.takes.iter().rposition(|take| take.info.id == id) else { return };
        let take = &self.takes[index];
        let (length, link) = (take.length, take.link_of(played.live.id));
        let line = piece.line.shifted(length - latest_end);
        // A key that was down before its take starts with the value that it had reached by then.
        let before = (line.end <= Ticks::ZERO).then(|| Line::jump(Ticks::ZERO, line.last_value()));
        if let Some(line) = before.or(line.clipped(Ticks::ZERO, length)) {
            self.store(index, take.segment(Scope::Note(link), piece.expression, line), false, out);
        }
    }

    fn store_seam(&mut self, index: usize, id: InstrumentId, out: &mut SinkWriter) {
        let take = &self.takes[index];
        self.store(index, Segment::seam(id, take.lane(), take.phase + take.lead), false, out);
    }

    /// Adds a segment to a take. If it `waits`, it is not reported before the take is committed.
    fn store(&mut self, index: usize, segment: Segment, waits: bool, out: &mut SinkWriter) {
        if self.pending_segments.len() == limits::TAKE_SEGMENTS {
            self.dropped_notes += 1;
            return;
        }
        let take = &mut self.takes[index];
        // A free take's segments all wait, as its notes do.
        let waits = (waits || take.free) && take.end_report.is_none();
        let report = (!waits).then(|| out.report(Report::Segment(take.info, segment)));
        self.pending_segments.push(PendingSegment { take: take.info.id, segment, report });
        take.has_pending = true;
    }
}

impl PendingSegment {
    /// Returns whether this is in `take`, and is part of the same curve as `other`.
    fn is_of(&self, take: &Take, other: &Segment) -> bool {
        (self.take, self.segment.scope, self.segment.expression)
            == (take.info.id, other.scope, other.expression)
    }
}

impl Take {
    fn segment(&self, scope: Scope, expression: Expression, line: Line) -> Segment {
        Segment { scope, expression, layer: self.info.id.to_bits(), line }
    }

    fn jump_at_seam(&self, value: Option<f32>) -> Line {
        Line::jump(self.phase + self.lead, value)
    }

    /// Returns whether a curve goes on past the seam. A kit's pedals and grabs do not, because they
    /// must also stop a cymbal that rings on from the pass before.
    fn carries(&self, (instrument, expression): (InstrumentId, Expression)) -> bool {
        expression.index_in_a_note().is_some() || !self.kits.contains(instrument)
    }
}
