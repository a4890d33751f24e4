use std::fmt;

use crate::{Problem, problem::printable};

/// An excerpt shows `WINDOW` characters of a long line. If the start of the line is cut off, `LEAD`
/// of them come before the problem.
const WINDOW: usize = 66;
const LEAD: usize = 20;

/// How bad a [`Finding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The preset cannot be played.
    Error,
    /// The preset can be played, but may not sound as intended.
    Warning,
}

/// One thing that is wrong with a preset. It displays with an excerpt of its line, and control
/// characters are escaped.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// How bad the finding is.
    pub severity: Severity,
    /// The finding's place and cause.
    pub problem: Problem,
    /// The text of the line, split where the problem starts.
    excerpt: Option<(String, String)>,
}

impl Finding {
    pub(super) fn new(severity: Severity, problem: Problem, lines: &[&str]) -> Self {
        let excerpt = problem.place.position.and_then(|(line, column)| {
            Some(excerpt(lines.get(line.checked_sub(1)?)?, column.saturating_sub(1)))
        });
        Self { severity, problem, excerpt }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = if self.severity == Severity::Error { "error" } else { "warning" };
        write!(f, "{label}: {}", self.problem)?;
        if let Some(((before, after), (line, _))) =
            self.excerpt.as_ref().zip(self.problem.place.position)
        {
            let indent = before.chars().count();
            write!(f, "\n{line:>5} | {before}{after}\n{:5} | {:indent$}^", "", "")?;
        }
        Ok(())
    }
}

fn excerpt(line: &str, column: usize) -> (String, String) {
    let first = if column + LEAD < WINDOW { 0 } else { column - LEAD };
    let mut rest = line.chars().skip(first).map(|c| if c == '\t' { ' ' } else { c });
    let before: String = rest.by_ref().take(column - first).collect();
    let after: String = rest.by_ref().take(WINDOW - (column - first)).collect();
    let cut = |is_cut: bool| if is_cut { "..." } else { "" };
    (
        format!("{}{}", cut(first > 0), printable(&before)),
        format!("{}{}", printable(&after), cut(rest.next().is_some())),
    )
}
