package dev.kernlift.slices;

import com.aparapi.Kernel;
import dev.kernlift.KernliftException;
import dev.kernlift.testing.FakeCounters;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import java.util.Collections;
import java.util.stream.IntStream;

/** A child JVM of {@link ZeroCopyTest}: fills a large array again and again, and slowly when the wait will fail. */
final class SlowOutput extends Kernel {
    static final int FIRST_FAILED_WAIT = 20;
    private static final int SIZE = 2_000_000;

    private final int[] steps = new int[SIZE];
    private final int[] output = new int[SIZE];

    @Override
    public void run() {
        int i = getGlobalId();
        int value = 1;
        for (int left = steps[i]; left != 0; left--) {
            value = value * 31 + (value >>> 3);
        }
        output[i] = value | 1;
    }

    public static void main(String[] arguments) throws InterruptedException {
        SlowOutput kernel = new SlowOutput();
        try {
            for (int launch = 0; launch < 100; launch++) {
                long waits = Collections.frequency(FakeCounters.ofThisJvm().log(), "clFinish");
                Arrays.fill(kernel.steps, waits < FIRST_FAILED_WAIT - 1 ? 1 : 500);
                OnDevice.execute(kernel, SIZE);
            }
        } catch (KernliftException failed) {
            Arrays.fill(kernel.output, 0);
            Thread.sleep(500);
            String summary = failed.getMessage().lines().findFirst().orElseThrow();
            System.out.println(failed.lostArrays() + summary.substring(summary.indexOf(" are partly")) + "; "
                    + IntStream.of(kernel.output).filter(value -> value != 0).count() + " elements changed afterwards");
        }
    }
}
