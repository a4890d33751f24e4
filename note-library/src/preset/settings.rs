//! The fields that a preset, a note, a sound and a layer all have.

use std::{collections::HashSet, sync::Arc};

use loop_core::Key;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::fields::Fields;
use crate::{
    Entries, Looping, Modulation, Zone,
    decode::Trim,
    range::within,
    ron_writer::{Entry, Value},
};

/// Lists the settings that are read and written exactly as [`Zone`] holds them, and whose innermost
/// value wins. Those in brackets are lists, which have a second name for a single item.
macro_rules! plain_settings {
    ($($field:ident),*; $([$item:ident, $list:ident]),*) => {
        /// The name of every setting.
        pub(crate) const SETTINGS: &[&str] = &[
            "gain", "tune", "looping", "offset", "end", "modulations", "switch", "switches",
            "default_switch", $(stringify!($field),)* $(stringify!($item), stringify!($list),)*
        ];

        fn read_plain_settings(zone: &mut Zone, entry: &Fields<'_>) {
            $(set(zone, entry, stringify!($field), |it| &mut it.$field, entry.get(stringify!($field)));)*
            $(
                let (item, list) = (stringify!($item), stringify!($list));
                if entry.has(item) && entry.has(list) {
                    entry.report_at(list, format!("give `{item}` or `{list}`, not both"));
                }
                set(zone, entry, item, |it| &mut it.$list, entry.get(item).map(|it| vec![it]));
                set(zone, entry, list, |it| &mut it.$list, entry.get(list));
            )*
        }

        /// Returns whether the entry has a list that the zone lacks, because it was refused.
        fn has_refused_list(zone: &Zone, entry: &Fields<'_>) -> bool {
            $(zone.$list.is_empty() && entry.has_any(&[stringify!($item), stringify!($list)]))||*
        }

        fn write_plain_settings(zone: &Zone, usual: &Zone) -> Entry {
            Entry::default()
                $(.with_unless_default(stringify!($field), &zone.$field, &usual.$field))*
                $(.join(list_entry([stringify!($item), stringify!($list)], &zone.$list)))*
        }
    };
}

plain_settings! {
    pan, width, velocity_tracking, velocity_curve, one_shot, loop_until_release,
    delay, attack, hold, decay, sustain, release, curve, controllers,
    trigger, sequence, chance, when, choke_time, polyphony, key_polyphony, polyphony_group;
    [filter, filters], [lfo, lfos], [mod_envelope, mod_envelopes]
}

/// The settings of an entry, including those that it inherits from the entries around it.
#[derive(Clone, Debug)]
pub(super) struct Settings {
    /// The zone that the entry's zones are copied from. Its keys and samples are placeholders.
    pub zone: Zone,
    pub trim: Trim,
    /// True if an error has kept filters, LFOs or envelopes out of the zone.
    pub lacks_parts: bool,
}

impl Settings {
    pub fn keyboard() -> Self {
        Self {
            zone: Zone::new(Key::LOWEST..=Key::LOWEST, vec![]),
            trim: Trim::default(),
            lacks_parts: false,
        }
    }

    pub fn kit() -> Self {
        let keyboard = Self::keyboard();
        let zone = Zone { release: 0.03, one_shot: true, looping: Looping::Off, ..keyboard.zone };
        Self { zone, ..keyboard }
    }

    /// Returns the settings of an entry that lies inside this one. Gains multiply, tunings add, and
    /// modulations and controllers are added to the inherited ones. Any other field that the entry
    /// has replaces the inherited value.
    pub fn with(&self, entry: &Fields<'_>) -> Self {
        let mut zone = self.zone.clone();
        zone.gain *= entry.get("gain").map_or(1.0, |Gain(gain)| gain);
        zone.tune += entry.get("tune").map_or(0.0, |Tune(cents)| cents);
        zone.looping = entry.get::<WrittenLooping>("looping").map_or(zone.looping, Into::into);
        let switch = entry.key("switch").map(|key| key..=key);
        zone.switches = entry.key_range("switches").or(switch).or(zone.switches);
        zone.default_switch = entry.key("default_switch").or(zone.default_switch);
        let added = entry.get::<Vec<Modulation>>("modulations");
        let modulations =
            added.map(|added| zone.modulations.iter().cloned().chain(added).collect());
        set::<Arc<_>>(&mut zone, entry, "modulations", |it| &mut it.modulations, modulations);
        read_plain_settings(&mut zone, entry);
        ["controllers", "when"].iter().for_each(|name| report_repeated_controller(entry, name));
        if entry.has("controllers") {
            let both = self.zone.controllers.iter().chain(&*zone.controllers);
            zone.controllers = Arc::new(both.map(|(&number, &value)| (number, value)).collect());
        }
        let trim = Trim {
            offset: entry.get("offset").unwrap_or(self.trim.offset),
            end: entry.get("end").or(self.trim.end),
        };
        let lacks_parts = self.lacks_parts || has_refused_list(&zone, entry);
        Self { zone, trim, lacks_parts }
    }
}

