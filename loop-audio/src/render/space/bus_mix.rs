//! Mixes the sounds that one bus has on emitters, for speakers or for headphones.

use arrayvec::ArrayVec;

use super::{
    binaural::{Decoder, FieldHistory},
    encoder::Encoder,
    motion::Emitter,
    panner::{Hearing, Panner, Smoothing},
    routes::Slot,
};
use crate::dsp::{Kernel, LANES, MufflerBank, RoomMix, RoomOutput, StereoBlock, Task};

/// After a switch between speakers and headphones, both are mixed until the old mode is 170 dB
/// down.
const CROSSFADE_SECONDS: f64 = 20.0 * Smoothing::GAIN_SECONDS as f64;

pub(super) struct BusMix {
    /// This bus's sound on each emitter, by [`Slot`].
    pub panners: Vec<Panner>,
    /// The slots that sound, in the order in which they are mixed.
    pub sounding: Vec<Slot>,
    crossfade_end: f64,
    mufflers: Box<MufflerBank>,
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
            mufflers: MufflerBank::new().into(),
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
    pub hearing: Hearing<'a>,
    /// The bus's sound in the room, if the engine has had a room.
    pub room: Option<&'a mut RoomMix>,
    pub decoder: &'a Decoder,
    pub out: &'a mut StereoBlock,
}

impl Task for MixTask<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let Self { bus, emitters, hearing, mut room, decoder, out } = self;
        let (both, has_headphones) =
            (hearing.now < bus.crossfade_end, hearing.acoustics.headphones);
        let (speakers, headphones) = (both || !has_headphones, both || has_headphones);
        // This is a separate pass so that the square roots and divisions of several emitters
        // overlap.
        let mut is_muffled = false;
        for slot in bus.sounding.iter().map(|slot| slot.index()) {
            bus.panners[slot].locate(&emitters[slot], &hearing);
            is_muffled |= bus.panners[slot].muffler.is_on();
        }
        if is_muffled {
            kernel.run(Muffle(bus));
        }
        if let Some(mix) = &mut room {
            kernel.run(Reflect { bus, emitters, hearing: &hearing, mix });
        }
        for slot in &bus.sounding {
            let panner = &mut bus.panners[slot.index()];
            let encoder = headphones.then_some(&mut *bus.encoder);
            panner.spread(kernel, &hearing, speakers.then_some(&mut *out), encoder);
        }
        let mut is_in_field = headphones && !bus.sounding.is_empty();
        if let (Some(mix), Some(view)) = (room, &hearing.room)
            && mix.is_running()
        {
            is_in_field |= has_headphones || mix.is_in_field();
            let (field, glide) = (bus.encoder.finish(kernel), hearing.smoothing.gain);
            kernel.run(RoomOutput {
                mix,
                view,
                headphones: has_headphones,
                glide,
                speakers: out,
                field,
            });
        }
        if is_in_field {
            bus.ringing = 1 + decoder.tail_blocks();
        }
        if bus.ringing > 0 {
            decoder.decode(kernel, bus.encoder.finish(kernel), &mut bus.history, out);
            bus.ringing -= 1;
        }
    }
}

/// The filtering of the sounds that are occluded or far away.
struct Muffle<'a>(&'a mut BusMix);

impl Task for Muffle<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let BusMix { panners, sounding, mufflers, .. } = self.0;
        let mut slots = sounding.iter().map(|slot| slot.index());
        loop {
            let muffled = slots.by_ref().filter(|&slot| panners[slot].muffler.is_on());
            let batch: ArrayVec<usize, LANES> = muffled.take(LANES).collect();
            if batch.is_empty() {
                return;
            }
            for (lane, &slot) in batch.iter().enumerate() {
                mufflers.load(kernel, lane, &panners[slot].muffler, &panners[slot].block);
            }
            mufflers.run(kernel);
            for (lane, &slot) in batch.iter().enumerate() {
                let Panner { muffler, block, .. } = &mut panners[slot];
                mufflers.store(kernel, lane, muffler, block);
            }
        }
    }
}

/// The passing of every sound to the room.
struct Reflect<'a> {
    bus: &'a mut BusMix,
    emitters: &'a [Emitter],
    hearing: &'a Hearing<'a>,
    mix: &'a mut RoomMix,
}

impl Task for Reflect<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let Self { bus, emitters, hearing, mix } = self;
        let Some(view) = &hearing.room else { return };
        for slot in bus.sounding.iter().map(|slot| slot.index()) {
            bus.panners[slot].reflect(kernel, &emitters[slot], (hearing, view), mix);
        }
    }
}
