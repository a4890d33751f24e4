use std::collections::BTreeSet;

use loop_audio::{
    Bars, Cycle, MusicalKey, Note, Recording, RecordingId, Script, ScriptRender, Song, SongFile,
    Ticks,
};

use crate::Folder;

fn part<'a>(song: &'a Song, section: usize, name: &str) -> &'a [Note] {
    let recordings = song.sections()[section].recordings();
    recordings.iter().find(|recording| &*recording.name == name).unwrap().notes()
}

#[test]
fn a_seed_always_gives_the_same_song_and_another_seed_another() {
    let folder = Folder::new();
    folder.run("soundtrack -o a.ron --seed 5");
    folder.run("soundtrack -o b.ron --seed 5 --key eM");
    folder.run("soundtrack -o c.ron --seed 6");
    assert_eq!(folder.text("a.ron"), folder.text("b.ron"));
    assert_ne!(folder.text("a.ron"), folder.text("c.ron"));
    let saved = SongFile::load(folder.path("a.ron")).unwrap();
    assert_eq!(saved.song(), &Song::soundtrack(5, MusicalKey::default()).unwrap());
    assert!(saved.warnings().is_empty());
    assert!(folder.exits(2, "soundtrack -o d.ron --key H").contains("not a key such as Em"));
}

#[test]
fn eight_sections_stay_in_key_with_stabs_over_an_ostinato_of_eighths() {
    let keys = [("Em", [4, 6, 7, 9, 11, 0, 2]), ("Bb major", [10, 0, 2, 3, 5, 7, 9])];
    for (seed, (key, scale)) in (0..40).zip(keys.iter().cycle()) {
        let song = Song::soundtrack(seed, key.parse().unwrap()).unwrap();
        assert!(song.arrangement().repeat && song.arrangement().cycles() == 8);
        assert_eq!(part(&song, 0, "bass")[0].key.get() % 12, scale[0]);
        let notes = song.recordings().flat_map(Recording::notes);
        let mut pitched = notes.filter(|note| note.instrument.0 > 0);
        assert!(pitched.all(|note| scale.contains(&(note.key.get() % 12))));

        let mut intervals = BTreeSet::new();
        for section in 0..8 {
            let ostinato = part(&song, section, "ostinato");
            let eighths = ostinato.iter().map(|note| note.at.quarters() * 2.0);
            assert!(eighths.eq((0..32).map(f64::from)));
            for stab in part(&song, section, "stabs") {
                let under = ostinato.iter().find(|note| note.at == stab.at).unwrap();
                intervals.insert((stab.key.get() - under.key.get()) % 12);
            }
        }
        assert!(intervals.len() >= 3 && intervals.is_subset(&[0, 3, 4, 7].into()), "{intervals:?}");
    }
}

/// A click at a join would show as a difference from the same notes rendered in one long section.
#[test]
fn joins_and_the_wrap_add_nothing_to_the_notes() {
    let arranged = SongFile::soundtrack(1, MusicalKey::default()).unwrap();
    let cycle = Cycle { bars: Bars::new(36).unwrap(), ..Cycle::default() };
    let mut unbroken = Song::new(arranged.song().tempo, "all", cycle);
    for (section, index) in arranged.song().running_order().zip(0..9) {
        let start = Ticks::QUARTER * (16 * index);
        for recording in section.recordings() {
            let mut notes = recording.notes().to_vec();
            notes.iter_mut().for_each(|note| note.at += start);
            let id = RecordingId(unbroken.recordings().count() as u32);
            let mut moved = Recording::new(id, notes, None);
            moved.mix = recording.mix;
            unbroken.add_recording("all", moved).unwrap();
        }
    }
    let presets = arranged.instruments().map(|(name, preset)| (&**name, preset.unwrap().clone()));
    let unbroken = SongFile::new(unbroken, &presets.collect::<Vec<_>>()).unwrap();

    let [arranged, unbroken] = [(arranged, 9), (unbroken, 1)].map(|(song, cycles)| {
        let script = Script::of_song(song, Some(cycles)).unwrap();
        ScriptRender::new(script).unwrap().into_audio().unwrap()
    });
    let peak = arranged.iter().fold(0.0, |peak, value| value.abs().max(peak));
    assert!(arranged.len() > 2 * 48_000 * 69 && (0.3..0.95).contains(&peak), "{peak}");
    let worst = arranged.iter().zip(&unbroken).fold(0.0, |worst, (a, b)| (a - b).abs().max(worst));
    assert!(worst < 1e-5, "{worst}");
}
