// misuse MODEL: each wrong call is an error code, leaves null, and harms nothing. The model has templates.

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "dtw_lmnn.h"

#define FAILS(call, code) assert((call) == DTW_LMNN_STATUS_##code && strlen(dtw_lmnn_last_error()) > 0)

enum { MOST_BYTES = 1 << 20, FRAMES = 40, MOST_CHANNELS = 16 };
static uint8_t bytes[MOST_BYTES];
static double values[FRAMES * MOST_CHANNELS];
static double seconds[FRAMES];

static DtwLmnnModel *load(const char *path) {
    FILE *file = fopen(path, "rb");
    assert(file != NULL);
    const size_t length = fread(bytes, 1, MOST_BYTES, file);
    (void)fclose(file);
    DtwLmnnModel *model = (DtwLmnnModel *)values;
    FAILS(dtw_lmnn_load(NULL, length, -1, &model), BAD_POINTER);
    assert(model == NULL && dtw_lmnn_describe(model) == NULL);
    FAILS(dtw_lmnn_load(bytes, length, -1, NULL), BAD_POINTER);
    FAILS(dtw_lmnn_load(bytes, SIZE_MAX, -1, &model), BAD_LENGTH);
    FAILS(dtw_lmnn_load(bytes, 0, -1, &model), BAD_MODEL);
    FAILS(dtw_lmnn_load(bytes, length - 1, -1, &model), BAD_MODEL);
    FAILS(dtw_lmnn_load(bytes, length, NAN, &model), BAD_ARGUMENT);
    assert(dtw_lmnn_load(bytes, length, -1, &model) == DTW_LMNN_STATUS_OK);
    return model;
}

int main(int argc, char **argv) {
    assert(argc == 2);
    DtwLmnnModel *model = load(argv[1]);
    const size_t count = FRAMES * dtw_lmnn_describe(model)->channel_count;
    const DtwLmnnFrames good = {values, count, FRAMES, NULL};

    DtwLmnnPrediction *prediction = NULL;
    FAILS(dtw_lmnn_predict(NULL, &good, &prediction), BAD_POINTER);
    FAILS(dtw_lmnn_predict(model, NULL, &prediction), BAD_POINTER);
    FAILS(dtw_lmnn_predict(model, &good, NULL), BAD_POINTER);
    FAILS(dtw_lmnn_predict(model, (&(DtwLmnnFrames){NULL, count, FRAMES, NULL}), &prediction), BAD_POINTER);
    FAILS(dtw_lmnn_predict(model, (&(DtwLmnnFrames){values, count - 1, FRAMES, NULL}), &prediction), BAD_LENGTH);
    FAILS(dtw_lmnn_predict(model, (&(DtwLmnnFrames){values, count, SIZE_MAX, NULL}), &prediction), BAD_LENGTH);
    FAILS(dtw_lmnn_predict(model, (&(DtwLmnnFrames){values, 0, 0, NULL}), &prediction), BAD_LENGTH);
    FAILS(dtw_lmnn_predict(model, (&(DtwLmnnFrames){values, count, FRAMES, seconds}), &prediction), BAD_DATA);
    DtwLmnnComparison *comparison = NULL;
    FAILS(dtw_lmnn_compare(model, &good, "no such class", &comparison), BAD_ARGUMENT);
    FAILS(dtw_lmnn_compare(model, &good, "\xff", &comparison), BAD_ARGUMENT);

    DtwLmnnSpotter *spotter = NULL;
    DtwLmnnSpotted *spotted = NULL;
    FAILS(dtw_lmnn_spotter_new(model, 1, &spotter), BAD_ARGUMENT);
    FAILS(dtw_lmnn_spotter_push(NULL, &good, &spotted), BAD_POINTER);
    FAILS(dtw_lmnn_spotter_finish(NULL, &spotted), BAD_POINTER);
    assert(dtw_lmnn_spotter_new(model, -1, &spotter) == DTW_LMNN_STATUS_OK);
    values[3] = INFINITY;
    FAILS(dtw_lmnn_spotter_push(spotter, &good, &spotted), BAD_DATA);
    values[3] = 0;

    // An answer and a spotter outlive their model.
    assert(dtw_lmnn_predict(model, &good, &prediction) == DTW_LMNN_STATUS_OK);
    dtw_lmnn_model_free(model);
    assert(prediction->label == NULL && strlen(prediction->reason) > 0);
    assert(dtw_lmnn_spotter_push(spotter, &good, &spotted) == DTW_LMNN_STATUS_OK && spotted->event_count == 0);
    dtw_lmnn_answer_free(prediction);
    dtw_lmnn_answer_free(spotted);
    dtw_lmnn_spotter_free(spotter);
    dtw_lmnn_answer_free(NULL);
    dtw_lmnn_spotter_free(NULL);
    dtw_lmnn_model_free(NULL);
    return 0;
}
