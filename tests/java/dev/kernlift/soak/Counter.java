package dev.kernlift.soak;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.testing.OnDevice;

/** A kernel that adds to each of its cells, so that a launch which is lost, repeated or half done shows. */
public final class Counter extends Kernel {
    static final int LARGE = 1 << 16;

    private final int[] cells;
    private int launches;

    /** Explicit ones keep their cells on the device. */
    public Counter(int size, boolean explicit) {
        cells = new int[size];
        setExplicit(explicit);
    }

    /** Launches one, and leaves it undisposed. Other class loaders' copies of this class are called here. */
    public static void launchOnce(boolean explicit) {
        Counter counter = new Counter(LARGE, explicit);
        counter.launch();
        counter.check();
    }

    @Override
    public void run() {
        int i = getGlobalId();
        cells[i] += i + 1;
    }

    /** Holds no lock of its own round the execute, so that threads which share a kernel rely on Kernlift's. */
    void launch() {
        execute(Range.create(cells.length));
        synchronized (this) {
            OnDevice.assertRanOnDevice(this);
            launches++;
        }
    }

    /** Needs: no launch under way. */
    void check() {
        get(cells);
        for (int i = 0; i < cells.length; i++) {
            if (cells[i] != launches * (i + 1)) {
                throw new AssertionError("cell " + i + " is " + cells[i] + " after " + launches + " launches");
            }
        }
    }
}
