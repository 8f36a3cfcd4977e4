package dev.kernlift.fuzz.generate;

import java.util.ArrayList;
import java.util.List;

/** The ways in which a {@link GridKernel} reads its arrays. Each declares the array that it needs. */
final class GridInputs {
    private static final String CLAMPED_COLUMN = "Math.min(Math.max(c + #, 0), width - 1)";
    private static final String CLAMPED_ROW = "Math.min(Math.max(r + #, 0), height - 1)";

    private final World world;
    private final Dice dice;
    private final Type element;
    private final boolean isHuge;
    private final boolean isIndirect;
    /** Statements that each make some read fault. */
    private final List<Code> damages = new ArrayList<>();

    GridInputs(World world, Type element, boolean isHuge) {
        this.world = world;
        this.element = element;
        this.isHuge = isHuge;
        dice = world.dice;
        isIndirect = dice.percent(25);
    }

    /** An expression that is in bounds for every cell. */
    Code read() {
        if (isIndirect && dice.percent(40)) {
            return Code.of("#[#[#]]", array("cells"), indices(), dice.percent(70) ? "cell" : neighbour());
        }
        return switch (dice.below(isHuge ? 8 : 14)) {
            case 0 -> Code.of("#[#]", array("cells"), neighbour());
            case 1 -> Code.of(dice.percent(50) ? "#[c]" : "#[width - 1 - c]", array("width"));
            case 2 -> Code.of("#[cell + #]", array("cells + 5"), dice.below(6));
            case 8 -> Code.of("#[(r + #) * (width + 2) + c + #]", array("(width + 2) * (height + 2)"), dice.below(3),
                    dice.below(3));
            case 9 -> Code.of("#[r]", array("height"));
            case 10 -> Code.of(dice.oneOf("#[3 * cell + 2]", "#[c * height + r]"), array("3 * cells"));
            case 11 -> Code.of("#[(int) #[cell] & 15]", array("16"), array("cells"));
            case 12 -> Code.of("#[r][c]", rows());
            case 13 -> Code.of("#[cell].value()", objects());
            default -> Code.of("#[cell]", array("cells"));
        };
    }

    /** The index of a cell nearby. */
    Code neighbour() {
        return switch (dice.below(4)) {
            case 0 -> Code.of("r * width + (c + #) % width", dice.between(1, 3));
            case 1 -> Code.of(dice.oneOf("(c > 0 ? cell - 1 : cell)", "(r + 1 < height ? cell + width : c)"));
            default -> Code.of(CLAMPED_ROW + " * width + " + CLAMPED_COLUMN, dice.between(-1, 1), dice.between(-2, 2));
        };
    }

    /** A statement whose read is in bounds only under its condition. */
    Code guardedRead() {
        return Code.of(dice.oneOf("if (c > 0) p += #[cell - 1];", "if (r < height - 1) q += #[cell + width];",
                "if (c > 0 && r > 0 && #[cell - width - 1] > 0) p -= q;",
                "if (c == width - 1 || #[cell + 1] < p) q += 2;", "p += r >= 2 ? #[cell - 2 * width] : q;"),
                array("cells"));
    }

    /** A convolution, a loop over all partners, or a row of a sparse matrix. */
    Code reduction(Type sum) {
        String k = dice.name("k");
        if (isIndirect && dice.percent(50)) {
            String starts = dice.name("starts");
            Code field = world.field("int[]", starts, "Data.starts(" + world.seed() + ", cells, cells)");
            damages.add(Code.of("#[cells] = cells + 1;", starts).belongingTo(field));
            return Code.of("for (int # = #[cell]; # < #[cell + 1]; #++) p += #[#] * #[#[#]];", k, starts, k, starts, k,
                    array("cells"), k, array("cells"), indices(), k);
        }
        if (dice.percent(55)) {
            return convolution();
        }
        String step = dice.oneOf("p += d * d;", "p += d * q;\nq -= d;", "if (d > 0) p += d;", "p = Math.max(p, d);",
                "if (d == 0 || K == c) continue;\np += d * K;", "if (d < p) {\np = d;\nq = K;\n}");
        return Code.of("for (int # = 0; # < inner; #++) {\n# d = #[#] - #;\n#\n}", k, k, k, sum,
                array("inner * (height + 2)"), dice.oneOf("K", "2 * K + 1", "r * inner + K").replace("K", k),
                dice.percent(50) ? read() : Code.of("#[# * width + c]", array("inner * width"), k),
                step.replace("K", k));
    }

