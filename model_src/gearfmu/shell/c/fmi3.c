/* ---- FMI 3.0 ---- */

static void shell_emit(const ShellLog *log, int status, const char *category, const char *message) {
    log->function(log->environment, (fmi3Status)status, category, message);
}

const char *fmi3GetVersion(void) { return fmi3Version; }

fmi3Status fmi3SetDebugLogging(fmi3Instance c, fmi3Boolean on, size_t count, const fmi3String categories[]) {
    return shell_set_logging(c, __func__, on, count, categories);
}

fmi3Instance fmi3InstantiateModelExchange(fmi3String name, fmi3String token, fmi3String resources, fmi3Boolean visible,
                                          fmi3Boolean logging, fmi3InstanceEnvironment environment,
                                          fmi3LogMessageCallback logger) {
    const ShellLog log = {logger, environment, name};
    (void)visible;
    return shell_instantiate(log, token, resources, true, logging);
}

fmi3Instance fmi3InstantiateCoSimulation(fmi3String name, fmi3String token, fmi3String resources, fmi3Boolean visible,
                                         fmi3Boolean logging, fmi3Boolean uses_event_mode,
                                         fmi3Boolean allows_early_return, const fmi3ValueReference intermediates[],
                                         size_t intermediate_count, fmi3InstanceEnvironment environment,
                                         fmi3LogMessageCallback logger, fmi3IntermediateUpdateCallback update) {
    const ShellLog log = {logger, environment, name};
    Shell *shell;
    (void)visible;
    shell = shell_instantiate(log, token, resources, false, logging);
    if (shell) shell_plan_steps(shell, uses_event_mode, allows_early_return, update, intermediates, intermediate_count);
    return shell;
}

void fmi3FreeInstance(fmi3Instance c) { shell_free(c, __func__); }

fmi3Status fmi3EnterInitializationMode(fmi3Instance c, fmi3Boolean has_tolerance, fmi3Float64 tolerance,
                                       fmi3Float64 start, fmi3Boolean has_stop, fmi3Float64 stop) {
    return shell_set_experiment(c, __func__, has_tolerance ? tolerance : 0.0, start, has_stop, stop) == SHELL_OK
               ? shell_enter_initialisation(c, __func__)
               : SHELL_ERROR;
}

fmi3Status fmi3ExitInitializationMode(fmi3Instance c) { return shell_exit_initialisation(c, __func__); }

fmi3Status fmi3Terminate(fmi3Instance c) { return shell_terminate(c, __func__); }

fmi3Status fmi3Reset(fmi3Instance c) { return shell_reset(c, __func__); }

/* Variables. All are scalars, so there are as many values as references. */

static inline bool shell_one_each(Shell *shell, const char *call, size_t count, size_t size) {
    return shell && shell_has_size(shell, call, size, count);
}

fmi3Status fmi3GetFloat64(fmi3Instance c, const fmi3ValueReference references[], size_t count, fmi3Float64 values[],
                          size_t size) {
    return shell_one_each(c, __func__, count, size) ? shell_get_reals(c, __func__, references, count, values)
                                                    : SHELL_ERROR;
}

fmi3Status fmi3GetInt64(fmi3Instance c, const fmi3ValueReference references[], size_t count, fmi3Int64 values[],
                        size_t size) {
    return shell_one_each(c, __func__, count, size)
               ? shell_get_discrete(c, __func__, SHELL_CHOICE, references, count, values)
               : SHELL_ERROR;
}

fmi3Status fmi3GetBoolean(fmi3Instance c, const fmi3ValueReference references[], size_t count, fmi3Boolean values[],
                          size_t size) {
    return shell_one_each(c, __func__, count, size)
               ? shell_get_discrete(c, __func__, SHELL_BOOLEAN, references, count, values)
               : SHELL_ERROR;
}

