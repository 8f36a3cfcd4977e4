package dev.kernlift.large;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes a path tracer in the style of large Aparapi programs: a chain of twelve kernel classes, hundreds of methods
 * that are each called from several places, and vectors passed through private scratch arrays. Every method is
 * reachable, and inlining them all would multiply the size many times. It uses only exactly specified operations.
 */
final class PathTracerSource {
    static final String MAIN_CLASS = "PathTracer";
    /** The methods of each kind that make about 20,000 lines. */
    static final int USUAL_VARIANTS = 72;

    private static final Pattern HOLE = Pattern.compile("\\$\\{(\\w+)}");
    private static final int SHAPING_LINES = 16;

    private static final String SCRATCH = """
            protected final float[] ray_$private$8 = new float[8];
            protected final float[] hit_$private$16 = new float[16];
            protected final float[] colour_$private$4 = new float[4];
            protected final long[] seed_$private$1 = new long[1];
            protected float[] geometry;
            protected int[] objects;
            protected float random() {
                seed_$private$1[0] = seed_$private$1[0] * 6364136223846793005L + 1442695040888963407L;
                return (seed_$private$1[0] >>> 40) / 16777216f;
            }
            protected int choose(int count) {
                return (int) (random() * count) % count;
            }
            protected static float clamp(float value) {
                return value < 0 ? 0 : value < 1 ? value : 1;
            }
            protected void aim(float x, float y, float z) {
                float length = (float) Math.sqrt(x * x + y * y + z * z) + 1e-6f;
                ray_$private$8[3] = x / length;
                ray_$private$8[4] = y / length;
                ray_$private$8[5] = z / length;
            }
            protected float facing() {
                float sum = 0;
                for (int axis = 0; axis < 3; axis++) {
                    sum += ray_$private$8[3 + axis] * hit_$private$16[3 + axis];
                }
                return sum;
            }
            """;

    private static final String CURVE = """
            protected static float curve${n}(float t) {
                float a = clamp(t), b = 1 - a, c = a * b;
            ${shaping}
                return clamp(${k} * a + ${k} * b + ${k} * c);
            }
            """;

    private static final String NOISE = """
            protected static float noise${n}(float x, float y, float z) {
                int cell = (int) Math.floor(x * 4) * 73856093 ^ (int) Math.floor(y * 4) * 19349663 ^ (int) z + ${n};
                cell ^= cell >>> 13;
                float a = (cell & 255) / 255f;
                float b = curve${n}(x - (float) Math.floor(x));
                float c = curve${any}(y - (float) Math.floor(y));
            ${shaping}
                return curve${any}(a * b + c * ${k});
            }
            """;

    private static final String TEXTURE = """
            protected void texture${n}() {
                float a = noise${n}(hit_$private$16[0], hit_$private$16[1], hit_$private$16[2]);
                float b = noise${any}(hit_$private$16[2], hit_$private$16[0], hit_$private$16[1]);
                float c = curve${any}(hit_$private$16[4]);
            ${shaping}
                colour_$private$4[0] = 0.3f + 0.7f * clamp(a);
                colour_$private$4[1] = 0.3f + 0.7f * clamp(b);
                colour_$private$4[2] = 0.3f + 0.7f * clamp(c);
            }
            """;

    private static final String SHAPE = """
            protected float shape${n}(int at) {
                float x = ray_$private$8[0] - geometry[at], y = ray_$private$8[1] - geometry[at + 1];
                float z = ray_$private$8[2] - geometry[at + 2], radius = geometry[at + 3];
                float along = x * ray_$private$8[3] + y * ray_$private$8[4] + z * ray_$private$8[5];
                float discriminant = along * along - x * x - y * y - z * z + radius * radius;
                if (discriminant < 0) {
                    return -1;
                }
                float a = noise${any}(x, y, z), b = curve${any}(discriminant), c = ${k};
            ${shaping}
                return -along - (float) Math.sqrt(discriminant) - 0.01f * clamp(a + b - c);
            }
            """;

    private static final String NEAREST = """
            protected int nearest() {
                int found = -1;
                float distance = 1e9f;
                for (int object = 0; object < objects.length; object++) {
                    float t = shape(objects[object], 4 * object);
                    if (t > 0.02f && t < distance) {
                        distance = t;
                        found = object;
                    }
                }
                ray_$private$8[6] = distance;
                return found;
            }
            """;

