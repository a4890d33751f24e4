//! The poses that emitter and listener handles send on every frame of the game.
//!
//! While the output is paused, poses would fill the message queue, so they may use only half of it.
//! Beyond that, the newest pose of each emitter and of the listener waits here. A waiting pose is
//! also posted to the audio thread through the shared atomics, unless the engine logs its
//! performance. The newest occlusions, aims and room wait in the same way, but are not posted.

use std::{collections::BTreeMap, mem::discriminant, ops::Bound, sync::Arc};

use loop_core::When;

use super::{
    Control,
    space::{SpaceControl, checked_room, listener_pose},
    timing::Stamp,
};
use crate::{
    Error,
    action::Action,
    link::{HostTime, LONGEST_STEP_SECONDS, Message, SpaceChange},
};

#[derive(Default)]
pub(crate) struct Poses {
    last_moved: foldhash::HashMap<Mover, PoseTime>,
    /// The newest unsent pose of each mover, with the number of messages that had been sent when
    /// that mover began to wait.
    waiting: BTreeMap<Mover, (Pose, u64)>,
    /// The mover whose waiting pose was sent last. Movers take turns, in case the queue never has
    /// room for all their poses.
    last_sent: Mover,
    /// The newest unsent `Occlusion` and `Aim` of each emitter, and the listener's `Room`.
    settings: BTreeMap<Mover, Vec<Action>>,
}

impl Poses {
    fn pop_next_waiting(&mut self) -> Option<Pose> {
        let later = self.waiting.range((Bound::Excluded(&self.last_sent), Bound::Unbounded));
        self.last_sent = later.chain(&self.waiting).next()?.0.clone();
        self.waiting.remove(&self.last_sent).map(|(pose, _)| pose)
    }
}

/// An emitter's name, or `None` for the listener.
type Mover = Option<Arc<str>>;

pub(crate) enum Pose {
    Emitter(Arc<str>, [f32; 3]),
    Listener([f32; 3], [f32; 4]),
}

impl Control {
    /// Moves an emitter or the listener at once, with no doppler shift.
    pub(crate) fn place(&mut self, pose: Pose) -> Result<(), Error> {
        self.space.poses.last_moved.remove(&pose.mover());
        self.send_or_hold_pose(pose, None).map(drop)
    }

    /// Moves an emitter or the listener by one frame of the game, to its pose at `time`. `None`
    /// means now.
    pub(crate) fn move_to(&mut self, pose: Pose, time: Option<HostTime>) -> Result<(), Error> {
        let now = || PoseTime::Output(self.timing.output_seconds(Stamp::Now, self.link.status()));
        let (mover, time) = (pose.mover(), time.map_or_else(now, PoseTime::Game));
        let last = self.space.poses.last_moved.get(&mover).copied();
        if self.send_or_hold_pose(pose, time.step_since(last))? {
            self.space.poses.last_moved.insert(mover, time.no_earlier_than(last));
        } else {
            self.space.poses.last_moved.remove(&mover);
        }
        Ok(())
    }

    /// Performs an emitter's `Occlusion` or `Aim`, or the listener's `Room`. If poses have filled
    /// their share of the queue, this stores the action instead.
    pub(crate) fn send_or_hold(&mut self, mover: Mover, action: Action) -> Result<(), Error> {
        let (kind, is_full) =
            (discriminant(&action), self.link.check_room_for_pose() == Err(Error::QueueFull));
        match action {
            _ if !is_full => self.perform(action.clone(), When::Now, Stamp::Now)?,
            Action::Aim(ref name, direction) => _ = self.space.aim(name, direction)?,
            Action::Room(ref room) => _ = room.as_deref().map(checked_room).transpose()?,
            _ => _ = self.change_of(&action)?,
        }
        let settings = &mut self.space.poses.settings;
        settings
            .get_mut(&mover)
            .into_iter()
            .for_each(|held| held.retain(|it| discriminant(it) != kind));
        if is_full {
            settings.entry(mover).or_default().push(action);
        }
        Ok(())
    }

    pub(crate) fn send_waiting_poses(&mut self) {
        while !self.space.poses.settings.is_empty()
            && self.link.check_room_for_pose().is_ok()
            && let Some(mut waiting) = self.space.poses.settings.first_entry()
        {
            match waiting.get_mut().pop() {
                Some(action) => _ = self.perform(action, When::Now, Stamp::Now),
                None => _ = waiting.remove(),
            }
        }
        while !self.space.poses.waiting.is_empty()
            && self.link.check_room_for_pose().is_ok()
            && let Some(pose) = self.space.poses.pop_next_waiting()
        {
            // The pose was checked when it arrived, but an action may have removed its emitter
            // since then.
            let _ = self.perform(pose.action(None), When::Now, Stamp::Now);
        }
    }

