package dev.kernlift.fuzz.generate;

import java.util.List;

/**
 * Writes a loop nest that the scheduler has to rewrite before it can tune it. Each item has a row of {@code c} to
 * itself. In the second round two inputs are one array, in the third the output is an input too, and in the last an
 * array ends in the middle of the nest.
 */
final class SpelledKernel {
    private static final List<Integer> SIZES = List.of(47, 64, 65, 96, 101);

    private final World world;
    private final Dice dice;
    private final Type type;

    SpelledKernel(World world) {
        this.world = world;
        dice = world.dice;
        type = dice.pick(List.of(Type.FLOAT, Type.FLOAT, Type.INT, Type.INT, Type.DOUBLE, Type.LONG));
    }

    /** The members of the class. */
    Code write() {
        int kind = dice.below(7);
        boolean hasLongRows = kind == 5;
        String body = switch (kind) {
            case 0 -> search();
            case 1 -> rowByRow();
            case 2 -> eachColumn(dot("s", "b") + dot("t", "d") + "c[i * columns + j] = " + dice.oneOf("s * t", "s - t")
                    + ";\n" + dice.oneOf("", "if (s > t) count.incrementAndGet();\n"));
            case 3 -> eachColumn(blocks() + "c[i * columns + j] += s;\n");
            case 4 -> eachColumn(dice.oneOf("", "c[i * columns + j] = 0;\n", "c[i * columns + j] *= 3;\n")
                    + inMemory("b") + inMemory("d"));
            case 5 -> longRow();
            default -> sparseRow();
        };
        for (String name : List.of("a", "b", "d", "own")) {
            String count = name.equals("a") || name.equals("own") ? "rows" : "columns";
            world.field(type + "[]", name, "(" + type + "[]) Data.tame(" + type + ".class, " + world.seed() + ", "
                    + count + " * Math.max(inner, columns))");
        }
        String shortened = dice.oneOf("a", "b", "c");
        return Code.of("""
                int rows, columns, inner;
                int[] starts, targets;
                AtomicInteger count;
                #[] c;
                #
                public void item(int step, int i, int y, int z) {
                #
                }
                public int[] sizes() { return new int[] {rows}; }
                public void run() { item(0, getGlobalId(0), 0, 0); }
                public int rounds() { return 4; }
                public void prepare(int round) {
                rows = #;
                columns = #;
                inner = Data.IS_SIMULATED ? 40 : #;
                #
                count = new AtomicInteger();
                c = Arrays.copyOf(own, rows * columns);
                starts = new int[rows + 1];
                for (int r = 0; r < rows; r++) starts[r + 1] = starts[r] + (r % 19 == 3 ? 300 + r : r % 4);
                targets = new int[starts[rows]];
                Arrays.setAll(targets, e -> e * 31 % b.length);
                if (round == 1) d = b;
                if (round == 2) own = c;
                if (round == 3) # = Arrays.copyOf(#, #.length - #.length / (2 * rows) - 1);
                }""", type, Code.lines(world.members), body.replace("T ", type + " ").replace("T[", type + "["),
                hasLongRows ? dice.between(1, 3) : dice.pick(SIZES), hasLongRows ? 3 : dice.pick(SIZES),
                hasLongRows ? dice.between(200_000, 300_000) : dice.pick(SIZES), Code.lines(world.setUp), shortened,
                shortened, shortened, shortened);
    }

    private String loop(String counter, String end) {
        return "for (int " + dice.oneOf("@ = 0; @ < $; @++", "@ = 0; @ < $; @++", "@ = 0; @ != $; ++@",
                "@ = $ - 1; @ >= 0; @--", "@ = 1; @ <= $ - 1; @++").replace("@", counter).replace("$", end) + ") ";
    }

    private String right(String array) {
        return array + dice.oneOf("[j * inner + k]", "[k * columns + j]");
    }

    private String dot(String sum, String array) {
        return "T " + sum + " = " + dice.oneOf("0", "0", "d[j]", "own[i * columns + j]") + ";\n" + loop("k", "inner")
                + sum + dice.oneOf(" += ", " += ", " -= ") + "a[i * inner + k] * " + right(array) + ";\n";
    }

    private String inMemory(String array) {
        return loop("k", "inner") + "c[i * columns + j] += a[i * inner + k] * " + right(array) + ";\n";
    }

    private String eachColumn(String body) {
        return dice.oneOf(loop("j", "columns"), loop("j", "columns"), "for (int j = i; j < columns; j++) ") + "{\n"
                + body + "}\n";
    }

    private String search() {
        return "T best = 1000000;\nint at = -1;\n" + eachColumn(dice.oneOf("", "if (j == i) continue;\n")
                + dot("s", "b") + dice.oneOf("if (s < best) {\nbest = s;\nat = j;\n}\n", "best += s * s;\n",
                        "c[i * columns + j] = s;\nbest = Math.min(best, s);\n", "if (s > 20) break;\nat++;\n"))
                + "c[i * columns] = best + at;\n";
    }

    private String rowByRow() {
        boolean isPrivate = dice.percent(30);
        String sum = isPrivate ? "row[j]" : "c[i * columns + j]";
        String each = "for (int j = 0; j < columns; j++) ";
        return (isPrivate ? "T[] row = new T[columns];\n" : dice.oneOf("", each + sum + " = d[j];\n"))
                + loop("k", "inner") + "{\nT scale = a[i * inner + k];\n"
                + dice.oneOf("", "", "if (scale < 0) continue;\n", "scale += own[i * columns + 1];\n")
                + each + sum + " += scale * b[k * columns + j];\n}\n"
                + (isPrivate || dice.percent(50) ? each + "c[i * columns + j] = Math.max(" + sum + ", 0);\n" : "");
    }

    private String blocks() {
        int block = dice.pick(List.of(4, 7, 16, 32));
        boolean hasScales = dice.percent(50);
        return "T s = 0;\nfor (int p = 0; p < inner / " + block + "; p++) {\nT part = 0;\n"
                + "for (int k = p * " + block + "; k < (p + 1) * " + block + "; k++) " + (hasScales ? "part" : "s")
                + " += a[i * inner + k] * " + right("b") + ";\n" + (hasScales ? "s += part * d[j + p];\n" : "") + "}\n";
    }

    private String longRow() {
        return "T top = own[i * columns];\nlong total = i;\n" + loop("k", "inner") + "{\nT value = a[i * inner + k];\n"
                + dice.oneOf("top = Math.max(top, value);\n", "top = Math.min(top, value * b[k]);\n",
                        "if (value > top) top = value;\n")
                + dice.oneOf("total += (long) value;\n", "if (value > 0) total++;\n", "total ^= k * (long) value;\n",
                        "total -= (long) b[k];\n")
                + "}\nc[i * columns] = top;\nc[i * columns + 1] = (T ) total;\n";
    }

    private String sparseRow() {
        return "T s = " + dice.oneOf("0", "own[i * columns]") + ";\nint at = -1;\n"
                + "for (int e = starts[i]; e < starts[i + 1]; e++) {\nT value = b[targets[e]];\n"
                + dice.oneOf("s += value * a[i];\n", "if (value > 0) s += d[targets[e]];\n",
                        "if (value > s) {\ns = value;\nat = e;\n}\n")
                + "}\nc[i * columns] = s + at;\n";
    }
}
