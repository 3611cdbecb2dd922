/* The calls of a co-simulation under one set of names, for FMI_VERSION 2 or 3. FMI(name) must give the function. */

#include <stdio.h>
#include <stdlib.h>

#define ENTER(c, start) ENTER_WITH(c, 0, 0, start)

static void (*on_message)(int status, const char *message);

#if FMI_VERSION == 2

static void forward_message(void *environment, const char *name, fmi2Status status, const char *category,
                            const char *message, ...) {
    (void)environment, (void)name, (void)category;
    on_message(status, message);
}

static const fmi2CallbackFunctions CALLBACKS = {forward_message, calloc, free, NULL, NULL};

#define INSTANTIATE(guid, resources) FMI(Instantiate)("hosted", fmi2CoSimulation, guid, resources, &CALLBACKS, 0, 0)
#define ENTER_WITH(c, has_tolerance, tolerance, start) \
    (FMI(SetupExperiment)(c, has_tolerance, tolerance, start, 0, 0) ? fmi2Error : FMI(EnterInitializationMode)(c))
#define SET(c, references, count, values) FMI(SetReal)(c, references, count, values)
#define GET(c, references, count, values) FMI(GetReal)(c, references, count, values)
#define STEP(c, time, size) FMI(DoStep)(c, time, size, 1)

#else

static void forward_message(void *environment, fmi3Status status, const char *category, const char *message) {
    (void)environment, (void)category;
    on_message(status, message);
}

#define INSTANTIATE(guid, resources) \
    FMI(InstantiateCoSimulation)("hosted", guid, resources, 0, 0, 0, 0, NULL, 0, NULL, forward_message, NULL)
#define ENTER_WITH(c, has_tolerance, tolerance, start) FMI(EnterInitializationMode)(c, has_tolerance, tolerance, start, 0, 0)
#define SET(c, references, count, values) FMI(SetFloat64)(c, references, count, values, count)
#define GET(c, references, count, values) FMI(GetFloat64)(c, references, count, values, count)
#define STEP(c, time, size) FMI(DoStep)(c, time, size, 1, &(bool){0}, &(bool){0}, &(bool){0}, &(double){0})

#endif
