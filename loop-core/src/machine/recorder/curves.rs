//! Puts the pieces of the player's gestures into takes.
//!
//! A take gets the curves of the instruments that have notes in it. An overdub gets those of every
//! instrument, so a curve can be added to notes that were recorded before.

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
        sink::{Report, SinkWriter},
        song_copy::SongCopy,
    },
    song::{InstrumentSet, Line, Scope, Section, Segment},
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
    pub fn add_piece(&mut self, piece: Piece, is_halted: bool, out: &mut SinkWriter) {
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
                let is_same =
                    |it: &Piece| (it.subject, it.expression) == (piece.subject, piece.expression);
                self.last_pieces.retain(|it| !is_same(&it.piece));
                self.last_pieces.push(tracked);
                // Committing a take may remove a later one, so the list is measured on each turn.
                for index in 0..self.takes.len() {
                    if self
                        .takes
                        .get(index)
                        .is_some_and(|it| it.is_overdub || it.played.contains(id))
                    {
                        self.add_to_instrument(index, tracked, out);
                    }
                }
            }
        }
    }

    /// Adds to a take the movements that were played before this note was added.
    pub(super) fn add_earlier_pieces(
        &mut self,
        take: usize,
        played: &TrackedNote,
        out: &mut SinkWriter,
    ) {
        let instrument = played.live.instrument;
        if self.takes[take].played.insert(instrument) && !self.takes[take].is_overdub {
            self.add_resting_values(take, instrument, out);
            for index in 0..self.recent_pieces.len() {
                let tracked = self.recent_pieces[index];
                if tracked.piece.subject == Subject::Instrument(instrument, None) {
                    self.add_to_instrument(take, tracked, out);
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

    /// Notes which curves the recording of an overdub has already.
    pub(super) fn list_earlier_curves(
        &self,
        take: &mut Take,
        section: &Section,
        song_copy: &SongCopy,
    ) {
        let recording = take.info.recording;
        let mut add = |segment: Segment| {
            let curve = segment.instrument().map(|id| (id, segment.expression));
            if let Some(curve) = curve.filter(|it| !take.earlier_curves.contains(it)) {
                let _ = take.earlier_curves.try_push(curve);
            }
        };
        section
            .recording(recording)
            .into_iter()
            .flat_map(|it| it.all_curves().first_segments())
            .for_each(&mut add);
        self.visit_segments(Some(recording), section, song_copy, |_, segment| add(segment));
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

    /// Records the values that were set before a take began, and have not moved since.
    fn add_resting_values(&mut self, take: usize, instrument: InstrumentId, out: &mut SinkWriter) {
        let (start, phase) = (self.takes[take].window.start, self.takes[take].phase);
        for index in 0..self.last_pieces.len() {
            let piece @ Piece { subject, expression, line, .. } = self.last_pieces[index].piece;
            let value = line.last_value().filter(|&it| Some(it) != expression.neutral());
            if subject == Subject::Instrument(instrument, None)
                && line.end <= start
                && value.is_some()
            {
                self.store(
                    take,
                    Scope::Instrument(instrument),
                    piece,
                    Line::jump(phase, value),
                    out,
                );
            }
        }
    }

    fn add_to_instrument(&mut self, index: usize, tracked: TrackedPiece, out: &mut SinkWriter) {
        let (TrackedPiece { piece, is_halted }, take) = (tracked, &self.takes[index]);
        let Subject::Instrument(id, _) = piece.subject else { return };
        let Take { phase, length, is_overdub, .. } = *take;
        // A capture's window ends with its last note, but its curves fill the cycle.
        let is_capture = take.first_in_series.is_none();
        let start = take.window.start;
        let end = if is_capture { start + length } else { take.window.end };
        let Some(line) = piece.line.clipped(start, end).filter(|_| is_capture || !is_halted) else {
            return;
        };
        // A new recording starts from the value that the expression had until it moved. An overdub
        // leaves the recording as it was until then: on its earlier curve, or else at rest.
        let is_new = !take.earlier_curves.is_full()
            && !take.earlier_curves.contains(&(id, piece.expression));
        let is_first = is_new && piece.previous.end <= start && start < line.start;
        let curve = (take.info.id, Scope::Instrument(id), piece.expression);
        let is_of_curve =
            |it: &PendingSegment| (it.take, it.segment.scope, it.segment.expression) == curve;
        let is_first = is_first && !self.pending_segments.iter().any(is_of_curve);
        let initial = is_first
            .then(|| Line::jump(phase, piece.previous.last_value().filter(|_| !is_overdub)));
        let (first, second) = line.shifted(phase - start).wrapped(length);
        for line in [initial, Some(first), second].into_iter().flatten() {
            self.store(index, Scope::Instrument(id), piece, line, out);
        }
        if is_overdub {
            self.takes[index].notes += 1;
            self.commit_if_overdue(index, out);
        }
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
            self.store(index, Scope::Note(link), piece, line, out);
        }
    }

    fn store(&mut self, take: usize, scope: Scope, piece: Piece, line: Line, out: &mut SinkWriter) {
        if self.pending_segments.len() == limits::TAKE_SEGMENTS {
            self.dropped_notes += 1;
            return;
        }
        let take = &mut self.takes[take];
        let layer = take.info.id.to_bits();
        let segment = Segment { scope, expression: piece.expression, layer, line };
        // A free take's segments are reported when it ends, as its notes are.
        let report = (!take.free).then(|| out.report(Report::Segment(take.info, segment)));
        self.pending_segments.push(PendingSegment { take: take.info.id, segment, report });
        take.has_pending = true;
    }
}
