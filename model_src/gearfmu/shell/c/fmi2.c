/* ---- FMI 2.0 ---- */

static void shell_emit(const ShellLog *log, int status, const char *category, const char *message) {
    log->function(log->environment, log->instance_name ? log->instance_name : "", (fmi2Status)status, category,
                  message);
}

const char *fmi2GetTypesPlatform(void) { return fmi2TypesPlatform; }

const char *fmi2GetVersion(void) { return fmi2Version; }

fmi2Status fmi2SetDebugLogging(fmi2Component c, fmi2Boolean on, size_t count, const fmi2String categories[]) {
    return shell_set_logging(c, __func__, on, count, categories);
}

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions *callbacks, fmi2Boolean visible, fmi2Boolean logging) {
    const ShellLog log = {callbacks ? callbacks->logger : NULL, callbacks ? callbacks->componentEnvironment : NULL,
                          name};
    (void)visible;
    if (type != fmi2ModelExchange && type != fmi2CoSimulation)
        return shell_refuse_instance(&log, "the type must be fmi2ModelExchange or fmi2CoSimulation.");
    return shell_instantiate(log, guid, resources, type == fmi2ModelExchange, logging);
}

void fmi2FreeInstance(fmi2Component c) { shell_free(c, __func__); }

fmi2Status fmi2SetupExperiment(fmi2Component c, fmi2Boolean has_tolerance, fmi2Real tolerance, fmi2Real start,
                               fmi2Boolean has_stop, fmi2Real stop) {
    return shell_set_experiment(c, __func__, has_tolerance ? tolerance : 0.0, start, has_stop, stop);
}

fmi2Status fmi2EnterInitializationMode(fmi2Component c) { return shell_enter_initialisation(c, __func__); }

fmi2Status fmi2ExitInitializationMode(fmi2Component c) { return shell_exit_initialisation(c, __func__); }

fmi2Status fmi2Terminate(fmi2Component c) { return shell_terminate(c, __func__); }

fmi2Status fmi2Reset(fmi2Component c) { return shell_reset(c, __func__); }

/* Variables */

fmi2Status fmi2GetReal(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Real values[]) {
    return shell_get_reals(c, __func__, references, count, values);
}

fmi2Status fmi2GetInteger(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Integer values[]) {
    return shell_get_discrete(c, __func__, SHELL_CHOICE, references, count, values);
}

fmi2Status fmi2GetBoolean(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Boolean values[]) {
    return shell_get_discrete(c, __func__, SHELL_BOOLEAN, references, count, values);
}

fmi2Status fmi2GetString(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2String values[]) {
    return shell_other_type(c, __func__, references, count, values);
}

fmi2Status fmi2SetReal(fmi2Component c, const fmi2ValueReference references[], size_t count, const fmi2Real values[]) {
    return shell_set_reals(c, __func__, references, count, values);
}

fmi2Status fmi2SetInteger(fmi2Component c, const fmi2ValueReference references[], size_t count,
                          const fmi2Integer values[]) {
    return shell_set_discrete(c, __func__, SHELL_CHOICE, references, count, values);
}

fmi2Status fmi2SetBoolean(fmi2Component c, const fmi2ValueReference references[], size_t count,
                          const fmi2Boolean values[]) {
    return shell_set_discrete(c, __func__, SHELL_BOOLEAN, references, count, values);
}

fmi2Status fmi2SetString(fmi2Component c, const fmi2ValueReference references[], size_t count,
                         const fmi2String values[]) {
    return shell_other_type(c, __func__, references, count, values);
}

/* Saved states */

fmi2Status fmi2GetFMUstate(fmi2Component c, fmi2FMUstate *state) { return shell_get_state(c, __func__, state); }

fmi2Status fmi2SetFMUstate(fmi2Component c, fmi2FMUstate state) { return shell_set_state(c, __func__, state); }

fmi2Status fmi2FreeFMUstate(fmi2Component c, fmi2FMUstate *state) { return shell_free_state(c, __func__, state); }

fmi2Status fmi2SerializedFMUstateSize(fmi2Component c, fmi2FMUstate state, size_t *size) {
    return shell_serialised_size(c, __func__, state, size);
}

fmi2Status fmi2SerializeFMUstate(fmi2Component c, fmi2FMUstate state, fmi2Byte bytes[], size_t size) {
    return shell_serialise(c, __func__, state, (unsigned char *)bytes, size);
}

fmi2Status fmi2DeSerializeFMUstate(fmi2Component c, const fmi2Byte bytes[], size_t size, fmi2FMUstate *state) {
    return shell_deserialise(c, __func__, (const unsigned char *)bytes, size, state);
}

/* Co-Simulation */

fmi2Status fmi2DoStep(fmi2Component c, fmi2Real time, fmi2Real step, fmi2Boolean no_rollback) {
    (void)no_rollback;
    return shell_step(c, __func__, time, step);
}

fmi2Status fmi2CancelStep(fmi2Component c) { return shell_unsupported(c, __func__); }

