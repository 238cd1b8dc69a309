#include "lib/module/options.h"

#include "arch/text.h"
#include "lib/support/base.h"

#include <stdlib.h>

enum { MAX_OPTIONS = 4096 };

/* Those that may have their value in the next argument. */
static bool takes_value(span flag)
{
    static const char *const flags[] = {"-D", "-U", "-I", "-isystem", "-iquote", "-include"};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (span_length(flag) == strlen(flags[i]) &&
            memcmp(flag.at, flags[i], span_length(flag)) == 0)
            return true;
    return false;
}

/* "-DA=1 -DB=2" would define A as "1 -DB=2", which nobody means. "-DA=x - 1" is left alone. */
static bool holds_another_option(span text)
{
    static const char *const starts[] = {"-D", "-U", "-I", "-O", "-W", "-cl-", "-std=", "-ff"};
    while (span_length(text) > 0) {
        take_until(&text, BLANKS);
        take_while(&text, BLANKS);
        for (size_t i = 0; i < COUNT_OF(starts); i++)
            if (strncmp(text.at, starts[i], strlen(starts[i])) == 0)
                return true;
    }
    return false;
}

static kiln_status add(kiln_options *options, span argument)
{
    char *copy = strndup(argument.at, span_length(argument));
    if (!copy)
        return kiln_no_memory("a module's options");
    options->arguments[options->count++] = copy;
    return KILN_OK;
}

static kiln_status read_string(const char *string, const char *module, kiln_options *options)
{
    if (options->count > 0 && takes_value(span_of(options->arguments[options->count - 1])))
        return add(options, span_of(string));
    span text = trim(span_of(string), BLANKS);
    if (span_length(text) == 0)
        return KILN_OK;
    if (holds_another_option(text))
        return kiln_invalid("%s: \"%.*s\" holds several options; give each its own string, or, if "
                            "it is one option, give the flag and its value a string each",
                            module, SPAN_ARGS(text));
    span value = text;
    span flag = take_until(&value, BLANKS);
    if (!takes_value(flag) || span_length(value) == 0)
        return add(options, text);
    KILN_TRY(add(options, flag));
    return add(options, trim(value, BLANKS));
}

kiln_status kiln_options_read(kiln_strings given, const char *module, kiln_options *options)
{
    *options = (kiln_options){0};
    if (given.count == 0)
        return KILN_OK;
    if (!given.strings)
        return kiln_invalid("%s: options counts %zu strings, but its list is NULL", module,
                            given.count);
    if (given.count > MAX_OPTIONS)
        return kiln_invalid("%s has %zu options; the limit is %d", module, given.count,
                            MAX_OPTIONS);
    options->arguments = (char **)calloc(2 * given.count, sizeof(char *));
    if (!options->arguments)
        return kiln_no_memory("a module's options");
    kiln_status status = KILN_OK;
    for (size_t i = 0; i < given.count && status == KILN_OK; i++)
        if (given.strings[i])
            status = read_string(given.strings[i], module, options);
    if (status != KILN_OK)
        kiln_options_clear(options);
    return status;
}

void kiln_options_clear(kiln_options *options)
{
    for (uint32_t i = 0; i < options->count; i++)
        free(options->arguments[i]);
    free((void *)options->arguments);
}