/// Reports a controller that a field names twice, since a map would keep only its last value.
fn report_repeated_controller(entry: &Fields<'_>, name: &str) {
    let Some(Entries(written)) = entry.get::<Entries<u8, IgnoredAny>>(name) else { return };
    let mut seen = HashSet::new();
    if let Some((number, _)) = written.iter().find(|(number, _)| !seen.insert(*number)) {
        entry.report_at(name, format!("controller {number} is given twice"));
    }
}

/// Gives one of a zone's fields the value that the entry has for it, if any. A value that is out of
/// range is reported where it is written, and is not kept.
fn set<T>(
    zone: &mut Zone,
    entry: &Fields<'_>,
    name: &str,
    field: impl Fn(&mut Zone) -> &mut T,
    value: Option<T>,
) {
    let Some(value) = value else { return };
    let inherited = std::mem::replace(field(zone), value);
    if let Err(cause) = zone.check_settings() {
        entry.report_at(name, cause);
        *field(zone) = inherited;
    }
}

impl Entry {
    /// Returns the fields for a zone's settings, apart from its gain, its tuning and its loop.
    /// A setting is left out if it has the value that both a keyboard and a kit start with.
    pub fn of_playback(zone: &Zone) -> Self {
        let switch = zone.switches.clone().map(|keys| match keys.into_inner() {
            (lowest, highest) if lowest == highest => Self::default().with("switch", lowest),
            (lowest, highest) => Self::default().with("switches", Value::pair(lowest, highest)),
        });
        let modulations: Vec<_> = zone.modulations.iter().map(Value::of).collect();
        // A keyboard and a kit differ in these two, so they are always written.
        let usual =
            Zone { release: f32::NAN, one_shot: !zone.one_shot, ..Settings::keyboard().zone };
        write_plain_settings(zone, &usual)
            .join(switch.unwrap_or_default())
            .with_some("default_switch", zone.default_switch)
            .with_some("modulations", (!modulations.is_empty()).then_some(modulations))
    }
}

/// Returns a field for one item or for a list, or no field for an empty list.
fn list_entry(names: [&'static str; 2], items: &[impl Serialize]) -> Entry {
    match items {
        [] => Entry::default(),
        items => Entry::default().with_all(names, items.iter().map(Value::of).collect()),
    }
}

/// The form in which a file writes a [`Looping`].
#[derive(Clone, Copy, Deserialize)]
enum WrittenLooping {
    Off,
    FromSample,
    Whole,
    Frames(usize, usize),
}

impl From<WrittenLooping> for Looping {
    fn from(written: WrittenLooping) -> Self {
        match written {
            WrittenLooping::Off => Self::Off,
            WrittenLooping::FromSample => Self::FromSample,
            WrittenLooping::Whole => Self::Whole,
            WrittenLooping::Frames(start, end) => Self::Frames(start..end),
        }
    }
}

/// Declares number types whose range is checked during parsing, so that an error points at the
/// number.
macro_rules! bounded {
    ($($name:ident, $what:literal, $range:path;)*) => {$(
        #[derive(Clone, Copy, Deserialize)]
        #[serde(try_from = "f32")]
        struct $name(f32);

        impl TryFrom<f32> for $name {
            type Error = String;

            fn try_from(value: f32) -> Result<Self, String> {
                within($what, value, *$range.start(), *$range.end()).map(|()| Self(value))
            }
        }
    )*};
}

bounded! {
    Gain, "gain", crate::zone::GAIN;
    Tune, "tune", crate::zone::TUNE;
}
