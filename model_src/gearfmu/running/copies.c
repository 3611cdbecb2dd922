/* One FMI 2 or 3 call, or a few, for each of a range of instances. Threads take ranges that do not overlap. */
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

enum { OK, WARNING, ERROR = 3, MESSAGE_BYTES = 1024, CO_SIMULATION = 1, MOST_BATCHED = 32 };
enum { MAKE, PREPARE, ENTER, START, STEP, SET, GET, MEASURE, SAVE, RESTORE, FREE, EXCHANGE };
#define TYPES(X) \
    X(FLOAT64, double) X(FLOAT32, float) X(INT8, int8_t) X(UINT8, uint8_t) X(INT16, int16_t) X(UINT16, uint16_t) \
    X(INT32, int32_t) X(UINT32, uint32_t) X(INT64, int64_t) X(UINT64, uint64_t) X(BOOLEAN, bool)
#define AS_NAME(name, type) name,
enum { TYPES(AS_NAME) };

typedef void (*Function)(void);
typedef void (*Log3)(void *, int, const char *, const char *);

typedef struct {
    void (*log)(void *, const char *, int, const char *, const char *, ...);
    void *allocate, *release, *step_finished, *environment;
} Callbacks;

typedef struct {
    void *instance;
    Callbacks callbacks;
    char message[MESSAGE_BYTES];
} Copy;

/* The FMU's functions, and the arguments of the call. */
typedef struct {
    Function instantiate, enter, step; /* Their arguments differ between the versions */
    int (*reset)(void *);
    int (*set_up)(void *, int, double, double, int, double);
    int (*leave)(void *);
    int (*get_state)(void *, void **);
    int (*set_state)(void *, void *);
    int (*free_state)(void *, void **);
    int (*state_size)(void *, void *, size_t *);
    int (*serialize)(void *, void *, char *, size_t);
    int (*deserialize)(void *, const char *, size_t, void **);
    void (*free_instance)(void *);
    void *allocate, *release;
    const char *guid, *resources;
    Copy *copies;
    int32_t *statuses;
    double *values; /* one for each copy: what is set or got, or the size of its state */
    char *states;
    size_t state_bytes;
    double time, length;
    Function set, get; /* of the variable */
    uint32_t reference;
    int type, version;

    /* Reals that go with a step, which saves calls from Python and passes over the copies' memory. */
    Function set_reals, get_reals;
    size_t count, given_count, wanted_count;
    uint32_t given_references[MOST_BATCHED], wanted_references[MOST_BATCHED];
    double *given, *wanted; /* a row for each reference, with an entry for each copy. NaN is not to be set */
} Fleet;

static void keep_message(void *copy, const char *name, int status, const char *category, const char *text, ...) {
    va_list arguments;
    (void)name, (void)category;
    if (!copy || status == OK) return;
    va_start(arguments, text);
    vsnprintf(((Copy *)copy)->message, MESSAGE_BYTES, text, arguments);
    va_end(arguments);
}

static void keep_message3(void *copy, int status, const char *category, const char *text) {
    keep_message(copy, NULL, status, category, "%s", text);
}

static int make(const Fleet *f, Copy *copy) {
    typedef void *Make2(const char *, int, const char *, const char *, const Callbacks *, int, int);
    typedef void *Make3(const char *, const char *, const char *, bool, bool, bool, bool, const uint32_t *, size_t,
                        void *, Log3, Function);
    copy->callbacks = (Callbacks){keep_message, f->allocate, f->release, NULL, copy};
    copy->instance = f->version == 2
        ? ((Make2 *)f->instantiate)("copy", CO_SIMULATION, f->guid, f->resources, &copy->callbacks, 0, 1)
        : ((Make3 *)f->instantiate)("copy", f->guid, f->resources, false, true, false, false, NULL, 0, copy,
                                    keep_message3, NULL);
    return copy->instance ? OK : ERROR;
}

static int step(const Fleet *f, Copy *copy) {
    typedef int Step3(void *, double, double, bool, bool *, bool *, bool *, double *);
    bool has_event = false, ends = false, is_early = false;
    double reached = 0.0;
    if (f->version == 2) return ((int (*)(void *, double, double, int))f->step)(copy->instance, f->time, f->length, 0);
    const int status = ((Step3 *)f->step)(copy->instance, f->time, f->length, false, &has_event, &ends, &is_early, &reached);
    if (status > WARNING || !ends) return status;
    snprintf(copy->message, MESSAGE_BYTES, "it has ended the run, at t = %.9g s.", reached);
    return ERROR;
}

