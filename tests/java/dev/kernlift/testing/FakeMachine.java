package dev.kernlift.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder laid out as a Linux machine is, for the doctor to examine and the real ICD loader to read. */
public final class FakeMachine {
    public static final int NVIDIA = 0x10de;
    public static final int AMD = 0x1002;
    public static final int INTEL = 0x8086;

    private static final String VENDORS = "etc/OpenCL/vendors";

    private final Path root;
    private int slots;

    /** A machine with no hardware and no drivers. */
    public FakeMachine(Path root) {
        this.root = root;
        file(VENDORS + "/README", "");
    }

    /** Adds a display controller, bound to {@code module} unless that is empty. */
    public FakeMachine gpu(int vendor, String module) {
        return pciDevice(0x030200, vendor, module);
    }

    public FakeMachine pciDevice(int deviceClass, int vendor, String module) {
        String device = "sys/bus/pci/devices/0000:%02x:00.0/".formatted(++slots);
        file(device + "class", "0x%06x\n".formatted(deviceClass));
        file(device + "vendor", "0x%04x\n".formatted(vendor));
        file(device + "device", "0x2330\n");
        file(device + "drm/renderD" + (127 + slots), "");
        try {
            if (!module.isEmpty()) {
                Files.createSymbolicLink(root.resolve(device + "driver"), Path.of("../../drivers", module));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    /** Adds a file under /dev. */
    public Path node(String name) {
        return file("dev/" + name, "");
    }

    public Path icdFile(String name, String content) {
        return icdFile(name, content.getBytes(StandardCharsets.UTF_8));
    }

    public Path icdFile(String name, byte[] content) {
        return file(VENDORS + "/" + name, content);
    }

    /** Installs a driver with an ICD file. */
    public FakeMachine driver(String icdName, FakeDriver driver) {
        icdFile(icdName, driver.install() + "\n");
        return this;
    }

    public Path file(String path, String content) {
        return file(path, content.getBytes(StandardCharsets.UTF_8));
    }

    public Path file(String path, byte[] content) {
        try {
            Files.createDirectories(root.resolve(path).getParent());
            return Files.write(root.resolve(path), content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A JVM on this machine. */
    public ChildJvm jvm() {
        return new ChildJvm(root).variable("OCL_ICD_VENDORS", root.resolve(VENDORS));
    }
}
