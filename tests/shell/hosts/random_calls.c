/* Appended to an FMU's source: a careless importer. It makes seeded random calls, in and out of order, with null
   pointers, wrong sizes, wild values and damaged states. Arrays are on the heap at their stated size, so a sanitizer
   sees any access beyond. Usage: program SEEDS CALLS RESOURCES.
   Prints how many steps, events, refusals, slopes, statistics, derivatives and early returns it saw. */

#if FMI_VERSION == 2
#define FMI(name) fmi2##name
#define EITHER(two, three) two
#else
#define FMI(name) fmi3##name
#define EITHER(two, three) three
#endif
#include "either_fmi.h"

#define REQUIRE(holds) \
    ((holds) ? (void)0 : (fprintf(stderr, "Seed %d, call %d: not so that %s\n", test_seed, test_call, #holds), exit(1)))

size_t __sanitizer_get_current_allocated_bytes(void);

static int test_seed, test_call, test_errors_logged;
static long test_steps, test_events, test_refusals, test_slopes, test_statistics, test_rates, test_returns;
static uint64_t test_random_state;
static void *test_heap[4096];
static int test_heap_count;

static unsigned below(size_t bound) {
    test_random_state = test_random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (unsigned)((test_random_state >> 33) % bound);
}

static bool rarely(void) { return below(40) == 0; }

static void count_message(int status, const char *message) {
    REQUIRE(strlen(message) > 10);
    test_errors_logged += status >= SHELL_DISCARD;
}

/* Zeroed memory that lasts for one call. Now and then there is none. */
static void *memory(size_t count, size_t size) {
    return rarely() ? NULL : (test_heap[test_heap_count++] = calloc(count, size));
}

static double number(void) {
    static const double wild[] = {NAN, INFINITY, -INFINITY, 1e308, -1e308, 5e-324, 0.0, -1.0, 1e30};
    return rarely() ? wild[below(sizeof wild / sizeof *wild)] : (below(2001) - 1000.0) / 500.0;
}

static double *numbers(size_t count) {
    double *values = memory(count, sizeof *values);
    for (size_t i = 0; values && i < count; i++) values[i] = number();
    return values;
}

/* Mostly variables of the type and role asked for, so that runs get somewhere. */
static uint32_t *references(size_t count, ShellType type, ShellRole role) {
    uint32_t *chosen = memory(count, sizeof *chosen);
    for (size_t i = 0; chosen && i < count; i++) {
        int tries = 0;
        do chosen[i] = below(SHELL_VARIABLE_COUNT);
        while ((SHELL_VARIABLES[chosen[i]].type != type || SHELL_VARIABLES[chosen[i]].role != role) && ++tries < 500);
        if (rarely()) chosen[i] = below(2) ? below(SHELL_VARIABLE_COUNT + 2) : UINT32_MAX - below(2);
    }
    return chosen;
}

static size_t about(size_t size) { return rarely() ? below(size + 3) : size; }

static int finite_unless_refused(int status, const double values[], size_t count) {
    for (size_t i = 0; status < SHELL_DISCARD && i < count; i++) REQUIRE(isfinite(values[i]));
    return status;
}

static int access_variables(void *c) {
    const size_t count = below(4), size = EITHER(count, about(count));
    const ShellRole role = below(6) ? SHELL_INPUT : (ShellRole)below(SHELL_STATE + 1);
    double *values = numbers(size);
    ShellBoolean *flags = memory(size, sizeof *flags);
    ShellChoice *choices = memory(size, sizeof *choices);
    for (size_t i = 0; choices && i < size; i++) choices[i] = (ShellChoice)below(5) - 1;
#define ACCESS(two, three, type, role, values)                         \
    EITHER(fmi2##two(c, references(count, type, role), count, values), \
           fmi3##three(c, references(count, type, role), count, values, size))
    switch (below(24)) {
    case 0: return ACCESS(SetBoolean, SetBoolean, SHELL_BOOLEAN, SHELL_PARAMETER, flags);
    case 1: return ACCESS(GetBoolean, GetBoolean, SHELL_BOOLEAN, SHELL_OUTPUT, flags);
    case 2: return ACCESS(SetInteger, SetInt64, SHELL_CHOICE, SHELL_PARAMETER, choices);
    case 3: return ACCESS(GetInteger, GetInt64, SHELL_CHOICE, SHELL_PARAMETER, choices);
    case 4: return ACCESS(GetString, GetString, SHELL_REAL, SHELL_OUTPUT, memory(size, sizeof(char *)));
    }
    if (below(2)) return ACCESS(SetReal, SetFloat64, SHELL_REAL, role, values);
    return finite_unless_refused(ACCESS(GetReal, GetFloat64, SHELL_REAL, (ShellRole)below(SHELL_STATE + 1), values),
                                 values, count);
}

/* Mostly of the first outputs, so that a get often finds one that is followed. */
static int access_statistics(void *c) {
    const size_t count = below(3);
    const bool is_set = below(2);
    uint32_t *chosen = references(count, SHELL_REAL, SHELL_OUTPUT), first = 0;
    double *values = numbers(count);
    int status;
    while (SHELL_VARIABLES[first].role != SHELL_OUTPUT) first++;
    for (size_t i = 0; chosen && i < count; i++) {
        if (below(8)) chosen[i] = first;
        if (!rarely()) chosen[i] = SHELL_FIRST_STATISTIC + 4 * chosen[i] + (is_set && !rarely() ? 0 : below(4));
    }
    if (is_set) return SET(c, chosen, count, values);
    status = finite_unless_refused(GET(c, chosen, count, values), values, count);
    test_statistics += status == SHELL_OK && count > 0;
    return status;
}

static int get_rates(void *c) {
    const size_t count = below(3), size = EITHER(count, about(count));
    const uint32_t *chosen = references(count, SHELL_REAL, SHELL_OUTPUT);
    int *orders = memory(count, sizeof *orders), status;
    double *rates = numbers(size);
    for (size_t i = 0; orders && i < count; i++) orders[i] = rarely() ? (int)below(5) - 2 : 1;
    status = EITHER(fmi2GetRealOutputDerivatives(c, chosen, count, orders, rates),
                    fmi3GetOutputDerivatives(c, chosen, count, orders, rates, size));
    test_rates += status == SHELL_OK && count > 0;
    return finite_unless_refused(status, rates, count);
}

#define STATE_CALL(two, three) EITHER(fmi2##two, fmi3##three)

static int pass_through_bytes(void *c, void **state) {
    size_t size = 0, cut;
    void *copy = NULL;
    unsigned char *bytes, *received;
    bool damaged;
    int status = STATE_CALL(SerializedFMUstateSize, SerializedFMUStateSize)(c, *state, rarely() ? NULL : &size);
    if (status != SHELL_OK) return status;
    size = about(size);
    bytes = memory(size, 1);
    status = STATE_CALL(SerializeFMUstate, SerializeFMUState)(c, *state, (void *)bytes, size);
    if (status != SHELL_OK) return status;
    cut = below(4) ? size : below(size - 2);
    received = memory(cut, 1);
    if (received) memcpy(received, bytes, cut);
    damaged = received && cut > 2 && below(4) == 0;
    if (damaged) received[below(cut - 2)] ^= (unsigned char)(1 + below(255));
    status = STATE_CALL(DeSerializeFMUstate, DeserializeFMUState)(c, (void *)received, cut, &copy);
    REQUIRE((status == SHELL_OK) == (received && cut == size && !damaged));
    if (status == SHELL_OK) STATE_CALL(FreeFMUstate, FreeFMUState)(c, state), *state = copy;
    return status;
}

static int use_states(void *c, void **state) {
    switch (below(8)) {
    case 0: return STATE_CALL(FreeFMUstate, FreeFMUState)(c, rarely() ? NULL : state);
    case 1: return pass_through_bytes(c, state);
    case 2:
    case 3: return STATE_CALL(SetFMUstate, SetFMUState)(c, *state);
    default: return STATE_CALL(GetFMUstate, GetFMUState)(c, rarely() ? NULL : state);
    }
}

#if FMI_VERSION == 2
static int set_slopes(void *c) {
    const size_t count = below(3);
    int *orders = memory(count, sizeof *orders), status;
    for (size_t i = 0; orders && i < count; i++) orders[i] = rarely() ? (int)below(5) - 2 : 1;
    status = fmi2SetRealInputDerivatives(c, references(count, SHELL_REAL, SHELL_INPUT), count, orders, numbers(count));
    test_slopes += status == SHELL_OK && count > 0;
    return status;
}
#else
static int random_call(Shell *c, void **state);

/* Makes one call, whose error ends the step, so that it logs one at most. The environment holds the instance and its state. */
static void update(void *environment, double time, bool set_requested, bool get_allowed, bool step_finished,
                   bool can_return_early, bool *returns_early, double *return_time) {
    void **held = environment;
    const size_t count = below(3);
    REQUIRE(isfinite(time) && !(set_requested && get_allowed) && step_finished == get_allowed);
    REQUIRE(!can_return_early || ((Shell *)held[0])->plan.returns_early);
    *returns_early = below(4) == 0;
    *return_time = rarely() ? number() : time + 1e-3 * number();
    if (rarely())
        fmi3FreeInstance(held[0]);
    else if (below(8) == 0)
        random_call(held[0], held[1]);
    else if (get_allowed)
        GET(held[0], references(count, SHELL_REAL, SHELL_OUTPUT), count, numbers(count));
    else
        test_slopes += SET(held[0], references(count, SHELL_REAL, SHELL_INPUT), count, numbers(count)) == 0 && count;
}

static Shell *instantiate_with_updates(void **state) {
    static void *held[2];
    uint32_t listed[SHELL_VARIABLE_COUNT];
    for (uint32_t i = 0; i < SHELL_VARIABLE_COUNT; i++) listed[i] = rarely() ? UINT32_MAX : i;
    held[1] = state;
    return held[0] = fmi3InstantiateCoSimulation("hosted", SHELL_GUID, NULL, 0, 0, below(2), below(2), listed,
                                                 below(2) ? SHELL_VARIABLE_COUNT : below(INPUT_COUNT + 2), held,
                                                 forward_message, update);
}

static int step_fmi3(Shell *c, double time, double size) {
    bool event = false, terminate = false, early = false;
    double reached = NAN;
    const int status = fmi3DoStep(c, time, size, true, &event, &terminate, &early, &reached);
    if (status == SHELL_ERROR) return status;
    REQUIRE(!terminate && (!event || c->plan.uses_event_mode) && (!early || c->plan.returns_early));
    REQUIRE(early ? reached < time + size : reached == time + size);
    test_returns += early;
    return event || (c->plan.uses_event_mode && below(4) == 0) ? (int)fmi3EnterEventMode(c) : status;
}
#endif

#if SHELL_HAS_EXCHANGE
static int settle_event(Shell *c) {
    int status =
        EITHER(fmi2NewDiscreteStates(c, memory(1, sizeof(fmi2EventInfo))),
               fmi3UpdateDiscreteStates(c, memory(1, 1), &(bool){0}, &(bool){0}, &(bool){0}, &(bool){0}, numbers(1)));
    test_events += status == SHELL_OK;
#if FMI_VERSION == 3
    if (status == SHELL_OK && c->run.exchange == rarely()) return fmi3EnterStepMode(c);
#endif
    return status == SHELL_OK ? (int)FMI(EnterContinuousTimeMode)(c) : status;
}

static int differentiate(void *c) {
    const size_t knowns = below(3), unknowns = below(3);
    const size_t seeds = EITHER(knowns, about(knowns)), slopes = EITHER(unknowns, about(unknowns));
    const uint32_t *of = references(unknowns, SHELL_REAL, below(2) ? SHELL_LOCAL : SHELL_OUTPUT),
                   *by = references(knowns, SHELL_REAL, below(2) ? SHELL_STATE : SHELL_INPUT);
    double *results = numbers(slopes);
    return finite_unless_refused(
        EITHER(fmi2GetDirectionalDerivative(c, of, unknowns, by, knowns, numbers(seeds), results),
               fmi3GetDirectionalDerivative(c, of, unknowns, by, knowns, numbers(seeds), seeds, results, slopes)),
        results, unknowns);
}

static int exchange_call(void *c) {
    const size_t size = about(STATE_COUNT), indicator_count = about(INDICATOR_COUNT);
    double *states = numbers(size), *indicators = numbers(indicator_count);
    switch (below(9)) {
    case 0: return FMI(EnterEventMode)(c);
    case 1: return FMI(SetTime)(c, number());
    case 2: return FMI(SetContinuousStates)(c, states, size);
    case 3: return finite_unless_refused(FMI(GetContinuousStates)(c, states, size), states, size);
    case 4:
        return finite_unless_refused(EITHER(fmi2GetDerivatives, fmi3GetContinuousStateDerivatives)(c, states, size),
                                     states, size);
    case 5:
        return finite_unless_refused(FMI(GetEventIndicators)(c, indicators, indicator_count), indicators,
                                     indicator_count);
    case 6: return FMI(GetNominalsOfContinuousStates)(c, states, size);
    case 7: return FMI(CompletedIntegratorStep)(c, 1, memory(1, sizeof(ShellBoolean)), memory(1, sizeof(ShellBoolean)));
    default: return differentiate(c);
    }
}
#endif

/* What a sound importer would do next in `mode`. A careless one passes the wrong mode. */
static int go_on(Shell *c, uint32_t mode, double time) {
    double size;
    int status;
    switch (mode) {
    case SHELL_INSTANTIATED: return ENTER_WITH(c, below(2), rarely() ? number() : 1e-8, number());
    case SHELL_INITIALISING: return FMI(ExitInitializationMode)(c);
    case SHELL_STEPPING:
        time = rarely() ? number() : time;
        size = rarely() ? fmin(number(), 0.0) : 1e-3 * (SHELL_HAS_WAVES && !rarely() ? 1 : 1 + below(5));
        status = EITHER(STEP(c, time, size), step_fmi3(c, time, size));
        test_steps += status == SHELL_OK;
        return status;
#if SHELL_HAS_EXCHANGE
    case SHELL_AT_STEP_EVENT:
    case SHELL_AT_EVENT: return settle_event(c);
    case SHELL_INTEGRATING: return exchange_call(c);
#endif
    default: return FMI(Reset)(c);
    }
}

static int random_call(Shell *c, void **state) {
    static const char *const categories[] = {"logStatusWarning", "logAll", "unknown %s %n #", NULL};
    const unsigned choice = below(100);
    if (choice < 50) return go_on(c, c && !rarely() ? c->run.mode : 1u << below(10), c ? c->run.time : 0.0);
    if (choice < 54) return access_statistics(c);
#if FMI_VERSION == 2
    if (choice < 60) return set_slopes(c);
#endif
#if SHELL_HAS_EXCHANGE
    if (choice >= 86 && choice < 88) return differentiate(c);
#endif
    if (choice >= 83 && choice < 86) return get_rates(c);
    if (choice < 88) return access_variables(c);
    if (choice < 98) return use_states(c, state);
    if (choice < 99) return FMI(Terminate)(c);
    return FMI(SetDebugLogging)(c, below(2), below(2), rarely() ? NULL : &categories[below(4)]);
}

static Shell *instantiate(const char *resources, bool exchange, void **state) {
#if FMI_VERSION == 3
    if (!exchange && below(4)) return instantiate_with_updates(state);
#endif
    if (!exchange) return INSTANTIATE(SHELL_GUID, resources);
    return EITHER(fmi2Instantiate("hosted", fmi2ModelExchange, SHELL_GUID, resources, &CALLBACKS, 0, 1),
                  fmi3InstantiateModelExchange("hosted", SHELL_GUID, resources, 0, 1, NULL, forward_message));
}

int main(int count, char **arguments) {
    REQUIRE(count == 4);
    on_message = count_message;
    REQUIRE(!INSTANTIATE(NULL, NULL) && test_errors_logged == 1);
    REQUIRE(!EITHER(fmi2Instantiate(NULL, fmi2CoSimulation, NULL, NULL, NULL, 0, 0),
                    fmi3InstantiateModelExchange(NULL, NULL, NULL, 0, 0, NULL, NULL)));
    FMI(FreeInstance)(NULL);
    for (test_seed = 0; test_seed < atoi(arguments[1]); test_seed++) {
        const size_t bytes_before = __sanitizer_get_current_allocated_bytes();
        Shell *instance;
        void *state = NULL;
        test_random_state = (uint64_t)test_seed;
        instance = instantiate(arguments[3], SHELL_HAS_EXCHANGE && !SHELL_HAS_WAVES && test_seed % 2, &state);
        REQUIRE(instance);
        for (test_call = 0; test_call < atoi(arguments[2]); test_call++) {
            Shell *c = below(100) ? instance : NULL;
            int status;
            test_errors_logged = 0;
            status = random_call(c, &state);
            REQUIRE(status == SHELL_OK || status == SHELL_WARNING || status == SHELL_ERROR ||
                    (status == SHELL_DISCARD && c->run.mode == SHELL_INTEGRATING));
            REQUIRE(c ? test_errors_logged == (status >= SHELL_DISCARD) : status == SHELL_ERROR);
            test_refusals += status == SHELL_ERROR;
            while (test_heap_count) free(test_heap[--test_heap_count]);
        }
        REQUIRE(FMI(Reset)(instance) == 0 && ENTER(instance, 0.0) == 0 && FMI(ExitInitializationMode)(instance) == 0);
        STATE_CALL(FreeFMUstate, FreeFMUState)(instance, &state);
        FMI(FreeInstance)(instance);
        if (SHELL_HAS_EXCHANGE) REQUIRE(__sanitizer_get_current_allocated_bytes() == bytes_before); /* native */
    }
    printf("%ld %ld %ld %ld %ld %ld %ld\n", test_steps, test_events, test_refusals, test_slopes, test_statistics,
           test_rates, test_returns);
    return 0;
}
