package refused;

import com.aparapi.Kernel;
import java.util.function.IntUnaryOperator;

/** Kernels of every form, with lines that no device can run. */
public class Kernels {
    static int calls;

    int[] data;
    Object[] objects;

    enum Mode { QUIET, LOUD }

    static class Sound extends Kernel {
        @Local
        float[] tile;
        float[][] rows;

        @Override
        public void run() {
            tile[getLocalId()] = sqrt(rows[getGlobalId(1)][getGlobalId(0)]);
            localBarrier();
            rows[0][getGroupId()] = tile[0];
            System.out.printf("%d %f%n", getGroupId(), tile[0] + Math.random());
        }
    }

    static class Recursive extends Kernel {
        int[] out;

        int grow(String text, int n) {
            return n == 0 ? text.length() : 1 + grow(text + "x", n - 1); // error[KL105]
        }

        @Override
        public void run() {
            out[0] = grow("", out[1]);
        }
    }

    class Inner extends Kernel {
        @Override
        public void run() {
            System.out.write(data[0]); // error[KL104]
            calls++; // error[KL107]
            objects[0] = data; // error[KL108]
        }
    }

    Kernel anonymous(int[] captured) {
        return new Kernel() {
            @Override
            public void run() {
                captured[0] = (int) System.nanoTime(); // error[KL104]
            }
        };
    }

    abstract static class Parent extends Kernel {
        @Override
        public void run() {
            Thread.yield(); // error[KL104]
        }
    }

    static class Child extends Parent {
    }

    static class Grandchild extends Child {
    }

    /** Nothing that cannot be known hides the lines after it. */
    static class Hiding extends Kernel {
        IntUnaryOperator function;
        Object anything;
        Mode mode;
        @PrivateMemorySpace(8)
        int[] scratch;

        @Override
        public void run() {
            scratch[7] = function.applyAsInt(1); // note[KL309]
            ((int[]) anything)[0] = scratch[7]; // note[KL309]
            if (mode == Mode.LOUD) { // note[KL309]
                Thread.yield(); // note[KL309]
            } else if (scratch[0] > 0) {
                Thread.yield(); // error[KL104]
            }
        }
    }

    static class Unbounded extends Kernel {
        int[] sizes;

        @Override
        public void run() {
            int[] own = new int[sizes[0]]; // error[KL156]
            own[sizes[1]] = 1;
            sizes[2] = own[sizes[3]];
        }
    }

    /** A switch that guards one line does not excuse another. */
    static class Flagged extends Kernel {
        static final boolean TRACE = Boolean.getBoolean("trace");
        static final int WIDTH = Integer.getInteger("width", 4);
        static final long LIMIT = Long.getLong("limit", 0);

        StringBuilder log;
        Recursive needed;

        @Override
        public void run() {
            if (needed == null) {
                return;
            }
            if (log != null) {
                log.append(1); // note[KL309]
            }
            if (TRACE) {
                Thread.yield(); // note[KL309]
            }
            for (int i = getGlobalId() / WIDTH; i < WIDTH; i++) {
                System.gc(); // error[KL104]
            }
            if (getGlobalId() > LIMIT) {
                System.gc(); // error[KL104]
            }
            if (LIMIT > 1 || getGlobalId() == 0) {
                System.gc(); // error[KL104]
            }
        }
    }

    static class Outside extends Thread {
        @Override
        public void run() {
            System.out.println("This is no kernel.");
        }
    }

    Kernel local() {
        class Local extends Sound {
        }

        return new Local();
    }
}
