package dev.kernlift.internal.cli;

import dev.kernlift.internal.base.NativeLibrary;
import dev.kernlift.internal.check.Checker;
import dev.kernlift.internal.check.Inventory;
import dev.kernlift.internal.check.Progress;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Reports each line of a program's kernels that no device can run. It needs no device and runs none of the code. */
final class CheckCommand implements Command {
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(3);

    @Override
    public String name() {
        return "check";
    }

    @Override
    public String usage() {
        return "PATH... [--class-path PATH] [--source-path PATH] [--exclude CLASS]... [--json]";
    }

    @Override
    public String summary() {
        return "Finds the kernels in folders and jars, and reports each line that cannot run on a device.";
    }

    @Override
    public int run(Arguments arguments, PrintStream out) throws UsageException {
        boolean json = arguments.flag("--json");
        ClassPath classPath = ClassPath.ofNamedParts(arguments.options(ClassPath.OPTIONS));
        List<File> sources = ClassPath.ofNamedParts(arguments.options("--source-path", "--sourcepath")).entries();
        Predicate<String> excluded = matcher(arguments.options("--exclude"));
        List<Path> paths = new ArrayList<>();
        do {
            paths.addAll(existing(arguments.operand("the folder or jar to check")));
        } while (!arguments.isEmpty());

        CheckReport report = NativeLibrary.isLoaded() ? check(paths, classPath, excluded)
                : new CheckReport(List.of(), List.of(NativeLibrary.failure().orElseThrow()));
        if (json) {
            out.println(report.toJson());
        } else {
            report.print(new Terminal(out), sources);
        }
        return report.hasErrors() ? FAILURE : SUCCESS;
    }

    private static CheckReport check(List<Path> paths, ClassPath classPath, Predicate<String> excluded)
            throws UsageException {
        try (Inventory inventory = new Inventory(); Progress progress = new Progress(System.err, PROGRESS_INTERVAL)) {
            for (Path path : paths) {
                progress.set("Reading " + path);
                inventory.add(path);
            }
            if (inventory.isEmpty()) {
                throw new UsageException("there are no class files in " + (paths.size() == 1 ? paths.get(0) : paths)
                        + "; compile first, and give the compiler's output, such as target/classes");
            }
            inventory.roots().forEach(classPath::add);
            try (URLClassLoader files = classPath.open()) {
                Checker checker = new Checker(inventory, files, classPath.absent(), excluded, progress);
                return new CheckReport(checker.verdicts(), checker.problems());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One path, or else several as a class path has them. */
    private static List<Path> existing(String typed) throws UsageException {
        if (typed.replace(File.pathSeparator, "").isBlank()) {
            throw new UsageException("the folder or jar to check has an empty name");
        }
        List<Path> paths = new ArrayList<>();
        try {
            File whole = new File(typed);
            for (File entry : whole.exists() ? List.of(whole) : ClassPath.ofNamedParts(List.of(typed)).entries()) {
                paths.add(entry.toPath());
            }
        } catch (InvalidPathException e) {
            throw new UsageException(typed + " cannot be named in this locale; set LC_ALL=C.UTF-8");
        }
        for (Path path : paths) {
            if (!Files.isDirectory(path) && !Files.isRegularFile(path)) {
                throw new UsageException("there is no folder or jar " + path);
            }
            if (Files.isRegularFile(path) && path.toString().toLowerCase(Locale.ROOT).matches(".*\\.(java|kt|scala)")) {
                throw new UsageException(path + " is source; compile it, and give the folder of class files");
            }
        }
        return paths;
    }

    /** A name covers the classes nested in it, and a star stands for anything. */
    private static Predicate<String> matcher(List<String> lists) {
        Predicate<String> matcher = name -> false;
        for (String pattern : String.join(",", lists).split(",")) {
            String quoted = Pattern.quote(pattern.strip().replaceAll("[/$]", ".")).replace("*", "\\E.*\\Q");
            Pattern compiled = Pattern.compile(quoted + "(\\..*)?");
            matcher = matcher.or(name -> compiled.matcher(name.replace('$', '.')).matches());
        }
        return matcher;
    }
}
