package dev.kernlift.internal.cli;

import dev.kernlift.internal.launch.Assumptions;
import dev.kernlift.internal.launch.Launch;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The launch that {@code explain} describes: the user's flags, and defaults for the rest. */
final class AssumedLaunch {
    static final String USAGE = "[--range 512x512] [--group 16x16] [--passes N] [--set NAME=VALUE]...";

    /** By number of dimensions. */
    private static final int[][] DEFAULT_RANGES = {{1024}, {512, 512}, {64, 64, 64}};
    private static final int[][] GROUP_LIMITS = {{256}, {16, 16}, {8, 8, 4}};

    private final Map<String, String> given = new LinkedHashMap<>();
    private final int passes;
    private final boolean groupIsDerived;
    private int[] range;
    private int[] group;
    private Assumptions assumptions;

    AssumedLaunch(Arguments arguments) throws UsageException {
        range = sizes("--range", arguments.option("--range"), DEFAULT_RANGES.length);
        group = sizes("--group", arguments.option("--group"), DEFAULT_RANGES.length);
        groupIsDerived = group == null;
        passes = sizes("--passes", arguments.option("--passes").or(() -> Optional.of("1")), 1)[0];
        for (String list : arguments.options("--set")) {
            for (String setting : list.split(",")) {
                String[] parts = setting.split("=", 2);
                if (parts.length != 2) {
                    throw new UsageException("--set takes NAME=VALUE, not \"" + setting + "\"");
                }
                given.put(parts[0].strip(), parts[1].strip());
            }
        }
    }

    /** Fills in what the user left open, for a kernel that seems to use so many dimensions. Call it first. */
    void settle(int dimensions) throws UsageException {
        if (range == null) {
            range = DEFAULT_RANGES[(groupIsDerived ? dimensions : group.length) - 1];
        }
        if (groupIsDerived) {
            group = GROUP_LIMITS[range.length - 1].clone();
        }
        for (int d = 0; d < range.length; d++) {
            while (groupIsDerived && range[d] % group[d] != 0) {
                group[d]--;
            }
            if (group.length != range.length || range[d] % group[d] != 0) {
                throw new UsageException("groups of " + spell(group) + " do not divide a range of " + spell(range));
            }
        }
        assumptions = new Assumptions(given, range);
    }

    Launch launch() {
        return new Launch(range, group).localIsDerived(groupIsDerived).passes(passes);
    }

    Assumptions assumptions() {
        return assumptions;
    }

    Json toJson() {
        Json values = new Json();
        assumptions.used().forEach(values::put);
        return new Json().put("range", list(range)).put("group", groupIsDerived ? null : list(group))
                .put("passes", passes).put("values", values);
    }

    void print(Terminal terminal) {
        terminal.line("Assumed, since no kernel object exists (change with --range, --group, --passes and --set):");
        terminal.row("range", spell(range));
        terminal.row("group", groupIsDerived ? "left to Kernlift" : spell(group));
        terminal.row("passes", Integer.toString(passes));
        terminal.row("objects", "of their declared classes, none null, none shared");
        assumptions.used().forEach(terminal::row);
    }

    /** Null for an option that is not there. */
    private static int[] sizes(String option, Optional<String> value, int most) throws UsageException {
        if (value.isEmpty()) {
            return null;
        }
        String[] parts = value.get().strip().split("\\s*[xX*,\u00d7]\\s*", -1);
        int[] sizes = new int[parts.length];
        for (int i = 0; i < parts.length; i++) {
            String digits = parts[i].replace("_", "");
            long size = digits.matches("\\d{1,10}") ? Long.parseLong(digits) : 0;
            if (size < 1 || size > Integer.MAX_VALUE || parts.length > most) {
                throw new UsageException(option + " takes " + (most == 1 ? "a whole number" : "one to three sizes")
                        + " from 1 to " + Integer.MAX_VALUE + ", not \"" + value.get() + "\"");
            }
            sizes[i] = (int) size;
        }
        return sizes;
    }

    private static List<Integer> list(int[] sizes) {
        return Arrays.stream(sizes).boxed().collect(Collectors.toList());
    }

    private static String spell(int[] sizes) {
        return Arrays.stream(sizes).mapToObj(Integer::toString).collect(Collectors.joining("x"));
    }
}
