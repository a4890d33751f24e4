//! Mixes the buses into the master, with each bus's filter, volume and effect sends.
//!
//! ```text
//! voices ─► bus: low-pass, volume ─┬───────────────────┬─► master: low-pass, volume
//!                                  └─► reverb, delay ──┘
//! ```
//!
//! A bus that no voice uses is skipped. A bus at its default settings passes its input unchanged,
//! bit for bit.

mod meters;
mod stems;
mod strip;

use loop_core::{Bpm, Param, ParamChange, Target};
use note_library::Bus;

pub(crate) use self::stems::{StemKey, Stems};
use self::{meters::InstrumentMeters, strip::Strip};
pub(super) use self::{
    meters::{fall_in_a_block, next_level},
    strip::next_block,
};
use crate::{
    dsp::{Ducker, Ducking, Echo, Gains, Sends, StereoBlock},
    link::{BUSES, VOICE_BUSES, voice_bus_index},
};

pub(crate) struct Mixer {
    inputs: [Input; 4],
    strips: [Strip; BUSES],
    /// The reverb and the delay. The control side allocates them when a send level is first set.
    pub sends: Option<Box<Sends>>,
    echo: Echo,
    /// The gain that each bus gets from each other bus, once any has been set to duck.
    duckers: Option<[[Ducker; 4]; 4]>,
    pub meters: InstrumentMeters,
}

/// The sum of a bus's voices that play in plain stereo.
#[derive(Default)]
struct Input {
    block: StereoBlock,
    /// True if a voice has added to `block`.
    used: bool,
    /// The sound that the bus's instruments send to each effect, if there is any.
    sends: [Option<StereoBlock>; 2],
}

impl Mixer {
    pub fn new(rate: u32) -> Self {
        let strips = std::array::from_fn(|_| Strip::new(rate));
        Self {
            inputs: Default::default(),
            strips,
            sends: None,
            echo: Echo::default(),
            duckers: None,
            meters: InstrumentMeters::new(rate),
        }
    }

    /// Continues at another rate. This allocates.
    pub fn set_rate(&mut self, rate: u32) {
        self.strips.iter_mut().for_each(|strip| strip.set_rate(rate));
        self.sends.iter_mut().for_each(|sends| sends.set_rate(rate));
        self.meters.set_rate(rate);
    }

    /// Returns the block that a voice in plain stereo adds itself to.
    #[inline(always)]
    pub fn input(&mut self, bus: Bus) -> &mut StereoBlock {
        let input = &mut self.inputs[voice_bus_index(bus)];
        input.used = true;
        &mut input.block
    }

    /// Returns the block that a voice adds itself to for its instrument's send to an effect.
    pub fn send_input(&mut self, bus: Bus, send: usize) -> &mut StereoBlock {
        self.inputs[voice_bus_index(bus)].sends[send].get_or_insert_default()
    }

    /// Marks a bus and the master as sounding, so that later parameter changes glide.
    pub fn wake(&mut self, bus: Bus) {
        self.strips[bus as usize].sounding = true;
        self.strips[Bus::Master as usize].sounding = true;
    }

    /// Sets a parameter of a bus or of the shared effects.
    pub fn set(&mut self, change: ParamChange) {
        let value = change.value();
        match (change.target(), change.param()) {
            (Target::Bus(bus), param) => self.strips[bus as usize].set(param, value),
            (_, Param::DelayTime) => self.echo.quarters = value.number() as f32,
            (_, Param::DelayFeedback) => self.echo.feedback = value.number() as f32,
            (_, param) => debug_assert!(false, "the effects have no handler for {param:?}"),
        }
    }

    /// Turns `bus` down while `under` sounds, or with `None` stops doing so.
    pub fn duck(&mut self, bus: Bus, under: Bus, ducking: Option<Ducking>) {
        let duckers = self.duckers.get_or_insert([[Ducker::OFF; _]; _]);
        duckers[voice_bus_index(bus)][voice_bus_index(under)].settings = ducking;
    }

    /// Keeps the delay in time with the loop machine.
    pub fn set_tempo(&mut self, tempo: Bpm) {
        self.echo.tempo = tempo;
    }

