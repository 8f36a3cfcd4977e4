package raytracer;

/** Random numbers that belong to one work item, so that the picture is the same on every device. */
final class Dice {
    private int state;

    Dice(int seed) {
        state = seed * 0x9E3779B9;
    }

    /** From 0 up to 1. */
    float next() {
        state = state * 747796405 + 0x6D2B79F5;
        int bits = (state ^ state >>> 16) * 0x7FEB352D;
        bits = (bits ^ bits >>> 15) * 0x846CA68B;
        return (bits >>> 8) * 0x1p-24f;
    }

    /** A point in the ball of radius 1. */
    Vec3 inBall() {
        while (true) {
            Vec3 point = new Vec3(2 * next() - 1, 2 * next() - 1, 2 * next() - 1);
            float square = point.dot(point);
            if (square < 1 && square > 1e-6f) {
                return point;
            }
        }
    }
}
