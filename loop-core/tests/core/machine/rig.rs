//! A test rig: a machine connected to an editor and a log, with methods that act as the player.

use loop_core::{
    Bars, Change, Command, Editor, Frames, Grid, Input, InstrumentId, Key, LiveNote, Machine,
    Moment, Note, NoteId, NoteKind, Phase, Quantize, Recording, RecordingId, Replica, Song,
    TakePlan, Ticks, Transport, Velocity, When,
};
pub use loop_core::{Change::*, Edit, Param, ParamChange, Target, When::*};

use crate::machine::log::Log;

/// Keys below 48 are played on this instrument, keys up to 83 on [`KEYS`], and the rest on
/// [`FLUTE`].
pub const DRUMS: InstrumentId = InstrumentId(0);
pub const KEYS: InstrumentId = InstrumentId(1);
pub const FLUTE: InstrumentId = InstrumentId(2);

/// The rate at which a frame is a tick, at the default tempo.
pub const TICK_RATE: u32 = 2 * Ticks::QUARTER.0 as u32;

pub struct Rig {
    pub machine: Machine,
    pub editor: Editor,
    /// A replica that gets every input that the machine gets, and must stay in the same state.
    pub replica: Replica,
    pub log: Log,
    lag: f64,
    stalled: bool,
    /// The key of each live note, by its id.
    played: Vec<u8>,
}

impl Rig {
    pub fn new() -> Self {
        Self::at_rate(1000)
    }

    pub fn at_rate(rate: u32) -> Self {
        let (machine, editor, log) = (Machine::new(rate), Editor::default(), Log::default());
        Self {
            machine,
            editor,
            replica: Replica::new(rate),
            log,
            lag: 0.0,
            stalled: false,
            played: vec![],
        }
    }

    /// Returns one rig whose editor reads reports and one whose editor is stalled. Use them for
    /// behaviour that must sound the same in both.
    pub fn prompt_and_stalled() -> [Self; 2] {
        [false, true].map(|stalled| Self { stalled, ..Self::new() })
    }

    /// Plays up to a frame, and lets the editor run ten times a second.
    pub fn at(&mut self, frame: u64) -> &mut Self {
        assert!(frame >= self.now());
        while self.now() < frame {
            let until = frame.min(self.now() + u64::from(self.transport().rate() / 10));
            self.machine.advance(Frames(until), &mut self.log);
            assert_eq!(self.now(), until);
            self.exchange();
        }
        self
    }

    /// Makes the player hear the loop this many frames late.
    pub fn lag(&mut self, frames: i32) -> &mut Self {
        self.lag = frames.into();
        self
    }

    /// Stops the editor from reading reports. Its edits still reach the machine.
    pub fn stall(&mut self) -> &mut Self {
        self.stalled = true;
        self
    }

    pub fn wake(&mut self) -> &mut Self {
        self.stalled = false;
        self.exchange()
    }

    pub fn run(&mut self, command: Command) -> &mut Self {
        let heard = Moment::from_frames(self.now() as f64 - self.lag);
        self.machine.run(command, heard, &mut self.log);
        self.mirror(Input::Command(command), heard);
        self.exchange()
    }

    pub fn change(&mut self, change: Change) -> &mut Self {
        self.queue(Now, change)
    }

    pub fn queue(&mut self, when: When, change: Change) -> &mut Self {
        self.run(Command::Change(when, change))
    }

    pub fn switch(&mut self, when: When, section: &str) -> &mut Self {
        self.queue(when, Switch(self.editor.song().section(section).unwrap().id()))
    }

    pub fn record(&mut self, plan: impl Into<TakePlan>) -> &mut Self {
        let plan = plan.into();
        let first = self.editor.reserve_recordings(plan.takes).unwrap();
        self.run(Command::Record(plan, first))
    }

    pub fn capture(&mut self) -> &mut Self {
        let id = self.editor.reserve_recordings(1).unwrap();
        self.run(Command::Capture(id))
    }

    pub fn strike(&mut self, key: u8) -> &mut Self {
        self.start(key, false)
    }

    pub fn press(&mut self, key: u8) -> &mut Self {
        self.start(key, true)
    }

    pub fn release(&mut self, key: u8) -> &mut Self {
        let id = self.played.iter().rposition(|&played| played == key).unwrap();
        self.run(Command::Release(NoteId(id as u64)))
    }

    pub fn edit(&mut self, edit: Edit) -> &mut Self {
        self.with_editor(|editor| editor.apply(edit).unwrap())
    }

    pub fn add_recording(&mut self, section: &str, recording: Recording) -> &mut Self {
        let section = self.editor.song().section(section).unwrap().id();
        self.edit(Edit::PutRecording(section, recording.id, Some(recording)))
    }

    pub fn with_editor(&mut self, act: impl FnOnce(&mut Editor)) -> &mut Self {
        act(&mut self.editor);
        self.exchange()
    }

    pub fn add_section(&mut self, name: &str, bars: u32) -> &mut Self {
        self.edit(Edit::AddSection(name.into(), Bars::new(bars).unwrap()))
    }