    private static final String FRESNEL = """
            protected static float fresnel${n}(float cosine) {
                float a = 1 - clamp(cosine), b = curve${any}(a * a), c = curve${any}(cosine);
            ${shaping}
                return clamp(${k} * 0.2f + a * b * c);
            }
            """;

    private static final String LOBE = """
            protected float lobe${n}() {
                float cosine = facing();
                float a = fresnel${n}(-cosine), b = fresnel${any}(random()), c = random();
            ${shaping}
                float mirror = 2 * cosine * clamp(a + b), rough = clamp(c);
                aim(ray_$private$8[3] - mirror * hit_$private$16[3] + rough * (random() - 0.5f),
                    ray_$private$8[4] - mirror * hit_$private$16[4] + rough * (random() - 0.5f),
                    ray_$private$8[5] - mirror * hit_$private$16[5] + rough * (random() - 0.5f));
                return 0.5f + 0.5f * clamp(a);
            }
            """;

    private static final String MATERIAL = """
            protected float material${n}() {
                texture${n}();
                float a = colour_$private$4[0], b = fresnel${any}(-facing()), c = random();
            ${shaping}
                if (a < b * c) {
                    texture${any}();
                    return lobe${any}();
                }
                return lobe${n}();
            }
            """;

    private static final String LIGHT = """
            protected float light${n}() {
                aim(${k} - 0.5f, 1, ${k} - random());
                if (facing() < 0 || nearest() >= 0) {
                    return 0;
                }
                float a = facing(), b = curve${any}(a), c = noise${any}(ray_$private$8[3], ray_$private$8[5], a);
            ${shaping}
                return clamp(a + b * c);
            }
            """;

    private static final String LENS = """
            protected float lens${n}(float x, float y) {
                float a = curve${any}(x * x + y * y), b = random(), c = random();
            ${shaping}
                ray_$private$8[0] = 0.01f * clamp(b);
                ray_$private$8[1] = 0.01f * clamp(c);
                ray_$private$8[2] = 0;
                aim(x, y, -1);
                return 1 - 0.1f * clamp(a);
            }
            """;

    private static final String TONE = """
            protected float tone${n}(float radiance) {
                float a = radiance / (1 + radiance), b = curve${any}(a), c = fresnel${any}(a);
            ${shaping}
                return 0.9f * radiance + 0.1f * clamp(a + b * c);
            }
            """;

    private static final String TRACER = """
            final float[] image = new float[3 * 24 * 24];
            public PathTracer() {
                java.util.Random random = new java.util.Random(1);
                objects = random.ints(12, 0, ${count}).toArray();
                geometry = new float[4 * objects.length];
                for (int at = 0; at < geometry.length; at++) {
                    geometry[at] = at % 4 == 3 ? 0.9f : 4 * random.nextFloat() - (at % 4 == 2 ? 8 : 2);
                }
            }
            public float[] image() {
                return image;
            }
            public void run() {
                pixel(getGlobalId());
            }
            public void pixel(int id) {
                seed_$private$1[0] = id * 0x9E3779B97F4A7C15L;
                float exposure = lens(choose(${count}), id % 24 / 24f - 0.5f, 0.5f - id / 24 / 24f);
                for (int channel = 0; channel < 3; channel++) {
                    hit_$private$16[8 + channel] = exposure;
                    hit_$private$16[12 + channel] = 0;
                }
                for (int bounce = 0, object = 0; bounce < 4 && object >= 0; bounce++) {
                    object = nearest();
                    float light = object < 0 ? 0.5f + 0.5f * ray_$private$8[4] : scatter(object);
                    for (int channel = 0; channel < 3; channel++) {
                        hit_$private$16[12 + channel] += hit_$private$16[8 + channel] * light;
                    }
                }
                for (int channel = 0; channel < 3; channel++) {
                    image[3 * id + channel] = tone(choose(${count}), hit_$private$16[12 + channel]);
                }
            }
            private float scatter(int object) {
                for (int axis = 0; axis < 3; axis++) {
                    ray_$private$8[axis] += ray_$private$8[6] * ray_$private$8[3 + axis];
                    hit_$private$16[axis] = ray_$private$8[axis];
                    hit_$private$16[3 + axis] = (ray_$private$8[axis] - geometry[4 * object + axis]) / 0.9f;
                }
                float weight = material(choose(${count}));
                float x = ray_$private$8[3], y = ray_$private$8[4], z = ray_$private$8[5];
                for (int channel = 0; channel < 3; channel++) {
                    hit_$private$16[8 + channel] *= weight * colour_$private$4[channel];
                }
                float light = light(choose(${count}));
                aim(x, y, z);
                return light;
            }
            """;

