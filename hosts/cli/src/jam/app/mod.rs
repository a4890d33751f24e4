//! The jam's state, and the loop that reads keys and draws.

mod input;
mod perform;

use std::{
    collections::HashMap,
    path::PathBuf,
    time::{Duration, Instant},
};

use loop_audio::{
    Engine, Event, Events, InputState, Looper, LooperEvent, MachineEvent, NoteEvent, NoteId,
    Output, RecordingId, Section,
};
use loopwood_net::Network;

use super::{
    autosave::Autosave, keyboard::Keyboard, live_instruments::LiveInstruments,
    microphone::JamInput, terminal::Terminal, view,
};
use crate::{Result, report::count};

const FRAME: Duration = Duration::from_millis(33);
const NOTICE_TIME: Duration = Duration::from_secs(5);

pub struct App {
    pub engine: Engine,
    pub looper: Looper,
    pub instruments: LiveInstruments,
    pub keyboard: Keyboard,
    pub autosave: Autosave,
    pub output: Output,
    pub input: JamInput,
    pub network: Option<Network>,
    pub mode: Mode,
    pub notice: Option<Notice>,
    /// The error from the last reload of the preset. A successful reload clears it.
    pub preset_problem: Option<String>,
    /// The notes that the player hears.
    pub sounding: HashMap<NoteId, NoteEvent>,
    selected: Option<RecordingId>,
    events: Events<Event>,
    missed_events: u64,
    /// The number of notes that takes had no room for, as last reported to the player.
    unrecorded_notes: u64,
}

#[derive(PartialEq)]
pub enum Mode {
    Playing,
    Help,
    /// The player is typing a file name. Holds the text so far.
    Saving(String),
    /// The player asked to quit, but the jam could not be autosaved.
    ConfirmingQuit,
    Quit,
}

pub struct Notice {
    pub text: String,
    pub is_error: bool,
    since: Instant,
}

impl App {
    pub fn new(
        engine: Engine,
        output: Output,
        input: JamInput,
        instruments: LiveInstruments,
        autosave: Autosave,
        network: Option<Network>,
    ) -> Result<Self> {
        let looper = engine.looper();
        looper.set_metronome(looper.song().recordings().next().is_none())?;
        Ok(Self {
            events: engine.events(),
            engine,
            looper,
            instruments,
            keyboard: Keyboard::new(),
            autosave,
            output,
            input,
            network,
            mode: Mode::Playing,
            notice: None,
            preset_problem: None,
            sounding: HashMap::new(),
            selected: None,
            missed_events: 0,
            unrecorded_notes: 0,
        })
    }

    pub fn run(&mut self, terminal: &mut Terminal) -> Result {
        self.keyboard.reports_releases = terminal.reports_releases;
        while self.mode != Mode::Quit && !terminal.is_closing() {
            self.catch_up();
            terminal.draw(|frame| view::draw(frame, self))?;
            let next_frame = Instant::now() + FRAME;
            while self.mode != Mode::Quit
                && let Some(left) = next_frame.checked_duration_since(Instant::now())
                && let Some((event, time)) = terminal.next(left)?
            {
                if let Err(error) = self.handle(event, time) {
                    self.notify(error.to_string(), true);
                }
            }
        }
        Ok(())
    }

    /// Stops playing, and returns the autosave's path if the player has not saved the jam.
    pub fn finish(mut self) -> Result<Option<PathBuf>> {
        self.instruments.midi = None;
        self.keyboard.release_all();
        if let Some(network) = self.network.take() {
            // The others get the take in progress, and their loop plays on.
            self.looper.finish_take()?;
            drop(network);
        }
        self.looper.stop();
        let state = self.autosave.flush();
        state.problem.map_or(Ok(state.autosave_path), |it| Err(format!("not saved: {it}").into()))
    }

    /// Returns the current section, including any take in progress.
    pub fn section(&self) -> Section {
        let song = self.looper.song_with_takes();
        song.section(&self.looper.section()).unwrap_or(&song.sections()[0]).clone()
    }

    /// Returns the index of the selected recording in `section`. The default is the newest
    /// recording.
    pub fn selected_in(&self, section: &Section) -> usize {
        let all = section.recordings();
        let chosen = all.iter().position(|recording| Some(recording.id) == self.selected);
        chosen.unwrap_or(all.len().saturating_sub(1))
    }

    fn notify(&mut self, text: String, is_error: bool) {
        self.notice = Some(Notice { text, is_error, since: Instant::now() });
    }

    /// Returns whether the notice has been shown for long enough to give way to the network's next.
    fn is_notice_read(&self) -> bool {
        self.notice.as_ref().is_none_or(|it| !it.is_error && it.since.elapsed() > NOTICE_TIME / 5)
    }

    fn catch_up(&mut self) {
        self.keyboard.release_due();
        self.notice.take_if(|notice| notice.since.elapsed() > NOTICE_TIME);
        self.follow_events();
        self.report_reload();
        if let Some(text) =
            self.network.as_ref().filter(|_| self.is_notice_read()).and_then(Network::next_notice)
        {
            self.notify(text, false);
        }
        self.report_unrecorded_notes();
    }

    fn follow_events(&mut self) {
        for event in Vec::from_iter(self.events.drain_heard()) {
            match event {
                Event::Note(note) if note.is_start() => drop(self.sounding.insert(note.id, note)),
                Event::Note(note) => drop(self.sounding.remove(&note.id)),
                Event::Looper(LooperEvent { kind, .. }) => self.follow_looper(kind),
                _ => {}
            }
        }
        let missed = self.events.missed();
        if std::mem::replace(&mut self.missed_events, missed) != missed {
            self.sounding.clear();
        }
    }

    fn follow_looper(&mut self, event: MachineEvent) {
        let problem = match event {
            MachineEvent::TakeStarted(_) => return (self.selected, self.notice) = (None, None),
            MachineEvent::RoundTripMeasured(Some(seconds)) => {
                return self.notify(format!("The round trip is {:.1} ms.", 1e3 * seconds), false);
            }
            MachineEvent::RoundTripMeasured(None) => {
                "The clicks were not heard. Hold the microphone nearer the speaker.".into()
            }
            MachineEvent::TakeCutShort(_) => {
                format!("{}The take has ended early, and is kept.", self.input_problem())
            }
            MachineEvent::InputLost => self.input_problem(),
            _ => return,
        };
        self.notify(problem, true);
    }

    fn input_problem(&self) -> String {
        match self.engine.input().state() {
            InputState::Lost(why) => {
                format!("The microphone is lost: {}. ", why.trim_end_matches('.'))
            }
            _ => String::new(),
        }
    }

    fn report_reload(&mut self) {
        if let Some(outcome) = self.instruments.reloader.as_ref().and_then(|it| it.outcome()) {
            self.notice = None;
            self.preset_problem = outcome.err().map(|error| error.to_string());
            if self.preset_problem.is_none() {
                self.notify("Reloaded the preset.".into(), false);
            }
        }
    }

    fn report_unrecorded_notes(&mut self) {
        let unrecorded = self.engine.stats().unrecorded_notes;
        if std::mem::replace(&mut self.unrecorded_notes, unrecorded) < unrecorded {
            let notes = count(unrecorded as usize, "note");
            self.notify(
                format!("The take or the song is full: {notes} not recorded so far."),
                true,
            );
        }
    }
}
