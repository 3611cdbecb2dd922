/* ---- Shell: the statistics of outputs, as reals that the description does not list ----
   Output r has four from SHELL_FIRST_STATISTIC + 4 r on: its least, its greatest, its integral, and that of its
   square. A set of the first starts them afresh. */

enum { SHELL_FIRST_STATISTIC = 0x40000000, SHELL_STATISTIC_KINDS = 4 };

static uint32_t shell_subject(uint32_t statistic) {
    return (statistic - SHELL_FIRST_STATISTIC) / SHELL_STATISTIC_KINDS;
}

static bool shell_is_statistic(uint32_t reference) {
    return reference >= SHELL_FIRST_STATISTIC && shell_subject(reference) < SHELL_VARIABLE_COUNT &&
           SHELL_VARIABLES[shell_subject(reference)].role == SHELL_OUTPUT;
}

static int shell_start_statistics(Shell *shell, const char *call, uint32_t reference) {
    const uint32_t output = shell_subject(reference), kind = reference % SHELL_STATISTIC_KINDS;
    if (!(shell->run.mode & (SHELL_STEPPING | SHELL_AT_STEP_EVENT)))
        return shell_fail(shell, "%s: the statistics of %s can start only in co-simulation, after initialisation.",
                          call, SHELL_VARIABLES[output].name);
    if (kind != 0)
        return shell_fail(shell, "%s: the statistic %lu of %s is calculated. To start them all, set the reference %lu.",
                          call, (unsigned long)reference, SHELL_VARIABLES[output].name,
                          (unsigned long)(reference - kind));
    return shell_outcome(shell, shell_model_follow(&shell->model, output));
}

static int shell_get_statistic(Shell *shell, const char *call, uint32_t reference, double *value) {
    const uint32_t output = shell_subject(reference), kind = reference % SHELL_STATISTIC_KINDS;
    if (shell_outcome(shell, shell_model_statistic(&shell->model, output, (int)kind, value)) == SHELL_ERROR)
        return SHELL_ERROR;
    if (isnan(*value))
        return shell_fail(shell, "%s: %s has no statistics. To start them, set the reference %lu after initialisation.",
                          call, SHELL_VARIABLES[output].name, (unsigned long)(reference - kind));
    if (isinf(*value))
        return shell_fail(shell, "%s: the statistic %lu of %s is %g, which is not finite.", call,
                          (unsigned long)reference, SHELL_VARIABLES[output].name, *value);
    return SHELL_OK;
}
