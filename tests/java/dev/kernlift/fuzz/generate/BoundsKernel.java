package dev.kernlift.fuzz.generate;

import java.util.ArrayList;
import java.util.List;

/**
 * Writes a kernel whose indices run right up to the ends of its arrays, to test the proofs that remove checks and
 * copies. A dry run on the host fits each array to the indices that are used; some rounds then cut one end short.
 */
final class BoundsKernel {
    private static final int ROUNDS = 5;

    /** The same statements twice: with their accesses, and noting the indices instead. */
    private record Twin(Code real, Code dry) {
        Twin inside(String template, Object head) {
            return new Twin(Code.of(template, head, real), Code.of(template, head, dry));
        }
    }

    private final Dice dice;
    private final int dimensions;
    private final int passes;
    private int arrays;

    BoundsKernel(Dice dice) {
        this.dice = dice;
        dimensions = dice.pick(List.of(1, 1, 2, 2, 3));
        passes = dice.percent(20) ? dice.between(2, 3) : 1;
    }

    /** The members of the class. */
    Code write() {
        List<String> ids = new ArrayList<>(List.of("x", "y", "z").subList(0, dimensions));
        if (passes > 1) {
            ids.add("step");
        }
        List<Code> real = new ArrayList<>();
        List<Code> dry = new ArrayList<>();
        for (int count = dice.between(1, 3); count > 0; count--) {
            Twin twin = guarded(read(ids, 2), ids);
            real.add(twin.real.optional(Code.Role.PART));
            dry.add(twin.dry.belongingTo(twin.real));
        }
        Twin write = guarded(store(), ids);
        String exit = dice.percent(20) ? "if (" + condition(ids) + ") return;" : "";
        return Code.of("""
                int width, height, depth, n, m, s;
                int[] table = {3, -2, 0, 5, 1, 1, -4, 2};
                #
                public void item(int step, int x, int y, int z) {
                int sum = x, cell = (z * height + y) * width + x;
                #
                #
                #
                }
                void dryRun(int step, int x, int y, int z, Extents extents) {
                int cell = (z * height + y) * width + x;
                #
                #
                #
                }
                public void run() { item(#, getGlobalId(0), #, #); }
                public int[] sizes() { return Arrays.copyOf(new int[] {width, height, depth}, #); }
                public int steps() { return #; }
                public int rounds() { return #; }
                #""", eachArray("int[] a%1$d;\nint offset%1$d;"), exit, Code.lines(real), write.real, exit,
                        Code.lines(dry),
                write.dry, passes > 1 ? "getPassId()" : "0", dimensions > 1 ? "getGlobalId(1)" : "0",
                dimensions > 2 ? "getGlobalId(2)" : "0", dimensions, passes, ROUNDS, prepare());
    }

    private Code prepare() {
        return Code.of("""
                public void prepare(int round) {
                width = #;
                height = #;
                depth = #;
                n = #;
                m = #;
                s = #;
                Extents extents = new Extents(#);
                Subject.forEachItem(this, (step, x, y, z) -> dryRun(step, x, y, z, extents));
                if (round == 1 || round == 4) extents.cutStart((round + #) % #);
                if (round == 2) extents.cutEnd(#);
                if (round == 3) extents.widen();
                #
                }""", perRound(1, dimensions == 1 ? 90 : 20), dimensions > 1 ? perRound(1, 12) : 1,
                dimensions > 2 ? perRound(1, 4) : 1, perRound(1, 9), perRound(0, 20),
                dice.percent(15) ? dice.oneOf("Integer.MAX_VALUE", "Integer.MIN_VALUE", "1 << 30") : perRound(-3, 3),
                arrays,
                dice.below(arrays), arrays, dice.below(arrays),
                eachArray("a%1$d = extents.array(%1$d);\noffset%1$d = extents.offset(%1$d);"));
    }

