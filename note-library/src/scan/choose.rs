//! Picks one of a folder's instruments.

use std::cmp::Reverse;

use super::{instrument::Instrument, words::split};
use crate::{Draft, PresetKind, summary::FEW};

/// Returns the instrument that `only` names, or else the clear favourite. `all` must not be empty.
pub(super) fn choose<'a>(
    mut all: Vec<Instrument<'a>>,
    only: Option<&str>,
    draft: &mut Draft,
) -> Result<Instrument<'a>, String> {
    // Among microphones and articulations, prefer the one with the most files, and then the main
    // microphone.
    all.sort_by_key(|one| {
        let is_main = one.label.ends_with("main") || one.label.ends_with("close");
        (Reverse(one.members.len()), !is_main, one.label.len())
    });
    let list = all.iter().map(|one| format!("{} ({})", one.title(), one.members.len()));
    let list = list.collect::<Vec<_>>().join(", ");

    let wanted = split(only.unwrap_or_default());
    let is_exact = |one: &Instrument<'_>| only.is_some() && split(one.title()) == wanted;
    let has_exact = all.iter().any(is_exact);
    let is_wanted = |one: &&Instrument<'_>| match has_exact {
        true => is_exact(one),
        false => wanted.iter().all(|word| split(one.title()).contains(word)),
    };
    let Some(first) = all.iter().position(|one| is_wanted(&one)) else {
        return Err(format!("no instrument {:?}; there are {list}", only.unwrap_or_default()));
    };
    let rivals = all.iter().filter(is_wanted).filter(|one| one.name != all[first].name);
    if 2 * rivals.map(|one| one.members.len()).sum::<usize>() > all[first].members.len() {
        return Err(format!("holds several instruments; choose with --only NAME from {list}"));
    }

    let chosen = all.remove(first);
    if !all.is_empty() {
        draft.decide(format!("took {:?}, {}", chosen.title(), chosen.summary()));
    }
    for other in all.iter().take(FEW) {
        draft.decide(format!("--only {} would take {}", other.title(), other.summary()));
    }
    if all.len() > FEW {
        draft.decide(format!("other instruments for --only: {}", all.len() - FEW));
    }
    for other in all {
        let why = match other.kind {
            PresetKind::Kit => "its name gives no note".into(),
            PresetKind::Keyboard => format!("it belongs to \"{}\"", other.title()),
        };
        other.members.iter().for_each(|member| draft.leave_out(&member.file.path, &why));
    }
    Ok(chosen)
}

impl Instrument<'_> {
    fn summary(&self) -> String {
        let kind = if self.kind == PresetKind::Kit { "kit" } else { "keyboard" };
        let count = self.members.len();
        format!("a {kind} of {count} file{}", if count == 1 { "" } else { "s" })
    }

    fn title(&self) -> &str {
        if self.label.is_empty() { "keyboard" } else { &self.label }
    }
}
