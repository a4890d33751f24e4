use std::{cell::RefCell, rc::Rc, time::Duration};

use super::{
    player::Player,
    ports::{Connection, Port, Ports, choose, is_loopback, names},
    system::PortClock,
    *,
};
use crate::{
    Bars, Bpm, ClockSource, Config, Expression, NoteKind, Offline, Preset, RecordState,
    SystemClock, When,
};

/// Returns an engine at 120 BPM, and a map that plays `triangle`, with `kit` on channel 10.
fn rig() -> (Offline, MidiMap) {
    let offline = Offline::new(Config::default()).unwrap();
    let add = |name| offline.engine().add_instrument(Preset::builtin(name).unwrap()).unwrap();
    let map = MidiMap::new(add("triangle")).channel(10, add("kit"));
    offline.engine().looper().set_tempo(Bpm::new(120.0).unwrap()).unwrap();
    (offline, map)
}

fn shared(map: MidiMap) -> SharedMap {
    Arc::new(Mutex::new(map))
}

fn send(player: &mut Player, messages: &[[u8; 3]]) {
    let now = SystemClock.now();
    messages.iter().for_each(|bytes| player.receive(bytes, now));
}

fn held(offline: &mut Offline) -> usize {
    offline.render(0.01).unwrap();
    offline.engine().stats().notes
}

#[test]
fn a_take_has_each_channels_instrument_the_velocity_and_the_pedalled_length() {
    let (mut offline, map) = rig();
    let mut player = Player::new(offline.engine().clone(), shared(map));
    offline.engine().looper().record(When::NextCycle).unwrap();
    for messages in [
        &[[0x90, 60, 127], [0xb0, 64, 127]][..],
        &[[0x90, 60, 0], [0x99, 38, 64], [0x89, 38, 0]],
        &[[0xb0, 64, 0]],
    ] {
        offline.render(0.5).unwrap();
        send(&mut player, messages);
    }
    offline.render(3.0).unwrap();

    let song = offline.engine().looper().song();
    let seconds = |ticks| (song.tempo.seconds_in(ticks) * 100.0).round() / 100.0;
    let notes = song.recordings().flat_map(|recording| recording.notes()).map(|note| {
        let length = if let NoteKind::Sustained(ticks) = note.kind { Some(ticks) } else { None };
        (
            seconds(note.at),
            note.instrument.0,
            note.key.get(),
            note.velocity.get(),
            length.map(seconds),
        )
    });
    let expected = [(0.5, 0, 60, 1.0, Some(1.0)), (1.0, 1, 38, 64.0 / 127.0, None)];
    assert_eq!(notes.collect::<Vec<_>>(), expected);
}

#[test]
fn all_notes_off_keeps_to_its_channel_and_obeys_the_pedal() {
    let (mut offline, map) = rig();
    let mut player = Player::new(offline.engine().clone(), shared(map));
    send(&mut player, &[[0x90, 60, 90], [0x91, 62, 90], [0x92, 64, 90], [0xb2, 64, 127]]);
    send(&mut player, &[[0xb0, 123, 0], [0xb2, 123, 0]]);
    assert_eq!(held(&mut offline), 2);
    send(&mut player, &[[0xb2, 120, 0]]);
    assert_eq!(held(&mut offline), 1);
}

#[test]
fn a_key_whose_release_was_lost_is_freed_by_playing_it_again() {
    let (mut offline, map) = rig();
    let mut player = Player::new(offline.engine().clone(), shared(map));
    send(&mut player, &[[0x90, 60, 90], [0x90, 60, 90]]);
    assert_eq!(held(&mut offline), 1);
    send(&mut player, &[[0x80, 60, 0]]);
    assert_eq!(held(&mut offline), 0);
}

#[test]
fn other_and_broken_messages_play_nothing() {
    let (mut offline, map) = rig();
    let mut player = Player::new(offline.engine().clone(), shared(map));
    let messages: [&[u8]; 7] =
        [&[], &[0xf8], &[0x90, 60], &[0x90, 200, 1], &[0x90, 60, 200], &[0xe0, 0, 64], &[1, 2, 3]];
    messages.iter().for_each(|bytes| player.receive(bytes, SystemClock.now()));
    assert!(offline.render(0.1).unwrap().iter().all(|&sample| sample == 0.0));
}

