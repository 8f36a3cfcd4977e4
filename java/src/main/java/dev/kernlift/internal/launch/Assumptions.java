package dev.kernlift.internal.launch;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The scalars and lengths of a kernel that nobody has made: those that the user gave, and guesses for the rest. */
public final class Assumptions {
    private final Map<String, String> given;
    private final long side;
    private final long items;
    private final Map<String, String> used = new LinkedHashMap<>();
    private final List<String> badValues = new ArrayList<>();

    /** Guesses from the range: whole numbers are its first size, and arrays have an element for each work item. */
    public Assumptions(Map<String, String> given, int[] range) {
        this.given = given;
        side = range[0];
        long product = 1;
        for (int size : range) {
            product = Math.min(product * size, Integer.MAX_VALUE);
        }
        items = product;
    }

    /** Every name that the kernel turned out to need, with its value. */
    public Map<String, String> used() {
        return used;
    }

    /** What was wrong with the given names and values, once the kernel has been translated. */
    public List<String> mistakes() {
        List<String> mistakes = new ArrayList<>(badValues);
        for (String name : given.keySet()) {
            if (!used.containsKey(name)) {
                mistakes.add("the kernel uses no value named " + name + "; it uses "
                        + (used.isEmpty() ? "none" : String.join(", ", used.keySet())));
            }
        }
        return mistakes;
    }

    /**
     * Called from native code.
     *
     * @param kind a primitive's descriptor letter; or for a length, {@code e} if it counts all elements and {@code s}
     *     if it is one side of a nested array
     * @return the value's bits
     */
    long valueOf(String name, char kind) {
        boolean isNew = !used.containsKey(name);
        String text = used.computeIfAbsent(name, key -> given.getOrDefault(key, guess(kind)));
        try {
            return parse(text, kind);
        } catch (NumberFormatException e) {
            if (isNew) {
                badValues.add(name + " must be " + describe(kind) + ", not \"" + text + "\"");
            }
            return 0;
        }
    }

    private String guess(char kind) {
        switch (kind) {
            case 'Z':
                return "false";
            case 'e':
                return Long.toString(items);
            case 'I':
            case 'J':
            case 's':
                return Long.toString(side);
            default:
                return "1";
        }
    }

    private static long parse(String text, char kind) {
        switch (kind) {
            case 'Z':
                require("true".equalsIgnoreCase(text) || "false".equalsIgnoreCase(text));
                return Boolean.parseBoolean(text) ? 1 : 0;
            case 'F':
                return Integer.toUnsignedLong(Float.floatToRawIntBits(Float.parseFloat(text)));
            case 'D':
                return Double.doubleToRawLongBits(Double.parseDouble(text));
            default:
                long value = Long.parseLong(text.replace("_", "").replaceFirst("[lL]$", ""));
                long[] bounds = bounds(kind);
                require(value >= bounds[0] && value <= bounds[1]);
                return value;
        }
    }

    private static long[] bounds(char kind) {
        switch (kind) {
            case 'B':
                return new long[] {Byte.MIN_VALUE, Byte.MAX_VALUE};
            case 'S':
                return new long[] {Short.MIN_VALUE, Short.MAX_VALUE};
            case 'C':
                return new long[] {0, Character.MAX_VALUE};
            case 'I':
                return new long[] {Integer.MIN_VALUE, Integer.MAX_VALUE};
            case 'J':
                return new long[] {Long.MIN_VALUE, Long.MAX_VALUE};
            default:
                return new long[] {0, Integer.MAX_VALUE};
        }
    }

    private static String describe(char kind) {
        if (kind == 'Z') {
            return "true or false";
        }
        long[] bounds = bounds(kind);
        return kind == 'F' || kind == 'D' ? "a number" : "a whole number from " + bounds[0] + " to " + bounds[1];
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new NumberFormatException();
        }
    }
}
