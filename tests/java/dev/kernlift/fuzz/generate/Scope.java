package dev.kernlift.fuzz.generate;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** What the code at one place may use. */
final class Scope {
    enum Access { ASSIGNABLE, READ_ONLY, CAPTURABLE }

    /** A variable, or any other expression that may be repeated at will. */
    record Variable(String name, Type type, Access access) {}

    /** An enclosing statement that can be left by name. */
    record Label(String name, boolean isLoop) {}

    /** The operations that one method may still use, callees included. */
    private static final class Budget {
        int left;
    }

    final World world;
    final Type.Need place;
    final List<Variable> variables = new ArrayList<>();
    final List<Label> labels = new ArrayList<>();
    /** How many of the world's producers exist for this code. Calls go only to earlier code, so none recurs. */
    int level;
    Type returnType = Type.VOID;
    /** How often in a hundred an operation that could fault is left unguarded. */
    int risk;
    private Budget budget = new Budget();

    Scope(World world, Type.Need place, int operations) {
        this.world = world;
        this.place = place;
        level = world.producers.size();
        risk = world.has(Feature.FAULTS) ? 8 : 0;
        budget.left = operations;
    }

    Scope nested() {
        Scope inner = new Scope(world, place, 0);
        inner.variables.addAll(variables);
        inner.labels.addAll(labels);
        inner.level = level;
        inner.returnType = returnType;
        inner.risk = risk;
        inner.budget = budget;
        return inner;
    }

    /** The scope of a lambda's body, which sees only what came before the lambda's type. */
    Scope lambda(int levelOfBody) {
        Scope inner = new Scope(world, place == Type.Need.ITEM ? Type.Need.KERNEL : place, 8);
        inner.level = levelOfBody;
        inner.variables.addAll(find(each -> each.access == Access.CAPTURABLE && each.type.level <= levelOfBody));
        return inner;
    }

    String add(String name, Type type, Access access) {
        variables.add(new Variable(name, type, access));
        return name;
    }

    List<Variable> find(Predicate<Variable> test) {
        return variables.stream().filter(test).toList();
    }

    List<Variable> variablesOf(Type type) {
        return find(variable -> variable.type.isA(type));
    }

    List<Producer> producers(Predicate<Producer> test) {
        return world.producers.subList(0, level).stream().filter(test)
                .filter(each -> reaches(each.need) && each.operands.stream().allMatch(this::canMake)).toList();
    }

    boolean canMake(Type type) {
        return type.level <= level && (reaches(type.need) || !variablesOf(type).isEmpty());
    }

    Type anyType(int percentOfReferences) {
        return world.anyType(percentOfReferences, this::canMake);
    }

    boolean reaches(Type.Need need) {
        return need.compareTo(place) <= 0;
    }

    boolean takesRisk() {
        return world.dice.percent(risk);
    }

    int operationsLeft() {
        return budget.left;
    }

    void spend(int operations) {
        budget.left -= operations;
    }
}
