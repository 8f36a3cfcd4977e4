package dev.kernlift.soak;

import com.aparapi.Kernel;
import dev.kernlift.testing.ChildJvm;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/** Class loaders that run a kernel and are discarded, as by a server that deploys an application again and again. */
final class Loaders {
    private static final int COLLECT_EVERY = 10;
    private static final int PATIENCE_MILLIS = 20_000;
    private static final int PAUSE_MILLIS = 20;

    private Loaders() {
    }

    /** Each loader has its own kernel class, and all share Kernlift. */
    static void discardKernels(int count) throws Exception {
        ClassLoader withoutCounter = new ClassLoader(Loaders.class.getClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (name.equals(Counter.class.getName())) {
                    throw new ClassNotFoundException(name);
                }
                return super.loadClass(name, resolve);
            }
        };
        discard(count, withoutCounter, locationOf(Counter.class));
    }

    /** Each loader has its own Kernlift, with a copy of the native library. */
    static void discardKernlifts(int count) throws Exception {
        discard(count, ClassLoader.getPlatformClassLoader(), locationOf(Counter.class), locationOf(Kernel.class));
    }

    private static void discard(int count, ClassLoader parent, URL... path) throws Exception {
        List<WeakReference<ClassLoader>> discarded = new ArrayList<>();
        for (int i = 1; i <= count; i++) {
            discarded.add(launchIn(new URLClassLoader(path, parent), i % 2 == 0));
            if (i % COLLECT_EVERY == 0 || i == count) {
                awaitCollection(discarded);
            }
        }
    }

    private static WeakReference<ClassLoader> launchIn(URLClassLoader loader, boolean explicit) throws Exception {
        try (loader) {
            Class<?> counter = loader.loadClass(Counter.class.getName());
            if (counter.getClassLoader() != loader) {
                throw new AssertionError("the kernel's class is not the loader's own");
            }
            counter.getMethod("launchOnce", boolean.class).invoke(null, explicit);
            return new WeakReference<>(loader);
        }
    }

    private static void awaitCollection(List<WeakReference<ClassLoader>> loaders) throws InterruptedException {
        for (int waited = 0; !loaders.isEmpty(); waited += PAUSE_MILLIS) {
            if (waited > PATIENCE_MILLIS) {
                throw new AssertionError(loaders.size() + " discarded class loaders are still reachable");
            }
            System.gc();
            Thread.sleep(PAUSE_MILLIS);
            loaders.removeIf(loader -> loader.get() == null);
        }
    }

    private static URL locationOf(Class<?> type) throws IOException {
        return ChildJvm.locationOf(type).toUri().toURL();
    }
}
