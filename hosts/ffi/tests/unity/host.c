// Hosts the native effect as Unity's mixer does. Its argument is the path of the library.
// The structs follow AudioPluginInterface.h of Unity's Native Audio Plug-in SDK, version 1.4.2.
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "loopwood.h"

#define CHECK(truth) check(truth, #truth, __LINE__)
#define OK(call) CHECK((call) == 0)

enum { FRAMES = 1024, SAMPLES = 2 * FRAMES, IS_PLAYING = 1, IS_PAUSED = 2 };

typedef struct {
    uint32_t struct_size, sample_rate;
    uint64_t tick, previous_tick;
    float *side_chain;
    void *effect_data;
    uint32_t flags;
    void *internal, *spatializer_data;
    uint32_t buffer_size, host_api_version;
    void *ambisonic_data;
} State;
_Static_assert(sizeof(State) == 80, "the state has 80 bytes in Unity");

typedef struct {
    char name[16], unit[16];
    const char *description;
    float min, max, initial, display_scale, display_exponent;
} Parameter;

typedef struct {
    uint32_t struct_size, parameter_struct_size, api_version, plugin_version, channels, parameter_count;
    uint64_t flags;
    char name[32];
    int (*create)(State *), (*release)(State *), (*reset)(State *);
    int (*process)(State *, float *in, float *out, unsigned frames, int in_channels, int out_channels);
    int (*set_position)(State *, unsigned position);
    Parameter *parameters;
    int (*set_parameter)(State *, int index, float value);
    int (*get_parameter)(State *, int index, float *value, char *text);
    int (*get_buffer)(State *, const char *name, float *buffer, int samples);
} Definition;

static Definition *effect;

static void check(bool truth, const char *text, int line) {
    if (truth) return;
    fprintf(stderr, "host.c:%d: %s\nlast error: %s\n", line, text, lw_last_error());
    exit(1);
}

static State create_effect(float output) {
    State state = {.struct_size = sizeof state, .sample_rate = 48000, .flags = IS_PLAYING};
    OK(effect->create(&state));
    OK(effect->set_parameter(&state, 0, output));
    return state;
}

// Returns an engine that is about to play a drum.
static LwEngine create_engine(const char *drum) {
    LwConfig config;
    LwEngine engine;
    LwInstrument kit;
    OK(lw_config_default(&config));
    OK(lw_engine_create(&config, &engine));
    OK(lw_instrument_add(engine, "kit", LW_SOURCE_BUILTIN, "kit", &kit));
    OK(lw_instrument_strike(kit, drum, 0.5f, LW_NOW));
    return engine;
}

static uint64_t frames_of(LwEngine engine) {
    LwStats stats;
    OK(lw_engine_stats(engine, &stats));
    return stats.frames;
}

// Processes a block whose input is 0.25 throughout, and returns whether the effect added anything.
static bool process(State *state, float *out) {
    float in[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) in[i] = 0.25f;
    OK(effect->process(state, in, out, FRAMES, 2, 2));
    state->previous_tick = state->tick;
    state->tick += FRAMES;
    return memcmp(in, out, sizeof in) != 0;
}

static void the_definition_is_one_that_unity_accepts(void) {
    CHECK(effect->struct_size == sizeof(Definition) && effect->parameter_struct_size == sizeof(Parameter));
    CHECK(effect->api_version == 0x010402 && !strcmp(effect->name, "Loopwood") && effect->channels == 0);
    CHECK(effect->parameter_count == 1 && !strcmp(effect->parameters->name, "Output"));
    CHECK(effect->parameters->max == 16 && strlen(effect->parameters->description) > 0);
    State state = create_effect(2.9f);
    float value;
    char text[16] = "unset";
    OK(effect->get_parameter(&state, 0, &value, text));
    CHECK(value == 3 && !text[0]);
    OK(effect->get_parameter(&state, 0, NULL, NULL));
    CHECK(effect->set_parameter(&state, 1, 0) && effect->get_parameter(&state, 1, &value, text));
    OK(effect->release(&state));
}

static void it_adds_the_bits_of_each_connected_engine_to_its_input(void) {
    LwEngine played[] = {create_engine("kick"), create_engine("snare")};
    LwEngine twins[] = {create_engine("kick"), create_engine("snare")};
    State state = create_effect(3);
    float out[SAMPLES], kick[SAMPLES], snare[SAMPLES];
    OK(lw_unity_connect(played[0], 2, 0.01));
    CHECK(!process(&state, out));
    for (int i = 0; i < 2; i++) OK(lw_unity_connect(played[i], 3, 0.01));
    for (int block = 0; block < 4; block++) {
        CHECK(process(&state, out));
        OK(lw_render(twins[0], kick, FRAMES, 2));
        OK(lw_render(twins[1], snare, FRAMES, 2));
        for (int i = 0; i < SAMPLES; i++) CHECK(out[i] == 0.25f + kick[i] + snare[i]);
    }
    CHECK(lw_unity_connect(played[0], 17, 0) == LW_STATUS_REFUSED);
    for (int i = 0; i < 2; i++) OK(lw_engine_destroy(played[i]) || lw_engine_destroy(twins[i]));
    // The next engine gets a destroyed one's slot, and must not get its connection.
    LwEngine next = create_engine("kick");
    CHECK(!process(&state, out) && lw_unity_connect(played[0], 3, 0) == LW_STATUS_STALE_HANDLE);
    OK(lw_engine_destroy(next));
    OK(effect->release(&state));
}

static void the_loop_advances_once_in_a_block_and_not_in_a_pause(void) {
    LwEngine engine = create_engine("crash");
    State first = create_effect(0), second = create_effect(0);
    float out[SAMPLES];
    OK(lw_unity_connect(engine, 0, 0.01));
    for (int block = 0; block < 3; block++) CHECK(process(&first, out) && !process(&second, out));
    first.flags |= IS_PAUSED;
    CHECK(!process(&first, out));
    OK(lw_unity_disconnect(engine));
    CHECK(!process(&second, out) && frames_of(engine) == 3 * FRAMES);
    OK(lw_engine_destroy(engine));
    OK(effect->release(&first) || effect->release(&second));
}

static atomic_bool is_mixing = true;

static void *mix(void *state) {
    float out[SAMPLES];
    while (is_mixing) {
        process(state, out);
        sched_yield();
    }
    return NULL;
}

static void engines_come_and_go_while_the_mixer_runs(void) {
    State state = create_effect(0);
    pthread_t mixer;
    OK(pthread_create(&mixer, NULL, mix, &state));
    for (int round = 0; round < 5; round++) {
        LwEngine engine = create_engine("kick");
        OK(lw_unity_connect(engine, 0, 0.01));
        while (frames_of(engine) < 2 * FRAMES) sched_yield();
        OK(lw_render_set_rate(engine, 44100));
        OK(lw_engine_destroy(engine));
    }
    is_mixing = false;
    OK(pthread_join(mixer, NULL));
    OK(effect->release(&state));
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    void *library = dlopen(arguments[1], RTLD_NOW);
    CHECK(library != NULL);
    int (*get_definitions)(Definition ***);
    *(void **)&get_definitions = dlsym(library, "UnityGetAudioEffectDefinitions");
    Definition **definitions;
    CHECK(get_definitions && get_definitions(&definitions) == 1);
    effect = definitions[0];

    the_definition_is_one_that_unity_accepts();
    it_adds_the_bits_of_each_connected_engine_to_its_input();
    the_loop_advances_once_in_a_block_and_not_in_a_pause();
    engines_come_and_go_while_the_mixer_runs();
    return dlclose(library);
}
