//! Times and lengths are in eighth notes: 8 to a bar and 32 to a section.

use std::sync::LazyLock;

use loop_core::{Note, NoteKind, Section, Song};

const QUIET: [&str; 2] = ["intro", "break"];
const STEADY: [&str; 2] = ["groove", "return"];
const LOUD: [&str; 4] = ["theme", "answer", "build", "peak"];

const KICK: u8 = 36;
const SNARE: u8 = 38;
const CLOSED_HAT: u8 = 42;
const OPEN_HAT: u8 = 46;
const CRASH: u8 = 49;
const RIDE: u8 = 51;

/// The soundtracks of seeds 0 to 3.
static SONGS: LazyLock<Vec<Song>> = LazyLock::new(|| {
    let song = |(seed, key): (u64, &str)| Song::soundtrack(seed, key.parse().unwrap()).unwrap();
    (0..).zip(["Em", "Bb", "C#m", "G"]).map(song).collect()
});

fn all_sections() -> impl Iterator<Item = &'static Section> {
    SONGS.iter().flat_map(Song::sections)
}

fn sections(names: &[&str]) -> impl Iterator<Item = &'static Section> {
    SONGS.iter().flat_map(move |song| names.iter().map(|name| song.section(name).unwrap()))
}

fn part<'a>(section: &'a Section, name: &str) -> &'a [Note] {
    let found = section.recordings().iter().find(|recording| &*recording.name == name);
    found.map_or(&[], |recording| recording.notes())
}

fn start(note: &Note) -> f64 {
    note.at.quarters() * 2.0
}

fn length(note: &Note) -> f64 {
    let NoteKind::Sustained(length) = note.kind else { panic!("{note:?}") };
    length.quarters() * 2.0
}

fn bar(note: &Note) -> u8 {
    start(note) as u8 / 8
}

/// Returns the semitones from the bass note of a note's bar up to that note.
fn above_bass(section: &Section, note: &Note) -> u8 {
    let bass = part(section, "bass").iter().find(|bass| bar(bass) == bar(note)).unwrap();
    note.key.get() - bass.key.get()
}

fn in_each_bar(steps: &[u8]) -> Vec<u8> {
    [0, 8, 16, 24].iter().flat_map(|bar| steps.iter().map(move |step| bar + step)).collect()
}

/// Returns the eighths on which a drum is hit, up to where the fill would begin.
fn hits(section: &Section, drum: u8) -> Vec<u8> {
    let notes = part(section, "drums").iter().filter(|note| note.key.get() == drum);
    notes.map(|note| start(note) as u8).filter(|&at| at < 30).collect()
}

#[test]
fn eight_sections_of_four_bars_play_in_order_and_repeat() {
    let song = &SONGS[0];
    let form = ["intro", "groove", "theme", "answer", "break", "build", "peak", "return", "intro"];
    assert!(song.running_order().take(9).map(|section| &**section.name()).eq(form));
    assert!(song.arrangement().repeat);
    assert!(song.sections().iter().all(|section| section.cycle().length().quarters() == 16.0));
    // Each section has five parts, except for two sections that have no chords.
    assert!(song.recordings().map(|recording| recording.id.0).eq(1..=38));
}

#[test]
fn every_held_note_ends_within_its_bar() {
    let notes = all_sections().flat_map(Section::recordings).flat_map(|it| it.notes());
    for note in notes.filter(|note| note.instrument.0 > 0) {
        assert!(length(note) > 0.5 && start(note) % 8.0 + length(note) < 8.0, "{note:?}");
    }
}

#[test]
fn the_bass_holds_low_roots_and_plays_three_three_two_once_the_drums_are_in() {
    for (names, rhythm) in [(&QUIET[..], &[0][..]), (&STEADY, &[0, 3, 6]), (&LOUD, &[0, 3, 6])] {
        for section in sections(names) {
            let bass = part(section, "bass");
            assert!(bass.iter().map(|note| start(note) as u8).eq(in_each_bar(rhythm)));
            assert!(bass.iter().all(|note| (28..40).contains(&note.key.get())));
        }
    }
}

#[test]
fn chords_are_major_or_minor_triads_on_the_bass_in_the_octave_from_g3() {
    assert!(sections(&STEADY).all(|section| part(section, "chords").is_empty()));
    for section in sections(&QUIET).chain(sections(&LOUD)) {
        let chords = part(section, "chords");
        assert!(chords.iter().map(|note| start(note) as u8).eq(in_each_bar(&[0; 3])));
        assert!(chords.iter().all(|note| (55..67).contains(&note.key.get())));
        for chord in chords.chunks(3) {
            let mut triad: Vec<_> =
                chord.iter().map(|note| above_bass(section, note) % 12).collect();
            triad.sort();
            assert!(matches!(triad[..], [0, 3 | 4, 7]), "{triad:?}");
        }
    }
}

#[test]
fn the_ostinato_runs_in_eighths_over_the_bass_and_accents_the_downbeat_and_its_leaps() {
    for section in all_sections() {
        let ostinato = part(section, "ostinato");
        assert!(ostinato.iter().map(start).eq((0..32).map(f64::from)));
        for note in ostinato {
            let interval = above_bass(section, note) - 12;
            assert!(matches!(interval, 0 | 3 | 4 | 7 | 12), "{interval}");
            assert_eq!(note.velocity.get() > 0.8, start(note) % 8.0 == 0.0 || interval > 0);
        }
    }
}

