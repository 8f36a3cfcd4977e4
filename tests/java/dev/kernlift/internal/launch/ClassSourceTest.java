package dev.kernlift.internal.launch;

import static dev.kernlift.internal.launch.Launches.device;
import static dev.kernlift.internal.launch.Launches.expect;
import static dev.kernlift.internal.launch.Launches.over;
import static dev.kernlift.internal.launch.Launches.run;
import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import dev.kernlift.internal.recording.Trace;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.function.IntUnaryOperator;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Where a kernel's code comes from, and how long its translations last. */
public class ClassSourceTest {
    /** Public, so that copies in other loaders can extend it. */
    public abstract static class Probe extends Kernel {
        public final int[] out = new int[1];
        public IntUnaryOperator function;
    }

    public static final class Marked extends Probe {
        @Override
        public void run() {
            try {
                out[0] = 0x41414141 / (out[0] + 1);
            } catch (ArithmeticException e) {
                out[0] = 7;
            }
        }
    }

    public static final class Applier extends Probe {
        @Override
        public void run() {
            out[0] = function.applyAsInt(20);
        }
    }

    public static final class Doubler implements IntUnaryOperator {
        @Override
        public int applyAsInt(int value) {
            return 2 * value;
        }
    }

    public static final class Catcher implements IntUnaryOperator {
        @Override
        public int applyAsInt(int value) {
            try {
                return 1 / (value - 20);
            } catch (ArithmeticException e) {
                return -1;
            }
        }
    }

    public static final class ManyShapes extends Probe {
        public int[] a;
        public int[] b;
        public int[] c;
        public int[] d;
        public int[] e;
        public int[] f;
        public int[] g;

        @Override
        public void run() {
            out[0] = a == null || b == null ? 0 : 1;
            out[0] += count(b) + count(c) + count(d) + count(e) + count(f) + count(g);
        }

        static int count(int[] array) {
            return array == null ? 0 : 1;
        }
    }

    static final class Early extends Probe {
        static final int SEEN = launch();
        static final int LATE = Integer.parseInt("5");

        static int launch() {
            Early kernel = new Early();
            Launches.run(kernel, over(1));
            return kernel.out[0];
        }

        @Override
        public void run() {
            out[0] = LATE + 1;
        }
    }

    /** Defines its own copy of one class, and notes the requests for class files. */
    private static final class Copier extends ClassLoader {
        private final Class<?> copy;
        private final boolean servesFile;
        private Runnable onRead = () -> { };

        Copier(Class<?> original, byte[] bytes, boolean servesFile) {
            super(original.getClassLoader());
            this.servesFile = servesFile;
            copy = defineClass(original.getName(), bytes, 0, bytes.length);
        }

        Probe create() throws ReflectiveOperationException {
            return (Probe) copy.getConstructor().newInstance();
        }

        @Override
        public InputStream getResourceAsStream(String name) {
            if (!name.equals(fileOf(copy))) {
                return super.getResourceAsStream(name);
            }
            onRead.run();
            return servesFile ? new ByteArrayInputStream(bytesOf(name)) : null;
        }
    }

    private static String fileOf(Class<?> type) {
        return type.getName().replace('.', '/') + ".class";
    }

