package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import java.lang.invoke.MethodHandle;

/**
 * Calls {@code run()} of a kernel's clone for the global ids from {@code begin} up to {@code end}. Before each, a
 * {@code reset} that is not null is called with the clone and {@code start}.
 */
public interface ItemLoops {
    void alongX(Kernel clone, int begin, int end, MethodHandle reset, Kernel start);

    void alongY(Kernel clone, int begin, int end, MethodHandle reset, Kernel start);
}
