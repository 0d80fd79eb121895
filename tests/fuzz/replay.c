/* Stands in for libFuzzer in other builds: gives the target each file named. */
#include <glib.h>

#include "tests/fuzz/target.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        g_autofree char *bytes = NULL;
        size_t size = 0;
        if (!g_file_get_contents(argv[i], &bytes, &size, NULL))
            g_error("cannot read %s", argv[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)bytes, size);
    }
    return 0;
}
