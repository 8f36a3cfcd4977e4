package undecided;

import com.aparapi.Kernel;
import java.util.ArrayList;
import java.util.function.IntUnaryOperator;

/** Kernels that run on a device with the right objects. */
public abstract class Kernels {
    int[] out;

    abstract int activate(int value);

    class Layer extends Kernel {
        @Override
        public void run() {
            out[0] = out[1];
            out[2] = activate(out[3]); // note[KL309]
        }
    }

    static class Mapping extends Kernel {
        static {
            System.setProperty("test.checkRanUserCode", "yes");
        }

        IntUnaryOperator function;
        IntUnaryOperator[] functions;
        ArrayList<int[]> lists;
        String name;
        int[] out;

        @Override
        public void run() {
            out[0] = function.applyAsInt(0); // note[KL309]
            out[1] = functions[1].applyAsInt(1); // note[KL309]
            out[2] = lists.get(2)[0]; // note[KL309]
            out[3] = name.length();
        }
    }

    static class Link {
        Link next;

        int length() {
            Link following = next; // note[KL309]
            return following == null ? 1 : 1 + following.length();
        }
    }

    static class Chain extends Kernel {
        Link first;
        int[] out;

        @Override
        public void run() {
            out[0] = first.length();
        }
    }

    static class Tracing extends Kernel {
        static final boolean TRACE = Boolean.getBoolean("trace");

        @Override
        public void run() {
            if (TRACE) {
                System.out.write(getGlobalId()); // note[KL309]
            }
        }
    }

    static class Levelled extends Kernel {
        static final int LEVEL = Integer.getInteger("level", 0);

        @Override
        public void run() {
            if (LEVEL > 1) {
                System.gc(); // note[KL309]
            }
        }
    }

    static class Loud {
        int apply(int value) {
            return value + (int) System.nanoTime();
        }
    }

    static class Quiet extends Loud {
        @Override
        int apply(int value) {
            return value;
        }
    }

    static class LoudAgain extends Quiet {
        @Override
        int apply(int value) {
            return (int) System.nanoTime();
        }
    }

    static class Overridden extends Kernel {
        Loud better = new Quiet();
        Quiet worse = new LoudAgain();
        int[] out;

        @Override
        public void run() {
            out[0] = better.apply(0); // note[KL309]
            out[1] = worse.apply(1); // note[KL309]
        }
    }

    static class Asserting extends Kernel {
        @Override
        public void run() {
            assert System.nanoTime() != 0; // note[KL309]
        }
    }
}
