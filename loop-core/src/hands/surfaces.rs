use std::{collections::BTreeMap, mem::discriminant};

use glam::Vec3;

use super::{
    StickId, SurfaceId, Touch, TouchKind,
    button::{Button, PressState},
    face::{Face, check_position},
    pad::{Pad, StrokeState},
    region::Region,
    tip_path::TipPath,
};
use crate::{Error, song::Velocity};

/// A pad, a button or a region.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Surface {
    /// A surface that is struck.
    Pad(Pad),
    /// A surface that is pressed and released.
    Button(Button),
    /// A volume in which a tip's place counts.
    Region(Region),
}

/// A set of pads and buttons, with the state of each stick's contact with each of them.
///
/// A stick is tracked in each surface's local coordinates, so a pad that swings into a still stick
/// is struck too. A gap in the tracking, or a jump that no arm could make, strikes nothing.
#[derive(Debug, Default)]
pub struct Surfaces {
    surfaces: BTreeMap<SurfaceId, Tracked>,
    added: u32,
    sticks: BTreeMap<StickId, (f64, Vec3)>,
    touches: Vec<Touch>,
    /// The regions that the stick which moved last is in, and its place in each.
    places: Vec<(SurfaceId, [f32; 3])>,
}

#[derive(Debug)]
struct Tracked {
    surface: Surface,
    contacts: BTreeMap<StickId, Contact>,
    /// The number of contacts that hold the surface down. It is counted so that moving one stick
    /// does not visit the others.
    holders: u16,
    /// The stick that is inside a region, and its place.
    inside: Option<(StickId, [f32; 3])>,
}

#[derive(Debug, Default)]
struct Contact {
    path: TipPath,
    stroke: StrokeState,
    push: PressState,
}

impl Surfaces {
    /// Adds a [`Pad`], a [`Button`] or a [`Region`].
    pub fn add(&mut self, surface: impl Into<Surface>) -> Result<SurfaceId, Error> {
        let surface = surface.into();
        surface.check()?;
        self.added += 1;
        self.surfaces.insert(SurfaceId(self.added), Tracked::new(surface));
        Ok(SurfaceId(self.added))
    }

    /// Removes a surface, and returns whether it was a button that was down.
    pub fn remove(&mut self, id: SurfaceId) -> bool {
        self.surfaces.remove(&id).is_some_and(|tracked| tracked.is_down())
    }

    /// Gives the surface `id` the shape and the response of the surface `with`, which is removed.
    ///
    /// The sticks keep their contact with `id`, so a stroke that is under way still lands and a
    /// button that is down stays down. Returns false if the two are of different kinds, in which
    /// case the sticks start afresh.
    pub fn replace(&mut self, id: SurfaceId, with: SurfaceId) -> Result<bool, Error> {
        if id == with || !self.surfaces.contains_key(&id) {
            return Err(Error::NoSurface);
        }
        let Tracked { surface, .. } = self.surfaces.remove(&with).ok_or(Error::NoSurface)?;
        let tracked = self.surfaces.get_mut(&id).ok_or(Error::NoSurface)?;
        let is_same_kind = discriminant(&tracked.surface) == discriminant(&surface);
        if is_same_kind {
            tracked.surface = surface;
        } else {
            *tracked = Tracked::new(surface);
        }
        Ok(is_same_kind)
    }

    /// Moves a surface. Call this before moving the sticks for the same frame.
    pub fn move_surface(
        &mut self,
        id: SurfaceId,
        position: impl Into<mint::Point3<f32>>,
        orientation: impl Into<mint::Quaternion<f32>>,
    ) -> Result<(), Error> {
        let tracked = self.surfaces.get_mut(&id).ok_or(Error::NoSurface)?;
        let (Surface::Pad(Pad { face, .. })
        | Surface::Button(Button { face, .. })
        | Surface::Region(Region { face, .. })) = &mut tracked.surface;
        let moved = face.at(position).turned(orientation);
        moved.check()?;
        *face = moved;
        Ok(())
    }

    /// Sets a stick's position at a time. Returns the touches that the stick made since its
    /// previous position, in order of time.
    ///
    /// A position whose time is not later than the previous one's is ignored, because trackers
    /// sometimes repeat a reading.
    pub fn move_stick(
        &mut self,
        stick: StickId,
        position: impl Into<mint::Point3<f32>>,
        time: f64,
    ) -> Result<&[Touch], Error> {
        let position: [f32; 3] = position.into().into();
        check_position(position)?;
        Error::check_range("a stick's time", time, -1e10, 1e10)?;
        self.touches.clear();
        self.places.clear();
        if self.sticks.get(&stick).is_none_or(|&(last, _)| time > last) {
            self.sticks.insert(stick, (time, position.into()));
            for (&surface, tracked) in &mut self.surfaces {
                let touch = |time, kind| self.touches.push(Touch { time, stick, surface, kind });
                tracked.follow(stick, position.into(), time, touch);
                let place = tracked.inside.filter(|&(it, _)| it == stick);
                self.places.extend(place.map(|(_, place)| (surface, place)));
            }
            self.touches.sort_by(|a, b| a.time.total_cmp(&b.time));
        }
        Ok(&self.touches)
    }

