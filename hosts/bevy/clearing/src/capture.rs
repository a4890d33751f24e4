//! `--capture`: writes the audio and the events to files. The clock advances by a fixed step for
//! each frame.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::Path,
    time::Duration,
};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_mod_xr::session::XrState;
use loopwood_bevy::{
    Loopwood, NoteHeard, OfflineAudio, Stick, Touched,
    loop_audio::{Recording, WavWriter, hands::TouchKind},
};

use crate::{surface::Surface, view::WindowCamera};

pub const FRAME: Duration = Duration::from_millis(50);

#[derive(Resource)]
pub struct Capture {
    audio: WavWriter<BufWriter<File>>,
    events: BufWriter<File>,
}

impl Capture {
    /// Creates the capture's files. Fails if that would overwrite an earlier capture.
    pub fn create(folder: &Path, sample_rate: u32) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let create = |name| File::create_new(folder.join(name)).map(BufWriter::new);
        Ok(Self {
            audio: WavWriter::new(create("audio.wav")?, 2, sample_rate)?,
            events: create("events.txt")?,
        })
    }
}

pub fn plugin(app: &mut App) {
    if app.world().contains_resource::<Capture>() {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        app.add_systems(Last, (surfaces, session, touches, notes, recordings, end_frame).chain());
    }
}

fn surfaces(
    mut capture: ResMut<Capture>,
    surfaces: Query<(&Name, &GlobalTransform), Added<Surface>>,
    camera: Single<(&Camera, &GlobalTransform), With<WindowCamera>>,
) -> Result {
    for (name, pose) in &surfaces {
        let (Vec3 { x, y, z }, front) = (pose.translation(), pose.up());
        write!(capture.events, "surface {name} {x} {y} {z} {} {} {}", front.x, front.y, front.z)?;
        let pixel = camera.0.world_to_viewport(camera.1, pose.translation()).unwrap_or(Vec2::NAN);
        writeln!(capture.events, " {:.0} {:.0}", pixel.x, pixel.y)?;
    }
    Ok(())
}

fn session(
    mut capture: ResMut<Capture>,
    state: If<Res<XrState>>,
    mut last: Local<Option<XrState>>,
    sticks: Query<(&Name, &GlobalTransform), With<Stick>>,
) -> Result {
    if last.replace(**state) != Some(**state) {
        writeln!(capture.events, "xr {:?}", **state)?;
    }
    for (name, pose) in &sticks {
        let Vec3 { x, y, z } = pose.translation();
        writeln!(capture.events, "tip {name} {x} {y} {z}")?;
    }
    Ok(())
}

fn touches(
    mut capture: ResMut<Capture>,
    mut touches: MessageReader<Touched>,
    names: Query<&Name>,
) -> Result {
    for touch in touches.read().filter(|touch| touch.kind != TouchKind::Release) {
        let stick = touch.stick.and_then(|stick| names.get(stick).ok());
        let by = stick.map_or("desk", Name::as_str);
        writeln!(capture.events, "touch {} {by}", names.get(touch.entity)?)?;
    }
    Ok(())
}

fn notes(mut capture: ResMut<Capture>, mut heard: MessageReader<NoteHeard>) -> Result {
    for note in heard.read().map(|heard| &heard.note).filter(|note| note.is_start()) {
        let source = if note.recording.is_some() { "replayed" } else { "live" };
        writeln!(
            capture.events,
            "{source} {} {} {}",
            note.instrument,
            note.key.get(),
            note.frame.0
        )?;
    }
    Ok(())
}

/// Lists the keys in each recording, when it is new or has changed.
fn recordings(
    mut capture: ResMut<Capture>,
    engine: Res<Loopwood>,
    mut known: Local<Vec<Recording>>,
) -> Result {
    let song = engine.looper().song();
    for recording in song.recordings().filter(|recording| !known.contains(recording)) {
        let keys: Vec<_> =
            recording.notes().iter().map(|note| note.key.get().to_string()).collect();
        writeln!(capture.events, "recording {} {}", recording.id.0, keys.join(" "))?;
    }
    *known = song.recordings().cloned().collect();
    Ok(())
}

/// Writes the frame's audio and flushes both files, so that they are valid however the program
/// ends.
fn end_frame(mut capture: ResMut<Capture>, mut audio: ResMut<OfflineAudio>) -> Result {
    capture.audio.write(&audio.samples)?;
    audio.samples.clear();
    capture.audio.flush()?;
    let rendered = capture.audio.frames();
    writeln!(capture.events, "frame {rendered}")?;
    Ok(capture.events.flush()?)
}
