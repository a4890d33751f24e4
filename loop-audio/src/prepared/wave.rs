use std::sync::Arc;

use super::{Charge, Holder, SampleMemory, Slot, Stream};
use crate::dsp::{Chunk, Layout, POINT};

/// The number of peak levels that are kept for each chunk of a head.
const PEAKS_IN_A_CHUNK: usize = 4;

/// One band-limited copy of a sample, ready to play.
///
/// Either all its chunks are resident, or only the first few, which are called its head. Voices
/// play both kinds in the same way, and get the same bits.
pub(crate) struct Wave {
    pub layout: Layout,
    /// The number of channels, which is one or two.
    pub channels: usize,
    resident: Box<[Chunk]>,
    /// The source of the other chunks, if there are any.
    pub stream: Option<Stream>,
    /// Whether the wave would stream under some budget. If so, a voice never jumps into it.
    pub can_stream: bool,
    /// The peak level from the start of each part of the head to the end of the head.
    peaks_ahead: Box<[f32]>,
    _charge: Charge,
}

impl Wave {
    /// Makes a wave from its resident chunks. `head` is the number of chunks that would be resident
    /// if the wave streamed.
    pub fn new(
        (layout, channels): (Layout, usize),
        (resident, head): (Box<[Chunk]>, usize),
        (stream, can_stream): (Option<Stream>, bool),
        memory: &Arc<SampleMemory>,
    ) -> Self {
        let points = (layout.span / POINT) as usize;
        let peaks = resident.iter().take(head).flat_map(|it| it.peaks::<PEAKS_IN_A_CHUNK>(points));
        let mut peaks_ahead: Box<[f32]> = peaks.collect();
        for index in (1..peaks_ahead.len()).rev() {
            peaks_ahead[index - 1] = peaks_ahead[index - 1].max(peaks_ahead[index]);
        }
        let charge = memory.charge(Holder::Wave, resident.iter().map(|chunk| chunk.bytes()).sum());
        Self { layout, channels, resident, stream, can_stream, peaks_ahead, _charge: charge }
    }

    #[inline]
    pub fn first_chunk(&self) -> &Chunk {
        &self.resident[0]
    }

    /// Returns a chunk if it is in memory.
    pub fn chunk(&self, number: usize) -> Option<Chunk> {
        self.resident.get(number).cloned().or_else(|| self.slot(number)?.chunk())
    }

    /// Returns a chunk's place in the stream, or `None` if the chunk is resident.
    pub fn slot(&self, number: usize) -> Option<&Slot> {
        self.stream.as_ref()?.slots.get(number.checked_sub(self.resident.len())?)
    }

    /// Returns the peak level that a voice can reach in the rest of the head, or 0 if it has left
    /// the head for good. Later chunks do not count, because they may not be in memory.
    pub fn peak_from(&self, position: i64) -> f32 {
        let Layout { end, period, span, .. } = self.layout;
        let earliest = position.min(end - period.unwrap_or(0)).max(0);
        let part = earliest / (span / PEAKS_IN_A_CHUNK as i64);
        self.peaks_ahead.get(part as usize).copied().unwrap_or(0.0)
    }

    /// Returns whether a position is within the head.
    pub fn is_in_head(&self, position: i64) -> bool {
        position < (self.peaks_ahead.len() / PEAKS_IN_A_CHUNK) as i64 * self.layout.span
    }
}
