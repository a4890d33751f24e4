mod changes;
mod conditions;
mod envelopes;
mod filters;
mod levels;
mod lifetimes;
mod modulations;
mod pitch;
mod zones;

use assert_no_alloc::assert_no_alloc;
use note_library::{Curve, Looping, ModSource, ModTarget, Modulation, Sample, Zone};

use super::*;
use crate::{
    config::voice_slots,
    dsp::{BLOCK, StereoBlock},
    load::SampleCache,
    render::signal_chain::SignalChain,
};

const RATE: u32 = 48_000;
const INSTRUMENT: InstrumentId = InstrumentId(3);

fn key(number: u8) -> Key {
    Key::new(number).unwrap()
}

fn sample(rate: u32, channels: Vec<Vec<f32>>) -> note_library::SampleSource {
    Sample { rate: rate.into(), channels, sustain_loop: None, root_key: None }.into()
}

/// Makes an unpitched zone over every key, which plays `frames` in both channels at unit gain.
fn zone(frames: Vec<f32>) -> Zone {
    Zone::new(key(0)..=key(127), vec![sample(RATE, vec![frames.clone(), frames])]).with(|it| {
        it.looping = Looping::Off;
        it.velocity_tracking = 0.0;
        it.release = 0.0;
    })
}

/// Makes a zone that holds one level for ever, so that the output is the sum of the voices' gains.
fn steady(level: f32) -> Zone {
    zone(vec![level; 100]).with(|it| it.looping = Looping::Whole)
}

/// Makes a zone that plays a sine for ever. Its frequency must be a whole number of hertz.
fn sine(hertz: u32) -> Zone {
    let phase = |frame: u32| f64::from(frame * hertz % RATE) / f64::from(RATE);
    let frames = (0..RATE).map(|frame| (std::f64::consts::TAU * phase(frame)).sin() as f32);
    zone(frames.collect()).with(|it| it.looping = Looping::Whole)
}

fn modulated(zone: Zone, modulations: impl Into<std::sync::Arc<[Modulation]>>) -> Zone {
    zone.with(|it| it.modulations = modulations.into())
}

fn at_velocity(midi: u8, start: VoiceStart) -> VoiceStart {
    VoiceStart { velocity: Velocity::new(f32::from(midi) / 127.0).unwrap(), ..start }
}

fn decibels(gain: f32) -> f32 {
    20.0 * gain.abs().log10()
}

fn on_key(number: u8, zone: Zone) -> Zone {
    zone.with(|it| it.keys = key(number)..=key(number))
}

/// Makes a live sustained note at full velocity.
fn note(id: u64, number: u8) -> VoiceStart {
    VoiceStart {
        note: NoteId(id),
        instrument: INSTRUMENT,
        key: key(number),
        velocity: Velocity::new(1.0).unwrap(),
        switch: None,
        sustained: true,
        owner: None,
        group: Default::default(),
        volume: Volume::new(1.0).unwrap(),
        pan: Pan::new(0.0).unwrap(),
        route: Default::default(),
        tag: Tag::NOTES,
    }
}

fn patch(zones: &[Zone]) -> Box<Patch> {
    Box::new(SampleCache::for_tests(Default::default()).prepare(zones).unwrap())
}

fn chain(rate: u32, voices: usize, seed: u64) -> SignalChain {
    SignalChain::new(rate, voices, seed, ChunkRequester::new(rate, voice_slots(voices)).0)
}

/// Drives a sampler by absolute frame, under the allocation guard, and stores what it renders.
struct Rig {
    chain: SignalChain,
    left: Vec<f32>,
    right: Vec<f32>,
}

impl Rig {
    fn new(zones: &[Zone]) -> Self {
        Self::with(chain(RATE, 16, 0), zones)
    }

    fn with(mut chain: SignalChain, zones: &[Zone]) -> Self {
        chain.sampler.set_patch(INSTRUMENT, patch(zones));
        Self { chain, left: Vec::new(), right: Vec::new() }
    }

    fn at(&mut self, frame: usize, act: impl FnOnce(&mut SignalChain, usize)) -> &mut Self {
        self.run(frame - frame % BLOCK);
        assert_no_alloc(|| act(&mut self.chain, frame % BLOCK));
        self
    }

    fn start(&mut self, frame: usize, start: VoiceStart) -> &mut Self {
        self.at(frame, |chain, offset| chain.start(offset, start))
    }

    fn release(&mut self, frame: usize, id: u64) -> &mut Self {
        self.change(frame, Voices::OfNote(NoteId(id)), VoiceChange::Release)
    }

    fn change(&mut self, frame: usize, voices: Voices, change: VoiceChange) -> &mut Self {
        self.at(frame, |chain, offset| chain.change(offset, voices, change))
    }

    fn control(&mut self, frame: usize, number: u8, value: f32) -> &mut Self {
        self.at(frame, |chain, offset| {
            chain.set_controller(offset, INSTRUMENT, number, Some(value))
        })
    }

    /// Returns the left channel's value at a frame.
    fn left_at(&mut self, frame: usize) -> f32 {
        self.run(frame + 1).left[frame]
    }

    /// Returns the level of a sine in decibels, over the tenth of a second from `frame` on.
    fn level_at(&mut self, frame: usize) -> f32 {
        let frames = &self.run(frame + 4800).left[frame..][..4800];
        decibels((frames.iter().map(|it| it * it).sum::<f32>() / 2400.0).sqrt())
    }

    /// Returns the frequency of a sine, over the period that begins first after `frame`.
    fn hertz_at(&mut self, frame: usize) -> f32 {
        let frames = &self.run(frame + 1000).left[frame..];
        let rises = frames.windows(2).enumerate().filter(|(_, it)| it[0] < 0.0 && it[1] >= 0.0);
        let times: Vec<_> = rises.map(|(at, it)| at as f32 + it[0] / (it[0] - it[1])).collect();
        RATE as f32 / (times[1] - times[0])
    }

    /// Renders until there are at least `frames` in all.
    fn run(&mut self, frames: usize) -> &mut Self {
        while self.left.len() < frames {
            let mut block = StereoBlock { left: [9.0; BLOCK], right: [9.0; BLOCK] };
            assert_no_alloc(|| self.chain.render(loop_core::Frames(0), &mut block));
            self.left.extend(block.left);
            self.right.extend(block.right);
        }
        self
    }

    /// Returns the greatest change between two neighbouring frames, from `frame` on.
    fn greatest_jump(&self, frame: usize) -> f32 {
        self.left[frame..].windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max)
    }

    fn last_sounding_frame(&self) -> usize {
        self.left.iter().rposition(|&frame| frame != 0.0).unwrap()
    }
}

#[track_caller]
fn assert_near(actual: f32, expected: f32) {
    assert!((actual - expected).abs() < 1e-3, "{actual} is not {expected}");
}

#[track_caller]
fn assert_within(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}
