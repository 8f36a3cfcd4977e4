package raytracer;

/** Something that a ray can hit. */
sealed interface Shape {
    /** A hit that is nearer than this is the surface that the ray has just left. */
    float NEAREST = 1e-3f;
    float MISS = Float.POSITIVE_INFINITY;

    /** How far along the ray it is, or {@link #MISS}. */
    float distance(Ray ray);

    /** Outwards, with length 1. */
    Vec3 normalAt(Vec3 point);

    Material material();

    record Sphere(Vec3 centre, float radius, Material material) implements Shape {
        @Override
        public float distance(Ray ray) {
            Vec3 toCentre = centre.minus(ray.origin());
            float middle = toCentre.dot(ray.direction());
            float square = middle * middle - toCentre.dot(toCentre) + radius * radius;
            if (square < 0) {
                return MISS;
            }
            float half = (float) Math.sqrt(square);
            return middle - half > NEAREST ? middle - half : middle + half > NEAREST ? middle + half : MISS;
        }

        @Override
        public Vec3 normalAt(Vec3 point) {
            return point.minus(centre).unit();
        }
    }

    record Floor(Material material) implements Shape {
        @Override
        public float distance(Ray ray) {
            float distance = -ray.origin().y() / ray.direction().y();
            return distance > NEAREST ? distance : MISS;
        }

        @Override
        public Vec3 normalAt(Vec3 point) {
            return new Vec3(0, 1, 0);
        }
    }
}
