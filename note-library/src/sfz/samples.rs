//! Finds each region's sample, and works out the settings that depend on it: the root key and the
//! loop.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
    path::{Path, PathBuf},
};

use loop_core::Key;

use super::region::{LoopMode, Region};
use crate::{
    Draft, Looping, RootKey, SampleReader, decode::Trim, name::key_numbered, resolve_path,
    zone::TUNE,
};

pub(super) struct Playable {
    pub region: Region,
    pub path: PathBuf,
    pub root: Option<Key>,
    /// The tuning in cents.
    pub tune: f64,
    pub looping: Looping,
    pub trim: Trim,
}

/// The information in a sample file's header.
struct Header {
    path: PathBuf,
    frames: usize,
    sustain_loop: Option<Range<usize>>,
    root_key: Option<RootKey>,
}

pub(super) fn find(regions: Vec<Region>, folder: &Path, draft: &mut Draft) -> Vec<Playable> {
    let mut headers = HashMap::new();
    let mut playable = Vec::new();
    for region in regions {
        let Some(name) = &region.sample else {
            region.leave_out("it has no sample", draft);
            continue;
        };
        let header = headers.entry(name.clone()).or_insert_with(|| open(folder, name, draft));
        match header
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|header| resolve_region(&region, header))
        {
            Ok(found) => playable.push(found),
            Err(cause) => region.leave_out(format!("sample \"{name}\": {cause}"), draft),
        }
    }
    playable
}

/// If none of the samples exists, returns a clause for the error message. The clause gives their
/// number, and names a folder that is missing if there is one.
pub(super) fn missing_clause(regions: &[Region], folder: &Path) -> Option<String> {
    let names: BTreeSet<&str> = regions.iter().filter_map(|it| it.sample.as_deref()).collect();
    let is_missing = |name: &&str| {
        !name.starts_with('*')
            && resolve_path(folder, name).is_err_and(|it| it.cause.starts_with("no such file"))
    };
    if names.is_empty() || !names.iter().all(is_missing) {
        return None;
    }
    let mut folders = names.iter().filter_map(|name| Some(name.rsplit_once(['/', '\\'])?.0));
    let missing =
        folders.find(is_missing).map(|name| format!(", and there is no folder \"{name}\""));
    let count = names.len();
    Some(format!(": samples are missing ({count} of {count}){}", missing.unwrap_or_default()))
}

fn open(folder: &Path, name: &str, draft: &mut Draft) -> Result<Header, String> {
    if name.starts_with('*') {
        return Err("generated sounds are not imported".into());
    }
    let path = resolve_path(folder, name).map_err(|problem| problem.cause)?;
    draft.inputs.push(path.clone());
    let reader = SampleReader::from_file(&path, None).map_err(|problem| problem.cause)?;
    draft.warn_of(&path, &reader);
    let (sustain_loop, root_key) = (reader.sustain_loop(), reader.root_key());
    Ok(Header { path, frames: reader.frames(), sustain_loop, root_key })
}

fn resolve_region(region: &Region, header: &Header) -> Result<Playable, String> {
    let (root, sharp_by) = match (region.root, header.root_key) {
        (Some(root), _) => (root, 0.0),
        (None, Some(RootKey { key, cents })) => (key.get().into(), cents.into()),
        (None, None) => return Err("pitch_keycenter=sample, but it holds no root key".into()),
    };
    let root = key_numbered(root).ok_or("its root key is outside MIDI's keys")?;
    let tune = region.tune + 100.0 * region.transpose - sharp_by;
    if !TUNE.contains(&(tune as f32)) {
        return Err("it is tuned by more than four octaves".into());
    }
    let (root, looping) = (region.tracks_keys.then_some(root), looping(region, header)?);
    let trim = trim(region, &looping, header)?;
    Ok(Playable { region: region.clone(), path: header.path.clone(), root, tune, looping, trim })
}

/// Returns the range of the file that the region plays. The range is widened to include a loop that
/// starts or ends outside it.
fn trim(region: &Region, looping: &Looping, header: &Header) -> Result<Trim, String> {
    let mut played =
        region.offset..region.end.map_or(header.frames, |last| last.min(header.frames - 1) + 1);
    if played.is_empty() {
        return Err("its offset is past its end".into());
    }
    if *looping != Looping::Whole
        && region.loop_mode != Some(LoopMode::OneShot)
        && let Some(repeated) = looping.frames_of(header.frames, header.sustain_loop.clone())
    {
        played = played.start.min(repeated.start)..played.end.max(repeated.end);
    }
    Ok(Trim { offset: played.start, end: Some(played.end).filter(|end| *end < header.frames) })
}

fn looping(region: &Region, header: &Header) -> Result<Looping, String> {
    let own = header.sustain_loop.clone();
    match (region.loop_mode, region.loop_start, region.loop_end) {
        (Some(LoopMode::Off), ..) if own.is_some() => Ok(Looping::Off),
        (Some(LoopMode::On), None, None) if own.is_none() => Ok(Looping::Whole),
        (Some(LoopMode::Off | LoopMode::OneShot), ..) | (_, None, None) => Ok(Looping::FromSample),
        (None, _, None | Some(0)) if own.is_none() => Ok(Looping::FromSample),
        (_, start, last) => {
            let own = own.unwrap_or(0..header.frames);
            let end = last.map_or(own.end, |last| last.min(header.frames - 1) + 1);
            match start.unwrap_or(own.start)..end {
                frames if frames.is_empty() => Err("its loop starts after it ends".into()),
                frames => Ok(Looping::Frames(frames)),
            }
        }
    }
}