    /// Frees an emitter's name when its last handle is dropped. The emitter may still be in use, so
    /// its waiting pose is sent first. The queue has room reserved for that pose.
    pub(crate) fn drop_emitter(&mut self, name: &Arc<str>) {
        let mover = Some(name.clone());
        self.space.poses.last_moved.remove(&mover);
        self.space.poses.settings.remove(&mover);
        if let Some((pose, _)) = self.space.poses.waiting.remove(&mover)
            && let Ok(change) = pose.checked(&self.space)
        {
            self.link.push(Message::Space(change));
            self.send(pose.action(None), When::Now, Stamp::Now);
        }
        // The removal sends nothing, so it works even when the queue is full.
        let _ = self.perform(Action::RemoveEmitter(name.clone()), When::Now, Stamp::Now);
    }

    /// Sends a pose, or stores it if poses have filled their share of the queue. Returns whether
    /// the pose was sent.
    fn send_or_hold_pose(&mut self, pose: Pose, seconds: Option<f32>) -> Result<bool, Error> {
        let mover = pose.mover();
        if self.link.check_room_for_pose() == Err(Error::QueueFull) {
            // An invalid pose is refused here, while the error can still be returned to the caller.
            let change = pose.checked(&self.space)?;
            let since =
                self.space.poses.waiting.get(&mover).map_or(self.link.sent(), |&(_, it)| it);
            // A log holds only what the queue carries. Posting the pose would make the live audio
            // differ from the replay.
            if self.log.is_none() {
                self.link.atomics.poses.post(change, since);
            }
            self.space.poses.waiting.insert(mover, (pose, since));
            return Ok(false);
        }
        self.perform(pose.action(seconds), When::Now, Stamp::Now)?;
        self.space.poses.waiting.remove(&mover);
        Ok(true)
    }
}

impl Pose {
    fn mover(&self) -> Mover {
        if let Self::Emitter(name, _) = self { Some(name.clone()) } else { None }
    }

    /// Checks the pose, and returns the change that puts its mover there at once.
    fn checked(&self, space: &SpaceControl) -> Result<SpaceChange, Error> {
        match *self {
            Self::Emitter(ref name, to) => space.emitter_pose(name, to, 0.0),
            Self::Listener(to, facing) => listener_pose(to, facing, 0.0),
        }
    }

    /// Returns the action that moves to this pose in `seconds`, or at once with `None`.
    fn action(&self, seconds: Option<f32>) -> Action {
        match (self, seconds) {
            (Self::Emitter(name, to), Some(seconds)) => Action::Move(name.clone(), *to, seconds),
            (Self::Emitter(name, to), None) => Action::Place(name.clone(), *to),
            (Self::Listener(to, facing), Some(seconds)) => {
                Action::MoveListener(*to, *facing, seconds)
            }
            (Self::Listener(to, facing), None) => Action::PlaceListener(*to, *facing),
        }
    }
}

/// The time that a pose applies to.
#[derive(Clone, Copy, Debug)]
enum PoseTime {
    Game(HostTime),
    /// Seconds of output.
    Output(f64),
}

impl PoseTime {
    /// Returns the seconds since the last pose, or `None` if that pose is too old to give a speed
    /// or was timed on the other clock.
    fn step_since(self, last: Option<Self>) -> Option<f32> {
        let seconds = match (last?, self) {
            (Self::Game(last), Self::Game(now)) => now.duration_since(last).as_secs_f32(),
            (Self::Output(last), Self::Output(now)) => (now - last).max(0.0) as f32,
            _ => return None,
        };
        // A move of zero seconds would count as a teleport, so two poses with the same time get a
        // tiny duration.
        (seconds <= LONGEST_STEP_SECONDS).then_some(seconds.max(1e-6))
    }

    /// Returns the later of two game times. Predicted times can go backwards, and the overlap must
    /// not count twice.
    fn no_earlier_than(self, last: Option<Self>) -> Self {
        match (last, self) {
            (Some(Self::Game(last)), Self::Game(now)) => Self::Game(now.max(last)),
            _ => self,
        }
    }
}
