//! Converts the options of a line in a scheme list, such as `/FREQ:40 /TIME:6-17`, to a bank's
//! fields.

use super::Role;
use crate::ron_writer::{Entry, Value};

/// The amount of scatter when `/SCATTER` has no value.
const SCATTER: u8 = 50;

#[derive(Default)]
pub(super) struct Options {
    role: Option<Role>,
    frequency: Option<u16>,
    hours: Option<(u8, u8)>,
    volume: Option<(u8, u8)>,
    balance: Option<(u8, u8)>,
    scatter: Option<u8>,
    /// A message for each option that has no effect, which says why.
    pub ignored: Vec<String>,
}

impl Options {
    /// Splits a line into its sound, whose name may hold spaces, and its options.
    pub fn read(line: &str) -> (&str, Self) {
        let mut slashes = line.match_indices('/').map(|(at, _)| at);
        let first = slashes.find(|&at| line[..at].ends_with(char::is_whitespace));
        let (sound, written) = line.split_at(first.unwrap_or(line.len()));
        let mut options = Self::default();
        for option in written.split('/').map(str::trim).filter(|option| !option.is_empty()) {
            if let Err(cause) = options.take(&option.to_uppercase()) {
                options.ignored.push(format!("/{option} is ignored: {cause}"));
            }
        }
        options.drop_what_the_role_excludes();
        (sound.trim(), options)
    }

    pub fn role(&self) -> Role {
        let ambient = self.frequency.map(|frequency| Role::Ambient { frequency });
        self.role.or(ambient).unwrap_or_default()
    }

    pub fn fields(&self) -> Entry {
        let role = match self.role() {
            Role::Ambient { frequency } => format!("Ambient(frequency: {frequency})"),
            other => format!("{other:?}"),
        };
        let span = |(first, last): (u8, u8)| {
            if first == last { first.into() } else { Value::pair(first, last) }
        };
        Entry::default()
            .with("role", Value::Plain(role))
            .with_some("hours", self.hours.map(span))
            .with_some("volume", self.volume.map(span))
            .with_some("balance", self.balance.map(span))
            .with_some("scatter", self.scatter)
    }

    fn take(&mut self, option: &str) -> Result<(), String> {
        let (name, value) = option.split_once(':').unwrap_or((option, ""));
        let percent = || ends(value, 100).map(|(a, b)| (a.min(b), a.max(b)));
        match name.trim() {
            "LOOP" => self.set_role(Role::Loop)?,
            "ANCHOR" => self.set_role(Role::Anchor)?,
            "OVER" => self.set_role(Role::Over)?,
            "COMBATINTRO" => self.set_role(Role::CombatIntro)?,
            "COMBATMUSIC" => self.set_role(Role::CombatMusic)?,
            "FREQ" => self.frequency = Some(number(value, 1000)?),
            "TIME" => self.hours = Some(ends(value, 24)?),
            "VOL" => self.volume = Some(percent()?),
            "BAL" => self.balance = Some(percent()?),
            "SCATTER" if value.is_empty() => self.scatter = Some(SCATTER),
            "SCATTER" => self.scatter = Some(number(value, 100)? as u8),
            _ => return Err("there is no such option".into()),
        }
        Ok(())
    }

    fn set_role(&mut self, role: Role) -> Result<(), String> {
        match *self.role.get_or_insert(role) {
            first if first == role => Ok(()),
            first => Err(format!("the line is already `{first:?}`")),
        }
    }

    fn drop_what_the_role_excludes(&mut self) {
        let Some(role) = self.role else { return };
        let centred = role == Role::Loop || role.is_combat();
        let dropped = [
            ("FREQ", self.frequency.take().is_some()),
            ("BAL", self.balance.take_if(|_| centred).is_some()),
            ("SCATTER", self.scatter.take_if(|_| centred).is_some()),
            ("TIME", self.hours.take_if(|_| role.is_combat()).is_some()),
        ];
        for (name, _) in dropped.iter().filter(|(_, was_given)| *was_given) {
            self.ignored.push(format!("/{name} is ignored: it does not combine with `{role:?}`"));
        }
    }
}

fn number(text: &str, most: u16) -> Result<u16, String> {
    let number = text.trim().parse().ok().filter(|number| *number <= most);
    number.ok_or_else(|| format!("it takes numbers from 0 to {most}"))
}

/// Parses a range such as `6-17`. A single number such as `12` means `12-12`.
fn ends(text: &str, most: u8) -> Result<(u8, u8), String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Ok((number(first, most.into())? as u8, number(last, most.into())? as u8))
}
