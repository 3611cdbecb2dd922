/* ---- Shell: what its parts share ---- */

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__GNUC__)
/* Keeps error reporting out of line, so that the checks in a step cost a few instructions. */
#define SHELL_COLD __attribute__((cold, noinline))
/* The same for what is not rare, but which most importers never use. */
#define SHELL_APART __attribute__((noinline))
#else
#define SHELL_COLD
#define SHELL_APART
#endif

/* FMI 2 and FMI 3 number their statuses alike. */
enum { SHELL_OK = 0, SHELL_WARNING = 1, SHELL_DISCARD = 2, SHELL_ERROR = 3 };

enum { SHELL_MESSAGE_SIZE = 1024 };

typedef enum { SHELL_REAL, SHELL_BOOLEAN, SHELL_CHOICE, SHELL_INTEGER = SHELL_CHOICE, SHELL_OTHER_TYPE } ShellType;

/* Those from SHELL_OUTPUT on are calculated. */
typedef enum { SHELL_INDEPENDENT, SHELL_INPUT, SHELL_PARAMETER, SHELL_OUTPUT, SHELL_LOCAL, SHELL_STATE } ShellRole;

typedef struct {
    const char *name;
    unsigned char type; /* a ShellType */
    unsigned char role; /* a ShellRole */
    int state_index;    /* its place in Model Exchange's state vector, if it is a state */
} ShellVariable;

/* Bytes on the heap, which their holder frees. */
typedef struct {
    unsigned char *data;
    size_t size;
} ShellBytes;

/* Makes `bytes` a copy of `data`, in the memory that it has if that fits. Unchanged if memory runs out. */
static bool shell_copy_bytes(ShellBytes *bytes, const void *data, size_t size) {
    if (size != bytes->size) {
        unsigned char *resized = realloc(bytes->data, size);
        if (!resized) return false;
        bytes->data = resized;
        bytes->size = size;
    }
    memcpy(bytes->data, data, size);
    return true;
}
