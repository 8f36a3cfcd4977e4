package dev.kernlift.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * A copy of tests/fake_driver with a script to play. PoCL does its work, so its kernels really run.
 *
 * <pre>{@code
 * FakeDriver driver = new FakeDriver(folder).platform("Acme").gpu("Old").failBuilds("no").cpu("Spare");
 * ChildJvm.Result result = new ChildJvm(folder).drivers(driver).run(MyProgram.class);
 * }</pre>
 *
 * <p>Each trait and rule belongs to the platform or device that was added last. A rule before the first platform covers
 * the whole driver. A failed call does the worst that a real one may: a failed wait has let the kernel run, and a
 * failed read has copied half of its data.
 */
public final class FakeDriver {
    public static final int MEM_OBJECT_ALLOCATION_FAILURE = -4;
    public static final int OUT_OF_RESOURCES = -5;
    public static final int OUT_OF_HOST_MEMORY = -6;

    private static final int PLATFORM_PROFILE = 0x900;
    private static final int PLATFORM_VERSION = 0x901;
    private static final int PLATFORM_NAME = 0x902;
    private static final int PLATFORM_VENDOR = 0x903;
    private static final int PLATFORM_EXTENSIONS = 0x904;
    private static final int PLATFORM_ICD_SUFFIX = 0x920;
    private static final int DEVICE_TYPE = 0x1000;
    private static final int DEVICE_VENDOR_ID = 0x1001;
    private static final int DEVICE_COMPUTE_UNITS = 0x1002;
    private static final int DEVICE_MAX_GROUP_SIZE = 0x1004;
    private static final int DEVICE_MAX_BUFFER = 0x1010;
    private static final int DEVICE_FLOAT_CONFIG = 0x101B;
    private static final int DEVICE_LOCAL_MEMORY_TYPE = 0x1022;
    private static final int DEVICE_LOCAL_MEMORY = 0x1023;
    private static final int DEVICE_HAS_COMPILER = 0x1028;
    private static final int DEVICE_NAME = 0x102B;
    private static final int DEVICE_VENDOR = 0x102C;
    private static final int DRIVER_VERSION = 0x102D;
    private static final int DEVICE_VERSION = 0x102F;
    private static final int DEVICE_EXTENSIONS = 0x1030;
    private static final int DEVICE_UNIFIED_MEMORY = 0x1035;
    private static final int DEVICE_LANGUAGE_VERSION = 0x103D;

    private final Path library;
    private final StringBuilder script = new StringBuilder();

    /** A driver in {@code folder} with no platforms yet. */
    public FakeDriver(Path folder) {
        this(folder, "libfake.so");
    }

    /** A driver under a file name of its own, which may have folders in it. */
    public FakeDriver(Path folder, String file) {
        library = folder.resolve(file);
    }

    /** A file that tests/fake_driver builds. */
    public static Path built(String file) {
        return Path.of(System.getProperty("test.nativeDir"), "tests", "fake_driver", file).toAbsolutePath();
    }

    public FakeDriver platform(String name) {
        return line("platform").text(PLATFORM_NAME, name).text(PLATFORM_VENDOR, name + " Inc.")
                .text(PLATFORM_VERSION, "OpenCL 1.2 fake").text(PLATFORM_PROFILE, "FULL_PROFILE")
                .text(PLATFORM_EXTENSIONS, "cl_khr_icd").text(PLATFORM_ICD_SUFFIX, "FAKE");
    }

    /** Makes the platform one that no ICD loader would accept, such as Apple's. */
    public FakeDriver withoutIcd() {
        return text(PLATFORM_EXTENSIONS, "");
    }

    /** A discrete GPU. What is not set here or by a trait is as PoCL has it. */
    public FakeDriver gpu(String name) {
        return device(name, 4).int32(DEVICE_UNIFIED_MEMORY, 0).int32(DEVICE_LOCAL_MEMORY_TYPE, 1);
    }

    public FakeDriver integratedGpu(String name) {
        return gpu(name).int32(DEVICE_UNIFIED_MEMORY, 1);
    }

    public FakeDriver cpu(String name) {
        return device(name, 2);
    }

    public FakeDriver accelerator(String name) {
        return device(name, 8);
    }

    /** A device of the given {@code cl_device_type}. */
    public FakeDriver device(String name, int type) {
        return line("device").int64(DEVICE_TYPE, type).text(DEVICE_NAME, name).vendor("Fake", 1).driverVersion("1.0")
                .openClVersion("1.2");
    }

    public FakeDriver vendor(String name, int pciId) {
        return text(DEVICE_VENDOR, name).int32(DEVICE_VENDOR_ID, pciId);
    }

    public FakeDriver driverVersion(String version) {
        return text(DRIVER_VERSION, version);
    }

    /** Such as {@code 1.1}, for both the device and its language. */
    public FakeDriver openClVersion(String version) {
        return text(DEVICE_VERSION, "OpenCL " + version).text(DEVICE_LANGUAGE_VERSION, "OpenCL C " + version);
    }

