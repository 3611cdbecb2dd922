/* Another exporter's FMU, for the workbench's tests: a first-order lag that can misbehave on request.
   tau dy/dt = gain boost u - y, solved exactly over each step. VERSION is 2 or 3. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

enum { U, ON, GEAR, GAIN, BOOST, TAU, UNUSED, FAULT, FAULT_TIME, BUSY, GRAIN, Y, SEEN_U, SEEN_ON, SEEN_GEAR, COUNT };
enum { SIZE = 20, GIVEN, DOUBLED, WIDE, SEEN_WIDE, MOST_ENTRIES = 8, STATISTICS_OF_Y = 0x40000000 + 4 * Y };
enum { NONE = 1, GIVE_NAN, FAIL, CRASH, QUIT, WARN, FATAL, DISCARD, MUMBLE };

typedef struct {
    void (*log)(void *, const char *, int, const char *, const char *, ...);
    void *unused[3], *environment;
} Callbacks;
typedef void Log3(void *, int, const char *, const char *);
typedef void Update3(void *, double, bool, bool, bool, bool, bool *, double *);
typedef struct {
    double v[COUNT], given[MOST_ENTRIES], slope, time, statistics[4];
    size_t size;
    int64_t wide;
    bool logging, configuring, following, quit;
    const Callbacks *callbacks;
    void *environment;
    Log3 *log3;
    Update3 *update;
} Lag;

static bool spoilt; /* by a Fatal: every later instance in this library has a wrong gain */

static int say(Lag *m, int status, const char *what, double value) {
    char text[200];
    snprintf(text, sizeof text, "%s %g", what, value);
    if (!m->logging) return status;
    if (VERSION == 2) m->callbacks->log(m->callbacks->environment, "lag", status, "all", "%s %g", what, value);
    else m->log3(m->environment, status, "all", text);
    return status;
}

static Lag *create(bool logging) {
    Lag *m = malloc(sizeof *m);
    *m = (Lag){{[GEAR] = 1, [GAIN] = 1, [BOOST] = 1, [TAU] = 0.1, [FAULT] = NONE}, {1, 2, 3}, .size = 3};
    m->logging = logging;
    return m;
}

static int put(Lag *m, uint32_t reference, size_t entry, double value) {
    if (reference == TAU && value <= 0) return say(m, 3, "tau must be above 0, not", value);
    if (reference == SIZE && (!m->configuring || value > MOST_ENTRIES)) return say(m, 3, "cannot resize to", value);
    if (reference == SIZE) m->size = value;
    else if (reference == GIVEN) m->given[entry] = value;
    else if (reference < COUNT) m->v[reference] = value;
    else if (reference != STATISTICS_OF_Y) return say(m, 3, "cannot set", reference);
    else m->following = true, m->statistics[0] = m->statistics[1] = m->v[Y];
    return 0;
}

static double take(Lag *m, uint32_t reference, size_t entry) {
    if (reference >= STATISTICS_OF_Y) return m->statistics[reference - STATISTICS_OF_Y];
    if (reference == GIVEN || reference == DOUBLED) return m->given[entry] * (reference == GIVEN ? 1 : 2);
    return m->v[reference > Y ? reference - SEEN_U : reference];
}

/* Over this span u has a constant slope, which an FMI 3 importer gives by setting u at its end. */
static void move(Lag *m, double time, double size) {
    double *v = m->v, *sums = m->statistics, u = v[U], y = v[Y], gain = v[GAIN] * v[BOOST] * (spoilt ? 7 : 1);
    if (m->update) {
        bool early = true;
        double early_time;
        m->update(m->environment, time + size, true, false, false, false, &early, &early_time);
        m->slope = early ? NAN : (v[U] - u) / size;
    } else v[U] += m->slope * size;
    double goal = gain * (u - m->slope * v[TAU]);
    v[Y] = goal + gain * m->slope * size + (y - goal) * exp(-size / v[TAU]);
    sums[0] = fmin(sums[0], v[Y]), sums[1] = fmax(sums[1], v[Y]);
    sums[2] += size * (y + v[Y]) / 2, sums[3] += size * (y * y + v[Y] * v[Y]) / 2;
}

static int step(Lag *m, double time, double size) {
    double *v = m->v, end = time + size;
    int fault = time >= v[FAULT_TIME] - 1e-9 ? (int)v[FAULT] : NONE, parts = m->following ? 10000 : 1;
    if (v[BUSY] > 0) for (clock_t until = clock() + v[BUSY] * CLOCKS_PER_SEC; clock() < until;) {}
    if (fault == CRASH) _Exit(70);
    if (fault == FAIL) return say(m, 3, "broke at", time);
    if (fault == FATAL) return spoilt = true, say(m, 4, "spoilt at", time);
    if (fault == DISCARD) return 2;
    if (fault == MUMBLE) return say(m, 0, "no licence at", time), 3;
    if (time == 0 && v[UNUSED] == 42) say(m, 0, "the answer is", v[UNUSED]);
    m->quit = v[FAULT] == QUIT && end >= v[FAULT_TIME] - 1e-9;
    if (m->quit) end = v[FAULT_TIME], size = end - time;
    if (v[GRAIN] > 0) time = m->time, end = floor(end / v[GRAIN] + 1e-9) * v[GRAIN], size = end - time;
    for (int part = 0; part < parts && size > 0; part++) move(m, time + part * size / parts, size / parts);
    m->time = end;
    if (fault == GIVE_NAN) v[Y] = NAN;
    return fault == WARN ? say(m, 1, "uneasy at", time) : 0;
}

