package dev.kernlift.fuzz.generate;

import dev.kernlift.fuzz.generate.Scope.Access;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes a kernel that the scheduler should vectorise, block or gather: each work item computes one cell of a grid, at
 * column {@code c} and row {@code r}, from its neighbours, tables and indirect indices, along divergent paths. The
 * first two rounds are large enough to be tuned. The last has one bad index, or an array that is too short.
 */
final class GridKernel {
    private static final int ROUNDS = 3;
    private static final List<Type> ELEMENTS = List.of(Type.FLOAT, Type.FLOAT, Type.FLOAT, Type.INT, Type.INT, Type.INT,
            Type.DOUBLE, Type.LONG, Type.SHORT, Type.BYTE, Type.CHAR);

    private final World world;
    private final Dice dice;
    private final GridInputs inputs;
    private final Type element;
    /** What is computed in: the elements' type, or int for the narrow ones. */
    private final Type wide;
    /** A short kernel over millions of cells, which is sliced, and which a GPU runs in lanes. */
    private final boolean isHuge;
    private final int passes;

    GridKernel(World world) {
        this.world = world;
        dice = world.dice;
        element = dice.pick(ELEMENTS);
        wide = element.isFloating() || element == Type.LONG ? element : Type.INT;
        isHuge = dice.percent(25);
        passes = !isHuge && dice.percent(15) ? dice.between(2, 3) : 1;
        inputs = new GridInputs(world, element, isHuge);
    }

    /** The members of the class. */
    Code write() {
        Operators.offer(world);
        Scope scope = new Scope(world, Type.Need.KERNEL, isHuge ? 4 : dice.pick(List.of(10, 25, 60)));
        scope.add("c", Type.INT, Access.READ_ONLY);
        scope.add("r", Type.INT, Access.READ_ONLY);
        List<Code> lines = new ArrayList<>();
        for (String name : List.of("p", "q")) {
            lines.add(Code.of("# # = (#) #;", wide, name, wide, inputs.read()));
            scope.add(name, wide, Access.ASSIGNABLE);
            scope.add(name, wide, Access.ASSIGNABLE);
        }
        if (passes > 1) {
            lines.add(readLastPass());
        }
        for (int count = isHuge ? dice.below(3) : dice.between(1, 4); count > 0; count--) {
            lines.add((isHuge ? lightStatement(scope) : statement(scope, 2)).optional(Code.Role.PART));
        }
        lines.add(!isHuge && dice.percent(15) ? updateRow(scope) : Code.EMPTY);
        lines.add(dice.percent(15) ? tally(scope) : Code.EMPTY);
        lines.add(passes > 1 ? Code.of("(step % 2 == 0 ? even : odd)[cell] = p + q;") : store(scope, "p + q"));
        Code mapping = mapping(Code.lines(lines));
        return Code.of("""
                int width, height, cells, radius, inner, limit;
                #
                #
                public void run() { item(#, getGlobalId(0), getGlobalId(1), 0); }
                public int steps() { return #; }
                public int rounds() { return #; }
                public void prepare(int round) {
                #
                cells = width * height;
                radius = new int[] {#, #, 1}[round];
                inner = new int[] {#, #, 9}[round];
                limit = # + round;
                #
                if (round == #) #
                }""", Code.lines(world.members), mapping, passes > 1 ? "getPassId()" : "0", passes, ROUNDS, sizes(),
                dice.between(1, 3), dice.below(3), dice.between(8, 70), dice.between(0, 40), dice.between(1, 12),
                Code.lines(world.setUp), ROUNDS - 1, inputs.damage());
    }

    private Code readLastPass() {
        world.field(wide + "[]", "even", Containers.data(wide, world.seed(), "cells"));
        world.field(wide + "[]", "odd", Containers.data(wide, world.seed(), "cells"));
        return Code.of("p += (step % 2 == 0 ? odd : even)[#];", inputs.neighbour());
    }

