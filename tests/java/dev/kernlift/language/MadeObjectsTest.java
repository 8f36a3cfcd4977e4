package dev.kernlift.language;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Range;
import dev.kernlift.testing.OnDevice;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Objects and arrays that a kernel makes itself. */
class MadeObjectsTest {
    record Point(float x, float y) {
        Point plus(Point other) {
            return new Point(x + other.x, y + other.y);
        }
    }

    record Segment(Point from, Point to, int colour) {
    }

    static class Counter {
        private long count;

        Counter(long start) {
            count = start;
        }

        long next() {
            return ++count;
        }
    }

    static final class Holder {
        private Counter counter;
        private Point point;
        private int[] numbers;
    }

    static final class Parent {
        private final Child child = new Child();
        private final int late;

        Parent(int value) {
            late = value;
        }

        final class Child {
            int read() {
                return late;
            }
        }
    }

    @Test
    void immutableObjectsMergeInBranchesAndLoops() {
        new Values() {
            Segment find(int i) {
                return i % 3 == 0 ? null : new Segment(new Point(i, 1), i % 2 == 0 ? null : new Point(2, i), i);
            }

            @Override
            long value(int i) {
                Point sum = new Point(0, 0);
                Segment last = null;
                for (int k = 0; k < i % 7; k++) {
                    Segment found = find(i + k);
                    if (found != null) {
                        sum = sum.plus(found.to() == null ? found.from() : found.to());
                        last = found;
                    }
                }
                long hash = mix(mix(last == null ? -1 : last.hashCode(), sum.x()), sum.y());
                hash = mix(hash, Objects.equals(last, find(i)) ? 1 : 0);
                Integer boxed = i % 5 == 0 ? null : i;
                Number number = i % 2 == 0 ? (Number) Long.valueOf(i) : (Number) Double.valueOf(i / 4.0);
                return mix(mix(hash, Optional.ofNullable(boxed).map(v -> v * 2).orElse(-7)), number.floatValue());
            }
        }.verify();
    }

    @Test
    void mutableObjectsKeepTheirIdentity() {
        new Values() {
            Counter make(int start) {
                return new Counter(start);
            }

            @Override
            long value(int i) {
                Counter one = make(i);
                Counter other = make(-i);
                Counter either = i % 2 == 0 ? one : other;
                either.next();
                long hash = mix(mix(one.next(), other.next()), either == one ? 1 : 0);
                // Three generations from one place are alive at once.
                Counter older = one;
                Counter old = other;
                for (int k = 0; k < i % 9; k++) {
                    hash = mix(hash, older.next());
                    Counter fresh = make(k * 100);
                    hash = mix(mix(mix(hash, older.next()), old.next()), fresh.next());
                    if ((i >> k & 1) == 0) {
                        older = old;
                    }
                    old = fresh;
                }
                for (int k = 0; k < i % 5; k++) {
                    Counter previous = old;
                    previous.next();
                    old = make(k);
                    hash = mix(hash, previous.next());
                }
                AtomicInteger own = new AtomicInteger(i);
                own.compareAndSet(7, 70);
                return mix(mix(hash, own.addAndGet(3)), new Parent(i).child.read());
            }
        }.verify();
    }

    @Test
    void objectsHeldByOthersStayAlive() {
        new Values() {
            @Override
            long value(int i) {
                Holder holder = new Holder();
                Counter[] counters = new Counter[4];
                Point[] points = new Point[3];
                long hash = holder.counter == null && points[1] == null ? 1 : 0;
                for (int k = 0; k < 4 + i % 6; k++) {
                    Counter fresh = new Counter(k * 10L + i);
                    counters[k % 4] = fresh;
                    if (k == i % 4) {
                        holder.counter = fresh;
                        holder.point = new Point(k, i);
                        holder.numbers = new int[] {k, i};
                    }
                    points[k % 3] = new Point(k, -k);
                }
                for (Counter counter : counters) {
                    hash = mix(hash, counter.next());
                }
                hash = mix(mix(hash, holder.counter.next()), holder.numbers[i % 2]);
                return mix(hash, holder.point.plus(points[i % 3]).y());
            }
        }.verify();
    }

