package dev.kernlift.internal;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.testing.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NativeLibraryTest {
    @TempDir
    private Path folder;

    static final class Load {
        public static void main(String[] arguments) {
            System.out.print(NativeLibrary.isLoaded() ? "loaded" : Devices.all() + " " + Devices.diagnostics());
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
        try (Stream<Path> left = Files.list(temporary)) {
            assertEquals(List.of(), left.toList());
        }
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
        assertEquals("windows-x86_64", NativeLibrary.platform("Windows 11", "amd64"));
    }

    @Test
    void givesTheLinkersErrorForALibraryInAClassFolder() throws IOException {
        Path classes = folder.resolve("classes");
        Path platform = classes.resolve("dev/kernlift/native")
                .resolve(NativeLibrary.platform(System.getProperty("os.name"), System.getProperty("os.arch")));
        Files.writeString(Files.createDirectories(platform).resolve("libkernlift.so"), "");
        String classPath = String.join(File.pathSeparator, classes.toString(), ChildJvm.jar().toString(),
                ChildJvm.locationOf(Load.class).toString());
        ChildJvm child = new ChildJvm(folder).property("user.home", folder).variable("XDG_RUNTIME_DIR", folder);
        assertContains(child.start(List.of("-cp", classPath, Load.class.getName())).successfulOut(),
                "[] ", "KL201", "file too short", "java.io.tmpdir");
    }

    private static String load(ChildJvm child) {
        return child.run(Load.class).successfulOut();
    }
}
