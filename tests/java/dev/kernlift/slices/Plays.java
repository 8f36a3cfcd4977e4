package dev.kernlift.slices;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.exception.AparapiKernelFailedException;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.testing.DeepComparison;
import dev.kernlift.testing.FakeCounters;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The child JVM of {@link SlicesTest}. Its arguments are a number of elements, and the plays to run with it. */
final class Plays {
    private static final int SIDE = 37;
    private static final int GROUP = 50;

    private Plays() {
    }

    public static void main(String[] arguments) {
        int size = Integer.parseInt(arguments[0]);
        for (String name : Arrays.asList(arguments).subList(1, arguments.length)) {
            System.out.println(name + ": " + play(name, size));
        }
    }

    private static String play(String name, int size) {
        int rows = size / SIDE;
        int grouped = size / GROUP * GROUP;
        return switch (name) {
            case "mirror" -> compare(() -> new Shapes.Mirror(size), Range.create(size), 1);
            case "update" -> compare(() -> new Shapes.Update(size), Range.create(size), 1);
            case "passes" -> compare(() -> new Shapes.Update(size), Range.create(size), 3);
            case "blur" -> compare(() -> new Shapes.Blur(rows, SIDE), Range.create2D(rows, SIDE), 1);
            case "ring" -> compare(() -> new Shapes.Ring(size), Range.create(size), 1);
            case "product" -> compare(() -> new Shapes.Product(rows, SIDE), Range.create(rows * SIDE), 1);
            case "planes" -> compare(() -> new Shapes.Planes(size), Range.create(size), 3);
            case "tally" -> compare(() -> new Shapes.Tally(size), Range.create(size), 1);
            case "tickets" -> compare(() -> new Shapes.Tickets(size), Range.create(size), 1);
            case "highest" -> compare(() -> new Shapes.Highest(size), Range.create(size), 2);
            case "flags" -> compare(() -> new Shapes.Flags(size), Range.create(size), 1);
            case "handles" -> compare(() -> new Shapes.PlainFlags(size), Range.create(size), 1);
            case "groups" -> compare(() -> new Shapes.Groups(grouped, GROUP), Range.create(grouped, GROUP), 1);
            case "rows" -> compare(() -> new Shapes.Rows(rows, SIDE), Range.create2D(SIDE, rows), 1);
            case "corner" -> compare(() -> new Shapes.Corner(size, 100), Range.create(100), 1);
            case "fault" -> fault(size);
            case "gather" -> gather(size);
            case "late" -> late(size);
            case "order" -> order(size);
            case "failure" -> failure(size);
            case "huge" -> huge(size);
            default -> throw new IllegalArgumentException(name);
        };
    }

    /**
     * Runs twice, since only a repeated launch may work on the arrays themselves. Gives what {@code explain} says of
     * slices.
     */
    private static String compare(Supplier<Kernel> kernels, Range range, int passes) {
        Kernel inJava = kernels.get();
        inJava.setExecutionMode(Kernel.EXECUTION_MODE.JTP);
        Kernel onDevice = kernels.get();
        for (int round = 0; round < 2; round++) {
            inJava.execute(range, passes);
            OnDevice.execute(onDevice, range, passes);
            new DeepComparison().assertSame("kernel", inJava, onDevice);
        }
        return Kernlift.explain(onDevice, range).lines().findFirst().orElseThrow();
    }

    private static String fault(int size) {
        String report = "";
        for (int round = 0; round < 2; round++) {
            Shapes.Quotient kernel = new Shapes.Quotient(size);
            kernel.values[size / 4 * 3] = 0;
            try {
                OnDevice.execute(kernel, Range.create(size), 2);
            } catch (AparapiKernelFailedException failed) {
                OnDevice.assertRanOnDevice(kernel);
                long once = Arrays.stream(kernel.values).filter(value -> value == 20).count();
                report += failed.getMessage() + ", and " + (size - once) + " did not run once; ";
            }
        }
        return report;
    }

    private static String gather(int size) {
        Shapes.Gather kernel = new Shapes.Gather(size);
        int first = kernel.table[kernel.out[0]];
        kernel.execute(size);
        return (kernel.out[0] == first) + " " + Kernlift.lastExecution(kernel).orElseThrow();
    }

    private static String late(int size) {
        Shapes.LateFlag kernel = new Shapes.LateFlag(size);
        kernel.execute(size);
        return Arrays.stream(kernel.out).sum() + " " + Kernlift.lastExecution(kernel).orElseThrow();
    }

    /** The driver's calls for a repeated launch of each of two kernels. */
    private static String order(int size) {
        String report = "";
        for (Kernel kernel : List.of(new Shapes.Mirror(size), new Shapes.Update(size))) {
            OnDevice.execute(kernel, size);
            int before = FakeCounters.ofThisJvm().log().size();
            OnDevice.execute(kernel, size);
            List<String> all = FakeCounters.ofThisJvm().log();
            List<String> calls = all.subList(before, all.size());
            report += String.format("%d launches, %d new buffers, %s; ",
                    Collections.frequency(calls, "clEnqueueNDRangeKernel"),
                    Collections.frequency(calls, "clCreateBuffer"), describeReads(calls));
        }
        return report;
    }

    private static String describeReads(List<String> calls) {
        int firstRead = calls.indexOf("clEnqueueReadBuffer");
        if (firstRead < 0) {
            return "no reads";
        }
        return firstRead < calls.lastIndexOf("clEnqueueWriteBuffer") ? "reads among writes" : "reads last";
    }

    private static String failure(int size) {
        Shapes.Update kernel = new Shapes.Update(size);
        try {
            kernel.execute(size);
        } catch (KernliftException lost) {
            return "lost " + lost.lostArrays();
        }
        return isUpdated(kernel, 1) + " " + Kernlift.lastExecution(kernel).orElseThrow();
    }

    private static String huge(int size) {
        Shapes.Update kernel = new Shapes.Update(size);
        OnDevice.execute(OnDevice.execute(kernel, size), size);
        return isUpdated(kernel, 2) + " " + Kernlift.explain(kernel, Range.create(size)).lines().findFirst().get();
    }

    private static boolean isUpdated(Shapes.Update kernel, int times) {
        return IntStream.range(0, kernel.values.length).allMatch(i -> kernel.values[i] == times * (i + 1L));
    }
}
