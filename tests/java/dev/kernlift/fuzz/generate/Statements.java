package dev.kernlift.fuzz.generate;

import dev.kernlift.fuzz.generate.Scope.Access;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes statements. Each can complete normally as far as the compiler knows, and each loop ends. They fold what they
 * compute into the method's variable {@code h}.
 */
final class Statements {
    private static final List<String> CATCHABLE = List.of("ArithmeticException", "ArrayIndexOutOfBoundsException",
            "NullPointerException", "ClassCastException", "IllegalArgumentException", "IllegalStateException",
            "AssertionError", "Oops");

    private Statements() {}

    /** The inside of a method whose parameters are in the scope. */
    static Code methodBody(Scope scope, Type returnType, int depth, int statements) {
        scope.returnType = returnType;
        Code block = block(scope, depth, statements);
        return Code.of("long h = #;\n#\n#", scope.world.dice.below(100), block, returning(scope, true));
    }

    /** Adds the variables that it declares to the scope, and ends by folding them into {@code h}. */
    static Code block(Scope scope, int depth, int statements) {
        int before = scope.variables.size();
        List<Code> lines = new ArrayList<>();
        for (int i = 0; i < statements && (i == 0 || scope.operationsLeft() > 0); i++) {
            boolean nests = depth > 0 && scope.operationsLeft() > 0 && scope.world.dice.percent(45);
            lines.add((nests ? compound(scope, depth - 1) : simple(scope)).optional(Code.Role.DETAIL));
        }
        for (Scope.Variable variable : scope.variables.subList(before, scope.variables.size())) {
            lines.add(fold(variable.type().digestOf(variable.name())).optional(Code.Role.DETAIL));
        }
        return Code.lines(lines);
    }

    private static Code fold(Object value) {
        return Code.of("h = h * 31 + #;", value);
    }

    private static Code simple(Scope scope) {
        Dice dice = scope.world.dice;
        List<Scope.Variable> targets = scope.find(variable -> variable.access() == Access.ASSIGNABLE);
        List<Scope.Variable> references = targets.stream().filter(each -> !each.type().isPrimitive()).toList();
        int roll = dice.below(100);
        if (roll < 25 && !targets.isEmpty()) {
            Scope.Variable target = dice.pick(references.isEmpty() || dice.percent(50) ? targets : references);
            return Code.of("#;", Expressions.assignment(scope, target, 2));
        }
        Code effect = roll >= 25 && roll < 45 ? Expressions.effect(scope) : null;
        if (effect != null) {
            return Code.of("#;", effect);
        }
        if (roll >= 45 && roll < 55) {
            return scope.takesRisk() || scope.takesRisk() || scope.takesRisk() ? failure(scope) : jump(scope);
        }
        if (roll < 75 && !scope.labels.isEmpty() || roll < 62) {
            Type type = dice.pick(Type.USUAL);
            return fold(Code.of(type.digest.replace("%s", "#"), Expressions.of(scope, type, 3)));
        }
        Type type = scope.anyType(55);
        Code value = Expressions.of(scope, type, 2);
        boolean isFinal = dice.percent(25);
        String name = scope.add(dice.variableName(), type, isFinal ? Access.CAPTURABLE : Access.ASSIGNABLE);
        return Code.of("## # = #;", isFinal ? "final " : "", type, name, value);
    }

    private static Code jump(Scope scope) {
        Dice dice = scope.world.dice;
        if (scope.labels.isEmpty() || dice.percent(15)) {
            return Code.of("if (#) #", Expressions.seldom(scope), returning(scope, false));
        }
        Scope.Label label = dice.pick(scope.labels);
        String keyword = label.isLoop() && dice.percent(50) ? "continue" : "break";
        String target = label.isLoop() && dice.percent(50) ? "" : " " + label.name();
        return Code.of("if (#) ##;", Expressions.of(scope, Type.BOOLEAN, 1), keyword, target);
    }

    private static Code returning(Scope scope, boolean isLast) {
        Type type = scope.returnType;
        if (type == Type.VOID) {
            return Code.of(isLast ? "" : "return;");
        }
        Code value = Expressions.of(scope, type, 2);
        if (type == Type.LONG || type == Type.INT) {
            return Code.of("return (#) h + #;", type, value);
        }
        return Code.of("return (h & 2) == 0 ? # : #;", value, Expressions.of(scope, type, 1));
    }

    private static Code failure(Scope scope) {
        Dice dice = scope.world.dice;
        Code condition = Expressions.seldom(scope);
        Code message = Code.of(dice.oneOf("\"bad \" + #", "# + \" is \\\"bad\\\" */ %d\"", "\"at \" + h + ':' + #"),
                Expressions.of(scope, dice.pick(Type.USUAL), 1));
        return switch (dice.below(6)) {
            case 0 -> Code.of("assert !(#);", condition);
            case 1 -> Code.of("assert !(#) : #;", condition, message);
            case 2 -> Code.of("if (#) throw new IllegalStateException(#);", condition, dice.oneOf("", "\"plain\""));
            case 3 -> Code.of("if (#) throw new Oops(#);", condition, Expressions.of(scope, Type.INT, 1));
            default -> Code.of("if (#) throw new IllegalArgumentException(#);", condition, message);
        };
    }

