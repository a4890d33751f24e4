//! Converts a scheme index and a scheme list to a bank.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use super::{
    Role, Scheme,
    mes::{self, Pair},
    options::Options,
};
use crate::{
    Draft, Problem,
    draft::path_from,
    name::folded,
    resolve_path,
    ron_writer::{Entry, Value},
    text::{file_stem, folder_of},
};

/// The number of consecutive keys in the list that belong to one scheme.
const KEYS_PER_SCHEME: u32 = 100;

/// The name of the index file that lists the tables from sound ids to file names.
const SOUND_INDEX: &str = "snd_00index.mes";

struct Import<'a> {
    /// The list's folder, which file names are relative to.
    folder: &'a Path,
    bank: &'a Path,
    /// The file name of each sound id. The table is read when a line first names a sound by its id.
    sound_ids: Option<HashMap<u32, String>>,
    /// The names, ids and list keys that earlier schemes have used.
    names: HashSet<String>,
    ids: HashSet<u32>,
    used_keys: HashSet<u32>,
    draft: Draft,
}

/// Converts a `schemeindex.mes` and its `schemelist.mes` to a bank that will be saved at `bank`.
///
/// A line whose file is absent is kept, with a warning, and plays once the file is there.
pub fn import_schemes(
    index: impl AsRef<Path>,
    list: impl AsRef<Path>,
    bank: impl AsRef<Path>,
) -> Result<Draft, Problem> {
    let (index, list, bank) = (index.as_ref(), list.as_ref(), bank.as_ref());
    let mut import = Import {
        folder: folder_of(list),
        bank,
        sound_ids: None,
        names: HashSet::new(),
        ids: HashSet::new(),
        used_keys: HashSet::new(),
        draft: Draft::default(),
    };
    let (entries, mut lines) = (import.pairs(index)?, import.pairs(list)?);
    lines.sort_by_key(|line| line.key);
    if entries.len() > Scheme::MAX_IN_BANK {
        let cause = format!("over the limit of {} schemes", Scheme::MAX_IN_BANK);
        return Err(Problem::in_file(index, cause));
    }

    let mut schemes = Vec::new();
    for entry in &entries {
        schemes.extend(import.scheme(entry, &lines)?);
    }
    if schemes.is_empty() {
        let cause = "no schemes, such as {1}{Cellar #100}; the index comes before the list";
        return Err(Problem::in_file(index, cause));
    }
    let strays = lines.iter().filter(|line| !import.used_keys.contains(&line.key));
    import.draft.left_out.extend(strays.map(|line| line.problem("a line that is in no scheme")));
    import.draft.write(&file_stem(bank), Entry::default().with("schemes", schemes));
    Ok(import.draft)
}

