package dev.kernlift.internal;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Optional;

/**
 * What the collector promises about large arrays. G1 gives an array of over half a region regions of its own. Up to
 * JDK 20 it never moves one; later it does as a last resort, and then always down. From JDK 22 on it goes on collecting
 * while native code holds an array. Nothing is supposed of any other collector.
 */
final class Heap {
    private static final boolean IS_G1 = isG1();
    /** The size from which an array has regions of its own; {@code Long.MAX_VALUE} if none is known to. */
    static final long LARGE_BYTES = IS_G1 ? halfRegionAtMost() : Long.MAX_VALUE;

    private Heap() {
    }

    /** Called from native code. The size from which an array stays where it is for as long as it lives. */
    static long neverMovesFrom() {
        return Runtime.version().feature() <= 20 ? LARGE_BYTES : Long.MAX_VALUE;
    }

    /** Called from native code. The size from which an array can be held without keeping any thread waiting. */
    static long holdsFreelyFrom() {
        return IS_G1 && Runtime.version().feature() >= 22 ? 0 : Long.MAX_VALUE;
    }

    private static boolean isG1() {
        Optional<Module> management = ModuleLayer.boot().findModule("java.management");
        return management.isPresent() && Heap.class.getModule().canRead(management.get()) && Beans.showG1();
    }

    /** G1 divides the heap into about 2,048 regions, of a power of two from 1 to 32 MiB. It can be told up to 512. */
    private static long halfRegionAtMost() {
        return Beans.showChosenRegions() ? 256L << 20
                : Math.min(Math.max(Runtime.getRuntime().maxMemory() / 2048, 1L << 20), 16L << 20);
    }

    /** Loaded only where its module is there. */
    private static final class Beans {
        static boolean showG1() {
            for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
                if ("G1 Old Generation".equals(collector.getName())) {
                    return true;
                }
            }
            return false;
        }

        static boolean showChosenRegions() {
            return ManagementFactory.getRuntimeMXBean().getInputArguments().toString().contains("G1HeapRegionSize");
        }
    }
}