    /** A statement that adds up a window round the cell, with some kind of border. */
    Code convolution() {
        String radius = dice.oneOf("radius", "radius", "1", "2");
        String side = "(2 * " + radius + " + 1)";
        String weight = array(side + " * " + side) + "[(dy + " + radius + ") * " + side + " + dx + " + radius + "]";
        String padded = "(width + 2 * " + radius + ")";
        Code step = switch (dice.below(4)) {
            case 0 -> Code.of("p += # * #[(r + dy + #) * # + c + dx + #];", weight,
                    array(padded + " * (height + 2 * " + radius + ")"), radius, padded, radius);
            case 1 -> Code.of("if (c + dx < 0 || c + dx >= width || r + dy < 0 || r + dy >= height) continue;\n"
                    + "p += # * #[(r + dy) * width + c + dx];\nq++;", weight, array("cells"));
            case 2 -> Code.of("if (c >= # && c < width - # && r >= # && r < height - #) {\n"
                    + "p += # * #[cell + dy * width + dx];\n}", radius, radius, radius, radius, weight, array("cells"));
            default -> Code.of("p += # * #[" + CLAMPED_ROW + " * width + " + CLAMPED_COLUMN + "];", weight,
                    array("cells"), "dy", "dx");
        };
        return Code.of("for (int dy = -#; dy <= #; dy++) {\nfor (int dx = -#; dx <= #; dx++) {\n#\n}\n}", radius,
                radius, radius, radius, step);
    }

    /** A statement for the host, after which some work item may fault. */
    Code damage() {
        return Code.of("{\n#\n}", damages.isEmpty() ? "" : dice.pick(damages));
    }

    private String array(String length) {
        String name = dice.name("in");
        Type type = dice.percent(85) ? element : dice.pick(List.of(Type.INT, Type.BYTE, Type.SHORT, Type.CHAR));
        Code field = world.field(type + "[]", name, values(type, length));
        if (!isIndirect) {
            damages.add(Code.of("# = Arrays.copyOf(#, Math.max(0, #.length - 1));", name, name, name)
                    .belongingTo(field));
        }
        return name;
    }

    private String indices() {
        String name = dice.name("indices");
        Code field = world.field("int[]", name, "Data.indices(" + world.seed() + ", cells, cells)");
        damages.add(Code.of("#[#] = #;", name, dice.oneOf("0", "cells - 1", "cells / 2 + 3"),
                dice.oneOf("-1", "cells", "Integer.MIN_VALUE", "Integer.MAX_VALUE")).belongingTo(field));
        return name;
    }

    private String rows() {
        String name = dice.name("rows");
        Code field = world.field(element + "[][]", name, "new " + element + "[height][]");
        world.setUp.add(Code.of("Arrays.setAll(#, i -> (#[]) Data.tame(#.class, i, width));", name, element, element)
                .belongingTo(field));
        damages.add(Code.of("#[height / 2] = #;", name, dice.oneOf("null", "new " + element + "[width - 1]"))
                .belongingTo(field));
        return name;
    }

    private String objects() {
        String name = dice.name("points");
        String type = dice.name("Point");
        world.declare(Code.of("record #(# value) {}", type, element));
        Code field = world.field(type + "[]", name, "new " + type + "[cells]");
        world.setUp.add(Code.of("Arrays.setAll(#, i -> new #((#) (i * 7 % 11 - 3)));", name, type, element)
                .belongingTo(field));
        damages.add(Code.of("#[cells / 3] = null;", name).belongingTo(field));
        return name;
    }

    private String values(Type type, String length) {
        String kind = dice.percent(85) ? "tame" : "wild";
        return "(" + type + "[]) Data." + kind + "(" + type + ".class, " + world.seed() + ", " + length + ")";
    }
}
