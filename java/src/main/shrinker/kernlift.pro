# Rules for ProGuard and R8, for a program that is shrunk, optimised or obfuscated together with Kernlift.

# The native library finds Kernlift's classes and members by name. The translator gives calls such as getGlobalId()
# their meaning by name too, so those must not be inlined. Some of this code runs on devices, and must stay as it is.
-keep,includecode class dev.kernlift.** { *; }
-keep,includecode class com.aparapi.** { *; }

# The translator knows these two by name as well.
-keepnames class kotlin.jvm.internal.Intrinsics { static void checkNotNull*(...); }
-keepnames class scala.MatchError

# Kernlift uses Swing, Flight Recorder and the management API only where the runtime has them.
-dontwarn dev.kernlift.**
-dontwarn com.aparapi.**

# Annotations change what a kernel computes.
-keepattributes RuntimeVisibleAnnotations,RuntimeVisibleParameterAnnotations

# Each kernel class is translated, profiled and given its devices by itself, so none may be merged with another.
-keep,allowshrinking,allowobfuscation class * extends com.aparapi.Kernel

# A work item has its own copy of a kernel's fields, which an optimiser cannot know. KernelManager makes shared
# instances by reflection.
-keepclassmembers class * extends com.aparapi.Kernel {
    <fields>;
    public <init>();
}

# An array's memory space is given by its field's annotation or by the end of its name.
-keepclassmembers class * {
    @com.aparapi.Kernel$Local <fields>;
    @com.aparapi.Kernel$Constant <fields>;
    @com.aparapi.Kernel$PrivateMemorySpace <fields>;
    *** *_$local$;
    *** *_$constant$;
    *** *_$private$*;
}

# A device skips a @NoCL method, or reads the field that it is named after.
-keepclassmembers class * {
    @com.aparapi.Kernel$NoCL <methods>;
}
-if class ** {
    @com.aparapi.Kernel$NoCL <methods>;
}
-keepclassmembers class <1> {
    <fields>;
}

# @FastMath covers the lambdas of its class, so they must stay in it.
-keep,allowobfuscation @dev.kernlift.FastMath class * {
    <methods>;
}

# A bound interface is implemented by a proxy, and its methods are named after OpenCL kernels.
-keep interface * extends com.aparapi.opencl.OpenCL { *; }
