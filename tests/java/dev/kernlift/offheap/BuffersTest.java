package dev.kernlift.offheap;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import dev.kernlift.Statistics;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.ShortBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kernels on the JDK's buffers give what Java gives. */
@SuppressWarnings("try")
class BuffersTest {
    private static final int N = 250;
    private static final int BYTES = 64 * N;

    @TempDir
    Path folder;

    private static ByteBuffer direct(int bytes) {
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static ByteBuffer filled(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.capacity()];
        new Random(1).nextBytes(bytes);
        return buffer.put(bytes).clear();
    }

    private static ByteBuffer from(ByteBuffer buffer, int offset, ByteOrder order) {
        return buffer.duplicate().position(offset).slice().order(order);
    }

    private static void launch(int size, IntConsumer body) {
        Parallel.forEach(size, body);
        assertRanOnDevice();
    }

    private static void assertRanOnDevice() {
        var record = Kernlift.lastExecution().orElseThrow();
        assertTrue(record.ranOn().orElseThrow().place().isOpenCl(), record::toString);
    }

    /** Runs the body on a device and in a plain loop, each with its own buffer and results. */
    private static void assertAsJava(boolean isDirect, BiFunction<ByteBuffer, long[], IntConsumer> body) {
        ByteBuffer ours = filled(isDirect ? direct(BYTES) : ByteBuffer.allocate(BYTES));
        ByteBuffer javas = filled(isDirect ? direct(BYTES) : ByteBuffer.allocate(BYTES));
        long[] results = new long[N];
        long[] expected = new long[N];
        launch(N, body.apply(ours, results));
        IntConsumer plain = body.apply(javas, expected);
        for (int i = 0; i < N; i++) {
            plain.accept(i);
        }
        assertArrayEquals(expected, results);
        assertEquals(-1, javas.mismatch(ours));
    }

    private static long[] trafficOf(Runnable code) {
        Statistics before = Kernlift.statistics();
        code.run();
        Statistics after = Kernlift.statistics();
        assertEquals(before.fallbacks(), after.fallbacks());
        assertRanOnDevice();
        return new long[] {after.bytesToDevice() - before.bytesToDevice(),
            after.bytesFromDevice() - before.bytesFromDevice()};
    }

    private static long readAndWrite(ByteBuffer bytes, int at) {
        long sum = bytes.get(at) + 3L * bytes.getChar(at + 1) + 5L * bytes.getShort(at + 2) + 7L * bytes.getInt(at + 3)
                + bytes.getLong(at + 1) + Float.floatToIntBits(bytes.getFloat(at + 5))
                + Double.doubleToLongBits(bytes.getDouble(at + 2));
        bytes.put(at, (byte) sum).putChar(at + 1, (char) sum).putShort(at + 3, (short) -sum);
        bytes.putInt(at + 5, (int) sum).putFloat(at + 9, sum).putLong(at + 13, sum).putDouble(at + 21, sum);
        return sum;
    }

    @Test
    void everyTypeAtAnyOffsetInBothOrders() {
        for (boolean isDirect : new boolean[] {false, true}) {
            assertAsJava(isDirect, (buffer, out) -> {
                ByteBuffer little = from(buffer, 1, ByteOrder.LITTLE_ENDIAN);
                ByteBuffer big = from(buffer, 20, ByteOrder.BIG_ENDIAN);
                return i -> out[i] = 31 * readAndWrite(little, 61 * i) + readAndWrite(big, 61 * i);
            });
        }
    }

