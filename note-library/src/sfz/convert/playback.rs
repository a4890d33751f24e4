//! Works out the pitch at which a region plays its sample, and the frames that it plays and loops.

use std::ops::Range;

use super::{
    Builder,
    modulations::{amount, keys_above},
    tidy,
};
use crate::{
    Curve, Looping, ModSource, ModTarget, Modulation, RootKey,
    decode::Trim,
    name::key_numbered,
    sfz::{
        opcode::Value,
        samples::{Audio, Generator, SampleFile},
    },
    zone::TUNE,
};

impl Builder<'_> {
    pub(super) fn set_pitch(&mut self) -> Result<(), &'static str> {
        let region = self.region;
        let mut cents = region.number("pitch") + 100.0 * region.number("transpose");
        let mut center = region.center(1, "pitch_keycenter");
        let mut tracking = region.number("pitch_keytrack");
        match self.audio {
            Audio::File(file) => {
                if region.value("pitch_keycenter") == Some(&Value::Word("sample")) {
                    let no_root = "pitch_keycenter=sample, but its sample holds no root key";
                    let RootKey { key, cents: sharp_by } = file.root_key.ok_or(no_root)?;
                    (center, cents) = (
                        region.header.control.shift(key.get().into()),
                        cents - f64::from(sharp_by),
                    );
                }
                if tracking != 0.0 {
                    self.zone.root =
                        Some(key_numbered(center).ok_or("its root key is outside MIDI's keys")?);
                    tracking -= 100.0;
                }
            }
            // A wave follows the keys by itself.
            Audio::Generated(generator) if generator.is_pitched() => tracking -= 100.0,
            Audio::Generated(_) => (cents, tracking) = (0.0, 0.0),
        }
        if tracking != 0.0 {
            self.modulations.push(Modulation::new(
                keys_above(center),
                ModTarget::Pitch,
                tidy(tracking),
            ));
        }
        self.zone.tune = tidy(cents);
        TUNE.contains(&self.zone.tune).then_some(()).ok_or("it is tuned by more than four octaves")
    }

    /// Sets the loop, and returns the part of the file that the zone needs.
    pub(super) fn set_frames(&mut self) -> Result<Trim, &'static str> {
        let mode = self.region.value("loop_mode").map(|_| self.region.word("loop_mode"));
        let file = match self.audio {
            Audio::File(file) => file,
            Audio::Generated(generator) => {
                self.set_generator_length(generator, mode == Some("one_shot"));
                return Ok(Trim::default());
            }
        };
        let offset = self.region.number("offset") as usize;
        // SFZ names the last frame, and converters write 0 for the whole sample.
        let last = Some(self.region.number("end") as usize).filter(|last| *last > 0);
        let end = last.map_or(file.frames, |last| file.frames.min(last.saturating_add(1)));
        if offset >= end {
            return Err("its offset is past its end");
        }
        self.zone.one_shot = mode == Some("one_shot");
        if !self.zone.plays_to_end() {
            self.zone.looping = self.looping(mode, file, offset..end);
        }
        let repeated = self.zone.looping.frames_of(file.frames, file.sustain_loop.clone());
        let repeated = repeated.filter(|_| !self.zone.plays_to_end());
        self.zone.loop_until_release = mode == Some("loop_sustain") && repeated.is_some();

        // The loop and the modulations may need frames before the offset. The zone then keeps those
        // frames, and skips them as a note starts.
        let earliest = (offset as f64 + self.least_added_offset()).max(0.0) as usize;
        let first = repeated.map_or(earliest, |frames| frames.start.min(earliest));
        if first < offset {
            let skip = Modulation::new(
                ModSource::Key,
                ModTarget::Offset,
                (offset - first).min(1 << 26) as f32,
            );
            self.modulations.push(skip.with_curve(Curve::Points([(0.0, 1.0)].into())));
        }
        Ok(Trim { offset: first, end: Some(end).filter(|end| *end < file.frames) })
    }

    fn least_added_offset(&self) -> f64 {
        let least = |it| (0..128).map(|place| amount(it, place.into())).fold(0.0, f64::min);
        self.modulations.iter().filter(|it| it.to == ModTarget::Offset).map(least).sum()
    }

    fn looping(&mut self, mode: Option<&str>, file: &SampleFile, played: Range<usize>) -> Looping {
        let own = file.sustain_loop.clone();
        let [start, last] =
            ["loop_start", "loop_end"].map(|it| self.region.written(it).map(|it| it as usize));
        let off = if own.is_some() { Looping::Off } else { Looping::FromSample };
        let has_loop = own.is_some() || last.is_some_and(|last| last > 0);
        if mode.map_or(!has_loop, |mode| mode == "no_loop") {
            return off;
        }
        let usual = own.clone().unwrap_or(0..file.frames);
        let end = last.filter(|last| *last > 0).map_or(usual.end, |last| last.saturating_add(1));
        match start.unwrap_or(usual.start)..end.min(played.end) {
            frames if frames.is_empty() || frames.end <= played.start => {
                self.warn("its loop is empty or before its offset, so it does not loop");
                off
            }
            frames if Some(&frames) == own.as_ref() => Looping::FromSample,
            frames if frames == (0..file.frames) => Looping::Whole,
            frames => Looping::Frames(frames),
        }
    }

    /// A generated sound is a loop, which a one-shot zone would play only once. So a one-shot that
    /// decays to silence stays an ordinary zone, with a release that continues its decay.
    fn set_generator_length(&mut self, generator: &Generator, is_one_shot: bool) {
        self.modulations.retain(|it| it.to != ModTarget::Offset);
        if generator.gain == 0.0 {
            self.zone.one_shot = true;
        } else if is_one_shot && self.zone.sustain == 0.0 {
            self.zone.release = self.zone.release.max(self.zone.decay);
        }
    }
}
