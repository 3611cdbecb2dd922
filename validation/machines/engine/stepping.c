/* A run. A step's error is found by halving it, and events are located by stepping to them. */
#include <stdint.h>
#include <stdlib.h>

#include "radau.h"

enum { RAW = 3 * NODES + STATES + FIGURES * ELEMENTS + 3 };
enum { DONE, NO_MODES, STALLED, TOO_LONG };

typedef struct {
    int rows, inputs, outputs, steps, events, row, seed;
    double tolerance, noise, longest_step;
    const double *times, *input, *weights; /* input: in the stretch that ends at each row. weights: outputs from raw */
    const int *registers;                  /* which add to the outputs */
    double *output, *peak, *event_distance, *jacobians;
} Task;

/* The first point of a fine grid over the last step at which a guard's polynomial has passed its threshold, or 0. */
static int first_crossing(const Stepper *s) {
    int first = GRID + 1;
    for (int g = 0; g < s->run.guards; g++) {
        double values[STAGES + 1], low = INFINITY, high = -INFINITY;
        for (int k = 0; k <= STAGES; k++)
            values[k] = s->guards[k][g] - s->threshold[g], low = fmin(low, values[k]), high = fmax(high, values[k]);
        for (int point = 1; point < first && low < high - low; point++)
            if (dot(s->method->grid[point - 1], values, STAGES + 1) < 0) first = point;
    }
    return first > GRID ? 0 : first;
}

static double least_guard(const Stepper *s, int stage) {
    double least = INFINITY;
    for (int g = 0; g < s->run.guards; g++) least = fmin(least, s->guards[stage][g] - s->threshold[g]);
    return least;
}

/* Cuts the step h, whose end is in `end`, at the first event near `point`. Returns whether there is one. */
static int locate(Stepper *s, const double *y, int point, double *h, double *end) {
    double trial[TOTALS], low = 0, high = *h * point / GRID, above = least_guard(s, 0), below;
    if (!collocate(s, y, high, end)) return memcpy(end, y, sizeof trial), *h = 0;
    *h = high;
    if ((below = least_guard(s, STAGES)) >= 0) return 0;
    for (int round = 0, last = 0, past = below > -MARGIN; round < 200 && !past && high - low > 1e-15 * high; round++) {
        double aim = MARGIN / 2, share = (above + aim) / (above - below);
        double middle = round ? low + (high - low) * (abs(last) > 2 ? 0.5 : share) : high * fmax(0.5, 1 - 1.0 / point);
        if (!collocate(s, y, middle, trial)) break;
        double least = least_guard(s, STAGES);
        if (least >= 0) {
            low = middle, above = least, last = last > 0 ? last + 1 : 1;
        } else {
            *h = high = middle, below = least, last = last < 0 ? last - 1 : -1, past = least > -MARGIN;
            memcpy(end, trial, sizeof trial);
        }
    }
    return 1;
}

static int restart(Stepper *s, double *y) {
    if (!settle(&s->run, y)) return 0;
    for (int g = 0; g < s->run.guards; g++) s->threshold[g] = fmin(0, s->run.guard[g]) - MARGIN;
    return 1;
}

/* Follows the scales and each output's peak, and keeps the outputs in `row`. */
static void observe(Stepper *s, Task *task, const double *y, double stored_at_start, double *row) {
    const Train *train = s->run.train;
    int n = train->nodes;
    double raw[RAW], *next = raw, lost = 0;
    evaluate(&s->run, y);
    compute(&s->run, y, AT_EVENTS);
    for (int i = 0; i < n; i++) *next++ = s->run.speed[i], *next++ = y[s->n + i], *next++ = s->run.rate[i];
    for (int j = 0; j < train->elements; j++, next += FIGURES) {
        lost += s->run.figure[j][ENERGY] = y[s->n + n + j];
        memcpy(next, s->run.figure[j], sizeof s->run.figure[j]);
    }
    *next++ = y[s->total - 1], *next++ = s->run.stored - stored_at_start, *next++ = lost;
    for (int i = 0; i < s->n; i++) *next++ = y[i];
    for (int o = 0, count = next - raw; o < task->outputs; o++) {
        row[o] = dot(task->weights + o * count, raw, count) + s->run.value[task->registers[o]];
        task->peak[o] = fmax(task->peak[o], fabs(row[o]));
    }
    for (int i = 0; i < s->total; i++) {
        if (i >= s->n || train->grows[i]) s->scale[i] = fmax(s->scale[i], fabs(y[i]));
        s->allowed[i] = task->tolerance * s->scale[i] * (i < s->n ? 1 : 10) + 4e-15 * fabs(y[i]);
    }
}

/* No step passes more than a radian of a load's phase, so that none of its pieces is missed. */
static double longest_step(const Stepper *s, const Task *task) {
    const Train *train = s->run.train;
    double longest = task->longest_step;
    for (int j = 0; j < train->elements; j++) {
        const Element *e = &train->element[j];
        if (e->kind == CURVE && e->p[0] == 0)
            longest = fmin(longest, 1 / fabs(e->p[1] * dot(e->u, s->run.speed, train->nodes)));
    }
    return longest;
}

