import com.aparapi.Kernel;

/** A check that a handler catches becomes a branch, and an exception that leaves the kernel becomes a fault. */
final class Handlers extends Kernel {
    int[] data;

    @Override
    public void run() {
        int i = getGlobalId();
        int share;
        try {
            share = 100 / data[i];
        } catch (ArithmeticException zero) {
            share = 0;
        }
        if (share < 0) {
            throw new IllegalStateException("negative");
        }
        data[i] = share;
    }
}
