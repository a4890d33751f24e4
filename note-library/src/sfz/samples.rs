//! Finds the files and the generated sounds that regions name. Each is looked for only once.

use std::{
    collections::HashMap,
    ops::Range,
    path::{Path, PathBuf},
    rc::Rc,
};

use unicode_normalization::UnicodeNormalization;

use crate::{
    Draft, Problem, RootKey, SampleReader, draft::path_from, resolve_path, text::match_name,
};

/// A sound that an SFZ player makes by itself.
pub struct Generator {
    /// The name without its `*`, which is also the recipe's name.
    pub name: &'static str,
    pub recipe: &'static str,
    /// The gain that brings the recipe to a player's level.
    pub gain: f64,
}

pub const SILENCE: Generator = Generator {
    name: "silence",
    recipe: "Hit(parts: [(source: Tone(440), decay: 0.001)])",
    gain: 0.0,
};

const GENERATORS: &[Generator] = &[
    SILENCE,
    Generator { name: "sine", recipe: "Wave(Harmonics([1]))", gain: 3.536 },
    Generator { name: "triangle", recipe: "Wave(Triangle)", gain: 2.887 },
    Generator { name: "tri", recipe: "Wave(Triangle)", gain: 2.887 },
    Generator { name: "saw", recipe: "Wave(Saw)", gain: 2.357 },
    Generator { name: "square", recipe: "Wave(Pulse(0.5))", gain: 4.082 },
    Generator {
        name: "noise",
        // The second part makes up for the top octave, which a recipe's own filter cuts short.
        recipe: "Loop(seconds: 3, parts: [(source: Noise(20, 19000), hold: 3, decay: 0.001), \
            (source: Noise(15000, 19000), hold: 3, decay: 0.001, gain: 0.9)])",
        gain: 2.14,
    },
];

#[derive(Clone)]
pub enum Audio {
    File(Rc<SampleFile>),
    Generated(&'static Generator),
}

/// The facts in a sample file's header.
pub struct SampleFile {
    /// The path by which the preset refers to the file.
    pub path: String,
    pub frames: usize,
    pub is_stereo: bool,
    pub sustain_loop: Option<Range<usize>>,
    pub root_key: Option<RootKey>,
}

impl Generator {
    pub fn is_pitched(&self) -> bool {
        self.recipe.starts_with("Wave")
    }
}

pub struct Samples<'a> {
    folder: &'a Path,
    preset: &'a Path,
    /// The audio of each name, or `None` if it cannot be played.
    known: HashMap<String, Option<Audio>>,
    /// The folders that have been searched. Many SFZ files have every name in the wrong case, and
    /// listing the folder again for each would take quadratic time.
    listings: HashMap<String, Option<Listing>>,
    /// The names that no file has.
    missing: Vec<String>,
}

/// A folder's path, and the names in it, keyed by their folded forms.
type Listing = (PathBuf, HashMap<String, Vec<String>>);

impl<'a> Samples<'a> {
    pub fn new(folder: &'a Path, preset: &'a Path) -> Self {
        let (known, listings, missing) = Default::default();
        Self { folder, preset, known, listings, missing }
    }

    /// Returns the audio that `sample=` names. A fault is added to the draft once for each name.
    pub fn find(&mut self, default_path: &str, sample: &str, draft: &mut Draft) -> Option<Audio> {
        let folder = default_path.trim_end_matches(['/', '\\']);
        let stands_alone = folder.is_empty() || sample.starts_with('*');
        let name = if stands_alone { sample.into() } else { format!("{folder}/{sample}") };
        let name = name.replace('\\', "/");
        if let Some(known) = self.known.get(&name) {
            return known.clone();
        }
        let audio = self.open(&name, draft).map_err(|problem| draft.left_out.push(problem)).ok();
        self.known.insert(name, audio.clone());
        audio
    }

    /// If none of the samples exists, returns a clause for the error message. The clause gives
    /// their number, and says where the first was looked for.
    pub fn all_missing(&self) -> Option<String> {
        let (first, count) = (self.missing.first()?, self.missing.len());
        let problem =
            resolve_path(self.folder, first).err().filter(|_| count == self.known.len())?;
        let folder = first.rsplit_once('/').map(|(folder, _)| folder);
        let folder = folder.filter(|folder| resolve_path(self.folder, folder).is_err());
        let folder = folder.map(|name| format!(", and there is no folder \"{name}\""));
        let folder = folder.unwrap_or_default();
        Some(format!(": samples are missing ({count} of {count}){folder}; {problem}"))
    }

    fn open(&mut self, name: &str, draft: &mut Draft) -> Result<Audio, Problem> {
        if let Some(wanted) = name.strip_prefix('*') {
            let found = GENERATORS.iter().find(|it| it.name.eq_ignore_ascii_case(wanted));
            let unknown = || Problem::in_file(name, "no generated sound has this name");
            return found.map(Audio::Generated).ok_or_else(unknown);
        }
        let path = self.resolve(name).map_err(|cause| {
            self.missing.push(name.into());
            Problem::in_file(self.folder.join(name), cause)
        })?;
        draft.inputs.push(path.clone());
        let reader = SampleReader::from_file(&path, None)?;
        draft.warn_of(&path, &reader);
        Ok(Audio::File(Rc::new(SampleFile {
            path: path_from(self.preset, &path),
            frames: reader.frames(),
            is_stereo: reader.channels() > 1,
            sustain_loop: reader.sustain_loop(),
            root_key: reader.root_key(),
        })))
    }

    fn resolve(&mut self, name: &str) -> Result<PathBuf, String> {
        if self.folder.join(name).exists() {
            return Ok(self.folder.join(name));
        }
        let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
        let listing =
            self.listings.entry(folder.into()).or_insert_with(|| list(self.folder, folder));
        let (folder, names) = listing.as_ref().ok_or("no such file")?;
        let alike = names.get(&fold(file)).cloned().unwrap_or_default();
        Ok(folder.join(match_name(alike, file, name)?))
    }
}

fn list(base: &Path, written: &str) -> Option<Listing> {
    let folder = resolve_path(base, written).ok()?;
    let mut names = HashMap::<_, Vec<_>>::new();
    for entry in Path::new(".").join(&folder).read_dir().ok()?.flatten() {
        if let Ok(name) = entry.file_name().into_string() {
            names.entry(fold(&name)).or_default().push(name);
        }
    }
    Some((folder, names))
}

fn fold(name: &str) -> String {
    name.to_lowercase().nfd().collect()
}
