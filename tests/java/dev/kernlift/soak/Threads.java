package dev.kernlift.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** Kernels used from many threads at once. */
final class Threads {
    private static final int THREADS = 16;
    private static final int CELLS = 256;
    private static final int KERNEL_LIFETIME = 50;
    private static final long PAUSE_NANOS = 20_000;

    private Threads() {
    }

    /** Half the threads share two kernels. The others keep making their own, and dispose of only some. */
    static void launch(int launches) {
        List<Counter> shared = List.of(new Counter(CELLS, false), new Counter(CELLS, true));
        onThreads(THREADS, thread -> {
            int share = launches / THREADS + (thread < launches % THREADS ? 1 : 0);
            if (thread < THREADS / 2) {
                repeat(share, shared.get(thread % 2)::launch);
                return;
            }
            for (int done = 0; done < share; done += KERNEL_LIFETIME) {
                Counter own = new Counter(CELLS, thread % 2 == 0);
                repeat(Math.min(KERNEL_LIFETIME, share - done), own::launch);
                own.check();
                if (thread % 4 < 2) {
                    own.dispose();
                }
            }
        });
        shared.forEach(Counter::check);
    }

    /** One thread launches while another keeps disposing. Disposing drops unfetched results, so none is left. */
    static void dispose(int launches) {
        Counter counter = new Counter(CELLS, false);
        disturb(counter::dispose, () -> repeat(launches / 2, counter::launch));
        counter.check();
        disturb(counter::dispose, () -> repeat(launches - launches / 2, () -> {
            synchronized (counter) {
                counter.setExplicit(true);
                counter.launch();
                counter.check();
            }
        }));
    }

    /** An interrupt neither ends a launch early nor is lost, whether it comes before or during it. */
    static void interrupt(int launches) {
        Thread.currentThread().interrupt();
        Counter counter = new Counter(CELLS, false);
        repeat(launches / 2, counter::launch);
        if (!Thread.interrupted()) {
            throw new AssertionError("a launch cleared the interrupt");
        }
        onThreads(1, thread -> disturb(Thread.currentThread()::interrupt, () -> repeat(launches - launches / 2, () -> {
            Thread.interrupted();
            counter.launch();
        })));
        counter.check();
    }

    private static void repeat(int times, Runnable work) {
        for (int i = 0; i < times; i++) {
            work.run();
        }
    }

    private static void disturb(Runnable disturbance, Runnable work) {
        AtomicBoolean done = new AtomicBoolean();
        FutureTask<Void> disturber = start(() -> {
            while (!done.get()) {
                disturbance.run();
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        });
        try {
            work.run();
        } finally {
            done.set(true);
        }
        await(disturber);
    }

    private static void onThreads(int count, IntConsumer work) {
        List<FutureTask<Void>> tasks = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int thread = i;
            tasks.add(start(() -> work.accept(thread)));
        }
        tasks.forEach(Threads::await);
    }

    private static FutureTask<Void> start(Runnable work) {
        FutureTask<Void> task = new FutureTask<>(work, null);
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    private static void await(FutureTask<Void> task) {
        while (true) {
            try {
                task.get();
                return;
            } catch (ExecutionException e) {
                throw new AssertionError(e.getCause());
            } catch (InterruptedException expected) {
                Thread.yield();
            }
        }
    }
}