    private static Code compound(Scope scope, int depth) {
        Dice dice = scope.world.dice;
        scope.spend(2);
        int roll = dice.below(100);
        if (roll < 35) {
            return loop(scope, depth);
        }
        if (roll < 47) {
            return Switches.statement(scope, depth);
        }
        if (roll < 67 && scope.world.has(Feature.TRY)) {
            return attempt(scope, depth);
        }
        Scope inner = scope.nested();
        if (roll < 72) {
            String label = dice.name("block");
            inner.labels.add(new Scope.Label(label, false));
            return Code.of("#: {\n#\n}", label, block(inner, depth, 3));
        }
        Type pattern =
                scope.world.anyType(30, each -> each.parent != null && each.element == null && scope.canMake(each));
        Code condition = pattern.isPrimitive() ? Expressions.of(scope, Type.BOOLEAN, 2)
                : Code.of("(Object) # instanceof # #", Expressions.of(scope, pattern.parent, 1), pattern,
                        inner.add(dice.variableName(), pattern, Access.CAPTURABLE));
        Code then = block(inner, depth, 2);
        Code otherwise = Code.of(" else {\n#\n}", block(scope.nested(), depth, 1)).optional(Code.Role.DETAIL);
        return Code.of("if (#) {\n#\n}#", condition, then, dice.percent(50) ? otherwise : "").or(then);
    }

    private static Code loop(Scope scope, int depth) {
        Dice dice = scope.world.dice;
        Scope inner = scope.nested();
        String label = dice.name("loop");
        inner.labels.add(new Scope.Label(label, true));
        Type array = scope.world.anyType(30, type -> type.element != null && scope.canMake(type));
        if (array.element != null) {
            Code values = Expressions.of(scope, array, 1);
            String name = inner.add(dice.variableName(), array.element, Access.CAPTURABLE);
            return Code.of("#: for (# # : #) {\n#\n}", label, array.element, name, values, block(inner, depth, 2));
        }
        Object trips =
                dice.percent(35) ? dice.between(1, 5) : Code.of("(# & 3) + 1", Expressions.of(scope, Type.INT, 1));
        Code more = Expressions.of(scope, Type.BOOLEAN, 1);
        String k = inner.add(dice.name("k"), Type.INT, Access.READ_ONLY);
        Code body = block(inner, depth, 3);
        return switch (dice.below(6)) {
            case 0 -> Code.of("#: for (int # = #; # >= 0; # -= 2) {\n#\n}", label, k, trips, k, k, body);
            case 1 -> Code.of("int # = 0;\n#: while (#++ < # && (# < 2 || #)) {\n#\n}", k, label, k, trips, k, more,
                    body);
            case 2 -> Code.of("int # = 0;\n#: do {\n#\n} while (++# < #);", k, label, body, k, trips);
            case 3 -> Code.of("int # = 0;\n#: for (;;) {\nif (#++ >= #) break;\n#\n}", k, label, k, trips, body);
            default -> Code.of("#: for (int # = 0; # < #; #++) {\n#\n}", label, k, k, trips, k, body);
        };
    }

    private static Code attempt(Scope scope, int depth) {
        Dice dice = scope.world.dice;
        Scope inner = scope.nested();
        inner.risk = 35;
        Code body = block(inner, depth, 3);
        List<Code> clauses = new ArrayList<>();
        List<String> classes = new ArrayList<>(CATCHABLE);
        for (int count = dice.below(3); count > 0; count--) {
            String caught = classes.remove(dice.below(classes.size()));
            clauses.add(handler(scope, dice.percent(70) ? caught : caught + " | " + classes.remove(0)));
        }
        if (dice.percent(scope.world.has(Feature.FAULTS) ? 70 : 100)) {
            clauses.add(handler(scope, dice.oneOf("RuntimeException", "Exception", "Throwable")));
        }
        if (clauses.isEmpty() || dice.percent(35)) {
            clauses.add(Code.of(" finally {\n#\n}", block(scope.nested(), 0, 1)).optional(Code.Role.DETAIL));
        }
        return Code.of("try {\n#\n}#", body, Code.join("", clauses)).or(body);
    }

    private static Code handler(Scope scope, String caught) {
        Dice dice = scope.world.dice;
        String name = dice.name("e");
        Scope inner = scope.nested();
        inner.add("((Object) " + name + " instanceof " + dice.pick(CATCHABLE) + ")", Type.BOOLEAN, Access.READ_ONLY);
        Code rethrow = Code.of("if (#) throw #;", Expressions.seldom(scope), name).optional(Code.Role.DETAIL);
        return Code.of(" catch (# #) {\nh += #;\n#\n#\n}", caught, name, dice.below(1000), block(inner, 0, 1),
                dice.percent(20) ? rethrow : "").optional(Code.Role.DETAIL);
    }
}
