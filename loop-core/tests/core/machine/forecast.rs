//! Looking ahead from a replica of the machine.

use loop_core::{
    Command, Frames, InstrumentSet, RecordState, RecordingId, TakePlan, TransportState,
};

use crate::machine::rig::*;

#[test]
fn a_forecast_follows_the_song_the_queue_and_the_take_in_progress() {
    let mut rig = Rig::new();
    rig.add_section("verse", 1).write("main", "36@250 38@1250").write("verse", "42@0 60@500+100");
    rig.change(mix(2, Param::Transpose, 2)).record(Now).at(700).strike(40);
    let starts = |rig: &Rig, until| {
        let notes = rig.replica.forecast().notes(Frames(until), InstrumentSet::from_iter([KEYS]));
        notes.iter().map(|(frame, note)| (note.key.get(), frame.0)).collect::<Vec<_>>()
    };
    assert_eq!(starts(rig.at(1000), 5000), [(38, 1250), (36, 4250), (40, 4700)]);
    rig.switch(NextBar, "verse").send(Command::Change(NextBar, tempo(60.0)));
    assert_eq!(starts(&rig, 6000), [(38, 1250), (42, 2000), (62, 3000)]);
}

#[test]
fn the_transport_after_commands_is_known_before_they_arrive() {
    let mut rig = Rig::new();
    rig.at(1000).send(Command::Change(Now, Play)).send(Command::Change(NextBar, Pause));
    let transport = rig.replica.transport();
    assert_eq!(transport.state(), TransportState::Playing);
    assert_eq!(transport.queued(), [(NextBar, Pause)]);
    assert_eq!(transport.t_at(Frames(3000).into()), 0.5);
}

#[test]
fn a_take_goes_on_unless_a_command_ends_it() {
    let recording = RecordState::Recording(RecordingId(1));
    for (command, state, ends) in [
        (Command::Change(Now, Metronome(true)), recording, 0),
        (Command::Change(NextBar, Stop), recording, 0),
        (Command::Record(NextBar.into(), RecordingId(2)), recording, 0),
        (Command::Change(Now, Stop), RecordState::Idle, 1),
        (Command::Change(Now, FinishTake), RecordState::Idle, 1),
        (Command::WithdrawTake, RecordState::Idle, 1),
        (Command::CancelTake, RecordState::Idle, 0),
    ] {
        let mut rig = Rig::new();
        let replica = &mut rig.record(Now).at(500).strike(36).at(1000).send(command).replica;
        assert_eq!(replica.transport().record_state(), state, "{command:?}");
        assert_eq!(replica.ending_takes().len(), ends, "{command:?}");
    }
}

#[test]
fn a_save_holds_the_take_so_far_and_the_take_goes_on() {
    for plan in [Now.into(), TakePlan { free: true, ..Now.into() }] {
        let mut rig = Rig::new();
        rig.record(plan).at(250).press(60).at(500).strike(36).run(Command::Pedal(KEYS, true));
        rig.at(600).press(64).at(700).release(64).at(2000);
        assert_eq!(rig.saved(), "60@250+1750 36@500 64@600+1400");
        rig.at(3000).release(60).run(Command::Pedal(KEYS, false)).at(4000).change(FinishTake);
        assert_eq!(rig.stored(), "60@250+2750 36@500 64@600+2400");
    }
}

#[test]
fn a_save_holds_a_key_that_has_outlasted_its_take() {
    let mut rig = Rig::new();
    assert_eq!(rig.record(Now).at(3500).press(60).at(4250).saved(), "60@3500+750");
}

#[test]
fn a_save_holds_a_capture_that_is_still_in_flight() {
    let mut rig = Rig::new();
    rig.change(Play).at(500).strike(36).at(1000).send(Command::Capture(RecordingId(1)));
    assert_eq!((rig.saved(), rig.stored()), ("36@500".into(), "".into()));
}

#[test]
fn the_replica_knows_which_instruments_may_yet_get_into_the_song() {
    let ids = |set: InstrumentSet| set.iter().collect::<Vec<_>>();
    let mut rig = Rig::new();
    rig.strike(90).at(5000).strike(36).press(60);
    assert_eq!(ids(rig.replica.capturable_instruments()), [DRUMS, KEYS]);
    rig.send(Command::Start(live_note(9, 90, false)));
    assert_eq!(ids(rig.replica.instruments()), [KEYS, FLUTE]);
    assert!(!rig.replica.may_record_notes());
    rig.send(Command::Capture(RecordingId(1)));
    assert_eq!(ids(rig.replica.instruments()), [DRUMS, KEYS, FLUTE]);

    let mut rig = Rig::new();
    rig.strike(36)
        .at(500)
        .strike(90)
        .run(Command::ForgetNotes(InstrumentSet::from_iter([FLUTE])))
        .capture();
    assert_eq!(rig.stored(), "36@0");
}
