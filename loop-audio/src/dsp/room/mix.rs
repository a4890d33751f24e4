//! Collects the sound that one bus makes in the room, and passes it on to the listener.

use std::f32::consts::FRAC_1_SQRT_2;

use super::{
    RoomModel, RoomView, WALLS,
    band_filter::{BandFilter, BandFiltering},
    late::LateReverb,
    reflections::ORDER_ONE,
    sources::{Send, Source, Sources},
};
use crate::dsp::{
    BLOCK, CHANNELS, FilterBank, Kernel, Row, SYMMETRIC, StereoBlock, Task, add_row, settle,
    share_in_a_block,
};

/// The time constant with which the filters, the level and the sources' gains follow a change.
const GLIDE_SECONDS: f32 = 0.05;
/// The longest time for which the output can be quiet while sound is still inside the reverb.
const MEMORY_SECONDS: f32 = 0.25;
/// A room whose output stays below this, 120 dB down, stops running.
const QUIET: f32 = 1e-6;
/// The weight of each neighbour in the filter that undoes the reflections' loss of treble.
const SHARPENING: f32 = 0.2;
/// The channel of the third-order field for each channel of the reflections, and its scale there.
const IN_FIELD: [(usize, f32); ORDER_ONE] = [(0, 1.0), (1, 1.732), (2, 1.732), (SYMMETRIC, 1.732)];
const WALL_ROWS: usize = WALLS * ORDER_ONE;

/// All the memory that rooms need. An engine gets it along with its first room.
pub(crate) struct RoomMemory {
    pub buses: [RoomMix; 4],
}

impl RoomMemory {
    pub fn new(rate: u32) -> Self {
        Self { buses: std::array::from_fn(|_| RoomMix::new(rate as f32)) }
    }

    /// Changes the sample rate, which silences the room. This allocates.
    pub fn set_rate(&mut self, rate: u32) {
        *self = Self::new(rate);
    }
}

/// One bus's sound in the room.
pub(crate) struct RoomMix {
    sources: Box<Sources>,
    inputs: Box<Inputs>,
    filters: [BandFilter; WALL_ROWS + 1],
    bank: Box<FilterBank>,
    /// The last two frames of each channel of the reflections.
    earlier: [[f32; 2]; ORDER_ONE],
    late: Box<LateReverb>,
    /// The gain of the room's sound on speakers, and in the field.
    gains: [f32; 2],
    /// The number of frames until the room stops running.
    frames_left: u32,
    /// True if the filters and the delays are those of an earlier room.
    pub is_stale: bool,
    rate: f32,
    glide: f32,
}

/// The channels of each wall's reflections, and then the input of the late reverb.
#[repr(C, align(64))]
struct Inputs([Row; WALL_ROWS + 1]);

/// The finishing of a room's block, and the places that its sound goes to.
pub(crate) struct RoomOutput<'a> {
    pub mix: &'a mut RoomMix,
    pub view: &'a RoomView<'a>,
    pub headphones: bool,
    /// The share of the way to their targets that the reflections move in a block.
    pub glide: f32,
    pub speakers: &'a mut StereoBlock,
    pub field: &'a mut [Row; CHANNELS],
}

impl RoomMix {
    fn new(rate: f32) -> Self {
        Self {
            sources: Sources::new(rate).into(),
            inputs: Inputs([[0.0; _]; _]).into(),
            filters: [BandFilter::new(); _],
            bank: FilterBank::new().into(),
            earlier: [[0.0; _]; _],
            late: LateReverb::new(rate).into(),
            gains: [0.0; 2],
            frames_left: 0,
            is_stale: true,
            rate,
            glide: share_in_a_block(GLIDE_SECONDS, rate),
        }
    }

    pub fn is_running(&self) -> bool {
        self.frames_left > 0
    }

    pub fn is_in_field(&self) -> bool {
        self.is_running() && self.gains[1] > 0.0
    }

    /// Prepares for a block in which sources sound. A room that was silent starts at its targets.
    pub fn wake(&mut self, view: &RoomView, headphones: bool) {
        if !self.is_running() {
            self.gains = target_gains(view, headphones);
            self.follow(view.model);
        }
        self.keep_running();
    }

    /// Adds a block of a source. This must be called in every block for as long as `send` is kept.
    #[inline(always)]
    pub fn add(
        &mut self,
        kernel: impl Kernel,
        source: (&Row, &Source, &mut Send),
        view: &RoomView,
    ) {
        self.sources.add(kernel, source, (view, self.glide), &mut self.inputs.0[WALL_ROWS]);
    }

