package dev.kernlift.internal.cli;

import dev.kernlift.internal.settings.Settings;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** {@code java -jar kernlift.jar}. */
public final class Main {
    private static final String PROGRAM = "java -jar kernlift.jar";
    private static final List<Command> COMMANDS =
            List.of(new DevicesCommand(), new DoctorCommand(), new ExplainCommand(), new CheckCommand());

    private Main() {
    }

    public static void main(String[] arguments) {
        List<String> words = new ArrayList<>();
        for (String word : arguments) {
            // The JVM takes these only before -jar, but people put them last.
            if (word.startsWith("-Dkernlift.")) {
                String[] parts = word.substring(2).split("=", 2);
                System.setProperty(parts[0], parts.length == 2 ? parts[1] : "");
            } else {
                words.add(word);
            }
        }
        Settings.reload();
        int exitCode = run(words, System.out, System.err);
        System.out.flush();
        System.exit(exitCode);
    }

    static int run(List<String> line, PrintStream out, PrintStream err) {
        List<String> words = new ArrayList<>(line);
        String name = words.stream().filter(word -> !word.startsWith("-")).findFirst().orElse("");
        words.remove(name);
        Arguments arguments = new Arguments(words);
        boolean wantsHelp = arguments.flag("--help", "-help", "-h") || "help".equalsIgnoreCase(name.strip());
        for (Command command : COMMANDS) {
            if (command.name().equalsIgnoreCase(name.strip())) {
                return wantsHelp ? describe(command, out) : run(command, arguments, out, err);
            }
        }
        if (name.isEmpty() && arguments.flag("--version", "-version")) {
            out.println("Kernlift " + Objects.toString(Main.class.getPackage().getImplementationVersion(), ""));
            return Command.SUCCESS;
        }
        if (wantsHelp) {
            printHelp(out);
            return Command.SUCCESS;
        }
        err.println("kernlift: " + (name.isEmpty() ? "a command is missing" : "unknown command " + name)
                + "; the commands are " + COMMANDS.stream().map(Command::name).collect(Collectors.joining(", ")));
        printHelp(err);
        return Command.BAD_USAGE;
    }

    private static int run(Command command, Arguments arguments, PrintStream out, PrintStream err) {
        boolean json = arguments.has("--json");
        try {
            return command.run(arguments, out);
        } catch (UsageException e) {
            err.println("kernlift " + command.name() + ": " + e.getMessage());
            describe(command, err);
            if (json) {
                out.println(new Json().put("error", e.getMessage()));
            }
            return Command.BAD_USAGE;
        }
    }

    private static int describe(Command command, PrintStream out) {
        out.println("Usage: " + PROGRAM + " " + command.name() + " " + command.usage());
        out.println(command.summary());
        return Command.SUCCESS;
    }

    private static void printHelp(PrintStream out) {
        out.println("Usage: " + PROGRAM + " COMMAND [-Dkernlift.NAME=VALUE...]");
        for (Command command : COMMANDS) {
            out.println();
            out.println("  " + command.name() + " " + command.usage());
            out.println("      " + command.summary());
        }
    }
}
