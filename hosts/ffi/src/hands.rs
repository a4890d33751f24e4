//! Pads, keys and buttons, and the sticks that play them.

use std::ffi::c_char;

use loop_audio::hands::{Button, Face, Hands, Pad, StickId, SurfaceId, Touch, TouchKind};

use crate::{
    engine::{HostedEngine, engine_at, hosted, owner_of, parse_action},
    handles::{self, LwEngine, LwInstrument, LwSurface},
    instrument::instrument_at,
    pointers::{Out, OutList, optional_text, read, text},
    space::{LwQuat, LwVec3},
    status::{Failure, LwStatus, Outcome, guard},
    values::{flag, instant_or_now, narrow},
};

/// A surface's shape and pose, in metres. Its front faces along its local +Y.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LwFace {
    /// The position of the centre.
    pub position: LwVec3,
    /// The rotation from facing up.
    pub orientation: LwQuat,
    /// A disc's radius, or 0 for a rectangle.
    pub radius: f32,
    /// A rectangle's size along X.
    pub width: f32,
    /// A rectangle's size along Z.
    pub depth: f32,
}

/// The kind of contact that a stick made.
#[repr(i32)]
pub enum LwTouchKind {
    /// The stick struck a pad.
    Strike = 0,
    /// The stick pushed a key or a button down.
    Press = 1,
    /// The stick released a key or a button.
    Release = 2,
}

/// A contact between a stick and a surface.
#[repr(C)]
pub struct LwStickTouch {
    /// The surface, or 0 if an action added it and `lw_surface_find` has not given it a handle.
    pub surface: LwSurface,
    /// The kind of contact.
    pub kind: LwTouchKind,
    /// The strength of the contact, from 0 to 1.
    pub velocity: f32,
    /// The point at which a pad was struck, from -1 to 1 along the pad's X axis.
    pub x: f32,
    /// The same point, from -1 to 1 along the pad's Z axis.
    pub z: f32,
    /// 0 for a stroke itself, then 1, 2 and so on for its rebounds.
    pub bounce: u32,
}

impl LwFace {
    pub fn face(self) -> Face {
        let Self { position, orientation, radius, width, depth } = self;
        let face = if radius == 0.0 { Face::rectangle(width, depth) } else { Face::disc(radius) };
        face.at(position.array()).turned(orientation.array())
    }
}

impl HostedEngine {
    pub fn surface(&self, id: SurfaceId) -> Outcome<LwSurface> {
        let mut surfaces = self.surfaces.lock();
        if let Some(&handle) = surfaces.get(&id) {
            return Ok(handle);
        }
        let handle = handles::add(self.handle, id)?;
        surfaces.insert(id, handle);
        Ok(handle)
    }

    fn touch(&self, touch: Touch) -> LwStickTouch {
        let (kind, velocity, [x, z], bounce) = match touch.kind {
            TouchKind::Strike { velocity, place, bounce } => {
                (LwTouchKind::Strike, velocity.get(), place, bounce)
            }
            TouchKind::Press { velocity } => (LwTouchKind::Press, velocity.get(), [0.0; 2], 0),
            TouchKind::Release => (LwTouchKind::Release, 0.0, [0.0; 2], 0),
        };
        let surface = self.surfaces.lock().get(&touch.surface).copied().unwrap_or(0);
        LwStickTouch { surface, kind, velocity, x, z, bounce }
    }
}

pub fn surface_at(surface: LwSurface) -> Outcome<(Hands, SurfaceId)> {
    Ok((owner_of(surface)?.engine.hands(), *handles::get(surface)?))
}

fn stick_of(number: u32) -> Outcome<StickId> {
    narrow("a stick", number).map(StickId)
}

/// Adds a pad that strikes a note. If `note` is null, the pad only reports its touches. If
/// `rebound` is 1, a stick that stays pressed into the pad bounces.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_pad_add(
    instrument: LwInstrument,
    note: *const c_char,
    face: *const LwFace,
    rebound: i32,
    surface: *mut LwSurface,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (owner_of(instrument)?, Out::new(surface)?);
        let (hands, instrument) = (hosted.engine.hands(), instrument_at(instrument)?);
        let pad = Pad::new(read(face)?.face());
        let pad = if flag(rebound)? { pad.with_rebound() } else { pad };
        out.set(hosted.surface(match optional_text(note)? {
            Some(note) => hands.add_pad(pad, &instrument, note)?,
            None => hands.add_surface(pad)?,
        })?)
    })
}

