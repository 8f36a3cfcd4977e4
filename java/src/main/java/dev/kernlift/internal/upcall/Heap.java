package dev.kernlift.internal.upcall;

import dev.kernlift.internal.settings.Settings;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Optional;

/**
 * Which arrays the collector never moves, so that a device may work on them where they are. G1 gives an array of over
 * half a region regions of its own, and up to JDK 20 leaves it there. Later it moves one to make room for another, so
 * holding one in place could cost another thread an {@code OutOfMemoryError}. Nothing is supposed of other collectors.
 */
public final class Heap {
    private static final int LAST_THAT_LEAVES_LARGE_ARRAYS = 20;

    private Heap() {
    }

    /** Called from native code. The size from which an array stays where it is; {@code Long.MAX_VALUE} for none. */
    static long neverMovesFrom() {
        boolean stays = Runtime.version().feature() <= LAST_THAT_LEAVES_LARGE_ARRAYS
                && Settings.get().isEnabled(Settings.Optimisation.PIN) && isG1();
        return stays ? halfRegionAtMost() : Long.MAX_VALUE;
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
