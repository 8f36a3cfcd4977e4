package dev.kernlift.internal.cli;

import java.io.PrintStream;

/** One word of the command line. {@link Main} lists them. */
interface Command {
    int SUCCESS = 0;
    int FAILURE = 1;
    int BAD_USAGE = 2;

    String name();

    /** What may follow the name, such as {@code CLASS --class-path PATH [--json]}. */
    String usage();

    /** One sentence for the help. */
    String summary();

    /** Takes its arguments, calls {@link Arguments#finish}, does its work and gives the exit code. */
    int run(Arguments arguments, PrintStream out) throws UsageException;
}
