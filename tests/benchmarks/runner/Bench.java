package runner;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Measures Kernlift beside its peers on one device. Progress goes to standard error, the tables to standard output,
 * and results, tables and chart to files. The exit status is 1 if Kernlift failed a workload.
 */
public final class Bench {
    private Bench() {}

    public static void main(String[] args) throws InterruptedException {
        try {
            Options options = new Options(args);
            for (Path file : options.redraw) {
                draw(Results.read(file), file);
            }
            System.exit(!options.redraw.isEmpty() || measure(options) ? 0 : 1);
        } catch (BenchException e) {
            System.err.println("bench: " + e.getMessage());
            System.exit(e.status);
        } catch (IOException e) {
            System.err.println("bench: " + e);
            System.exit(1);
        }
    }

    private static boolean measure(Options options) throws BenchException, IOException, InterruptedException {
        Path folder = Path.of(System.getProperty("tool.folder"));
        for (Contender contender : options.contenders) {
            if (!contender.folder().map(folder::resolve).map(Files::isDirectory).orElse(true)) {
                throw BenchException.usage(folder + " was prepared without the peer " + contender.id()
                        + ": prepare it again, or pass --peers or --no-peer");
            }
        }
        Path file = sibling(options.save == null ? folder.resolve("results") : options.save, ".tsv");
        Files.createDirectories(file.getParent());

        long start = System.nanoTime();
        Trials trials = new Trials(folder, options);
        Results results = new Results(trials.conditions());
        List<Workload> workloads = List.copyOf(options.workloads);
        boolean passed = true;
        for (Workload workload : workloads) {
            for (Contender contender : options.contenders.stream().filter(one -> one.enters(workload)).toList()) {
                System.err.printf("[%d/%d, %.0f s] %s, %s: ", workloads.indexOf(workload) + 1, workloads.size(),
                        (System.nanoTime() - start) / 1e9, workload.name(), contender.title);
                Measurement cell = trials.measure(contender, workload);
                System.err.println(cell.text() + (cell.succeeded() ? " ms" : ": " + cell.failure()));
                passed &= cell.succeeded() || !contender.isKernlift();
                results.add(workload.name(), contender, cell);
                // A run that is cut short keeps what it has.
                Files.writeString(file, results.toText());
            }
        }
        draw(results, file);
        return passed;
    }

    private static void draw(Results results, Path file) throws IOException {
        String tables = Tables.of(results);
        System.out.print(tables);
        Files.writeString(sibling(file, ".md"), tables);
        Files.writeString(sibling(file, ".svg"), Chart.of(results));
        System.err.println("The results, tables and chart are " + sibling(file, ".{tsv,md,svg}"));
    }

    private static Path sibling(Path file, String extension) {
        return Path.of(file.toAbsolutePath().toString().replaceFirst("(?i)\\.tsv$", "") + extension);
    }
}
