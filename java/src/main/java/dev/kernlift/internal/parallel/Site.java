package dev.kernlift.internal.parallel;

import dev.kernlift.internal.DeviceBinding;
import dev.kernlift.internal.DeviceInfo;
import dev.kernlift.internal.NativeLibrary;
import dev.kernlift.internal.chain.History;
import dev.kernlift.internal.executor.PrivateCopy;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What is remembered of one function of the user's in one kind of loop, with one operator: its translations, its
 * failures and its compiled Java. A lambda's class stands for the lambda, whatever each call captures. A site keeps no
 * class of the user's alive.
 */
final class Site {
    /** By the body's class, the loop's, and the operator's or null. */
    private static final ClassValue<Map<Class<?>, Map<Class<?>, Site>>> SITES = new ClassValue<>() {
        @Override
        protected Map<Class<?>, Map<Class<?>, Site>> computeValue(Class<?> type) {
            return new HashMap<>();
        }
    };

    final History history = new History();
    /** The devices that have failed {@link Loop#inGroups} for good. */
    final Set<DeviceInfo> withoutGroups = ConcurrentHashMap.newKeySet();
    /** Such as {@code the lambda at Heat.java:12}. */
    final String name;
    private volatile long programs;
    private volatile JavaLoops loops;

    private Site(Class<?> body) {
        name = body.isSynthetic() ? "the lambda at " + Stacks.placeOfCall() : body.getName();
    }

    static Site of(Loop loop) {
        Class<?> body = loop.body().getClass();
        Class<?> operator = loop.operator() == null ? null : loop.operator().getClass();
        Map<Class<?>, Map<Class<?>, Site>> byLoop = SITES.get(body);
        synchronized (byLoop) {
            Map<Class<?>, Site> byOperator = byLoop.computeIfAbsent(loop.getClass(), type -> new WeakHashMap<>());
            Site site = byOperator.get(operator);
            if (site == null) {
                site = new Site(body);
                byOperator.put(operator, site);
            }
            return site;
        }
    }

    /** Binds a loop of this site. */
    DeviceBinding bind(Loop loop) {
        if (programs == 0 && NativeLibrary.isLoaded()) {
            Class<?> body = loop.body().getClass();
            programs = DeviceBinding.programsOf(
                    loop.getClass(), body, loop.operator() == null ? body : loop.operator().getClass());
        }
        return new DeviceBinding(loop, programs);
    }

    JavaLoops loops() {
        if (loops == null) {
            loops = PrivateCopy.of(PlainLoops.class, JavaLoops.class, null).orElse(new PlainLoops());
        }
        return loops;
    }
}
