// ask MODEL predict|compare|count|spot < NUMBERS
//
// Reads one recording as plain numbers, frame after frame in the order of the model's channels, and prints the answer.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dtw_lmnn.h"

static void require(int holds, const char *fault) {
    if (!holds) {
        (void)fprintf(stderr, "ask: %s\n", fault);
        exit(EXIT_FAILURE);
    }
}

static void check(DtwLmnnStatus status) { require(status == DTW_LMNN_STATUS_OK, dtw_lmnn_last_error()); }

// The file's bytes, with a zero after them.
static char *read_all(FILE *file, size_t *length) {
    char *bytes = NULL;
    *length = 0;
    for (size_t room = BUFSIZ; !feof(file); room *= 2) {
        char *larger = realloc(bytes, room + 1);
        require(larger != NULL, "out of memory");
        bytes = larger;
        *length += fread(bytes + *length, 1, room - *length, file);
        require(!ferror(file), "cannot read");
        bytes[*length] = 0;
    }
    return bytes;
}

static double *read_numbers(FILE *file, size_t *count) {
    size_t length = 0;
    char *text = read_all(file, &length);
    double *values = calloc(length + 1, sizeof(double));
    require(text != NULL && values != NULL, "out of memory");
    *count = 0;
    for (char *word = strtok(text, " ,\t\r\n"); word != NULL; word = strtok(NULL, " ,\t\r\n")) {
        values[(*count)++] = strtod(word, &word);
        require(*word == 0, "the recording holds something other than numbers");
    }
    free(text);
    return values;
}

static void predict(const DtwLmnnModel *model, const DtwLmnnFrames *frames) {
    DtwLmnnPrediction *answer = NULL;
    check(dtw_lmnn_predict(model, frames, &answer));
    if (answer->best == NULL) {
        printf("%.9g %.9g %.9g", answer->value, answer->interval[0], answer->interval[1]);
    } else {
        printf("%s", answer->label ? answer->label : "unknown");
    }
    for (size_t at = 0; at < answer->score_count; at++) {
        printf(" %.9g", answer->scores[at]);
    }
    printf("\n");
    dtw_lmnn_answer_free(answer);
}

static void compare(const DtwLmnnModel *model, const DtwLmnnFrames *frames) {
    DtwLmnnComparison *answer = NULL;
    check(dtw_lmnn_compare(model, frames, NULL, &answer));
    printf("%s %.9g %.9g\n", answer->label, answer->distance, answer->quality);
    for (size_t at = 0; at < answer->finding_count; at++) {
        const DtwLmnnFinding *one = &answer->findings[at];
        printf("%s %zu %zu %.9g\n", one->channel, one->frames.first, one->frames.last, one->difference);
    }
    dtw_lmnn_answer_free(answer);
}

static void count(const DtwLmnnModel *model, const DtwLmnnFrames *frames) {
    DtwLmnnRepetitions *answer = NULL;
    check(dtw_lmnn_count(model, frames, NULL, &answer));
    for (size_t at = 0; at < answer->count; at++) {
        printf("%zu %zu\n", answer->spans[at].first, answer->spans[at].last);
    }
    dtw_lmnn_answer_free(answer);
}

static void print_events(DtwLmnnSpotted *spotted) {
    for (size_t at = 0; at < spotted->event_count; at++) {
        const DtwLmnnEvent *one = &spotted->events[at];
        printf("%s %zu %zu %.9g %.9g\n", one->label, one->frames.first, one->frames.last, one->score, one->quality);
    }
    dtw_lmnn_answer_free(spotted);
}

// One frame at a time, as a sensor would give them.
static void spot(const DtwLmnnModel *model, const DtwLmnnFrames *frames) {
    const size_t channels = dtw_lmnn_describe(model)->channel_count;
    DtwLmnnSpotter *spotter = NULL;
    DtwLmnnSpotted *spotted = NULL;
    check(dtw_lmnn_spotter_new(model, -1, &spotter));
    for (size_t at = 0; at < frames->frame_count; at++) {
        const DtwLmnnFrames one = {.values = frames->values + at * channels, .value_count = channels, .frame_count = 1};
        check(dtw_lmnn_spotter_push(spotter, &one, &spotted));
        print_events(spotted);
    }
    check(dtw_lmnn_spotter_finish(spotter, &spotted));
    print_events(spotted);
    dtw_lmnn_spotter_free(spotter);
}

int main(int argc, char **argv) {
    const char *usage = "usage: ask MODEL predict|compare|count|spot < NUMBERS";
    require(argc == 3, usage);
    void (*job)(const DtwLmnnModel *, const DtwLmnnFrames *) = strcmp(argv[2], "predict") == 0   ? predict
                                                               : strcmp(argv[2], "compare") == 0 ? compare
                                                               : strcmp(argv[2], "count") == 0   ? count
                                                               : strcmp(argv[2], "spot") == 0    ? spot
                                                                                                 : NULL;
    require(job != NULL, usage);
    FILE *file = fopen(argv[1], "rb");
    require(file != NULL, "cannot open the model");
    size_t length = 0;
    char *bytes = read_all(file, &length);
    (void)fclose(file);

    DtwLmnnModel *model = NULL;
    check(dtw_lmnn_load((const uint8_t *)bytes, length, -1, &model));
    free(bytes);

    size_t value_count = 0;
    double *values = read_numbers(stdin, &value_count);
    const size_t channels = dtw_lmnn_describe(model)->channel_count;
    require(value_count % channels == 0, "the last frame is cut short");
    job(model, &(DtwLmnnFrames){.values = values, .value_count = value_count, .frame_count = value_count / channels});
    free(values);
    dtw_lmnn_model_free(model);
    return EXIT_SUCCESS;
}
