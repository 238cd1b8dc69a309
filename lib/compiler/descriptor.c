#include "lib/compiler/descriptor.h"

#include "common/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

kiln_descriptor kiln_descriptor_keep(int opened)
{
    int number = opened;
    if (opened >= 0 && opened <= KILN_WORKER_SOCKET) {
        number = fcntl(opened, F_DUPFD_CLOEXEC, KILN_WORKER_SOCKET + 1);
        close(opened);
    }
    if (number < 0)
        return KILN_NO_DESCRIPTOR;
    struct stat info;
    if (fstat(number, &info) == 0)
        return (kiln_descriptor){number, info.st_dev, info.st_ino};
    close(number);
    return KILN_NO_DESCRIPTOR;
}

bool kiln_descriptor_is_ours(const kiln_descriptor *descriptor)
{
    struct stat info;
    if (descriptor->number < 0)
        return false;
    if (fstat(descriptor->number, &info) != 0)
        return errno == ENOMEM; /* which says nothing about the file */
    return info.st_dev == descriptor->device && info.st_ino == descriptor->inode;
}

void kiln_descriptor_close(kiln_descriptor *descriptor)
{
    if (kiln_descriptor_is_ours(descriptor))
        close(descriptor->number);
    *descriptor = KILN_NO_DESCRIPTOR;
}
