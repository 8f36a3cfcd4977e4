package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import dev.kernlift.internal.executor.Order;
import dev.kernlift.internal.executor.WorkItem;
import java.lang.invoke.MethodHandle;

/** Calls {@code run()} of a kernel's clone for consecutive work items. */
public interface ItemLoop {
    /** What a loop is made for. */
    final class Plan {
        public final Order order;
        /** Called after each item with the kernel that ran it and with {@code start}; or null. */
        public final MethodHandle reset;
        /** The kernel's class, if no item leaves anything in a field and a copy of the clone will do; else null. */
        public final Class<?> stateless;

        Plan(Order order, MethodHandle reset, Class<?> stateless) {
            this.order = order;
            this.reset = reset;
            this.stateless = stateless;
        }
    }

    /** Runs so many items from {@code first} on. If one throws, {@code first} is left with its ids. */
    void run(Plan plan, Kernel clone, Kernel start, WorkItem first, int count);

    /** The same for the position of {@code first} in so many groups along dimension 0. */
    void runAcrossGroups(Plan plan, Kernel clone, Kernel start, WorkItem first, int count);
}
