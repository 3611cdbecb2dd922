/* The importer's inner loop: set inputs, step, get outputs; and the callbacks. Everything else is done in Python. */
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

enum { OK, WARNING, DISCARD, ERROR, TERMINATED = -1 };
enum { KEPT_MESSAGES = 20, MESSAGE_BYTES = 2048 };

typedef void Function(void);
typedef int Access2(void *, const uint32_t *, size_t, void *);
typedef int Access3(void *, const uint32_t *, size_t, void *, size_t);
typedef int SetSlopes2(void *, const uint32_t *, size_t, const int *, const double *);
typedef int Step2(void *, double, double, int);
typedef int Step3(void *, double, double, bool, bool *, bool *, bool *, double *);

/* Variables of one type, with the FMU's setter and getter for it, and a row of values for each step. */
typedef struct {
    Function *set, *get;
    const uint32_t *references;
    size_t count, width; /* an array is one reference and several values */
    char *rows;
    size_t row_bytes;
    const double *slopes; /* rows alike, of inputs that move over a step; else null */
    void *scratch;        /* with slopes: for FMI 2 their orders, for FMI 3 room for a row */
} Group;

/* By status: OK, WARNING, and all worse. Of the first two the earliest are kept, and of the worse the latest. */
typedef struct {
    size_t counts[3];
    char texts[3][KEPT_MESSAGES][MESSAGE_BYTES];
    char latest[MESSAGE_BYTES];
} Log;

/* One value in a row. Its kind is NumPy's f, i or u, or b for a Boolean. */
typedef struct {
    void *address;
    char kind, bytes;
} Cell;

/* From what one member of a system has given to what another will be set to. */
typedef struct {
    Cell source, sink;
    double factor, offset;
} Wire;

/* One instance, which is also the environment of its callbacks. */
typedef struct Slave {
    int version;
    void *instance;
    Function *step, *set_slopes;
    const Group *inputs, *outputs;
    size_t input_count, output_count;
    double earliest; /* an FMU that says that it has reached less than this does not keep count */
    size_t row;      /* the step that is under way, and when it began */
    double time;
    int update_status;
    int status; /* why the loop ended, if this was the cause */

    /* Of a member of a system. The first has all the wires. */
    struct Slave *next;
    const Wire *wires;
    const Group *sources, *sinks; /* one row each, of the variables at the ends of wires */
    size_t wire_count, source_count, sink_count;
    double period, start;      /* the step that it keeps whatever the master's, or 0, and when the first began */
    size_t periods, last_row;  /* how many it has taken, and which row has its latest outputs */
    bool is_ahead;             /* of the master, which has not seen that step's outputs yet */
    bool is_ending;            /* the run, with that step */
    Log log;
} Slave;

static int failure(int status) { return status < OK ? ERROR : status > WARNING ? status : OK; }

static int transfer(const Slave *slave, Function *function, const Group *group, void *values) {
    return failure(slave->version == 2
        ? ((Access2 *)function)(slave->instance, group->references, group->count, values)
        : ((Access3 *)function)(slave->instance, group->references, group->count, values, group->width));
}

EXPORT int access_row(const Slave *slave, bool set, const Group *groups, size_t group_count, size_t row) {
    for (const Group *group = groups; group < groups + group_count; group++) {
        int status = transfer(slave, set ? group->set : group->get, group, group->rows + row * group->row_bytes);
        if (status) return status;
    }
    return OK;
}

static int set_inputs(const Slave *slave, size_t row) {
    int status = access_row(slave, true, slave->inputs, slave->input_count, row);
    if (!status) status = access_row(slave, true, slave->sinks, slave->sink_count, 0);
    if (slave->version != 2) return status;
    for (const Group *group = slave->inputs; group < slave->inputs + slave->input_count && !status; group++) {
        if (!group->slopes) continue;
        status = failure(((SetSlopes2 *)slave->set_slopes)(slave->instance, group->references, group->count,
                                                           group->scratch, group->slopes + row * group->width));
    }
    return status;
}

/* FMI 3's intermediate update: the inputs that move, at the time that the FMU asks for. */
EXPORT void update_inputs(Slave *slave, double time, bool set_requested, bool get_allowed, bool step_finished,
                          bool can_return_early, bool *return_early, double *return_time) {
    (void)get_allowed, (void)step_finished, (void)can_return_early, (void)return_time;
    if (return_early) *return_early = false;
    if (!set_requested) return;
    for (const Group *group = slave->inputs; group < slave->inputs + slave->input_count; group++) {
        if (!group->slopes || slave->update_status) continue;
        const void *begun = group->rows + slave->row * group->row_bytes;
        for (size_t i = 0; i < group->width; i++) {
            double change = group->slopes[slave->row * group->width + i] * (time - slave->time);
            if (group->row_bytes == group->width * sizeof(double))
                ((double *)group->scratch)[i] = ((const double *)begun)[i] + change;
            else
                ((float *)group->scratch)[i] = (float)(((const float *)begun)[i] + change);
        }
        slave->update_status = transfer(slave, group->set, group, group->scratch);
    }
}

/* `reached` is `end`, unless the FMU says otherwise, as one with a fixed internal step does. */
static int do_step(Slave *slave, size_t row, double time, double end, double *reached) {
    double size = end - time, said = end;
    bool event = false, terminated = false, early = false;
    int status;
    *reached = end;
    if (slave->version == 2) return failure(((Step2 *)slave->step)(slave->instance, time, size, 1));
    slave->row = row;
    slave->time = time;
    status = failure(((Step3 *)slave->step)(slave->instance, time, size, true, &event, &terminated, &early, &said));
    if ((terminated || said >= slave->earliest) && fabs(said - end) > 1e-3 * size + 1e-14 * fabs(end)) *reached = said;
    return status ? status : slave->update_status ? slave->update_status : terminated ? TERMINATED : OK;
}

