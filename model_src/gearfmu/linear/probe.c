/* ---- What the analysis needs of a model: its calls, and then the arrays that its formulas read. ---- */
#include <stdlib.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

EXPORT Instance *probe_new(void) { return calloc(1, sizeof(Instance)); }
EXPORT void probe_free(Instance *m) { free(m); }
EXPORT const char *probe_message(Instance *m) { return m->message; }
EXPORT void probe_reset(Instance *m) { model_reset(m); }
EXPORT void probe_allow_unstable(Instance *m) { m->may_be_unstable = true; }
EXPORT void probe_begin(Instance *m, double time, bool exchange) { model_begin(m, time, exchange); }
EXPORT int probe_set(Instance *m, int reference, double value) { return model_set(m, reference, value); }
EXPORT int probe_set_slope(Instance *m, int reference, double slope) { return model_set_slope(m, reference, slope); }
EXPORT int probe_start(Instance *m) { return model_start(m); }
EXPORT int probe_step(Instance *m, double time, double step) { return model_step(m, time, step); }
EXPORT int probe_refresh(Instance *m) { return model_refresh(m); }
#define READER(name, array) EXPORT double probe_##name(Instance *m, int index) { return m->array[index]; }
