#include "jit/target/link.h"

#include <lld/Common/Driver.h>

#include <cerrno>
#include <cstdlib>
#include <fcntl.h>
#include <string>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

LLD_HAS_DRIVER(elf)

namespace
{

/* lld reads files by name, so memory has to have one. */
class memory_file
{
  public:
    memory_file() = default;
    memory_file(const memory_file &) = delete;
    memory_file &operator=(const memory_file &) = delete;
    ~memory_file()
    {
        if (fd >= 0)
            close(fd);
    }

    bool write(const char *data, size_t size) const
    {
        return fd >= 0 && pwrite(fd, data, size, 0) == static_cast<ssize_t>(size);
    }

    bool read(kiln_bytes *out) const
    {
        off_t size = lseek(fd, 0, SEEK_END);
        void *data = size > 0 ? calloc(size + 1, 1) : nullptr;
        if (!data || pread(fd, data, size, 0) != size) {
            free(data);
            return false;
        }
        *out = {data, static_cast<size_t>(size)};
        return true;
    }

    const int fd = memfd_create("kiln-link", MFD_CLOEXEC);
    const std::string path = "/proc/self/fd/" + std::to_string(fd);
};

/* lld writes a named output beside its path and renames it, which a memory file cannot allow.
 * The one other place it will write to is descriptor 1. */
class stdout_redirect
{
  public:
    explicit stdout_redirect(int to) : active(saved >= 0 && dup2(to, STDOUT_FILENO) >= 0)
    {
    }
    stdout_redirect(const stdout_redirect &) = delete;
    stdout_redirect &operator=(const stdout_redirect &) = delete;
    ~stdout_redirect()
    {
        llvm::outs().flush();
        dup2(saved, STDOUT_FILENO);
        close(saved);
    }

    const int saved = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    const bool active;
};

} // namespace

kiln_status kiln_link_shared(kiln_unit *unit, LLVMMemoryBufferRef object,
                             const char *const *extra_args, kiln_bytes *out)
{
    memory_file input, output;
    stdout_redirect redirect(output.fd);
    if (!input.write(LLVMGetBufferStart(object), LLVMGetBufferSize(object)) || !redirect.active)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "%s: no room for the linker's files: %s",
                         unit->name, g_strerror(errno));

    std::vector<const char *> args = {"ld.lld", "-shared", "--threads=1",
                                      "-o",     "-",       input.path.c_str()};
    for (; extra_args && *extra_args; extra_args++)
        args.push_back(*extra_args);

    std::string messages;
    llvm::raw_string_ostream stream(messages);
    if (lld::lldMain(args, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode != 0)
        return kiln_fail(KILN_ERROR_COMPILE, "%s: linking failed: %s", unit->name,
                         llvm::StringRef(messages).trim().str().c_str());
    if (!output.read(out))
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "%s: cannot read the linked code: %s",
                         unit->name, g_strerror(errno));
    return KILN_OK;
}
