package dev.kernlift.language;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.Kernlift;
import dev.kernlift.testing.FallsBack;
import dev.kernlift.testing.OnDevice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A launch initialises the classes that Java would, and no others. Each class here serves one test only. */
class InitialisersTest {
    private static final String RESTART = "a restart to initialise ";
    private static final List<String> STARTED = new ArrayList<>();
    private static final int[] SETTINGS = {1};

    private static int start(String name) {
        STARTED.add(name);
        return name.length();
    }

    private static String planOf(Kernel kernel) {
        return Kernlift.explain(kernel, Range.create(Values.SIZE));
    }

    @BeforeEach
    void forget() {
        STARTED.clear();
    }

    static final class Read {
        static final int VALUE = start("Read");
    }

    static class Parent {
        static final int VALUE = start("Parent");
    }

    static final class Called extends Parent {
        static int twice(int x) {
            return 2 * x;
        }
    }

    interface WithDefault {
        int VALUE = start("WithDefault");

        default int one() {
            return 1;
        }
    }

    interface Bare {
        int VALUE = start("Bare");
    }

    static final class Made implements WithDefault, Bare {
    }

    @Test
    void aClassIsInitialisedWhenAnItemGetsToIt() {
        var kernel = new Values() {
            private int reach;

            @Override
            long value(int i) {
                return (i < reach ? Read.VALUE : 0) + (i < reach - 10 ? Called.twice(i) + new Made().one() : 0);
            }
        };
        kernel.verify();
        kernel.reach = 1;
        assertContains(planOf(kernel), RESTART + Read.class.getName());
        assertEquals(List.of(), STARTED);
        OnDevice.execute(kernel, Values.SIZE);
        assertEquals(List.of("Read"), STARTED);
        kernel.reach = 20;
        OnDevice.execute(kernel, Values.SIZE);
        assertEquals(List.of("Read", "Parent", "WithDefault"), STARTED);
        kernel.verify();
        assertFalse(planOf(kernel).contains(RESTART));
    }

    static final class Late {
        static final int VALUE = start("Late");
    }

