// Plays the performance of examples/reference.rs to standard output, then checks the rest.
// Its argument is a path that it may save a song to.
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "loopwood.h"

#define CHECK(truth) check(truth, #truth, __LINE__)
#define OK(call) CHECK((call) == LW_STATUS_OK)
#define FAILS(call, status, words) CHECK((call) == LW_STATUS_##status && strstr(lw_last_error(), words))

enum { FRAMES = 480 };

static void check(bool truth, const char *text, int line) {
    if (truth) return;
    fprintf(stderr, "main.c:%d: %s\nlast error: %s\n", line, text, lw_last_error());
    exit(1);
}

static LwEngine create(void) {
    LwConfig config;
    LwEngine engine;
    OK(lw_config_default(&config));
    config.seed = 7;
    OK(lw_engine_create(&config, &engine));
    return engine;
}

static void render(LwEngine engine, int callbacks) {
    while (callbacks--) {
        float audio[2 * FRAMES];
        OK(lw_render(engine, audio, FRAMES, 2));
        CHECK(fwrite(audio, sizeof audio, 1, stdout) == 1);
    }
}

static bool is_named(LwName name, const char *expected) {
    char text[64];
    uint32_t size;
    OK(lw_name_text(name, text, sizeof text, &size));
    return size == strlen(expected) + 1 && !strcmp(text, expected);
}

