/* A train of the manual's laws, in redundant coordinates. engine/__init__.py mirrors Element and Train. */
#include <math.h>
#include <string.h>

enum { NODES = 12, ELEMENTS = 28, STATES = 32, TOTALS = STATES + NODES + ELEMENTS + 1, UNKNOWNS = 2 * NODES + 4 };
enum { GUARDS = 3 * ELEMENTS, VALUES = 40, STAGES = 5, GRID = 32 };
enum { TORQUE_INPUT, SPEED_INPUT, SPRING, DRAG, FRICTION, MESH, THREAD, MOTOR, CURVE, CONDUCTOR };
enum { EFFORT, SECOND_EFFORT, DEFLECTION, LOSS, ENERGY, MOTION, FIGURES };
enum { HELD = 0, UNCLEAR = 1, MOVING = 1000 }; /* MOTION, spaced so that a sum over a block's meshes still tells */
enum { OPEN, STUCK, IDLE, AT_LIMIT, SLIDING }; /* IDLE and AT_LIMIT are at rest because another lock holds them */

#define MARGIN 1e-10 /* an event is where a guard, as a share of its nominal value, has passed zero by this */

/* Its effort acts against the motion u, and its second effort against v. Both are weighted sums of speeds. */
typedef struct {
    int kind, input, state, heat, other_heat;
    double speed; /* the nominal value of u */
    double u[NODES], v[NODES], p[VALUES];
} Element;

/* y holds the speeds, the other states, then the integrals: angles, each element's loss, the energy supplied. */
typedef struct {
    int nodes, elements, states;
    int floating[NODES]; /* no inertia, and no gear that fixes the speed */
    double power, mass[NODES], speed[NODES], capacity[STATES], start[STATES], least_scale[STATES];
    int grows[STATES]; /* whether the scale of its error follows its peak */
    Element element[ELEMENTS];
} Train;

typedef struct {
    int grip, side, load, piece;
} Mode;

typedef struct {
    const Train *train;
    const double *input; /* for a speed input, its acceleration */
    Mode mode[ELEMENTS];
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

static inline int is_lossy(const Element *e) { return e->kind == MESH && e->p[1] > 0; }

int evaluate(Run *run, const double *y);
void project(Run *run, double *y);
int settle(Run *run, double *y);
int floats(const Train *train, const Element *e);
double curve_argument(const Element *e, double angle, double speed);