    private Twin read(List<String> variables, int depth) {
        if (depth > 0 && dice.percent(45)) {
            String k = dice.name("k");
            String v = dice.pick(variables);
            String header = dice.oneOf("K = 0; K < n; K++", "K = 0; K <= n; K++", "K = n - 1; K >= 0; K--",
                    "K = -n; K < m; K += 3", "K = V; K < V + 3; K++", "K = 0; K < V % 7; K++", "K = m; K > 0; K -= n",
                    "K = V; K < 40; K += width", "K = 1; K < m; K *= 2",
                    "K = Math.max(V - 2, 0); K <= Math.min(V + 2, m); K++",
                    "K = 0; K != n; K++", "K = 0x7FFFFFFD; K > 0; K++");
            List<String> inner = new ArrayList<>(variables);
            inner.addAll(List.of(k, k));
            return guarded(read(inner, depth - 1), inner)
                    .inside("for (int #) {\n#\n}", header.replace("K", k).replace("V", v));
        }
        Code index = index(variables, 2);
        int array = arrays++;
        return new Twin(Code.of("sum = sum * 31 + a#[# + offset#];", array, index, array),
                Code.of("extents.note(#, #);", array, index));
    }

    /** Every work item writes cells of its own, but perhaps not all of them. */
    private Twin store() {
        int array = arrays++;
        boolean loops = dice.percent(35);
        String index = loops ? dice.oneOf("cell * n + w", "cell * (n + 1) + w", "w * width * height * depth + cell")
                : dice.oneOf("cell", "cell", "2 * cell", "-cell", "cell * n", "(x * height + y) * depth + z",
                        "(z * height + y) * (width + 1) + x", "(cell ^ 1)");
        Twin twin = new Twin(Code.of("a#[# + offset#] #= sum;", array, index, array, dice.oneOf("", "", "+")),
                Code.of("extents.note(#, #);", array, index));
        return !loops ? twin : twin.inside("for (int #) {\n#\n}",
                dice.oneOf("w = 0; w < n; w++", "w = 1; w < n; w++", "w = n - 1; w >= 0; w -= 2",
                "w = 0; w < x % n; w++"));
    }

    private Twin guarded(Twin twin, List<String> variables) {
        return dice.percent(60) ? twin : twin.inside("if (#) {\n#\n}", condition(variables));
    }

    private String condition(List<String> variables) {
        String v = dice.pick(variables);
        String comparison = dice.oneOf(v, v, v + " + 1", v + " * 2", v + " - n", v + " * s",
                v + " + " + dice.pick(variables))
                + dice.oneOf(" < ", " < ", " <= ", " > ", " >= ", " == ", " != ")
                + dice.oneOf("n", "m", "0", "width - 1", "3");
        return switch (dice.below(6)) {
            case 0 -> "(" + comparison + " && " + condition(variables) + ")";
            case 1 -> "(" + comparison + " || " + condition(variables) + ")";
            case 2 -> dice.oneOf("!(" + comparison + ")", v + " % 2 == 0");
            default -> comparison;
        };
    }

    private Code index(List<String> variables, int depth) {
        Code variable = Code.of(dice.pick(variables));
        if (depth == 0) {
            return variable;
        }
        Code a = index(variables, dice.below(depth));
        Code b = index(variables, dice.below(depth));
        String factor = dice.oneOf("n", "m", "s", "width", "2", "-3");
        Code affine = switch (dice.below(4)) {
            case 0 -> Code.of("(# * # + #)", a, factor, b);
            case 1 -> Code.of("(# - #)", dice.percent(50) ? factor : b, a);
            case 2 -> Code.of("(# + #)", a, b);
            default -> Code.of("(# * #)", a, factor);
        };
        Code other = dice.percent(25) ? Code.of(dice.oneOf("(# * #)", "(# ^ #)", "Math.min(#, #)", "(x > n ? # : #)"),
                a, b)
                : Code.of(dice.oneOf("(# / n)", "(# % n)", "(# / -2)", "(# % 4)", "(# >> 1)", "(# << 2)", "(# >>> 1)",
                        "(# & 7)", "(# & m)", "Math.abs(# - m)", "Math.max(# - 2, 0)", "Math.min(#, m)",
                        "(byte) (# * 9)",
                        "Math.floorMod(# - 1, n)", "table[# & 7]", "(int) (# * 0.7f)", "(int) (# * 3L)", "(~#)"), a);
        return (dice.percent(65) ? affine : other).or(b).or(a);
    }

    private String perRound(int least, int most) {
        List<String> values = new ArrayList<>();
        while (values.size() < ROUNDS) {
            values.add(Integer.toString(dice.between(least, most)));
        }
        return "new int[] {" + String.join(", ", values) + "}[round]";
    }

    private String eachArray(String format) {
        StringBuilder text = new StringBuilder();
        for (int array = 0; array < arrays; array++) {
            text.append(format.formatted(array)).append('\n');
        }
        return text.toString();
    }
}
