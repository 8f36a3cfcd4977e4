package workloads;

/** What a contender's arithmetic is held to. A wrong result throws. */
enum Accuracy {
    /** Java's bits, wherever Java specifies them. */
    EXACT,
    CLOSE;

    /** Checks a value that only exactly specified operations went into; the tolerance is for {@link #CLOSE}. */
    void same(float got, float want, double tolerance) {
        near(got, want, this == EXACT ? 0 : tolerance);
    }

    static void near(double got, double want, double tolerance) {
        if (!(Math.abs(got - want) <= tolerance)) {
            throw new AssertionError("got " + got + " where Java gives " + want);
        }
    }
}
