/* ---- FMI 3.0: what the capability flags deny. Importers still expect every symbol. ---- */

fmi3Instance fmi3InstantiateScheduledExecution(fmi3String name, fmi3String token, fmi3String resources,
                                               fmi3Boolean visible, fmi3Boolean logging,
                                               fmi3InstanceEnvironment environment, fmi3LogMessageCallback logger,
                                               fmi3ClockUpdateCallback update, fmi3LockPreemptionCallback lock,
                                               fmi3UnlockPreemptionCallback unlock) {
    const ShellLog log = {logger, environment, name};
    (void)token, (void)resources, (void)visible, (void)logging, (void)update, (void)lock, (void)unlock;
    return shell_refuse_instance(&log, "it has no Scheduled Execution. Use Co-Simulation or Model Exchange.");
}

fmi3Status fmi3ActivateModelPartition(fmi3Instance c, fmi3ValueReference clock, fmi3Float64 time) {
    (void)clock, (void)time;
    return shell_unsupported(c, __func__);
}

fmi3Status fmi3EnterConfigurationMode(fmi3Instance c) { return shell_unsupported(c, __func__); }

fmi3Status fmi3ExitConfigurationMode(fmi3Instance c) { return shell_unsupported(c, __func__); }

fmi3Status fmi3GetNumberOfVariableDependencies(fmi3Instance c, fmi3ValueReference reference, size_t *count) {
    (void)reference, (void)count;
    return shell_unsupported(c, __func__);
}

fmi3Status fmi3GetVariableDependencies(fmi3Instance c, fmi3ValueReference dependent, size_t dependent_elements[],
                                       fmi3ValueReference independents[], size_t independent_elements[],
                                       fmi3DependencyKind kinds[], size_t count) {
    (void)dependent, (void)dependent_elements, (void)independents, (void)independent_elements, (void)kinds, (void)count;
    return shell_unsupported(c, __func__);
}

fmi3Status fmi3GetAdjointDerivative(fmi3Instance c, const fmi3ValueReference unknowns[], size_t unknown_count,
                                    const fmi3ValueReference knowns[], size_t known_count, const fmi3Float64 seeds[],
                                    size_t seed_count, fmi3Float64 slopes[], size_t slope_count) {
    (void)unknowns, (void)unknown_count, (void)knowns, (void)known_count, (void)seeds, (void)seed_count, (void)slopes,
        (void)slope_count;
    return shell_unsupported(c, __func__);
}

/* There are no clocks, so any reference given to these is a wrong one. */

fmi3Status fmi3GetIntervalDecimal(fmi3Instance c, const fmi3ValueReference clocks[], size_t count,
                                  fmi3Float64 intervals[], fmi3IntervalQualifier qualifiers[]) {
    (void)qualifiers;
    return shell_other_type(c, __func__, clocks, count, intervals);
}

fmi3Status fmi3GetIntervalFraction(fmi3Instance c, const fmi3ValueReference clocks[], size_t count,
                                   fmi3UInt64 counters[], fmi3UInt64 resolutions[],
                                   fmi3IntervalQualifier qualifiers[]) {
    (void)resolutions, (void)qualifiers;
    return shell_other_type(c, __func__, clocks, count, counters);
}

#define SHELL_DECIMAL_CLOCK_CALL(function, Value)                                                          \
    fmi3Status function(fmi3Instance c, const fmi3ValueReference clocks[], size_t count, Value values[]) { \
        return shell_other_type(c, __func__, clocks, count, values);                                       \
    }

#define SHELL_FRACTION_CLOCK_CALL(function, Value)                                                         \
    fmi3Status function(fmi3Instance c, const fmi3ValueReference clocks[], size_t count, Value counters[], \
                        Value resolutions[]) {                                                             \
        (void)resolutions;                                                                                 \
        return shell_other_type(c, __func__, clocks, count, counters);                                     \
    }

SHELL_DECIMAL_CLOCK_CALL(fmi3GetShiftDecimal, fmi3Float64)
SHELL_DECIMAL_CLOCK_CALL(fmi3SetShiftDecimal, const fmi3Float64)
SHELL_DECIMAL_CLOCK_CALL(fmi3SetIntervalDecimal, const fmi3Float64)
SHELL_FRACTION_CLOCK_CALL(fmi3GetShiftFraction, fmi3UInt64)
SHELL_FRACTION_CLOCK_CALL(fmi3SetShiftFraction, const fmi3UInt64)
SHELL_FRACTION_CLOCK_CALL(fmi3SetIntervalFraction, const fmi3UInt64)
