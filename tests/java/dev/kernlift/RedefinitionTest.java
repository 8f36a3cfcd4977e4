package dev.kernlift;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.OnDevice;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An agent or a debugger gives a class other code, and leaves its file as it was. */
class RedefinitionTest {
    static final class Marker extends Kernel {
        final int[] marks = new int[1];

        @Override
        public void run() {
            marks[0] = 0x41424344;
        }
    }

    /** The child JVM, which is its own agent. */
    public static final class Agent {
        private static Instrumentation instrumentation;

        public static void premain(String options, Instrumentation given) {
            instrumentation = given;
        }

        public static void main(String[] arguments) throws Exception {
            if (arguments.length > 0) {
                countRetransformations();
                return;
            }
            Marker kernel = new Marker();
            System.out.printf("%x ", OnDevice.execute(kernel, 1).marks[0]);
            try (InputStream file = Marker.class.getResourceAsStream("RedefinitionTest$Marker.class")) {
                String code = new String(file.readAllBytes(), ISO_8859_1).replace("ABCD", "EFGH");
                instrumentation.redefineClasses(new ClassDefinition(Marker.class, code.getBytes(ISO_8859_1)));
            }
            System.out.printf("%x", OnDevice.execute(kernel, 1).marks[0]);
        }

        private static void countRetransformations() {
            AtomicInteger count = new AtomicInteger();
            instrumentation.addTransformer(new ClassFileTransformer() {
                @Override
                public byte[] transform(
                        ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] code) {
                    count.addAndGet(redefined == Agent.class ? 1 : 0);
                    return null;
                }
            }, true);
            int[] cells = new int[4];
            Parallel.forEach(4, i -> cells[i] += 1);
            Parallel.forEach(4, i -> cells[i] *= 3);
            Parallel.forEach(4, i -> cells[i] += 2);
            System.out.print(count + " " + cells[0] + " " + Kernlift.statistics().fallbacks());
        }
    }

    private static String runAsAgent(Path folder, String... arguments) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", Agent.class.getName());
        manifest.getMainAttributes().putValue("Can-Redefine-Classes", "true");
        manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
        Path jar = folder.resolve("agent.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        return new ChildJvm(folder).option("-javaagent:" + jar).run(Agent.class, arguments).successfulOut();
    }

    @Test
    void theDeviceRunsTheNewCode(@TempDir Path folder) throws IOException {
        assertEquals("41424344 45464748", runAsAgent(folder));
    }

    /** HotSpot keeps a copy of the class for each time. */
    @Test
    void theJvmIsAskedForAClassOnlyOnce(@TempDir Path folder) throws IOException {
        assertEquals("1 5 0", runAsAgent(folder, "count"));
    }
}
