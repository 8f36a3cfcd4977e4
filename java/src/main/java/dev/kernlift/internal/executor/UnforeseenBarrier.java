package dev.kernlift.internal.executor;

/** The barrier of a body that was thought to have none. Its group is not running, so passing it would be wrong. */
enum UnforeseenBarrier implements Runnable {
    INSTANCE;

    @Override
    public void run() {
        throw new IllegalStateException("a barrier was reached from outside the kernel's own classes, where the "
                + "thread pool could not foresee it; call localBarrier() from a method of the kernel");
    }
}
