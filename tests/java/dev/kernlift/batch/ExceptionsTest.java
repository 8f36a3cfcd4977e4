package dev.kernlift.batch;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.exception.AparapiKernelFailedException;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.testing.FallsBack;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The batch runs ahead of its launches. Nothing may show of that when one of them throws. */
class ExceptionsTest {
    private static final int N = 100;

    private final int[] index = new int[N];
    private final int[] out = new int[N];
    private final int[] after = new int[N];
    private final int[] marks = new int[50];
    private final List<Integer> log = new ArrayList<>();
    private int turns;

    private void gather() {
        Parallel.forEach(N, i -> out[i] = after[index[i]]);
    }

    private void walk() {
        for (int step = 0; step < marks.length; step++) {
            Parallel.forEach(N, i -> index[i] += i == 42 ? 10 : 1);
            gather();
            Parallel.forEach(N, i -> after[i] = 1 + index[0]);
            turns++;
            marks[step] = 1;
            log.add(step);
        }
    }

    private void assertStoppedInTheTenthTurn() {
        assertEquals(List.of(10, 10, 9, 9, 9),
                List.of(index[0], after[0], turns, log.size(), Arrays.stream(marks).sum()));
        assertTrue(Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
    }

    private static List<String> ownFrames(Throwable thrown) {
        return Arrays.stream(thrown.getStackTrace()).takeWhile(frame -> !frame.getMethodName().equals("batch"))
                .map(StackTraceElement::getMethodName).toList();
    }

    @Test
    void storesAfterTheLaunchAreTakenBack() {
        Throwable thrown = assertThrows(ArrayIndexOutOfBoundsException.class, () -> Parallel.batch(this::walk));
        assertEquals("Index 100 out of bounds for length 100", thrown.getMessage());
        assertEquals(List.of("gather", "walk"), ownFrames(thrown).subList(1, 3));
        assertEquals(3, ownFrames(thrown).size());
        assertStoppedInTheTenthTurn();
    }

    @Test
    @SuppressWarnings("try")
    void residentArraysStopThereToo() {
        try (var kept = Resident.of(index, after)) {
            assertThrows(ArrayIndexOutOfBoundsException.class, () -> Parallel.batch(this::walk));
        }
        assertStoppedInTheTenthTurn();
    }

    @Test
    void theBatchsOwnHandlersSeeTheirVariablesAsTheyWere() {
        Parallel.batch(() -> {
            for (int step = 0; step < 6; step++) {
                int phase = 0;
                int wanted = step % 3 == 1 ? N : step;
                try {
                    Parallel.forEach(N, i -> index[i] = i == 7 ? wanted : 0);
                    phase = 1;
                    gather();
                    phase = 2;
                    Parallel.forEach(N, i -> after[i]++);
                } catch (ArrayIndexOutOfBoundsException e) {
                    log.add(-phase);
                } finally {
                    log.add(10 * step + phase);
                }
            }
        });
        assertEquals(List.of(2, -1, 11, 22, 32, -1, 41, 52), log);
        assertEquals(4, after[0]);
    }

    /** The batch runs far ahead, and meanwhile gives the places of these results to later reductions. */
    @Test
    void aHandlerSeesTheResultsOfReductionsAsTheyWere() {
        double[] seen = new double[2];
        Parallel.batch(() -> {
            double sum = 0;
            long top = 0;
            try {
                for (int step = 0; step < 100; step++) {
                    Parallel.forEach(N, i -> index[i] += i == 42 ? 4 : 0);
                    sum = Parallel.sumDouble(N, i -> index[i]);
                    top = Parallel.maxLong(N, i -> 2 * index[i]);
                    gather();
                }
            } catch (ArrayIndexOutOfBoundsException e) {
                seen[0] = sum;
                seen[1] = top;
            }
        });
        assertArrayEquals(new double[] {N, 2 * N}, seen);
        assertTrue(Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
    }

    @Test
    void aLaunchsExceptionComesBeforeALaterOneOfTheSerialCode() {
        index[3] = -1;
        assertThrows(ArrayIndexOutOfBoundsException.class, () -> Parallel.batch(() -> {
            gather();
            turns = 1 / turns;
        }));
    }

    @Test
    void anExceptionOfTheSerialCodeKeepsEarlierResultsAndNamesItsLine() {
        int line = new Throwable().getStackTrace()[0].getLineNumber();
        Throwable thrown = assertThrows(IllegalStateException.class, () -> Parallel.batch(() -> {
            Parallel.forEach(N, i -> after[i] = 5);
            throw new IllegalStateException("stop");
        }));
        assertEquals(5, after[N - 1]);
        assertEquals(line + 3, thrown.getStackTrace()[0].getLineNumber());
        assertEquals("batch", thrown.getStackTrace()[1].getMethodName());
    }

    @Test
    void aLoopThatOnlyAnExceptionEndsDoesEnd() {
        assertThrows(ArrayIndexOutOfBoundsException.class, () -> Parallel.batch(() -> {
            while (true) {
                Parallel.forEach(N, i -> index[i]++);
                gather();
            }
        }));
        assertEquals(N, index[0]);
    }

    @Test
    void aKernelThrowsAsItDoesOutside() {
        int[] places = {0, 9};
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                places[getGlobalId()] = places[places[getGlobalId()]];
            }
        };
        Throwable thrown = assertThrows(AparapiKernelFailedException.class, () -> Parallel.batch(() -> {
            kernel.execute(2);
            turns++;
        }));
        assertInstanceOf(ArrayIndexOutOfBoundsException.class, thrown.getCause());
        assertEquals(0, turns);
    }

