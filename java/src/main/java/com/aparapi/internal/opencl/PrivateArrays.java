package com.aparapi.internal.opencl;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Sizes the private arrays of hand-written OpenCL C from its text. A CPU's driver keeps those of a whole group on one
 * thread's stack, and PoCL reports the same private size for every kernel.
 */
final class PrivateArrays {
    private static final Pattern DEFINITION = Pattern.compile("#\\s*define\\s+(\\w+)[ \\t]+\\(?(\\d+)\\b");
    private static final Pattern DECLARATION = Pattern.compile("(?<shared>(?:local|constant)\\s+(?:\\w+\\s+){0,2}?)?"
            + "\\bu?(?<type>char|short|half|int|float|long|double)(?<lanes>\\d{0,2})\\s+\\w+\\s*"
            + "\\[(?<lengths>[\\w\\s*\\[\\]()]+)\\]\\s*[;,=]");
    private static final Map<String, Integer> BYTES =
            Map.of("char", 1, "short", 2, "half", 2, "int", 4, "float", 4, "long", 8, "double", 8);

    private PrivateArrays() {
    }

    /** The bytes of the largest whose length is a product of numbers, or of macros that stand for numbers. */
    static long largestIn(String source) {
        Map<String, String> macros = new HashMap<>();
        DEFINITION.matcher(source).results().forEach(found -> macros.put(found.group(1), found.group(2)));
        double largest = 0;
        for (Matcher array = DECLARATION.matcher(source); array.find();) {
            double bytes = BYTES.get(array.group("type"));
            for (String factor : (array.group("lanes") + " " + array.group("lengths")).split("\\W+")) {
                String number = macros.getOrDefault(factor, factor);
                bytes *= number.matches("\\d+") ? Double.parseDouble(number) : 1;
            }
            largest = Math.max(largest, array.group("shared") == null ? bytes : 0);
        }
        return (long) largest;
    }
}
