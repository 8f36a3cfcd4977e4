package dev.kernlift.fuzz.generate;

import static dev.kernlift.fuzz.generate.Type.BOOLEAN;
import static dev.kernlift.fuzz.generate.Type.DOUBLE;
import static dev.kernlift.fuzz.generate.Type.FLOAT;
import static dev.kernlift.fuzz.generate.Type.INT;
import static dev.kernlift.fuzz.generate.Type.LONG;

import dev.kernlift.fuzz.generate.Type.Need;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Declares a kernel's methods and functional types. */
final class Functions {
    private static final int LAMBDA_COST = 10;

    /** A functional interface, with references to library methods that fit it. */
    private record Shape(String name, String method, Type result, List<Type> parameters, List<String> references) {}

    private final World world;
    private final Dice dice;
    private final List<Shape> unusedShapes = new ArrayList<>(List.of(
            new Shape("IntUnaryOperator", "applyAsInt", INT, List.of(INT), List.of("Math::abs", "Integer::reverse")),
            new Shape("IntBinaryOperator", "applyAsInt", INT, List.of(INT, INT), List.of("Math::max", "Integer::sum")),
            new Shape("LongToIntFunction", "applyAsInt", INT, List.of(LONG), List.of("Long::bitCount")),
            new Shape("DoubleUnaryOperator", "applyAsDouble", DOUBLE, List.of(DOUBLE), List.of("Math::sqrt")),
            new Shape("IntPredicate", "test", BOOLEAN, List.of(INT), List.of()),
            new Shape("Function<Integer, Float>", "apply", FLOAT, List.of(INT), List.of("Integer::floatValue"))));

    Functions(World world) {
        this.world = world;
        dice = world.dice;
    }

    /** A method of the kernel, or several that share a name. */
    void addMethods() {
        String name = dice.name("call");
        Need place = dice.percent(50) ? Need.KERNEL : Need.NOTHING;
        // With several parameters each, neither of two overloads need be the more specific.
        List<Object> distinctions = new ArrayList<>();
        for (int count = dice.between(1, 2); count > 0; count--) {
            Signature method = new Signature(world, name, place, 15);
            Object distinction = method.parameters.size() > 1 ? method.parameters.size() : method.parameters.get(0);
            if (!distinctions.contains(distinction)) {
                distinctions.add(distinction);
                world.declare(method.define(place == Need.KERNEL ? dice.oneOf("", "private ") : "static ", place,
                        List.of()));
                method.offer(null).needing(place);
                method.offer(null).needing(place);
            }
        }
    }

    void addTailRecursion() {
        String name = dice.name("recur");
        Type type = world.anyType(30, each -> each.need == Need.NOTHING);
        Scope scope = new Scope(world, Need.NOTHING, 8);
        scope.add("left", INT, Scope.Access.CAPTURABLE);
        scope.add("value", type, Scope.Access.CAPTURABLE);
        String body = dice.oneOf("if (left <= 0) return value;\nreturn #(left - 1, #);",
                "return left <= 0 ? value : #(left - 1, #);");
        world.declare(Code.of("static # #(int left, # value) {\n" + body + "\n}", type, name, type, name,
                Expressions.of(scope, type, 2)));
        world.offer(type, name + "(# & 3, #)", INT, type).costing(LAMBDA_COST);
    }

    void addGenericMethod() {
        String name = dice.name("either");
        world.declare(Code.of("static <T> T #(boolean first, T a, T b) { return first ? a : b; }", name));
        for (Type type : world.types) {
            if (dice.percent(40)) {
                world.offer(type, "((" + type + ") " + name + "(#, #, #))", BOOLEAN, type, type);
            }
        }
    }

    void addFunctionalType() {
        Shape shape = dice.percent(65) ? unusedShapes.remove(dice.below(unusedShapes.size())) : declareShape();
        Type type = new Type(shape.name);
        int levelOfBodies = world.producers.size();
        List<String> references = new ArrayList<>(shape.references);
        String target = dice.name("target");
        Scope scope = new Scope(world, Need.NOTHING, 8);
        List<String> parameters = shape.parameters.stream()
                .map(each -> each + " " + scope.add(dice.name("p"), each, Scope.Access.CAPTURABLE)).toList();
        world.declare(Code.of("static final class Of# {\nstatic # #(#) {\nreturn #;\n}\n}", target, shape.result,
                target,
                String.join(", ", parameters), Expressions.of(scope, shape.result, 2)));
        references.add("Of" + target + "::" + target);
        type.hostValue = place -> Code.of("((#) #)", type,
                dice.percent(25) ? dice.pick(references) : lambda(shape, place.lambda(levelOfBodies)));
        world.offer(new Producer(type, Producer.Group.PROGRAM, List.of(), (place, none) -> type.hostValue.apply(place)))
                .costing(4).asSource();
        world.publish(type);
        String holes = String.join(", ", Collections.nCopies(shape.parameters.size(), "#"));
        List<Type> operands = new ArrayList<>(shape.parameters);
        operands.add(0, type);
        for (int i = 0; i < 3; i++) {
            world.offer(Producer.Group.PROGRAM, shape.result,
                    "((" + shape.result + ") #." + shape.method + "(" + holes + "))", operands).costing(LAMBDA_COST);
        }
    }

    private Shape declareShape() {
        Type result = world.anyType(30, type -> type.need == Need.NOTHING);
        Type parameter = world.anyType(30, type -> type.need == Need.NOTHING);
        String name = dice.name("Fn");
        world.declare(Code.of("interface ## { # call(# a); }", name, dice.oneOf("", " extends java.io.Serializable"),
                result, parameter));
        return new Shape(name, "call", result, List.of(parameter), List.of());
    }

    private Code lambda(Shape shape, Scope scope) {
        List<String> names = new ArrayList<>();
        for (Type parameter : shape.parameters) {
            names.add(dice.name("a"));
            // The cast unboxes the parameter of a generic interface.
            scope.add("((" + parameter + ") " + names.get(names.size() - 1) + ")", parameter, Scope.Access.CAPTURABLE);
        }
        return Code.of("(#) -> #", String.join(", ", names), Expressions.of(scope, shape.result, 2));
    }
}
