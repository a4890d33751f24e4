//! One bus that ducks under another.

use loop_audio::{Bus, Ducking, Error};

use crate::scene::rig::*;

const CUES: &str = r#"cues: [
    (name: "music", file: "1000.wav", looping: true, bus: Music),
    (name: "speech", file: "300.wav"),
    (name: "wind", file: "500.wav", bus: Ambience),
]"#;

fn ducking_rig() -> Rig {
    let mut rig = Rig::new(CUES);
    let ducking = Ducking { gain: 0.2, attack: 0.2, release: 0.8, ..Ducking::default() };
    rig.engine.mixer().set_ducking(Bus::Music, Bus::Effects, Some(ducking)).unwrap();
    rig.scene.play("music", 1.0).unwrap();
    assert_near(rig.run(0.2).between(0.1, 0.2).gain(1000.0), 1.0, 0.001);
    rig
}

#[test]
fn a_bus_goes_down_in_its_attack_and_comes_back_in_its_release() {
    let mut rig = ducking_rig();
    rig.scene.play("speech", 1.0).unwrap();
    let heard = rig.run(2.2);
    // The speech lasts a second, and the bus is held for 50 ms more.
    for (time, gain) in [(0.1, 0.6), (0.25, 0.2), (0.95, 0.2), (1.45, 0.6), (2.0, 1.0)] {
        assert_near(heard.between(time - 0.02, time + 0.02).gain(1000.0), gain, 0.02);
    }
    assert_near(heard.between(0.3, 0.9).gain(300.0), 1.0, 0.01);
}

#[test]
fn quiet_sounds_and_other_buses_duck_nothing() {
    let mut rig = ducking_rig();
    rig.scene.play("speech", 0.1).and(rig.scene.play("wind", 1.0)).unwrap();
    assert_near(rig.run(0.6).between(0.3, 0.6).gain(1000.0), 1.0, 0.001);
}

#[test]
fn the_lowest_of_two_gains_applies_and_turning_it_off_is_smooth() {
    let mut rig = ducking_rig();
    let mixer = rig.engine.mixer();
    mixer
        .set_ducking(Bus::Music, Bus::Ambience, Some(Ducking { gain: 0.5, ..Ducking::default() }))
        .unwrap();
    rig.scene.play("speech", 1.0).and(rig.scene.play("wind", 1.0)).unwrap();
    assert_near(rig.run(0.4).between(0.3, 0.4).gain(1000.0), 0.2, 0.001);
    mixer.set_ducking(Bus::Music, Bus::Effects, None).unwrap();
    let heard = rig.run(0.5);
    assert_near(heard.between(0.0, 0.02).gain(1000.0), 0.22, 0.02);
    assert_near(heard.between(0.3, 0.5).gain(1000.0), 0.5, 0.001);
    assert_eq!(mixer.ducking(Bus::Music, Bus::Effects), None);
}

#[test]
fn the_master_and_a_bus_by_itself_cannot_duck() {
    let rig = Rig::new(CUES);
    let set = |bus, under, ducking| rig.engine.mixer().set_ducking(bus, under, Some(ducking));
    for (bus, under) in
        [(Bus::Music, Bus::Music), (Bus::Master, Bus::Music), (Bus::Music, Bus::Master)]
    {
        assert_eq!(set(bus, under, Ducking::default()), Err(Error::CannotDuck));
    }
    assert!(set(Bus::Music, Bus::Effects, Ducking { attack: 0.0, ..Ducking::default() }).is_err());
}