    @Test
    void viewsOfOneMemorySeeEachOthersStores() {
        for (boolean isDirect : new boolean[] {false, true}) {
            assertAsJava(isDirect, (buffer, out) -> {
                FloatBuffer floats = from(buffer, 0, ByteOrder.LITTLE_ENDIAN).asFloatBuffer();
                IntBuffer ints = from(buffer, 4, ByteOrder.BIG_ENDIAN).asIntBuffer();
                LongBuffer longs = from(buffer, 0, ByteOrder.BIG_ENDIAN).asLongBuffer();
                DoubleBuffer doubles = from(buffer, 8, ByteOrder.LITTLE_ENDIAN).asDoubleBuffer();
                ShortBuffer shorts = from(buffer, 2, ByteOrder.LITTLE_ENDIAN).asShortBuffer().asReadOnlyBuffer();
                CharBuffer chars = from(buffer, 6, ByteOrder.BIG_ENDIAN).asCharBuffer();
                return i -> {
                    floats.put(16 * i + 1, i / 3f);
                    ints.put(16 * i + 1, ints.get(16 * i) + 1);
                    doubles.put(8 * i + 1, longs.get(8 * i + 1));
                    chars.put(32 * i + 6, (char) shorts.get(32 * i + 2));
                    out[i] = longs.get(8 * i + 2) + chars.get(32 * i) + shorts.get(32 * i + 8);
                };
            });
        }
    }

    @Test
    void aHeapBufferSharesItsArrayWithTheKernel() {
        assertAsJava(false, (buffer, out) -> {
            byte[] array = buffer.array();
            LongBuffer results = LongBuffer.wrap(out);
            return i -> {
                array[8 * i + 1] = (byte) i;
                buffer.putInt(8 * i + 4, buffer.getInt(8 * i));
                results.put(i, array[8 * i + 5] + ByteBuffer.wrap(array).getShort(8 * i + 6));
                out[i] += results.get(i);
            };
        });
    }

    @Test
    void aBulkCopyMayOverlapTheBuffersOwnArray() {
        assertAsJava(false, (buffer, out) -> i -> {
            ByteBuffer own = buffer.duplicate().position(64 * i + 3).slice();
            own.put(buffer.array(), 64 * i + i % 6, 9).get(buffer.array(), 64 * i + 10 + i % 5, 9);
        });
    }

    @Test
    void aKernelMakesSlicesAndUsesTheirPositions() {
        for (boolean isDirect : new boolean[] {false, true}) {
            assertAsJava(isDirect, (buffer, out) -> i -> {
                ByteBuffer own = buffer.duplicate().position(64 * i + 1).limit(64 * i + 40).slice();
                byte[] tag = new byte[3];
                long sum = own.get(tag).getInt() + own.order(ByteOrder.LITTLE_ENDIAN).getShort();
                own.put(tag).putLong(sum);
                sum += own.asIntBuffer().get(1) + own.remaining();
                try {
                    own.position(36).getInt();
                } catch (BufferUnderflowException e) {
                    sum++;
                }
                out[i] = sum + tag[2];
            });
        }
    }

    @Test
    void anArrayOfBuffersMayOverlapItselfAndOthers() {
        assertAsJava(true, (buffer, out) -> {
            IntBuffer[] rows = new IntBuffer[2 * N];
            for (int row = 0; row < rows.length; row++) {
                int offset = 64 * (N - 1 - row / 2) + 4 * (row % 2);
                rows[row] = from(buffer, offset, ByteOrder.BIG_ENDIAN).limit(20).asIntBuffer();
            }
            ByteBuffer last = from(buffer, BYTES - 64, ByteOrder.LITTLE_ENDIAN);
            return i -> {
                rows[2 * i].put(3, i + 7);
                out[i] = rows[2 * i + 1].get(2) + 3L * rows[2 * i + 1].get(4) + (i == 0 ? last.getShort(14) : 0);
            };
        });
    }

    @Test
    void aViewMayEndInsideAnElementThatAnotherStores() {
        assertAsJava(true, (buffer, out) -> {
            ByteBuffer head = buffer.duplicate().limit(6).slice();
            ByteBuffer body = from(buffer, 4, ByteOrder.LITTLE_ENDIAN);
            return i -> {
                body.putInt(8 * i, i + 7);
                out[i] = head.getInt(0);
            };
        });
    }

    private static void shift(IntBuffer from, IntBuffer to, int size) {
        launch(size, i -> {
            to.put(4 * i, i + 1);
            to.put(4 * i + 2, from.get(4 * i));
        });
    }

