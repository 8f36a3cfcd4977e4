package dev.kernlift.internal.batch;

import dev.kernlift.Diagnostic;
import dev.kernlift.OnDevices;
import dev.kernlift.Parallel;
import dev.kernlift.internal.bytecode.Member;
import dev.kernlift.internal.chain.Codes;
import dev.kernlift.internal.chain.DefaultRoute;
import dev.kernlift.internal.chain.Deferred;
import dev.kernlift.internal.chain.Warnings;
import dev.kernlift.internal.device.DeviceScope;
import dev.kernlift.internal.executor.ThreadPool;
import dev.kernlift.internal.interpreter.Host;
import dev.kernlift.internal.interpreter.Interpreter;
import dev.kernlift.internal.interpreter.Jvm;
import dev.kernlift.internal.interpreter.LambdaSite;
import dev.kernlift.internal.interpreter.Promise;
import dev.kernlift.internal.interpreter.Savepoint;
import dev.kernlift.internal.launch.BatchQueue;
import dev.kernlift.internal.launch.Counters;
import dev.kernlift.internal.parallel.LoopLaunch;
import dev.kernlift.internal.parallel.Pipeline;
import dev.kernlift.internal.parallel.PipelineLaunch;
import dev.kernlift.internal.parallel.Records;
import dev.kernlift.internal.parallel.Stacks;
import dev.kernlift.internal.parallel.primitives.Primitives;
import dev.kernlift.internal.settings.Settings;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One run of {@code Parallel.batch}. It interprets the code, and turns the calls that launch into a transaction. */
public final class Batch implements Host {
    private static final Set<String> LAUNCHES = Set.of("forEach", "sumLong", "sumDouble", "minLong", "minDouble",
            "maxLong", "maxDouble", "reduceLong", "reduceDouble", "reduce", "prefixSum", "filter", "sort");
    /** Interpreting an instruction takes as long as copying so many bytes home and back. */
    private static final int BYTES_FOR_INSTRUCTION = 32;
    /** About ten milliseconds' worth. */
    private static final int POLLS_TO_WAIT = 256;
    /** A fill or copy of fewer elements is left to Java. */
    private static final int FEWEST_IN_BULK = 16;

    private final Interpreter interpreter = new Interpreter(this);
    private final Report report = new Report(Records.explanation());
    private final Transaction transaction = new Transaction(interpreter, report);
    private final Elements elements = new Elements(transaction, interpreter);
    private long mostBytes;
    private int pollsSinceLaunch;

    private Batch() {
    }

    /** Runs the code as a batch, or plainly where that could gain nothing. */
    public static void run(Runnable code) {
        Objects.requireNonNull(code, "the batch's code is null");
        if (ThreadPool.isInWorkItem() || !Settings.get().isEnabled(Settings.Optimisation.BATCH)
                || DefaultRoute.get().firstDevice() == null || !Jvm.isSuitable()) {
            code.run();
            return;
        }
        Throwable thrown = new Batch().interpret(code);
        if (thrown != null) {
            Batch.<RuntimeException>raise(thrown);
        }
    }

    @Override
    public boolean mayLaunch(Member call) {
        return call.owner.startsWith("dev/kernlift/") && LAUNCHES.contains(call.name)
                || "execute".equals(call.name) && call.descriptor.endsWith("aparapi/Kernel;");
    }

    @Override
    public boolean watches(Class<?> owner, String name) {
        return (owner == Parallel.class || owner == OnDevices.class) && (LAUNCHES.contains(name) || "on".equals(name))
                || owner == Arrays.class && "fill".equals(name) || owner == System.class && "arraycopy".equals(name)
                || owner.getName().endsWith(".aparapi.Kernel") && "execute".equals(name);
    }

    @Override
    public boolean startsBatch(Class<?> owner, String name) {
        return owner == Parallel.class && "batch".equals(name);
    }

    @Override
    public Object take(Class<?> owner, String name, Object[] arguments, Savepoint start) {
        pollsSinceLaunch = 0;
        if (!transaction.mayDefer()) {
            transaction.notePlainLaunch();
            return NOT_TAKEN;
        }
        if (owner == Parallel.class) {
            return "on".equals(name) ? Parallel.on((String) arguments[0]) : takeLoop(name, arguments, start);
        }
        if (owner == OnDevices.class) {
            return arguments[0] instanceof ScopedCalls ? takeScoped(name, arguments, start) : NOT_TAKEN;
        }
        if (owner == Arrays.class || owner == System.class) {
            return takeBulk(Bulk.of(name, arguments), start);
        }
        return add(transaction.claim().defer(arguments), start) ? arguments[0] : NOT_TAKEN;
    }

