package dev.kernlift.internal.launch;

import dev.kernlift.internal.base.NativeLibrary;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/**
 * Ints or longs outside the heap, and outside the JVM's allowance for direct buffers. They are not cleared, so the
 * system gives them no pages until the host touches them. Without the native library, only the heap is left.
 */
public final class ScratchMemory {
    /** An empty buffer at the memory's address, or null on the heap. */
    private final ByteBuffer start;
    private final Buffer view;

    /** @param type {@code IntBuffer} or {@code LongBuffer} */
    public ScratchMemory(Class<?> type, int length) {
        boolean isWide = type == LongBuffer.class;
        if (!NativeLibrary.isLoaded()) {
            start = null;
            view = isWide ? LongBuffer.allocate(length) : IntBuffer.allocate(length);
            return;
        }
        start = allocate((long) length * (isWide ? Long.BYTES : Integer.BYTES)).order(ByteOrder.nativeOrder());
        view = isWide ? start.asLongBuffer() : start.asIntBuffer();
        // A buffer of bytes ends at 2 GiB, but a view of wider elements works out its addresses as longs.
        setCapacity(view, length);
        view.limit(length);
    }

    public Buffer view() {
        return view;
    }

    /** Needs: no earlier call, and no thread that is using the view. */
    public void free() {
        view.limit(0);
        if (start != null) {
            free(start);
        }
    }

    private static native ByteBuffer allocate(long bytes);

    private static native void setCapacity(Buffer view, int capacity);

    private static native void free(ByteBuffer start);
}
