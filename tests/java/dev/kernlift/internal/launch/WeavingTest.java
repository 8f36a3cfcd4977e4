package dev.kernlift.internal.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.OnDevice;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Agents change classes as they load, and may answer differently when asked again. The files stay as they were. */
class WeavingTest {
    private static final int PLAIN = 0x41424344;

    /** Changed by a transformer that cannot retransform. */
    static final class Once {
        static int mark(int divisor) {
            try {
                return PLAIN / divisor;
            } catch (ArithmeticException e) {
                return 0;
            }
        }
    }

    /** Changed as it loads and at every retransformation. */
    static final class Always {
        static int mark() {
            return PLAIN;
        }
    }

    /** Changed only by a retransformation, which it never had. */
    static final class Later {
        static int mark() {
            return PLAIN;
        }
    }

    /** Changed as it loads, by a transformer that could retransform but does not. */
    static final class Forgotten extends Kernel {
        final int[] marks = new int[4];
        @Local
        final int[] shared = new int[1];
        @PrivateMemorySpace(1)
        final int[] own = new int[1];

        @Override
        public void run() {
            shared[0] = PLAIN;
            own[0] = Once.mark(1);
            marks[0] = shared[0];
            marks[1] = own[0];
            marks[2] = Always.mark();
            marks[3] = Later.mark();
        }
    }

    public static final class Agent implements ClassFileTransformer {
        private final String onLoad;
        private final String onRetransform;

        Agent(String onLoad, String onRetransform) {
            this.onLoad = onLoad;
            this.onRetransform = onRetransform;
        }

        public static void premain(String options, Instrumentation instrumentation) {
            instrumentation.addTransformer(new Agent("Once", "Once"), false);
            instrumentation.addTransformer(new Agent("Always|Forgotten", "Always|Later"), true);
        }

        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
            boolean weaves = name != null && name.matches(".*\\$(" + (old == null ? onLoad : onRetransform) + ")");
            return weaves ? new String(file, ISO_8859_1).replace("ABCD", "EFGH").getBytes(ISO_8859_1) : null;
        }
    }

    /** The child JVM. As part of the agent it would load the kernel before any transformer is there. */
    public static final class Child {
        public static void main(String[] arguments) {
            Forgotten kernel = OnDevice.execute(new Forgotten(), Range.create(1, 1));
            System.out.printf("%x %x %x %x, %d %d", kernel.marks[0], kernel.marks[1], kernel.marks[2], kernel.marks[3],
                    kernel.shared[0], kernel.own[0]);
        }
    }

    @Test
    void theDeviceRunsWhatWasLoadedWithItsAnnotations(@TempDir Path folder) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", Agent.class.getName());
        manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
        Path jar = folder.resolve("agent.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        assertEquals("45464748 45464748 45464748 41424344, 0 0",
                new ChildJvm(folder).option("-javaagent:" + jar).run(Child.class).successfulOut());
    }
}
