package undecided;

import com.aparapi.Kernel;

/** Each line is behind a condition that a launch settles from static final fields. */
class Switches extends Kernel {
    static final long LIMIT = Long.getLong("limit", 0);
    static final float SCALE = Float.parseFloat(System.getProperty("scale", "0.5"));
    static final double ERROR = Double.parseDouble(System.getProperty("error", "0"));
    static final int LEVEL = Integer.getInteger("level", 3);
    static final char MODE = System.getProperty("mode", "q").charAt(0);

    static long limit() {
        return LIMIT;
    }

    static boolean isOdd() {
        return LIMIT % 2 != 0;
    }

    @Override
    public void run() {
        if (LIMIT > 5_000_000_000L) {
            System.gc(); // note[KL309]
        }
        if (SCALE != 0.5f) {
            System.gc(); // note[KL309]
        }
        if (Math.abs(ERROR) > 1e-3 || ERROR != ERROR) {
            System.gc(); // note[KL309]
        }
        if (LEVEL == 0 || LEVEL >> 1 != 1 || LEVEL <= LIMIT) {
            System.gc(); // note[KL309]
        }
        long copy = LIMIT / 2;
        if (copy != 0) {
            System.gc(); // note[KL309]
        }
        if (limit() < 0) {
            System.gc(); // note[KL309]
        }
        if (isOdd()) {
            System.gc(); // note[KL309]
        }
        switch (MODE) {
            case 'q':
                break;
            case 'v':
                System.gc(); // note[KL309]
                break;
            default:
                System.gc(); // note[KL309]
        }
    }
}
