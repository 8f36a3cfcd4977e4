package dev.kernlift.batch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.Parallel;
import dev.kernlift.testing.ChildJvm;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a batch remembers of its launches keeps nothing else of the program's alive. */
class LeaksTest {
    static final class Repeats {
        private static final int[] COUNTS = new int[100];
        private static final int MOST_COLLECTIONS = 20;

        private Repeats() {
        }

        public static void main(String[] arguments) throws InterruptedException {
            WeakReference<Object> local = stepBesideAnArray();
            Thread steps = new Thread(() -> {
                while (true) {
                    Parallel.batch(Repeats::step);
                }
            });
            steps.setDaemon(true);
            steps.start();
            Thread.sleep(300);
            for (int turn = 0; turn < MOST_COLLECTIONS && !local.refersTo(null); turn++) {
                System.gc();
                Thread.sleep(50);
            }
            System.out.print(local.refersTo(null) ? "freed" : "kept");
        }

        private static WeakReference<Object> stepBesideAnArray() {
            byte[] array = new byte[1000];
            Parallel.batch(() -> {
                step();
                array[0]++;
            });
            return new WeakReference<>(array);
        }

        private static void step() {
            Parallel.forEach(COUNTS.length, i -> COUNTS[i]++);
        }
    }

    /** A concurrent collector spares whatever is read through a weak reference while it marks. */
    @Test
    void aRepeatedLaunchHoldsNoLocalsOfAnEarlierBatch(@TempDir Path folder) {
        ChildJvm jvm = new ChildJvm(folder).option("-XX:-UseSerialGC").option("-XX:+UseZGC").option("-Xmx256m")
                .property("kernlift.fallback", "none");
        assertEquals("freed", jvm.run(Repeats.class).successfulOut());
    }
}