    @Test
    void aMessageMayQuoteTheHostsString() {
        String name = "weights" + turns;
        index[5] = 1;
        assertEquals("weights0 at 5", assertThrows(IllegalStateException.class, () -> Parallel.batch(() ->
                Parallel.forEach(N, i -> {
                    if (index[i] != 0) {
                        throw new IllegalStateException(name + " at " + i);
                    }
                }))).getMessage());
    }

    @Test
    void badArgumentsThrowWhereTheyAreGiven() {
        assertThrows(IllegalArgumentException.class, () -> Parallel.batch(() -> {
            Parallel.forEach(N, i -> after[i]++);
            turns = (int) Parallel.sumLong(0, i -> 1) + (int) Parallel.reduceLong(0, 7, i -> 1, Long::sum);
            Parallel.forEach(-1, i -> after[i]++);
        }));
        assertEquals(List.of(1, 7), List.of(after[0], turns));
        assertThrows(NullPointerException.class, () -> Parallel.batch(null));
    }

    @Test
    void aNullInSerialCodeSaysWhatCouldNotBeDone() {
        long[] longs = null;
        ExceptionsTest nobody = null;
        Map<String, Runnable> uses = Map.of(
                "Cannot load from long array", () -> turns = (int) longs[0],
                "Cannot store to long array", () -> longs[0] = 1,
                "Cannot read the array length", () -> turns = longs.length,
                "Cannot read field \"turns\"", () -> turns = nobody.turns,
                "Cannot assign field \"turns\"", () -> nobody.turns = 1,
                "Cannot invoke \"dev.kernlift.batch.ExceptionsTest.gather()\"", () -> nobody.gather());
        uses.forEach((message, use) -> {
            long launches = Kernlift.statistics().launches();
            assertEquals(message, assertThrows(NullPointerException.class, () -> Parallel.batch(() -> {
                Parallel.forEach(N, i -> after[i]++);
                use.run();
            })).getMessage());
            assertEquals(launches + 1, Kernlift.statistics().launches());
        });
    }

    @Test
    @FallsBack
    void aLaunchThatRunsInJavaSeesEarlierResultsAndRunsOnce() {
        Parallel.batch(() -> {
            for (int step = 0; step < 3; step++) {
                Parallel.forEach(N, i -> after[i]++);
                Parallel.forEach(N, i -> {
                    synchronized (out) {
                        out[i] += after[i];
                    }
                });
                turns++;
            }
        });
        assertArrayEquals(new int[] {3, 6, 3}, new int[] {after[9], out[9], turns});
    }
}
