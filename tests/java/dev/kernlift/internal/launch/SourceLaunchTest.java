package dev.kernlift.internal.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceLaunchTest {
    private static final int DEPTH = 150;

    @Test
    void aDeepKernelFromASourceFileRunsOnAThreadWithASmallStack(@TempDir Path folder) throws IOException {
        StringBuilder methods = new StringBuilder("static int step0(int x) { return x; }\n");
        for (int level = 1; level <= DEPTH; level++) {
            methods.append("static int step%d(int x) { return step%d(x) + 1; }%n".formatted(level, level - 1));
        }
        Path source = Files.writeString(folder.resolve("Deep.java"), """
                public class Deep extends com.aparapi.Kernel {
                    final int[] out = {1000};
                    %s
                    @Override public void run() { out[0] = step%d(out[0]); }

                    public static void main(String[] arguments) {
                        Deep kernel = new Deep();
                        kernel.getTargetDevice();
                        new Thread(null, () -> {
                            kernel.execute(1);
                            boolean onDevice = kernel.getTargetDevice() instanceof com.aparapi.device.OpenCLDevice;
                            System.out.println(kernel.out[0] + " " + onDevice);
                        }, "small", 256 << 10).start();
                    }
                }
                """.formatted(methods, DEPTH));
        ChildJvm.Result result = new ChildJvm(folder).property("kernlift.fallback", "none")
                .start(List.of("-cp", ChildJvm.jar().toString(), source.toString()));
        assertEquals(1000 + DEPTH + " true\n", result.successfulOut(), result.err());
    }
}
