//! The buses' low-pass filter, and the effects that they send to: the reverb and the delay.
//!
//! The filter is built on fundsp, whose generic types are slow to compile, so no other file uses
//! that crate.

use std::f32::consts::FRAC_1_SQRT_2;

use fundsp::{
    audionode::AudioNode,
    prelude32::lowpass_hz,
    svf::{FixedSvf, LowpassMode},
};
use loop_core::{Bpm, Param};

use super::{BLOCK, Gains, InstructionSet, Kernel, StereoBlock, Task, reverb::Reverb};

/// The longest time for which the reverb's output can be quiet while sound is still inside it.
const REVERB_MEMORY_SECONDS: f32 = 0.25;
/// A longer delay time is halved until it fits, which keeps the echoes in time with the beat.
const LONGEST_DELAY_SECONDS: f32 = 2.5;
/// An effect whose output stays below this, 120 dB down, stops running.
const QUIET: f32 = 1e-6;

/// A stereo low-pass of 12 dB an octave.
pub(crate) struct Filter([FixedSvf<f32, LowpassMode<f32>>; 2]);

impl Filter {
    pub fn new() -> Self {
        Self([(); 2].map(|()| lowpass_hz(1000.0, FRAC_1_SQRT_2).0))
    }

    pub fn set_rate(&mut self, rate: u32) {
        self.0.iter_mut().for_each(|channel| channel.set_sample_rate(rate.into()));
    }

    pub fn reset(&mut self) {
        self.0.iter_mut().for_each(AudioNode::reset);
    }

    /// Filters a block in place. `wet_mix` has a value for each frame, from 0 (dry) to 1 (wet).
    pub fn process(&mut self, block: &mut StereoBlock, hertz: f32, wet_mix: &Gains) {
        for (filter, channel) in self.0.iter_mut().zip([&mut block.left, &mut block.right]) {
            if filter.cutoff() != hertz {
                filter.set_cutoff(hertz);
            }
            for (frame, wet) in channel.iter_mut().zip(wet_mix) {
                *frame = *frame * (1.0 - wet) + filter.filter_mono(*frame) * wet;
            }
        }
    }
}

/// The delay's settings.
#[derive(Clone, Copy)]
pub(crate) struct Echo {
    pub tempo: Bpm,
    pub quarters: f32,
    pub feedback: f32,
}

impl Default for Echo {
    fn default() -> Self {
        let [quarters, feedback] =
            [Param::DelayTime, Param::DelayFeedback].map(|it| it.default_value().number() as f32);
        Self { tempo: Bpm::default(), quarters, feedback }
    }
}

impl Echo {
    fn seconds(self) -> f32 {
        let mut seconds = self.quarters * 60.0 / self.tempo.get() as f32;
        while seconds > LONGEST_DELAY_SECONDS {
            seconds /= 2.0;
        }
        seconds
    }
}

/// The reverb and the delay, which all buses share. Each runs only while it has sound in it.
pub(crate) struct Sends {
    inputs: [StereoBlock; 2],
    /// The number of frames until each effect stops running.
    frames_left: [u32; 2],
    reverb: Reverb,
    instruction_set: InstructionSet,
    delay: Delay,
    rate: f32,
}

struct Delay {
    /// A ring of stereo frames.
    frames: Box<[[f32; 2]]>,
    /// The place at which the next frame is written.
    head: usize,
    seconds: f32,
    feedback: f32,
    /// The output gain. It dips to 0 while the settings change, because a jump in the delay time
    /// would click and a glide would bend the pitch.
    gain: f32,
}

impl Sends {
    pub(crate) const REVERB: usize = 0;
    pub(crate) const DELAY: usize = 1;

    /// Makes both effects. This allocates.
    pub fn new(rate: u32) -> Self {
        let frames = vec![[0.0; 2]; (LONGEST_DELAY_SECONDS * rate as f32) as usize + 2].into();
        Self {
            inputs: [StereoBlock::SILENT; 2],
            frames_left: [0; 2],
            reverb: Reverb::new(rate),
            instruction_set: InstructionSet::best(),
            delay: Delay { frames, head: 0, seconds: 0.0, feedback: 0.0, gain: 0.0 },
            rate: rate as f32,
        }
    }

    /// Changes the sample rate, which silences both effects. This allocates.
    pub fn set_rate(&mut self, rate: u32) {
        *self = Self::new(rate);
    }

    pub(crate) fn is_ringing(&self) -> bool {
        self.frames_left != [0; 2]
    }

    pub(crate) fn feed(&mut self, send: usize, block: &StereoBlock) {
        if block.peak() > 0.0 {
            self.inputs[send].add(block);
            if send == Self::DELAY && self.frames_left[send] == 0 {
                // The delay is silent, so it can take its settings at once, with no fade.
                self.delay.gain = 0.0;
                self.delay.seconds = 0.0;
            }
            self.keep_running(send);
        }
    }

    /// Processes the block's input and returns the effects' output, or `None` if both are idle.
    pub(crate) fn render(&mut self, echo: Echo) -> Option<StereoBlock> {
        if !self.is_ringing() {
            return None;
        }
        let mut out = StereoBlock::SILENT;
        for send in [Self::REVERB, Self::DELAY] {
            if self.frames_left[send] == 0 {
                continue;
            }
            let mut block = std::mem::take(&mut self.inputs[send]);
            match send {
                Self::REVERB => self.instruction_set.run((&mut self.reverb, &mut block)),
                _ => self.delay.process(&mut block, echo, self.rate),
            }
            self.frames_left[send] = self.frames_left[send].saturating_sub(BLOCK as u32);
            if block.peak() > QUIET {
                self.keep_running(send);
            }
            out.add(&block);
        }
        Some(out)
    }

    fn keep_running(&mut self, send: usize) {
        let seconds = [REVERB_MEMORY_SECONDS, LONGEST_DELAY_SECONDS][send];
        self.frames_left[send] = (seconds * self.rate) as u32 + 2 * BLOCK as u32;
    }
}

impl Task for (&mut Reverb, &mut StereoBlock) {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        self.0.process(kernel, self.1);
    }
}

impl Delay {
    /// Replaces a block with its echoes.
    fn process(&mut self, block: &mut StereoBlock, echo: Echo, rate: f32) {
        let wanted = (echo.seconds(), echo.feedback);
        if self.gain == 0.0 {
            (self.seconds, self.feedback) = wanted;
        }
        let step = (Param::DelayTime.spec().glide_seconds * rate).recip();
        let step = if (self.seconds, self.feedback) == wanted { step } else { -step };
        let (length, start) = (self.frames.len(), self.gain);
        let delay = ((self.seconds * rate + 0.5) as usize).clamp(1, length - 1);
        let next = |at: usize| if at + 1 == length { 0 } else { at + 1 };
        let mut tap = (self.head + length - delay) % length;
        for (frame, (left, right)) in (1_u8..).zip(block.left.iter_mut().zip(&mut block.right)) {
            self.gain = (start + step * f32::from(frame)).clamp(0.0, 1.0);
            let out = self.frames[tap].map(|value| self.gain * value);
            self.frames[self.head] =
                [*left + self.feedback * out[0], *right + self.feedback * out[1]];
            (*left, *right, tap, self.head) = (out[0], out[1], next(tap), next(self.head));
        }
    }
}
