/* One FMI 2 call, or a few, for each of a range of instances. Threads take ranges that do not overlap. */
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

enum { OK, WARNING, ERROR = 3, MESSAGE_BYTES = 1024, CO_SIMULATION = 1 };
enum { MAKE, PREPARE, ENTER, START, STEP, SET, GET, MEASURE, SAVE, RESTORE, FREE };
enum { REAL, INTEGER, BOOLEAN };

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
    void *(*instantiate)(const char *, int, const char *, const char *, const Callbacks *, int, int);
    int (*reset)(void *);
    int (*set_up)(void *, int, double, double, int, double);
    int (*enter)(void *);
    int (*leave)(void *);
    int (*step)(void *, double, double, int);
    int (*set[3])(void *, const uint32_t *, size_t, void *);
    int (*get[3])(void *, const uint32_t *, size_t, void *);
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
    uint32_t reference;
    int type;
} Fleet;

static void keep_message(void *copy, const char *name, int status, const char *category, const char *text, ...) {
    va_list arguments;
    (void)name, (void)category;
    if (!copy || status == OK) return;
    va_start(arguments, text);
    vsnprintf(((Copy *)copy)->message, MESSAGE_BYTES, text, arguments);
    va_end(arguments);
}

static int make(const Fleet *f, Copy *copy) {
    copy->callbacks = (Callbacks){keep_message, f->allocate, f->release, NULL, copy};
    copy->instance = f->instantiate("copy", CO_SIMULATION, f->guid, f->resources, &copy->callbacks, 0, 1);
    return copy->instance ? OK : ERROR;
}

static int transfer(const Fleet *f, void *instance, int action, double *value) {
    int whole = action == SET && f->type != REAL ? (int)*value : 0;
    const int status =
        (action == SET ? f->set : f->get)[f->type](instance, &f->reference, 1, f->type == REAL ? (void *)value : &whole);
    if (action == GET && f->type != REAL) *value = whole;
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
        return status > WARNING ? status : f->set_up(instance, 0, 0.0, f->time, 0, 0.0);
    case ENTER: return f->enter(instance);
    case START: return f->leave(instance);
    case STEP: return f->step(instance, f->time, f->length, 0);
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
