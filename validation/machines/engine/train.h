/* A train of the manual's laws, in redundant coordinates. engine/__init__.py and program.py mirror its structs. */
#include <math.h>
#include <string.h>

enum { NODES = 12, ELEMENTS = 36, STATES = 32, TOTALS = STATES + NODES + ELEMENTS + 1, UNKNOWNS = 2 * NODES + 4 };
enum { GUARDS = 3 * ELEMENTS + 150, VALUES = 40, STAGES = 5, GRID = 32, REGISTERS = 1500, DATA = 2000, UPDATES = 100 };
enum { LAW, SPEED_INPUT, SPRING, DRAG, FRICTION, MESH, MOTOR, CURVE, CONDUCTOR };
enum { BEFORE, AFTER, AT_EVENTS }; /* when an instruction is carried out: before or after the accelerations are known */
enum { EFFORT, SECOND_EFFORT, DEFLECTION, LOSS, ENERGY, MOTION, FIGURES };
enum { HELD = 0, UNCLEAR = 1, MOVING = 1000 }; /* MOTION, spaced so that a sum over a block's meshes still tells */
enum { OPEN, STUCK, IDLE, AT_LIMIT, SLIDING }; /* IDLE and AT_LIMIT are at rest because another lock holds them */

#define MARGIN 1e-10 /* an event is where a guard, as a share of its nominal value, has passed zero by this */
#define SAME_TIME 1e-10 /* instants that are closer than this share of the time so far are one */

/* Its effort acts against the motion u, and its second effort against v. Both are weighted sums of speeds. */
typedef struct {
    int kind, state, heat, other_heat;
    int input, loss;       /* registers */
    int limit[2][2][2][2]; /* registers, by [at rest][forward][load above 0]: dry friction, and what |load| adds to it */
    double speed; /* the nominal value of u */
    double u[NODES], v[NODES], p[VALUES];
} Element;

typedef struct {
    int op, result, a, b, c;
    double scale;
} Instruction;

/* One assignment. Those of one update follow each other, up to a condition of -1. */
typedef struct {
    int condition, is_state, target, source;
} Update;

/* y holds the speeds, the other states, then the integrals: angles, each element's loss, the energy supplied. */
typedef struct {
    int nodes, elements, states;
    int floating[NODES]; /* no inertia, and no gear that fixes the speed */
    double power, mass[NODES], speed[NODES], capacity[STATES], start[STATES], least_scale[STATES];
    int grows[STATES]; /* whether the scale of its error follows its peak */
    Element element[ELEMENTS];
    int clock, first[AT_EVENTS + 2], updates; /* the state that is the time, and each stage's first instruction */
    int supplied, stored, state_rate[STATES]; /* registers, which add to what the elements give */
    double value[REGISTERS], data[DATA];
    Instruction instruction[REGISTERS];
    Update update[UPDATES];
} Train;

typedef struct {
    int grip, side, load, piece;
} Mode;

typedef struct {
    const Train *train;
    const double *input; /* for a speed input, its acceleration */
    Mode mode[ELEMENTS];
    int choosing; /* whether an evaluation chooses the modes of the expressions anew */
    double value[REGISTERS], deadline;
    int unknowns, factored, pivot[UNKNOWNS], mesh_row[ELEMENTS], lock_row[ELEMENTS];
    double matrix[UNKNOWNS][UNKNOWNS], factor[ELEMENTS];
    /* of the last evaluation */
    int guards;
    double speed[NODES], rate[TOTALS], guard[GUARDS], figure[ELEMENTS][FIGURES], lock[ELEMENTS], stored;
} Run;

static inline double dot(const double *a, const double *b, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

static inline int is_freewheel(const Element *e) { return e->kind == FRICTION && e->p[1]; }

static inline double friction_limit(const Run *run, const Element *e, int at_rest, int side, double load) {
    const int *limit = e->limit[at_rest][side > 0][load > 0];
    return run->value[limit[0]] + run->value[limit[1]] * fabs(load);
}

void compute(Run *run, const double *y, int stage);
int update(Run *run, double *y);
double phase_advance(const Run *run, const double *before);
int evaluate(Run *run, const double *y);
void project(Run *run, double *y);
int settle(Run *run, double *y);
int floats(const Train *train, const Element *e);
double curve_argument(const Element *e, double angle, double speed);
