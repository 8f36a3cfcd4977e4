package dev.kernlift.tuned;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static dev.kernlift.testing.TextAssertions.assertLacks;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Kernlift;
import dev.kernlift.aparapi.Sandbox;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.OnDevice;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Kernels that move from one variant to another, and builds that take long. */
@ExtendWith(Sandbox.class)
class UpgradeTest {
    private static final int SIZE = 1 << 16;

    static class Waves extends Kernel {
        final double[] in = new Random(1).doubles(SIZE + 16, -3, 3).toArray();
        final double[] out = new double[SIZE];
        final float[] narrow = new float[SIZE];
        int taps = 2;

        @Override
        public void run() {
            int i = getGlobalId();
            double sum = 0;
            for (int k = 0; k < taps; k++) {
                sum += sin(in[i + k]) * exp(-0.37 * k);
            }
            out[i] = sum + exp(in[i]) + atan(in[i]);
            narrow[i] = tanh((float) in[i]) + exp((float) sum) + cos((float) in[i]);
        }

        public static void main(String[] arguments) {
            OnDevice.execute(new Waves(), 16);
        }
    }

    @Test
    void anItemGivesTheSameBitsAloneAndInLanes() {
        Waves few = OnDevice.execute(new Waves() { }, 256);
        Waves all = new Waves() { };
        assertContains(Kernlift.explain(few, Range.create(256)), "vectorisation: not applied");
        assertContains(Kernlift.explain(all, Range.create(SIZE)), "vectorisation: applied");
        OnDevice.execute(all, SIZE);
        assertArrayEquals(Arrays.copyOf(few.out, 256), Arrays.copyOf(all.out, 256));
        assertArrayEquals(Arrays.copyOf(few.narrow, 256), Arrays.copyOf(all.narrow, 256));
    }

    @Test
    @Timeout(120)
    void aSizeThatLastsGetsItsOwnVariantWithTheSameBits() {
        Range range = Range.create(SIZE);
        Waves kernel = OnDevice.execute(new Waves() { }, range);
        kernel.taps = 3;
        assertContains(Kernlift.explain(kernel, range), "reuse: applied", "unrolling: not applied");
        double[] first = OnDevice.execute(kernel, range).out.clone();
        while (Kernlift.explain(kernel, range).contains("reuse: applied")) {
            for (int launch = 0; launch < 50; launch++) {
                assertArrayEquals(first, OnDevice.execute(kernel, range).out);
            }
        }
        assertContains(Kernlift.explain(kernel, range), "unrolling: applied");
        assertArrayEquals(first, OnDevice.execute(kernel, range).out);
    }

    @Test
    void aLongBuildIsLoggedOnce(@TempDir Path folder) {
        FakeDriver driver = new FakeDriver(folder).platform("Acme").gpu("Slow").lingerAt("clBuildProgram");
        String log = new ChildJvm(folder).drivers(driver).run(Waves.class).err();
        assertContains(log, "The driver of Slow is still building", "Waves.run(UpgradeTest.java", "is cached");
        assertEquals(log.indexOf("still building"), log.lastIndexOf("still building"));
        assertLacks(log, "Exception");
    }
}
