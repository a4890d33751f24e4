//! Reads a bank's cues.

use super::{
    read::Names,
    sounds::{Owner, SOUND, Sounds},
    sources::SOURCES,
    span::{ends, ordered},
};
use crate::{
    Bus, Cue,
    preset::{Fields, Schema},
    range::within,
};

const CUE: Schema = Schema {
    name: "Cue",
    fields: &[
        &["name", "id", "cooldown", "channel", "looping", "bus", "beep", "layers"],
        &["volume", "pitch", "limit", "priority"],
        SOURCES,
        SOUND,
    ],
};

const MAX_CUES: usize = 16_384;

pub(super) fn read<'a>(bank: &Fields<'a>, sounds: &mut Sounds<'a>) -> Vec<Cue> {
    let mut names = Names::of("cue");
    let entries = sounds.entries(bank, "cues", &CUE, MAX_CUES);
    let reader = sounds.sources.reader;
    reader.until_problem_limit(&entries).map(|entry| cue(entry, &mut names, sounds)).collect()
}

fn cue<'a>(entry: &Fields<'a>, names: &mut Names, sounds: &mut Sounds<'a>) -> Cue {
    let (name, id) = names.read(entry);
    let cooldown = entry.get("cooldown").unwrap_or(0.0);
    entry.check("cooldown", within("cooldown", cooldown, 0.0, 3600.0));
    let bus = entry.get("bus").unwrap_or(Bus::Effects);
    if bus == Bus::Master {
        entry.report_at("bus", "a cue plays on one of the buses that feed the master");
    }
    let looping = entry.get("looping").unwrap_or(false);
    // A looping cue does not fall back to the beep by default, since an endless beep is worse than
    // silence.
    let beeps = entry.get("beep").unwrap_or(!looping);
    let zones = sounds.zones(entry, &Owner { kind: "cue", name: &name, loops: looping, beeps });
    let factors =
        |field, bounds| ordered(entry, field, ends(entry, field, bounds).unwrap_or((1.0, 1.0)));
    let (volume, pitch) = (factors("volume", (0.0, 1.0)), factors("pitch", (0.25, 4.0)));
    let (limit, priority) = (entry.get("limit"), entry.get("priority").unwrap_or(0));
    entry.check("limit", within("limit", limit.unwrap_or(1), 1, 4096));
    entry.check("priority", within("priority", priority, -100, 100));
    let channel = entry.get("channel");
    Cue { name, id, cooldown, channel, looping, bus, volume, pitch, limit, priority, zones }
}
