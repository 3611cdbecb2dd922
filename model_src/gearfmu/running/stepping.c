/* The importer's inner loop: set inputs, step, get outputs. Everything else is done in Python. */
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

enum { WARNING = 1, TERMINATED = -1 };

/* The variables of one type, with the FMU's getter or setter for it, and a row of values for each step. */
typedef struct {
    void (*function)(void);
    const uint32_t *references;
    size_t count;
    char *rows;
    size_t row_bytes;
} Group;

typedef int Access2(void *, const uint32_t *, size_t, void *);
typedef int Access3(void *, const uint32_t *, size_t, void *, size_t);
typedef int Step2(void *, double, double, int);
typedef int Step3(void *, double, double, bool, bool *, bool *, bool *, double *);

EXPORT int access_row(int version, void *instance, const Group *groups, size_t group_count, size_t row) {
    for (const Group *group = groups; group < groups + group_count; group++) {
        void *values = group->rows + row * group->row_bytes;
        int status = version == 2
            ? ((Access2 *)group->function)(instance, group->references, group->count, values)
            : ((Access3 *)group->function)(instance, group->references, group->count, values, group->count);
        if (status < 0 || status > WARNING) return status < 0 ? 3 : status;
    }
    return 0;
}

/* Steps from times[*done] to times[steps], counting whole rows. Returns 0, TERMINATED or the failed call's status. */
EXPORT int run_steps(int version, void *instance, void (*step)(void), const double *times, size_t steps,
                     const Group *inputs, size_t input_count, const Group *outputs, size_t output_count, size_t *done) {
    while (*done < steps) {
        double time = times[*done], size = times[*done + 1] - time, reached;
        bool event = false, terminated = false, early = false;
        int status = access_row(version, instance, inputs, input_count, *done);
        if (status) return status;
        status = version == 2 ? ((Step2 *)step)(instance, time, size, 1)
                              : ((Step3 *)step)(instance, time, size, true, &event, &terminated, &early, &reached);
        if (status < 0 || status > WARNING) return status < 0 ? 3 : status;
        if (terminated && reached < time + size * (1 - 1e-9)) return TERMINATED;
        status = access_row(version, instance, outputs, output_count, *done);
        if (status) return status;
        ++*done;
        if (terminated) return TERMINATED;
    }
    return 0;
}

/* FMI 2's logger takes a printf format, which a Python callback cannot. `sink` is the component environment. */
typedef void Sink(void *, int, const char *, const char *);

EXPORT void expand_message(Sink *sink, const char *name, int status, const char *category, const char *format, ...) {
    char text[4096];
    va_list arguments;
    (void)name;
    if (!sink || !format) return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sink(NULL, status, category, text);
}
