package dev.kernlift.internal.base;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.aparapi.Kernel;
import dev.kernlift.internal.device.Devices;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FallsBack;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NativeLibraryTest {
    private static final String LIBRARY = "dev/kernlift/native/"
            + NativeLibrary.platform(System.getProperty("os.name"), System.getProperty("os.arch")) + "/libkernlift.so";

    @TempDir
    private Path folder;

    static final class Load {
        public static void main(String[] arguments) {
            System.out.print(NativeLibrary.isLoaded() ? "loaded" : Devices.all() + " " + Devices.diagnostics());
        }
    }

    static final class RunTwoKernels {
        public static void main(String[] arguments) {
            int[] cells = new int[2];
            new Kernel() {
                @Override
                public void run() {
                    cells[getGlobalId()] = 20;
                }
            }.execute(2);
            new Kernel() {
                @Override
                public void run() {
                    cells[getGlobalId()] += 1;
                }
            }.execute(2);
            System.out.print(cells[0] + cells[1]);
        }
    }

    static final class LoadTwice {
        public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
            URL[] jar = {Path.of(arguments[0]).toUri().toURL()};
            try (URLClassLoader other = new URLClassLoader(jar, ClassLoader.getPlatformClassLoader())) {
                Object theirs = other.loadClass(Devices.class.getName()).getMethod("all").invoke(null);
                System.out.print(!Devices.all().isEmpty() && theirs.toString().equals(Devices.all().toString()));
            }
        }
    }

    @Test
    void leavesNoFileBehind() throws IOException {
        Path temporary = Files.createDirectory(folder.resolve("odd name #1"));
        assertEquals("loaded", load(new ChildJvm(folder).property("java.io.tmpdir", temporary)));
        assertEquals(List.of(), namesIn(temporary));
    }

    @Test
    void servesSeveralProcessesAtOnce() throws IOException {
        Path temporary = Files.createDirectory(folder.resolve("shared"));
        List<CompletableFuture<String>> loads = Stream.generate(() -> CompletableFuture.supplyAsync(
                () -> load(new ChildJvm(folder).property("java.io.tmpdir", temporary)),
                work -> new Thread(work).start())).limit(6).toList();
        loads.forEach(load -> assertEquals("loaded", load.join()));
        assertEquals(List.of(), namesIn(temporary));
    }

    @Test
    void goesElsewhereFromAFolderThatIsMountedNoexec() throws IOException {
        Path temporary = Files.createDirectory(folder.resolve("noexec"));
        ChildJvm child = new ChildJvm(folder).through("unshare", "--map-root-user", "--mount", "sh", "-c",
                "mount -t tmpfs -o noexec none \"$0\" && exec \"$@\"", temporary.toString());
        assumeTrue(child.start(List.of("-version")).exitCode() == 0, "this system gives no private mounts");
        assertContains(load(confine(child, temporary)), "KL201", "failed to map segment", "noexec");
        assertEquals("loaded", load(child.property("user.home", folder)));
    }

    @Test
    void takesAnIdenticalCopyFromTheLibraryPathWhenEveryFolderIsReadOnly() throws IOException {
        Path sealed = Files.createDirectory(folder.resolve("sealed"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("r-x------")));
        ChildJvm child = confine(new ChildJvm(folder).boundByPermissions(), sealed)
                .property("java.library.path", folder);
        assertContains(load(child), "KL201", "AccessDeniedException", LIBRARY + " on java.library.path");

        Path installed = Files.writeString(folder.resolve("libkernlift.so"), "another version");
        assertContains(load(child), "KL201", "is not the one in this jar");
        try (FileSystem jar = FileSystems.newFileSystem(ChildJvm.jar())) {
            Files.write(installed, Files.readAllBytes(jar.getPath(LIBRARY)));
        }
        assertEquals("loaded", load(child));
    }

    @Test
    void removesOnlyItsOwnOldCopies() throws IOException {
        for (String file : List.of("kernlift-a1/k.dll", "kernlift-b2/k.dll", "kernlift-b2/notes", "kernlift-mine/k.dll",
                "kernlift-c3/k.dll")) {
            Path parent = Files.createDirectories(folder.resolve(file).getParent());
            Files.createFile(folder.resolve(file));
            if (!file.startsWith("kernlift-c3")) {
                Files.setLastModifiedTime(parent, FileTime.fromMillis(1000));
            }
        }
        Files.createSymbolicLink(folder.resolve("kernlift-d4"), folder.resolve("kernlift-mine"));
        TemporaryFolders.removeLeftovers(folder, "k.dll");
        assertEquals(List.of("kernlift-b2", "kernlift-c3", "kernlift-d4", "kernlift-mine"), namesIn(folder));
        assertTrue(Files.exists(folder.resolve("kernlift-mine/k.dll")));
    }

    @Test
    @FallsBack
    void runsKernelsInJavaWithOneMessageOnAnotherPlatform() {
        ChildJvm.Result result = new ChildJvm(folder).property("os.arch", "riscv64").run(RunTwoKernels.class);
        assertEquals("42", result.successfulOut());
        assertEquals(1, result.err().lines().filter(line -> line.contains("linux-riscv64")).count(), result.err());
    }

    @Test
    @FallsBack
    void saysSoWhenItsPackagesWereRelocated() throws IOException {
        try (FileSystem jar = FileSystems.newFileSystem(ChildJvm.jar());
                Stream<Path> files = Files.walk(jar.getPath("/"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                // The names are of one length, so the class files stay whole.
                Path moved = folder.resolve(file.toString().substring(1).replace("dev/kernlift", "org/kernlift"));
                Files.createDirectories(moved.getParent());
                Files.writeString(moved, Files.readString(file, StandardCharsets.ISO_8859_1)
                        .replaceAll("dev([./]kernlift)", "org$1"), StandardCharsets.ISO_8859_1);
            }
        }
        ChildJvm.Result result = new ChildJvm(folder).start(List.of(
                "-cp", folder + File.pathSeparator + ChildJvm.locationOf(Load.class), RunTwoKernels.class.getName()));
        assertEquals("42", result.successfulOut());
        assertContains(result.err(), "KL201", "moved to org.kernlift.internal");
    }

    @Test
    void extractsIntoAPrivateFolder() throws IOException {
        assertEquals("rwx------",
                PosixFilePermissions.toString(Files.getPosixFilePermissions(TemporaryFolders.createIn(folder))));
    }

    @Test
    void goesElsewhereWhenTheTemporaryFolderIsNoUse() {
        assertEquals("loaded", load(new ChildJvm(folder).property("java.io.tmpdir", folder.resolve("gone"))
                .variable("XDG_RUNTIME_DIR", folder)));
    }

    @Test
    void servesTwoClassLoaders() {
        assertEquals("true", new ChildJvm(folder).run(LoadTwice.class, ChildJvm.jar().toString()).successfulOut());
    }

    @Test
    void namesAPlatformThatItHasNoLibraryFor() {
        assertContains(load(new ChildJvm(folder).property("os.arch", "riscv64")), "[] ", "KL200", "linux-riscv64");
        assertEquals("macos-aarch64", NativeLibrary.platform("Mac OS X", "aarch64"));
        assertEquals("macos-x86_64", NativeLibrary.platform("Mac OS X", "x86_64"));
        assertEquals("linux-arm", NativeLibrary.platform("Linux", "arm"));
        assertEquals("linux-arm", NativeLibrary.platform("Linux", "aarch32"));
        assertEquals("windows-x86_64", NativeLibrary.platform("Windows 11", "amd64"));
    }

    @Test
    void givesTheLinkersErrorForALibraryInAClassFolder() throws IOException {
        Path classes = folder.resolve("classes");
        Files.createDirectories(classes.resolve(LIBRARY).getParent());
        Files.createFile(classes.resolve(LIBRARY));
        String classPath = String.join(File.pathSeparator, classes.toString(), ChildJvm.jar().toString(),
                ChildJvm.locationOf(Load.class).toString());
        ChildJvm child = new ChildJvm(folder).property("user.home", folder).variable("XDG_RUNTIME_DIR", folder);
        assertContains(child.start(List.of("-cp", classPath, Load.class.getName())).successfulOut(),
                "[] ", "KL201", "file too short", "java.io.tmpdir");
    }

    /** Leaves the child no other folder to extract into. */
    private static ChildJvm confine(ChildJvm child, Path only) {
        return child.property("java.io.tmpdir", only).property("user.home", only).property("user.dir", only)
                .variable("XDG_RUNTIME_DIR", only);
    }

    private static List<String> namesIn(Path parent) throws IOException {
        try (Stream<Path> files = Files.list(parent)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    private static String load(ChildJvm child) {
        return child.run(Load.class).successfulOut();
    }
}
