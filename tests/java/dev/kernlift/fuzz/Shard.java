package dev.kernlift.fuzz;

import dev.kernlift.fuzz.Verdict.Kind;
import dev.kernlift.fuzz.generate.Specimen;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One of a run's parallel parts: a JVM for each configuration, and a scratch folder. It keeps what fails. */
final class Shard implements AutoCloseable {
    /** Random updates of an atomic may undo one another, and such a kernel is meant to run in Java. */
    private static final String TAKES_A_LOCK = "REFUSED KL118";

    private final Options options;
    private final Report report;
    private final Path scratch;
    private final Path classes;
    private final Map<Configuration, Worker> workers = new EnumMap<>(Configuration.class);

    Shard(Options options, Report report) throws IOException {
        this.options = options;
        this.report = report;
        scratch = Files.createTempDirectory("kernlift-fuzz");
        classes = scratch.resolve("classes");
        options.configurations.forEach(each -> workers.put(each, new Worker(each, options.properties, scratch)));
    }

    /** Compiles the classes together and tries each. */
    void run(List<Specimen> batch) throws IOException {
        // The driver's builds would otherwise fill the disk in a long run.
        deleteInside(scratch.resolve("pocl"));
        deleteInside(classes);
        Map<String, String> sources = batch.stream().collect(Collectors.toMap(Specimen::name, Specimen::source));
        boolean allCompile = Javac.compile(sources, classes) == null;
        for (Specimen specimen : batch) {
            String errors = allCompile ? null : Javac.compile(Map.of(specimen.name(), specimen.source()), classes);
            if (errors == null) {
                judge(specimen);
            } else if (errors.contains("An exception has occurred in the compiler")) {
                report.skipped();
            } else {
                keep(specimen, "javac", new Verdict(Kind.BAD_KERNEL, errors));
            }
        }
    }

    private void judge(Specimen specimen) throws IOException {
        List<Verdict> verdicts = new ArrayList<>();
        for (Configuration configuration : options.configurations) {
            Verdict verdict = workers.get(configuration).judge(specimen.name(), classes);
            if (verdict.signature().equals(TAKES_A_LOCK)) {
                report.skipped();
                return;
            }
            if (!verdict.passed()) {
                keep(specimen, configuration.option, verdict);
                if (!options.shrinking.isZero() && options.file == null && verdict.kind() != Kind.TIMEOUT) {
                    shrink(specimen, configuration, verdict);
                }
                return;
            }
            verdicts.add(verdict);
        }
        report.passed(specimen.bodies(), verdicts);
    }

    private void keep(Specimen specimen, String where, Verdict verdict) throws IOException {
        Path file = save(options.findings, specimen, where, verdict);
        report.failed(file + ": " + verdict.signature() + " with " + where + ": "
                + verdict.detail().strip().lines().limit(6).collect(Collectors.joining("\n    ")));
    }

    private void shrink(Specimen specimen, Configuration configuration, Verdict original) throws IOException {
        Worker worker = workers.get(configuration);
        Path attempt = scratch.resolve("attempt");
        Verdict[] latest = {original};
        new Shrinker(specimen.code(), source -> compiles(specimen, source, attempt), source -> {
            try {
                Verdict verdict = compiles(specimen, source, attempt) ? worker.judge(specimen.name(), attempt) : null;
                boolean same = verdict != null && verdict.signature().equals(original.signature());
                latest[0] = same ? verdict : latest[0];
                return same;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }, options.shrinking).shrink();
        Path file = save(options.findings.resolve("shrunk"), specimen, configuration.option, latest[0]);
        System.err.println(file + ": shrunk to " + specimen.source().lines().count() + " lines");
    }

    private static boolean compiles(Specimen specimen, String source, Path folder) {
        try {
            deleteInside(folder);
            return Javac.compile(Map.of(specimen.name(), source), folder) == null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path save(Path folder, Specimen specimen, String where, Verdict verdict) throws IOException {
        Files.createDirectories(folder);
        Files.writeString(folder.resolve(specimen.name() + ".txt"),
                verdict.signature() + " with " + where + "\n" + verdict.detail() + "\n");
        return Files.writeString(folder.resolve(specimen.name() + ".java"), specimen.source());
    }

    private static void deleteInside(Path folder) throws IOException {
        if (Files.exists(folder)) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.skip(1).sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        workers.values().forEach(Worker::close);
        deleteInside(scratch);
        Files.delete(scratch);
    }
}
