package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import dev.kernlift.internal.executor.Order;
import dev.kernlift.internal.executor.PrivateCopy;
import dev.kernlift.internal.executor.WorkItem;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** The loops of one kernel class that treat its fields alike: one for each order, made when it is first wanted. */
final class ItemLoops {
    private final MethodHandle reset;
    private final Class<?> stateless;
    private final AtomicReferenceArray<Planned> loops = new AtomicReferenceArray<>(Order.values().length);

    /** A loop and its plan. */
    static final class Planned {
        private final ItemLoop.Plan plan;
        private final ItemLoop loop;

        private Planned(ItemLoop.Plan plan) {
            this.plan = plan;
            loop = PrivateCopy.of(PlainItemLoop.class, ItemLoop.class, plan).orElse(new PlainItemLoop());
        }

        /** Whether {@link #run} needs a {@code start}: a further clone, which never runs. */
        boolean resets() {
            return plan.reset != null;
        }

        /** As {@link ItemLoop#run}. */
        void run(Kernel clone, Kernel start, WorkItem first, int count) {
            loop.run(plan, clone, start, first, count);
        }

        /** As {@link ItemLoop#runAcrossGroups}. */
        void runAcrossGroups(Kernel clone, Kernel start, WorkItem first, int count) {
            loop.runAcrossGroups(plan, clone, start, first, count);
        }
    }

    /** The arguments are those of {@link ItemLoop.Plan}. */
    ItemLoops(MethodHandle reset, Class<?> stateless) {
        this.reset = reset;
        this.stateless = stateless;
    }

    Planned in(Order order) {
        if (loops.get(order.ordinal()) == null) {
            loops.compareAndSet(order.ordinal(), null, new Planned(new ItemLoop.Plan(order, reset, stateless)));
        }
        return loops.get(order.ordinal());
    }
}
