package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.internal.chain.Claim;
import dev.kernlift.internal.chain.Deferred;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.launch.BatchQueue;
import dev.kernlift.internal.launch.Outcome;
import java.lang.reflect.Method;
import java.util.Set;

/** An execute of one pass that a batch has put off. */
final class DeferredExecute implements Deferred {
    /** A kernel that overrides one of these expects to be called in the course of an execute. */
    private static final Set<String> HOOKS = Set.of("execute", "createRange", "isAutoCleanUpArrays");
    private static final ClassValue<Boolean> HAS_HOOKS = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> kernel) {
            try {
                for (Class<?> type = kernel; type != Kernel.class; type = type.getSuperclass()) {
                    for (Method method : type.getDeclaredMethods()) {
                        if (HOOKS.contains(method.getName())) {
                            return true;
                        }
                    }
                }
                return false;
            } catch (LinkageError absent) {
                return true;
            }
        }
    };

    private final Kernel kernel;
    private final KernelRunner runner;
    private final Range range;
    private final KernelJob job;
    private final DeviceInfo device;

    /** Takes the calls {@code execute(size)} and {@code execute(range)}, also where they name one pass. */
    static final class Calls implements Source {
        @Override
        public Deferred defer(Object[] arguments, Claim claim) {
            Kernel kernel = (Kernel) arguments[0];
            Object extent = arguments[1];
            boolean isOnePass = arguments.length == 2
                    || arguments.length == 3 && Integer.valueOf(1).equals(arguments[2]);
            KernelRunner runner = KernelAccess.runnerOf(kernel);
            if (!isOnePass || !(extent instanceof Range || extent instanceof Integer)
                    || HAS_HOOKS.get(kernel.getClass()) || !runner.user.takeFor(claim)) {
                return null;
            }
            try {
                return runner.defer(kernel, extent instanceof Range ? (Range) extent
                        : runner.createRange(kernel, (Integer) extent));
            } catch (IllegalArgumentException senseless) {
                return null;
            }
        }
    }

    DeferredExecute(Kernel kernel, Range range, KernelJob job, DeviceInfo device) {
        this.kernel = kernel;
        this.runner = KernelAccess.runnerOf(kernel);
        this.range = range;
        this.job = job;
        this.device = device;
    }

    @Override
    public DeviceInfo device() {
        return device;
    }

    @Override
    public long items() {
        return job.items();
    }

    @Override
    public Outcome enqueue(BatchQueue queue, int ticket) {
        return runner.binding(kernel).enqueue(queue, job.launchFor(0), ticket);
    }

    @Override
    public void conclude(Outcome outcome) {
        runner.concludeDeferred(kernel, range, job, outcome);
    }

    @Override
    public String explain() {
        return "Plan for " + job.name() + ":\n\n" + runner.explain(kernel, range) + "\n";
    }

    @Override
    public Object code() {
        return kernel.getClass();
    }
}
