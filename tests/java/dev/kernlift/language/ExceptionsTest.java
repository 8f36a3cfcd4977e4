package dev.kernlift.language;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Exceptions inside a kernel, caught there or reaching the caller. */
class ExceptionsTest {
    private static final int ITEM = 200;

    static final class Rejected extends RuntimeException {
        private static final long serialVersionUID = 1;
        private final long code;

        Rejected(long code, String why) {
            super(why + " (" + code + ")");
            this.code = code;
        }
    }

    /** One kernel for all the ways to fail, since each new one costs a build. */
    static final class Failing extends Values {
        private final int[] table = {1, 2, 3};
        private final Object[] things = {1, 2L, null};
        private int way;

        int checked(int x) {
            if (x > 0) {
                throw new IllegalArgumentException("item " + x + " of " + (x / 8f) + ", " + (x > 1) + 'c');
            }
            return x;
        }

        int guarded(int x) {
            int[] depth = new int[1];
            try {
                return table[x] + checked(x - 1);
            } catch (ArithmeticException e) {
                return -1;
            } finally {
                depth[0]++;
            }
        }

        @Override
        long value(int i) {
            int hit = i == ITEM ? 1 : 0;
            switch (way) {
                case 0: return table[-7 * hit];
                case 1: return 5L % (1 - hit);
                case 2: return (Integer) things[hit];
                case 3: return (Integer) things[2 * hit];
                case 4: return Math.multiplyExact(Integer.MAX_VALUE, 1 + hit);
                case 5: return checked(hit * i);
                case 6: return guarded(2 * hit);
                case 7: return guarded(3 * hit);
                case 8: return new byte[1 - 2 * hit].length;
                case 9:
                    assert hit == 0 : "not " + i;
                    return 0;
                case 10:
                    System.arraycopy(table, hit, new int[3], 0, 3);
                    return 0;
                case 11:
                    try {
                        return guarded(3 * hit);
                    } catch (IndexOutOfBoundsException e) {
                        throw new IllegalStateException(i + ": " + e.getMessage(), e);
                    }
                default:
                    if (hit == 1) {
                        throw new Rejected(1L << 40, i % 2 == 0 ? "even" : "odd");
                    }
                    return 0;
            }
        }
    }

    static IntStream ways() {
        return IntStream.rangeClosed(0, 11);
    }

    @ParameterizedTest
    @MethodSource("ways")
    void theCallerGetsWhatJavaWouldThrow(int way) {
        Failing kernel = new Failing();
        kernel.way = way;
        kernel.verifyFault(ITEM);
    }

    enum Mode {
        FAST,
        SLOW,
        ODD {
            @Override
            public String toString() {
                return "odd one";
            }
        }
    }

    @Test
    void aMessageMayNameEnumConstants() {
        Mode[] modes = {Mode.FAST, Mode.SLOW, Mode.ODD, null};
        new Values() {
            @Override
            long value(int i) {
                if (i == ITEM) {
                    throw new IllegalStateException(modes[(i + 1) % 4] + ", " + modes[(i + 2) % 4] + ", "
                            + modes[(i + 3) % 4]);
                }
                return i;
            }
        }.verifyFault(ITEM);
    }

    @Test
    void theUsersOwnExceptionIsMadeByItsConstructor() {
        Failing kernel = new Failing();
        kernel.way = 12;
        assertEquals(1L << 40, ((Rejected) kernel.verifyFault(ITEM)).code);
    }

    @Test
    void handlersAndFinallyBlocksRunOnTheDevice() {
        new Values() {
            private final int[] table = {5, 0, 7};

            int risky(int i, int[] trace) {
                try {
                    if (i % 7 == 0) {
                        throw new Rejected(i, "seventh");
                    }
                    return Math.addExact(i << 23, 1 << 30) + 100 / table[i % 4];
                } finally {
                    trace[0] += 1000;
                }
            }

            @Override
            long value(int i) {
                int[] trace = new int[1];
                long hash = 0;
                for (int k = 0; k < 3; k++) {
                    try {
                        try {
                            hash = mix(hash, risky(i + k, trace));
                        } catch (ArithmeticException | IndexOutOfBoundsException e) {
                            hash = mix(hash, e instanceof ArithmeticException ? 1 : 2);
                            if (k == 1) {
                                throw new IllegalStateException();
                            }
                            continue;
                        } finally {
                            trace[0]++;
                        }
                        hash++;
                    } catch (Rejected e) {
                        hash = mix(hash, e.code);
                        break;
                    } catch (RuntimeException e) {
                        hash = -hash;
                    }
                }
                return mix(hash, trace[0]);
            }
        }.verify();
    }

    record Resource(int[] trace, int slot) implements AutoCloseable {
        @Override
        public void close() {
            trace[slot] += 10;
        }
    }

    @Test
    void resourcesAreClosedAndBadStoresAreCaught() {
        new Values() {
            @Override
            long value(int i) {
                int[] trace = new int[2];
                try (Resource resource = new Resource(trace, i % 3)) {
                    trace[0] = resource.slot() + 100 / (i % 2);
                } catch (ArithmeticException | IndexOutOfBoundsException e) {
                    trace[0] += e instanceof ArithmeticException ? 1000 : 2000;
                }
                Object[] numbers = new Integer[1];
                try {
                    numbers[0] = i % 5 == 0 ? "text" : i;
                } catch (ArrayStoreException e) {
                    trace[1] += 3;
                }
                return mix(mix(trace[0], trace[1]), numbers[0] == null ? -1 : (Integer) numbers[0]);
            }
        }.verify();
    }
}
