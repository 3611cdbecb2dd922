/* A co-simulation master for FMI 2 and 3 that measures what a step costs. For Linux with glibc.

       master LIBRARY GUID RESOURCES JOB RESULT

   JOB and RESULT are files of doubles. master.py writes and reads them, in the order of the fields below. */
#include <dlfcn.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "fmi2FunctionTypes.h"
#include "fmi3FunctionTypes.h"

enum { WARNING = 1 };

static struct {
    int version;
    size_t steps, laps;  /* A run goes `laps` times through the `steps` rows of inputs */
    size_t runs;         /* At least this many runs, */
    double seconds;      /* and more until this much CPU time is spent */
    bool each_step;      /* Time each step as well, which slows the run as a whole */
    size_t setting_count, input_count, real_count, boolean_count;
    unsigned *settings, *inputs, *reals, *booleans;
    double *setting_values, *input_rows;
    double *times;       /* Where each step of a lap starts, and where the last ends */
    double *lengths;
} job;

static struct {
    double load_seconds, first_start_seconds, start_seconds, step_seconds;
    double instance_bytes, allocations, warnings, early_resident_bytes, final_resident_bytes;
} result;

static double *output_rows, *best_step_seconds;

static void fail(const char *what, const char *detail) {
    fprintf(stderr, "%s: %s\n", what, detail);
    exit(1);
}

/* ---- Meters. The master exports these allocators, so the FMU and its libraries call them in place of glibc's. ---- */

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
static volatile size_t allocations, allocated_bytes;

static size_t counted(size_t bytes) {
    allocations++;
    allocated_bytes += bytes;
    return bytes;
}

void *malloc(size_t bytes) { return __libc_malloc(counted(bytes)); }
void *calloc(size_t count, size_t bytes) { return __libc_calloc(1, counted(count * bytes)); }
void *realloc(void *old, size_t bytes) { return __libc_realloc(old, counted(bytes)); }
void *aligned_alloc(size_t alignment, size_t bytes) { return __libc_memalign(alignment, counted(bytes)); }

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

static double cpu_seconds(void) { return seconds_on(CLOCK_PROCESS_CPUTIME_ID); }

static double resident_bytes(void) {
    long pages;
    size_t before = allocations;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || fscanf(file, "%*d %ld", &pages) != 1) fail("Cannot read", "/proc/self/statm");
    fclose(file);
    allocations = before;
    return (double)pages * sysconf(_SC_PAGESIZE);
}

/* ---- The FMU ---- */

#define FMI2_CALLS(X) X(fmi2Instantiate) X(fmi2SetupExperiment) X(fmi2EnterInitializationMode) \
    X(fmi2ExitInitializationMode) X(fmi2SetReal) X(fmi2DoStep) X(fmi2GetReal) X(fmi2GetBoolean) X(fmi2FreeInstance)
#define FMI3_CALLS(X) X(fmi3InstantiateCoSimulation) X(fmi3EnterInitializationMode) X(fmi3ExitInitializationMode) \
    X(fmi3SetFloat64) X(fmi3DoStep) X(fmi3GetFloat64) X(fmi3GetBoolean) X(fmi3FreeInstance)
#define DECLARE(name) static name##TYPE *name;
#define BIND(name) if (!(name = (name##TYPE *)dlsym(library, #name))) fail("The FMU lacks", #name);
FMI2_CALLS(DECLARE)
FMI3_CALLS(DECLARE)

static void load(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library) fail("Cannot load", dlerror());
    if (job.version == 2) {
        FMI2_CALLS(BIND)
    } else {
        FMI3_CALLS(BIND)
    }
}

static void log_fmi3(void *environment, fmi3Status status, const char *category, const char *message) {
    if ((int)status > WARNING) fprintf(stderr, "%s\n", message);
}

static void log_fmi2(void *environment, const char *name, fmi2Status status, const char *category, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if ((int)status > WARNING) vfprintf(stderr, format, arguments), fputc('\n', stderr);
    va_end(arguments);
}

static inline void check(int status, const char *call) {
    if (status > WARNING) fail("The FMU failed in", call);
    if (status) result.warnings++;
}

static inline void set(void *fmu, const unsigned *references, size_t count, const double *values) {
    if (job.version == 2)
        check(fmi2SetReal(fmu, references, count, values), "a set");
    else
        check(fmi3SetFloat64(fmu, references, count, values, count), "a set");
}

static void *start(const char *guid, const char *resources) {
    static const fmi2CallbackFunctions callbacks = {log_fmi2, calloc, free, NULL, NULL};
    void *fmu = job.version == 2
        ? fmi2Instantiate("timed", fmi2CoSimulation, guid, resources, &callbacks, fmi2False, fmi2False)
        : fmi3InstantiateCoSimulation("timed", guid, resources, false, false, false, false, NULL, 0, NULL, log_fmi3, NULL);
    if (!fmu) fail("The FMU failed in", "instantiation");
    set(fmu, job.settings, job.setting_count, job.setting_values);
    if (job.version == 2) {
        check(fmi2SetupExperiment(fmu, fmi2False, 0, 0, fmi2False, 0), "initialisation");
        check(fmi2EnterInitializationMode(fmu), "initialisation");
    } else {
        check(fmi3EnterInitializationMode(fmu, false, 0, 0, false, 0), "initialisation");
    }
    set(fmu, job.inputs, job.input_count, job.input_rows);
    check(job.version == 2 ? (int)fmi2ExitInitializationMode(fmu) : (int)fmi3ExitInitializationMode(fmu), "initialisation");
    return fmu;
}