/// Adds a key that holds a note while it is down.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_key_add(
    instrument: LwInstrument,
    note: *const c_char,
    face: *const LwFace,
    surface: *mut LwSurface,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (owner_of(instrument)?, Out::new(surface)?);
        let (key, instrument) = (Button::new(read(face)?.face()), instrument_at(instrument)?);
        out.set(hosted.surface(hosted.engine.hands().add_key(key, &instrument, text(note)?)?)?)
    })
}

/// Adds a button that performs an action, written as for `lw_perform`. If `action` is null, the
/// button only reports its touches.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_button_add(
    engine: LwEngine,
    action: *const c_char,
    face: *const LwFace,
    surface: *mut LwSurface,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (hosted(engine)?, Out::new(surface)?);
        let (hands, button) = (hosted.engine.hands(), Button::new(read(face)?.face()));
        out.set(hosted.surface(match optional_text(action)? {
            Some(action) => hands.add_button(button, parse_action(action)?)?,
            None => hands.add_surface(button)?,
        })?)
    })
}

/// Finds the surface that an action such as `Pad` or `Region` added under this name. An action can
/// give a surface every setting that it has, such as its velocity curve.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_surface_find(
    engine: LwEngine,
    name: *const c_char,
    surface: *mut LwSurface,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (hosted(engine)?, Out::new(surface)?);
        out.set(hosted.surface(hosted.engine.hands().find(text(name)?)?)?)
    })
}

/// Moves a surface to its pose for the current game frame. Call this before moving that frame's
/// sticks.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_surface_move(
    surface: LwSurface,
    position: LwVec3,
    orientation: LwQuat,
) -> LwStatus {
    guard(|| {
        let (hands, id) = surface_at(surface)?;
        Ok(hands.move_surface(id, position.array(), orientation.array())?)
    })
}

/// Gets the distance that a key or a button is pushed in, in metres.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_surface_depth(surface: LwSurface, depth: *mut f32) -> LwStatus {
    guard(|| {
        let (hands, id) = surface_at(surface)?;
        Out::new(depth)?.set(hands.depth(id))
    })
}

/// Removes a surface, and releases any note that it holds.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_surface_remove(surface: LwSurface) -> LwStatus {
    guard(|| {
        let hosted = owner_of(surface)?;
        let id = *handles::take::<SurfaceId>(surface)?;
        hosted.surfaces.lock().remove(&id);
        hosted.engine.hands().remove(id);
        Ok(())
    })
}

/// Moves a stick's tip to its position at `time`, and plays the surfaces that it touches. `stick`
/// is from 0 to 255. `count` receives the total number of touches, which may exceed `capacity`.
/// Touches that do not fit are still played.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_stick_move(
    engine: LwEngine,
    stick: u32,
    tip: LwVec3,
    time: f64,
    touches: *mut LwStickTouch,
    capacity: u32,
    count: *mut u32,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (hosted(engine)?, OutList::new(touches, capacity, count)?);
        let time = instant_or_now(time)?;
        let touches = hosted.engine.hands().move_stick(stick_of(stick)?, tip.array(), time)?;
        out.set(touches.into_iter().map(|touch| Ok(hosted.touch(touch))))
    })
}

/// Returns the error of the latest touch whose note or action the engine refused, or `LW_STATUS_OK`
/// if it has refused none since the last call. `lw_stick_move` still reports a refused touch, so
/// that the host can give haptic feedback.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_stick_take_refusal(engine: LwEngine) -> LwStatus {
    guard(|| {
        let refusal = hosted(engine)?.engine.hands().take_refusals().pop();
        refusal.map_or(Ok(()), |(_, error)| Err(error.into()))
    })
}

/// Stops tracking a stick. Call this when tracking is lost, or before a teleport. The keys that the
/// stick holds are released, and those touches are reported as in `lw_stick_move`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_stick_lose(
    engine: LwEngine,
    stick: u32,
    touches: *mut LwStickTouch,
    capacity: u32,
    count: *mut u32,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (hosted(engine)?, OutList::new(touches, capacity, count)?);
        let touches = hosted.engine.hands().lose_stick(stick_of(stick)?);
        out.set(touches.into_iter().map(|touch| Ok(hosted.touch(touch))))
    })
}

/// Gets the position at which to draw a tracked stick's tip. This is the true position, unless the
/// tip has sunk into a surface. It is then on or above that surface.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_stick_drawn_tip(
    engine: LwEngine,
    stick: u32,
    tip: *mut LwVec3,
) -> LwStatus {
    guard(|| {
        let drawn = engine_at(engine)?.hands().drawn_tip(stick_of(stick)?);
        let [x, y, z] = drawn.ok_or(Failure::refused("the stick is not tracked"))?.into();
        Out::new(tip)?.set(LwVec3 { x, y, z })
    })
}
