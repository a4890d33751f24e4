//! `loopwood jam`: the loop machine in a terminal. This module opens the song, the audio output and
//! the terminal. `app` then handles the keys, `view` draws the screen, and `autosave` protects
//! unsaved work.

mod app;
mod autosave;
mod command;
mod keyboard;
mod live_instruments;
mod microphone;
mod offer;
mod reload;
mod session;
mod song_path;
mod terminal;
mod view;
mod worker;

use std::{
    io::{IsTerminal, stdin, stdout},
    path::PathBuf,
};

use clap::Args;
use loop_audio::{Config, Engine, Preset, Problem, SongFile};
use loopwood_net::{Network, ShareOptions};

use self::{
    app::App, autosave::Autosave, live_instruments::LiveInstruments, microphone::JamInput,
    offer::Choice, song_path::SongPath, terminal::Terminal,
};
use crate::{Result, final_song::SaveArgs, gear::GearArgs, report, speaker::SpeakerArgs};

#[derive(Args)]
pub struct Jam {
    /// The song to open, or the name of a new one. Only Ctrl-S writes to it
    #[arg(value_name = "SONG.ron")]
    song: Option<PathBuf>,
    /// A keyboard or a kit to play. A file is reloaded whenever it is saved
    #[arg(long, value_name = "NAME|PRESET.ron")]
    instrument: Option<String>,
    #[command(flatten)]
    speaker: SpeakerArgs,
    /// The MIDI input [default: all of them]
    #[arg(long, value_name = "NAME")]
    midi: Option<String>,
    /// Open this microphone, or the default one, and record it in every take
    #[arg(long, value_name = "NAME", require_equals = true)]
    microphone: Option<Option<String>>,
    #[command(flatten)]
    save: SaveArgs,
    #[command(flatten)]
    sharing: ShareOptions,
    #[command(flatten)]
    gear: GearArgs,
}

impl Jam {
    pub fn run(self) -> Result {
        if !stdin().is_terminal() || !stdout().is_terminal() {
            return Err("jam needs a terminal, but its input or output is redirected".into());
        }
        let path = self.song.as_deref().map(SongPath::inspect).transpose()?;
        let song = self.song.as_ref().filter(|song| song.exists());
        if let Some(song) = song.filter(|_| self.sharing.joins()) {
            let cause = "a guest plays the host's song, which Ctrl-S would write over this one; name a new file";
            return Err(Problem::in_file(song, cause).into());
        }
        let song = song.map(SongFile::load).transpose()?;
        let key = self.sharing.key_path();
        let final_song = self.save.stage(self.song.iter().chain(&key).map(PathBuf::as_path))?;
        let preset = self.instrument.as_ref().map(|name| Preset::named(name, "")).transpose()?;
        let (engine, renderer) = Engine::new(Config::default())?;
        let output = self.speaker.open(renderer)?;

        let mut input =
            JamInput::new(&engine, self.speaker.microphone(self.microphone.clone().flatten()));
        self.microphone.map(|_| input.toggle()).transpose()?;
        let gear = self.gear.open(&engine)?;
        // A guest joins before the screen is taken, so that Ctrl-C can end the wait.
        let joined =
            self.sharing.joins().then(|| self.sharing.start(&engine)).transpose()?.flatten();
        joined.iter().try_for_each(Network::wait_for_song)?;

        let mut terminal = Terminal::open()?;
        let choice = match joined {
            Some(_) => Choice::Decline,
            None => offer::ask(&mut terminal, &engine, path.as_ref())?,
        };
        let autosave = match choice {
            Choice::Quit => return Ok(()),
            Choice::Resume(session) => Autosave::resume(&engine, session),
            Choice::Decline => {
                song.map(|song| engine.looper().open(song)).transpose()?;
                Autosave::start(&engine, path)
            }
        };
        let instruments = LiveInstruments::new(&engine, preset, self.midi)?;
        self.gear.check_instruments(&engine)?;
        let network = joined.map_or_else(|| self.sharing.start(&engine), |it| Ok(Some(it)))?;
        let mut app = App::new(engine.clone(), output, input, instruments, autosave, network)?;
        let played = app.run(&mut terminal);
        drop((terminal, gear));
        let unsaved = app.finish();
        final_song.map(|it| it.write(&engine)).transpose()?;
        if let Some(file) = unsaved? {
            report::wrote(&file, "the unsaved jam, which `loopwood jam` will offer again");
        }
        played
    }
}
