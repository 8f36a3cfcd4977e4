package dev.kernlift.fuzz.generate;

import static dev.kernlift.fuzz.generate.Type.BOOLEAN;
import static dev.kernlift.fuzz.generate.Type.DIVISOR;
import static dev.kernlift.fuzz.generate.Type.DOUBLE;
import static dev.kernlift.fuzz.generate.Type.FLOAT;
import static dev.kernlift.fuzz.generate.Type.INT;
import static dev.kernlift.fuzz.generate.Type.LONG;

import com.aparapi.Kernel;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Offers Java's operators, and the library methods whose results Java specifies to the bit. */
final class Operators {
    private static final Set<String> EXACT = Set.of("abs", "min", "max", "sqrt", "floor", "ceil", "rint", "round",
            "signum", "fma", "ulp", "nextUp", "nextDown", "nextAfter", "getExponent", "scalb", "IEEEremainder",
            "multiplyFull", "multiplyHigh", "bitCount", "highestOneBit", "lowestOneBit", "numberOfLeadingZeros",
            "numberOfTrailingZeros", "reverse", "reverseBytes", "rotateLeft", "rotateRight", "compare",
            "compareUnsigned", "toUnsignedLong", "hashCode", "sum", "isNaN", "isInfinite", "isFinite",
            "floatToIntBits", "intBitsToFloat", "doubleToLongBits", "longBitsToDouble");
    private static final Set<String> DIVIDING = Set.of("floorDiv", "floorMod", "divideUnsigned", "remainderUnsigned");
    private static final Set<String> OVERFLOWING = Set.of("addExact", "subtractExact", "multiplyExact", "negateExact",
            "incrementExact", "decrementExact", "toIntExact", "absExact");
    private static final Set<String> OF_KERNEL =
            Set.of("abs", "min", "max", "sqrt", "floor", "ceil", "rint", "round", "popcount", "clz");
    private static final List<Method> METHODS = Stream
            .of(Math.class, StrictMath.class, Integer.class, Long.class, Float.class, Double.class, Kernel.class)
            .flatMap(owner -> Arrays.stream(owner.getDeclaredMethods()))
            .filter(method -> method.getParameterCount() > 0 && Type.ofClass(method.getReturnType()) != null)
            .filter(method -> Arrays.stream(method.getParameterTypes()).allMatch(Class::isPrimitive))
            .sorted(Comparator.comparing(Method::toString))
            .toList();

    private Operators() {}

    static void offer(World world) {
        for (Type type : List.of(INT, LONG, FLOAT, DOUBLE)) {
            binary(world, type, type, type, "+", "+", "-", "*");
            binary(world, BOOLEAN, type, type, "<", "<=", ">", ">=", "==", "!=");
            operator(world, type, "(-#)", type);
            if (type.isFloating()) {
                binary(world, type, type, type, "/", "%");
                binary(world, type, type, world.dice.pick(List.of(INT, LONG, FLOAT)), "+", "*");
            } else {
                binary(world, type, type, type, "&", "|", "^");
                binary(world, type, type, DIVISOR, "/", "%");
                binary(world, type, type, world.dice.pick(List.of(INT, INT, LONG)), "<<", ">>", ">>>");
                operator(world, type, "(~#)", type);
                operator(world, type, "(# / (# | 1))", type, type);
                operator(world, type, "(# " + world.dice.oneOf("/", "%") + world.dice.oneOf(" 8)", " 7)", " -1)"),
                        type);
            }
        }
        binary(world, BOOLEAN, BOOLEAN, BOOLEAN, "&&", "&&", "&&", "||", "||", "||", "&", "|", "^", "==");
        operator(world, BOOLEAN, "(!#)", BOOLEAN);
        for (Type type : Type.PRIMITIVES) {
            operator(world, type, "(# ? # : #)", BOOLEAN, type, type);
        }
        for (Type to : Type.NUMBERS) {
            for (Type from : Type.NUMBERS) {
                if (from != to && (from == INT || world.dice.percent(60))) {
                    operator(world, to, "((" + to + ") #)", from);
                }
            }
        }
        if (world.has(Feature.LIBRARY)) {
            offerLibrary(world);
        }
    }

    private static void binary(World world, Type result, Type left, Type right, String... operators) {
        for (String operator : operators) {
            operator(world, result, "(# " + operator + " #)", left, right);
        }
    }

    private static void operator(World world, Type result, String template, Type... operands) {
        world.offer(Producer.Group.OPERATOR, result, template, List.of(operands));
    }

    private static void offerLibrary(World world) {
        for (Method method : METHODS) {
            String name = method.getName();
            boolean ofKernel = method.getDeclaringClass() == Kernel.class;
            if (ofKernel ? OF_KERNEL.contains(name)
                    : EXACT.contains(name) || DIVIDING.contains(name) || OVERFLOWING.contains(name)) {
                List<Type> operands =
                        new ArrayList<>(Arrays.stream(method.getParameterTypes()).map(Type::ofClass).toList());
                List<String> holes = new ArrayList<>(Collections.nCopies(operands.size(), "#"));
                if (DIVIDING.contains(name)) {
                    holes.set(1, "(" + operands.set(1, DIVISOR) + ") #");
                }
                String call = (ofKernel ? "" : method.getDeclaringClass().getSimpleName() + ".") + name;
                world.offer(Producer.Group.LIBRARY, Type.ofClass(method.getReturnType()),
                        call + "(" + String.join(", ", holes) + ")", operands)
                        .costing(3).risky(OVERFLOWING.contains(name))
                        .needing(ofKernel ? Type.Need.KERNEL : Type.Need.NOTHING);
            }
        }
        // Math's would show the sign of a NaN, which Java leaves open.
        for (Type type : List.of(FLOAT, DOUBLE)) {
            world.offer(Producer.Group.LIBRARY, type, "StrictMath.copySign(#, #)", List.of(type, type));
            world.offer(Producer.Group.LIBRARY, type, "Math.copySign(#, (" + type + ") #)", List.of(type, INT));
        }
    }
}
