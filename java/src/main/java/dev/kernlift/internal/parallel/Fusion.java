package dev.kernlift.internal.parallel;

import dev.kernlift.internal.chain.Deferred;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.launch.DeviceBinding;
import dev.kernlift.internal.launch.Estimate;
import dev.kernlift.internal.launch.Launch;
import dev.kernlift.internal.settings.Settings;
import dev.kernlift.internal.settings.Settings.Optimisation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Finds neighbouring launches of a batch that can run as one. A fused launch is an ordinary kernel that calls their
 * bodies, so the translator's own analysis says whether it is the same, and its cost model whether it is faster. What
 * is remembered here only spares asking again: the device's queue checks each fused launch for itself.
 */
public final class Fusion {
    /** A launch of at most so many work items leaves most of a GPU idle. */
    public static final int SMALL = 1 << 14;
    /** The most different launches in one. */
    public static final int MOST_MEMBERS = 8;

    private static final int FEWEST_REPETITIONS = 4;
    /** In seconds. A launch that takes longer in one group has little to gain, and the whole could not be stopped. */
    private static final double LONGEST_STAGE = 30e-6;
    /** The turns of a body's own loop mostly wait for one another. */
    private static final int SLOWER_IN_LOOPS = 8;
    private static final int MOST_VERDICTS = 64;
    /** In launches. Asking again takes as long as some hundred of them. */
    private static final long FIRST_APPEAL = 4096;
    /** So many items take about as long as a launch itself. */
    private static final int ITEMS_IN_LAUNCH = 1 << 16;

    /** What is known of a sequence of launches, of about the same sizes. Threads may race, since it is only a hint. */
    static final class Verdict {
        /** Of the kernel that does all its work in one launch, or 0. */
        volatile long programs;
        /** Tells it from the others that go on from the same sequence, which are {@link #older}. */
        private final long key;
        private final Verdict older;
        /** The sequence without its last launch. */
        private final Verdict shorter;
        /** The newest of the sequences that go on from this one, or null. */
        private volatile Verdict longer;
        private volatile boolean isAsked;
        /** Null if the launches cannot run as one. */
        private volatile Estimate estimate;
        /** Of a chain, how its last launch joins it. */
        private Optimisation kind;
        /** What has gone by while it was refused, in launches. */
        private long waited;
        private long patience = FIRST_APPEAL;

        Verdict(long key, Verdict shorter, Verdict older) {
            this.shorter = shorter;
            this.key = key;
            this.older = older;
        }

        /** A refusal may rest on the arrays' contents or places, so it is questioned again, ever more seldom. */
        private boolean isDue(LoopLaunch last) {
            if (!isAsked || estimate != null) {
                return !isAsked;
            }
            waited += 1 + last.items / ITEMS_IN_LAUNCH;
            if (waited < patience) {
                return false;
            }
            patience = 2 * waited;
            return true;
        }

        void noteRefusal() {
            estimate = null;
        }

        /** The sequence that goes on with this launch. */
        private Verdict then(LoopLaunch launch, int manner) {
            long size = Long.numberOfLeadingZeros(launch.items);
            long place = launch.call.site.number << Byte.SIZE | launch.device.index();
            long wanted = (place << Byte.SIZE | size) << 2 | manner;
            Verdict newest = longer;
            int count = 0;
            for (Verdict each = newest; each != null; each = each.older, count++) {
                if (each.key == wanted) {
                    return each;
                }
            }
            newest = new Verdict(wanted, this, count > MOST_VERDICTS ? null : newest);
            longer = newest;
            return newest;
        }
    }

    private final Deferred[] launches;
    private final int start;
    private final int end;

    private Fusion(Deferred[] launches, int start, int end) {
        this.launches = launches;
        this.start = start;
        this.end = end;
    }

    /** A launch for the first two or more in a span of these, or null. Needs: all are for one device. */
    public static Fused find(Deferred[] launches, int start, int end) {
        if (end - start < 2 || !(launches[start] instanceof LoopLaunch && launches[start + 1] instanceof LoopLaunch)) {
            return null;
        }
        Fusion fusion = new Fusion(launches, start, end);
        boolean mayRepeat = end - start >= FEWEST_REPETITIONS && Settings.get().isEnabled(Optimisation.FUSE_LOOPS);
        Fused repetition = mayRepeat ? fusion.findRepetition() : null;
        return repetition != null ? repetition : fusion.findChain();
    }

