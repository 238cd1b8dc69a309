#include "tests/fuzz/fuzz.h"

const fuzz_target *const fuzz_targets[] = {
    &fuzz_archs,        &fuzz_selector,     &fuzz_setting, &fuzz_options,
    &fuzz_command_line, &fuzz_mangled_name, &fuzz_job,     &fuzz_reply,
    &fuzz_entry,        &fuzz_bundle,       &fuzz_print,   NULL,
};
