package dev.kernlift.tuned;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Kernlift;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Kernels that keep their sizes in arrays or their data in objects are planned as their flat twins are. */
class TwinsTest {
    private static final int SIDE = 48;

    static final class Sized extends Kernel {
        int[] sizes = {SIDE, SIDE};
        final int[] ones = new int[SIDE * SIDE];
        final int[] out = new int[SIDE * SIDE];

        Sized() {
            Arrays.fill(ones, 1);
        }

        @Override
        public void run() {
            int i = getGlobalId() / sizes[0];
            int j = getGlobalId() % sizes[0];
            int sum = 0;
            for (int k = 0; k < sizes[1]; k++) {
                sum += ones[i * sizes[1] + k] * ones[k * sizes[0] + j];
            }
            out[getGlobalId()] = sum;
        }

        int depthSeen() {
            OnDevice.execute(this, out.length).get(out);
            return out[out.length - 1];
        }
    }

    static final class Swapper extends Kernel {
        int[] limit = {3};
        int[] next = {0};
        final int[] out = new int[8];

        @Override
        public void run() {
            if (getGlobalId() < limit[0]) {
                out[getGlobalId()]++;
            }
            if (getGlobalId() == 0) {
                next[0] = limit[0] + 2;
            }
        }
    }

    static final class Body {
        float position;
        float pull;

        Body(float position) {
            this.position = position;
        }
    }

    static class Bodies extends Kernel {
        final Body[] bodies = new Body[300];

        Bodies() {
            Arrays.setAll(bodies, i -> new Body(i * i % 71));
        }

        float pullOn(Body body) {
            float sum = 0;
            for (Body other : bodies) {
                float apart = other.position - body.position;
                sum += apart / (1 + apart * apart);
            }
            return sum;
        }

        @Override
        public void run() {
            Body body = bodies[getGlobalId()];
            body.pull = pullOn(body);
        }

        String runAndCheck() {
            OnDevice.execute(this, bodies.length);
            for (Body body : bodies) {
                assertEquals(pullOn(body), body.pull);
            }
            return Kernlift.explain(this, Range.create(bodies.length));
        }
    }

    @Test
    void sizesInAnArrayAreAsGoodAsFields() {
        Sized kernel = new Sized();
        assertEquals(SIDE, kernel.depthSeen());
        String text = Kernlift.explain(kernel, Range.create(SIDE * SIDE));
        assertTrue(text.contains("sizes in arrays: applied") && text.contains("tiling: applied"), text);
        kernel.sizes[1] = 40;
        assertEquals(40, kernel.depthSeen());
        kernel.sizes = new int[] {SIDE};
        assertEquals("Index 1 out of bounds for length 1", OnDevice.fault(kernel, Range.create(SIDE)).getMessage());
    }

    @Test
    void explicitSizesChangeOnlyWithPut() {
        Sized kernel = new Sized();
        kernel.setExplicit(true);
        assertEquals(SIDE, kernel.depthSeen());
        kernel.sizes[1] = 40;
        assertEquals(SIDE, kernel.depthSeen());
        kernel.put(kernel.sizes);
        assertEquals(40, kernel.depthSeen());
    }

    @Test
    void sizesThatOnlyTheDeviceHasAreReadThere() {
        Swapper kernel = new Swapper();
        kernel.setExplicit(true);
        for (int turn = 0; turn < 3; turn++) {
            OnDevice.execute(kernel, kernel.out.length);
            int[] written = kernel.next;
            kernel.next = kernel.limit;
            kernel.limit = written;
        }
        kernel.get(kernel.out);
        assertEquals("[3, 3, 3, 2, 2, 1, 1, 0]", Arrays.toString(kernel.out));
    }

    @Test
    void distinctObjectsInAnArrayAreIndependent() {
        Bodies kernel = new Bodies();
        String shared = "may be one that another work item uses";
        String text = kernel.runAndCheck();
        assertTrue(text.contains("tiling: applied") || text.contains("vectorisation: applied"), text);
        kernel.bodies[7] = kernel.bodies[200];
        text = kernel.runAndCheck();
        assertTrue(text.contains(shared), text);
    }

    @Test
    void objectsOfOneClassInSeveralPlacesStayApart() {
        record Sample(float[] features, Body body) {}
        Sample[] samples = new Sample[4000];
        Sample[] centres = new Sample[24];
        Arrays.setAll(samples, i -> new Sample(new float[] {i % 13, i % 7}, new Body(i)));
        Arrays.setAll(centres, i -> new Sample(new float[] {i, -i}, new Body(1)));
        Body origin = new Body(3);
        Kernel kernel = OnDevice.execute(new Kernel() {
            @Override
            public void run() {
                Sample own = samples[getGlobalId()];
                float sum = origin.position;
                for (Sample centre : centres) {
                    for (int k = 0; k < own.features.length; k++) {
                        sum += own.features[k] * centre.features[k] * centre.body.position;
                    }
                }
                own.body.pull = sum;
            }
        }, samples.length);
        for (int i = 0; i < samples.length; i++) {
            assertEquals(3 + 276 * (i % 13 - i % 7), samples[i].body.pull);
        }
        String text = Kernlift.explain(kernel, Range.create(samples.length));
        assertTrue(text.contains("vectorisation: applied") && text.contains("unrolling: applied"), text);
    }

    @Test
    void anObjectMayAlsoBeReachedThroughAField() {
        new Bodies() {
            final Body sun = bodies[17];

            @Override
            float pullOn(Body body) {
                return super.pullOn(body) + sun.position;
            }
        }.runAndCheck();
    }
}
