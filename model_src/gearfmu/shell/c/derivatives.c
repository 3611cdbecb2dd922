/* ---- Shell: the derivatives of outputs by time ---- */

static int shell_get_rates(Shell *shell, const char *call, const uint32_t references[], size_t count,
                           const int32_t orders[], double rates[]) {
    if (!shell || count == 0) return shell ? SHELL_OK : SHELL_ERROR;
    if (shell->run.exchange)
        return shell_fail(shell, "%s is for co-simulation, but this instance is for Model Exchange.", call);
    if (!shell_may_get(shell, call) || !shell_allows(shell, call, SHELL_ANY_MODE & ~SHELL_INSTANTIATED) ||
        !shell_given(shell, call, orders != NULL) || !shell_knows(shell, call, SHELL_REAL, references, count, rates))
        return SHELL_ERROR;
    for (size_t i = 0; i < count; i++) {
        const char *name = SHELL_VARIABLES[references[i]].name;
        if (!shell_is_output(references[i]))
            return shell_fail(shell, "%s: %s is not an output, so it has no derivative to get.", call, name);
        if (orders[i] != 1)
            return shell_fail(shell, "%s: the order for %s is %d, but must be 1.", call, name, (int)orders[i]);
    }
    if (shell_outcome(shell, shell_model_rates(&shell->model, references, count, rates)) == SHELL_ERROR)
        return SHELL_ERROR;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(rates[i]))
            return shell_fail(shell, "%s: the derivative of %s is %g, which is not finite.", call,
                              SHELL_VARIABLES[references[i]].name, rates[i]);
    }
    return SHELL_OK;
}
