//! Records an audio file as a song, by playing it into an engine as a microphone would.

use loop_core::{Audio, Bars, Bpm, Clip, Cycle, Meter, Param, RecordingId, Song, TakePlan, limits};

use super::{RecordOptions, Recorded};
use crate::{
    Config, Error,
    action::{Action, SongFile},
    config::check_rate,
    dsp::with_margins,
    error::check,
    offline::Offline,
};

/// A file that is within this many frames of filling its last take is taken to fill it.
const ROUNDING_FRAMES: f64 = 2.0;

impl Recorded {
    /// Plays audio into a new engine and records it, with second 0 on the first downbeat. With
    /// `onto`, the takes are added to that song, and are stretched if the options have another tempo.
    ///
    /// Of the options, this uses the tempo, the metre, the bars, the takes and the section. The
    /// defaults are 120 BPM, 4/4, and the fewest bars that let the audio fit into the takes. A take
    /// that is wholly silent makes no recording.
    ///
    /// ```
    /// use loop_audio::{Audio, midi::{RecordOptions, Recorded}};
    ///
    /// let audio = Audio::new(48_000, vec![vec![0.1; 4 * 48_000]])?;
    /// let options = RecordOptions { takes: 2, ..RecordOptions::default() };
    /// let recorded = Recorded::from_audio(&audio, None, &options)?;
    /// assert_eq!(recorded.recordings.len(), 2);
    /// assert_eq!(recorded.song.song().sections()[0].cycle().bars.get(), 1);
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn from_audio(
        audio: &Audio,
        onto: Option<&SongFile>,
        options: &RecordOptions,
    ) -> Result<Self, Error> {
        let takes = check("the number of takes", options.takes, 1, limits::RECORDINGS as u32)?;
        let own = onto.map(SongFile::song);
        let tempo = options.tempo.or(own.map(|it| it.tempo)).unwrap_or_default();
        let meter = own.map(Song::meter).or(options.meter).unwrap_or_default();
        let first_name = own.map_or("main", |it| it.sections()[0].name());
        let name = options.section.as_deref().unwrap_or(first_name);
        let own_bars = own.and_then(|it| it.section(name).ok()).map(|it| it.cycle().bars);
        if let Some((own, given)) = own_bars.zip(options.bars) {
            check("the bars of a section that exists", given.get(), own.get(), own.get())?;
        }
        let bars =
            own_bars.or(options.bars).map_or_else(|| bars_for(audio, tempo, meter, takes), Ok)?;

        let mut song =
            own.cloned().unwrap_or_else(|| Song::new(tempo, name, Cycle { meter, bars }));
        if song.section(name).is_err() {
            song.add_section(name, bars)?;
        }
        let (recorded, mut warnings) = record(audio, tempo, Cycle { meter, bars }, takes)?;
        let last = song.recordings().map(|recording| recording.id.0).max().unwrap_or(0);
        let mut recordings = vec![];
        for mut take in recorded.recordings().cloned() {
            take.id = RecordingId(last.saturating_add(take.id.0));
            recordings.push(take.id);
            song.add_recording(name, take)?;
        }
        if song.section(name)?.has_solo() {
            warnings.push(format!("a solo recording in section {name:?} silences the new ones"));
        }
        let song = match onto {
            Some(onto) => onto.extended(
                song,
                onto.instruments().map(|(name, it)| (name.clone(), it.cloned())).collect(),
            ),
            None => SongFile::new(song, &[])?,
        };
        Ok(Self { song, recordings, warnings })
    }
}

fn bars_for(audio: &Audio, tempo: Bpm, meter: Meter, takes: u32) -> Result<Bars, Error> {
    let seconds = audio.seconds() - Clip::MARGIN_SECONDS;
    Ok(Bars::new(
        (seconds / tempo.seconds_in(meter.bar()) / f64::from(takes)).ceil().max(1.0) as u32
    )?)
}

/// Records up to `takes` cycles into a new song, and returns it with any warning.
fn record(
    audio: &Audio,
    tempo: Bpm,
    cycle: Cycle,
    takes: u32,
) -> Result<(Song, Vec<String>), Error> {
    let seconds = check(
        "a take's length in seconds",
        tempo.seconds_in(cycle.length()),
        0.0,
        limits::AUDIO_TAKE_SECONDS,
    )?;
    let rounding = ROUNDING_FRAMES / f64::from(audio.rate());
    let cycles =
        ((audio.seconds() - Clip::MARGIN_SECONDS) / seconds).ceil().clamp(1.0, takes.into());
    let left_out = audio.seconds() - cycles * seconds;
    // The takes need margins for their crossfades. A file that ends sooner is followed by silence.
    let (padded, margin) = with_margins(audio)?;
    let input = if left_out < -rounding { padded.part(0..margin + audio.frames()) } else { padded };

    // At the file's own rate, the takes have exactly its samples.
    let rate = check_rate(audio.rate()).map_or(Config::default().rate, |()| audio.rate());
    let mut offline = Offline::new(Config { rate, voices: 1, ..Config::default() })?;
    let plan = TakePlan { takes: cycles as u32, exact: true, ..TakePlan::default() };
    let song = SongFile::new(Song::new(tempo, "main", cycle), &[])?;
    let quietest = Param::InputThreshold.spec().min as f32;
    for action in [
        Action::Open(song.into()),
        Action::Sound(false),
        Action::InputThreshold(quietest),
        // The round trip moves the first margin to before the downbeat.
        Action::RoundTrip(Some(margin as f64 / f64::from(audio.rate()))),
        Action::Input(Some(input)),
        Action::Record(plan),
        Action::StopAfter(plan.takes),
    ] {
        offline.engine().perform(action)?;
    }
    for _ in 0..=(cycles * seconds).ceil() as u32 {
        offline.render(1.0)?;
    }
    let song = offline.engine().looper().song();
    let warning = (left_out > 0.1).then(|| {
        format!(
            "{left_out:.1} s left out after the last take, which ends with bar {}",
            cycle.bars.get() * plan.takes
        )
    });
    Ok((song, Vec::from_iter(warning)))
}
