package dev.kernlift.internal.executor;

import static java.lang.invoke.MethodType.methodType;

import dev.kernlift.internal.interpreter.Jvm;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * A task that can stop halfway and go on later, all on one thread. It is one of the JDK's own continuations, on which
 * virtual threads are built. Every JDK that has arenas has those.
 */
final class Coroutine {
    /** Null where the JDK's class cannot be reached. */
    private static final Methods METHODS = findMethods();

    private final Object continuation;

    private static final class Methods {
        private final MethodHandle create;
        private final MethodHandle run;
        private final MethodHandle isDone;
        private final MethodHandle suspend;

        Methods(MethodHandles.Lookup lookup) throws ReflectiveOperationException {
            Class<?> type = Class.forName("jdk.internal.vm.Continuation");
            Class<?> scopeType = Class.forName("jdk.internal.vm.ContinuationScope");
            Object scope = call(lookup.findConstructor(scopeType, methodType(void.class, String.class)), "kernlift");
            create = lookup.findConstructor(type, methodType(void.class, scopeType, Runnable.class)).bindTo(scope);
            run = lookup.findVirtual(type, "run", methodType(void.class));
            isDone = lookup.findVirtual(type, "isDone", methodType(boolean.class));
            suspend = MethodHandles.dropArguments(
                    lookup.findStatic(type, "yield", methodType(boolean.class, scopeType)).bindTo(scope),
                    0, Object.class);
        }
    }

    /** Needs: {@link #isAvailable}. */
    Coroutine(Runnable task) {
        continuation = call(METHODS.create, task);
    }

    static boolean isAvailable() {
        return METHODS != null;
    }

    /** Called by the running task, to make {@link #advance} return. Needs: a task that holds no monitor. */
    static void suspend() {
        call(METHODS.suspend, null);
    }

    /** Runs the task until it suspends or ends, and says whether there is more. It throws what the task throws. */
    boolean advance() {
        call(METHODS.run, continuation);
        return !(Boolean) call(METHODS.isDone, continuation);
    }

    private static Methods findMethods() {
        try {
            return Jvm.TRUSTED == null ? null : new Methods(Jvm.TRUSTED);
        } catch (ReflectiveOperationException absent) {
            return null;
        }
    }

    @SuppressWarnings("unchecked")
    private static <T extends Throwable> Object call(MethodHandle method, Object argument) throws T {
        try {
            return method.invoke(argument);
        } catch (Throwable thrown) {
            throw (T) thrown;
        }
    }
}
