//! Works out which notes play a region.

use std::{collections::BTreeMap, ops::RangeInclusive};

use loop_core::Key;

use super::tidy;
use crate::{
    Trigger, Zone,
    name::key_numbered,
    sfz::{region::Region, report::Report},
};

/// Ranges of things that an instrument does not know, each with the value that is assumed.
const ASSUMED: [(&str, &str, f64); 4] = [
    ("lobend", "hibend", 0.0),
    ("lochanaft", "hichanaft", 0.0),
    ("loprog", "hiprog", 0.0),
    ("lobpm", "hibpm", 120.0),
];

/// Makes a zone that has only the region's conditions, or says why no note could play it.
pub fn zone(region: &Region<'_>, report: &mut Report) -> Result<Zone, &'static str> {
    let Some(keys) =
        key_range(region.key("lokey").unwrap_or(0), region.key("hikey").unwrap_or(127))
    else {
        return Err(if has_controller_trigger(region) { BY_CONTROLLER } else { "no key plays it" });
    };
    let mut zone = Zone::new(keys, vec![]);
    zone.velocities = region.number("lovel") as u8..=region.number("hivel") as u8;
    zone.sequence = (region.number("seq_position") as u16, region.number("seq_length") as u16);
    zone.chance = (region.number("lorand") as f32, region.number("hirand") as f32);
    zone.trigger = match region.word("trigger") {
        "release" | "release_key" => Trigger::Release,
        "first" => Trigger::First,
        "legato" => Trigger::Legato,
        _ => Trigger::Start,
    };
    let switches = ["sw_lolast", "sw_hilast"].map(|name| region.key(name).filter(|key| *key >= 0));
    if let [Some(first), other] | [other, Some(first)] = switches {
        let last = other.unwrap_or(first);
        let range = key_range(first.min(last), first.max(last));
        zone.switches = Some(range.ok_or("its key switch is outside MIDI's keys")?);
    }
    zone.when = controller_ranges(region, report)?.into();

    let holds = |&(low, high, value): &(_, _, f64)| {
        (region.number(low)..=region.number(high)).contains(&value)
    };
    let needs_key = |name| region.key(name).is_some_and(|key| key >= 0);
    let faults = [
        (zone.velocities.is_empty(), "no velocity plays it"),
        (zone.sequence.0 > zone.sequence.1, "its seq_position is past its seq_length"),
        (zone.chance.0 >= zone.chance.1, "its lorand is not below its hirand"),
        (needs_key("sw_down") || needs_key("sw_previous"), "it needs sw_down or sw_previous"),
        (has_controller_trigger(region) && region.key("hikey").is_none(), BY_CONTROLLER),
        (!ASSUMED.iter().all(holds), "it needs a bend, an aftertouch, a program or a tempo"),
    ];
    faults.into_iter().find(|(applies, _)| *applies).map_or(Ok(zone), |(_, why)| Err(why))
}

const BY_CONTROLLER: &str = "a controller triggers it, and not a key";

fn has_controller_trigger(region: &Region<'_>) -> bool {
    region.all("on_locc").chain(region.all("on_hicc")).any(|(_, value)| value >= 0.0)
}

/// Returns the keys of a range that MIDI has, if there are any.
fn key_range(lowest: i32, highest: i32) -> Option<RangeInclusive<Key>> {
    let keys = key_numbered(lowest.max(0))?..=key_numbered(highest.min(127))?;
    (!keys.is_empty()).then_some(keys)
}

fn controller_ranges(
    region: &Region<'_>,
    report: &mut Report,
) -> Result<BTreeMap<u8, (f32, f32)>, &'static str> {
    let mut ranges = BTreeMap::new();
    for ([number, _], _) in region.all("locc").chain(region.all("hicc")) {
        let range = region.number_in(number, "locc")..=region.number_in(number, "hicc");
        if range.is_empty() {
            return Err("its locc is above its hicc");
        } else if number > 127 {
            report.fix_controller(number);
            if !range.contains(&region.controllers.default_of(number)) {
                return Err("it needs a controller above 127 to move");
            }
        } else if range != (0.0..=127.0) {
            ranges.insert(number as u8, (tidy(*range.start()), tidy(*range.end())));
        }
    }
    Ok(ranges)
}
