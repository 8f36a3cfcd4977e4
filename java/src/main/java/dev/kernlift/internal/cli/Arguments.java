package dev.kernlift.internal.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The words after a command's name. A command takes its flags and options first, then its operands. */
final class Arguments {
    private final List<String> words;

    Arguments(List<String> words) {
        this.words = new ArrayList<>(words);
    }

    /** Whether a flag such as {@code --json} is there, under any of its names. */
    boolean flag(String... names) {
        return words.removeIf(word -> isOneOf(word, names));
    }

    /** Whether a flag is there, without taking it. */
    boolean has(String name) {
        return words.stream().anyMatch(word -> isOneOf(word, name));
    }

    /** The value in {@code --name VALUE} or {@code --name=VALUE}, under any of its names. The last one counts. */
    Optional<String> option(String... names) throws UsageException {
        List<String> values = options(names);
        return values.isEmpty() ? Optional.empty() : Optional.of(values.get(values.size() - 1));
    }

    /** Every value of an option that may be repeated. */
    List<String> options(String... names) throws UsageException {
        List<String> values = new ArrayList<>();
        for (int i = 0; i < words.size();) {
            String[] parts = words.get(i).split("=", 2);
            if (!isOneOf(parts[0], names)) {
                i++;
                continue;
            }
            words.remove(i);
            if (parts.length == 1 && (i == words.size() || words.get(i).startsWith("--"))) {
                throw new UsageException(parts[0] + " needs a value");
            }
            values.add(parts.length == 2 ? parts[1] : words.remove(i));
        }
        return values;
    }

    /** The next word that is no option; {@code what} names it if it is missing. */
    String operand(String what) throws UsageException {
        if (words.isEmpty()) {
            throw new UsageException(what + " is missing");
        }
        if (words.get(0).startsWith("-")) {
            finish();
        }
        return words.remove(0);
    }

    boolean isEmpty() {
        return words.isEmpty();
    }

    /** Refuses whatever has not been taken. */
    void finish() throws UsageException {
        if (!words.isEmpty()) {
            String word = words.get(0);
            throw new UsageException((word.startsWith("-") ? "unknown option " : "unexpected argument ") + word);
        }
    }

    private static boolean isOneOf(String word, String... names) {
        return List.of(names).stream().anyMatch(word.strip()::equalsIgnoreCase);
    }
}