    /** Replaces all extensions. With none, the device has neither doubles nor 64-bit atomics. */
    public FakeDriver extensions(String... names) {
        return text(DEVICE_EXTENSIONS, String.join(" ", names));
    }

    /** Takes away denormals and correctly rounded division. */
    public FakeDriver inexactFloats() {
        return int64(DEVICE_FLOAT_CONFIG, 6);
    }

    public FakeDriver withoutCompiler() {
        return int32(DEVICE_HAS_COMPILER, 0);
    }

    public FakeDriver computeUnits(int count) {
        return int32(DEVICE_COMPUTE_UNITS, count);
    }

    public FakeDriver localMemoryBytes(long bytes) {
        return int64(DEVICE_LOCAL_MEMORY, bytes);
    }

    public FakeDriver maxBufferBytes(long bytes) {
        return int64(DEVICE_MAX_BUFFER, bytes);
    }

    /** The device's limit, which is then its kernels' too. */
    public FakeDriver maxGroupSize(int size) {
        return int64(DEVICE_MAX_GROUP_SIZE, size).kernelGroupLimit(size);
    }

    /** What built kernels report. A launch with larger groups fails. */
    public FakeDriver kernelGroupLimit(int size) {
        return line("kernel-group-limit " + size);
    }

    /** Every build fails. In the log, <code>{{TEXT}}</code> becomes the number of the first source line with TEXT. */
    public FakeDriver failBuilds(String log) {
        return line("fail-builds " + HexFormat.of().formatHex(log.getBytes(StandardCharsets.UTF_8)));
    }

    /** Every build succeeds, and leaves a program without kernels. */
    public FakeDriver loseKernels() {
        return line("lose-kernels");
    }

    /** Every launch succeeds, and does nothing. */
    public FakeDriver skipLaunches() {
        return line("skip-launches");
    }

    /** A wait that fails returns at once, while the kernel runs on. */
    public FakeDriver hastyWaits() {
        return line("hasty-waits");
    }

    /** Fails each call of that name; {@code *} is any call. */
    public FakeDriver fail(String call, int status) {
        return failFrom(call, 1, status);
    }

    /** Fails only the nth such call, counting from 1. */
    public FakeDriver failOnly(String call, long nth, int status) {
        return rule(call, nth, nth, Integer.toString(status));
    }

    /** Fails the nth such call and all after it. */
    public FakeDriver failFrom(String call, long nth, int status) {
        return rule(call, nth, Long.MAX_VALUE, Integer.toString(status));
    }

    /** The nth wait takes over a second and fails, as when a watchdog resets the device. */
    public FakeDriver resetAtWait(long nth) {
        return rule("clFinish", nth, nth, "watchdog");
    }

    /** The first such call takes five seconds. */
    public FakeDriver lingerAt(String call) {
        return rule(call, 1, 1, "linger");
    }

    public FakeDriver crashAt(String call) {
        return rule(call, 1, 1, "crash");
    }

    /** Lets a C++ exception out of the first such call, as a driver written in C++ may. */
    public FakeDriver throwAt(String call) {
        return rule(call, 1, 1, "throw");
    }

    public FakeDriver hangAt(String call) {
        return hangAt(call, 1);
    }

    /** The nth such call never returns, counting from 1. */
    public FakeDriver hangAt(String call, long nth) {
        return rule(call, nth, nth, "hang");
    }

    /** The first such call installs handlers for SIGFPE and SIGSEGV that end the process, and lingers. */
    public FakeDriver takeSignalsAt(String call) {
        return rule(call, 1, 1, "take-signals");
    }

    /** Answers any query with text. */
    public FakeDriver text(int query, String value) {
        return bytes(query, (value + "\0").getBytes(StandardCharsets.UTF_8));
    }

    /** Answers any query with a {@code cl_uint}. */
    public FakeDriver int32(int query, int value) {
        return bytes(query, ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.nativeOrder()).putInt(value).array());
    }

    /** Answers any query with a {@code cl_ulong} or {@code size_t}. */
    public FakeDriver int64(int query, long value) {
        return bytes(query, ByteBuffer.allocate(Long.BYTES).order(ByteOrder.nativeOrder()).putLong(value).array());
    }

    /** Answers any query with these bytes. */
    public FakeDriver bytes(int query, byte[] value) {
        return line("info " + query + " " + HexFormat.of().formatHex(value));
    }

    /** Writes the library and its script, clears its counters and gives its path. {@link ChildJvm#drivers} calls it. */
    public Path install() {
        try {
            Files.createDirectories(library.getParent());
            if (!Files.exists(library)) {
                Files.copy(built("libfake_opencl.so"), library);
            }
            Files.writeString(Path.of(library + ".script"), script);
            Files.writeString(Path.of(library + ".calls"), "");
            Files.deleteIfExists(Path.of(library + ".counters"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        counters().stopFailing();
        return library;
    }

    public FakeCounters counters() {
        return new FakeCounters(library);
    }

    private FakeDriver rule(String call, long first, long last, String action) {
        return line("rule " + call + " " + first + " " + last + " " + action);
    }

    private FakeDriver line(String line) {
        script.append(line).append('\n');
        return this;
    }
}