/* What is timed: set the inputs, step, read the outputs. */
static inline void step(void *fmu, size_t row, double lap_start, void *flags) {
    double time = lap_start + job.times[row], length = job.lengths[row];
    double *outputs = output_rows + row * job.real_count;
    set(fmu, job.inputs, job.input_count, job.input_rows + row * job.input_count);
    if (job.version == 2) {
        check(fmi2DoStep(fmu, time, length, fmi2True), "a step");
        check(fmi2GetReal(fmu, job.reals, job.real_count, outputs), "a get");
        if (job.boolean_count) check(fmi2GetBoolean(fmu, job.booleans, job.boolean_count, flags), "a get");
    } else {
        bool event, terminate, early;
        double reached;
        check(fmi3DoStep(fmu, time, length, true, &event, &terminate, &early, &reached), "a step");
        check(fmi3GetFloat64(fmu, job.reals, job.real_count, outputs, job.real_count), "a get");
        if (job.boolean_count) check(fmi3GetBoolean(fmu, job.booleans, job.boolean_count, flags, job.boolean_count), "a get");
    }
}

static void lap(void *fmu, double start, void *flags) {
    for (size_t row = 0; row < job.steps; row++) step(fmu, row, start, flags);
}

/* The CPU clock costs a system call, so this takes the wall clock. The best over the runs drops the interruptions. */
static void lap_timing_each_step(void *fmu, double start, void *flags) {
    for (size_t row = 0; row < job.steps; row++) {
        double before = seconds_on(CLOCK_MONOTONIC);
        step(fmu, row, start, flags);
        best_step_seconds[row] = fmin(best_step_seconds[row], seconds_on(CLOCK_MONOTONIC) - before);
    }
}

static void run(const char *guid, const char *resources) {
    fmi2Boolean flags[job.boolean_count + 1];
    size_t bytes_before = allocated_bytes;
    double before = cpu_seconds();
    void *fmu = start(guid, resources);
    result.start_seconds = fmin(result.start_seconds, cpu_seconds() - before);
    if (!result.first_start_seconds) result.first_start_seconds = result.start_seconds;
    result.instance_bytes = allocated_bytes - bytes_before;
    result.warnings = 0;
    size_t allocations_before = allocations;
    getppid(); /* This and the next mark the steps in a log of system calls */
    before = cpu_seconds();
    for (size_t i = 0; i < job.laps; i++) {
        (job.each_step ? lap_timing_each_step : lap)(fmu, i * job.times[job.steps], flags);
        if (job.laps > 1 && i == job.laps / 100) {
            resident_bytes(); /* The first reading pages in the code that reads */
            result.early_resident_bytes = resident_bytes();
        }
    }
    result.step_seconds = fmin(result.step_seconds, (cpu_seconds() - before) / (job.laps * job.steps));
    getppid();
    result.allocations = fmax(result.allocations, allocations - allocations_before);
    if (job.laps > 1) result.final_resident_bytes = resident_bytes();
    (job.version == 2 ? fmi2FreeInstance : fmi3FreeInstance)(fmu);
}

/* ---- Files ---- */

static double *read_doubles(FILE *file, size_t count) {
    double *values = malloc((count + 1) * sizeof *values);
    if (fread(values, sizeof *values, count, file) != count) fail("Cannot read", "the whole job");
    return values;
}

static unsigned *read_references(FILE *file, size_t count) {
    double *values = read_doubles(file, count);
    unsigned *references = malloc((count + 1) * sizeof *references);
    for (size_t i = 0; i < count; i++) references[i] = values[i];
    return references;
}

static void read_job(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) fail("Cannot read", path);
    double *next = read_doubles(file, 10);
    job.version = *next++, job.steps = *next++, job.laps = *next++;
    job.runs = *next++, job.seconds = *next++, job.each_step = *next++;
    job.setting_count = *next++, job.input_count = *next++, job.real_count = *next++, job.boolean_count = *next++;
    job.settings = read_references(file, job.setting_count);
    job.inputs = read_references(file, job.input_count);
    job.reals = read_references(file, job.real_count);
    job.booleans = read_references(file, job.boolean_count);
    job.setting_values = read_doubles(file, job.setting_count);
    job.times = read_doubles(file, job.steps + 1);
    job.lengths = read_doubles(file, job.steps);
    job.input_rows = read_doubles(file, job.steps * job.input_count);
    fclose(file);
}

static void write_result(const char *path) {
    FILE *file = fopen(path, "wb");
    if (!file) fail("Cannot write", path);
    fwrite(&result, sizeof result, 1, file);
    fwrite(best_step_seconds, sizeof(double), job.steps, file);
    fwrite(output_rows, sizeof(double), job.steps * job.real_count, file);
    if (fclose(file)) fail("Cannot write", path);
}

int main(int count, char **arguments) {
    if (count != 6) fail("Usage", "master LIBRARY GUID RESOURCES JOB RESULT");
    read_job(arguments[4]);
    output_rows = malloc(job.steps * job.real_count * sizeof(double));
    best_step_seconds = malloc(job.steps * sizeof(double));
    for (size_t row = 0; row < job.steps; row++) best_step_seconds[row] = INFINITY;
    result.start_seconds = result.step_seconds = INFINITY;
    double began = cpu_seconds();
    load(arguments[1]);
    result.load_seconds = cpu_seconds() - began;
    for (size_t i = 0; i < job.runs || cpu_seconds() - began < job.seconds; i++) run(arguments[2], arguments[3]);
    write_result(arguments[5]);
}
