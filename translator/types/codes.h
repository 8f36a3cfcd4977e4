#pragma once

#include "translator/support/diagnostic.h"

/// The translator's diagnostic codes. A number never changes its meaning.
namespace kernlift::codes {

inline constexpr Code kInternalError{100};
inline constexpr Code kClassNotFound{101};
inline constexpr Code kMalformedClass{102};
inline constexpr Code kMemberNotFound{103};
inline constexpr Code kHostOnlyCall{104};
inline constexpr Code kRecursion{105};
inline constexpr Code kLock{106};
inline constexpr Code kStaticStore{107};
inline constexpr Code kReferenceStore{108};
inline constexpr Code kUnboundedAllocation{109};
inline constexpr Code kUnsupportedConstruct{110};
inline constexpr Code kTooLarge{111};
inline constexpr Code kMemorySpace{112};
inline constexpr Code kPrivateArrayTooLong{113};
inline constexpr Code kClassInitialising{114};
inline constexpr Code kWaitingLoop{115};
inline constexpr Code kOverBudget{116};
/// Only ever follows a refusal.
inline constexpr Code kSearchEnded{117};
inline constexpr Code kAtomicLock{118};
inline constexpr Code kInitialiserAfterStores{119};
inline constexpr Code kClassClash{122};
inline constexpr Code kSharedGenerator{125};
inline constexpr Code kTooDeep{126};
inline constexpr Code kBadFormat{127};
inline constexpr Code kTooMuchOutput{128};
inline constexpr Code kLateVolatileRead{129};

// Warnings: the kernel runs, but cannot do what it seems to be meant for.
inline constexpr Code kRace{120};
inline constexpr Code kLostTotal{121};

// Found when a launch is planned for one device, before anything is built.
inline constexpr Code kNeedsDoubles{150};
inline constexpr Code kNeedsAtomics{151};
inline constexpr Code kNeedsLocalMemory{152};
inline constexpr Code kNeedsVersion{153};
inline constexpr Code kBufferTooLarge{154};
inline constexpr Code kGroupSize{155};
inline constexpr Code kPrivateArraySize{156};
inline constexpr Code kNeedsLongs{157};
inline constexpr Code kCutsLoops{158};
inline constexpr Code kBrokenDoubles{159};
inline constexpr Code kFlushingCpu{160};
inline constexpr Code kTooManyBuffers{170};
inline constexpr Code kCannotSlice{171};

// Only where class files stand in for a kernel object.
inline constexpr Code kCannotSuppose{309};
inline constexpr const char* kAskTheProgram =
    "To judge the real objects, call dev.kernlift.Kernlift.explain from the program, or run it with "
    "-Dkernlift.fallback=none.";

}  // namespace kernlift::codes
