/* The rates, efforts and guards of a train in given modes. network.py gives the order of each element's values, p. */
#include "train.h"

#define CLEAR 1e-6 /* a stuck flag counts only this far from its edge, as a share of the nominal speed or torque */

int floats(const Train *train, const Element *e) {
    for (int i = 0; i < train->nodes; i++)
        if (train->floating[i] && e->u[i]) return 1;
    return 0;
}

double curve_argument(const Element *e, double angle, double speed) {
    return e->p[0] == 0 ? sin(e->p[1] * angle + e->p[2]) : e->p[0] == 1 ? angle : speed;
}

/* The speed at which the torques on a shaft with no inertia balance or, with no damper or drag, stay balanced. */
static double floating_speed(const Run *run, const double *y, int node) {
    const Train *train = run->train;
    double torque = 0, damping = 0, drag = 0, stiffness = 0, winding = 0;
    for (int j = 0; j < train->elements; j++) {
        const Element *e = &train->element[j];
        double weight = e->u[node], others = dot(e->u, y, train->nodes) - weight * y[node];
        if (!weight) continue;
        if (e->kind == SPRING) {
            torque -= weight * (e->p[0] * y[e->state] + e->p[1] * others), damping += e->p[1];
            winding -= weight * e->p[0] * others, stiffness += e->p[0];
        } else if (e->kind == DRAG) {
            drag += e->p[0];
        } else if (run->mode[j].grip == STUCK) {
            return 0;
        } else {
            torque -= run->mode[j].side * friction_limit(run, e, 0, 1, 0), damping += e->p[0];
        }
    }
    if (!damping && !drag) return winding / stiffness;
    return torque ? 2 * torque / (damping + sqrt(damping * damping + 4 * drag * fabs(torque))) : 0;
}

/* Newton's law with the meshes and locks as constraints, each speed and effort over its nominal value. */
static int factorise(Run *run) {
    const Train *train = run->train;
    int n = train->nodes;
    double (*a)[UNKNOWNS] = run->matrix;
    memset(a, 0, sizeof run->matrix);
    for (int i = 0; i < train->nodes; i++)
        a[i][i] = train->floating[i] ? 1 : train->mass[i] * train->speed[i] * train->speed[i] / train->power;
    for (int j = 0; j < train->elements; j++) {
        const Element *e = &train->element[j];
        int mesh = run->mesh_row[j] = e->kind == MESH ? n++ : 0;
        int lock = run->lock_row[j] = e->kind == SPEED_INPUT || run->mode[j].grip == STUCK ? n++ : 0;
        for (int i = 0; i < train->nodes; i++) {
            double scale = train->speed[i] / e->speed;
            if (mesh)
                a[mesh][i] = (e->u[i] - e->v[i]) * scale, a[i][mesh] = (run->factor[j] * e->u[i] - e->v[i]) * scale;
            if (lock) a[lock][i] = a[i][lock] = e->u[i] * scale;
        }
    }
    run->unknowns = n;
    for (int k = 0; k < n; k++) {
        int best = k;
        for (int i = k + 1; i < n; i++)
            if (fabs(a[i][k]) > fabs(a[best][k])) best = i;
        if (fabs(a[best][k]) < 1e-13) return 0;
        run->pivot[k] = best;
        for (int c = 0; c < n; c++) {
            double kept = a[k][c];
            a[k][c] = a[best][c], a[best][c] = kept;
        }
        for (int i = k + 1; i < n; i++)
            if ((a[i][k] /= a[k][k]))
                for (int c = k + 1; c < n; c++) a[i][c] -= a[i][k] * a[k][c];
    }
    return 1;
}

static void solve(const Run *run, double *x) {
    int n = run->unknowns;
    for (int k = 0; k < n; k++) {
        double moved = x[run->pivot[k]];
        x[run->pivot[k]] = x[k], x[k] = moved - dot(run->matrix[k], x, k);
    }
    for (int k = n - 1; k >= 0; k--)
        x[k] = (x[k] - dot(run->matrix[k] + k + 1, x + k + 1, n - k - 1)) / run->matrix[k][k];
}

