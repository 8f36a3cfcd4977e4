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
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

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

    /** What is known of a sequence of launches, of about the same sizes. Threads may race, since it is only a hint. */
    static final class Verdict {
        volatile long programs;
        private final Map<Long, Verdict> longer = new ConcurrentHashMap<>(2);
        private volatile boolean isAsked;
        /** Null if the launches cannot run as one. */
        private volatile Estimate estimate;

        void noteRefusal() {
            estimate = null;
        }

        /** The sequence that goes on with this launch. */
        private Verdict then(LoopLaunch launch, int manner) {
            long size = Long.numberOfLeadingZeros(launch.items());
            long place = launch.call.site.number << Byte.SIZE | launch.device().index();
            long key = (place << Byte.SIZE | size) << 2 | manner;
            if (longer.size() > MOST_VERDICTS) {
                longer.clear();
            }
            return longer.computeIfAbsent(key, absent -> new Verdict());
        }
    }

    private final List<? extends Deferred> launches;
    private final int start;

    private Fusion(List<? extends Deferred> launches, int start) {
        this.launches = launches;
        this.start = start;
    }

    /** A launch for two or more of these from some position on, or null. Needs: all are for one device. */
    public static Fused find(List<? extends Deferred> launches, int start) {
        Fusion fusion = new Fusion(launches, start);
        if (fusion.at(0) == null || fusion.at(1) == null) {
            return null;
        }
        Fused repetition = Settings.get().isEnabled(Optimisation.FUSE_LOOPS) ? fusion.findRepetition() : null;
        return repetition != null ? repetition : fusion.findChain();
    }

    /** Has the first of two neighbouring launches do the work of the second too, where that needs no proof. */
    public static boolean absorbs(Deferred first, Deferred second) {
        return first instanceof LoopLaunch && second instanceof LoopLaunch
                && ((LoopLaunch) first).absorb((LoopLaunch) second);
    }

    /** Whether the second of two neighbouring launches could ever join the first. */
    public static boolean mayJoin(Deferred first, Deferred second) {
        return first instanceof LoopLaunch && second instanceof LoopLaunch
                && !(((LoopLaunch) first).loop instanceof Fold)
                && (first.items() == second.items() || Math.max(first.items(), second.items()) <= SMALL);
    }

    private LoopLaunch at(int offset) {
        Deferred launch = start + offset < launches.size() ? launches.get(start + offset) : null;
        return launch instanceof LoopLaunch ? (LoopLaunch) launch : null;
    }

    private List<LoopLaunch> first(int count) {
        List<LoopLaunch> members = new ArrayList<>();
        while (members.size() < count) {
            members.add(at(members.size()));
        }
        return members;
    }

    private static Verdict alone(LoopLaunch launch) {
        Verdict verdict = launch.call.site.verdicts.then(launch, 0);
        if (!verdict.isAsked) {
            askAlone(launch, verdict);
        }
        return verdict;
    }

    private static void askAlone(LoopLaunch launch, Verdict verdict) {
        verdict.estimate = Estimate.of(launch.ready(launch.loop), launch.call.site.programsOf(launch.loop),
                launch.device(), launch.launchOf(launch.loop));
        verdict.isAsked = true;
    }

    private static long programsOf(Class<?> kernel, List<LoopLaunch> members) {
        List<Class<?>> classes = new ArrayList<>(List.of(kernel, Both.class));
        for (LoopLaunch member : members) {
            classes.add(member.loop.body().getClass());
        }
        Object operator = members.get(members.size() - 1).loop.operator();
        classes.add(operator == null ? kernel : operator.getClass());
        return DeviceBinding.programsOf(classes.toArray(new Class<?>[0]));
    }

    /** Takes in one launch after another, for as long as the whole stays independent and gains. */
    private Fused findChain() {
        List<Fused> chains = new ArrayList<>();
        Verdict verdict = null;
        int period = 0;
        for (int count = 2; count <= MOST_MEMBERS && at(count - 1) != null; count++) {
            LoopLaunch added = at(count - 1);
            if (!fits(count - 1)) {
                break;
            }
            verdict = count == 2 ? alone(at(0)) : verdict;
            Estimate before = verdict.estimate;
            Estimate own = before == null ? null : alone(added).estimate;
            Optimisation kind = own == null ? null : kindOf(count, before.hasLoops || own.hasLoops);
            if (kind == null || !Settings.get().isEnabled(kind)) {
                break;
            }
            verdict = verdict.then(added, kind == Optimisation.FUSE_SIBLINGS ? 1 : 0);
            List<LoopLaunch> members = first(count);
            Loop loop = chainOf(members);
            if (!verdict.isAsked) {
                verdict.programs = programsOf(loop.getClass(), members);
                Estimate fused = Estimate.of(added.ready(loop), verdict.programs, added.device(), added.launchOf(loop));
                boolean gains = fused != null && fused.isIndependent && fused.seconds <= before.seconds + own.seconds;
                verdict.estimate = gains ? fused : null;
                verdict.isAsked = true;
            }
            if (verdict.estimate == null) {
                break;
            }
            chains.add(new Fused(count, mannerOf(kind), members, verdict, loop, null));
            period = period == 0 && added.code() == at(0).code() ? count - 1 : period;
        }
        // The turns of a loop are taken in ones, twos, fours or eights, since each length is another build.
        int count = period == 0 ? chains.size() + 1 : period * Integer.highestOneBit((chains.size() + 1) / period);
        return count < 2 ? null : chains.get(count - 2);
    }

    /** Whether the launch at some position has a range that suits those before it. */
    private boolean fits(int offset) {
        LoopLaunch last = at(offset - 1);
        LoopLaunch added = at(offset);
        if (!mayJoin(last, added)) {
            return false;
        }
        if (added.loop instanceof Fold) {
            return last.loop instanceof Each1 && added.items() >= largest(first(offset));
        }
        return last.loop.getClass() == added.loop.getClass()
                && (last.loop instanceof Each1 || Arrays.equals(last.range, added.range));
    }

    private Optimisation kindOf(int count, boolean hasLoops) {
        if (at(count - 1).loop instanceof Fold) {
            return Optimisation.FUSE_REDUCTIONS;
        }
        return at(count - 1).items() != at(count - 2).items() ? Optimisation.FUSE_SIBLINGS
                : hasLoops ? Optimisation.FUSE_EPILOGUES : Optimisation.FUSE_CHAINS;
    }

    private static String mannerOf(Optimisation kind) {
        return kind == Optimisation.FUSE_REDUCTIONS ? "inside the reduction"
                : kind == Optimisation.FUSE_SIBLINGS ? "side by side" : "one after another in each work item";
    }

    private static long largest(List<LoopLaunch> members) {
        long items = 0;
        for (LoopLaunch member : members) {
            items = Math.max(items, member.items());
        }
        return items;
    }

    private static Loop chainOf(List<LoopLaunch> members) {
        long items = largest(members);
        Loop widest = null;
        Object body = null;
        for (LoopLaunch member : members) {
            boolean isShort = member.items() < items;
            Object own = isShort ? new Both.Below((int) member.items(), member.loop.body()) : member.loop.body();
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
        while (1 + same / period < most && at(period + same) != null && areAlike(at(same), at(period + same))) {
            same++;
        }
        return 1 + same / period;
    }

    private static boolean isStage(LoopLaunch launch) {
        return launch != null && launch.items() <= SMALL
                && (launch.loop instanceof Each1 || launch.loop instanceof Each2);
    }

    private static boolean areAlike(LoopLaunch one, LoopLaunch other) {
        return one == other || one.code() == other.code() && Arrays.equals(one.range, other.range)
                && one.call.site.areAlike(one.loop.body(), other.loop.body());
    }

    private Fused repetitionOf(List<LoopLaunch> members) {
        Verdict verdict = members.get(0).call.site.verdicts;
        for (LoopLaunch member : members) {
            verdict = verdict.then(member, 2);
        }
        if (verdict.isAsked && verdict.estimate == null || !isQuickInOneGroup(members)) {
            return null;
        }
        // The lengths of a body's own loops may have changed, and one group would be far slower than the device.
        for (LoopLaunch member : members) {
            Estimate known = alone(member).estimate;
            if (known != null && known.hasLoops) {
                askAlone(member, alone(member));
            }
        }
        if (!isQuickInOneGroup(members)) {
            return null;
        }
        if (!verdict.isAsked) {
            verdict.programs = programsOf(Repetition.class, members);
            verdict.estimate = alone(members.get(0)).estimate;
            verdict.isAsked = true;
        }
        int times = timesOf(members.size(), Integer.MAX_VALUE);
        DeviceInfo device = members.get(0).device();
        int[] width = {device.type() == DeviceInfo.Type.CPU ? 1 : Math.min(Round.GROUP, device.maxGroupSize())};
        return new Fused(times * members.size(), "as one work group that loops", members, verdict,
                new Repetition(members, times, width[0]), new Launch(width, width).localIsDerived(false).exact());
    }

    private static boolean isQuickInOneGroup(List<LoopLaunch> members) {
        double gain = 0;
        for (LoopLaunch member : members) {
            Estimate estimate = alone(member).estimate;
            double inGroup = estimate == null ? Double.POSITIVE_INFINITY
                    : estimate.secondsInOneGroup * (estimate.hasLoops ? SLOWER_IN_LOOPS : 1);
            if (inGroup > LONGEST_STAGE) {
                return false;
            }
            gain += estimate.seconds - inGroup;
        }
        return gain > 0;
    }
}