/* Errs as a solver would: by a random share of what the step changed, and by some round-off. */
static void disturb(Stepper *s, double noise, const double *from, double *y, uint64_t *seed) {
    const Train *train = s->run.train;
    double exact[STATES];
    memcpy(exact, y, sizeof exact);
    for (int i = 0; i < s->n; i++) {
        *seed = *seed * 6364136223846793005u + 1442695040888963407u;
        y[i] += ((double)(*seed >> 11) / (1ull << 52) - 1) * noise *
                (fabs(y[i] - from[i]) + 1e-6 * fmin(fabs(y[i]), s->scale[i]));
    }
    for (int j = 0; j < train->elements; j++) /* an input is exact */
        if (train->element[j].kind == SPEED_INPUT) y[train->element[j].state] = exact[train->element[j].state];
}

static int follow(Stepper *s, Task *task) {
    const Train *train = s->run.train;
    double y[TOTALS] = {0}, whole[TOTALS], half[2][TOTALS], time = 0, last_event = -INFINITY,
           duration = task->times[task->rows - 1];
    double h = 1e-9 * duration, stored = 0, before[REGISTERS];
    uint64_t seed = task->seed;
    int unstamped = 0, sampled = 0;
    memcpy(s->run.value, train->value, sizeof before);
    memcpy(y, train->start, s->n * sizeof *y);
    for (int i = 0; i < s->total; i++)
        s->scale[i] = i < s->n ? train->least_scale[i]
                               : 1e-5 * duration * (i < s->n + train->nodes ? train->speed[i - s->n] : train->power);
    for (int j = 0; j < train->elements; j++) s->run.mode[j].load = 1;
    for (task->row = 0; task->row < task->rows; task->row++) {
        int row = task->row;
        double *output = task->output + row * task->outputs, until = task->times[row];
        s->run.input = task->input + row * task->inputs;
        if (!row || memcmp(s->run.input, s->run.input - task->inputs, task->inputs * sizeof *y)) {
            /* A sample at this instant is taken again, with the new inputs. */
            if (sampled) memcpy(s->run.value, before, sizeof before);
            if (!restart(s, y)) return NO_MODES;
            if (!row) stored = s->run.stored;
            observe(s, task, y, stored, output);
            h = fmin(h, 1e-7 * duration), unstamped = row; /* what new inputs set off is no edge for earlier rows */
        }
        while (time < until) {
            if (++task->steps > 400000) return TOO_LONG;
            double end = s->run.deadline < until * (1 - SAME_TIME) ? s->run.deadline : until;
            double step = fmin(fmin(h, longest_step(s, task)), end - time), error = 0;
            int points[2];
            memcpy(before, s->run.value, sizeof before);
            differentiate(s, y);
            int fine = collocate(s, y, step, whole) && phase_advance(&s->run, before) < 2;
            for (int k = 0; k < 2 && fine; k++)
                fine = collocate(s, k ? half[0] : y, step / 2, half[k]), points[k] = first_crossing(s);
            for (int i = 0; i < s->total && fine; i++)
                error = fmax(error,
                             fabs(half[1][i] - whole[i]) / (s->allowed[i] + task->tolerance * fabs(whole[i] - y[i])));
            double growth = fine ? fmax(0.2, fmin(2, 0.85 * pow(error, -0.1))) : 0.3;
            if (!fine || error > 1) {
                if ((h = step * growth) < 1e-20 * duration) return STALLED;
                evaluate(&s->run, y);
                continue;
            }
            h = growth < 1 ? step * growth : fmax(h, step * growth);
            for (int k = 0, cut = 0; k < 2 && !cut; k++) {
                double taken = step / 2;
                int event = 0;
                if ((cut = points[k])) collocate(s, y, taken, half[k]), event = locate(s, y, cut, &taken, half[k]);
                if (!taken) h = step / 4;
                time = k && !cut && step >= end - (time - taken) - 4e-16 * end ? end : time + taken;
                if (task->noise && k && !cut) disturb(s, task->noise, y, half[k], &seed);
                memcpy(y, half[k], sizeof y);
                y[train->clock] = time;
                int due = time == end && s->run.deadline <= time * (1 + SAME_TIME);
                if (event || due) {
                    observe(s, task, y, stored, output);
                    memcpy(before, s->run.value, sizeof before);
                    if (!restart(s, y)) return NO_MODES;
                }
                /* The outputs show a sample at the very end of the importer's step, so that is no edge. */
                if (!(sampled = due && time == until) && (event || due)) {
                    for (; unstamped < row; unstamped++)
                        task->event_distance[unstamped] =
                            fmin(task->event_distance[unstamped], time - task->times[unstamped]);
                    task->events++, last_event = time;
                } else {
                    project(&s->run, y);
                }
                observe(s, task, y, stored, output);
            }
        }
        /* Locks that share a load go back to the rule's split with no event, since the motion is the same. */
        for (int j = 0; j < train->elements; j++)
            if (s->run.mode[j].grip == AT_LIMIT && !restart(s, y)) return NO_MODES;
        differentiate(s, y);
        for (int r = 0; r < s->n; r++)
            memcpy(task->jacobians + (row * s->n + r) * s->n, s->jacobian[r], s->n * sizeof *y);
        observe(s, task, y, stored, output);
        task->event_distance[row] = time - last_event;
    }
    return DONE;
}

#ifdef _WIN32
__declspec(dllexport)
#endif
int simulate(const Train *train, const Method *method, Task *task) {
    Stepper *s = calloc(1, sizeof *s);
    s->run.train = train, s->method = method;
    s->n = train->states, s->total = train->states + train->nodes + train->elements + 1;
    int status = follow(s, task);
    free(s);
    return status;
}
