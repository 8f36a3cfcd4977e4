package dev.kernlift.soak;

import dev.kernlift.testing.OnDevice;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The program behind {@code scripts/soak}, which explains its arguments. */
public final class Soak {
    private static final int WARM_UP_SHARE = 5;
    private static final Map<String, Scenario> SCENARIOS = new LinkedHashMap<>();

    /** Something to do a number of times. */
    interface Work {
        void run(int count) throws Exception;
    }

    private record Scenario(int count, Work work) {
    }

    static {
        SCENARIOS.put("launches", new Scenario(1_000_000, Threads::launch));
        SCENARIOS.put("disposes", new Scenario(50_000, Threads::dispose));
        SCENARIOS.put("interrupts", new Scenario(50_000, Threads::interrupt));
        SCENARIOS.put("loaders", new Scenario(1_000, Loaders::discardKernels));
        SCENARIOS.put("redeployments", new Scenario(1_000, Loaders::discardKernlifts));
        SCENARIOS.put("exits", new Scenario(45, Exits::exit));
    }

    private Soak() {
    }

    /** Runs each scenario that is named, or else all, in a JVM of its own. */
    public static void main(String[] arguments) throws Exception {
        List<String> chosen = new ArrayList<>();
        for (String argument : arguments) {
            String[] parts = argument.split("=", 2);
            if (argument.startsWith("-D") && parts.length == 2) {
                System.setProperty(parts[0].substring(2), parts[1]);
            } else if (SCENARIOS.containsKey(parts[0]) && (parts.length == 1 || parts[1].matches("[1-9]\\d{0,8}"))) {
                chosen.add(argument);
            } else {
                System.err.println("'" + argument + "' is not NAME or NAME=COUNT, for one of " + SCENARIOS.keySet());
                System.exit(2);
            }
        }
        boolean passed = true;
        for (String scenario : chosen.isEmpty() ? SCENARIOS.keySet() : chosen) {
            List<String> command = javaCommand();
            command.addAll(List.of(Child.class.getName(), scenario));
            passed &= new ProcessBuilder(command).inheritIO().start().waitFor() == 0;
        }
        System.exit(passed ? 0 : 1);
    }

    /** A JVM with this one's settings, whose heap and compiler add nothing to its size as it runs. */
    static List<String> javaCommand() {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xms128m", "-Xmx128m",
                "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1", "-XX:-CreateCoredumpOnCrash",
                "--enable-native-access=ALL-UNNAMED", "-Dkernlift.fallback=none",
                "-cp", System.getProperty("java.class.path")));
        System.getProperties().stringPropertyNames().stream().filter(name -> name.startsWith("kernlift."))
                .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
        return command;
    }

    /** Runs one scenario, and compares what the process holds after the first fifth with what it holds at the end. */
    static final class Child {
        public static void main(String[] arguments) throws Exception {
            String[] parts = arguments[0].split("=");
            Scenario scenario = SCENARIOS.get(parts[0]);
            int count = parts.length > 1 ? Integer.parseInt(parts[1]) : scenario.count();
            long start = System.nanoTime();
            scenario.work().run(count / WARM_UP_SHARE);
            Usage before = Usage.now();
            scenario.work().run(count - count / WARM_UP_SHARE);
            Usage after = Usage.now();
            boolean grew = after.hasGrownFrom(before);
            System.out.printf("%s: %,d %s in %.0f s on %s%n  from %s%n  to   %s%n", grew ? "GREW" : "ok", count,
                    parts[0], (System.nanoTime() - start) / 1e9, OnDevice.device().getName(), before, after);
            System.exit(grew ? 1 : 0);
        }
    }
}
