package dev.kernlift.internal;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.security.CodeSource;

/** Finds classes and their files for the translator. Native code is the only caller. */
final class ClassFiles {
    private static final int FIRST_WITH_HIDDEN_CLASSES = 15;
    private static final long PROCESS_START_MILLIS = processStartMillis();

    private ClassFiles() {
    }

    /** The class that code in {@code context} means by a class file's name, not initialised; or null. */
    static Class<?> find(String name, Class<?> context) {
        try {
            return Class.forName(name.replace('/', '.'), false, context.getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            return null;
        }
    }

    /** Whether two classes see the same names. */
    static boolean shareLoader(Class<?> one, Class<?> other) {
        return one.getClassLoader() == other.getClassLoader();
    }

    /** Whether it is such as a lambda's, which cannot be redefined and may be unloaded before its loader. */
    static boolean isHidden(Class<?> type) {
        return type.getName().indexOf('/') >= 0;
    }

    /**
     * The name as class files spell it. A hidden class's own constants have a plus before its address. Those of a
     * lambda's class from before there were hidden classes have no address.
     */
    static String nameOf(Class<?> type) {
        String name = type.getName();
        int address = name.indexOf('/');
        if (address >= 0 && !type.isArray() && Runtime.version().feature() < FIRST_WITH_HIDDEN_CLASSES) {
            name = name.substring(0, address);
        }
        return name.replace('/', '+').replace('.', '/');
    }

    /** The file that the class's loader has under its name, or null. */
    static byte[] read(Class<?> type) {
        try (InputStream in = type.getResourceAsStream(resourceOf(type))) {
            return in == null ? null : in.readAllBytes();
        } catch (IOException e) {
            return null;
        }
    }

    /**
     * Whether that file may differ from what was loaded: the class came from somewhere else or has been redefined,
     * or the file has been written since this process began. The JDK's own files count, whatever profilers add to them.
     */
    static boolean isDoubtful(Class<?> type, boolean isRedefined) {
        URL url = type.getResource(resourceOf(type));
        if (url == null) {
            return true;
        }
        if (url.getProtocol().equals("jrt") || type.getClassLoader() == null) {
            return false;
        }
        CodeSource origin = type.getProtectionDomain().getCodeSource();
        URL location = origin == null ? null : origin.getLocation();
        if (isRedefined || location == null || !url.toString().contains(location.getPath())) {
            return true;
        }
        return lastModified(url.getProtocol().equals("file") ? url : location) > PROCESS_START_MILLIS;
    }

    /** Whether this thread is inside the class's static initialiser, where its constants may still be unset. */
    static boolean isInitialising(Class<?> type) {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getMethodName().equals("<clinit>") && frame.getClassName().equals(type.getName())) {
                return true;
            }
        }
        return false;
    }

    /** Initialises the class as a use of it would, and gives what that throws, or null. */
    static Error initialise(Class<?> type) {
        try {
            Class.forName(type.getName(), true, type.getClassLoader());
            return null;
        } catch (ClassNotFoundException e) {
            return new NoClassDefFoundError(type.getName());
        } catch (Error e) {
            return e;
        }
    }

    private static String resourceOf(Class<?> type) {
        return "/" + type.getName().replace('.', '/') + ".class";
    }

    private static long lastModified(URL url) {
        if (!url.getProtocol().equals("file")) {
            return 0;
        }
        try {
            return new File(new URI(url.toString())).lastModified();
        } catch (URISyntaxException | IllegalArgumentException e) {
            return new File(url.getPath()).lastModified();
        }
    }

    /** {@code ProcessHandle} can be a second early, which would put every freshly compiled class in doubt. */
    private static long processStartMillis() {
        final int startField = 19;
        final int millisPerTick = 10;
        try {
            String stat = text("/proc/self/stat");
            long ticks = Long.parseLong(stat.substring(stat.lastIndexOf(')') + 2).split(" ")[startField]);
            long uptimeMillis = (long) (Double.parseDouble(text("/proc/uptime").split(" ")[0]) * 1000);
            return System.currentTimeMillis() - uptimeMillis + ticks * millisPerTick;
        } catch (IOException | NumberFormatException | IndexOutOfBoundsException e) {
            return System.currentTimeMillis();
        }
    }

    private static String text(String path) throws IOException {
        try (InputStream in = new FileInputStream(path)) {
            return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
        }
    }
}