    /// Returns whether a filter or an effect may still be sounding, even with no voices.
    pub fn is_ringing(&self) -> bool {
        self.strips.iter().any(Strip::is_ringing)
            || self.sends.as_ref().is_some_and(|sends| sends.is_ringing())
    }

    /// Returns each bus's level, in the order of [`Bus`].
    pub fn levels(&self) -> [f32; BUSES] {
        self.strips.each_ref().map(Strip::level)
    }

    /// Updates the master's meter from the limiter's output.
    pub fn meter_output(&mut self, block: &StereoBlock) {
        let master = &mut self.strips[Bus::Master as usize];
        master.meter(master.sounding.then_some(block));
    }

    /// Finishes the block, and overwrites `out` with the mix. `render_space` returns the sound of a
    /// bus's voices that are on emitters.
    pub fn render(
        &mut self,
        out: &mut StereoBlock,
        stems: &mut Option<Stems>,
        mut render_space: impl FnMut(Bus) -> Option<StereoBlock>,
    ) {
        let [master, strips @ ..] = &mut self.strips;
        *out = StereoBlock::SILENT;
        master.sounding = false;
        if let Some(duckers) = &mut self.duckers {
            let peaks = strips.each_ref().map(Strip::peak);
            strips.iter_mut().zip(duckers).for_each(|(strip, duckers)| strip.duck(duckers, peaks));
        }
        if self.meters.is_on {
            self.meters.finish_block();
        }
        for ((input, strip), bus) in self.inputs.iter_mut().zip(strips).zip(VOICE_BUSES) {
            let emitters = render_space(bus);
            let used = std::mem::take(&mut input.used) || emitters.is_some();
            if !strip.begin_block(used) {
                strip.meter(None);
                continue;
            }
            let block = &mut input.block;
            if let Some(emitters) = &emitters {
                block.add(emitters);
            }
            if bus == Bus::Instruments {
                if let Some(emitters) = &emitters {
                    add_to_stem(stems, StemKey::Emitters, emitters);
                }
                process_with_stems(strip, bus, block, stems);
            } else {
                strip.filter(block);
                strip.amplify(block);
                add_to_stem(stems, StemKey::Bus(bus), block);
            }
            strip.meter(Some(block));
            self.sends.iter_mut().for_each(|sends| strip.send(block, sends));
            for (send, sent) in input.sends.iter_mut().enumerate().filter(|(_, it)| it.is_some()) {
                if let Some((mut sent, sends)) = sent.take().zip(self.sends.as_mut()) {
                    sent.scale(&[strip.volume(); _]);
                    sends.feed(send, &sent);
                }
            }
            if std::mem::replace(&mut master.sounding, true) {
                out.add(block);
            } else {
                out.clone_from(block);
            }
            *block = StereoBlock::SILENT;
        }

        if let Some(sends) = &mut self.sends {
            if master.sounding {
                master.send(out, sends);
            }
            if let Some(returned) = sends.render(self.echo) {
                out.add(&returned);
                add_to_stem(stems, StemKey::Bus(Bus::Master), &returned);
                master.sounding = true;
            }
        }
        if master.begin_block(master.sounding) {
            process_with_stems(master, Bus::Master, out, stems);
        }
    }
}

/// Applies a strip's filter and volume to `block`, which must be the sum of the stems so far. The
/// stems are updated so that they still add up to it: the difference that the filter makes goes
/// into the bus's own stem, and every stem gets the volume.
fn process_with_stems(
    strip: &mut Strip,
    bus: Bus,
    block: &mut StereoBlock,
    stems: &mut Option<Stems>,
) {
    let dry = (stems.is_some() && strip.is_ringing()).then(|| block.clone());
    strip.filter(block);
    if let Some(mut change) = dry {
        change.scale(&[-1.0; _]);
        change.add(block);
        add_to_stem(stems, StemKey::Bus(bus), &change);
    }
    let gains: Option<Gains> = strip.amplify(block);
    if let Some((stems, gains)) = stems.as_mut().zip(gains) {
        stems.scale(&gains);
    }
}

pub(super) fn add_to_stem(stems: &mut Option<Stems>, key: StemKey, block: &StereoBlock) {
    if let Some(stem) = stems.as_mut().and_then(|stems| stems.block(key)) {
        stem.add(block);
    }
}
