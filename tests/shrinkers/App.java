package app;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.exception.AparapiKernelFailedException;
import com.aparapi.internal.kernel.KernelManager;
import com.aparapi.opencl.OpenCL;
import dev.kernlift.FastMath;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import java.util.Arrays;

/** Uses all that Kernlift finds by a name or an annotation. It must print the same after it has been shrunk. */
public final class App {
    static final class Scratch {
        @Kernel.PrivateMemorySpace(1)
        final int[] cell = new int[1];
    }

    static final class Spaces extends Kernel {
        @Local
        final int[] marked = new int[4];
        final int[] named_$local$ = new int[4];
        @PrivateMemorySpace(1)
        final int[] own = new int[1];
        final int[] own_$private$1 = new int[1];
        final Scratch scratch = new Scratch();
        final int[] out = new int[16];

        @Override
        public void run() {
            int place = getLocalId();
            marked[place] = getGlobalId();
            named_$local$[place] = 10 * getGlobalId();
            own[0] = place;
            own_$private$1[0] = 100 * place;
            scratch.cell[0] = 1000 * place;
            localBarrier();
            out[getGlobalId()] = marked[3 - place] + named_$local$[3 - place] + own[0] + own_$private$1[0]
                    + scratch.cell[0];
        }
    }

    static final class Options {
        int factor = 3;
        int calls;

        @Kernel.NoCL
        int getFactor() {
            return Integer.parseInt(Integer.toString(factor));
        }

        @Kernel.NoCL
        void note() {
            calls = 1;
        }
    }

    public static final class Shared extends Kernel {
        final Options options = new Options();
        final int[] out = new int[4];

        @Override
        public void run() {
            options.note();
            int[] sorted = {9, getGlobalId(), 5};
            Arrays.sort(sorted);
            out[getGlobalId()] = options.getFactor() * sorted[0];
        }
    }

    @FastMath
    static final class Relaxed extends Kernel {
        final float[] x = {1, 2};

        @Override
        public void run() {
            x[getGlobalId()] = x[getGlobalId()] * 3 + 1;
        }
    }

    interface Scaler extends OpenCL<Scaler> {
        @OpenCL.Kernel("values[get_global_id(0)] *= factor;")
        Scaler scale(Range range, @GlobalReadWrite("values") int[] values, @Arg("factor") int factor);
    }

    public static void main(String[] arguments) {
        Spaces spaces = new Spaces();
        spaces.execute(Range.create(16, 4));
        System.out.println(spaces.getTargetDevice().getClass().getSimpleName() + Arrays.toString(spaces.out));
        System.out.println(Arrays.toString(spaces.marked) + Arrays.toString(spaces.named_$local$));

        Shared shared = KernelManager.sharedKernelInstance(Shared.class);
        shared.execute(4);
        System.out.println(Arrays.toString(shared.out) + shared.options.calls);
        try {
            shared.execute(5);
        } catch (AparapiKernelFailedException failed) {
            System.out.println(failed.getCause());
        }

        System.out.println(Kernlift.explain(new Relaxed(), Range.create(2)).contains("FP_CONTRACT OFF"));
        System.out.println(Parallel.sumLong(100, i -> Parallel.sumLong(3, k -> k * i)));

        Spaces inJava = new Spaces();
        inJava.setExecutionMode(Kernel.EXECUTION_MODE.JTP);
        inJava.execute(Range.create(16, 4));
        System.out.println(Arrays.equals(spaces.out, inJava.out));

        int[] values = {1, 2};
        ((OpenCLDevice) Device.best()).bind(Scaler.class).scale(Range.create(2), values, 7);
        System.out.println(Arrays.toString(values));
    }
}
