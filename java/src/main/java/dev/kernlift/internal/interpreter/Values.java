package dev.kernlift.internal.interpreter;

import java.lang.invoke.MethodType;

/**
 * Converts between Java's values and the 64 bits in which a frame holds a primitive: integers as Java widens them,
 * booleans as 0 or 1, and floats and doubles as their raw bits.
 */
final class Values {
    private Values() {
    }

    /** The descriptor's letter of a type, which is {@code L} for any reference. */
    static char letterOf(Class<?> type) {
        if (!type.isPrimitive()) {
            return 'L';
        }
        return type == long.class ? 'J' : type == boolean.class ? 'Z' : Character.toUpperCase(type.getName().charAt(0));
    }

    /** The letters of a method's parameters. */
    static char[] lettersOf(MethodType type) {
        char[] letters = new char[type.parameterCount()];
        for (int index = 0; index < letters.length; index++) {
            letters[index] = letterOf(type.parameterType(index));
        }
        return letters;
    }

    static int slotsOf(char type) {
        return type == 'V' ? 0 : type == 'J' || type == 'D' ? 2 : 1;
    }

    static Object box(char type, long bits) {
        switch (type) {
            case 'Z': return (bits & 1) != 0;
            case 'B': return (byte) bits;
            case 'C': return (char) bits;
            case 'S': return (short) bits;
            case 'I': return (int) bits;
            case 'J': return bits;
            case 'F': return Float.intBitsToFloat((int) bits);
            default: return Double.longBitsToDouble(bits);
        }
    }

    static long unbox(Object box) {
        if (box instanceof Float) {
            return Float.floatToRawIntBits((Float) box);
        }
        if (box instanceof Double) {
            return Double.doubleToRawLongBits((Double) box);
        }
        if (box instanceof Boolean) {
            return (Boolean) box ? 1 : 0;
        }
        return box instanceof Character ? (Character) box : ((Number) box).longValue();
    }

    /** An element of any primitive array. */
    static long element(Object array, int index) {
        if (array instanceof int[]) {
            return ((int[]) array)[index];
        } else if (array instanceof float[]) {
            return Float.floatToRawIntBits(((float[]) array)[index]);
        } else if (array instanceof double[]) {
            return Double.doubleToRawLongBits(((double[]) array)[index]);
        } else if (array instanceof long[]) {
            return ((long[]) array)[index];
        } else if (array instanceof byte[]) {
            return ((byte[]) array)[index];
        } else if (array instanceof short[]) {
            return ((short[]) array)[index];
        } else if (array instanceof char[]) {
            return ((char[]) array)[index];
        }
        return ((boolean[]) array)[index] ? 1 : 0;
    }

    static void setElement(Object array, int index, long bits) {
        if (array instanceof int[]) {
            ((int[]) array)[index] = (int) bits;
        } else if (array instanceof float[]) {
            ((float[]) array)[index] = Float.intBitsToFloat((int) bits);
        } else if (array instanceof double[]) {
            ((double[]) array)[index] = Double.longBitsToDouble(bits);
        } else if (array instanceof long[]) {
            ((long[]) array)[index] = bits;
        } else if (array instanceof byte[]) {
            ((byte[]) array)[index] = (byte) bits;
        } else if (array instanceof short[]) {
            ((short[]) array)[index] = (short) bits;
        } else if (array instanceof char[]) {
            ((char[]) array)[index] = (char) bits;
        } else {
            ((boolean[]) array)[index] = (bits & 1) != 0;
        }
    }
}
