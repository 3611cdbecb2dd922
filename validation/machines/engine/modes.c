/* Chooses the modes. Dry friction is settled by trying every combination, in the order of the manual's rule for locks.
 */
#include "train.h"

typedef struct {
    int count;
    double row[NODES][NODES]; /* orthonormal */
} Span;

typedef struct {
    Run *run;
    const double *y;
    const Span *geared;
    int count, element[ELEMENTS], resting[ELEMENTS], redundant[ELEMENTS];
} Search;

/* Adds the motion u - v to those that are held. Returns 0 if it was held already. */
static int extend(Span *span, const Train *train, const Element *e, int less_v) {
    double row[NODES];
    int n = train->nodes;
    for (int i = 0; i < n; i++) row[i] = (e->u[i] - less_v * e->v[i]) * train->speed[i] / e->speed;
    for (int k = 0; k < span->count; k++) {
        double along = dot(row, span->row[k], n);
        for (int i = 0; i < n; i++) row[i] -= along * span->row[k][i];
    }
    double length = sqrt(dot(row, row, n));
    if (length < 1e-9) return 0;
    for (int i = 0; i < n; i++) span->row[span->count][i] = row[i] / length;
    return ++span->count;
}

static int reevaluate(Run *run, const double *y) {
    run->factored = 0;
    return evaluate(run, y);
}

/* A lock stands at its limit only if, with the later ones at rest taking nothing from it, it would be past that limit.
 */
static int is_overloaded(const Search *search, const int *moves, int k) {
    Run *run = search->run;
    const Train *train = run->train;
    Mode kept[ELEMENTS];
    Span held = *search->geared;
    int j = search->element[k];
    memcpy(kept, run->mode, sizeof kept);
    for (int other = 0; other < search->count; other++) {
        Mode *mode = &run->mode[search->element[other]];
        if (other < k ? mode->grip == STUCK : search->resting[other] && !moves[other])
            mode->grip = extend(&held, train, &train->element[search->element[other]], 0) ? STUCK : IDLE;
    }
    int is_past = reevaluate(run, search->y) && run->guard[3 * j + (kept[j].side < 0)] < MARGIN;
    memcpy(run->mode, kept, sizeof kept);
    return is_past;
}

/* Whether the modes agree with the torques and accelerations that they give. If so, what moves off is marked SLIDING.
 */
static int consistent(Search *search, const Span *held) {
    Run *run = search->run;
    int moves[ELEMENTS] = {0};
    if (!reevaluate(run, search->y)) return 0;
    for (int k = 0; k < search->count; k++) {
        int j = search->element[k];
        const Element *e = &run->train->element[j];
        Mode mode = run->mode[j];
        for (int g = mode.grip == SLIDING ? 2 : 0; g < 3; g++)
            if (run->guard[3 * j + g] < -MARGIN / 2) return 0;
        if (mode.grip != IDLE && mode.grip != AT_LIMIT) continue;
        Span copy = *held;
        double acceleration = dot(e->u, run->rate, run->train->nodes) / e->speed;
        moves[k] = extend(&copy, run->train, e, 0) || fabs(acceleration) > 1e-9;
        if (moves[k] && (mode.grip == IDLE || mode.side * acceleration <= 0)) return 0;
        if (!moves[k] && mode.grip == AT_LIMIT && search->redundant[k]) return 0;
    }
    for (int k = 0; k < search->count; k++) {
        int j = search->element[k];
        if (!moves[k] && run->mode[j].grip == AT_LIMIT && !is_overloaded(search, moves, k)) return 0;
    }
    for (int k = 0; k < search->count; k++)
        if (moves[k]) run->mode[search->element[k]].grip = SLIDING;
    return 1;
}

static int choose(Search *search, int k, const Span *held) {
    if (k == search->count) return consistent(search, held);
    int j = search->element[k];
    const Element *e = &search->run->train->element[j];
    Mode *mode = &search->run->mode[j], before = *mode;
    if (search->resting[k]) {
        Span more = *held;
        search->redundant[k] = !extend(&more, search->run->train, e, 0);
        mode->grip = search->redundant[k] ? IDLE : STUCK;
        if (choose(search, k + 1, &more)) return 1;
    }
    for (int side = 1; side >= (is_freewheel(e) ? 1 : -1); side -= 2)
        for (int flip = 0; flip <= (e->kind == MESH); flip++) {
            if (!search->resting[k] && side != before.side) continue;
            *mode = (Mode){search->resting[k] ? AT_LIMIT : SLIDING, side, flip ? -before.load : before.load, 0};
            if (choose(search, k + 1, held)) return 1;
        }
    *mode = before;
    return 0;
}

