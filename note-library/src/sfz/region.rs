//! Holds a region's settings, including those that it inherits, and decides whether the region
//! sounds in ordinary playing.

use std::{collections::BTreeMap, rc::Rc};

use super::opcode::Control;
use crate::{Draft, Place, Problem};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LoopMode {
    Off,
    OneShot,
    On,
}

/// The settings of a region, in SFZ's own units.
#[derive(Clone)]
pub(super) struct Region {
    pub place: Place,
    pub sample: Option<Rc<str>>,
    pub keys: [i32; 2],
    pub velocities: [i32; 2],
    /// The root key, or `None` to use the root key stored in the sample.
    pub root: Option<i32>,
    pub tracks_keys: bool,
    pub tune: f64,
    pub transpose: f64,
    /// The region's own volume, followed by the volumes that its group, master and global headers
    /// add.
    pub volumes: [f64; 4],
    pub amplitude: f64,
    pub pan: f64,
    pub veltrack: f64,
    pub attack: f64,
    pub release: f64,
    pub offset: usize,
    /// The last frame that is played, inclusive.
    pub end: Option<usize>,
    pub loop_mode: Option<LoopMode>,
    pub loop_start: Option<usize>,
    /// The last frame of the loop, inclusive.
    pub loop_end: Option<usize>,
    pub group: i64,
    pub off_by: i64,
    pub seq_length: i64,
    pub seq_position: i64,
    pub random: [f64; 2],
    pub on_attack: bool,
    pub is_silent: bool,
    /// Whether the region sounds only after a controller moves or another key is played.
    pub waits: bool,
    pub switch: Option<i32>,
    pub default_switch: Option<i32>,
    /// The range that each controller must be in.
    pub controllers: Rc<BTreeMap<u8, [f64; 2]>>,
}

impl Region {
    pub fn within(outer: Option<&Self>, place: Place) -> Self {
        if let Some(outer) = outer {
            return Self { place, ..outer.clone() };
        }
        Self {
            place,
            sample: None,
            keys: [0, 127],
            velocities: [1, 127],
            root: Some(60),
            tracks_keys: true,
            tune: 0.0,
            transpose: 0.0,
            volumes: [0.0; 4],
            amplitude: 100.0,
            pan: 0.0,
            veltrack: 100.0,
            attack: 0.0,
            // The default release is just long enough to avoid a click.
            release: 0.03,
            offset: 0,
            end: None,
            loop_mode: None,
            loop_start: None,
            loop_end: None,
            group: 0,
            off_by: 0,
            seq_length: 1,
            seq_position: 1,
            random: [0.0, 1.0],
            on_attack: true,
            is_silent: false,
            waits: false,
            switch: None,
            default_switch: None,
            controllers: Rc::default(),
        }
    }

    pub fn leave_out(&self, why: impl std::fmt::Display, draft: &mut Draft) {
        draft.left_out.push(Problem::at(self.place.clone(), why));
    }

    fn why_silent(&self, switch: Option<i32>, control: &Control) -> Option<&'static str> {
        let is_met = |(number, [low, high]): (&u8, &[f64; 2])| {
            (*low..=*high).contains(&control.controller(*number))
        };
        let reasons = [
            (!self.on_attack, "a release or legato trigger"),
            (self.switch.is_some() && self.switch != switch, "not the default key switch"),
            (self.waits, "waits for a controller or another key"),
            (!self.controllers.iter().all(is_met), "needs a controller away from its default"),
            (self.keys[0].max(0) > self.keys[1].min(127), "no key plays it"),
            (self.velocities[0].max(1) > self.velocities[1].min(127), "no velocity plays it"),
            (self.is_silent, "silenced by end=-1"),
        ];
        reasons.iter().find(|(applies, _)| *applies).map(|(_, why)| *why)
    }
}

/// Returns the regions that can sound when no controller has moved and no key switch was pressed.
pub(super) fn sounding(
    mut regions: Vec<Region>,
    control: &Control,
    draft: &mut Draft,
) -> Vec<Region> {
    let stated = regions.iter().find_map(|region| region.default_switch);
    let switch = stated.or_else(|| regions.iter().find_map(|region| region.switch));
    if let Some(key) = switch {
        draft.decide(format!("took the regions of key switch {key}"));
    }
    regions.retain(|region| {
        region.why_silent(switch, control).inspect(|why| region.leave_out(why, draft)).is_none()
    });
    regions
}
