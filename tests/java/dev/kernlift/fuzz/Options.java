package dev.kernlift.fuzz;

import dev.kernlift.fuzz.generate.Feature;
import dev.kernlift.fuzz.generate.Specimen;
import dev.kernlift.fuzz.generate.Specimen.Family;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The fuzzer's command line, which {@code scripts/fuzz --help} describes. */
final class Options {
    long firstSeed;
    int classes = 60;
    int jobs = Runtime.getRuntime().availableProcessors();
    Duration time = Duration.ofDays(365);
    Duration shrinking = Duration.ofMinutes(2);
    Path findings = Path.of("findings");
    /** A source to run in place of generated ones, or null. */
    Path file;
    List<Configuration> configurations = Configuration.USUAL;
    final List<String> properties = new ArrayList<>();
    private final Set<Feature> features = EnumSet.allOf(Feature.class);
    private Family family;

    /** Throws {@link IllegalArgumentException} with a message for the user. */
    Options(String... arguments) {
        for (Iterator<String> rest = List.of(arguments).iterator(); rest.hasNext();) {
            String name = rest.next();
            if (name.startsWith("-D")) {
                properties.add(name);
            } else if (name.equals("--oclgrind")) {
                configurations = List.of(Configuration.OCLGRIND);
            } else {
                set(name, rest.hasNext() ? rest.next() : "");
            }
        }
    }

    Specimen generate(long seed) {
        return Specimen.generate(seed, family != null ? family : Specimen.usualFamily(seed), features);
    }

    private void set(String name, String value) {
        switch (name) {
            case "--seed" -> firstSeed = number(name, value, 0);
            case "--classes" -> classes = number(name, value, 1);
            case "--jobs" -> jobs = number(name, value, 1);
            case "--seconds" -> time = Duration.ofSeconds(number(name, value, 1));
            case "--shrink" -> shrinking = Duration.ofSeconds(number(name, value, 0));
            case "--findings" -> findings = Path.of(value);
            case "--file" -> file = Path.of(value);
            case "--family" -> family = choice(Family.class, value);
            case "--without" -> Arrays.stream(value.split(","))
                    .forEach(each -> features.remove(choice(Feature.class, each)));
            default -> throw new IllegalArgumentException("there is no option '" + name + "'; see scripts/fuzz --help");
        }
    }

    private static int number(String name, String value, int least) {
        if (!value.strip().matches("\\d{1,9}") || Integer.parseInt(value.strip()) < least) {
            throw new IllegalArgumentException(name + " takes a whole number from " + least + " up, not '" + value
                    + "'");
        }
        return Integer.parseInt(value.strip());
    }

    private static <T extends Enum<T>> T choice(Class<T> type, String value) {
        for (T constant : type.getEnumConstants()) {
            if (constant.name().equalsIgnoreCase(value.strip().replace('-', '_'))) {
                return constant;
            }
        }
        throw new IllegalArgumentException("'" + value + "' is none of "
                + Arrays.toString(type.getEnumConstants()).toLowerCase(Locale.ROOT).replace('_', '-'));
    }
}