/* Puts the speeds back on the meshes and locks of the last evaluation. A speed input's state is its speed. */
void project(Run *run, double *y) {
    const Train *train = run->train;
    double x[UNKNOWNS] = {0};
    for (int j = 0; j < train->elements; j++) {
        const Element *e = &train->element[j];
        double u = dot(e->u, y, train->nodes);
        if (run->mesh_row[j]) x[run->mesh_row[j]] = (dot(e->v, y, train->nodes) - u) / e->speed;
        if (run->lock_row[j]) x[run->lock_row[j]] = ((e->kind == SPEED_INPUT ? y[e->state] : 0) - u) / e->speed;
    }
    solve(run, x);
    for (int i = 0; i < train->nodes; i++) y[i] += x[i] * train->speed[i];
}

static void spring(Run *run, const Element *e, Mode mode, double x, double u, double *out, double *guard) {
    double k = e->p[0], d = e->p[1], lower = e->p[2], upper = e->p[3], torque = run->train->power / e->speed;
    double depth = x, damper = d * u;
    if (e->p[4] && !mode.side) {
        depth = damper = 0;
        guard[0] = k * (upper - x) / torque, guard[1] = k * (x - lower) / torque;
    } else if (e->p[4]) {
        depth = x - (mode.side > 0 ? upper : lower);
        double cap = mode.side * k * depth;
        guard[0] = cap / torque;
        if (mode.piece)
            guard[1] = (mode.piece * damper - cap) / torque, damper = mode.piece * cap;
        else
            guard[1] = (cap - damper) / torque, guard[2] = (cap + damper) / torque;
    }
    run->rate[e->state] = u, run->stored += k * depth * depth / 2;
    out[EFFORT] = k * depth + damper, out[DEFLECTION] = x, out[LOSS] = damper * u;
}

static double motor(Run *run, const Element *e, const double *y, double u, double *out) {
    double resistance = e->p[0] * (e->heat < 0 ? 1 : 1 + e->p[3] * (y[e->heat] - 293.15));
    double voltage = run->value[e->input], left = voltage - e->p[2] * u, current = left / resistance;
    if (e->p[1]) current = y[e->state], run->rate[e->state] = (left - resistance * current) / e->p[1];
    run->stored += e->p[1] * current * current / 2;
    out[EFFORT] = -e->p[2] * current, out[DEFLECTION] = current, out[LOSS] = resistance * current * current;
    return voltage * current;
}

static double curve(Run *run, const Element *e, Mode mode, double angle, double u, double *out, double *guard) {
    const double *piece = e->p + 5 + 3 * mode.piece; /* where it begins, its value at 0, its slope */
    double argument = curve_argument(e, angle, u), scale = e->p[0] == 2 ? e->speed : 1;
    if (mode.piece) guard[0] = (argument - piece[0]) / scale;
    if (mode.piece + 1 < e->p[4]) guard[1] = (piece[3] - argument) / scale;
    run->rate[e->state] = u, out[EFFORT] = piece[1] + piece[2] * argument;
    out[LOSS] = e->p[3] ? 0 : out[EFFORT] * u;
    return e->p[3] ? -out[EFFORT] * u : 0;
}

/* The guards and the flag of dry friction. */
static void grip(Run *run, int j, double u, double load, double *guard) {
    const Element *e = &run->train->element[j];
    double dry = run->lock[j], upper = friction_limit(run, e, 1, 1, load);
    double lower = is_freewheel(e) ? INFINITY : friction_limit(run, e, 1, -1, load);
    Mode mode = run->mode[j];
    double torque = run->train->power / e->speed, *motion = &run->figure[j][MOTION];
    if (mode.grip == STUCK) {
        guard[0] = (upper - dry) / torque, guard[1] = fmin(1e3, (lower + dry) / torque);
        *motion = fmin(guard[0], guard[1]) < CLEAR ? UNCLEAR : HELD;
    } else if (mode.grip == SLIDING) {
        guard[0] = mode.side * u / e->speed;
        *motion = guard[0] < CLEAR ? UNCLEAR : MOVING;
    } else if (mode.grip == OPEN) {
        if (e->kind == FRICTION) guard[0] = -(upper + lower) / torque;
        *motion = e->p[2] && fabs(u) < CLEAR * e->speed ? UNCLEAR : MOVING;
    } else {
        *motion = HELD;
    }
}

