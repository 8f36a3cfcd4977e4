#pragma once

// Takes the place of a JDK's header of this name on macOS and Windows. The layouts are the same; but there a
// JDK spells jint or jlong as `long`, which is another type than the fixed-width one, and a cross-build has
// no such JDK at all.
#include <stdint.h>

#ifdef _WIN32
#define JNIEXPORT __declspec(dllexport)
#else
#define JNIEXPORT __attribute__((visibility("default")))
#endif
#define JNIIMPORT
#define JNICALL

using jbyte = int8_t;
using jint = int32_t;
using jlong = int64_t;