    @Test
    void aliasingIsCheckedAtEachLaunch() {
        IntBuffer one = direct(64).asIntBuffer();
        IntBuffer other = direct(64).asIntBuffer();
        shift(other, one, 4);
        assertEquals(0, one.get(6));
        shift(other.duplicate(), other, 4);
        assertEquals(2, other.get(6));
        shift(direct(64).asIntBuffer(), other, 4);
        assertEquals(0, other.get(6));
    }

    @Test
    void limitsAndReadOnlyBuffersThrowAsInJava() {
        IntBuffer from = direct(64).asIntBuffer();
        IntBuffer to = direct(64).asIntBuffer().limit(14);
        assertNull(assertThrows(IndexOutOfBoundsException.class, () -> shift(from, to, 4)).getMessage());
        assertRanOnDevice();
        assertEquals(4, to.get(12));
        assertThrows(ReadOnlyBufferException.class, () -> shift(from, to.asReadOnlyBuffer(), 1));
        assertRanOnDevice();
        assertThrows(IndexOutOfBoundsException.class, () -> shift(direct(0).asIntBuffer(), to, 1));
        assertRanOnDevice();
        assertAsJava(true, (buffer, out) -> {
            ByteBuffer limited = buffer.duplicate().limit(100);
            return i -> {
                try {
                    out[i] = limited.getLong(i - 20);
                } catch (IndexOutOfBoundsException e) {
                    out[i] = -1;
                }
            };
        });
    }

    @Test
    void aLaunchChangesOnlyWhatItsItemsStored() {
        IntBuffer cells = direct(16 * N).asIntBuffer();
        IntBuffer from = direct(16 * N).asIntBuffer();
        int rounds = 2_000_000;
        Thread counter = new Thread(() -> {
            for (int round = 0; round < rounds; round++) {
                int at = 4 * (round % N) + 1;
                cells.put(at, cells.get(at) + 1);
                Thread.onSpinWait();
            }
        });
        shift(from, cells, N);
        counter.start();
        while (counter.isAlive()) {
            shift(from, cells, N);
        }
        for (int i = 0; i < N; i++) {
            assertEquals(List.of(i + 1, rounds / N), List.of(cells.get(4 * i), cells.get(4 * i + 1)));
        }
    }

    private static void assertCutShort(Runnable launch) {
        assertTrue(assertThrows(InternalError.class, launch::run).getMessage().contains("may have been cut short"));
    }

