//! How closely the beats of two real processes agree.

use std::{
    env,
    process::Command,
    thread::sleep,
    time::{Duration, Instant, SystemTime},
};

use loop_audio::{Config, Engine, MachineEvent, Output};
use loopwood_net::{Key, Network};

use super::{Player, proxy::Proxy};
use crate::Folder;

const NAME: &str = "sharing::beats::two_processes_beat_together_through_a_proxy";

/// Hosts, or joins an address, and prints the time of each beat on the machine's wall clock.
fn play(address: &str, key: &Key) {
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    let (_output, mut events) = (Output::open(renderer).unwrap(), engine.looper().events());
    let network = match address {
        "" => engine
            .looper()
            .play()
            .map(|()| Network::share(&engine, "host", "127.0.0.1:0", key))
            .unwrap(),
        _ => Network::join(&engine, "guest", address, key),
    };
    eprintln!("sharing on {};", network.as_ref().unwrap().address());
    loop {
        for tick in events.drain().filter(|it| matches!(it.kind, MachineEvent::Tick { .. })) {
            let (now, heard) = (Instant::now(), tick.heard_at.unwrap());
            let time = SystemTime::now() + heard.saturating_duration_since(now)
                - now.saturating_duration_since(heard);
            eprintln!(
                "beat {}",
                time.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_secs_f64()
            );
        }
        sleep(Duration::from_millis(20));
    }
}

/// The test starts its own program twice more, as the two players.
#[test]
#[ignore = "it takes half a minute of real time"]
fn two_processes_beat_together_through_a_proxy() {
    if let Ok(address) = env::var("LOOPWOOD_PLAYER") {
        play(&address, &Key::load("key".as_ref()).unwrap());
    }
    let folder = Folder::new();
    folder.write("key", "5".repeat(64));
    let start = |address: &str| {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--ignored", "--nocapture", "--exact", NAME]).current_dir(folder.path(""));
        Player::of(command.env("LOOPWOOD_PLAYER", address))
    };
    let mut host = start("");
    let mut guest = start(&Proxy::to(&host.address(), 0.075, 0.015).address.to_string());
    let beats = |player: &mut Player| {
        Vec::from_iter((0..60).map(|_| player.says("beat ").parse::<f64>().unwrap()))
    };
    let (guests, hosts) = (beats(&mut guest), beats(&mut host));

    let gap = |time: &f64| hosts.iter().map(|it| (it - time).abs()).fold(f64::MAX, f64::min);
    let mut gaps = Vec::from_iter(guests[20..54].iter().map(gap));
    gaps.sort_by(f64::total_cmp);
    println!("after 10 s: median {:.2} ms, worst {:.2} ms", gaps[17] * 1e3, gaps[33] * 1e3);
    // A busy machine delays the proxy unevenly, so only a gross error fails.
    assert!(gaps[17] < 0.005);
}