/* Returns 0 if the modes leave the motion undetermined. */
int evaluate(Run *run, const double *y) {
    const Train *train = run->train;
    int n = train->nodes, count = train->elements;
    double x[UNKNOWNS] = {0}, motion[ELEMENTS], *speed = run->speed, *rate = run->rate,
           *losses = rate + train->states + n;
    double supplied = 0;
    memset(rate, 0, (train->states + n + count + 1) * sizeof *rate);
    memset(run->figure, 0, count * sizeof run->figure[0]);
    run->guards = 3 * count, run->stored = 0;
    for (int g = 0; g < run->guards; g++) run->guard[g] = 1;
    for (int i = 0; i < n; i++) {
        rate[train->states + i] = speed[i] = train->floating[i] ? floating_speed(run, y, i) : y[i];
        run->stored += train->mass[i] * y[i] * y[i] / 2;
    }
    run->deadline = run->choosing ? INFINITY : run->deadline;
    compute(run, y, BEFORE);
    for (int j = 0; j < count; j++) {
        const Element *e = &train->element[j];
        Mode mode = run->mode[j];
        double u = motion[j] = dot(e->u, speed, n), *out = run->figure[j], *guard = run->guard + 3 * j, factor = 1;
        switch (e->kind) {
        case LAW:
            out[EFFORT] = run->value[e->input];
            break;
        case SPEED_INPUT:
            rate[e->state] = run->value[e->input];
            break;
        case SPRING:
            spring(run, e, mode, y[e->state], u, out, guard);
            break;
        case DRAG:
            out[EFFORT] = e->p[0] * u * fabs(u), out[LOSS] = out[EFFORT] * u;
            break;
        case MOTOR:
            supplied += motor(run, e, y, u, out);
            break;
        case CURVE:
            supplied += curve(run, e, mode, y[e->state], u, out, guard);
            break;
        case FRICTION:
        case MESH:
            out[EFFORT] = e->p[0] * u + run->value[e->input];
            if (mode.grip >= AT_LIMIT) {
                const int *limit = e->limit[mode.grip != SLIDING][mode.side > 0][mode.load > 0];
                out[EFFORT] += mode.side * run->value[limit[0]];
                factor += mode.side * mode.load * run->value[limit[1]];
            }
            if (factor != run->factor[j]) run->factor[j] = factor, run->factored = 0;
            break;
        case CONDUCTOR: {
            double flow = e->p[0] * (y[e->heat] - (e->other_heat < 0 ? e->p[1] : y[e->other_heat]));
            rate[e->heat] -= flow / train->capacity[e->heat];
            if (e->other_heat >= 0) rate[e->other_heat] += flow / train->capacity[e->other_heat];
        }
        }
        for (int i = 0; i < n; i++) x[i] -= e->u[i] * out[EFFORT];
    }
    if (!run->factored && !(run->factored = factorise(run))) return 0;
    for (int i = 0; i < n; i++) x[i] *= train->speed[i] / train->power;
    for (int j = 0; j < count; j++)
        if (train->element[j].kind == SPEED_INPUT)
            x[run->lock_row[j]] = rate[train->element[j].state] / train->element[j].speed;
    solve(run, x);
    for (int i = 0; i < n; i++) rate[i] = train->floating[i] ? 0 : x[i] * train->speed[i];
    for (int j = 0; j < count; j++) {
        const Element *e = &train->element[j];
        double u = motion[j], *out = run->figure[j], *guard = run->guard + 3 * j, torque = train->power / e->speed;
        double lock = run->lock[j] = run->lock_row[j] ? x[run->lock_row[j]] * torque : 0;
        out[EFFORT] += lock;
        if (e->kind == SPEED_INPUT) {
            supplied -= lock * u;
        } else if (e->kind == FRICTION) {
            out[LOSS] = run->lock_row[j] ? 0 : out[EFFORT] * u;
            grip(run, j, u, 0, guard);
        } else if (e->kind == MESH) {
            double load = x[run->mesh_row[j]] * torque;
            out[EFFORT] += (run->factor[j] - 1) * load;
            out[LOSS] = run->lock_row[j] ? 0 : out[EFFORT] * u;
            out[EFFORT] += load, out[SECOND_EFFORT] = -load;
            grip(run, j, u, load, guard);
            if (run->mode[j].grip >= AT_LIMIT) guard[2] = run->mode[j].load * load / torque;
        }
    }
    compute(run, y, AFTER);
    for (int i = n; i < train->states; i++)
        rate[i] += run->value[train->state_rate[i]] / (train->capacity[i] ? train->capacity[i] : 1);
    for (int j = 0; j < count; j++) {
        const Element *e = &train->element[j];
        double *out = run->figure[j];
        losses[j] = out[LOSS] += run->value[e->loss];
        if (e->heat >= 0) rate[e->heat] += out[LOSS] / train->capacity[e->heat];
    }
    losses[count] = supplied + run->value[train->supplied], run->stored += run->value[train->stored];
    return 1;
}