#define AS_MEMBER(name, type) type as_##name;
#define AS_WRITE(name, type) case name: held.as_##name = (type)*value; break;
#define AS_READ(name, type) case name: *value = (double)held.as_##name; break;

static int access_values(const Fleet *f, Function call, void *instance, const uint32_t *references, size_t count, void *values) {
    return f->version == 2
        ? ((int (*)(void *, const uint32_t *, size_t, void *))call)(instance, references, count, values)
        : ((int (*)(void *, const uint32_t *, size_t, void *, size_t))call)(instance, references, count, values, count);
}

static int transfer(const Fleet *f, void *instance, int action, double *value) {
    union { TYPES(AS_MEMBER) } held = {0};
    if (action == SET) switch (f->type) { TYPES(AS_WRITE) }
    const int status = access_values(f, action == SET ? f->set : f->get, instance, &f->reference, 1, &held);
    if (action == GET) switch (f->type) { TYPES(AS_READ) }
    return status;
}

static inline int worse(int one, int other) { return one > other ? one : other; }

/* Set what is given, step if it `steps`, and get what is wanted. */
static inline int exchange(const Fleet *f, size_t number, bool steps) {
    Copy *copy = &f->copies[number];
    uint32_t references[MOST_BATCHED];
    double values[MOST_BATCHED];
    size_t count = 0;
    int status = OK;
    for (size_t row = 0; row < f->given_count; row++) {
        double *given = &f->given[row * f->count + number];
        references[count] = f->given_references[row], values[count] = *given;
        count += !isnan(*given);
        *given = NAN;
    }
    if (count) status = access_values(f, f->set_reals, copy->instance, references, count, values);
    if (steps && status <= WARNING) status = worse(status, step(f, copy));
    if (status > WARNING || !f->wanted_count) return status;
    status = worse(status, access_values(f, f->get_reals, copy->instance, f->wanted_references, f->wanted_count, values));
    for (size_t row = 0; row < f->wanted_count; row++) f->wanted[row * f->count + number] = values[row];
    return status;
}

static int use_state(const Fleet *f, void *instance, int action, size_t number) {
    void *state = NULL;
    size_t size = action == MEASURE ? 0 : (size_t)f->values[number];
    char *bytes = action == MEASURE ? NULL : f->states + number * f->state_bytes;
    int status = action == RESTORE ? f->deserialize(instance, bytes, size, &state) : f->get_state(instance, &state);
    if (status > WARNING) return status;
    status = action == MEASURE ? f->state_size(instance, state, &size)
             : action == SAVE  ? f->serialize(instance, state, bytes, size)
                               : f->set_state(instance, state);
    f->values[number] = (double)size;
    f->free_state(instance, &state);
    return status;
}

static int act(const Fleet *f, int action, size_t number) {
    void *instance = f->copies[number].instance;
    int status;
    switch (action) {
    case MAKE: return make(f, &f->copies[number]);
    case PREPARE:
        status = f->reset(instance);
        return status > WARNING || f->version == 3 ? status : f->set_up(instance, 0, 0.0, f->time, 0, 0.0);
    case ENTER:
        if (f->version == 2) return ((int (*)(void *))f->enter)(instance);
        return ((int (*)(void *, bool, double, double, bool, double))f->enter)(instance, false, 0.0, f->time, false, 0.0);
    case START: return f->leave(instance);
    case STEP:
    case EXCHANGE: return exchange(f, number, action == STEP);
    case SET:
    case GET: return transfer(f, instance, action, &f->values[number]);
    case FREE:
        if (instance) f->free_instance(instance);
        return OK;
    default: return use_state(f, instance, action, number);
    }
}

/* Returns the worst status. */
EXPORT int for_copies(const Fleet *f, int action, size_t first, size_t end) {
    int worst = OK;
    for (size_t number = first; number < end; number++) {
        f->statuses[number] = act(f, action, number);
        if (f->statuses[number] > worst) worst = f->statuses[number];
    }
    return worst;
}

/* As STEP, of a lone copy. Each argument would cost Python as much as the step. */
EXPORT int step_alone(const Fleet *f) { return f->statuses[0] = exchange(f, 0, true); }