static void a_loop_is_recorded_replayed_and_saved(const char *path) {
    LwEngine engine = create();
    LwInstrument drums, lead;
    LwEmitter stage;
    LwSurface pad;
    LwEvents all, notes;
    LwNote held;
    uint32_t recording, count;
    OK(lw_bank_load(engine, LW_SOURCE_BUILTIN, "forest"));
    OK(lw_instrument_find(engine, "drums", &drums));
    OK(lw_instrument_add(engine, "flûte", LW_SOURCE_BUILTIN, "triangle", &lead));
    OK(lw_events_open(engine, &all));
    OK(lw_events_open_instrument(lead, &notes));
    OK(lw_emitter_add(engine, (LwVec3){2, 0, -1}, &stage));
    OK(lw_instrument_set_emitter(drums, stage));
    OK(lw_listener_place(engine, (LwVec3){0, 0.5f, 0}, (LwQuat){0, 0.6f, 0, 0.8f}));
    OK(lw_listener_set_headphones(engine, true));
    LwFace face = {.position = {0, 1, 0}, .orientation = {.w = 1}, .radius = 0.2f};
    OK(lw_pad_add(drums, "kick", &face, false, &pad));
    OK(lw_looper_set_tempo(engine, 480));
    OK(lw_looper_record(engine, LW_WHEN_NOW, 0, &recording));
    render(engine, 20);

    OK(lw_instrument_strike(drums, "snare", 0.8f, LW_NOW));
    OK(lw_instrument_press(lead, "C3", 0.7f, LW_NOW, &held));
    render(engine, 20);

    OK(lw_note_release(held, LW_NOW));
    FAILS(lw_note_release(held, LW_NOW), STALE_HANDLE, "stale");
    LwStickTouch touch;
    OK(lw_stick_move(engine, 0, (LwVec3){0, 1.02f, 0}, 1, NULL, 0, &count));
    OK(lw_stick_move(engine, 0, (LwVec3){0, 0.98f, 0}, 1 + 1.0 / 64, &touch, 1, &count));
    CHECK(count == 1 && touch.surface == pad && touch.kind == LW_TOUCH_KIND_STRIKE);
    OK(lw_cue_play(engine, "pickup", 0.5f, 0, LW_WHEN_NEXT_BEAT, NULL));
    OK(lw_scene_set_schemes(engine, "day", NULL));
    render(engine, 70);

    OK(lw_recording_set_volume(engine, recording, 0.5f));
    render(engine, 90);

    // Two bars at 480 BPM are 48,000 frames. A full buffer leaves the other events waiting.
    const uint64_t frames[] = {9600, 19200, 57600, 67200};
    LwEngineEvent event;
    for (int i = 0; i < 4; i++) {
        OK(lw_events_poll(notes, false, LW_NOW, &event, 1, &count));
        CHECK(count == 1 && event.frame == frames[i] && event.instrument == lead && event.key == 48);
        CHECK(event.kind == (i % 2 ? LW_EVENT_KIND_NOTE_RELEASE : LW_EVENT_KIND_NOTE_START));
        CHECK(event.sustained && event.replayed == (i >= 2));
    }
    do OK(lw_events_poll(all, true, LW_NOW, &event, 1, &count));
    while (count && event.kind != LW_EVENT_KIND_CUE);
    CHECK(count && event.frame == 24000 && is_named(event.name, "pickup"));

    LwName name;
    char cut[4];
    OK(lw_instrument_name(lead, &name));
    OK(lw_name_text(name, cut, sizeof cut, &count));
    CHECK(is_named(name, "flûte") && count == 7 && !strcmp(cut, "fl"));

    LwRecordingInfo info;
    bool unsaved;
    OK(lw_song_has_unsaved_work(engine, &unsaved));
    CHECK(unsaved);
    OK(lw_song_save(engine, path));
    OK(lw_song_has_unsaved_work(engine, &unsaved));
    CHECK(!unsaved);
    OK(lw_perform(engine, "ClearSection(\"main\")", LW_WHEN_NOW));
    OK(lw_song_recordings(engine, NULL, 0, &count));
    CHECK(count == 0);
    OK(lw_song_load_confined(engine, path));
    OK(lw_song_load(engine, path));
    OK(lw_song_recordings(engine, &info, 1, &count));
    CHECK(count == 1 && info.notes == 3 && info.volume == 0.5f && is_named(info.section, "main"));

    LwInstrument tried;
    OK(lw_perform(engine, "Instrument(\"tried\", \"noise\")", LW_WHEN_NOW));
    OK(lw_instrument_find(engine, "tried", &tried));
    OK(lw_instrument_remove(tried));
    FAILS(lw_instrument_strike(tried, "60", 1, LW_NOW), REFUSED, "tried");

    // A button whose action is refused is still touched.
    LwFace aside = {.position = {9, 0, 0}, .orientation = {.w = 1}, .radius = 0.2f};
    LwSurface button;
    OK(lw_button_add(engine, "Delete(9)", &aside, &button));
    OK(lw_stick_move(engine, 7, (LwVec3){9, 0.02f, 0}, 100.00, &touch, 1, &count));
    OK(lw_stick_move(engine, 7, (LwVec3){9, -0.02f, 0}, 100.02, &touch, 1, &count));
    CHECK(count == 1 && touch.surface == button);
    FAILS(lw_stick_take_refusal(engine), REFUSED, "recording 9");
    OK(lw_stick_take_refusal(engine));

    // Destroying the engine frees the handles that are still open. Valgrind checks for leaks.
    LwCue fire;
    OK(lw_cue_play(engine, "fire", 1, stage, LW_WHEN_NOW, &fire));
    OK(lw_instrument_press(lead, "60", 1, LW_NOW, &held));
    OK(lw_engine_destroy(engine));
    FAILS(lw_cue_stop(fire), STALE_HANDLE, "stale");
    FAILS(lw_instrument_strike(drums, "snare", 1, LW_NOW), STALE_HANDLE, "stale");
}

static float peak(LwEngine engine, int callbacks) {
    float audio[2 * FRAMES], most = 0;
    while (callbacks--) {
        OK(lw_render_offline(engine, audio, FRAMES, 2));
        for (int i = 0; i < 2 * FRAMES; i++) most = audio[i] > most ? audio[i] : most;
    }
    return most;
}

static void soundtracks_play_on_the_music_bus(const char *song) {
    for (int generated = 0; generated < 2; generated++) {
        LwEngine engine = create();
        float music, instruments;
        OK(generated ? lw_soundtrack_generate(engine, 7) : lw_soundtrack_load(engine, song));
        CHECK(peak(engine, 40) > 0.001f);
        OK(lw_bus_level(engine, LW_BUS_MUSIC, &music));
        OK(lw_bus_level(engine, LW_BUS_INSTRUMENTS, &instruments));
        CHECK(music > 0 && instruments == 0);
        OK(lw_engine_destroy(engine));
    }
}

