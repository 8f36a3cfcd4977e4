import dev.kernlift.compilers.Probe;
import java.util.function.IntUnaryOperator;

/** Java 8, in the constructs that compilers and releases translate differently. */
public class Classic extends Probe {
    private final int[][] rows = {{1, 2, 3}, {}, {4, 5}};
    private final String mode = "twice";
    private final IntUnaryOperator held = x -> x * rows.length;
    private final Shape[] shapes = {new Square(3), () -> 7};
    private int bias = 5;

    public static void main(String[] args) {
        new Classic().verify();
    }

    enum Colour { RED, GREEN, BLUE }

    interface Shape {
        int area();

        default int twice() {
            return 2 * area();
        }
    }

    private static final class Square implements Shape {
        private final int side;

        private Square(int side) {
            this.side = side;
        }

        @Override
        public int area() {
            return side * side;
        }
    }

    private static final class Leak implements AutoCloseable {
        private final int number;

        private Leak(int number) {
            this.number = number;
        }

        @Override
        public void close() {
            throw new IllegalStateException("leak " + number);
        }
    }

    /** Before Java 11, its use of private members goes through synthetic methods. */
    private final class Counter {
        private long total;

        private void add(long amount) {
            total += amount + bias;
        }
    }

    @Override
    public long value(int i) {
        if (i == rejected) {
            try (Leak first = new Leak(1); Leak second = new Leak(2)) {
                throw new IllegalArgumentException("item " + i + " is rejected");
            }
        }
        assert i >= 0 : "negative";
        Counter counter = new Counter();
        search:
        for (int[] row : rows) {
            for (int cell : row) {
                if (cell == i % 7) {
                    continue search;
                }
                counter.add(cell << i);
            }
        }
        IntUnaryOperator made = x -> x + i;
        Integer boxed = held.applyAsInt(made.applyAsInt(3));
        counter.total ^= boxed + shapes[i & 1].twice();
        counter.total += gcd(i, 36) + (isPowerOfTwo(i + 1) ? 1 : 0);
        return counter.total * 31 + switches(i) + guarded(i, counter) + counter.total + arithmetic(i);
    }

    private static int gcd(int a, int b) {
        return b == 0 ? a : gcd(b, a % b);
    }

    private static boolean isPowerOfTwo(int n) {
        return n == 1 || n % 2 == 0 && isPowerOfTwo(n / 2);
    }

    private int switches(int i) {
        int sum = 0;
        switch (i % 3 == 0 ? Colour.RED : i % 3 == 1 ? Colour.GREEN : Colour.BLUE) {
            case RED:
                sum = 1;
                break;
            case BLUE:
                sum = 2;
                break;
            default:
                sum = 3;
        }
        switch (mode) {
            case "once":
                return sum;
            case "twice":
                return i * 1000 % 7000 == 3000 ? sum : 2 * sum;
            default:
                return -1;
        }
    }

    private int guarded(int i, Counter counter) {
        try {
            return 100 / (i % 4) + rows[i % 3][1];
        } catch (ArithmeticException | ArrayIndexOutOfBoundsException e) {
            return e instanceof ArithmeticException ? -1 : -2;
        } finally {
            counter.add(1);
        }
    }

    private static long arithmetic(int i) {
        byte small = (byte) i;
        char letter = 'a';
        float f = i / 7f;
        double[] pair = {f, -f};
        do {
            small >>>= 1;
            letter += 300;
            pair[i & 1] *= pair[0]++;
        } while (letter < 1000 && !(f >= 100));
        return small + letter + Double.doubleToLongBits(pair[0] - pair[1]) + (long) (f * 1e17f);
    }
}
