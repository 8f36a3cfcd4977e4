package raytracer;

import com.aparapi.Kernel;
import raytracer.Material.Bounce;

/** A path tracer: one work item for each pixel, which it averages over many random paths of light. */
final class Renderer extends Kernel {
    private static final int MOST_BOUNCES = 8;
    /** The distance at which haze hides half of a surface. */
    private static final float HAZE = 40;

    private final Scene scene;
    private final Camera camera;
    private final int[] pixels;
    private final int samples;

    Renderer(Scene scene, Camera camera, int[] pixels, int samples) {
        this.scene = scene;
        this.camera = camera;
        this.pixels = pixels;
        this.samples = samples;
    }

    @Override
    public void run() {
        int width = getGlobalSize(0);
        int pixel = getGlobalId(1) * width + getGlobalId(0);
        Dice dice = new Dice(pixel);
        Vec3 sum = Vec3.all(0);
        for (int sample = 0; sample < samples; sample++) {
            float x = (2 * (getGlobalId(0) + dice.next()) - width) / width;
            float y = (getGlobalSize(1) - 2 * (getGlobalId(1) + dice.next())) / width;
            sum = sum.plus(trace(camera.through(x, y, dice), dice));
        }
        Vec3 light = sum.times(1f / samples);
        pixels[pixel] = level(light.x()) << 16 | level(light.y()) << 8 | level(light.z());
    }

    /** A loop rather than recursion, which would need a stack in each work item's memory. */
    private Vec3 trace(Ray first, Dice dice) {
        Ray ray = first;
        Vec3 light = Vec3.all(0);
        Vec3 share = Vec3.all(1);
        boolean seesSun = true;
        for (int bounces = 0; bounces < MOST_BOUNCES; bounces++) {
            Vec3 sky = scene.sky(ray.direction());
            Shape shape = scene.nearest(ray);
            if (shape == null) {
                return light.plus(share.times(seesSun ? sky.plus(scene.glint(ray.direction())) : sky));
            }
            float distance = shape.distance(ray);
            float far = distance * distance * distance;
            float clear = HAZE * HAZE * HAZE / (HAZE * HAZE * HAZE + far);
            light = light.plus(share.times(sky).times(1 - clear));

            Vec3 point = ray.at(distance);
            Vec3 normal = shape.normalAt(point);
            Bounce bounce = shape.material().scatter(ray.direction(), point, normal, dice);
            share = share.times(bounce.tint()).times(clear);
            if (bounce.isMatt()) {
                light = light.plus(share.times(scene.sunlight(point, normal, dice)));
                seesSun = false;
            }
            ray = new Ray(point, bounce.direction());
        }
        return light;
    }

    /** Rolls highlights off as film does, and allows for the screen's gamma. */
    private static int level(float light) {
        float exposed = 0.75f * light;
        float toned = exposed * (2.51f * exposed + 0.03f) / (exposed * (2.43f * exposed + 0.59f) + 0.14f);
        return Math.round(255 * (float) Math.sqrt(Math.min(1, toned)));
    }
}