static void a_cue_changes_as_it_plays_and_rings_in_a_room(void) {
    LwEngine engine = create();
    LwEmitter hearth;
    LwCue fire, step;
    int32_t is_playing;
    uint64_t id;
    OK(lw_bank_load(engine, LW_SOURCE_BUILTIN, "forest"));
    OK(lw_emitter_add(engine, (LwVec3){0, 0, -1}, &hearth));
    OK(lw_emitter_set_occlusion(hearth, 0.5f));
    OK(lw_emitter_aim(hearth, (LwVec3){0, 0, 1}));
    FAILS(lw_emitter_set_occlusion(hearth, 2), REFUSED, "occlusion");
    LwCueOptions options = {.emitter = hearth, .volume = 1, .pitch = 2, .low_pass = 4000};
    OK(lw_cue_play_with(engine, "fire", &options, &fire));
    CHECK(peak(engine, 20) > 0.001f);
    OK(lw_cue_set_pitch(fire, 0.5f));
    OK(lw_cue_set_low_pass(fire, 0));
    OK(lw_cue_set_paused(fire, 1));
    peak(engine, 10);
    CHECK(peak(engine, 10) == 0);
    OK(lw_cue_is_playing(fire, &is_playing));
    CHECK(is_playing);
    OK(lw_cue_fade_out(fire, 0.1f));

    OK(lw_perform(engine, "Room((size: (20, 8, 20), absorption: \"stone\"))", LW_WHEN_NOW));
    options = (LwCueOptions){.position = {1, 0, 0}, .has_position = 1, .volume = 1, .pitch = 1};
    OK(lw_cue_play_with(engine, "step", &options, &step));
    OK(lw_cue_move(step, (LwVec3){2, 0, 0}));
    OK(lw_cue_id(step, &id));
    peak(engine, 48000 / FRAMES);
    OK(lw_cue_is_playing(step, &is_playing));
    CHECK(id != 0 && !is_playing && peak(engine, 10) > 1e-4f);
    OK(lw_engine_destroy(engine));
}

static void a_key_holds_a_note_and_a_button_acts(void) {
    LwEngine engine = create();
    LwInstrument lead;
    LwSurface key, button;
    LwStickTouch touch;
    LwLooperState state;
    LwStats stats;
    LwVec3 tip;
    uint32_t count;
    float depth;
    LwFace face = {.orientation = {.w = 1}, .width = 0.1f, .depth = 0.1f};
    OK(lw_instrument_add(engine, "lead", LW_SOURCE_BUILTIN, "triangle", &lead));
    OK(lw_key_add(lead, "C4", &face, &key));
    face.position.x = 2;
    OK(lw_button_add(engine, "Metronome(true)", &face, &button));
    OK(lw_surface_move(button, (LwVec3){1, 0, 0}, face.orientation));
    for (int stick = 0; stick < 2; stick++) {
        OK(lw_stick_move(engine, stick, (LwVec3){stick, 0.02f, 0}, 1, NULL, 0, &count));
        OK(lw_stick_move(engine, stick, (LwVec3){stick, -0.02f, 0}, 1.02, &touch, 1, &count));
        CHECK(count == 1 && touch.surface == (stick ? button : key) && touch.kind == LW_TOUCH_KIND_PRESS);
    }
    CHECK(peak(engine, 5) > 0.01f);
    OK(lw_surface_depth(key, &depth));
    OK(lw_stick_drawn_tip(engine, 1, &tip));
    OK(lw_looper_state(engine, LW_NOW, &state));
    OK(lw_engine_stats(engine, &stats));
    CHECK(depth > 0 && tip.x == 1 && state.metronome && stats.notes == 1);

    OK(lw_stick_lose(engine, 0, &touch, 1, &count));
    CHECK(count == 1 && touch.surface == key && touch.kind == LW_TOUCH_KIND_RELEASE);
    peak(engine, 5);
    OK(lw_engine_stats(engine, &stats));
    CHECK(stats.notes == 0);
    uint64_t bytes = 0;
    OK(lw_engine_set_sample_budget(engine, 64));
    CHECK(lw_engine_set_sample_budget(engine, -1) != LW_STATUS_OK);
    OK(lw_engine_sample_bytes(engine, &bytes));
    CHECK(bytes > 100000 && bytes < 64000000);
    OK(lw_surface_remove(key));
    FAILS(lw_surface_depth(key, &depth), STALE_HANDLE, "stale");
    OK(lw_engine_destroy(engine));
}

