//! One bus's low-pass, volume, ducking, sends and meter.

use loop_core::{Param, Value};

use super::meters::{fall_in_a_block, next_level};
use crate::dsp::{BLOCK, Ducker, Filter, Gains, RAMP, Ramp, Sends, StereoBlock};

/// The time for which the filter rings at its lowest cutoff.
const RING_SECONDS: f32 = 0.25;

pub(super) struct Strip {
    /// True while the bus has sound. On a silent bus, a change takes effect at once.
    pub sounding: bool,
    volume: Ramp,
    /// The gain that ducking leaves, at the start of the block and at its end.
    ducked: [f32; 2],
    sends: [Ramp; 2],
    filter: Filter,
    /// The filter's wet mix, from 0 (bypassed) to 1.
    wet_mix: Ramp,
    /// The base-2 logarithm of the cutoff, so that the cutoff glides evenly in pitch.
    log_cutoff: Ramp,
    /// The number of frames for which the filter must still run.
    ringing: u32,
    level: f32,
    /// The peak of the last block.
    peak: f32,
    meter_fall: f32,
    rate: f32,
}

impl Strip {
    pub fn new(rate: u32) -> Self {
        let default = |param: Param| Ramp::steady(param.default_value().number() as f32);
        let off = Ramp::steady(0.0);
        let mut strip = Self {
            sounding: false,
            volume: default(Param::BusVolume),
            sends: [Param::ReverbSend, Param::DelaySend].map(default),
            filter: Filter::new(),
            wet_mix: off,
            log_cutoff: off,
            ringing: 0,
            level: 0.0,
            peak: 0.0,
            ducked: [1.0; 2],
            meter_fall: 0.0,
            rate: 0.0,
        };
        strip.set_rate(rate);
        strip
    }

    pub fn set_rate(&mut self, rate: u32) {
        self.rate = rate as f32;
        self.meter_fall = fall_in_a_block(rate);
        self.filter.set_rate(rate);
    }

    /// Glides one of the bus's parameters to a new value. On a silent bus it changes at once.
    pub fn set(&mut self, param: Param, value: Value) {
        let seconds = if self.sounding { param.spec().glide_seconds } else { 0.0 };
        let (number, frames) = (value.number() as f32, (seconds * self.rate) as u32);
        match param {
            Param::BusVolume => self.volume.glide(number, frames),
            Param::ReverbSend => self.sends[Sends::REVERB].glide(number, frames),
            Param::DelaySend => self.sends[Sends::DELAY].glide(number, frames),
            Param::LowPass => self.set_low_pass(value.optional().map(|_| number), frames),
            param => debug_assert!(false, "a bus has no handler for {param:?}"),
        }
    }

    fn set_low_pass(&mut self, hertz: Option<f32>, frames: u32) {
        if let Some(hertz) = hertz {
            let was_off = is_off(&self.wet_mix);
            self.log_cutoff.glide(hertz.log2(), if was_off { 0 } else { frames });
            if was_off {
                self.filter.reset();
            }
        }
        self.wet_mix.glide(hertz.map_or(0.0, |_| 1.0), frames);
    }

    pub fn is_ringing(&self) -> bool {
        self.ringing > 0
    }

    pub fn level(&self) -> f32 {
        self.level
    }

    pub fn peak(&self) -> f32 {
        self.peak
    }

    /// Sets the ducking for this block, from the peaks that the buses had in the last.
    pub fn duck(&mut self, duckers: &mut [Ducker; 4], peaks: [f32; 4]) {
        let gains = duckers.iter_mut().zip(peaks).map(|(it, peak)| it.follow(peak, self.rate));
        self.ducked = [self.ducked[1], gains.fold(1.0, f32::min)];
    }

    /// Starts a block, and returns whether it needs processing. `used` is true if the bus has
    /// input.
    pub fn begin_block(&mut self, used: bool) -> bool {
        self.ringing = match (is_off(&self.wet_mix), used) {
            (true, _) => 0,
            (false, true) => (RING_SECONDS * self.rate) as u32,
            (false, false) => self.ringing.saturating_sub(BLOCK as u32),
        };
        self.sounding = used || self.is_ringing();
        if !self.sounding {
            let ramps = [&mut self.volume, &mut self.wet_mix, &mut self.log_cutoff];
            ramps.into_iter().chain(&mut self.sends).for_each(|ramp| ramp.advance(u32::MAX));
        }
        self.sounding
    }

    pub fn filter(&mut self, block: &mut StereoBlock) {
        if is_off(&self.wet_mix) {
            return;
        }
        self.log_cutoff.advance(BLOCK as u32);
        let hertz = self.log_cutoff.value().exp2().min(0.45 * self.rate);
        self.filter.process(block, hertz, &next_block(&mut self.wet_mix));
    }

    /// Applies the volume and the ducking, and returns their gains unless those are all 1.
    pub fn amplify(&mut self, block: &mut StereoBlock) -> Option<Gains> {
        let is_unity = self.volume.frames_left().is_none() && self.volume.value() == 1.0;
        if is_unity && self.ducked == [1.0; 2] {
            return None;
        }
        let (mut gains, [start, end]) = (next_block(&mut self.volume), self.ducked);
        gains.iter_mut().zip(RAMP).for_each(|(gain, share)| *gain *= start + (end - start) * share);
        block.scale(&gains);
        Some(gains)
    }

    /// Returns the gain that the last block ended with.
    pub fn volume(&self) -> f32 {
        self.volume.value() * self.ducked[1]
    }

    pub fn send(&mut self, block: &StereoBlock, sends: &mut Sends) {
        for (send, level) in self.sends.iter_mut().enumerate().filter(|(_, it)| !is_off(it)) {
            let mut scaled = block.clone();
            scaled.scale(&next_block(level));
            sends.feed(send, &scaled);
        }
    }

    pub fn meter(&mut self, block: Option<&StereoBlock>) {
        self.peak = block.map_or(0.0, StereoBlock::peak);
        self.level = next_level(self.level, self.meter_fall, self.peak);
    }
}

fn is_off(ramp: &Ramp) -> bool {
    ramp.frames_left().is_none() && ramp.value() == 0.0
}

/// Advances a ramp by a block, and returns its value on each frame.
pub(crate) fn next_block(ramp: &mut Ramp) -> Gains {
    if ramp.frames_left().is_none() {
        return [ramp.value(); _];
    }
    std::array::from_fn(|_| {
        ramp.advance(1);
        ramp.value()
    })
}
