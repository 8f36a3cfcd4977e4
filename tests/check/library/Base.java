package library;

import com.aparapi.Kernel;

/** A kernel's superclass in another jar. */
public abstract class Base extends Kernel {
    protected int[] counts;

    protected synchronized void count(int bin) {
        counts[bin]++;
    }
}
