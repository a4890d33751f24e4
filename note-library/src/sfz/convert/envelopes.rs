//! Converts a region's envelopes: those in stages from SFZ 1, and those in points from SFZ 2.

use super::{Builder, tidy};
use crate::{
    Envelope, EnvelopeCurve, ModSource, ModTarget, Modulation, Zone,
    sfz::{
        opcode::{AMPEG, FALL, Opcode, Source},
        region::Region,
    },
};

impl Builder<'_> {
    /// Sets the zone's own envelope, and adds each other envelope that modulates something.
    pub(super) fn add_envelopes(&mut self) {
        let region = self.region;
        let Envelope { delay, attack, hold, decay, sustain, release, curve, .. } =
            in_stages(region, AMPEG);
        self.zone =
            Zone { delay, attack, hold, decay, sustain, release, curve, ..self.zone.clone() };
        self.zone.choke_time = match region.word("off_mode") {
            "time" => Some(fall(region.number("off_time"))),
            "normal" => Some(fall(self.release_at_rest())),
            _ => None,
        };

        let mut numbers = self.sources_in_use(|source| match source {
            Source::Envelope(number) => Some(number),
            _ => None,
        });
        let of_level =
            region.all("eg_ampeg").find(|([number, _], on)| *on > 0.0 && *number < AMPEG);
        let room = Zone::MAX_MOD_ENVELOPES - usize::from(of_level.is_some());
        self.keep_first(room, &mut numbers, "modulation envelopes");
        for &number in &numbers {
            let envelope =
                if number < AMPEG { self.in_points(number) } else { in_stages(region, number) };
            self.zone.mod_envelopes.push(envelope);
        }
        self.envelopes = numbers;
        if let Some(([number, _], _)) = of_level {
            self.replace_own_envelope(number);
        }
    }

    /// Returns the release with the controllers at their defaults.
    fn release_at_rest(&self) -> f64 {
        let region = self.region;
        let depths =
            region.depths().filter(|(it, _)| (it.name, it.numbers[0]) == ("eg_release", AMPEG));
        let added = depths.filter_map(|(opcode, depth)| {
            let position = region.controllers.default_of(opcode.controller()?) / 127.0;
            Some(depth * f64::from(region.curve(opcode).at(position as f32)))
        });
        region.number_in(AMPEG, "eg_release") + added.sum::<f64>()
    }

    /// Lets an envelope in points shape the level. Its points after the sustain become one straight
    /// release, because only the zone's own envelope can end a voice.
    fn replace_own_envelope(&mut self, number: u16) {
        let mut envelope = self.in_points(number);
        let held = envelope.sustain_point.take().map_or(envelope.points.len(), usize::from);
        let release = envelope.points.drain(held..).map(|(time, _)| f64::from(time)).sum();
        let zone = &mut self.zone;
        (zone.delay, zone.attack, zone.hold, zone.decay) = (envelope.delay, 0.0, 0.0, 0.0);
        (zone.sustain, zone.release, zone.curve) = (1.0, seconds(release), EnvelopeCurve::Linear);
        zone.mod_envelopes.push(envelope);
        let source = ModSource::Envelope(zone.mod_envelopes.len() as u8);
        self.modulations.push(Modulation::new(source, ModTarget::Gain, 1.0));
    }

    fn in_points(&mut self, number: u16) -> Envelope {
        let region = self.region;
        let written = region.all("eg_time").chain(region.all("eg_level"));
        let last =
            written.filter(|(it, _)| it[0] == number).map(|(it, _)| it[1]).max().unwrap_or(0);
        let point = |index| {
            let value = |name| tidy(region.number_of(Opcode::plain(name, [number, index])));
            (value("eg_time"), value("eg_level"))
        };
        let sustain = region.written_in(number, "eg_sustain").unwrap_or(0.0) as usize;
        // Point 0 is skipped if it is (0, 0), since every envelope starts there.
        let first = u16::from(point(0) == (0.0, 0.0) && last > 0);
        let mut points: Vec<_> = (first..=last).take(Envelope::MAX_POINTS + 1).map(point).collect();
        self.keep_first(Envelope::MAX_POINTS, &mut points, "points in an envelope");
        let held = Some(sustain + 1 - usize::from(first)).filter(|held| *held <= points.len());
        let (delay, sustain_point) = (seconds(region.number("delay")), held.map(|it| it as u8));
        Envelope { delay, points, sustain_point, ..Envelope::default() }
    }
}

fn in_stages(region: &Region<'_>, number: u16) -> Envelope {
    let value = |name| region.number_in(number, name);
    Envelope {
        delay: seconds(region.number("delay") + value("eg_delay")),
        attack: seconds(value("eg_attack")),
        hold: seconds(value("eg_hold")),
        decay: fall(value("eg_decay")),
        sustain: tidy(value("eg_sustain") / 100.0),
        release: fall(value("eg_release")),
        curve: EnvelopeCurve::Exponential,
        ..Envelope::default()
    }
}

pub fn seconds(time: f64) -> f32 {
    tidy(time.clamp(0.0, Envelope::MAX_SECONDS.into()))
}

/// Converts the time of a decay or a release.
fn fall(time: f64) -> f32 {
    seconds(FALL * time)
}
