//! Mixes the sounds that one bus has on emitters, for speakers or for headphones.

use super::{
    binaural::{Decoder, FieldHistory},
    encoder::Encoder,
    motion::{Emitter, HeadPose},
    panner::{Panner, Smoothing},
    routes::Slot,
};
use crate::dsp::{Acoustics, Kernel, StereoBlock, Task};

/// After a switch between speakers and headphones, both are mixed until the old mode is 170 dB
/// down.
const CROSSFADE_SECONDS: f64 = 20.0 * Smoothing::GAIN_SECONDS as f64;

pub(super) struct BusMix {
    /// This bus's sound on each emitter, by [`Slot`].
    pub panners: Vec<Panner>,
    /// The slots that sound, in the order in which they are mixed.
    pub sounding: Vec<Slot>,
    crossfade_end: f64,
    encoder: Box<Encoder>,
    pub history: FieldHistory,
    /// The number of blocks for which the decoder must still run.
    pub ringing: usize,
}

impl BusMix {
    pub fn new(slots: usize, decoder: &Decoder) -> Self {
        Self {
            panners: Vec::with_capacity(slots),
            sounding: Vec::with_capacity(slots),
            crossfade_end: 0.0,
            encoder: Encoder::new().into(),
            history: decoder.new_history(),
            ringing: 0,
        }
    }

    /// Starts a crossfade if the bus is sounding. Call this when the listener switches between
    /// speakers and headphones.
    pub fn begin_crossfade(&mut self, now: f64) {
        if !self.sounding.is_empty() {
            self.crossfade_end = now + CROSSFADE_SECONDS;
        }
    }
}

/// The mixing of one block, which is compiled once for each instruction set.
pub(super) struct MixTask<'a> {
    pub bus: &'a mut BusMix,
    pub emitters: &'a [Emitter],
    pub listener: HeadPose,
    pub acoustics: Acoustics,
    pub smoothing: Smoothing,
    pub decoder: &'a Decoder,
    pub now: f64,
    pub out: &'a mut StereoBlock,
}

impl Task for MixTask<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let Self { bus, emitters, listener, acoustics, smoothing, decoder, now, out } = self;
        let both = now < bus.crossfade_end;
        let (speakers, headphones) = (both || !acoustics.headphones, both || acoustics.headphones);
        // This is a separate pass so that the square roots and divisions of several emitters
        // overlap.
        for slot in bus.sounding.iter().map(|slot| slot.index()) {
            bus.panners[slot].locate(&emitters[slot].motion, &listener, &acoustics, now);
        }
        for slot in &bus.sounding {
            let panner = &mut bus.panners[slot.index()];
            let encoder = headphones.then_some(&mut *bus.encoder);
            panner.spread(kernel, &acoustics, smoothing, speakers.then_some(&mut *out), encoder);
        }
        if headphones && !bus.sounding.is_empty() {
            bus.ringing = 1 + decoder.tail_blocks();
        }
        if bus.ringing > 0 {
            decoder.decode(kernel, bus.encoder.finish(kernel), &mut bus.history, out);
            bus.ringing -= 1;
        }
    }
}