fmi3Status fmi3SetFloat64(fmi3Instance c, const fmi3ValueReference references[], size_t count,
                          const fmi3Float64 values[], size_t size) {
    return shell_one_each(c, __func__, count, size) ? shell_set_reals(c, __func__, references, count, values)
                                                    : SHELL_ERROR;
}

fmi3Status fmi3SetInt64(fmi3Instance c, const fmi3ValueReference references[], size_t count, const fmi3Int64 values[],
                        size_t size) {
    return shell_one_each(c, __func__, count, size)
               ? shell_set_discrete(c, __func__, SHELL_CHOICE, references, count, values)
               : SHELL_ERROR;
}

fmi3Status fmi3SetBoolean(fmi3Instance c, const fmi3ValueReference references[], size_t count,
                          const fmi3Boolean values[], size_t size) {
    return shell_one_each(c, __func__, count, size)
               ? shell_set_discrete(c, __func__, SHELL_BOOLEAN, references, count, values)
               : SHELL_ERROR;
}

/* The standard gives enumerations to the Int64 calls, but CasADi uses these two. */

fmi3Status fmi3GetInt32(fmi3Instance c, const fmi3ValueReference references[], size_t count, fmi3Int32 values[],
                        size_t size) {
    if (!shell_one_each(c, __func__, count, size) || !shell_knows(c, __func__, SHELL_CHOICE, references, count, values))
        return fmi3Error;
    for (size_t i = 0; i < count; i++) {
        ShellChoice choice = 0;
        const int status = shell_get_discrete(c, __func__, SHELL_CHOICE, &references[i], 1, &choice);
        if (status != SHELL_OK) return status;
        values[i] = (fmi3Int32)choice;
    }
    return fmi3OK;
}

fmi3Status fmi3SetInt32(fmi3Instance c, const fmi3ValueReference references[], size_t count, const fmi3Int32 values[],
                        size_t size) {
    if (!shell_one_each(c, __func__, count, size) || !shell_knows(c, __func__, SHELL_CHOICE, references, count, values))
        return fmi3Error;
    for (size_t i = 0; i < count; i++) {
        const ShellChoice choice = values[i];
        if (shell_set_discrete(c, __func__, SHELL_CHOICE, &references[i], 1, &choice) != SHELL_OK) return fmi3Error;
    }
    return fmi3OK;
}

#define SHELL_ABSENT_TYPE(function, Value)                                                                         \
    fmi3Status function(fmi3Instance c, const fmi3ValueReference references[], size_t count, Value values[],       \
                        size_t size) {                                                                             \
        return shell_one_each(c, __func__, count, size) ? shell_other_type(c, __func__, references, count, values) \
                                                        : SHELL_ERROR;                                             \
    }

SHELL_ABSENT_TYPE(fmi3GetFloat32, fmi3Float32)
SHELL_ABSENT_TYPE(fmi3GetInt8, fmi3Int8)
SHELL_ABSENT_TYPE(fmi3GetUInt8, fmi3UInt8)
SHELL_ABSENT_TYPE(fmi3GetInt16, fmi3Int16)
SHELL_ABSENT_TYPE(fmi3GetUInt16, fmi3UInt16)
SHELL_ABSENT_TYPE(fmi3GetUInt32, fmi3UInt32)
SHELL_ABSENT_TYPE(fmi3GetUInt64, fmi3UInt64)
SHELL_ABSENT_TYPE(fmi3GetString, fmi3String)
SHELL_ABSENT_TYPE(fmi3SetFloat32, const fmi3Float32)
SHELL_ABSENT_TYPE(fmi3SetInt8, const fmi3Int8)
SHELL_ABSENT_TYPE(fmi3SetUInt8, const fmi3UInt8)
SHELL_ABSENT_TYPE(fmi3SetInt16, const fmi3Int16)
SHELL_ABSENT_TYPE(fmi3SetUInt16, const fmi3UInt16)
SHELL_ABSENT_TYPE(fmi3SetUInt32, const fmi3UInt32)
SHELL_ABSENT_TYPE(fmi3SetUInt64, const fmi3UInt64)
SHELL_ABSENT_TYPE(fmi3SetString, const fmi3String)

