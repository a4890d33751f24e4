//! Checks that the source tree keeps to its documented design.
//!
//! Each folder of `loop-core` and `loop-audio` says in its `mod.rs` which thread runs it and which
//! folders it imports. A folder may use the folders that it lists, any folder that they may use,
//! and the files in the crate's root.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

/// A module's path within its crate, such as `["render", "sampler", "voice"]`.
type Module = Vec<String>;
type Graph<T> = BTreeMap<T, BTreeSet<T>>;

const CRATES: [&str; 2] = ["loop-core", "loop-audio"];

struct SourceFile {
    path: PathBuf,
    module: Module,
    text: String,
}

impl SourceFile {
    /// Returns the file's code, without its comments and its tests.
    fn code(&self) -> String {
        let code = self.text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        code.lines().map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join(" ")
    }

    fn is_folder(&self) -> bool {
        self.path.ends_with("mod.rs")
    }

    /// Returns the folder directly under `src` that holds the file, or `None` for a file in `src`.
    fn folder(&self) -> Option<&str> {
        (self.is_folder() || self.module.len() > 1).then(|| &*self.module[0])
    }

    /// Returns the header's text after a label such as `Thread:`, up to the end of that sentence.
    fn declared(&self, label: &str) -> String {
        let header: Vec<_> = self.text.lines().map_while(|line| line.strip_prefix("//!")).collect();
        let header = header.concat();
        let after = header.split(label).nth(1);
        let after = after.unwrap_or_else(|| panic!("{} lacks \"{label}\"", self.path.display()));
        after.split('.').next().unwrap().trim().into()
    }

    /// Returns every path in the code that starts with `crate` or `super`, made absolute.
    fn paths(&self) -> Vec<Module> {
        let code = self.code();
        let starts = code.match_indices("crate::").chain(code.match_indices("super::"));
        let starts = starts.filter(|&(at, _)| !code[..at].ends_with("::"));
        let mut paths = vec![];
        starts.for_each(|(at, _)| _ = expand(&code[at..], self.module.clone(), &mut paths));
        paths
    }
}

/// Reads one path, which may branch in braces, into `paths`. Returns the text after it.
fn expand<'a>(text: &'a str, mut path: Module, paths: &mut Vec<Module>) -> &'a str {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        loop {
            rest = rest.trim_start_matches([',', ' ']);
            match rest.strip_prefix('}') {
                Some(after) => return after,
                None => rest = expand(rest, path.clone(), paths),
            }
        }
    }
    let is_name = |c: char| c.is_alphanumeric() || "_*".contains(c);
    let (name, rest) = text.split_at(text.find(|c| !is_name(c)).unwrap_or(text.len()));
    match name {
        "crate" => path.clear(),
        "super" => _ = path.pop(),
        name => path.push(name.into()),
    }
    rest.strip_prefix("::").map(|rest| expand(rest, path.clone(), paths)).unwrap_or_else(|| {
        paths.push(path);
        rest
    })
}

/// Returns the source files of a crate, apart from those that hold only tests.
fn sources(name: &str) -> Vec<SourceFile> {
    fn walk(folder: &Path, module: &Module, files: &mut Vec<SourceFile>) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let stem = path.file_stem().unwrap().to_str().unwrap().to_owned();
            let own = (!["mod", "lib"].contains(&&*stem)).then_some(stem.clone());
            let module = module.iter().cloned().chain(own).collect();
            if stem == "tests" {
                continue;
            } else if path.is_dir() {
                walk(&path, &module, files);
            } else if path.extension().is_some_and(|it| it == "rs") {
                let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
                files.push(SourceFile { path, module, text });
            }
        }
    }
    let mut files = vec![];
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    walk(&repository.join(name).join("src"), &vec![], &mut files);
    files
}

fn top_folders(files: &[SourceFile]) -> impl Iterator<Item = (&str, &SourceFile)> {
    let headers = files.iter().filter(|file| file.is_folder() && file.module.len() == 1);
    headers.map(|file| (&*file.module[0], file))
}

/// Returns every node that can be reached from `start` in one step or more.
fn reachable<T: Ord + Clone>(graph: &Graph<T>, start: &T) -> BTreeSet<T> {
    let (mut found, mut next) = (BTreeSet::new(), vec![start.clone()]);
    while let Some(node) = next.pop() {
        let targets = graph.get(&node).into_iter().flatten();
        next.extend(targets.filter(|&target| found.insert(target.clone())).cloned());
    }
    found
}