    @Test
    void mappedFilesAreReadAndWritten() throws IOException {
        Path file = Files.write(folder.resolve("data"), new byte[BYTES + 1]);
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ByteBuffer first = channel.map(FileChannel.MapMode.READ_WRITE, 1, 64).order(ByteOrder.LITTLE_ENDIAN);
            ByteBuffer second = channel.map(FileChannel.MapMode.READ_WRITE, 8193, 64).order(ByteOrder.LITTLE_ENDIAN);
            first.putInt(16, 77);
            shift(first.asIntBuffer(), second.asIntBuffer(), 4);
            assertEquals(77, Files.readAllBytes(file)[8193 + 24]);

            channel.truncate(100);
            assertCutShort(() -> shift(second.asIntBuffer(), first.asIntBuffer(), 4));
            assertCutShort(() -> shift(first.asIntBuffer(), second.asIntBuffer(), 4));
        }
    }

    private static List<String> optimisationsOf(Runnable launch) {
        return Kernlift.explain(launch).lines().filter(line -> line.matches(".*: (not )?applied.*"))
                .map(line -> line.replaceAll("applied.*", "")).collect(Collectors.toList());
    }

    @Test
    void aProductOfBuffersIsScheduledAsOneOfArrays() {
        int n = 128;
        float[] left = new float[n * n];
        float[] right = new float[n * n];
        float[] expected = new float[n * n];
        for (int i = 0; i < n * n; i++) {
            left[i] = i % 7;
            right[i] = i % 5;
        }
        FloatBuffer a = direct(4 * n * n).asFloatBuffer().put(left);
        FloatBuffer b = ByteBuffer.allocate(4 * n * n).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().put(right);
        FloatBuffer c = direct(4 * n * n).asFloatBuffer();
        List<String> ofArrays = optimisationsOf(() -> Parallel.forEach(n, n, (i, j) -> {
            float sum = 0;
            for (int k = 0; k < n; k++) {
                sum += left[i * n + k] * right[k * n + j];
            }
            expected[i * n + j] = sum;
        }));
        List<String> ofBuffers = optimisationsOf(() -> Parallel.forEach(n, n, (i, j) -> {
            float sum = 0;
            for (int k = 0; k < n; k++) {
                sum += a.get(i * n + k) * b.get(k * n + j);
            }
            c.put(i * n + j, sum);
        }));
        assertRanOnDevice();
        assertTrue(ofArrays.size() > 3, ofArrays::toString);
        assertEquals(ofArrays, ofBuffers);
        assertEquals(FloatBuffer.wrap(expected), c);
    }

    private static void add(IntBuffer from, IntBuffer to) {
        Parallel.forEach(to.limit(), i -> to.put(i, to.get(i) + from.get(i) + 1));
    }

    @Test
    void aBatchKeepsBuffersOnTheDevice() {
        IntBuffer one = direct(BYTES).asIntBuffer();
        IntBuffer other = direct(BYTES).asIntBuffer();
        long[] traffic = trafficOf(() -> Parallel.batch(() -> {
            for (int step = 0; step < 5; step++) {
                add(one, other);
                add(other, one);
            }
        }));
        assertEquals(List.of(143, 88), List.of(one.get(5), other.get(5)));
        assertTrue(traffic[0] < 4 * BYTES && traffic[1] < 3 * BYTES, () -> traffic[0] + " and " + traffic[1]);
    }

    @Test
    void aBatchFollowsOtherViewsAndSerialCode() {
        ByteBuffer heap = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
        IntBuffer ofHeap = heap.asIntBuffer();
        byte[] array = heap.array();
        IntBuffer whole = direct(BYTES).asIntBuffer();
        IntBuffer half = whole.duplicate().position(whole.limit() / 2).slice();
        IntBuffer zeros = direct(BYTES).asIntBuffer();
        trafficOf(() -> Parallel.batch(() -> {
            add(zeros, whole);
            add(zeros, half);
            add(zeros, whole);
            whole.put(0, half.get(0) + 10);
            add(whole, ofHeap);
            array[4] += array[0];
            add(zeros, ofHeap);
        }));
        assertEquals(List.of(13, 2, 3), List.of(whole.get(0), whole.get(1), half.get(1)));
        assertEquals(List.of(15, 18, 4), List.of(ofHeap.get(0), ofHeap.get(1), ofHeap.get(2)));
    }

    @Test
    void residentMemoryServesViewsThatAreMadeLater() {
        ByteBuffer memory = direct(BYTES);
        ByteBuffer heap = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
        try (Resident kept = Resident.of(memory, heap.asReadOnlyBuffer())) {
            add(memory.asIntBuffer(), heap.asIntBuffer());
            assertEquals(0, heap.getInt(0));
            long[] traffic = trafficOf(() -> add(memory.asIntBuffer(), heap.asIntBuffer()));
            assertTrue(traffic[0] + traffic[1] < 4096);
            kept.fetch(heap);
            assertEquals(2, heap.getInt(0));

            memory.putInt(0, 10);
            kept.send(memory.slice());
            add(memory.asIntBuffer(), heap.asIntBuffer());
            add(direct(BYTES).asIntBuffer(), memory.asIntBuffer());
            System.gc();
            assertEquals(10, memory.getInt(0));
            assertThrows(IllegalArgumentException.class, () -> kept.fetch(direct(8)));
        }
        assertEquals(List.of(11, 13, 3), List.of(memory.getInt(0), heap.getInt(0), heap.getInt(4)));
    }
}