/* Of the rate of y alone, whose reference is 30. */
static int differentiate(Lag *m, const uint32_t *unknowns, size_t count, uint32_t known, double seed, double *slope) {
    *slope = seed * (known == U ? m->v[GAIN] * m->v[BOOST] : -1) / m->v[TAU];
    return count == 1 && *unknowns == 30 ? 0 : say(m, 3, "cannot differentiate", unknowns[count - 1]);
}

static size_t entries(Lag *m, uint32_t reference) { return reference == GIVEN || reference == DOUBLED ? m->size : 1; }

/* FMI 2 passes no `length`. */
#define ACCESS(set, get, type)                                                                        \
    EXPORT int set(Lag *m, const uint32_t *references, size_t count, type *values, size_t length) {   \
        int status = 0;                                                                               \
        type *value = values;                                                                         \
        for (size_t i = 0; i < count; i++)                                                            \
            for (size_t entry = 0; entry < entries(m, references[i]); entry++, value++)               \
                if (references[i] == WIDE) m->wide = *value;                                          \
                else status |= put(m, references[i], entry, *value);                                  \
        return VERSION == 3 && value != values + length ? say(m, 3, "wrong length", length) : status; \
    }                                                                                                 \
    EXPORT int get(Lag *m, const uint32_t *references, size_t count, type *values, size_t length) {   \
        type *value = values;                                                                         \
        for (size_t i = 0; i < count; i++)                                                            \
            for (size_t entry = 0; entry < entries(m, references[i]); entry++, value++)               \
                if (references[i] == SEEN_WIDE) *value = m->wide;                                     \
                else *value = take(m, references[i], entry);                                          \
        return VERSION == 3 && value != values + length ? say(m, 3, "wrong length", length) : 0;      \
    }

#if VERSION == 2
ACCESS(fmi2SetReal, fmi2GetReal, double)
ACCESS(fmi2SetInteger, fmi2GetInteger, int)
ACCESS(fmi2SetBoolean, fmi2GetBoolean, int)
EXPORT void *fmi2Instantiate(char *name, int kind, char *guid, char *resources, Callbacks *callbacks, int visible,
                             int logging) {
    Lag *m = create(logging);
    m->callbacks = callbacks;
    return m;
}
EXPORT int fmi2GetDirectionalDerivative(Lag *m, uint32_t *unknowns, size_t count, uint32_t *known, size_t one,
                                        double *seed, double *slopes) {
    return differentiate(m, unknowns, count, *known, *seed, slopes);
}
EXPORT void fmi2FreeInstance(Lag *m) { free(m); }
EXPORT int fmi2SetRealInputDerivatives(Lag *m, const uint32_t *references, size_t count, int *orders, double *slopes) {
    m->slope = *slopes;
    return count == 1 && *references == U && *orders == 1 ? 0 : say(m, 3, "takes no slope for", *references);
}
EXPORT int fmi2DoStep(Lag *m, double time, double size) {
    int status = step(m, time, size);
    return m->quit ? 2 : status;
}
EXPORT int fmi2GetBooleanStatus(Lag *m, int kind, int *terminated) { return *terminated = m->quit, kind == 3 ? 0 : 2; }
EXPORT int fmi2GetRealStatus(Lag *m, int kind, double *time) { return *time = m->time, kind == 2 ? 0 : 2; }
#else
ACCESS(fmi3SetFloat64, fmi3GetFloat64, double)
ACCESS(fmi3SetInt64, fmi3GetInt64, int64_t)
ACCESS(fmi3SetUInt64, fmi3GetUInt64, uint64_t)
ACCESS(fmi3SetInt8, fmi3GetInt8, int8_t)
ACCESS(fmi3SetBoolean, fmi3GetBoolean, bool)
EXPORT void *fmi3InstantiateCoSimulation(char *name, char *token, char *resources, bool visible, bool logging,
                                         bool events, bool early, uint32_t *wanted, size_t count, void *environment,
                                         Log3 *log3, Update3 *update) {
    Lag *m = create(logging);
    m->environment = environment, m->log3 = log3, m->update = count == 1 && *wanted == U ? update : NULL;
    return m;
}
EXPORT int fmi3GetDirectionalDerivative(Lag *m, uint32_t *unknowns, size_t count, uint32_t *known, size_t one,
                                        double *seed, size_t seeds, double *slopes, size_t length) {
    return differentiate(m, unknowns, count, *known, *seed, slopes);
}
EXPORT void fmi3FreeInstance(Lag *m) { free(m); }
EXPORT int fmi3EnterConfigurationMode(Lag *m) { return m->configuring = true, 0; }
EXPORT int fmi3ExitConfigurationMode(Lag *m) { return m->configuring = false, 0; }
EXPORT int fmi3DoStep(Lag *m, double time, double size, bool final, bool *event, bool *quit, bool *early, double *end) {
    int status = step(m, time, size);
    *event = *early = false;
    *quit = m->quit, *end = m->time;
    return status;
}
#endif