impl Import<'_> {
    /// Reads the pairs of the index or the list. Key 0 is a placeholder in both files, and is
    /// dropped.
    fn pairs(&mut self, path: &Path) -> Result<Vec<Pair>, Problem> {
        self.draft.inputs.push(path.into());
        let mut pairs = mes::read(path, &mut self.draft.left_out)?;
        pairs.retain(|pair| pair.key != 0);
        let mut keys = HashSet::new();
        for pair in pairs.iter().filter(|pair| !keys.insert(pair.key)) {
            self.warn(pair, format!("key {} is repeated; both entries are kept", pair.key));
        }
        Ok(pairs)
    }

    /// Converts an entry in the index to a scheme, with the `lines` that belong to it. `lines` must
    /// be sorted by key.
    fn scheme(&mut self, entry: &Pair, lines: &[Pair]) -> Result<Option<Entry>, Problem> {
        let Some((name, first)) = name_and_first_key(&entry.value) else {
            self.draft.left_out.push(entry.problem("a scheme with no `#` and first key"));
            return Ok(None);
        };
        let own = lines[lines.partition_point(|line| line.key < first)..].iter();
        let own: Vec<_> = own.take_while(|line| line.key - first < KEYS_PER_SCHEME).collect();
        if own.len() > Scheme::MAX_LINES {
            return Err(entry.problem(format!("over the limit of {} lines", Scheme::MAX_LINES)));
        }
        if own.is_empty() {
            self.warn(entry, format!("the list has no lines for it, from key {first}"));
        }
        self.used_keys.extend(own.iter().map(|line| line.key));
        let mut name = if name.is_empty() { format!("scheme {}", entry.key) } else { name.into() };
        while !self.names.insert(folded(&name).collect()) {
            name = format!("{name} {}", self.names.len() + 1);
            self.warn(entry, format!("its name is taken, so it is called \"{name}\""));
        }
        let id = self.ids.insert(entry.key).then(|| Value::number(entry.key));
        let scheme = Entry::default().with("name", name).with_some("id", id);
        Ok(Some(scheme.with("lines", self.lines(&own))))
    }

    fn lines(&mut self, pairs: &[&Pair]) -> Vec<Entry> {
        let (mut lines, mut roles) = (Vec::new(), Vec::new());
        for pair in pairs {
            let (sound, options) = Options::read(&pair.value);
            let role = options.role();
            options.ignored.iter().for_each(|cause| self.warn(pair, cause));
            let file = if role.is_combat() && roles.contains(&role) {
                Err(format!("a second `{role:?}` in one scheme"))
            } else {
                self.file_name(sound)
            };
            match file {
                Ok(file) => {
                    lines.push(self.line(pair, &file, &options));
                    roles.push(role);
                }
                Err(cause) => self.draft.left_out.push(pair.problem(cause)),
            }
        }
        lines
    }

    fn line(&mut self, pair: &Pair, file: &str, options: &Options) -> Entry {
        let path = resolve_path(self.folder, file).unwrap_or_else(|problem| {
            self.warn(pair, format!("sound \"{file}\": {}", problem.cause));
            self.folder.join(file)
        });
        // The game that this format comes from distinguishes music from ambience only by its
        // folder.
        let is_music = file.split('/').rev().skip(1).any(|part| part.eq_ignore_ascii_case("music"));
        let needs_bus = is_music && matches!(options.role(), Role::Loop | Role::Ambient { .. });
        let line = Entry::default().with("file", path_from(self.bank, &path));
        self.draft.inputs.push(path);
        line.join(options.fields())
            .with_some("bus", needs_bus.then(|| Value::Plain("Music".into())))
    }

    /// Returns the name of a line's file, with forward slashes and an extension.
    fn file_name(&mut self, sound: &str) -> Result<String, String> {
        let id = sound.strip_prefix('#').and_then(|id| id.trim_end_matches('#').parse().ok());
        let name = match id {
            None => sound.to_owned(),
            Some(id) => self.file_of(id).ok_or_else(|| {
                format!("sound {sound}, which is in none of the files that {SOUND_INDEX} lists")
            })?,
        };
        let name = name.replace('\\', "/");
        let extension = if Path::new(&name).extension().is_none() { ".wav" } else { "" };
        Ok(format!("{}{extension}", name.trim_start_matches('/')))
    }

    fn file_of(&mut self, id: u32) -> Option<String> {
        if self.sound_ids.is_none() {
            let tables = self.table(SOUND_INDEX);
            let sounds = tables.iter().flat_map(|table| self.table(&table.value));
            self.sound_ids = Some(sounds.map(|sound| (sound.key, sound.value)).collect());
        }
        self.sound_ids.as_ref()?.get(&id).cloned()
    }

    fn table(&mut self, name: &str) -> Vec<Pair> {
        let path = resolve_path(self.folder, name);
        self.draft.inputs.extend(path.clone());
        let pairs = path.and_then(|path| mes::read(&path, &mut self.draft.left_out));
        pairs.map_err(|problem| self.draft.warnings.push(problem)).unwrap_or_default()
    }

    fn warn(&mut self, pair: &Pair, cause: impl std::fmt::Display) {
        self.draft.warnings.push(pair.problem(cause));
    }
}

/// Splits an index entry such as `Cellar #200` into the scheme's name and its first key in the
/// list.
fn name_and_first_key(entry: &str) -> Option<(&str, u32)> {
    let (name, rest) = entry.rsplit_once('#')?;
    Some((name.trim(), rest.split_whitespace().next()?.parse().ok()?))
}
