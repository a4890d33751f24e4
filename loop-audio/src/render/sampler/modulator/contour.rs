use arrayvec::ArrayVec;
use note_library::{Curve, Envelope, EnvelopeCurve, Stage};

use crate::dsp::{BLOCK, exp2};

/// An exponential fall never reaches 0, so it ends at this level, which is -90 dB.
const FLOOR: f32 = 1.0 / 32_768.0;
/// The halvings in a fall of 60 dB.
const HALVINGS_IN_60_DB: f32 = 3.0 * std::f32::consts::LOG2_10;

/// An [`Envelope`] as it runs in one voice: a list of segments, and the place among them.
pub(super) struct Contour {
    level: f32,
    /// The segment that is running.
    segment: Segment,
    /// The level at which that segment began.
    from: f32,
    /// The base-2 logarithm of the segment's last level over its first, if it is exponential.
    doublings: f32,
    /// The factor by which such a segment falls in a block.
    fall_in_a_block: f32,
    /// The frames until the segment ends, which is 0 while the level rests.
    frames_left: u32,
    /// The reciprocal of the segment's length in frames.
    share_of_a_frame: f32,
    index: usize,
    /// The number of segments before the sustain, or `None` if the contour ignores a release.
    held_segments: Option<usize>,
    is_released: bool,
    rate: f32,
    /// The seconds that a release takes at least, and that an attack runs before a release ends it.
    shortest: f32,
    segments: ArrayVec<Segment, { 1 + Envelope::MAX_POINTS }>,
}

#[derive(Clone, Copy)]
struct Segment {
    seconds: f32,
    to: f32,
    shape: Shape,
}

#[derive(Clone, Copy)]
enum Shape {
    Straight,
    Convex,
    Fall(EnvelopeCurve),
}

/// The changes that modulations make to an envelope as its note starts.
#[derive(Clone, Copy, Default)]
pub(super) struct Adjustment {
    /// The seconds that are added to each [`Stage`].
    pub seconds: [f32; 5],
    /// The number of times that each [`Stage`] is then doubled.
    pub doublings: [f32; 5],
    pub sustain: f32,
}

impl Contour {
    /// Starts an envelope. Its release takes at least `shortest_release` seconds.
    pub fn new(envelope: &Envelope, change: &Adjustment, shortest_release: f32, rate: f32) -> Self {
        let segment = |stage: Stage, seconds: f32, to, shape| {
            let seconds =
                (seconds + change.seconds[stage as usize]) * exp2(change.doublings[stage as usize]);
            Segment { seconds: seconds.clamp(0.0, Envelope::MAX_SECONDS), to, shape }
        };
        let delay = segment(Stage::Delay, envelope.delay, 0.0, Shape::Straight);
        let mut segments = ArrayVec::from_iter([delay]);
        let held_segments = if envelope.points.is_empty() {
            let rise = if envelope.convex_attack { Shape::Convex } else { Shape::Straight };
            let (fall, sustain) = (Shape::Fall(envelope.curve), envelope.sustain + change.sustain);
            segments.extend([
                segment(Stage::Attack, envelope.attack, 1.0, rise),
                segment(Stage::Hold, envelope.hold, 1.0, Shape::Straight),
                segment(Stage::Decay, envelope.decay, sustain.clamp(0.0, 1.0), fall),
                segment(Stage::Release, envelope.release, 0.0, fall),
            ]);
            Some(Stage::Release as usize)
        } else {
            let points = envelope.points.iter().take(Envelope::MAX_POINTS);
            segments.extend(points.map(|&(seconds, to)| Segment {
                seconds,
                to,
                shape: Shape::Straight,
            }));
            envelope.sustain_point.map(|points| 1 + usize::from(points))
        };
        let mut contour = Self {
            level: 0.0,
            segment: delay,
            from: 0.0,
            doublings: 0.0,
            fall_in_a_block: 1.0,
            frames_left: 0,
            share_of_a_frame: 0.0,
            index: 0,
            held_segments,
            is_released: false,
            rate,
            shortest: shortest_release,
            segments,
        };
        contour.enter(0);
        contour
    }

    pub fn level(&self) -> f32 {
        self.level
    }

    /// Returns the greatest level that an envelope of the usual stages can still reach.
    pub fn peak_ahead(&self) -> f32 {
        if self.index < Stage::Decay as usize { 1.0 } else { self.level }
    }

    /// Returns the frames until the running segment ends, or `None` if the level rests.
    pub fn frames_left(&self) -> Option<u32> {
        (self.frames_left > 0).then_some(self.frames_left)
    }