    private static byte[] bytesOf(String file) {
        try (InputStream in = ClassSourceTest.class.getClassLoader().getResourceAsStream(file)) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** {@link Marked} with 0x42424242 for its constant. */
    private static byte[] remarked() {
        return new String(bytesOf(fileOf(Marked.class)), StandardCharsets.ISO_8859_1).replace("AAAA", "BBBB")
                .getBytes(StandardCharsets.ISO_8859_1);
    }

    private static Copier copierOf(Class<?> type) {
        return new Copier(type, bytesOf(fileOf(type)), true);
    }

    private static int result(Probe kernel) {
        run(kernel, over(1));
        return kernel.out[0];
    }

    private static Applier applying(IntUnaryOperator function) {
        Applier kernel = new Applier();
        kernel.function = function;
        return kernel;
    }

    private static IntUnaryOperator hidden(Class<?> type) throws ReflectiveOperationException {
        return (IntUnaryOperator) MethodHandles.lookup().defineHiddenClass(bytesOf(fileOf(type)), true).lookupClass()
                .getConstructor().newInstance();
    }

    @Test
    void aClassWithNoFileKeepsItsExceptionHandlers() throws Exception {
        Probe kernel = new Copier(Marked.class, remarked(), false).create();
        assertEquals(0x42424242, result(kernel));
        kernel.out[0] = -1;
        assertEquals(7, result(kernel));
    }

    @Test
    void aNamesakeOnTheClassPathIsNotTakenForTheLoadedClass() throws Exception {
        assertEquals(0x42424242, result(new Copier(Marked.class, remarked(), true).create()));
    }

    @Test
    void aFileRolledBackSinceLoadingIsNotTakenForTheLoadedClass(@TempDir Path folder) throws Exception {
        Path file = folder.resolve(fileOf(Marked.class));
        Files.createDirectories(file.getParent());
        Files.write(file, remarked());
        try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()}, null) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                return name.equals(Marked.class.getName()) ? super.findClass(name) : Class.forName(name);
            }
        }) {
            Probe kernel = (Probe) loader.loadClass(Marked.class.getName()).getConstructor().newInstance();
            Files.write(file, bytesOf(fileOf(Marked.class)));
            Files.setLastModifiedTime(file, FileTime.fromMillis(0));
            assertEquals(0x42424242, result(kernel));
        }
    }

    @Test
    void lambdasAndOtherHiddenClassesInFieldsRun() throws Exception {
        for (int step = 1; step <= 2; step++) {
            long captured = step;
            assertEquals(20 + step, result(applying(value -> (int) (value + captured))));
        }
        assertEquals(2, result(applying((IntUnaryOperator & Serializable) Integer::bitCount)));
        assertEquals(40, result(applying(hidden(Doubler.class))));
    }

    @Test
    void aHiddenClassIsNeverTranslatedWithoutItsHandlers() throws Exception {
        expect(Outcome.Status.REFUSED, new DeviceBinding(applying(hidden(Catcher.class))).run(device(), over(1)));
    }

    private static int translationsIn(Executable work) throws Throwable {
        Path file = Files.createTempFile("translations", ".jfr");
        try (Recording recording = new Recording()) {
            recording.enable("dev.kernlift.Translation");
            recording.start();
            Trace.follow();
            work.execute();
            recording.dump(file);
            return (int) RecordingFile.readAllEvents(file).stream()
                    .filter(event -> "dev.kernlift.Translation".equals(event.getEventType().getName())).count();
        } finally {
            Files.delete(file);
        }
    }

    @Test
    void aRefusalIsRememberedForItsShapeAlone() throws Throwable {
        Copier loader = copierOf(Applier.class);
        assertEquals(1, translationsIn(() -> {
            for (int round = 0; round < 3; round++) {
                Probe kernel = loader.create();
                kernel.function = value -> (int) System.nanoTime();
                Outcome refused = expect(Outcome.Status.REFUSED, new DeviceBinding(kernel).run(device(), over(1)));
                assertContains(refused.diagnostics().toString(), "nanoTime");
            }
        }));
        Probe kernel = loader.create();
        kernel.function = new Doubler();
        assertEquals(40, result(kernel));
    }

    @Test
    void aClassKeepsOnlyItsMostRecentShapes() throws Throwable {
        Copier loader = copierOf(ManyShapes.class);
        assertEquals(65, translationsIn(() -> {
            for (int shape = 0; shape <= 64; shape++) {
                translate(loader, shape);
            }
        }));
        assertEquals(0, translationsIn(() -> translate(loader, 1)));
        assertEquals(1, translationsIn(() -> translate(loader, 0)));
    }

    private static void translate(Copier loader, int shape) throws ReflectiveOperationException {
        Probe kernel = loader.create();
        for (int bit = 0; bit < 7; bit++) {
            kernel.getClass().getField(Character.toString('a' + bit))
                    .set(kernel, (shape >> bit & 1) == 0 ? null : new int[0]);
        }
        assertTrue(new DeviceBinding(kernel).arrayFields().size() > 1);
    }

    @Test
    void objectsThatKeepChangingAreRefused() throws Exception {
        Applier kernel = new Applier();
        replaceFunctionWhenRead(kernel);
        Outcome refused = expect(Outcome.Status.REFUSED, new DeviceBinding(kernel).run(device(), over(1)));
        assertContains(refused.diagnostics().toString(), "KL308");
    }

    private static void replaceFunctionWhenRead(Applier kernel) {
        Copier loader = copierOf(Doubler.class);
        loader.onRead = () -> replaceFunctionWhenRead(kernel);
        kernel.function = (IntUnaryOperator) assertDoesNotThrow(() -> loader.copy.getConstructor().newInstance());
    }

    @Test
    void translationsDoNotKeepALoaderAlive() throws Exception {
        Copier loader = copierOf(Applier.class);
        Probe kernel = loader.create();
        kernel.function = new Doubler();
        assertEquals(40, result(kernel));
        WeakReference<ClassLoader> watch = new WeakReference<>(loader);
        loader = null;
        kernel = null;
        for (int tries = 0; tries < 20 && watch.get() != null; tries++) {
            System.gc();
        }
        assertNull(watch.get());
    }

    @Test
    void aLaunchFromAStaticInitialiserDoesNotFreezeUnsetConstants() {
        assertEquals(1, Early.SEEN);
        assertEquals(6, Early.launch());
    }
}
