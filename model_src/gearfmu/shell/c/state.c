/* ---- Shell: saved and serialised states ----
   Serialised, a state is its header, the model's bytes, and a checksum of both. */

typedef struct {
    uint64_t identity; /* SHELL_IDENTITY, which differs between models and between targets */
    uint64_t model_size;
    ShellRun run;
} ShellHeader;

typedef struct {
    ShellHeader header;
    ShellBytes model;
} ShellState;

enum { SHELL_STATE_OVERHEAD = sizeof(ShellHeader) + sizeof(uint64_t) };

/* FNV-1a */
static uint64_t shell_checksum(const unsigned char *bytes, size_t size) {
    uint64_t sum = UINT64_C(14695981039346656037);
    for (size_t i = 0; i < size; i++) sum = (sum ^ bytes[i]) * UINT64_C(1099511628211);
    return sum;
}

static bool shell_owns(Shell *shell, const char *call, const ShellHeader *header) {
    if (!shell || !shell_given(shell, call, header != NULL)) return false;
    if (header->identity == SHELL_IDENTITY) return true;
    shell_fail(shell, "%s: this is not a state of %s. It must come from the same model, built for the same target.",
               call, SHELL_MODEL_NAME);
    return false;
}

static void shell_drop_state(ShellState *state) {
    if (state) free(state->model.data);
    free(state);
}

static int shell_get_state(Shell *shell, const char *call, void **handle) {
    ShellState *state;
    if (!shell_is_idle(shell, call) || !shell_given(shell, call, handle != NULL)) return SHELL_ERROR;
    if (*handle && !shell_owns(shell, call, *handle)) return SHELL_ERROR;
    state = *handle ? *handle : calloc(1, sizeof *state);
    if (!state) return shell_fail(shell, "%s ran out of memory.", call);
    if (shell_outcome(shell, shell_model_save(&shell->model, &state->model)) == SHELL_ERROR) {
        if (!*handle) shell_drop_state(state);
        return SHELL_ERROR;
    }
    state->header.identity = SHELL_IDENTITY;
    state->header.model_size = state->model.size;
    state->header.run = shell->run;
    *handle = state;
    return SHELL_OK;
}

static int shell_set_state(Shell *shell, const char *call, const void *handle) {
    const ShellState *state = handle;
    if (!shell_is_idle(shell, call) || !shell_owns(shell, call, handle)) return SHELL_ERROR;
    if (state->header.run.exchange != shell->run.exchange)
        return shell_fail(shell, "%s: a state cannot pass between co-simulation and Model Exchange.", call);
    shell->run = state->header.run;
    return shell_outcome(shell, shell_model_restore(&shell->model, &state->model));
}

static int shell_free_state(Shell *shell, const char *call, void **handle) {
    if (!shell) return SHELL_ERROR;
    if (!handle || !*handle) return SHELL_OK;
    if (!shell_owns(shell, call, *handle)) return SHELL_ERROR;
    shell_drop_state(*handle);
    *handle = NULL;
    return SHELL_OK;
}

static int shell_serialised_size(Shell *shell, const char *call, const void *handle, size_t *size) {
    if (!shell_owns(shell, call, handle) || !shell_given(shell, call, size != NULL)) return SHELL_ERROR;
    *size = SHELL_STATE_OVERHEAD + ((const ShellState *)handle)->model.size;
    return SHELL_OK;
}

static int shell_serialise(Shell *shell, const char *call, const void *handle, unsigned char bytes[], size_t size) {
    const ShellState *state = handle;
    size_t needed = 0;
    uint64_t checksum;
    if (shell_serialised_size(shell, call, handle, &needed) != SHELL_OK || !shell_given(shell, call, bytes != NULL))
        return SHELL_ERROR;
    if (size < needed)
        return shell_fail(shell, "%s was given %llu bytes, but needs %llu.", call, (unsigned long long)size,
                          (unsigned long long)needed);
    memcpy(bytes, &state->header, sizeof state->header);
    memcpy(bytes + sizeof state->header, state->model.data, state->model.size);
    checksum = shell_checksum(bytes, needed - sizeof checksum);
    memcpy(bytes + needed - sizeof checksum, &checksum, sizeof checksum);
    return SHELL_OK;
}

static int shell_deserialise(Shell *shell, const char *call, const unsigned char bytes[], size_t size, void **handle) {
    ShellHeader header;
    ShellState *state;
    uint64_t checksum;
    size_t checked_size;
    if (!shell || !shell_given(shell, call, bytes && handle)) return SHELL_ERROR;
    if (size <= SHELL_STATE_OVERHEAD)
        return shell_fail(shell, "%s: the state is cut short, at %llu bytes.", call, (unsigned long long)size);
    memcpy(&header, bytes, sizeof header);
    if (!shell_owns(shell, call, &header)) return SHELL_ERROR;
    if (header.model_size > size - SHELL_STATE_OVERHEAD)
        return shell_fail(shell, "%s: the state is cut short, at %llu of %llu bytes.", call, (unsigned long long)size,
                          (unsigned long long)(header.model_size + SHELL_STATE_OVERHEAD));
    checked_size = sizeof header + (size_t)header.model_size;
    memcpy(&checksum, bytes + checked_size, sizeof checksum);
    if (checksum != shell_checksum(bytes, checked_size))
        return shell_fail(shell, "%s: the state is damaged: its checksum is wrong.", call);
    /* Always a new one: not every importer clears the handle beforehand, and FMI 2 does not ask it to. */
    state = calloc(1, sizeof *state);
    if (!state || !shell_copy_bytes(&state->model, bytes + sizeof header, (size_t)header.model_size)) {
        shell_drop_state(state);
        return shell_fail(shell, "%s ran out of memory.", call);
    }
    state->header = header;
    *handle = state;
    return SHELL_OK;
}
