package dev.kernlift.aparapi;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.testing.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jars as named modules. */
class ModuleTest {
    private static final String PROGRAM = """
            package user;

            public class Main extends com.aparapi.Kernel {
                final int[] out = new int[4];
                int sum = 10;
                private boolean done;

                public void run() {
                    sum += getGlobalId();
                    out[getGlobalId()] = sum;
                    done = true;
                }

                public static void main(String[] arguments) {
                    Main kernel = new Main();
                    kernel.execute(4);
                    // This needs the JDK's classes that were loaded while the kernel's was being read.
                    Main.class.getModule().addReads(ClassLoader.getPlatformClassLoader().getUnnamedModule());
                    String device = kernel.getTargetDevice().getClass().getSimpleName();
                    System.out.print(device + " " + java.util.Arrays.toString(kernel.out) + " " + kernel.done);
                }
            }
            """;
    private static final ChildJvm.Result IN_JAVA = new ChildJvm.Result(0, "JavaDevice [10, 11, 12, 13] true", "");

    @TempDir
    private Path folder;

    @Test
    void exportsThePackagesOfTheApiAndNoOthers() throws IOException {
        Set<String> api = Files.readAllLines(Path.of(System.getProperty("test.root"), "java", "signatures.txt"))
                .stream().filter(line -> line.matches("(public|protected) .*"))
                .map(line -> line.replaceFirst("^[a-z ]+ ([a-z.]+)\\.[A-Z].*", "$1")).collect(Collectors.toSet());
        assertEquals(api, exportsOf(ChildJvm.jar(), "dev.kernlift"));
    }

    @Test
    void theAmdJarIsAModuleOfItsOwn() {
        assertEquals(exportsOf(ChildJvm.jar(), "dev.kernlift").stream()
                .map(name -> name.replace("com.aparapi", "com.amd.aparapi")).collect(Collectors.toSet()),
                exportsOf(ChildJvm.jar().resolveSibling("kernlift-amd.jar"), "dev.kernlift.amd"));
    }

    @Test
    void neitherADeviceNorJavaNeedsAnythingOpened() throws IOException {
        compile("");
        ChildJvm.Result onDevice = run(new ChildJvm(folder), ChildJvm.jar());
        assertContains(onDevice.successfulOut(), "OpenCLDevice [10, 11, 12, 13]");
        assertEquals("", onDevice.err());
        assertEquals(IN_JAVA, run(new ChildJvm(folder).property("kernlift.device", "java"), ChildJvm.jar()));
    }

    @Test
    void withoutTheNativeLibraryJavaSaysWhatToOpen() throws IOException {
        Path jar = Files.copy(ChildJvm.jar(), folder.resolve("kernlift.jar"));
        try (FileSystem entries = FileSystems.newFileSystem(jar);
                Stream<Path> files = Files.walk(entries.getPath("dev/kernlift/native"))) {
            for (Path library : files.filter(Files::isRegularFile).toList()) {
                Files.delete(library);
            }
        }
        ChildJvm inJava = new ChildJvm(folder).property("kernlift.device", "java");
        String remedy = "opens user to dev.kernlift;";
        compile("");
        assertContains(run(inJava, jar).err(), "KL403", "user.Main.", remedy);
        compile(remedy);
        assertEquals(IN_JAVA, run(inJava, jar));
    }

    private static Set<String> exportsOf(Path jar, String module) {
        return ModuleFinder.of(jar).find(module).orElseThrow().descriptor().exports().stream()
                .map(ModuleDescriptor.Exports::source).collect(Collectors.toSet());
    }

    private void compile(String directive) throws IOException {
        Path module = Files.writeString(folder.resolve("module-info.java"),
                "module user { requires dev.kernlift; " + directive + " }");
        Path main = Files.writeString(folder.resolve("Main.java"), PROGRAM);
        assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, "-p", ChildJvm.jar().toString(),
                "-d", folder.resolve("classes").toString(), module.toString(), main.toString()));
    }

    /** With no more of the JDK than the descriptor asks for. */
    private ChildJvm.Result run(ChildJvm jvm, Path jar) {
        return jvm.start(List.of("--enable-native-access=dev.kernlift", "--limit-modules", "user",
                "-p", jar + File.pathSeparator + folder.resolve("classes"), "-m", "user/user.Main"));
    }
}
