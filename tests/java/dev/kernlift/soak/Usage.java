package dev.kernlift.soak;

import com.aparapi.device.Device;
import dev.kernlift.testing.OnDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * What this process holds, once its garbage is gone. On a CPU driver the device's memory is part of the host's; a
 * GPU's is known only where there is {@code nvidia-smi}.
 */
record Usage(long hostMiB, long gpuMiB, long threads, long files) {
    /** Caches fill and allocators settle by this much. A leak shows because it grows with the count. */
    private static final long SLACK_MIB = 24;
    private static final long SLACK_HANDLES = 8;
    private static final int PAUSE_MILLIS = 500;

    /** The JVM unloads libraries in the background, and a GPU's driver takes its time over each context. */
    static Usage now() throws IOException, InterruptedException {
        Usage earlier;
        Usage later = afterCollection();
        do {
            earlier = later;
            later = afterCollection();
        } while (later.files < earlier.files || later.gpuMiB < earlier.gpuMiB || later.hostMiB < earlier.hostMiB);
        return later;
    }

    private static Usage afterCollection() throws IOException, InterruptedException {
        System.gc();
        Thread.sleep(PAUSE_MILLIS);
        long gpuMiB = readGpuMiB();
        try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
            return new Usage(status("VmRSS:") / 1024, gpuMiB, status("Threads:"), open.count());
        }
    }

    boolean hasGrownFrom(Usage before) {
        return hostMiB > before.hostMiB + SLACK_MIB || gpuMiB > before.gpuMiB + SLACK_MIB
                || threads > before.threads + SLACK_HANDLES || files > before.files + SLACK_HANDLES;
    }

    @Override
    public String toString() {
        return hostMiB + " MiB" + (gpuMiB > 0 ? ", " + gpuMiB + " MiB on the GPU, " : ", ") + threads + " threads, "
                + files + " files";
    }

    private static long status(String name) throws IOException {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(each -> each.startsWith(name))
                .findFirst().orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", ""));
    }

    private static long readGpuMiB() {
        if (OnDevice.device().getType() != Device.TYPE.GPU) {
            return 0;
        }
        try {
            Process tool = new ProcessBuilder("nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits")
                    .start();
            return tool.inputReader().lines().filter(line -> line.matches("\\d+")).mapToLong(Long::parseLong).sum();
        } catch (IOException absent) {
            return 0;
        }
    }
}
