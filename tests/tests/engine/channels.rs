use loop_audio::{Config, Offline, RecordingId, When};

use crate::rig::*;

#[test]
fn each_reader_of_an_instrument_gets_its_live_and_replayed_notes_and_no_others() {
    let mut rig = Rig::new();
    let readers = [rig.keys.events(), rig.keys.events()];
    rig.looper.record(When::NextCycle).unwrap();
    let held = rig.keys.press("C#3", 0.7).unwrap();
    rig.strike(0.5, KICK);
    held.release();
    rig.until(3.0);
    for mut reader in readers {
        let notes: Vec<_> = reader.drain().collect();
        assert!(
            notes
                .iter()
                .all(|it| (&*it.instrument, it.key.get(), it.velocity) == ("keys", 49, 0.7))
        );
        let seen: Vec<_> =
            notes.iter().map(|it| (it.frame.0, it.is_start(), it.recording)).collect();
        let take = Some(RecordingId(1));
        let expected =
            [(0, true, None), (24_000, false, None), (96_000, true, take), (120_000, false, take)];
        assert_eq!(seen, expected);
    }
}

#[test]
fn a_reader_can_call_the_engine_while_it_drains() {
    let mut rig = Rig::new();
    let mut echoes = rig.drums.events();
    rig.strike(0.0, KICK);
    rig.until(0.05);
    for note in echoes.drain() {
        rig.drums.strike(note.key, 1.0).unwrap();
    }
    assert_eq!(rig.until(0.1).onsets(), [0, 2400]);
}

#[test]
fn a_slow_reader_is_told_what_it_missed_and_no_recorded_note_is_lost() {
    let mut offline = Offline::new(Config { events: 16, ..Config::default() }).unwrap();
    let looper = offline.engine().looper();
    let kit = offline.engine().add_instrument(drums()).unwrap();
    let mut slow = kit.events();
    looper.record(When::NextCycle).unwrap();
    for _ in 0..5 {
        (0..100).for_each(|key| kit.strike(key, 0.1).unwrap());
        offline.render(0.5).unwrap();
    }
    offline.render(1.4).unwrap();
    looper.stop();
    offline.render(0.1).unwrap();

    assert_eq!(slow.drain().count() as u64 + slow.missed(), 1000);
    assert!(slow.missed() >= 984);
    assert_eq!(looper.song().recording(RecordingId(1)).unwrap().notes().len(), 500);
}
