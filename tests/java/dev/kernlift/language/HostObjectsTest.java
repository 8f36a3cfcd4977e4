package dev.kernlift.language;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.testing.OnDevice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** Objects and arrays that a kernel reaches through its fields. */
class HostObjectsTest {
    private static int offset = 3;

    enum Colour { RED, GREEN, BLUE }

    static class Base {
        private final int hidden = Integer.parseInt("11");

        int hidden() {
            return hidden;
        }
    }

    static final class Link extends Base {
        private final int hidden;
        private final Link next;
        private final Colour colour;

        Link(int hidden, Link next) {
            this.hidden = hidden;
            this.next = next;
            colour = Colour.values()[hidden % 3];
        }
    }

    static final class Particle {
        private float place;
        private byte bounces;
        private boolean moved;
        private int[] trail = new int[2];
    }

    @Test
    void followsFieldsToAnyDepthAndNoticesChanges() {
        final class Walker extends Values {
            private final List<Integer> list = new ArrayList<>(List.of(4, 500, 6));
            private Link head;
            private String mode = "sum";

            @Override
            long value(int i) {
                long hash = offset + list.get(i % list.size());
                for (Link link = head; link != null; link = link.next) {
                    hash = mix(hash, link.hidden() + (link.colour == Colour.GREEN ? i : link.hidden));
                }
                return switch (mode) {
                    case "sum" -> hash;
                    case "Aa", "negate" -> -hash;
                    default -> mode.length();
                };
            }
        }

        Walker kernel = new Walker();
        kernel.verify();
        for (int k = 0; k < 30; k++) {
            kernel.head = new Link(k, kernel.head);
        }
        kernel.mode = "negate";
        offset = 8;
        kernel.verify();
        kernel.head = new Link(4, kernel.head);
        kernel.list.add(9);
        kernel.verify();
        kernel.mode = "BB";
        kernel.verify();
    }

    @Test
    void rowsMayBeRaggedSharedOrNull() {
        final class Rows extends Values {
            private final long[][][] cube = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}};
            private int[][] rows = {{1, 2, 3}, {4, 5, 6}};

            @Override
            long value(int i) {
                int[] row = rows[i % rows.length];
                long corner = cube[i & 1][i >> 1 & 1][i >> 2 & 1];
                return row == null || row.length == 0 ? corner : mix(row[i % row.length], row == rows[0] ? corner : 0);
            }
        }

        Rows kernel = new Rows();
        kernel.verify();
        int[] shared = {7, 8};
        kernel.rows = new int[][] {shared, null, {}, {9, 10, 11, 12}, shared};
        kernel.verify();
    }

    @Test
    void arraysOfArraysKeepTheirIdentity() {
        final class Planes extends Values {
            private final int[][][] cube = {{{1}}, {{2}}};
            private int[][] plane = {{3}};

            @Override
            long value(int i) {
                return plane == cube[i % 2] ? -1 : plane[0][0];
            }
        }

        Planes kernel = new Planes();
        kernel.verify();
        kernel.plane = kernel.cube[1];
        kernel.verify();
    }

    @Test
    void storesThroughOneNameAreSeenThroughAnother() {
        final class Aliases extends Kernel {
            private final int[] flat = new int[64];
            private final int[][] first = {new int[64], flat};
            private final int[][] second = {first[0], new int[64]};
            private final Particle chosen = new Particle();
            private final Particle[] all = {new Particle(), chosen};

            @Override
            public void run() {
                int i = getGlobalId();
                flat[i] = i;
                first[0][i] = first[1][i] + 100;
                second[1][i] = second[0][i] + 1000;
                if (i == 5) {
                    all[1].place = 2;
                    chosen.place *= 3;
                    all[0].place = all[1].place + 1;
                }
            }
        }

        Aliases kernel = OnDevice.assertSameAsJava(Aliases::new, Range.create(64));
        assertEquals(1107, kernel.second[1][7]);
        assertEquals(7f, kernel.all[0].place);
    }

    @Test
    void writtenFieldsComeBack() {
        final class Mover extends Kernel {
            private final Particle[] particles = new Particle[100];
            private final Particle summary = new Particle();
            private final AtomicInteger count = new AtomicInteger(5);
            private final AtomicLong total = new AtomicLong();

            Mover() {
                Arrays.setAll(particles, i -> new Particle());
            }

            @Override
            public void run() {
                int i = getGlobalId();
                Particle particle = particles[i];
                particle.place += i;
                particle.bounces -= (byte) (3 * i);
                particle.moved = i % 2 == 0;
                particle.trail[i % 2] = i;
                summary.moved = true;
                count.incrementAndGet();
                total.addAndGet((long) i << 32);
            }
        }

        Mover kernel = OnDevice.assertSameAsJava(Mover::new, Range.create(100));
        assertEquals(105, kernel.count.get());
        assertEquals(4950L << 32, kernel.total.get());
        assertEquals((byte) -297, kernel.particles[99].bounces);
    }

    @Test
    void theKernelsOwnScalarsAndScratchArraysArePrivateToAnItem() {
        final class Scratch extends Kernel {
            private final int[] out = new int[4];
            @PrivateMemorySpace(3)
            private final int[] left = new int[3];
            @PrivateMemorySpace(3)
            private final int[] right = new int[3];
            private int seed = 10;

            void fill(int[] scratch) {
                for (int k = 0; k < scratch.length; k++) {
                    scratch[k] = seed++;
                }
            }

            @Override
            public void run() {
                int i = getGlobalId();
                seed += 100 * i;
                fill(left);
                fill(right);
                out[i] = (i % 2 == 0 ? left : right)[i % 3];
            }
        }

        Scratch kernel = OnDevice.execute(new Scratch(), 4);
        assertArrayEquals(new int[] {10, 114, 212, 313}, kernel.out);
        assertEquals(10, kernel.seed);
        assertArrayEquals(new int[3], kernel.left);
    }

    @Test
    void aKernelsFieldReachesTheHostOnlyIfTheKernelNeverReadsIt() {
        var kernel = new Values() {
            private int wanted = 200;
            private int scratch = 5;
            private double found = -1;

            @Override
            long value(int i) {
                scratch += i;
                if (i == wanted) {
                    found = scratch;
                }
                return i;
            }
        };
        OnDevice.execute(kernel, Values.SIZE);
        assertEquals(List.of(205.0, 5), List.of(kernel.found, kernel.scratch));
        kernel.wanted = -1;
        kernel.found = 7;
        assertEquals(7, OnDevice.execute(kernel, Values.SIZE).found);
    }

    @Test
    void objectsOfAnInnerClassReachTheirKernel() {
        final class Outer extends Values {
            private final int[] table = {3, 1, 4};
            private final Inner[] inners = {new Inner(0), new Inner(2)};

            final class Inner {
                private final int index;

                Inner(int index) {
                    this.index = index;
                }

                int read() {
                    return table[index];
                }
            }

            @Override
            long value(int i) {
                return inners[i % 2].read();
            }
        }

        new Outer().verify();
    }
}
