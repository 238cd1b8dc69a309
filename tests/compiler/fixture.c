#include "tests/compiler/fixture.h"

#include "common/paths.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

const char kiln_private_dir_from_self[] = "../../lib/kiln";

const char two_kernels[] = "define void @first(ptr %out, i32 %value) {\n"
                           "  store i32 %value, ptr %out\n"
                           "  ret void\n"
                           "}\n"
                           "define void @second(ptr %out) {\n"
                           "  store i32 2, ptr %out\n"
                           "  ret void\n"
                           "}\n";

static void observe(void *data, bool warning, const char *text)
{
    fixture *f = data;
    if (warning) {
        f->warnings++;
        g_strlcpy(f->warning, text, sizeof f->warning);
    } else if (g_str_has_prefix(text, "started the worker")) {
        f->workers_started++;
        f->last_worker = (int)strtol(strrchr(text, ' '), NULL, 10);
    }
}

fixture *fixture_open(kiln_compiler_settings settings)
{
    fixture *f = g_new0(fixture, 1);
    settings.log = observe;
    settings.log_data = f;
    ASSERT_OK(kiln_compiler_create(&settings, &f->compiler));
    return f;
}

void fixture_close(fixture *f)
{
    kiln_compiler_destroy(f->compiler);
    g_free(f);
}

kiln_prepare_job job_for(kiln_language language, const char *code)
{
    return (kiln_prepare_job){
        .name = "sample",
        .language = language,
        .code = {(char *)code, strlen(code)},
        .directory = language == KILN_LANGUAGE_IR ? NULL : test_scratch_path("."),
    };
}

kiln_status try_job(fixture *f, kiln_prepare_job job)
{
    g_auto(kiln_prepared) prepared = {0};
    return kiln_compiler_prepare(f->compiler, &job, &prepared);
}

kiln_status try_ir(fixture *f)
{
    return try_job(f, job_for(KILN_LANGUAGE_IR, two_kernels));
}

bool process_ends(int pid)
{
    struct pollfd process = {.fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN};
    if (process.fd < 0)
        return errno == ESRCH;
    bool ended = poll(&process, 1, 10000) == 1;
    close(process.fd);
    return ended;
}