    pub fn is_in_delay(&self) -> bool {
        self.index == Stage::Delay as usize
    }

    pub fn is_released(&self) -> bool {
        self.is_released
    }

    /// Returns whether the level has come to rest at 0.
    pub fn has_ended(&self) -> bool {
        self.frames_left == 0 && self.level == 0.0
    }

    /// Goes on to the segments after the sustain, from the present level.
    pub fn release(&mut self) {
        if let Some(first) = self.held_segments.filter(|_| !self.is_released) {
            self.is_released = true;
            if !self.cut_attack_short() {
                self.enter(first);
            }
        }
    }

    /// Lets an attack that has only just begun run on briefly and then lead to the release, so that
    /// even a note that is released as it starts is heard. Returns false if there is no such attack.
    fn cut_attack_short(&mut self) -> bool {
        let frames_done = self.share_of_a_frame.recip() - self.frames_left as f32;
        let frames = ((self.shortest * self.rate - frames_done) as u32).min(self.frames_left);
        let is_cut = self.shortest > 0.0 && self.index == Stage::Attack as usize && frames > 0;
        if is_cut {
            self.segment.to = self.level + frames as f32 * self.share_of_a_frame;
            (self.from, self.index) = (self.level, Stage::Release as usize - 1);
            (self.frames_left, self.share_of_a_frame) = (frames, (frames as f32).recip());
        }
        is_cut
    }

    /// Releases with another release time, unless a quicker release has already begun.
    pub fn release_in(&mut self, seconds: f32) {
        let Some(release) = self.segments.get_mut(Stage::Release as usize) else { return };
        if !self.is_released || seconds < release.seconds {
            (release.seconds, self.is_released) = (seconds, false);
            self.release();
        }
    }

    /// Adapts to an output rate that is `factor` times the old rate.
    pub fn stretch(&mut self, factor: f32) {
        self.frames_left = (self.frames_left as f32 * factor).ceil() as u32;
        (self.rate, self.share_of_a_frame) = (self.rate * factor, self.share_of_a_frame / factor);
        self.fall_in_a_block = self.fall_in_a_block.powf(factor.recip());
    }

    #[inline(always)]
    pub fn advance(&mut self, mut frames: u32) {
        while frames >= self.frames_left {
            if self.frames_left == 0 {
                return;
            }
            frames -= self.frames_left;
            self.level = self.segment.to;
            self.enter(self.index + 1);
        }
        self.frames_left -= frames;
        let left = self.frames_left as f32 * self.share_of_a_frame;
        let (from, to) = (self.from, self.segment.to);
        self.level = match self.segment.shape {
            Shape::Fall(EnvelopeCurve::Exponential) if frames == BLOCK as u32 => {
                self.level * self.fall_in_a_block
            }
            Shape::Fall(EnvelopeCurve::Exponential) => from * exp2(self.doublings * (1.0 - left)),
            Shape::Fall(EnvelopeCurve::Smooth) => to + (from - to) * left * left,
            Shape::Convex => from + (to - from) * Curve::Convex.at(1.0 - left),
            _ => to + (from - to) * left,
        };
    }

    /// Starts the first segment from `index` on that lasts a frame or more, or else rests.
    fn enter(&mut self, index: usize) {
        (self.index, self.frames_left) = (index, 0);
        let end = self.held_segments.filter(|_| !self.is_released).unwrap_or(usize::MAX);
        while let Some(&segment) = self.segments.get(self.index).filter(|_| self.index < end) {
            (self.segment, self.from) = (segment, self.level);
            let share_of_its_time = match segment.shape {
                Shape::Fall(EnvelopeCurve::Exponential) => {
                    self.doublings = (segment.to.max(FLOOR) / self.level.max(FLOOR)).log2();
                    -self.doublings / HALVINGS_IN_60_DB
                }
                Shape::Fall(EnvelopeCurve::Linear) => self.level - segment.to,
                _ => 1.0,
            };
            let is_audible_release = self.is_released && self.level > FLOOR;
            let least = if is_audible_release { self.shortest } else { 0.0 };
            self.frames_left =
                ((segment.seconds * share_of_its_time).max(least) * self.rate + 0.5) as u32;
            if self.frames_left > 0 {
                self.share_of_a_frame = (self.frames_left as f32).recip();
                self.fall_in_a_block =
                    (self.doublings * self.share_of_a_frame * BLOCK as f32).exp2();
                return;
            }
            (self.level, self.index) = (segment.to, self.index + 1);
        }
    }
}
