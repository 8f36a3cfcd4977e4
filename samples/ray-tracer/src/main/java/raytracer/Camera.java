package raytracer;

/** A thin lens. {@code right} and {@code up} reach from the target to the picture's edge at half its width. */
record Camera(Vec3 eye, Vec3 target, Vec3 right, Vec3 up, float aperture) {
    /** The target is in focus. {@code spread} is half the picture's width at a distance of 1. */
    static Camera lookingAt(Vec3 eye, Vec3 target, float spread, float aperture) {
        Vec3 ahead = target.minus(eye);
        Vec3 right = ahead.cross(new Vec3(0, 1, 0)).unit().times(spread * ahead.length());
        return new Camera(eye, target, right, right.cross(ahead.unit()), aperture);
    }

    /** {@code x} runs from -1 to 1 across the picture, and {@code y} upwards at the same scale. */
    Ray through(float x, float y, Dice dice) {
        Vec3 origin = eye.plus(dice.inBall().times(aperture));
        return new Ray(origin, target.plus(right.times(x)).plus(up.times(y)).minus(origin).unit());
    }
}
