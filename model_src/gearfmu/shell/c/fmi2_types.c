/* ---- Shell: what FMI 2 calls things ---- */

#include "fmi2Functions.h"

typedef fmi2CallbackLogger ShellLogger;
typedef fmi2Boolean ShellBoolean;
typedef fmi2Integer ShellChoice;

#define SHELL_HAS_UPDATES 0
#define SHELL_GUID_TERM "GUID"
/* A message is a printf format, and # starts a variable's reference. Doubled, each stands for itself. */
#define SHELL_LOG_ESCAPES "%#"
