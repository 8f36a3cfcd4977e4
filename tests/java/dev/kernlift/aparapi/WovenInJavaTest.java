package dev.kernlift.aparapi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.testing.ChildJvm;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The thread pool judges a kernel by the code that the JVM runs, which need not be that of its file. */
class WovenInJavaTest {
    public abstract static class Steps extends Kernel {
        public final int[] out = new int[8];
        public int last;

        public void plainStep() {
            out[getGlobalId()]++;
        }

        public void wovenStep() {
            last = 7;
        }
    }

    public static final class Subject extends Steps {
        @Override
        public void run() {
            plainStep();
        }
    }

    /** The child JVM, which is its own agent. */
    public static final class Agent {
        private static Instrumentation instrumentation;

        public static void premain(String options, Instrumentation given) {
            instrumentation = given;
        }

        public static void main(String[] arguments) throws Exception {
            byte[] woven;
            try (InputStream file = Subject.class.getResourceAsStream("WovenInJavaTest$Subject.class")) {
                woven = new String(file.readAllBytes(), ISO_8859_1).replace("plainStep", "wovenStep")
                        .getBytes(ISO_8859_1);
            }
            Class<?> byLoader = new ClassLoader(Agent.class.getClassLoader()) {
                final Class<?> defined = defineClass(null, woven, 0, woven.length);
            }.defined;
            print((Steps) byLoader.getConstructor().newInstance());
            print(new Subject());
            instrumentation.redefineClasses(new ClassDefinition(Subject.class, woven));
            print(new Subject());
        }

        private static void print(Steps kernel) {
            kernel.execute(Range.create(8));
            System.out.print(kernel.getTargetDevice().getType() + " " + kernel.out[7] + " " + kernel.last + ", ");
        }
    }

    @Test
    void aStoreThatWasWovenInArrives(@TempDir Path folder) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", Agent.class.getName());
        manifest.getMainAttributes().putValue("Can-Redefine-Classes", "true");
        Path jar = folder.resolve("agent.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        assertEquals("JTP 0 7, JTP 1 0, JTP 0 7, ", new ChildJvm(folder).option("-javaagent:" + jar)
                .property("kernlift.device", "java").run(Agent.class).successfulOut());
    }
}
