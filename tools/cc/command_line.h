/* Takes kiln-cc's own options out of a command line, and learns the little it needs of clang's. */
#ifndef KILN_TOOLS_CC_COMMAND_LINE_H
#define KILN_TOOLS_CC_COMMAND_LINE_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GPtrArray *options;  /* for clang */
    GPtrArray *operands; /* "--" and what follows it */

    GString *arch; /* every --arch, joined by commas; NULL if there is none */
    bool unsupported_arch;
    bool help, version;

    bool optimises;
    bool records_optimisations; /* in a format that it names */
    bool has_linker_input;
    bool cannot_link_shared; /* -static or -r */
    char *lacks_value;       /* the last option, if it would swallow the first that kiln-cc adds */
} kiln_command_line;

/* The result lasts as long as the process. */
void kiln_command_line_read(char **args, kiln_command_line *line);

#endif
