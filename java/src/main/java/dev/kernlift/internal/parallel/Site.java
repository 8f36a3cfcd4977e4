package dev.kernlift.internal.parallel;

import dev.kernlift.internal.base.NativeLibrary;
import dev.kernlift.internal.bytecode.LoadedCode;
import dev.kernlift.internal.chain.History;
import dev.kernlift.internal.chain.LastLaunch;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.executor.Initialisers;
import dev.kernlift.internal.executor.Pace;
import dev.kernlift.internal.executor.PrivateCopy;
import dev.kernlift.internal.launch.DeviceBinding;
import dev.kernlift.internal.launch.Launch;
import dev.kernlift.internal.launch.Outcome;
import dev.kernlift.internal.settings.LateSettings;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/**
 * What is remembered of one function of the user's in one kind of loop, with one operator: its translations, its
 * failures and its compiled Java. A lambda's class stands for the lambda, whatever each call captures. A site keeps no
 * class of the user's alive.
 */
final class Site {
    /** By the body's class. */
    private static final ClassValue<AtomicReference<Site[]>> SITES = new ClassValue<>() {
        @Override
        protected AtomicReference<Site[]> computeValue(Class<?> type) {
            return new AtomicReference<>(new Site[0]);
        }
    };
    private static final AtomicLong COUNT = new AtomicLong();
    /** A loop of calls is spared the look-up. Threads may race, since any site will do. */
    private static WeakReference<Site> recent = new WeakReference<>(null);

    final History history = new History();
    final Pace pace = new Pace();
    final Initialisers initialisers = new Initialisers();
    /** Such as {@code the lambda at Heat.java:12}. */
    final String name;
    /** Unlike the site itself, it keeps no class alive. */
    final long number = COUNT.incrementAndGet();
    /** The root of what batches have found out about fusing launches that start with this one. */
    final Fusion.Verdict verdicts = new Fusion.Verdict(0, null, null);
    /** Of the last call, or null. */
    volatile LastLaunch lastLaunch;
    final LateSettings lateSettings = new LateSettings();
    private final Class<?> loopClass;
    private final Class<?> bodyClass;
    /** Null for a loop that has none. */
    private final WeakReference<Class<?>> operatorClass;
    private final WeakReference<Site> self = new WeakReference<>(this);
    /** By {@link Loop#shortDepth}. Threads may race, since they have no state and any copy will do. */
    private final JavaLoops[] loops = new JavaLoops[Loop.LONG_DEPTH];
    /** The one that came after it the last time, or null. It is a hint, as {@link #recent} is. */
    private WeakReference<Site> follower;
    private volatile long programs;
    private volatile Field[] captures;
    /** The last that left its groups open. */
    private volatile Launch launch;
    /** The last that named them. A loop's groups follow from its range. */
    private volatile Launch launchInGroups;
    /** The devices that have failed {@link Loop#inGroups} for good, or null. */
    private volatile Set<DeviceInfo> withoutGroups;

    private Site(Class<?> loopClass, Object body, Object operator) {
        this.loopClass = loopClass;
        bodyClass = body.getClass();
        name = bodyClass.isSynthetic() ? "the lambda at " + Stacks.placeOfCall() : bodyClass.getName();
        operatorClass = operator == null ? null : new WeakReference<>(operator.getClass());
        WarmUp.startIfUseful();
    }

    static Site of(Loop loop) {
        return of(loop.getClass(), loop.body(), loop.operator());
    }

    /** Needs: an operator that is null for every loop of the class, or for none. */
    static Site of(Class<?> loopClass, Object body, Object operator) {
        Site last = recent.get();
        WeakReference<Site> expected = last == null ? null : last.follower;
        Site site = expected == null ? null : expected.get();
        if (site == null || !site.serves(loopClass, body, operator)) {
            site = find(loopClass, body, operator);
            if (last != null) {
                last.follower = site.self;
            }
        }
        if (site != last) {
            recent = site.self;
        }
        site.lateSettings.countLaunch();
        return site;
    }

