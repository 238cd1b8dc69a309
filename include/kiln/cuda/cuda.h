/* Many files include this for no more than its version. The driver's API is not declared. */
#pragma once

#define CUDA_VERSION CUDART_VERSION
