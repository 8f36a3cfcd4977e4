package dev.kernlift.language;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import dev.kernlift.Kernlift;
import dev.kernlift.testing.OnDevice;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Kernels that some driver gets wrong unless Kernlift steers round its fault. */
class DriverFaultsTest {
    /** NVIDIA's assembler took {@code x < 2} to decide whether x is 0 or 1. */
    @Test
    void aSignedComparisonDoesNotDecideAnUnsignedOne() {
        new Values() {
            private final int[] codes = {1, 4, 0, 1, 7, 4, 1, 2, 1};

            @Override
            long value(int i) {
                long hash = 87;
                int last = 0;
                for (int k = 0; k < i % 10; k++) {
                    String name = switch ((codes[k] & 7) * 1000 - 3) {
                        case 997 -> "other";
                        case 3997 -> "BB";
                        default -> "";
                    };
                    switch (name) {
                        case "BB", "Aa" -> { }
                        case "" -> last = codes[8 - k];
                        default -> hash = hash * 31 + (byte) i;
                        case "max" -> { }
                    }
                }
                return mix(hash, last);
            }
        }.verify();
    }

    /** PoCL dropped the store of a {@code rint} whose operand its compiler knew to be a NaN. */
    @Test
    void aNanThatTheDriverCanForeseeIsRounded() {
        new Values() {
            private final double[] edges = {0.5, -0.5, 1.5, -2.5, 0x1p52 - 0.5, 0x1p52 + 1, 0x1p23 - 0.5, 0x1p23 + 1};

            @Override
            long value(int i) {
                double nan = Math.min(i, Double.NaN);
                double edge = edges[i % edges.length];
                long ofNan = mix(Double.doubleToLongBits(Math.rint(nan)),
                        Float.floatToIntBits((float) Math.rint(Math.min(i, Float.NaN))));
                long ofEdge = mix(Double.doubleToLongBits(Math.rint(edge)),
                        Float.floatToIntBits((float) Math.rint((float) edge)));
                return mix(mix(ofNan, ofEdge), Double.doubleToLongBits(Math.pow(nan, i % 3) + Math.pow(i, nan)));
            }
        }.verify();
    }

    /** After a test for one id, Intel's CPU compiler moved all that used the id out of its branches. */
    @Test
    void whatOneItemStoresOfItsIdStaysInItsBranch() {
        class Ninth extends Kernel {
            private final int[] in = {3};
            private final int[] out = new int[16];

            @Override
            public void run() {
                if (getGlobalId() == 9) {
                    if (in[0] > 100) {
                        out[2] = getGlobalId() + 1;
                    }
                    out[in[0] & 15] = getGlobalId() * 3;
                }
            }
        }

        OnDevice.assertSameAsJava(Ninth::new, Range.create(16));
    }

    /** After a barrier that a group may skip, PoCL sent every work item down the first one's branch. */
    @Test
    void itemsPartWaysAfterABarrierThatOtherGroupsSkip() {
        class Halves extends Kernel {
            private final int[] in = new Random(1).ints(1024).toArray();
            private final int[] out = new int[in.length];
            @Local
            private final int[] tile = new int[64];

            @Override
            public void run() {
                int i = getLocalId();
                if (getGroupId() >= 12) {
                    return;
                }
                tile[i] = in[getGlobalId()];
                localBarrier();
                if (i < 32 && tile[i] > tile[i + 32]) {
                    out[getGlobalId()] = tile[i];
                }
            }
        }
        OnDevice.assertSameAsJava(Halves::new, Range.create(1024, 64));
    }

    /** The same befell a loop with a barrier and two ways out. */
    @Test
    void itemsPartWaysAfterALoopThatOtherGroupsLeaveEarly() {
        class Turns extends Kernel {
            private final int[] in = new Random(2).ints(1024, 0, 1000).toArray();
            private final int[] out = new int[in.length];
            private int turns = 3;
            @Local
            private final int[] tile = new int[64];

            @Override
            public void run() {
                int i = getLocalId();
                int sum = 0;
                tile[i] = in[getGlobalId()];
                int turn = 0;
                while (true) {
                    localBarrier();
                    if (++turn > turns) {
                        break;
                    }
                    if (tile[turn & 63] % 7 == 0) {
                        return;
                    }
                    if (i < 32 && tile[i] > tile[i + 32]) {
                        sum += tile[i];
                    }
                }
                if (i < 32 && tile[i] > tile[i + 32]) {
                    out[getGlobalId()] = sum;
                }
            }
        }
        OnDevice.assertSameAsJava(Turns::new, Range.create(1024, 64));
    }

    /** Intel's CPU runtime summed in several lanes, in the items that are left over from whole vectors. */
    @Test
    void floatsAreSummedInJavasOrder() {
        class Sums extends Kernel {
            private final float[] terms = new float[333];
            private final float[] sums = new float[terms.length];

            float sum(int i) {
                float sum = 0;
                for (int k = 0; k < terms.length; k++) {
                    sum += (terms[k] - terms[i]) * terms[k];
                }
                return sum;
            }

            @Override
            public void run() {
                sums[getGlobalId()] = sum(getGlobalId());
            }
        }

        Sums kernel = new Sums();
        for (int i = 0; i < kernel.terms.length; i++) {
            kernel.terms[i] = (float) Math.sin(i);
        }
        OnDevice.execute(kernel, kernel.sums.length);
        for (int i = 0; i < kernel.sums.length; i++) {
            assertEquals(kernel.sum(i), kernel.sums[i]);
        }
    }

    /** PoCL 5 aborted on plain barriers amid many loops and branches. Behind a call, it does not see them. */
    @Test
    void intricateCodeBetweenBarriersIsKeptFromCpuDrivers() {
        class Intricate extends Kernel {
            private final int[] out = new int[32];
            @Local
            private final int[] tile = new int[16];
            private int trips = 3;

            int stir(int x) {
                int stirred = x;
                for (int k = 0; k < trips && (x & 1) == 0; k++) {
                    for (int j = 0; j < trips && stirred != 9; j++) {
                        stirred += (stirred >> j) + k;
                    }
                }
                return stirred;
            }

            int work(int x) {
                return stir(stir(stir(stir(stir(stir(x) + 1) + 2) + 3) + 4) + 5);
            }

            @Override
            public void run() {
                tile[getLocalId()] = work(getGlobalId());
                localBarrier();
                out[getGlobalId()] = tile[15 - getLocalId()];
            }
        }

        Range range = Range.create(32, 16);
        Intricate kernel = OnDevice.execute(new Intricate(), range);
        for (int i = 0; i < 32; i++) {
            assertEquals(kernel.work(i ^ 15), kernel.out[i]);
        }
        assertEquals(OnDevice.device().getType() == Device.TYPE.CPU,
                Kernlift.explain(kernel, range).contains("one_round"));
    }
}
