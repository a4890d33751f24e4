use std::path::{Component, Path, PathBuf, absolute};

use crate::Problem;

/// Finds what a path written in a file refers to, as Windows would: backslashes separate folders,
/// and another letter case will do where the exact one does not exist.
///
/// Fails if there is no such file, or if several differ only in case.
pub fn resolve_path(base_dir: impl AsRef<Path>, written: &str) -> Result<PathBuf, Problem> {
    let relative = PathBuf::from(written.replace('\\', "/"));
    let exact = base_dir.as_ref().join(&relative);
    let mut found = base_dir.as_ref().to_path_buf();
    for part in relative.components() {
        if found.join(part).exists() {
            found.push(part);
            continue;
        }
        let wanted = part.as_os_str().to_string_lossy().to_lowercase();
        let entries = Path::new(".").join(&found).read_dir().into_iter().flatten().flatten();
        let mut matches = entries
            .map(|entry| entry.file_name())
            .filter(|name| name.to_string_lossy().to_lowercase() == wanted);
        let cause = match (matches.next(), matches.next()) {
            (Some(name), None) => {
                found.push(name);
                continue;
            }
            (Some(one), Some(other)) => format!("could be {one:?} or {other:?}"),
            // "drums\tom.wav" holds a tab.
            _ if written.contains(char::is_control) => {
                "no such file; a backslash starts an escape, so write / or \\\\".into()
            }
            _ => "no such file".into(),
        };
        return Err(Problem::in_file(exact, cause));
    }
    Ok(found)
}

/// The path to write in a file kept in `from_dir` so that it refers to `to`, with forward slashes.
///
/// It is absolute only if no relative path exists, as between two Windows drives.
pub fn relative_path(from_dir: impl AsRef<Path>, to: impl AsRef<Path>) -> String {
    let to = to.as_ref();
    let from = real_dir(from_dir.as_ref());
    let to = real_dir(to.parent().unwrap_or(to)).join(to.file_name().unwrap_or_default());
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return to.to_string_lossy().trim_start_matches(r"\\?\").replace('\\', "/");
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(to.components().skip(shared));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// Follows links as far as the folder exists, since `..` leaves a link's target, not the link.
fn real_dir(dir: &Path) -> PathBuf {
    let dir = absolute(Path::new(".").join(dir)).unwrap_or_else(|_| dir.into());
    let real = dir
        .ancestors()
        .find_map(|known| Some(known.canonicalize().ok()?.join(dir.strip_prefix(known).ok()?)));
    real.unwrap_or(dir)
}
