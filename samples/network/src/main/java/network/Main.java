package network;

import dev.kernlift.Kernlift;

/** Trains one network inside Parallel.batch and one without it, compares the two, and prints the times. */
public final class Main {
    private static final String USAGE = """
            Usage: network.Main [BATCH [EPOCHS]]
              BATCH   the examples in each of the four batches: a multiple of 16, up to 65536 (default 16384)
              EPOCHS  from 1 to 10000 (default 25)""";
    private static final int BATCHES = 4;
    private static final double FAIR_ACCURACY = 0.8;

    private Main() {}

    public static void main(String[] args) {
        int batch = args.length > 0 ? parse(args[0], Layer.PARTS, 65536) : 16384;
        int epochs = args.length > 1 ? parse(args[1], 1, 10000) : 25;
        Examples training = Examples.generate(BATCHES * batch, 2);

        // Neither of the timed runs pays for translating and building.
        new Network(batch).train(training, 1);
        new Network(batch).trainAsBatch(training, 1);
        Network copying = new Network(batch);
        Network batched = new Network(batch);
        double copyingTime = milliseconds(() -> copying.train(training, epochs));
        double batchedTime = milliseconds(() -> batched.trainAsBatch(training, epochs));

        System.out.println("Device:   " + Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().device());
        System.out.printf("Copying:  %.1f ms for %d steps of %d examples%n", copyingTime, epochs * BATCHES, batch);
        System.out.printf("Batch:    %.1f ms, first upload and last download included: %.1f times as fast%n",
                batchedTime, copyingTime / batchedTime);
        double accuracy = batched.accuracy(Examples.generate(batch, 3));
        System.out.printf("Accuracy: %.1f%% on new examples%n", 100 * accuracy);
        if (!batched.hasWeightsOf(copying)) {
            exit(1, "The two runs gave different weights.");
        }
        if (accuracy < FAIR_ACCURACY) {
            exit(1, "The network has not learnt enough: give it more examples or epochs.");
        }
        System.out.println("Check:    both runs gave the same weights, bit for bit");
    }

    private static int parse(String text, int step, int most) {
        int value = text.strip().matches("\\d{1,9}") ? Integer.parseInt(text.strip()) : 0;
        if (value < step || value > most || value % step != 0) {
            exit(2, "'" + text + "' will not do.\n" + USAGE);
        }
        return value;
    }

    private static void exit(int status, String message) {
        System.err.println(message);
        System.exit(status);
    }

    private static double milliseconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }
}
