/* Textures and surfaces, declared only so that they can be refused by name. */
#pragma once

#include "host_defines.h"

#define __KILN_NO_TEXTURES \
    __attribute__((unavailable("Kiln has no textures or surfaces: pass a pointer, and index it")))

typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
struct __KILN_NO_TEXTURES cudaResourceDesc {
};
struct __KILN_NO_TEXTURES cudaTextureDesc {
};
struct __KILN_NO_TEXTURES cudaChannelFormatDesc {
};
struct __KILN_NO_TEXTURES cudaArray {
};

#define __KILN_TEXTURE_FUNCTION(name) template <class T = float> __device__ T name(...);
__KILN_TEXTURE_FUNCTION(tex1Dfetch)
__KILN_TEXTURE_FUNCTION(tex1D)
__KILN_TEXTURE_FUNCTION(tex2D)
__KILN_TEXTURE_FUNCTION(tex3D)
__KILN_TEXTURE_FUNCTION(tex2DLod)
__KILN_TEXTURE_FUNCTION(tex2Dgather)
__KILN_TEXTURE_FUNCTION(tex1DLayered)
__KILN_TEXTURE_FUNCTION(tex2DLayered)
__KILN_TEXTURE_FUNCTION(texCubemap)
__KILN_TEXTURE_FUNCTION(surf1Dread)
__KILN_TEXTURE_FUNCTION(surf2Dread)
__KILN_TEXTURE_FUNCTION(surf3Dread)
__KILN_TEXTURE_FUNCTION(surf1Dwrite)
__KILN_TEXTURE_FUNCTION(surf2Dwrite)
__KILN_TEXTURE_FUNCTION(surf3Dwrite)
