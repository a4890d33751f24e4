//! Moving notes while they sound, live and from regions.

use std::ffi::c_char;

use loop_audio::{
    Action, Expression, Key,
    hands::{Axis, Region},
};

use crate::{
    engine::{hosted, owner_of, parse_action},
    handles::{self, LwEngine, LwInstrument, LwNote, LwSurface},
    hands::{LwFace, surface_at},
    instrument::{Held, instrument_at},
    pointers::{Out, optional_text, read, text},
    space::LwVec3,
    status::{LwStatus, Outcome, guard},
    values::{choose, flag, instant, narrow},
};

/// Something that a player moves while notes sound.
#[repr(i32)]
#[derive(Clone, Copy)]
pub enum LwExpression {
    /// The bend in semitones, from -96 to 96.
    Pitch = 0,
    /// The pressure on the keys, from 0 to 1.
    Pressure = 1,
    /// The brightness, from 0 to 1. At 0.5 the sound is unchanged.
    Brightness = 2,
    /// A linear gain, from 0 to 4.
    Gain = 3,
    /// The controller with the given number, from 0 to 1.
    Controller = 4,
    /// A hand on the cymbal whose key is the given number, from 0 to 1.
    Grab = 5,
}

/// The expression that one side of a region moves.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LwAxis {
    /// An `LwExpression`.
    pub expression: i32,
    /// The number of a controller, or the key of a cymbal.
    pub number: u32,
    /// The value at the side's left, bottom or far end.
    pub start: f32,
    /// The value at its other end. If the two are equal, the side moves nothing.
    pub end: f32,
}

fn expression_of(kind: i32, number: u32) -> Outcome<Expression> {
    use LwExpression::*;
    let kinds = [Pitch, Pressure, Brightness, Gain, Controller, Grab];
    Ok(match choose("an LwExpression", kind, &kinds)? {
        Pitch => Expression::Pitch,
        Pressure => Expression::Pressure,
        Brightness => Expression::Brightness,
        Gain => Expression::Gain,
        Controller => Expression::Controller(narrow("a controller's number", number)?),
        Grab => Expression::Grab(Key::new(narrow("a key", number)?)?),
    })
}

/// Moves an `LwExpression` of all an instrument's live notes. The sound glides from value to value,
/// and a take records the movement. `number` counts only for a controller or a grab.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_instrument_express(
    instrument: LwInstrument,
    expression: i32,
    number: u32,
    value: f32,
    time: f64,
) -> LwStatus {
    guard(|| {
        let (instrument, expression) =
            (instrument_at(instrument)?, expression_of(expression, number)?);
        Ok(match instant(time)? {
            Some(time) => instrument.express_at(expression, value, time),
            None => instrument.express(expression, value),
        }?)
    })
}

/// Moves the pitch, the pressure, the brightness or the gain of one held note.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_note_express(
    held: LwNote,
    expression: i32,
    value: f32,
    time: f64,
) -> LwStatus {
    guard(|| {
        let (held, expression) = (handles::get::<Held>(held)?, expression_of(expression, 0)?);
        let held = held.lock();
        let held = held.as_ref().ok_or_else(handles::stale)?;
        Ok(match instant(time)? {
            Some(time) => held.express_at(expression, value, time),
            None => held.express(expression, value),
        }?)
    })
}

/// Adds a region that stands `height` metres on a face. A tip inside it holds `note`, and moves
/// that note by its place along X, Y and Z. If `note` is null, it moves all the instrument's live
/// notes.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_region_add(
    instrument: LwInstrument,
    note: *const c_char,
    face: *const LwFace,
    height: f32,
    x: LwAxis,
    y: LwAxis,
    z: LwAxis,
    surface: *mut LwSurface,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (owner_of(instrument)?, Out::new(surface)?);
        let (instrument, note) = (instrument_at(instrument)?, optional_text(note)?);
        let axis_of = |LwAxis { expression, number, start, end }| -> Outcome<_> {
            let (name, it) = (instrument.name().into(), expression_of(expression, number)?);
            let action = match note.filter(|_| Expression::OF_A_NOTE.contains(&it)) {
                Some(note) => Action::ExpressNote(name, note.into(), it, None),
                None => Action::Express(name, it, None),
            };
            Ok((start != end).then(|| Axis::new(action, start.into(), end.into())))
        };
        let (region, axes) =
            (Region::new(read(face)?.face(), height), [axis_of(x)?, axis_of(y)?, axis_of(z)?]);
        let note = note.map(|note| (&*instrument, note.into()));
        out.set(hosted.surface(hosted.engine.hands().add_region(region, note, axes)?)?)
    })
}

/// Adds a slider that stands `height` metres on a face. A tip inside it sets the number of an
/// action such as `Volume(1, 0)`, from `left` to `right`. If `exponential` is 1, equal distances
/// give equal ratios.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_slider_add(
    engine: LwEngine,
    action: *const c_char,
    left: f64,
    right: f64,
    exponential: i32,
    face: *const LwFace,
    height: f32,
    surface: *mut LwSurface,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (hosted(engine)?, Out::new(surface)?);
        let axis = Axis::new(parse_action(text(action)?)?, left, right);
        let axis = if flag(exponential)? { axis.exponential() } else { axis };
        let slider = Region::new(read(face)?.face(), height);
        out.set(hosted.surface(hosted.engine.hands().add_slider(slider, axis)?)?)
    })
}

/// Sets `inside` to whether a tip is in a region or a slider, and `place` to that tip's place, from
/// 0 to 1 along each side.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_surface_place(
    surface: LwSurface,
    inside: *mut bool,
    place: *mut LwVec3,
) -> LwStatus {
    guard(|| {
        let (hands, id) = surface_at(surface)?;
        let found = hands.place(id);
        let [x, y, z] = found.unwrap_or_default();
        Out::new(inside)?.set(found.is_some()).and(Out::new(place)?.set(LwVec3 { x, y, z }))
    })
}
