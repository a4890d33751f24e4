use loop_core::hands::{Button, Pad, Region, StickId, Surface, SurfaceId, Touch};
use note_library::NoteName;

use super::{engine::Engine, instrument::Instrument};
use crate::{
    Error,
    action::{Action, Axis, NoteRef},
    control::{Role, Stamp},
    link::HostTime,
};

/// A handle on an engine's pads, keys and buttons, which the player touches with tracked sticks.
///
/// ```
/// use std::time::{Duration, Instant};
///
/// use loop_audio::{Config, Offline, Preset, hands::{Face, Pad, StickId}};
///
/// let offline = Offline::new(Config::default())?;
/// let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
/// let hands = offline.engine().hands();
/// let snare = hands.add_pad(Pad::new(Face::disc(0.18).at([0.0, 0.8, -0.4])), &kit, "snare")?;
///
/// // The tip is 2 cm above the pad on one frame, and 2 cm below it on the next.
/// let (stick, start) = (StickId(0), Instant::now());
/// hands.move_stick(stick, [0.0, 0.82, -0.4], start)?;
/// let touches = hands.move_stick(stick, [0.0, 0.78, -0.4], start + Duration::from_millis(11))?;
///
/// assert_eq!(touches.len(), 1);
/// assert_eq!(touches[0].surface, snare);
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// On each game frame, first move the surfaces that have moved, and then each stick. A note is
/// recorded at the moment when the stick met the surface, not at the time of the frame. Clones
/// refer to the same surfaces.
///
/// Positions and orientations are [`mint`] types or plain arrays. The logic that detects touches is
/// in [`loop_core::hands`], which needs no engine.
#[derive(Clone, Debug)]
pub struct Hands {
    engine: Engine,
}

impl Engine {
    /// Returns a handle on the pads, keys and buttons that tracked hands play.
    pub fn hands(&self) -> Hands {
        Hands { engine: self.clone() }
    }
}

