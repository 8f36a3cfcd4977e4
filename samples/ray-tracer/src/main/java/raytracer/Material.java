package raytracer;

/** What a surface does with the light that reaches it. */
sealed interface Material {
    /** Where a ray goes on, and the share of light that comes back along it. A matt bounce is lit by the sun. */
    record Bounce(Vec3 direction, Vec3 tint, boolean isMatt) {}

    Bounce scatter(Vec3 direction, Vec3 point, Vec3 normal, Dice dice);

    /** Schlick's estimate of the share that a clear surface reflects. */
    private static float reflectance(float cosine) {
        float grazing = 1 - cosine;
        return 0.04f + 0.96f * grazing * grazing * grazing * grazing * grazing;
    }

    /** Paint under a clear coat. */
    record Lacquer(Vec3 colour) implements Material {
        @Override
        public Bounce scatter(Vec3 direction, Vec3 point, Vec3 normal, Dice dice) {
            if (dice.next() < reflectance(-direction.dot(normal))) {
                return new Bounce(direction.reflect(normal), Vec3.all(1), false);
            }
            return new Bounce(normal.plus(dice.inBall().unit().times(0.999f)).unit(), colour, true);
        }
    }

    record Chequer(Lacquer even, Lacquer odd) implements Material {
        @Override
        public Bounce scatter(Vec3 direction, Vec3 point, Vec3 normal, Dice dice) {
            int square = Math.round(0.7f * (point.x() + point.z())) + Math.round(0.7f * (point.x() - point.z()));
            return (square % 2 == 0 ? even : odd).scatter(direction, point, normal, dice);
        }
    }

    record Metal(Vec3 colour, float roughness) implements Material {
        @Override
        public Bounce scatter(Vec3 direction, Vec3 point, Vec3 normal, Dice dice) {
            return new Bounce(direction.reflect(normal).plus(dice.inBall().times(roughness)).unit(), colour, false);
        }
    }

    record Glass(Vec3 colour, float index) implements Material {
        @Override
        public Bounce scatter(Vec3 direction, Vec3 point, Vec3 normal, Dice dice) {
            boolean enters = direction.dot(normal) < 0;
            Vec3 facing = enters ? normal : normal.times(-1);
            float ratio = enters ? 1 / index : index;
            float cosine = -direction.dot(facing);
            float square = 1 - ratio * ratio * (1 - cosine * cosine);
            if (square < 0 || dice.next() < reflectance(cosine)) {
                return new Bounce(direction.reflect(facing), Vec3.all(1), false);
            }
            Vec3 bent = direction.times(ratio).plus(facing.times(ratio * cosine - (float) Math.sqrt(square)));
            return new Bounce(bent.unit(), colour, false);
        }
    }
}
