//! Poses in a compact form. An hour in a headset produces millions of poses, which would take ten
//! times as much space as text.

use std::sync::Arc;

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::step::Step;
use crate::{Error, action::Action};

/// Steps that place and move the listener and emitters, packed for [`Action::Poses`].
///
/// A file holds it as a string: the [postcard](https://docs.rs/postcard) encoding of the emitters'
/// names and of the poses, in Base64.
#[derive(Clone, Debug, PartialEq)]
pub struct PoseRun(Arc<[u8]>);

/// The decoded contents of a [`PoseRun`]. This type and [`Item`] are part of the script format: add
/// variants at the end, and change nothing else.
#[derive(Default, Serialize, Deserialize)]
struct Packed {
    emitters: Vec<Arc<str>>,
    items: Vec<Item>,
}

/// A time or a pose. A pose refers to its emitter by an index into [`Packed::emitters`].
#[derive(Serialize, Deserialize)]
enum Item {
    /// The `at` and the `sent` of the poses that follow.
    Time(f64, Option<f64>),
    Place(usize, [f32; 3]),
    Move(usize, [f32; 3], f32),
    PlaceListener([f32; 3], [f32; 4]),
    MoveListener([f32; 3], [f32; 4], f32),
}

impl PoseRun {
    /// Unpacks the run into its steps.
    pub fn steps(&self) -> Result<Vec<Step>, Error> {
        let Packed { emitters, items } =
            postcard::from_bytes(&self.0).or(Err(Error::PackedPoses))?;
        let emitter = |index: usize| emitters.get(index).cloned().ok_or(Error::PackedPoses);
        let (mut steps, mut time) = (vec![], (0.0, None));
        for item in items {
            let action = match item {
                Item::Time(at, sent) => {
                    time = (at, sent);
                    continue;
                }
                Item::Place(index, to) => Action::Place(emitter(index)?, to),
                Item::Move(index, to, seconds) => Action::Move(emitter(index)?, to, seconds),
                Item::PlaceListener(to, facing) => Action::PlaceListener(to, facing),
                Item::MoveListener(to, facing, seconds) => {
                    Action::MoveListener(to, facing, seconds)
                }
            };
            steps.push(Step { sent: time.1, ..Step::new(time.0, action) });
        }
        Ok(steps)
    }

    /// Returns `steps` with each unbroken run of poses packed into one step.
    pub(crate) fn pack_poses_among(steps: impl Iterator<Item = Step>) -> Vec<Step> {
        let (mut packed_steps, mut run, mut time) = (vec![], Packed::default(), None);
        for step in steps {
            let Some(pose) = run.item_of(&step.action) else {
                packed_steps.extend(std::mem::take(&mut run).into_step());
                packed_steps.push(step);
                time = None;
                continue;
            };
            if time.replace((step.at, step.sent)) != Some((step.at, step.sent)) {
                run.items.push(Item::Time(step.at, step.sent));
            }
            run.items.push(pose);
        }
        packed_steps.extend(run.into_step());
        packed_steps
    }

    /// Returns the size of the packed data in bytes.
    pub(crate) fn size(&self) -> usize {
        self.0.len()
    }
}

impl Packed {
    fn item_of(&mut self, action: &Action) -> Option<Item> {
        let mut index_of = |name: &Arc<str>| {
            self.emitters.iter().position(|known| known == name).unwrap_or_else(|| {
                self.emitters.push(name.clone());
                self.emitters.len() - 1
            })
        };
        Some(match action {
            Action::Place(name, to) => Item::Place(index_of(name), *to),
            Action::Move(name, to, seconds) => Item::Move(index_of(name), *to, *seconds),
            &Action::PlaceListener(to, facing) => Item::PlaceListener(to, facing),
            &Action::MoveListener(to, facing, seconds) => Item::MoveListener(to, facing, seconds),
            _ => return None,
        })
    }

    /// Packs the run into one step at the time of its first pose. Returns `None` if the run is
    /// empty.
    fn into_step(self) -> Option<Step> {
        let &Item::Time(at, sent) = self.items.first()? else { return None };
        let bytes = postcard::to_stdvec(&self).expect("names and numbers all serialise");
        Some(Step { sent, ..Step::new(at, Action::Poses(PoseRun(bytes.into()))) })
    }
}

impl Serialize for PoseRun {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        BASE64_STANDARD.encode(&self.0).serialize(out)
    }
}

impl<'de> Deserialize<'de> for PoseRun {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(input)?);
        Ok(Self(bytes.map_err(|_| de::Error::custom(Error::PackedPoses))?.into()))
    }
}