static void a_controller_is_set_reset_and_read(void) {
    LwEngine engine = create();
    LwInstrument lead;
    float set, reset;
    OK(lw_instrument_add(engine, "lead", LW_SOURCE_BUILTIN, "triangle", &lead));
    OK(lw_instrument_set_controller(lead, 11, 0.25f));
    OK(lw_instrument_controller(lead, 11, &set));
    OK(lw_instrument_reset_controller(lead, 11));
    OK(lw_instrument_controller(lead, 11, &reset));
    CHECK(set == 0.25f && reset == 1);
    FAILS(lw_instrument_set_controller(lead, 256 + 11, 0), REFUSED, "controller's number");
    FAILS(lw_instrument_set_controller(lead, 11, NAN), REFUSED, "controller's value");
    FAILS(lw_instrument_controller(lead, 11, NULL), NULL_POINTER, "null");
    OK(lw_engine_destroy(engine));
}

static void notes_are_edited_and_a_region_is_recorded(void) {
    LwEngine engine = create();
    LwInstrument lead;
    LwSurface field, slider;
    LwNote held;
    LwLooperProgress progress;
    uint32_t recording, count;
    uint64_t id;
    OK(lw_instrument_add(engine, "lead", LW_SOURCE_BUILTIN, "triangle", &lead));
    LwNoteInfo notes[4] = {{.instrument = lead, .beat = 1, .length = 2, .key = 60, .velocity = 1, .chance = 1}};
    OK(lw_recording_insert(engine, notes, 1, &recording));
    notes[0].beat = 0;
    OK(lw_recording_add_note(engine, recording, notes, &id));
    OK(lw_recording_notes(engine, recording, notes, 4, &count));
    CHECK(count == 2 && notes[0].id == id && notes[1].length == 2 && notes[1].instrument == lead);
    notes[1].key = 72;
    OK(lw_recording_change_note(engine, recording, &notes[1]));
    OK(lw_recording_delete_note(engine, recording, id));
    FAILS(lw_recording_delete_note(engine, recording, id), REFUSED, "note");
    OK(lw_recording_notes(engine, recording, notes, 4, &count));
    CHECK(count == 1 && notes[0].key == 72);

    LwFace floor = {.orientation.w = 1, .width = 1, .depth = 1};
    LwAxis pitch = {.expression = LW_EXPRESSION_PITCH, .start = -12, .end = 12}, none = {0};
    OK(lw_region_add(lead, "A4", &floor, 1, pitch, none, none, &field));
    OK(lw_slider_add(engine, "LowPass(Master, None)", 100, 1600, 1, &floor, 1, &slider));
    OK(lw_looper_record(engine, LW_WHEN_NOW, 0, &recording));
    OK(lw_stick_move(engine, 0, (LwVec3){0.25f, 0.5f, 0}, LW_NOW, NULL, 0, &count));
    OK(lw_instrument_press(lead, "C4", 1, LW_NOW, &held));
    OK(lw_note_express(held, LW_EXPRESSION_GAIN, 0.5f, LW_NOW));
    FAILS(lw_note_express(held, LW_EXPRESSION_GRAB, 1, LW_NOW), REFUSED, "note");
    OK(lw_instrument_express(lead, LW_EXPRESSION_PITCH, 0, 2, LW_NOW));
    OK(lw_instrument_schedule(lead, "E4", 1, 0, 0.125, LW_NOW, &id));
    OK(lw_setting_set(engine, "InstrumentPan(\"lead\", 0)", -1));
    float level, audio[2 * FRAMES];
    OK(lw_instrument_level(lead, &level));
    for (int i = 0; i < 50; i++) OK(lw_render(engine, audio, FRAMES, 2));

    bool inside;
    LwVec3 place;
    double cutoff, bend;
    OK(lw_surface_place(field, &inside, &place));
    OK(lw_setting(engine, "LowPass(Master, None)", &cutoff));
    OK(lw_setting(engine, "Express(\"lead\", Pitch, None)", &bend));
    OK(lw_instrument_level(lead, &level));
    CHECK(inside && place.x == 0.75f && cutoff == 800 && bend == 2 && level > 0);
    OK(lw_looper_progress(engine, LW_NOW, &progress));
    OK(lw_looper_take_notes(engine, notes, 4, &count));
    CHECK(count == 3 && progress.take_notes == 3 && progress.undo == LW_UNDO_KIND_TAKE);
    CHECK(progress.beat == 1 && progress.take_progress == 0.125 && progress.has_unsaved_work);
    OK(lw_engine_destroy(engine));
}

