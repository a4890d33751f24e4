//! Takes, edits, undo and rights in a shared song.

use loop_audio::{
    Audio, Error, Preset, PresetKind, Script, ScriptRender, SongFile, TakePlan, When,
    share::{Rights, SessionEvent},
};

use super::band::{Band, Musician, worst_gap};
use crate::rig::{KICK, SNARE, amplitude, bpm, hertz};

fn authors(musician: &Musician) -> Vec<String> {
    musician.looper.song().recordings().map(|it| it.author.to_string()).collect()
}

fn tone(seconds: f64) -> Audio {
    let sample =
        |frame| 0.3 * (std::f64::consts::TAU * 440.0 * f64::from(frame) / 16_000.0).sin() as f32;
    Audio::new(16_000, vec![(0..(seconds * 16_000.0) as u32).map(sample).collect()]).unwrap()
}

#[test]
fn two_record_at_once_and_everyone_hears_each_take_where_it_was_played_from_the_next_cycle() {
    let mut band = Band::of(&[0.1, 0.3]);
    band[0].looper.play().unwrap();
    band.run(2.5);
    let ids = [1, 2].map(|index| band[index].looper.record(When::NextCycle).unwrap());
    let mut played = vec![];
    for (index, t, key) in [(1, 0.01, KICK), (2, 0.5, SNARE)] {
        band.until_t(index, t);
        band[index].drums.strike(key, 1.0).unwrap();
        played.push(band.now);
    }
    band.until(played[0] + 5.9);
    for it in band.all() {
        assert_eq!(it.recorded(), [[KICK], [SNARE]]);
        assert_eq!(authors(it), ["first", "second"]);
        for (id, time) in ids.into_iter().zip(&played) {
            let replays = it.replays(id);
            assert!(
                replays.len() == 2 && worst_gap(&replays, &[time + 2.0, time + 4.0]) < 0.001,
                "{replays:?} {time}"
            );
        }
    }
    let text = band[2].looper.song_file().to_text("song.ron").unwrap();
    assert!(text.contains("author: \"first\""), "{text}");
}

#[test]
fn undo_and_redo_take_only_a_players_own_changes() {
    let mut band = Band::of(&[0.1]);
    band.record(1, &[(0.25, KICK)]);
    let id = band.record(0, &[(0.5, SNARE)]);
    band[0].looper.set_muted(id, true).unwrap();
    band.settle();
    band[1].looper.undo().unwrap();
    band.settle();
    assert_eq!(band[0].recorded(), [[SNARE]]);
    assert!(band[1].looper.recording(id).unwrap().mix.muted && !band[1].looper.can_undo());
    band[0].looper.undo().unwrap();
    band.settle();
    band[1].looper.redo().unwrap();
    band.settle();
    assert_eq!(band[0].recorded(), [[SNARE], [KICK]]);
    assert!(!band[1].looper.recording(id).unwrap().mix.muted);
}

#[test]
fn the_host_says_who_may_change_the_tempo_and_others_recordings() {
    let mut band = Band::of(&[0.1, 0.1]);
    let id = band.record(0, &[(0.5, SNARE)]);
    band.settle();
    let is_barred = |it: Result<(), Error>| it.is_err_and(|it| it.to_string().contains("host"));
    assert!(is_barred(band[1].looper.delete(id)));
    band[0]
        .session
        .set_rights(None, Rights { tempo: false, mix: false, recordings: false })
        .unwrap();
    band[0].session.set_rights(Some("second"), Rights::ALL).unwrap();
    // This change is made before the guest has heard of its new rights, so the host takes it back.
    band[1].looper.set_tempo(bpm(60.0)).unwrap();
    band.settle();
    assert_eq!(band[1].looper.tempo(), bpm(120.0));
    assert!(is_barred(band[1].looper.set_tempo(bpm(60.0))));
    band[1].looper.stop();
    band[2].looper.set_volume(id, 0.5).unwrap();
    band.run(1.0);
    assert_eq!(band[0].looper.recording(id).unwrap().mix.volume.get(), 0.5);
    assert!(band.all().iter().all(|it| it.looper.state() == loop_audio::TransportState::Playing));
}

#[test]
fn a_take_outlives_its_section_that_another_player_deletes() {
    let mut band = Band::of(&[0.2]);
    band[0].looper.copy_section("main", "other").unwrap();
    band.settle();
    band[1].looper.record(When::Now).unwrap();
    band.run(0.3);
    band[1].drums.strike(KICK, 1.0).unwrap();
    band[0].looper.delete_section("main").unwrap();
    band.run(3.0);
    band.settle();
    assert_eq!(band[0].recorded(), [[KICK]]);
}

