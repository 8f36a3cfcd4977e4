package dev.kernlift.fuzz.generate;

import java.util.ArrayList;
import java.util.List;

/** Writes expressions. Each is safe to use as an operand, and a primitive one has exactly the type asked for. */
final class Expressions {
    private Expressions() {}

    static Code of(Scope scope, Type type, int depth) {
        if (type == Type.INDEX || type == Type.DIVISOR) {
            Dice dice = scope.world.dice;
            String guarded = type == Type.INDEX ? "(# & 3)" : dice.oneOf("(# | 1)", "(# | -8)", "((# & 7) + 1)");
            String bare = type == Type.INDEX ? dice.oneOf("(# & 7)", "(# % 5)", "((# & 15) - 1)") : "(# % 4)";
            return Code.of(scope.takesRisk() ? bare : guarded, of(scope, Type.INT, depth));
        }
        Code code = depth > 0 && scope.operationsLeft() > 0 ? compound(scope, type, depth) : leaf(scope, type);
        return type.isPrimitive() ? code.or(type.zero()) : code;
    }

    /** A condition that holds for few values. */
    static Code seldom(Scope scope) {
        return Code.of("(# & #) == #", of(scope, Type.INT, 1), scope.risk > 10 ? 3 : 31, scope.world.dice.below(4));
    }

    /** A call or an assignment, or null if there is none. */
    static Code effect(Scope scope) {
        List<Producer> choices = affordable(scope, Type.VOID);
        return choices.isEmpty() ? null : apply(scope, scope.world.dice.pick(choices), 2);
    }

    /** An assignment of any kind to the variable, without brackets. */
    static Code assignment(Scope scope, Scope.Variable target, int depth) {
        Dice dice = scope.world.dice;
        Type type = target.type();
        scope.spend(1);
        if (!type.isPrimitive() || dice.percent(30)) {
            return Code.of("# = #", target.name(), of(scope, type, depth));
        }
        if (type == Type.BOOLEAN) {
            return Code.of("# #= #", target.name(), dice.oneOf("&", "|", "^"), of(scope, type, depth));
        }
        if (dice.percent(20)) {
            return Code.of(dice.oneOf("#++", "#--", "++#", "--#"), target.name());
        }
        if (type.isFloating() || dice.percent(50)) {
            Type operand = dice.percent(70) ? type : dice.pick(Type.NUMBERS);
            return Code.of("# #= #", target.name(), dice.oneOf("+", "+", "-", "*"), of(scope, operand, depth));
        }
        String operator = dice.oneOf("&", "|", "^", "<<", ">>", ">>>", "/", "%");
        Type operand = "/%".contains(operator) ? Type.DIVISOR : type;
        return Code.of("# #= #", target.name(), operator, of(scope, operand, depth));
    }

    private static Code compound(Scope scope, Type type, int depth) {
        Dice dice = scope.world.dice;
        List<Scope.Variable> targets =
                scope.find(each -> each.type() == type && each.access() == Scope.Access.ASSIGNABLE);
        if (!targets.isEmpty() && dice.percent(4)) {
            return Code.of("(#)", assignment(scope, dice.pick(targets), depth - 1));
        }
        if (dice.percent(3)) {
            return Switches.expression(scope, type, depth - 1);
        }
        int roll = dice.below(100);
        Producer.Group group = roll < 40 ? Producer.Group.OPERATOR
                : roll < 55 ? Producer.Group.LIBRARY : Producer.Group.PROGRAM;
        List<Producer> all = affordable(scope, type);
        List<Producer> ofGroup = all.stream().filter(producer -> producer.group == group).toList();
        if (all.isEmpty() || dice.percent(type.isPrimitive() ? 8 : 35)) {
            return leaf(scope, type);
        }
        return apply(scope, dice.pick(ofGroup.isEmpty() ? all : ofGroup), depth - 1);
    }

    private static List<Producer> affordable(Scope scope, Type type) {
        boolean daring = scope.takesRisk() || scope.takesRisk();
        return scope.producers(each -> each.type.isA(type) && each.cost <= scope.operationsLeft()
                && (daring || !each.risky));
    }

    private static Code leaf(Scope scope, Type type) {
        Dice dice = scope.world.dice;
        List<Scope.Variable> variables = scope.variablesOf(type);
        List<Producer> sources = scope.producers(producer -> producer.source && producer.type.isA(type));
        if (!variables.isEmpty() && (dice.percent(75) || sources.isEmpty() && !type.isPrimitive())) {
            return Code.of(dice.pick(variables).name());
        }
        if (!sources.isEmpty() && (!type.isPrimitive() || dice.percent(30))) {
            return apply(scope, dice.pick(sources), 0);
        }
        List<Scope.Variable> numbers = scope.find(variable -> Type.NUMBERS.contains(variable.type()));
        if (variables.isEmpty() && !numbers.isEmpty() && type.isPrimitive() && dice.percent(70)) {
            String number = dice.pick(numbers).name();
            return type == Type.BOOLEAN ? Code.of("(# > 2)", number) : Code.of("((#) #)", type, number);
        }
        return Code.of(Literals.of(type, dice));
    }

    private static Code apply(Scope scope, Producer producer, int depth) {
        scope.spend(producer.cost);
        List<Code> values = new ArrayList<>();
        List<Code> ofSameType = new ArrayList<>();
        for (Type operand : producer.operands) {
            Code value = of(scope, operand, depth);
            values.add(value);
            if (operand == producer.type) {
                ofSameType.add(value);
            }
        }
        Code code = producer.writer.apply(scope, values.toArray());
        ofSameType.forEach(code::or);
        return code;
    }
}
