package dev.kernlift.fuzz;

import dev.kernlift.fuzz.generate.Specimen;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** Generates Java kernels from consecutive seeds, and compares the device with the JVM on each. */
public final class Fuzzer {
    private static final int LARGEST_BATCH = 6;

    private Fuzzer() {}

    public static void main(String[] args) throws IOException, InterruptedException, ExecutionException {
        try {
            Options options = new Options(args);
            options.configurations.forEach(Configuration::environment);
            Report report = options.file == null ? run(options) : replay(options);
            System.out.println(report);
            System.exit(report.findings().isEmpty() ? 0 : 1);
        } catch (IllegalArgumentException e) {
            System.err.println("fuzz: " + e.getMessage());
            System.exit(2);
        }
    }

    static Report run(Options options) throws InterruptedException, ExecutionException {
        Report report = new Report();
        AtomicLong next = new AtomicLong(options.firstSeed);
        long end = options.firstSeed + options.classes;
        int batch = Math.max(1, Math.min(LARGEST_BATCH, options.classes / options.jobs / 4));
        Instant deadline = Instant.now().plus(options.time);
        Callable<Void> work = () -> {
            try (Shard shard = new Shard(options, report)) {
                for (long seed = next.getAndAdd(batch); seed < end && Instant.now().isBefore(deadline);) {
                    shard.run(LongStream.range(seed, Math.min(seed + batch, end)).mapToObj(options::generate).toList());
                    seed = next.getAndAdd(batch);
                }
            }
            return null;
        };
        ExecutorService threads = Executors.newFixedThreadPool(options.jobs);
        try {
            for (Future<Void> shard : threads.invokeAll(Collections.nCopies(options.jobs, work))) {
                shard.get();
            }
        } finally {
            threads.shutdown();
        }
        return report;
    }

    static Report replay(Options options) throws IOException {
        if (!Files.isRegularFile(options.file)) {
            throw new IllegalArgumentException("there is no file '" + options.file + "'");
        }
        Report report = new Report();
        String name = options.file.getFileName().toString().replaceFirst("\\.java$", "");
        try (Shard shard = new Shard(options, report)) {
            shard.run(List.of(Specimen.of(name, Files.readString(options.file))));
        }
        return report;
    }
}
