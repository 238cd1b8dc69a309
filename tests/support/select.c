/* Apart from devices.c, so that programs which do not call this need not link libkiln. */
#include "tests/support/support.h"

kiln_device *test_device(int index)
{
    static kiln_device *device;
    if (!device) {
        const char *label = test_use_device(index);
        ck_assert_msg(kiln_device_select(NULL, NULL, &device) == KILN_OK, "%s: %s", label,
                      kiln_error_message());
    }
    return device;
}
