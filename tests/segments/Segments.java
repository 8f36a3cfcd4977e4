import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.exception.AparapiKernelFailedException;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/** Plays the scenes that its arguments name, and prints the name of each that has passed. Needs JDK 22. */
public final class Segments {
    private static final int N = 200;
    private static final ValueLayout.OfInt BIG_INT = JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN);

    private Segments() {
    }

    public static void main(String[] scenes) throws Exception {
        for (String scene : scenes) {
            Segments.class.getDeclaredMethod(scene).invoke(null);
            System.out.println(scene);
        }
    }

    static void values() {
        assertAsJava(() -> Arena.ofAuto().allocate(64 * N, 8), (segment, out) -> {
            ByteBuffer buffer = segment.asByteBuffer();
            return i -> {
                MemorySegment row = segment.asSlice(64L * i, 64);
                long sum = row.get(JAVA_BYTE, 1) + row.get(JAVA_CHAR, 2) + row.getAtIndex(JAVA_SHORT, 2)
                        + row.asSlice(4).asReadOnly().get(BIG_INT, 4) + row.get(JAVA_LONG_UNALIGNED, 11)
                        + (row.get(JAVA_BOOLEAN, 7) ? 1 : 0) + row.byteSize() + row.address() - segment.address();
                row.set(JAVA_FLOAT, 20, sum);
                segment.setAtIndex(JAVA_DOUBLE, 8L * i + 3, buffer.getInt(64 * i + 20));
                row.set(JAVA_INT_UNALIGNED, 33, (int) sum);
                MemorySegment.copy(row, 40 + i % 3, segment, 64L * i + 41, 9);
                row.asSlice(52, 3).fill((byte) i);
                row.asSlice(56).copyFrom(row.asSlice(1, 5));
                out[i] = sum + row.get(JAVA_LONG, 24) + row.get(JAVA_LONG, 32);
            };
        });
        // The segment is misaligned, and the offsets make up for that.
        assertAsJava(() -> Arena.global().allocate(64 * N, 8).asSlice(3), (segment, out) -> i -> {
            segment.set(BIG_INT, 16L * i + 1, segment.get(JAVA_INT, 16L * i + 5));
            out[i] = segment.get(JAVA_LONG, 16L * i + 5);
        });
        assertAsJava(() -> MemorySegment.ofArray(new long[8 * N]).asSlice(8), (segment, out) -> i -> {
            segment.setAtIndex(JAVA_DOUBLE, 4L * i, segment.get(JAVA_INT_UNALIGNED, 32L * i + 6));
            MemorySegment row = segment.asSlice(32L * i);
            out[i] = row.get(JAVA_LONG, 0) + row.get(BIG_INT, 12) + row.get(JAVA_BYTE, 21);
        });
    }

    static void exceptions() {
        MemorySegment segment = Arena.global().allocate(4 * N, 8);
        assertThrows(IndexOutOfBoundsException.class, () -> count(segment, 4, N));
        require(segment.get(JAVA_INT, 0) == 0, "an element that no item stored has changed");
        assertThrows(IndexOutOfBoundsException.class, () -> count(segment, -4, 1));
        assertThrows(IndexOutOfBoundsException.class, () -> count(segment, 1L << 32, 1));
        assertThrows(IndexOutOfBoundsException.class, () -> count(MemorySegment.NULL, 0, 1));
        assertThrows(IllegalArgumentException.class, () -> count(segment, 2, 1));
        assertThrows(IllegalArgumentException.class, () -> count(segment.asSlice(1), 0, 1));
        assertThrows(IllegalArgumentException.class, () -> count(MemorySegment.ofArray(new byte[8]), 0, 1));
        assertThrows(IllegalArgumentException.class, () -> count(segment.asReadOnly(), 0, 1));
    }

    /** A device would have to rewrite the whole int, and could undo another item's store. */
    static void refusals() {
        MemorySegment ints = MemorySegment.ofArray(new int[1]);
        assertRefused("a part of an element of its int[]", i -> ints.set(JAVA_BYTE, i, (byte) 1));
        assertRefused("MemorySegment.toArray() cannot run on a device", i -> ints.toArray(JAVA_INT));
    }

    static void arenas() {
        int many = 2_000_000;
        MemorySegment segment;
        try (Arena arena = Arena.ofConfined()) {
            segment = arena.allocate(4L * many, 4);
            count(segment, 0, many);
            require(segment.getAtIndex(JAVA_INT, many - 1) == 1, "the owner's launch did not run");
            CompletableFuture.runAsync(() -> assertThrows(WrongThreadException.class, () -> count(segment, 0, 1)))
                    .join();
        }
        assertThrows(IllegalStateException.class, () -> count(segment, 0, 1));
    }

    /** Only the last of many objects has the confined memory. Items are slow, so that helpers would take some. */
    static void distant() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment segment = arena.allocate(4 * N, 4);
            Map<Integer, Object[]> holders = new HashMap<>();
            for (int key = 0; key <= 5000; key++) {
                holders.put(key, new Object[] {key < 5000 ? "none" : segment});
            }
            Parallel.forEach(N, i -> {
                LockSupport.parkNanos(200_000);
                ((MemorySegment) holders.get(5000)[0]).setAtIndex(JAVA_INT, i, i);
            });
            requireChosenPlace();
            require(Arrays.stream(segment.toArray(JAVA_INT)).sum() == N * (N - 1) / 2, "an item has not stored");
        }
    }

    /** Its items are slow, so that helpers would take some. */
    static final class Slow {
        static MemorySegment shared;

        static void forEach(IntConsumer body) {
            Parallel.forEach(N, i -> {
                LockSupport.parkNanos(200_000);
                body.accept(i);
            });
        }

        /** Ends only if two items run at once. */
        static void meet() {
            CountDownLatch both = new CountDownLatch(2);
            Parallel.forEach(2, i -> {
                both.countDown();
                try {
                    if (!both.await(30, TimeUnit.SECONDS)) {
                        throw new AssertionError("the items ran on one thread");
                    }
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            });
        }
    }

    static final class Store implements IntConsumer {
        @Override
        public void accept(int i) {
            Slow.shared.setAtIndex(JAVA_INT, i, i);
        }
    }

    record Into(MemorySegment segment) implements IntConsumer {
        @Override
        public void accept(int i) {
            segment.setAtIndex(JAVA_INT, i, i);
        }
    }

    /** Items stay parallel before there is a confined arena, and beside one that they cannot reach. */
    static void unconfined() {
        Slow.meet();
        try (Arena arena = Arena.ofConfined()) {
            arena.allocate(4);
            Slow.meet();
        }
    }

    /** The memory is behind one of the JDK's lambdas, a weak reference, and another class's static field. */
    static void indirect() {
        for (int way = 0; way < 3; way++) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment segment = arena.allocate(4 * N, 4);
                WeakReference<MemorySegment> weak = new WeakReference<>(segment);
                Slow.shared = way == 2 ? segment : null;
                Slow.forEach(way == 0 ? new Into(segment).andThen(i -> { })
                        : way == 1 ? i -> weak.get().setAtIndex(JAVA_INT, i, i) : new Store());
                requireChosenPlace();
                require(Arrays.stream(segment.toArray(JAVA_INT)).sum() == N * (N - 1) / 2, "an item has not stored");
            }
        }
    }

    /** Reverses each group. The barrier is inside a monitor, or after one. */
    static void monitors() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment segment = arena.allocate(4 * N, 4);
            int[] ids = new int[N];
            int[] out = new int[N];
            Kernel inside = new Kernel() {
                private void meet() {
                    localBarrier();
                }

                @Override
                public void run() {
                    synchronized (new Object()) {
                        ids[getGlobalId()] = getGlobalId();
                        meet();
                    }
                    out[getGlobalId()] = ids[getGlobalId() ^ 7] + (int) segment.byteSize();
                }
            };
            Kernel after = new Kernel() {
                @Override
                public void run() {
                    synchronized (ids) {
                        ids[getGlobalId()] = -getGlobalId();
                    }
                    localBarrier();
                    segment.setAtIndex(JAVA_INT, getGlobalId(), ids[getGlobalId() ^ 7]);
                }
            };
            for (Kernel kernel : new Kernel[] {inside, inside, inside, after}) {
                require(!kernel.execute(Range.create(N, 8)).isRunningCL(), "the kernel ran on a device");
            }
            for (int i = 0; i < N; i++) {
                require(out[i] == (i ^ 7) + 4 * N && segment.getAtIndex(JAVA_INT, i) == -(i ^ 7), "wrong at " + i);
            }
        }
    }

    /** Reverses each group twice, and adds the local id in between. */
    static final class Reversal extends Kernel {
        private final MemorySegment segment;
        @Local
        private final int[] staged = new int[8];

        Reversal(MemorySegment segment) {
            this.segment = segment;
        }

        @Override
        public void run() {
            staged[getLocalId()] = segment.getAtIndex(JAVA_INT, getGlobalId());
            localBarrier();
            int opposite = staged[7 - getLocalId()];
            localBarrier();
            staged[getLocalId()] = opposite + getLocalId();
            localBarrier();
            segment.setAtIndex(JAVA_INT, getGlobalId(), staged[7 - getLocalId()]);
        }
    }

    static void barriers() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment segment = arena.allocate(4 * N, 4);
            Parallel.forEach(N, i -> segment.setAtIndex(JAVA_INT, i, 100 * i));
            Kernel kernel = new Reversal(segment);
            kernel.execute(Range.create(N, 8), 2);
            require(!kernel.isRunningCL(), "the kernel ran on a device");
            for (int i = 0; i < N; i++) {
                require(segment.getAtIndex(JAVA_INT, i) == 100 * i + 2 * (7 - i % 8), "a wrong int at " + i);
            }
            try {
                kernel.execute(Range.create(N + 8, 8));
                require(false, "an item past the end has not thrown");
            } catch (AparapiKernelFailedException failed) {
                require(failed.getCause() instanceof IndexOutOfBoundsException, failed.toString());
            }
        }
    }

    /** A close either comes between two launches, or is turned down. */
    static void closing() {
        for (int round = 0; round < 20; round++) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = arena.allocate(1 << 22, 4);
            count(segment, 0, 1 << 20);
            CompletableFuture<Void> closer = CompletableFuture.runAsync(() -> {
                while (arena.scope().isAlive()) {
                    try {
                        Thread.sleep(1);
                        arena.close();
                    } catch (IllegalStateException | InterruptedException inUse) {
                        Thread.yield();
                    }
                }
            });
            assertThrows(IllegalStateException.class, () -> {
                while (true) {
                    count(segment, 0, 1 << 20);
                    Parallel.batch(() -> count(segment, 0, 1 << 20));
                    LockSupport.parkNanos(500_000);
                }
            });
            closer.join();
        }
    }

    static void resident() {
        Arena arena = Arena.ofConfined();
        MemorySegment segment = arena.allocate(4 * N, 4);
        try (Resident kept = Resident.of(segment)) {
            count(segment, 0, N);
            long sent = Kernlift.statistics().bytesToDevice();
            Parallel.batch(() -> count(segment, 0, (int) segment.byteSize() / 4));
            require(Kernlift.statistics().bytesToDevice() - sent < 4 * N, "the segment was sent again");
            require(segment.get(JAVA_INT, 0) == 0, "the results came home unasked");
            CompletableFuture.runAsync(() -> {
                assertThrowsHere(WrongThreadException.class, kept::close);
                // A launch in Java brings home all that this thread may touch.
                Parallel.on("java").forEach(1, i -> { });
            }).join();
            kept.fetch();
            require(segment.get(JAVA_INT, 0) == 2, "the results were not fetched");
            count(segment, 0, N);
            arena.close();
            assertThrows(IllegalStateException.class, () -> count(segment, 0, 1));
            // This is likely to get the same addresses.
            try (Arena next = Arena.ofConfined()) {
                MemorySegment fresh = next.allocate(4 * N, 4);
                count(fresh, 0, N);
                require(fresh.get(JAVA_INT, 0) == 1, "a new segment was taken for the resident one");
            }
            assertThrowsHere(KernliftException.class, kept::close);
        }
    }

    /** The collector's thread may not write to confined memory, so the owner's next launch throws. */
    static void dropped() throws InterruptedException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment segment = arena.allocate(4 * N, 4);
            Resident kept = Resident.of(segment);
            count(segment, 0, N);
            Reference.reachabilityFence(kept);
            kept = null;
            String message = "";
            for (int round = 0; round < 1000 && message.isEmpty(); round++) {
                System.gc();
                Thread.sleep(10);
                try {
                    count(segment, 0, N);
                } catch (KernliftException e) {
                    message = e.getMessage();
                }
            }
            require(message.contains("dropped unclosed") && message.contains("Close the Resident block"), message);
            count(segment, 0, N);
            require(segment.get(JAVA_INT, 0) == 1, "the block has not ended");
        }
    }

    /** The file is sparse, and the launch copies only what it may touch. */
    static void large() throws Exception {
        Path file = Files.createTempFile("large", ".bin");
        try (Arena arena = Arena.ofConfined(); FileChannel channel = FileChannel.open(file, StandardOpenOption.READ,
                StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            MemorySegment segment = channel.map(FileChannel.MapMode.READ_WRITE, 0, 5L << 30, arena);
            // The middle short lies across the border of two of the device's buffers.
            long middle = (1L << 32) - 1;
            long first = middle - N;
            segment.set(JAVA_SHORT_UNALIGNED, middle, (short) 0x0102);
            Parallel.forEach(N, i -> segment.set(JAVA_SHORT_UNALIGNED, first + 2L * i,
                    (short) (segment.get(JAVA_SHORT_UNALIGNED, first + 2L * i) - i)));
            requireChosenPlace();
            require(segment.get(JAVA_SHORT_UNALIGNED, middle) == 0x0102 - N / 2
                    && segment.get(JAVA_SHORT_UNALIGNED, middle + 2) == -N / 2 - 1, "wrong shorts at the border");
            count(segment, (5L << 30) - 4 * N, N);
            require(segment.get(JAVA_INT, (5L << 30) - 4) == 1, "a wrong int at the end");
        }
    }

    /** The segment claims four pages, of which the third is not there. The kernel might use any, and uses two. */
    static void overstated() throws Throwable {
        int page = 1 << 16;
        Linker linker = Linker.nativeLinker();
        MethodHandle protect = linker.downcallHandle(linker.defaultLookup().find("mprotect").orElseThrow(),
                FunctionDescriptor.of(JAVA_INT, ValueLayout.ADDRESS, JAVA_LONG, JAVA_INT));
        MemorySegment segment = Arena.global().allocate(4 * page, page).fill((byte) 1);
        require((int) protect.invokeExact(segment.asSlice(2 * page), (long) page, 0) == 0, "mprotect failed");
        int[] places = {0, 3 * page};
        int[] out = new int[2];
        Runnable launch = () -> Parallel.forEach(2, i -> out[i] += segment.get(JAVA_BYTE, places[i]++));
        launch.run();
        String record = Kernlift.lastExecution().orElseThrow().toString();
        require(record.contains("KL316") && record.contains("reinterpret"), record);
        Parallel.batch(() -> {
            Parallel.forEach(2, i -> out[i] += 10);
            launch.run();
        });
        try (Resident kept = Resident.of(segment, out)) {
            launch.run();
            Parallel.batch(launch);
            kept.fetch();
        }
        require(out[0] == 14 && out[1] == 14 && places[0] == 4, Arrays.toString(out));
        count(segment, 0, N);
        requireChosenPlace();
    }

    private static void count(MemorySegment segment, long offset, int size) {
        Parallel.forEach(size, i -> segment.set(JAVA_INT, offset + 4L * i, segment.get(JAVA_INT, offset + 4L * i) + 1));
    }

    private static void assertAsJava(Supplier<MemorySegment> make,
            BiFunction<MemorySegment, long[], IntConsumer> body) {
        MemorySegment ours = make.get();
        byte[] bytes = new byte[(int) ours.byteSize()];
        new Random(1).nextBytes(bytes);
        MemorySegment javas = make.get().copyFrom(MemorySegment.ofArray(bytes));
        long[] results = new long[N];
        long[] expected = new long[N];
        Parallel.forEach(N, body.apply(ours.copyFrom(javas), results));
        requireChosenPlace();
        IntConsumer plain = body.apply(javas, expected);
        for (int i = 0; i < N; i++) {
            plain.accept(i);
        }
        require(Arrays.equals(expected, results), "the results differ from Java's");
        require(javas.mismatch(ours) < 0, "the memory differs from Java's");
    }

    private static void assertRefused(String cause, IntConsumer body) {
        assertThrowsHere(KernliftException.class, () -> Parallel.forEach(4, body));
        String record = Kernlift.lastExecution().orElseThrow().toString();
        require(record.contains("KL104") && record.contains(cause), record);
    }

    private static void assertThrows(Class<?> type, Runnable launch) {
        assertThrowsHere(type, launch);
        requireChosenPlace();
    }

    private static void assertThrowsHere(Class<?> type, Runnable code) {
        try {
            code.run();
        } catch (RuntimeException thrown) {
            if (thrown.getClass() == type) {
                return;
            }
            throw thrown;
        }
        throw new AssertionError("there was no " + type.getName());
    }

    private static void requireChosenPlace() {
        var record = Kernlift.lastExecution().orElseThrow();
        boolean wantsJava = "java".equals(System.getProperty("kernlift.device"));
        require(record.ranOn().orElseThrow().place().isOpenCl() != wantsJava, record.toString());
    }

    private static void require(boolean holds, String complaint) {
        if (!holds) {
            throw new AssertionError(complaint);
        }
    }
}
