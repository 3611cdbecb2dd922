/* The peer for native FMUs: examples/hoist written by hand on CVODE, behind the few FMI 2 calls that the master makes.

   It checks nothing and has one output. CasADi's wheel exports an optimised CVODES 2, but neither its headers nor its
   dense solver, so a dense LU is written here and put in the place of its linear solver. */
#include <malloc.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "fmi2Functions.h"

typedef struct Vector *Vector;
enum { CV_BDF = 2, CV_NEWTON = 2, CV_NORMAL = 1, CV_ROOT_RETURN = 2, PREC_LEFT = 1 };
Vector N_VMake_Serial(long length, double *data);
void N_VDestroy_Serial(Vector);
double *N_VGetArrayPointer_Serial(Vector);
void *CVodeCreate(int method, int iteration);
void CVodeFree(void **);
int CVodeInit(void *, int (*rates)(double, Vector, Vector, void *), double time, Vector state);
int CVodeReInit(void *, double time, Vector state);
int CVodeRootInit(void *, int count, int (*guards)(double, Vector, double *, void *));
int CVodeSVtolerances(void *, double relative, Vector absolute);
int CVodeSetUserData(void *, void *);
int CVodeSetRootDirection(void *, int *);
int CVodeSetMaxOrd(void *, int);
int CVodeSetMaxNumSteps(void *, long);
int CVodeSetErrFile(void *, void *);
int CVodeSetStopTime(void *, double);
int CVode(void *, double until, Vector state, double *reached, int task);
int CVSpgmr(void *, int preconditioning, int dimension);
int CVSpilsSetPreconditioner(void *, void *setup, void *solve);

/* Value references, in the order of contenders.py. */
enum { MOTOR_TORQUE, DRUM_TORQUE, MOTOR_SPEED, TOLERANCE, ABSOLUTE_SHARE, MAX_ORDER, EVENTS, RESTART_ABOVE, REFERENCES };
/* States: two speeds, the contact's spring force, and the stick deflection over its limit. */
enum { MOTOR, DRUM, SPRING, STICK, STATES };

static const double ROTOR = 2e-4, LOAD = 0.5, WORM_RADIUS = 0.02, WHEEL_RADIUS = 0.08;
static const double SINE = 0.09950371902099892, COSINE = 0.9950371902099892; /* of the lead angle, atan(0.1) */
static const double FLANK = 0.9396926207859084;                              /* cos(20 deg) */
static const double STIFFNESS = 1e8, DAMPING = 2e4, COULOMB = 0.11, STATIC = 0.14;
static const double STICK_DISTANCE = 1e-5, STICK_DAMPING = 1e4;

typedef struct {
    double values[REFERENCES], y[STATES], factors[STATES][STATES];
    const double *gamma_ratio; /* CVODE's own: gamma now, over that of the factors */
    int sliding; /* its direction, or 0 */
    bool jumped; /* an input changed by more than RESTART_ABOVE, in N.m */
    Vector state;
    void *cvode;
} Hoist;

static inline double slip_of(const double *y) { return WORM_RADIUS * COSINE * y[MOTOR] + WHEEL_RADIUS * SINE * y[DRUM]; }

static inline int mode_of(const Hoist *hoist, const double *y) {
    if (hoist->values[EVENTS]) return hoist->sliding;
    return fabs(y[STICK]) >= 1 && y[STICK] * slip_of(y) > 0 ? (y[STICK] > 0 ? 1 : -1) : 0;
}

static inline void equations(const Hoist *hoist, int sliding, const double *y, double *rate) {
    double closing = FLANK * (WORM_RADIUS * SINE * y[MOTOR] - WHEEL_RADIUS * COSINE * y[DRUM]), slip = slip_of(y);
    double normal = y[SPRING] + DAMPING * closing, axial = FLANK * normal;
    double friction = sliding ? COULOMB * fabs(normal) * sliding : STATIC * fabs(normal) * y[STICK] + STICK_DAMPING * slip;
    rate[MOTOR] = (hoist->values[MOTOR_TORQUE] - WORM_RADIUS * (axial * SINE + friction * COSINE)) * (1 / ROTOR);
    rate[DRUM] = (hoist->values[DRUM_TORQUE] + WHEEL_RADIUS * (axial * COSINE - friction * SINE)) * (1 / LOAD);
    rate[SPRING] = STIFFNESS * closing;
    rate[STICK] = sliding ? 0 : slip * (1 / STICK_DISTANCE);
}

