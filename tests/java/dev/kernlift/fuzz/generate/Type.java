package dev.kernlift.fuzz.generate;

import java.util.List;
import java.util.function.Function;

/** A Java type, with what the generator must know to keep its kernels free of races. Compared by identity. */
final class Type {
    /** Where code must stand to get at something. */
    enum Need { NOTHING, KERNEL, ITEM }

    static final Type BOOLEAN = primitive("boolean", "(%s ? 1 : 0)");
    static final Type BYTE = primitive("byte", "%s");
    static final Type SHORT = primitive("short", "%s");
    static final Type CHAR = primitive("char", "%s");
    static final Type INT = primitive("int", "%s");
    static final Type LONG = primitive("long", "%s");
    // These two conversions give every NaN the same bits.
    static final Type FLOAT = primitive("float", "Float.floatToIntBits(%s)");
    static final Type DOUBLE = primitive("double", "Double.doubleToLongBits(%s)");

    static final Type VOID = new Type("void");
    /** An int from 0 to 3, unless it is meant to fault. */
    static final Type INDEX = new Type("int");
    /** An int other than 0, unless it is meant to fault. */
    static final Type DIVISOR = new Type("int");

    static final List<Type> NUMBERS = List.of(BYTE, SHORT, CHAR, INT, LONG, FLOAT, DOUBLE);
    static final List<Type> PRIMITIVES = List.of(BOOLEAN, BYTE, SHORT, CHAR, INT, LONG, FLOAT, DOUBLE);
    /** The primitives, each as often as a kernel should use it. */
    static final List<Type> USUAL =
            List.of(INT, INT, INT, INT, INT, LONG, LONG, FLOAT, FLOAT, DOUBLE, DOUBLE, BOOLEAN, BYTE, SHORT, CHAR);

    final String name;
    Type parent;
    Type element;
    /** A kernel may change its values, so two work items must never share one. */
    boolean mutable;
    Need need = Need.NOTHING;
    /** How many producers there were when it became usable. A type holds only earlier ones, so nothing recurs. */
    int level;
    /** Formats a variable's name into an integer expression that shows its value, if that is not null. */
    String digest = "1";
    /** Makes a value on the host without faulting. Null where work items cannot share one. */
    Function<Scope, Code> hostValue;
    /** What may follow {@code case} in a switch over this type. */
    List<String> labels = List.of();

    Type(String name) {
        this.name = name;
    }

    private static Type primitive(String name, String digest) {
        Type type = new Type(name);
        type.digest = digest;
        type.hostValue = scope -> Code.of(Literals.of(type, scope.world.dice));
        return type;
    }

    static Type ofClass(Class<?> primitive) {
        return PRIMITIVES.stream().filter(type -> type.name.equals(primitive.getName())).findFirst().orElse(null);
    }

    boolean isPrimitive() {
        return PRIMITIVES.contains(this);
    }

    boolean isFloating() {
        return this == FLOAT || this == DOUBLE;
    }

    boolean isA(Type other) {
        return this == other || parent != null && parent.isA(other);
    }

    String digestOf(String variable) {
        String value = digest.formatted(variable);
        return isPrimitive() ? value : "(" + variable + " == null ? 0 : " + value + ")";
    }

    /** The name without type arguments, as an array's creation needs it. */
    String rawName() {
        return name.replaceAll("<.*>", "");
    }

    Code zero() {
        return Code.of("((#) #)", name, this == BOOLEAN ? "false" : isPrimitive() ? "0" : "null");
    }

    @Override
    public String toString() {
        return name;
    }
}