    fn keep_running(&mut self) {
        self.frames_left = (MEMORY_SECONDS * self.rate) as u32;
    }

    fn follow(&mut self, room: &RoomModel) {
        if std::mem::take(&mut self.is_stale) {
            let at_once = !self.is_running();
            let input = self.late.set(room, at_once);
            let colours = room.wall_colours.into_iter().flat_map(|it| [it; ORDER_ONE]);
            for (filter, gains) in self.filters.iter_mut().zip(colours.chain([input])) {
                filter.set(gains, at_once);
            }
        }
    }

    /// Returns the sum of the walls' filtered reflections.
    #[inline(always)]
    fn sum_reflections(&mut self) -> [Row; ORDER_ONE] {
        let mut sharpened = [[0.0; BLOCK]; ORDER_ONE];
        for (channel, (out, earlier)) in sharpened.iter_mut().zip(&mut self.earlier).enumerate() {
            let mut sum = [0.0; BLOCK + 2];
            sum[..2].copy_from_slice(earlier);
            for wall in 0..WALLS {
                let row = &self.inputs.0[wall * ORDER_ONE + channel];
                sum[2..].iter_mut().zip(row).for_each(|(sum, frame)| *sum += frame);
            }
            earlier.copy_from_slice(&sum[BLOCK..]);
            for (i, out) in out.iter_mut().enumerate() {
                *out = (1.0 + 2.0 * SHARPENING) * sum[i + 1] - SHARPENING * (sum[i] + sum[i + 2]);
            }
        }
        sharpened
    }

    /// Forgets the sound, so that it cannot come back when the listener does.
    fn stop(&mut self) {
        self.late.clear();
        self.sources.silence();
        (self.frames_left, self.earlier, self.is_stale) = (0, [[0.0; _]; _], true);
    }
}

fn target_gains(view: &RoomView, headphones: bool) -> [f32; 2] {
    [!headphones, headphones].map(|is_on| if is_on { view.presence } else { 0.0 })
}

impl Task for RoomOutput<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let Self { mix, view, headphones, glide, speakers, field } = self;
        mix.follow(view.model);
        if let Some(walls) = mix.inputs.0.as_chunks_mut().0.first_chunk_mut() {
            mix.sources.reflect(kernel, (view, headphones, glide), mix.glide, walls);
        }
        let filtering =
            &mut BandFiltering { bank: &mut mix.bank, rate: mix.rate, glide: mix.glide };
        filtering.run(kernel, &mut mix.filters, &mut mix.inputs.0);
        mix.late.process(kernel, &mix.inputs.0[WALL_ROWS], filtering);
        let early = mix.sum_reflections();
        mix.inputs.0.fill([0.0; _]);

        let starts = mix.gains;
        for (gain, target) in mix.gains.iter_mut().zip(target_gains(view, headphones)) {
            *gain = settle(*gain, target, mix.glide);
        }
        let (late, ends) = (&mix.late.lines.0, mix.gains);
        let gains = |output: usize, scale: f32| scale * starts[output]..scale * ends[output];
        if starts[0] + ends[0] > 0.0 {
            let sides =
                [(&mut speakers.left, -1.0, &late[5]), (&mut speakers.right, 1.0, &late[10])];
            for (out, side, late) in sides {
                add_row(kernel, &early[0], gains(0, 1.0), out);
                add_row(kernel, &early[3], gains(0, side), out);
                add_row(kernel, late, gains(0, FRAC_1_SQRT_2), out);
            }
        }
        if starts[1] + ends[1] > 0.0 {
            for (early, (channel, scale)) in early.iter().zip(IN_FIELD) {
                add_row(kernel, early, gains(1, scale), &mut field[channel]);
            }
            // A field whose channels are independent and equally loud comes from all around.
            for (late, out) in late.iter().zip(field) {
                add_row(kernel, late, gains(1, 1.0), out);
            }
        }

        let is_loud = late[0].iter().fold(false, |any, frame| any | (frame.abs() > QUIET));
        mix.frames_left = mix.frames_left.saturating_sub(BLOCK as u32);
        if ends == [0.0; 2] {
            mix.stop();
        } else if is_loud || !mix.sources.is_silent() {
            mix.keep_running();
        }
    }
}
