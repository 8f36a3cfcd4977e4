package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import dev.kernlift.internal.executor.PrivateCopy;
import java.lang.invoke.MethodHandle;

/** The loops, of which each kernel class gets a {@link PrivateCopy}. */
public final class PlainItemLoops implements ItemLoops {
    /** In a copy, the one {@code reset} that it is ever given, where the JIT can see through it. */
    private static final MethodHandle KNOWN_RESET = (MethodHandle) PrivateCopy.constantOf(PlainItemLoops.class);

    @Override
    public void alongX(Kernel clone, int begin, int end, MethodHandle reset, Kernel start) {
        for (int x = begin; x < end; x++) {
            KernelAccess.moveAlongX(clone, x);
            runItem(clone, reset, start);
        }
    }

    @Override
    public void alongY(Kernel clone, int begin, int end, MethodHandle reset, Kernel start) {
        for (int y = begin; y < end; y++) {
            KernelAccess.moveAlongY(clone, y);
            runItem(clone, reset, start);
        }
    }

    private static void runItem(Kernel clone, MethodHandle reset, Kernel start) {
        if (reset != null) {
            try {
                (KNOWN_RESET != null ? KNOWN_RESET : reset).invokeExact(clone, start);
            } catch (Throwable e) {
                throw new IllegalStateException("cannot reset the fields of " + clone.getClass().getName(), e);
            }
        }
        clone.run();
    }
}