    /** For {@link LastRound#ofAll} with this reduction; 0 if one group would be slow over its terms. */
    static long programsInOneGroup(LoopLaunch reduction) {
        Verdict verdict = alone(reduction);
        Estimate known = verdict.estimate;
        // One loop is the round's own. The lengths of any others may have changed since the estimate.
        if (known == null || known.loops > 1 || known.secondsInOneGroup > known.seconds) {
            return 0;
        }
        if (verdict.programs == 0) {
            verdict.programs = programsOf(LastRound.class, new LoopLaunch[] {reduction});
        }
        return verdict.programs;
    }

    private LoopLaunch at(int offset) {
        Deferred launch = start + offset < end ? launches[start + offset] : null;
        return launch instanceof LoopLaunch ? (LoopLaunch) launch : null;
    }

    private LoopLaunch[] first(int count) {
        LoopLaunch[] members = new LoopLaunch[count];
        System.arraycopy(launches, start, members, 0, count);
        return members;
    }

    private static Verdict alone(LoopLaunch launch) {
        if (launch.alone == null) {
            launch.alone = launch.call.site.verdicts.then(launch, 0);
        }
        if (launch.alone.isDue(launch)) {
            askAlone(launch, launch.alone);
        }
        return launch.alone;
    }

    private static void askAlone(LoopLaunch launch, Verdict verdict) {
        launch.giveArrayTo(launch.loop);
        verdict.estimate = Estimate.of(
                launch.loop, launch.call.site.programsOf(launch.loop), launch.device, launch.launchOf(launch.loop));
        verdict.isAsked = true;
    }

    /** Finds out whether the members can run as one chain that takes at most so many seconds. */
    private static void askTogether(LoopLaunch[] members, double seconds, Verdict verdict) {
        LoopLaunch last = members[members.length - 1];
        Loop loop = chainOf(members);
        last.giveArrayTo(loop);
        verdict.programs = programsOf(loop.getClass(), members);
        Estimate fused = Estimate.of(loop, verdict.programs, last.device, last.launchOf(loop));
        verdict.estimate = fused != null && fused.isIndependent && fused.seconds <= seconds ? fused : null;
        verdict.isAsked = true;
    }

    private static long programsOf(Class<?> kernel, LoopLaunch[] members) {
        List<Class<?>> classes = new ArrayList<>(List.of(kernel, Both.class));
        for (LoopLaunch member : members) {
            classes.add(member.loop.body().getClass());
        }
        Object operator = members[members.length - 1].loop.operator();
        classes.add(operator == null ? kernel : operator.getClass());
        return DeviceBinding.programsOf(classes.toArray(new Class<?>[0]));
    }

    /** Takes in one launch after another, for as long as the whole stays independent and gains. */
    private Fused findChain() {
        Settings settings = Settings.get();
        // Of the chain so far, from its second launch on.
        Verdict longest = null;
        LoopLaunch first = at(0);
        LoopLaunch last = first;
        long largest = first.items;
        int period = 0;
        int count = 1;
        for (; count < MOST_MEMBERS; count++) {
            LoopLaunch added = at(count);
            if (added == null || !fits(last, added, largest)) {
                break;
            }
            Verdict shorter = count == 1 ? alone(first) : longest;
            Estimate before = shorter.estimate;
            Estimate own = before == null ? null : alone(added).estimate;
            Optimisation kind = own == null ? null : kindOf(last, added, before.loops + own.loops > 0);
            if (kind == null || !settings.isEnabled(kind) || scattersRows(before, added)) {
                break;
            }
            Verdict verdict = shorter.then(added, kind == Optimisation.FUSE_SIBLINGS ? 1 : 0);
            if (verdict.isDue(added)) {
                askTogether(first(count + 1), before.seconds + own.seconds, verdict);
            }
            if (verdict.estimate == null) {
                break;
            }
            verdict.kind = kind;
            longest = verdict;
            period = period == 0 && added.call.site == first.call.site ? count : period;
            largest = added.items > largest ? added.items : largest;
            last = added;
        }
        // The turns of a loop are taken in ones, twos, fours or eights, since each length is another build.
        for (int most = period == 0 ? count : period * Integer.highestOneBit(count / period); count > most; count--) {
            longest = longest.shorter;
        }
        if (count < 2) {
            return null;
        }
        LoopLaunch[] members = first(count);
        return new Fused(count, mannerOf(longest.kind), members, longest, chainOf(members), null);
    }

    /** Whether a launch has a range that suits a chain, whose largest launch has so many items. */
    private static boolean fits(LoopLaunch last, LoopLaunch added, long largest) {
        if (!last.mayJoin(added)) {
            return false;
        }
        if (last.loop instanceof Each1) {
            return added.loop instanceof Each1 || added.loop instanceof Fold && added.items >= largest;
        }
        return last.loop.getClass() == added.loop.getClass() && Arrays.equals(last.range, added.range);
    }

