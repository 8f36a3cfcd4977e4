package dev.kernlift.internal.parallel.primitives;

import java.lang.reflect.Array;

/**
 * The arrays that stand for a group's local memory. Java never touches their elements, so all launches share them. New
 * ones would have to be cleared, and would make each launch look like one with other arrays.
 */
final class LocalArrays {
    /** If threads race, an array is made twice, which does no harm. */
    private static volatile LocalArrays latest;

    private final String role;
    private final Class<?> type;
    private final int length;
    private final Object array;
    private final LocalArrays earlier;

    private LocalArrays(String role, Class<?> type, int length) {
        this.role = role;
        this.type = type;
        this.length = length;
        array = Array.newInstance(type.getComponentType(), length);
        earlier = latest;
    }

    /** Needs: a role that no other array of the same kernel has, and one of a few lengths. */
    static <A> A of(String role, Class<A> type, int length) {
        LocalArrays known = latest;
        while (known != null && !(known.length == length && known.type == type && known.role.equals(role))) {
            known = known.earlier;
        }
        if (known == null) {
            known = new LocalArrays(role, type, length);
            latest = known;
        }
        return type.cast(known.array);
    }
}