static void bad_input_gives_a_code_and_a_message(void) {
    LwEngine old = create();
    OK(lw_engine_destroy(old));
    LwEngine engine = create();
    LwEmitter emitter;
    LwLooperState state;
    float audio[2] = {1, 1};
    OK(lw_emitter_add(engine, (LwVec3){0, 0, 0}, &emitter));

    const LwEngine not_engines[] = {old, emitter, 0, 1, UINT64_MAX};
    for (int i = 0; i < 5; i++) {
        FAILS(lw_looper_play(not_engines[i]), STALE_HANDLE, "stale");
        FAILS(lw_render(not_engines[i], audio, 1, 2), STALE_HANDLE, "stale");
        FAILS(lw_engine_destroy(not_engines[i]), STALE_HANDLE, "stale");
    }
    CHECK(audio[0] == 0 && audio[1] == 0);
    FAILS(lw_engine_create(NULL, &old), NULL_POINTER, "null");
    FAILS(lw_render(engine, NULL, 1, 2), NULL_POINTER, "null");
    FAILS(lw_perform(engine, NULL, LW_WHEN_NOW), NULL_POINTER, "null");
    FAILS(lw_looper_record(engine, LW_WHEN_NOW, 0, NULL), NULL_POINTER, "null");
    FAILS(lw_perform(engine, "\xff", LW_WHEN_NOW), BAD_TEXT, "UTF-8");
    FAILS(lw_perform(engine, "Dance", LW_WHEN_NOW), REFUSED, "Dance");
    FAILS(lw_perform(engine, "Play", 4), REFUSED, "LwWhen");
    FAILS(lw_bus_set_volume(engine, -1, 1), REFUSED, "LwBus");
    FAILS(lw_looper_set_metronome(engine, 2), REFUSED, "flag");
    FAILS(lw_looper_set_tempo(engine, NAN), REFUSED, "tempo");
    FAILS(lw_scene_set_hour(engine, 256 + 6), REFUSED, "hour");
    FAILS(lw_perform_at(engine, "Play", NAN), REFUSED, "seconds");
    FAILS(lw_render(engine, audio, 1, 0), REFUSED, "channel");
    FAILS(lw_render_set_rate(engine, 1), REFUSED, "rate");
    FAILS(lw_song_load(engine, "missing.ron"), FILE, "missing.ron");
    FAILS(lw_listener_load_hrtf(engine, "missing.sofa"), FILE, "missing.sofa");
    const char *prying = "(version: 1, instruments: {\"a\": \"../a.ron\"}, sections: [])";
    FAILS(lw_song_parse(engine, prying, "typed.ron"), FILE, "confined");
    FAILS(lw_song_parse(engine, "(", "typed.ron"), FILE, "typed.ron");
    FAILS(lw_bank_load_pack(engine, (const uint8_t *)"junk", 4), FILE, "pack");

    OK(lw_render(engine, audio, 1, 2));
    OK(lw_looper_state(engine, LW_NOW, &state));
    CHECK(state.transport == LW_TRANSPORT_STOPPED && state.take == LW_TAKE_IDLE && state.tempo == 120);
    OK(lw_engine_destroy(engine));
}

