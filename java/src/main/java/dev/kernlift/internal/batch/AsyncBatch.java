package dev.kernlift.internal.batch;

import dev.kernlift.internal.base.Cancellation;
import dev.kernlift.internal.device.DeviceScope;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** A batch on a thread of its own, as the future of its end. */
public final class AsyncBatch extends CompletableFuture<Void> {
    private final Cancellation cancellation = new Cancellation();

    private AsyncBatch() {
    }

    public static CompletableFuture<Void> start(Runnable code) {
        Objects.requireNonNull(code, "the batch's code is null");
        AsyncBatch batch = new AsyncBatch();
        DeviceScope scope = DeviceScope.current();
        Thread thread = new Thread(() -> batch.run(code, scope), "kernlift-batch");
        thread.setDaemon(true);
        thread.start();
        return batch;
    }

    /** Whoever sees the future cancelled can rely on the arrays, so the launches stop first. */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        if (!isDone()) {
            cancellation.cancel(mayInterruptIfRunning);
        }
        return super.cancel(mayInterruptIfRunning);
    }

    private void run(Runnable code, DeviceScope scope) {
        Throwable thrown = null;
        DeviceScope.swap(scope);
        cancellation.attach();
        try {
            cancellation.check();
            Batch.run(code);
        } catch (Throwable failure) {
            thrown = failure;
        } finally {
            cancellation.detach();
        }
        if (cancellation.isCancelled()) {
            super.cancel(false);
        } else if (thrown != null) {
            completeExceptionally(thrown);
        } else {
            complete(null);
        }
    }
}
