/* ---- Shell: getting and setting variables ---- */

enum { SHELL_SETTABLE = SHELL_INSTANTIATED | SHELL_INITIALISING | SHELL_RUNNING };

SHELL_COLD static void shell_refuse_reference(Shell *shell, const char *call, uint32_t reference) {
    static const char *const types[] = {"a real", "a Boolean", "an integer or an enumeration"};
    if (reference >= SHELL_VARIABLE_COUNT)
        shell_fail(shell, "%s: no variable has the value reference %lu. They run from 0 to %d.", call,
                   (unsigned long)reference, SHELL_VARIABLE_COUNT - 1);
    else
        shell_fail(shell, "%s is the wrong call for %s, which is %s.", call, SHELL_VARIABLES[reference].name,
                   types[SHELL_VARIABLES[reference].type]);
}

static inline bool shell_is_variable(uint32_t reference, ShellType type) {
    return reference < SHELL_VARIABLE_COUNT && SHELL_VARIABLES[reference].type == type;
}

/* Some importers read every output as a real, so that serves for a Boolean or an integer too. */
static bool shell_is_output(uint32_t reference) {
    return reference < SHELL_VARIABLE_COUNT && SHELL_VARIABLES[reference].role == SHELL_OUTPUT;
}

/* Whether the arrays are there, and each reference names a variable of this type. */
static inline bool shell_knows(Shell *shell, const char *call, ShellType type, const uint32_t references[],
                               size_t count, const void *values) {
    if (!shell_given(shell, call, (references && values) || count == 0)) return false;
    for (size_t i = 0; i < count; i++) {
        if (!shell_is_variable(references[i], type)) {
            shell_refuse_reference(shell, call, references[i]);
            return false;
        }
    }
    return true;
}

static int shell_write(Shell *shell, ShellType type, const uint32_t references[], size_t count, const double values[]) {
    if (!(shell->run.mode & SHELL_EXCHANGING)) {
        for (size_t i = 0; i < count; i++) {
            const ShellVariable *variable = &SHELL_VARIABLES[references[i]];
            if (variable->role == SHELL_STATE)
                return shell_fail(
                    shell, "%s cannot be set to %g: a state can be set only in Model Exchange, after initialisation.",
                    variable->name, values[i]);
        }
    }
    return shell_outcome(shell, shell_model_write(&shell->model, type, references, count, values));
}

static int shell_read(Shell *shell, ShellType type, const uint32_t references[], size_t count, double values[]) {
    int status = shell_model_read(&shell->model, type, references, count, values);
    if (status != SHELL_OK) status = shell_report_trial(shell, status);
    for (size_t i = 0; i < count && status < SHELL_DISCARD; i++) {
        if (!isfinite(values[i]))
            status =
                shell_fail(shell, "%s is %g, which is not finite.", SHELL_VARIABLES[references[i]].name, values[i]);
    }
    return status;
}

static inline bool shell_all_are_reals(const uint32_t references[], size_t count, const double values[]) {
    if (!references || !values) return false;
    for (size_t i = 0; i < count; i++) {
        if (!shell_is_variable(references[i], SHELL_REAL)) return false;
    }
    return true;
}

#if SHELL_HAS_UPDATES
static int shell_update_inputs(Shell *shell, const char *call, const uint32_t references[], size_t count,
                               const double values[]);
#endif

/* All but an ordinary set: one in an intermediate update, one that starts statistics, and one that is refused. */
SHELL_COLD static int shell_set_unusual_reals(Shell *shell, const char *call, const uint32_t references[], size_t count,
                                              const double values[]) {
    int status = SHELL_OK;
#if SHELL_HAS_UPDATES
    if (shell && shell->run.mode == SHELL_UPDATING) return shell_update_inputs(shell, call, references, count, values);
#endif
    if (!shell_allows(shell, call, SHELL_SETTABLE) || !shell_given(shell, call, (references && values) || count == 0))
        return SHELL_ERROR;
    for (size_t i = 0; i < count && status != SHELL_ERROR; i++) {
        if (shell_is_statistic(references[i]))
            status = shell_start_statistics(shell, call, references[i]);
        else if (shell_knows(shell, call, SHELL_REAL, &references[i], 1, values))
            status = shell_write(shell, SHELL_REAL, &references[i], 1, &values[i]);
        else
            status = SHELL_ERROR;
    }
    return status;
}