    private Code statement(Scope scope, int depth) {
        int roll = dice.below(depth == 0 ? 40 : 100);
        if (roll < 20) {
            return update(scope);
        }
        if (roll < 26) {
            return store(scope, dice.oneOf("p", "q"));
        }
        if (roll < 32) {
            String jump = scope.labels.isEmpty() ? "return" : dice.oneOf("break", "continue", "break", "return");
            String label = jump.equals("return") ? "" : " " + dice.pick(scope.labels).name();
            return Code.of("if (# && #) ##;", condition(scope, 1), condition(scope, 0), jump, label);
        }
        if (roll < 40) {
            return inputs.guardedRead();
        }
        if (roll < 62) {
            Code then = block(scope.nested(), depth - 1);
            Code otherwise = Code.of(" else {\n#\n}", block(scope.nested(), depth - 1)).optional(Code.Role.DETAIL);
            return Code.of("if (#) {\n#\n}#", condition(scope, 2), then, dice.percent(50) ? otherwise : "").or(then);
        }
        if (roll < 70) {
            return anyJava(scope);
        }
        return roll < 86 ? loop(scope, depth - 1) : inputs.reduction(wide);
    }

    /** A GPU's lanes need loops of a fixed length, and few operations for each access. */
    private Code lightStatement(Scope scope) {
        return switch (dice.below(6)) {
            case 0, 1 -> inputs.convolution();
            case 2 -> Code.of("if (#) {\n#\n}", condition(scope, 1), block(scope.nested(), 0));
            default -> statement(scope, 0);
        };
    }

    private Code block(Scope scope, int depth) {
        List<Code> lines = new ArrayList<>();
        for (int count = dice.between(1, 2); count > 0; count--) {
            lines.add(statement(scope, depth).optional(Code.Role.DETAIL));
        }
        return Code.lines(lines);
    }

    private Code update(Scope scope) {
        Object value = dice.percent(50) ? inputs.read() : Expressions.of(scope, wide, 2);
        return Code.of(dice.oneOf("p += #;", "q -= #;", "p *= #;", "q += p * #;", "q = p; p -= #;"), value);
    }

    /** The language family's statements, for their switches, labels and operators. */
    private Code anyJava(Scope scope) {
        Scope inner = scope.nested();
        inner.labels.clear();
        return Code.of("{\nlong h = 1;\n#\np += h % 1000;\n}", Statements.block(inner, 2, 3));
    }

    /** Every loop ends, though neighbours may leave it at different times. */
    private Code loop(Scope scope, int depth) {
        Scope inner = scope.nested();
        String label = dice.name("loop");
        inner.labels.add(new Scope.Label(label, true));
        String k = inner.add(dice.name("k"), Type.INT, Access.READ_ONLY);
        String end = dice.oneOf("limit", "limit", "5", "c % 7", "(r & 3) + 1", "((int) q & 7)");
        Code more = dice.percent(50) ? Code.of(" && #", condition(inner, 1)).optional(Code.Role.DETAIL) : Code.EMPTY;
        Code body = block(inner, depth);
        Code loop = switch (dice.below(4)) {
            case 0 -> Code.of("#: do {\n#\n} while (++# < ##);", label, body, k, end, more);
            case 1 -> Code.of("#: while (#++ < ##) {\n#\n}", label, k, end, more, body);
            default -> Code.of("#: for (; # < ##; #++) {\n#\n}", label, k, end, more, k, body);
        };
        return Code.of("int # = 0;\n#\n#", k, loop, dice.percent(60) ? "q += " + k + ";" : "");
    }

    private Code condition(Scope scope, int depth) {
        if (depth > 0 && dice.percent(60)) {
            Code left = condition(scope, depth - 1);
            Code right = condition(scope, depth - 1);
            return Code.of(dice.oneOf("(# && #)", "(# || #)", "(# && #)", "(# || #)", "!(# & #)", "(# ^ #)"), left,
                    right).or(left).or(right);
        }
        return switch (dice.below(6)) {
            case 0 -> Code.of(dice.oneOf("(c == 0)", "(c < width - 1)", "(r > 0)", "(c % 3 == 1)", "((c ^ r) % 2 == 0)",
                    "(limit > 6)", "(r == height - 1)", "(c >= r)"));
            case 1 -> Expressions.of(scope, Type.BOOLEAN, 2);
            case 2 -> Code.of("(# > #)", inputs.read(), dice.oneOf("0", "1", "p"));
            default -> Code.of("(# # #)", dice.oneOf("p", "q", "p * q"), dice.oneOf("<", ">", "<=", "!="),
                    dice.oneOf("0", "1", "q", "limit", "-2"));
        };
    }

