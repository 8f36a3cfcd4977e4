package raytracer;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import raytracer.Material.Chequer;
import raytracer.Material.Glass;
import raytracer.Material.Lacquer;
import raytracer.Material.Metal;
import raytracer.Shape.Floor;
import raytracer.Shape.Sphere;

/** Shapes under an evening sky. */
record Scene(Shape[] shapes, Vec3 toSun) {
    private static final int MARBLES = 40;

    /** Three large spheres among small ones. This runs in Java, so it may use anything. */
    static Scene marbles() {
        List<Sphere> spheres = new ArrayList<>(List.of(
                new Sphere(new Vec3(-2.3f, 1, -0.3f), 1, new Lacquer(new Vec3(0.62f, 0.02f, 0.03f))),
                new Sphere(new Vec3(0, 1, 0.2f), 1, new Glass(new Vec3(0.96f, 0.99f, 1), 1.5f)),
                new Sphere(new Vec3(2.1f, 1, -1.1f), 1, new Metal(new Vec3(0.95f, 0.68f, 0.3f), 0.02f))));
        Material[] finishes = {
            new Lacquer(new Vec3(0.02f, 0.16f, 0.6f)), new Metal(Vec3.all(0.85f), 0),
            new Lacquer(new Vec3(0.9f, 0.45f, 0.02f)), new Glass(new Vec3(0.55f, 0.95f, 0.8f), 1.5f),
            new Lacquer(new Vec3(0.02f, 0.3f, 0.26f)), new Lacquer(Vec3.all(0.85f)),
            new Metal(new Vec3(0.9f, 0.45f, 0.32f), 0.15f),
        };
        Random random = new Random(3);
        while (spheres.size() < 3 + MARBLES) {
            float radius = 0.14f + 0.14f * random.nextFloat();
            Vec3 centre = new Vec3(10 * random.nextFloat() - 5, radius, 10 * random.nextFloat() - 5.5f);
            if (spheres.stream().allMatch(other -> other.centre().minus(centre).length() > other.radius() + 0.5f)) {
                spheres.add(new Sphere(centre, radius, finishes[spheres.size() % finishes.length]));
            }
        }
        List<Shape> shapes = new ArrayList<>(spheres);
        Lacquer ivory = new Lacquer(new Vec3(0.66f, 0.62f, 0.56f));
        shapes.add(new Floor(new Chequer(ivory, new Lacquer(new Vec3(0.05f, 0.07f, 0.1f)))));
        return new Scene(shapes.toArray(new Shape[0]), new Vec3(-0.85f, 0.42f, 0.25f).unit());
    }

    /** The first shape on the ray, or null. */
    Shape nearest(Ray ray) {
        Shape nearest = null;
        float least = Shape.MISS;
        for (Shape shape : shapes) {
            float distance = shape.distance(ray);
            if (distance < least) {
                least = distance;
                nearest = shape;
            }
        }
        return nearest;
    }

    /** The light that a matt surface gets straight from the sun, whose size softens the shadows. */
    Vec3 sunlight(Vec3 point, Vec3 normal, Dice dice) {
        Vec3 direction = toSun.plus(dice.inBall().times(0.09f)).unit();
        float cosine = direction.dot(normal);
        if (cosine <= 0) {
            return Vec3.all(0);
        }
        Shape blocker = nearest(new Ray(point, direction));
        float share = blocker == null ? 1 : blocker.material() instanceof Glass ? 0.45f : 0;
        return new Vec3(2.9f, 2.1f, 1.35f).times(cosine * share);
    }

    Vec3 sky(Vec3 direction) {
        float height = Math.max(0, direction.y());
        return new Vec3(1.1f, 0.52f, 0.27f).towards(new Vec3(0.05f, 0.13f, 0.36f), 1.06f * height / (height + 0.06f));
    }

    /** The sun as a mirror shows it. */
    Vec3 glint(Vec3 direction) {
        return new Vec3(14, 11, 8).times(Math.max(0, Math.min(1, 300 * (direction.dot(toSun) - 0.992f))));
    }
}