impl Hands {
    /// Adds a pad that strikes a note.
    ///
    /// If the note is given by name, a pad or a key looks that name up at each touch. So it still
    /// plays the right note after a change of preset.
    pub fn add_pad<'a>(
        &self,
        pad: Pad,
        instrument: &Instrument,
        note: impl Into<NoteName<'a>>,
    ) -> Result<SurfaceId, Error> {
        self.add_playing(pad.into(), instrument, note.into())
    }

    /// Adds a key that holds a note while it is down.
    ///
    /// ```
    /// use loop_audio::{Config, Offline, Preset, hands::{Button, Face}};
    ///
    /// let offline = Offline::new(Config::default())?;
    /// let keys = offline.engine().add_instrument(Preset::builtin("triangle")?)?;
    /// let face = Face::rectangle(0.024, 0.15).at([0.5, 0.9, -0.3]);
    /// offline.engine().hands().add_key(Button::new(face), &keys, "C4")?;
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn add_key<'a>(
        &self,
        key: Button,
        instrument: &Instrument,
        note: impl Into<NoteName<'a>>,
    ) -> Result<SurfaceId, Error> {
        self.add_playing(key.into(), instrument, note.into())
    }

    /// Adds a button that performs an action as it goes down.
    ///
    /// ```
    /// use loop_audio::{Action, Config, Offline, TakePlan, hands::{Button, Face}};
    ///
    /// let offline = Offline::new(Config::default())?;
    /// let button = Button::new(Face::disc(0.03).at([-0.5, 1.0, -0.3]));
    /// offline.engine().hands().add_button(button, Action::Record(TakePlan::default()))?;
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn add_button(&self, button: Button, action: Action) -> Result<SurfaceId, Error> {
        self.engine.lock().add_surface(button.into(), Role::of_action(action)?)
    }

    /// Adds a slider. A tip inside it sets the axis's value, by its place from left to right.
    pub fn add_slider(&self, slider: Region, axis: Axis) -> Result<SurfaceId, Error> {
        self.add_region(slider, None, [Some(axis), None, None])
    }

    /// Adds a continuous surface. A tip inside it sets up to three values, by its place along the
    /// region's X, Y and Z. If a note is given, it is held for as long as the tip is inside.
    ///
    /// ```
    /// use loop_audio::{Action, Config, Expression, Offline, Preset, hands::*};
    ///
    /// let mut offline = Offline::new(Config::default())?;
    /// let pad = offline.engine().add_instrument(Preset::builtin("pad")?)?;
    /// let of_note = |it| Action::ExpressNote("pad".into(), "A4".into(), it, None);
    /// let pitch = Axis::new(of_note(Expression::Pitch), -12.0, 12.0);
    /// let gain = Axis::new(of_note(Expression::Gain), 0.0, 1.0);
    ///
    /// // This is a theremin: the pitch rises to the right, and the level upwards.
    /// let hands = offline.engine().hands();
    /// let field = Region::new(Face::rectangle(0.6, 0.3), 0.4);
    /// let axes = [Some(pitch), Some(gain), None];
    /// let theremin = hands.add_region(field, Some((&pad, "A4".into())), axes)?;
    /// hands.move_stick(StickId(0), [0.15, 0.2, 0.0], offline.now())?;
    /// assert_eq!(hands.place(theremin), Some([0.75, 0.5, 0.5]));
    /// assert_eq!(offline.play_beats(1.0)?.notes(), [(0.0, "pad", 69)]);
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn add_region(
        &self,
        region: Region,
        note: Option<(&Instrument, NoteRef)>,
        axes: [Option<Axis>; 3],
    ) -> Result<SurfaceId, Error> {
        let mut control = self.engine.lock();
        let role = control.region_role(note.map(|(it, note)| (it.name().into(), note)), axes)?;
        control.add_surface(region.into(), role)
    }

    /// Returns the place of the tip that is in a region or a slider, from 0 to 1 along its X, Y and
    /// Z.
    pub fn place(&self, surface: SurfaceId) -> Option<[f32; 3]> {
        self.engine.lock().surfaces.tracker.place(surface)
    }

    /// Adds a pad or a button that does nothing by itself, so that the game can act on its touches.
    ///
    /// For rim and bell zones, add a pad this way and choose the note yourself.
    /// [`TouchKind::Strike`](crate::hands::TouchKind::Strike) gives the position of the stroke,
    /// from -1 to 1 on each axis.
    pub fn add_surface(&self, surface: impl Into<Surface>) -> Result<SurfaceId, Error> {
        self.engine.lock().add_surface(surface.into(), Role::Silent)
    }

    /// Changes a surface while it is being played. `surface` takes the shape, the response and the
    /// note, action or axes of `with`, whose id is then no longer valid.
    ///
    /// A stroke that is under way still lands, and a key that is down stays down. A note that is
    /// held sounds on until the stick leaves, unless the surface becomes another kind, such as a
    /// region in place of a key.
    ///
    /// ```
    /// use loop_audio::{Config, Offline, Preset, hands::{Face, Pad}};
    ///
    /// let offline = Offline::new(Config::default())?;
    /// let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
    /// let hands = offline.engine().hands();
    /// let drum = hands.add_pad(Pad::new(Face::disc(0.18)), &kit, "snare")?;
    /// hands.replace(drum, hands.add_pad(Pad::new(Face::disc(0.3)), &kit, "kick")?)?;
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn replace(&self, surface: SurfaceId, with: SurfaceId) -> Result<(), Error> {
        self.engine.control().replace_surface(surface, with)
    }

    /// Finds the surface that an action such as [`Action::Pad`] added under this name.
    pub fn find(&self, name: &str) -> Result<SurfaceId, Error> {
        self.engine.lock().surfaces.find(name)
    }

    /// Removes a surface, and releases the note that it holds.
    pub fn remove(&self, surface: SurfaceId) {
        self.engine.control().remove_surface(surface, Stamp::Now);
    }

    /// Sets a surface's pose for this frame. Call this before moving the frame's sticks.
    pub fn move_surface(
        &self,
        surface: SurfaceId,
        position: impl Into<mint::Point3<f32>>,
        orientation: impl Into<mint::Quaternion<f32>>,
    ) -> Result<(), Error> {
        Ok(self.engine.lock().surfaces.tracker.move_surface(surface, position, orientation)?)
    }

    /// Moves a stick's tip to its position at `time`, and plays the surfaces that the tip has
    /// touched since its previous position.
    ///
    /// Returns those touches, for haptics and visuals, even if the engine refused a touch's note or
    /// action. [`take_refusals`](Self::take_refusals) returns such errors. The call itself fails
    /// only for an invalid position or stick.
    pub fn move_stick(
        &self,
        stick: StickId,
        tip: impl Into<mint::Point3<f32>>,
        time: impl Into<HostTime>,
    ) -> Result<Vec<Touch>, Error> {
        self.engine.control().move_stick(stick, Some(tip.into().into()), Stamp::At(time.into()))
    }

    /// Returns an error for each touch since the last call whose note or action the engine refused.
    /// Each error comes with the surface that was touched. Only the last 64 errors are kept.
    pub fn take_refusals(&self) -> Vec<(SurfaceId, Error)> {
        self.engine.lock().surfaces.refusals.drain(..).collect()
    }

    /// Reports that a stick is no longer tracked, or is about to be teleported. The keys that it
    /// holds down are released, and their touches are returned.
    pub fn lose_stick(&self, stick: StickId) -> Vec<Touch> {
        // Losing a stick causes only releases, which are never refused.
        self.engine.control().move_stick(stick, None, Stamp::Now).unwrap_or_default()
    }

    /// Returns the position at which to draw a stick's tip. If the tracked tip has sunk into a
    /// surface, the drawn tip rests on that surface or bounces above it.
    pub fn drawn_tip(&self, stick: StickId) -> Option<mint::Point3<f32>> {
        self.engine.lock().surfaces.tracker.drawn_tip(stick)
    }

    /// Returns how far a key or a button is pushed in, in metres.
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