    private boolean serves(Class<?> otherLoopClass, Object body, Object operator) {
        return loopClass == otherLoopClass && bodyClass == body.getClass()
                && (operatorClass == null || operatorClass.get() == operator.getClass());
    }

    private static Site find(Class<?> loopClass, Object body, Object operator) {
        AtomicReference<Site[]> sites = SITES.get(body.getClass());
        while (true) {
            Site[] known = sites.get();
            for (Site site : known) {
                if (site.serves(loopClass, body, operator)) {
                    return site;
                }
            }
            sites.compareAndSet(known, with(known, new Site(loopClass, body, operator)));
        }
    }

    /** Leaves out those whose operator has been unloaded. */
    private static Site[] with(Site[] known, Site added) {
        List<Site> sites = new ArrayList<>();
        for (Site site : known) {
            if (site.operatorClass == null || site.operatorClass.get() != null) {
                sites.add(site);
            }
        }
        sites.add(added);
        return sites.toArray(new Site[0]);
    }

    /** A loop of this site in groups, if it has such a form and the device (null for a typical GPU) suits it. */
    Fold inGroupsOn(Loop loop, DeviceInfo device) {
        boolean suits = loop instanceof Fold
                && (device == null || device.type() != DeviceInfo.Type.CPU && !hasFailedInGroups(device));
        return suits ? loop.inGroups() : null;
    }

    boolean hasFailedInGroups(DeviceInfo device) {
        return withoutGroups != null && withoutGroups.contains(device);
    }

    synchronized void noteFailureInGroups(DeviceInfo device) {
        withoutGroups = withoutGroups == null ? ConcurrentHashMap.newKeySet() : withoutGroups;
        withoutGroups.add(device);
    }

    /** Runs a loop of this site. */
    Outcome run(Loop loop, DeviceInfo device) {
        return DeviceBinding.run(loop, programsOf(loop), device, launchOf(loop));
    }

    /** As {@link DeviceBinding#explain}. */
    String explain(Loop loop, DeviceInfo device) {
        return new DeviceBinding(loop, programsOf(loop)).explain(device, launchOf(loop));
    }

    Launch launchOf(Loop loop) {
        int[] group = loop.group();
        Launch last = group == null ? launch : launchInGroups;
        if (last != null && loop.hasRangeOf(last)) {
            return last;
        }
        int[] range = loop.range();
        if (group == null) {
            last = new Launch(range, Loop.onesFor(range));
            launch = last;
        } else {
            last = new Launch(range, group).localIsDerived(false);
            launchInGroups = last;
        }
        return last;
    }

    long programsOf(Loop loop) {
        if (programs == 0 && NativeLibrary.isLoaded()) {
            Class<?> body = loop.body().getClass();
            programs = DeviceBinding.programsOf(
                    loop.getClass(), body, loop.operator() == null ? body : loop.operator().getClass());
        }
        return programs;
    }

    /** Whether two bodies of this site are sure to do the same: they are one, or lambdas with the same captures. */
    boolean areAlike(Object one, Object other) {
        if (one == other || !bodyClass.isSynthetic()) {
            return one == other;
        }
        if (captures == null) {
            captures = LoadedCode.fieldsOf(bodyClass);
        }
        try {
            for (Field field : captures) {
                if (!LoadedCode.open(field) || (field.getType().isPrimitive()
                        ? !field.get(one).equals(field.get(other)) : field.get(one) != field.get(other))) {
                    return false;
                }
            }
            return true;
        } catch (IllegalAccessException closed) {
            return false;
        }
    }

    JavaLoops loops(int shortDepth) {
        JavaLoops known = loops[shortDepth];
        if (known == null) {
            known = PrivateCopy.of(PlainLoops.class, JavaLoops.class, shortDepth).orElse(new PlainLoops());
            loops[shortDepth] = known;
        }
        return known;
    }
}
