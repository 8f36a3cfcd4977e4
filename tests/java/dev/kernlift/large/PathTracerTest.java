package dev.kernlift.large;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.device.OpenCLDevice;
import dev.kernlift.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PathTracerTest {
    @TempDir
    static Path full;

    @BeforeAll
    static void compile() throws IOException {
        long lines = PathTracerBenchmark.compile(PathTracerSource.USUAL_VARIANTS, full);
        assertTrue(lines >= 20_000, lines + " lines");
    }

    /** Prints the first channel that differs from plain Java's, or -1, and whether a device ran. */
    static final class Render {
        private Render() {}

        public static void main(String[] args) throws IOException, ReflectiveOperationException {
            Renderer tracer = PathTracerBenchmark.load(Path.of(args[0]));
            Renderer twin = PathTracerBenchmark.load(Path.of(args[0]));
            float[] image = twin.image();
            IntStream.range(0, image.length / 3).forEach(twin::pixel);
            Kernel kernel = ((Kernel) tracer).execute(image.length / 3);
            long shades = IntStream.range(0, image.length).mapToDouble(i -> image[i]).distinct().count();
            System.out.print("first difference " + Arrays.mismatch(image, tracer.image()) + ", varied " + (shades > 500)
                    + ", on a device " + (kernel.getTargetDevice() instanceof OpenCLDevice));
        }
    }

    @Test
    void givesJavasImageOnADevice() {
        assertEquals("first difference -1, varied true, on a device true", new ChildJvm(full)
                .property("kernlift.fallback", "none").run(Render.class, full.toString()).successfulOut());
    }

    @Test
    void sourceGrowsInProportion(@TempDir Path tenth) throws IOException, ReflectiveOperationException {
        PathTracerBenchmark.compile(PathTracerSource.USUAL_VARIANTS / 10, tenth);
        int small = PathTracerBenchmark.translate(PathTracerBenchmark.load(tenth)).length();
        int large = PathTracerBenchmark.translate(PathTracerBenchmark.load(full)).length();
        assertTrue(large > 3 * small && large < 12 * small, small + " characters grew to " + large);
    }
}