    @Test
    void whatItemsDidBeforeTheRestartHappensOnce() {
        int[] sums = new int[Values.SIZE];
        AtomicInteger count = new AtomicInteger();
        OnDevice.execute(new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                sums[i] += i == Values.SIZE - 1 ? Late.VALUE + 1 : 1;
                count.incrementAndGet();
            }
        }, Values.SIZE);
        assertEquals(List.of(Values.SIZE + 4, Values.SIZE), List.of(Arrays.stream(sums).sum(), count.get()));
    }

    static final class Cells {
        static final int[] BOTH = new int[2];
    }

    static final class SeesAStore {
        static final int VALUE = Cells.BOTH[0];

        static {
            Cells.BOTH[1] = 5;
        }
    }

    static final class SeesAPass {
        static final int VALUE = Cells.BOTH[0];
    }

    @Test
    @FallsBack
    void anInitialiserComesAfterTheStoresBeforeIt() {
        int[] cells = Cells.BOTH;
        int[] seen = new int[1];
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                cells[0] = 42;
                cells[1] = 9;
                seen[0] = SeesAStore.VALUE;
            }
        }.execute(1);
        assertEquals(List.of(42, 5), List.of(seen[0], cells[1]));
        assertContains(Kernlift.lastExecution(kernel).orElseThrow().toString(), "KL119", "InitialisersTest.java");
        OnDevice.execute(kernel, 1);
        assertEquals(9, cells[1]);

        new Kernel() {
            @Override
            public void run() {
                cells[0] = getPassId() == 0 ? 7 : SeesAPass.VALUE + 1;
            }
        }.execute(1, 2);
        assertEquals(8, cells[0]);
    }

    static class Launcher {
        static final String REFUSAL = OnDevice.refusal(new Values() {
            @Override
            long value(int i) {
                return Heir.VALUE;
            }
        }, Range.create(1)).toString();
    }

    static final class Heir extends Launcher {
        static final int VALUE = start("Heir");
    }

    @Test
    void aClassThatWaitsForTheLaunchingInitialiserIsRefused() {
        assertEquals(4, Heir.VALUE);
        assertContains(Launcher.REFUSAL, "KL114");
    }

    static final class Hidden {
        static final int VALUE = start("Hidden");
    }

    @Test
    void anotherItemsExceptionDoesNotLeaveAnItemHalfDone() {
        int[] steps = new int[2];
        Throwable thrown = OnDevice.fault(new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                steps[i] = 1 / i + Hidden.VALUE;
            }
        }, Range.create(2));
        assertInstanceOf(ArithmeticException.class, thrown);
        assertEquals(7, steps[1]);
    }

    static final class Broken {
        static final int[] TABLE = new int[2];
        static final int VALUE = TABLE[2];
    }

    @Test
    void anInitialiserThatThrowsIsTheItemsException() {
        int[] finished = new int[1];
        var kernel = new Kernel() {
            private boolean uses;

            @Override
            public void run() {
                try {
                    finished[0] = uses ? Broken.VALUE : 1;
                } finally {
                    finished[0] = uses ? 2 : 1;
                }
            }
        };
        OnDevice.execute(kernel, 1);
        kernel.uses = true;
        Throwable first = OnDevice.fault(kernel, Range.create(1));
        assertInstanceOf(ExceptionInInitializerError.class, first);
        assertInstanceOf(ArrayIndexOutOfBoundsException.class, first.getCause());
        assertEquals("run", first.getStackTrace()[0].getMethodName());
        assertEquals(2, finished[0]);
        assertEquals(assertThrows(NoClassDefFoundError.class, kernel::run).toString(),
                OnDevice.fault(kernel, Range.create(1)).toString());
    }

    static final class ReadsAnElement {
        static final int VALUE = SETTINGS[0];
    }

    static final class WritesAnElement {
        static final int VALUE = SETTINGS[0] = 2;
    }

    static final class ReadsAProperty {
        static final int VALUE = Integer.getInteger("gain", 1);
    }

    static final class ReadsTheClock {
        static final long VALUE = System.nanoTime();
    }

    static final class NeedsAnother {
        static final long VALUE = ReadsTheClock.VALUE + 1;
    }

    static final class Endless {
        static int value = 1;

        static {
            for (int odd = 1; odd != 0; odd += 2) {
                value = odd;
            }
        }
    }

    static final class Chicken {
        static final int VALUE = Egg.VALUE + 1;
    }

    static final class Egg {
        static final int VALUE = Chicken.VALUE + 1;
    }

    @Test
    void anInitialiserThatCouldTellIsNotRunEarly() {
        String plan = planOf(new Values() {
            @Override
            long value(int i) {
                return switch (i) {
                    case 0 -> ReadsAnElement.VALUE;
                    case 1 -> WritesAnElement.VALUE;
                    case 2 -> ReadsAProperty.VALUE;
                    case 3 -> NeedsAnother.VALUE;
                    case 4 -> Endless.value;
                    default -> Chicken.VALUE;
                };
            }
        });
        for (Class<?> type : List.of(ReadsAnElement.class, WritesAnElement.class, ReadsAProperty.class,
                NeedsAnother.class, Endless.class, Chicken.class)) {
            assertContains(plan, RESTART + type.getName());
        }
        assertEquals(1, SETTINGS[0]);
    }

    enum Planet {
        MARS(3.7),
        VENUS(8.9) {
            @Override
            double weigh(int mass) {
                assert mass >= 0;
                return mass;
            }
        };

        private static final Planet[] BY_ORDINAL = values();
        private final double gravity;

        Planet(double gravity) {
            this.gravity = gravity;
        }

        double weigh(int mass) {
            return mass * gravity;
        }
    }

    record Point(int x, Integer y) {
        static final Point ORIGIN = new Point(0, 1000);
    }

    static final class Tables {
        static final int[] CRC = new int[256];
        static final float[] SINES = new float[4096];
        static final int[][] RAGGED = {{1}, Arrays.copyOf(CRC, 3), new int[Planet.VENUS.ordinal()]};
        static final IntUnaryOperator NEXT = x -> x + 1;
        static final AtomicInteger COUNT = new AtomicInteger(3);
        static final String NAME = "tables of " + CRC.length;

        static {
            for (int n = 0; n < CRC.length; n++) {
                CRC[n] = n;
                for (int bit = 0; bit < 8; bit++) {
                    CRC[n] = (CRC[n] & 1) == 0 ? CRC[n] >>> 1 : 0xEDB88320 ^ CRC[n] >>> 1;
                }
            }
            for (int n = 0; n < SINES.length; n++) {
                SINES[n] = (float) Math.sin(2 * Math.PI * n / SINES.length);
            }
        }

        static int checked(int x) {
            assert x >= 0;
            if (x > Values.SIZE) {
                throw new TooLarge();
            }
            return x;
        }
    }

    static final class TooLarge extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    @Test
    void everydayClassesNeedNoRestart() {
        Values kernel = new Values() {
            @Override
            long value(int i) {
                Planet planet = Planet.BY_ORDINAL[i % 2];
                long hash = switch (planet) {
                    case MARS -> Point.ORIGIN.y();
                    case VENUS -> Tables.RAGGED[1].length + Tables.NEXT.applyAsInt(Tables.COUNT.get());
                };
                return mix(mix(hash, Tables.SINES[Tables.checked(i)]), Tables.CRC[i % 256] + (long) planet.weigh(i));
            }
        };
        String plan = planOf(kernel);
        assertFalse(plan.contains(RESTART), plan);
        kernel.verify();
    }
}
