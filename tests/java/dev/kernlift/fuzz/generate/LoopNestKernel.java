package dev.kernlift.fuzz.generate;

import java.util.ArrayList;
import java.util.List;

/**
 * Writes a relative of the matrix product, which the tuned variants should take on: any element types, combining
 * operation, layout, mapping of work items and odd shape. The last round makes one array too short.
 */
final class LoopNestKernel {
    private static final int ROUNDS = 3;
    private static final List<Integer> SIZES = List.of(1, 2, 3, 7, 15, 16, 17, 31, 32, 33, 47, 64, 65, 100, 129);
    private static final List<Type> ELEMENTS = List.of(Type.FLOAT, Type.FLOAT, Type.FLOAT, Type.INT, Type.INT,
            Type.DOUBLE, Type.LONG, Type.SHORT, Type.BYTE, Type.CHAR);

    private final World world;
    private final Dice dice;
    private final boolean batched;
    /** A long loop with dear terms, which a GPU shares among idle work items. */
    private final boolean hasFewItems;
    private final List<String> flatArrays = new ArrayList<>();

    LoopNestKernel(World world) {
        this.world = world;
        dice = world.dice;
        batched = dice.percent(15);
        hasFewItems = dice.percent(25);
    }

    /** The members of the class. */
    Code write() {
        Operators.offer(world);
        Type element = dice.pick(ELEMENTS);
        Type other = dice.percent(85) ? element : dice.pick(ELEMENTS);
        Type sum = dice.percent(15) ? dice.pick(List.of(Type.LONG, Type.DOUBLE))
                : element.isFloating() || element == Type.LONG ? element : Type.INT;
        Scope scope = new Scope(world, Type.Need.KERNEL, 12);
        scope.risk = 0;
        scope.add("i", Type.INT, Scope.Access.READ_ONLY);
        scope.add("j", Type.INT, Scope.Access.READ_ONLY);
        String result = matrix("c", sum, "i", "rows", "j", "columns");
        String bias = "bias[" + dice.oneOf("i", "j") + "]";
        world.field(sum + "[]", "bias", tame(sum, "rows + columns"));
        Code loop = loop(scope, sum, matrix("a", element, "i", "rows", "k", "inner"),
                matrix("b", other, "k", "inner", "j", "columns"));
        Code body = Code.of("# sum = #;\n# second = 0;\n#\n#", sum, dice.oneOf("0", "0", "1", bias, result), sum, loop,
                store(scope, sum, result, bias));
        String shortened = flatArrays.isEmpty() ? "bias" : dice.pick(flatArrays);
        return Code.of("""
                int rows, columns, inner, batches, padding;
                #
                #
                public void run() { item(0, getGlobalId(0), getGlobalId(1), #); }
                public int rounds() { return #; }
                public void prepare(int round) {
                rows = #;
                columns = #;
                inner = #;
                batches = #;
                padding = #;
                #
                if (round == #) # = Arrays.copyOf(#, Math.max(0, #.length - 1 - padding));
                }""", Code.lines(world.members), mapping(body), batched ? "getGlobalId(2)" : "0", ROUNDS,
                sizes(false), sizes(false), (hasFewItems ? "Data.IS_SIMULATED ? 9 : 7 * " : "") + sizes(true),
                batched ? dice.between(2, 3) : 1,
                dice.oneOf("0", "0", "1", "5"),
                Code.lines(world.setUp), ROUNDS - 1, shortened, shortened, shortened);
    }

    /** Declares a matrix in some layout, and gives the expression for one of its elements. */
    private String matrix(String name, Type type, String row, String rows, String column, String columns) {
        boolean transposed = dice.percent(30);
        String major = transposed ? column : row;
        String minor = transposed ? row : column;
        String count = transposed ? columns : rows;
        String length = transposed ? rows : columns;
        if (!batched && dice.percent(15)) {
            Code declaration = world.field(type + "[][]", name, "new " + type + "[" + count + "][]");
            world.setUp.add(Code.of("Arrays.setAll(#, r -> (#[]) Data.tame(#.class, r + #, ##));", name, type, type,
                    world.seed(), length, dice.oneOf("", "", " + r % 2")).belongingTo(declaration));
            return name + "[" + major + "][" + minor + "]";
        }
        String stride = dice.percent(30) ? "(" + length + " + padding)" : length;
        String offset = dice.percent(15) ? " + padding" : "";
        flatArrays.add(name);
        world.field(type + "[]", name, tame(type, "batches * " + count + " * " + stride + offset));
        String line = batched && (name.equals("c") || dice.percent(70)) ? "(z * " + count + " + " + major + ")" : major;
        return name + "[" + dice.oneOf(line + " * " + stride + " + " + minor, minor + " + " + stride + " * " + line)
                + offset + "]";
    }