static void the_librarys_output_borrows_the_renderer(void) {
    LwEngine engine = create();
    LwStats stats;
    LwName problem;
    float audio[2];
    OK(lw_output_open(engine, NULL));
    FAILS(lw_render(engine, audio, 1, 2), BUSY, "device");
    do {
        sched_yield();
        OK(lw_engine_stats(engine, &stats));
    } while (stats.frames == 0);
    OK(lw_output_problem(engine, &problem));
    CHECK(problem != 0); // The test runs with LOOPWOOD_SILENT=1.
    OK(lw_output_close(engine));
    OK(lw_render(engine, audio, 1, 2));
    OK(lw_output_open(engine, NULL));
    OK(lw_engine_destroy(engine));
}

static void add_asset(LwEngine engine, const char *path, const char *text) {
    OK(lw_asset_add(engine, path, (const uint8_t *)text, (uint32_t)strlen(text)));
}

static void a_song_plays_from_assets_and_leaves_as_text(void) {
    LwEngine engine = create();
    char song[1024];
    uint32_t size, short_size;
    float audio[2 * FRAMES], level;
    FAILS(lw_song_load_asset(engine, "songs/a.ron"), FILE, "songs");
    add_asset(engine, "songs/a.ron",
              "(version: 1, instruments: {\"drums\": \"kit\"}, sections: [(name: \"verse\", bars: 1,"
              " recordings: [(notes: {\"drums\": [(0, \"kick\", 1)]})])])");
    OK(lw_song_load_asset(engine, "Songs/A.ron"));
    OK(lw_song_text(engine, "a.ron", song, sizeof song, &size));
    CHECK(size == strlen(song) + 1 && strstr(song, "\"verse\"") && strstr(song, "\"kick\""));
    OK(lw_song_text(engine, "a.ron", song, 4, &short_size));
    CHECK(short_size == size && strlen(song) == 3);
    OK(lw_soundtrack_load_asset(engine, "songs/a.ron"));
    for (int i = 0; i < 10; i++) OK(lw_render(engine, audio, FRAMES, 2));
    OK(lw_bus_level(engine, LW_BUS_MUSIC, &level));
    CHECK(level > 0.001f);
    OK(lw_engine_destroy(engine));
}

static void the_input_is_recorded_drawn_and_saved(const char *path) {
    LwEngine engine = create();
    LwInputState state;
    LwRecordingInfo rows[2];
    float input[FRAMES], audio[2 * FRAMES], levels[8];
    uint32_t take, added, count;
    for (int i = 0; i < FRAMES; i++) input[i] = i % 2 ? 0 : 0.5f;
    FAILS(lw_input_write(engine, input, FRAMES), REFUSED, "lw_input_open");
    FAILS(lw_input_open(engine, 24000, 3), REFUSED, "channels");
    OK(lw_input_open(engine, 24000, 2));
    OK(lw_looper_record(engine, LW_WHEN_NOW, 0, &take));
    for (int i = 0; i < 90; i++) {
        OK(lw_render_offline(engine, audio, FRAMES, 2));
        OK(lw_input_write(engine, input, FRAMES));
    }
    OK(lw_input_state(engine, &state));
    CHECK(state.is_open && !state.problem && fabsf(state.level - 0.5f) < 0.02f);
    OK(lw_input_fail(engine, "unplugged"));
    for (int i = 0; i < 20; i++) OK(lw_render_offline(engine, audio, FRAMES, 2));
    OK(lw_input_state(engine, &state));
    CHECK(!state.is_open && state.problem);
    OK(lw_recording_add_audio(engine, "main", input, FRAMES, 1, 48000, 1, &added));
    OK(lw_song_save(engine, path));
    OK(lw_song_load(engine, path));
    OK(lw_song_recordings(engine, rows, 2, &count));
    CHECK(count == 2 && rows[0].id == take && rows[0].has_audio && rows[1].id == added);
    OK(lw_recording_outline(engine, take, levels, 8));
    CHECK(fabsf(levels[1] - 0.5f) < 0.1f && levels[2] == 0);
    OK(lw_engine_destroy(engine));
}