fmi3Status fmi3GetBinary(fmi3Instance c, const fmi3ValueReference references[], size_t count, size_t sizes[],
                         fmi3Binary values[], size_t size) {
    (void)sizes, (void)size;
    return shell_other_type(c, __func__, references, count, values);
}

fmi3Status fmi3SetBinary(fmi3Instance c, const fmi3ValueReference references[], size_t count, const size_t sizes[],
                         const fmi3Binary values[], size_t size) {
    (void)sizes, (void)size;
    return shell_other_type(c, __func__, references, count, values);
}

fmi3Status fmi3GetClock(fmi3Instance c, const fmi3ValueReference references[], size_t count, fmi3Clock values[]) {
    return shell_other_type(c, __func__, references, count, values);
}

fmi3Status fmi3SetClock(fmi3Instance c, const fmi3ValueReference references[], size_t count, const fmi3Clock values[]) {
    return shell_other_type(c, __func__, references, count, values);
}

/* Saved states */

fmi3Status fmi3GetFMUState(fmi3Instance c, fmi3FMUState *state) { return shell_get_state(c, __func__, state); }

fmi3Status fmi3SetFMUState(fmi3Instance c, fmi3FMUState state) { return shell_set_state(c, __func__, state); }

fmi3Status fmi3FreeFMUState(fmi3Instance c, fmi3FMUState *state) { return shell_free_state(c, __func__, state); }

fmi3Status fmi3SerializedFMUStateSize(fmi3Instance c, fmi3FMUState state, size_t *size) {
    return shell_serialised_size(c, __func__, state, size);
}

fmi3Status fmi3SerializeFMUState(fmi3Instance c, fmi3FMUState state, fmi3Byte bytes[], size_t size) {
    return shell_serialise(c, __func__, state, bytes, size);
}

fmi3Status fmi3DeserializeFMUState(fmi3Instance c, const fmi3Byte bytes[], size_t size, fmi3FMUState *state) {
    return shell_deserialise(c, __func__, bytes, size, state);
}

/* Co-Simulation */

fmi3Status fmi3DoStep(fmi3Instance c, fmi3Float64 time, fmi3Float64 step, fmi3Boolean no_rollback, fmi3Boolean *event,
                      fmi3Boolean *terminate, fmi3Boolean *early_return, fmi3Float64 *reached) {
    Shell *shell = c;
    int status;
    (void)no_rollback;
    if (!c || !shell_given(c, __func__, event && terminate && early_return && reached)) return fmi3Error;
    *event = *terminate = *early_return = fmi3False;
    status = shell->plan.is_plain ? shell_step(shell, __func__, time, step)
                                  : shell_step_as_planned(shell, __func__, time, step, event, early_return);
    *reached = shell->run.time;
    return status;
}

fmi3Status fmi3GetOutputDerivatives(fmi3Instance c, const fmi3ValueReference references[], size_t count,
                                    const fmi3Int32 orders[], fmi3Float64 values[], size_t size) {
    return shell_one_each(c, __func__, count, size) ? shell_get_rates(c, __func__, references, count, orders, values)
                                                    : SHELL_ERROR;
}

fmi3Status fmi3EnterStepMode(fmi3Instance c) {
    return shell_change_mode(c, __func__, SHELL_AT_STEP_EVENT, SHELL_STEPPING);
}

/* Event mode, and Model Exchange */

fmi3Status fmi3EnterEventMode(fmi3Instance c) {
    if (c && !((Shell *)c)->run.exchange) return shell_enter_step_event(c, __func__);
    return shell_change_mode(c, __func__, SHELL_EXCHANGING, SHELL_AT_EVENT);
}