    private Code loop(Scope outer, Type sum, String left, String right) {
        Scope scope = outer.nested();
        scope.add("k", Type.INT, Scope.Access.READ_ONLY);
        for (String name : List.of("p", "q", "p", "q", "sum")) {
            scope.add(name, sum, Scope.Access.READ_ONLY);
        }
        Object step = dice.percent(25) ? Code.of("sum += #;", Expressions.of(scope, sum, 3)) : dice.oneOf(
                "sum += p * q;", "sum += p * q;", "sum += p * q;", "sum = p * q - sum;", "sum = Math.min(sum, p + q);",
                "sum = Math.max(sum, Math.abs(p - q));", "sum += (p - q) * (p - q);", "if (p > q) sum += p;",
                "sum += p * q;\nsecond += p + q;", "sum += p < q ? p : q * k;", "sum = sum * 3 + p * q;",
                "if (p == 0) continue;\nsum += p * q;", "if (p + q > sum) {\nsum = p + q;\nsecond = k;\n}",
                "if (sum > 40) break;\nsum += p * q;");
        if (hasFewItems) {
            step = Code.of("# term = #;\n#", sum, Code.of(dice.oneOf("p * q / (q * q + 1) + #",
                    "p > q ? p / (q * q + 3) : #", "p / (k - inner) - #", "k % (1 + j) * p + #"),
                    Expressions.of(scope, sum, 2)), dice.oneOf("sum += term;", "sum = sum * 3 - term;\nsecond += q;",
                    "if (term > sum) {\nsum = term;\nsecond += q / (p * p + 1);\n}", "if (p != 0) sum += term;",
                    "if (term == 1) continue;\nif (q > 0) second -= term;\nelse sum += term * k;"));
        }
        String header = dice.percent(45) ? "int k = 0; k < inner; k++" : dice.oneOf("int k = inner - 1; k >= 0; k--",
                "int k = 0; k < inner; k += 2", "int k = 1; k <= inner - 1; k++", "int k = 0; k != inner; ++k",
                "int k = 0; k < Math.min(i + 1, inner); k++", "int k = j % 3; k < inner; k++",
                "int k = inner / 2; k < inner; k += 3", "int k = i; k < inner; k++", "int k = j + 1; k < inner; k++",
                "int k = inner - 1 - i; k >= 0; k--", "int k = 0; k < inner - j; k++",
                "int k = i; k <= inner - 1 - j; k++");
        Code loop =
                Code.of("for (#) {\n# p = (#) #;\n# q = (#) #;\n#\n}", header, sum, sum, left, sum, sum, right, step);
        return switch (dice.below(12)) {
            case 0 -> Code.of("for (int again = 0; again < 2; again++) {\n#\n}", loop).or(loop);
            case 1 -> Code.of("#\nsecond += sum;\n#", loop, loop).or(loop);
            default -> loop;
        };
    }

    private Code store(Scope scope, Type sum, String result, String bias) {
        scope.add("sum", sum, Scope.Access.READ_ONLY);
        return switch (dice.below(8)) {
            case 0 -> Code.of("# += sum + second;", result);
            case 1 -> Code.of("# = Math.max(0, sum + #) - second;", result, bias);
            case 2 -> Code.of("if (#) # = sum + second;", dice.oneOf("i >= j", "sum > 0", "(i + j) % 2 == 0"), result);
            case 3 -> Code.of("# = sum + second * #;", result, Expressions.of(scope, sum, 2));
            default -> Code.of("# = sum + second;", result);
        };
    }

    /** How the ids become a row and a column, with the range to match. */
    private Code mapping(Code body) {
        String batches = batched ? ", batches" : "";
        List<String> choice = switch (dice.below(batched ? 4 : 7)) {
            case 0 -> List.of("int i = x, j = y;\n#", "rows, columns" + batches);
            case 1 -> List.of("int i = y, j = x;\n#", "columns, rows" + batches);
            case 2 -> List.of("int i = x, j = y;\nif (i >= rows || j >= columns) return;\n#",
                    "(rows + 15) / 16 * 16, columns + 3" + batches);
            case 3 -> List.of("int i = y, j = x;\nif (i < rows && j < columns) {\n#\n}",
                    "columns + 1, rows + 7" + batches);
            case 4 -> List.of("int i = x / columns, j = x % columns;\n#", "rows * columns");
            case 5 -> List.of("int j = x / rows, i = x - j * rows;\nif (j < columns) {\n#\n}", "rows * columns + 5");
            default -> List.of("int i = x;\nfor (int j = 0; j < columns; j++) {\n#\n}", "rows");
        };
        return Code.of("public void item(int step, int x, int y, int z) {\n" + choice.get(0)
                + "\n}\npublic int[] sizes() { return new int[] {#}; }", body, choice.get(1));
    }

    private String sizes(boolean mayBeZero) {
        // The first is large enough for the tuned variants.
        List<Integer> sizes = List.of(dice.pick(SIZES.subList(7, SIZES.size())),
                mayBeZero && dice.percent(8) ? 0 : dice.pick(SIZES), dice.pick(SIZES.subList(0, 10)));
        return "new int[] {" + sizes.get(0) + ", " + sizes.get(1) + ", " + sizes.get(2) + "}[round]";
    }

    private String tame(Type type, String length) {
        return "(" + type + "[]) Data.tame(" + type + ".class, " + world.seed() + ", " + length + ")";
    }
}
