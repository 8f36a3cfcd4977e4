package dev.kernlift.internal;

/** Compares many references at once for native code, where each would cost several calls. */
final class Identities {
    private Identities() {
    }

    /** Whether {@code array} is exactly the first {@code count} objects of {@code known}. */
    static boolean areSame(Object[] array, Object[] known, int count) {
        if (array.length != count) {
            return false;
        }
        for (int i = 0; i < count; i++) {
            if (array[i] != known[i]) {
                return false;
            }
        }
        return true;
    }
}
