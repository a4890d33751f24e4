//! Opening, saving and listing the song.

use std::ffi::c_char;

use loop_audio::{Recording, Section, SongFile, note_library::RonFile};

use crate::{
    engine::{HostedEngine, hosted},
    handles::{LwEngine, LwName},
    looper::looper_at,
    pointers::{Out, OutList, text},
    status::{Failure, LwStatus, Outcome, guard},
};

/// One of the song's sections.
#[repr(C)]
pub struct LwSectionInfo {
    /// The section's name.
    pub name: LwName,
    /// The number of bars in the section's cycle.
    pub bars: u32,
    /// The number of beats in each bar.
    pub beats: u32,
}

/// One of the song's recordings.
#[repr(C)]
pub struct LwRecordingInfo {
    /// The recording's name, which may be empty.
    pub name: LwName,
    /// The name of the section that holds the recording.
    pub section: LwName,
    /// The name of the player who made the recording in a shared loop. Otherwise it is empty.
    pub author: LwName,
    /// The recording's id.
    pub id: u32,
    /// The number of notes.
    pub notes: u32,
    /// The linear gain.
    pub volume: f32,
    /// The pan, from -1 (left) to 1 (right).
    pub pan: f32,
    /// True if the recording is muted.
    pub muted: bool,
    /// True if the recording is soloed.
    pub solo: bool,
    /// True if the recording holds audio.
    pub has_audio: bool,
}

impl HostedEngine {
    /// Reads a song that is not an asset. It may still name presets that are.
    pub fn read_song(&self, file: RonFile) -> Outcome<SongFile> {
        Ok(SongFile::read(&file.with_assets(self.assets()))?)
    }

    fn open_song(&self, file: RonFile) -> Outcome {
        Ok(self.engine.looper().open(self.read_song(file)?)?)
    }
}

/// Stops the loop, and replaces the song with a song file and its instruments. If loading fails,
/// the old song keeps playing. Undo restores any unsaved work.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_load(engine: LwEngine, path: *const c_char) -> LwStatus {
    guard(|| hosted(engine)?.open_song(RonFile::read(text(path)?)?))
}

/// Loads a song that is one of the engine's assets, as `lw_song_load` does.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_load_asset(engine: LwEngine, path: *const c_char) -> LwStatus {
    guard(|| {
        let song = SongFile::load_from(hosted(engine)?.assets(), text(path)?)?;
        Ok(looper_at(engine)?.open(song)?)
    })
}

/// Loads an untrusted song as `lw_song_load` does. The song may not refer to any file outside its
/// own folder.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_load_confined(engine: LwEngine, path: *const c_char) -> LwStatus {
    guard(|| hosted(engine)?.open_song(RonFile::read_confined(text(path)?)?))
}

/// Loads a song as `lw_song_load_confined` does, but from the text `song`. The text is treated as
/// the contents of the file `path`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_parse(
    engine: LwEngine,
    song: *const c_char,
    path: *const c_char,
) -> LwStatus {
    guard(|| hosted(engine)?.open_song(RonFile::confined(text(path)?, text(song)?)))
}

/// Saves the song, including any take in progress. Its audio goes in a folder beside it. A failure
/// or a crash leaves an existing song unchanged.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_save(engine: LwEngine, path: *const c_char) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.save(text(path)?)?))
}

/// Works like `lw_song_save`, but the song still counts as unsaved.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_save_copy(engine: LwEngine, path: *const c_char) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.save_copy(text(path)?)?))
}

/// Gets a number that identifies the open song. It changes when another song is opened. If that
/// replaced unsaved work, undo brings back the old song with its number.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_number(engine: LwEngine, number: *mut u64) -> LwStatus {
    guard(|| Out::new(number)?.set(looper_at(engine)?.song_number()))
}

/// Works like `lw_song_save`, but does nothing unless the open song has this number. An autosave on
/// another thread needs this, so that it never writes one song over another. `saved` tells whether
/// it saved.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_save_if_open(
    engine: LwEngine,
    number: u64,
    path: *const c_char,
    saved: *mut bool,
) -> LwStatus {
    guard(|| Out::new(saved)?.set(looper_at(engine)?.save_if_open(number, text(path)?)?))
}

/// Copies the text that `lw_song_save` would write to `path`, as `lw_name_text` copies a name.
/// Nothing is written to `path`. Perform `MarkSaved` straight away, so that a later edit counts as
/// unsaved, and keep the text until you have stored it.
///
/// The text cannot hold audio. So this is refused if the song has audio that has not been saved
/// beside `path`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_text(
    engine: LwEngine,
    path: *const c_char,
    song: *mut c_char,
    capacity: u32,
    size: *mut u32,
) -> LwStatus {
    guard(|| {
        let out = OutList::new(song, capacity, size)?;
        let (song, path) = (looper_at(engine)?.song_file(), text(path)?);
        if !song.audio_paths(path).iter().all(|it| it.exists()) {
            return Err(Failure::refused(
                "the song has audio, which text cannot hold: save it to a file",
            ));
        }
        out.set_text(&song.to_text(path)?)
    })
}

/// Sets `unsaved` to true if the song has recordings, and has changed since it was opened or saved.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_song_has_unsaved_work(
    engine: LwEngine,
    unsaved: *mut bool,
) -> LwStatus {
    guard(|| Out::new(unsaved)?.set(looper_at(engine)?.has_unsaved_work()))
}

/// Lists the sections. `count` receives their total number, which may exceed `capacity`.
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

/// Lists all recordings. `count` receives their total number, which may exceed `capacity`.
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
                author: hosted.name(&recording.author)?,
                id: recording.id.0,
                notes: recording.note_count() as u32,
                volume: recording.mix.volume.get(),
                pan: recording.mix.pan.get(),
                muted: recording.mix.muted,
                solo: recording.mix.solo,
                has_audio: !recording.clips().is_empty(),
            })
        };
        out.set(hosted.engine.looper().song().sections().iter().flat_map(|section| {
            section.recordings().iter().map(move |recording| describe(section, recording))
        }))
    })
}
