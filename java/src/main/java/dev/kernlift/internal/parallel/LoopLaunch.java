package dev.kernlift.internal.parallel;

import dev.kernlift.Parallel;
import dev.kernlift.internal.chain.DefaultRoute;
import dev.kernlift.internal.chain.Deferred;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.launch.BatchQueue;
import dev.kernlift.internal.launch.BatchQueue.Proof;
import dev.kernlift.internal.launch.BatchQueue.Role;
import dev.kernlift.internal.launch.Estimate;
import dev.kernlift.internal.launch.Launch;
import dev.kernlift.internal.launch.Outcome;
import dev.kernlift.internal.settings.Settings;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;

/** A call of {@code Parallel} that a batch has put off. All rounds of a reduction run on the device. */
public final class LoopLaunch implements Deferred {
    final Loop loop;
    final LoopCall call;
    /** As {@link Loop#range}. */
    final int[] range;
    /** Whether it is the batch's own arithmetic, which fast math must not change. */
    final boolean isExact;
    final DeviceInfo device;
    final long items;
    /** What {@link Fusion} knows of it by itself, or null if that has not been looked up. */
    Fusion.Verdict alone;
    /** Null unless it is a reduction. */
    private final Partials partials;
    private final Object result;
    /** A launch of the batch's own arithmetic that the last round has taken in, or null. */
    private LoopLaunch sequel;

    private LoopLaunch(Loop loop, Partials partials, boolean isExact, Object result) {
        this.loop = loop;
        this.partials = partials;
        this.isExact = isExact;
        call = new LoopCall(loop);
        device = call.deviceForQueueing();
        range = loop.range();
        items = loop instanceof Fold ? ((Fold) loop).round.count : Loop.itemsOf(range);
        this.result = result;
    }

    /**
     * The launch for a method of {@code Parallel}, with its boxed arguments. Its device is null if it cannot be queued.
     * Needs: positive sizes, and no function that is null.
     *
     * @param cells gives an array of one element of some type, which nothing else uses
     */
    public static LoopLaunch of(
            String method, Object[] arguments, Partials partials, Function<Class<?>, Object> cells) {
        Loop loop = loopOf(method, arguments);
        return loop instanceof Fold ? new LoopLaunch(loop, partials, false, cells.apply(((Fold) loop).resultType()))
                : new LoopLaunch(loop, null, false, null);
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
        return new LoopLaunch(new Each1(size, body), null, true, null);
    }

    /** One work item of Kernlift's own, which stores to an unused array of one element and to nothing else. */
    public static LoopLaunch calculating(Object result, IntConsumer body) {
        return new LoopLaunch(new Each1(1, body), null, true, result);
    }

    @Override
    public boolean mayJoin(Deferred other) {
        if (!(other instanceof LoopLaunch) || loop instanceof Fold) {
            return false;
        }
        LoopLaunch next = (LoopLaunch) other;
        return items == next.items || items <= Fusion.SMALL && next.items <= Fusion.SMALL;
    }

    /** A reduction's last round can go on with the batch's own arithmetic. */
    @Override
    public boolean absorb(Deferred other) {
        LoopLaunch next = other instanceof LoopLaunch ? (LoopLaunch) other : null;
        boolean can = next != null && next.isExact && next.result != null && sequel == null && next.device == device
                && loop instanceof Fold && ((Fold) loop).isBuiltIn && items > Round.GROUP
                && device.hasDoubles() && !device.hasBrokenDoubles()
                && Settings.get().isEnabled(Settings.Optimisation.FUSE_REDUCTIONS);
        sequel = can ? next : sequel;
        return can;
    }

    /** Whether it is a {@code forEach} of the user's, which a batch may queue any number of times. */
    public boolean isRepeatable() {
        return !isExact && result == null;
    }

    /** Whether the same call, made now by this thread, would go to the same device. */
    public boolean isCurrent() {
        return call.route == DefaultRoute.get() && call.deviceForQueueing() == device;
    }

    /** Says that it serves for another call. */
    public void countRepeat() {
        call.site.lateSettings.countLaunch();
    }

    /** The array of one element in which the device leaves the result of a reduction or a calculation; else null. */
    public Object result() {
        return result;
    }

    @Override
    public DeviceInfo device() {
        return device;
    }

    @Override
    public long items() {
        return items;
    }