    @Override
    public boolean repeat(Savepoint start) {
        Deferred earlier = transaction.pendingLike(start);
        earlier = earlier != null ? earlier : Repeat.find(start);
        if (earlier == null || !transaction.mayDefer()) {
            return false;
        }
        pollsSinceLaunch = 0;
        transaction.add(earlier, start);
        sweepIfDue(null);
        return true;
    }

    @Override
    public void forEachSavepoint(Consumer<Savepoint> use) {
        transaction.forEachSavepoint(use);
    }

    @Override
    public Object bind(LambdaSite site, Object[] captures, Savepoint start) throws Throwable {
        long late = 0;
        for (int index = 0; index < captures.length; index++) {
            if (captures[index] instanceof Lazy) {
                // A long may be a size or an index, which the proofs of a launch must know.
                if (((Lazy) captures[index]).type == 'J' || index >= Long.SIZE) {
                    return null;
                }
                late |= 1L << index;
            }
        }
        MethodHandle constructor = LateCaptures.constructorFor(site, late);
        if (constructor == null || !transaction.mayDefer()) {
            return null;
        }
        for (int index = 0; index < captures.length; index++) {
            if (captures[index] instanceof Lazy) {
                captures[index] = evaluate((Lazy) captures[index], start);
                if (captures[index] == null) {
                    return null;
                }
            }
        }
        return constructor.invokeExact(captures);
    }

    @Override
    public boolean storeLater(Object array, int index, Promise value, Savepoint start) {
        return transaction.mayDefer() && !BatchQueue.isResident(array)
                && add(LoopLaunch.exact(1, ((Lazy) value).storeIn(array, index)), start);
    }

    @Override
    public Object cloneLater(Object array, Savepoint start) {
        if (!transaction.mayDefer() || !isHeld(array)) {
            return null;
        }
        int length = Array.getLength(array);
        Object clone = newArray(array.getClass().getComponentType(), length);
        return takeBulk(Bulk.of("arraycopy", new Object[] {array, 0, clone, 0, length}), start) == null ? clone : null;
    }

    @Override
    public Promise combine(String operation, char type, Object[] operands) {
        return Lazy.of(operation, type, operands);
    }

    @Override
    public Object force(Promise promise) {
        ((Lazy) promise).forEachCell(elements::fetch);
        return ((Lazy) promise).box();
    }

    @Override
    public Object beforeLoad(Object array, int index) {
        return elements.beforeLoad(array, index);
    }

    @Override
    public void beforeStore(Object array, int index) {
        elements.beforeStore(array, index);
    }

    @Override
    public void beforeStore() {
        transaction.submit();
    }

    @Override
    public Object newArray(Class<?> element, int length) {
        sweepIfDue(null);
        Object array = Array.newInstance(element, length);
        made(array);
        return array;
    }

    @Override
    public void made(Object object) {
        transaction.scratch.add(object);
    }

    @Override
    public boolean isCrowded() {
        return transaction.scratch.needsRelease();
    }

    @Override
    public void escapes(Object object) {
        transaction.scratch.noteEscape(object);
    }

    @Override
    public void beforeClock() {
        transaction.await("reads the clock");
    }

    @Override
    public void release(String reason) {
        transaction.release(reason);
    }

    @Override
    public void noteLeftToJvm(String reason) {
        transaction.note("is left to the JVM, since it " + reason);
    }

    @Override
    public void noteSlowLoop(Class<?> owner, String place) {
        transaction.note("has a long loop that is interpreted, beside its method's launches");
        if (Warnings.isFirst(owner, place)) {
            Warnings.give(new Diagnostic(Codes.SLOW_SERIAL_LOOP, Diagnostic.Stage.LAUNCH, "the loop at " + place
                    + " runs long, and a batch has to interpret it, which is slow",
                    "Move the loop into a method of its own, which the JVM then runs at its full speed."));
        }
    }

    @Override
    public long poll() {
        if (transaction.isAwaited()) {
            interpreter.leave("holds up another thread");
        }
        if (isCrowded()) {
            interpreter.leave("has stored or allocated much");
        }
        if (++pollsSinceLaunch > 1) {
            transaction.catchUp(pollsSinceLaunch % POLLS_TO_WAIT == 0);
        }
        mostBytes = Math.max(mostBytes, transaction.bytesOnDevice());
        return mostBytes / BYTES_FOR_INSTRUCTION;
    }

