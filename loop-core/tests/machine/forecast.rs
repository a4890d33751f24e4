//! Looking ahead from a copy of the transport.

use loop_core::{
    Command, Frames, MixChange::Transpose, RecordState, RecordingId, Semitones, TakePlan,
    Transport, TransportState,
};

use crate::rig::*;

fn after(rig: &Rig, commands: &[Command]) -> Transport {
    rig.transport().after(rig.editor.song().clone(), commands.iter().copied())
}

#[test]
fn a_forecast_follows_the_song_and_the_queue() {
    let mut rig = Rig::new();
    rig.add_section("verse", 1).write("main", "36@250 38@1250").write("verse", "42@0 60@500+100");
    rig.change(mix(2, Transpose(Semitones::new(2).unwrap()))).change(Play).at(1000);
    rig.switch(NextBar, "verse").queue(NextBar, tempo(60.0));
    let song = rig.editor.song().clone();
    let notes = rig.transport().forecast(song, Frames(6000), &|it| it != DRUMS);
    let starts: Vec<_> = notes.iter().map(|(frame, note)| (note.key.get(), frame.0)).collect();
    assert_eq!(starts, [(38, 1250), (42, 2000), (62, 3000)]);
}

#[test]
fn the_transport_after_a_song_and_commands_is_known_before_they_arrive() {
    let mut rig = Rig::new();
    rig.at(1000).editor.edit(|song| song.double("main")).unwrap();
    let transport = after(&rig, &[Command::Change(Now, Play), Command::Change(NextBar, Pause)]);
    assert_eq!(transport.state(), TransportState::Playing);
    assert_eq!(transport.queued(), [(NextBar, Pause)]);
    assert_eq!(transport.t_at(Frames(3000).into()), 0.25);
}

#[test]
fn a_take_goes_on_unless_a_command_ends_it() {
    let mut rig = Rig::new();
    rig.record(Now).at(1000);
    let recording = RecordState::Recording(RecordingId(1));
    for (command, state) in [
        (Command::Change(Now, Metronome(true)), recording),
        (Command::Change(NextBar, Stop), recording),
        (Command::Change(Now, Stop), RecordState::Idle),
        (Command::Change(Now, FinishTake), RecordState::Idle),
        (Command::CancelTake, RecordState::Idle),
        (Command::Record(NextBar.into(), RecordingId(2)), RecordState::Armed),
    ] {
        assert_eq!(after(&rig, &[command]).record_state(), state, "{command:?}");
    }
}

#[test]
fn the_end_of_a_free_take_is_not_foretold() {
    let mut rig = Rig::new();
    rig.record(TakePlan { free: true, ..Now.into() }).strike(36).at(1000);
    assert!(after(&rig, &[Command::Change(Now, FinishTake)]).is_free());
}
