package dev.kernlift.internal.parallel;

import dev.kernlift.Parallel;
import dev.kernlift.internal.chain.Deferred;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.launch.BatchQueue;
import dev.kernlift.internal.launch.Launch;
import dev.kernlift.internal.launch.Outcome;
import java.lang.reflect.Array;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;

/** A call of {@code Parallel} that a batch has put off. All rounds of a reduction run on the device. */
public final class LoopLaunch implements Deferred {
    final Loop loop;
    final LoopCall call;
    /** Whether it is the batch's own arithmetic, which fast math must not change. */
    final boolean isExact;
    private final DeviceInfo device;
    private final Partials partials;
    private final Object result;

    private LoopLaunch(Loop loop, Partials partials, boolean isExact) {
        this.loop = loop;
        this.partials = partials;
        this.isExact = isExact;
        call = new LoopCall(loop);
        device = call.deviceForQueueing();
        result = loop instanceof Fold ? Array.newInstance(((Fold) loop).resultType(), 1) : null;
    }

    /**
     * The launch for a method of {@code Parallel}, with its boxed arguments. Its device is null if it cannot be queued.
     * Needs: positive sizes, and no function that is null.
     */
    public static LoopLaunch of(String method, Object[] arguments, Partials partials) {
        return new LoopLaunch(loopOf(method, arguments), partials, false);
    }

    /** Does what such a method does where a size is 0, and gives its boxed result. */
    public static Object skip(String method, Object[] arguments) {
        Call.skip();
        Object[] one = arguments.clone();
        one[0] = 1;
        return "forEach".equals(method) ? null : ((Fold) loopOf(method, one)).identity();
    }

    /** A loop of Kernlift's own. */
    public static LoopLaunch exact(int size, IntConsumer body) {
        return new LoopLaunch(new Each1(size, body), null, true);
    }

    /** For a reduction, the array of one element in which the device leaves its result; else null. */
    public Object result() {
        return result;
    }

    @Override
    public DeviceInfo device() {
        return device;
    }

    @Override
    public long items() {
        return loop instanceof Fold ? ((Fold) loop).round.count : Loop.gridOf(loop.range()).items();
    }

    @Override
    public Outcome enqueue(BatchQueue queue, int ticket) {
        Fold grouped = call.inGroupsOn(device);
        Outcome outcome = grouped == null ? null : enqueue(queue, ticket, grouped, call.site.programsOf(loop), false);
        return outcome != null && outcome.status() == Outcome.Status.DONE
                ? outcome : enqueue(queue, ticket, loop, call.site.programsOf(loop), false);
    }

    @Override
    public void conclude(Outcome outcome) {
        call.conclude(outcome);
    }

    @Override
    public String explain() {
        StringBuilder text = new StringBuilder();
        if (!isExact) {
            call.explain(text);
        }
        return text.toString();
    }

    @Override
    public Object code() {
        return call.site;
    }

    /** Queues a loop that stands for this one, and then any later rounds. */
    Outcome enqueue(BatchQueue queue, int ticket, Loop first, long programs, boolean isFused) {
        Outcome outcome = queue.enqueue(ready(first), programs, launchOf(first), ticket, isFused);
        for (Loop last = first; outcome.status() == Outcome.Status.DONE && last instanceof Fold && !isLast(last);) {
            last = ((Fold) last).following();
            Site site = Site.of(last);
            Outcome later = queue.enqueue(ready(last), site.programsOf(last), site.launchOf(last), ticket, false);
            if (later.status() != Outcome.Status.DONE) {
                // The terms may have stored something, so they cannot be worked out again from here.
                throw queue.abandon(later.diagnostics());
            }
        }
        return outcome;
    }

    /** Gives a round of this reduction the array for its results. */
    Loop ready(Loop round) {
        if (round instanceof Fold) {
            ((Fold) round).storeIn(isLast(round) ? result : partials.arrayFor((Fold) round));
        }
        return round;
    }

    Launch launchOf(Loop other) {
        return isExact ? new Launch(other.range(), Loop.onesFor(other.range())).exact() : call.site.launchOf(other);
    }

    private static boolean isLast(Loop round) {
        return ((Fold) round).stored.items() == 1;
    }

    private static Loop loopOf(String method, Object[] arguments) {
        int size = (Integer) arguments[0];
        Object last = arguments[arguments.length - 1];
        switch (method) {
            case "sumLong": return builtIn(size, 0L, last, Long::sum);
            case "minLong": return builtIn(size, Long.MAX_VALUE, last, Math::min);
            case "maxLong": return builtIn(size, Long.MIN_VALUE, last, Math::max);
            case "sumDouble": return builtInOfDoubles(size, 0, last, Double::sum);
            case "minDouble": return builtInOfDoubles(size, Double.POSITIVE_INFINITY, last, Math::min);
            case "maxDouble": return builtInOfDoubles(size, Double.NEGATIVE_INFINITY, last, Math::max);
            case "reduceLong":
                return LongFold.first(
                        size, (Long) arguments[1], (IntToLongFunction) arguments[2], (LongBinaryOperator) last, false);
            case "reduceDouble":
                return DoubleFold.first(size, (Double) arguments[1], (IntToDoubleFunction) arguments[2],
                        (DoubleBinaryOperator) last, false);
            default:
                return arguments.length == 2 ? new Each1(size, (IntConsumer) last)
                        : arguments.length == 3 ? new Each2(size, (Integer) arguments[1], (Parallel.Body2) last)
                        : new Each3(size, (Integer) arguments[1], (Integer) arguments[2], (Parallel.Body3) last);
        }
    }

    private static Fold builtIn(int size, long identity, Object term, LongBinaryOperator operator) {
        return LongFold.first(size, identity, (IntToLongFunction) term, operator, true);
    }

    private static Fold builtInOfDoubles(int size, double identity, Object term, DoubleBinaryOperator operator) {
        return DoubleFold.first(size, identity, (IntToDoubleFunction) term, operator, true);
    }
}
