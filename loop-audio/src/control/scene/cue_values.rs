//! Checks the values that play and change a cue. This takes no lock and allocates nothing, so a
//! cue's handle can use it too.

use loop_core::Param;

use crate::{
    Error,
    action::{Action, CueOptions, CuePlace},
    control::space::point,
    error::check,
    link::{CueChange, CueSound, EmitterId, Place},
};

pub(crate) fn checked_sound(options: &CueOptions) -> Result<CueSound, Error> {
    let CueOptions { volume, pitch, low_pass, paused, .. } = *options;
    Ok(CueSound {
        volume,
        pitch: checked(Param::CuePitch, pitch)?,
        low_pass: cutoff(low_pass)?,
        paused,
    })
}

pub(crate) fn checked_place(
    place: &CuePlace,
    find_emitter: impl FnOnce(&str) -> Result<EmitterId, Error>,
) -> Result<Place, Error> {
    Ok(match *place {
        CuePlace::Centre => Place::Centre,
        CuePlace::Emitter(ref name) => Place::Emitter(find_emitter(name)?),
        CuePlace::Distance(distance) => Place::Distance(check("a distance", distance, 0.0, 1e9)?),
        CuePlace::Position(position) => Place::Position(point(position)?),
    })
}

/// Returns the number of the cue that an action changes, and the change.
pub(crate) fn checked_change(action: &Action) -> Result<(u64, CueChange), Error> {
    use Action as A;
    Ok(match *action {
        A::NthCueVolume(number, volume) => (number, CueChange::Volume(volume)),
        A::NthCuePitch(number, ratio) => {
            (number, CueChange::Pitch(checked(Param::CuePitch, ratio)?))
        }
        A::NthCueLowPass(number, hertz) => (number, CueChange::LowPass(cutoff(hertz)?)),
        A::MoveNthCue(number, to) => (number, CueChange::Position(point(to)?)),
        A::PauseNthCue(number, on) => (number, CueChange::Pause(on)),
        A::FadeNthCue(number, seconds) => {
            (number, CueChange::FadeOut(check("a fade's seconds", seconds, 0.0, 3600.0)?))
        }
        _ => return Err(Error::NotASetting),
    })
}

fn cutoff(hertz: Option<f32>) -> Result<Option<f32>, Error> {
    hertz.map(|hertz| checked(Param::LowPass, hertz)).transpose()
}

fn checked(param: Param, value: f32) -> Result<f32, Error> {
    Ok(param.check(Some(value.into()))?.number() as f32)
}