// Runs two engines for some callbacks, and carries their messages. Each is its index to the other.
static void play_together(LwEngine engines[2], LwSession sessions[2], int callbacks) {
    static uint8_t message[LW_MAX_MESSAGE_BYTES];
    for (int turn = 0; turn < 2 * callbacks; turn++) {
        float audio[2 * FRAMES];
        uint64_t from = turn % 2, to;
        uint32_t size;
        OK(lw_render(engines[from], audio, FRAMES, 2));
        OK(lw_session_poll(sessions[from]));
        for (;;) {
            OK(lw_session_next_message(sessions[from], &to, message, sizeof message, &size));
            if (!size) break;
            if (to < 2) OK(lw_session_receive(sessions[to], from, message, size, LW_NOW));
        }
    }
}

#define UNTIL(truth) \
    for (double began = lw_time(); !(truth); play_together(engines, sessions, 1)) CHECK(lw_time() < began + 60)

static LwSessionInfo info_of(LwSession session) {
    LwSessionInfo info;
    OK(lw_session_info(session, &info));
    return info;
}

static void a_loop_is_shared_and_a_guest_takes_it_over(void) {
    LwEngine engines[2] = {create(), create()};
    LwSession sessions[2];
    LwInstrument kit;
    LwEvents reader;
    LwEngineEvent note;
    LwSessionEvent event;
    LwPlayerInfo players[3];
    LwRecordingInfo recording;
    uint8_t presence[4];
    uint32_t count;
    OK(lw_session_host(engines[0], "host", &sessions[0]));
    FAILS(lw_session_host(engines[0], "host", &sessions[1]), REFUSED, "already");
    OK(lw_session_set_rights(sessions[0], NULL, false, true, false));
    OK(lw_session_set_note_delay(sessions[0], LW_WHEN_NOW));
    OK(lw_session_join(engines[1], "invité", 0, &sessions[1]));
    UNTIL(info_of(sessions[1]).state == LW_SESSION_STATE_JOINED);
    OK(lw_session_players(sessions[1], players, 3, &count));
    CHECK(count == 2 && is_named(players[1].name, "invité") && players[1].mix && !players[1].tempo);
    OK(lw_session_next_event(sessions[0], &event));
    CHECK(event.kind == LW_SESSION_EVENT_KIND_JOINED && event.player == info_of(sessions[1]).player);
    FAILS(lw_looper_set_tempo(engines[1], 90), REFUSED, "tempo");

    OK(lw_events_open(engines[0], &reader));
    OK(lw_instrument_add(engines[1], "kit", LW_SOURCE_BUILTIN, "triangle", &kit));
    OK(lw_instrument_strike(kit, "C4", 1, LW_NOW));
    UNTIL(!lw_events_poll(reader, false, LW_NOW, &note, 1, &count) && count && note.kind == LW_EVENT_KIND_NOTE_START);
    CHECK(note.remote && note.player == event.player && note.key == 60);
    OK(lw_session_set_presence(sessions[1], (const uint8_t *)"abc", 3));
    UNTIL(!lw_session_presence(sessions[0], event.player, presence, 4, &count) && count);
    CHECK(count == 3 && !memcmp(presence, "abc", 3));
    OK(lw_perform(engines[1], "Insert(\"main\", [(instrument: \"kit\", note: 60, beat: 0.0)])", LW_WHEN_NOW));
    UNTIL(info_of(sessions[1]).settled);
    OK(lw_song_recordings(engines[0], &recording, 1, &count));
    CHECK(count == 1 && is_named(recording.author, "invité"));

    OK(lw_session_receive(sessions[0], 9, (const uint8_t *)"\x07junk", 5, LW_NOW));
    OK(lw_session_next_event(sessions[0], &event));
    CHECK(event.kind == LW_SESSION_EVENT_KIND_DROPPED && event.peer == 9 && !event.temporary);
    OK(lw_session_disconnect(sessions[0], 9));
    OK(lw_session_leave(sessions[0]));
    UNTIL(info_of(sessions[1]).state == LW_SESSION_STATE_ALONE);
    OK(lw_session_take_over(sessions[1]));
    OK(lw_session_rejoin(sessions[0], 1));
    UNTIL(info_of(sessions[0]).state == LW_SESSION_STATE_JOINED);
    OK(lw_session_close(sessions[0]));
    for (int i = 0; i < 2; i++) OK(lw_engine_destroy(engines[i]));
    CHECK(lw_session_poll(sessions[1]) == LW_STATUS_STALE_HANDLE);
}

