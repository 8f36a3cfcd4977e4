package dev.kernlift.slices;

import com.aparapi.Kernel;
import dev.kernlift.testing.OnDevice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;

/** Runs a loop without a known bound over a large input, amid collections. Prints the arrays that were copied in. */
final class LongReader extends Kernel {
    private static final int ROWS = 1000;
    private static final int WIDTH = 1000;

    private int[] values;
    private final int[] ends = IntStream.range(0, ROWS + 1).map(row -> row * WIDTH).toArray();
    private final int[] sums = new int[ROWS];

    @Override
    public void run() {
        int sum = 0;
        for (int i = ends[getGlobalId()]; i < ends[getGlobalId() + 1]; i++) {
            sum += values[i];
        }
        sums[getGlobalId()] = sum;
    }

    private void check(int value) {
        values = new int[ROWS * WIDTH];
        Arrays.fill(values, value);
        OnDevice.execute(this, ROWS);
        if (!Arrays.stream(sums).allMatch(sum -> sum == value * WIDTH)) {
            throw new AssertionError("wrong sums of " + value);
        }
    }

    public static void main(String[] arguments) throws IOException {
        LongReader kernel = new LongReader();
        kernel.check(1);
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> collector = CompletableFuture.runAsync(() -> {
            while (!done.get()) {
                System.gc();
                LockSupport.parkNanos(2_000_000);
            }
        });
        IntStream.range(2, 28).forEach(kernel::check);
        done.set(true);
        collector.join();

        Path file = Path.of("copies.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            kernel.check(-1);
            recording.dump(file);
        }
        RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.hasField("toDevice") && event.getBoolean("toDevice"))
                .forEach(event -> System.out.println(event.getString("arrays")));
    }
}
