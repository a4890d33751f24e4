//! Every edit has an inverse, and undo and redo restore exactly the earlier versions of the song.

use loop_core::{
    Arrangement, Edit, Editor, Grid, InstrumentId, Param, ParamChange, Quantize, Recording,
    RecordingId, Song, Target, limits,
};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use crate::song::{bars, recording, song};

#[derive(Clone, Debug)]
enum Step {
    Edit(Edit),
    Copy(&'static str, &'static str),
    /// A slider's move, which joins the last undo step if that step moved the same slider.
    Drag(ParamChange),
    Undo,
    Redo,
}

fn name() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["main", "chorus", "verse"][..])
}

fn change() -> impl Strategy<Value = ParamChange> {
    let param = prop::sample::select(&[Param::Volume, Param::Pan, Param::Mute][..]);
    let of_recording = (1..4u32, param, any::<bool>()).prop_map(|(id, param, value)| {
        ParamChange::new(Target::Recording(RecordingId(id)), param, value).unwrap()
    });
    let tempo = (60..64).prop_map(|bpm| ParamChange::new(Target::Song, Param::Tempo, bpm).unwrap());
    prop_oneof![of_recording, tempo]
}

/// Generates edits of every kind that a player makes. Many of them fail, or change nothing.
fn edit() -> impl Strategy<Value = Edit> {
    let id = || (1..5u32).prop_map(RecordingId);
    let quantize = |grid: &str| grid.parse::<loop_core::Grid>().ok().map(Quantize::from);
    let first_instrument = || [InstrumentId(0)].into_iter().collect();
    prop_oneof![
        change().prop_map(Edit::Set),
        (3..6).prop_map(|beats| Edit::SetMeter(format!("{beats}/4").parse().unwrap())),
        (name(), name())
            .prop_map(|(a, b)| Edit::SetArrangement(Arrangement::new([(a, 1), (b, 2)]))),
        name().prop_map(|name| Edit::AddSection(name.into(), bars(1))),
        (name(), name()).prop_map(|(from, to)| Edit::RenameSection(from.into(), to.into())),
        (name(), 0..4usize).prop_map(|(name, index)| Edit::MoveSection(name.into(), index)),
        (name(), 1..4u32).prop_map(|(name, count)| Edit::SetBars(name.into(), bars(count))),
        name().prop_map(|name| Edit::Double(name.into())),
        name().prop_map(|name| Edit::ClearSection(name.into())),
        name().prop_map(|name| Edit::DeleteSection(name.into())),
        (id(), name()).prop_map(|(id, name)| Edit::RenameRecording(id, name.into())),
        (id(), prop::sample::select(&["1/4", "1/8T", "none"][..]))
            .prop_map(move |(id, grid)| Edit::Quantize(id, quantize(grid))),
        id().prop_map(move |id| Edit::SwapInstruments(id, first_instrument(), InstrumentId(1))),
        id().prop_map(Edit::DeleteRecording),
    ]
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        4 => edit().prop_map(Step::Edit),
        1 => (name(), name()).prop_map(|(from, to)| Step::Copy(from, to)),
        2 => change().prop_map(Step::Drag),
        2 => Just(Step::Undo),
        1 => Just(Step::Redo),
    ]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_edit_is_taken_back_by_its_inverse_or_fails_and_changes_nothing(
        edits in prop::collection::vec(prop::collection::vec(edit(), 1..3), 1..12),
    ) {
        let mut song = song();
        for edit in edits.into_iter().map(Edit::Group) {
            let before = song.clone();
            let Ok(undo) = edit.clone().apply(&mut song) else {
                prop_assert_eq!(&song, &before);
                continue;
            };
            let after = song.clone();
            let redo = undo.apply(&mut song).unwrap();
            prop_assert_eq!(&song, &before);

            let mut precomputed = before.clone();
            edit.precompute(&before).unwrap().apply(&mut precomputed).unwrap();
            redo.apply(&mut song).unwrap();
            prop_assert_eq!([&song, &precomputed], [&after; 2]);
        }
    }

    /// The model keeps a whole copy of the song for each step.
    #[test]
    fn undo_and_redo_lead_through_the_songs_that_there_were(
        steps in prop::collection::vec(step(), 1..40),
    ) {
        let mut editor = Editor::default();
        editor.open(song());
        let (mut songs, mut present) = (vec![editor.song().clone()], 0);
        let mut dragged = vec![];
        for step in steps {
            match step.clone() {
                Step::Edit(edit) => _ = editor.apply(edit),
                Step::Copy(from, to) => _ = editor.copy_section(from, to),
                Step::Drag(change) => editor.set(change, 0.0).unwrap(),
                Step::Undo => editor.undo(),
                Step::Redo => editor.redo(),
            }
            let slider = match step {
                Step::Undo | Step::Redo => {
                    let next = if matches!(step, Step::Undo) { present.max(1) - 1 } else { present + 1 };
                    present = next.min(songs.len() - 1);
                    prop_assert_eq!(editor.song(), &songs[present]);
                    dragged.clear();
                    continue;
                }
                _ if *editor.song() == songs[present] => continue,
                Step::Drag(it) if it.param() != Param::Mute => Some((it.target(), it.param())),
                _ => None,
            };
            present += usize::from(!slider.is_some_and(|it| dragged.contains(&it)));
            songs.truncate(present);
            songs.push(editor.song().clone());
            dragged.retain(|_| slider.is_some());
            dragged.extend(slider);
        }
        for song in songs[..present].iter().rev() {
            editor.undo();
            prop_assert_eq!(editor.song(), song);
        }
        prop_assert!(!editor.can_undo());
    }
}

#[test]
fn notes_are_numbered_in_the_order_of_their_times_and_keep_their_ids_through_edits() {
    let ids = |song: &Song| -> Vec<u64> {
        song.recording(RecordingId(1)).unwrap().notes().iter().map(|note| note.id().0).collect()
    };
    let mut song = Song::default();
    song.add_recording("main", recording(1, &[4.0, 0.3])).unwrap();
    assert_eq!(ids(&song), [1, 2]);

    let quarters = "1/4".parse::<loop_core::Grid>().unwrap().into();
    Edit::Quantize(RecordingId(1), Some(quarters)).apply(&mut song).unwrap();
    let undo = Edit::Double("main".into()).apply(&mut song).unwrap();
    assert_eq!(ids(&song), [1, 2, 3, 4]);

    // The ids of the repeats that were undone are not used again.
    undo.apply(&mut song).unwrap();
    Edit::Double("main".into()).apply(&mut song).unwrap();
    assert_eq!(ids(&song), [1, 2, 5, 6]);
}

#[test]
fn a_refused_stretch_leaves_the_recording_quantised() {
    let (mut song, id) = (Song::default(), RecordingId(1));
    let quantize = "1/4".parse::<Grid>().unwrap().into();
    let mut recording = Recording::new(id, vec![], Some(quantize));
    recording.set_own_length(Some(limits::SHORTEST_RECORDING)).unwrap();
    song.add_recording("main", recording).unwrap();
    let before = song.clone();
    assert!(Edit::Stretch(id, 0.5).apply(&mut song).is_err());
    assert_eq!(song, before);
}
