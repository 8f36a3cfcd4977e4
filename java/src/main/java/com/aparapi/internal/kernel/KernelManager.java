package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.opencl.DeviceViews;
import dev.kernlift.Diagnostic;
import dev.kernlift.internal.chain.Absence;
import dev.kernlift.internal.chain.DefaultRoute;
import dev.kernlift.internal.device.DeviceChoice;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.Devices;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Holds each kernel class's preferred devices and its profile. To change the order of devices for a whole program,
 * install a subclass that overrides {@link #getPreferredDeviceTypes}.
 */
public class KernelManager {
    private static final List<Device.TYPE> USUAL_TYPES = List.of(
            Device.TYPE.GPU, Device.TYPE.ACC, Device.TYPE.CPU, Device.TYPE.UNKNOWN, Device.TYPE.ALT, Device.TYPE.JTP);
    private static volatile KernelManager current = new KernelManager();

    private final Set<Class<?>> classes = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private final ClassValue<PerClass> perClass = new ClassValue<>() {
        @Override
        protected PerClass computeValue(Class<?> type) {
            classes.add(type);
            return new PerClass(KernelManager.this, type.asSubclass(Kernel.class));
        }
    };
    private volatile KernelPreferences defaults;
    /** What {@link #createDefaultPreferredDevices} last gave, unless a subclass has replaced it outright. */
    private volatile DeviceList derived;

    static {
        DefaultRoute.replaceBy(new PreferredRoute());
    }

    private static final class PerClass {
        private final KernelPreferences preferences;
        private final KernelProfile profile;
        private Kernel shared;

        PerClass(KernelManager manager, Class<? extends Kernel> type) {
            preferences = new KernelPreferences(manager, type);
            profile = new KernelProfile(type);
        }
    }

    /** Calls {@link #setup}. Devices are not listed until they are needed. */
    @SuppressWarnings("this-escape")
    protected KernelManager() {
        setup();
    }

    /** Makes the default preferences. */
    protected void setup() {
        defaults = createDefaultPreferences();
    }

    /** The manager that kernels use. */
    public static KernelManager instance() {
        return current;
    }

    /** Replaces the manager, and with it all preferences and profiles. */
    public static void setKernelManager(KernelManager manager) {
        current = Objects.requireNonNull(manager, "the manager is null");
    }

    /** The one instance of a class, made on first use by its public constructor without parameters. */
    public static <T extends Kernel> T sharedKernelInstance(Class<T> kernelClass) {
        PerClass entry = instance().perClass.get(kernelClass);
        synchronized (entry) {
            if (entry.shared == null) {
                entry.shared = construct(kernelClass);
            }
            return kernelClass.cast(entry.shared);
        }
    }

    /** The first device of the default list, or null if that is empty. */
    public Device bestDevice() {
        return getDefaultPreferences().getPreferredDevice(null);
    }

    /** The preferences of the kernel's class, which copy the default list when they are first used. */
    public KernelPreferences getPreferences(Kernel kernel) {
        return perClass.get(kernel.getClass()).preferences;
    }

    /** Replaces the list of the kernel's class, and forgets which devices have failed it. */
    public void setPreferredDevices(Kernel kernel, LinkedHashSet<Device> devices) {
        getPreferences(kernel).replace(new DeviceList(devices));
    }

    public KernelPreferences getDefaultPreferences() {
        if (defaults == null) {
            defaults = createDefaultPreferences();
        }
        return defaults;
    }

    /** Replaces the list that classes not yet used will copy. */
    public void setDefaultPreferredDevices(LinkedHashSet<Device> devices) {
        getDefaultPreferences().replace(new DeviceList(devices));
    }

    public KernelProfile getProfile(Class<? extends Kernel> kernelClass) {
        return perClass.get(kernelClass).profile;
    }

    /** Appends, for each class in use, where it runs, which devices have failed it, and optionally its mean times. */
    public void reportDeviceUsage(StringBuilder text, boolean withTimes) {
        text.append("Devices by kernel class\n");
        for (PerClass entry : entries()) {
            Reports.appendUsage(text, entry.preferences, entry.profile, withTimes);
        }
    }

    /** Appends the mean time of each stage, for each class and device. */
    public void reportProfilingSummary(StringBuilder text) {
        text.append("Mean times by kernel class, in milliseconds\n");
        for (PerClass entry : entries()) {
            text.append(entry.preferences.getKernelClass().getName()).append(":\n");
            Reports.appendTimes(text, entry.profile);
        }
    }

    protected KernelPreferences createDefaultPreferences() {
        return new KernelPreferences(this, null);
    }

    /** The types of device to try, in order. */
    protected List<Device.TYPE> getPreferredDeviceTypes() {
        return new ArrayList<>(USUAL_TYPES);
    }

    /**
     * The devices of the preferred types, with emulators behind the other OpenCL devices. If {@code kernlift.device} is
     * set, it chooses and orders the OpenCL ones.
     */
    protected LinkedHashSet<Device> createDefaultPreferredDevices() {
        List<Device.TYPE> types = getPreferredDeviceTypes();
        List<Device.TYPE> openCl = new ArrayList<>(types);
        openCl.removeAll(List.of(Device.TYPE.ALT, Device.TYPE.JTP, Device.TYPE.SEQ));
        DeviceChoice choice = openCl.isEmpty() ? null : Devices.chosen();
        List<OpenCLDevice> found = DeviceViews.viewsOf(choice == null ? List.of() : choice.devices());
        LinkedHashSet<Device> devices = new LinkedHashSet<>();
        List<Device> emulators = new ArrayList<>();
        for (Device.TYPE type : types) {
            if (!openCl.contains(type)) {
                devices.addAll(emulators);
                devices.add(type == Device.TYPE.JTP ? JavaDevice.THREAD_POOL
                        : type == Device.TYPE.SEQ ? JavaDevice.SEQUENTIAL : JavaDevice.ALTERNATIVE_ALGORITHM);
            } else if (choice.isExplicit()) {
                devices.addAll(ofTypes(found, openCl));
            } else {
                for (OpenCLDevice device : ranked(found, type)) {
                    (DeviceViews.infoOf(device).isEmulator() ? emulators : devices).add(device);
                }
            }
        }
        devices.addAll(emulators);
        if (choice != null) {
            boolean absent = ofTypes(found, openCl).isEmpty() && !choice.namesJava() && openCl.contains(types.get(0));
            List<Diagnostic> absence = !absent ? List.of()
                    : found.isEmpty() && choice.isExplicit() && !Devices.all().isEmpty() ? choice.problems()
                    : Absence.of("the KernelManager's types " + openCl);
            boolean wantsGpu = types.contains(Device.TYPE.GPU) && (absent || !choice.isExplicit())
                    && openCl.contains(types.get(0));
            derived = new DeviceList(devices, absence, choice.problems(), wantsGpu, choice.namesJava());
        }
        return devices;
    }

    /** Orders accelerators as {@code kernlift.device=auto} does, by their compute units. */
    protected Comparator<OpenCLDevice> getDefaultAcceleratorComparator() {
        return new BestFirst();
    }

    /** Orders GPUs as {@code kernlift.device=auto} does: discrete before integrated, and then by compute units. */
    protected Comparator<OpenCLDevice> getDefaultGPUComparator() {
        return new BestFirst();
    }

    /** Whether the first device is the better: by compute units, unless one of the two is NVIDIA's. */
    protected static boolean selectLhs(OpenCLDevice lhs, OpenCLDevice rhs) {
        if (isNvidia(lhs) || isNvidia(rhs)) {
            return selectLhsIfCUDA(lhs, rhs);
        }
        return lhs.getMaxComputeUnits() > rhs.getMaxComputeUnits();
    }

    /** Whether the first device is the better: by group size, then memory. NVIDIA's compute units do not compare. */
    protected static boolean selectLhsIfCUDA(OpenCLDevice lhs, OpenCLDevice rhs) {
        if (lhs.getMaxWorkGroupSize() != rhs.getMaxWorkGroupSize()) {
            return lhs.getMaxWorkGroupSize() > rhs.getMaxWorkGroupSize();
        }
        return lhs.getGlobalMemSize() > rhs.getGlobalMemSize();
    }

    /** The default list. A subclass that changes what this class derived has made a choice of its own. */
    DeviceList defaultList() {
        List<Device> devices = new ArrayList<>(createDefaultPreferredDevices());
        return derived != null && derived.devices.equals(devices) ? derived : new DeviceList(devices);
    }

    private List<OpenCLDevice> ranked(List<OpenCLDevice> devices, Device.TYPE type) {
        List<OpenCLDevice> ranked = ofTypes(devices, List.of(type));
        if (ranked.size() > 1 && type != Device.TYPE.CPU) {
            ranked.sort(type == Device.TYPE.GPU ? getDefaultGPUComparator() : getDefaultAcceleratorComparator());
        }
        return ranked;
    }

    private static List<OpenCLDevice> ofTypes(List<OpenCLDevice> devices, List<Device.TYPE> types) {
        List<OpenCLDevice> matching = new ArrayList<>();
        for (OpenCLDevice device : devices) {
            if (types.contains(device.getType())) {
                matching.add(device);
            }
        }
        return matching;
    }

    private static boolean isNvidia(OpenCLDevice device) {
        return device.getOpenCLPlatform() != null && device.getOpenCLPlatform().getVendor().contains("NVIDIA");
    }

    private static <T extends Kernel> T construct(Class<T> kernelClass) {
        try {
            Constructor<T> constructor = kernelClass.getConstructor();
            constructor.trySetAccessible();
            return constructor.newInstance();
        } catch (InvocationTargetException e) {
            throw new IllegalStateException("the constructor of " + kernelClass.getName() + " threw", e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(
                    kernelClass.getName() + " needs a public constructor without parameters to be shared", e);
        }
    }

    private List<PerClass> entries() {
        List<PerClass> entries = new ArrayList<>();
        for (Class<?> type : classes.toArray(new Class<?>[0])) {
            entries.add(perClass.get(type));
        }
        entries.sort(Comparator.comparing(entry -> entry.preferences.getKernelClass().getName()));
        return entries;
    }

    private static final class BestFirst implements Comparator<OpenCLDevice> {
        @Override
        public int compare(OpenCLDevice a, OpenCLDevice b) {
            DeviceInfo one = DeviceViews.infoOf(a);
            DeviceInfo other = DeviceViews.infoOf(b);
            return one == null || other == null ? Integer.compare(b.getMaxComputeUnits(), a.getMaxComputeUnits())
                    : DeviceChoice.DEFAULT_ORDER.compare(one, other);
        }
    }
}
