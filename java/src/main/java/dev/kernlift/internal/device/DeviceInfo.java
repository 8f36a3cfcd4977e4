package dev.kernlift.internal.device;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Locale;
import java.util.stream.Stream;

/** One OpenCL device. Immutable, and there is one instance for each device, so instances compare by identity. */
public final class DeviceInfo implements Serializable {
    private static final long serialVersionUID = 1L;
    /** As {@code kDummyDevice} in the native library. */
    private static final int DUMMY = -2;

    /** As the driver reports it, in the order in which they are tried. */
    public enum Type {
        GPU, ACCELERATOR, CPU, OTHER;

        /** As {@code kernlift.device} spells it. */
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final int index;
    private final HashMap<String, String> properties = new HashMap<>();
    private final Type type;
    private final long localMemoryBytes;
    private final int maxGroupSize;
    private final int[] maxGroupExtent;
    private final boolean hasDoubles;
    private final boolean hasBrokenDoubles;

    /** Takes names and values in turn, as the native library gives them. */
    DeviceInfo(int index, String... namesAndValues) {
        this.index = index;
        for (int i = 0; i < namesAndValues.length; i += 2) {
            properties.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        type = Type.valueOf(properties.get("type").toUpperCase(Locale.ROOT));
        localMemoryBytes = number("localMemoryBytes");
        maxGroupSize = (int) number("maxGroupSize");
        maxGroupExtent = new int[] {
            (int) number("maxGroupWidth"), (int) number("maxGroupHeight"), (int) number("maxGroupDepth"),
        };
        hasDoubles = flag("doubles");
        hasBrokenDoubles = flag("brokenDoubles");
    }

    /** A device like this one that takes any launch and does nothing. */
    DeviceInfo dummy() {
        return new DeviceInfo(DUMMY, properties.entrySet().stream().filter(each -> !"unlisted".equals(each.getKey()))
                .flatMap(each -> Stream.of(each.getKey(), each.getValue())).toArray(String[]::new));
    }

    /** Its place in the native library's list, by which native calls name it. */
    public int index() {
        return index;
    }

    public Type type() {
        return type;
    }

    /** Such as {@code gpu-3fa2c1}. It survives a change in the order of platforms, and a driver's update. */
    public String id() {
        return properties.get("id");
    }

    public String name() {
        return properties.get("name");
    }

    /** All that planning needs to know of the device, in a form that only the native library reads. */
    public String limits() {
        return properties.get("limits");
    }

    public String vendor() {
        return properties.get("vendor");
    }

    /** The device with its driver and versions, as diagnostics name it. */
    public String description() {
        return properties.get("description");
    }

    /** Such as {@code OpenCL 3.0 CUDA}. */
    public String version() {
        return properties.get("version");
    }

    /** Such as {@code OpenCL C 1.2}. */
    public String languageVersion() {
        return properties.get("languageVersion");
    }

    public String driverVersion() {
        return properties.get("driverVersion");
    }

    /** Separated by spaces. */
    public String extensions() {
        return properties.get("extensions");
    }

    public String platformName() {
        return properties.get("platformName");
    }

    public String platformVendor() {
        return properties.get("platformVendor");
    }

    public String platformVersion() {
        return properties.get("platformVersion");
    }

    /** The driver's file. */
    public String library() {
        return properties.get("library");
    }

    /** The {@code cl_device_id}. */
    public long handle() {
        return number("handle");
    }

    /** The {@code cl_platform_id}. */
    public long platformHandle() {
        return number("platformHandle");
    }

    public long globalMemoryBytes() {
        return number("globalMemoryBytes");
    }

    public long localMemoryBytes() {
        return localMemoryBytes;
    }

    public long maxBufferBytes() {
        return number("maxBufferBytes");
    }

    public int computeUnits() {
        return (int) number("computeUnits");
    }

    /** A built kernel may allow less. */
    public int maxGroupSize() {
        return maxGroupSize;
    }

    /** The limit in each of the three dimensions. */
    public int[] maxGroupExtent() {
        return maxGroupExtent.clone();
    }

    /** Whether the driver reports it as available and as having a compiler. */
    public boolean isUsable() {
        return flag("usable");
    }

    /** Whether its driver was opened directly, because the loader does not list it. */
    public boolean isUnlisted() {
        return flag("unlisted");
    }

    /** Whether it is software on the CPU that plays other hardware, whatever its {@link #type}. */
    public boolean isEmulator() {
        return flag("emulator");
    }

    /** Whether the system is likely to reset it when a kernel runs for seconds. */
    public boolean hasWatchdog() {
        return flag("watchdog");
    }

    /** After so many iterations its driver silently ends a work item's loops; 0 if it never does. */
    public long maxLoopIterations() {
        return number("maxLoopIterations");
    }

    /** What the private memory of one group's work items may take together; 0 unless it runs on the CPU. */
    public long groupPrivateBytes() {
        return number("groupPrivateBytes");
    }

    public boolean hasUnifiedMemory() {
        return flag("unifiedMemory");
    }

    public boolean hasDoubles() {
        return hasDoubles;
    }

    /** Whether it has doubles, and its driver is known to get them wrong. */
    public boolean hasBrokenDoubles() {
        return hasBrokenDoubles;
    }

    /** Whether it runs on the CPU and may flush tiny floats to zero, which only a GPU is forgiven. */
    public boolean hasFlawedFloats() {
        return (type == Type.CPU || isEmulator()) && !hasDenormals();
    }

    public boolean hasLongs() {
        return flag("longs");
    }

    public boolean hasLongAtomics() {
        return flag("longAtomics");
    }

    /** Whether its own float division and square roots give Java's bits. If not, generated code corrects them. */
    public boolean hasExactDivideSqrt() {
        return flag("exactDivideSqrt");
    }

    /** Whether tiny floats are kept rather than flushed to zero. */
    public boolean hasDenormals() {
        return flag("denormals");
    }

    @Override
    public String toString() {
        return description();
    }

    private long number(String name) {
        return Long.parseUnsignedLong(properties.get(name));
    }

    private boolean flag(String name) {
        return "true".equals(properties.get(name));
    }
}
