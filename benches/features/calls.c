// Times the calls of calls.rs through the C interface. The argument scales the jobs. Each line of
// output has a feature, its job and the CPU seconds of one call.
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "loopwood.h"

enum { NOTES = 6400, PADS = 100, EMITTERS = 50, CUES = 100, ROUNDS = 20, CALLS = 100, CAPACITY = 4096 };

static LwEngine engine;
static LwInstrument kit;
static LwEmitter emitters[CAPACITY];
static LwCue cues[CAPACITY];
static int emitter_count, cue_count;
static uint32_t count;

static void ok(LwStatus status) {
    if (status == LW_STATUS_OK) return;
    fprintf(stderr, "%s\n", lw_last_error());
    exit(1);
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static void render(void) {
    static float audio[2 * 480];
    ok(lw_render_offline(engine, audio, 480, 2));
}

// Prints the mean time of a call in the cheapest round. The engine renders between rounds.
static void measure(const char *feature, int size, const char *unit, int calls, void call(int)) {
    double least = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_seconds();
        for (int index = 0; index < calls; index++) call(round * calls + index);
        double seconds = (cpu_seconds() - start) / calls;
        least = seconds < least ? seconds : least;
        render();
    }
    printf("%s\t%d %s\t%g\n", feature, size, unit, least);
}

static void strike(int frame) { ok(lw_instrument_strike(kit, "snare", 0.5f, LW_NOW)); }

static void position(int frame) { ok(lw_looper_state(engine, LW_NOW, &(LwLooperState){0})); }

static void upcoming(int frame) {
    static LwEngineEvent notes[CAPACITY];
    ok(lw_looper_upcoming(engine, LW_NOW, 1, notes, CAPACITY, &count));
}

static void list(int frame) {
    static LwRecordingInfo recordings[CAPACITY];
    ok(lw_song_recordings(engine, recordings, CAPACITY, &count));
}

static void volume(int frame) { ok(lw_recording_set_volume(engine, 1, frame % 100 / 100.0f)); }

static void undo(int frame) {
    ok(lw_perform(engine, "Delete(1)", LW_WHEN_NOW));
    ok(lw_looper_undo(engine));
}

static void save(int frame) { ok(lw_song_save(engine, "saved.ron")); }

static void load(int frame) { ok(lw_song_load(engine, "dense.ron")); }

static void stick(int frame) {
    LwVec3 tip = {0, abs(frame % 20 - 10) * 0.01f - 0.025f, 0};
    ok(lw_stick_move(engine, 0, tip, 1 + frame * 0.01, &(LwStickTouch){0}, 1, &count));
}

static void move(int frame) {
    for (int index = 0; index < emitter_count; index++)
        ok(lw_emitter_move(emitters[index], (LwVec3){frame * 0.01f, 0, -1}, LW_NOW));
}

static void occlude(int frame) {
    for (int index = 0; index < emitter_count; index++)
        ok(lw_emitter_set_occlusion(emitters[index], frame * 0.01f));
}

static void bend(int frame) {
    for (int index = 0; index < cue_count; index++) {
        int32_t is_playing;
        ok(lw_cue_is_playing(cues[index], &is_playing));
        if (is_playing) ok(lw_cue_set_pitch(cues[index], 1 + frame * 0.01f));
    }
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1, notes = NOTES * scale;
    LwConfig config;
    ok(lw_config_default(&config));
    ok(lw_engine_create(&config, &engine));
    load(0);
    ok(lw_looper_play(engine));
    ok(lw_instrument_find(engine, "kit", &kit));
    measure("Strike", notes, "notes", CALLS, strike);
    measure("Read the looper's state", notes, "notes", CALLS, position);
    measure("Upcoming notes, 1 s", notes, "notes", CALLS, upcoming);
    measure("List the recordings", notes, "notes", 10, list);
    measure("Set a volume", notes, "notes", CALLS, volume);
    measure("Delete and undo", notes, "notes", 10, undo);
    measure("Save", notes, "notes", 1, save);
    measure("Read and open", notes, "notes", 1, load);

    for (int index = 0; index < PADS * scale; index++) {
        LwFace face = {.position = {index * 0.1f, 0, 0}, .orientation = {.w = 1}, .radius = 0.04f};
        ok(lw_pad_add(kit, "snare", &face, false, &(LwSurface){0}));
    }
    measure("Move a stick", PADS * scale, "pads", CALLS, stick);
    while (emitter_count < EMITTERS * scale)
        ok(lw_emitter_add(engine, (LwVec3){0, 0, -1}, &emitters[emitter_count++]));
    measure("Move every emitter", emitter_count, "emitters", 1, move);
    measure("Occlude every emitter", emitter_count, "emitters", 1, occlude);
    ok(lw_bank_load(engine, LW_SOURCE_BUILTIN, "forest"));
    for (; cue_count < CUES * scale; render())
        ok(lw_cue_play(engine, "fire", 0.01f, 0, LW_WHEN_NOW, &cues[cue_count++]));
    measure("Poll and bend every cue", cue_count, "cues", 1, bend);
    ok(lw_engine_destroy(engine));
}
