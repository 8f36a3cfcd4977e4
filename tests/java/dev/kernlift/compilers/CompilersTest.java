package dev.kernlift.compilers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The kernels of tests/compilers give the JVM's results and exceptions on a device, whatever made their bytecode. */
class CompilersTest {
    private static final String CLASS_PATH = path(ChildJvm.jar(), ChildJvm.locationOf(Probe.class));

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"Classic, 8, -g:none", "Classic, 11, -g", "Modern, 17, -g:none"})
    void javacOfTheBuild(String kernel, String release, String tables) {
        javac(jvm(), kernel, "--release", release, tables);
        assertVerified(1, jvm().start(List.of("-cp", path(folder, CLASS_PATH), kernel)));
    }

    @ParameterizedTest
    @CsvSource({"Classic, 8, -g", "Classic, 25, -g:none", "Modern, 25, -g", "Patterns, 21, -g:none",
        "Patterns, 25, -g"})
    void javac25(String kernel, String release, String tables) {
        Path home = Tools.folder("test.jdk25");
        javac(jvm().runtime(home), kernel, "--release", release, tables);
        assertVerified(1, jvm().runtime(home).start(List.of("-cp", path(folder, CLASS_PATH), kernel)));
    }

    @ParameterizedTest
    @CsvSource({"Classic, -8, -g:none", "Classic, -17, -g", "Modern, -17, -g"})
    void ecj(String kernel, String level, String tables) throws IOException {
        jvm().start(List.of("-jar", jars("ecj-")), level, tables, "-nowarn", "-proc:none", "-cp", CLASS_PATH,
                "-d", folder.toString(), source(kernel + ".java")).successfulOut();
        assertVerified(1, jvm().start(List.of("-cp", path(folder, CLASS_PATH), kernel)));
    }

    @Test
    @FallsBack
    void kotlin() throws IOException {
        String classPath = path(CLASS_PATH, jars("kotlin-stdlib-"));
        jvm().start(List.of("-cp", jars(""), "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler"), "-no-stdlib", "-no-reflect",
                "-jvm-target", "11", "-cp", classPath, "-d", folder.toString(), source("Kotlin.kt"),
                source("Inlined.kt")).successfulOut();
        assertVerified(1, jvm().start(List.of("-cp", path(folder, classPath), "Kotlin")));
        assertEquals("\0Inlined.kt:4, Inlined.kt:11\nInlined.kt:12\n",
                new ChildJvm(folder).start(List.of("-cp", path(folder, classPath), "Inlined")).successfulOut());
    }

    @Test
    void scala() throws IOException {
        String classPath = path(CLASS_PATH, jars("scala-library-"), jars("scala3-library"));
        jvm().start(List.of("-cp", jars(""), "dotty.tools.dotc.Main"), "-classpath", classPath, "-d", folder.toString(),
                source("Scala.scala")).successfulOut();
        assertVerified(1, jvm().start(List.of("-cp", path(folder, classPath), "Scala")));
    }

    @Test
    void jacocoAgent() throws IOException {
        javac(jvm(), "Classic", "-g");
        assertVerified(1, jvm().option("-javaagent:" + jars("org.jacoco.agent-"))
                .start(List.of("-cp", path(folder, CLASS_PATH), "Classic")));
        assertCovered();
    }

    /** From Java 11 on, JaCoCo fetches its probes through a dynamic constant; before, through a field. */
    @ParameterizedTest
    @CsvSource({"Classic, 8", "Modern, 17"})
    void jacocoOffline(String kernel, String release) throws IOException {
        Path plain = Files.createDirectory(folder.resolve("plain"));
        javac(new ChildJvm(plain), kernel, "--release", release);
        jvm().start(List.of("-cp", jars(""), "org.jacoco.cli.internal.Main"), "instrument", "--dest", folder.toString(),
                plain.toString()).successfulOut();
        assertVerified(1, jvm().start(List.of("-cp", path(folder, CLASS_PATH, jars("org.jacoco.agent-")), kernel)));
        assertCovered();
    }

    @Test
    void singleFileSourceLaunch() {
        assertVerified(1, jvm().start(List.of("-cp", CLASS_PATH, source("Classic.java"))));
    }

    @Test
    void jshell() {
        assertVerified(2, jvm().start(List.of("-m", "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider"),
                "--class-path", CLASS_PATH, "-R-Dkernlift.fallback=none", source("session.jsh")));
    }

    private ChildJvm jvm() {
        return new ChildJvm(folder).property("kernlift.fallback", "none").property("java.util.prefs.userRoot", folder);
    }

    /** Compiles into the JVM's working folder. */
    private static void javac(ChildJvm jvm, String kernel, String... options) {
        jvm.start(List.of("-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", ".", "-cp", CLASS_PATH,
                source(kernel + ".java")), options).successfulOut();
    }

    private static void assertVerified(int times, ChildJvm.Result result) {
        assertEquals((Probe.VERIFIED + "\n").repeat(times), result.successfulOut(), result.err());
    }

    private void assertCovered() throws IOException {
        assertTrue(Files.size(folder.resolve("jacoco.exec")) > 100, "JaCoCo recorded nothing");
    }

    private static String source(String name) {
        return Path.of(System.getProperty("test.root"), "tests", "compilers", name).toString();
    }

    /** The fetched jars whose names start so. */
    private static String jars(String prefix) throws IOException {
        try (Stream<Path> files = Files.list(Tools.folder("test.compilers"))) {
            return path(files.filter(file -> file.toString().endsWith(".jar"))
                    .filter(file -> file.getFileName().toString().startsWith(prefix)).sorted().toArray());
        }
    }

    private static String path(Object... entries) {
        return Stream.of(entries).map(Object::toString).collect(Collectors.joining(File.pathSeparator));
    }
}
