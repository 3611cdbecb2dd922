/* ---- Shell: what FMI 3 calls things ---- */

#include "fmi3Functions.h"

typedef fmi3LogMessageCallback ShellLogger;
typedef fmi3Boolean ShellBoolean;
typedef fmi3Int64 ShellChoice;

#define SHELL_HAS_UPDATES 1 /* intermediate ones */
#define SHELL_GUID_TERM "instantiation token"
/* In a message # starts a variable's reference. Doubled, it stands for itself. */
#define SHELL_LOG_ESCAPES "#"