    /**
     * Whether loops whose lengths only the data tell would go into a reduction whose work items each take many terms. A
     * GPU then works all over a sparse matrix at once, and its caches lose what neighbouring rows have in common.
     */
    private static boolean scattersRows(Estimate chain, LoopLaunch added) {
        return chain.secondsInOneGroup == Double.POSITIVE_INFINITY && added.device.type() != DeviceInfo.Type.CPU
                && added.loop instanceof Fold && ((Fold) added.loop).round.depth > 1;
    }

    private static Optimisation kindOf(LoopLaunch last, LoopLaunch added, boolean hasLoops) {
        if (added.loop instanceof Fold) {
            return Optimisation.FUSE_REDUCTIONS;
        }
        return added.items != last.items ? Optimisation.FUSE_SIBLINGS
                : hasLoops ? Optimisation.FUSE_EPILOGUES : Optimisation.FUSE_CHAINS;
    }

    private static String mannerOf(Optimisation kind) {
        return kind == Optimisation.FUSE_REDUCTIONS ? "inside the reduction"
                : kind == Optimisation.FUSE_SIBLINGS ? "side by side" : "one after another in each work item";
    }

    private static Loop chainOf(LoopLaunch[] members) {
        long items = 0;
        for (LoopLaunch member : members) {
            items = member.items > items ? member.items : items;
        }
        Loop widest = null;
        Object body = null;
        for (LoopLaunch member : members) {
            boolean isShort = member.items < items;
            Object own = isShort ? new Both.Below((int) member.items, member.loop.body()) : member.loop.body();
            body = body == null ? own : new Both(body, own);
            widest = isShort ? widest : member.loop;
        }
        return widest.withBody(body);
    }

    /** Finds the shortest run of small launches that comes again and again with the same arguments. */
    private Fused findRepetition() {
        for (int period = 1; period <= MOST_MEMBERS && isStage(at(period - 1)); period++) {
            if (timesOf(period, FEWEST_REPETITIONS) == FEWEST_REPETITIONS) {
                return repetitionOf(first(period));
            }
        }
        return null;
    }

    /** How often the first so many launches come in a row, up to a limit. */
    private int timesOf(int period, int most) {
        int same = 0;
        for (int next = start + period; next < end && 1 + same / period < most; next++, same++) {
            if (launches[next] != launches[next - period] && !areAlike(at(same), at(period + same))) {
                break;
            }
        }
        return 1 + same / period;
    }

    private static boolean isStage(LoopLaunch launch) {
        return launch != null && launch.items <= SMALL
                && (launch.loop instanceof Each1 || launch.loop instanceof Each2);
    }

    private static boolean areAlike(LoopLaunch one, LoopLaunch other) {
        return other != null && one.call.site == other.call.site && Arrays.equals(one.range, other.range)
                && one.call.site.areAlike(one.loop.body(), other.loop.body());
    }

    private Fused repetitionOf(LoopLaunch[] members) {
        Verdict verdict = members[0].call.site.verdicts;
        for (LoopLaunch member : members) {
            verdict = verdict.then(member, 2);
        }
        if (verdict.isAsked && verdict.estimate == null || !isQuickInOneGroup(members)) {
            return null;
        }
        // The lengths of a body's own loops may have changed, and one group would be far slower than the device.
        for (LoopLaunch member : members) {
            Estimate known = alone(member).estimate;
            if (known != null && known.loops > 0) {
                askAlone(member, alone(member));
            }
        }
        if (!isQuickInOneGroup(members)) {
            return null;
        }
        if (!verdict.isAsked) {
            verdict.programs = programsOf(Repetition.class, members);
            verdict.estimate = alone(members[0]).estimate;
            verdict.isAsked = true;
        }
        int times = timesOf(members.length, Integer.MAX_VALUE);
        DeviceInfo device = members[0].device;
        int[] width = {device.type() == DeviceInfo.Type.CPU ? 1 : Math.min(Round.GROUP, device.maxGroupSize())};
        return new Fused(times * members.length, "as one work group that loops", members, verdict,
                new Repetition(members, times, width[0]), new Launch(width, width).localIsDerived(false).exact());
    }

    private static boolean isQuickInOneGroup(LoopLaunch[] members) {
        double gain = 0;
        for (LoopLaunch member : members) {
            Estimate estimate = alone(member).estimate;
            double inGroup = estimate == null ? Double.POSITIVE_INFINITY
                    : estimate.secondsInOneGroup * (estimate.loops > 0 ? SLOWER_IN_LOOPS : 1);
            if (inGroup > LONGEST_STAGE) {
                return false;
            }
            gain += estimate.seconds - inGroup;
        }
        return gain > 0;
    }
}
