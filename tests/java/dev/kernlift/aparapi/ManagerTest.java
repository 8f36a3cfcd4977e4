package dev.kernlift.aparapi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.kernel.KernelManager;
import com.aparapi.internal.kernel.KernelManagers;
import com.aparapi.internal.kernel.KernelPreferences;
import com.aparapi.internal.opencl.OpenCLPlatform;
import dev.kernlift.KernliftException;
import dev.kernlift.internal.chain.Codes;
import dev.kernlift.internal.device.Devices;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.OnDevice;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Devices, platforms, the configurator and the manager. */
class ManagerTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @AfterEach
    void removeConfigurator() {
        OpenCLDevice.setConfigurator(null);
    }

    private static KernelManager preferring(Device.TYPE... types) {
        return new KernelManager() {
            @Override
            protected List<Device.TYPE> getPreferredDeviceTypes() {
                return List.of(types);
            }
        };
    }

    @Test
    void everyListingShowsTheSameDevices() {
        List<OpenCLDevice> listed = OpenCLDevice.listDevices(null);
        assertEquals(Devices.all().size(), listed.size());
        assertEquals(listed, OpenCLPlatform.getUncachedOpenCLPlatforms().stream()
                .flatMap(platform -> platform.getOpenCLDevices().stream()).toList());
        OpenCLDevice best = OnDevice.device();
        assertTrue(new OpenCLPlatform().getOpenCLPlatforms().contains(best.getOpenCLPlatform()));
        assertEquals(best, Device.first(best.getType()));
        assertEquals(best, OpenCLDevice.select(device -> device.equals(best) ? device : null));
        assertEquals(listed.get(listed.size() - 1), OpenCLDevice.select((earlier, next) -> next));
        assertNull(OpenCLDevice.select((earlier, next) -> next, Device.TYPE.ACC));
        assertNull(Device.bestACC());
        assertEquals(Devices.chosen().devices().get(0).handle(), best.getDeviceId());
        assertEquals(Devices.chosen().devices().get(0).localMemoryBytes(), best.getLocalMemSize());
        Sandbox.assertContains(best.toString(), best.getOpenCLPlatform().getVendor(), best.getName());
        assertTrue(best.isSharedMemory());
        assertTrue(best.compareTo(JavaDevice.THREAD_POOL) < 0);
    }

    @Test
    void theConfiguratorSeesEachNewViewOnceAndCannotDoHarm() {
        AtomicInteger calls = new AtomicInteger();
        OpenCLDevice.setConfigurator(device -> {
            calls.incrementAndGet();
            device.setName("Configured");
            device.configure();
            OpenCLDevice.listDevices(null);
            throw new IllegalStateException("careless");
        });
        assertEquals("Configured", OnDevice.device().getName());
        OpenCLDevice.listDevices(null);
        assertEquals(Devices.all().size(), calls.get());
        OpenCLPlatform.getUncachedOpenCLPlatforms();
        assertEquals(2 * Devices.all().size(), calls.get());
        Sandbox.assertContains(sandbox.records().get(0).getMessage(), "careless");
        assertEquals("careless", assertThrows(IllegalStateException.class, OnDevice.device()::configure).getMessage());
    }

    @Test
    void aSubclassOrdersTheDevices() {
        Device device = OnDevice.device();
        KernelManager.setKernelManager(preferring(Device.TYPE.SEQ, device.getType()));
        var kernel = new Sandbox.Counting();
        kernel.execute(64);
        assertSame(JavaDevice.SEQUENTIAL, kernel.getTargetDevice());
        assertEquals(device, KernelManager.instance().getPreferences(kernel).getPreferredDevices(kernel).get(1));
        KernelManager.setKernelManager(KernelManagers.JTP_ONLY);
        assertSame(JavaDevice.THREAD_POOL, kernel.getTargetDevice());
        assertSame(JavaDevice.THREAD_POOL, Device.best());
        assertSame(JavaDevice.SEQUENTIAL, KernelManagers.SEQUENTIAL_ONLY.bestDevice());
        kernel.execute(64);
        kernel.assertVisited(2);
        assertEquals(List.of(), sandbox.records());
    }

    @Test
    void aListWithNoPlaceLeftThrowsWithTheRecord() {
        KernelManager.setKernelManager(preferring(Device.TYPE.ACC));
        assertNull(Device.best());
        var kernel = new Sandbox.Counting();
        var failed = assertThrows(KernliftException.class, () -> kernel.execute(64));
        assertEquals(List.of(Codes.NO_DEVICE_OF_TYPE), Sandbox.codes(failed.execution().diagnostics()));
        assertTrue(Sandbox.record(kernel).ranOn().isEmpty());
    }

    @Test
    void aClassCopiesTheDefaultListWhenFirstUsed() {
        KernelManager manager = KernelManager.instance();
        manager.setDefaultPreferredDevices(new LinkedHashSet<>(List.of(JavaDevice.SEQUENTIAL)));
        assertSame(JavaDevice.SEQUENTIAL, new Sandbox.Counting().getTargetDevice());
        manager.setDefaultPreferredDevices(new LinkedHashSet<>(List.of(JavaDevice.THREAD_POOL)));
        assertSame(JavaDevice.SEQUENTIAL, new Sandbox.Counting().getTargetDevice());
        assertSame(JavaDevice.THREAD_POOL, new Sandbox.Untranslatable().getTargetDevice());
    }

    @Test
    @FallsBack
    void newPreferencesClearTheFailures() {
        KernelManager manager = KernelManager.instance();
        Kernel kernel = new Sandbox.Untranslatable().execute(64);
        KernelPreferences preferences = manager.getPreferences(kernel);
        assertTrue(preferences.getFailedDevices().contains(OnDevice.device()));
        assertFalse(preferences.isDeviceAmongPreferredDevices(OnDevice.device()));
        assertSame(JavaDevice.THREAD_POOL, preferences.getPreferredDevice(kernel));
        StringBuilder usage = new StringBuilder();
        manager.reportDeviceUsage(usage, true);
        Sandbox.assertContains(usage.toString(), "ran on {Java Thread Pool}",
                "failed on {" + OnDevice.device().getShortDescription(), "EXECUTED");
        manager.setPreferredDevices(kernel, new LinkedHashSet<>(List.of(OnDevice.device())));
        assertEquals(List.of(), preferences.getFailedDevices());
        assertEquals(OnDevice.device(), kernel.getTargetDevice());
    }

    @Test
    @FallsBack
    void aDeviceThatNoDriverKnowsIsNamedAndPassedOver() {
        var kernel = new Sandbox.Counting();
        Device invented = new OpenCLDevice(null, 42, Device.TYPE.GPU);
        KernelManager.instance().setPreferredDevices(
                kernel, new LinkedHashSet<>(List.of(invented, JavaDevice.SEQUENTIAL)));
        kernel.execute(64);
        assertEquals(List.of(Codes.UNKNOWN_DEVICE), Sandbox.codes(Sandbox.record(kernel).notes()));
        kernel.assertVisited(1);
    }

    /** Can be shared. */
    public static class Shareable extends Sandbox.Counting { }

    @Test
    void aSharedInstanceIsMadeOnceByThePublicConstructor() {
        assertSame(KernelManager.sharedKernelInstance(Shareable.class),
                KernelManager.sharedKernelInstance(Shareable.class));
        assertThrows(IllegalArgumentException.class, () -> KernelManager.sharedKernelInstance(Sandbox.Counting.class));
    }
}
