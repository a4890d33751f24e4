use std::{io, path::PathBuf};

use clap::{Args, ValueEnum};
use loop_audio::{Action, Engine, When, share::Rights};

use crate::{Error, key::Key, network::Network};

/// The command-line options that share or join a loop.
#[derive(Args, Debug, Default)]
#[command(next_help_heading = "Playing together")]
pub struct ShareOptions {
    /// Share the loop, and listen for guests on this address alone
    #[arg(long, value_name = "HOST:PORT", group = "address")]
    share: Option<String>,
    /// Join the loop that is shared at this address
    #[arg(long, value_name = "HOST:PORT", group = "address")]
    join: Option<String>,
    /// The key that all players have; --share makes it if it is missing [default: in the data folder]
    #[arg(long, value_name = "FILE", requires = "address")]
    key: Option<PathBuf>,
    /// Your name, which your recordings carry [default: host or guest]
    #[arg(long, value_name = "NAME", requires = "address")]
    name: Option<String>,
    /// What guests may change besides their own recordings [default: tempo,mix]
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        requires = "share",
        conflicts_with = "join"
    )]
    allow: Option<Vec<Right>>,
    /// Hear the others' live notes in time, this much later [default: as they arrive]
    #[arg(long, value_name = "DELAY", requires = "address")]
    hear_after: Option<Delay>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Right {
    Nothing,
    Tempo,
    Mix,
    Recordings,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Delay {
    Beat,
    Bar,
    Cycle,
}

impl ShareOptions {
    /// Returns whether the options join another player's loop.
    pub fn joins(&self) -> bool {
        self.join.is_some()
    }

    /// Returns the key's file, if the options share or join.
    pub fn key_path(&self) -> Option<PathBuf> {
        let usual = || dirs::data_local_dir().unwrap_or_default().join("loopwood").join("key");
        self.share.as_ref().or(self.join.as_ref()).map(|_| self.key.clone().unwrap_or_else(usual))
    }

    /// Shares or joins as the options say. Returns `None` if they say neither.
    pub fn start(&self, engine: &Engine) -> Result<Option<Network>, Error> {
        let Some(path) = self.key_path() else { return Ok(None) };
        if let Some(allowed) = &self.allow {
            let [tempo, mix, recordings] =
                [Right::Tempo, Right::Mix, Right::Recordings].map(|it| allowed.contains(&it));
            engine.perform(Action::Rights(None, Rights { tempo, mix, recordings }))?;
        }
        engine.perform(Action::RemoteNotes(match self.hear_after {
            None => When::Now,
            Some(Delay::Beat) => When::NextBeat,
            Some(Delay::Bar) => When::NextBar,
            Some(Delay::Cycle) => When::NextCycle,
        }))?;
        let name = self.name.as_deref();
        if let Some(address) = &self.join {
            if !path.exists() {
                return Err(Error::KeyFile(
                    path,
                    io::Error::other("there is no key: copy the host's key file here"),
                ));
            }
            return Network::join(engine, name.unwrap_or("guest"), address, &Key::load(&path)?)
                .map(Some);
        }
        let is_new = Key::random()?.save_new(&path)?;
        let address = self.share.as_deref().unwrap_or_default();
        let network = Network::share(engine, name.unwrap_or("host"), address, &Key::load(&path)?)?;
        let key = if is_new { "new key" } else { "key" };
        network
            .notify(format!("sharing on {}; guests need the {key} in {path:?}", network.address()));
        Ok(Some(network))
    }
}