fmi2Status fmi2SetRealInputDerivatives(fmi2Component c, const fmi2ValueReference references[], size_t count,
                                       const fmi2Integer orders[], const fmi2Real values[]) {
    Shell *shell = c;
    if (!shell || count == 0) return shell ? fmi2OK : fmi2Error;
    if (shell->run.exchange)
        return shell_fail(shell, "%s is for co-simulation, but this instance is for Model Exchange.", __func__);
    if (!shell_allows(shell, __func__, SHELL_SETTABLE) || !shell_given(shell, __func__, orders != NULL) ||
        !shell_knows(shell, __func__, SHELL_REAL, references, count, values))
        return fmi2Error;
    for (size_t i = 0; i < count; i++) {
        const ShellVariable *variable = &SHELL_VARIABLES[references[i]];
        if (variable->role != SHELL_INPUT)
            return shell_fail(shell, "%s: %s is not an input, so it has no derivative to set.", __func__,
                              variable->name);
        if (orders[i] != 1)
            return shell_fail(shell, "%s: the order for %s is %d, but must be 1. Inputs move linearly over a step.",
                              __func__, variable->name, orders[i]);
    }
    return shell_outcome(shell, shell_model_set_slopes(&shell->model, references, count, values));
}

fmi2Status fmi2GetRealOutputDerivatives(fmi2Component c, const fmi2ValueReference references[], size_t count,
                                        const fmi2Integer orders[], fmi2Real values[]) {
    return shell_get_rates(c, __func__, references, count, orders, values);
}

/* The standard's answer for a status that the slave does not have is Discard. */
static int shell_status_inquiry(Shell *shell, const char *call, const void *value, bool available) {
    if (!shell || !shell_given(shell, call, value != NULL)) return SHELL_ERROR;
    return available ? SHELL_OK : SHELL_DISCARD;
}

fmi2Status fmi2GetStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Status *value) {
    (void)kind;
    return shell_status_inquiry(c, __func__, value, false);
}

fmi2Status fmi2GetRealStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Real *value) {
    const int status = shell_status_inquiry(c, __func__, value, kind == fmi2LastSuccessfulTime);
    if (status == SHELL_OK) *value = ((Shell *)c)->run.time;
    return status;
}

fmi2Status fmi2GetIntegerStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Integer *value) {
    (void)kind;
    return shell_status_inquiry(c, __func__, value, false);
}

fmi2Status fmi2GetBooleanStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Boolean *value) {
    const int status = shell_status_inquiry(c, __func__, value, kind == fmi2Terminated);
    if (status == SHELL_OK) *value = fmi2False;
    return status;
}

fmi2Status fmi2GetStringStatus(fmi2Component c, const fmi2StatusKind kind, fmi2String *value) {
    (void)kind;
    return shell_status_inquiry(c, __func__, value, false);
}

/* Model Exchange */

fmi2Status fmi2GetDirectionalDerivative(fmi2Component c, const fmi2ValueReference unknowns[], size_t unknown_count,
                                        const fmi2ValueReference knowns[], size_t known_count, const fmi2Real seeds[],
                                        fmi2Real slopes[]) {
#if SHELL_HAS_EXCHANGE
    return shell_differentiate(c, __func__, unknowns, unknown_count, knowns, known_count, seeds, slopes);
#else
    (void)unknowns, (void)unknown_count, (void)knowns, (void)known_count, (void)seeds, (void)slopes;
    return shell_unsupported(c, __func__);
#endif
}

#if SHELL_HAS_EXCHANGE

fmi2Status fmi2EnterEventMode(fmi2Component c) {
    return shell_change_mode(c, __func__, SHELL_EXCHANGING, SHELL_AT_EVENT);
}

fmi2Status fmi2NewDiscreteStates(fmi2Component c, fmi2EventInfo *event) {
    const fmi2EventInfo settled = {.valuesOfContinuousStatesChanged = fmi2True};
    if (!c || !shell_given(c, __func__, event != NULL)) return fmi2Error;
    *event = settled;
    return shell_settle_event(c, __func__, &event->nextEventTimeDefined, &event->nextEventTime);
}

fmi2Status fmi2EnterContinuousTimeMode(fmi2Component c) {
    return shell_change_mode(c, __func__, SHELL_AT_EVENT, SHELL_INTEGRATING);
}

fmi2Status fmi2CompletedIntegratorStep(fmi2Component c, fmi2Boolean no_rollback, fmi2Boolean *enter_event_mode,
                                       fmi2Boolean *terminate) {
    (void)no_rollback;
    return shell_complete_step(c, __func__, enter_event_mode, terminate);
}

fmi2Status fmi2SetTime(fmi2Component c, fmi2Real time) { return shell_set_time(c, __func__, time); }

fmi2Status fmi2SetContinuousStates(fmi2Component c, const fmi2Real states[], size_t size) {
    return shell_set_states(c, __func__, states, size);
}

fmi2Status fmi2GetContinuousStates(fmi2Component c, fmi2Real states[], size_t size) {
    return shell_get_vector(c, __func__, STATE_REFERENCES, STATE_COUNT, states, size);
}

fmi2Status fmi2GetDerivatives(fmi2Component c, fmi2Real derivatives[], size_t size) {
    return shell_get_vector(c, __func__, DERIVATIVE_REFERENCES, STATE_COUNT, derivatives, size);
}

fmi2Status fmi2GetEventIndicators(fmi2Component c, fmi2Real indicators[], size_t size) {
    return shell_get_vector(c, __func__, INDICATOR_REFERENCES, INDICATOR_COUNT, indicators, size);
}

fmi2Status fmi2GetNominalsOfContinuousStates(fmi2Component c, fmi2Real nominals[], size_t size) {
    return shell_get_nominals(c, __func__, nominals, size);
}

#endif
