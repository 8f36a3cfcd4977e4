package com.aparapi.internal.opencl;

import com.aparapi.opencl.OpenCL;
import dev.kernlift.internal.launch.HandWrittenProgram.Argument;
import dev.kernlift.internal.launch.HandWrittenProgram.Declaration;
import dev.kernlift.internal.launch.HandWrittenProgram.Kind;
import java.lang.annotation.Annotation;
import java.lang.reflect.Array;
import java.lang.reflect.Parameter;
import java.util.Map;

/** One annotated parameter of a bound method. */
final class BoundParameter {
    private static final Map<Class<?>, String> C_TYPES = Map.of(byte.class, "char", short.class, "short",
            char.class, "ushort", int.class, "int", long.class, "long", float.class, "float", double.class, "double");
    private static final Map<String, Integer> SIZES =
            Map.of("char", 1, "short", 2, "int", 4, "long", 8, "half", 2, "float", 4, "double", 8);

    private final Class<?> type;
    private final String name;
    private final String space;
    private final Kind kind;

    private BoundParameter(Parameter parameter, String name, String space, Kind kind) {
        this.type = parameter.getType();
        this.name = name;
        this.space = space;
        this.kind = kind;
    }

    /** Null if no annotation names the parameter. */
    static BoundParameter of(Parameter parameter) {
        for (Annotation mark : parameter.getAnnotations()) {
            if (mark instanceof OpenCL.Arg) {
                return new BoundParameter(parameter, ((OpenCL.Arg) mark).value(), "private", Kind.SCALAR);
            } else if (mark instanceof OpenCL.Local) {
                return new BoundParameter(parameter, ((OpenCL.Local) mark).value(), "local", Kind.LOCAL);
            } else if (mark instanceof OpenCL.Constant) {
                return new BoundParameter(parameter, ((OpenCL.Constant) mark).value(), "constant", Kind.INPUT);
            } else if (mark instanceof OpenCL.GlobalReadOnly) {
                return new BoundParameter(parameter, ((OpenCL.GlobalReadOnly) mark).value(), "global", Kind.INPUT);
            } else if (mark instanceof OpenCL.GlobalWriteOnly) {
                return new BoundParameter(parameter, ((OpenCL.GlobalWriteOnly) mark).value(), "global", Kind.OUTPUT);
            } else if (mark instanceof OpenCL.GlobalReadWrite) {
                return new BoundParameter(parameter, ((OpenCL.GlobalReadWrite) mark).value(), "global", Kind.OUTPUT);
            }
        }
        return null;
    }

    String name() {
        return name;
    }

    /** What is wrong with the parameter's type, or null. */
    String fault() {
        if (elementType() == null) {
            return "has the type " + type.getSimpleName() + ", which cannot go to a device";
        }
        return type.isArray() && kind == Kind.SCALAR ? "is an array, but @Arg is for scalars" : null;
    }

    /** Its declaration in OpenCL C. Programs also mark scalars with the annotations for arrays. */
    String declaration() {
        return (type.isArray() ? "__" + space + " " + elementType() + "* " : elementType() + " ") + name;
    }

    /** Whether it can be passed for a kernel's parameter. A type that the source defines is taken on trust. */
    boolean suits(Declaration declared) {
        if (declared.type.isEmpty()) {
            return true;
        }
        if (type.isArray() == "private".equals(declared.space)
                || type.isArray() && (kind == Kind.LOCAL) != "local".equals(declared.space)) {
            return false;
        }
        String theirs = baseOf(declared.type);
        String ours = baseOf(elementType());
        if (!SIZES.containsKey(theirs)) {
            return true;
        }
        if (!type.isArray()) {
            return theirs.equals(ours) && !declared.type.matches(".*\\d");
        }
        // Bytes serve as raw memory, an int as a pixel's four chars, and a short as a half.
        return theirs.equals(ours) || "char".equals(ours)
                || !isFloating(ours) && !isFloating(theirs) && SIZES.get(theirs) <= SIZES.get(ours);
    }

    Argument argument(Object value) {
        int size = SIZES.get(baseOf(elementType()));
        if (!type.isArray()) {
            return new Argument(Kind.SCALAR, name, size, bitsOf(value), null);
        }
        if (value == null) {
            throw new NullPointerException("the argument " + name + " is null");
        }
        return new Argument(kind, name, (long) size * Array.getLength(value), 0, kind == Kind.LOCAL ? null : value);
    }

    private String elementType() {
        return C_TYPES.get(type.isArray() ? type.getComponentType() : type);
    }

    /** {@code int} for {@code uint4*}. */
    private static String baseOf(String cType) {
        return cType.replaceAll("^(unsigned |u)|(2|3|4|8|16)?\\s*\\*?$", "");
    }

    private static boolean isFloating(String base) {
        return "float".equals(base) || "double".equals(base);
    }

    private static long bitsOf(Object scalar) {
        if (scalar instanceof Float) {
            return Float.floatToRawIntBits((Float) scalar);
        }
        if (scalar instanceof Double) {
            return Double.doubleToRawLongBits((Double) scalar);
        }
        return scalar instanceof Character ? (Character) scalar : ((Number) scalar).longValue();
    }
}
