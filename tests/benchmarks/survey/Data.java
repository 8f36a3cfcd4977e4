package survey;

import com.aparapi.Kernel;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Makes one kernel's arrays, with the same contents in every JVM, and remembers them. */
final class Data {
    private final boolean large;
    private final SplittableRandom random = new SplittableRandom(1);
    private final List<Object> arrays = new ArrayList<>();
    private final List<Consumer<Kernel>> uploads = new ArrayList<>();
    private final List<Consumer<Kernel>> downloads = new ArrayList<>();

    Data(boolean large) {
        this.large = large;
    }

    int size(int onCpu, int onGpu) {
        return large ? onGpu : onCpu;
    }

    /** From 0 to 1. */
    float[] floats(int count) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (float) random.nextDouble();
        }
        return keep(values, kernel -> kernel.put(values), kernel -> kernel.get(values));
    }

    float[][] rows(int count, int length) {
        float[][] rows = new float[count][];
        for (int i = 0; i < count; i++) {
            rows[i] = floats(length);
        }
        return rows;
    }

    double[] doubles(int count) {
        double[] values = random.doubles(count).toArray();
        return keep(values, kernel -> kernel.put(values), kernel -> kernel.get(values));
    }

    int[] ints(int count, int bound) {
        int[] values = random.ints(count, 0, bound).toArray();
        return keep(values, kernel -> kernel.put(values), kernel -> kernel.get(values));
    }

    int[] zeros(int count) {
        return ints(count, 1);
    }

    long[] longs(int count) {
        long[] values = random.longs(count).toArray();
        return keep(values, kernel -> kernel.put(values), kernel -> kernel.get(values));
    }

    char[] chars(int count) {
        char[] values = new char[count];
        for (int i = 0; i < count; i++) {
            values[i] = (char) random.nextInt();
        }
        return keep(values, kernel -> kernel.put(values), kernel -> kernel.get(values));
    }

    byte[] bytes(int count) {
        byte[] values = new byte[count];
        random.nextBytes(values);
        return keep(values, kernel -> kernel.put(values), kernel -> kernel.get(values));
    }

    void upload(Kernel kernel) {
        uploads.forEach(upload -> upload.accept(kernel));
    }

    void download(Kernel kernel) {
        downloads.forEach(download -> download.accept(kernel));
    }

    List<Object> arrays() {
        return arrays;
    }

    private <T> T keep(T array, Consumer<Kernel> upload, Consumer<Kernel> download) {
        arrays.add(array);
        uploads.add(upload);
        downloads.add(download);
        return array;
    }
}
