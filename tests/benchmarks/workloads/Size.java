package workloads;

/** How much work a job is: the usual amount for a CPU or a GPU, times a scale. */
final class Size {
    private static final int SIDE_MULTIPLE = 16;

    private final boolean large;
    private final double scale;

    Size(boolean large, double scale) {
        this.large = large;
        this.scale = scale;
    }

    int unscaled(int onCpu, int onGpu) {
        return large ? onGpu : onCpu;
    }

    /** For work that is proportional to the result. */
    int count(int onCpu, int onGpu) {
        return Math.toIntExact(longCount(onCpu, onGpu));
    }

    /** The same, where it may be more than an array holds. */
    long longCount(int onCpu, int onGpu) {
        return Math.round(unscaled(onCpu, onGpu) * scale);
    }

    /** For work that goes with the square of the result. */
    int side(int onCpu, int onGpu) {
        return SIDE_MULTIPLE * (int) Math.round(unscaled(onCpu, onGpu) * Math.sqrt(scale) / SIDE_MULTIPLE);
    }

    boolean isReduced() {
        return scale < 1;
    }
}