#[test]
fn a_take_of_audio_arrives_whole_and_is_heard_from_the_next_downbeat() {
    let mut band = Band::of(&[0.2]);
    band[0].looper.play().unwrap();
    band.run(1.0);
    band[1].engine.input().play(tone(6.0)).unwrap();
    let id = band[1].looper.record(When::NextCycle).unwrap();
    band.run(2.9);
    band.until_t(0, 0.0);
    band.keeps_audio = true;
    band.run(1.9);
    let level = |it: &[f32]| it.iter().fold(0.0_f32, |most, it| most.max(it.abs()));
    let levels = Vec::from_iter(band[0].audio.chunks(640).map(level));
    assert!(
        levels.iter().all(|it| (it / levels[40] - 1.0).abs() < 0.1) && levels[40] > 0.1,
        "{levels:?}"
    );
    band.settle();
    let audio =
        |index: usize| band[index].looper.recording(id).unwrap().clips()[0].audio.to_channels();
    assert!(audio(0) == audio(1));
}

#[test]
fn an_instrument_that_was_made_from_a_take_travels_with_its_sound() {
    let mut band = Band::of(&[0.1]);
    let id = band[1].looper.add_audio("main", tone(1.0), 2.0).unwrap();
    let voice = band[1].looper.make_keyboard(id, "voice").unwrap();
    band.settle();
    band.keeps_audio = true;
    voice.strike(81, 1.0).unwrap();
    band.run(0.4);
    let left = Vec::from_iter(band[0].audio.iter().step_by(2).copied());
    assert!(amplitude(&left, hertz(81) / 16_000.0) > 0.01);
    assert!(
        !band[0].session_events.iter().any(|it| matches!(it, SessionEvent::MissingPreset { .. }))
    );
}

#[test]
fn a_missing_preset_is_named_and_a_stand_in_plays_until_it_is_added() {
    let mut band = Band::of(&[0.1]);
    let preset = || {
        Preset::from_zones("gongs", PresetKind::Kit, crate::rig::drums().zones().to_vec()).unwrap()
    };
    band[1].drums = band[1].engine.add_instrument(preset()).unwrap();
    let id = band.record(1, &[(0.25, KICK)]);
    band.keeps_audio = true;
    band.run(2.0);
    let missing =
        SessionEvent::MissingPreset { instrument: "gongs".into(), preset: "gongs".into() };
    assert_eq!(band[0].session_events.iter().filter(|it| **it == missing).count(), 1);
    let sounding = |band: &mut Band| {
        std::mem::take(&mut band[0].audio).iter().filter(|it| it.abs() > 0.01).count()
    };
    assert!(sounding(&mut band) > 1000 && band[0].replays(id).len() == 1);
    let text = band[0].looper.song_file().to_text("song.ron").unwrap();
    assert_eq!(SongFile::parse(&text, "song.ron").unwrap().song().recordings().count(), 1);

    band[0].engine.add_instrument(preset()).unwrap();
    band.run(2.0);
    assert!((1..100).contains(&sounding(&mut band)), "the real preset is one click");
}

#[test]
fn each_players_performance_log_replays_what_they_heard_exactly() {
    let config = loop_audio::Config { rate: 16_000, log_performance: true, ..Default::default() };
    let mut band = Band::with(1, config);
    band.keeps_audio = true;
    band.add(super::band::Route { jitter: 0.02, drifts: [1e-4; 2], ..super::band::Route::of(0.1) });
    band.settle();
    let id = band.record(1, &[(0.25, KICK), (0.6, SNARE)]);
    band[0].looper.set_tempo(bpm(150.0)).unwrap();
    band[1].engine.input().play(tone(1.0)).unwrap();
    band[1].looper.record(TakePlan::from(When::Now)).unwrap();
    band.record(0, &[(0.5, 42)]);
    band[1].looper.queue(When::NextBar, loop_audio::Action::Mute(id, true)).unwrap();
    band.run(2.0);
    band[1].looper.undo().unwrap();
    band.run(2.0);
    for (index, it) in band.all().iter().enumerate() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("run.ron");
        it.engine.performance().unwrap().save(&path).unwrap();
        let replayed =
            ScriptRender::new(Script::load(path).unwrap()).unwrap().into_audio().unwrap();
        assert!(replayed.len() >= it.audio.len());
        let first = replayed.iter().zip(&it.audio).position(|(a, b)| a != b);
        assert_eq!(first, None, "player {index}");
    }
}

#[test]
fn a_copy_of_audio_survives_the_deletion_of_its_original_at_the_same_time() {
    let mut band = Band::of(&[0.3]);
    let id = band[0].looper.add_audio("main", tone(1.0), 2.0).unwrap();
    band.settle();
    band[1].looper.copy_section("main", "copy").unwrap();
    band[0].looper.delete(id).unwrap();
    band.settle();
    assert_eq!(band[0].looper.song().section("copy").unwrap().recordings()[0].clips().len(), 1);
}

#[test]
fn a_pattern_that_is_inserted_twice_and_then_merged_keeps_every_note() {
    let mut band = Band::of(&[0.1]);
    for (index, beat) in [(0, 0), (1, 0), (1, 1)] {
        let insert = format!("Insert(\"main\", [(instrument: \"drums\", note: 36, beat: {beat})])");
        band[index].engine.perform(insert.parse().unwrap()).unwrap();
        band.settle();
    }
    band[1].engine.perform("Merge(100001, 100002)".parse().unwrap()).unwrap();
    band.settle();
    assert_eq!(band[0].recorded(), [vec![KICK], vec![KICK; 2]]);
}