#[test]
fn each_folder_uses_only_the_root_and_the_folders_that_it_says_it_imports() {
    for files in CRATES.map(sources) {
        let imports = |header: &SourceFile| {
            header.declared("Imports:").split('`').skip(1).step_by(2).map(String::from).collect()
        };
        let declared: Graph<String> =
            top_folders(&files).map(|(name, header)| (name.into(), imports(header))).collect();
        // `lib.rs` re-exports from every folder, so a path through it would hide an import.
        let in_root = files.iter().filter(|file| file.folder().is_none());
        let root_code: String = in_root.map(SourceFile::code).collect();
        let is_in_root = |name: &str| {
            let kinds = ["struct", "enum", "mod"].map(|kind| format!("{kind} {name}"));
            let ends = [" ", "(", ";"];
            kinds.iter().any(|it| ends.iter().any(|end| root_code.contains(&format!("{it}{end}"))))
        };
        for file in &files {
            let Some(folder) = file.folder() else { continue };
            let allowed = reachable(&declared, &folder.into());
            assert!(!allowed.contains(folder), "the imports of {folder} lead back to it");
            for path in file.paths() {
                let is_allowed = match declared.contains_key(&path[0]) {
                    true => path[0] == folder || allowed.contains(&path[0]),
                    false => is_in_root(&path[0]),
                };
                assert!(is_allowed, "{} may not use {}", file.path.display(), path.join("::"));
            }
        }
    }
}

#[test]
fn no_two_folders_at_any_depth_import_each_other() {
    for files in CRATES.map(sources) {
        let folders: BTreeSet<_> =
            files.iter().filter(|file| file.is_folder()).map(|file| &file.module[..]).collect();
        let mut graph = Graph::<Module>::new();
        for (from, to) in files.iter().flat_map(|it| it.paths().into_iter().map(move |to| (it, to)))
        {
            // The import counts as an edge between the two sibling modules where the paths diverge.
            let shared = from.module.iter().zip(&to).take_while(|(a, b)| a == b).count();
            if let (Some(from), Some(to)) = (from.module.get(..=shared), to.get(..=shared))
                && folders.contains(from)
                && folders.contains(to)
            {
                graph.entry(from.into()).or_default().insert(to.into());
            }
        }
        assert!(graph.len() > 4, "the imports were not found");
        for folder in graph.keys() {
            let others = reachable(&graph, folder);
            assert!(!others.contains(folder), "{folder:?} is in a cycle among {others:?}");
        }
    }
}

#[test]
fn at_most_five_files_lie_in_the_root_and_each_folder_says_its_job() {
    for files in CRATES.map(sources) {
        let in_root: Vec<_> =
            files.iter().filter(|file| file.folder().is_none()).map(|file| &file.path).collect();
        assert!(in_root.len() <= 5, "{in_root:?}");
        for file in files.iter().filter(|file| file.is_folder()) {
            assert!(file.text.starts_with("//!"), "{} has no header", file.path.display());
        }
    }
}

#[test]
fn no_folder_that_the_audio_thread_runs_turns_off_the_real_time_lints() {
    for files in CRATES.map(sources) {
        let root = files.iter().find(|file| file.module.is_empty()).unwrap().code();
        let lints = root.split("#![deny(").nth(1).unwrap().split(')').next().unwrap();
        let lints: Vec<_> = lints.split(',').map(str::trim).collect();
        assert!(lints.contains(&"clippy::disallowed_types") && lints.contains(&"clippy::panic"));

        let is_real_time =
            |header: &SourceFile| ["audio", "any"].contains(&&*header.declared("Thread:"));
        let real_time: Vec<_> = top_folders(&files).filter(|(_, it)| is_real_time(it)).collect();
        assert!(real_time.len() >= 4);
        for file in
            files.iter().filter(|it| real_time.iter().any(|real| it.folder() == Some(real.0)))
        {
            // A single function may allow a lint, with a reason. A whole file or folder may not.
            let code = file.code();
            let allowed = code.split("#![").skip(1).map(|rest| rest.split(']').next().unwrap());
            let is_excused =
                allowed.into_iter().any(|it| lints.iter().any(|lint| it.contains(lint)));
            assert!(!is_excused, "{} turns off a real-time lint", file.path.display());
        }
    }
}

#[test]
fn only_the_default_clock_and_the_threads_that_wait_on_the_system_read_its_time() {
    let may_read = ["link/host_time.rs", "load/stream/worker.rs"];
    for file in CRATES.into_iter().flat_map(sources) {
        let is_excused =
            file.folder() == Some("device") || may_read.iter().any(|it| file.path.ends_with(it));
        let reads = ["Instant::now", ".elapsed()", "SystemTime"].map(|it| file.code().contains(it));
        assert!(is_excused || !reads.contains(&true), "{} reads a clock", file.path.display());
    }
}

/// These crates have `test = false`, so a unit test in one of them would never run.
#[test]
fn the_crates_that_build_no_unit_tests_have_none() {
    for file in ["note-library", "hosts/cli", "presets", "tests"].into_iter().flat_map(sources) {
        assert!(!file.text.contains("#[cfg(test)]"), "{} has unit tests", file.path.display());
    }
}
