#error "Kiln has no tensor cores, so no nvcuda::wmma: multiply tiles in shared memory"