#[test]
fn footswitches_record_finish_and_undo_once_for_each_press() {
    let (mut offline, map) = rig();
    let looper = offline.engine().looper();
    let map = map.undo(Footswitch::Note { channel: 2, key: 36 });
    let mut player = Player::new(offline.engine().clone(), shared(map));
    let mut step = |messages: &[[u8; 3]]| {
        send(&mut player, messages);
        offline.render(1.0).unwrap();
        let held = held(&mut offline);
        (looper.record_state() != RecordState::Idle, looper.song().recordings().count(), held)
    };
    assert_eq!(step(&[[0xb0, 102, 70], [0xb0, 102, 100], [0xb0, 102, 127]]), (true, 0, 0));
    assert_eq!(step(&[[0xb0, 102, 0], [0x99, 38, 90]]), (true, 0, 0));
    assert_eq!(step(&[[0xb0, 102, 127]]), (false, 1, 0));
    assert_eq!(step(&[[0xb0, 103, 127], [0x81, 36, 0], [0x90, 36, 90]]), (false, 1, 1));
    assert_eq!(step(&[[0x91, 36, 90]]), (false, 0, 1));
}

#[test]
fn a_switch_that_sends_no_release_steps_through_the_sections() {
    let (mut offline, map) = rig();
    let looper = offline.engine().looper();
    for name in ["verse", "chorus"] {
        looper.add_section(name, Bars::new(1).unwrap()).unwrap();
    }
    looper.play().unwrap();
    offline.render(0.5).unwrap();
    let (mut player, start) =
        (Player::new(offline.engine().clone(), shared(map)), SystemClock.now());
    let queued = [0, 5, 500, 1000].map(|millis| {
        player.receive(&[0xb0, 104, 127], start + Duration::from_millis(millis));
        looper.queued_section().map_or(String::new(), |(_, name)| name.to_string())
    });
    assert_eq!(queued, ["verse", "verse", "chorus", ""]);
}

#[test]
fn a_channel_that_midi_lacks_is_refused() {
    let (offline, map) = rig();
    let map = map.channel(0, offline.engine().instruments().remove(0));
    let error = MidiInput::open(offline.engine(), None, map).err().unwrap();
    assert_eq!(error.to_string(), "a MIDI channel is from 1 to 16, not 0");
}

#[test]
fn late_messages_keep_the_spacing_of_their_timestamps() {
    let (mut clock, start) = (PortClock::default(), SystemClock.now());
    // Each row is the port's timestamp, the arrival and the true time, in ms. In the last row the
    // port's clock has restarted.
    for (stamp, arrival, played) in [(700, 0, 0), (800, 130, 100), (1000, 309, 300), (5, 400, 400)]
    {
        let time = clock.time_of(stamp * 1000, start + Duration::from_millis(arrival));
        let error = time.seconds_since(start + Duration::from_millis(played));
        assert!(error.abs() < 1e-6, "{stamp}: {error}");
    }
}

fn ports(names: &[&str]) -> Vec<Port> {
    let port =
        |&name: &&str| Port { id: name.into(), name: name.into(), loopback: is_loopback(name) };
    names.iter().map(port).collect()
}

#[test]
fn loopback_ports_are_heard_only_by_name() {
    let all = ["Midi Through:Midi Through Port-0 14:0", "Pads MIDI 20:0", "Pads MIDI 24:0"];
    let chosen = |wanted| names(&choose(ports(&all), wanted));
    assert_eq!(chosen(None), all[1..]);
    assert_eq!(chosen(Some("midi")), all[1..]);
    assert_eq!(chosen(Some("THROUGH")), all[..1]);
    assert_eq!(chosen(Some(all[2])), all[2..]);
}