SHELL_COLD static int shell_get_unusual_reals(Shell *shell, const char *call, const uint32_t references[], size_t count,
                                              double values[]) {
    int status = SHELL_OK;
    if (!shell_given(shell, call, references && values)) return SHELL_ERROR;
    for (size_t i = 0; i < count && status < SHELL_DISCARD; i++) {
        if (shell_is_statistic(references[i]))
            status = shell_get_statistic(shell, call, references[i], &values[i]);
        else if (shell_is_output(references[i]) || shell_knows(shell, call, SHELL_REAL, &references[i], 1, values))
            status = shell_read(shell, SHELL_VARIABLES[references[i]].type, &references[i], 1, &values[i]);
        else
            status = SHELL_ERROR;
    }
    return status;
}

SHELL_APART static int shell_set_any_reals(Shell *shell, const char *call, const uint32_t references[], size_t count,
                                           const double values[]) {
    if (!shell || !(shell->run.mode & SHELL_SETTABLE) || !shell_all_are_reals(references, count, values))
        return shell_set_unusual_reals(shell, call, references, count, values);
    return shell_write(shell, SHELL_REAL, references, count, values);
}

SHELL_APART static int shell_get_any_reals(Shell *shell, const char *call, const uint32_t references[], size_t count,
                                           double values[]) {
    if (!shell_may_get(shell, call)) return SHELL_ERROR;
    if (count == 0) return SHELL_OK;
    if (!shell_all_are_reals(references, count, values))
        return shell_get_unusual_reals(shell, call, references, count, values);
    return shell_read(shell, SHELL_REAL, references, count, values);
}

/* What a master does between steps takes a short way. At anything else, the call starts again on the general one. */
static inline int shell_set_reals(Shell *shell, const char *call, const uint32_t references[], size_t count,
                                  const double values[]) {
    const bool is_stepping = shell && shell->run.mode == SHELL_STEPPING && references && values;
    if (is_stepping && shell_model_sets_inputs(&shell->model, references, count, values)) return SHELL_OK;
    return shell_set_any_reals(shell, call, references, count, values);
}

static inline int shell_get_reals(Shell *shell, const char *call, const uint32_t references[], size_t count,
                                  double values[]) {
    const bool is_stepping = shell && shell->run.mode == SHELL_STEPPING && references && values;
    if (is_stepping && shell_model_gets_outputs(&shell->model, references, count, values)) return SHELL_OK;
    return shell_get_any_reals(shell, call, references, count, values);
}

/* The model holds Booleans and choices as doubles too. Their C types differ between FMI 2 and 3. */
static int shell_set_discrete(Shell *shell, const char *call, ShellType type, const uint32_t references[], size_t count,
                              const void *values) {
    const uint32_t modes = count == 0 ? SHELL_SETTABLE | SHELL_UPDATING : SHELL_SETTABLE;
    if (!shell_allows(shell, call, modes) || !shell_knows(shell, call, type, references, count, values))
        return SHELL_ERROR;
    for (size_t i = 0; i < count; i++) {
        const double value = type == SHELL_BOOLEAN ? (double)(((const ShellBoolean *)values)[i] != 0)
                                                   : (double)((const ShellChoice *)values)[i];
        const int status = shell_write(shell, type, &references[i], 1, &value);
        if (status != SHELL_OK) return status;
    }
    return SHELL_OK;
}

static int shell_get_discrete(Shell *shell, const char *call, ShellType type, const uint32_t references[], size_t count,
                              void *values) {
    if (!shell_may_get(shell, call) || !shell_knows(shell, call, type, references, count, values)) return SHELL_ERROR;
    for (size_t i = 0; i < count; i++) {
        double value = 0.0;
        const int status = shell_read(shell, type, &references[i], 1, &value);
        if (status >= SHELL_DISCARD) return status;
        if (type == SHELL_BOOLEAN)
            ((ShellBoolean *)values)[i] = value != 0.0;
        else
            ((ShellChoice *)values)[i] = (ShellChoice)value;
    }
    return SHELL_OK;
}

/* For the types that no variable has. Importers do call these with empty arrays. */
static int shell_other_type(Shell *shell, const char *call, const uint32_t references[], size_t count,
                            const void *values) {
    return shell && shell_knows(shell, call, SHELL_OTHER_TYPE, references, count, values) ? SHELL_OK : SHELL_ERROR;
}
