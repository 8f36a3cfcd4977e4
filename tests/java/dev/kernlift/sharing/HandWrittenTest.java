package dev.kernlift.sharing;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.opencl.OpenCL;
import dev.kernlift.KernliftException;
import dev.kernlift.Resident;
import dev.kernlift.testing.OnDevice;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Hand-written OpenCL C beside other threads and resident arrays, and at the limits of a device's memories. */
class HandWrittenTest {
    @OpenCL.Source("""
            #define ROWS 20
            __kernel void count(__global int* total) { atomic_inc(total); }
            __kernel void share(__global int* out, __local int* tile) { tile[0] = 1; out[0] = tile[0]; }
            __kernel void scratch(__global int* out) {
                int own[ROWS * 100], i = get_global_id(0);
                for (int k = 0; k < 2000; k++) own[(k * 7 + i) % 2000] = k;
                out[i] = own[(21 + i) % 2000];
            }
            """)
    interface Tools extends OpenCL<Tools> {
        void count(Range range, @GlobalReadWrite("total") int[] total);

        void share(Range range, @GlobalReadWrite("out") int[] out, @Local("tile") int[] tile);

        void scratch(Range range, @GlobalReadWrite("out") int[] out);
    }

    private static int codeOf(Executable call) {
        return assertThrows(KernliftException.class, call).execution().diagnostics().get(0).code();
    }

    @Test
    void callsThatShareAnAtomicTakeTurns() {
        int[] total = new int[1];
        IntStream.range(0, 4).parallel().forEach(thread -> {
            Tools tools = OnDevice.device().bind(Tools.class);
            IntStream.range(0, 100).forEach(call -> tools.count(Range.create(64), total));
        });
        assertEquals(4 * 100 * 64, total[0]);
    }

    @Test
    void aCallSeesAndChangesResidentArrays() {
        int[] total = {1};
        Kernel triple = new Kernel() {
            @Override
            public void run() {
                total[0] *= 3;
            }
        };
        Resident kept = Resident.of(total);
        OnDevice.execute(triple, 1);
        OnDevice.device().bind(Tools.class).count(Range.create(4), total);
        OnDevice.execute(triple, 1);
        kept.close();
        assertArrayEquals(new int[] {21}, total);
    }

    @Test
    void whatWouldOverflowADevicesMemoriesIsRefused() {
        Tools tools = OnDevice.device().bind(Tools.class);
        int[] out = new int[8192];
        assertEquals(152, codeOf(() -> tools.share(Range.create(1), out, new int[1 << 24])));
        assertEquals(155, codeOf(() -> tools.scratch(Range.create(out.length, 4096), out)));
        tools.scratch(Range.create(out.length), out);
        assertTrue(IntStream.of(out).allMatch(value -> value == 3));
    }
}