    @Override
    public long launchesOfProcess() {
        return Counters.launches();
    }

    private Throwable interpret(Runnable code) {
        String place = report.isWanted() ? Stacks.placeOfCall() : null;
        Supplier<String> outer = Stacks.swapInterpreted(interpreter::place);
        try (transaction) {
            return interpreter.run(code);
        } finally {
            Stacks.swapInterpreted(outer);
            if (report.isWanted()) {
                report.finish(place);
            }
        }
    }

    private Object takeScoped(String name, Object[] arguments, Savepoint start) {
        DeviceScope outer = DeviceScope.swap(((ScopedCalls) arguments[0]).scope);
        try {
            return takeLoop(name, Arrays.copyOfRange(arguments, 1, arguments.length), start);
        } finally {
            DeviceScope.swap(outer);
        }
    }

    private Object takeLoop(String name, Object[] arguments, Savepoint start) {
        if (!"forEach".equals(name) && Primitives.NAMES.contains(name)) {
            return takePipeline(Primitives.of(name, arguments), start);
        }
        double items = 1;
        for (Object argument : arguments) {
            int size = argument instanceof Integer ? (Integer) argument : 1;
            if (argument == null || size < 0) {
                return NOT_TAKEN;
            }
            items *= size;
        }
        if (items == 0) {
            return LoopLaunch.skip(name, arguments);
        }
        LoopLaunch launch = items < Long.MAX_VALUE / 4
                ? LoopLaunch.of(name, arguments, transaction.partials, transaction.scratch.cells) : null;
        if (!add(launch, start)) {
            return NOT_TAKEN;
        }
        Object result = launch.result();
        if (result != null) {
            transaction.scratch.add(result);
        } else {
            Repeat.note(transaction, start, launch);
        }
        sweepIfDue(result);
        return result == null ? null : Lazy.cellOf(result);
    }

    /** A filter's count and a reduction's object are no promises, so those two wait for the device. */
    private Object takePipeline(Pipeline<?> pipeline, Savepoint start) {
        if (pipeline == null) {
            return NOT_TAKEN;
        }
        PipelineLaunch launch = new PipelineLaunch(pipeline, transaction.workspace);
        if (launch.items() > 0) {
            if (!add(launch, start)) {
                return NOT_TAKEN;
            }
            transaction.submit();
            // It has run even if its result is an exception.
            interpreter.pin();
        }
        Object result = launch.result();
        if (result != null && launch.items() > 0) {
            transaction.note("waits for the device, since it needs the result of a filter or a reduction");
        }
        return result;
    }

    /** A resident array's copy is for the program to send, so Java's own must change. */
    private Object takeBulk(Bulk bulk, Savepoint start) {
        boolean gains = bulk != null && bulk.size >= FEWEST_IN_BULK && (isHeld(bulk.source) || isHeld(bulk.target))
                && !BatchQueue.isResident(bulk.source) && !BatchQueue.isResident(bulk.target);
        return gains && add(LoopLaunch.exact(bulk.size, bulk.body), start) ? null : NOT_TAKEN;
    }

    private boolean isHeld(Object array) {
        BatchQueue.Whereabouts where = transaction.locate(array, 0);
        return where == BatchQueue.Whereabouts.COPY || where == BatchQueue.Whereabouts.RESULT;
    }

    /** A cell in which the device will have the expression's value; or null. */
    private Lazy.Cell evaluate(Lazy expression, Savepoint start) {
        if (expression instanceof Lazy.Cell) {
            return (Lazy.Cell) expression;
        }
        if (expression.evaluated != null && expression.evaluatedAfter == interpreter.rewinds()) {
            return expression.evaluated;
        }
        Object value = transaction.scratch.cells.apply(double.class);
        if (!add(LoopLaunch.calculating(value, expression.storeIn(value, 0)), start)) {
            return null;
        }
        transaction.scratch.add(value);
        expression.evaluated = Lazy.cellOf(value);
        expression.evaluatedAfter = interpreter.rewinds();
        return expression.evaluated;
    }

    private boolean add(Deferred launch, Savepoint start) {
        if (launch == null || launch.device() == null) {
            return false;
        }
        transaction.add(launch, start);
        return true;
    }

    private void sweepIfDue(Object kept) {
        if (transaction.scratch.needsSweep()) {
            transaction.sweep(kept);
        }
    }

    /** The code may throw a checked exception in languages other than Java. */
    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void raise(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
