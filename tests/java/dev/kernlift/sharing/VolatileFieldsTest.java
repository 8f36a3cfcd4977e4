package dev.kernlift.sharing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.Range;
import com.aparapi.device.JavaDevice;
import dev.kernlift.testing.OnDevice;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A volatile field of a kernel is one for all work items and the host, although the items read it too. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class VolatileFieldsTest {
    private static final class Search extends Kernel {
        private volatile boolean found;

        @Override
        public void run() {
            for (long step = 0; !found; step++) {
                if (getGlobalId() == 0 && step == 1000) {
                    found = true;
                }
            }
        }
    }

    private static final class Counter extends Kernel {
        private volatile int passes;

        @Override
        public void run() {
            if (getGlobalId() == getPassId() * 1000) {
                passes = passes * 2 + 1;
            }
        }
    }

    private static <K extends Kernel> K onPool(K kernel, int size, int passes) {
        kernel.setExecutionMode(EXECUTION_MODE.JTP);
        kernel.execute(Range.create(size, 1), passes);
        assertSame(JavaDevice.THREAD_POOL, kernel.getTargetDevice());
        return kernel;
    }

    @Test
    void oneItemEndsTheOthersSearch() {
        Search search = new Search();
        OnDevice.execute(search, 64);
        assertTrue(search.found);
        assertTrue(onPool(new Search(), 64, 1).found);
    }

    @Test
    void aValueLastsFromPassToPassAndReachesTheHost() {
        Counter counter = new Counter();
        OnDevice.execute(counter, 4096);
        OnDevice.execute(counter, 4096);
        assertEquals(3, counter.passes);
        assertEquals(63, onPool(counter, 4096, 4).passes);
    }

    @Test
    void itemsInJavaMayAnswerEachOther() {
        class PingPong extends Kernel {
            private volatile int turn;

            @Override
            public void run() {
                for (int own = getGlobalId(); own < 20; own += 2) {
                    while (turn != own) {
                        Thread.onSpinWait();
                    }
                    turn = own + 1;
                }
            }
        }

        assertEquals(20, onPool(new PingPong(), 2, 1).turn);
    }
}
