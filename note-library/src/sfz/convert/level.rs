//! Converts a region's gain, its response to velocity and its crossfades.

use std::collections::BTreeSet;

use super::{Builder, tidy};
use crate::{
    Curve, ModSource, ModTarget, Modulation, Trigger,
    sfz::{
        controllers::{curve_through, source_of},
        samples::Audio,
    },
    zone::GAIN,
};

const VOLUMES: [&str; 4] = ["volume", "group_volume", "master_volume", "global_volume"];
const AMPLITUDES: [&str; 4] =
    ["amplitude", "group_amplitude", "master_amplitude", "global_amplitude"];

/// The opcodes of a crossfade: the start and end of its fade in, and those of its fade out.
type Crossfade = [&'static str; 4];
const BY_KEY: Crossfade = ["xfin_lokey", "xfin_hikey", "xfout_lokey", "xfout_hikey"];
const BY_VELOCITY: Crossfade = ["xfin_lovel", "xfin_hivel", "xfout_lovel", "xfout_hivel"];
const BY_CONTROLLER: Crossfade = ["xfin_locc", "xfin_hicc", "xfout_locc", "xfout_hicc"];

impl Builder<'_> {
    pub(super) fn set_level(&mut self) {
        let region = self.region;
        self.add_crossfades();
        self.zone.velocity_tracking = tidy(region.number("amp_veltrack") / 100.0);
        if region.all("amp_velcurve_").next().is_some() {
            let points = region.all("amp_velcurve_").map(|([velocity, _], gain)| (velocity, gain));
            self.zone.velocity_curve = curve_through(points);
        }
        if self.zone.trigger == Trigger::Release && region.number("rt_decay") > 0.0 {
            let depth = tidy(-region.number("rt_decay"));
            self.modulations.push(Modulation::new(
                ModSource::SecondsHeld,
                ModTarget::Volume,
                depth,
            ));
        }

        let decibels: f64 = VOLUMES.map(|name| region.number(name)).iter().sum();
        let share: f64 = AMPLITUDES.map(|name| region.number(name) / 100.0).iter().product();
        self.gain *= 10_f64.powf(decibels / 20.0) * share * region.controllers.make_up_gain();
        if let Audio::Generated(generator) = self.audio {
            self.gain *= generator.gain;
        }
        if self.gain > (*GAIN.end()).into() {
            self.warn(&format!("its gain is lowered to {}, the most that a zone has", GAIN.end()));
        }
        self.zone.gain = tidy(self.gain.clamp(0.0, (*GAIN.end()).into()));
    }

    fn add_crossfades(&mut self) {
        let region = self.region;
        let keys = BY_KEY.map(|name| region.key(name).map(f64::from));
        let velocities = BY_VELOCITY.map(|name| region.written(name));
        let fade = |source, curve| Modulation::new(source, ModTarget::Gain, 1.0).with_curve(curve);
        self.modulations
            .extend(fades(keys, region.word("xf_keycurve")).map(|it| fade(ModSource::Key, it)));
        let by_velocity = fades(velocities, region.word("xf_velcurve"));
        self.modulations.extend(by_velocity.map(|it| fade(ModSource::Velocity, it)));

        let written = BY_CONTROLLER.into_iter().flat_map(|name| region.all(name));
        for number in written.map(|([number, _], _)| number).collect::<BTreeSet<_>>() {
            let places = BY_CONTROLLER.map(|name| region.written_in(number, name));
            for curve in fades(places, region.word("xf_cccurve")) {
                if let Some(source) = source_of(number) {
                    self.modulations.push(fade(source, curve));
                } else {
                    let position = region.controllers.default_of(number) / 127.0;
                    self.gain *= f64::from(curve.at(position as f32));
                    self.report.fix_controller(number);
                }
            }
        }
    }
}

/// Returns the curves of a [`Crossfade`] that has these values, for the law `power` or `gain`.
fn fades(places: [Option<f64>; 4], law: &'static str) -> impl Iterator<Item = Curve> {
    let place = |index: usize, default| tidy(places[index].unwrap_or(default).clamp(0.0, 127.0));
    let (silent, full) = (place(0, 0.0), place(1, 0.0).max(place(0, 0.0)));
    let fade_in = (full > 0.0).then(|| match law == "gain" && silent < full {
        true => Curve::Points([(silent, 0.0), (full, 1.0)].into()),
        false => Curve::FadeIn(silent, full),
    });
    let (full, silent) = (place(2, 127.0).min(place(3, 127.0)), place(3, 127.0));
    let fade_out = (full < 127.0).then(|| match law == "gain" && full < silent {
        true => Curve::Points([(full, 1.0), (silent, 0.0)].into()),
        false => Curve::FadeOut(full, silent),
    });
    fade_in.into_iter().chain(fade_out)
}