    /// Forgets a stick that is no longer tracked, or is about to be teleported. Returns the
    /// releases of the buttons that it held.
    pub fn lose_stick(&mut self, stick: StickId, time: f64) -> &[Touch] {
        self.touches.clear();
        self.places.clear();
        self.sticks.remove(&stick);
        for (&surface, tracked) in &mut self.surfaces {
            let was_down = tracked.is_down();
            let contact = tracked.contacts.remove(&stick);
            tracked.inside.take_if(|(it, _)| *it == stick);
            tracked.holders -= u16::from(contact.is_some_and(|it| it.push.down));
            if was_down && !tracked.is_down() {
                self.touches.push(Touch { time, stick, surface, kind: TouchKind::Release });
            }
        }
        &self.touches
    }

    /// Returns the regions that the stick which moved last holds, and its place in each.
    pub fn places(&self) -> &[(SurfaceId, [f32; 3])] {
        &self.places
    }

    /// Returns the place of the tip that is in a region, from 0 to 1 along its X, Y and Z.
    pub fn place(&self, id: SurfaceId) -> Option<[f32; 3]> {
        self.surfaces.get(&id)?.inside.map(|(_, place)| place)
    }

    /// Returns the position at which to draw a stick's tip. This is the tracked position, unless
    /// the tip is inside a surface. Then the tip is drawn on that surface, or bouncing above it.
    pub fn drawn_tip(&self, stick: StickId) -> Option<mint::Point3<f32>> {
        let &(_, tip) = self.sticks.get(&stick)?;
        let held_up = self.surfaces.values().filter_map(|tracked| tracked.drawn_tip(stick));
        let first_met = held_up.max_by(|a, b| a.distance(tip).total_cmp(&b.distance(tip)));
        Some(first_met.unwrap_or(tip).to_array().into())
    }

    /// Returns how far a button is pushed in, in metres, for drawing it.
    pub fn depth(&self, id: SurfaceId) -> f32 {
        let Some(Tracked { surface: Surface::Button(button), contacts, .. }) =
            self.surfaces.get(&id)
        else {
            return 0.0;
        };
        contacts.values().filter_map(|it| it.push.depth(button, &it.path)).fold(0.0, f32::max)
    }
}

impl Tracked {
    fn new(surface: Surface) -> Self {
        Self { surface, contacts: BTreeMap::new(), holders: 0, inside: None }
    }

    fn follow(
        &mut self,
        stick: StickId,
        tip: Vec3,
        time: f64,
        mut touch: impl FnMut(f64, TouchKind),
    ) {
        if let Surface::Region(region) = self.surface {
            return self
                .follow_in_region(&region, stick, tip)
                .into_iter()
                .for_each(|kind| touch(time, kind));
        }
        let Contact { path, stroke, push } = self.contacts.entry(stick).or_default();
        let other_holders = self.holders - u16::from(push.down);
        let mut touch = |time, kind| {
            if other_holders == 0 {
                touch(time, kind);
            }
        };
        let local = self.surface.face().local_point(tip);
        if !path.extend(time, local) {
            *stroke = StrokeState::default();
            push.forget_approach();
        }
        match &self.surface {
            Surface::Pad(pad) => stroke.follow(pad, path, &mut touch),
            Surface::Button(button) => push.follow(button, path, &mut touch),
            Surface::Region(_) => {}
        }
        self.holders = other_holders + u16::from(push.down);
    }

    /// Notes a stick's place, unless another holds the region. Returns its entry or its exit.
    fn follow_in_region(
        &mut self,
        region: &Region,
        stick: StickId,
        tip: Vec3,
    ) -> Option<TouchKind> {
        if self.inside.is_some_and(|(holder, _)| holder != stick) {
            return None;
        }
        let was_inside = self.inside.is_some();
        self.inside =
            region.place_of(region.face.local_point(tip), was_inside).map(|it| (stick, it));
        match (was_inside, self.inside.is_some()) {
            (false, true) => Some(TouchKind::Press { velocity: Velocity::clamped(1.0) }),
            (true, false) => Some(TouchKind::Release),
            _ => None,
        }
    }

    fn is_down(&self) -> bool {
        self.holders > 0 || self.inside.is_some()
    }

    fn drawn_tip(&self, stick: StickId) -> Option<Vec3> {
        let Contact { path, stroke, push } = self.contacts.get(&stick)?;
        let (time, local) = path.last();
        let height = match &self.surface {
            Surface::Pad(_) => stroke.drawn_height(time)?,
            Surface::Button(button) => -push.depth(button, path)?,
            Surface::Region(_) => return None,
        };
        Some(self.surface.face().world_point(local.with_y(height)))
    }
}

impl Surface {
    fn face(&self) -> &Face {
        let (Self::Pad(Pad { face, .. })
        | Self::Button(Button { face, .. })
        | Self::Region(Region { face, .. })) = self;
        face
    }

    fn check(&self) -> Result<(), Error> {
        self.face().check()?;
        match self {
            Self::Pad(pad) => {
                pad.rebound.map_or(Ok(()), |rebound| rebound.check())?;
                pad.curve.check()
            }
            Self::Button(button) => {
                Error::check_range("a button's travel", button.travel, 0.004, 1.0)?;
                button.curve.check()
            }
            Self::Region(region) => region.check(),
        }
    }
}

impl From<Pad> for Surface {
    fn from(pad: Pad) -> Self {
        Self::Pad(pad)
    }
}

impl From<Button> for Surface {
    fn from(button: Button) -> Self {
        Self::Button(button)
    }
}

impl From<Region> for Surface {
    fn from(region: Region) -> Self {
        Self::Region(region)
    }
}
