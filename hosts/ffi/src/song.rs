//! Opening, saving and listing the song.

use std::ffi::c_char;

use loop_audio::{Recording, Section, SongFile};

use crate::{
    engine::hosted,
    handles::{LwEngine, LwName},
    looper::looper_at,
    pointers::{Out, OutList, text},
    status::{LwStatus, guard},
};

/// One of the song's sections.
#[repr(C)]
pub struct LwSectionInfo {
    /// What it is called.
    pub name: LwName,
    /// The bars in its cycle.
    pub bars: u32,
    /// The beats in each bar.
    pub beats: u32,
}

/// One of the song's recordings.
#[repr(C)]
pub struct LwRecordingInfo {
    /// Its label, which may be empty.
    pub name: LwName,
    /// The section that holds it.
    pub section: LwName,
    /// Its number.
    pub id: u32,
    /// How many notes it has.
    pub notes: u32,
    /// Its linear gain.
    pub volume: f32,
    /// Its place from -1 (left) to 1.
    pub pan: f32,
    /// Whether it is muted.
    pub muted: bool,
    /// Whether it is solo.
    pub solo: bool,
}

/// Stops, and starts over with a song file and its instruments. If that fails, the song plays on.
/// If there is unsaved work, undo brings it back.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_load(engine: LwEngine, path: *const c_char) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.load(text(path)?)?))
}

/// Like `lw_song_load`, for a song from someone else: it may name no file outside its own folder.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_load_confined(engine: LwEngine, path: *const c_char) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.open(SongFile::load_confined(text(path)?)?)?))
}

/// Like `lw_song_load_confined`, from a song's text, as if that were the file `path`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_parse(
    engine: LwEngine,
    song: *const c_char,
    path: *const c_char,
) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.open(SongFile::parse(text(song)?, text(path)?)?)?))
}

/// Saves the song, with all that has been played into a take so far. A failure or a crash leaves
/// an existing file as it was.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_save(engine: LwEngine, path: *const c_char) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.save(text(path)?)?))
}

/// Gives whether there are recordings that no file holds as they are.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_has_unsaved_work(
    engine: LwEngine,
    unsaved: *mut bool,
) -> LwStatus {
    guard(|| Out::new(unsaved)?.set(looper_at(engine)?.has_unsaved_work()))
}

/// Lists the sections. `count` gets how many there are, which may be over `capacity`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_sections(
    engine: LwEngine,
    sections: *mut LwSectionInfo,
    capacity: u32,
    count: *mut u32,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (hosted(engine)?, OutList::new(sections, capacity, count)?);
        out.set(hosted.engine.looper().song().sections().iter().map(|section| {
            let (name, cycle) = (hosted.name(section.name())?, section.cycle());
            Ok(LwSectionInfo { name, bars: cycle.bars.get(), beats: cycle.meter.beats().into() })
        }))
    })
}

/// Lists all recordings. `count` gets how many there are, which may be over `capacity`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_recordings(
    engine: LwEngine,
    recordings: *mut LwRecordingInfo,
    capacity: u32,
    count: *mut u32,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (hosted(engine)?, OutList::new(recordings, capacity, count)?);
        let describe = |section: &Section, recording: &Recording| {
            Ok(LwRecordingInfo {
                name: hosted.name(&recording.name)?,
                section: hosted.name(section.name())?,
                id: recording.id.0,
                notes: recording.notes().len() as u32,
                volume: recording.mix.volume.get(),
                pan: recording.mix.pan.get(),
                muted: recording.mix.muted,
                solo: recording.mix.solo,
            })
        };
        out.set(hosted.engine.looper().song().sections().iter().flat_map(|section| {
            section.recordings().iter().map(move |recording| describe(section, recording))
        }))
    })
}
