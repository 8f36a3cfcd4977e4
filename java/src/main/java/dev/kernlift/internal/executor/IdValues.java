package dev.kernlift.internal.executor;

/** What {@link IdFlow} knows of a value, as the bits of an int. 0 is a value that owes nothing to the ids. */
final class IdValues {
    /** For each dimension four bits: one if the value grows with that id, and one more for each multiplication. */
    private static final int STRIDES = 0xFFF;
    private static final int STRIDE_BITS = 4;
    private static final int SCALED = 0xEEE;
    private static final int LOCAL_ID = 1 << 12;
    /** The bits that say what may be so. Those above say what is so on every path. */
    private static final int POSSIBLE = STRIDES | LOCAL_ID;
    /** A multiple of a group id, plus anything. With a local id added it is as good as a global id. */
    private static final int GROUP_BASE = 1 << 13;
    /**
     * A multiple of a global or group id of dimension 0, plus anything. It is taken for an index that no other group
     * has. Where the factor turns out to be 0, the kernel races on every device too.
     */
    private static final int OF_ONE_GROUP = 1 << 14;
    /** The bits from here on hold a small constant, plus one. */
    private static final int CONSTANT_SHIFT = 15;

    private IdValues() {
    }

    /** Needs: one from 0 to 5. */
    static int constant(int value) {
        return value + 1 << CONSTANT_SHIFT;
    }

    /** The result of a method that has no effect, which may be one of the kernel's ids. */
    static int ofCall(String name, int[] arguments) {
        int dimension = dimensionOf(arguments);
        int ofOneGroup = dimension == 0 ? OF_ONE_GROUP : 0;
        int stride = dimension >= 0 && dimension < 3 ? 1 << STRIDE_BITS * dimension : 0;
        switch (name) {
            case "getGlobalId":
                return stride | ofOneGroup | mix(arguments);
            case "getLocalId":
                return stride | LOCAL_ID;
            case "getGroupId":
                return GROUP_BASE | ofOneGroup | mix(arguments);
            default:
                return mix(arguments);
        }
    }

    /** Whether a method that has no effect may give an id of another dimension than 0. */
    static boolean isBeyondLine(String name, int[] arguments) {
        return name.endsWith("Id") && dimensionOf(arguments) != 0;
    }

    /** The result of any operation that has no rule of its own. */
    static int mix(int... values) {
        int result = 0;
        for (int value : values) {
            result |= value & POSSIBLE;
        }
        return result;
    }

    /** Where two paths meet. */
    static int either(int one, int other) {
        return mix(one, other) | ((one & ~POSSIBLE) == (other & ~POSSIBLE) ? one : 0);
    }

    static int add(int left, int right) {
        int sum = isGroupBase(left) || isGroupBase(right) ? (left | right) & STRIDES | GROUP_BASE : mix(left, right);
        return sum | (left | right) & OF_ONE_GROUP;
    }

    /** A small factor, such as the channels of a pixel, keeps neighbours near. */
    static int multiply(int left, int right) {
        int product = mix(left, right) | (left | right) & (GROUP_BASE | OF_ONE_GROUP);
        return (left | right) >> CONSTANT_SHIFT != 0 ? product : product | product << 1 & SCALED;
    }

    static boolean hasLocalId(int value) {
        return (value & LOCAL_ID) != 0;
    }

    static boolean isOfOneGroup(int value) {
        return (value & OF_ONE_GROUP) != 0;
    }

    static boolean hasIds(int value) {
        return (value & STRIDES) != 0;
    }

    /** By dimension: how often the id was multiplied on its way into an index, times a weight. */
    static long[] leaps(int index, int weight) {
        long[] leaps = new long[3];
        for (int dimension = 0; dimension < leaps.length; dimension++) {
            leaps[dimension] = weight * Integer.bitCount((index & SCALED) >> STRIDE_BITS * dimension & 0xF);
        }
        return leaps;
    }

    /** Negative if it is not known. The first argument is the kernel. */
    private static int dimensionOf(int[] arguments) {
        return arguments.length == 2 ? (arguments[1] >> CONSTANT_SHIFT) - 1 : 0;
    }

    private static boolean isGroupBase(int value) {
        return (value & (GROUP_BASE | LOCAL_ID)) == GROUP_BASE;
    }
}
