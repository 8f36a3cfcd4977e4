package dev.kernlift.codegen;

import static dev.kernlift.testing.OnDevice.assertSameAsJava;

import com.aparapi.Kernel;
import com.aparapi.Range;
import org.junit.jupiter.api.Test;

/** Java's jumps, and Java's names, on the device. */
class ControlFlowTest {
    private static final int ITEMS = 128;

    static final class Jumps extends Kernel {
        final int[] out = new int[4 * ITEMS];

        @Override
        public void run() {
            int i = getGlobalId();
            out[4 * i] = labels(i);
            out[4 * i + 1] = switches(i);
            out[4 * i + 2] = rotation(i);
            out[4 * i + 3] = conditions(i);
        }

        int labels(int n) {
            int sum = 0;
            rows:
            for (int row = 0; row < 9; row++) {
                columns:
                for (int column = 0; column < 9; column++) {
                    int depth = 0;
                    do {
                        sum = sum * 3 + depth;
                        if ((sum + n) % 7 == 0) {
                            continue columns;
                        } else if ((sum + n) % 11 == 0) {
                            continue rows;
                        } else if ((sum ^ n) % 53 == 0) {
                            break rows;
                        } else if ((sum - n) % 97 == 0) {
                            return -sum;
                        }
                    } while (++depth < column);
                    sum++;
                }
                sum ^= row;
            }
            return sum;
        }

        @SuppressWarnings({"fallthrough", "checkstyle:FallThrough"})
        int switches(int n) {
            int sum = 0;
            for (int k = n; k < n + 6; k++) {
                switch (k % 7) {
                    case 0:
                        sum += 5;
                    case 1:
                        sum *= 3;
                        break;
                    case 3:
                        continue;
                    default:
                        sum -= k;
                    case 5:
                        sum ^= 9;
                }
                sum += switch (k * k) {
                    case 0, 10_000 -> 1;
                    case 49 -> sum;
                    case Integer.MIN_VALUE -> 3;
                    default -> 4;
                };
            }
            return sum;
        }

        int rotation(int n) {
            int a = 1;
            int b = 2;
            int c = 3;
            int before = 0;
            for (int k = 0; k < n; k++) {
                before = a;
                a = b;
                b = c;
                c = k % 5 == 0 ? before + a : before;
            }
            return ((before * 31 + a) * 31 + b) * 31 + c;
        }

        int conditions(int n) {
            int k = n;
            boolean either = k++ % 2 == 0 && k++ % 3 == 0 || k++ > 60 && !(k++ % 5 == 0);
            while (k < 100 && (k % 9 != 0 || either == k < 50)) {
                k += either ? 2 : 1;
            }
            return either ? k : -k;
        }
    }

    @SuppressWarnings("checkstyle:all")
    static final class Names extends Kernel {
        final int[] barrier = new int[ITEMS];
        int kernel = 1, local = 2, half = 3, float4 = 4, M_PI = 5, NULL = 6, __global = 7, $ = 8, a$b = 9, a_b = 10;
        int größe = 11, 变量 = 12, 𝒳 = 13, kl = 14, kl_record = 15, t1 = 16, run = 17, run_ = 18, __ = 19, NAN = 20;

        @Override
        public void run() {
            int get_global_id = getGlobalId();
            int uint = main(kernel, local) + 3 * main(half, float4) + 5 * main(M_PI, NULL) + 7 * main(__global, $);
            int sizeof = main(a$b, a_b) + 3 * main(größe, 变量) + 5 * main(𝒳, kl) + 7 * main(kl_record, t1);
            for (int restrict = 0; restrict < get_global_id; restrict++) {
                sizeof = main(sizeof, uint) + main(run, run_) * main(__, NAN);
            }
            barrier[get_global_id] = sizeof;
        }

        int main(int struct, int typedef) {
            int as_int = struct * 37;
            return as_int ^ as_int >> 3 ^ typedef;
        }
    }

    @Test
    void jumps() {
        assertSameAsJava(Jumps::new, Range.create(ITEMS));
    }

    @Test
    void namesThatOpenClReservesOrCannotSpell() {
        assertSameAsJava(Names::new, Range.create(ITEMS));
    }
}
