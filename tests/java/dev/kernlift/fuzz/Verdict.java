package dev.kernlift.fuzz;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How one kernel class fared in one configuration.
 *
 * @param detail for a pass, the device's name; otherwise what went wrong
 * @param faults how many exceptions from the device were compared with Java's
 * @param optimisations those that applied to the first round's launch
 */
record Verdict(Kind kind, String detail, int faults, List<String> optimisations) {
    enum Kind { PASSED, WRONG_VALUE, WRONG_EXCEPTION, REFUSED, OCLGRIND, CRASH, TIMEOUT, BAD_KERNEL }

    private static final String MARK = "verdict\t";
    private static final Pattern CODE = Pattern.compile("KL\\d{3}");

    Verdict(Kind kind, String detail) {
        this(kind, detail, 0, List.of());
    }

    boolean passed() {
        return kind == Kind.PASSED;
    }

    /** What must stay the same while a kernel is shrunk. */
    String signature() {
        Matcher code = CODE.matcher(detail);
        return kind == Kind.REFUSED && code.find() ? kind + " " + code.group() : kind.toString();
    }

    String toLine() {
        return MARK + kind + "\t" + faults + "\t" + String.join(",", optimisations) + "\t"
                + detail.replace("\r", "").replace('\n', '\f');
    }

    /** Null for a line that a driver printed. */
    static Verdict fromLine(String line) {
        if (!line.startsWith(MARK)) {
            return null;
        }
        String[] parts = line.split("\t", 5);
        return new Verdict(Kind.valueOf(parts[1]), parts[4].replace('\f', '\n'), Integer.parseInt(parts[2]),
                parts[3].isEmpty() ? List.of() : List.of(parts[3].split(",")));
    }
}
