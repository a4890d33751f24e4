use loop_core::{Arrangement, Error, Song};

use crate::song::song;

fn arranged() -> Song {
    let mut song = song();
    song.set_arrangement(Arrangement::new([("chorus", 1), ("main", 2)])).unwrap();
    song
}

fn first_five(arrangement: &Arrangement) -> [&str; 5] {
    [0, 1, 2, 3, 4].map(|played| arrangement.section_after(played).map_or("", |name| name))
}

fn running_order(song: &Song) -> Vec<&str> {
    song.running_order().take(5).map(|section| &**section.name()).collect()
}

#[test]
fn each_step_plays_for_its_cycles_and_then_it_stops_or_repeats() {
    let once = Arrangement::new([("a", 2), ("b", 1)]);
    assert_eq!((once.cycles(), first_five(&once)), (3, ["a", "a", "b", "", ""]));
    assert_eq!(first_five(&Arrangement { repeat: true, ..once }), ["a", "a", "b", "a", "a"]);
}

#[test]
fn no_steps_arrange_nothing_even_if_they_repeat() {
    assert_eq!(first_five(&Arrangement { steps: vec![], repeat: true }), [""; 5]);
}

#[test]
fn the_running_order_is_the_arrangement_over_and_over_or_else_the_first_section() {
    assert_eq!(running_order(&arranged()), ["chorus", "main", "main", "chorus", "main"]);
    assert_eq!(running_order(&song()), ["main"; 5]);
}

#[test]
fn the_length_of_any_number_of_cycles_follows_the_running_order() {
    // A chorus is 12 quarter notes and `main` is 8.
    let lengths =
        [0, 1, 2, 3, 7, 3_000_000_001].map(|cycles| arranged().length_of(cycles).quarters());
    assert_eq!(lengths, [0.0, 12.0, 20.0, 28.0, 68.0, 28_000_000_012.0]);
    assert_eq!(song().length_of(5).quarters(), 40.0);
}

#[test]
fn the_steps_follow_a_renamed_section_and_go_with_a_deleted_one() {
    let mut song = arranged();
    song.rename_section("main", "verse").unwrap();
    assert_eq!(song.arrangement(), &Arrangement::new([("chorus", 1), ("verse", 2)]));
    song.delete_section("chorus").unwrap();
    assert_eq!(song.arrangement(), &Arrangement::new([("verse", 2)]));
}

#[test]
fn there_are_up_to_4096_steps_of_1_to_4096_cycles() {
    let set =
        |steps, cycles| song().set_arrangement(Arrangement::new(vec![("main", cycles); steps]));
    assert_eq!((set(4096, 1), set(1, 4096)), (Ok(()), Ok(())));
    assert!(matches!(set(4097, 1), Err(Error::TooMany { limit: 4096, .. })));
    for cycles in [0, 4097] {
        assert!(matches!(set(1, cycles), Err(Error::OutOfRange { .. })));
    }
}
