package dev.kernlift.internal.device;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.NativeLibrary;
import dev.kernlift.internal.settings.Settings;
import java.util.ArrayList;
import java.util.List;

/** The machine's OpenCL devices, listed once on first use. Nothing here throws or logs when there are none. */
public final class Devices {
    private static volatile Chosen chosen;

    private Devices() {
    }

    /** Every device of every platform, of every type, by {@link DeviceInfo#index}. */
    public static List<DeviceInfo> all() {
        return Listing.ALL;
    }

    /** The usable devices, best first: discrete GPUs, integrated GPUs, accelerators, CPUs, emulators. */
    public static List<DeviceInfo> defaultOrder() {
        return Listing.RANKED;
    }

    /** What {@code kernlift.device} chooses. The same object until the settings are reloaded. */
    public static DeviceChoice chosen() {
        Settings settings = Settings.get();
        Chosen last = chosen;
        if (last == null || last.settings != settings) {
            last = new Chosen(settings);
            chosen = last;
        }
        return last.choice;
    }

    /**
     * What discovery skipped and why, and which drivers it opened directly. When there is no usable device, the faults
     * that lie behind that come first, and the list is never empty.
     */
    public static List<Diagnostic> diagnostics() {
        return Findings.ALL;
    }

    /**
     * Why OpenCL does not show a GPU that the machine has; usually empty. The first call reads the PCI bus, which takes
     * about a millisecond.
     */
    public static List<Diagnostic> hiddenGpus() {
        return Hidden.GPUS;
    }

    /** Lists the devices if that has not happened, and gives what went wrong in doing so. Needs the native library. */
    public static List<Diagnostic> discoveryFindings() {
        all();
        return List.of(findings());
    }

    private static native String[][] discover(String library, String root);

    private static native Diagnostic[] findings();

    private static final class Listing {
        static final List<DeviceInfo> ALL = list();
        static final List<DeviceInfo> RANKED = DeviceChoice.rank(ALL);

        private static List<DeviceInfo> list() {
            List<DeviceInfo> devices = new ArrayList<>();
            if (NativeLibrary.isLoaded()) {
                for (String[] properties : discover(Settings.get().library(), Settings.get().hostRoot())) {
                    devices.add(new DeviceInfo(devices.size(), properties));
                }
            }
            return List.copyOf(devices);
        }
    }

    private static final class Findings {
        static final List<Diagnostic> ALL = NativeLibrary.isLoaded()
                ? find() : List.of(NativeLibrary.failure().orElseThrow());

        private static List<Diagnostic> find() {
            List<Diagnostic> findings = new ArrayList<>(defaultOrder().isEmpty() ? Machine.examine(false) : List.of());
            findings.addAll(List.of(findings()));
            return List.copyOf(findings);
        }
    }

    private static final class Hidden {
        static final List<Diagnostic> GPUS = NativeLibrary.isLoaded() ? Machine.hiddenGpus() : List.of();
    }

    private static final class Chosen {
        private final Settings settings;
        private final DeviceChoice choice;

        Chosen(Settings settings) {
            this.settings = settings;
            // Choosing Java is the way round a driver that crashes, so it must not start one.
            choice = new DeviceChoice(settings.device(), settings.isJavaFirst() ? List.of() : defaultOrder());
        }
    }
}