fmi3Status fmi3UpdateDiscreteStates(fmi3Instance c, fmi3Boolean *again, fmi3Boolean *terminate,
                                    fmi3Boolean *nominals_changed, fmi3Boolean *states_changed,
                                    fmi3Boolean *has_next_time, fmi3Float64 *next_time) {
    if (!c || !shell_given(c, __func__,
                           again && terminate && nominals_changed && states_changed && has_next_time && next_time))
        return fmi3Error;
    *again = *terminate = *nominals_changed = *has_next_time = fmi3False;
    *states_changed = ((Shell *)c)->run.exchange;
    *next_time = 0.0;
    return shell_settle_event(c, __func__, has_next_time, next_time);
}

/* The standard has this call ignored where providesEvaluateDiscreteStates is false. */
fmi3Status fmi3EvaluateDiscreteStates(fmi3Instance c) {
    return shell_allows(c, __func__, SHELL_INITIALISING | SHELL_AT_EVENT | SHELL_AT_STEP_EVENT) ? fmi3OK : fmi3Error;
}

fmi3Status fmi3EnterContinuousTimeMode(fmi3Instance c) {
    return shell_change_mode(c, __func__, SHELL_AT_EVENT, SHELL_INTEGRATING);
}

fmi3Status fmi3CompletedIntegratorStep(fmi3Instance c, fmi3Boolean no_rollback, fmi3Boolean *enter_event_mode,
                                       fmi3Boolean *terminate) {
    (void)no_rollback;
    return shell_complete_step(c, __func__, enter_event_mode, terminate);
}

fmi3Status fmi3SetTime(fmi3Instance c, fmi3Float64 time) { return shell_set_time(c, __func__, time); }

fmi3Status fmi3SetContinuousStates(fmi3Instance c, const fmi3Float64 states[], size_t size) {
    return shell_set_states(c, __func__, states, size);
}

fmi3Status fmi3GetContinuousStates(fmi3Instance c, fmi3Float64 states[], size_t size) {
    return shell_get_vector(c, __func__, STATE_REFERENCES, STATE_COUNT, states, size);
}

fmi3Status fmi3GetContinuousStateDerivatives(fmi3Instance c, fmi3Float64 derivatives[], size_t size) {
    return shell_get_vector(c, __func__, DERIVATIVE_REFERENCES, STATE_COUNT, derivatives, size);
}

fmi3Status fmi3GetEventIndicators(fmi3Instance c, fmi3Float64 indicators[], size_t size) {
    return shell_get_vector(c, __func__, INDICATOR_REFERENCES, INDICATOR_COUNT, indicators, size);
}

fmi3Status fmi3GetNominalsOfContinuousStates(fmi3Instance c, fmi3Float64 nominals[], size_t size) {
    return shell_get_nominals(c, __func__, nominals, size);
}

static int shell_tell_count(Shell *shell, const char *call, size_t *answer, size_t count) {
    if (!shell_is_exchange(shell, call) || !shell_given(shell, call, answer != NULL)) return SHELL_ERROR;
    *answer = count;
    return SHELL_OK;
}

fmi3Status fmi3GetNumberOfContinuousStates(fmi3Instance c, size_t *count) {
    return shell_tell_count(c, __func__, count, STATE_COUNT);
}

fmi3Status fmi3GetNumberOfEventIndicators(fmi3Instance c, size_t *count) {
    return shell_tell_count(c, __func__, count, INDICATOR_COUNT);
}

fmi3Status fmi3GetDirectionalDerivative(fmi3Instance c, const fmi3ValueReference unknowns[], size_t unknown_count,
                                        const fmi3ValueReference knowns[], size_t known_count,
                                        const fmi3Float64 seeds[], size_t seed_count, fmi3Float64 slopes[],
                                        size_t slope_count) {
    if (!shell_one_each(c, __func__, known_count, seed_count) ||
        !shell_one_each(c, __func__, unknown_count, slope_count))
        return fmi3Error;
    return shell_differentiate(c, __func__, unknowns, unknown_count, knowns, known_count, seeds, slopes);
}
