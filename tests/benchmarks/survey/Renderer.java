package survey;

import com.aparapi.Kernel;

/**
 * A small path tracer in the manner of large real kernels: too large to inline, with items that go different ways, and
 * with tables whose indices come from other tables, so that most checks remain.
 */
final class Renderer extends Kernel {
    private static final int BODIES = 12;
    private static final int TEXTURES = 16;
    private static final int BOUNCES = 5;
    private static final float FAR = 1e9f;

    private final int side;
    /** For each body, where its numbers start, and four textures. */
    private final int[] bodies;
    /** For each texture, where its numbers start. */
    private final int[] textures;
    private final float[] numbers;
    private final int[] lattice;
    private final int[] seeds;
    private final float[] image;
    /** An origin and a direction. */
    @PrivateMemorySpace(6)
    private final float[] ray = new float[6];

    private Renderer(Data data) {
        side = data.size(96, 1024);
        bodies = data.ints(5 * BODIES, TEXTURES);
        textures = data.ints(TEXTURES, 200);
        numbers = data.floats(256);
        lattice = data.ints(512, 200);
        seeds = data.ints(side * side, Integer.MAX_VALUE);
        image = data.floats(side * side);
    }

    static Launch launch(Data data) {
        Renderer kernel = new Renderer(data);
        return new Launch(kernel.image.length, kernel).inexact();
    }

    @Override
    public void run() {
        int pixel = getGlobalId();
        aim(0, 0, -4, (pixel % side + random()) / side - 0.5f, (pixel / side + random()) / side - 0.5f, 0.9f);
        float light = 0;
        float weight = 1;
        int bounce = 0;
        while (bounce < BOUNCES) {
            int body = nearest();
            bounce = body < 0 ? BOUNCES : bounce + 1;
            if (body < 0) {
                light += weight * (1 + ray[4]);
            } else {
                advance(distance(body));
                light += weight * glow(body);
                weight *= scatter(body);
            }
        }
        image[pixel] = light;
    }

    private float random() {
        int seed = seeds[getGlobalId()] * 1_664_525 + 1_013_904_223;
        seeds[getGlobalId()] = seed;
        return (seed >>> 8) / 16_777_216f;
    }

    private void aim(float x, float y, float z, float towardsX, float towardsY, float towardsZ) {
        float length = sqrt(towardsX * towardsX + towardsY * towardsY + towardsZ * towardsZ + 1e-9f);
        ray[0] = x;
        ray[1] = y;
        ray[2] = z;
        ray[3] = towardsX / length;
        ray[4] = towardsY / length;
        ray[5] = towardsZ / length;
    }

    private void advance(float distance) {
        aim(ray[0] + distance * ray[3], ray[1] + distance * ray[4], ray[2] + distance * ray[5], ray[3], ray[4], ray[5]);
    }

    private float offCentre(int body, int axis) {
        return ray[axis] - (4 * numbers[bodies[5 * body] * 4 + axis] - 2);
    }

    private float distance(int body) {
        float x = offCentre(body, 0);
        float y = offCentre(body, 1);
        float z = offCentre(body, 2);
        float radius = 0.4f + numbers[bodies[5 * body] * 4 + 3];
        float along = x * ray[3] + y * ray[4] + z * ray[5];
        float square = along * along - (x * x + y * y + z * z) + radius * radius;
        float distance = FAR;
        if (square > 0) {
            float root = sqrt(square);
            distance = -along - root > 0.01f ? -along - root : root - along;
        }
        return distance > 0.01f ? distance : FAR;
    }

    private int nearest() {
        int nearest = -1;
        float least = FAR;
        for (int body = 0; body < BODIES; body++) {
            float distance = distance(body);
            if (distance < least) {
                least = distance;
                nearest = body;
            }
        }
        return nearest;
    }

    private float noise(float u, float v) {
        int column = (int) floor(u);
        int row = (int) floor(v);
        float right = u - column;
        float up = v - row;
        int here = lattice[column & 255] + (row & 127);
        int next = lattice[column + 1 & 255] + (row & 127);
        float below = numbers[lattice[here]] * (1 - right) + numbers[lattice[next]] * right;
        float above = numbers[lattice[here + 1]] * (1 - right) + numbers[lattice[next + 1]] * right;
        return below * (1 - up) + above * up;
    }

    private float texture(int texture, float u, float v) {
        int at = textures[texture];
        float scale = 1 + 6 * numbers[at];
        float value = numbers[at + 1];
        if (texture % 4 == 1) {
            value *= noise(scale * u, scale * v) + 0.5f * noise(9 * u, 9 * v) - 0.25f * noise(19 * u, 19 * v);
        } else if (texture % 4 == 2) {
            value = 0.5f + 0.5f * sin(scale * u + 4 * noise(u, v) + 2 * noise(2 * u, 2 * v) + noise(4 * u, 4 * v));
        } else if (texture % 4 == 3) {
            value = exp(-numbers[at + 2] * abs(cos(scale * atan2(u, v) + noise(u, v) + noise(v, u))));
        }
        return value;
    }

    private float layer(int body, int layer) {
        return texture(bodies[5 * body + layer], offCentre(body, 0), offCentre(body, 1));
    }

    private float glow(int body) {
        return body % 5 == 0 ? layer(body, 1) + layer(body, 4) : 0.05f * layer(body, 2);
    }

    /** Turns the ray at a body's surface, and gives the share of the light that goes on. */
    private float scatter(int body) {
        float x = offCentre(body, 0);
        float y = offCentre(body, 1);
        float z = offCentre(body, 2);
        float mirrored = 2 * (x * ray[3] + y * ray[4] + z * ray[5]) / (x * x + y * y + z * z);
        float roughness = 0;
        float share = 1;
        if (body % 3 == 0) {
            roughness = 1 + layer(body, 2);
            share = layer(body, 1);
        } else if (body % 3 == 1) {
            roughness = 0.3f * layer(body, 3);
            share = 0.5f * (layer(body, 1) + layer(body, 2));
        } else if (random() < layer(body, 4)) {
            mirrored *= 0.1f * layer(body, 3);
        } else {
            share = layer(body, 2);
        }
        float turn = 6.2831855f * random();
        aim(ray[0], ray[1], ray[2], ray[3] - mirrored * x + roughness * cos(turn),
                ray[4] - mirrored * y + roughness * sin(turn), ray[5] - mirrored * z + roughness * (random() - 0.5f));
        return share;
    }
}
