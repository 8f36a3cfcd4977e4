package dev.kernlift.fuzz.generate;

import java.util.ArrayList;
import java.util.List;

/** Writes switches of every kind: dense and sparse, with arrows and with fall-through, as values and as statements. */
final class Switches {
    private record Head(Code selector, List<String> cases) {}

    private Switches() {}

    static Code expression(Scope scope, Type type, int depth) {
        Head head = head(scope);
        boolean arrows = scope.world.dice.percent(70);
        List<Code> arms = new ArrayList<>();
        for (String label : head.cases) {
            Code arm = Code.of(arrows ? "# -> #;" : "#: yield ((#));", label, Expressions.of(scope, type, depth));
            arms.add(label.equals("default") ? arm : arm.optional(Code.Role.DETAIL));
        }
        return Code.of("((#) (switch (#) {\n#\n}))", type, head.selector, Code.lines(arms));
    }

    static Code statement(Scope scope, int depth) {
        Dice dice = scope.world.dice;
        Head head = head(scope);
        boolean arrows = dice.percent(40);
        List<Code> arms = new ArrayList<>();
        for (String label : head.cases) {
            if (!label.equals("default") || dice.percent(70)) {
                String template = arrows ? "# -> {\n#\n}" : dice.percent(65) ? "#: {\n#\nbreak;\n}" : "#: {\n#\n}";
                arms.add(Code.of(template, label, Statements.block(scope.nested(), depth, 1))
                        .optional(Code.Role.DETAIL));
            }
        }
        return Code.of("switch (#) {\n#\n}", head.selector, Code.lines(arms));
    }

    private static Head head(Scope scope) {
        Dice dice = scope.world.dice;
        scope.spend(3);
        Type type = scope.world.anyType(50, each -> scope.canMake(each) && !each.labels.isEmpty());
        List<String> labels = new ArrayList<>(type.labels);
        Code selector;
        if (!labels.isEmpty()) {
            selector = Expressions.of(scope, type, 1);
        } else {
            int step = dice.pick(List.of(1, 1, 1, 1000, -7, 1 << 29));
            int first = dice.pick(List.of(0, 0, -3, 'a' + 0, Integer.MAX_VALUE - 2));
            for (int i = 0; i < 6; i++) {
                labels.add(Integer.toString(first + i * step));
            }
            String cast = first == 'a' && step == 1 ? dice.oneOf("(char) ", "(byte) ", "(short) ") : "";
            selector = Code.of("#((# & 7) * # + #)", cast, Expressions.of(scope, Type.INT, 1), step, first);
        }
        List<String> cases = new ArrayList<>();
        for (int count = dice.between(1, 4); count > 0 && !labels.isEmpty(); count--) {
            String label = "case " + labels.remove(dice.below(labels.size()));
            cases.add(labels.isEmpty() || dice.percent(75) ? label : label + ", " + labels.remove(0));
        }
        cases.add(dice.below(cases.size() + 1), "default");
        return new Head(selector, cases);
    }
}
