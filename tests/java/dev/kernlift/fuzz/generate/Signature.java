package dev.kernlift.fuzz.generate;

import dev.kernlift.fuzz.generate.Scope.Access;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/** A method's name and types. It can be given any number of bodies, and then offered to later code. */
final class Signature {
    private static final int OPERATIONS = 14;

    final String name;
    final Type result;
    final List<Type> parameters = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    private final World world;
    private int cost = 1;

    /** Draws types that code in the given place can make. */
    Signature(World world, String name, Type.Need place, int percentVoid) {
        this.world = world;
        this.name = name;
        Predicate<Type> usable = type -> type.need.compareTo(place) <= 0;
        result = world.dice.percent(percentVoid) ? Type.VOID : world.anyType(35, usable);
        for (int count = world.dice.between(1, 3); count > 0; count--) {
            parameters.add(parameters.isEmpty() ? world.dice.pick(Type.USUAL) : world.anyType(50, type -> true));
            names.add(world.dice.name("p"));
        }
    }

    Code header() {
        List<String> declared = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            declared.add(parameters.get(i) + " " + names.get(i));
        }
        return Code.of("# #(#)", result, name, String.join(", ", declared));
    }

    /** The call that an overriding method makes to hand its own arguments on. */
    String superCall() {
        return "super." + name + "(" + String.join(", ", names) + ")";
    }

    /** Writes a body that may use the given fields and expressions beside its parameters. */
    Code define(String modifiers, Type.Need place, List<Scope.Variable> context) {
        Scope scope = new Scope(world, place, OPERATIONS);
        scope.variables.addAll(context);
        for (int i = 0; i < names.size(); i++) {
            scope.add(names.get(i), parameters.get(i), Access.ASSIGNABLE);
        }
        List<Scope.Variable> fields = context.stream().filter(each -> each.access() == Access.ASSIGNABLE).toList();
        Object store = fields.isEmpty() ? "" : Code.of("#;", Expressions.assignment(scope, world.dice.pick(fields), 1));
        Code body = Statements.methodBody(scope, result, 1, world.dice.between(1, 3));
        cost += OPERATIONS - scope.operationsLeft();
        return Code.of("## {\n#\n#\n}", modifiers, header(), store, body);
    }

    /** Lets later code call it: on a receiver of the given type, or with null on none. */
    Producer offer(Type receiver) {
        List<Type> operands = new ArrayList<>(parameters);
        if (receiver != null) {
            operands.add(0, receiver);
        }
        String call = name + "(" + String.join(", ", Collections.nCopies(parameters.size(), "#")) + ")";
        return world.offer(Producer.Group.PROGRAM, result, receiver == null ? call : "#." + call, operands)
                .costing(cost);
    }
}