    @Test
    void localArraysStartZeroedAndMayBeSizedByAField() {
        final class Sized extends Values {
            private int size = 5;

            int[] ramp(int step) {
                int[] made = new int[size];
                for (int k = 1; k < made.length; k++) {
                    made[k] += made[k - 1] + step;
                }
                return made;
            }

            @Override
            long value(int i) {
                int[] previous = ramp(1);
                for (int k = 0; k < i % 4; k++) {
                    int[] next = ramp(i + k);
                    System.arraycopy(previous, 1, next, 0, 2);
                    System.arraycopy(next, 0, next, 1, size - 1);
                    previous = next;
                }
                short[][] grid = new short[3][4];
                grid[i % 3][i % 4] = (short) (i * 999);
                double[] filled = new double[20];
                Arrays.fill(filled, 2, 9, i);
                int[] copy = previous.clone();
                previous[0]++;
                long hash = mix(Arrays.hashCode(copy), Arrays.hashCode(previous));
                return mix(mix(hash, grid[1][i % 4] + grid[2][0]), (float) filled[i % 20]);
            }
        }

        Sized kernel = new Sized();
        kernel.verify();
        kernel.size = 40;
        kernel.verify();
    }

    @Test
    void arraysOfNewRowsAndObjectsTakeTheirLengthFromTheLaunch() {
        class Table extends Values {
            private int size = 3;

            @Override
            long value(int i) {
                int[][] rows = new int[size][size + 1];
                Tally[] tallies = new Tally[size];
                for (int k = 0; k < size; k++) {
                    rows[k][(i + k) % size] = i + k;
                    tallies[k] = new Tally();
                    tallies[k / 2].count += k + i;
                }
                rows[i % size] = rows[0];
                long hash = 0;
                for (int k = 0; k < size; k++) {
                    hash = mix(mix(hash, Arrays.hashCode(rows[k])), tallies[k].count);
                }
                return hash;
            }
        }

        Table kernel = new Table();
        kernel.verify();
        kernel.size = 100;
        kernel.verify();
        kernel.size = 300;
        String cause = OnDevice.refusal(kernel, Range.create(Values.SIZE)).get(0).cause();
        assertTrue(cause.contains("bytes for its own arrays"), cause);
    }

    static class Box<T> {
        private T content;

        Box(T content) {
            this.content = content;
        }

        T swap(T next) {
            T last = content;
            content = next;
            return last;
        }
    }

    @Test
    void nestedHoldersAndCopiedLengthsNeedLittleMemory() {
        new Values() {
            private int size = 16;

            /** Each level has a class of its own, since those of one class could form a list. */
            Box<Box<Box<int[]>>> nest(int value) {
                Box<int[]> inner = new Box<>(new int[] {value, 1}) {};
                Box<Box<int[]>> middle = new Box<>(inner) {};
                return new Box<>(middle) {};
            }

            @Override
            long value(int i) {
                int[][][] cube = new int[size][size][size];
                int[] row = new int[size];
                Box<int[]> spare = new Box<>(new int[size + 1]);
                Box<Box<Box<int[]>>> kept = nest(i);
                long hash = 0;
                for (int k = 0; k < i % 40; k++) {
                    var fresh = List.of(nest(k), nest(2 * k), nest(3 * k), nest(4 * k), nest(5 * k)).get(k % 5);
                    fresh.content.swap(kept.swap(fresh.swap(nest(-k).content)).content).swap(new int[] {k, k});
                    int[] next = k % 3 == 0 ? new int[row.length] : spare.swap(row).clone();
                    next[k % size] += row[(k + 15) % size] + kept.content.content.content[0];
                    row = next;
                    cube[k % size][i % size][15] += fresh.content.content.content[0];
                    hash = mix(mix(hash, Arrays.hashCode(row)), cube[3][i % size][15]);
                }
                return hash;
            }
        }.verify();
    }

    static final class Tally implements Cloneable {
        private long count;
        private int[] shared;

        Tally copy() {
            try {
                return (Tally) clone();
            } catch (CloneNotSupportedException impossible) {
                throw new AssertionError(impossible);
            }
        }
    }

    @Test
    void aCloneIsAShallowCopy() {
        Tally onHost = new Tally();
        onHost.count = 7;
        new Values() {
            @Override
            long value(int i) {
                Tally first = onHost.copy();
                first.count += i;
                first.shared = new int[1];
                Tally second = first.copy();
                second.count *= 3;
                second.shared[0] = i;
                return mix(mix(first.count, second.count), first.shared[0]);
            }
        }.verify();
    }
}
