package raytracer;

/** A point, a direction or an amount of red, green and blue light. On a device these live in registers. */
record Vec3(float x, float y, float z) {
    static Vec3 all(float value) {
        return new Vec3(value, value, value);
    }

    Vec3 plus(Vec3 other) {
        return new Vec3(x + other.x, y + other.y, z + other.z);
    }

    Vec3 minus(Vec3 other) {
        return new Vec3(x - other.x, y - other.y, z - other.z);
    }

    Vec3 times(float factor) {
        return new Vec3(x * factor, y * factor, z * factor);
    }

    Vec3 times(Vec3 other) {
        return new Vec3(x * other.x, y * other.y, z * other.z);
    }

    Vec3 towards(Vec3 other, float share) {
        return plus(other.minus(this).times(share));
    }

    float dot(Vec3 other) {
        return x * other.x + y * other.y + z * other.z;
    }

    Vec3 cross(Vec3 other) {
        return new Vec3(y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x);
    }

    float length() {
        return (float) Math.sqrt(dot(this));
    }

    Vec3 unit() {
        return times(1 / length());
    }

    Vec3 reflect(Vec3 normal) {
        return minus(normal.times(2 * dot(normal)));
    }
}
