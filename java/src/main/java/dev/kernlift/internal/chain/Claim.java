package dev.kernlift.internal.chain;

import java.util.concurrent.CompletableFuture;

/**
 * A batch's hold on the kernel objects whose launches it has put off. {@code execute} is synchronized, so another
 * thread that executes one of them must see those launches' results, and waits until the batch has brought them home.
 */
public final class Claim {
    /** Null until Aparapi's API is in use. */
    private static volatile Deferred.Source kernels;

    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile boolean isWanted;

    public static void setKernels(Deferred.Source source) {
        kernels = source;
    }

    /** As {@link Deferred.Source#defer}. */
    public Deferred defer(Object[] arguments) {
        return kernels.defer(arguments, this);
    }

    /** Asks the batch to end it, and waits for that. */
    public void await() {
        isWanted = true;
        ended.join();
    }

    public boolean isWanted() {
        return isWanted;
    }

    public void end() {
        ended.complete(null);
    }

    public boolean hasEnded() {
        return ended.isDone();
    }
}