static void a_midi_clock_starts_the_loop_which_sends_its_clock_and_notes(void) {
    LwEngine engine = create();
    LwMidiRoute route = {.channel = 3};
    LwClockReceiver receiver;
    LwMidiSender sender;
    LwMidiMessage messages[64];
    LwNote held;
    float audio[2 * FRAMES];
    uint32_t count, starts = 0, notes = 0;
    OK(lw_instrument_add(engine, "lead", LW_SOURCE_BUILTIN, "triangle", &route.instrument));
    OK(lw_clock_receiver_open(engine, &receiver));
    OK(lw_midi_sender_open(engine, true, &route, 1, &sender));
    OK(lw_clock_receiver_receive(receiver, (const uint8_t *)"\xfa", 1, LW_NOW));
    OK(lw_clock_receiver_receive(receiver, (const uint8_t *)"\xf8", 1, LW_NOW));
    OK(lw_instrument_press(route.instrument, "C4", 1, LW_NOW, &held));
    for (int i = 0; i < 20; i++) OK(lw_render(engine, audio, FRAMES, 2));
    OK(lw_midi_sender_poll(sender, messages, 64, &count));
    for (LwMidiMessage *it = messages; it < messages + count; it++) {
        starts += it->status == 0xfa || it->status == 0xfb;
        notes += it->status == 0x92 && it->first == 60 && it->second == 127 && it->size == 3;
    }
    CHECK(starts == 1 && notes == 1);
    OK(lw_midi_sender_finish(sender));
    OK(lw_midi_sender_poll(sender, messages, 64, &count));
    CHECK(count == 2 && messages[0].status == 0x82 && messages[1].status == 0xfc);
    OK(lw_midi_sender_close(sender));
    OK(lw_clock_receiver_close(receiver));
    route.channel = 17;
    FAILS(lw_midi_sender_open(engine, true, &route, 1, &sender), REFUSED, "channel");
    OK(lw_engine_destroy(engine));
}

static atomic_int callbacks;

static void *mixer(void *engine) {
    float audio[2 * FRAMES];
    LwStatus status;
    while ((status = lw_render_timed(*(LwEngine *)engine, audio, FRAMES, 2, 0.01)) == LW_STATUS_OK) callbacks++;
    CHECK(status == LW_STATUS_STALE_HANDLE);
    return NULL;
}

static void an_engine_can_be_destroyed_while_its_callback_runs(void) {
    LwEngine engine = create();
    pthread_t thread;
    OK(lw_perform(engine, "Record((count_in: 1))", LW_WHEN_NOW));
    callbacks = 0;
    CHECK(!pthread_create(&thread, NULL, mixer, &engine));
    while (callbacks < 3) sched_yield();
    OK(lw_engine_destroy(engine));
    CHECK(!pthread_join(thread, NULL));
}

int main(int count, char **arguments) {
    CHECK(count == 2 && lw_version() == LW_VERSION);
    a_loop_is_recorded_replayed_and_saved(arguments[1]);
    soundtracks_play_on_the_music_bus(arguments[1]);
    a_cue_changes_as_it_plays_and_rings_in_a_room();
    a_key_holds_a_note_and_a_button_acts();
    a_controller_is_set_reset_and_read();
    notes_are_edited_and_a_region_is_recorded();
    a_song_plays_from_assets_and_leaves_as_text();
    the_input_is_recorded_drawn_and_saved(arguments[1]);
    a_loop_is_shared_and_a_guest_takes_it_over();
    a_midi_clock_starts_the_loop_which_sends_its_clock_and_notes();
    bad_input_gives_a_code_and_a_message();
    the_librarys_output_borrows_the_renderer();
    for (int i = 0; i < 10; i++) an_engine_can_be_destroyed_while_its_callback_runs();
    return 0;
}
