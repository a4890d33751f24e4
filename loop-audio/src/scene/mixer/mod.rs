//! The buses.
//!
//! ```text
//! voices ─► bus: space, low-pass, volume ─┬───────────────────┬─► master: low-pass, volume
//!                                         └─► reverb, delay ──┘
//! ```
//!
//! A bus that no voice uses costs a test, and one at its defaults changes no bit.

mod effects;
mod strip;

use loop_core::{Bpm, Song};
use note_library::Bus;

pub(crate) use self::effects::Sends;
use self::{
    effects::Echo,
    strip::{Gains, Strip},
};
use crate::{
    dsp::StereoBlock,
    render::sampler::{StemKey, Stems},
    spatial::Space,
};

/// How many there are, the master included.
pub(crate) const BUSES: usize = 5;
const FEEDERS: [Bus; 4] = [Bus::Instruments, Bus::Effects, Bus::Ambience, Bus::Music];

/// What the game can change.
#[derive(Clone, Copy, Debug)]
pub(crate) enum MixerChange {
    Volume(Bus, f32),
    LowPass(Bus, Option<f32>),
    Reverb(Bus, f32),
    Delay(Bus, f32),
    Echo { quarters: f32, feedback: f32 },
    Tempo(Bpm),
}

pub(crate) struct Mixer {
    inputs: [Input; 4],
    strips: [Strip; BUSES],
    /// Made by the control side when a send is first turned up.
    pub sends: Option<Box<Sends>>,
    echo: Echo,
}

/// What a bus's voices add themselves to. Each has its own space, so that a sound on an emitter
/// goes through its bus like any other.
pub(crate) struct Input {
    pub block: StereoBlock,
    pub space: Space,
    /// Whether `block` has been added to.
    pub used: bool,
}

impl Mixer {
    pub fn new(rate: u32, voices: usize) -> Self {
        let input =
            |_| Input { block: StereoBlock::SILENT, space: Space::new(rate, voices), used: false };
        Self {
            inputs: FEEDERS.map(input),
            strips: std::array::from_fn(|_| Strip::new(rate)),
            sends: None,
            echo: Echo { tempo: Song::default().tempo, quarters: 0.75, feedback: 0.35 },
        }
    }

    /// It allocates.
    pub fn set_rate(&mut self, rate: u32) {
        self.spaces().for_each(|space| space.set_rate(rate));
        self.strips.iter_mut().for_each(|strip| strip.set_rate(rate));
        self.sends.iter_mut().for_each(|sends| sends.set_rate(rate));
    }

    #[inline(always)]
    pub fn input(&mut self, bus: Bus) -> &mut Input {
        &mut self.inputs[(bus as usize).wrapping_sub(1) % FEEDERS.len()]
    }

    #[inline(always)]
    pub fn space(&mut self, bus: Bus) -> &mut Space {
        &mut self.input(bus).space
    }

    pub fn spaces(&mut self) -> impl Iterator<Item = &mut Space> {
        self.inputs.iter_mut().map(|input| &mut input.space)
    }

    /// Notes that a sound starts on a bus, so that changes from now on must glide.
    pub fn wake(&mut self, bus: Bus) {
        self.strips[bus as usize].sounding = true;
        self.strips[Bus::Master as usize].sounding = true;
    }

    pub fn change(&mut self, change: MixerChange) {
        match change {
            MixerChange::Volume(bus, to) => self.strips[bus as usize].set_volume(to),
            MixerChange::LowPass(bus, hertz) => self.strips[bus as usize].set_low_pass(hertz),
            MixerChange::Reverb(bus, to) => self.strips[bus as usize].set_send(Sends::REVERB, to),
            MixerChange::Delay(bus, to) => self.strips[bus as usize].set_send(Sends::DELAY, to),
            MixerChange::Echo { quarters, feedback } => {
                self.echo = Echo { quarters, feedback, ..self.echo };
            }
            MixerChange::Tempo(tempo) => self.echo.tempo = tempo,
        }
    }

    /// Whether a filter or an effect has more to give of voices that have ended.
    pub fn is_ringing(&self) -> bool {
        self.inputs.iter().any(|input| input.space.is_ringing())
            || self.strips.iter().any(Strip::is_ringing)
            || self.sends.as_ref().is_some_and(|sends| sends.is_ringing())
    }

    /// Each bus's level, in the order of [`Bus`].
    pub fn levels(&self) -> [f32; BUSES] {
        self.strips.each_ref().map(Strip::level)
    }

    /// Shows the master's meter a block as it leaves the limiter.
    pub fn meter_output(&mut self, block: &StereoBlock) {
        let master = &mut self.strips[Bus::Master as usize];
        master.meter(master.sounding.then_some(block));
    }

    /// Ends the block, and overwrites `out` with the mix.
    pub fn render(&mut self, out: &mut StereoBlock, stems: &mut Option<Stems>) {
        let [master, strips @ ..] = &mut self.strips;
        *out = StereoBlock::SILENT;
        master.sounding = false;
        for ((input, strip), bus) in self.inputs.iter_mut().zip(strips).zip(FEEDERS) {
            let emitters = input.space.render();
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

/// Filters and amplifies a block that the stems so far add up to, so that they still do. What the
/// filter changes becomes the bus's own stem.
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

fn add_to_stem(stems: &mut Option<Stems>, key: StemKey, block: &StereoBlock) {
    if let Some(stem) = stems.as_mut().and_then(|stems| stems.block(key)) {
        stem.add(block);
    }
}