    @Override
    public Outcome enqueue(BatchQueue queue, int ticket) {
        Outcome whole = enqueueInOneGroup(queue, ticket);
        return whole != null ? whole : enqueueRounds(queue, ticket, loop, call.site.programsOf(loop), Proof.NONE);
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

    /** Queues a chain that ends with this launch, and then any later rounds. Null if it is not provably the same. */
    Outcome enqueueChain(BatchQueue queue, int ticket, Loop chain, long programs) {
        // The queue proves work items independent, and a reduction's may each take several indices.
        if (chain instanceof Fold && ((Fold) chain).round.depth > 1) {
            Fold flat = ((Fold) chain).withOneTermEach();
            flat.storeIn(result);
            if (!Estimate.hasIndependentItems(flat, programs, device, new Launch(flat.range(), Loop.onesFor(range)))) {
                return null;
            }
        }
        return enqueueRounds(queue, ticket, chain, programs, Proof.INDEPENDENCE);
    }

    /** Queues all rounds of a small reduction as one launch. Null if it is no such one, or the queue refuses that. */
    private Outcome enqueueInOneGroup(BatchQueue queue, int ticket) {
        boolean fits = loop instanceof Fold && LastRound.fitsOneGroup((Fold) loop, device)
                && call.site.inGroupsOn(loop, device) != null
                && Settings.get().isEnabled(Settings.Optimisation.FUSE_REDUCTIONS);
        long programs = fits ? Fusion.programsInOneGroup(this) : 0;
        Outcome outcome = programs == 0 ? null : enqueueLast(queue, ticket,
                LastRound.ofAll((Fold) loop, result, sequelBody()), programs, Proof.NO_FAULT);
        return outcome != null && outcome.status() == Outcome.Status.DONE ? outcome : null;
    }

    private Outcome enqueueRounds(BatchQueue queue, int ticket, Loop first, long programs, Proof proof) {
        Fold grouped = call.site.inGroupsOn(first, device);
        Outcome outcome = grouped == null ? null : enqueueFirst(queue, ticket, grouped, programs, proof);
        boolean hasGroups = outcome != null && outcome.status() == Outcome.Status.DONE;
        if (!hasGroups) {
            outcome = enqueueFirst(queue, ticket, first, programs, proof);
        }
        if (outcome.status() == Outcome.Status.DONE && first instanceof Fold) {
            enqueueAfter(queue, ticket, hasGroups ? grouped : (Fold) first, hasGroups);
        }
        return outcome;
    }

    private Outcome enqueueFirst(BatchQueue queue, int ticket, Loop first, long programs, Proof proof) {
        giveArrayTo(first);
        Object scratch = first instanceof Fold ? ((Fold) first).results() : result;
        Role role = proof == Proof.NONE && scratch == null ? Role.PLAIN : new Role(proof, scratch, null);
        return queue.enqueue(first, programs, launchOf(first), ticket, role);
    }

    private Outcome enqueueLast(BatchQueue queue, int ticket, LastRound last, long programs, Proof proof) {
        Role role = new Role(proof, result, sequel == null ? null : sequel.result);
        return queue.enqueue(last, programs, last.launch(), ticket, role);
    }

    private IntConsumer sequelBody() {
        return sequel == null ? null : (IntConsumer) sequel.loop.body();
    }

    private void enqueueAfter(BatchQueue queue, int ticket, Fold earlier, boolean hasGroups) {
        if (isLast(earlier)) {
            if (sequel != null) {
                require(queue, sequel.enqueue(queue, ticket));
            }
            return;
        }
        if (earlier.isBuiltIn && earlier.stored.next().items() == 1) {
            LastRound last = LastRound.after(earlier, hasGroups, result, sequelBody());
            // A device with little local memory refuses it.
            if (enqueueLast(queue, ticket, last, LastRound.programs(), Proof.NONE).status() == Outcome.Status.DONE) {
                return;
            }
        }
        Fold next = earlier.following();
        giveArrayTo(next);
        Site site = Site.of(next);
        Role role = new Role(Proof.NONE, next.results(), null);
        require(queue, queue.enqueue(next, site.programsOf(next), site.launchOf(next), ticket, role));
        enqueueAfter(queue, ticket, next, hasGroups);
    }

    /** The terms may have stored something, so they cannot be worked out again from here. */
    private static void require(BatchQueue queue, Outcome later) {
        if (later.status() != Outcome.Status.DONE) {
            throw queue.abandon(later.diagnostics());
        }
    }

    /** Gives a round of this reduction the array for its results. Any other loop needs none. */
    void giveArrayTo(Loop round) {
        if (round instanceof Fold) {
            ((Fold) round).storeIn(isLast(round) ? result : partials.arrayFor((Fold) round));
        }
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
