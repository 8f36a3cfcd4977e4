package dev.kernlift.internal.launch;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.device.DeviceInfo;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/** A kernel class known only from class files. None of its code is loaded or run. Needs the native library. */
public final class DeclaredKernel {
    private final ClassLoader files;
    private final String name;

    /**
     * Names a class among some files.
     *
     * @param files only its resources are read
     * @param name as class files spell it, such as {@code org/example/Outer$Worker}
     */
    public DeclaredKernel(ClassLoader files, String name) {
        this.files = files;
        this.name = name;
    }

    /** How many dimensions the class's own code names in asking for ids. */
    public int dimensions() {
        return dimensions(name);
    }

    /**
     * What the launch would do, as {@link Outcome#source}; or else the diagnostics.
     *
     * @param device which another process may have listed; null for a typical GPU
     * @param assumptions supplies the scalars and lengths, and records them
     */
    public Outcome explain(DeviceInfo device, Launch launch, Assumptions assumptions) {
        Outcome outcome = new Outcome();
        explain(name, device == null ? "" : device.limits(), launch.encode(device), assumptions, outcome);
        return outcome;
    }

    /**
     * Each line that no device can run, and each that only a running program can decide.
     *
     * @param extended the classes known to have a subclass, as class files spell them
     */
    public List<Diagnostic> check(Set<String> extended) {
        return List.of(check(name, extended.toArray(new String[0])));
    }

    /**
     * The same for each function that the class, which need not be a kernel, passes to {@code Parallel}.
     *
     * @param visitor takes the call that passes it, and what was found
     * @throws DiagnosticException if the class is damaged
     */
    public void checkFunctions(Set<String> extended, BiConsumer<StackTraceElement, Diagnostic[]> visitor) {
        checkFunctions(name, extended.toArray(new String[0]), visitor);
    }

    /** Called from native code. Gives null for a class that is not there. */
    byte[] read(String className) {
        try (InputStream in = files.getResourceAsStream(className + ".class")) {
            return in == null ? null : in.readAllBytes();
        } catch (IOException | IllegalArgumentException e) {
            return null;
        }
    }

    private native int dimensions(String className);

    private native Diagnostic[] check(String className, String[] extended);

    private native void checkFunctions(String className, String[] extended,
            BiConsumer<StackTraceElement, Diagnostic[]> visitor);

    private native void explain(String className, String limits, int[] request, Assumptions assumptions,
            Outcome outcome);
}