#[test]
fn stabs_are_chord_notes_over_the_ostinatos_roots_and_loud_sections_lift_them_an_octave() {
    for (names, octaves, velocity) in [(&QUIET[..], 2, 0.7), (&STEADY, 2, 0.7), (&LOUD, 3, 0.8)] {
        for section in sections(names) {
            for stab in part(section, "stabs") {
                let under = &part(section, "ostinato")[start(stab) as usize];
                assert_eq!(above_bass(section, under), 12);
                assert!(matches!(above_bass(section, stab) - 12 * octaves, 3 | 4 | 7 | 12));
                assert_eq!(stab.velocity.get(), velocity);
            }
        }
    }
}

#[test]
fn every_bar_has_a_stab_and_the_third_repeats_the_rhythm_of_the_first() {
    for section in all_sections() {
        let rhythms = [0, 1, 2, 3].map(|number| {
            let stabs = part(section, "stabs").iter().filter(|note| bar(note) == number);
            stabs.map(|note| start(note) % 8.0).collect::<Vec<_>>()
        });
        assert!(rhythms.iter().all(|rhythm| !rhythm.is_empty()) && rhythms[0] == rhythms[2]);
    }
}

#[test]
fn a_stab_is_a_detached_quarter_note_or_an_eighth_if_another_follows_at_once() {
    for pair in all_sections().flat_map(|section| part(section, "stabs").windows(2)) {
        let is_followed = start(&pair[1]) == start(&pair[0]) + 1.0;
        assert_eq!(length(&pair[0]), if is_followed { 0.6 } else { 1.6 });
    }
}

#[test]
fn quiet_sections_have_only_hats_and_a_kick_on_each_downbeat() {
    for section in sections(&QUIET) {
        assert_eq!(hits(section, KICK), [0, 8, 16, 24]);
        let others = part(section, "drums").iter().filter(|note| note.key.get() != KICK);
        let hats = (0..32).map(|eighth| (f64::from(eighth), CLOSED_HAT));
        assert!(others.map(|note| (start(note), note.key.get())).eq(hats));
    }
}

#[test]
fn the_others_have_a_backbeat_and_end_in_a_fill_of_four_sixteenths() {
    for section in sections(&STEADY).chain(sections(&LOUD)) {
        assert_eq!(hits(section, SNARE), [2, 6, 10, 14, 18, 22, 26]);
        let fill = part(section, "drums").iter().map(start).filter(|&at| at >= 30.0);
        assert!(fill.eq([30.0, 30.5, 31.0, 31.5]));
    }
}

#[test]
fn the_kick_is_on_one_and_three_and_loud_sections_push_one_more_off_the_beat() {
    let before_the_fill = |steps| in_each_bar(steps).into_iter().filter(|&at| at < 30);
    assert!(sections(&STEADY).all(|section| before_the_fill(&[0, 4]).eq(hits(section, KICK))));
    for kicks in sections(&LOUD).map(|section| hits(section, KICK)) {
        let patterns = [&[0, 3, 4], &[0, 4, 5], &[0, 4, 7]];
        assert!(
            patterns.iter().any(|&steps| before_the_fill(steps).eq(kicks.clone())),
            "{kicks:?}"
        );
    }
}

#[test]
fn loud_sections_open_with_a_crash_and_the_peak_moves_from_the_hats_to_the_ride() {
    let cymbals = |section| [CRASH, OPEN_HAT, RIDE].map(|cymbal| hits(section, cymbal));
    for song in &*SONGS {
        let of = |name| cymbals(song.section(name).unwrap());
        assert_eq!(of("groove"), [vec![], vec![15], vec![]]);
        assert_eq!(of("theme"), [vec![0], vec![15], vec![]]);
        assert_eq!(of("peak"), [vec![0], vec![], (1..30).collect()]);
    }
}

#[test]
fn the_hats_are_softer_off_the_beat() {
    let drums = part(&SONGS[0].sections()[0], "drums");
    let hats = drums.iter().filter(|note| note.key.get() == CLOSED_HAT);
    assert!(hats.map(|note| note.velocity.get()).eq([0.8, 0.55].repeat(16)));
}

#[test]
fn the_ostinato_is_to_the_left_and_the_stabs_answer_from_the_right() {
    let pan = |name| SONGS[0].recordings().find(|it| &*it.name == name).unwrap().mix.pan.get();
    assert!(pan("ostinato") < 0.0 && pan("bass") == 0.0 && pan("stabs") > 0.0);
}

/// A game may store only the seed, so its music must never change. These notes depend on every
/// random number drawn before them.
#[test]
fn a_seeds_music_never_changes() {
    let stabs = part(SONGS[0].section("return").unwrap(), "stabs");
    let found: Vec<_> = stabs.iter().map(|note| (start(note) as u8, note.key.get())).collect();
    assert_eq!(found, [(0, 59), (4, 64), (8, 59), (14, 59), (16, 59), (20, 64), (25, 74)]);
}
