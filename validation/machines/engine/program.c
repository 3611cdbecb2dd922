/* Evaluates the laws that are given as expressions, and takes their updates. program.py writes the instructions. */
#include "train.h"

/* clang-format off */
enum { INPUT = 3, STATE, SPEED, ACCELERATION, FIGURE, IS_STUCK, ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, SIN, ATAN, TANH,
       EXP, WHERE, ENTRY, ABOVE, FLOOR, ROW, DUE };
/* clang-format on */

#define AT_REST 1e-14 /* a stuck shaft has a speed of round-off, whose sign must choose nothing */

/* A mode keeps its value between events, and its guards say how long it may. */
static void switch_mode(Run *run, const Instruction *i, int guarded) {
    const double *r = run->value, *points = run->train->data + i->b;
    double *mode = &run->value[i->result], x = r[i->a], *guard = run->guard + run->guards;
    int choosing = run->choosing || !guarded;
    guard[0] = guard[1] = 1;
    if (i->op == ABOVE) {
        if (choosing) *mode = x > r[i->b];
        guard[0] = (*mode ? x - r[i->b] : r[i->b] - x) / i->scale;
    } else if (i->op == FLOOR) {
        if (choosing) *mode = floor(x);
        guard[0] = x - *mode, guard[1] = *mode + 1 - x;
    } else {
        if (choosing)
            for (*mode = 0; *mode < i->c && x >= points[(int)*mode];) ++*mode;
        if (*mode > 0) guard[0] = (x - points[(int)*mode - 1]) / i->scale;
        if (*mode < i->c) guard[1] = (points[(int)*mode] - x) / i->scale;
    }
    if (guarded) run->guards += i->op == ABOVE ? 1 : 2;
}

void compute(Run *run, const double *y, int stage) {
    const Train *train = run->train;
    double *r = run->value;
    for (int number = train->first[stage]; number < train->first[stage + 1]; number++) {
        const Instruction *i = &train->instruction[number];
        double *result = &r[i->result];
        /* clang-format off */
        switch (i->op) {
        case INPUT: *result = run->input[i->a]; break;
        case STATE: *result = y[i->a]; break;
        case SPEED: *result = fabs(run->speed[i->a]) < AT_REST * train->speed[i->a] ? 0 : run->speed[i->a]; break;
        case ACCELERATION: *result = run->rate[i->a]; break;
        case FIGURE: *result = run->figure[i->a][i->b]; break;
        case IS_STUCK: *result = run->mode[i->a].grip != OPEN && run->mode[i->a].grip != SLIDING; break;
        case ADD: *result = r[i->a] + r[i->b]; break;
        case SUBTRACT: *result = r[i->a] - r[i->b]; break;
        case MULTIPLY: *result = r[i->a] * r[i->b]; break;
        case DIVIDE: *result = r[i->a] / r[i->b]; break;
        case POWER: *result = pow(r[i->a], r[i->b]); break;
        case SIN: *result = sin(r[i->a]); break;
        case ATAN: *result = atan(r[i->a]); break;
        case TANH: *result = tanh(r[i->a]); break;
        case EXP: *result = exp(r[i->a]); break;
        case WHERE: *result = r[i->a] ? r[i->b] : r[i->c]; break;
        case ENTRY: *result = train->data[i->b + (int)r[i->a]]; break;
        /* clang-format on */
        case DUE:
            if (run->choosing && !(*result = r[i->a] <= y[train->clock] * (1 + SAME_TIME)))
                run->deadline = fmin(run->deadline, r[i->a]);
            break;
        default:
            switch_mode(run, i, stage != AT_EVENTS);
        }
    }
}

/* The most that the argument of any sine differs from what it was in `before`. */
double phase_advance(const Run *run, const double *before) {
    double most = 0;
    for (int number = 0; number < run->train->first[AT_EVENTS]; number++) {
        const Instruction *i = &run->train->instruction[number];
        if (i->op == SIN) most = fmax(most, fabs(run->value[i->a] - before[i->a]));
    }
    return most;
}

/* Takes the first update whose condition holds. Returns 0 if there is none. */
int update(Run *run, double *y) {
    const Train *train = run->train;
    const Update *u = train->update, *end = u + train->updates;
    double before[REGISTERS];
    while (u < end && (u->condition < 0 || !run->value[u->condition])) u++;
    if (u == end) return 0;
    compute(run, y, AT_EVENTS);
    memcpy(before, run->value, sizeof before);
    for (; u->condition >= 0; u++) (u->is_state ? y : run->value)[u->target] = before[u->source];
    return 1;
}
