//! Resolves the paths that are written in files, and makes the relative paths to write there.

use std::path::{Component, Path, PathBuf, Prefix, absolute};

use unicode_normalization::UnicodeNormalization;

use crate::{Problem, name::closest};

/// Finds the file that a path written in a file refers to, as Windows would. Backslashes separate
/// folders, and a name matches in another letter case if there is no exact match. A name also
/// matches if its accents are stored apart from their letters, as on macOS.
///
/// This fails if several files differ only in case, or if there is no such file. The error says
/// where the file was looked for.
pub fn resolve_path(base_dir: impl AsRef<Path>, written: &str) -> Result<PathBuf, Problem> {
    resolve_checked(base_dir.as_ref(), written, |_| Ok(()))
}

/// The start of the error's cause when a path leads to no file.
pub(super) const NO_SUCH_FILE: &str = "no such file";

/// Resolves a path like [`resolve_path`], but lets `check` refuse the file or any folder on the way
/// to it.
pub(crate) fn resolve_checked(
    base_dir: &Path,
    written: &str,
    check: impl Fn(&Path) -> Result<(), String>,
) -> Result<PathBuf, Problem> {
    let relative = PathBuf::from(written.replace('\\', "/"));
    let problem = |cause| Problem::in_file(base_dir.join(&relative), cause);
    let mut found = base_dir.to_path_buf();
    for part in relative.components() {
        if found.join(part).exists() {
            found.push(part);
        } else {
            let wanted = part.as_os_str().to_string_lossy();
            found.push(match_in_folder(&found, &wanted, written).map_err(problem)?);
        }
        check(&found).map_err(problem)?;
    }
    Ok(found)
}

fn match_in_folder(folder: &Path, wanted: &str, written: &str) -> Result<String, String> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    match_name(names, wanted, written).map_err(|cause| {
        // A relative path would leave the reader to guess the working directory.
        let folder: PathBuf = real_dir(folder).components().collect();
        format!("{cause}; looked for \"{wanted}\" in {}", without_verbatim_prefix(&folder))
    })
}

/// Returns the name in a folder that matches `wanted`, which is one component of the path
/// `written`.
pub(crate) fn match_name(
    names: impl IntoIterator<Item = String>,
    wanted: &str,
    written: &str,
) -> Result<String, String> {
    let fold = |name: &str| name.to_lowercase().nfd().collect::<String>();
    let folded = fold(wanted);
    let (mut matches, mut others): (Vec<_>, Vec<_>) =
        names.into_iter().partition(|name| fold(name) == folded);
    if matches.iter().any(|name| name == wanted) {
        return Ok(wanted.into());
    }
    if matches.iter().any(|name| name.nfd().eq(wanted.nfd())) {
        matches.retain(|name| name.nfd().eq(wanted.nfd()));
    }
    match &matches[..] {
        [name] => Ok(name.clone()),
        [one, other, ..] => Err(format!("could be {one:?} or {other:?}")),
        // A control character suggests an unescaped backslash: "drums\tom.wav" holds a tab.
        [] if written.contains(char::is_control) => {
            Err(format!("{NO_SUCH_FILE}; a backslash starts an escape, so write / or \\\\"))
        }
        [] => {
            others.sort_unstable();
            let nearest = closest(wanted, others.iter().map(String::as_str));
            let hint = nearest.map(|name| format!("; the nearest name is \"{name}\""));
            Err(format!("{NO_SUCH_FILE}{}", hint.unwrap_or_default()))
        }
    }
}

/// Returns the path, with forward slashes, by which a file in `from_dir` refers to `to`.
///
/// The path is absolute if it would otherwise climb to the root, or cross between two Windows
/// drives or shares. Files that share no folder are not moved together, so a relative path would
/// soon break.
pub fn relative_path(from_dir: impl AsRef<Path>, to: impl AsRef<Path>) -> String {
    let (from, to) = (real_dir(from_dir.as_ref()), real_file(to.as_ref()));
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let shares_folder = from.components().take(shared).any(is_folder);
    if !shares_folder && !to.starts_with(&from) {
        return without_verbatim_prefix(&to).replace('\\', "/");
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(to.components().skip(shared));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// Returns whether a component names a folder. A network share is a folder on another machine.
fn is_folder(component: Component) -> bool {
    match component {
        Component::Prefix(it) => matches!(it.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..)),
        _ => matches!(component, Component::Normal(_)),
    }
}

/// Returns a path as people write it. On Windows, `canonicalize` turns `C:\kits` into `\\?\C:\kits`
/// and `\\host\kits` into `\\?\UNC\host\kits`, and neither of those works with forward slashes.
fn without_verbatim_prefix(path: &Path) -> String {
    let text = path.to_string_lossy();
    let Some(Component::Prefix(prefix)) = path.components().next() else { return text.into() };
    match prefix.kind() {
        Prefix::VerbatimDisk(_) => text.replacen(r"\\?\", "", 1),
        Prefix::VerbatimUNC(..) => text.replacen(r"\\?\UNC", r"\", 1),
        _ => text.into(),
    }
}

/// Returns a file's name without its extension.
pub(crate) fn file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Returns the folder that holds a file. The path is empty for the working directory.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// Works like [`real_dir`] for a file. If the file is itself a link, the link's name is kept.
///
/// Windows and macOS open a file in any letter case, and this gives the case that is on the disk.
fn real_file(file: &Path) -> PathBuf {
    file.canonicalize().ok().filter(|_| !file.is_symlink()).unwrap_or_else(|| {
        real_dir(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default())
    })
}

/// Makes a folder's path absolute, and resolves links in as much of it as exists. That is needed
/// because `..` leads to the parent of a link's target, and not to the parent of the link.
pub(crate) fn real_dir(dir: &Path) -> PathBuf {
    let dir = absolute(Path::new(".").join(dir)).unwrap_or_else(|_| dir.into());
    let real = dir
        .ancestors()
        .find_map(|known| Some(known.canonicalize().ok()?.join(dir.strip_prefix(known).ok()?)));
    real.unwrap_or(dir)
}
