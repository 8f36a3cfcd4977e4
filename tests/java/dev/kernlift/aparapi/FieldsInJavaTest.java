package dev.kernlift.aparapi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.Range;
import com.aparapi.device.JavaDevice;
import com.aparapi.exception.AparapiKernelFailedException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** In Java, a store to a field that no item reads reaches the kernel, and any other stays with its item. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FieldsInJavaTest {
    private static final Range RANGE = Range.create(4096);

    static <K extends Kernel> K run(K kernel, EXECUTION_MODE mode, Range range, int passes) {
        kernel.setExecutionMode(mode);
        kernel.execute(range, passes);
        assertSame(mode == EXECUTION_MODE.SEQ ? JavaDevice.SEQUENTIAL : JavaDevice.THREAD_POOL,
                kernel.getTargetDevice());
        return kernel;
    }

    static <K extends Kernel> K onPool(K kernel, Range range) {
        return run(kernel, EXECUTION_MODE.JTP, range, 1);
    }

    interface Marking {
        void setMark(char mark);

        default void mark() {
            setMark('x');
        }
    }

    abstract static class Base extends Kernel {
        private long inherited;
        int shadowed = 1;

        void note(long value) {
            inherited = value + shadowed;
        }
    }

    static final class Search extends Base implements Marking {
        final List<String> names = List.of("a");
        private boolean found;
        private double inInner;
        private float inLambda;
        private char inDefault;
        private String name;
        private int shadowed;
        private int scratch = 5;

        final class Inner {
            void set() {
                inInner = -0.0;
            }

            boolean report() {
                return found;
            }
        }

        @Override
        public void run() {
            scratch += getGlobalId();
            if (scratch == 3005) {
                found = true;
                note(40);
                shadowed = 7;
                new Inner().set();
                Runnable set = () -> inLambda = Float.NaN;
                set.run();
                mark();
                name = names.get(0) + scratch;
            }
        }

        @Override
        public void setMark(char mark) {
            inDefault = mark;
        }

        // These read the results, and are named like what run() calls, but it does not reach them.

        boolean get(int index) {
            return found;
        }

        BooleanSupplier later() {
            return () -> found;
        }

        @Override
        public String toString() {
            return found + " " + ((Base) this).inherited + " " + shadowed + " " + inInner + " " + inLambda + " "
                    + inDefault + " " + name + " " + scratch;
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"JTP", "SEQ"})
    void storesArriveFromWhereverTheyAreMade(EXECUTION_MODE mode) {
        Search search = new Search();
        search.scratch = mode == EXECUTION_MODE.SEQ ? 3005 : 5;
        int start = search.scratch;
        assertEquals("true 41 7 -0.0 NaN x a3005 " + start, run(search, mode, RANGE, 1).toString());
    }

    @ParameterizedTest
    @EnumSource(names = {"JTP", "SEQ"})
    void aStoreArrivesThoughItsItemThrows(EXECUTION_MODE mode) {
        var kernel = new Kernel() {
            int culprit = -1;

            @Override
            public void run() {
                if (getGlobalId() == 3000) {
                    culprit = getGlobalId();
                    throw new IllegalStateException();
                }
            }
        };
        assertThrows(AparapiKernelFailedException.class, () -> run(kernel, mode, RANGE, 1));
        assertEquals(3000, kernel.culprit);
    }

    static final class Bystander extends Kernel {
        Runnable host;
        int status;

        @Override
        public void run() {
            if (getGlobalId() == 0) {
                host.run();
            } else if (getGlobalId() < 0) {
                status = 1;
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"JTP", "SEQ"})
    void aStoreThatNoItemMakesUndoesNothing(EXECUTION_MODE mode) {
        Bystander kernel = new Bystander();
        kernel.host = () -> kernel.status = 9;
        assertEquals(9, run(kernel, mode, RANGE, 1).status);
    }

    @ParameterizedTest
    @EnumSource(names = {"JTP", "SEQ"})
    void aLaterPassWinsEvenWithTheFirstValue(EXECUTION_MODE mode) {
        var kernel = new Kernel() {
            int state;

            @Override
            public void run() {
                if (getGlobalId() == 4095 * getPassId()) {
                    state = 1 - getPassId();
                }
            }
        };
        assertEquals(0, run(kernel, mode, RANGE, 2).state);
    }

    @Test
    void aStoreAfterABarrierWins() {
        var kernel = new Kernel() {
            int back;
            int onward;

            @Override
            public void run() {
                if (getLocalId() == 5) {
                    back = 1;
                    onward = 1;
                    return;
                }
                localBarrier();
                if (getLocalId() == 2) {
                    back = 0;
                    onward = 2;
                }
            }
        };
        onPool(kernel, Range.create(8, 8));
        assertEquals(List.of(0, 2), List.of(kernel.back, kernel.onward));
    }

    @Test
    void storesArriveWhereEachThreadKeepsItsLocalIds() {
        var kernel = new Kernel() {
            final int[] slots = new int[4];
            int last;

            @Override
            public void run() {
                slots[getLocalId()]++;
                if (getGlobalId() == 4094) {
                    last = slots[getLocalId()];
                }
            }
        };
        assertEquals(1024, onPool(kernel, Range.create(4096, 4)).last);
    }

    static final class OwnClones extends Kernel {
        final List<OwnClones> clones = new ArrayList<>();
        int wanted;
        int number;
        boolean found;

        @Override
        public Kernel clone() {
            OwnClones copy = (OwnClones) super.clone();
            copy.number = clones.size() + 1;
            copy.found = false;
            clones.add(copy);
            return copy;
        }

        @Override
        public void run() {
            if (getGlobalId() == wanted) {
                found = true;
            }
        }
    }

    @Test
    void whatAnOverriddenCloneSetsIsNoStore() {
        OwnClones kernel = onPool(new OwnClones(), RANGE);
        assertTrue(kernel.found);
        kernel.wanted = -1;
        kernel.clones.clear();
        onPool(kernel, RANGE);
        assertTrue(kernel.found);
        assertEquals(0, kernel.number);
        assertFalse(kernel.clones.stream().anyMatch(clone -> clone.found));
    }

    static final class Delegating extends Kernel {
        final int[] out = new int[4096];
        Consumer<Delegating> step;
        int odd;
        boolean seen;

        @Override
        public void run() {
            if (getGlobalId() % 2 == 1) {
                odd = 1;
            }
            step.accept(this);
        }

        int id() {
            return getGlobalId();
        }
    }

    @Test
    void aFunctionThatIsHandedTheKernelCountsAsItsCode() {
        Delegating kernel = new Delegating();
        kernel.step = item -> {
            item.out[item.id()] = item.odd;
            item.seen = true;
        };
        assertArrayEquals(IntStream.range(0, 4096).map(i -> i % 2).toArray(), onPool(kernel, RANGE).out);
        assertEquals(0, kernel.odd);
        assertTrue(kernel.seen);
    }

    @Test
    void theLastStoreUnderALockWins() {
        var kernel = new Kernel() {
            final int[] turns = new int[2];
            int holder;

            @Override
            public void run() {
                synchronized (turns) {
                    if (turns[0]++ < 3000) {
                        turns[1] = getGlobalId();
                        holder = getGlobalId();
                    }
                }
            }
        };
        for (int launch = 0; launch < 20; launch++) {
            kernel.turns[0] = 0;
            assertEquals(onPool(kernel, RANGE).turns[1], kernel.holder);
        }
    }
}
