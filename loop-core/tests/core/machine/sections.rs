//! Switching sections, following an arrangement, and edits under a playing loop.

use loop_core::Arrangement;

use crate::machine::rig::*;

/// Returns a rig in which `main` has two bars and `verse` has one.
fn two_sections() -> Rig {
    let mut rig = Rig::new();
    rig.add_section("verse", 1).write("main", "36@0").write("verse", "38@750");
    rig
}

fn arranged(repeat: bool) -> Rig {
    let steps = Arrangement::new([("verse", 2), ("main", 1)]);
    let mut rig = two_sections();
    rig.edit(Edit::SetArrangement(Arrangement { repeat, ..steps }));
    rig
}

#[test]
fn a_section_enters_in_its_first_bar_at_the_same_place_in_the_bar() {
    for at in [600, 2600] {
        let mut rig = two_sections();
        rig.change(Play).at(at).switch(Now, "verse").at(at + 2500);
        assert_eq!(rig.replays(), format!("36@0 38@{} 38@{}", at + 150, at + 2150));
        assert_eq!(rig.events(), format!("play@0 verse@{at}"));
    }
}

#[test]
fn a_switch_to_the_section_that_plays_only_goes_back_to_its_first_bar() {
    let mut rig = Rig::new();
    rig.write("main", "60@0+3000").change(Play).at(600).switch(Now, "main");
    rig.at(2600).switch(Now, "main").at(6100);
    assert_eq!(rig.notes(), "+60@0 -60@2600 +60@2600 -60@5000 +60@6000");
    assert_eq!(rig.events(), "play@0");
}

#[test]
fn an_arrangement_plays_its_steps_then_stops_and_is_ready_to_start_again() {
    let mut rig = arranged(false);
    assert_eq!(rig.change(Play).at(4100).transport().arranged_cycles(), Some(2));
    assert_eq!(rig.at(9000).replays(), "38@750 38@2750 36@4000");
    assert_eq!(
        rig.change(Play).events(),
        "verse@0 play@0 main@4000 stop@8000 verse@9000 play@9000"
    );
}

#[test]
fn an_arrangement_can_repeat() {
    let events = arranged(true).change(Play).at(12_100).events();
    assert_eq!(events, "verse@0 play@0 main@4000 verse@8000 main@12000");
}

#[test]
fn a_switch_by_hand_leaves_the_arrangement_until_it_is_asked_for_again() {
    let mut rig = arranged(false);
    // The arrangement would go to `main` on the same downbeat.
    rig.change(Play).at(3000).clear_log().switch(NextCycle, "verse").at(9000);
    assert_eq!((rig.events(), rig.transport().arranged_cycles()), ("".into(), None));
    rig.switch(Now, "main").queue(NextCycle, Arrange);
    assert_eq!(rig.at(17_000).events(), "main@9000 verse@12000 main@16000");
}

#[test]
fn deleting_the_section_that_plays_goes_to_the_first() {
    let mut rig = two_sections();
    rig.change(Play).at(600).edit(Edit::DeleteSection("main".into()));
    assert_eq!(rig.at(1000).events(), "play@0 verse@600");
    assert_eq!(rig.replays(), "36@0 38@750");
}

#[test]
fn a_queued_switch_goes_with_its_section() {
    let mut rig = two_sections();
    rig.change(Play).at(600).switch(NextBar, "verse").queue(NextBar, Pause);
    assert_eq!(rig.add_section("bridge", 1).transport().queued().len(), 2);
    rig.edit(Edit::DeleteSection("verse".into()));
    assert_eq!(rig.transport().queued(), [(NextBar, Pause)]);
}

#[test]
fn a_shortened_cycle_wraps_the_place_and_silences_the_notes_past_its_end() {
    let mut rig = Rig::new();
    rig.write("main", "36@750 38@3000").change(Play).at(2600).set_cycle(1, "4/4");
    assert_eq!(rig.t(), 0.3);
    rig.at(5000).set_cycle(2, "4/4");
    assert_eq!(rig.at(8000).replays(), "36@750 36@2750 36@4750 38@7000");
}