static int rates(double time, Vector state, Vector rate, void *hoist) {
    const double *y = N_VGetArrayPointer_Serial(state);
    equations(hoist, mode_of(hoist, y), y, N_VGetArrayPointer_Serial(rate));
    return 0;
}

static int guard(double time, Vector state, double *value, void *data) {
    const Hoist *hoist = data;
    const double *y = N_VGetArrayPointer_Serial(state);
    *value = (hoist->sliding ? hoist->sliding * slip_of(y) : 1 - fabs(y[STICK])) + 1e-12; /* not 0 as a mode begins */
    return 0;
}

/* ---- The Newton system, I - gamma J ---- */

static Hoist *stepping; /* CVODE gives its linear solver no user data */

/* Without the headers, a field of CVODE's memory is found by its content. The first factoring has rl1, gamma, gammap
   and gamrat, which lie in a row, at known values. */
static const double *find_gamma_ratio(void *cvode, double gamma) {
    const double *words = cvode, row[] = {1, gamma, gamma, 1};
    for (size_t i = 0; i + 4 <= malloc_usable_size(cvode) / sizeof *words; i++)
        if (!memcmp(words + i, row, sizeof row)) return words + i + 3;
    return NULL;
}

/* LU in place, with the pivots inverted. The system is passive, so its diagonal serves as pivots. */
static int factor(double time, Vector state, Vector rate, int reusable, int *renewed, double gamma, void *data) {
    Hoist *hoist = data;
    if (!hoist->gamma_ratio && !(hoist->gamma_ratio = find_gamma_ratio(hoist->cvode, gamma))) return -1;
    const double *y = N_VGetArrayPointer_Serial(state), *here = N_VGetArrayPointer_Serial(rate);
    double (*m)[STATES] = hoist->factors;
    int sliding = mode_of(hoist, y);
    for (int j = 0; j < STATES; j++) {
        double moved[STATES] = {y[0], y[1], y[2], y[3]}, there[STATES], change = 1e-8 * (1 + fabs(y[j]));
        moved[j] += change;
        equations(hoist, sliding, moved, there);
        for (int i = 0; i < STATES; i++) m[i][j] = (i == j) - gamma / change * (there[i] - here[i]);
    }
    for (int k = 0; k < STATES; k++) {
        m[k][k] = 1 / m[k][k];
        for (int i = k + 1; i < STATES; i++) {
            m[i][k] *= m[k][k];
            for (int j = k + 1; j < STATES; j++) m[i][j] -= m[i][k] * m[k][j];
        }
    }
    *renewed = true;
    return 0;
}

/* In place. The last scaling makes up for a gamma that has changed, as CVODE's own dense solver does. */
static int solve(void *cvode, Vector given, Vector weights, Vector state, Vector rate) {
    double (*m)[STATES] = stepping->factors, *b = N_VGetArrayPointer_Serial(given);
    double x[STATES] = {b[0], b[1], b[2], b[3]}, scale = 2 / (1 + *stepping->gamma_ratio);
    for (int i = 1; i < STATES; i++)
        for (int j = 0; j < i; j++) x[i] -= m[i][j] * x[j];
    for (int i = STATES - 1; i >= 0; i--) {
        for (int j = STATES - 1; j > i; j--) x[i] -= m[i][j] * x[j];
        x[i] *= m[i][i];
    }
    for (int i = 0; i < STATES; i++) b[i] = scale * x[i];
    return 0;
}

/* Attaching GMRES fills five empty pointers in a row: linit, lsetup, lsolve, lfree and lmem. Its lsetup only calls
   `factor`, and its lsolve is replaced, so GMRES never runs. Returns 0 on success. */