    private final Random random = new Random(1);
    private final Map<String, String> classes = new LinkedHashMap<>();
    private final int variants;
    private String parent = "com.aparapi.Kernel";

    private PathTracerSource(int variants) {
        this.variants = variants;
    }

    /** The source of each class by its name, with the given number of curves, textures, materials and so on. */
    static Map<String, String> generate(int variants) {
        PathTracerSource source = new PathTracerSource(variants);
        source.add("Scratch", SCRATCH);
        source.add("Curves", source.variantsOf(CURVE));
        source.add("Noises", source.variantsOf(NOISE));
        source.add("Textures", source.variantsOf(TEXTURE));
        source.add("Shapes", source.variantsOf(SHAPE) + source.chooser("shape", ", int at", "at") + NEAREST);
        source.add("Fresnels", source.variantsOf(FRESNEL));
        source.add("Lobes", source.variantsOf(LOBE));
        source.add("Materials", source.variantsOf(MATERIAL) + source.chooser("material", "", ""));
        source.add("Lights", source.variantsOf(LIGHT) + source.chooser("light", "", ""));
        source.add("Lenses", source.variantsOf(LENS) + source.chooser("lens", ", float x, float y", "x, y"));
        source.add("Tones", source.variantsOf(TONE) + source.chooser("tone", ", float radiance", "radiance"));
        source.add(MAIN_CLASS, source.fill(TRACER, 0));
        return source.classes;
    }

    private void add(String name, String members) {
        String head = name.equals(MAIN_CLASS) ? "public class %s extends %s implements " + Renderer.class.getName()
                : "abstract class %s extends %s";
        classes.put(name, head.formatted(name, parent) + " {\n" + members.indent(4) + "}\n");
        parent = name;
    }

    private String variantsOf(String template) {
        return repeat(variants, n -> fill(template, n));
    }

    private String chooser(String name, String parameters, String arguments) {
        return "protected float " + name + "(int kind" + parameters + ") {\n    switch (kind) {\n"
                + repeat(variants, n -> "        case " + n + ": return " + name + n + "(" + arguments + ");\n")
                + "        default: return 0;\n    }\n}\n";
    }

    private String fill(String template, int n) {
        return HOLE.matcher(template).replaceAll(hole -> Matcher.quoteReplacement(switch (hole.group(1)) {
            case "n" -> Integer.toString(n);
            case "any" -> Integer.toString(random.nextInt(variants));
            case "count" -> Integer.toString(variants);
            case "k" -> constant();
            default -> repeat(SHAPING_LINES, line -> shaping()).stripTrailing();
        }));
    }

    /** A statement that stirs a, b and c, and keeps each near the range from 0 to 1. */
    private String shaping() {
        int first = random.nextInt(3);
        String form = switch (random.nextInt(8)) {
            case 0 -> "if (%2$c > %4$s) {\n    %1$c = %1$c * %5$s + %3$c * 0.1f;\n}";
            case 1 -> "%1$c = %2$c < %3$c ? %1$c * %4$s : 1 - %1$c * %5$s;";
            case 2 -> "%1$c = clamp(%1$c + (%2$c - %3$c) * %4$s);";
            case 3 -> "%1$c = Math.abs(%1$c - %2$c * %4$s);";
            case 4 -> "%1$c = %1$c * (1 - %2$c * %3$c * %4$s);";
            default -> "%1$c = %1$c + (%2$c - %1$c) * %4$s;";
        };
        return form.formatted('a' + first, 'a' + (first + 1) % 3, 'a' + (first + 2) % 3, constant(), constant())
                .indent(4);
    }

    private String constant() {
        return "0." + (100 + random.nextInt(800)) + "f";
    }

    private static String repeat(int count, IntFunction<String> text) {
        StringBuilder all = new StringBuilder();
        for (int i = 0; i < count; i++) {
            all.append(text.apply(i));
        }
        return all.toString();
    }
}
