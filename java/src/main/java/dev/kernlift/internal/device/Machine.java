package dev.kernlift.internal.device;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.settings.Settings;
import java.util.List;
import java.util.Optional;

/** What the native doctor can tell of this machine, or of {@code kernlift.hostRoot}. Needs the native library. */
public final class Machine {
    private Machine() {
    }

    /** Each GPU's description, and the state of its kernel module and device nodes. Loads no driver. */
    public static String[][] gpus() {
        return gpus(root());
    }

    /**
     * Each ICD file, or variable that stands for one, and the library that it names. Loads no driver.
     *
     * @param loader the loader's file; empty if that is not known
     */
    public static String[][] icdEntries(String loader) {
        return icdEntries(root(), loader);
    }

    /** Every copy of libOpenCL and every vendor's driver on disk. Loads none. */
    public static List<String> libraries() {
        return List.of(libraries(root()));
    }

    /** A finding if the library is for another word size or processor. Does not load it. */
    public static Optional<Diagnostic> wrongArchitecture(String library) {
        return Optional.ofNullable(checkArchitecture(library));
    }

    /**
     * A finding if the dynamic linker takes the first library in place of the second. Loads neither.
     *
     * @param inUse a library that shows no device; empty if none could be loaded
     */
    public static Optional<Diagnostic> shadowing(String inUse, String hidden) {
        return Optional.ofNullable(describeShadowing(root(), inUse, hidden));
    }

    /** The file of the OpenCL library in use, or nothing. Lists the devices first. */
    public static String library() {
        Devices.all();
        return openedLibrary();
    }

    /** Each platform's name, version and library. Lists the devices first. */
    public static String[][] platforms() {
        Devices.all();
        return platformRows();
    }

    /**
     * Why GPUs are hidden, and every fault of an ICD file or its driver. Lists the devices first.
     *
     * @param callDrivers whether to call into drivers that the loader gave up on, which a user's process should not
     */
    public static List<Diagnostic> examine(boolean callDrivers) {
        Devices.all();
        return List.of(examine(root(), callDrivers));
    }

    static List<Diagnostic> hiddenGpus() {
        Devices.all();
        return List.of(hiddenGpus(root()));
    }

    private static String root() {
        return Settings.get().hostRoot();
    }

    private static native String[][] gpus(String root);

    private static native String[][] icdEntries(String root, String loader);

    private static native String[] libraries(String root);

    private static native Diagnostic checkArchitecture(String file);

    private static native Diagnostic describeShadowing(String root, String inUse, String hidden);

    private static native String openedLibrary();

    private static native String[][] platformRows();

    private static native Diagnostic[] examine(String root, boolean callDrivers);

    private static native Diagnostic[] hiddenGpus(String root);
}
