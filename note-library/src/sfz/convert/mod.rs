//! Turns one region into one zone, and SFZ's units and laws into the zone's.
//!
//! Each file here adds one family of opcodes to a [`Builder`].

mod conditions;
mod envelopes;
mod filters;
mod level;
mod lfos;
mod modulations;
mod playback;
mod stereo;

use self::filters::FilterName;
use super::{
    opcode::Value,
    region::Region,
    report::Report,
    samples::{Audio, SILENCE, Samples},
};
use crate::{Modulation, Problem, Zone, decode::Trim};

/// A region's zone, with the facts that a [`Zone`] has no field for.
pub struct Converted {
    /// The zone, with no samples. Its loop counts frames from the start of the file.
    pub zone: Zone,
    pub audio: Audio,
    pub trim: Trim,
    pub group: i64,
    pub off_by: i64,
    /// The regions whose voices count towards this one's limits on polyphony, if it has any.
    pub polyphony_scope: Option<Scope>,
}

/// Some regions whose voices are counted together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// The regions that have this `group`.
    Group(i64),
    /// The regions under the header with this index.
    Header(usize),
}

/// A zone that is being made from a region.
struct Builder<'a> {
    region: &'a Region<'a>,
    report: &'a mut Report,
    audio: &'a Audio,
    zone: Zone,
    /// The zone's gain, which may pass its limit on the way.
    gain: f64,
    modulations: Vec<Modulation>,
    /// SFZ's name for each of the zone's filters.
    filters: Vec<FilterName>,
    /// SFZ's number for each of the zone's LFOs, and -1 if its wave is upside down or else 1.
    lfos: Vec<(u16, f64)>,
    /// SFZ's number for each of the zone's modulation envelopes.
    envelopes: Vec<u16>,
}

/// Converts a region, or else adds the reason why it is left out to the report.
pub fn zone(
    region: &Region<'_>,
    samples: &mut Samples<'_>,
    report: &mut Report,
) -> Option<Converted> {
    convert(region, samples, report).unwrap_or_else(|why| {
        report.draft.left_out.push(Problem::at(region.header.place.clone(), why));
        None
    })
}

/// Returns `None` if the region's sample cannot be played, which has been reported already.
fn convert(
    region: &Region<'_>,
    samples: &mut Samples<'_>,
    report: &mut Report,
) -> Result<Option<Converted>, &'static str> {
    let zone = conditions::zone(region, report)?;
    let [group, off_by] = ["group", "off_by"].map(|name| region.number(name) as i64);
    let audio = match region.value("sample") {
        // A silenced region still stops other groups.
        _ if region.number("end") < 0.0 && group != 0 => Some(Audio::Generated(&SILENCE)),
        _ if region.number("end") < 0.0 => return Err("silenced by end=-1"),
        Some(Value::Path(name)) => {
            samples.find(&region.header.control.default_path, name, &mut report.draft)
        }
        _ => return Err("it has no sample"),
    };
    let Some(audio) = audio else { return Ok(None) };

    let (modulations, filters, lfos, envelopes) = Default::default();
    let mut builder = Builder {
        region,
        report,
        audio: &audio,
        zone,
        gain: 1.0,
        modulations,
        filters,
        lfos,
        envelopes,
    };
    // The order matters: modulations refer to filters, LFOs and envelopes by number, and later
    // steps rewrite the modulations.
    builder.add_filters();
    builder.add_lfos();
    builder.add_envelopes();
    builder.add_modulations();
    builder.set_band_frequencies();
    builder.set_pitch()?;
    let trim = builder.set_frames()?;
    builder.set_stereo();
    builder.set_level();
    let polyphony_scope = builder.set_voice_limits(group);
    let zone = builder.finish();
    Ok(Some(Converted { zone, audio, trim, group, off_by, polyphony_scope }))
}

impl Builder<'_> {
    fn warn(&mut self, cause: &str) {
        self.report.warn(&|| self.region.header.place.clone(), cause);
    }

    /// Keeps the first `most` items, with a warning if there are more.
    fn keep_first<T>(&mut self, most: usize, items: &mut Vec<T>, what: &str) {
        if items.len() > most {
            self.warn(&format!("a zone has at most {most} {what}, so the rest are skipped"));
            items.truncate(most);
        }
    }

    fn set_voice_limits(&mut self, group: i64) -> Option<Scope> {
        let region = self.region;
        let [all, on_key] = ["polyphony", "note_polyphony"].map(|it| region.written(it));
        self.zone.polyphony = all.map(|voices| voices as u16);
        self.zone.key_polyphony = on_key.map(|voices| voices as u16);
        let mut headers = region.headers();
        let limiting = headers.find(|it| it.opcodes.keys().any(|it| it.name == "polyphony"));
        let header = limiting.filter(|_| group == 0).map(|it| Scope::Header(it.index));
        all.or(on_key).map(|_| header.unwrap_or(Scope::Group(group)))
    }

    fn finish(mut self) -> Zone {
        let (mut moving, mut fixed): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.modulations).into_iter().partition(|it| it.from.moves());
        self.keep_first(Zone::MAX_MOVING_MODULATIONS, &mut moving, "modulations that move");
        fixed.splice(..0, moving);
        self.keep_first(Zone::MAX_MODULATIONS, &mut fixed, "modulations");
        Zone { modulations: fixed.into(), ..self.zone }
    }
}

/// Rounds a converted value to five significant digits, which is brief to read and too fine to
/// hear.
pub fn tidy(value: f64) -> f32 {
    if value.abs() < 1e-9 {
        return 0.0;
    }
    let scale = 10_f64.powi((4 - value.abs().log10().floor() as i32).max(0));
    ((value * scale).round() / scale) as f32
}
