package dev.kernlift.compilers;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.exception.AparapiKernelFailedException;
import dev.kernlift.Kernlift;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The base of the kernels in tests/compilers. On a device, {@link #value} must do what it does on the JVM. */
public abstract class Probe extends Kernel {
    static final String VERIFIED = "verified on an OpenCL device";

    /** The item for which {@link #value} must throw. */
    protected int rejected = -1;
    private final long[] results = new long[211];

    public abstract long value(int i);

    @Override
    public final void run() {
        results[getGlobalId()] = value(getGlobalId());
    }

    /**
     * Compares the results and then an exception, and prints a line if both are the JVM's. No class that a compiler
     * makes may cost the launch a restart.
     */
    public final void verify() {
        rejected = -1;
        String plan = Kernlift.explain(this, Range.create(results.length));
        require(plan.lines().filter(line -> line.contains("a restart")).findFirst(), Optional.empty());
        execute(results.length);
        for (int i = 0; i < results.length; i++) {
            require(results[i], value(i));
        }
        rejected = 77;
        require(thrownBy(() -> execute(results.length)), thrownBy(() -> value(rejected)));
        require(getTargetDevice() instanceof OpenCLDevice, true);
        System.out.println(VERIFIED);
    }

    private static String thrownBy(Runnable action) {
        try {
            action.run();
        } catch (AparapiKernelFailedException e) {
            return describe(e.getCause());
        } catch (IllegalArgumentException e) {
            return describe(e);
        }
        throw new AssertionError("nothing was thrown");
    }

    private static String describe(Throwable thrown) {
        StackTraceElement top = thrown.getStackTrace()[0];
        return thrown + " in " + top.getMethodName() + ":" + Math.max(top.getLineNumber(), 0)
                + Stream.of(thrown.getSuppressed()).map(other -> ", " + describe(other)).collect(Collectors.joining());
    }

    private static void require(Object got, Object want) {
        if (!got.equals(want)) {
            throw new AssertionError("the device gives " + got + ", the JVM " + want);
        }
    }
}