static int rank(const Element *e) {
    return e->kind != FRICTION && e->kind != MESH ? -1 : e->p[2] ? 2 : e->kind == MESH ? -1 : !is_freewheel(e);
}

static int is_open(const Run *run, const Element *e) {
    if (e->kind == MESH || is_freewheel(e)) return 0;
    return friction_limit(run, e, 1, 1, 0) <= 0 && friction_limit(run, e, 1, -1, 0) <= 0;
}

static int settle_friction(Run *run, const double *y) {
    const Train *train = run->train;
    Span held = {0};
    Search search = {.run = run, .y = y, .geared = &held};
    for (int j = 0; j < train->elements; j++) {
        const Element *e = &train->element[j];
        if (e->kind == MESH || e->kind == SPEED_INPUT) extend(&held, train, e, 1);
    }
    for (int turn = 0; turn < 3; turn++)
        for (int j = 0; j < train->elements; j++) {
            const Element *e = &train->element[j];
            Mode *mode = &run->mode[j];
            if (rank(e) != turn || floats(train, e)) continue;
            if (is_open(run, e)) {
                mode->grip = OPEN;
                continue;
            }
            double slip = dot(e->u, y, train->nodes) / e->speed;
            search.resting[search.count] = fabs(slip) < 10 * MARGIN || (mode->grip == SLIDING && mode->side * slip < 0);
            search.element[search.count++] = j;
            mode->grip = SLIDING, mode->side = slip > 0 ? 1 : -1;
        }
    /* What has moved off drops to its sliding friction, and the rest is chosen again. */
    for (int again = 1; again;) {
        if (!choose(&search, 0, &held)) return 0;
        again = 0;
        for (int k = 0; k < search.count; k++)
            if (search.resting[k] && run->mode[search.element[k]].grip == SLIDING) search.resting[k] = 0, again = 1;
    }
    return 1;
}

/* The modes that follow from the state alone. */
static void classify(const Train *train, const Element *e, Mode *mode, const double *y) {
    double u = dot(e->u, y, train->nodes);
    if (e->kind == SPRING && e->p[4]) {
        double x = y[e->state], depth = fmax(x - e->p[3], e->p[2] - x);
        mode->side = depth <= 0 ? 0 : x > e->p[3] ? 1 : -1;
        mode->piece = fabs(e->p[1] * u) <= e->p[0] * depth ? 0 : u > 0 ? 1 : -1;
    } else if (e->kind == CURVE) {
        double argument = curve_argument(e, y[e->state], u);
        for (mode->piece = 0; mode->piece + 1 < e->p[4] && argument > e->p[8 + 3 * mode->piece];) mode->piece++;
    }
}

static int settle_modes(Run *run, double *y) {
    const Train *train = run->train;
    for (int j = 0; j < train->elements; j++) classify(train, &train->element[j], &run->mode[j], y);
    evaluate(run, y); /* for the limits of friction */
    if (!settle_friction(run, y)) return 0;
    for (int j = 0; j < train->elements; j++) {
        const Element *e = &train->element[j];
        Mode *mode = &run->mode[j];
        double *guard = &run->guard[3 * j];
        if (e->kind != FRICTION || !floats(train, e)) continue;
        if (mode->grip == OPEN) mode->grip = STUCK;
        reevaluate(run, y);
        if (mode->grip == STUCK && fmin(guard[0], guard[1]) < 0) *mode = (Mode){SLIDING, guard[0] < 0 ? 1 : -1, 1, 0};
        reevaluate(run, y);
        if (mode->grip == SLIDING && guard[0] < 0) mode->grip = STUCK;
    }
    if (!reevaluate(run, y)) return 0;
    project(run, y);
    return evaluate(run, y);
}

/* Memory changes only when the modes have settled, and one update at a time. Returns 0 if nothing fits. */
int settle(Run *run, double *y) {
    int settled = 0;
    run->choosing = 1;
    for (int round = 0; round < 100 && !settled && settle_modes(run, y); round++) settled = !update(run, y);
    run->choosing = 0;
    return settled;
}
