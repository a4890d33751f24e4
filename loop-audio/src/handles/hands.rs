use loop_core::hands::{Button, Pad, StickId, Surface, SurfaceId, Touch};
use note_library::NoteName;

use super::{engine::Engine, instrument::Instrument};
use crate::{
    Error,
    action::Action,
    control::{Role, Stamp},
    link::HostTime,
};

/// A handle on an engine's pads, keys and buttons. Clones share them.
///
/// Each frame, move the surfaces that have moved, and then each stick. A note is recorded at the
/// moment that the stick met the surface, not at the frame's.
#[derive(Clone, Debug)]
pub struct Hands {
    engine: Engine,
}

impl Engine {
    /// The pads, keys and buttons that tracked hands play.
    pub fn hands(&self) -> Hands {
        Hands { engine: self.clone() }
    }
}

impl Hands {
    /// Adds a pad that strikes a note.
    pub fn add_pad<'a>(
        &self,
        pad: Pad,
        instrument: &Instrument,
        note: impl Into<NoteName<'a>>,
    ) -> Result<SurfaceId, Error> {
        self.add_playing(pad.into(), instrument, note.into())
    }

    /// Adds a key that holds a note while it is down.
    pub fn add_key<'a>(
        &self,
        key: Button,
        instrument: &Instrument,
        note: impl Into<NoteName<'a>>,
    ) -> Result<SurfaceId, Error> {
        self.add_playing(key.into(), instrument, note.into())
    }

    /// Adds a button that performs an action as it goes down, such as [`Action::Record`].
    pub fn add_button(&self, button: Button, action: Action) -> Result<SurfaceId, Error> {
        self.engine.lock().add_surface(button.into(), Role::of_action(action)?)
    }

    /// Adds a pad or a button that does nothing by itself. The game acts on its touches.
    pub fn add_surface(&self, surface: impl Into<Surface>) -> Result<SurfaceId, Error> {
        self.engine.lock().add_surface(surface.into(), Role::Silent)
    }

    /// Takes a surface away, and releases the note that it holds.
    pub fn remove(&self, surface: SurfaceId) {
        self.engine.control().remove_surface(surface, Stamp::Now);
    }

    /// Moves a surface to where it is on the frame whose sticks come next.
    pub fn move_surface(
        &self,
        surface: SurfaceId,
        position: impl Into<mint::Point3<f32>>,
        orientation: impl Into<mint::Quaternion<f32>>,
    ) -> Result<(), Error> {
        Ok(self.engine.lock().surfaces.tracker.move_surface(surface, position, orientation)?)
    }

    /// Gives where a stick's tip was at `time`, and plays what it met since its last position.
    ///
    /// Returns those touches, for haptics and visuals, even if the engine refused a touch's note or
    /// action. [`take_refusals`](Self::take_refusals) tells of those. The call itself fails only for
    /// a bad position or stick.
    pub fn move_stick(
        &self,
        stick: StickId,
        tip: impl Into<mint::Point3<f32>>,
        time: impl Into<HostTime>,
    ) -> Result<Vec<Touch>, Error> {
        self.engine.control().move_stick(stick, Some(tip.into().into()), Stamp::At(time.into()))
    }

    /// The notes and actions of touches that the engine has refused since the last call, each with
    /// its surface. The last 64 are kept.
    pub fn take_refusals(&self) -> Vec<(SurfaceId, Error)> {
        self.engine.lock().surfaces.refusals.drain(..).collect()
    }

    /// Says that a stick is no longer tracked, or is about to be teleported. Its keys come up.
    pub fn lose_stick(&self, stick: StickId) -> Vec<Touch> {
        // Only releases can follow, and they always get through.
        self.engine.control().move_stick(stick, None, Stamp::Now).unwrap_or_default()
    }

    /// Where to draw a stick's tip: where it is, or on or bouncing above what it has sunk into.
    pub fn drawn_tip(&self, stick: StickId) -> Option<mint::Point3<f32>> {
        self.engine.lock().surfaces.tracker.drawn_tip(stick)
    }

    /// How far a key or a button is pushed in, in metres.
    pub fn depth(&self, surface: SurfaceId) -> f32 {
        self.engine.lock().surfaces.tracker.depth(surface)
    }

    fn add_playing(
        &self,
        surface: Surface,
        instrument: &Instrument,
        note: NoteName,
    ) -> Result<SurfaceId, Error> {
        let mut control = self.engine.lock();
        let role = control.note_role(instrument.name(), note)?;
        control.add_surface(surface, role)
    }
}
