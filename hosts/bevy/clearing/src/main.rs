//! A clearing at dusk with a drum kit, a keyboard, a theremin and a loop machine, for a headset or
//! a mouse.

mod capture;
mod drums;
mod flat;
mod keyboard;
mod label;
mod options;
mod panel;
mod ring;
mod scenery;
mod shapes;
mod sharing;
mod shelter;
mod song;
mod sound;
mod stick;
mod surface;
#[cfg(test)]
mod testing;
mod theremin;
mod view;
mod waveform;
mod xr;

use bevy::{prelude::*, render::pipelined_rendering::PipelinedRenderingPlugin};
use clap::Parser;
use loopwood_bevy::{Loopwood, LoopwoodPlugin, Playback};

use crate::{capture::Capture, options::Options, sharing::Others, song::Autosave};

fn main() -> AppExit {
    let options = Options::parse();
    let mut app = App::new();
    let mut loopwood = LoopwoodPlugin::default();
    if let Some(folder) = &options.capture {
        match Capture::create(folder, loopwood.config.rate) {
            Ok(capture) => app.insert_resource(capture),
            Err(error) => {
                eprintln!("error: cannot capture to {folder:?}: {error}");
                return AppExit::error();
            }
        };
        loopwood.playback = Playback::Offline { frame: capture::FRAME };
    }

    // Pipelining would draw each stick a frame after it was heard.
    let bevy = DefaultPlugins.build().disable::<PipelinedRenderingPlugin>();
    let window = view::window(options.height);
    if options.flat {
        app.add_plugins(bevy.set(window));
    } else {
        app.add_plugins((xr::with_openxr(bevy).set(window), xr::plugin));
    }
    app.add_plugins(loopwood);
    let engine = app.world().resource::<Loopwood>();
    match open_song(engine, &options) {
        Ok((autosave, others)) => app.insert_resource(autosave).insert_resource(others),
        Err(error) => {
            eprintln!("error: {error}");
            return AppExit::error();
        }
    };
    app.insert_resource(options)
        .add_plugins((sound::plugin, view::plugin, flat::plugin, capture::plugin))
        .add_plugins((
            drums::plugin,
            keyboard::plugin,
            theremin::plugin,
            panel::plugin,
            ring::plugin,
            waveform::plugin,
        ))
        .add_plugins((
            scenery::plugin,
            sharing::plugin,
            shelter::plugin,
            surface::plugin,
            label::plugin,
        ))
        .run()
}

/// Opens the player's song, and then shares it or joins another.
fn open_song(
    engine: &Loopwood,
    options: &Options,
) -> Result<(Autosave, Others), loopwood_net::Error> {
    sound::set_default_reverb(engine)?;
    Ok((song::open(&engine.looper(), options)?, Others(options.sharing.start(engine)?)))
}