static int get_outputs(Slave *slave, size_t row) {
    int status = access_row(slave, false, slave->outputs, slave->output_count, row);
    slave->last_row = row;
    return status ? status : access_row(slave, false, slave->sources, slave->source_count, 0);
}

static int take_step(Slave *slave, size_t row, double time, double end, double *reached) {
    int ending, status = set_inputs(slave, row);
    if (status) return status;
    ending = do_step(slave, row, time, end, reached);
    if (ending > OK) return ending;
    status = get_outputs(slave, row);
    return status ? status : ending;
}

/* Takes the member's own steps that begin before `end`. The outputs of each are seen once the master is at its end. */
static int keep_period(Slave *slave, size_t row, double end) {
    const double leeway = 1e-7 * slave->period + 1e-14 * fabs(end);
    int status = OK;
    for (const Group *group = slave->outputs; group < slave->outputs + slave->output_count; group++)
        memmove(group->rows + row * group->row_bytes, group->rows + slave->last_row * group->row_bytes,
                group->row_bytes);
    slave->last_row = row;
    for (;;) {
        double reached, next, time = slave->start + (double)slave->periods * slave->period;
        if (time > end + leeway) return OK;
        if (slave->is_ahead) status = get_outputs(slave, row);
        slave->is_ahead = false;
        if (status || slave->is_ending) return status ? status : TERMINATED;
        if (time >= end - leeway) return OK;
        if ((status = set_inputs(slave, row))) return status;
        slave->periods++;
        next = slave->start + (double)slave->periods * slave->period;
        status = do_step(slave, row, time, next, &reached);
        /* If it ends the run with a whole step, the others still have that step to go. */
        if (status > OK || (status && reached < next && next > end + leeway)) return status;
        slave->is_ending = status == TERMINATED;
        slave->is_ahead = true;
    }
}

#define EACH_INTEGER(ACT)                                                                                        \
    ACT('i', 1, int8_t) ACT('i', 2, int16_t) ACT('i', 4, int32_t) ACT('i', 8, int64_t) ACT('u', 1, uint8_t)       \
    ACT('u', 2, uint16_t) ACT('u', 4, uint32_t) ACT('u', 8, uint64_t) ACT('b', 1, bool) ACT('b', 4, int32_t)

static double read_cell(const Cell *cell) {
#define READ(letter, size, Type) if (cell->kind == letter && cell->bytes == size) value = (double)*(Type *)cell->address;
    double value = 0.0;
    if (cell->kind == 'f') return cell->bytes == 8 ? *(double *)cell->address : *(float *)cell->address;
    EACH_INTEGER(READ)
    return cell->kind == 'b' ? value != 0.0 : value;
}

/* An integer gets the nearest value that it can hold. */
static void write_cell(const Cell *cell, double value) {
#define WRITE(letter, size, Type) if (cell->kind == letter && cell->bytes == size) *(Type *)cell->address = (Type)value;
    double beyond;
    if (cell->kind == 'f') {
        if (cell->bytes == 8) *(double *)cell->address = value; else *(float *)cell->address = (float)value;
        return;
    }
    beyond = ldexp(1.0, 8 * cell->bytes - (cell->kind == 'i'));
    if (cell->kind == 'b')
        value = value != 0.0;
    else
        value = fmin(fmax(round(value), cell->kind == 'i' ? -beyond : 0.0), floor(nextafter(beyond, 0.0)));
    EACH_INTEGER(WRITE)
}

static void carry(const Wire *wire) {
    const Cell *source = &wire->source, *sink = &wire->sink;
    if (source->kind == sink->kind && source->bytes == sink->bytes && wire->factor == 1.0 && wire->offset == 0.0)
        memcpy(sink->address, source->address, (size_t)sink->bytes);
    else
        write_cell(sink, wire->factor * read_cell(source) + wire->offset);
}

/* Steps an FMU, or all the members of a system from the same instant, from times[*done] to times[steps]. It counts
   whole rows, and returns OK, TERMINATED or the failed call's status. */
EXPORT int run_steps(Slave *first, const double *times, double *reached, size_t steps, size_t *done) {
    int ending = OK;
    for (; *done < steps && !ending; ++*done) {
        const size_t row = *done;
        for (size_t wire = 0; wire < first->wire_count; wire++) carry(&first->wires[wire]);
        for (Slave *slave = first; slave; slave = slave->next) {
            slave->status = slave->period ? keep_period(slave, row, times[row + 1])
                                          : take_step(slave, row, times[row], times[row + 1], reached + row);
            if (slave->status > OK) return slave->status;
            if (slave->status) ending = slave->status;
        }
    }
    return ending;
}

/* The loggers are here because a Python callback can take no printf format, and would swallow Ctrl-C. */
EXPORT void log_message3(Slave *slave, int status, const char *category, const char *message) {
    size_t kind = status == OK ? 0 : status == WARNING ? 1 : 2, number;
    (void)category;
    if (!slave || !message) return;
    snprintf(slave->log.latest, MESSAGE_BYTES, "%s", message);
    number = slave->log.counts[kind]++;
    if (number < KEPT_MESSAGES || kind == 2)
        snprintf(slave->log.texts[kind][number % KEPT_MESSAGES], MESSAGE_BYTES, "%s", message);
}

EXPORT void log_message2(Slave *slave, const char *name, int status, const char *category, const char *format, ...) {
    char text[MESSAGE_BYTES];
    va_list arguments;
    (void)name;
    if (!format) return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    log_message3(slave, status, category, text);
}