/// Fake ports. On connection, each holds one key down and sustains another with the pedal.
#[derive(Clone, Default)]
struct Sockets(Rc<RefCell<Vec<Port>>>);

impl Connection for Player {}

impl Ports for Sockets {
    fn list(&mut self) -> Vec<Port> {
        self.0.borrow().clone()
    }

    fn connect(&self, _: &Port, mut player: Player) -> Result<Box<dyn Connection>, String> {
        send(&mut player, &[[0xb0, 64, 127], [0x90, 60, 90], [0x80, 60, 0], [0x90, 64, 90]]);
        Ok(Box::new(player))
    }
}

#[test]
fn unplugging_releases_notes_and_replugging_at_another_address_reconnects() {
    let ((mut offline, map), sockets) = (rig(), Sockets::default());
    sockets.0.replace(ports(&["Keys 20:0", "Pads 24:0"]));
    let engine = offline.engine().clone();
    let start = |name: &str| {
        Watcher::start(
            Box::new(sockets.clone()),
            Some(name.into()),
            engine.clone(),
            shared(map.clone()),
        )
    };
    assert_eq!(
        start("organ").err().unwrap().to_string(),
        r#"no MIDI input is called "organ"; the inputs are "Keys 20:0", "Pads 24:0""#
    );
    let mut watcher = start("Keys 20:0").unwrap();
    for (plugged, notes) in [(&["Keys 20:0"][..], 2), (&[], 0), (&["Keys 28:0"], 2)] {
        sockets.0.replace(ports(plugged));
        watcher.scan().unwrap();
        assert_eq!(watcher.connected(), plugged);
        assert_eq!(held(&mut offline), notes);
    }
    drop(watcher);
    assert_eq!(held(&mut offline), 0);
}

#[test]
fn a_new_map_plays_the_next_note_and_leaves_held_keys_down() {
    let (mut offline, map) = rig();
    let (engine, map) = (offline.engine().clone(), shared(map));
    let mut player = Player::new(engine.clone(), map.clone());
    send(&mut player, &[[0x90, 60, 100]]);
    let other = engine.add_instrument(Preset::builtin("pulse-25").unwrap()).unwrap();
    let mut events = other.events();
    *map.lock() = MidiMap::new(other);
    send(&mut player, &[[0x90, 62, 100]]);
    assert_eq!(held(&mut offline), 2);
    assert_eq!(events.drain().map(|note| note.key.get()).collect::<Vec<_>>(), [62]);
    send(&mut player, &[[0x80, 60, 0], [0x80, 62, 0]]);
    assert_eq!(held(&mut offline), 0);
}

#[test]
fn a_bend_moves_the_instrument_until_its_port_closes() {
    let (offline, map) = rig();
    let keys = offline.engine().instrument("triangle").unwrap();
    let mut player = Player::new(offline.engine().clone(), shared(map));
    send(&mut player, &[[0xe0, 127, 127], [0xb0, 1, 127], [0xa0, 60, 127]]);
    let moved =
        || [Expression::Pitch, Expression::Controller(1)].map(|it| keys.expression(it).unwrap());
    assert_eq!(moved(), [Some(2.0), Some(1.0)]);
    drop(player);
    assert_eq!(moved(), [None; 2]);
}

#[test]
fn an_mpe_note_takes_its_own_channels_bend_and_the_managers_pedal() {
    let (mut offline, map) = rig();
    let mut player = Player::new(offline.engine().clone(), shared(map.mpe()));
    let take = offline.engine().looper().record(When::Now).unwrap();
    send(
        &mut player,
        &[[0xb0, 64, 127], [0xe9, 0, 0x30], [0x99, 60, 90], [0x91, 64, 90], [0x81, 64, 0]],
    );
    assert_eq!(held(&mut offline), 2);
    drop(player);
    offline.render_cycles(1.0).unwrap();
    let take = offline.engine().looper().recording(take).unwrap();
    let bends =
        take.notes().iter().map(|it| take.curves_of_note(it).first().map(|it| it.points[0].1));
    assert_eq!(Vec::from_iter(bends), [Some(Some(-12.0)), None]);
}
