package dev.kernlift.internal.batch;

import dev.kernlift.OnDevices;
import dev.kernlift.Parallel;
import dev.kernlift.internal.device.DeviceScope;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;
import java.util.function.Supplier;

/** What {@code Parallel.on} gives: each call is {@code Parallel}'s own, made inside a scope. */
public final class ScopedCalls implements OnDevices {
    private static final int MOST_KNOWN = 64;
    /** A launch that repeats the route of the one before has less to do. */
    private static final Map<String, ScopedCalls> KNOWN = new ConcurrentHashMap<>();

    final DeviceScope scope;

    private ScopedCalls(String devices) {
        scope = new DeviceScope(devices);
    }

    public static OnDevices of(String devices) {
        ScopedCalls calls = KNOWN.get(Objects.requireNonNull(devices, "the text of the devices is null"));
        if (calls == null) {
            if (KNOWN.size() >= MOST_KNOWN) {
                KNOWN.clear();
            }
            calls = new ScopedCalls(devices);
            KNOWN.put(devices, calls);
        }
        return calls;
    }

    @Override
    public void forEach(int size, IntConsumer body) {
        run(() -> Parallel.forEach(size, body));
    }

    @Override
    public void forEach(int rows, int columns, Parallel.Body2 body) {
        run(() -> Parallel.forEach(rows, columns, body));
    }

    @Override
    public void forEach(int layers, int rows, int columns, Parallel.Body3 body) {
        run(() -> Parallel.forEach(layers, rows, columns, body));
    }

    @Override
    public long sumLong(int size, IntToLongFunction term) {
        return get(() -> Parallel.sumLong(size, term));
    }

    @Override
    public double sumDouble(int size, IntToDoubleFunction term) {
        return get(() -> Parallel.sumDouble(size, term));
    }

    @Override
    public long minLong(int size, IntToLongFunction term) {
        return get(() -> Parallel.minLong(size, term));
    }

    @Override
    public double minDouble(int size, IntToDoubleFunction term) {
        return get(() -> Parallel.minDouble(size, term));
    }

    @Override
    public long maxLong(int size, IntToLongFunction term) {
        return get(() -> Parallel.maxLong(size, term));
    }

    @Override
    public double maxDouble(int size, IntToDoubleFunction term) {
        return get(() -> Parallel.maxDouble(size, term));
    }

    @Override
    public long reduceLong(int size, long identity, IntToLongFunction term, LongBinaryOperator operator) {
        return get(() -> Parallel.reduceLong(size, identity, term, operator));
    }

    @Override
    public double reduceDouble(int size, double identity, IntToDoubleFunction term, DoubleBinaryOperator operator) {
        return get(() -> Parallel.reduceDouble(size, identity, term, operator));
    }

    @Override
    public <T> T reduce(int size, T identity, IntFunction<T> term, BinaryOperator<T> operator) {
        return get(() -> Parallel.reduce(size, identity, term, operator));
    }

    @Override
    public int filter(int size, IntPredicate test, int[] indices) {
        return get(() -> Parallel.filter(size, test, indices));
    }

    @Override
    public void prefixSum(int[] array) {
        run(() -> Parallel.prefixSum(array));
    }

    @Override
    public void prefixSum(long[] array) {
        run(() -> Parallel.prefixSum(array));
    }

    @Override
    public void prefixSum(float[] array) {
        run(() -> Parallel.prefixSum(array));
    }

    @Override
    public void prefixSum(double[] array) {
        run(() -> Parallel.prefixSum(array));
    }

    @Override
    public void sort(int[] keys) {
        run(() -> Parallel.sort(keys));
    }

    @Override
    public void sort(long[] keys) {
        run(() -> Parallel.sort(keys));
    }

    @Override
    public void sort(float[] keys) {
        run(() -> Parallel.sort(keys));
    }

    @Override
    public void sort(double[] keys) {
        run(() -> Parallel.sort(keys));
    }

    @Override
    public void sort(int[] keys, int[] values) {
        run(() -> Parallel.sort(keys, values));
    }

    @Override
    public void sort(long[] keys, int[] values) {
        run(() -> Parallel.sort(keys, values));
    }

    @Override
    public void sort(float[] keys, int[] values) {
        run(() -> Parallel.sort(keys, values));
    }

    @Override
    public void sort(double[] keys, int[] values) {
        run(() -> Parallel.sort(keys, values));
    }

    @Override
    public void batch(Runnable code) {
        run(() -> Parallel.batch(code));
    }

    @Override
    public CompletableFuture<Void> batchAsync(Runnable code) {
        return get(() -> Parallel.batchAsync(code));
    }

    private void run(Runnable call) {
        get(() -> {
            call.run();
            return null;
        });
    }

    private <T> T get(Supplier<T> call) {
        DeviceScope outer = DeviceScope.swap(scope);
        try {
            return call.get();
        } finally {
            DeviceScope.swap(outer);
        }
    }
}
