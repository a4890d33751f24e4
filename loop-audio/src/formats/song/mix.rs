//! Reads and writes a song's mix: the settings of its instruments, its buses and its delay.

use loop_core::{Bus, MixSettings, Param, ParamChange, Song, Target};
use note_library::{
    Entries, Problem, RonFile,
    ron_writer::{Entry, Value},
};
use ron::value::RawValue;
use serde::Deserialize;

/// The settings of one instrument or one bus. A bus has no pan and no mute.
#[derive(Default, Deserialize)]
#[serde(rename = "Mix", default, deny_unknown_fields)]
struct WrittenStrip {
    volume: Option<f32>,
    pan: Option<f32>,
    muted: Option<bool>,
    low_pass: Option<f32>,
    reverb: Option<f32>,
    delay: Option<f32>,
}

/// Returns the name and the parameter of each of a strip's fields, in the order of
/// [`WrittenStrip`].
fn fields_of(target: Target) -> [(&'static str, Param); 6] {
    let volume = if let Target::Bus(_) = target { Param::BusVolume } else { Param::Volume };
    [
        ("volume", volume),
        ("pan", Param::Pan),
        ("muted", Param::Mute),
        ("low_pass", Param::LowPass),
        ("reverb", Param::ReverbSend),
        ("delay", Param::DelaySend),
    ]
}

pub(super) fn read_strip(
    file: &RonFile,
    raw: &RawValue,
    target: Target,
    song: &mut Song,
) -> Result<(), Problem> {
    let WrittenStrip { volume, pan, muted, low_pass, reverb, delay } = file.parse_part(raw)?;
    if matches!(target, Target::Bus(_)) && (pan.is_some() || muted.is_some()) {
        return Err(file.problem_at(raw, "a bus has no `pan` and no `muted`"));
    }
    let values = [volume, pan, muted.map(f32::from), low_pass, reverb, delay];
    for ((_, param), value) in
        fields_of(target).into_iter().zip(values).filter(|(_, it)| it.is_some())
    {
        song.set(
            ParamChange::optional(target, param, value).map_err(|it| file.problem_at(raw, it))?,
        );
    }
    Ok(())
}

pub(super) fn read_buses(
    file: &RonFile,
    buses: &Entries<&RawValue, &RawValue>,
    song: &mut Song,
) -> Result<(), Problem> {
    let mut given = vec![];
    for &(name, strip) in &buses.0 {
        let bus: Bus = file.parse_part(name)?;
        if !bus.is_of_the_song() || given.contains(&bus) {
            return Err(file.problem_at(name, "a song sets only Instruments and Master, once each"));
        }
        given.push(bus);
        read_strip(file, strip, Target::Bus(bus), song)?;
    }
    Ok(())
}

pub(super) fn read_echo(file: &RonFile, raw: &RawValue, song: &mut Song) -> Result<(), Problem> {
    let (quarters, feedback): (f32, f32) = file.parse_part(raw)?;
    for (param, value) in [(Param::DelayTime, quarters), (Param::DelayFeedback, feedback)] {
        let change = ParamChange::new(Target::SendEffects, param, value);
        song.set(change.map_err(|error| file.problem_at(raw, error))?);
    }
    Ok(())
}

/// Returns the settings of an instrument or a bus, unless they are all at their defaults.
pub(super) fn strip_value(mix: &MixSettings, target: Target) -> Option<Value> {
    let entry = fields_of(target).into_iter().fold(Entry::default(), |entry, (name, param)| {
        let value = Some(mix.get(target, param)).filter(|&it| it != param.default_value());
        entry.with_some(
            name,
            value.map(|it| match param {
                Param::Mute => Value::of(&it.is_on()),
                _ => Value::float(it.number() as f32),
            }),
        )
    });
    (entry != Entry::default()).then_some(Value::Entry(entry))
}

pub(super) fn buses_value(mix: &MixSettings) -> Value {
    let strip = |bus| Some((Value::of(&bus), strip_value(mix, Target::Bus(bus))?));
    Value::Map([Bus::Instruments, Bus::Master].into_iter().filter_map(strip).collect())
}

/// Returns the delay's time and feedback, unless both are at their defaults.
pub(super) fn echo_value(mix: &MixSettings) -> Option<Value> {
    let value = |param| Value::float(mix.get(Target::SendEffects, param).number() as f32);
    let is_set = mix.iter().any(|it| it.target() == Target::SendEffects);
    is_set.then(|| Value::tuple([Param::DelayTime, Param::DelayFeedback].map(value)))
}