    /// Gives the section `main` this many bars of a metre.
    pub fn set_cycle(&mut self, bars: u32, meter: &str) -> &mut Self {
        let set_bars = Edit::SetBars("main".into(), Bars::new(bars).unwrap());
        self.edit(Edit::Group(vec![Edit::SetMeter(meter.parse().unwrap()), set_bars]))
    }

    /// Adds a recording of written notes to a section.
    pub fn write(&mut self, section: &str, notes: &str) -> &mut Self {
        let id = self.editor.reserve_recordings(1).unwrap();
        let notes = notes.split_whitespace().map(|text| self.parse(text)).collect();
        self.add_recording(section, Recording::new(id, notes, None))
    }

    /// Lists the song's notes to a tenth of a frame, with ` | ` between recordings.
    pub fn stored(&self) -> String {
        self.describe(self.editor.song())
    }

    /// Lists the notes as [`stored`](Self::stored) does, for the song as it would be saved now.
    pub fn saved(&self) -> String {
        let (editor, now) = (self.editor.without_history(), Frames(self.now()));
        self.describe(&self.replica.forecast().song(editor, now, now.into()))
    }

    /// Gives the replica a command that the machine has not taken yet.
    pub fn send(&mut self, command: Command) -> &mut Self {
        self.replica.send(Input::Command(command), Frames(0), Frames(self.now()).into());
        self
    }

    pub fn describe(&self, song: &Song) -> String {
        let rate = f64::from(self.transport().rate());
        let frames = |ticks| (song.tempo.seconds_in(ticks) * rate * 10.0).round() / 10.0;
        let note = |&Note { key, at, kind, .. }: &Note| match kind.length() {
            None => format!("{}@{}", key.get(), frames(at)),
            Some(held) => format!("{}@{}+{}", key.get(), frames(at), frames(held)),
        };
        let recording = |recording: &Recording| match recording.notes() {
            [] => "empty".into(),
            notes => notes.iter().map(note).collect::<Vec<_>>().join(" "),
        };
        song.recordings().map(recording).collect::<Vec<_>>().join(" | ")
    }

    pub fn transport(&self) -> &Transport {
        self.machine.transport()
    }

    /// Returns `t` at a frame, to three decimal places.
    pub fn t_at(&self, frame: u64) -> f64 {
        (self.transport().t_at(Frames(frame).into()) * 1000.0).round() / 1000.0
    }

    pub fn t(&self) -> f64 {
        self.t_at(self.now())
    }

    pub fn parse(&self, text: &str) -> Note {
        let numbers: Vec<f64> = text.split(['@', '+']).map(|it| it.parse().unwrap()).collect();
        let rate = f64::from(self.transport().rate());
        let ticks = |frames: &f64| self.editor.song().tempo.ticks_in(frames / rate);
        let kind = numbers.get(2).map(ticks).map_or(NoteKind::Impact, NoteKind::Sustained);
        let LiveNote { instrument, key, velocity, .. } = live_note(0, numbers[0] as u8, false);
        Note::new(ticks(&numbers[1]), instrument, key, velocity, kind)
    }

    fn now(&self) -> u64 {
        self.transport().now().0
    }

    fn start(&mut self, key: u8, sustained: bool) -> &mut Self {
        let note = live_note(self.played.len() as u64, key, sustained);
        self.played.push(key);
        self.run(Command::Start(note))
    }

    fn mirror(&mut self, input: Input, heard: Moment) {
        self.replica.send(input, Frames(0), heard);
        self.replica.confirm(Frames(self.now()), heard);
    }

    fn exchange(&mut self) -> &mut Self {
        loop {
            if !self.stalled {
                self.editor.apply_reports(self.log.reports.drain(..));
            }
            self.replica.advance(Frames(self.now()));
            let Some(snapshot) = self.editor.take_snapshot() else { return self };
            self.mirror(Input::Snapshot(snapshot.clone()), Frames(self.now()).into());
            self.machine.set_snapshot(snapshot, &mut self.log);
        }
    }
}

pub fn live_note(id: u64, key: u8, sustained: bool) -> LiveNote {
    let instrument = match key {
        ..48 => DRUMS,
        48..84 => KEYS,
        84.. => FLUTE,
    };
    let (key, velocity) = (Key::new(key).unwrap(), Velocity::new(0.5).unwrap());
    let pitched = instrument != DRUMS;
    LiveNote { id: NoteId(id), instrument, key, switch: None, velocity, sustained, pitched }
}

pub fn seek(t: f64) -> Change {
    Seek(Phase::new(t).unwrap())
}

pub fn tempo(bpm: f64) -> Change {
    Set(ParamChange::new(Target::Song, Param::Tempo, bpm).unwrap())
}

pub fn mix(recording: u32, param: Param, value: impl Into<f64>) -> Change {
    Set(ParamChange::new(Target::Recording(RecordingId(recording)), param, value).unwrap())
}

pub fn quarters() -> Option<Quantize> {
    Some("1/4".parse::<Grid>().unwrap().into())
}
