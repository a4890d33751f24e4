//! The low-pass filter, the reverb and the delay. They are built on fundsp, whose generic types are
//! slow to compile, so no other file uses that crate.
//!
//! fundsp's feedback nodes are avoided, because they change the processor's denormal flags.

use std::f32::consts::FRAC_1_SQRT_2;

use fundsp::{
    audionode::AudioNode,
    delay::TapLinear,
    filter::Lowpole,
    prelude32::{U1, lowpass_hz},
    reverb::Reverb,
    svf::{FixedSvf, LowpassMode},
};
use loop_core::{Bpm, Param};

use super::{BLOCK, Gains, StereoBlock};

/// The reverb takes about twice this long to fall by 60 dB, because its all-pass filters ring too.
const REVERB_SECONDS: f64 = 1.0;
const REVERB_DIFFUSION: f64 = 0.6;
const REVERB_DAMPING_HERTZ: f32 = 7000.0;
/// The longest time for which the reverb's output can be quiet while sound is still inside it.
const REVERB_MEMORY_SECONDS: f32 = 1.0;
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
    reverb: Reverb<Lowpole<f32, U1>>,
    delay: Delay,
    rate: f32,
}

struct Delay {
    lines: [TapLinear<U1>; 2],
    /// Each delay line's output on the previous frame.
    last: [f32; 2],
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
        let damping = Lowpole::new(REVERB_DAMPING_HERTZ);
        let lines = [(); 2].map(|()| TapLinear::new(0.0, LONGEST_DELAY_SECONDS));
        let mut sends = Self {
            inputs: [StereoBlock::SILENT; 2],
            frames_left: [0; 2],
            reverb: Reverb::new(REVERB_SECONDS, REVERB_DIFFUSION, damping),
            delay: Delay { lines, last: [0.0; 2], seconds: 0.0, feedback: 0.0, gain: 0.0 },
            rate: 0.0,
        };
        sends.set_rate(rate);
        sends
    }

    /// Changes the sample rate. This allocates.
    pub fn set_rate(&mut self, rate: u32) {
        self.rate = rate as f32;
        self.reverb.set_sample_rate(rate.into());
        self.delay.lines.iter_mut().for_each(|line| line.set_sample_rate(rate.into()));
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
            for (left, right) in block.left.iter_mut().zip(&mut block.right) {
                (*left, *right) = match send {
                    Self::REVERB => self.reverb.filter_stereo(*left, *right),
                    _ => self.delay.tick([*left, *right], echo, self.rate).into(),
                };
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

impl Delay {
    fn tick(&mut self, input: [f32; 2], echo: Echo, rate: f32) -> [f32; 2] {
        let (wanted, step) =
            (echo.seconds(), (Param::DelayTime.spec().glide_seconds * rate).recip());
        let settled = (self.seconds, self.feedback) == (wanted, echo.feedback);
        self.gain = (self.gain + if settled { step } else { -step }).clamp(0.0, 1.0);
        if self.gain == 0.0 {
            (self.seconds, self.feedback) = (wanted, echo.feedback);
        }
        // The feedback path adds one frame of delay, so the tap is one frame shorter. Returning the
        // previous frame's output restores the full delay time.
        let tap = (self.seconds * rate - 1.0).round() / rate;
        let out = self.last;
        for ((line, last), input) in self.lines.iter_mut().zip(&mut self.last).zip(input) {
            *last = self.gain * line.tick(&[input + self.feedback * *last, tap].into())[0];
        }
        out
    }
}