static int attach_dense_solver(void *cvode) {
    size_t count = malloc_usable_size(cvode) / sizeof(void *), filled = 0;
    void **words = cvode, *before[count];
    memcpy(before, words, sizeof before);
    if (CVSpgmr(cvode, PREC_LEFT, 1) || CVSpilsSetPreconditioner(cvode, factor, solve)) return -1;
    for (size_t i = 0; i < count; i++) {
        filled = !before[i] && words[i] ? filled + 1 : 0;
        if (filled == 5) {
            words[i - 2] = solve;
            return 0;
        }
    }
    return -1;
}

/* ---- FMI ---- */

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions *callbacks, fmi2Boolean visible, fmi2Boolean logging) {
    return calloc(1, sizeof(Hoist));
}

fmi2Status fmi2ExitInitializationMode(fmi2Component instance) {
    Hoist *hoist = instance;
    double unit = hoist->values[TOLERANCE] * hoist->values[ABSOLUTE_SHARE];
    double absolute[STATES] = {unit, unit / 40, unit * 100, unit};
    Vector tolerances = N_VMake_Serial(STATES, absolute);
    hoist->state = N_VMake_Serial(STATES, hoist->y);
    void *cvode = hoist->cvode = CVodeCreate(CV_BDF, CV_NEWTON);
    int falling = -1;
    int failed = CVodeInit(cvode, rates, 0, hoist->state) || CVodeSetUserData(cvode, hoist) ||
                 CVodeSVtolerances(cvode, hoist->values[TOLERANCE], tolerances) ||
                 CVodeSetMaxOrd(cvode, hoist->values[MAX_ORDER]) || CVodeSetMaxNumSteps(cvode, 10000) ||
                 CVodeSetErrFile(cvode, NULL) || attach_dense_solver(cvode);
    if (hoist->values[EVENTS]) failed = failed || CVodeRootInit(cvode, 1, guard) || CVodeSetRootDirection(cvode, &falling);
    N_VDestroy_Serial(tolerances);
    hoist->jumped = false;
    return failed ? fmi2Error : fmi2OK;
}

fmi2Status fmi2DoStep(fmi2Component instance, double time, double step, fmi2Boolean forward) {
    Hoist *hoist = stepping = instance;
    double end = time + step;
    for (bool restart = hoist->jumped; end - time > 1e-12; restart = true) {
        if (restart) CVodeReInit(hoist->cvode, time, hoist->state);
        CVodeSetStopTime(hoist->cvode, end);
        int outcome = CVode(hoist->cvode, end, hoist->state, &time, CV_NORMAL);
        if (outcome < 0) return fmi2Error;
        if (outcome != CV_ROOT_RETURN) break;
        hoist->y[STICK] = copysign(1, hoist->y[STICK]);
        hoist->sliding = hoist->sliding ? 0 : hoist->y[STICK];
    }
    hoist->jumped = false;
    hoist->values[MOTOR_SPEED] = hoist->y[MOTOR];
    return fmi2OK;
}

fmi2Status fmi2SetReal(fmi2Component instance, const fmi2ValueReference *references, size_t count, const double *values) {
    Hoist *hoist = instance;
    for (size_t i = 0; i < count; i++) {
        hoist->jumped |= fabs(values[i] - hoist->values[references[i]]) > hoist->values[RESTART_ABOVE];
        hoist->values[references[i]] = values[i];
    }
    return fmi2OK;
}

fmi2Status fmi2GetReal(fmi2Component instance, const fmi2ValueReference *references, size_t count, double *values) {
    for (size_t i = 0; i < count; i++) values[i] = ((Hoist *)instance)->values[references[i]];
    return fmi2OK;
}

void fmi2FreeInstance(fmi2Component instance) {
    Hoist *hoist = instance;
    CVodeFree(&hoist->cvode);
    N_VDestroy_Serial(hoist->state);
    free(hoist);
}

fmi2Status fmi2SetupExperiment(fmi2Component instance, fmi2Boolean has_tolerance, double tolerance, double start,
                               fmi2Boolean has_stop, double stop) {
    return start == 0 ? fmi2OK : fmi2Error;
}

fmi2Status fmi2EnterInitializationMode(fmi2Component instance) { return fmi2OK; }

fmi2Status fmi2GetBoolean(fmi2Component instance, const fmi2ValueReference *references, size_t count, fmi2Boolean *values) {
    return count ? fmi2Error : fmi2OK;
}
