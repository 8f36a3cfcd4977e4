package workloads;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * OpenCL as a C program would use it, through by_hand/device.cpp and nothing of Kernlift. The host's side of each
 * buffer is pinned memory, and on a CPU device it is the buffer. One JVM has one device.
 */
final class HandDevice {
    private final Path folder;
    private final String name;
    private final boolean exact;
    private final boolean cpu;
    private final List<Buffer> buffers = new ArrayList<>();

    /** The folder holds the library and the kernels' sources. */
    HandDevice(Path folder, String name, Accuracy accuracy) {
        this.folder = folder;
        this.name = name;
        exact = accuracy == Accuracy.EXACT;
        System.load(folder.resolve("libbyhand.so").toString());
        cpu = open(name);
    }

    /** The device's copy of an {@code int[]} or a {@code float[]}. Copies to and from the device are queued. */
    static final class Buffer {
        private final Object array;
        private final boolean read;
        private final boolean written;
        private final int index;

        private Buffer(Object array, boolean read, boolean written) {
            this.array = array;
            this.read = read;
            this.written = written;
            index = allocate(4L * Array.getLength(array));
        }

        boolean isRead() {
            return read;
        }

        boolean isWritten() {
            return written;
        }

        void copyFromArray() {
            exchange(index, array, true);
        }

        void copyToArray() {
            exchange(index, array, false);
        }

        void send() {
            transfer(index, true);
        }

        void fetch() {
            transfer(index, false);
        }
    }

    String name() {
        return name;
    }

    boolean isCpu() {
        return cpu;
    }

    List<Buffer> buffers() {
        return buffers;
    }

    Buffer in(Object array) {
        return add(new Buffer(array, true, false));
    }

    Buffer out(Object array) {
        return add(new Buffer(array, false, true));
    }

    Buffer inOut(Object array) {
        return add(new Buffer(array, true, true));
    }

    /** Builds the kernel {@code run} of a file, and gives it its first arguments: buffers and integers. */
    void load(String file, Object... arguments) {
        try {
            build((exact ? "#pragma OPENCL FP_CONTRACT OFF\n" : "") + Files.readString(folder.resolve(file)),
                    (cpu ? "-DCPU " : "") + (exact ? "-cl-fp32-correctly-rounded-divide-sqrt" : ""));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        for (int position = 0; position < arguments.length; position++) {
            if (arguments[position] instanceof Buffer) {
                setBuffer(position, ((Buffer) arguments[position]).index);
            } else {
                setInt(position, (Integer) arguments[position]);
            }
        }
    }

    /** Queues CLBlast's product of two square matrices. */
    void multiply(Buffer left, Buffer right, Buffer product, int side) {
        gemm(left.index, right.index, product.index, side);
    }

    void launch(int items, int group) {
        launch(items, 1, group, 1);
    }

    native void launch(int width, int height, int groupWidth, int groupHeight);

    native void setInt(int position, int value);

    native void await();

    private Buffer add(Buffer buffer) {
        buffers.add(buffer);
        return buffer;
    }

    private static native boolean open(String name);

    private static native void build(String source, String options);

    private static native int allocate(long bytes);

    private static native void exchange(int buffer, Object array, boolean fromArray);

    private static native void transfer(int buffer, boolean toDevice);

    private static native void setBuffer(int position, int buffer);

    private static native void gemm(int left, int right, int product, int side);
}