    /** Each store has an array of its own, in which every work item has elements of its own. */
    private Code store(Scope scope, String value) {
        String name = dice.name("out");
        Type type = dice.percent(70) ? element : dice.pick(Type.NUMBERS);
        String index = dice.percent(60) ? "cell"
                : dice.oneOf("c * height + r", "cell + 3", "2 * cell + 1", "cells - 1 - cell", "r * (width + 1) + c");
        world.field(type + "[]", name,
                Containers.data(type, world.seed(), index.equals("cell") ? "cells" : "2 * cells + 3"));
        Code store = Code.of("#[#] #= (#) (#);", name, index, dice.oneOf("", "", "", "+"), type, value);
        return dice.percent(85) ? store : Code.of("if (#) #", condition(scope, 1), store).or(store);
    }

    /** Each work item updates a row of its own in place, from the same element or from the one before. */
    private Code updateRow(Scope scope) {
        String name = dice.name("rows");
        int length = dice.between(34, 55);
        world.field(element + "[]", name, Containers.data(element, world.seed(), "cells * " + length));
        String place = "cell * " + length + " + column";
        Code store = Code.of("#[#] = (#) (p * #);", name, place, element, dice.oneOf("3", "q", "column"));
        return Code.of("for (int column = 1; column < #; column++) {\np += #[#];\n#\n}", length, name,
                dice.percent(75) ? place : place + " - 1",
                dice.percent(70) ? store : Code.of("if (#) #", condition(scope, 0), store)).optional(Code.Role.PART);
    }

    /** One kind of atomic update whose result is unused, so that the order cannot show. */
    private Code tally(Scope scope) {
        int bins = dice.pick(List.of(1, 16, 256, 8192));
        String index = dice.oneOf("(int) p", "cell", "(int) q + r") + " & " + (bins - 1);
        String amount = dice.oneOf("1", "(int) q", "c - r");
        Code update;
        if (dice.percent(40)) {
            world.field("int[]", "bins", Containers.data(Type.INT, world.seed(), Integer.toString(bins)));
            update = Code.of("atomicAdd(bins, #, #);", index, amount);
        } else {
            boolean isLong = dice.percent(25);
            String type = isLong ? "AtomicLong" : "AtomicInteger";
            Code field = world.field(type + "[]", "bins", "new " + type + "[" + bins + "]");
            world.setUp.add(Code.of("Arrays.setAll(bins, i -> new #(i * 37));", type).belongingTo(field));
            update = isLong ? Code.of("bins[#].addAndGet(#);", index, amount)
                    : Code.of("atomic#(bins[#], #);", dice.oneOf("Add", "Sub", "Min", "Max", "And", "Or", "Xor"), index,
                            amount);
        }
        return (dice.percent(60) ? update : Code.of("if (#) #", condition(scope, 1), update)).optional(Code.Role.PART);
    }

    /** How the ids become a cell, with the range to match. */
    private Code mapping(Code body) {
        List<String> choice = switch (dice.below(7)) {
            case 0, 1 -> List.of("int c = x, r = y, cell = r * width + c;", "width, height");
            case 2 -> List.of("int r = x, c = y, cell = r * width + c;", "height, width");
            case 3 -> List.of("int c = x, r = y, cell = r * width + c;\nif (c >= width || r >= height) return;",
                    "(width + 15) / 16 * 16, height + 3");
            case 4 -> List.of("if (x >= cells) return;\nint cell = x, r = x / width, c = x - r * width;", "cells + 37");
            default -> List.of("int cell = x, r = x / width, c = x % width;", "cells");
        };
        return Code.of("""
                public void item(int step, int x, int y, int z) {
                #
                #
                }
                public int[] sizes() { return new int[] {#}; }""", choice.get(0), body, choice.get(1));
    }

    private Code sizes() {
        int width = dice.pick(List.of(17, 31, 64, 65, 100, 127, 129, 256, 1001));
        int height = 9000 / width + dice.below(5);
        String first = isHuge ? "Data.IS_SIMULATED ? 99 : " + dice.oneOf("2048", "2039", "3001") : "" + width;
        return Code.of("width = new int[] {#, #, #}[round];\nheight = new int[] {#, #, #}[round];", first,
                width + dice.between(-1, 1), width, isHuge ? "Data.IS_SIMULATED ? 99 : 1061" : height,
                dice.percent(25) ? 1 : height + 1, height);
    }
}
