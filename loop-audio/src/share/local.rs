//! A session's access to its own engine: its clock, its song and its sounds.

use std::{
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use loop_core::{
    Audio, Delta, InstrumentId, InstrumentSet, Moment, Player, PlayerNumber, Requests, Song,
    Timeline, When,
};
use note_library::{Preset, PresetKind, SampledKeys, Sampling};

use super::event::{EventQueue, SessionEvent};
use crate::{
    Error,
    action::{Action, Remote, SharedPreset, SongFile},
    control::{Control, Stamp},
    handles::Engine,
    link::HostTime,
};

/// While the engine's sampled presets hold more audio than this, new ones get a stand-in.
const MOST_SAMPLED_BYTES: usize = 128 << 20;

pub(super) struct Local {
    pub engine: Engine,
    /// The time that the session's seconds count from.
    pub epoch: HostTime,
    pub events: EventQueue,
    /// The sounds that the session has used since it last said which it keeps.
    used: InstrumentSet,
}

/// Converts between the session's seconds and the frames that are heard then.
#[derive(Clone, Copy)]
pub(super) struct Hearing {
    now: f64,
    frame: f64,
    rate: f64,
    /// The time at which the first frame that has not been rendered will be heard.
    pub rendered_until: f64,
}

impl Hearing {
    pub fn time_of(self, frame: f64) -> f64 {
        self.now + (frame - self.frame) / self.rate
    }

    pub fn frame_at(self, time: f64) -> f64 {
        self.frame + (time - self.now) * self.rate
    }
}

impl Local {
    pub fn new(engine: &Engine) -> Self {
        let (events, used) = Default::default();
        Self { engine: engine.clone(), epoch: engine.clock().now(), events, used }
    }

    pub fn now(&self) -> f64 {
        self.engine.clock().now().seconds_since(self.epoch)
    }

    /// Returns a number that another machine cannot guess.
    pub fn random(&self) -> u64 {
        RandomState::new().hash_one(self.engine.clock().now())
    }

    pub fn hearing(&self, control: &Control) -> Hearing {
        let (time, transport) = (self.engine.clock().now(), &control.status().transport);
        let (now, frame) = (time.seconds_since(self.epoch), control.audible_frame(Some(time)));
        let rate = f64::from(transport.rate());
        Hearing {
            now,
            frame,
            rate,
            rendered_until: now + (transport.now().0 as f64 - frame) / rate,
        }
    }

    /// Returns whether the engine can take other players' notes and changes without crowding out
    /// its own.
    pub fn has_room(&self) -> bool {
        self.engine.control().link.check_room_for_pose().is_ok()
    }

    pub fn perform(&self, action: Action) -> Result<(), Error> {
        let loaded = self.engine.load(&action)?;
        let mut control = self.engine.control();
        let at = control.status().transport.now().into();
        control.perform_loaded(action, loaded, When::Now, Stamp::Scripted { at, heard: Some(at) })
    }

    /// Performs an action that is never refused for lack of room, or whose refusal does no harm.
    pub fn tell(&self, remote: Remote) {
        let _ = self.perform(Action::Remote(remote.into()));
    }

    pub fn set_player(&self, player: Option<&Player>, is_guest: bool) {
        self.tell(Remote::Player(player.cloned(), is_guest));
    }

    pub fn song_number(&self) -> u64 {
        self.engine.looper().song_number()
    }

    /// Returns the shared part of the engine's song. Its sounds keep their ids until the next call
    /// of [`keep`](Self::keep).
    pub fn song(&mut self) -> Song {
        let mut control = self.engine.control();
        let song = control.song.editor.song().clone();
        hold(&mut control, &mut self.used, song.instruments());
        drop(control);
        song.shared_part()
    }

    /// Lets the engine free every sound but these, and those that have been used since the last
    /// call.
    pub fn keep(&mut self, sounds: InstrumentSet) {
        set_kept(&mut self.engine.control(), sounds | std::mem::take(&mut self.used));
    }

    /// Replaces the engine's song by the default one, as opening a song does.
    pub fn open_empty_song(&self) -> Result<(), Error> {
        let mut file = SongFile::new(Song::default(), &[])?;
        file.sets_buses = true;
        self.set_player(None, false);
        self.perform(Action::Open(file.into()))
    }

    pub fn edit(&self, delta: Delta) -> Result<(), Error> {
        if delta.is_empty() { Ok(()) } else { self.perform(Action::RemoteEdit(None, delta.into())) }
    }

    /// Plays the start of a player's take. An empty delta ends that.
    pub fn preview(&self, player: PlayerNumber, delta: Arc<Delta>) -> Result<(), Error> {
        self.perform(Action::RemoteEdit(Some(player), delta))
    }

    /// Returns the loop's timeline with the time at which it is heard, and the player's requests.
    pub fn timeline(&self) -> Option<(Timeline, f64, Requests)> {
        let control = self.engine.control();
        let transport = &control.status().transport;
        let (timeline, moment) = Timeline::of_transport(transport, control.song.editor.song())?;
        Some((timeline, self.hearing(&control).time_of(moment.frames()), transport.requests()))
    }

    /// Returns the timeline as it will be once the queued messages have arrived.
    pub fn coming_timeline(&self) -> Option<Timeline> {
        let Control { song, link, .. } = &mut *self.engine.control();
        Timeline::of_transport(link.transport(), song.editor.song()).map(|(timeline, _)| timeline)
    }

    pub fn follow(
        &self,
        timeline: Timeline,
        time: f64,
        seen: Option<Requests>,
    ) -> Result<(), Error> {
        let mut control = self.engine.control();
        let heard = Some(Moment::from_frames(self.hearing(&control).frame_at(time)));
        let stamp = Stamp::Scripted { at: control.status().transport.now().into(), heard };
        control.perform(
            Action::Remote(Remote::Timeline(timeline.into(), seen).into()),
            When::Now,
            stamp,
        )
    }

    /// Returns a mark for [`has_rendered`](Self::has_rendered).
    pub fn mark(&self) -> u64 {
        self.engine.lock().link.sent()
    }

    /// Returns whether all that was performed before a mark has taken effect.
    pub fn has_rendered(&self, mark: u64) -> bool {
        self.engine.control().status().messages_taken >= mark
    }

    pub fn sound(&self, id: InstrumentId) -> Option<(InstrumentId, Arc<str>, Preset)> {
        let control = self.engine.lock();
        let found = control.instruments.sounds().find(|(own, ..)| *own == id);
        found.map(|(_, sound, preset)| (id, sound.name.clone(), preset.clone()))
    }

    /// Returns the id of an instrument's sound with a preset that is shared as this one is.
    pub fn find_sound(&mut self, name: &str, preset: &Preset) -> Option<InstrumentId> {
        let (mut control, wanted) = (self.engine.lock(), SharedPreset::of(preset));
        let own = control.instruments.sounds().filter(|(_, sound, _)| *sound.name == *name);
        let id = own.filter(|(.., it)| SharedPreset::of(it) == wanted).map(|(id, ..)| id).next()?;
        hold(&mut control, &mut self.used, [id].into_iter().collect());
        Some(id)
    }

    pub fn add_sound(&mut self, name: &Arc<str>, preset: &Preset) -> Result<(), Error> {
        let real = preset.is_stand_in().then(|| self.real_preset(&SharedPreset::of(preset)));
        let preset = real.flatten().unwrap_or_else(|| preset.clone());
        self.perform(Action::RemoteSound(name.clone(), preset.clone()))?;
        if preset.is_stand_in() {
            let (instrument, preset) = (name.clone(), preset.name().into());
            self.events.push(SessionEvent::MissingPreset { instrument, preset });
        }
        Ok(())
    }

    /// Returns the preset that another player has named, or a stand-in for it.
    pub fn find_preset(
        &self,
        wanted: &SharedPreset,
        audio: Option<Audio>,
    ) -> Result<Preset, Error> {
        if let Some(preset) = self.real_preset(wanted) {
            return Ok(preset);
        }
        let (made, is_kit) = match wanted {
            SharedPreset::Builtin(name) => (Preset::builtin(name).ok(), false),
            SharedPreset::Named { is_kit, .. } => (None, *is_kit),
            SharedPreset::Sampled { name, keys, .. } => {
                let audio =
                    audio.filter(|it| SharedPreset::fits(it) && self.has_room_for_samples());
                let sampling = audio.map(|audio| Sampling { audio, keys: keys.clone() });
                let preset = sampling.map(|it| Preset::sampled(name, it)).transpose()?;
                (preset, matches!(keys, SampledKeys::Sliced(_)))
            }
        };
        let kind = if is_kit { PresetKind::Kit } else { PresetKind::Keyboard };
        Ok(made.map_or_else(|| Preset::stand_in(wanted.name(), kind), Ok)?)
    }

    /// Replaces each stand-in whose preset the engine has been given meanwhile.
    pub fn replace_stand_ins(&self) {
        let control = self.engine.lock();
        let stand_ins = control.instruments.sounds().filter(|(.., it)| it.is_stand_in());
        let missing = Vec::from_iter(
            stand_ins.map(|(_, it, preset)| (it.name.clone(), SharedPreset::of(preset))),
        );
        drop(control);
        for (name, wanted) in missing {
            // If this is refused, the next poll tries again.
            let _ = self.real_preset(&wanted).map(|it| self.perform(Action::RemoteSound(name, it)));
        }
    }

    fn real_preset(&self, wanted: &SharedPreset) -> Option<Preset> {
        let control = self.engine.lock();
        let mut presets = control.instruments.sounds().map(|(.., preset)| preset);
        presets.find(|it| !it.is_stand_in() && SharedPreset::of(it) == *wanted).cloned()
    }

    fn has_room_for_samples(&self) -> bool {
        let control = self.engine.lock();
        let sampled = control.instruments.sounds().filter_map(|(.., preset)| preset.sampling());
        sampled.map(|it| it.audio.shared_memory().1).sum::<usize>() < MOST_SAMPLED_BYTES
    }
}

/// Returns the changes from one [shared song](Song::shared_part) to another. The settings of an
/// instrument that has lost its notes are private again, so they are not reset.
pub(super) fn changes(from: &Song, to: &Song) -> Delta {
    let mut delta = Delta::between(from, to);
    delta.keep_settings_of(to.instruments());
    delta
}

/// Returns a shared song with a delta applied.
pub(super) fn changed(song: Song, delta: &Delta) -> Song {
    song.changed_by(delta).shared_part()
}

fn hold(control: &mut Control, used: &mut InstrumentSet, sounds: InstrumentSet) {
    *used = *used | sounds;
    set_kept(control, control.remote.kept | sounds);
}

fn set_kept(control: &mut Control, sounds: InstrumentSet) {
    if sounds != control.remote.kept {
        // This sends nothing to the audio thread, so it is never refused.
        let _ = control.perform_now(Action::Remote(Remote::Keep(sounds).into()));
    }
}
